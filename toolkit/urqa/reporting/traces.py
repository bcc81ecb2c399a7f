"""A few of a reader's traces on its first split, so that they show even where no question flipped."""

from typing import NamedTuple

from urqa.core.seeded import shuffled
from urqa.reporting.systems import System
from urqa.scoring.names import right_by

_OF_EACH_KIND = 6
_LONGEST_OUTPUT = 4000
_MOST_LINES = 100


class Trace(NamedTuple):
    key: str
    right: bool
    answer: str
    steps: list[str]


def choose_traces(system: System) -> list[Trace]:
    """Wrong answers first, then as many right ones, drawn at random."""
    if not system.results.splits:
        return []
    split = system.results.splits[0].name
    traced = {key: prediction for key, prediction in system.run.predictions(split).items() if prediction.trace}
    questions = system.questions(split)
    scores = dict(zip(questions.keys, questions.scores.get(right_by(system.results.metric), ()), strict=False))
    keys = shuffled(sorted(traced), 0, "traces")
    return [
        Trace(key, right, clipped(traced[key].answer or ""), clipped_lines(traced[key].trace or []))
        for right in (False, True)
        for key in [key for key in keys if scores.get(key) == right][:_OF_EACH_KIND]
    ]


def clipped(text: str) -> str:
    """A model's output, short enough for the page. A reply ends with its answer, so its end is kept too."""
    half = _LONGEST_OUTPUT // 2
    return text if len(text) <= _LONGEST_OUTPUT else f"{text[:half]} […] {text[-half:]}"


def clipped_lines(lines: list[str]) -> list[str]:
    return [*map(clipped, lines[:_MOST_LINES]), *["[…]"] * (len(lines) > _MOST_LINES)]
