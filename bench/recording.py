"""What recording costs the traced program."""

import json
import random
import shutil
import statistics
from dataclasses import replace
from pathlib import Path

from measure import Command, bytes_under, run
from results import Bench, Case, print_costs, print_table
from tracers import EZTRACE, Load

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


def empty_regions(bench: Bench, runtime: str, threads: int) -> list[str]:
    t, load = bench.tracers, Load(bench.ranges // 10, threads, program="openmp")
    preload: Command = ["env", "LD_PRELOAD=libomp.so.5"] if runtime == "libomp" else []

    def per_region(command: Command, cwd: Path | None = None) -> float:
        report = json.loads(run(command, cwd=cwd).output)
        return float(report["wall_ns"] / report["regions"])

    def on_eztrace() -> float:
        """It has two modules for OpenMP; this is the one for libgomp. It gets a shorter loop,
        since it slows down in a long one."""
        short = replace(load, ranges=load.ranges // 100)
        ns = per_region(t.under_eztrace("openmp", t.loop(short)), t.output)
        if bytes_under(t.output) < short.ranges:
            raise RuntimeError("EZTrace did not record the regions")
        shutil.rmtree(t.output)
        return ns

    has_peer = runtime == "libgomp" and EZTRACE.exists()
    rounds = [
        (
            t.floor(Load(load.ranges)).wall_ns,
            per_region([*preload, *t.loop(load)]),
            per_region([*preload, *t.record(t.scratch / "openmp.furrow", t.loop(load))]),
            on_eztrace() if has_peer else 0.0,
        )
        for _ in range(bench.rounds)
    ]
    floor, untraced, recorded, peer = (
        statistics.median(row[at] for row in rounds) for at in range(4)
    )
    # The primary thread's ranges: the region, its task and, in a team, the barrier and its wait.
    added = (recorded - untraced) / (2 if threads == 1 else 4)
    title = f"{runtime}, {threads} thread{'s' * (threads > 1)}"
    ratio = added / floor
    measure = f"added to a range of an empty region, {title}"
    bench.target(measure, "at most 2.5 x floor", f"{ratio:.2f} x", ratio <= 2.5)
    if has_peer:
        share = (recorded - untraced) / (peer - untraced)
        bench.target("the same, against EZTrace", "below 1 x", f"{share:.2f} x", share < 1)
    times = (f"{ns:.0f}" if ns else "" for ns in (untraced, recorded, peer, added))
    return [title, *times, f"{ratio:.1f}"]


def openmp(bench: Bench) -> None:
    """Empty parallel regions, where nothing hides the cost of recording."""
    heading = ["empty region", "ns, untraced", "ns, Furrow", "ns, EZTrace", "added to a range"]
    cases = [(runtime, threads) for runtime in ("libgomp", "libomp") for threads in (1, 2)]
    print_table([*heading, "x floor"], [empty_regions(bench, *case) for case in cases])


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
    compare_runs(bench, "`gmx mdrun`", folder, mdrun, mdrun, cpu_goal=0.01)


def median_with_interval(changes: list[float]) -> str:
    resample = random.Random(1).choices
    medians = sorted(statistics.median(resample(changes, k=len(changes))) for _ in range(2000))
    return f"{statistics.median(changes):+.1%} (95%: {medians[50]:+.1%} to {medians[-51]:+.1%})"


def compare_runs(
    bench: Bench, name: str, folder: Path, plain: Command, traced: Command, cpu_goal: float = 0
) -> None:
    """The wall time of a whole application, in pairs of runs that take turns to go first. With a
    goal for it, also the CPU time of the program without the collector."""
    timer: Command = ["time", "--format=%U %S", "--output=cpu"] if cpu_goal else []
    commands = [[*timer, *plain], bench.tracers.record(folder / "trace", [*timer, *traced])]

    def wall_and_cpu(command: Command) -> tuple[float, float]:
        wall_s = run(command, cwd=folder).wall_s
        return wall_s, sum(map(float, (folder / "cpu").read_text().split())) if cpu_goal else 1

    changes, cpu_changes = [], []
    for pair in range(bench.pairs):
        order = (0, 1) if pair % 2 == 0 else (1, 0)
        seconds = {which: wall_and_cpu(commands[which]) for which in order}
        changes.append(seconds[1][0] / seconds[0][0] - 1)
        cpu_changes.append(seconds[1][1] / seconds[0][1] - 1)

    summary = run([bench.tracers.furrow_command, "summary", folder / "trace", "--format=json"])
    ranges = sum(row["count"] for row in json.loads(summary.output)["ranges"])
    bench.target(
        f"{name}, {ranges:,} ranges, {bench.pairs} pairs",
        "under 2% slower",
        median_with_interval(changes),
        statistics.median(changes) < 0.02,
    )
    if cpu_goal:
        bench.target(
            "CPU time in the program",
            f"under {cpu_goal:.0%} more",
            median_with_interval(cpu_changes),
            statistics.median(cpu_changes) < cpu_goal,
        )
