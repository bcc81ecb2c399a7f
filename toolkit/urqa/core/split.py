"""What a split is: a pure function from (record, seed) to records or a named skip, and what it declares."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Literal

from urqa.core.record import LONGEST_QUESTION, Record

Task = Literal["answer", "support", "evidence"]
ALL_TASKS: tuple[Task, ...] = ("answer", "support", "evidence")

# What a split can promise to keep true. tests/splits/test_declarations.py checks each promise of each split.
#   question    the same question
#   answer      the same answer
#   support     the supporting facts point at the same sentences
#   evidence    the same triples
#   context     exactly the same paragraphs, in the same order
#   sentences   the same paragraphs in the same order, each with its own sentences in their order, among added ones
#   paragraphs  every paragraph is one of the source's, unchanged
#   answerable  the context still holds a paragraph for every supporting fact
Promise = Literal["question", "answer", "support", "evidence", "context", "sentences", "paragraphs", "answerable"]

# Reasons that several splits give, so that one cause is counted under one label.
NO_ANSWER = "no gold answer"
NO_FACTS = "no supporting facts"
NO_GOLD_PARAGRAPH = "a gold paragraph is missing"
UNANSWERABLE = "the question is unanswerable"
LONG_QUESTION = f"the question is longer than {LONGEST_QUESTION:,} characters"


@dataclass(frozen=True, slots=True)
class Skip:
    """Why a question is left out. `reason` is a short fixed label that is counted; `detail` is about this record."""

    reason: str
    detail: str = ""


class Unsafe(Exception):
    """Ends a check or a rewrite, with the reason and perhaps the detail of its skip."""

    @classmethod
    def of(cls, skip: Skip) -> "Unsafe":
        return cls(skip.reason, skip.detail)

    @property
    def skip(self) -> Skip:
        return Skip(*self.args)


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """What a split says of itself. A suite's manifest keeps it, and the scorer and the report follow it."""

    name: str
    # The command that builds it.
    kind: Literal["original", "debias", "adversarial", "probe"]
    # Completes a finding such as "EM falls 4 points when ...".
    when: str
    keeps: tuple[Promise, ...]
    tasks: tuple[Task, ...] = ALL_TASKS
    # "good" where a sound system should do worse, as when a paragraph that it needs is gone.
    drop: Literal["bad", "good"] = "bad"
    # Seeded splits are written once per seed, as NAME.seedN.
    seeded: bool = False
    # Names a score of its own that the scorer adds for this split.
    measure: Literal["still-answered", "old-answer", "hop-consistency", "rival-answer", "survives-cut"] | None = None
    # The family whose records, of the same seed, this one's are cut from and measured against.
    cut_from: str | None = None
    # Whether to show accuracy per question type beside chance.
    beside_chance: bool = False


@dataclass(frozen=True, kw_only=True)
class Split(Declaration):
    """A declaration, and the function that makes the records."""

    make: Callable[[Record, int], list[Record] | Skip]
    # Whatever besides the seed decides the records, for the manifest.
    settings: Callable[[], dict[str, Any]] = dict
    # Whether `make` runs in worker processes. A quick one goes there only "if idle": if no other split needs them.
    workers: Literal["always", "if idle", "never"] = "always"

    @property
    def declaration(self) -> Declaration:
        return Declaration(**{field.name: getattr(self, field.name) for field in fields(Declaration)})
