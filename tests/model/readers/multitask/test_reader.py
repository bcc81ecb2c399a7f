import json
import multiprocessing
import shutil
import subprocess
import sys

import pytest
import torch
from msgspec.structs import replace

from urqa.core.errors import UrqaError
from urqa.core.record import Paragraph
from urqa.edit.rearrange import with_paragraphs
from urqa.scoring.scorer import Scorer
from urqa_model.nn.graphs import Graph
from urqa_model.nn.runtime import pick_runtime
from urqa_model.readers.multitask import preparing
from urqa_model.readers.multitask.batch import make_batch
from urqa_model.readers.multitask.cpu_encoder import CpuEncoder
from urqa_model.readers.multitask.encoder import Encoder, load_pretrained
from urqa_model.readers.multitask.reader import _CLOSE_CALL, MultiTaskReader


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


def of_four_lengths(reader, learnt):
    records = [lengthened(record, sentences) for record, sentences in zip(learnt, [0, 25, 40, 3], strict=False)]
    features = reader.featurise([with_paragraphs(record, reader.ranker.select(record)) for record in records])
    assert sorted(len(each.ids) > 704 for each in features) == [False, False, True, True]
    return features


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_a_prediction_depends_neither_on_the_batch_nor_on_what_ran_before(checkpoint, learnt, precision):
    def read(features):
        return [reading._replace(lead=round(reading.lead, 2)) for reading in reader.read(features)]

    reader = MultiTaskReader(checkpoint, device="cpu", precision=precision)
    features = of_four_lengths(reader, learnt)
    alone = [read([each])[0] for each in features]
    assert read(features) == alone
    assert read(features[::-1]) == alone[::-1]


@torch.no_grad()
def test_the_cpu_encoder_gives_the_states_of_the_one_that_was_trained(reader, learnt, tiny_roberta):
    batch = make_batch(of_four_lengths(reader, learnt))
    encoder = Encoder(load_pretrained(tiny_roberta).bigbird, 0).eval()
    wanted = encoder(batch.ids, batch.lengths)

    def error(typical):
        return (CpuEncoder(encoder, typical)(batch.ids, batch.lengths) - wanted).norm() / wanted.norm()

    assert error(None) < 1e-5
    assert error(None) < error(batch.ids[:100]) < 0.02


@pytest.mark.parametrize("widen", [False, True])
def test_int8_products_bear_large_columns_and_large_rows(widen):
    torch.manual_seed(1)
    rows, weight, bias = torch.randn(200, 64), torch.randn(32, 64), torch.randn(32)
    rows[:, 3] += 40
    rows[150] *= 30
    graph = Graph("rows")
    (result,) = graph.kernel(*graph.linear("rows", [(weight, bias)], rows[:100]), widen=widen or None)(rows=rows)
    wanted = rows @ weight.T + bias
    assert ((result - wanted).norm(dim=1) / (wanted - wanted[:100].mean(dim=0)).norm(dim=1)).max() < 0.05


def test_onnx_runtime_is_told_not_to_report_its_use(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    spy = """
import os, sys
def spy(event, given):
    if event == "import" and given[0] == "onnxruntime":
        print(os.environ["ORT_DISABLE_TELEMETRY"])
sys.addaudithook(spy)
import urqa_model.nn.graphs
"""
    assert subprocess.run([sys.executable, "-c", spy], capture_output=True, text=True).stdout == "1\n"


def test_int8_is_the_default_on_a_cpu_and_only_for_this_reader(checkpoint):
    assert MultiTaskReader(checkpoint, device="cpu").settings()["precision"] == "int8"
    with pytest.raises(UrqaError, match="Only the multi-task reader"):
        pick_runtime("cpu", "int8")


def test_records_are_prepared_alike_in_other_processes(reader, sample, monkeypatch):
    def plain(chunks):
        return [(*each[:3], each.features.ids, each.features.entities) for chunk in chunks for each in chunk]

    monkeypatch.setattr(preparing, "_CHUNK", 7)
    chunks = preparing.Chunks(sample, reader.ranker, reader.featurise)
    assert plain(chunks.each(ahead=True)) == plain(chunks.each(ahead=False))
    assert [position for position, *_ in plain(chunks.each(ahead=True))] == list(range(len(sample)))
    # The worker of a pool may not start processes.
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    assert plain(chunks.each(ahead=True)) == plain(chunks.each(ahead=False))


@pytest.mark.parametrize("precision", ["bf16", "int8"])
def test_close_calls_are_read_again_in_fp32(checkpoint, reader, sample, monkeypatch, precision):
    features = reader.featurise([with_paragraphs(record, record.gold) for record in sample])
    reduced = MultiTaskReader(checkpoint, device="cpu", precision=precision)
    # Rounding seldom turns the tiny model's answers, so this stands in for it.
    reduced.network.token_span.weight.data.neg_()
    monkeypatch.setitem(_CLOSE_CALL, precision, 0)
    assert [each.answer for each in reduced.read(features)] != [each.answer for each in reader.read(features)]
    monkeypatch.setitem(_CLOSE_CALL, precision, float("inf"))
    assert [each.answer for each in reduced.read(features)] == [each.answer for each in reader.read(features)]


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
