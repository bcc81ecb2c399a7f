from .chain import Chain, Link
from .errors import RepliesAwaited, UrqaError, needs_extra
from .prediction import DEPTHS, Failure, Prediction
from .record import LONGEST_QUESTION, DatasetName, Fact, Paragraph, Record, Triple
from .seeded import drawn, draws, shuffled
from .split import Skip
from .table import Table
from .version import VERSION

__all__ = [
    "DEPTHS",
    "LONGEST_QUESTION",
    "VERSION",
    "Chain",
    "DatasetName",
    "Fact",
    "Failure",
    "Link",
    "Paragraph",
    "Prediction",
    "Record",
    "RepliesAwaited",
    "Skip",
    "Table",
    "Triple",
    "UrqaError",
    "drawn",
    "draws",
    "needs_extra",
    "shuffled",
]
