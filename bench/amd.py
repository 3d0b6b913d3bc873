"""What recording costs a program on AMD's runtimes, which run on the tests' simulated driver."""

import json
import shutil
from functools import partial
from pathlib import Path

from measure import Command, bytes_under, peak_mib, run
from results import Bench, Case, print_costs, print_table
from tracers import Load, PerRange, Tracers

CALLS = {"hsa": "hsa_agent_get_info", "hip": "hipDeviceGetAttribute"}
KERNELS = Path(__file__).parent.parent / "tests/simulated/amd/programs/kernels.hip"


def on_simulated_gpu(t: Tracers, command: Command) -> Command:
    driver, kernels = t.programs.parent / "tests/simulated/amd", t.scratch / "kernels.hsaco"
    return ["env", f"LD_LIBRARY_PATH={driver}", f"KERNELS={kernels}", *command]


def require_recorded(t: Tracers, name: str, at_least: int) -> None:
    summary = json.loads(run([t.furrow_command, "summary", t.output, "--format=json"]).output)
    recorded = sum(row["count"] for row in summary["ranges"] if name in row["name"])
    if recorded < at_least or not summary["complete"]:
        raise RuntimeError(f"Furrow recorded {name} {recorded} times of {at_least}")


def call_untraced(t: Tracers, load: Load) -> PerRange:
    return t.per_range(run(on_simulated_gpu(t, t.loop(load))))


def call_recorded(t: Tracers, load: Load) -> PerRange:
    cost = run(on_simulated_gpu(t, t.record(t.output, t.loop(load))))
    require_recorded(t, CALLS[load.program], json.loads(cost.output)["ranges"])
    return t.per_range(cost)


def gpu_calls(bench: Bench) -> None:
    t = bench.tracers
    cases: dict[str, Case] = {"floor": (t.floor, Load(bench.ranges // 5))}
    for api, call in CALLS.items():
        load = Load(bench.ranges // 5, program=api)
        cases[f"`{call}`, untraced"] = (partial(call_untraced, t), load)
        cases[f"`{call}`, recorded"] = (partial(call_recorded, t), load)
    got = bench.medians(cases)
    print_costs("a call", cases, got, "bytes", lambda cost: f"{cost.disk_bytes:.2f}")
    for call in CALLS.values():
        if recorded := got.get(f"`{call}`, recorded"):
            ratio = (recorded.wall_ns - got[f"`{call}`, untraced"].wall_ns) / got["floor"].wall_ns
            bench.target(
                f"added to `{call}`", "at most 2.5 x floor", f"{ratio:.2f} x", ratio <= 2.5
            )


def dispatches(bench: Bench) -> None:
    t = bench.tracers
    program = t.programs / "dispatch_loop"
    if not program.exists() or not shutil.which("hipcc"):
        print("Dispatches were skipped: ROCm was not installed when the benchmark was built.\n")
        return
    alone = ["--offload-arch=gfx90a", "--cuda-device-only", "--no-gpu-bundle-output"]
    run(
        ["hipcc", *alone, "-c", KERNELS, "-o", t.scratch / "kernels.hsaco"], {"HIP_PLATFORM": "amd"}
    )

    few, many = bench.ranges // 100, bench.ranges // 10
    rows, peaks, allocations = [], [], []
    for count in (few, many):
        loop: Command = [program, str(count)]
        untraced = json.loads(run(on_simulated_gpu(t, loop)).output)
        recording = on_simulated_gpu(t, t.record(t.output, loop))
        recorded = json.loads(run(recording).output)
        require_recorded(t, "physics::scale", count)
        allocations.append(recorded["allocations"] / recorded["dispatches"])
        peaks.append((recorded["peak_kib"] / 1024, peak_mib(recording)))
        rows.append(
            [
                f"{count / 1e6:g} M",
                *(f"{each['wall_ns'] / each['dispatches']:.0f}" for each in (untraced, recorded)),
                str(recorded["allocations"]),
                *(f"{peak:.1f}" for peak in peaks[-1]),
                f"{bytes_under(t.output) / count:.1f}",
            ]
        )
        shutil.rmtree(t.output)
    times, memory = ["ns, untraced", "ns, recorded"], ["program, MiB", "any process, MiB"]
    print_table(["dispatches", *times, "allocations", *memory, "bytes"], rows)
    each = allocations[-1]
    bench.target("allocations and new signals per dispatch", "none", f"{each:.2g}", each == 0)
    growth = max(after / before for before, after in zip(*peaks, strict=True)) - 1
    bench.target("memory, with 10 x the dispatches", "within 10%", f"{growth:+.1%}", growth <= 0.1)
