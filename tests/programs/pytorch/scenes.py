"""Jobs on Gloo, one after another. Their ranks are forks, so that PyTorch starts only once.

It prints each scene's name and its ranks' process ids. The last scene hangs until a line is read.
"""

import json
import os
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import timedelta

import torch
import torch._dynamo  # which each rank would import for itself
import torch.distributed as dist
from torch import nn

RANKS = 3


def kinds(rank: int) -> None:
    pairs = [dist.new_group(members) for members in ([0, 1], [1, 2], [0, 1])]
    ones = torch.ones(100)
    for pair in pairs:
        if pair != dist.GroupMember.NON_GROUP_MEMBER:
            dist.all_reduce(torch.ones(5, dtype=torch.float64), group=pair)
    dist.broadcast(ones, 1)
    work = dist.all_reduce(ones, async_op=True)
    dist.all_gather([torch.empty(2) for _ in range(RANKS)], torch.ones(2))
    work.wait()
    work.wait()
    assert ones[0] == RANKS
    if rank < 2:
        dist.recv(ones, 0) if rank else dist.send(ones, 1)
    dist.barrier()


def even(_rank: int) -> None:
    layers = nn.Sequential(*(nn.Linear(256, 256, bias=False) for _ in range(8)))
    model = nn.parallel.DistributedDataParallel(layers, bucket_cap_mb=0.25)
    for _ in range(20):
        time.sleep(0.02)
        model(torch.ones(1, 256)).sum().backward()


def multiply() -> None:
    ones = torch.ones(300, 300)
    until = time.process_time() + 0.05
    while time.process_time() < until:
        ones @ ones


def computes(rank: int) -> None:
    for _ in range(10):
        if rank == 2:
            multiply()
        dist.all_reduce(torch.ones(1))


def stray(instead: Callable[[], object]) -> Callable[[int], None]:
    def scene(rank: int) -> None:
        dist.all_reduce(torch.ones(1))
        if rank == 1:
            instead()
        else:
            dist.all_reduce(torch.ones(1))

    return scene


def die() -> None:
    time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGKILL)


def oversleep() -> None:
    time.sleep(600)


def launch(name: str, scene: Callable[[int], None], folder: str) -> list[int]:
    pids = []
    for rank in range(RANKS):
        if (pid := os.fork()) == 0:
            try:
                dist.init_process_group(
                    "gloo", f"file://{folder}/{name}", timedelta(minutes=10), RANKS, rank
                )
                scene(rank)
                dist.destroy_process_group()
            except RuntimeError:
                torch.zeros(7)
                os._exit(1)
            os._exit(0)
        pids.append(pid)
    print(json.dumps([name, pids]), flush=True)
    return pids


def main() -> None:
    torch.set_num_threads(1)
    ending = {"kinds": kinds, "even": even, "computes": computes}
    ending |= {"killed": stray(die), "exits": stray(lambda: None)}
    hanging = {"differs": stray(dist.barrier), "sleeps": stray(oversleep)}
    with tempfile.TemporaryDirectory() as folder:
        for name, scene in (ending | hanging).items():
            pids = launch(name, scene, folder)
            if name in hanging:
                if not sys.stdin.readline():
                    time.sleep(2)
                # So that none sees another's end.
                for number in (signal.SIGSTOP, signal.SIGKILL):
                    for pid in pids:
                        os.kill(pid, number)
            for pid in pids:
                os.waitpid(pid, 0)
            time.sleep(0.1)
    sys.exit(1)


main()
