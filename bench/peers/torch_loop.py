"""torch_loop.py operators|steps COUNT [JSON] prints the median seconds of one turn.

With a file named, it runs under PyTorch's profiler, whose work after the loop is not counted.
"""

import contextlib
import importlib
import statistics
import sys
import time
from collections.abc import Callable

torch = importlib.import_module("torch")


def operators() -> Callable[[], None]:
    """1,000 that do almost nothing, and have none inside them."""
    tensor = torch.ones(1)

    def run() -> None:
        for _ in range(1000):
            tensor.neg_()

    return run


def steps() -> Callable[[], None]:
    layer = torch.nn.TransformerEncoderLayer(128, 4, 512, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 2)
    optimizer = torch.optim.AdamW(model.parameters())
    batch = torch.rand(8, 32, 128)

    def run() -> None:
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()

    return run


def main(kind: str, count: str, path: str = "") -> None:
    torch.set_num_threads(1)
    run = {"operators": operators, "steps": steps}[kind]()
    for _ in range(5):
        run()
    times = []
    with torch.profiler.profile() if path else contextlib.nullcontext() as profiler:
        for _ in range(int(count)):
            began = time.perf_counter()
            run()
            times.append(time.perf_counter() - began)
    print(statistics.median(times))
    if profiler:
        profiler.export_chrome_trace(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
