"""What both readers' trainings and checkpoints guard against."""

import shutil
from functools import partial
from importlib import import_module

import pytest
from safetensors import safe_open
from safetensors.torch import load_file, save_file

import urqa
from urqa import UrqaError
from urqa_model import MultiTaskReader, StepwiseReader, train, train_stepwise
from urqa_model.readers.stepwise.adapter import Adapter

MODULES = {"multitask": "urqa_model.readers.multitask.training", "stepwise": "urqa_model.readers.stepwise.training"}
KINDS = pytest.mark.parametrize("kind", MODULES)


@pytest.fixture
def base(tiny_roberta, tmp_path):
    return shutil.copytree(tiny_roberta, tmp_path / "base")


@pytest.fixture
def trainer(base, sample):
    def run(kind, out, source=sample[:2], seed=1):
        options = {"device": "cpu", "precision": "fp32"}
        if kind == "multitask":
            return train(source, out, preset="cpu", encoder=str(base), epochs=1, seed=seed, **options)
        return train_stepwise([source], out, adapter=Adapter(base=str(base), epochs=1, seed=seed), **options)

    return run


def load(kind, folder):
    reader = (MultiTaskReader if kind == "multitask" else StepwiseReader)(folder, device="cpu")
    if kind == "stepwise":
        assert reader._hop_model
    return reader


def change_a_weight(base):
    weights = load_file(base / "model.safetensors")
    weights["roberta.encoder.layer.0.output.dense.weight"] = 2 * weights["roberta.encoder.layer.0.output.dense.weight"]
    (base / "model.safetensors").unlink()
    save_file(weights, base / "model.safetensors", {"format": "pt"})


@KINDS
@pytest.mark.parametrize("second", MODULES)
def test_a_second_training_into_a_folder_is_refused(trainer, tmp_path, monkeypatch, kind, second):
    trainer(kind, tmp_path / "alone")
    module, other = import_module(MODULES[kind]), partial(trainer, second, tmp_path / "out", seed=2)
    fit = module.fit

    def fit_beside_another(*arguments, **options):
        monkeypatch.undo()
        with pytest.raises(UrqaError, match="Another urqa command is writing"):
            other()
        fit(*arguments, **options)

    monkeypatch.setattr(module, "fit", fit_beside_another)
    trainer(kind, tmp_path / "out")
    with pytest.raises(UrqaError, match="checkpoint"):
        other()
    for name in ("checkpoint.json", "weights.safetensors"):
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / "alone" / name).read_bytes()


@KINDS
def test_another_base_is_refused(trainer, base, tmp_path, kind):
    trainer(kind, tmp_path / "out")
    change_a_weight(base)
    with pytest.raises(UrqaError, match="no longer the model"):
        load(kind, tmp_path / "out")


@KINDS
@pytest.mark.parametrize("released", [False, True])
def test_an_unfinished_training_goes_on_only_with_its_base(trainer, base, tiny_roberta, tmp_path, kind, released):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(f"{MODULES[kind]}.save_checkpoint", lambda *arguments, **options: 1 / 0)
        trainer(kind, tmp_path / "out")
    state = tmp_path / "out/unfinished.safetensors"
    if released:
        with safe_open(state, "pt") as file:
            metadata = file.metadata()
        weights = {name: weight.clone() for name, weight in load_file(state).items()}
        save_file(weights, state, metadata | {"fingerprint": metadata["fingerprint"][:32]})
    else:
        change_a_weight(base)
        with pytest.raises(UrqaError, match="other data or settings"):
            trainer(kind, tmp_path / "out")
        shutil.copytree(tiny_roberta, base, dirs_exist_ok=True)
    trainer(kind, tmp_path / "out")
    assert load(kind, tmp_path / "out") and not state.exists()


@KINDS
def test_a_checkpoint_with_converted_line_ends_is_the_same(trainer, tmp_path, kind):
    trainer(kind, tmp_path / "out")
    settings, description = load(kind, tmp_path / "out").settings(), tmp_path / "out/checkpoint.json"
    description.write_bytes(description.read_bytes().replace(b"\n", b"\r\n"))
    assert load(kind, tmp_path / "out").settings() == settings
    assert not list((tmp_path / "out").glob(".*"))


@pytest.mark.parametrize(("kind", "name"), [("multitask", ""), *((kind, "original.jsonl") for kind in MODULES)])
def test_a_split_that_was_cut_short_is_not_trained_on(trainer, sample, tmp_path, kind, name):
    urqa.probe(sample[:4], tmp_path / "suite", sets=["gold-only"], format="jsonl")
    path = tmp_path / "suite/original.jsonl"
    path.write_bytes(path.read_bytes().splitlines()[0])
    with pytest.raises(UrqaError, match=r"original\.jsonl has changed"):
        trainer(kind, tmp_path / "out", tmp_path / "suite" / name)
