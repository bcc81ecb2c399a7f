"""Small ONNX graphs, built step by step. ONNX Runtime runs each call on one thread of the CPU."""

import os
from functools import cache

# ONNX Runtime reports its use to Microsoft unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime
import torch
from onnx import NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor

# ONNX Runtime's own operators, beside those of the standard.
_FUSED = ("FastGelu", "Gelu", "MatMulIntegerToFloat", "MultiHeadAttention")
_LEAST_ACTIVATION = -0.2
_TINY = torch.tensor(1e-12)


class Kernel:
    def __init__(self, model: bytes, *, widen: bool) -> None:
        _share_memory()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.add_session_config_entry("session.x64quantprecision", str(int(widen)))
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def __call__(self, **inputs: Tensor) -> list[Tensor]:
        arrays = {name: each.contiguous().numpy() for name, each in inputs.items()}
        return list(map(torch.from_numpy, self._session.run(None, arrays)))


class Graph:
    """A value is known by its name. All inputs and outputs are in fp32."""

    def __init__(self, *inputs: str) -> None:
        self._inputs = inputs
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, name: str, *arguments: str | Tensor, **attributes: float) -> str:
        inputs = [each if isinstance(each, str) else self._constant(each) for each in arguments]
        output, domain = f"value{len(self._nodes)}", "com.microsoft" if name in _FUSED else ""
        self._nodes.append(helper.make_node(name, inputs, [output], None, None, domain, None, **attributes))
        return output

    def linear(self, rows: str, layers: list[tuple[Tensor, Tensor]], typical: Tensor | None) -> list[str]:
        """`rows` through each weight and bias. With `typical`, which holds some such rows, the products are in int8."""
        if typical is None:
            return [self.op("Gemm", rows, weight, bias, transB=1) for weight, bias in layers]
        op, mean = self.op, typical.mean(dim=0)
        centre, spread = torch.zeros_like(mean), torch.ones_like(mean)
        # Some columns are large in every row. Centring them, and moving half of their range into the weights, more than
        # halves the rounding error. What comes out of an activation is nearly all positive, and gains nothing.
        if typical.min() < _LEAST_ACTIVATION:
            centre, ranges = mean, (typical - mean).abs().amax(dim=0)
            heaviest = torch.cat([weight for weight, _ in layers]).abs().amax(dim=0)
            spread = (ranges.clamp(min=ranges.median()).maximum(_TINY) / heaviest.maximum(_TINY)).sqrt()
            rows, typical = op("Mul", op("Sub", rows, centre), 1 / spread), (typical - centre) / spread
        rounded, step, zero = self._rounded(rows, typical)
        results = []
        for weight, bias in layers:
            scales = ((weight * spread).abs().amax(dim=1) / 127).maximum(_TINY)
            whole = ((weight * spread).T / scales).round()
            product = op("MatMulIntegerToFloat", rounded, whole.to(torch.int8), torch.tensor(1.0), scales, zero)
            # The mean row comes out exactly right.
            shift = bias + weight @ mean - typical.mean(dim=0) @ whole * scales
            results.append(op("Add", op("Mul", product, step), shift))
        return results

    def _rounded(self, rows: str, typical: Tensor) -> tuple[str, str, Tensor]:
        """The rows as bytes, what one step is worth in each row, and the byte that stands for zero.

        With a step for each row, one token's outliers do not blunt the others.
        """
        above, below = typical.amax(dim=1).mean(), -typical.amin(dim=1).mean()
        zero = (255 * below / (above + below)).nan_to_num(128).round().clamp(1, 254)
        op, along, byte = self.op, torch.tensor([1]), zero.to(torch.uint8)
        high, low = op("Div", op("ReduceMax", rows, along), 255 - zero), op("Div", op("ReduceMin", rows, along), -zero)
        steps = op("Squeeze", step := op("Max", high, low, _TINY), along)
        return op("QuantizeLinear", rows, steps, op("Expand", byte, op("Shape", steps)), axis=0), step, byte

    def kernel(self, *outputs: str, widen: bool | None = None) -> Kernel:
        ends = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
            for names in (self._inputs, outputs)
        )
        graph = helper.make_graph(self._nodes, "kernel", next(ends), next(ends), self._constants)
        versions = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        return Kernel(model.SerializeToString(), widen=_overflows() if widen is None else widen)

    def _constant(self, value: Tensor) -> str:
        self._constants.append(numpy_helper.from_array(value.numpy(), f"constant{len(self._constants)}"))
        return self._constants[-1].name


@cache
def _overflows() -> bool:
    """x86 processors without VNNI add pairs of int8 products in 16 bits. Widening avoids that, at half the speed."""
    ones, graph = torch.ones(64, 64), Graph("rows")
    (sums,) = graph.kernel(*graph.linear("rows", [(ones, torch.zeros(64))], 0 * ones), widen=False)(rows=ones)
    return not sums.allclose(64 * ones, rtol=0.01)


@cache
def _share_memory() -> None:
    """One pool for all kernels. Each would otherwise keep the memory of its own longest input."""
    arena, default = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, onnxruntime.OrtMemType.DEFAULT
    onnxruntime.create_and_register_allocator(onnxruntime.OrtMemoryInfo("Cpu", arena, 0, default), None)
