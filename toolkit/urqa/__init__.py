"""Build debiased and adversarial splits of multi-hop QA datasets, audit them, and score any system on them.

The public names are listed in `__init__.pyi` and imported on first use, which keeps start-up short.
"""

import lazy_loader

from urqa.core.version import VERSION

__version__ = VERSION
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
