from .drop import BETWEEN_SPANS
from .metrics import normalize
from .registry import DATASETS

__all__ = ["BETWEEN_SPANS", "DATASETS", "normalize"]
