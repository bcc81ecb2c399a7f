from .reader import MultiTaskReader

__all__ = ["MultiTaskReader"]
