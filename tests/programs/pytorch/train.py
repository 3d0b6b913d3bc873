"""Trains twice, once under PyTorch's profiler. Prints its counts and the losses' bits."""

import collections
import json
import sys

import torch
from torch.profiler import ProfilerActivity, profile, record_function

DEVICE = sys.argv[1]


def train():
    torch.manual_seed(1)
    layer = torch.nn.TransformerEncoderLayer(32, 4, 64, batch_first=True).to(DEVICE)
    optimizer = torch.optim.AdamW(layer.parameters())
    losses = []
    for batch in torch.utils.data.DataLoader(torch.rand(24, 5, 32), batch_size=8):
        with record_function("forward"):
            loss = layer(batch.to(DEVICE)).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item().hex())
    return losses


losses = train()
with profile(activities=[ProfilerActivity.CPU]) as profiler, record_function("profiled"):
    losses += train()
counts = collections.Counter(event.name() for event in profiler.profiler.kineto_results.events())
print(json.dumps({"losses": losses, "counts": counts}))
