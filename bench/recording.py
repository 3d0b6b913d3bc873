"""What recording costs the traced program."""

import json
import random
import statistics
from dataclasses import replace
from pathlib import Path

from measure import Command, run
from results import Bench, Case, print_costs, print_table
from tracers import Load

PEERS = ("OTF2", "Tracy", "LTTng-UST")


def record(bench: Bench) -> None:
    t = bench.tracers
    full, tenth = Load(bench.ranges), Load(bench.ranges // 10)
    cases: dict[str, Case] = {
        "floor": (t.floor, full),
        "Furrow": (t.furrow, full),
        "Furrow, 2 threads": (t.furrow, Load(bench.ranges, threads=2)),
        "OTF2": (t.otf2, tenth),
        "Tracy": (t.tracy, tenth),
        "LTTng-UST": (t.lttng, tenth),
        "two empty calls": (t.empty, Load(bench.ranges * 4)),
        "Furrow, nobody listening": (t.idle, Load(bench.ranges * 4)),
    }
    got = bench.medians(cases)
    floor, furrow = got["floor"], got["Furrow"]
    print_costs("push + pop", cases, got, "bytes", lambda cost: f"{cost.disk_bytes:.2f}")
    ratio = furrow.wall_ns / floor.wall_ns
    bench.target("push + pop, recorded", "at most 1.4 x floor", f"{ratio:.2f} x", ratio <= 1.4)
    for peer in (name for name in PEERS if name in got):
        ratio = furrow.wall_ns / got[peer].wall_ns
        bench.target(f"the same, against {peer}", "below 1 x", f"{ratio:.2f} x", ratio < 1)
    change = got["Furrow, 2 threads"].loop_cpu_ns / furrow.loop_cpu_ns - 1
    bench.target("CPU per range, 2 threads", "within 15%", f"{change:+.1%}", abs(change) <= 0.15)
    ratio = got["Furrow, nobody listening"].wall_ns / got["two empty calls"].wall_ns
    bench.target("nobody listening", "at most 1.5 x empty calls", f"{ratio:.2f} x", ratio <= 1.5)
    size = furrow.disk_bytes
    bench.target("bytes per range", "at most 4", f"{size:.2f}", size <= 4)


def names(bench: Bench) -> None:
    t = bench.tracers
    tracers = {"floor": t.floor, "Furrow": t.furrow, "OTF2": t.otf2, "Tracy": t.tracy}
    tracers["LTTng-UST"] = t.lttng
    rows = []
    for title, load in {
        "47 to 61 bytes": Load(bench.ranges // 20, names="long"),
        "copied into one buffer": Load(bench.ranges // 20, names="reused"),
        "each one new": Load(bench.ranges // 100, names="unique"),
    }.items():
        got = bench.medians({name: (tracer, load) for name, tracer in tracers.items()})
        rows.append([title, *(f"{got[n].wall_ns:.1f}" if n in got else "-" for n in tracers)])
    print_table(["ns, with names that are", *tracers], rows)


def dialects(bench: Bench) -> None:
    t, half = bench.tracers, bench.ranges // 2
    goals = {
        "nvtxRangePushA": ("nvtx", 1.5),
        "nvtxRangePushEx, coloured": ("coloured_nvtx", 1.5),
        "__itt_task_begin": ("itt", 1.5),
        "native back end": ("native", 1.15),
    }
    cases: dict[str, Case] = {"floor": (t.floor, Load(half))}
    for name, (program, _) in goals.items():
        cases[name] = (t.furrow, Load(half, program=program))
    tracy, idle = "Tracy's static zones", "native, nobody listening"
    cases[tracy] = (t.tracy, Load(bench.ranges // 10, program="tracy"))
    cases[idle] = (t.idle, Load(bench.ranges * 10, program="native"))
    got = bench.medians(cases)
    print_costs("begin + end", cases, got, "bytes", lambda cost: f"{cost.disk_bytes:.2f}")
    for name, (_, goal) in goals.items():
        if name in got:
            ratio = got[name].wall_ns / got["floor"].wall_ns
            bench.target(name, f"at most {goal} x floor", f"{ratio:.2f} x", ratio <= goal)
    if tracy in got:
        ratio = got["native back end"].wall_ns / got[tracy].wall_ns
        bench.target(f"the same, against {tracy}", "at most 1 x", f"{ratio:.2f} x", ratio <= 1)
    bench.target(idle, "under 1 ns", f"{got[idle].wall_ns:.2f} ns", got[idle].wall_ns < 1)


def empty_regions(bench: Bench, threads: int) -> list[str]:
    t, load = bench.tracers, Load(bench.ranges // 10, threads, program="openmp")
    trace, loop = t.scratch / "openmp.furrow", t.loop(load)
    commands = (["env", "LD_PRELOAD=libomp.so.5", *loop], t.record(trace, loop))
    rounds: list[list[float]] = []
    for _ in range(bench.rounds):
        reports = [json.loads(run(command).output) for command in commands]
        floor = t.floor(Load(load.ranges)).wall_ns
        rounds.append([floor, *(each["wall_ns"] / each["regions"] for each in reports)])
    floor, untraced, recorded = (statistics.median(each) for each in zip(*rounds, strict=True))
    # The leader's ranges: the region, its task and, in a team, the barrier and the wait there.
    added = (recorded - untraced) / (2 if threads == 1 else 4)
    times = (f"{ns:.0f}" for ns in (untraced, recorded, added))
    return [str(threads), *times, f"{added / floor:.1f}"]


def openmp(bench: Bench) -> None:
    """Empty parallel regions on LLVM's runtime, where nothing hides the cost of recording."""
    print_table(
        [
            "threads in an empty region",
            "ns, untraced",
            "ns, recorded",
            "added to a range",
            "x floor",
        ],
        [empty_regions(bench, threads) for threads in (1, 2)],
    )


def selection(bench: Bench) -> None:
    choices = ("--exclude=*", "--paused", "--delay=1h", "--capture=never")
    ranges, furrow = bench.ranges // 5, bench.tracers.furrow
    rows, worst = [], 0.0
    for title, program in {
        "ROCTx": "range",
        "NVTX": "coloured_nvtx",
        "ITT": "itt",
        "native": "native",
    }.items():
        plain = Load(ranges, program=program)
        cases: dict[str, Case] = {
            "recorded": (furrow, plain),
            "kept": (furrow, replace(plain, selection=("--include=*",))),
        }
        for choice in choices:
            cases[choice] = (furrow, replace(plain, selection=(choice,), is_left_out=True))
        if got := bench.medians(cases):
            rows.append([title, *(f"{cost.wall_ns:.1f}" for cost in got.values())])
            worst = max(worst, *(got[c].wall_ns / got["recorded"].wall_ns for c in choices))
    flags = [f"`{choice}`" for choice in choices]
    print_table(["ns", "recorded", "recorded with `--include=*`", *flags], rows)
    bench.target(
        "a range that is left out, at worst", "below 1 x recorded", f"{worst:.2f} x", worst < 1
    )


def tools(bench: Bench) -> None:
    cases: dict[str, Case] = {"floor": (bench.tracers.floor, Load(bench.ranges))}
    kinds = {"empty callback": 0, "1 MiB buffer": 1 << 20, "4 KiB buffer": 4 << 10}
    for kind, size in kinds.items():
        for threads, suffix in ((1, ""), (2, ", 2 threads")):
            load = Load(bench.ranges // 2, threads, buffer_bytes=size)
            cases[kind + suffix] = (bench.tracers.tool, load)
    got = bench.medians(cases)
    print_costs(
        "push + pop, one tool",
        cases,
        got,
        "allocations",
        lambda cost: f"{cost.allocations_in_all:.0f}",
    )
    for kind, size in kinds.items():
        goal = 2.5 if size else 1
        ratio = got[kind].wall_ns / got["floor"].wall_ns
        bench.target(f"tool, {kind}", f"at most {goal} x floor", f"{ratio:.2f} x", ratio <= goal)
        change = got[f"{kind}, 2 threads"].loop_cpu_ns / got[kind].loop_cpu_ns - 1
        bench.target(
            "its CPU per range, 2 threads", "within 25%", f"{change:+.1%}", abs(change) <= 0.25
        )


def start(bench: Bench) -> None:
    trace = bench.tracers.scratch / "true.furrow"
    command: Command = [
        bench.tracers.furrow_command,
        "record",
        "--force",
        "-o",
        trace,
        "--",
        "true",
    ]
    ms = statistics.median(run(command).wall_s for _ in range(10 * bench.rounds)) * 1e3
    bench.target("`furrow record -- true`", "under 20 ms", f"{ms:.1f} ms", ms < 20)


def gromacs(bench: Bench) -> None:
    folder = bench.tracers.scratch / "water"
    run([Path(__file__).parent.parent / "scripts/water-box", folder])
    mdrun = ["gmx", "-nobackup", "mdrun", "-s", "water.tpr", "-ntmpi", "1", "-ntomp", "2"]
    compare_runs(bench, "`gmx mdrun`", folder, ["env", "LD_PRELOAD=libomp.so.5", *mdrun], mdrun)


def compare_runs(bench: Bench, name: str, folder: Path, plain: Command, traced: Command) -> None:
    """The wall time of a whole application, in pairs of runs that take turns to go first."""
    commands = [plain, bench.tracers.record(folder / "trace", traced)]
    changes = []
    for pair in range(bench.pairs):
        order = (0, 1) if pair % 2 == 0 else (1, 0)
        seconds = {which: run(commands[which], cwd=folder).wall_s for which in order}
        changes.append(seconds[1] / seconds[0] - 1)

    resample = random.Random(1).choices
    medians = sorted(statistics.median(resample(changes, k=bench.pairs)) for _ in range(2000))
    change = statistics.median(changes)
    summary = run([bench.tracers.furrow_command, "summary", folder / "trace", "--format=json"])
    ranges = sum(row["count"] for row in json.loads(summary.output)["ranges"])
    bench.target(
        f"{name}, {ranges:,} ranges, {bench.pairs} pairs",
        "under 2% slower",
        f"{change:+.1%} (95%: {medians[50]:+.1%} to {medians[-51]:+.1%})",
        change < 0.02,
    )
