from .evaluation import evaluate
from .readers.base import Failure, Reader
from .readers.llm import EndpointReader
from .studies.decompositions import study_decompositions
from .studies.tasks import study_tasks
from .training import train

__all__ = ["EndpointReader", "Failure", "Reader", "evaluate", "study_decompositions", "study_tasks", "train"]
