"""Faster linear layers for inference, which is where a transformer spends its time."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from urqa_model.nn.runtime import Runtime


def for_inference(module: nn.Module, runtime: Runtime) -> nn.Module:
    """Move `module` to the device, with its linear layers in the runtime's precision. It can no longer be trained.

    Residual sums and normalisations stay in fp32. They cost little, and their rounding errors would add up by layer.
    """
    module.eval().requires_grad_(False).to(runtime.device)
    for parent in list(module.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear):
                setattr(parent, name, _Linear(child, runtime))
    return module


class _Linear(nn.Module):
    def __init__(self, layer: nn.Linear, runtime: Runtime) -> None:
        super().__init__()
        self._dtype = runtime.dtype
        self._weight = layer.weight.detach().to(runtime.dtype)
        self._bias = None if layer.bias is None else layer.bias.detach().to(runtime.dtype)
        # The operators that torch.compile emits. In fp32 on AMD processors, oneDNN is twice as fast as torch's default.
        if _has_onednn(runtime):
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight)

    def forward(self, states: Tensor) -> Tensor:
        states = states.to(self._dtype)
        if self._weight.is_mkldnn:
            return torch.ops.mkldnn._linear_pointwise(states, self._weight, self._bias, "none", [], "")
        return functional.linear(states, self._weight, self._bias)


def _has_onednn(runtime: Runtime) -> bool:
    if runtime.device.type != "cpu" or not torch.backends.mkldnn.is_available():
        return False
    if runtime.precision == "fp32":
        return torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return runtime.precision == "bf16" and torch.cpu._is_avx512_bf16_supported()
