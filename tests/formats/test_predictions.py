import csv
import gzip
import io
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from urqa.core.errors import UrqaError
from urqa.core.prediction import Prediction
from urqa.core.record import Record
from urqa.formats.labels import label_of
from urqa.formats.predictions import read_predictions
from urqa.formats.predictions.official import encode_predictions

ANSWERS = {"a": 'Tam, "the Old"', "b": "1838"}
FILES = {
    "official": json.dumps({"answer": ANSWERS, "sp": {}, "evidence": None}),
    "plain": json.dumps(ANSWERS | {"b": 1838}),
    "by id": json.dumps({id: {"answer": answer} for id, answer in ANSWERS.items()}),
    "array": json.dumps([{"_id": id, "answer": answer} for id, answer in ANSWERS.items()]),
    "lines": "\n\n".join(json.dumps({"id": id, "prediction": answer}) for id, answer in ANSWERS.items()),
    "with gold": "\n".join(
        json.dumps({"id": id, "answer": "gold", "supporting_facts": [["T", 0]], "pred": answer})
        for id, answer in ANSWERS.items()
    ),
    "flashrag": json.dumps([{"id": id, "golden_answers": ["x"], "output": {"pred": a}} for id, a in ANSWERS.items()]),
    "csv": 'id,answer\na,"Tam, ""the Old"""\nb,1838\n',
    "spreadsheet": 'Results;\n;\n;Question ID;Predicted Answer\n0;a;"Tam, ""the Old"""\n;;\n1; b;1838\n',
    "tsv": 'id\tanswer\na\tTam, "the Old"\nb\t1838',
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("predictions") / "said"

    def read(content, gold=()):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_predictions(path, gold).predictions

    return read


def labels(dataset, *ids):
    records = (Record(id=id, question="?", paragraphs=[], dataset=dataset, answerable=able) for id, able in ids)
    return [label_of(record) for record in records]


@pytest.mark.parametrize("name", FILES)
def test_every_format_reads_alike_however_it_was_saved(read, name):
    expected = {id: Prediction(answer=answer) for id, answer in ANSWERS.items()}
    assert read(FILES[name]) == read("\ufeff" + FILES[name].replace("\n", "\r\n") + "\r\n") == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["id;answer\r\na;“Zoë” – É\r\n", '{"a": "“Zoë” – É"}', '\n[{"id":"a","pred":"“Zoë” – É"}]']
)
def test_what_powershell_and_excel_save(read, text, encoding):
    assert read(text.encode(encoding)) == {"a": Prediction(answer="“Zoë” – É")}


def test_a_cell_may_be_very_long(read):
    assert read(f"id,answer\na,{'x' * 200_000}") == {"a": Prediction(answer="x" * 200_000)}


def test_json_may_be_gzipped_or_one_row(read):
    assert read(gzip.compress(b'{"id": 7, "answer": "x"}')) == {"7": Prediction(answer="x")}


def test_a_null_is_no_prediction_and_an_index_may_be_text(read):
    assert read('{"answer": {"a": null}, "sp": {"a": [["T", "0"]]}}') == {"a": Prediction(facts=[("T", 0)])}
    assert read("id,answer\na,\nb") == {"a": Prediction(), "b": Prediction()}


def test_cells_hold_lists_as_json_or_as_python_spells_them(read):
    text = io.StringIO()
    csv.writer(text).writerows(
        [["id", "answer", "sp"], ["a", "x", '[["T", 0]]'], ["b", "", [("T", 0)]], ["c", "x", ""]]
    )
    assert [prediction.facts for prediction in read(text.getvalue()).values()] == [[("T", 0)], [("T", 0)], None]


def test_repeated_ids_follow_the_order_of_musique_full(read):
    gold = labels("musique", ("a", False), ("a", True), ("b", False), ("b", True))
    rows = [{"id": id, "predicted_answer": str(at)} for at, id in enumerate("aab")]
    said = read("\n".join(map(json.dumps, rows)), gold)
    assert {key: value.answer for key, value in said.items()} == {"a#unanswerable": "0", "a": "1", "b": "2"}


@pytest.mark.parametrize("dataset", ["2wiki", "musique"])
def test_what_is_written_reads_back_without_the_gold(read, dataset):
    gold = labels(dataset, ("a", False), ("a", True))
    full = Prediction(answer="Ż😀", facts=[("T", 0)], paragraphs=[3], evidence=[("s", "r", "o")], answerable=True)
    said = {"a": full, "a#unanswerable": Prediction(answer='": y', paragraphs=[], trace=["t"], raw="r", flags=["f"])}
    _, content = encode_predictions(gold, said)
    assert read(content) == read(content, gold) == said and content.isascii()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"answer": {"a": "x", "a" : "y"}}', "duplicate id 'a'"),
        ('{"a": "x", "a": "y"}', "duplicate id 'a'"),
        ("id,answer\na,x\na,y", "line 3: duplicate id 'a'"),
        (
            '{"answer": {"a": "x"}, "sp": {"a": [], "b": [["T", "first"]]}}',
            "for id 'b', 'sp'.* should be a whole number",
        ),
        ('{"answer": ["x"]}', "should map ids"),
        ('{"answer": {"a": "x"', "truncated"),
        ('{"id": "a", "answer": "x"}\n{"answer": "x"}', "line 2: the row has no id"),
        ('{"id": "a", "answer": "x"}\n{"id": "b", "answer": ["x", "y"]}', "line 2: 'answer' holds several answers"),
        ('[{"id": null, "answer": "x"}]', "row 1: the row has no id"),
        ('["x"]', "row 1: expected an object"),
        ("id,answer\na,Tam, the Old", "line 2: more cells"),
        ('id,answer\na,"Tam', "truncated"),
        ("id,answer,answer\na,x,y", "twice"),
        ("id,answer,sp\na,x,T 0", "line 2: 'sp' should be a JSON list"),
        ("id,sp\na,\"[('\\ud800', 0)]\"", "should be a JSON list"),
        ("Tam\nVel", "neither JSON nor CSV"),
        ("", "empty"),
    ],
)
def test_a_fault_names_its_place_and_cause(read, content, message):
    with pytest.raises(UrqaError, match=message):
        read(content)


@given(st.sampled_from(list(FILES.values())), st.integers(0, 150), st.integers(0, 9), st.binary(max_size=3))
def test_damage_gives_predictions_or_a_message(read, text, at, cut, junk):
    with suppress(UrqaError):
        said = read(text.encode()[:at] + junk + text.encode()[at + cut :])
        assert all(isinstance(key, str) and isinstance(value.answer, str | None) for key, value in said.items())
