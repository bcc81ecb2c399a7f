"""Work on a record that every seed of a split would otherwise repeat."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Concatenate, ParamSpec, TypeVar

import msgspec

from urqa.core.record import Record
from urqa.core.split import Skip, Unsafe

P = ParamSpec("P")
T = TypeVar("T")

# A batch of records.
_REMEMBERED = 128


@dataclass(frozen=True)
class _Known:
    """A record that is known by its content."""

    content: bytes
    record: Record = field(compare=False)


def once_per_record(prepare: Callable[Concatenate[Record, P], T]) -> Callable[Concatenate[Record, P], T | Skip]:
    """Remember what `prepare` gave for the latest records. A rewrite that is not safe gives its skip."""

    @lru_cache(maxsize=_REMEMBERED)
    def remembered(known: _Known, *arguments: Any) -> T | Skip:
        try:
            return prepare(known.record, *arguments)  # type: ignore[call-arg]
        except Unsafe as unsafe:
            return unsafe.skip

    return lambda record, *arguments: remembered(_Known(msgspec.json.encode(record), record), *arguments)  # type: ignore[return-value]
