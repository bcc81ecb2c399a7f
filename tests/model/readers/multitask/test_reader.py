import json
import shutil

import pytest
from msgspec.structs import replace

from benchmarks.baselines.stock_bigbird import StockBigBird
from urqa.core.errors import UrqaError
from urqa.core.record import Paragraph
from urqa.edit.rearrange import with_paragraphs
from urqa.scoring.scorer import Scorer
from urqa_model.readers.multitask import decoding
from urqa_model.readers.multitask.reader import MultiTaskReader


def predict(reader, records):
    return [prediction for _, prediction in sorted(reader.predict(records))]


def lengthened(record, sentences):
    filler = [f"Ship number {number} left the harbour before the storm." for number in range(sentences)]
    return replace(record, paragraphs=[Paragraph(each.title, filler + each.sentences) for each in record.paragraphs])


def test_all_three_tasks_are_learnt(reader, learnt):
    predictions = {record.key: each for record, each in zip(learnt, predict(reader, learnt), strict=True)}
    scores = Scorer().add("train", learnt, predictions).scores
    assert scores["em"] == 100
    assert scores["sp_f1"] > 95
    assert scores["evi_f1"] > 85


def test_a_prediction_depends_neither_on_the_batch_nor_on_what_ran_before(checkpoint, reader, learnt):
    records = [lengthened(record, sentences) for record, sentences in zip(learnt, [0, 25, 40, 3], strict=False)]
    selected = [with_paragraphs(record, reader.ranker.select(record)) for record in records]
    features = reader.featurise(selected)
    assert sorted(len(each.ids) > 704 for each in features) == [False, False, True, True]
    alone = [MultiTaskReader(checkpoint, device="cpu", precision="fp32").read([each])[0] for each in features]
    assert reader.read(features) == alone
    assert reader.read(features[::-1]) == alone[::-1]


def test_the_speed_baseline_is_the_same_model(checkpoint, reader, learnt):
    """On one long record stock BigBird pads nothing away, and its concatenated pairs must equal the factored head."""
    record = with_paragraphs(learnt[0], reader.ranker.select(learnt[0]))
    last = record.paragraphs[-1]
    longer = Paragraph(last.title, last.sentences + ["It rained."] * 150)
    features = reader.featurise([replace(record, paragraphs=[*record.paragraphs[:-1], longer])])
    assert len(features[0].ids) > 704
    (reading,) = reader.read(features)
    assert reading.triples
    assert StockBigBird(checkpoint, "cpu").read(features) == [reading]


def test_close_calls_in_bf16_are_read_again_in_fp32(checkpoint, reader, sample, monkeypatch):
    features = reader.featurise([with_paragraphs(record, record.gold) for record in sample])
    reduced = MultiTaskReader(checkpoint, device="cpu", precision="bf16")
    # Rounding seldom turns the tiny model's answers, so this stands in for it.
    reduced.network.token_span.weight.data.neg_()
    monkeypatch.setattr(decoding, "_CLOSE_CALL", 0)
    assert reduced.read(features) != reader.read(features)
    monkeypatch.setattr(decoding, "_CLOSE_CALL", 1000)
    assert reduced.read(features) == reader.read(features)


def test_labels_and_the_order_of_paragraphs_change_nothing(reader, learnt):
    blinded = [with_paragraphs(record, range(9, -1, -1)).blind() for record in learnt]
    assert predict(reader, blinded) == predict(reader, learnt)


def test_text_that_was_read_once_is_not_read_again(reader, learnt, monkeypatch):
    first = predict(reader, learnt)
    monkeypatch.setattr(reader, "read", None)
    assert predict(reader, [replace(record, id="other") for record in learnt]) == first


@pytest.mark.parametrize("paragraphs", [[], [Paragraph("", [])], [Paragraph("A", ["", " "]), Paragraph("A", [])]])
@pytest.mark.parametrize("question", ["Who?", ""])
def test_records_without_sentences(reader, learnt, paragraphs, question):
    (prediction,) = predict(reader, [replace(learnt[0].blind(), paragraphs=paragraphs, question=question)])
    assert prediction.facts == []
    assert prediction.answer in ("yes", "no", "", "A", "Who", "?", "Who?")


def test_unsegmented_text_gets_supporting_paragraphs(reader, learnt):
    record = learnt[0]
    joined = replace(record, segmented=False, paragraphs=[Paragraph(p.title, [p.text]) for p in record.paragraphs])
    (prediction,) = predict(reader, [joined])
    assert (prediction.facts, prediction.paragraphs) == (None, sorted(record.gold))


def test_a_cut_is_reported(reader, learnt):
    whole, cut = predict(reader, [learnt[0], lengthened(learnt[0], 200)])
    assert whole.flags is None
    assert cut.flags == ["truncated", "longer-than-trained"]
    assert all(line.startswith("Cut to fit the encoder: the last") for line in cut.trace)


def test_training_questions_are_known_even_when_rewritten(reader, learnt, sample):
    assert [record for record in sample if reader.trained_on(record)] == [each for each in sample if each in learnt]
    assert reader.trained_on(replace(learnt[0], id="renumbered"))
    assert reader.trained_on(replace(learnt[0], question="Who?"))
    assert not reader.trained_on(replace(next(each for each in sample if each not in learnt), id=learnt[0].id))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda stored: stored.update(format_version=2), "Upgrade urqa"),
        (lambda stored: stored.update(kind="stepwise"), "of the stepwise reader"),
        (lambda stored: stored.update(weights_hash="0"), "Copy the folder again"),
        (lambda stored: stored.pop("model"), "is damaged"),
        (lambda stored: stored["model"].update(encoder_fingerprint="0"), "no longer the model"),
    ],
)
def test_a_checkpoint_that_does_not_fit_is_refused(checkpoint, tmp_path, change, message):
    path = shutil.copytree(checkpoint, tmp_path / "copy") / "checkpoint.json"
    stored = json.loads(path.read_bytes())
    change(stored)
    path.write_text(json.dumps(stored), encoding="utf-8")
    with pytest.raises(UrqaError, match=message):
        MultiTaskReader(path.parent)


@pytest.mark.parametrize("options", [{"device": "tpu"}, {"precision": "int4"}])
def test_unknown_hardware_is_refused(checkpoint, options):
    with pytest.raises(UrqaError, match="Choose from"):
        MultiTaskReader(checkpoint, **options)
