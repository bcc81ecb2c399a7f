"""The datasets, one module each. Other code asks a `Dataset` what it does, and never tests its name."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
