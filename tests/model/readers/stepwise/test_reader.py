"""The reader with its real models."""

import json

import pytest
from msgspec.structs import replace

import urqa
from urqa.core.errors import UrqaError
from urqa.core.prediction import Prediction
from urqa.core.record import Paragraph, Record
from urqa.datasets.metrics import normalize
from urqa_model.readers.stepwise.reader import StepwiseReader

pytest.importorskip("torch")

FILM = Paragraph("Grey Tide", ["Grey Tide is a 1931 film starring Tom Hale.", "It was directed by Ada Venn."])
DIRECTOR = Paragraph("Ada Venn", ["Ada Venn (3 May 1890 – 12 June 1980) was a Dutch director.", "She died in Delft."])


def record(question, paragraphs=(FILM, DIRECTOR)):
    return Record(id=question, question=question, paragraphs=list(paragraphs))


def predict(reader, *records):
    return [prediction for _, prediction in sorted(reader.predict(records), key=lambda pair: pair[0])]


@pytest.fixture(scope="module")
def reader():
    return StepwiseReader(device="cpu")


def test_the_bundled_adapter_takes_two_hops_and_loads_nothing_else():
    reader = StepwiseReader(device="cpu")
    (prediction,) = predict(reader, record("Where did the director of film Grey Tide die?"))
    assert prediction.answer == "Delft"
    assert prediction.facts == [("Grey Tide", 1), ("Ada Venn", 1)]
    assert prediction.evidence == [("Grey Tide", "director", "Ada Venn"), ("Ada Venn", "place of death", "Delft")]
    assert not {"_fallback", "_free_model"} & vars(reader).keys()


def test_an_answer_past_the_first_window_is_found(reader):
    filler = [f"Her painting number {number} shows a quiet harbour at dawn." for number in range(70)]
    long = Paragraph("Ada Venn", [DIRECTOR.sentences[0], *filler, "She died in Delft."])
    (prediction,) = predict(reader, record("Where did Ada Venn die?", [long]))
    assert (prediction.answer, prediction.facts) == ("Delft", [("Ada Venn", 71)])


def test_a_repeated_hop_is_read_once(reader):
    calls = []
    hook = reader._hop_model._network.register_forward_hook(lambda _, __, out: calls.append(len(out.start_logits)))
    for _ in range(2):
        predict(reader, record("When did Ada Venn die?"), record("What is the date of death of Ada Venn?"))
    hook.remove()
    assert calls == [1]


def test_the_rest_goes_to_the_multitask_model_and_is_flagged(reader):
    empty = Paragraph("Ada Venn", [])
    free, planned, blank = predict(
        reader,
        record("Which actor appeared in a film by a Dutch director?"),
        record("Who directed Grey Tide?"),
        record("When was Ada Venn born?", [FILM, empty]),
    )
    assert (planned.answer, planned.flags) == ("Ada Venn", None)
    assert isinstance(free, Prediction) and free.answer
    assert "fallback" in free.flags and "not decomposed" in free.trace[-1]
    assert "fallback" in blank.flags and blank.trace[0] == "#1 When was Ada Venn born? → (no answer)"


def test_a_question_past_the_limit_goes_to_the_multitask_model(reader):
    (prediction,) = predict(reader, record("Who is Ada Venn" + "'s father" * 300 + "?"))
    assert "fallback" in prediction.flags


def test_the_fallback_keeps_its_trace(reader):
    long = Paragraph("Ada Venn", [f"Her painting number {number} shows a quiet harbour." for number in range(600)])
    (prediction,) = predict(reader, record("Which actor appeared in a film by a Dutch director?", [long]))
    assert "truncated" in prediction.flags and prediction.trace[-1].startswith("Cut to fit the encoder")


def test_the_fallback_has_its_own_default_precision_and_the_settings_name_it(reader):
    assert reader._fallback.settings()["precision"] == reader.settings()["fallback-precision"] == "int8"
    exact = StepwiseReader(device="cpu", precision="fp32")
    assert exact._fallback.settings()["precision"] == exact.settings()["precision"] == "fp32"
    assert "fallback-precision" not in exact.settings()


def test_what_the_fallback_has_seen_counts_as_seen(reader):
    assert reader.resembles_training("rivals") == "the augmentation 'swaps' of the fallback"
    assert reader.resembles_training("sub-questions") == "single hops"
    assert reader.resembles_training("original") is None


def test_it_answers_the_sample(reader, sample):
    records = [each for each in sample if each.dataset == "2wiki"][:12]
    predictions = predict(reader, *(each.blind() for each in records))
    right = [normalize(p.answer) == normalize(r.answer) for p, r in zip(predictions, records, strict=True)]
    assert sum(right) >= 10


def test_it_knows_its_training_questions(reader, real):
    assert all(map(reader.trained_on, real("2wiki/train.json")))
    assert not reader.trained_on(record("Who directed Grey Tide?"))


def test_a_trained_adapter_can_be_evaluated(tmp_path, cli):
    row = {
        "_id": "a",
        "question": "Where did the director of film Grey Tide die?",
        "answer": "Delft",
        "context": [[p.title, p.sentences] for p in (FILM, DIRECTOR)],
        "supporting_facts": [["Grey Tide", 1], ["Ada Venn", 1]],
        "evidences": [["Grey Tide", "director", "Ada Venn"], ["Ada Venn", "place of death", "Delft"]],
    }
    (train := tmp_path / "train.json").write_text(json.dumps([row]), encoding="utf-8")
    cli("urqa-model", "train-stepwise", train, "--out", tmp_path / "adapter", "--epochs", 1, "--rank", 2)
    reader = StepwiseReader(tmp_path / "adapter", device="cpu")
    assert reader.settings()["weights"] != StepwiseReader(device="cpu").settings()["weights"]
    assert reader.trained_on(record(row["question"]))
    assert predict(reader, record("Who directed Grey Tide?"))[0].answer == "Ada Venn"


def test_training_refuses_records_without_triples(tmp_path):
    from urqa_model.readers.stepwise.training import train_stepwise

    with pytest.raises(UrqaError, match="no usable evidence triples"):
        train_stepwise([[record("Who directed Grey Tide?")]], tmp_path / "adapter")


@pytest.mark.parametrize("kind", ["path", "suite", "records"])
def test_training_reads_the_sources_that_train_does(kind, sample, tmp_path):
    from urqa_model.readers.stepwise.training import train_stepwise

    bare = [replace(each, evidences=None) for each in sample[:2]]
    urqa.debias(bare, suite := tmp_path / "suite", sets=["add2"], seeds=[1])
    sources = {"path": str(suite / "original.json"), "suite": [suite], "records": bare}[kind]
    with pytest.raises(UrqaError, match="no usable evidence triples"):
        train_stepwise(sources, tmp_path / "adapter")


def test_training_leaves_other_files_alone(tmp_path):
    from urqa_model.readers.stepwise.training import train_stepwise

    (tmp_path / "weights.safetensors").write_bytes(b"mine")
    with pytest.raises(UrqaError):
        train_stepwise(["sample"], tmp_path)
    assert (tmp_path / "weights.safetensors").read_bytes() == b"mine"
