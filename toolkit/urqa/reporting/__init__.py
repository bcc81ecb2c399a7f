"""One self-contained HTML page about one or more runs, and its tables as Markdown, CSV and LaTeX."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
