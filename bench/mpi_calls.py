"""What recording costs a program on Open MPI, beside EZTrace."""

import json
import shutil
from collections.abc import Callable
from functools import partial

from measure import Command, bytes_under, run
from recording import compare_runs
from results import Bench, Case, print_costs
from tracers import Load, PerRange, Tracers

# The benchmark that comes with LAMMPS: 32,000 atoms of a Lennard-Jones liquid.
LENNARD_JONES = """
lattice fcc 0.8442
region box block 0 20 0 20 0 20
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 1.44 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
neigh_modify delay 0 every 20 check no
fix 1 all nve
run 500
"""

Tracer = Callable[[Tracers, int, Load], PerRange]


def on_ranks(ranks: int, command: Command) -> Command:
    """Through shared memory alone."""
    settings = {"pml": "ob1", "btl": "self,vader", "plm": "isolated", "oob_tcp_if_include": "lo"}
    launcher = ["mpirun.openmpi", "--allow-run-as-root", "--use-hwthread-cpus", "-n", str(ranks)]
    return ["env", *(f"OMPI_MCA_{k}={v}" for k, v in settings.items()), *launcher, *command]


def untraced(t: Tracers, ranks: int, load: Load) -> PerRange:
    return t.per_range(run(on_ranks(ranks, t.loop(load))))


def recorded(t: Tracers, ranks: int, load: Load) -> PerRange:
    cost = run(t.record(t.output, on_ranks(ranks, t.loop(load))))
    summary = json.loads(run([t.furrow_command, "summary", t.output, "--format=json"]).output)
    calls = sum(row["count"] for row in summary["ranges"] if row["domain"] == "mpi")
    if calls < load.ranges or not summary["complete"]:
        raise RuntimeError(f"Furrow recorded {calls} calls of {load.ranges}")
    return t.per_range(cost)


def on_eztrace(t: Tracers, ranks: int, load: Load) -> PerRange:
    cost = run(on_ranks(ranks, t.under_eztrace("openmpi", t.loop(load))), cwd=t.output)
    if bytes_under(t.output) < load.ranges:
        raise RuntimeError("EZTrace did not record the calls")
    return t.per_range(cost)


def mpi_calls(bench: Bench) -> None:
    t, calls = bench.tracers, bench.ranges // 25
    patterns = {
        "to itself": (1, Load(calls, program="mpi")),
        "to itself, `MPI_THREAD_MULTIPLE`": (1, Load(calls, names="threaded", program="mpi")),
        "ping-pong": (2, Load(calls, program="mpi")),
    }
    tracers: dict[str, Tracer] = {"untraced": untraced, "Furrow": recorded, "EZTrace": on_eztrace}
    cases: dict[str, Case] = {"floor": (t.floor, Load(bench.ranges // 5))}
    for pattern, (ranks, load) in patterns.items():
        for name, tracer in tracers.items():
            if name != "EZTrace" or pattern == "ping-pong":
                cases[f"{pattern}, {name}"] = (partial(tracer, t, ranks), load)
    got = bench.medians(cases)
    print_costs("a call of MPI", cases, got, "bytes", lambda cost: f"{cost.disk_bytes:.2f}")

    def added_ns(pattern: str, name: str) -> float:
        return got[f"{pattern}, {name}"].wall_ns - got[f"{pattern}, untraced"].wall_ns

    for pattern in (each for each in patterns if f"{each}, Furrow" in got):
        ratio = added_ns(pattern, "Furrow") / got["floor"].wall_ns
        measure = f"added to a call of MPI, {pattern}"
        bench.target(measure, "at most 3 x floor", f"{ratio:.2f} x", ratio <= 3)
    if "ping-pong, EZTrace" in got:
        ratio = added_ns("ping-pong", "Furrow") / added_ns("ping-pong", "EZTrace")
        bench.target("the same, against EZTrace", "below 1 x", f"{ratio:.2f} x", ratio < 1)


def lammps(bench: Bench) -> None:
    if not shutil.which("lmp"):
        print("LAMMPS was skipped: it is not installed.\n")
        return
    folder = bench.tracers.scratch / "liquid"
    folder.mkdir()
    (folder / "in.lj").write_text(LENNARD_JONES)
    job = on_ranks(2, ["lmp", "-in", "in.lj", "-log", "none"])
    compare_runs(bench, "LAMMPS on 2 ranks", folder, job, job)
