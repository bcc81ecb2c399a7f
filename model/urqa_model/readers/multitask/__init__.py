"""The multi-task model of Ho et al. (2023): paragraph selection, a BigBird encoder, and heads for three tasks."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
