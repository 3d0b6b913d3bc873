"""The collector dies, alone or with the whole job, and no event is lost."""

import os
import random
import shutil
import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest

from faults import kill_all, programs_own, rounds
from harness import PATIENCE_S, child_named, environment, run, wait_until

SHM = {"FURROW_SHM_DIR": "shm"}


@pytest.fixture(autouse=True)
def _own_shared_memory(furrow):
    Path("shm").mkdir()


def kill_collector(recording):
    collector = child_named(recording.pid, "furrow-collect")
    os.kill(collector, signal.SIGKILL)
    assert "another takes over" in recording.stderr.readline()


@pytest.fixture(scope="module")
def until_killed(build, tmp_path_factory):
    """The program, and its untraced run."""
    program = build("faults/until_killed.c", "-pthread", *build.roctx)
    return program, run(program, input="", cwd=tmp_path_factory.mktemp("untraced"), status=7)


def calls_in(summary):
    """By the sorts of until_killed.c."""
    calls = dict.fromkeys(["first", "second", "thread", "child"], 0)
    for row in summary["ranges"]:
        if row["domain"] == "roctx":
            assert row["depth"] <= (row["name"] in ("first", "second"))
            calls[row["name"].split()[0]] += 2 * row["count"] - row["unfinished"]
    return calls.values()


def interrupt_recovery(furrow, after_s):
    command = [furrow.command, "recover", "trace"]
    with subprocess.Popen(command, env=environment(SHM), stderr=subprocess.DEVNULL) as recovery:
        time.sleep(after_s)
        recovery.kill()


VICTIMS = ["program", "group", "all", "collector", "collector, then all", "all, then recover"]


@pytest.mark.parametrize("seed", rounds(short=18, long=1000))
def test_every_call_that_returned_is_kept(furrow, until_killed, seed):
    chance = random.Random(seed)
    victims = VICTIMS[seed % len(VICTIMS)]
    program, untraced = until_killed
    flags = chance.choice([[], ["--ring-size=32KiB"], ["--clock=system"], ["--keep-last=100s"]])
    with furrow.start(program, flags=["-q", *flags], env=SHM) as recording:
        output = recording.stdout.readline()
        pid = child_named(recording.pid, "until_killed")
        time.sleep(chance.uniform(0, 0.7 if seed % 25 == 24 else 0.04))  # some see a checkpoint
        for _ in range(chance.randint(1, 3) * victims.startswith("collector")):
            kill_collector(recording)
            time.sleep(chance.uniform(0, 0.02))
        if victims == "collector":
            recording.stdin.close()
        elif victims == "program":
            os.kill(pid, signal.SIGKILL)
        elif victims == "group":
            os.killpg(recording.pid, signal.SIGKILL)
        else:
            kill_all(recording, *chance.choice([[pid], []]))
        ending = (recording.wait(PATIENCE_S), output + recording.stdout.read())
        assert programs_own(recording.stderr.read()) == []
    if victims == "collector":
        assert ending == (untraced.returncode, untraced.stdout)
    else:
        assert ending == (-signal.SIGKILL, untraced.stdout[: len(ending[1])])

    if victims.endswith("recover"):
        interrupt_recovery(furrow, chance.uniform(0, 0.03))
    furrow("recover", "trace", env=SHM)  # as a job's epilogue would, needed or not
    wait_until(lambda: not any(Path("shm").iterdir()))

    summary = furrow.open().summarize("--tree")
    assert summary["complete"]
    assert {notice["key"] for notice in summary["notices"]} <= {"recovered"}
    returned = struct.unpack("4Q", Path("progress").read_bytes())
    extra = {kept - calls for kept, calls in zip(calls_in(summary), returned, strict=True)}
    assert extra <= ({0} if victims == "collector" else {0, 1})  # a call under way may be there too


def test_recover_ends_a_removal_that_was_cut_short(furrow):
    furrow("record", "-o", "trace", "--", "true", env=SHM)
    spent, starting = (
        Path(f"shm/furrow-{os.getuid()}-{end}") for end in ("abcdef.spent", "ghijkl")
    )
    for folder in (spent, starting):
        folder.mkdir()
        (folder / "control").touch()
    furrow("recover", "trace", env=SHM)
    assert list(Path("shm").iterdir()) == [starting]


@pytest.mark.parametrize("seed", rounds(short=2, long=100))
def test_kills_while_old_events_are_deleted(furrow, seed):
    chance = random.Random(seed)
    script = furrow.script("push life print repeat 1000000000 { push @new pop }")
    flags = ["-q", "--keep-last=1MB", "--ring-size=128KiB"]
    with furrow.start(*script, flags=flags, env=SHM) as recording:
        recording.stdout.readline()
        parts = Path("trace/0.stream.parts")
        wait_until(lambda: max(map(int, os.listdir(parts))) > 1_000_000)
        for _ in range(3):
            kill_collector(recording)
            time.sleep(chance.uniform(0, 0.05))
        kill_all(recording)
    furrow("recover", "trace", env=SHM)

    summary = furrow.open().summarize("--name=life")
    assert (summary["complete"], summary["ranges"][0]["count"]) == (True, 1)
    numbers = "SELECT substr(name, 6) + 0 AS n FROM ranges WHERE name GLOB 'name *'"
    sql = f"SELECT min(n) > 1, max(n) - min(n) + 1 - count(*) FROM ({numbers})"
    assert furrow("query", "trace", sql, "--format=csv").stdout.split()[-1] == "1,0"


def test_a_successor_stays_paused(furrow):
    with furrow.start(*furrow.script("mark kept print read mark lost"), env=SHM) as recording:
        recording.stdout.readline()
        furrow("pause", "trace", env=SHM)
        kill_collector(recording)
        recording.communicate("\n")
    trace = furrow.open()
    assert ([mark["name"] for mark in trace.select("mark")], trace.notices) == (
        ["kept"],
        {"paused": 1},
    )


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
    assert "solver" in [thread["name"] for thread in trace.select("thread")]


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
