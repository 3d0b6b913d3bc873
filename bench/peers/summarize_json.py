"""Adds up a PyTorch trace by name: `summarize_json.py pandas|hta FILE`."""

import importlib
import json
import sys
from pathlib import Path


def with_pandas(path: Path) -> None:
    pandas = importlib.import_module("pandas")
    with path.open() as file:
        events = json.load(file)["traceEvents"]
    frame = pandas.DataFrame(events, columns=["ph", "cat", "name", "dur"])
    print(frame[frame.ph == "X"].groupby(["cat", "name"]).dur.agg(["count", "sum", "min", "max"]))


def with_hta(path: Path) -> None:
    analysis = importlib.import_module("hta.trace_analysis")
    trace = analysis.TraceAnalysis(trace_files={0: path.name}, trace_dir=str(path.parent))
    print(trace.get_gpu_kernel_breakdown(visualize=False))


if __name__ == "__main__":
    {"pandas": with_pandas, "hta": with_hta}[sys.argv[1]](Path(sys.argv[2]))
