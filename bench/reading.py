"""What reading a trace costs."""

import json
import os
import random
import shutil
import statistics
import subprocess
import time
import urllib.request
from pathlib import Path

from measure import Command, peak_mib, run
from results import Bench, print_table
from tracers import Load

ONE_CORE: Command = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]


def read(bench: Bench) -> None:
    furrow, trace = bench.tracers.furrow_command, bench.tracers.scratch / "read.furrow"
    summary: Command = [furrow, "summary", trace]
    peaks: dict[str, list[float]] = {"collector": [], "summary": []}
    for ranges in (bench.ranges // 10, bench.ranges):
        record = bench.tracers.record(trace, bench.tracers.loop(Load(ranges)))
        for sizes, command in zip(peaks.values(), (record, summary), strict=True):
            sizes.append(peak_mib(command))

    seconds = statistics.median(run([*ONE_CORE, *summary]).wall_s for _ in range(bench.rounds))
    rate = bench.ranges / seconds / 1e6
    bench.target("summary, one core", "50 M ranges/s", f"{rate:.1f} M", rate >= 50)
    for name, (small, large) in peaks.items():
        bench.target(
            f"memory of {name}, {bench.ranges / 1e7:g} M and {bench.ranges / 1e6:g} M",
            "flat, under 128 MiB",
            f"{small:.1f} and {large:.1f} MiB",
            large < 128 and large <= small * 1.1 + 1,
        )


def scale(bench: Bench) -> None:
    """Ten times the ranges should take ten times as long, in the same memory."""
    furrow, trace = bench.tracers.furrow_command, bench.tracers.scratch / "scale.furrow"
    sizes = (bench.ranges, 10 * bench.ranges)
    costs: dict[str, list[tuple[float, float]]] = {}
    for ranges in sizes:
        commands: dict[str, Command] = {
            "record": bench.tracers.record(trace, bench.tracers.loop(Load(ranges))),
            "summary": [furrow, "summary", trace],
            "diagnose": [furrow, "diagnose", trace],
            "report": [furrow, "report", trace, "-o", bench.tracers.scratch / "scale.html"],
        }
        for name, command in commands.items():
            began = time.perf_counter()
            mib = peak_mib(command)
            costs.setdefault(name, []).append(((time.perf_counter() - began) * 1e9 / ranges, mib))
        rows = json.loads(run([*commands["summary"], "--format=json"]).output)["ranges"]
        if (count := sum(row["count"] for row in rows if row["domain"] == "roctx")) != ranges:
            raise RuntimeError(f"Furrow recorded {count} ranges of {ranges}")
    shutil.rmtree(trace)

    for name, ((short_ns, short_mib), (long_ns, long_mib)) in costs.items():
        bench.target(
            f"`{name}` of {sizes[0] / 1e6:,g} M and {sizes[1] / 1e6:,g} M ranges",
            "time linear, memory flat",
            f"{short_ns:.1f} and {long_ns:.1f} ns each, {short_mib:.0f} and {long_mib:.0f} MiB",
            long_ns <= short_ns * 1.25 and long_mib <= short_mib * 1.1 + 1,
        )


def view_delays_ms(furrow: Path, trace: Path, duration_ns: int, threads: int) -> list[float]:
    """Of requests at seeded places, at every zoom from the whole run to a microsecond."""
    places = random.Random(1)
    delays = []
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(
        [furrow, "view", trace], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        assert server.stdout is not None
        page = server.stdout.readline().strip()
        chosen = ",".join(map(str, range(threads)))
        width = duration_ns
        while width >= 1000:
            for _ in range(5):
                start = places.randrange(duration_ns - width + 1)
                query = f"boxes?from={start}&to={start + width}&pixels=2000&threads={chosen}"
                began = time.perf_counter()
                browser.open(page + query).read()
                delays.append((time.perf_counter() - began) * 1e3)
            width //= 2
        server.terminate()
    return delays


def answers_from(bench: Bench, title: str, trace: Path) -> list[list[str]]:
    furrow, page = bench.tracers.furrow_command, bench.tracers.scratch / "report.html"
    commands: dict[str, Command] = {
        "summary": [furrow, "summary", trace],
        "diagnose": [furrow, "diagnose", trace],
        "report": [furrow, "report", trace, "-o", page],
    }
    rounds = [
        {
            name: (run(command).wall_s, run([*ONE_CORE, *command]).wall_s)
            for name, command in commands.items()
        }
        for _ in range(bench.rounds)
    ]
    rows = []
    for name, command in commands.items():
        seconds, alone = (statistics.median(each[name][at] for each in rounds) for at in (0, 1))
        ratio = statistics.median(each[name][0] / each["summary"][0] for each in rounds)
        mib = peak_mib(command)
        rows.append(
            [
                f"`{name}`, {title}",
                f"{seconds:.2f}",
                f"{ratio:.2f}",
                f"{alone / seconds:.2f}",
                f"{mib:.0f}",
            ]
        )
        if name != "summary":
            bench.target(
                f"`{name}`, {title}",
                "3 x summary, 512 MiB",
                f"{ratio:.2f} x, {mib:.0f} MiB",
                ratio <= 3 and mib < 512,
            )

    megabytes = page.stat().st_size / 1e6
    opening: Command = ["node", Path(__file__).parent / "page_timing.mjs", page]
    ms = statistics.median(float(run(opening).output) for _ in range(bench.rounds))
    bench.target(
        "its page",
        "10 MB, usable in 1 s",
        f"{megabytes:.1f} MB, {ms:.0f} ms",
        megabytes < 10 and ms < 1000,
    )

    summary = json.loads(run([*commands["summary"], "--format=json", "--by=thread"]).output)
    threads = len({row["tid"] for row in summary["ranges"]})
    worst = max(view_delays_ms(furrow, trace, summary["duration_ns"], threads))
    bench.target("its slowest pan or zoom in `view`", "100 ms", f"{worst:.0f} ms", worst <= 100)
    return rows


def answers(bench: Bench) -> None:
    tracers, trace = bench.tracers, bench.tracers.scratch / "answers.furrow"
    rows = []
    for title, load in {
        "ROCTx": Load(bench.ranges),
        "OpenMP": Load(bench.ranges, threads=2, program="openmp"),
    }.items():
        run(tracers.record(trace, tracers.loop(load)))
        rows += answers_from(bench, title, trace)
    print_table(
        [
            f"{bench.ranges / 1e6:g} M ranges",
            "s",
            "x summary",
            "times as quick as on one core",
            "MiB",
        ],
        rows,
    )
