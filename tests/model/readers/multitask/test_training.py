import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from msgspec.structs import replace
from safetensors.torch import load_file
from transformers import AutoTokenizer

from urqa.core.errors import UrqaError
from urqa_model.nn.adapters import add_lora, load_trained, trained_weights
from urqa_model.readers.multitask.encoder import load_pretrained
from urqa_model.readers.multitask.examples import Examples
from urqa_model.readers.multitask.reader import MultiTaskReader
from urqa_model.readers.multitask.settings import PRESETS
from urqa_model.readers.multitask.training import train

PROGRAM = Path(sys.executable).with_name("urqa-model")


def weights(folder):
    return load_file(folder / "weights.safetensors")


def command(encoder, out, *options):
    fixed = ["--preset", "cpu", "--device", "cpu", "--precision", "fp32", "--encoder", encoder, "--out", out]
    return [str(each) for each in (PROGRAM, "train", "sample", *fixed, *options)]


def test_the_presets_are_the_papers():
    paper, hotpot = PRESETS["paper"], PRESETS["paper-hotpotqa"]
    assert (paper.learning_rate, paper.batch_size, paper.epochs, paper.dropout) == (3e-5, 32, 20, 0.1)
    assert (paper.answer_weight, paper.sentence_weight, paper.entity_weight) == (1, 4, 15)
    assert (hotpot.tasks, hotpot.sentence_weight, hotpot.encoder) == (("ans", "sent"), 7, "google/bigbird-roberta-base")
    assert [paper.rate(done) / 3e-5 for done in (0.05, 0.1, 0.55, 1)] == pytest.approx([0.5, 1, 0.5, 0])


@pytest.mark.parametrize("tasks", ["ans", "ans,sent", "ent, ans", "ans,sent,ent"])
def test_a_setting_predicts_its_own_tasks_only(learnt, quick, tmp_path, tasks):
    train(learnt, tmp_path, **quick | {"preset": "paper"}, tasks=tasks)
    ((_, prediction),) = MultiTaskReader(tmp_path).predict(learnt[:1])
    named = tasks.split(",")
    assert prediction.answer
    assert (prediction.facts is not None, prediction.evidence is not None) == ("sent" in named, "ent" in named)


def test_a_bigbird_checkpoint_trains_as_it_is(learnt, quick, tmp_path):
    load_pretrained(quick["encoder"]).bigbird.save_pretrained(tmp_path / "bigbird")
    AutoTokenizer.from_pretrained(quick["encoder"]).save_pretrained(tmp_path / "bigbird")
    train(learnt, tmp_path / "out", **quick | {"encoder": str(tmp_path / "bigbird"), "precision": "bf16"})
    assert len(list(MultiTaskReader(tmp_path / "out").predict(learnt))) == len(learnt)


def test_merged_adapters_give_what_training_saw():
    def network():
        torch.manual_seed(0)
        return torch.nn.Sequential(torch.nn.Linear(4, 5), torch.nn.Tanh(), torch.nn.Linear(5, 3))

    adapted, merged, inputs = network(), network(), torch.randn(6, 4)
    add_lora(adapted, 2)
    for weight in trained_weights(adapted).values():
        weight.normal_()
    assert not torch.allclose(merged(inputs), adapted(inputs))
    load_trained(merged, trained_weights(adapted))
    torch.testing.assert_close(merged(inputs), adapted(inputs))


def test_a_killed_training_resumes_to_the_same_bytes(quick, tmp_path):
    options = ["--epochs", 2, "--dropout", 0.1, "--augment", "swaps", "--save-seconds", 0]
    environment = os.environ | {"OMP_NUM_THREADS": str(torch.get_num_threads())}
    with subprocess.Popen(command(quick["encoder"], tmp_path / "killed", *options), env=environment) as process:
        while process.poll() is None and not (tmp_path / "killed/unfinished.safetensors").exists():
            time.sleep(0.01)
        process.kill()
    assert not (tmp_path / "killed/checkpoint.json").exists()
    same = quick | {"epochs": 2, "dropout": 0.1, "augment": ["swaps"]}
    with pytest.raises(UrqaError, match="other data or settings"):
        train("sample", tmp_path / "killed", **same, seed=1)
    batches = {}
    for name in ("killed", "whole"):
        with pytest.MonkeyPatch.context() as patch:
            made, make = batches.setdefault(name, []), Examples.batch
            patch.setattr(Examples, "batch", lambda *given, made=made, make=make: made.append(1) or make(*given))
            train("sample", tmp_path / name, **same)
    assert 0 < len(batches["killed"]) < len(batches["whole"])
    for name in ("checkpoint.json", "weights.safetensors"):
        assert (tmp_path / "killed" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
    assert not (tmp_path / "killed/unfinished.safetensors").exists()


def test_two_processes_train_the_model_that_one_does(quick, tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--no-python"]
    local = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    # 7 does not divide by two, so the processes' shares differ.
    two = command(quick["encoder"], tmp_path / "two", "--epochs", 1, "--batch-size", 7, "--json")
    done = subprocess.run([*launch, *local, *two], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["coverage"]["records"] == 60
    assert done.stderr.count("Epoch 1: loss") == 1
    train("sample", tmp_path / "one", **quick, batch_size=7, workers=1)
    one, two = weights(tmp_path / "one"), weights(tmp_path / "two")
    # Training moves an adapter's weights by about 1e-3.
    adapters = [name for name in one if "lora_B" in name]
    assert max(one[name].abs().max() for name in adapters) > 5e-4
    assert max((one[name] - two[name]).abs().mean() for name in adapters) < 1e-5


def test_a_finished_checkpoint_is_kept(learnt, quick, tmp_path):
    first = train(learnt, tmp_path, **quick)
    written = (tmp_path / "weights.safetensors").stat().st_mtime_ns
    assert train(learnt, tmp_path, **quick) == first
    with pytest.raises(UrqaError, match="other data or settings"):
        train(learnt[1:], tmp_path, **quick)
    assert (tmp_path / "weights.safetensors").stat().st_mtime_ns == written


@pytest.mark.parametrize("name", ["checkpoint.json", "weights.safetensors", "unfinished.safetensors"])
def test_a_foreign_file_is_not_replaced(learnt, quick, tmp_path, name):
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(UrqaError, match=name):
        train(learnt, tmp_path, **quick)
    assert (tmp_path / name).read_bytes() == b"mine"


def test_answers_without_a_span_are_counted(learnt, quick, tmp_path, caplog):
    description = train([replace(learnt[0], answer="Xanadu"), *learnt[1:]], tmp_path, **quick)
    assert description.coverage.answers_without_span == 1
    assert "1 of 8 answers have no span" in caplog.text


def test_splits_that_resemble_the_training_are_named(learnt, quick, tmp_path):
    train({"original": learnt, "balanced.seed1": learnt}, tmp_path, **quick, augment="swaps")
    reader = MultiTaskReader(tmp_path)
    assert reader.resembles_training("counterfactual") == "the augmentation 'swaps'"
    assert reader.resembles_training("add2") == "the training split 'balanced.seed1'"
    assert [reader.resembles_training(name) for name in ("original", "adversarial", "gold-only", "mine")] == [None] * 4


def test_a_training_goes_on_from_a_checkpoint_and_owns_up_to_what_that_saw(sample, learnt, quick, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    train(sample, first, **quick | {"preset": "warm-up"}, augment="drills,inversions", drills=1)
    train(learnt, second, **quick, start=first, learning_rate=1e-9)
    before, after = weights(first), weights(second)
    shared = [name for name in before if not name.startswith("ranker.")]
    assert max(before[name].abs().max() for name in shared if "lora_B" in name) > 1e-4
    torch.testing.assert_close([after[name] for name in shared], [before[name] for name in shared], atol=1e-6, rtol=0)
    reader = MultiTaskReader(second)
    assert all(map(reader.trained_on, sample))
    assert reader.resembles_training("adversarial") == "the augmentation 'inversions'"
    with pytest.raises(UrqaError, match="other data or settings"):
        train(learnt, second, **quick, learning_rate=1e-9)
    with pytest.raises(UrqaError, match="--lora-rank 16"):
        train(learnt, tmp_path / "third", **quick, start=first, lora_rank=4)


@pytest.mark.parametrize(
    ("options", "labels", "message"),
    [
        ({"preset": "best"}, {}, "Unknown preset"),
        ({"tasks": "sent"}, {}, "must include ans"),
        ({"tasks": "ans,entity"}, {}, "Unknown tasks value 'entity'"),
        ({"epochs": 0}, {}, "epochs"),
        ({"epoch": 3}, {}, "unknown key"),
        ({}, {"evidences": None}, "--tasks ans,sent"),
        ({}, {"facts": None}, "supporting fact"),
        ({}, {"answer": None}, "has no answers"),
        ({"augment": "inversions"}, {}, "Add one of them"),
        ({"repeats": 0}, {}, "nothing to train on"),
        ({"augment": "triple-questions"}, {"type": None}, "triple-questions needs"),
    ],
)
def test_bad_requests_are_refused(learnt, quick, tmp_path, options, labels, message):
    with pytest.raises(UrqaError, match=message):
        train([replace(record, **labels) for record in learnt], tmp_path, **quick | options)
