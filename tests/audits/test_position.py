import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.audits.records import made
from urqa import Fact
from urqa.audits.position import audit_position


def shaped(shapes):
    return [made(gold=[["A line."] * length], at=at, id=f"q{n}") for n, (length, at) in enumerate(shapes)]


def test_shares_are_of_facts_overall_by_type_and_by_the_papers_groups():
    two = [["A.", "B."]] * 2
    position = audit_position(
        [
            made(gold=two, id="a", type="bridge_comparison"),
            made(gold=two[:1], id="b", at=1, type="comparison"),
            made(gold=two[:1], id="c", at=1),
        ]
    )
    assert (position.first_sentence_share, position.other_sentence_share, position.facts) == (50, 50, 4)
    assert position.by_type["bridge_comparison"].first_sentence_share == 100
    assert position.by_group["comparison"].first_sentence_share == pytest.approx(200 / 3)
    assert position.by_group["bridge"].first_sentence_share == 0
    assert position.ids == ["a"]


def test_the_predictor_learns_an_index_that_depends_on_the_length():
    predictor = audit_position(shaped([(2, 1), (4, 3), (5, 2)] * 30))
    assert predictor.position_only == 100
    assert predictor.chance == pytest.approx(100 * (1 / 2 + 1 / 4 + 1 / 5) / 3)


def test_the_predictor_is_not_tested_on_what_it_was_fitted_to():
    assert audit_position(shaped([(length, length - 1) for length in range(2, 40)])).position_only == 0


@given(st.lists(st.tuples(st.integers(3, 6), st.integers(0, 2)), min_size=2, max_size=40).map(shaped), st.randoms())
def test_record_order_changes_nothing(records, random):
    shuffled = audit_position(random.sample(records, len(records)))
    assert replace(shuffled, ids=[]) == replace(audit_position(records), ids=[])


def test_a_fact_that_points_nowhere_gives_the_predictor_no_paragraph():
    records = [*shaped([(2, 0)] * 20), made(at=7), made(id="gone", facts=[Fact("Elsewhere", 0, None)])]
    assert audit_position(records).paragraphs == 20


def test_without_sentences_or_a_second_fold_there_is_no_figure():
    whole = replace(made(at=None), segmented=False)
    position = audit_position([whole])
    assert (position.first_sentence_share, position.position_only, position.chance, position.flagged) == (None,) * 4
    assert audit_position([made()]).position_only is None


def test_real_figures(real):
    assert audit_position(real("2wiki/dev.json")).first_sentence_share == pytest.approx(72, abs=1.5)
    assert audit_position(real("hotpotqa/dev_distractor.json")).first_sentence_share == pytest.approx(57, abs=1)
    predictor = audit_position(real("2wiki/train.json") + real("2wiki/dev.json"))
    assert (round(predictor.position_only), round(predictor.chance)) == (77, 39)
