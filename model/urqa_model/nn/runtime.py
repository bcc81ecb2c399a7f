"""Where a network runs, and in what precision."""

import os
from dataclasses import dataclass

import torch

from urqa.core import UrqaError

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
INT8 = "int8"


@dataclass(frozen=True, slots=True)
class Runtime:
    device: torch.device
    precision: str

    @property
    def dtype(self) -> torch.dtype:
        return DTYPES[self.precision]

    def settings(self) -> dict[str, str]:
        """What a run's signature records."""
        return {"device": self.device.type, "precision": self.precision}


def pick_runtime(device: str | None = None, precision: str | None = None, *, int8: bool = False) -> Runtime:
    """CUDA, MPS or the CPU, in reduced precision only where the hardware has it, unless the caller says otherwise.

    `int8` says that the caller can run in that precision, which is then a CPU's default.
    """
    chosen = _pick_device(device)
    int8 = int8 and chosen.type == "cpu"
    if precision == INT8 and not int8:
        raise UrqaError(f"Only the multi-task reader on a CPU runs in int8. Choose from: {', '.join(DTYPES)}.")
    if precision not in (None, INT8, *DTYPES):
        raise UrqaError(f"Unknown precision {precision!r}. Choose from: {', '.join([*DTYPES, *[INT8] * int8])}.")
    # On a CPU, torch keeps compiled code for the last 1,024 shapes of input. Few recur, and they take gigabytes.
    for cache in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "64")
    return Runtime(chosen, precision or (INT8 if int8 else _native_precision(chosen)))


def _pick_device(name: str | None) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    available = [kind for kind, found in present.items() if found]
    available += [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if name is not None and name not in available:
        raise UrqaError(f"Device {name!r} is not available here. Choose from: {', '.join(available)}.")
    return torch.device(name or available[0])


def _native_precision(device: torch.device) -> str:
    if device.type == "cuda":
        # For inference, fp16 is as fast as bf16 on every GPU, and rounds eight times more finely.
        return "fp16"
    # torch emulates bf16 on other CPUs, far more slowly than it runs fp32.
    return "bf16" if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported() else "fp32"
