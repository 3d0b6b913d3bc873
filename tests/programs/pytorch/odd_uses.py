"""Ends ranges out of order, on another thread and in a child, raises inside one, and is killed."""

import contextlib
import ctypes
import os
import signal
import sys
import threading

import torch
from torch.profiler import record_function


def begin(name):
    annotation = record_function(name)
    annotation.__enter__()
    return lambda: annotation.__exit__(None, None, None)


end_first, end_second = begin("first"), begin("second")
end_first()
torch.zeros(1)
end_second()

thread = threading.Thread(target=begin("handed over"))
thread.start()
thread.join()

with contextlib.ExitStack() as stack:
    for depth in range(20):
        stack.enter_context(record_function(f"depth {depth}"))

with record_function("forks"):
    child = os.fork()
torch.ones(2, 3).t()
if child == 0:
    os._exit(0)
os.wait()

with contextlib.suppress(RuntimeError):
    torch.mm(torch.ones(2, 3), torch.ones(5, 7))
torch.nested.nested_tensor([torch.ones(2), torch.ones(3)]).relu()

cuda = ctypes.CDLL(sys.argv[1])
memory = ctypes.c_void_p()
assert cuda.cudaMalloc(ctypes.byref(memory), ctypes.c_size_t(64)) == 0


def upload(_):
    assert cuda.cudaMemcpyAsync(memory, bytes(64), ctypes.c_size_t(64), 1, None) == 0


library = torch.library.Library("demo", "DEF")
for name, body in {
    "inner": upload,
    "outer": lambda tensor: torch.ops.demo.inner(tensor),
    "die": lambda _: os.kill(os.getpid(), signal.SIGKILL),
}.items():
    library.define(f"{name}(Tensor x) -> ()")
    library.impl(name, body, "CompositeExplicitAutograd")
with record_function("uploads"):
    torch.ops.demo.outer(torch.ones(1))
assert cuda.cudaDeviceReset() == 0
torch.ops.demo.die(torch.ones(1))
