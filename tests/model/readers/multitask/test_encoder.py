import shutil
from copy import deepcopy

import pytest
import torch
from transformers import AutoModel, BertConfig, BigBirdConfig, BigBirdModel

from urqa.core.errors import UrqaError
from urqa_model.readers.multitask import attention
from urqa_model.readers.multitask.encoder import Encoder, load_pretrained

# Up to 704 tokens attention is full. 1,024 ends on a block's edge, and 705 one token past it.
LENGTHS = [30, 705, 704, 1024, 900, 77]


@pytest.fixture(scope="module")
def bigbird():
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    return BigBirdModel(BigBirdConfig(vocab_size=99, initializer_range=0.3, **sizes)).eval()


@pytest.fixture(scope="module")
def inputs():
    return torch.randint(3, 99, (sum(LENGTHS),), generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize("one_by_one", [True, False], ids=["as on a CPU", "as on a GPU"])
@torch.no_grad()
def test_each_record_of_a_batch_equals_a_fresh_stock_model_on_it_alone(bigbird, inputs, one_by_one, monkeypatch):
    monkeypatch.setattr(attention, "_one_by_one", lambda device: one_by_one)
    encoder = Encoder(bigbird, dropout=0).eval()
    encoder(inputs[:10], [10])
    for ids, states in zip(inputs.split(LENGTHS), encoder(inputs, LENGTHS).split(LENGTHS), strict=True):
        torch.testing.assert_close(states, deepcopy(bigbird)(ids[None]).last_hidden_state[0], atol=2e-5, rtol=0)


@torch.no_grad()
def test_long_inputs_do_not_get_full_attention(bigbird, inputs):
    dense = deepcopy(bigbird)
    dense.set_attention_type("original_full")
    sparse = Encoder(bigbird, dropout=0).eval()(inputs[:1024], [1024])
    assert (sparse - dense(inputs[None, :1024]).last_hidden_state[0]).abs().max() > 0.01


@pytest.mark.parametrize("training", [False, True])
def test_bf16_attention_on_a_cpu_agrees_with_fp32(training):
    torch.manual_seed(0)
    attend = attention.Attention(LENGTHS, block=64, random_blocks=3, training=training, device=torch.device("cpu"))
    states = torch.randn(3, sum(LENGTHS), 2, 16)
    torch.testing.assert_close(attend(*states.bfloat16(), 0).float(), attend(*states, 0), atol=0.03, rtol=0)


def test_random_blocks_stay_inside_their_record():
    attend = attention.Attention([900, 900], block=64, random_blocks=3, training=True, device=torch.device("cpu"))
    owner = torch.arange(2.0).repeat_interleave(900)[:, None, None].expand(-1, 1, 8)
    torch.testing.assert_close(attend(*torch.randn(2, 1800, 1, 8), owner, 0), owner)


@pytest.mark.parametrize("name", [None, "deepset/tinyroberta-squad2"])
@torch.no_grad()
def test_a_warm_start_gives_robertas_outputs(name, tiny_roberta):
    name = name or tiny_roberta
    pretrained = load_pretrained(name)
    ids = torch.randint(5, 3000, (200,), generator=torch.Generator().manual_seed(0))
    expected = AutoModel.from_pretrained(name).eval()(ids[None]).last_hidden_state[0]
    torch.testing.assert_close(Encoder(pretrained.bigbird, 0).eval()(ids, [200]), expected, atol=3e-5, rtol=0)
    positions = pretrained.bigbird.embeddings.position_embeddings.weight
    assert torch.equal(positions, positions[:512].repeat(8, 1))
    assert pretrained.span_head.out_features == 2


def test_another_architecture_is_refused(tmp_path):
    BertConfig().save_pretrained(tmp_path)
    with pytest.raises(UrqaError, match="is a bert model"):
        load_pretrained(str(tmp_path))


def test_a_model_without_tokenizer_files_is_refused(tiny_roberta, tmp_path):
    for name in ("config.json", "model.safetensors"):
        shutil.copy(f"{tiny_roberta}/{name}", tmp_path)
    with pytest.raises(UrqaError, match="Cannot load the model"):
        load_pretrained(str(tmp_path))


def test_a_model_that_cannot_be_loaded_gives_one_line(tmp_path):
    with pytest.raises(UrqaError, match=r"^Cannot load the model [^\n]*hf download[^\n]*$"):
        load_pretrained(str(tmp_path))
