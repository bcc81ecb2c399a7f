"""Readers for urqa: the BigBird multi-task model, the step-wise reader, LLM endpoints, and the loop that scores them.

The public names are listed in `__init__.pyi` and imported on first use, so only the readers that need torch load it.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
