"""Audits of a dataset for shortcuts, answer priors and faulty labels."""

from urqa.audits.inputs import Audit, audit_bias
from urqa.audits.position import audit_position, position_predictor
from urqa.audits.summary import SHORTCUTS, SplitAudit, audit_records, flagged_keys

__all__ = [
    "SHORTCUTS",
    "Audit",
    "SplitAudit",
    "audit_bias",
    "audit_position",
    "audit_records",
    "flagged_keys",
    "position_predictor",
]
