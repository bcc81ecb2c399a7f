import json

import pytest

import urqa
from urqa.core.errors import UrqaError
from urqa.core.record import Fact, Paragraph, Record
from urqa.core.split import Skip
from urqa.splits.bpb import ContrastSet
from urqa.splits.registry import declaration

SOURCE = Record(
    id="5a01",
    dataset="hotpotqa",
    question="Where was the author of Rain born?",
    answer="Lund",
    paragraphs=[Paragraph("Rain", ["Rain is by Ada Lorn."]), Paragraph("Ada Lorn", ["She was born in Lund."])],
    facts=[Fact("Rain", 0, 0), Fact("Ada Lorn", 0, 1)],
    evidences=[("Rain", "is by", "Ada Lorn")],
)
PRUNED = "HOTPOT_dev_5a01+prune_last_step+project"


def question(id, *answers):
    labels = {"answers": [{"text": text, "answer_start": -1} for text in answers]} if answers else {}
    return {"id": id, "question": "Who wrote Rain?", **labels}


def squad(*questions):
    return {"version": "v2.0", "data": [{"title": "Rain", "paragraphs": [{"context": "...", "qas": list(questions)}]}]}


def bpb_split(path, inputs=None):
    contrast = ContrastSet(path)
    if inputs:
        contrast.see(inputs)
        contrast.finish()
    return contrast.split


@pytest.fixture
def saved(tmp_path):
    def save(content, name="dev_contrast_set.json", encoding="utf-8"):
        (tmp_path / name).write_text(json.dumps(content, indent=1), encoding=encoding, newline="\r\n")
        return tmp_path / name

    return save


def test_questions_get_their_source_s_context_and_only_bpb_s_labels(saved):
    questions = [
        question(PRUNED, "Ada Lorn", "Lorn"),
        question("HOTPOT_dev_5a01+append_boolean_step+x-y", "yes"),
        question("HOTPOT_dev_5a01+change_last_step+z"),
        question("HOTPOT_dev_5a02+prune_step+1", "Lund"),
    ]
    split = bpb_split(saved(squad(*questions), encoding="utf-8-sig"), [SOURCE])
    boolean, pruned = split.make(SOURCE, 0)
    assert (boolean.rule, boolean.answer) == ("append_boolean_step", "yes")
    assert pruned == Record(
        id=PRUNED,
        source_id="5a01",
        dataset="hotpotqa",
        question="Who wrote Rain?",
        answer="Ada Lorn",
        answer_aliases=["Lorn"],
        aliases_count=True,
        paragraphs=SOURCE.paragraphs,
        facts=[],
        evidences=[],
        rule="prune_last_step",
        verified=False,
    )
    assert split.settings().items() >= {"questions": 4, "without_answer": 1, "without_source": 1}.items()
    assert split.name == "bpb-dev_contrast_set"
    assert declaration(split.name).tasks == ("answer",)


@pytest.mark.parametrize(("name", "verified"), [("sample_validated", True), ("unvalidated", False), ("auto", False)])
def test_the_validated_set_is_known_by_its_name(saved, name, verified):
    split = bpb_split(saved(squad(question(PRUNED, "Ada Lorn")), f"{name}.json"))
    assert split.make(SOURCE, 0)[0].verified is verified


def test_a_source_without_questions_is_skipped(saved):
    split = bpb_split(saved(squad(question("HOTPOT_dev_5a02+prune_step+1", "Lund"))))
    assert split.make(SOURCE, 0) == Skip("not in the BPB set")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([{"_id": "5a01"}], "SQuAD JSON"),
        (squad({"id": PRUNED}), r"qas\[0\]' lacks the key 'question'"),
        (squad(question("5a01", "Lund")), "orig_subset"),
        (squad(question(PRUNED)), "constraint set"),
        (squad(question(PRUNED, "a"), question(PRUNED, "b")), "duplicate id"),
        (squad(question("HOTPOT_dev_5a02+prune_step+1", "Lund")), "has its source in the input"),
    ],
)
def test_a_wrong_file_is_named_with_its_cause(saved, content, message):
    with pytest.raises(UrqaError, match=message) as raised:
        bpb_split(saved(content), [SOURCE])
    assert "dev_contrast_set.json" in str(raised.value)


def test_the_command_writes_each_file_as_a_split(cli, saved, sample, tmp_path):
    id = f"HOTPOT_dev_{sample[0].id}+prune_step+1"
    path = saved(squad(question(id, "Ada Lorn"), question(PRUNED, "Ada Lorn")))
    done = cli("urqa-data", "adversarial", "sample", "--out", tmp_path / "suite", "--bpb", path)
    (row,) = json.loads((tmp_path / "suite" / "bpb-dev_contrast_set.json").read_bytes())
    assert (row["_id"], row["source_id"], row["answer"]) == (id, sample[0].id, "Ada Lorn")
    assert "1 have no source in the input" in done.stderr


@pytest.mark.parametrize("dataset", [None, "hotpotqa"])
def test_every_accepted_answer_counts_under_a_named_scorer_too(saved, tmp_path, dataset):
    suite = urqa.adversarial([SOURCE], tmp_path / "suite", bpb=[saved(squad(question(PRUNED, "Ada Lorn", "Lorn")))])
    (tmp_path / "said").mkdir()
    for name, answers in (("original", {SOURCE.id: SOURCE.answer}), ("bpb-dev_contrast_set", {PRUNED: "Lorn"})):
        (tmp_path / f"said/{name}.json").write_text(json.dumps(answers))
    assert urqa.score(suite.folder, tmp_path / "said", dataset=dataset).splits[-1].scores["em"] == 100
