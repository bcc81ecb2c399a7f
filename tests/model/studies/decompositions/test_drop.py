import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from urqa import UrqaError
from urqa.datasets.drop import drop_match

pytest.importorskip("scipy")


# The expected values are those that the official scorer's own tests give for these answers
# (allenai/allennlp-models, tests/rc/evaluations/drop_test.py).
@pytest.mark.parametrize(
    ("predicted", "gold", "em", "f1"),
    [
        (["78"], ["78.0"], 1, 1),
        (["  1.2e1  "], ["12.0"], 1, 1),
        (["td"], ["td", "td"], 0, 0.5),
        (["the", "fat", "cat", "the fat", "fat cat", "the fat cat"], ["cat"], 0, 0.17),
        (["the", "fat", "cat", "the fat", "fat cat", "the fat cat"], ["cat", "cat dog"], 0, 0.25),
        (["the a NOT an ARTICLE the an a"], ["NOT ARTICLE"], 1, 1),
        (["John Elton"], ["Elton John"], 0, 1),
        (["Per.i.o.d...."], [".P....e.r,,i;;;o...d,,"], 1, 1),
        (["78-yard"], ["78 yard"], 1, 1),
        (["78"], ["78-yard"], 0, 0.67),
        ([""], ["army"], 0, 0),
        (["yard"], ["36 yard td"], 0, 0),
        (["23 yards"], ["43 yards"], 0, 0),
        (["56 yards"], ["56 yd"], 0, 0.5),
        (["78-yard", "56", "28", "40", "44", "touchdown"], ["78-yard", "56 yard", "1 yard touchdown"], 0, 0.28),
        (["23", "23 yard"], ["23-yard", "56 yards"], 0, 0.5),
        (["John Karman", "Joe Hardy"], ["Joe Karman", "John Hardy"], 0, 0.5),
        (["ottoman", "Kantakouzenous"], ["ottoman", "army of Kantakouzenous"], 0, 0.75),
        (["a"], ["a", "b"], 0, 0.5),
    ],
)
def test_scores_equal_the_official_scorers(predicted, gold, em, f1):
    assert drop_match(tuple(predicted), [tuple(gold)]) == (em, f1)


def test_the_best_accepted_answer_counts():
    assert drop_match(("1,200",), [("3",), ("1200",)]) == (1, 1)


@given(st.lists(st.text(max_size=8), min_size=1, max_size=4), st.randoms(use_true_random=False))
def test_the_order_of_spans_plays_no_part(spans, random):
    assert drop_match(tuple(random.sample(spans, len(spans))), [tuple(spans)]) == (1, 1)


def answer(number="", spans=(), **date):
    return {"number": number, "spans": spans, "date": {"day": "", "month": "", "year": ""} | date}


def test_the_own_layout_gives_numbers_spans_and_dates(tmp_path):
    validated = [answer(spans=["Oak", "Ash"]), answer(), answer(month="May", year="1701"), answer("0")]
    pairs = [
        {"query_id": "a", "question": "Which?", "answer": answer("0"), "validated_answers": validated},
        {"query_id": "b", "question": "Unlabelled?"},
    ]
    (tmp_path / "drop").write_text(json.dumps({"war_1": {"passage": "Text.", "qa_pairs": pairs}}), encoding="utf-8-sig")
    found = [(question.id, question.answers) for question in read_drop(tmp_path / "drop")]
    assert found == [("war_1_a", (("0",), ("Oak", "Ash"), ("May 1701",))), ("war_1_b", ())]


@pytest.mark.parametrize("count", [1, 2])
def test_rows_list_their_accepted_answers(tmp_path, count):
    row = {"section_id": "war_1", "query_id": "a", "passage": "Text.", "question": "When?", "ref_text": " May |1701"}
    (tmp_path / "drop").write_bytes(f"{json.dumps(row)}\r\n\r\n".encode() * count)
    assert [question.answers for question in read_drop(tmp_path / "drop")] == [(("May",), ("1701",))] * count


def test_another_dataset_is_named_as_such(tmp_path):
    (tmp_path / "drop").write_text('[{"_id": "a", "question": "Who?"}]', encoding="utf-8")
    with pytest.raises(UrqaError, match=r"record 1: .*section_id.*own layout"):
        list(read_drop(tmp_path / "drop"))


def test_both_real_layouts_agree_where_they_overlap(data):
    rows = {question.id: question for question in read_drop(data / "drop/dev_break.jsonl")}
    own = list(read_drop(data / "drop/dev_original_layout.json"))
    shared = [question for question in own if question.id in rows]
    assert (len(rows), len(own)) == (1272, 73) and shared
    for question in shared:
        assert drop_match(question.answers[0], rows[question.id].answers) == (1, 1)
