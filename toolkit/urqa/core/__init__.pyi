from .arguments import listed
from .chain import Chain, Link
from .errors import RepliesAwaited, UrqaError, needs_extra
from .prediction import DEPTHS, Failure, Prediction, support_of
from .record import LONGEST_QUESTION, DatasetName, Fact, Paragraph, Record, Triple, key_id
from .seeded import choose, drawn, draws, shuffled
from .split import Skip, Unsafe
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
    "Unsafe",
    "UrqaError",
    "choose",
    "drawn",
    "draws",
    "key_id",
    "listed",
    "needs_extra",
    "shuffled",
    "support_of",
]
