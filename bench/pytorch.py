"""What recording PyTorch costs, beside its own profiler."""

import statistics
from pathlib import Path

from measure import Command, bytes_under, peak_mib, run
from results import Bench, print_table

PYTHON = Path(__file__).parent.parent / ".tools/pytorch/bin/python"
LOOP = Path(__file__).parent / "peers/torch_loop.py"
STEPS = 200


def pytorch(bench: Bench) -> None:
    if not PYTHON.exists():
        print("PyTorch was skipped: `scripts/setup large` installs it.\n")
        return
    trace, json = bench.tracers.scratch / "torch.furrow", bench.tracers.scratch / "torch.json"

    def recorded(command: Command) -> Command:
        return bench.tracers.record(trace, command)

    def take_turns(kind: str, count: int) -> dict[str, list[float]]:
        plain: Command = [PYTHON, LOOP, kind, str(count)]
        ways = {"untraced": plain, "Furrow": recorded(plain), "torch.profiler": [*plain, json]}
        times: dict[str, list[float]] = {name: [] for name in ways}
        for _ in range(bench.rounds):
            for name, command in ways.items():
                times[name].append(float(run(command).output))
        return times

    def over_untraced(times: dict[str, list[float]], name: str) -> float:
        return statistics.median(a - b for a, b in zip(times[name], times["untraced"], strict=True))

    operators, steps = take_turns("operators", 200), take_turns("steps", STEPS)
    step_s = statistics.median(steps["untraced"])
    sizes = {"Furrow": bytes_under(trace), "torch.profiler": json.stat().st_size}
    operator_ns = {name: 1e6 * over_untraced(operators, name) for name in sizes}
    slowing = {name: over_untraced(steps, name) / step_s for name in sizes}
    print_table(
        ["", "ns for an operator", f"a step of {1000 * step_s:.1f} ms", "bytes for a step"],
        [
            [name, f"{operator_ns[name]:.0f}", f"{slowing[name]:+.1%}", f"{size / STEPS:,.0f}"]
            for name, size in sizes.items()
        ],
    )
    share = operator_ns["Furrow"] / operator_ns["torch.profiler"]
    bench.target(
        "an operator, against torch.profiler", "at most 0.2 x", f"{share:.2f} x", share <= 0.2
    )
    slower = slowing["Furrow"]
    bench.target("a transformer's step", "under 2% slower", f"{slower:+.1%}", slower < 0.02)
    smaller = sizes["torch.profiler"] / sizes["Furrow"]
    bench.target("its trace, against the JSON", "at most 1/50", f"1/{smaller:.0f}", smaller >= 50)
    short, long = (peak_mib(recorded([PYTHON, LOOP, "steps", str(n)])) for n in (STEPS, 10 * STEPS))
    bench.target(
        "the largest process, at ten times the steps",
        "flat",
        f"{short:.0f} and {long:.0f} MiB",
        long < 1.05 * short,
    )
