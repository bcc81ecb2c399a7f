from .manifest import checked, chosen_splits, find_splits
from .writing import DEFAULT_SEEDS

__all__ = ["DEFAULT_SEEDS", "checked", "chosen_splits", "find_splits"]
