import gzip
import json

import datasets
import pandas as pd
import pytest

from tests.record_files import write_records
from urqa import UrqaError, build, read_records
from urqa.formats.official import official_row


@pytest.fixture
def rows(sample):
    return json.loads(json.dumps([official_row(record) for record in sample[:8]]))


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def columns(row, sentences="sentences"):
    titles, texts = zip(*row["context"], strict=True)
    facts = dict(zip(("title", "sent_id"), map(list, zip(*row["supporting_facts"], strict=True)), strict=True))
    rest = {key: value for key, value in row.items() if key != "_id"}
    return rest | {"id": row["_id"], "context": {"title": titles, sentences: texts}, "supporting_facts": facts}


def flashrag(row):
    metadata = columns(row, "content")
    top = {"id": metadata.pop("id"), "question": metadata.pop("question"), "golden_answers": [metadata.pop("answer")]}
    return top | {"metadata": metadata}


def dicts(row):
    return row | {
        "context": [{"title": title, "content": sentences} for title, sentences in row["context"]],
        "supporting_facts": [{"title": title, "sent_id": index} for title, index in row["supporting_facts"]],
        "evidences": [dict(zip(("fact", "relation", "entity"), triple, strict=True)) for triple in row["evidences"]],
    }


def as_strings(row):
    return row | {key: json.dumps(row[key]) for key in ("context", "supporting_facts", "evidences")}


TEXTS = {
    "array": json.dumps,
    "lines": lines,
    "columns": lambda rows: lines(map(columns, rows)),
    "flashrag": lambda rows: lines(map(flashrag, rows)),
    "dicts": lambda rows: json.dumps([dicts(row) for row in rows]),
    "wrapped": lambda rows: json.dumps({"version": 1, "data": rows}, indent=1),
    "pandas columns": lambda rows: pd.DataFrame(rows, index=range(len(rows), 0, -1)).to_json(),
    "pandas split": lambda rows: pd.DataFrame(rows).to_json(orient="split"),
    "dict of lists": lambda rows: json.dumps(pd.DataFrame(rows).to_dict("list")),
    "bom, crlf, blank lines": lambda rows: "\ufeff\r\n" + lines(rows).replace("\n", "\r\n \r\n"),
    "bom on an array": lambda rows: "\ufeff" + json.dumps(rows, indent=2, ensure_ascii=False),
    "null fields": lambda rows: json.dumps([row | {"level": None, "own": None, "hops": None} for row in rows]),
    "sorted keys": lambda rows: json.dumps(rows, sort_keys=True),
    "indices as text": lambda rows: json.dumps(
        [row | {"supporting_facts": [[title, str(index)] for title, index in row["supporting_facts"]]} for row in rows]
    ),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize("layout", TEXTS)
def test_every_layout_gives_the_same_records(sample, rows, tmp_path, layout, pack):
    path = tmp_path / "données [1] *.txt"
    path.write_bytes(pack(TEXTS[layout](rows).encode()))
    assert read_records(path) == sample[:8]


@pytest.mark.parametrize("shape", [columns, dicts, as_strings])
def test_parquet(sample, rows, tmp_path, shape):
    pd.DataFrame(map(shape, rows), index=list("abcdefgh")).to_parquet(tmp_path / "data")
    assert read_records(tmp_path / "data") == sample[:8]


def test_save_to_disk(sample, rows, tmp_path):
    dataset = datasets.Dataset.from_list([columns(row) for row in rows])
    datasets.DatasetDict(train=dataset, dev=dataset.select([2, 1])).save_to_disk(tmp_path)
    assert read_records(tmp_path / "dev") == [sample[2], sample[1]]
    with pytest.raises(UrqaError, match="several splits"):
        read_records(tmp_path)


def test_one_record_on_one_line(sample, rows, tmp_path):
    (tmp_path / "one").write_text(lines(rows[:1]))
    assert read_records(tmp_path / "one") == sample[:1]


def test_missing_ids_come_from_the_content(rows, tmp_path):
    anonymous = [{key: value for key, value in row.items() if key != "_id"} for row in rows]
    (tmp_path / "a").write_text(json.dumps(anonymous))
    (tmp_path / "b").write_text(json.dumps(anonymous[:2:-1]))
    assert read_records(tmp_path / "a")[:2:-1] == read_records(tmp_path / "b")


def test_unknown_keys_pass_through_a_build(rows, tmp_path):
    own = {"id": 7, "notes": {"by": ["x", None, 1.5]}, "metadata": {"k": 1}, "evidence": "free text"}
    (tmp_path / "in").write_text(json.dumps([row | own for row in rows]))
    build(tmp_path / "in", tmp_path / "suite", seeds=[1])
    for name in ("add2.seed1", "balanced.seed1", "adversarial"):
        assert json.loads((tmp_path / f"suite/{name}.json").read_bytes())[0].items() >= own.items()


def test_musique_full_repeats_ids_and_may_renumber(tmp_path):
    paragraphs = [{"idx": idx, "title": "T", "paragraph_text": "Text.", "is_supporting": idx == 4} for idx in (9, 4)]
    hop = {"id": 1, "question": "Q", "answer": "A", "paragraph_support_idx": 4}
    row = {
        "id": "2hop__1_2",
        "paragraphs": paragraphs,
        "question": "Q?",
        "question_decomposition": [hop],
        "answer": "A",
    }
    pair = [row | {"answerable": True}, row | {"answerable": False}]
    (tmp_path / "in").write_text(lines(pair))
    records = read_records(tmp_path / "in")
    assert (records[0].gold, records[0].hops[0].paragraph, records[0].type) == ([1], 1, "2hop")
    write_records(records, tmp_path / "out.jsonl")
    assert [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()] == pair


def test_real_layouts_agree_with_the_official_files(data, real):
    official = {r.question: r for name in ("2wiki/dev.json", "hotpotqa/dev_distractor.json") for r in real(name)}
    compared = 0
    for path in sorted((data / "layouts").iterdir()):
        if path.name == "2wiki_cut_short.json":
            with pytest.raises(UrqaError, match=r"2wiki_cut_short.json, line 1, column \d+: the JSON is truncated"):
                read_records(path)
            continue
        records = read_records(path)
        assert {record.dataset for record in records} == {path.name.split("_")[0].replace("hotpot", "hotpotqa")}
        for record in records:
            assert record.labelled
            assert record.facts
            if same := official.get(record.question):
                # 2Wiki's releases spell a few answers differently.
                compared += record.answer == same.answer
                assert {fact.title for fact in record.facts} == {fact.title for fact in same.facts}
    assert compared > 40
