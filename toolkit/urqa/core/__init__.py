"""The types that every layer shares: records, chains, predictions, splits, errors and seeded choices."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
