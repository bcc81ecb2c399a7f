import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import urqa
from urqa import read_records
from urqa.datasets.drop import drop_match
from urqa.datasets.registry import DATASETS


def scores(predicted, *answers):
    return DATASETS["drop"].match_answer("; ".join(predicted), tuple(map("; ".join, answers)))[:2]


def accepted(record):
    return [answer for answer in (record.answer, *(record.answer_aliases or ())) if answer]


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
    assert scores(predicted, gold) == (em, f1)


def test_the_best_accepted_answer_counts():
    assert scores(["1,200"], ["3"], ["1200"]) == (1, 1)


@given(
    st.lists(st.text(max_size=8).filter(lambda span: ";" not in span), min_size=1, max_size=4),
    st.randoms(use_true_random=False),
)
def test_the_order_of_spans_plays_no_part(spans, random):
    assert scores(random.sample(spans, len(spans)), spans) == (1, 1)


def answer(number="", spans=(), **date):
    return {"number": number, "spans": spans, "date": {"day": "", "month": "", "year": ""} | date}


def test_the_own_layout_gives_numbers_spans_and_dates(tmp_path):
    validated = [answer(spans=["Oak", "Ash"]), answer(), answer(month="May", year="1701"), answer("0")]
    pairs = [
        {"query_id": "a", "question": "Which?", "answer": answer("0"), "validated_answers": validated},
        {"query_id": "b", "question": "Unlabelled?"},
    ]
    (tmp_path / "drop").write_text(json.dumps({"war_1": {"passage": "Text.", "qa_pairs": pairs}}), encoding="utf-8-sig")
    found = [(record.id, record.dataset, accepted(record)) for record in read_records(tmp_path / "drop")]
    assert found == [("a", "drop", ["0", "Oak; Ash", "May 1701"]), ("b", "drop", [])]


def test_rows_list_their_accepted_answers_and_are_scored_by_drops_rule(tmp_path):
    row = {"section_id": "war_1", "query_id": "a", "passage": "Text.", "question": "How many?", "ref_text": " two |2"}
    (tmp_path / "drop").write_bytes(f"{json.dumps(row)}\r\n\r\n".encode())
    (record,) = read_records(tmp_path / "drop")
    assert (accepted(record), record.paragraphs[0].text) == (["two", "2"], "Text.")
    (tmp_path / "answers.json").write_text('{"a": "2.0"}')
    assert urqa.score(tmp_path / "drop", tmp_path / "answers.json").splits[0].scores["em"] == 100
    assert not urqa.audit_bias(tmp_path / "drop").splits[0].label_health.faulty


def test_both_real_layouts_agree_where_they_overlap(data):
    rows = {record.id: record for record in read_records(data / "drop/dev_break.jsonl")}
    own = read_records(data / "drop/dev_original_layout.json")
    shared = [record for record in own if record.id in rows]
    assert (len(rows), len(own)) == (1272, 73) and shared
    for record in shared:
        assert drop_match(record.answer, tuple(accepted(rows[record.id])))[:2] == (1, 1)
