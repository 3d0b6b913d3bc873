"""Debian's LAMMPS and GROMACS on 4 ranks, in both orders of launcher and recorder."""

import json

import pytest

from harness import TESTS, need, run
from jobs import each_style, record_job
from mpi import OPEN_MPI

LIQUID = """
lattice fcc 0.8442
region box block 0 6 0 6 0 6
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 1.44 1
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
fix 1 all nve
run 20
"""


@pytest.fixture(scope="module")
def water(tmp_path_factory):
    need("gmx")
    folder = tmp_path_factory.mktemp("water")
    run(TESTS.parent / "scripts/water-box", folder, "2.5", "10")
    return folder / "water.tpr"


def check_every_message(furrow, trace, sending_calls):
    assert (trace.summary["complete"], trace.summary["ranks"]) == (True, 4)
    assert [each for each in trace.summary["notices"] if each["severity"] != "info"] == []
    job = json.loads(furrow("diagnose", "trace", "--format=json").stdout)["job"]
    messages = job["messages"]
    sends = sum(trace.counts.get(name, 0) for name in sending_calls)
    assert messages["sent"] == messages["received"] == messages["matched"] == sends > 200
    assert messages["bytes_sent"] == messages["bytes_received"] > 0
    assert messages["out_of_order"] == job["collectives"]["partial"] == 0
    sizes = [flow["args"]["bytes"] for flow in trace.select("flow", domain="mpi")]
    assert (len(sizes), sum(sizes)) == (sends, messages["bytes_sent"])


@each_style
def test_lammps(furrow, style, tmp_path):
    (tmp_path / "liquid").write_text(LIQUID)
    trace = record_job(furrow, style, OPEN_MPI.launch(4), [need("lmp"), "-in", "liquid"])
    assert "on 4 procs for 20 steps with 864 atoms" in trace.recording.stdout
    check_every_message(furrow, trace, ["MPI_Send", "MPI_Sendrecv"])


@each_style
def test_gromacs_with_a_rank_for_pme(furrow, style, water):
    command = [need("gmx_mpi"), "mdrun", "-s", water, "-ntomp", "1", "-npme", "1"]
    trace = record_job(furrow, style, OPEN_MPI.launch(4), command)
    assert "Performance:" in trace.recording.stderr
    check_every_message(furrow, trace, ["MPI_Send", "MPI_Isend", "MPI_Sendrecv"])
