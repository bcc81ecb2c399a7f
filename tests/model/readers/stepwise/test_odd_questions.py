"""A question that is too long or too tangled has no plan, and so goes to the fallback."""

import re

import pytest

from tests.chains.bridge_records import ALBUM, musique
from tests.mutations import dated_records, mutants
from tests.record_files import write_records
from urqa.core.record import LONGEST_QUESTION, Paragraph
from urqa_model.readers.stepwise.findings import Span
from urqa_model.readers.stepwise.following import GivenSteps
from urqa_model.readers.stepwise.linking import Page
from urqa_model.readers.stepwise.planning import Planner
from urqa_model.readers.stepwise.solving import take_steps

PAGES = [Page(Paragraph(title, [])) for title in ("Ada Venn", "Otto Brandt")]


def test_the_limit_on_length():
    question = "Who is Ada Venn's father?"
    assert Planner(PAGES).plan(question.rjust(LONGEST_QUESTION))
    assert Planner(PAGES).plan(question.rjust(LONGEST_QUESTION + 1)) is None


@pytest.mark.parametrize(
    "question",
    [
        "Who is Ada Venn" + "'s father" * 300 + "?",
        "Who is Ada Venn" + "'s son" * 330 + "?",
        "Who is " + '"' * 990 + "Ada Venn" + '"' * 990 + "'s son?",
        "Who was born first, " + "Ada Venn or " * 160 + "Otto Brandt?",
        "Who was born first, " + "son of " * 270 + "Ada Venn or Otto Brandt?",
        "Are " + "both son of " * 100 + "Ada Venn and Otto Brandt" + "," * 100 + " from the same country?",
    ],
    ids=lambda question: question[15:35],
)
def test_a_tangled_question_is_given_up_after_little_work(question, monkeypatch):
    looked_up = []
    likeness = Page.likeness
    monkeypatch.setattr(Page, "likeness", lambda page, name: looked_up.append(name) or likeness(page, name))
    planner = Planner(PAGES)
    assert planner.plan(question) is None
    assert len(looked_up) <= 100 * len(PAGES)
    assert len(planner.plan("Who is Ada Venn" + "'s father" * 10 + "?")) == 10


def test_a_given_step_past_the_limit_is_not_followed(tmp_path):
    record = musique(ALBUM, (f"Where is #{'1' * 5000}?", *ALBUM[1:]))
    write_records([record], tmp_path / "steps.jsonl")
    assert GivenSteps(tmp_path / "steps.jsonl").plan(record.question, PAGES) is None


def test_odd_digits_and_gaps_crash_no_step(sample):
    def read(requests):
        spans = re.compile(r"\d[\w ]*|[A-Z]\w+ [A-Z]\w+").finditer
        return [[Span(*found.span(), 0.1) for found in spans(text)] for _, text in requests]

    records = [*mutants(sample, 300), *dated_records(300)]
    predictions = take_steps(records, read_hops=read, read_free=read)
    assert sum(bool(prediction.answer) for prediction in predictions) > len(records) / 2
