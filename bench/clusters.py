"""What reading the trace of a large job costs, on one process and on two."""

import os
import shutil
import statistics
from dataclasses import dataclass
from pathlib import Path

from exporting import FILES, STREAMS, remove
from measure import Command, bytes_under, peak_mib, run
from reading import ONE_CORE
from results import Bench, print_table

RANKS = 4096
RANGES_PER_STEP = 20  # of job_trace.cpp, whose steps last 10 ms
STEPS_PER_S = 100
FEW_FILES: Command = ["prlimit", "--nofile=1024"]

# They keep Open MPI on this machine, and from searching it for networks and GPUs.
LOCAL = (
    "OMPI_MCA_pml=ob1",
    "OMPI_MCA_btl=self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism=none",
    "OMPI_MCA_oob_tcp_if_include=lo",
    "OMPI_MCA_plm=isolated",
    "HWLOC_COMPONENTS=-opencl,-gl,-pci",
)


def two_processes() -> Command | None:
    """Each on one core, since one process alone would use them all."""
    cores, launcher = sorted(os.sched_getaffinity(0)), shutil.which("mpirun.openmpi")
    if len(cores) < 2 or launcher is None:
        return None
    core = f"$((OMPI_COMM_WORLD_RANK == 0 ? {cores[0]} : {cores[1]}))"
    options = ["--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "2"]
    pinned = ["sh", "-c", f'exec taskset --cpu-list {core} "$@"', "sh"]
    return ["env", *LOCAL, launcher, *options, *pinned]


def forget_offsets(trace: Path) -> None:
    """So that the next reading is a first one, which aligns the nodes' clocks."""
    for path in trace.glob(".furrow-offsets*"):
        path.unlink()


@dataclass(frozen=True)
class Reading:
    """On one core."""

    steps: int
    disk_bytes: int
    first_s: float
    later_s: float


def time_summary(bench: Bench, trace: Path, steps: int) -> Reading:
    summary: Command = [bench.tracers.furrow_command, "summary", trace, "--format=json"]
    launches = {"one": ONE_CORE}
    if launch := two_processes():
        launches["two"] = launch
    seconds: dict[tuple[str, str], list[float]] = {}
    answers = set()
    for _ in range(bench.rounds):
        for name, launch in launches.items():
            forget_offsets(trace)
            for turn in ("first", "later"):
                cost = run([*FEW_FILES, *launch, *summary])
                seconds.setdefault((name, turn), []).append(cost.wall_s)
                answers.add(cost.output)
    if len(answers) != 1:
        raise RuntimeError("two processes gave another summary than one")

    first_s, later_s = (statistics.median(seconds["one", turn]) for turn in ("first", "later"))
    for turn in ("first", "later") if steps == steps_of(bench) and "two" in launches else ():
        pairs = zip(seconds["one", turn], seconds["two", turn], strict=True)
        ratio = statistics.median(one / two for one, two in pairs)
        bench.target(
            f"`summary` of {RANKS:,} ranks, {turn} reading: two processes, each on one core",
            "1.7 x one",
            f"{ratio:.2f} x, {statistics.median(seconds['two', turn]):.1f} s",
            ratio >= 1.7,
        )
    return Reading(steps, bytes_under(trace), first_s, later_s)


def steps_of(bench: Bench) -> int:
    return max(bench.ranges // RANKS // RANGES_PER_STEP, 20)


def print_limits(bench: Bench, trace: Path, steps: int) -> None:
    out = bench.tracers.scratch / "export"
    commands = {name: [name] for name in ("summary", "diagnose", "report")}
    commands |= {f"export --to {to}": ["export", "--to", to] for to in STREAMS | FILES}
    rows = []
    for name, words in commands.items():
        command: Command = [*FEW_FILES, bench.tracers.furrow_command, *words, trace, "-o", out]
        try:
            rows.append([f"`{name}`", f"{run(command).wall_s:.1f}", f"{peak_mib(command):.0f}"])
        except RuntimeError as error:
            rows.append([f"`{name}`", "failed", str(error).strip().splitlines()[-1]])
        remove(out)
    ranges = RANKS * steps * RANGES_PER_STEP / 1e6
    print_table([f"{RANKS:,} ranks, {ranges:.0f} M ranges, 1,024 open files", "s", "MiB"], rows)


def print_forecast(short: Reading, long: Reading) -> None:
    """Along the line through both. What does not grow with the run is taken as undivided."""
    ranks, cores = 10_000, 512

    def line(of_short: float, of_long: float, steps: int) -> tuple[float, float]:
        slope = (of_long - of_short) / (long.steps - short.steps)
        return max(of_short - slope * short.steps, 0) * ranks / RANKS, slope * steps * ranks / RANKS

    rows = []
    for minutes in (1, 10, 60):
        steps = minutes * 60 * STEPS_PER_S
        row = [
            f"{minutes} min",
            f"{ranks:,}",
            f"{ranks * steps * RANGES_PER_STEP / 1e9:g} G",
            f"{sum(line(short.disk_bytes, long.disk_bytes, steps)) / 1e9:.1f}",
        ]
        for seconds in ((short.first_s, long.first_s), (short.later_s, long.later_s)):
            fixed, growing = line(*seconds, steps)
            row += [f"{fixed + growing:,.0f}", f"{fixed + growing / cores:.1f}"]
        rows.append(row)
    times = [
        f"{turn} `summary` on {where}, s"
        for turn in ("first", "later")
        for where in ("1 core", f"{cores}")
    ]
    print_table([f"{ranks:,} ranks for", "files", "ranges", "GB", *times], rows)


def clusters(bench: Bench) -> None:
    trace = bench.tracers.scratch / "job.furrow"
    if two_processes() is None:
        print("Two processes were skipped: they need two cores and Open MPI.\n")
    readings = []
    for steps in (steps_of(bench) // 20, steps_of(bench)):
        remove(trace)
        run([bench.tracers.programs / "job_trace", trace, str(RANKS), str(steps)])
        readings.append(time_summary(bench, trace, steps))
        if len(readings) == 1:
            print_limits(bench, trace, steps)

    forget_offsets(trace)
    mib = peak_mib([*FEW_FILES, bench.tracers.furrow_command, "summary", trace])
    bench.target(
        f"`summary` of {RANKS:,} ranks, with 1,024 open files",
        "512 MiB",
        f"{mib:.0f} MiB",
        mib < 512,
    )
    remove(trace)
    print_table(
        [f"{RANKS:,} ranks, M ranges", "MB", "first `summary` on one core, s", "later, s"],
        [
            [
                f"{RANKS * each.steps * RANGES_PER_STEP / 1e6:.0f}",
                f"{each.disk_bytes / 1e6:.0f}",
                f"{each.first_s:.2f}",
                f"{each.later_s:.2f}",
            ]
            for each in readings
        ],
    )
    print_forecast(*readings)
