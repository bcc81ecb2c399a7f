from .adversarial import adversarial_split
from .balanced import balanced_split
from .registry import declaration, seeded_name, split_family

__all__ = ["adversarial_split", "balanced_split", "declaration", "seeded_name", "split_family"]
