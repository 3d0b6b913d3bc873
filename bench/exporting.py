"""What each export costs."""

import os
import shutil
import statistics
from pathlib import Path

from measure import Command, bytes_under, peak_mib, run
from reading import ONE_CORE
from results import Bench, print_table
from tracers import Load

# In millions of ranges a second. Those that are one stream go to /dev/null, which measures the
# exporter and not the disk.
STREAMS = {"perfetto": 5, "jsonl": 5, "csv": 5, "json": 5, "folded": 5}
FILES = {"otf2": 5, "parquet": 5, "sqlite": 1}


def remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    path.unlink(missing_ok=True)


def exports(bench: Bench) -> None:
    tracers = bench.tracers
    sizes = (bench.ranges // 10, bench.ranges)
    traces = [tracers.scratch / f"{size}.furrow" for size in sizes]
    for size, trace in zip(sizes, traces, strict=True):
        run(tracers.record(trace, tracers.loop(Load(size))))

    rows = []
    for name, goal in (STREAMS | FILES).items():
        out = tracers.scratch / "export"
        options: Command = ["--to", name, "-o", out if name in FILES else os.devnull]
        small: Command = [tracers.furrow_command, "export", traces[0], *options]
        large: Command = [tracers.furrow_command, "export", traces[1], *options]
        timed: Command = [*ONE_CORE, *small]
        rate = sizes[0] / statistics.median(run(timed).wall_s for _ in range(bench.rounds)) / 1e6
        size = bytes_under(out) if out.is_dir() else out.stat().st_size if out.exists() else 0
        peaks = [peak_mib(command) for command in (small, large)]
        remove(out)
        rows.append(
            [
                name,
                f"{rate:.1f}",
                f"{size / sizes[0]:.1f}" if size else "",
                *(f"{peak:.1f}" for peak in peaks),
            ]
        )
        bench.target(
            f"export to {name}",
            f"{goal} M ranges/s, memory flat",
            f"{rate:.1f} M, {peaks[0]:.0f} and {peaks[1]:.0f} MiB",
            rate >= goal and peaks[1] <= peaks[0] * 1.1 + 1,
        )
    memory = [f"MiB at {size / 1e6:g} M" for size in sizes]
    print_table(["export", "M ranges/s on one core", "bytes per range", *memory], rows)
