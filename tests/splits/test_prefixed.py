import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests import strategies
from urqa import Skip, UrqaError, debias, read_records
from urqa.core.seeded import draws
from urqa.formats.layouts import to_record
from urqa.formats.output import Encoding
from urqa.splits.registry import all_splits
from urqa.suites.blocks import Job, make_blocks
from urqa.text.tokens import has_words, paragraph_name

SETS = ["add-unrelated", "add-related", "add2", "add2-swap"]
TWELVE = "one two three four five six seven eight nine ten eleven twelve"


def make(name, record, seed=1):
    (new,) = all_splits()[name].make(record, seed)
    return new


def record(**changes):
    row = {
        "_id": "a",
        "question": "Who made it?",
        "answer": "Oma Tell",
        "context": [["Glass Tide (film)", ["Glass Tide is a 1999 film.", "Oma Tell made it."]], ["Vorn", ["Vorn."]]],
        "supporting_facts": [["Glass Tide (film)", 1]],
    }
    return to_record(row | changes)[0]


def test_draws_are_the_same_on_every_platform():
    # The first eight bytes of SHAKE-128("1/a"), from `openssl dgst -shake128`, read as little-endian numbers.
    assert draws(2, 1, "a") == (3615471366, 350803578)


def test_double_sets_use_the_sentences_of_the_single_ones(sample):
    for source in sample:
        unrelated, related, add2, swap = (make(name, source, 4).paragraphs for name in SETS)
        for at, paragraph in enumerate(source.paragraphs):
            u, r = unrelated[at].sentences[0], related[at].sentences[0]
            assert add2[at].sentences == [r, u, *paragraph.sentences]
            assert swap[at].sentences == [u, r, *paragraph.sentences]
            assert paragraph_name(paragraph.title) in r


def test_seeds_differ_and_nothing_but_context_and_facts_changes(sample):
    source = sample[0]
    assert make("add2", source, 1) != make("add2", source, 2)
    assert replace(make("add2", source), paragraphs=source.paragraphs, facts=source.facts) == source


def test_hotpotqa_keeps_its_leading_spaces():
    source = record(level="hard", context=[["A", ["One.", " Two."]], ["B", ["Alone."]]], supporting_facts=[["A", 0]])
    first, second = make("add2", source).paragraphs
    assert [sentence[0] == " " for sentence in first.sentences] == [False, True, True, True]
    assert first.sentences[2:] == [" One.", " Two."]
    assert second.sentences[2] == " Alone."


@pytest.mark.parametrize("name", [*SETS, "balanced"])
@pytest.mark.parametrize("index", [-1, 2, 3, 9])
def test_a_fact_that_points_nowhere_never_gets_a_sentence(name, index):
    for seed in range(10):
        new = make(name, record(supporting_facts=[["Glass Tide (film)", index]]), seed)
        assert new.sentence(new.facts[0]) is None


@pytest.mark.parametrize("name", ["add2", "balanced"])
def test_r4c_steps_move_with_their_sentences(name):
    new = make(name, record(derivation=[["Glass Tide (film)", 1, ["Oma Tell", "made", "it"]]]))
    assert new.paragraphs[0].sentences[new.derivation[0].sentence] == "Oma Tell made it."


@pytest.mark.parametrize("name", ["add2", "balanced"])
@pytest.mark.parametrize("answer", ["film", "The", "a Film", "results", "is"])
def test_no_added_sentence_has_the_answer(name, answer):
    source = record(answer=answer)
    own = {sentence for paragraph in source.paragraphs for sentence in paragraph.sentences}
    for seed in range(40):
        added = [s for p in make(name, source, seed).paragraphs for s in p.sentences if s not in own]
        assert added
        assert not any(has_words(answer.removeprefix("a "), sentence) for sentence in added)


@pytest.mark.parametrize("answer", ["Glass Tide", "no", "yes"])
def test_a_title_or_yes_no_answer_changes_nothing(answer):
    for seed in range(10):
        assert make("add2", record(answer=answer), seed).paragraphs == make("add2", record(), seed).paragraphs


def test_names_are_unescaped_and_lose_their_disambiguator():
    source = record(context=[["Tam &amp; Bo (Oma Tell song)", ["It is a song."]]], supporting_facts=[])
    (paragraph,) = make("add-related", source).paragraphs
    assert paragraph.title == "Tam &amp; Bo (Oma Tell song)"
    assert "Tam & Bo" in paragraph.sentences[0]
    assert "Oma" not in paragraph.sentences[0]


def test_a_name_that_ends_in_a_full_stop_gets_no_second_one():
    source = record(context=[["Vorn Inc.", ["Vorn Inc. is a company."]]], supporting_facts=[])
    added = {make("add-related", source, seed).paragraphs[0].sentences[0] for seed in range(40)}
    assert any(sentence.endswith("Vorn Inc.") for sentence in added)
    assert not any(".." in sentence for sentence in added)


@pytest.mark.parametrize(("case", "name"), [("5ae08a04", "Amen"), ("5ae819ac", "Will & Grace")])
def test_hard_case_names(hard_case, case, name):
    source = hard_case(case)
    new = make("add-related", source)
    assert [fact.title for fact in new.facts] == [fact.title for fact in source.facts]
    added = [new.paragraphs[at].sentences[0] for at in source.gold if paragraph_name(new.paragraphs[at].title) == name]
    assert added
    assert all(name in sentence and "Enigma" not in sentence and "&amp;" not in sentence for sentence in added)


def test_hard_case_repeated_title(hard_case):
    source = hard_case("2e2fabfc")
    titles = [paragraph.title for paragraph in make("add2", source).paragraphs]
    assert titles == [paragraph.title for paragraph in source.paragraphs]
    assert len(set(titles)) < len(titles) == 10


def test_hard_case_answer_is_a_common_noun(hard_case):
    for seed in range(30):
        for paragraph in make("add2", hard_case("5abc8620"), seed).paragraphs:
            own_words = " ".join(paragraph.sentences[:2]).replace(paragraph_name(paragraph.title), "")
            assert not has_words("documentary", own_words)


@given(records=strategies.datasets, seed=st.integers(0, 9), format=st.sampled_from(["official", "jsonl"]))
def test_splicing_gives_the_bytes_of_the_plain_function(records, seed, format):
    encoding = Encoding(format, by_paragraph=False)
    jobs = [Job(all_splits()[name], seed) for name in SETS]
    for job, block in zip(jobs, make_blocks(jobs, records, encoding).values(), strict=True):
        results = [job.split.make(source, seed) for source in records]
        assert block.joined() == encoding.block([result[0] for result in results if not isinstance(result, Skip)])


def test_own_sentences_are_filtered_by_length(tmp_path):
    lines = ["too short", TWELVE, "", "word " * 21, TWELVE]
    (tmp_path / "own.txt").write_bytes(b"\xef\xbb\xbf" + "\r\n".join(lines).encode())
    sources = [record(), record(_id="b", answer="Seven Eight")]
    debias(sources, tmp_path / "suite", sets=["add-unrelated"], seeds=[1], sentences=tmp_path / "own.txt")
    (kept,) = read_records(tmp_path / "suite/add-unrelated.seed1.json")
    assert {paragraph.sentences[0] for paragraph in kept.paragraphs} == {TWELVE}
    skip = json.loads((tmp_path / "suite/skipped.jsonl").read_bytes())
    assert (skip["split"], skip["id"], skip["reason"]) == (
        "add-unrelated.seed1",
        "b",
        "every sentence to add contains the answer",
    )


def test_own_sentences_that_all_fail_the_rule_are_refused(tmp_path):
    (tmp_path / "own.txt").write_text("too short\n")
    with pytest.raises(UrqaError, match="12 to 20 tokens"):
        debias([record()], tmp_path / "suite", sentences=tmp_path / "own.txt")


@pytest.mark.parametrize("name", ["film.txt", "film.TXT", "Film.txt"])
def test_own_templates_replace_one_type(tmp_path, name):
    (tmp_path / name).write_text("#Name is a nice film.\n")
    (tmp_path / "song.txt").write_text("#Name is a nice song.\n")
    (tmp_path / "README.md").write_text("Our templates.\n")
    debias([record()], tmp_path / "suite", sets=["add-related"], seeds=[1], templates=tmp_path)
    film, other = read_records(tmp_path / "suite/add-related.seed1.json")[0].paragraphs
    assert film.sentences[0] == "Glass Tide is a nice film."
    assert other == make("add-related", record()).paragraphs[1]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("flim.txt", "#Name.", "flim.txt"),
        ("film.txt", "Hi.", "#Name"),
        ("film.md", "#Name.", "film.md"),
        ("film", "#Name.", "has film"),
        ("song.TXT", "#Name.", "both"),
    ],
)
def test_bad_templates_are_refused(tmp_path, name, text, message):
    (tmp_path / "song.txt").write_text("#Name is a nice song.\n")
    if (tmp_path / name).exists():
        pytest.skip("the file system ignores case")
    (tmp_path / name).write_text(text)
    with pytest.raises(UrqaError, match=message):
        debias([record()], tmp_path / "suite", templates=tmp_path)
