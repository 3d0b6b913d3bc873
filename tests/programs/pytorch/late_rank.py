"""Under torchrun. Rank 1 is slow to prepare each batch, and each loader has a busy worker."""

import time

import torch
import torch.distributed as dist
from torch import nn


class Rows(torch.utils.data.Dataset):
    def __len__(self) -> int:
        return 40

    def __getitem__(self, index: int) -> torch.Tensor:
        return sum(torch.ones(8) for _ in range(200))  # more events than its rank has


def prepare(batch: torch.Tensor) -> torch.Tensor:
    time.sleep(0.06 if dist.get_rank() == 1 else 0)
    return batch


dist.init_process_group("gloo")
model = nn.parallel.DistributedDataParallel(nn.Linear(8, 4))
for rows in torch.utils.data.DataLoader(Rows(), num_workers=1, multiprocessing_context="fork"):
    model(prepare(rows)).sum().backward()
dist.destroy_process_group()
