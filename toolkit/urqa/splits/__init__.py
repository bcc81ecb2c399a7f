"""The splits. A module or folder here that defines `SPLITS` is found by itself."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
