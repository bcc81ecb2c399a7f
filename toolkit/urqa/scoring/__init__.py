"""Scoring predictions as the official scorers do, and comparing each split of a suite with the original."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
