"""The BigBird encoder: transformers' weights and layers, driven without padding, and a warm start from RoBERTa."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForQuestionAnswering,
    AutoTokenizer,
    BigBirdConfig,
    BigBirdModel,
)

from urqa.core import UrqaError
from urqa.runtime import Digest
from urqa_model.nn.checkpoint import Base, Checkpoint
from urqa_model.nn.hub import checked_base, from_hub, other_base, quiet_transformers, revision_of
from urqa_model.readers.multitask.attention import Attention
from urqa_model.readers.multitask.description import Description

_POSITIONS = 4096
_ROW_STEP = 64
_SHARED_WITH_ROBERTA = (
    "vocab_size hidden_size num_hidden_layers num_attention_heads intermediate_size hidden_act layer_norm_eps "
    "type_vocab_size pad_token_id bos_token_id eos_token_id"
)


class Pretrained(NamedTuple):
    bigbird: Any
    tokenizer: Any
    # The start and end classifier of a checkpoint that was trained to extract answers.
    span_head: nn.Linear | None
    base: Base

    @property
    def fingerprint(self) -> str:
        """The hash of one weight, which is all that checkpoints of urqa 0.1.0 know their base by.

        A copy that was saved in bf16 is the same base.
        """
        weight = self.bigbird.encoder.layer[-1].attention.self.query.weight
        return str(Digest(weight.detach().bfloat16().float().numpy().tobytes()))


def load_pretrained(name: str, trained_on: Base | None = None) -> Pretrained:
    """A BigBird checkpoint as it is, or a RoBERTa checkpoint made into one. It must be `trained_on`, if given."""
    revision = revision_of(name, trained_on)
    config = from_hub(AutoConfig, name, revision)
    if config.model_type not in ("big_bird", "roberta"):
        raise UrqaError(f"{name} is a {config.model_type} model. The encoder must be a BigBird or RoBERTa checkpoint.")
    extracts = f"{config.model_type}forquestionanswering" in [each.lower() for each in config.architectures or ()]
    model = from_hub(AutoModelForQuestionAnswering if extracts else AutoModel, name, revision, dtype=torch.float32)
    base = checked_base(name, revision, model, trained_on)
    bigbird = warm_start(model.base_model) if config.model_type == "roberta" else model
    bigbird.pooler = bigbird.activation = None
    return Pretrained(bigbird, from_hub(AutoTokenizer, name, revision), model.qa_outputs if extracts else None, base)


def load_base_of(checkpoint: Checkpoint[Description]) -> Pretrained:
    """The very model that a checkpoint was trained on."""
    name = checkpoint.model.settings.encoder
    pretrained = load_pretrained(name, checkpoint.base)
    if pretrained.fingerprint != checkpoint.model.encoder_fingerprint:
        raise other_base(name)
    return pretrained


def warm_start(roberta: Any) -> Any:
    """BigBird with RoBERTa's weights. RoBERTa's positions start after its padding id; the rest repeat to 4,096."""
    shared = {name: getattr(roberta.config, name) for name in _SHARED_WITH_ROBERTA.split()}
    config = BigBirdConfig(**shared, max_position_embeddings=_POSITIONS)
    weights = {name: weight for name, weight in roberta.state_dict().items() if not name.startswith("pooler.")}
    positions = weights["embeddings.position_embeddings.weight"][roberta.config.pad_token_id + 1 :]
    weights["embeddings.position_embeddings.weight"] = positions[torch.arange(_POSITIONS) % len(positions)]
    with quiet_transformers():
        return BigBirdModel.from_pretrained(None, config=config, state_dict=weights, add_pooling_layer=False)


def embedded(embeddings: nn.Module, ids: Tensor, lengths: Sequence[int]) -> Tensor:
    positions = torch.cat([torch.arange(length) for length in lengths]).to(ids.device)
    return embeddings(ids[None], torch.zeros_like(ids)[None], positions[None])[0]


class Encoder(nn.Module):
    """Encodes records that are packed end to end. A record's result does not depend on the others."""

    def __init__(self, bigbird: Any, dropout: float) -> None:
        super().__init__()
        self.config = bigbird.config
        self.embeddings = bigbird.embeddings
        self.layers = bigbird.encoder.layer
        self.dropout = dropout
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = dropout

    def forward(self, ids: Tensor, lengths: Sequence[int]) -> Tensor:
        config = self.config
        attend = Attention(
            lengths,
            block=config.block_size,
            random_blocks=config.num_random_blocks,
            training=self.training,
            device=ids.device,
        )
        states = embedded(self.embeddings, ids, lengths)
        # On a CPU, oneDNN compiles and keeps a kernel for each shape that it meets, so there should be few.
        padding = (0, 0, 0, -len(ids) % _ROW_STEP if ids.is_cpu else 0)
        states = functional.pad(states, padding)
        heads = (config.num_attention_heads, -1)
        for layer in self.layers:
            parts = layer.attention.self.query, layer.attention.self.key, layer.attention.self.value
            query, key, value = (part(states)[: len(ids)].unflatten(1, heads) for part in parts)
            attended = attend(query, key, value, self.dropout if self.training else 0.0).flatten(1)
            states = layer.attention.output(functional.pad(attended, padding), states)
            states = layer.output(layer.intermediate(states), states)
        return states[: len(ids)]
