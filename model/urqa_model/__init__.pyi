from .evaluation import evaluate
from .evaluation.systems import FunctionReader
from .readers.base import Failure, Reader
from .readers.llm import EndpointReader
from .readers.multitask import MultiTaskReader
from .readers.stepwise import StepwiseReader
from .readers.stepwise.training import train_stepwise
from .studies.decompositions import study_decompositions
from .studies.tasks import study_tasks
from .training.multitask import train

__all__ = [
    "EndpointReader",
    "Failure",
    "FunctionReader",
    "MultiTaskReader",
    "Reader",
    "StepwiseReader",
    "evaluate",
    "study_decompositions",
    "study_tasks",
    "train",
    "train_stepwise",
]
