from .manifest import checked, find_splits
from .writing import DEFAULT_SEEDS

__all__ = ["DEFAULT_SEEDS", "checked", "find_splits"]
