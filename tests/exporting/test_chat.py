import json
import re

import pytest
import yaml
from msgspec.structs import replace

import urqa
from urqa.edit.pools import related_pools
from urqa.llm import Prompt, Reply, read_reply
from urqa.runtime.files import RESOURCES, TEMPLATES, read_lines
from urqa.suites.manifest import find_splits
from urqa.text.tokens import words

ADDING = ["add-unrelated", "add-related", "add2", "add2-swap", "balanced"]


def mix(source, out, **options):
    written = urqa.export(source, out, "chat", **options)
    return written, [json.loads(line) for line in (out / "train.jsonl").read_bytes().splitlines()]


def sentences(prompts):
    return {sentence for prompt in prompts for sentence in re.findall(r"^\[\d+\.\d+\] (.*)", prompt, re.MULTILINE)}


def header(folder):
    return yaml.safe_load((folder / "README.md").read_text(encoding="utf-8").split("---\n")[1])


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    urqa.debias("sample", folder, sets=[*ADDING, "rivals"], seeds=[1, 2])
    urqa.probe("sample", folder, sets=["closed-book", "drop-hop", "rivals-cut", "sub-questions"], seeds=[1])
    return folder


def test_the_pools_are_disjoint():
    def pool(resources, templates):
        lines = read_lines(resources / "unrelated.txt") + read_lines(resources / "short.txt")
        lines += [line for path in (templates / "related").glob("*.txt") for line in read_lines(path)]
        return {tuple(words(line)) for line in lines}

    training = pool(RESOURCES / "training", TEMPLATES / "training")
    assert len(training) > 400 and training.isdisjoint(pool(RESOURCES, TEMPLATES))
    # A type without training templates would fall back on the evaluation's.
    assert {path.stem for path in (TEMPLATES / "training/related").iterdir()} == related_pools().keys()


def test_the_mix_adds_none_of_the_evaluation_splits_sentences(suite, sample, tmp_path):
    written, rows = mix(suite, tmp_path, splits=ADDING)
    assert len(written.splits) == 11
    own = sentences(map(Prompt().render, sample))
    evaluated = sentences(
        Prompt().render(r) for name in written.splits for r in urqa.read_records(find_splits(suite)[name])
    )
    trained = sentences(row["messages"][0]["content"] for row in rows)
    assert len(trained - own) > 500 and (trained - own).isdisjoint(evaluated)


def test_ids_are_unique_and_each_reply_cites_the_gold_sentences(suite, sample, tmp_path):
    written, rows = mix(suite, tmp_path)
    assert sorted(written.left_out) == ["closed-book", "drop-hop", "rivals-cut.seed1"]
    assert len({row["id"] for row in rows}) == len(rows) == sum(split.records for split in written.splits.values())
    records = {record.id: record for record in sample}
    for row in (row for row in rows if row["split"].partition(".")[0] in ("original", *ADDING)):
        record, (prompt, reply) = records[row["source_id"]], (message["content"] for message in row["messages"])
        cited = {re.search(rf"^{re.escape(n)} (.*)", prompt, re.M)[1] for n in re.findall(r"\[\d+\.\d+\]", reply)}
        assert cited == {record.sentence(fact) for fact in record.facts}
        assert reply.startswith(f"Answer: {record.answer}\nSupport: [")


@pytest.mark.parametrize("name", ["musique/train_full.jsonl", "hotpotqa/dev_fullwiki.json"])
def test_real_replies_read_back_as_the_gold(real, name, tmp_path):
    written, rows = mix(real(name), tmp_path)
    records = {f"original/{record.key}": record for record in real(name)}
    assert rows and written.splits["original"].left_out
    for row in rows:
        record = records[row["id"]]
        read = read_reply(Reply(row["messages"][1]["content"]), record)
        assert record.answerable is not False and not record.lacks_gold and not read.flags
        assert read.paragraphs == record.gold or set(read.facts) == {(f.title, f.sentence) for f in record.facts}
    assert header(tmp_path)["license"] == ["cc-by-4.0" if "musique" in name else "cc-by-sa-4.0"]


def test_what_would_teach_a_wrong_reply_is_left_out(sample, tmp_path):
    changes = [{"verified": False}, {"answerable": False}, {"facts": None}, {"answer": "x Support: y"}]
    changes.append({"facts": [replace(sample[4].facts[0], sentence=99)]})
    records = [replace(record, **change) for record, change in zip(sample, changes, strict=False)]
    written, rows = mix([*records, sample[9], replace(sample[9], id="again")], tmp_path)
    assert [row["source_id"] for row in rows] == [sample[9].id]
    assert list(written.splits["original"].left_out.values()) == [1] * 6


@pytest.mark.parametrize("family", ADDING)
def test_an_evaluation_split_cannot_be_the_source(suite, family, tmp_path):
    path = suite / f"{family}.seed1.json"
    with pytest.raises(urqa.UrqaError, match="takes its whole suite"):
        mix(path, tmp_path)
    with pytest.raises(urqa.UrqaError, match="sentences that evaluation splits add"):
        mix(urqa.read_records(path), tmp_path)


def test_the_reply_follows_the_prompt(sample, tmp_path):
    (prompt := tmp_path / "mine.jinja").write_text("{{ question }} Reply as Answer: ...")
    _, rows = mix([replace(sample[0], facts=None)], tmp_path / "mix", prompt=prompt)
    assert rows[0]["messages"][1] == {"role": "assistant", "content": f"Answer: {sample[0].answer}"}
    prompt.write_text("{{ question }} Reply in JSON.")
    with pytest.raises(urqa.UrqaError, match="has to ask for that line"):
        mix(sample, tmp_path / "mix", prompt=prompt)


def test_the_mix_loads_by_its_card(suite, tmp_path):
    import datasets

    _, rows = mix(suite, tmp_path / "mix", splits=["add2"])
    assert datasets.load_dataset(str(tmp_path / "mix"), split="train", cache_dir=tmp_path / "cache").to_list() == rows


@pytest.mark.parametrize("kind", ["mix", "suite"])
@pytest.mark.parametrize("is_known", [True, False])
def test_cards_give_the_source_and_a_licence_only_where_the_ids_confirm_it(sample, kind, is_known, tmp_path):
    records = [replace(r, id=f"{at:012x}11eb{at:016x}") if is_known else r for at, r in enumerate(sample[:7])]
    if kind == "mix":
        mix(records, tmp_path)
    else:
        urqa.probe(records, tmp_path, sets=["gold-only"], format="jsonl")
    card = (tmp_path / "README.md").read_text(encoding="utf-8")
    assert "Alab-NII/2wikimultihop" in card and "@inproceedings{ho2020" in card and "| `original` | 7 |" in card
    assert header(tmp_path).get("license") == (["apache-2.0"] if is_known else None)
    assert ("do not confirm it" in card) != is_known
