"""What the public functions accept where an option may be repeated."""

import os
from collections.abc import Iterable
from typing import Any


def listed(given: object) -> list[Any]:
    """One value or several, as a list. A name or a path is one value, and never its letters."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | os.PathLike) else [given]
