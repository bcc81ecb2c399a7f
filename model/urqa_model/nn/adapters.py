"""LoRA adapters: added by PEFT for training, and folded into the base weights for inference."""

import warnings

import torch
from torch import Tensor, nn

_DOWN, _UP = ".lora_A.default.weight", ".lora_B.default.weight"
_SCALE = 2


def add_lora(module: nn.Module, rank: int) -> None:
    """Freeze `module` and give each of its linear layers a trainable adapter."""
    # PEFT announces that it will drop transformers 4, which a user of Flair cannot leave.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        from peft import LoraConfig, inject_adapter_in_model

    linear = [name for name, child in module.named_modules() if isinstance(child, nn.Linear)]
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=_SCALE * rank, target_modules=linear), module)
    # As `peft.helpers.disable_input_dtype_casting` does. Under autocast, each input would go to fp32 and back again.
    for name in linear:
        module.get_submodule(name).cast_input_dtype_enabled = False  # type: ignore[assignment]


def trained_weights(module: nn.Module) -> dict[str, Tensor]:
    """The weights that training changes: everything, or the adapters and whatever else is not frozen."""
    return {name: weight.detach().cpu() for name, weight in module.named_parameters() if weight.requires_grad}


@torch.no_grad()
def load_trained(module: nn.Module, weights: dict[str, Tensor], *, adapter_share: float = 1) -> None:
    """Put `trained_weights` into a fresh `module` that has no adapters, so that inference pays nothing for them."""
    for name, weight in weights.items():
        if name.endswith(_DOWN):
            layer = name.removesuffix(_DOWN)
            up, down = weights[layer + _UP].float(), weight.float()
            module.get_parameter(f"{layer}.weight").addmm_(up, down, alpha=_SCALE * adapter_share)
        elif not name.endswith(_UP):
            module.get_parameter(name).copy_(weight)
