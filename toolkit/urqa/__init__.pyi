from .audits import audit_bias
from .building import adversarial, build, debias, probe, write_splits
from .errors import UrqaError
from .formats import read_records
from .hotpot_small import build_hotpot_small
from .prediction import Prediction
from .record import Fact, Hop, Paragraph, Record
from .reporting import report
from .results import Results
from .runs import read_run
from .scoring import Scorer, score
from .splits.base import Skip, Split

__version__: str
__all__ = [
    "Fact",
    "Hop",
    "Paragraph",
    "Prediction",
    "Record",
    "Results",
    "Scorer",
    "Skip",
    "Split",
    "UrqaError",
    "adversarial",
    "audit_bias",
    "build",
    "build_hotpot_small",
    "debias",
    "probe",
    "read_records",
    "read_run",
    "report",
    "score",
    "write_splits",
]
