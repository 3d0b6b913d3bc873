"""What sampling costs, beside other samplers, and whether it agrees with perf."""

import json
import re
import shutil
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import Command, bytes_under, run
from mpi_calls import LENNARD_JONES
from recording import median_with_interval
from results import Bench, print_table

ROOT = Path(__file__).parent.parent
PEERS = ROOT / ".tools/samplers/bin"
PARANOIA = Path("/proc/sys/kernel/perf_event_paranoid")
RATE = 1000  # for all, where samplers are compared
TIMED: Command = ["time", "--format=%U %S", "--output=cpu"]

NUMPY_SCRIPT = """
import numpy as np
def multiply(a): return (a @ a).trace()
def order(a): return np.sort(a, axis=None)[0]
def transform(a): return np.abs(np.fft.fft2(a)).max()
def count(n): return sum(i * i % 7 for i in range(n))
a = np.random.default_rng(1).random((300, 300))
for _ in range(150):
    multiply(a), order(a), transform(a), count(50_000)
"""


@dataclass(frozen=True)
class Sampled:
    samples: int
    own_cpu_s: float  # of the sampler, up to named stacks
    program_cpu_s: float
    disk_bytes: int


class Lab:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.folder = bench.tracers.scratch / "sampling"
        run([ROOT / "scripts/water-box", self.folder])
        (self.folder / "in.lj").write_text(LENNARD_JONES)
        (self.folder / "script.py").write_text(NUMPY_SCRIPT)
        self.trace = self.folder / "trace"

    @staticmethod
    def gromacs(steps: int = 1000) -> Command:
        return f"gmx -nobackup mdrun -s water.tpr -ntmpi 1 -ntomp 1 -nsteps {steps}".split()

    def programs(self) -> dict[str, Command]:
        return {
            "GROMACS": self.gromacs(),
            "LAMMPS": ["lmp", "-in", "in.lj", "-log", "none"],
            "NumPy": ["env", "OPENBLAS_NUM_THREADS=1", "/usr/bin/python3", "script.py"],
        }

    def record(self, program: Command, *options: str) -> Command:
        """With no events, which the other samplers do not take."""
        return self.bench.tracers.record(self.trace, program, "--trace=user", *options)

    def summary(self) -> Any:
        furrow = self.bench.tracers.furrow_command
        return json.loads(run([furrow, "summary", self.trace, "--format=json"]).output)

    def cpu_s(self, command: Command) -> tuple[float, float]:
        """Of all but the program, which is behind TIMED, and of the program."""
        all_s = run(command, cwd=self.folder).cpu_s
        program_s = sum(map(float, (self.folder / "cpu").read_text().split()))
        return all_s - program_s, program_s

    def furrow(self, program: Command) -> Sampled:
        own_s, program_s = self.cpu_s(self.record([*TIMED, *program], f"--sample-rate={RATE}"))
        samples = self.summary()["sampling"]["samples"]
        return Sampled(samples, own_s, program_s, bytes_under(self.trace))

    def perf(self, program: Command) -> Sampled:
        options = f"-q -N -e task-clock -F {RATE} --call-graph dwarf -o perf.data".split()
        own_s, program_s = self.cpu_s(["perf", "record", *options, *TIMED, *program])
        # With inlined frames it starts addr2line, and is many times slower.
        named = run(["perf", "script", "--no-inline", "-F", "comm,ip,sym"], cwd=self.folder)
        size = (self.folder / "perf.data").stat().st_size
        return Sampled(named.output.count("\n\n"), own_s + named.cpu_s, program_s, size)

    def samply(self, program: Command) -> Sampled:
        options = f"--save-only --unstable-presymbolicate -r {RATE} -o samply.json".split()
        own_s, program_s = self.cpu_s([PEERS / "samply", "record", *options, *TIMED, *program])
        threads = json.loads((self.folder / "samply.json").read_text())["threads"]
        samples = sum(thread["samples"]["length"] for thread in threads)
        size = sum(file.stat().st_size for file in self.folder.glob("samply.*"))
        return Sampled(samples, own_s, program_s, size)

    def py_spy(self, program: Command) -> Sampled:
        options = f"--native --subprocesses -f raw -r {RATE} -o py-spy.txt --".split()
        own_s, program_s = self.cpu_s([PEERS / "py-spy", "record", *options, *TIMED, *program])
        text = (self.folder / "py-spy.txt").read_text()
        samples = sum(int(line.rpartition(" ")[2]) for line in text.splitlines())
        return Sampled(samples, own_s, program_s, len(text))


def default_rate(lab: Lab, name: str, program: Command) -> None:
    changes, own_shares = [], []
    for pair in range(lab.bench.pairs):
        turns = [(), ("--no-sampling",)][:: -1 if pair % 2 else 1]
        got = {options: lab.cpu_s(lab.record([*TIMED, *program], *options)) for options in turns}
        sampled, plain = got[()], got["--no-sampling",]
        changes.append(sum(sampled) / sum(plain) - 1)
        own_shares.append((sampled[0] - plain[0]) / sampled[1])
    lab.bench.target(
        f"{name}'s CPU time, sampled",
        "under 1% more",
        f"{median_with_interval(changes)}; the sampler's own {statistics.median(own_shares):.2%}",
        statistics.median(changes) < 0.01,
    )


def beside_peers(lab: Lab, name: str, program: Command) -> None:
    samplers: dict[str, Callable[[Command], Sampled]] = {"Furrow": lab.furrow}
    for peer, file, way in (
        ("perf", shutil.which("perf"), lab.perf),
        ("samply", shutil.which(PEERS / "samply"), lab.samply),
        ("py-spy", shutil.which(PEERS / "py-spy"), lab.py_spy),
    ):
        if file is None:
            print(f"{peer} was skipped: it is not installed.\n")
        elif peer == "samply" and int(PARANOIA.read_text()) > 1:
            print("samply was skipped: it refuses a kernel.perf_event_paranoid above 1.\n")
        elif peer != "py-spy" or name == "NumPy":
            samplers[peer] = way
    runs: dict[str, list[Sampled]] = {each: [] for each in samplers}
    plain_s = []
    for _ in range(lab.bench.rounds):
        plain_s.append(lab.cpu_s([*TIMED, *program])[1])
        for each, sampler in samplers.items():
            runs[each].append(sampler(program))

    def median(each: str, figure: Callable[[Sampled], float]) -> float:
        return statistics.median(map(figure, runs[each]))

    untraced_s = statistics.median(plain_s)
    us = {each: median(each, lambda got: got.own_cpu_s * 1e6 / got.samples) for each in runs}
    print_table(
        [f"{name}, {RATE} Hz", "samples", "own CPU, us each", "program's CPU", "bytes each"],
        [
            [
                each,
                f"{median(each, lambda got: got.samples):.0f}",
                f"{us[each]:.1f}",
                f"{median(each, lambda got: got.program_cpu_s) / untraced_s - 1:+.1%}",
                f"{median(each, lambda got: got.disk_bytes / got.samples):.1f}",
            ]
            for each in runs
        ],
    )
    if len(us) > 1:
        ratio = us.pop("Furrow") / min(us.values())
        goal = "at most 0.5 x the best peer"
        lab.bench.target(f"a sample of {name}", goal, f"{ratio:.2f} x", ratio <= 0.5)


def against_perf(lab: Lab, name: str, program: Command) -> None:
    """Both sample one run."""
    perf = f"perf record -q -N -e task-clock:u -F {RATE - 3} -o perf.data".split()
    run(lab.record([*perf, *program], f"--sample-rate={RATE}"), cwd=lab.folder)
    report = run(["perf", "report", "-n", "--stdio", "--sort", "sym"], cwd=lab.folder).output
    theirs = {row[1]: int(row[0]) for row in re.findall(r"% +(\d+) +\[\.\] (.*?) *$", report, re.M)}
    summary = lab.summary()
    ours: dict[str, int] = {}
    for row in summary["functions"]:
        if row["layer"] != "marker":
            ours[row["name"]] = ours.get(row["name"], 0) + row["cpu_self_ns"]
    # perf has a row for each address of a stripped function.
    hottest = [function for function in theirs if not function.startswith("0x")][:10]
    worst = max(
        abs(theirs[function] / sum(theirs.values()) - ours.get(function, 0) / sum(ours.values()))
        for function in hottest
    )
    result = f"{worst * 100:.1f} at worst"
    lab.bench.target(f"{name}'s hottest, against perf", "within 2 points", result, worst <= 0.02)
    whole = summary["sampling"]["whole_share"]
    lab.bench.target(f"{name}'s whole stacks", "99%", f"{whole:.2%}", whole >= 0.99)


def long_run(lab: Lab) -> None:
    """Through --pid, which leaves the program out of the peak."""
    peaks, sizes = [], []
    furrow = lab.bench.tracers.furrow_command
    for steps in (1000, 10_000):
        script = '"$@" & time -f %M -o peak "$0" record -q --force -o trace --pid $!; wait'
        run(["sh", "-c", script, furrow, *lab.gromacs(steps)], cwd=lab.folder)
        peaks.append(int((lab.folder / "peak").read_text()) / 1024)
        sizes.append(bytes_under(lab.trace) / lab.summary()["sampling"]["samples"])
    lab.bench.target(
        "memory of sampling, and over 10 x the run",
        "under 128 MiB, flat",
        f"{peaks[0]:.1f} and {peaks[1]:.1f} MiB",
        peaks[1] < 128 and peaks[1] <= 1.1 * peaks[0] + 1,
    )
    lab.bench.target(
        "bytes for a sample, in those runs",
        "at most 16",
        f"{sizes[0]:.1f} and {sizes[1]:.1f}",
        max(sizes) <= 16,
    )


def sampling(bench: Bench) -> None:
    if not (shutil.which("gmx") and shutil.which("lmp")):
        print("Sampling was skipped: GROMACS or LAMMPS is not installed.\n")
        return
    lab = Lab(bench)
    for name, program in lab.programs().items():
        beside_peers(lab, name, program)
        if name == "NumPy":
            continue
        default_rate(lab, name, program)
        if shutil.which("perf"):
            against_perf(lab, name, program)
    long_run(lab)
