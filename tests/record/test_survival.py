"""Whatever dies, and whenever, the trace keeps what it can and the program is not held up."""

import os
import re
import signal
from pathlib import Path

import pytest

from harness import PATIENCE_S, child_named, run, wait_until

SMALL_RING = ["--ring-size", "32KiB"]
FLOOD = "repeat 50000 { push outer push inner pop pop }"


@pytest.mark.parametrize(
    ("ending", "status"),
    [("raise 9", -9), ("raise 11", -11), ("abort", -signal.SIGABRT), ("_exit 5", 5)],
)
def test_sudden_ends(furrow, ending, status):
    trace = furrow.play(f"push done pop push outer start span push inner {ending}", status=status)
    assert trace.outline() == ["done", "outer!", "span!", ".inner!"]
    assert (trace.summary["complete"], trace.summary["unfinished"]) == (True, 3)
    assert "3 unfinished" in trace.recording.stderr


def test_fork_and_exec(furrow):
    trace = furrow.play(
        "push parent fork { push child pop pop } pop push before exec push after pop"
    )
    parent, child, before, after = trace.select()
    assert trace.outline() == ["parent", "child", "before!", "after"]
    assert parent["pid"] == after["pid"] != child["pid"] == child["tid"]
    assert before["end_ns"] <= after["start_ns"]
    assert trace.notices == {}


def test_children_of_a_shell(furrow):
    script = 'for n in 1 2 3 4 5 6 7 8; do "$0" repeat 1000 { push $n pop } & done; wait'
    trace = furrow.record("sh", "-c", script, furrow.build.play)
    assert trace.counts == dict.fromkeys("12345678", 1000)
    assert len({row["pid"] for row in trace.summarize("--by=process")["ranges"]}) == 8


def test_orphans_are_waited_for(furrow):
    trace = furrow.play("spawn { sleep 100 push late pop }", flags=["--linger", "2min"])
    assert (trace.outline(), trace.notices) == (["late"], {})


def test_an_orphan_that_outlives_the_recording_runs_on(furrow):
    script = furrow.script(f"spawn {{ push waiting print read {FLOOD} print naps print }} read")
    with furrow.start(*script, flags=["--linger=0", *SMALL_RING]) as recording:
        recording.stdout.readline()
        os.kill(child_named(recording.pid, "play"), signal.SIGKILL)
        recording.wait(PATIENCE_S)
        recording.stdin.close()
        level, naps = recording.stdout.read().split()
    assert level == "1"
    assert int(naps) < 100  # waiting for a collector until it counts as stalled takes 500
    assert (furrow.open().outline(), furrow.open().notices) == (["waiting!"], {"outlived": 1})


def with_collector_signalled(furrow, first, flags, script, then=None):
    with furrow.start(*furrow.script(f"mark go print read {script}"), flags=flags) as recording:
        recording.stdout.readline()
        collector = child_named(recording.pid, "furrow-collect")
        os.kill(collector, first)
        recording.stdin.close()
        if then:
            then(recording)
            os.kill(collector, signal.SIGCONT)
        assert recording.wait(PATIENCE_S) == 0
        return recording.stdout.read(), recording.stderr.read()


def test_a_full_ring_waits_and_the_wait_is_shown(furrow):
    def let_it_fill(recording):
        status = Path(f"/proc/{child_named(recording.pid, 'play')}/status")
        naps = re.compile(r"^voluntary_ctxt_switches:\s*(\d+)", re.M)
        before = int(naps.search(status.read_text())[1])
        wait_until(lambda: int(naps.search(status.read_text())[1]) > before + 5)

    with_collector_signalled(furrow, signal.SIGSTOP, SMALL_RING, FLOOD, let_it_fill)
    trace = furrow.open()
    assert (trace.counts, trace.notices) == ({"outer": 50_000, "inner": 50_000}, {})
    assert "furrow  waiting for the collector" in furrow("summary", "trace").stdout


def test_dropping_loses_whole_ranges_and_counts_them(furrow):
    flags = ["--on-full=drop", *SMALL_RING]
    script = f"push all {FLOOD} print {FLOOD} pop"
    _, errors = with_collector_signalled(
        furrow, signal.SIGSTOP, flags, script, lambda recording: recording.stdout.readline()
    )
    trace = furrow.open()
    assert sum(trace.counts.values()) + trace.summary["dropped"] == 200_001
    assert (trace.summary["dropped"] > 90_000, trace.summary["unfinished"]) == (True, 0)
    assert set(trace.paths()) <= {"all", "all/outer", "all/outer/inner", "all/inner"}
    assert "dropped because a ring was full" in errors


def test_a_collector_that_keeps_dying_does_not_block_the_program(furrow):
    with furrow.start(
        *furrow.script(f"mark go print read {FLOOD} print"), flags=SMALL_RING
    ) as recording:
        recording.stdout.readline()
        while True:
            os.kill(child_named(recording.pid, "furrow-collect"), signal.SIGKILL)
            if "the trace stops there" in recording.stderr.readline():
                break
        assert recording.communicate("\n")[0] == "0\n"
    assert (recording.returncode, furrow.open().summary["complete"]) == (0, False)


def test_a_thread_that_gets_no_ring_is_counted(furrow):
    trace = furrow.play("no-more-files repeat 5 { push lost pop } print")
    assert (trace.recording.stdout, trace.notices) == ("0\n", {"no_ring": 5})


def test_a_thread_gets_a_ring_once_it_can(furrow):
    trace = furrow.play("no-more-files push lost more-files repeat 50 { push a pop } pop mark m")
    assert (trace.paths(), trace.notices) == ({"a": 50}, {"no_ring": 1})


def test_a_full_disk_ends_the_trace_and_not_the_program(furrow):
    script = furrow.script("repeat 100000 { push @new pop } print")
    limited = ["sh", "-c", 'ulimit -f 128; exec "$@"', "sh", furrow.command]
    done = run(*limited, "record", "-q", "-o", "trace", "--", *script)
    assert done.stdout == "0\n"
    assert "cannot write the trace" in done.stderr
    assert furrow.open().summary["complete"] is False


def test_secrets_stay_out_of_shared_memory(furrow, tmp_path):
    (tmp_path / "shm").mkdir()
    script = furrow.script("mark m print read _exit 0 --token hunter2")
    with furrow.start(*script, env={"FURROW_SHM_DIR": "shm"}) as recording:
        recording.stdout.readline()
        [ring] = (tmp_path / "shm").glob("*/ring.*")
        held = ring.read_bytes()
        recording.communicate()
    assert (b"--token" in held, b"hunter2" in held) == (True, False)


def test_shared_memory_is_private_and_given_back(furrow, tmp_path):
    (tmp_path / "shm").mkdir()
    script = furrow.script("mark m print read")
    with furrow.start(*script, env={"FURROW_SHM_DIR": "shm"}) as recording:
        recording.stdout.readline()
        modes = [path.stat().st_mode & 0o777 for path in (tmp_path / "shm").rglob("*")]
        recording.communicate()
    assert set(modes) == {0o600, 0o700}
    assert list((tmp_path / "shm").iterdir()) == []
