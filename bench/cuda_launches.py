"""What recording costs a loop of empty CUDA kernels. Under scripts/test-cuda that is on a GPU,
beside a peer. Otherwise it is on the tests' simulated CUPTI, which shows only Furrow's part."""

import json
import os
import shutil
import statistics
from collections.abc import Callable
from pathlib import Path

from amd import require_recorded
from measure import Command, bytes_under, peak_mib, run
from results import Bench, print_table
from tracers import Tracers

Tracer = Callable[[Command], Command]


def peer_of(t: Tracers, program: Path) -> tuple[str, Tracer]:
    output = t.output / "peer"
    if shutil.which("nsys"):
        only_cuda = ["--trace=cuda", "--sample=none", "--cpuctxsw=none"]
        return "Nsight Systems", lambda loop: ["nsys", "profile", *only_cuda, "-o", output, *loop]
    library = program.with_name("bare_cupti.so")
    settings = [f"CUDA_INJECTION64_PATH={library}", f"BENCH_OUTPUT={output}"]
    return "bare CUPTI", lambda loop: ["env", *settings, *loop]


def report_of(command: Command) -> dict[str, int]:
    (line,) = [line for line in run(command).output.splitlines() if line.startswith("{")]
    report: dict[str, int] = json.loads(line)
    return report


def compare(bench: Bench, program: Path, tracers: dict[str, Tracer], count: int) -> None:
    t = bench.tracers
    times: dict[str, list[float]] = {name: [] for name in tracers}
    sizes = {}
    for _ in range(bench.rounds):
        for name, tracer in tracers.items():
            t.output.mkdir()
            times[name].append(report_of(tracer([program, "timed", str(count)]))["wall_ns"] / count)
            if name == "Furrow":
                require_recorded(t, "empty", count)
            sizes[name] = bytes_under(t.output) / count
            shutil.rmtree(t.output)
    ns = {name: statistics.median(each) for name, each in times.items()}
    print_table(
        ["a CUDA launch", "ns", "added, ns", "bytes"],
        [
            [name, f"{ns[name]:.0f}", f"{ns[name] - ns['untraced']:.0f}", f"{sizes[name]:.1f}"]
            for name in tracers
        ],
    )


def memory(bench: Bench, program: Path, counts: tuple[int, int]) -> None:
    t = bench.tracers
    peaks = []
    for count in counts:
        recording = t.record(t.output, [program, "timed", str(count)])
        peaks.append((report_of(recording)["peak_kib"] / 1024, peak_mib(recording)))
        require_recorded(t, "empty", count)
        shutil.rmtree(t.output)
    print_table(
        ["CUDA launches", "program, MiB", "any process, MiB"],
        [
            [f"{count / 1e6:g} M", *(f"{peak:.1f}" for peak in each)]
            for count, each in zip(counts, peaks, strict=True)
        ],
    )
    growth = max(after / before for before, after in zip(*peaks, strict=True)) - 1
    bench.target(
        "memory, with 10 x the CUDA launches", "within 10%", f"{growth:+.1%}", growth <= 0.1
    )


def cuda_launches(bench: Bench) -> None:
    t = bench.tracers
    on_gpu = os.environ.get("FURROW_CUDA_PROGRAM")
    program = Path(on_gpu) if on_gpu else t.programs.parent / "tests/simulated/cuda/cuda_program"
    if not program.exists():
        print("CUDA was skipped: CUPTI's headers were not installed at the build.\n")
        return
    tracers: dict[str, Tracer] = {
        "untraced": lambda loop: loop,
        "Furrow": lambda loop: t.record(t.output, loop),
    }
    if on_gpu:
        tracers.update([peer_of(t, program)])
    else:
        print("CUDA runs on a simulated CUPTI, so NVIDIA's part of the cost is missing.\n")
    shutil.rmtree(t.output, ignore_errors=True)
    count = bench.ranges // 100
    compare(bench, program, tracers, count)
    memory(bench, program, (count, 10 * count))
