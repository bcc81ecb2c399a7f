"""Steps that people wrote, from BREAK or MuSiQue, as steps that the reader can take."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from urqa.core import LONGEST_QUESTION, UrqaError
from urqa.formats import read_records
from urqa.runtime import Digest, StrPath
from urqa.text import relation_table
from urqa_model.readers.stepwise.grammar import grammar
from urqa_model.readers.stepwise.linking import Page, fold, likeliest_pages
from urqa_model.readers.stepwise.planning import Planner
from urqa_model.readers.stepwise.plans import CompareStep, Plan, ReadStep, Test
from urqa_model.steps.given import read_qdmr, steps_from_hops
from urqa_model.steps.step import Step

# BREAK's operators whose answer is a span of text. The others count, add, sort or judge.
_READABLE = frozenset({None, "select", "project", "filter", "discard", "comparative", "superlative"})
_AGE = re.compile(r"how (?:old|young)\b|(?:the )?age of\b", re.IGNORECASE)
_OPPOSITE: dict[Test, Test] = {"lowest": "highest", "highest": "lowest"}


class GivenSteps:
    """The decompositions in a BREAK file (.csv) or a MuSiQue file, without their answers.

    They are found by the question's words, not by its id, which a rewritten question keeps.
    """

    def __init__(self, path: StrPath) -> None:
        if Path(path).suffix.lower() == ".csv":
            given = [(row.question, row.steps) for row in read_qdmr(path)]
        else:
            given = [(record.question, steps_from_hops(record)) for record in read_records(path)]
        self._steps = {_key(question): steps for question, steps in given if steps}
        if not self._steps:
            raise UrqaError(f"{path} has no decompositions. Give a BREAK file named *.csv, or a labelled MuSiQue file.")
        self.hash = str(Digest(msgspec.json.encode(self._steps, order="sorted")))

    def plan(self, question: str, pages: Sequence[Page]) -> Plan | None:
        """None if the question has no given steps, or has one that neither reading nor comparing can answer."""
        given = self._steps.get(_key(question), ())
        if any(len(step.text) > LONGEST_QUESTION for step in given):
            return None
        steps: list[Step] = []
        for step in given:
            taken = _comparison(step, steps, pages) or _reading(step, steps, pages)
            if taken is None:
                return None
            steps.append(taken)
        return tuple(steps) or None


def _key(question: str) -> str:
    return "".join(fold(question))


def _reading(step: Step, earlier: Sequence[Step], pages: Sequence[Page]) -> Step | None:
    if step.operator not in _READABLE:
        return None
    text = step.text
    # MuSiQue writes some steps as "subject >> relation".
    subject, _, relation = text.partition(" >> ")
    if relation:
        known = relation_table().get(relation)
        text = known.ask(subject, answer="") if known else f"What is the {relation} of {subject}?"
    # "#1 that was a chemist" narrows the first step's question. Its one answer may well be the wrong one of many.
    if step.operator == "filter" and text.startswith("#") and (used := step.references(len(earlier))):
        text = text.replace(f"#{used[0] + 1}", earlier[used[0]].text.rstrip("?"), 1)
    plan = Planner(pages, earlier=len(earlier)).plan(text)
    if plan and len(plan) == 1 and isinstance(plan[0], ReadStep):
        return plan[0]
    return replace(step, text=f"{text.rstrip('? ')}?")


def _comparison(step: Step, earlier: Sequence[Step], pages: Sequence[Page]) -> CompareStep | None:
    used = step.references(len(earlier))
    if step.operator not in ("comparison", "boolean") or len(used) != 2:
        return None
    test = next((test for test, pattern in grammar().given.items() if pattern.search(step.text)), None)
    if test is None:
        return None
    # An age is read as a date of birth or foundation, and the highest age has the lowest date.
    if _AGE.match(earlier[used[0]].text) and re.search("lowest|highest|more|less", step.text):
        test = _OPPOSITE.get(test, test)
    sides = ((used[0],), (used[1],))
    if step.operator == "boolean" or test not in _OPPOSITE:
        return CompareStep(step.text, step.operator, test=test, sides=sides)
    options = _subject(earlier, used[0], pages), _subject(earlier, used[1], pages)
    return CompareStep(step.text, step.operator, test=test, sides=sides, options=options)


def _subject(steps: Sequence[Step], position: int, pages: Sequence[Page]) -> str | int:
    """What a step is about: the earlier step that it refers to, or else the paragraph that it names."""
    step = steps[position]
    if isinstance(step, ReadStep) and step.page is not None:
        return pages[step.page].name
    if used := step.references(position):
        return used[0]
    return pages[likeliest_pages(step.text, pages)[0]].name
