"""`furrow diagnose` on MPI jobs. unit/job_findings_test.cpp has the exact values."""

import json
from pathlib import Path

import pytest

from harness import run
from mpi import MPICH, OPEN_MPI

CALLS = {
    "late_sender": "MPI_Recv",
    "late_receiver": "MPI_Ssend",
    "wait_at_collective": "MPI_Allreduce",
}


def diagnose(furrow, *options):
    return json.loads(furrow("diagnose", "trace", "--format=json", *options).stdout)


def faults(build, mpi, *flags):
    return mpi.compile(build, "mpi/faults.c", *flags, *build.roctx)


def record_on_each_rank(furrow, *command, flags=()):
    record = [furrow.command, "record", "-o", "trace", *flags, "--"]
    return run(*OPEN_MPI.launch(4), *record, *command)


@pytest.mark.parametrize(
    ("kind", "mpi"),
    [("late_sender", MPICH), ("late_receiver", OPEN_MPI), ("wait_at_collective", OPEN_MPI)],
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
    assert efficiency["load_balance"] < 0.7
    messages = diagnosis["job"]["messages"]
    assert messages["matched"] == (0 if kind == "wait_at_collective" else 15)
    assert (messages["unmatched"], messages["out_of_order"]) == (0, 0)
    assert messages["bytes_sent"] == messages["bytes_received"] == 8 * messages["matched"]
    assert "where   solve, in step, on rank 2\n" in furrow("diagnose", "trace").stdout
    assert diagnose(furrow, "--domain=mpi")["findings"][0] == finding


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
    diagnosis = json.loads(alone)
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
    assert all(each["ranks"] != [2] for each in json.loads(alone)["findings"])
