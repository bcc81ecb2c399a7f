"""The multi-task model's encoder alone, as a competent user would run it: unpadded, and with full attention.

Selection, features, the heads and decoding are left out, to the baselines' advantage.
"""

import os
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic

Encode = Callable[[torch.Tensor], object]


class _States(torch.nn.Module):
    def __init__(self, bigbird):
        super().__init__()
        self.bigbird = bigbird

    def forward(self, ids):
        return self.bigbird(ids, token_type_ids=torch.zeros_like(ids)).last_hidden_state


def encoders(bigbird, device: str) -> Iterator[tuple[str, Encode]]:
    """Each takes the ids of one record. `bigbird` is transformers' model, in fp32."""
    bigbird.set_attention_type("original_full")
    model = _States(bigbird).eval()
    if device == "cpu":
        with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            fp32, int8 = Path(folder, "fp32.onnx"), Path(folder, "int8.onnx")
            example = (torch.ones(1, 16, dtype=torch.long),)
            axes = {"ids": {1: "tokens"}}
            torch.onnx.export(model, example, fp32, input_names=["ids"], dynamic_axes=axes, dynamo=False)
            quantize_dynamic(fp32, int8)
            yield "ONNX Runtime, dynamic int8", _in_onnx_runtime(int8)
            yield "ONNX Runtime, fp32", _in_onnx_runtime(fp32)
    name, dtype = ("bf16", torch.bfloat16) if device == "cpu" else ("fp16", torch.float16)
    model.to(device, dtype)
    yield f"Stock transformers, {name}", torch.inference_mode()(lambda ids: model(ids.to(device))[0, 0].cpu())


def _in_onnx_runtime(file: Path) -> Encode:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(file, options)
    return lambda ids: session.run(None, {"ids": ids.numpy()})
