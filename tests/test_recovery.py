"""The collector dies, alone or with the whole job, and no event is lost."""

import os
import random
import shutil
import signal
import struct
import time
from pathlib import Path

import pytest

from faults import rounds
from harness import PATIENCE_S, child_named, is_gone, wait_until

SHM = {"FURROW_SHM_DIR": "shm"}


@pytest.fixture(autouse=True)
def _own_shared_memory():
    Path("shm").mkdir()


def kill_all(recording, *first):
    """As a scheduler does: nothing of the job runs on."""
    pids = [*first, child_named(recording.pid, "furrow-collect")]
    os.kill(recording.pid, signal.SIGSTOP)  # or it would start another collector
    for pid in pids:
        os.kill(pid, signal.SIGKILL)
    os.killpg(recording.pid, signal.SIGKILL)
    recording.wait(PATIENCE_S)
    wait_until(lambda: all(map(is_gone, pids)))


def kill_collector(recording):
    collector = child_named(recording.pid, "furrow-collect")
    os.kill(collector, signal.SIGKILL)
    assert "another takes over" in recording.stderr.readline()


@pytest.mark.parametrize("seed", rounds(short=20, long=1000))
def test_every_call_that_returned_is_kept(furrow, build, seed):
    chance = random.Random(seed)
    victims = ["program", "group", "all", "collector", "collector, then all"][seed % 5]
    program = build("until_killed.c", "-pthread", *build.roctx)
    flags = chance.choice([[], ["--ring-size=32KiB"], ["--clock=system"]])
    with furrow.start(program, flags=flags, env=SHM) as recording:
        pid = int(recording.stdout.readline())
        time.sleep(chance.uniform(0, 0.04))
        if victims.startswith("collector"):
            kill_collector(recording)
            time.sleep(chance.uniform(0, 0.02))
        if victims.endswith("all"):
            kill_all(recording, *chance.choice([[pid], []]))
            furrow("recover", "trace", env=SHM)
        else:
            (
                os.killpg(recording.pid, signal.SIGKILL)
                if victims == "group"
                else os.kill(pid, signal.SIGKILL)
            )
        assert recording.wait(PATIENCE_S) == -signal.SIGKILL
    wait_until(lambda: not any(Path("shm").iterdir()))

    summary = furrow.open().summarize("--by=thread", "--tree")
    assert (summary["complete"], summary["dropped"]) == (True, 0)
    for tid, returned in struct.iter_unpack("QQ", Path("progress").read_bytes()):
        life, *rows = (r for r in summary["ranges"] if r["tid"] == tid and r["domain"] == "roctx")
        assert (life["name"], life["count"], life["unfinished"]) == ("life", 1, 1)
        paths = [(row["name"], row["depth"]) for row in rows]
        assert paths == [("outer", 1), ("inner", 2)][: len(rows)]
        recorded = sum(2 * row["count"] - row["unfinished"] for row in rows)
        assert recorded - returned in (0, 1)  # the call under way may have got there too


BEFORE = """
    name-thread solver push all start span repeat 3000 { push @new pop } fork { push child pop }
    pause self push hidden resume self push inner
"""
AFTER = "pop pop stop 1 repeat 3000 { push known pop } thread { push other pop } mark done pop"


@pytest.mark.parametrize("has_snapshot", [False, True])
def test_a_successor_knows_what_was_open(furrow, has_snapshot):
    script = f"{BEFORE} push known pop print read {AFTER} print"
    expected = furrow.play(script, input="\n")
    outline, notices, output = expected.outline(), expected.notices, expected.recording.stdout
    with furrow.start(*furrow.script(script), env=SHM) as recording:
        printed = recording.stdout.readline()
        if has_snapshot:
            furrow("status", "trace", env=SHM)
        for _ in range(2):
            kill_collector(recording)
            wait_until(lambda: child_named(recording.pid, "furrow-collect"))
        printed += recording.communicate("\n")[0]
    trace = furrow.open()
    assert (recording.returncode, printed) == (0, output)
    assert (trace.outline(), trace.notices) == (outline, notices)
    assert trace.select("thread")[0]["name"] == "solver"


def test_device_work_in_flight_is_recovered(furrow, bed):
    def work(trace):
        return {
            (r["domain"], r["name"]): r["count"]
            for r in trace.summary["ranges"]
            if r["domain"] in ("kernel", "copy", "alloc")
        }

    command = [bed.hip_program, "work", "300"]
    expected = work(furrow.record(*command, env=bed.env()))
    with furrow.start(
        "sh", "-c", 'echo; "$@"; read -r _', "sh", *command, env=bed.env() | SHM
    ) as recording:
        recording.stdout.readline()
        for _ in range(4):
            furrow("status", "trace", env=SHM)
            kill_collector(recording)
        recording.communicate("\n")
    assert work(furrow.open()) == expected


@pytest.fixture
def killed(furrow):
    with furrow.start(*furrow.script("push done pop push stuck print read"), env=SHM) as recording:
        recording.stdout.readline()
        assert "still running" in furrow("recover", "trace", env=SHM, status=1).stderr
        kill_all(recording)


@pytest.mark.usefixtures("killed")
def test_the_user_is_led_to_recover(furrow):
    assert "`furrow recover trace` completes it" in furrow("summary", "trace", env=SHM).stderr
    assert f"furrow recover {Path.cwd()}/trace" in furrow("doctor", env=SHM).stdout
    assert "FURROW_SHM_DIR" in furrow("recover", "trace", status=1).stderr

    Path("trace").rename("moved")
    killed_at_ns = time.monotonic_ns()
    assert "recovered 1 stream" in furrow("recover", "moved", env=SHM).stderr
    trace = furrow.open("moved")
    assert (trace.outline(), trace.notices) == (["done", "stuck!"], {"recovered": 1})
    assert trace.select(name="stuck")[0]["end_ns"] < killed_at_ns
    assert list(Path("shm").iterdir()) == []
    assert "nothing to recover" in furrow("recover", "moved", env=SHM).stderr


@pytest.mark.usefixtures("killed")
def test_another_trace_is_not_taken_for_it(furrow):
    furrow.play("push other pop")
    assert "nothing to recover" in furrow("recover", "trace", env=SHM).stderr
    assert furrow.open().outline() == ["other"]
    assert "rm -r" in furrow("doctor", env=SHM).stdout


def test_without_the_rings_only_the_last_moment_is_lost(furrow):
    with furrow.start(*furrow.script("push early pop print read"), env=SHM) as recording:
        recording.stdout.readline()
        wait_until(lambda: furrow.open().outline() == ["early"])  # nobody asks for a flush
        kill_all(recording)
    shutil.rmtree("shm")
    assert "last second" in furrow("recover", "trace", env=SHM, status=1).stderr
    trace = furrow.open()
    assert (trace.outline(), trace.summary["complete"]) == (["early"], False)
