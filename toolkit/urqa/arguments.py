"""What the public functions accept where an option may be repeated."""

import os
from collections.abc import Iterable
from typing import TypeVar, cast

T = TypeVar("T")


def listed(given: T | Iterable[T]) -> list[T]:
    """One value or several, as a list. A name or a path is one value, and never its letters."""
    several = isinstance(given, Iterable) and not isinstance(given, str | os.PathLike)
    return list(cast(Iterable[T], given)) if several else [cast(T, given)]
