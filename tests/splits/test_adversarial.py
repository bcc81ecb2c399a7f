import pytest
from msgspec.structs import replace

from urqa.core.split import Skip
from urqa.splits.adversarial import adversarial_split

VERIFIED, ALL = adversarial_split(), adversarial_split(unverified=True)


@pytest.fixture
def inverted(sample):
    """A choice between two options that inverts."""
    return next(
        record
        for record in sample
        if record.type == "comparison" and record.answer not in ("yes", "no") and VERIFIED.make(record, 0)[0].verified
    )


def test_each_type_goes_to_its_rule(sample):
    rules = set()
    for record in sample:
        made = VERIFIED.make(record, 0)
        if not isinstance(made, Skip):
            (result,) = made
            assert (result.id, result.verified) == (record.id, True)
            assert result.question != record.question
            rules.add((record.is_comparison, result.rule))
    assert rules == {(True, "invert"), (False, "prune")}


def test_an_unverified_rewrite_is_written_only_on_request(inverted):
    record = replace(inverted, facts=None)
    assert VERIFIED.make(record, 0) == Skip("no supporting facts")
    (result,) = ALL.make(record, 0)
    assert (result.verified, result.unverified_reason) == (False, "no supporting facts")


def test_a_contradicted_answer_is_not_written_even_on_request(inverted):
    wrong = replace(inverted, answer=VERIFIED.make(inverted, 0)[0].answer)
    assert "contradicts" in ALL.make(wrong, 0).reason


def test_a_comparison_without_a_type_is_known_by_its_wording(inverted):
    assert VERIFIED.make(replace(inverted, type=None), 0)[0].rule == "invert"


def test_flashrag_comparisons_get_the_labels_that_evidence_gives(real):
    with_evidence = {record.question: record for record in real("2wiki/dev.json")}
    pairs = [
        (VERIFIED.make(record, 0), VERIFIED.make(with_evidence[record.question], 0))
        for record in real("layouts/2wiki_flashrag.jsonl")
        if record.is_comparison and record.question in with_evidence
    ]
    kept = [(one[0], other[0]) for one, other in pairs if not isinstance(one, Skip)]
    assert len(kept) > len(pairs) / 2
    assert all((one.question, one.answer) == (other.question, other.answer) for one, other in kept)
