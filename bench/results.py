"""What the parts of the benchmark share: its settings, its medians and its tables."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, field

from tracers import Load, PerRange, SkippedError, Tracers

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
