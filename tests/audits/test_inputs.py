import json

import pytest
from msgspec.structs import replace

from tests.audits.records import made
from tests.record_files import write_records
from urqa import UrqaError, audit_bias, debias, probe, read_records
from urqa.audits.summary import SHORTCUTS


def test_the_json_has_the_documented_keys(cli, sample):
    (split,) = json.loads(cli("urqa-data", "audit-bias", "sample", "--json").stdout)["splits"]
    assert (split["name"], split["n"]) == ("sample", len(sample))
    assert split["position"]["position_only"] > split["position"]["chance"] > 0
    assert split["word_overlap"]["bridge"] == sum(not record.is_comparison for record in sample)
    assert split["word_overlap"]["flagged"] == len(split["word_overlap"]["ids"])
    assert split["label_health"]["shared"]["flagged"] is None


def test_a_suite_gets_a_line_per_split_and_details_of_its_original(cli, tmp_path):
    debias("sample", tmp_path, seeds=[1], sets=["add2"])
    printed = cli("urqa-data", "audit-bias", tmp_path).stdout
    assert printed.count("add2.seed1") == 1
    assert "Answer priors: original" in printed
    original, added = audit_bias(tmp_path).splits
    assert added.position.first_sentence_share == 0
    assert added.position.position_only == original.position.position_only


def test_shared_questions_are_found_by_their_words_and_names_stay_apart(tmp_path):
    write_records([made("Who built it?", id="0"), made("Who sold it?", id="1")], tmp_path / "a" / "dev.json")
    write_records([made("Who lost it?", id="0"), made("who BUILT it", id="7")], tmp_path / "b" / "dev.json")
    splits = audit_bias(tmp_path / "a" / "dev.json", tmp_path / "b" / "dev.json").splits
    assert {split.name: split.label_health.shared.ids for split in splits} == {"a-dev": ["0"], "b-dev": ["7"]}
    assert [split.name for split in audit_bias(*[tmp_path / "a" / "dev.json"] * 2).splits] == ["1-dev", "2-dev"]


def test_the_splits_of_one_suite_share_nothing(tmp_path):
    debias("sample", tmp_path, seeds=[1], sets=["add2"])
    assert [split.label_health.shared.flagged for split in audit_bias(tmp_path, [made()]).splits] == [0, 0, 0]


def test_out_gets_the_plots_the_ids_and_a_subset_in_which_nothing_is_flagged(tmp_path, sample):
    audit = audit_bias(sample, [made(type="$\\frac{ 東京")], out=tmp_path, without=SHORTCUTS)
    for name in ("position", "position-by-type", "position-predictor"):
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads((tmp_path / "audit.json").read_bytes())["splits"][0]["position"]["ids"]
    flagged = {key for name in SHORTCUTS for key in audit.splits[0].flagged[name]}
    subset = read_records(tmp_path / audit.subsets[0].file)
    assert subset == [record for record in sample if record.key not in flagged]
    assert not any(audit_bias(subset).splits[0].flagged[name] for name in SHORTCUTS)
    assert audit.subsets[1].file is None


def test_a_musique_subset_keeps_its_layout_and_its_pairs(tmp_path):
    def pair(id, sentence):
        record = made("Who is red and blue?", "Venn", [[sentence]], at=None, id=id, dataset="musique", segmented=False)
        return [replace(record, answerable=True), replace(record, answerable=False)]

    records = pair("2hop__1_2", "red blue Venn") + pair("2hop__3_4", "Venn")
    (subset,) = audit_bias(records, out=tmp_path, without=["position", "word_overlap"]).subsets
    assert (subset.file, subset.without) == ("records.shortcut-free.jsonl", ["word_overlap"])
    assert [record.key for record in read_records(tmp_path / subset.file)] == ["2hop__3_4", "2hop__3_4#unanswerable"]


def test_no_subset_is_called_free_of_what_could_not_be_audited(tmp_path):
    with pytest.raises(UrqaError, match="cannot be audited"):
        audit_bias([made().blind()], out=tmp_path, without=SHORTCUTS)
    assert not list(tmp_path.iterdir())


def test_a_probe_that_cannot_be_audited_does_not_stop_its_suite(tmp_path):
    probe("sample", tmp_path / "suite", sets=["closed-book"])
    subsets = audit_bias(tmp_path / "suite", out=tmp_path / "out", without=SHORTCUTS).subsets
    assert [subset.file for subset in subsets] == ["original.shortcut-free.json", None]


def test_a_foreign_file_is_not_overwritten(tmp_path):
    (tmp_path / "audit.json").write_text("mine", encoding="utf-8")
    with pytest.raises(UrqaError, match="not written by urqa"):
        audit_bias("sample", out=tmp_path)
    assert (tmp_path / "audit.json").read_text(encoding="utf-8") == "mine"


@pytest.mark.parametrize(
    ("threshold", "status", "message"),
    [
        ("position.first_sentence_share=100", 0, ""),
        ("position.first_sentence_share=5%", 3, "its threshold is 5"),
        ("label_health.shared.flagged=0", 3, "could not be measured"),
        ("position=5", 1, "Choose from"),
        ("position.share=nan", 1, "finite"),
        ("5", 1, "FIGURE=MAX"),
    ],
)
def test_thresholds(cli, threshold, status, message):
    assert message in cli("urqa-data", "audit-bias", "sample", "--threshold", threshold, status=status).stderr


def test_every_layout_of_the_same_records_is_audited(data):
    for path in sorted((data / "layouts").iterdir()):
        if "cut_short" not in path.name:
            (split,) = audit_bias(path).splits
            assert split.word_overlap.bridge is not None or split.notes, path
            assert split.position.first_sentence_share is not None or split.notes, path
