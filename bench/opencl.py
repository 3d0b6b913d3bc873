"""What recording costs a loop of empty OpenCL kernels on PoCL."""

import json
import shutil
import statistics
from pathlib import Path

from amd import require_recorded
from measure import Command, bytes_under, peak_mib, run
from results import Bench, print_table
from tracers import Tracers

DRIVER = Path("/etc/OpenCL/vendors/pocl.icd")
BATCHES = {"each": 1, "1,000": 1000}


def loop(t: Tracers, launches: int, batch: int) -> Command:
    settings = [f"OCL_ICD_VENDORS={DRIVER}", f"POCL_CACHE_DIR={t.scratch / 'pocl'}"]
    return ["env", *settings, t.programs / "opencl_loop", str(launches), str(batch)]


def figures_of(command: Command) -> dict[str, float]:
    figures: dict[str, float] = json.loads(run(command).output)
    return figures


def recorded(t: Tracers, launches: int, batch: int) -> dict[str, float]:
    figures = figures_of(t.record(t.output, loop(t, launches, batch)))
    require_recorded(t, "empty", launches)
    figures["bytes"] = bytes_under(t.output) / launches
    shutil.rmtree(t.output)
    return figures


def slowdown(bench: Bench, launches: int) -> None:
    t, rows = bench.tracers, []
    for name, batch in BATCHES.items():
        pairs = [
            (figures_of(loop(t, launches, batch)), recorded(t, launches, batch))
            for _ in range(bench.pairs)
        ]
        ratios = [after["wall_ns"] / before["wall_ns"] - 1 for before, after in pairs]
        low, middle, high = statistics.quantiles(ratios, n=4)
        medians = [
            f"{statistics.median(pair[side][key] for pair in pairs):.0f}"
            for key in ("wall_ns", "cpu_ns")
            for side in (0, 1)
        ]
        spread = f"{middle:+.1%} ({low:+.1%} to {high:+.1%})"
        rows.append([name, *medians, spread, f"{pairs[0][1]['bytes']:.1f}"])
        measure = f"an empty OpenCL kernel, with a wait after {name}"
        bench.target(measure, "under 5% slower", f"{middle:+.1%}", middle < 0.05)
    times = [f"{what}, {how}" for what in ("ns", "CPU ns") for how in ("untraced", "recorded")]
    print_table(["a wait after", *times, "slower (quartiles)", "bytes"], rows)


def memory(bench: Bench, launches: int) -> None:
    t, rows, peaks = bench.tracers, [], []
    for count in (launches // 10, launches):
        untraced = figures_of(loop(t, count, 1000))["peak_kib"] / 1024
        program = recorded(t, count, 1000)["peak_kib"] / 1024
        peaks.append((program, peak_mib(t.record(t.output, loop(t, count, 1000)))))
        shutil.rmtree(t.output)
        rows.append([f"{count / 1e6:g} M", *(f"{mib:.1f}" for mib in (untraced, *peaks[-1]))])
    print_table(["launches", "untraced, MiB", "program, MiB", "any process, MiB"], rows)
    growth = max(after / before for before, after in zip(*peaks, strict=True)) - 1
    measure = "memory, with 10 x the OpenCL launches"
    bench.target(measure, "within 10%", f"{growth:+.1%}", growth <= 0.1)


def opencl(bench: Bench) -> None:
    t = bench.tracers
    if not DRIVER.exists() or not (t.programs / "opencl_loop").exists():
        print("OpenCL was skipped: PoCL was not installed when the benchmark was built.\n")
        return
    run(loop(t, 10, 1))  # compiles the kernel
    slowdown(bench, bench.ranges // 1000)
    memory(bench, bench.ranges // 100)
