"""What recording costs a program that starts many short processes."""

import json
import statistics

from measure import Command, run
from results import Bench, print_table

PROCESSES = 2000


def shell_loop(*commands: str) -> Command:
    rounds = PROCESSES // len(commands)
    body = "; ".join(commands)
    return ["sh", "-c", f"n=0; while [ $n -lt {rounds} ]; do {body}; n=$((n + 1)); done >/dev/null"]


def compare(bench: Bench, name: str, command: Command, ranges: int, most: float) -> list[str]:
    """Beside the floor of any tracer that is preloaded: a library that does nothing."""
    tracers = bench.tracers
    trace = tracers.scratch / "processes.furrow"
    empty = ["env", f"LD_PRELOAD={tracers.programs / 'empty.so'}", *command]
    rounds = [
        [run(each).wall_s for each in (command, empty, tracers.record(trace, command))]
        for _ in range(2 * bench.rounds)
    ]
    plain_s, floor_s, traced_s = (statistics.median(row[at] for row in rounds) for at in range(3))

    summary, diagnosis = (
        json.loads(run([tracers.furrow_command, reader, trace, "--format=json"]).output)
        for reader in ("summary", "diagnose")
    )
    recorded = sum(row["count"] for row in summary["ranges"] if row["domain"] != "furrow")
    if recorded != ranges or not summary["complete"]:
        raise RuntimeError(f"Furrow recorded {recorded} ranges of {ranges}")

    ratio = traced_s / plain_s
    bench.target(name, f"at most {most:g} x untraced", f"{ratio:.2f} x", ratio <= most)
    return [
        name,
        f"{plain_s / PROCESSES * 1e6:.0f}",
        f"{floor_s / plain_s:.2f}",
        f"{ratio:.2f}",
        f"{(traced_s - plain_s) / PROCESSES * 1e6:.0f}",
        f"{diagnosis['overhead']['recording_ns'] / PROCESSES / 1e3:.0f}",
    ]


def processes(bench: Bench) -> None:
    forks: Command = [bench.tracers.programs / "fork_loop", str(PROCESSES)]
    tools = shell_loop("date", "ls /", "cat /etc/passwd", "grep root /etc/passwd")
    print_table(
        [
            "for each process",
            "untraced, us",
            "empty library, x",
            "Furrow, x",
            "us more",
            "estimate",
        ],
        [
            compare(bench, "a fork for each request", forks, 2 * PROCESSES, 2),
            compare(bench, "a shell loop of `date`, `ls`, `cat`, `grep`", tools, 0, 1.15),
            compare(bench, "a shell loop of `/bin/true`", shell_loop("/bin/true"), 0, 1.15),
        ],
    )
