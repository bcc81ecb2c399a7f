import json
import shutil
from contextlib import nullcontext

import msgspec
import pytest

from tests.record_files import write_records
from urqa import UrqaError
from urqa.runtime.files import RESOURCES, Digest
from urqa_model import evaluate
from urqa_model.readers.multitask import description
from urqa_model.readers.multitask.description import current_features
from urqa_model.readers.multitask.reader import BUNDLED, MultiTaskReader


@pytest.fixture(scope="module")
def reader():
    return MultiTaskReader(device="cpu", precision="fp32")


def test_features_do_not_change_without_their_version(reader, sample):
    """If this fails, raise the version in description.py, measure the bundled reader, and record both anew."""
    records = [*sample[:20], *(msgspec.structs.replace(record, segmented=False) for record in sample[20:30])]
    given = [(each.ids, [part[1:] for part in each.segments], each.entities) for each in reader.featurise(records)]
    chosen = [reader.ranker.select(record) for record in records]
    assert (reader.settings()["features"], str(Digest(repr((given, chosen)).encode()))[:12]) == (
        "2.772adc11",
        "ceac6d2ee7a5",
    )


def test_an_edited_word_list_gives_another_version(tmp_path, monkeypatch):
    before = current_features()
    for name in ("stopwords.txt", "countries.txt"):
        (tmp_path / name).write_bytes((RESOURCES / name).read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setattr(description, "RESOURCES", tmp_path)
    assert current_features() == before
    with (tmp_path / "stopwords.txt").open("a") as file:
        file.write("film\n")
    assert current_features() != before


def test_a_checkpoint_of_other_features_says_so_in_the_signature(tmp_path, caplog):
    path = shutil.copytree(BUNDLED, tmp_path / "copy") / "checkpoint.json"
    stored = json.loads(path.read_bytes())
    del stored["features"]
    path.write_text(json.dumps(stored))
    assert MultiTaskReader(path.parent, device="cpu").settings()["features"] == f"{current_features()}, trained on 1"
    assert "was trained on features 1" in caplog.text
    path.write_text(json.dumps(stored | {"features": "99.0"}))
    with pytest.raises(UrqaError, match="Upgrade urqa"):
        MultiTaskReader(path.parent)


@pytest.mark.parametrize("segmented", [True, False])
def test_a_run_that_names_no_features_resumes_only_where_they_were_the_same(reader, sample, tmp_path, segmented):
    data, run = tmp_path / "data.json", tmp_path / "run"
    write_records([msgspec.structs.replace(sample[0], segmented=segmented)], data)
    first = evaluate(data, reader, out=run)
    header = json.loads((run / "journal/settings.json").read_bytes())
    del header["settings"]["features"]
    (run / "journal/settings.json").write_text(json.dumps(header))
    with nullcontext() if segmented else pytest.raises(UrqaError, match="features was None"):
        assert evaluate(data, reader, out=run).splits == first.splits
