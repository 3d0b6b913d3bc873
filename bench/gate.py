"""How often `furrow diff --fail-above 5` is wrong about real programs, over all pairs of runs."""

import itertools
import json
import os
import random
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import Command, run
from mpi_calls import on_ranks
from results import Bench

REPEATS = 5

# A crystal of 16,384 atoms that melts. Two ranks share it, and meet at `cut` along its length.
MELT = """
processors 1 1 2
lattice fcc 0.8442
region all_space block 0 16 0 16 0 16
create_box 1 all_space
create_atoms 1 box
mass 1 1.0
velocity all create 1.44 4711 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
neigh_modify delay 0 every 20 check no
balance 0.9 z ${cut}
fix move all nve
run 500
"""


@dataclass(frozen=True)
class Variant:
    """Its traces go in a folder of this name. A slowed one names the variant that it is held to."""

    name: str
    command: Command
    base: str | None = None


def lammps_variants(folder: Path) -> list[Variant]:
    (folder / "in.melt").write_text(MELT)

    def cut_at(share: float) -> Command:
        return on_ranks(2, ["lmp", "-in", "in.melt", "-log", "none", "-var", "cut", str(share)])

    return [Variant("lammps", cut_at(0.5)), Variant("lammps-lopsided", cut_at(0.625), "lammps")]


def gromacs_variants(folder: Path) -> list[Variant]:
    def water(name: str, edge_nm: float, steps: int) -> Command:
        script = Path(__file__).parent.parent / "scripts/water-box"
        run([script, folder / name, f"{edge_nm:.3f}", str(steps)])
        threads = ["-ntmpi", "1", "-ntomp", "2"]
        return ["gmx", "-nobackup", "mdrun", "-s", f"{name}/water.tpr", *threads]

    return [
        Variant("gromacs", water("plain", 4, 1000)),
        Variant("gromacs-more-steps", water("longer", 4, 1100), "gromacs"),
        Variant("gromacs-more-water", water("larger", 4.175, 1000), "gromacs"),
    ]


def record_in_turns(bench: Bench, variants: list[Variant], folder: Path) -> None:
    """Three runs of each base for one of each slowed variant, spread over the same time."""
    for turn in range(3 * bench.rounds):
        for variant in variants:
            if variant.base is None or turn % 3 == 1:
                trace = folder / variant.name / f"{turn:02}"
                run(bench.tracers.record(trace, variant.command), cwd=folder)


def count_failures(bench: Bench, pairs: Iterable[tuple[Path, ...]]) -> tuple[int, int]:
    """How many of the pairs fail the gate, and how many there are."""
    failures = []
    for pair in pairs:
        diff: Command = [bench.tracers.furrow_command, "diff", *pair, "--fail-above=5"]
        done = subprocess.run([*diff, "--format=json"], capture_output=True, check=False)
        failures.append(not json.loads(done.stdout)["gate"]["passed"])
    return sum(failures), len(failures)


def random_folders(traces: list[Path], folder: Path) -> Iterator[tuple[Path, ...]]:
    """A hundred pairs of folders, with no run on both sides."""
    draw = random.Random(1).sample
    for _ in range(100):
        for at, trace in enumerate(draw(traces, min(2 * REPEATS, len(traces)))):
            shutil.copytree(trace, folder / str(at % 2) / trace.name, copy_function=os.link)
        yield folder / "0", folder / "1"
        shutil.rmtree(folder)


def judge(bench: Bench, variant: Variant, folder: Path) -> None:
    traces = sorted((folder / variant.name).iterdir())
    if variant.base is None:
        failed, pairs = count_failures(bench, itertools.permutations(traces, 2))
        measure = f"false alarms of the gate, `{variant.name}`"
        bench.target(measure, "at most 2 in 100", f"{failed} of {pairs}", 50 * failed <= pairs)
        failed, pairs = count_failures(bench, random_folders(traces, folder / "drawn"))
        measure = f"the same, with {REPEATS} runs on each side"
        bench.target(measure, "at most 2 in 100", f"{failed} of {pairs}", 50 * failed <= pairs)
        return
    bases = sorted((folder / variant.base).iterdir())
    for how, sides in {
        "run against run": list(itertools.product(bases, traces)),
        "folder against folder": [(folder / variant.base, folder / variant.name)],
    }.items():
        failed, pairs = count_failures(bench, sides)
        measure = f"`{variant.name}` fails the gate, {how}"
        bench.target(measure, "always", f"{failed} of {pairs}", failed == pairs)


def gate(bench: Bench) -> None:
    folder = bench.tracers.scratch / "gate"
    folder.mkdir()
    variants = []
    for program, variants_of in (("lmp", lammps_variants), ("gmx", gromacs_variants)):
        if shutil.which(program):
            variants += variants_of(folder)
        else:
            print(f"The gate on `{program}` was skipped: it is not installed.\n")
    record_in_turns(bench, variants, folder)
    for variant in variants:
        judge(bench, variant, folder)
