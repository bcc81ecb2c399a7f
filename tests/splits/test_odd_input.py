"""Odd digits, dates and lengths give a right record or a named skip, and never a crash."""

import pytest
from msgspec.structs import replace

from tests.chains.bridge_records import ALBUM, SINGER, comparison, musique
from tests.mutations import dated_records, mutants
from urqa import Paragraph, Skip
from urqa.audits.summary import audit_records
from urqa.chains.comparisons.questions import parse_comparison
from urqa.chains.comparisons.verdict import check_comparison
from urqa.core.record import LONGEST_QUESTION
from urqa.core.split import LONG_QUESTION
from urqa.splits.adversarial import adversarial_split
from urqa.splits.registry import all_splits

SPLITS = all_splits() | {"adversarial": adversarial_split(unverified=True)}


def born_first(life, birth):
    ann = ("Ann Lee", f"Ann Lee ({life}) was a poet.", "date of birth", birth)
    bo = ("Bo Vik", "Bo Vik (born 3 May 1950) is a poet.", "date of birth", "3 May 1950")
    return comparison("Who was born first, Ann Lee or Bo Vik?", "Ann Lee" if int(birth) < 1950 else "Bo Vik", ann, bo)


@pytest.mark.parametrize(
    ("life", "birth"), [("19021981", "1902"), ("born 2052", "2052"), ("１９０２ – May 1902", "１９０２")]
)
def test_a_year_that_cannot_move_stays_and_the_names_change_places(life, birth):
    (changed,) = SPLITS["counterfactual"].make(source := born_first(life, birth), 1)
    assert changed.paragraphs[1].text == f"Bo Vik ({life}) was a poet."
    assert {changed.answer, source.answer} == {"Ann Lee", "Bo Vik"}


def test_a_title_with_an_endless_entity():
    record = born_first("1902 – 1981", "1902")
    record = replace(record, paragraphs=[*record.paragraphs, Paragraph(f"&#{'9' * 5000};", ["Nothing."])])
    assert [SPLITS[name].make(record, 1)[0].answer for name in ("add2", "counterfactual")] == ["Ann Lee", "Bo Vik"]


def assert_nothing_crashes(records):
    assert audit_records(records, "odd").n == len(records)
    made = {name: [split.make(record, 1) for record in records] for name, split in SPLITS.items()}
    changed = [result[0] for result in made["counterfactual"] if not isinstance(result, Skip)]
    assert 0 < len(changed) < len(records)
    assert [record for record in changed if (verdict := check_comparison(record)) and verdict.contradicted] == []


def test_odd_dates():
    assert_nothing_crashes(dated_records(1500))


def test_mutants_of_the_sample(sample):
    assert_nothing_crashes(mutants(sample, 300))


@pytest.mark.parametrize("name", ["2wiki/train.json", "hotpotqa/train.json", "musique/sample.jsonl"])
def test_mutants_of_real_records(real, name):
    assert_nothing_crashes(mutants(real(name), 300))


@pytest.mark.parametrize("name", ["adversarial", "counterfactual", "sub-questions"])
@pytest.mark.parametrize("type", ["comparison", None])
def test_a_question_past_the_limit_is_a_named_skip(name, type):
    record = replace(born_first("1902 – 1981", "1902"), type=type)
    at_limit = replace(record, question=record.question.rjust(LONGEST_QUESTION))
    assert not isinstance(SPLITS[name].make(at_limit, 1), Skip)
    assert SPLITS[name].make(replace(record, question=f" {at_limit.question}"), 1) == Skip(LONG_QUESTION)


def test_the_audits_do_not_parse_a_question_past_the_limit():
    question = "Who was born first, Ann Lee or Bo Vik?"
    assert parse_comparison(question.rjust(LONGEST_QUESTION))
    assert parse_comparison(question.rjust(LONGEST_QUESTION + 1)) is None


def test_a_step_past_the_limit_is_not_asked():
    (first,) = SPLITS["sub-questions"].make(musique(ALBUM, (f"Where is #{'1' * 5000}?", *SINGER[1:])), 1)
    assert first.hop == 1


@pytest.mark.parametrize("name", ["2wiki/dev.json", "hotpotqa/train.json", "musique/sample.jsonl"])
def test_the_limit_is_far_above_real_questions(real, name):
    assert 4 * max(len(record.question) for record in real(name)) <= LONGEST_QUESTION
