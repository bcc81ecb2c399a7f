import json

import pytest

from urqa import build_hotpot_small, read_records, score
from urqa.building.hotpot_small.r4c import make_plan, read_r4c
from urqa.core.errors import UrqaError

IDS = [f"5a{number:022x}" for number in range(20)]
DUO = "Ada &amp; Bo"


def hotpot_row(id):
    context = [["Noise", ["Noise is loud."]], ["Rain", ["Rain is a book.", " It is by Ada & Bo."]], [DUO, ["A duo."]]]
    facts = [["Rain", 1], [DUO, 0]]
    labels = {"answer": "a duo", "type": "bridge", "level": "hard", "supporting_facts": facts}
    return {"_id": id, "question": "Who wrote Rain?", "context": context, **labels}


def annotations():
    relations = ["is a 2015 book by", "is the second book by", "is a book by"]
    return [
        [["Rain", 1, ["Rain", relation, "Ada & Bo"]], [DUO, 0, ["Ada & Bo", "None", "None"]]] for relation in relations
    ]


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        (tmp_path / name).write_text(json.dumps(content), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def r4c(save):
    return [save(f"r4c{half}.json", {id: annotations() for id in IDS[half::2]}) for half in (0, 1)]


@pytest.fixture
def hotpot(save):
    return save("hotpot.json", [hotpot_row(id) for id in [*IDS, "5b00"]])


def rows(folder, part):
    return json.loads((folder / f"{part}.json").read_bytes())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_records_have_gold_paragraphs_grouped_triples_and_raw_steps(hotpot, r4c, tmp_path):
    built = build_hotpot_small(hotpot, r4c, tmp_path / "small")
    train, dev = rows(tmp_path / "small", "train"), rows(tmp_path / "small", "dev")
    assert (len(train), len(dev), built.relations_before, built.relations_after) == (16, 4, 3, 1)
    assert sorted(row["_id"] for row in train + dev) == IDS
    for row in train + dev:
        assert [title for title, _ in row["context"]] == ["Rain", DUO]
        assert row["supporting_facts"] == [["Rain", 1], [DUO, 0]]
        assert row["evidences"] == [["Rain", "is a book by", "Ada & Bo"]]
        assert row["derivation"] in annotations()
    assert list(rows(tmp_path / "small", "relation_groups")) == ["is a book by"]
    assert {record.dataset for record in read_records(tmp_path / "small/dev.json")} == {"hotpotqa"}


def test_all_paragraphs(hotpot, r4c, tmp_path):
    build_hotpot_small(hotpot, r4c, tmp_path / "small", all_paragraphs=True)
    assert rows(tmp_path / "small", "dev")[0]["context"] == hotpot_row("")["context"]


def test_a_partial_hotpotqa_moves_nothing_and_the_missing_are_counted(hotpot, r4c, save, tmp_path):
    fullwiki = hotpot_row(IDS[10]) | {"context": [["Noise", ["Noise is loud."]]]}
    partial = save("partial.json", [*map(hotpot_row, reversed(IDS[:10])), fullwiki])
    build_hotpot_small(hotpot, r4c, tmp_path / "whole")
    built = build_hotpot_small(partial, r4c[::-1], tmp_path / "part")
    for part in ("train", "dev"):
        assert rows(tmp_path / "part", part) == [
            row for row in rows(tmp_path / "whole", part) if row["_id"] in IDS[:10]
        ]
    assert rows(tmp_path / "part", "relation_groups") == rows(tmp_path / "whole", "relation_groups")
    assert sum(part.missing for part in built.splits.values()) == 10
    skipped = [json.loads(line) for line in (tmp_path / "part/skipped.jsonl").read_bytes().splitlines()]
    assert [line["id"] for line in skipped if "fullwiki" in line["reason"]] == [IDS[10]]

    build_hotpot_small(hotpot, r4c, tmp_path / "part")
    assert contents(tmp_path / "part") == contents(tmp_path / "whole")


def test_the_seed_decides_the_split_and_the_annotations(r4c):
    one, two = (make_plan(read_r4c(r4c), seed) for seed in (1, 2))
    assert one.parts != two.parts
    assert one.derivations != two.derivations


@pytest.mark.parametrize("name", ["train.json", "relation_groups.json", "manifest.json"])
def test_a_foreign_file_is_not_overwritten(hotpot, r4c, tmp_path, name):
    (tmp_path / "small").mkdir()
    (tmp_path / "small" / name).write_bytes(b"[1]")
    with pytest.raises(UrqaError, match=name):
        build_hotpot_small(hotpot, r4c, tmp_path / "small")
    assert contents(tmp_path / "small") == {name: b"[1]"}


def test_another_seed_and_a_suite_are_refused(cli, hotpot, r4c, tmp_path):
    build_hotpot_small(hotpot, r4c, tmp_path / "small")
    cli("urqa-data", "adversarial", "sample", "--out", tmp_path / "suite")
    for folder in (tmp_path / "small", tmp_path / "suite"):
        before = contents(folder)
        with pytest.raises(UrqaError, match="Choose another folder"):
            build_hotpot_small(hotpot, r4c, folder, seed=2)
        assert contents(folder) == before


def test_a_copy_without_hidden_files_can_be_built_again(hotpot, r4c, tmp_path):
    first = build_hotpot_small(hotpot, r4c, tmp_path / "small")
    for hidden in (tmp_path / "small").glob(".*"):
        hidden.unlink()
    assert build_hotpot_small(hotpot, r4c, tmp_path / "small") == first


def test_bad_input_is_named_and_nothing_is_written(hotpot, r4c, save, tmp_path):
    for hotpots, r4cs, message in [
        ([hotpot], [hotpot], "hotpot.json is not an R4C file"),
        ([hotpot], [save("short.json", {"5a": [[["Rain", 1, ["Rain", "is"]]]]})], "short.json, id '5a'"),
        ([hotpot], [r4c[0], r4c[0]], "duplicate id"),
        ([hotpot, hotpot], r4c, "duplicate id"),
        (["sample"], r4c, "none has an R4C id"),
        ([], r4c, "No HotpotQA file"),
    ]:
        with pytest.raises(UrqaError, match=message):
            build_hotpot_small(hotpots, r4cs, tmp_path / "small")
    assert not (tmp_path / "small").exists()


def test_the_command_reports_counts_and_gaps(cli, r4c, save, tmp_path):
    row = hotpot_row(IDS[0]) | {"supporting_facts": [["Rain", 1]]}
    files = ["--hotpot", save("one.json", [row]), "--r4c", r4c[0], "--r4c", r4c[1]]
    done = cli("urqa-data", "build-hotpot-small", *files, "--out", tmp_path / "small")
    assert "3 before grouping, 1 after" in done.stdout
    assert "19 of R4C's 20 questions are missing" in done.stderr
    assert "not 4,588" in done.stderr
    assert "R4C step that points at no sentence" in done.stderr


def test_the_real_files_give_the_paper_s_sizes(data, tmp_path):
    hotpot = [data / f"hotpotqa/{name}.json" for name in ("train", "dev_distractor", "dev_gold_present")]
    built = build_hotpot_small(hotpot, [data / "r4c/train.json", data / "r4c/dev_csf.json"], tmp_path)
    assert [part.records + part.missing for part in built.splits.values()] == [3671, 917]
    records = [*read_records(tmp_path / "train.json"), *read_records(tmp_path / "dev.json")]
    assert len(records) == 1083
    assert built.relations_after < 0.8 * built.relations_before
    for record in records:
        assert {step.title for step in record.derivation} <= {paragraph.title for paragraph in record.paragraphs}


def test_without_its_manifest_a_folder_is_not_split_anew(hotpot, r4c, tmp_path):
    build_hotpot_small(hotpot, r4c, tmp_path / "small")
    whole = contents(tmp_path / "small")
    (tmp_path / "small/manifest.json").unlink()
    with pytest.raises(UrqaError, match=r"train\.json"):
        build_hotpot_small(hotpot, r4c, tmp_path / "small", seed=2)
    build_hotpot_small(hotpot, r4c, tmp_path / "small")
    assert contents(tmp_path / "small") == whole


def test_a_replaced_part_is_refused(hotpot, r4c, tmp_path):
    build_hotpot_small(hotpot, r4c, tmp_path / "small")
    (tmp_path / "small/dev.json").write_bytes((tmp_path / "small/train.json").read_bytes())
    with pytest.raises(UrqaError, match=r"dev\.json has changed"):
        score(tmp_path / "small/dev.json", dict.fromkeys(IDS, "a duo"))
