"""One model's training on either vendor's GPU, as PyTorch's profiler would write it.

The names are those that real traces have. Times are whole microseconds, so sums are exact.
"""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

BASE_NS = 1_712_195_495_000_000_000
PID, BACKWARD_TID, IDLE_TID = 1102, 1150, 1177
NODE = "autograd::engine::evaluate_function: "
ADD = (
    "void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float>, "
    + "at::detail::Array<char*, 3>, " * 30
    + "true>(int, at::native::CUDAFunctor_add<float>)"
)


@dataclass(frozen=True)
class Layer:
    operators: tuple[str, ...]  # each inside the one before
    kernel: str
    us: int
    is_backward: bool = False


def backward(node: str, operator: str, kernel: str, us: int) -> Layer:
    return Layer((NODE + node, node, operator), kernel, us, True)


CONVOLUTION = ("aten::conv2d", "aten::convolution")
ATTENTION = "aten::scaled_dot_product_attention"
LINEAR = ("aten::linear", "aten::addmm")
NVIDIA = (
    Layer((*CONVOLUTION, "aten::cudnn_convolution"), "cudnn_infer_volta_scudnn_128x64_nn_v1", 4000),
    Layer((ATTENTION, "aten::_flash_attention_forward"), "pytorch_flash::flash_fwd_kernel", 2000),
    Layer(LINEAR, "volta_sgemm_64x64_nt", 1000),
    backward(
        "CudnnBatchNormBackward0",
        "aten::cudnn_batch_norm_backward",
        "cudnn::bn_bw_1C11_kernel",
        900,
    ),
    backward(
        "ScaledDotProductFlashAttentionBackward0",
        "aten::_scaled_dot_product_flash_attention_backward",
        "pytorch_flash::flash_bwd_dq_dk_dv_loop_kernel",
        1500,
    ),
    Layer(("aten::add_",), ADD, 300),
)
AMD = (
    Layer((*CONVOLUTION, "aten::miopen_convolution"), "igemm_fwd_gtcx3_nhwc_bf16_bx0_ex1", 7000),
    Layer((ATTENTION, "aten::_efficient_attention_forward"), "attn_fwd", 1500),
    Layer(LINEAR, "Cijk_Alik_Bljk_SB_Bias_AS_SAV_UserArgs_MT64x16x32", 1000),
    backward(
        "MiopenBatchNormBackward0", "aten::miopen_batch_norm_backward", "MIOpenBatchNormBwd", 1200
    ),
    backward(
        "ScaledDotProductEfficientAttentionBackward0",
        "aten::_scaled_dot_product_efficient_attention_backward",
        "bwd_kernel_dk_dv",
        1500,
    ),
    Layer(("aten::add_",), ADD, 300),
)
COPY_US = 100  # each step starts with one, under aten::to and aten::copy_


@dataclass
class Run:
    """The host runs ahead of the device, and waits for it once, after the last step."""

    layers: tuple[Layer, ...] = NVIDIA
    runtime: str = "cuda"
    python_us: int = 20  # that each step spends in a function of the program's
    events: list[dict] = field(default_factory=list)
    device_us: Counter = field(default_factory=Counter)  # by the innermost operator
    host: int = 1000
    device: int = 1000

    def add(self, category: str, name: str, start: int, end: int, tid=PID, pid=PID, **args):
        event = {"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid}
        self.events.append(event | {"ts": start, "dur": end - start, "args": args})

    def work(self, category: str, name: str, us: int, correlation: int):
        start = max(self.device, self.host)
        self.device = start + us
        args = {"device": 0, "stream": 0, "correlation": correlation}
        self.add(category, name, start, self.device, 0, 0, **args)

    def launch(self, layer: Layer, category="kernel", call="LaunchKernel"):
        tid = BACKWARD_TID if layer.is_backward else PID
        start, end, correlation = self.host, self.host + 40, 100 + len(self.events)
        for depth, name in enumerate(layer.operators):
            shapes = {"Input Dims": [[141, 512], [512, start]], "Input type": ["float", "float"]}
            self.add("cpu_op", name, start + depth, end - depth, tid, **shapes)
        call = self.runtime + call
        self.add("cuda_runtime", call, start + 10, end - 10, tid, correlation=correlation)
        self.host = end
        self.work(category, layer.kernel, layer.us, correlation)
        self.device_us[layer.operators[-1]] += layer.us

    def step(self, number: int | None):
        """With no number, the profiler does not mark it."""
        start = self.host
        self.host += 1 + self.python_us
        self.add("python_function", "train.py(12): load", start + 1, self.host)
        copy = Layer(("aten::to", "aten::copy_"), "Memcpy HtoD (Pinned -> Device)", COPY_US)
        self.launch(copy, "gpu_memcpy", "MemcpyAsync")
        for layer in self.layers:
            self.launch(layer)
        self.host += 1
        if number is not None:
            self.add("user_annotation", f"ProfilerStep#{number}", start, self.host)

    def steps(self, count: int, are_marked=True) -> "Run":
        for number in range(count):
            self.step(number + 3 if are_marked else None)
        return self

    def write(self, path: str, **more) -> str:
        end = max(self.host, self.device) + 5
        wait = self.runtime + "DeviceSynchronize"
        self.add("cuda_runtime", wait, self.host + 1, end, correlation=100 + len(self.events))
        self.add("python_function", "threading.py(359): wait", 1000, end, IDLE_TID)
        model = "Tesla V100" if self.runtime == "cuda" else "AMD Instinct MI300X"
        head = {"baseTimeNanoseconds": BASE_NS, "deviceProperties": [{"id": 0, "name": model}]}
        Path(path).write_text(json.dumps(head | more | {"traceEvents": self.events}))
        return path
