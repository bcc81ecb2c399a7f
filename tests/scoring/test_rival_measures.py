import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from msgspec.structs import replace

import urqa
from urqa.suites.manifest import find_splits


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rivals")
    bridges = [record for record in urqa.read_records("sample") if not record.is_comparison]
    urqa.probe(bridges, folder, sets=["rivals-cut", "drop-hop"], seeds=[1])
    urqa.debias(bridges, folder, sets=["rivals"], seeds=[1])
    return folder


def scored(suite, **systems):
    """Each split is answered by the function of its name, or else rightly."""
    with TemporaryDirectory() as folder:
        for name, source in find_splits(suite).items():
            answer = systems.get(name.partition(".")[0].replace("-", "_"), lambda _, record: record.answer)
            answers = {record.id: answer(number, record) for number, record in enumerate(urqa.read_records(source))}
            Path(folder, f"{name}.json").write_text(json.dumps({"answer": answers}))
        return urqa.score(suite, folder)


def test_wrong_answers_that_are_a_rivals_are_counted(suite):
    results = scored(suite, rivals=lambda at, record: [record.answer, record.rival_answers[1], "no idea"][at % 3])
    split = results.split("rivals.seed1")
    rivals, others = (len(range(start, split.n, 3)) for start in (1, 2))
    share = split.shares["rival_of_wrong"]
    assert (share.n, share.value) == (rivals + others, pytest.approx(100 * rivals / (rivals + others)))
    assert split.shares["em"].chance == 25


def test_only_answers_that_were_right_can_survive_the_cut(suite):
    results = scored(
        suite,
        rivals=lambda at, record: record.answer if at < 8 else "",
        rivals_cut=lambda at, record: record.answer if at >= 6 else record.rival_answers[0],
    )
    share = results.split("rivals-cut.seed1").shares["survives_cut"]
    assert (share.n, share.value, share.chance) == (8, 25, 25)


@pytest.mark.parametrize(("needs_first_hop", "survives"), [(False, 100), (True, 0)])
def test_the_original_is_cut_at_the_same_hop(suite, needs_first_hop, survives):
    first = {record.id: record.dropped for record in urqa.read_records(suite / "rivals-cut.seed1.json")}

    def answer(_, record):
        return "" if (record.dropped == first.get(record.source_id)) == needs_first_hop else record.answer

    assert scored(suite, drop_hop=answer).split("rivals-cut.seed1").shares["original_survives_cut"].value == survives


def test_a_cut_of_other_rivals_is_not_compared(tmp_path):
    urqa.debias("sample", tmp_path, sets=["rivals"], seeds=[1], rivals=1)
    urqa.probe("sample", tmp_path, sets=["rivals-cut"], seeds=[1])
    split = scored(tmp_path).split("rivals-cut.seed1")
    assert "survives_cut" not in split.shares
    assert any("same seed" in note for note in split.notes)


def test_comparisons_stay_out_of_the_shares_of_bridges_without_their_type(sample, tmp_path):
    counts = []
    for folder, records in (("typed", sample), ("untyped", [replace(record, type=None) for record in sample])):
        urqa.debias(records, tmp_path / folder, sets=["rivals"], seeds=[1])
        counts.append(
            scored(tmp_path / folder, rivals=lambda *_: "maybe").split("rivals.seed1").shares["rival_of_wrong"].n
        )
    assert counts[0] == counts[1] > 0
