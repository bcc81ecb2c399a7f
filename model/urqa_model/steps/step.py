"""One step of a decomposed question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_REFERENCE = re.compile(r"#([1-9]\d*)\b")


@dataclass(frozen=True, slots=True)
class Step:
    """`#1` in `text` stands for the first step's answer. `operator` is BREAK's name for the step's kind, if known."""

    text: str
    operator: str | None = None

    def references(self, earlier: int) -> list[int]:
        """Positions, from 0, of the steps that this one uses, given how many come before it."""
        return [number - 1 for number in map(int, _REFERENCE.findall(self.text)) if number <= earlier]

    def filled(self, answers: Sequence[object]) -> str:
        """The text with the earlier steps' answers put in. A number past them, as in "a #40 hit", is left as text."""
        by_number = {str(number): str(answer) for number, answer in enumerate(answers, 1)}
        return _REFERENCE.sub(lambda match: by_number.get(match[1], match[0]), self.text)
