"""How a question is answered: its chain of hops, where that comes from, and the checks that verify it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
