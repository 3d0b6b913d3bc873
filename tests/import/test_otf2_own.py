"""Furrow's own OTF2 comes back as it was."""

import json
from pathlib import Path

import pytest

import vendors
from harness import need
from mpi import OPEN_MPI

TABLES = ("ranges", "marks", "counters")
UNSAMPLED = ["--no-sampling"]

LIQUID = """
lattice fcc 0.8442
region box block 0 6 0 6 0 16
region liquid block 0 6 0 6 0 9
create_box 1 box
create_atoms 1 region liquid
mass 1 1.0
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
fix 1 all nve
run 40
"""


def open_at_end(trace):
    """Devices' tracks are numbered anew."""
    rows = trace.summary["open_at_end"]
    return sorted((row["domain"], row["name"], row["pid"], row["duration_ns"]) for row in rows)


def back(trace):
    trace.furrow("export", trace.path, "--to=otf2", "-o", "out")
    imported = trace.furrow.open("out")
    for key in (*TABLES, "unfinished", "ranks", "duration_ns"):
        assert imported.summary.get(key) == trace.summary.get(key), key
    assert open_at_end(imported) == open_at_end(trace)
    assert trace.summary["ranges"]
    assert imported.summary["complete"]
    return imported


def diagnose(trace):
    return json.loads(trace.furrow("diagnose", trace.path, "--format=json").stdout)


def mpi_marks(trace):
    marks = trace.select("mark", domain="mpi")
    return sorted((each["rank"], each["name"], sorted(each["args"].items())) for each in marks)


@pytest.mark.parametrize(
    "script",
    [
        "repeat 900 { push a push b mark m pop pop } push '' pop push open",
        "start a start b start c thread { stop 2 start d } stop 1 start e stop 4 stop 3",
        "push a fork { push b pop } thread { push c } pop",
        "push all repeat 300 { thread { push a pop } } pop",
        "push all repeat 300 { fork { push a pop } } pop",
        "push 'a,\"b\"' pop push 'two\nlines' pop push 'f (a.c:1)' pop push '\udcff\udcfe' pop",
    ],
    ids=["nested", "spans", "processes", "short threads", "short processes", "odd names"],
)
def test_roctx(furrow, script):
    back(furrow.play(script))


def test_nvtx(furrow, build):
    program = build("dialects/nvtx.c", *vendors.nvtx())
    back(furrow.record(program, "domains", "counters", "styles", "payloads"))


def test_openmp(furrow, build):
    back(furrow.record(build("crossing.c", "-fopenmp", *build.roctx)))
    trace = furrow.record(build("constructs.c", "-fopenmp"), "worksharing", flags=UNSAMPLED)
    imported = back(trace)
    assert imported.paths() == trace.paths()
    assert diagnose(imported)["efficiency"]["basis"] == diagnose(trace)["efficiency"]["basis"]


def test_devices(furrow, build):
    trace = furrow.record(build.made_up_device, status=-9)
    imported = back(trace)
    for domain in ("kernel", "copy", "alloc", "hip"):
        args = [
            [each.get("args") for each in one.select(domain=domain)] for one in (trace, imported)
        ]
        assert args[0] == args[1] != []


@pytest.mark.parametrize(("program", "ranks"), [("requests.c", 2), ("neighbours.c", 3)])
def test_mpi(furrow, build, program, ranks):
    trace = furrow.record(*OPEN_MPI.launch(ranks), OPEN_MPI.compile(build, f"mpi/{program}"))
    assert mpi_marks(back(trace)) == mpi_marks(trace) != []


def test_lammps_has_the_same_findings(furrow):
    Path("liquid").write_text(LIQUID)
    trace = furrow.record(*OPEN_MPI.launch(2), need("lmp"), "-in", "liquid", flags=UNSAMPLED)
    before, after = diagnose(trace), diagnose(back(trace))
    assert before["job"]["messages"] == after["job"]["messages"]
    assert before["job"]["messages"]["matched"] > 100
    essentials = [
        [(each["kind"], each["ranks"], each["lost_ns"]) for each in one["findings"]]
        for one in (before, after)
    ]
    assert essentials[0] == essentials[1]
