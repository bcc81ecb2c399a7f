"""The kinds of step that the reader can take. Any other `Step` is a free-form question to the whole context."""

from dataclasses import dataclass
from typing import Literal

from urqa_model.steps.step import Step

Test = Literal["lowest", "highest", "same", "different"]


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadStep(Step):
    """Read a relation from one paragraph: the one at position `page`, or else the one that step `after` leads to.

    With several `relations`, as for a grandfather through either parent, the best-linked answer wins.
    """

    relations: tuple[str, ...]
    page: int | None = None
    after: int | None = None
    year_only: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class CompareStep(Step):
    """Compare two sides in code. A side is one earlier step, or two whose dates bound a span of time.

    The answer is one of the `options`: a name, or the position of the step that found it. Without options it is
    whether the test holds (of the first side, for an order).
    """

    test: Test
    sides: tuple[tuple[int, ...], tuple[int, ...]]
    options: tuple[str | int, str | int] | None = None


Plan = tuple[Step, ...]
