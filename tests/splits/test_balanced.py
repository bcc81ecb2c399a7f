import pytest

from urqa.audits.position import audit_position
from urqa.formats.layouts import to_record
from urqa.splits.balanced import ADDED, balanced_split
from urqa.splits.registry import all_splits


def balanced(records, seed=1):
    return [balanced_split().make(record, seed)[0] for record in records]


def test_every_paragraph_gains_the_same_number_of_distinct_sentences(sample):
    in_front = set()
    for old, new in zip(sample, balanced(sample), strict=True):
        for before, after in zip(old.paragraphs, new.paragraphs, strict=True):
            assert len(set(after.sentences) - set(before.sentences)) == ADDED
            in_front.add(after.sentences.index(before.sentences[0]))
    assert in_front == set(range(ADDED + 1))


def test_paragraphs_that_share_a_title_move_alike():
    context = [["A", ["First."]], ["A", ["Second."]]]
    record, _ = to_record({"_id": "a", "question": "Q?", "context": context, "supporting_facts": [["A", 0]]})
    for seed in range(20):
        (new,) = balanced([record], seed)
        assert [paragraph.sentences[new.facts[0].sentence] for paragraph in new.paragraphs] == ["First.", "Second."]


@pytest.mark.parametrize("name", ["balanced", "add-unrelated", "add-related", "add2", "add2-swap"])
@pytest.mark.parametrize("lengths", [(1, 4), (4, 1), (0, 2), (2, 2), (1, 3, 2)])
def test_a_title_and_a_number_name_the_same_sentences_as_before(name, lengths):
    """That pair is all that a file holds of a fact, and all that an official scorer compares."""

    def named(record, fact):
        return [one.sentences[fact.sentence] for one in record.paragraphs if fact.sentence < len(one.sentences)]

    context = [["A", [f"Own {at}.{number}" for number in range(length)]] for at, length in enumerate(lengths)]
    facts = [["A", number] for number in range(6)]
    old, _ = to_record({"_id": "a", "question": "Q?", "context": context, "supporting_facts": facts})
    for seed in range(20):
        (new,) = all_splits()[name].make(old, seed)
        assert [named(new, fact) for fact in new.facts] == [named(old, fact) for fact in old.facts]


@pytest.mark.parametrize("name", ["2wiki/dev.json", "hotpotqa/dev_distractor.json"])
def test_position_says_almost_nothing(real, name):
    def gap(records):
        predictor = audit_position(records)
        return predictor.position_only - predictor.chance

    assert gap(real(name)) > 20
    assert max(gap(balanced(real(name), seed)) for seed in range(1, 6)) <= 3
