"""Audits of a dataset for shortcuts, answer priors and faulty labels."""

from urqa.audits.position import audit_position, position_predictor
from urqa.audits.summary import SplitAudit, audit_records, flagged_keys

__all__ = ["SplitAudit", "audit_position", "audit_records", "flagged_keys", "position_predictor"]
