"""Writes small files as PyTorch's profiler does. Times are in microseconds."""

import json
from pathlib import Path

PID = 400


def host(category, name, start, length, tid=PID, **args):
    args = {key.replace("_", " "): value for key, value in args.items()}
    event = {"ph": "X", "cat": category, "name": name, "pid": PID, "tid": tid}
    return {**event, "ts": start, "dur": length, "args": args}


def work(name, start, length, correlation, category="kernel", stream=7, **args):
    event = host(category, name, start, length, stream, correlation=correlation, **args)
    return {**event, "pid": 0, "args": {"device": 0, "stream": stream, **event["args"]}}


def one_step():
    return [
        host("user_annotation", "ProfilerStep#3", 0, 100),
        host("user_annotation", "forward", 5, 60),
        host("cpu_op", "aten::linear", 10, 30, Input_Dims=[[2, 3], []]),
        host("cpu_op", "aten::addmm", 12, 20),
        host("cuda_runtime", "cudaLaunchKernel", 15, 5, correlation=1),
        work("sgemm", 22, 50.125, 1, grid=[8, 2, 1], block=[128, 1, 1]),
        host("cuda_runtime", "cudaMemcpyAsync", 70, 5, correlation=2),
        work("Memcpy DtoH (Device -> Pageable)", 73, 1, 2, "gpu_memcpy", bytes=4),
    ]


def text_of(events, **heading):
    return json.dumps({"schemaVersion": 1, **heading, "traceEvents": events}, indent=1)


def write(path, events, **heading):
    Path(path).write_text(text_of(events, **heading))
    return path
