from .evaluation import evaluate
from .evaluation.planning import plan
from .evaluation.systems import FunctionReader
from .readers.base import Failure, Reader
from .readers.llm import EndpointReader
from .readers.multitask.reader import MultiTaskReader
from .readers.multitask.training import train
from .readers.stepwise import StepwiseReader
from .readers.stepwise.training import train_stepwise
from .studies.decompositions import study_decompositions
from .studies.tasks import study_tasks

__all__ = [
    "EndpointReader",
    "Failure",
    "FunctionReader",
    "MultiTaskReader",
    "Reader",
    "StepwiseReader",
    "evaluate",
    "plan",
    "study_decompositions",
    "study_tasks",
    "train",
    "train_stepwise",
]
