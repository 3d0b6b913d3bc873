"""Measures Furrow beside its peers, and prints the results as Markdown."""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path

from measure import Command, peak_mib, run
from tracers import Load, PerRange, SkippedError, Tracers

PEERS = ("OTF2", "Tracy", "LTTng-UST")
Case = tuple[Callable[[Load], PerRange], Load]


def print_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(3, *map(len, column)) for column in zip(heading, *rows, strict=True)]
    for row in (heading, ["-" * width for width in widths], *rows):
        print("| " + " | ".join(map(str.ljust, row, widths)) + " |")
    print(flush=True)


def print_costs(
    title: str,
    cases: dict[str, Case],
    got: dict[str, PerRange],
    last_heading: str,
    last_column: Callable[[PerRange], str],
) -> None:
    print_table(
        [title, "ranges", "ns", "x floor", "caller's CPU, ns", "other CPU, ns", last_heading],
        [
            [
                name,
                f"{cases[name][1].ranges / 1e6:g} M",
                f"{cost.wall_ns:.1f}",
                f"{cost.wall_ns / got['floor'].wall_ns:.2f}",
                f"{cost.loop_cpu_ns:.1f}",
                f"{cost.other_cpu_ns:.1f}",
                last_column(cost),
            ]
            for name, cost in got.items()
        ],
    )


@dataclass
class Bench:
    tracers: Tracers
    ranges: int
    rounds: int
    pairs: int
    targets: list[list[str]] = field(default_factory=list)

    def target(self, measure: str, goal: str, result: str, met: bool) -> None:
        self.targets.append([measure, goal, result, "met" if met else "MISSED"])

    def medians(self, cases: dict[str, Case]) -> dict[str, PerRange]:
        """Takes turns, so that a slow spell of the machine falls on all alike."""
        samples: dict[str, list[PerRange]] = {name: [] for name in cases}
        for _ in range(self.rounds):
            for name in list(samples):
                tracer, load = cases[name]
                try:
                    samples[name].append(tracer(load))
                except SkippedError as reason:
                    print(f"{name} was skipped: {reason}.\n")
                    del samples[name]
        return {
            name: PerRange(*(statistics.median(x) for x in zip(*map(astuple, runs), strict=True)))
            for name, runs in samples.items()
        }

    def record(self) -> None:
        t = self.tracers
        full, tenth = Load(self.ranges), Load(self.ranges // 10)
        cases: dict[str, Case] = {
            "floor": (t.floor, full),
            "Furrow": (t.furrow, full),
            "Furrow, 2 threads": (t.furrow, Load(self.ranges, threads=2)),
            "OTF2": (t.otf2, tenth),
            "Tracy": (t.tracy, tenth),
            "LTTng-UST": (t.lttng, tenth),
            "two empty calls": (t.empty, Load(self.ranges * 4)),
            "Furrow, nobody listening": (t.idle, Load(self.ranges * 4)),
        }
        got = self.medians(cases)
        floor, furrow = got["floor"], got["Furrow"]
        print_costs("push + pop", cases, got, "bytes", lambda cost: f"{cost.disk_bytes:.2f}")
        ratio = furrow.wall_ns / floor.wall_ns
        self.target("push + pop, recorded", "at most 1.4 x floor", f"{ratio:.2f} x", ratio <= 1.4)
        for peer in (name for name in PEERS if name in got):
            ratio = furrow.wall_ns / got[peer].wall_ns
            self.target(f"the same, against {peer}", "below 1 x", f"{ratio:.2f} x", ratio < 1)
        change = got["Furrow, 2 threads"].loop_cpu_ns / furrow.loop_cpu_ns - 1
        self.target("CPU per range, 2 threads", "within 15%", f"{change:+.1%}", abs(change) <= 0.15)
        ratio = got["Furrow, nobody listening"].wall_ns / got["two empty calls"].wall_ns
        self.target("nobody listening", "at most 1.5 x empty calls", f"{ratio:.2f} x", ratio <= 1.5)
        size = furrow.disk_bytes
        self.target("bytes per range", "at most 4", f"{size:.2f}", size <= 4)

    def names(self) -> None:
        t = self.tracers
        tracers = {"floor": t.floor, "Furrow": t.furrow, "OTF2": t.otf2, "Tracy": t.tracy}
        tracers["LTTng-UST"] = t.lttng
        rows = []
        for title, load in {
            "47 to 61 bytes": Load(self.ranges // 20, names="long"),
            "copied into one buffer": Load(self.ranges // 20, names="reused"),
            "each one new": Load(self.ranges // 100, names="unique"),
        }.items():
            got = self.medians({name: (tracer, load) for name, tracer in tracers.items()})
            rows.append([title, *(f"{got[n].wall_ns:.1f}" if n in got else "-" for n in tracers)])
        print_table(["ns, with names that are", *tracers], rows)

    def dialects(self) -> None:
        t, half = self.tracers, self.ranges // 2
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
        cases[tracy] = (t.tracy, Load(self.ranges // 10, program="tracy"))
        cases[idle] = (t.idle, Load(self.ranges * 10, program="native"))
        got = self.medians(cases)
        print_costs("begin + end", cases, got, "bytes", lambda cost: f"{cost.disk_bytes:.2f}")
        for name, (_, goal) in goals.items():
            if name in got:
                ratio = got[name].wall_ns / got["floor"].wall_ns
                self.target(name, f"at most {goal} x floor", f"{ratio:.2f} x", ratio <= goal)
        if tracy in got:
            ratio = got["native back end"].wall_ns / got[tracy].wall_ns
            self.target(f"the same, against {tracy}", "at most 1 x", f"{ratio:.2f} x", ratio <= 1)
        self.target(idle, "under 1 ns", f"{got[idle].wall_ns:.2f} ns", got[idle].wall_ns < 1)

    def selection(self) -> None:
        choices = ("--exclude=*", "--paused", "--delay=1h", "--capture=never")
        ranges, furrow = self.ranges // 5, self.tracers.furrow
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
            if got := self.medians(cases):
                rows.append([title, *(f"{cost.wall_ns:.1f}" for cost in got.values())])
                worst = max(worst, *(got[c].wall_ns / got["recorded"].wall_ns for c in choices))
        flags = [f"`{choice}`" for choice in choices]
        print_table(["ns", "recorded", "recorded with `--include=*`", *flags], rows)
        self.target(
            "a range that is left out, at worst", "below 1 x recorded", f"{worst:.2f} x", worst < 1
        )

    def tools(self) -> None:
        cases: dict[str, Case] = {"floor": (self.tracers.floor, Load(self.ranges))}
        kinds = {"empty callback": 0, "1 MiB buffer": 1 << 20, "4 KiB buffer": 4 << 10}
        for kind, size in kinds.items():
            for threads, suffix in ((1, ""), (2, ", 2 threads")):
                load = Load(self.ranges // 2, threads, buffer_bytes=size)
                cases[kind + suffix] = (self.tracers.tool, load)
        got = self.medians(cases)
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
            self.target(f"tool, {kind}", f"at most {goal} x floor", f"{ratio:.2f} x", ratio <= goal)
            change = got[f"{kind}, 2 threads"].loop_cpu_ns / got[kind].loop_cpu_ns - 1
            self.target(
                "its CPU per range, 2 threads", "within 25%", f"{change:+.1%}", abs(change) <= 0.25
            )

    def read(self) -> None:
        furrow, trace = self.tracers.furrow_command, self.tracers.scratch / "read.furrow"
        summary: Command = [furrow, "summary", trace]
        # To /dev/null: this measures the exporter, and not the disk.
        export: Command = [furrow, "export", trace, "--to=perfetto", "-o", os.devnull]
        peaks: dict[str, list[float]] = {"collector": [], "summary": [], "Perfetto export": []}
        for ranges in (self.ranges // 10, self.ranges):
            record = self.tracers.record(trace, self.tracers.loop(Load(ranges)))
            for sizes, command in zip(peaks.values(), (record, summary, export), strict=True):
                sizes.append(peak_mib(command))

        for name, command, goal in (("summary", summary, 50), ("Perfetto export", export, 5)):
            seconds = statistics.median(run(command).wall_s for _ in range(self.rounds))
            rate = self.ranges / seconds / 1e6
            self.target(f"{name}, one core", f"{goal} M ranges/s", f"{rate:.1f} M", rate >= goal)
        for name, (small, large) in peaks.items():
            self.target(
                f"memory of {name}, {self.ranges / 1e7:g} M and {self.ranges / 1e6:g} M",
                "flat, under 128 MiB",
                f"{small:.1f} and {large:.1f} MiB",
                large < 128 and large <= small * 1.1 + 1,
            )

    def start(self) -> None:
        trace = self.tracers.scratch / "true.furrow"
        command: Command = [
            self.tracers.furrow_command,
            "record",
            "--force",
            "-o",
            trace,
            "--",
            "true",
        ]
        ms = statistics.median(run(command).wall_s for _ in range(10 * self.rounds)) * 1e3
        self.target("`furrow record -- true`", "under 20 ms", f"{ms:.1f} ms", ms < 20)

    def gromacs(self) -> None:
        folder = self.tracers.scratch / "water"
        run([Path(__file__).parent.parent / "scripts/water-box", folder])
        mdrun = ["gmx", "-nobackup", "mdrun", "-s", "water.tpr", "-ntmpi", "1", "-ntomp", "2"]
        commands: list[Command] = [
            ["env", "LD_PRELOAD=libomp.so.5", *mdrun],
            self.tracers.record(folder / "trace", mdrun),
        ]
        changes = []
        for pair in range(self.pairs):
            order = (0, 1) if pair % 2 == 0 else (1, 0)
            seconds = {which: run(commands[which], cwd=folder).wall_s for which in order}
            changes.append(seconds[1] / seconds[0] - 1)

        resample = random.Random(1).choices
        medians = sorted(statistics.median(resample(changes, k=self.pairs)) for _ in range(2000))
        change = statistics.median(changes)
        summary = run([self.tracers.furrow_command, "summary", folder / "trace", "--format=json"])
        ranges = sum(row["count"] for row in json.loads(summary.output)["ranges"])
        self.target(
            f"`gmx mdrun`, {ranges:,} ranges, {self.pairs} pairs",
            "under 2% slower",
            f"{change:+.1%} (95%: {medians[50]:+.1%} to {medians[-51]:+.1%})",
            change < 0.02,
        )


PARTS = {
    part.__name__: part
    for part in (
        Bench.record,
        Bench.names,
        Bench.dialects,
        Bench.selection,
        Bench.tools,
        Bench.read,
        Bench.start,
        Bench.gromacs,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a build of the bench preset")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--ranges", type=int, default=100_000_000)
    parser.add_argument("--rounds", type=int, default=5, help="runs that each median is taken of")
    parser.add_argument("--pairs", type=int, default=30, help="pairs of GROMACS runs")
    options = parser.parse_args()

    build = options.build.resolve()
    with tempfile.TemporaryDirectory(dir=build) as scratch:
        bench = Bench(Tracers(build, Path(scratch)), options.ranges, options.rounds, options.pairs)
        for name in options.only:
            print(f"measuring: {name}", file=sys.stderr)
            PARTS[name](bench)
    print_table(["measure", "target", "result", "verdict"], bench.targets)


if __name__ == "__main__":
    main()
