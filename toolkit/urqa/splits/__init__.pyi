from .balanced import balanced_split
from .registry import declaration, seeded_name, split_family

__all__ = ["balanced_split", "declaration", "seeded_name", "split_family"]
