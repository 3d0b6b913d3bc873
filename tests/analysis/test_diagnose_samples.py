"""`furrow diagnose` on the samples of real programs. holdups_test.cpp has the exact values."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from findings import without_contention
from harness import PATIENCE_S, PROGRAMS, need, run, wait_until
from mpi import OPEN_MPI
from page_data import report


def diagnose(furrow, *options):
    return json.loads(furrow("diagnose", "trace", "--format=json", *options).stdout)


def own_findings(diagnosis):
    return without_contention(diagnosis)["findings"]


@pytest.fixture
def holdups(build):
    return build("holdups.c", "-pthread")


@pytest.fixture
def on_one_cpu():
    return [need("taskset"), "-c", str(min(os.sched_getaffinity(0)))]


@pytest.mark.parametrize(
    ("wait", "kind", "function"),
    [
        ("file", "io_wait", "save_to_disk"),
        ("pipe", "io_wait", "read_from_child"),
        ("mutex", "lock_contention", "take_mutex"),
    ],
)
def test_a_planted_wait_is_named_with_its_function_and_time(furrow, holdups, wait, kind, function):
    planted_ns = int(furrow.record(holdups, wait).recording.stdout)
    if planted_ns < 500e6:
        pytest.skip("this file system hardly blocks")
    diagnosis = diagnose(furrow)
    finding = own_findings(diagnosis)[0]
    assert (finding["kind"], finding["function"]) == (kind, function)
    assert finding["function_source"].startswith("holdups.c:")
    assert finding["thread_ns"] == pytest.approx(planted_ns, rel=0.1)
    assert finding["lost_ns"] == pytest.approx(planted_ns, rel=0.1)
    assert report(furrow).overview["diagnosis"] == diagnosis


@pytest.mark.parametrize("case", ["busy_pipe", "helpers"])
def test_waits_that_lose_nothing_are_no_findings_and_the_work_is_named(furrow, holdups, case):
    furrow.record("sh", "-c", '"$0" "$1"; true', holdups, case)
    diagnosis = diagnose(furrow)
    assert own_findings(diagnosis) == []
    hottest = diagnosis["hottest"]
    assert hottest["functions"][0]["function"] == "compute"
    line = int(hottest["lines"][0]["source"].removeprefix("holdups.c:"))
    assert "the hot line" in (PROGRAMS / "holdups.c").read_text().split("\n")[line - 1]
    assert f"by {hottest['samples']} samples" in furrow("diagnose", "trace").stdout


def test_a_core_that_another_process_takes_is_no_fault_of_the_program(furrow, holdups, on_one_cpu):
    with subprocess.Popen([*on_one_cpu, "sh", "-c", "while :; do :; done"]) as busy:
        try:
            furrow.record(*on_one_cpu, holdups, "busy_pipe")
        finally:
            busy.kill()
    finding = diagnose(furrow)["findings"][0]
    assert (finding["kind"], finding["function"]) == ("cpu_contention", None)
    assert "Other processes take" in finding["evidence"][0]


def test_threads_that_outnumber_their_cpus_are_told_so(furrow, holdups, on_one_cpu):
    furrow.record(*on_one_cpu, holdups, "threads")
    findings = diagnose(furrow)["findings"]
    assert {each["kind"] for each in findings} == {"cpu_contention"}
    assert any("Threads outnumber" in sentence for sentence in findings[0]["evidence"])


def test_ranks_on_one_core_get_the_same_answer_from_any_readers(furrow, holdups, on_one_cpu):
    record = [furrow.command, "record", "-o", "trace", "--"]
    run(*OPEN_MPI.launch(2), *record, *on_one_cpu, holdups, "busy_pipe")
    assert len(list(Path("trace").glob("*.stream"))) == 2
    command = [furrow.command, "diagnose", "trace", "--format=json", "--threshold=0"]
    alone = run(*command).stdout
    assert "2 ranks are bound to the same CPU" in json.loads(alone)["findings"][0]["evidence"][0]
    assert run(*OPEN_MPI.launch(2), *command).stdout == alone


def test_a_deadlock_of_mutexes_is_told_with_its_stacks(furrow, holdups):
    with furrow.start(holdups, "deadlock") as recording:
        try:
            wait_until(lambda: "Likely deadlock" in furrow("status", "trace", status=None).stdout)
            assert "  lock_forward (holdups.c:" in furrow("status", "trace").stdout
        finally:
            os.killpg(recording.pid, signal.SIGTERM)
            recording.wait(PATIENCE_S)
    (finding,) = own_findings(diagnose(furrow))
    assert (finding["kind"], finding["function"]) == ("deadlock", "lock_backward")
    stacks = [[frame["function"] for frame in each["frames"]] for each in finding["stacks"]]
    assert stacks[0][stacks[0].index("lock_backward") + 1] == "main"
    assert "lock_forward" in stacks[1]
