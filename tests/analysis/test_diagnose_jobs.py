"""`furrow diagnose` on MPI jobs. job_findings_test.cpp has the exact values."""

import json
import os
from pathlib import Path

import pytest

from findings import without_contention
from harness import need, run
from mpi import MPICH, OPEN_MPI
from page_data import report

CALLS = {
    "late_sender": "MPI_Recv",
    "late_receiver": "MPI_Ssend",
    "wait_at_collective": "MPI_Allreduce",
    "rank_imbalance": "MPI_Ssend",
}

# Atoms fill the first rank's half of the box, and a sixth of the other's.
HALF_FULL = """
lattice fcc 0.8442
region box block 0 10 0 10 0 24
region liquid block 0 10 0 10 0 14
create_box 1 box
create_atoms 1 region liquid
mass 1 1.0
velocity all create 1.44 1
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
fix 1 all nve
run 150
"""


def diagnose(furrow, *options):
    return without_contention(
        json.loads(furrow("diagnose", "trace", "--format=json", *options).stdout)
    )


def faults(build, mpi, *flags):
    return mpi.compile(build, "mpi/faults.c", *flags, *build.roctx)


def record_on_each_rank(furrow, *command, flags=()):
    record = [furrow.command, "record", "-o", "trace", *flags, "--"]
    return run(*OPEN_MPI.launch(4), *record, *command)


@pytest.mark.parametrize(
    ("kind", "mpi"),
    [
        ("late_sender", MPICH),
        ("late_receiver", OPEN_MPI),
        ("wait_at_collective", OPEN_MPI),
        ("rank_imbalance", OPEN_MPI),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_planted_fault_comes_first_with_its_rank_range_and_size(furrow, build, kind, mpi):
    planted_ns = int(furrow.record(*mpi.launch(4), faults(build, mpi), kind).recording.stdout)
    diagnosis = diagnose(furrow)
    finding = diagnosis["findings"][0]
    assert (finding["kind"], finding["ranks"], finding["waits_in"]) == (kind, [2], CALLS[kind])
    assert (finding["where"], finding["within"]) == ("solve", "step")
    assert finding["lost_ns"] == pytest.approx(planted_ns, rel=0.1)
    efficiency = diagnosis["efficiency"]
    assert (efficiency["basis"], efficiency["ranks"], efficiency["threads"]) == ("ranks", 4, 4)
    assert efficiency["load_balance" if kind == "rank_imbalance" else "communication"] < 0.7
    messages = diagnosis["job"]["messages"]
    assert messages["matched"] == (0 if kind == "wait_at_collective" else 15)
    assert (messages["unmatched"], messages["out_of_order"]) == (0, 0)
    assert messages["bytes_sent"] == messages["bytes_received"] == 8 * messages["matched"]
    assert "where   solve, in step, on rank 2\n" in furrow("diagnose", "trace").stdout
    assert diagnose(furrow, "--domain=mpi")["findings"][0] == finding


def test_lammps_with_most_atoms_on_one_rank_is_told_to_balance(furrow):
    Path("half_full").write_text(HALF_FULL)
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        pytest.skip("needs two CPUs")
    pin = f'exec taskset -c $((OMPI_COMM_WORLD_RANK ? {cores[1]} : {cores[0]})) "$@"'
    keep_core = ["env", "OMPI_MCA_mpi_yield_when_idle=0"]
    command = ["sh", "-c", pin, "sh", *keep_core, need("lmp"), "-in", "half_full"]
    furrow.record(*OPEN_MPI.launch(2), *command)
    findings = diagnose(furrow)["findings"]
    finding = next(each for each in findings if each["kind"] == "rank_imbalance")
    assert finding["function"].endswith("PairLJCut::compute")
    assert finding["ranks"] == [0]
    assert finding["evidence"][0].startswith("Rank 0 has more work")
    assert finding["advice"].startswith("Balance the work")
    assert "before MPI" not in json.dumps(finding)
    assert diagnose(furrow, "--exclude=absent")["findings"] == findings


def test_a_rank_that_is_filtered_out_is_not_judged(furrow, build):
    furrow.record(*OPEN_MPI.launch(4), faults(build, OPEN_MPI), "rank_imbalance")
    diagnosis = diagnose(furrow, "--rank=1")
    assert (diagnosis["findings"], diagnosis["efficiency"]["ranks"]) == ([], 1)
    verdict = diagnose(furrow, "--rank=1", "--threshold=100")["verdict"]
    assert verdict["title"] == "Nothing could be judged"
    assert "ranks 0, 2-3 of 4, which --rank 1 leaves out" in diagnosis["unjudged"][0]
    assert without_contention(report(furrow, "--rank=1").overview["diagnosis"]) == diagnosis
    assert diagnose(furrow, "--rank=1-2")["findings"][0]["ranks"] == [2]
    refusal = furrow("diagnose", "trace", "--rank=7", "--thread=*", status=1).stderr
    assert "no thread matches --rank 7; the trace has ranks 0-3" in refusal


@pytest.mark.parametrize("kind", ["late_sender", "wait_at_collective"])
def test_its_mended_twin_has_no_finding(furrow, build, kind):
    furrow.record(*OPEN_MPI.launch(4), faults(build, OPEN_MPI), kind, "mended")
    diagnosis = diagnose(furrow)
    assert diagnosis["findings"] == []
    assert diagnosis["efficiency"]["parallel"] > 0.85
    assert diagnosis["job"]["unfinished_ranks"] == diagnosis["job"]["missing_ranks"] == []


def test_a_hybrid_job_gets_the_same_answer_from_any_number_of_readers(furrow, build):
    record_on_each_rank(furrow, faults(build, OPEN_MPI, "-fopenmp"), "late_sender")
    alone = furrow("diagnose", "trace", "--format=json", "--threshold=0").stdout
    diagnosis = without_contention(json.loads(alone))
    finding = diagnosis["findings"][0]
    assert (finding["kind"], finding["ranks"], finding["within"]) == ("late_sender", [2], "solve")
    assert finding["where"].startswith("parallel @ work")
    efficiency = diagnosis["efficiency"]
    assert (efficiency["ranks"], efficiency["threads"]) == (4, 8)
    assert efficiency["parallel"] == pytest.approx(
        efficiency["process"]["parallel"] * efficiency["thread"]["parallel"], abs=1e-5
    )
    assert "  MPI, on 4 ranks\n" in furrow("diagnose", "trace").stdout

    command = [furrow.command, "diagnose", "trace", "--format=json", "--threshold=0"]
    assert run(*OPEN_MPI.launch(3), *command).stdout == alone

    streams = sorted(Path("trace").glob("*.stream"))
    streams[2].unlink()
    streams[3].write_bytes(streams[3].read_bytes()[:-10])
    alone = run(*command).stdout
    assert json.loads(alone)["job"]["missing_ranks"] == [2]
    assert run(*MPICH.launch(4), *command).stdout == alone
    assert all(each["ranks"] != [2] for each in without_contention(json.loads(alone))["findings"])
