import gzip
import json
import random
import shutil
from collections import Counter

import pytest
from msgspec.structs import replace

import urqa
from urqa import Fact, Paragraph, Record, Split, UrqaError
from urqa.corpora.changes import BACK_IN_POOL, NAME_TAKEN, OTHER_VERSION
from urqa.corpora.pools import Pools
from urqa.formats.passages import passage_id, read_passages
from urqa.suites.manifest import find_splits


def check_corpora(suite, folder, beir, *, titles_are_pages=True):
    listing = json.loads((folder / "corpora.json").read_bytes())
    original, _, _ = beir(folder / "original")
    left_out = [json.loads(line) for line in (folder / "left_out.jsonl").read_bytes().splitlines()]
    for name in listing["splits"]:
        passages, queries, gold = beir(folder / name)
        records = {record.key: record for record in urqa.read_records(find_splits(suite)[name])}
        assert len(passages) >= len(original), name
        assert {*queries, *(row["id"] for row in left_out if row["split"] == name)} == records.keys()
        assert all(passage_id(each["title"], each["text"]) == id for id, each in passages.items())
        if titles_are_pages:
            assert max(Counter(each["title"] for each in passages.values()).values()) == 1, name
        changes = json.loads((folder / name / "changes.json").read_bytes())
        assert changes == {"added": sorted(passages.keys() - original), "removed": sorted(original.keys() - passages)}
        for key in queries:
            record = records[key]
            own = [record.paragraphs[at] for at in record.gold]
            assert {passages[id]["title"] for id in gold[key]} == {each.title for each in own}
            if not name.startswith(("add", "balanced")):
                assert set(gold[key]) == {passage_id(each.title, each.text) for each in own}
            if record.rival_answers is not None:
                new = {passage_id(each.title, each.text) for each in record.paragraphs} - original.keys()
                assert new and new <= passages.keys()
    return listing


def test_each_corpus_is_whole_and_holds_each_questions_own_gold(suite, corpora, beir):
    listing = check_corpora(suite, corpora, beir)
    assert {"original", "add2.seed1", "adversarial", "counterfactual.seed1", "rivals.seed1"} <= listing["splits"].keys()
    assert {"drop-hop", "closed-book", "gold-only", "gold-first"} <= listing["left_out"].keys()
    assert not (corpora / "drop-hop").exists()
    assert listing["splits"]["adversarial"]["hash"] == listing["splits"]["original"]["hash"]


@pytest.mark.parametrize("file", ["2wiki/dev.json", "hotpotqa/dev_distractor.json", "musique/sample.jsonl"])
def test_real_corpora_never_contradict_a_question(file, real, tmp_path, beir):
    records = real(file)[:500]
    urqa.debias(records, tmp_path / "suite", sets=["rivals", "add-unrelated"], seeds=[1])
    urqa.probe(records, tmp_path / "suite", sets=["counterfactual"], seeds=[1])
    urqa.corpus(tmp_path / "suite", tmp_path / "corpora")
    check_corpora(tmp_path / "suite", tmp_path / "corpora", beir, titles_are_pages="musique" not in file)


def test_a_corpus_does_not_depend_on_the_order_of_the_file(sample, corpora, tmp_path):
    mixed = random.Random(1).sample(sample, len(sample))
    urqa.debias(mixed, tmp_path / "suite", sets=["rivals", "add2"], seeds=[1])
    urqa.probe(mixed, tmp_path / "suite", sets=["counterfactual"], seeds=[1])
    for name in urqa.corpus(tmp_path / "suite", tmp_path / "out").splits:
        assert (tmp_path / "out" / name / "corpus.jsonl").read_bytes() == (corpora / name / "corpus.jsonl").read_bytes()


def question(id, *pages, gold=2):
    paragraphs = [Paragraph(title, [text]) for title, text in pages]
    facts = [Fact(each.title, 0, at) for at, each in enumerate(paragraphs[:gold])]
    return Record(id=id, question=f"When, {id}?", paragraphs=paragraphs, facts=facts, answer="1888")


FILM_A, FILM_B, DIRECTOR = ("Vel", "Vel is by Tam."), ("Orr", "Orr is by Tam."), ("Tam", "Tam was born in 1888.")


def pooled(tmp_path, *changed, extra=()):
    originals = [question("a", FILM_A, DIRECTOR, *extra), question("b", FILM_B, DIRECTOR)]
    new = {record.id: record for record in changed}
    split = Split(name="own", kind="probe", when="it differs", keeps=(), make=lambda record, seed: [new[record.id]])
    urqa.write_splits(originals, tmp_path / "suite", [split])
    return Pools.of(tmp_path / "suite").pool("own")


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ((FILM_A, ("Tam", "Born in 1915.")), (FILM_B, ("Tam", "Born in 1901.")), OTHER_VERSION),
        ((FILM_A, ("Tam", "Born in 1915.")), (FILM_B, DIRECTOR), OTHER_VERSION),
        ((("Vel", "By Kess."), ("Kess", "Born in 1915.")), (FILM_B, DIRECTOR), OTHER_VERSION),
        (
            (("Vel", "By Kess."), ("Kess", "Born in 1915.")),
            (("Orr", "By Kess."), ("Kess", "Born in 1901.")),
            NAME_TAKEN,
        ),
        ((("Vel", "By Kess."), ("Kess", "Born in 1915.")), (("Orr", "By Lom."), ("Lom", "Born in 1901.")), None),
        ((FILM_A, ("Tam", "Born in 1915.")), (FILM_B, ("Tam", "Born in 1915.")), None),
    ],
)
def test_of_two_questions_that_cannot_share_a_corpus_one_is_left_out(tmp_path, first, second, reason):
    pool = pooled(tmp_path, question("a", *first), question("b", *second))
    assert list(pool.left_out.values()) == [reason] * bool(reason)
    assert max(Counter(passage.title for passage in pool.passages()).values()) == 1
    for key in pool.queries.keys() - pool.left_out.keys():
        assert all(pool.get(gold.id) for gold in pool.queries[key].gold)


def test_an_invented_title_may_not_be_a_real_one_and_a_removed_paragraph_may_not_return(tmp_path):
    pool = pooled(tmp_path, question("a", ("Vel", "By Orr."), ("Orr", "Born in 1915.")), question("b", FILM_B, gold=1))
    assert pool.left_out == {"a": NAME_TAKEN, "b": BACK_IN_POOL}
    assert not pool.added and not pool.removed


def test_a_distractor_follows_the_gold_page_that_it_speaks_of(tmp_path):
    extra = [("List", "Vel is of 1920."), ("Other", "Ann is of 1920.")]
    changed = question("a", ("Vel", "Vel is by Tam, of 1930."), DIRECTOR, ("List", "Vel is of 1930."), ("Other", "Bo."))
    texts = {
        each.title: each.text
        for each in pooled(tmp_path, changed, question("b", FILM_B, DIRECTOR), extra=extra).passages()
    }
    assert (texts["List"], texts["Other"]) == ("Vel is of 1930.", "Ann is of 1920.")


def test_an_id_depends_on_title_and_text_and_not_on_spaces():
    assert passage_id("A", "One. Two km.") == passage_id("A", " One.Two\N{NO-BREAK SPACE}km.")
    assert len({passage_id("A", "B C"), passage_id("A B", "C"), passage_id("a", "B C")}) == 3


@pytest.mark.parametrize("layout", ["flashrag", "hipporag"])
def test_the_other_layouts_hold_the_same_passages_and_questions(layout, suite, corpora, tmp_path, beir, cli):
    cli("urqa-data", "corpus", suite, "--out", tmp_path, "--layout", layout, "--split", "rivals")
    name, folder = "rivals.seed1", tmp_path / "rivals.seed1"
    passages, queries, gold = beir(corpora / name)
    assert [(each.id, each.text) for each in urqa.read_corpora(tmp_path)[name]] == [
        (id, p["text"]) for id, p in passages.items()
    ]
    assert (folder / "qrels/test.tsv").read_bytes() == (corpora / name / "qrels/test.tsv").read_bytes()
    if layout == "flashrag":
        first = json.loads((folder / "corpus.jsonl").read_bytes().splitlines()[0])
        assert first["contents"] == '"{title}"\n{text}'.format(**passages[first["id"]])
        rows = [json.loads(line) for line in (folder / "test.jsonl").read_bytes().splitlines()]
        assert all(row["golden_answers"] for row in rows)
    else:
        documents = {
            f"{each['title']}\n{each['text']}" for each in json.loads((folder / f"{name}_corpus.json").read_bytes())
        }
        rows = json.loads((folder / f"{name}.json").read_bytes())
        for row in rows:
            own = {f"{each['title']}\n{each['text']}" for each in row["paragraphs"] if each["is_supporting"]}
            assert len(own) == len(gold[row["id"]]) and own <= documents
    assert {row["id"]: row["question"] for row in rows} == queries


@pytest.mark.parametrize("layout", ["beir", "hipporag"])
def test_every_corpus_gets_the_same_background_without_the_suites_pages(layout, suite, corpora, sample, tmp_path, beir):
    invented = json.loads((corpora / "rivals.seed1" / "changes.json").read_bytes())["added"][0]
    titles = [sample[0].paragraphs[0].title, beir(corpora / "rivals.seed1")[0][invented]["title"], "New", "New", "New"]
    texts = ["An old version.", "A namesake.", "One.", "Two.", "One."]
    rows = [
        {"id": at, "contents": f'"{title}"\n{text}'} for at, (title, text) in enumerate(zip(titles, texts, strict=True))
    ]
    (file := tmp_path / "wiki.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    written = urqa.corpus(suite, tmp_path / "out", background=file, layout=layout)
    assert (written.background, written.background_dropped) == (2, 3)
    for name, corpus in urqa.read_corpora(tmp_path / "out").items():
        own = beir(corpora / name)[0]
        assert [(each.title, each.text) for each in corpus if each.id not in own] == [("New", "One."), ("New", "Two.")]


@pytest.mark.parametrize(
    "text",
    [
        '{"_id": "1", "title": "Vel", "text": "One. Two."}\n',
        '{"id": "0", "contents": "\\"Vel\\"\\nOne. Two."}\n',
        '[{"title": "Vel", "text": "One. Two.", "idx": 0}]',
        '{"Vel": ["One.", " Two."]}',
        "id\ttext\ttitle\n1\tOne. Two.\tVel\n",
    ],
)
def test_a_background_is_read_in_each_projects_layout(text, tmp_path):
    (file := tmp_path / "passages").write_text(text)
    assert [(each.title, each.text) for each in read_passages(file)] == [("Vel", "One. Two.")]


@pytest.mark.parametrize(("file", "count"), [("flashrag_corpus.jsonl", 1000), ("hipporag_2wiki_corpus.json", 6119)])
def test_real_corpora_are_read(file, count, data):
    passages = list(read_passages(data / "corpus" / file))
    assert len(passages) == count and all(each.title and each.text for each in passages)


def test_bad_input_gets_a_message_and_leaves_nothing(suite, corpora, tmp_path, cli):
    (bad := tmp_path / "bad.jsonl").write_text('{"title": "A", "text": "B"}\n{"title": "C"}\n')
    shutil.copy(suite / "counterfactual.seed1.json", tmp_path)
    for arguments, message in [
        ([suite, "--background", bad], "line 2"),
        ([suite, "--background", tmp_path / "none"], "Cannot read"),
        ([suite, "--split", "rival"], "no split called"),
        ([suite / "rivals.seed1.json"], "one split of a suite"),
        ([tmp_path / "counterfactual.seed1.json"], "need their original"),
    ]:
        assert message in cli("urqa-data", "corpus", *arguments, "--out", tmp_path / "out", status=1).stderr
        assert not [file for file in (tmp_path / "out").rglob("*") if file.is_file()]


def test_a_folder_can_be_written_again_but_never_mixes_two_runs(suite, tmp_path):
    urqa.corpus(suite, tmp_path / "out", splits=["rivals"])
    (tmp_path / "out" / ".urqa-files.json").unlink()
    assert "adversarial" in urqa.corpus(suite, tmp_path / "out", splits=["rivals", "adversarial"]).splits
    with pytest.raises(UrqaError, match="another layout or choice of splits"):
        urqa.corpus(suite, tmp_path / "out", splits=["rivals"])
    (tmp_path / "out" / "original" / "corpus.jsonl").write_text("{}")
    with pytest.raises(UrqaError, match="has changed"):
        list(urqa.read_corpora(tmp_path / "out")["original"])


def test_questions_without_their_gold_or_an_answer_in_the_text_are_counted(tmp_path):
    whole = question("a", FILM_A, DIRECTOR)
    lacking = replace(question("b", FILM_B, gold=1), facts=[Fact("Orr", 0, 0), Fact("Gone", 0, None)])
    written = urqa.corpus([whole, lacking, replace(whole, answerable=False)], tmp_path).splits["original"]
    assert written.queries == 1
    assert written.left_out == {"a gold paragraph is missing": 1, "the question is unanswerable": 1}
