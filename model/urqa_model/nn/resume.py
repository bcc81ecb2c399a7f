"""The state of an unfinished training, as one safetensors file."""

import json
from pathlib import Path
from typing import NamedTuple

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import nn
from torch.amp import GradScaler
from torch.optim import Optimizer

from urqa.core import UrqaError
from urqa.runtime import Digest, atomic_write
from urqa_model.nn.adapters import trained_weights
from urqa_model.nn.checkpoint import Base

_FORMAT_VERSION = "1"


class Saving(NamedTuple):
    """The file that a training's state is written to, every so many `seconds` and at the end.

    A later training with the same `fingerprint` goes on from it. The caller deletes it once the result is safe.
    """

    path: Path
    fingerprint: str
    seconds: float = 60


def training_fingerprint(inputs: object, base: Base) -> str:
    """What a training's data, settings and base come to. States of urqa 0.1.0 have only the part before the slash."""
    return f"{Digest(msgspec.json.encode(inputs))}/{base.fingerprint}"


def save_state(saving: Saving, step: int, module: nn.Module, optimizer: Optimizer, scaler: GradScaler | None) -> None:
    tensors = {f"weights/{name}": weight for name, weight in trained_weights(module).items()}
    for number, moments in optimizer.state_dict()["state"].items():
        tensors |= {f"{number}/{name}": moment.cpu() for name, moment in moments.items()}
    metadata = {
        "format_version": _FORMAT_VERSION,
        "fingerprint": saving.fingerprint,
        "step": str(step),
        "scaler": json.dumps(scaler.state_dict() if scaler else {}),
    }
    with atomic_write(saving.path) as file:
        file.write(save(tensors, metadata))


def restore_state(saving: Saving, module: nn.Module, optimizer: Optimizer, scaler: GradScaler | None) -> int:
    """Load the saved state, if there is one, and give the number of steps that are done."""
    path, fingerprint, _ = saving
    if not path.exists():
        return 0
    metadata = _checked_metadata(path, fingerprint)
    moments: dict[int, dict[str, torch.Tensor]] = {}
    for key, tensor in load_file(path).items():
        owner, name = key.split("/")
        if owner == "weights":
            module.get_parameter(name).data.copy_(tensor)
        else:
            moments.setdefault(int(owner), {})[name] = tensor.clone()
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
    if scaler and (scaling := json.loads(metadata["scaler"])):
        scaler.load_state_dict(scaling)
    return int(metadata["step"])


def _checked_metadata(path: Path, fingerprint: str) -> dict[str, str]:
    try:
        with safe_open(path, "pt") as file:
            metadata: dict[str, str] = file.metadata() or {}
    except SafetensorError as error:
        raise UrqaError(f"{path} is damaged, or urqa did not write it. Delete it, or choose another folder.") from error
    same = metadata.get("fingerprint") in (fingerprint, fingerprint.partition("/")[0])
    if metadata.get("format_version") != _FORMAT_VERSION or not same:
        raise UrqaError(
            f"{path} is from an unfinished training with other data or settings. "
            "Repeat that command to finish it, delete the file to start again, or choose another folder."
        )
    return metadata
