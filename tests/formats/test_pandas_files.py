"""Datasets and predictions as they come out of pandas, which has NaN for an empty cell and floats beside it."""

import json

import pandas as pd
import pytest

from urqa import Prediction, UrqaError, read_records
from urqa.formats.official import official_row
from urqa.formats.predictions import read_predictions


def dump(path, value):
    path.write_text(json.dumps(value), encoding="utf-8")


def dump_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


JSON_WRITERS = {
    "to_json": lambda table, path: table.to_json(path),
    "records": lambda table, path: table.to_json(path, orient="records"),
    "split": lambda table, path: table.to_json(path, orient="split"),
    "json.dump": lambda table, path: dump(path, table.to_dict("records")),
    "json.dump by columns": lambda table, path: dump(path, table.to_dict("list")),
    "json.dump by lines": lambda table, path: dump_lines(path, table.to_dict("records")),
}
PREDICTION_WRITERS = JSON_WRITERS | {
    "parquet": lambda table, path: table.to_parquet(path),
    "by id": lambda table, path: dump(path, dict(zip(table["id"], table["answer"], strict=True))),
    "official": lambda table, path: dump(path, {"answer": dict(zip(table["id"], table["answer"], strict=True))}),
}


@pytest.mark.parametrize("write", JSON_WRITERS.values(), ids=JSON_WRITERS)
def test_a_dataset_with_numbers_and_empty_cells(tmp_path, sample, write):
    questions = ['Is "NaN", NaN] a number?', "How far?", "Who?"]
    table = pd.DataFrame(map(official_row, sample[:3])).assign(
        _id=range(3), answer=[1993, 3.5, None], question=questions
    )
    write(table, tmp_path / "dev")
    records = read_records(tmp_path / "dev")
    assert [(record.id, record.answer) for record in records] == [("0", "1993"), ("1", "3.5"), ("2", None)]
    assert [record.question for record in records] == questions
    assert [record.facts for record in records] == [record.facts for record in sample[:3]]


@pytest.mark.parametrize("write", PREDICTION_WRITERS.values(), ids=PREDICTION_WRITERS)
def test_predictions_with_numbers_and_empty_cells(tmp_path, write):
    write(pd.DataFrame({"id": range(3), "answer": [1993, 3.5, None]}), tmp_path / "said")
    expected = {"0": Prediction(answer="1993"), "1": Prediction(answer="3.5"), "2": Prediction()}
    assert read_predictions(tmp_path / "said").predictions == expected


@pytest.mark.parametrize(
    "text", ['[{"question": "Who?", "answer": NaN}, {"que', '{"question": "Who?"}\n{"answer": NaN, "q']
)
def test_a_fault_after_a_nan_is_still_named(tmp_path, text):
    (tmp_path / "dev").write_text(text, encoding="utf-8")
    with pytest.raises(UrqaError, match=r"line \d.*truncated"):
        read_records(tmp_path / "dev")
