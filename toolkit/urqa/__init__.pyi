from .annotating import annotate
from .audits.inputs import audit_bias
from .building import adversarial, build, debias, probe
from .building.hotpot_small import build_hotpot_small
from .core.errors import RepliesAwaited, UrqaError
from .core.prediction import Prediction
from .core.record import Fact, Hop, Paragraph, Record
from .core.split import Skip, Split
from .corpora.stored import Corpus, read_corpora
from .corpora.writing import corpus
from .exporting.writing import export
from .formats.mapping import Mapped
from .formats.passages import Passage
from .formats.records import read_records
from .reporting.writing import report
from .results import Results
from .scoring.from_files import score
from .scoring.judge import Judge
from .scoring.runs import read_run
from .scoring.scorer import Scorer
from .suites.writing import write_splits

__version__: str
__all__ = [
    "Corpus",
    "Fact",
    "Hop",
    "Judge",
    "Mapped",
    "Paragraph",
    "Passage",
    "Prediction",
    "Record",
    "RepliesAwaited",
    "Results",
    "Scorer",
    "Skip",
    "Split",
    "UrqaError",
    "adversarial",
    "annotate",
    "audit_bias",
    "build",
    "build_hotpot_small",
    "corpus",
    "debias",
    "export",
    "probe",
    "read_corpora",
    "read_records",
    "read_run",
    "report",
    "score",
    "write_splits",
]
