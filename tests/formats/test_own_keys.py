"""A user's keys and values that resemble urqa's own, or a known dataset's."""

import json

import pytest

import urqa
from urqa.formats.passages import passage_in, passage_of

ROW = {"id": "1", "question": "Where?"}


def em(row, said):
    return urqa.score([ROW | row], {"1": said}).splits[0].scores["em"]


@pytest.mark.parametrize("own", [{"source_id": "doc1"}, {"source_id": 17, "hops": 2}, {"rule": "r", "source_id": "d"}])
def test_a_source_id_or_a_rule_leaves_the_gold_answers_on(own):
    assert em(own | {"answer": "said", "gold_answer": "gold"}, "said") == 0
    assert em(own | {"answer": "NYC", "answers": ["NYC", "New York"]}, "New York") == 100


@pytest.mark.parametrize("marks", [{"rule": "prune", "verified": True}, {"source_id": "0", "hop": 1}])
def test_a_rewritten_row_ignores_the_answers_that_its_source_left_in_it(marks):
    assert em(marks | {"answer": "Vel", "answers": ["Vel", "Orn"]}, "Orn") == 0


def test_a_question_type_alone_does_not_make_a_row_2wikis():
    row = {"type": "compositional", "answer": "NYC", "answer_aliases": ["New York"]}
    assert em(row, "New York") == 100
    assert urqa.read_records([ROW | row | {"id": "dev_7"}])[0].dataset == "2wiki"


@pytest.mark.parametrize(
    ("given", "answer"),
    [({"spans": ["Ann", "Bob"]}, "Ann; Bob"), ({"number": "3"}, "3"), ({"date": {"year": "1990"}}, "1990")],
)
def test_drops_answer_object_is_one_answer(given, answer):
    objects = [{"number": "", "date": {}, "spans": []} | given]
    (record,) = urqa.read_records([ROW | {"dataset": "drop", "answers_objects": objects}])
    assert (record.answer, record.answer_aliases) == (answer, None)


@pytest.mark.parametrize("named", [{}, {"dataset": "nq"}, {"dataset": "hotpotqa"}])
def test_each_span_of_other_datasets_is_an_answer(named):
    rows = [ROW | named | {"answers_objects": [{"number": "", "date": {}, "spans": ["Paris", "City of Light"]}]}]
    (record,) = urqa.read_records(rows)
    for answer in ("Paris", "City of Light"):
        assert urqa.score(rows, {record.key: answer}).splits[0].scores["em"] == 100


@pytest.mark.parametrize(
    "support", [lambda at: {"supporting_paragraphs": [at]}, lambda at: {"supporting_positions": [[at, 0]]}]
)
def test_positions_count_an_empty_passage_column(tmp_path, support):
    def read(at):
        (path := tmp_path / "own.json").write_text(json.dumps([ROW | {"A": "", "B": "Be.", "C": "Ce."} | support(at)]))
        return urqa.read_records(urqa.Mapped(path, context=["A", "B", "C"]))[0]

    assert [read(1).paragraphs[at].text for at in read(1).gold] == ["Be."]
    with pytest.raises(urqa.UrqaError, match=r"passage 0, .* empty"):
        read(0)


def test_a_passage_has_the_same_text_in_a_context_and_in_a_corpus():
    passage = {"title": "Vel", "text": "A snippet.", "content": "The whole text."}
    assert passage_in(passage) == passage_of(urqa.read_records([ROW | {"context": [passage]}])[0].paragraphs[0])
