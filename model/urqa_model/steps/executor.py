"""Takes the steps of many questions in lockstep, so that a model sees whole batches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from urqa_model.steps.step import Step

Answer = TypeVar("Answer")


@dataclass(frozen=True, slots=True)
class Turn(Generic[Answer]):
    """The step that is due in plan number `plan`, with all of that plan's steps and the answers so far."""

    plan: int
    steps: Sequence[Step]
    answers: tuple[Answer, ...]

    @property
    def step(self) -> Step:
        return self.steps[len(self.answers)]

    @property
    def question(self) -> str:
        """The due step with the earlier answers put in."""
        return self.step.filled(self.answers)

    @property
    def inputs(self) -> list[Answer]:
        """The answers that the due step refers to, in the order of its text."""
        return [self.answers[position] for position in self.step.references(len(self.answers))]

    @property
    def is_last(self) -> bool:
        return len(self.answers) + 1 == len(self.steps)


def execute(
    plans: Sequence[Sequence[Step]], answer: Callable[[list[Turn[Answer]]], Sequence[Answer]]
) -> list[list[Answer]]:
    """Every step's answer, for each plan.

    `answer` is called once with all the first steps, then with all the second steps, and so on, and returns one answer
    per turn. An answer may be of any type: `str(answer)` is what later steps see in place of its number.
    """
    answers: list[list[Answer]] = [[] for _ in plans]
    for depth in range(max(map(len, plans), default=0)):
        turns = [Turn(plan, steps, tuple(answers[plan])) for plan, steps in enumerate(plans) if depth < len(steps)]
        for turn, found in zip(turns, answer(turns), strict=True):
            answers[turn.plan].append(found)
    return answers
