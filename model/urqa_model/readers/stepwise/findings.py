"""What the span model is asked, what it replies, and what a step makes of that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Request(NamedTuple):
    question: str
    text: str


class Span(NamedTuple):
    start: int
    end: int
    probability: float


# Gives each request's candidate answers, likeliest first.
ReadSpans = Callable[[Sequence[Request]], list[list[Span]]]


@dataclass(frozen=True, slots=True, kw_only=True)
class StepAnswer:
    """A step's answer. `text` is empty if the step found none."""

    question: str
    text: str = ""
    # The paragraph and sentence that it was read from. A comparison has none.
    page: int | None = None
    sentence: int = 0
    # The relation of its evidence triple. A free-form step has none.
    relation: str | None = None
    # Other values that the paragraph gives as well, such as a second nationality.
    others: tuple[str, ...] = ()
    # The paragraph that the answer names, where a later step needs one.
    link: int | None = None

    def __str__(self) -> str:
        return self.text
