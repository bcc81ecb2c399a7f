"""Training with workers where they are spawned, as on macOS and Windows, and so get their work by pickle."""

import multiprocessing
import pickle
import sys
from types import SimpleNamespace

import pytest
import torch

from urqa.core.record import Paragraph, Record
from urqa_model.nn.loop import fit, new_accelerator
from urqa_model.nn.schedule import Schedule
from urqa_model.readers.multitask.training import train
from urqa_model.readers.stepwise import training as stepwise
from urqa_model.readers.stepwise.adapter import Adapter

pytest_plugins = ["tests.flair_fixture"]


@pytest.fixture
def start_method():
    before = multiprocessing.get_start_method(allow_none=True)
    yield lambda method: multiprocessing.set_start_method(method, force=True)
    multiprocessing.set_start_method(before, force=True)


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


@pytest.mark.parametrize("tagged", [False, True], ids=["rules", "spacy-and-flair"])
def test_spawned_workers_train_the_same_weights(request, start_method, sample, quick, tmp_path, tagged):
    options = quick | {"augment": "triple-questions,swaps,distractors", "triple_questions": 0.2}
    if tagged:
        pytest.importorskip("en_core_web_sm")
        options["ner"] = ["spacy:en_core_web_sm", f"flair:{request.getfixturevalue('flair_tagger')}"]
    start_method("spawn")
    for workers in (0, 1):
        train(sample[:20], tmp_path / str(workers), **options, workers=workers)
    assert weights(tmp_path / "0") == weights(tmp_path / "1")


def test_spawned_workers_train_the_same_stepwise_adapter(start_method, sample, tiny_roberta, tmp_path, monkeypatch):
    start_method("spawn")
    for workers in (0, 1):
        # It asks for workers only on a GPU.
        monkeypatch.setattr(stepwise, "fit", lambda *given, n=workers, **named: fit(*given, **named | {"workers": n}))
        adapter = Adapter(base=tiny_roberta, epochs=1, rank=2)
        stepwise.train_stepwise([sample[:5]], tmp_path / str(workers), adapter=adapter, device="cpu", precision="fp32")
    assert weights(tmp_path / "0") == weights(tmp_path / "1")


def test_a_pickled_featuriser_still_reads_special_tokens_as_text(featurise):
    records = [Record(id="1", question="Who?", paragraphs=[Paragraph("Tags", ["HTML closes with </s> here."])])]
    assert pickle.loads(pickle.dumps(featurise))(records) == featurise(records)


def sees_parents_flair(epoch, numbers):
    return torch.tensor(isinstance(sys.modules.get("flair"), SimpleNamespace))


class Recorder(torch.nn.Linear):
    def forward(self, batch):
        self.forked = bool(batch)
        return self.weight.sum()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
@pytest.mark.parametrize(("device", "forked"), [("cpu", True), ("cuda:0", False)])
def test_workers_are_not_forked_from_a_tagger_on_a_gpu(start_method, monkeypatch, tmp_path, device, forked):
    start_method("fork")
    monkeypatch.setitem(sys.modules, "flair", SimpleNamespace(device=torch.device(device)))
    module, accelerator = Recorder(1, 1), new_accelerator("cpu", "fp32")
    schedule = Schedule(epochs=1, learning_rate=0.1)
    fit(module, sees_parents_flair, size=1, schedule=schedule, accelerator=accelerator, workers=1)
    assert module.forked is forked
