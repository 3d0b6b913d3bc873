"""Who waits for whom in a job that hangs, while it runs and once it is killed."""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from harness import PATIENCE_S, each_compiler, run, wait_until
from mpi import MPICH, OPEN_MPI, each_mpi
from page_data import Page


def status(furrow):
    return json.loads(furrow("status", "trace", "--format=json").stdout)


def kill_launcher(recorder):
    """Open MPI's can deadlock in PMIx, once a rank has died in MPI_Finalize."""
    for children in Path(f"/proc/{recorder}/task").glob("*/children"):  # not the main thread's
        with suppress(OSError):
            for pid in children.read_text().split():
                if Path(f"/proc/{pid}/comm").read_text().startswith("mpirun"):
                    os.kill(int(pid), signal.SIGKILL)


@contextmanager
def running(furrow, *command, flags=()):
    """Ends with a kill -9 of every process that recorded anything."""
    with furrow.start(*command, flags=flags) as recording:
        try:
            assert recording.stdout.readline() == "ready\n"
            yield
        finally:
            for pid in {thread["pid"] for thread in status(furrow)["threads"]}:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            try:
                recording.communicate(timeout=5)
            except subprocess.TimeoutExpired:
                kill_launcher(recording.pid)
                recording.communicate(timeout=PATIENCE_S)


def job(furrow, mpi, ranks, scene, launcher=(), flags=()):
    program = mpi.compile(furrow.build, "mpi/hangs.c", *furrow.build.roctx)
    return running(furrow, *mpi.launch(ranks), *launcher, program, scene, flags=flags)


def settled(furrow):
    """The status, once every wait has had the time to count."""
    wait_until(lambda: status(furrow)["hangs"])
    time.sleep(0.3)
    return status(furrow)


def hangs(furrow, *options):
    findings = json.loads(furrow("diagnose", "trace", "--format=json", *options).stdout)["findings"]
    found = [each for each in findings if each["kind"] in ("deadlock", "left_waiting")]
    assert findings[: len(found)] == found
    return found


def story(finding):
    """With no durations, lines and numbers of communicators."""
    text = " ".join(finding["evidence"])
    return re.sub(r"waited [\d.]+ s| \(hangs.c:\d+\)|(?<=communicator) \d+", "", text).replace(
        "  ", " "
    )


@each_mpi
def test_sends_that_wait_for_each_other(furrow, mpi):
    with job(furrow, mpi, 2, "send_first"):
        live = settled(furrow)
        assert "\nDeadlock\n  Rank 0 has waited" in furrow("status", "trace").stdout
    (finding,) = hangs(furrow)
    assert story(live["hangs"][0]) == story(finding)
    assert story(finding) == (
        "Rank 0 has in MPI_Send @ send_first, in step, for rank 1 to receive tag 3 (1.00 MiB) on "
        "MPI_COMM_WORLD. Rank 1 has in MPI_Send @ send_first, in step, for rank 0 to receive tag 3 "
        "(1.00 MiB) on MPI_COMM_WORLD. They wait for each other in a cycle of 2 ranks: 0 -> 1 -> 0."
    )
    assert (finding["kind"], finding["within"], finding["ranks"]) == ("deadlock", "step", [0, 1])
    line = int(finding["source"].removeprefix("hangs.c:"))
    source = Path(__file__).parent.parent / "programs/mpi/hangs.c"
    assert "MPI_Send(out, kLarge" in source.read_text().split("\n")[line - 1]
    assert "MPI_Sendrecv" in finding["advice"]
    assert live["threads"][0]["pending"] == [
        {"kind": "send", "peer": 1, "tag": 3, "communicator": 0}
    ]
    assert hangs(furrow, "--to-time=1ms") == []


@each_mpi
def test_a_tag_that_nearly_matches(furrow, mpi):
    with job(furrow, mpi, 2, "wrong_tag"):
        settled(furrow)
    (finding,) = hangs(furrow)
    assert finding["where"].startswith("MPI_Waitall @ exchange (hangs.c:")
    assert story(finding) == (
        "Rank 0 has in MPI_Waitall @ exchange, in step, for rank 1 to send tag 7 on "
        "MPI_COMM_WORLD. Rank 1 has in MPI_Barrier @ wrong_tag, in step, for rank 0 to join a "
        "collective on MPI_COMM_WORLD. They wait for each other in a cycle of 2 ranks: "
        "0 -> 1 -> 0. Near miss: rank 0 expects tag 7 from rank 1, and rank 1 sent it tag 8."
    )
    assert "\n1. Deadlock" in furrow("diagnose", "trace").stdout
    assert [stack["who"] for stack in finding["stacks"]] == ["rank 0", "rank 1"]
    assert "exchange" in [frame["function"] for frame in finding["stacks"][0]["frames"]]
    page = Page(furrow("report", "trace", "-o", "-").stdout)
    assert page.overview["diagnosis"]["findings"][0] == finding

    late = f"--from={status(furrow)['duration_ns'] - 1_000_000_000}ns"
    assert [story(each) for each in hangs(furrow, late)] == [story(finding)]
    assert "Rank 1: not read" in story(hangs(furrow, "--rank=0")[0])


def test_a_thread_that_is_yet_to_call_leaves_doubt(furrow):
    with job(furrow, OPEN_MPI, 2, "threaded"):
        (live,) = settled(furrow)["hangs"]
    (finding,) = hangs(furrow)
    assert (finding["kind"], finding["title"]) == ("deadlock", "Likely deadlock")
    assert "ranks 0-1, MPI_THREAD_MULTIPLE" in live["doubt"] == finding["doubt"]


@pytest.mark.parametrize(
    ("scene", "ranks", "told"),
    [
        ("wrong_communicator", 2, "on MPI_COMM_WORLD, and rank 1 sent it on communicator."),
        ("wrong_peer", 3, "rank 0 expects tag 5 from rank 1, and rank 1 sent it to rank 2."),
        ("wrong_collective", 2, "is MPI_Barrier on rank 0, and MPI_Bcast on rank 1."),
        ("half_blocking", 2, "is MPI_Barrier on rank 0, and a non-blocking one on rank 1."),
        ("leaves", 2, "Rank 1 went on to MPI_Finalize"),
        ("any_source", 2, "for any rank to send any tag"),
        ("many_requests", 2, "for rank 1 to send tag 199 on MPI_COMM_WORLD."),
    ],
)
def test_kinds_of_deadlock(furrow, scene, ranks, told):
    with job(furrow, OPEN_MPI, ranks, scene):
        settled(furrow)
    (finding,) = hangs(furrow)
    assert finding["kind"] == "deadlock"
    assert told in story(finding)


@pytest.mark.parametrize(
    ("scene", "ranks", "told"),
    [
        ("busy", 3, "Rank 2: busy or blocked outside MPI after MPI_Barrier, in step."),
        ("buffered", 3, "Rank 2: busy or blocked outside MPI"),
        ("polls", 2, "Rank 1: polling with MPI_Iprobe and getting nothing, in step."),
    ],
)
def test_a_wait_that_could_end_is_no_deadlock(furrow, scene, ranks, told):
    with job(furrow, OPEN_MPI, ranks, scene):
        (live,) = settled(furrow)["hangs"]
    (finding,) = hangs(furrow)
    assert (live["kind"], finding["kind"]) == ("left_waiting", "left_waiting")
    assert finding["ranks"] == [ranks - 1]
    assert told in story(finding)


def test_a_rank_that_died(furrow):
    with job(furrow, OPEN_MPI, 2, "dies", launcher=["--enable-recovery"]):
        settled(furrow)
    (finding,) = hangs(furrow)
    assert (finding["kind"], finding["ranks"]) == ("left_waiting", [1])
    assert "Rank 1: ended early with no MPI_Finalize, outside MPI" in story(finding)


def test_a_healthy_job_that_is_killed_has_no_hang(furrow):
    with job(furrow, MPICH, 2, "healthy"):
        until = time.monotonic() + 1.5
        while time.monotonic() < until:
            assert status(furrow)["hangs"] == []
    assert hangs(furrow) == []


@pytest.mark.parametrize("scene", ["listens", "stopped"])
def test_a_long_call_that_proves_nothing(furrow, scene):
    with job(furrow, OPEN_MPI, 2, scene):
        wait_until(lambda: all(each["quiet_ns"] > 1.2e9 for each in status(furrow)["threads"]))
    assert hangs(furrow) == []


def test_many_ranks_are_told_together_also_by_several_readers(furrow):
    with job(furrow, OPEN_MPI, 8, "send_first"):
        wait_until(lambda: [each["kind"] for each in status(furrow)["hangs"]] == ["deadlock"])
    (finding,) = hangs(furrow)
    assert story(finding) == (
        "Ranks 0-7 have in MPI_Send @ send_first, in step; rank 0, for one, waits for rank 1 to "
        "receive tag 3 (1.00 MiB) on MPI_COMM_WORLD. They wait for each other in a cycle of 8 "
        "ranks: 0 -> 1 -> 2 -> 3 -> 4 -> 5 -> ... -> 0."
    )
    shared = run(*OPEN_MPI.launch(3), furrow.command, "diagnose", "trace", "--format=json")
    assert json.loads(shared.stdout)["findings"][0] == finding


def test_a_hang_outlasts_what_keep_last_deletes(furrow):
    with job(furrow, OPEN_MPI, 2, "send_first", flags=["--keep-last=2s"]):
        wait_until(lambda: "kept_last" in furrow.open().notices)
        time.sleep(1)
    (finding,) = hangs(furrow)
    assert (finding["kind"], "has waited at least" in story(finding)) == ("deadlock", True)


@each_compiler
@pytest.mark.parametrize(("scene", "advice"), [("order", "same order"), ("barrier", "barrier")])
def test_threads_that_wait_for_each_others_locks(furrow, build, family, scene, advice):
    with running(furrow, build("lock_hangs.c", "-fopenmp", family=family), scene):
        settled(furrow)
    (finding,) = hangs(furrow)
    assert (finding["kind"], len(finding["evidence"])) == ("deadlock", 2)
    assert re.match(r"lock wait @ .*lock_hangs.c:21", finding["where"])
    assert re.search(r"lock_hangs.c:16\), which thread \d+ holds", finding["evidence"][0])
    assert advice in finding["advice"]


def test_a_lock_whose_holder_is_busy_is_no_deadlock(furrow, build):
    with running(furrow, build("lock_hangs.c", "-fopenmp"), "busy"):
        wait_until(lambda: all(each["quiet_ns"] > 1.2e9 for each in status(furrow)["threads"]))
    assert hangs(furrow) == []
