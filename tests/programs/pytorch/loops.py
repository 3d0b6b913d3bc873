"""Training loops with one fault each. Each runs in a process of its own, whose pid it prints."""

import gc
import json
import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

import torch
from torch.utils.data import DataLoader, Dataset

STEPS = 20


class Slow(Dataset):
    def __init__(self, delay: float) -> None:
        self.delay = delay

    def __len__(self) -> int:
        return 4 * STEPS

    def __getitem__(self, index: int) -> torch.Tensor:
        time.sleep(self.delay)
        return torch.ones(64)


class Pooled(Slow):
    def __getitems__(self, indices: list[int]) -> list[torch.Tensor]:
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(self.__getitem__, indices))


def train(batches: Iterable[torch.Tensor], forward: Callable = torch.sin) -> None:
    for batch in batches:
        optimizer.zero_grad()
        forward(model(batch)).sum().backward()  # the call
        optimizer.step()


def ahead(loader: DataLoader) -> Iterator[torch.Tensor]:
    batches: queue.Queue = queue.Queue(2)

    def fill() -> None:
        for batch in loader:
            batches.put(batch)

    threading.Thread(target=fill).start()
    return (batches.get() for _ in range(len(loader)))


def workers() -> None:
    train(DataLoader(Slow(0.01), batch_size=4, num_workers=2))


def no_workers() -> None:
    train(DataLoader(Slow(0.005), batch_size=4))


def pool() -> None:
    train(DataLoader(Pooled(0.015), batch_size=4))


def prefetcher() -> None:
    train(ahead(DataLoader(Slow(0.008), batch_size=4)))


def multiply(batch: torch.Tensor) -> torch.Tensor:
    torch.mm(SQUARE, SQUARE)  # the product
    return batch


def mended() -> None:
    train(DataLoader(torch.ones(4 * STEPS, 64), batch_size=4), multiply)


def idle_pool() -> None:
    def load() -> torch.Tensor:
        time.sleep(0.02)
        return torch.ones(4, 64)

    torch.set_num_threads(2)
    train((load() for _ in range(STEPS)), lambda batch: batch + SQUARE.sum())


def shapes() -> None:
    compiled = torch.compile(lambda x: x.sin().cos() + 1, backend="aot_eager", dynamic=False)
    train((torch.ones(1 + step // 5, 64) for step in range(STEPS)), compiled)


def garbage() -> None:
    def batches() -> Iterator[torch.Tensor]:
        for step in range(STEPS):
            if step in (7, 15):
                gc.collect()  # the collection
            yield torch.ones(4, 64)

    train(batches())


torch.set_num_threads(1)
SQUARE = torch.ones(700, 700)
model = torch.nn.Linear(64, 64)
optimizer = torch.optim.SGD(model.parameters(), 0.01)
pids = {}
for name in sys.argv[1:]:
    pids[name] = os.fork()
    if pids[name] == 0:
        globals()[name]()
        os._exit(0)
    assert os.waitpid(pids[name], 0)[1] == 0
print(json.dumps(pids))
