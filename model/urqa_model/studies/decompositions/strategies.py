"""The eight ways of section 2.3 to show a decomposition to a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from urqa.core import shuffled
from urqa_model.steps.executor import Turn
from urqa_model.steps.step import Step
from urqa_model.studies.decompositions.data import Example

BASELINE = "no-decomposition"
EXPLICIT = "explicit"


@dataclass(frozen=True, slots=True, kw_only=True)
class Strategy:
    # Whether the steps are asked one by one, in place of the question.
    explicit: bool = False
    # What an explicit step is shown before the passages: the steps before it, or every step and the answers so far.
    history: Literal["earlier steps", "everything"] | None = None
    # Which operator tokens go in front: each once in order, each once in a seeded order, or one per step.
    operators: Literal["ordered", "unordered", "duplicates"] | None = None

    def plan(self, example: Example) -> Sequence[Step]:
        """What the model is asked, in turn. The last answer is the prediction."""
        if not self.explicit:
            return [Step(example.question)]
        return [Step(f"{step.text.rstrip('?')}?", step.operator) for step in example.steps]

    def question(self, example: Example, turn: Turn[str], seed: int) -> str:
        if self.operators is None:
            return turn.question
        tokens = operator_tokens(example.steps)
        if self.operators != "duplicates":
            tokens = list(dict.fromkeys(tokens))
        if self.operators == "unordered":
            tokens = shuffled(tokens, seed, f"operators/{example.id}")
        return " ".join([*tokens, turn.question])

    def context(self, example: Example, turn: Turn[str]) -> str:
        """The passages come last, so that they are what a length limit cuts."""
        steps = [f"#{number}: {step.text}" for number, step in enumerate(turn.steps, 1)]
        done = len(turn.answers)
        answered = [f"{step} {answer}." for step, answer in zip(steps, turn.answers, strict=False)]
        history = {None: [], "earlier steps": steps[:done], "everything": answered + steps[done:]}[self.history]
        return " ".join([*history, *example.passages])


STRATEGIES = {
    BASELINE: Strategy(),
    EXPLICIT: Strategy(explicit=True),
    "explicit-decomposition": Strategy(explicit=True, history="earlier steps"),
    "explicit-everything": Strategy(explicit=True, history="everything"),
    "implicit": Strategy(operators="ordered"),
    "implicit-unordered": Strategy(operators="unordered"),
    "implicit-duplicates": Strategy(operators="duplicates"),
    "explicit-implicit": Strategy(explicit=True, operators="ordered"),
}


def operator_tokens(steps: Sequence[Step]) -> list[str]:
    return [f"[{step.operator}]" for step in steps if step.operator]
