"""Trains under PyTorch's profiler, saves its trace, and prints its table as JSON."""

import json
import sys

import torch
from torch.autograd.profiler_util import EventList
from torch.profiler import profile, record_function, schedule

# The table would count an operator whose only child has the same name once.
EventList._remove_dup_nodes = lambda self: None


def train(profiler):
    layers = torch.nn.Linear(32, 64), torch.nn.LayerNorm(64), torch.nn.ReLU()
    model = torch.nn.Sequential(*layers)
    optimizer = torch.optim.Adam(model.parameters())
    for batch in torch.utils.data.DataLoader(torch.rand(40, 32), batch_size=8):
        with record_function("forward"):
            loss = model(batch).sum()
        loss.backward()
        optimizer.step()
        profiler.step()


options = {"record_shapes": True, "profile_memory": True, "with_stack": True}
with profile(schedule=schedule(wait=1, warmup=1, active=3, repeat=1), **options) as profiler:
    train(profiler)
profiler.export_chrome_trace(sys.argv[1])
python = {event.name for event in profiler.events() if event.is_python_function}
rows = [row for row in profiler.key_averages() if row.key not in {"[memory]", *python}]
table = {row.key.rstrip("*"): {"count": row.count, "ns": 1000 * row.cpu_time_total} for row in rows}
print(json.dumps(table))
