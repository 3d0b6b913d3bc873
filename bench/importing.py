"""What it costs to import PyTorch's JSON, beside the usual ways to read it."""

import shutil
import statistics
import subprocess
from pathlib import Path

from measure import Command, bytes_under, peak_mib, run
from reading import ONE_CORE
from results import Bench, print_table
from tracers import succeeds

PYTHON = "/usr/bin/python3"
PEER = Path(__file__).parent / "peers/summarize_json.py"
PEERS = {"Python's json and pandas": "pandas", "Holistic Trace Analysis": "hta"}


def generate(bench: Bench, size: int) -> Path:
    path = bench.tracers.scratch / "kineto.json"
    with path.open("wb") as file:
        subprocess.run([bench.tracers.programs / "kineto_file", str(size)], stdout=file, check=True)
    return path


def median_s(bench: Bench, command: Command) -> float:
    return statistics.median(run([*ONE_CORE, *command]).wall_s for _ in range(bench.rounds))


def beside_peers(bench: Bench, size: int) -> None:
    """On a file that they can hold in memory."""
    path = generate(bench, size)
    commands: dict[str, Command] = {
        "furrow summary": [bench.tracers.furrow_command, "summary", path]
    }
    for name, module in PEERS.items():
        if succeeds([PYTHON, "-c", f"import {module}"]):
            commands[name] = [PYTHON, PEER, module, path]
        else:
            print(f"{name} was skipped: it is not installed.\n")
    times = {name: median_s(bench, command) for name, command in commands.items()}
    ratios = {name: seconds / times["furrow summary"] for name, seconds in times.items()}
    print_table(
        [f"from {path.stat().st_size / 1e6:.0f} MB to a summary", "s", "x Furrow", "MiB"],
        [
            [name, f"{times[name]:.2f}", f"{ratios[name]:.1f}", f"{peak_mib(command):.0f}"]
            for name, command in commands.items()
        ],
    )
    for name in PEERS.keys() & ratios.keys():
        bench.target(
            f"JSON to summary, against {name}",
            "10 x as fast",
            f"{ratios[name]:.1f} x",
            ratios[name] >= 10,
        )


def imports(bench: Bench) -> None:
    largest = 50 * bench.ranges
    beside_peers(bench, largest // 10)

    trace = bench.tracers.scratch / "imported.furrow"
    rows, rates, peaks, shares = [], [], [], []
    for size in (largest // 10, largest):
        path = generate(bench, size)
        command: Command = [bench.tracers.furrow_command, "import", path, "-o", trace, "--force"]
        json_bytes = path.stat().st_size
        rates.append(json_bytes / median_s(bench, command) / 1e6)
        peaks.append(peak_mib(command))
        shares.append(json_bytes / bytes_under(trace))
        rows.append(
            [f"{json_bytes / 1e9:.1f} GB", *(f"{x[-1]:.0f}" for x in (rates, peaks, shares))]
        )
        path.unlink()
    shutil.rmtree(trace)
    print_table(["import of", "MB/s on one core", "MiB", "JSON's size over the trace's"], rows)
    bench.target("JSON read, one core", "300 MB/s", f"{min(rates):.0f} MB/s", min(rates) >= 300)
    slowing = rates[0] / rates[1]
    bench.target(
        "time for a byte, at ten times the size", "within 15%", f"{slowing:.2f} x", slowing < 1.15
    )
    bench.target(f"memory for {rows[1][0]}", "under 256 MiB", f"{peaks[1]:.0f} MiB", peaks[1] < 256)
    bench.target("the stored trace", "at most 1/20", f"1/{min(shares):.0f}", min(shares) >= 20)
