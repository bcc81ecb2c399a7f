"""The trained encoder on a CPU, in int8 or fp32. ONNX Runtime runs its layers at least twice as fast as torch."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from urqa.core import UrqaError
from urqa_model.nn.graphs import Graph, Kernel
from urqa_model.readers.multitask.attention import plain_windows
from urqa_model.readers.multitask.encoder import Encoder, embedded

_ACTIVATIONS = {"gelu": "Gelu", "gelu_new": "FastGelu", "gelu_fast": "FastGelu", "relu": "Relu"}


class CpuEncoder(nn.Module):
    """With `typical`, the ids of an ordinary input, the linear layers run in int8 and take their ranges from it."""

    def __init__(self, encoder: Encoder, typical: Tensor | None = None) -> None:
        super().__init__()
        self.config, self.embeddings = encoder.config, encoder.eval().requires_grad_(False).embeddings
        if (activation := _ACTIVATIONS.get(self.config.hidden_act)) is None:
            raise UrqaError(f"On a CPU, an encoder that uses {self.config.hidden_act} needs --precision bf16.")
        inputs = {} if typical is None else _inputs_of_linear_layers(encoder, typical)
        self._layers = [_kernels(layer, activation, inputs) for layer in encoder.layers]
        graph, heads = Graph("query", "key", "value"), self.config.num_attention_heads
        self._attend = graph.kernel(graph.op("MultiHeadAttention", "query", "key", "value", num_heads=heads))

    def forward(self, ids: Tensor, lengths: Sequence[int]) -> Tensor:
        windows = plain_windows(lengths, self.config.block_size, self.config.num_random_blocks)
        states = embedded(self.embeddings, ids, lengths)
        attended = torch.empty_like(states)
        for before, after in self._layers:
            query, key, value = before(states=states)
            for ours, seen in windows:
                (result,) = self._attend(query=_rows(query, ours), key=_rows(key, seen), value=_rows(value, seen))
                attended[ours] = result[0]
            (states,) = after(states=states, attended=attended)
        return states


def _rows(states: Tensor, which: slice | Tensor) -> Tensor:
    return (states[which] if isinstance(which, slice) else states.index_select(0, which))[None]


def _inputs_of_linear_layers(encoder: Encoder, ids: Tensor) -> dict[nn.Module, Tensor]:
    inputs: dict[nn.Module, Tensor] = {}
    hooks = [
        layer.register_forward_pre_hook(lambda layer, arguments: inputs.update({layer: arguments[0][: len(ids)]}))
        for layer in encoder.modules()
        if isinstance(layer, nn.Linear)
    ]
    encoder(ids, [len(ids)])
    for hook in hooks:
        hook.remove()
    return inputs


def _kernels(layer: Any, activation: str, inputs: dict[nn.Module, Tensor]) -> tuple[Kernel, Kernel]:
    """What one of transformers' layers does before its attention, and what it does after."""

    def linear(graph: Graph, rows: str, *parts: nn.Linear) -> list[str]:
        pairs = [
            (part.weight.data, torch.zeros(part.out_features) if part.bias is None else part.bias.data)
            for part in parts
        ]
        return graph.linear(rows, pairs, inputs.get(parts[0]))

    def added(rows: str, residual: str, output: Any) -> str:
        summed, norm = after.op("Add", *linear(after, rows, output.dense), residual), output.LayerNorm
        return after.op("LayerNormalization", summed, norm.weight, norm.bias, epsilon=norm.eps)

    before, after, attention = Graph("states"), Graph("states", "attended"), layer.attention.self
    projected = linear(before, "states", attention.query, attention.key, attention.value)
    states = added("attended", "states", layer.attention.output)
    wide = after.op(activation, *linear(after, states, layer.intermediate.dense))
    return before.kernel(*projected), after.kernel(added(wide, states, layer.output))
