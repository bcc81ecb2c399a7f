import pytest

from urqa_model.readers.multitask.encoder import load_pretrained
from urqa_model.readers.multitask.features import Featuriser
from urqa_model.readers.multitask.reader import MultiTaskReader
from urqa_model.readers.multitask.training import train


@pytest.fixture(scope="session")
def tokenizer(tiny_roberta):
    return load_pretrained(tiny_roberta).tokenizer


@pytest.fixture(scope="session")
def featurise(tokenizer):
    return Featuriser(tokenizer, max_tokens=4096)


@pytest.fixture(scope="session")
def quick(tiny_roberta):
    """Options of `train` that take a second."""
    return {"preset": "cpu", "encoder": tiny_roberta, "device": "cpu", "precision": "fp32", "epochs": 1}


@pytest.fixture(scope="session")
def learnt(sample):
    """Two records of each type."""
    kinds = sorted({record.type for record in sample})
    return [record for kind in kinds for record in [each for each in sample if each.type == kind][:2]]


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory, quick, learnt):
    """A fully fine-tuned tiny model that knows `learnt` by heart."""
    folder = tmp_path_factory.mktemp("checkpoint")
    train(learnt, folder, **quick | {"epochs": 100, "lora_rank": 0, "learning_rate": 0.01, "micro_batch_size": 8})
    return folder


@pytest.fixture
def reader(checkpoint):
    return MultiTaskReader(checkpoint, device="cpu", precision="fp32")
