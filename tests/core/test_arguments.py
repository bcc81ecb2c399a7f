"""What people pass to the public functions from a notebook."""

import datasets
import pytest

import urqa
from urqa.formats.columns import column_row
from urqa.formats.official import official_row


def test_rows_in_memory_are_read_as_a_file_is(sample):
    assert urqa.read_records(map(official_row, sample)) == sample
    assert urqa.read_records(datasets.Dataset.from_list([column_row(record) for record in sample[:5]])) == sample[:5]


@pytest.mark.parametrize("rows", [["dev.json"], [{"question": "Who?", "context": object()}], [{"answer": "Tam"}]])
def test_rows_that_are_not_records_are_refused(rows):
    with pytest.raises(urqa.UrqaError, match="The input, row 1"):
        urqa.read_records(rows)


def test_one_value_stands_for_a_list_of_it(tmp_path):
    assert list(urqa.debias("sample", tmp_path, sets="add2", seeds=3).splits) == ["original", "add2.seed3"]
    assert urqa.audit_bias("sample", out=tmp_path / "audit", without="position").subsets[0].without == ["position"]
    with pytest.raises(urqa.UrqaError, match=r"absent\.json"):
        urqa.adversarial("sample", tmp_path, bpb="absent.json")


def test_a_dict_of_predictions_may_hold_none_and_numbers_as_ids(sample):
    rows = [official_row(record) | {"_id": number} for number, record in enumerate(sample[:2])]
    (split,) = urqa.score(rows, {0: sample[0].answer, 1: None}).splits
    assert (split.scores["em"], split.missing) == (50, {"answer": 1})
