"""Looking at a recording and steering it while it runs, and keeping it within bounds."""

import json
import os
import signal
from pathlib import Path

import pytest

from harness import PATIENCE_S, child_named, wait_until
from mpi import OPEN_MPI


def go_on(recording):
    recording.stdin.write("\n")
    recording.stdin.flush()
    recording.stdout.readline()


def status(furrow):
    return json.loads(furrow("status", "trace", "--format=json").stdout)


def test_status_and_summary_of_a_running_program(furrow):
    script = "fork { push gone } push done pop push solve sleep 50 push '<lock>\x1b' print read"
    with furrow.start(*furrow.script(script)) as recording:
        recording.stdout.readline()
        now = status(furrow)
        (thread,) = now["threads"]
        outer, inner = thread["ranges"]
        assert (now["state"], outer["name"], inner["name"]) == ("recording", "solve", "<lock>\x1b")
        assert outer["open_ns"] >= inner["open_ns"] + 50e6
        assert status(furrow)["threads"][0]["ranges"][1]["open_ns"] > inner["open_ns"]
        shown = furrow("status", "trace")
        assert ("\n    <lock>\\x1b  for " in shown.stdout, shown.stderr) == (True, "")

        trace = furrow.open()
        assert (trace.counts["done"], trace.notices) == (1, {"under_way": 1})
        assert trace.summary["complete"] is False
        os.kill(child_named(recording.pid, "play"), signal.SIGKILL)
        recording.wait(PATIENCE_S)
    ended = status(furrow)
    assert (ended["state"], [t["ranges"][-1]["name"] for t in ended["threads"]]) == (
        "ended",
        ["<lock>\x1b", "gone"],
    )


def test_status_finds_the_rank_that_the_others_wait_for(furrow, build):
    program = OPEN_MPI.compile(build, "mpi/stuck.c")
    with furrow.start(*OPEN_MPI.launch(4), program) as recording:
        recording.stdout.readline()
        inside = lambda: [[r["name"] for r in t["ranges"]] for t in status(furrow)["threads"]]  # noqa: E731
        wait_until(lambda: inside().count(["MPI_Barrier"]) == 3)
        *_, first, second = furrow("status", "trace").stdout.split("\n\n")
        Path("go").touch()
        assert recording.wait(PATIENCE_S) == 0
    assert first.startswith("rank 2: stuck ")
    assert "in no range" in first
    assert second.startswith("3 threads of ranks 0-1,3, such as rank 0: stuck ")


@pytest.mark.parametrize("flood", [10, 100_000])
def test_pause_and_resume_from_outside(furrow, flood):
    def phase(name):
        return f"repeat {flood} {{ push work pop }} start span mark {name} print read"

    script = f"""
        push early {phase("a")} pop push kept {phase("b")} pop push lost resume 0 {phase("c")}
        {phase("d")} pop fork {{ mark child }}
    """
    with furrow.start(*furrow.script(script), flags=["--paused"]) as recording:
        recording.stdout.readline()
        for command in ("resume", "pause", "resume"):
            assert furrow(command, "trace").stderr == f"furrow: {command}d trace\n"
            go_on(recording)
        recording.communicate("\n")
    trace = furrow.open()
    assert [mark["name"] for mark in trace.select("mark")] == ["b", "d", "child"]
    assert trace.paths() == {"kept": 1, "kept/work": flood, "work": flood}
    assert (trace.counts["span"], trace.notices) == (2, {"paused": 2 * (flood + 3)})
    assert "is not being recorded" in furrow("pause", "trace", status=1).stderr


def bytes_in(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())


NOISE = "repeat 700000 { push @new pop }"  # these compress poorly


def test_keeping_the_last_bytes(furrow):
    script = f"name-thread solver pop push life start early {NOISE} stop 1 mark last pop"
    trace = furrow.play(script, flags=["--keep-last=1MB", "--ring-size=128KiB", "-q"])
    assert 500_000 < bytes_in("trace") <= 1_000_000
    summary = trace.summarize("--name=life")
    assert (summary["complete"], summary["unfinished"]) == (True, 0)
    assert {notice["key"] for notice in summary["notices"]} == {"kept_last", "unmatched_pop"}
    numbers = "SELECT substr(name, 6) + 0 AS n FROM ranges WHERE name GLOB 'name *'"
    sql = f"SELECT count(*), max(n) - min(n) + 1, max(n) FROM ({numbers})"
    count, span, last = map(
        int, furrow("query", "trace", sql, "--format=csv").stdout.split()[-1].split(",")
    )
    assert (count < 700_000, count, last) == (True, span, 700_000)
    assert "solver" in furrow("query", "trace", "SELECT name FROM threads").stdout

    parts = sorted(Path("trace/0.stream.parts").iterdir())
    parts[len(parts) // 2].unlink()
    assert trace.summarize("--name=life")["complete"] is False
    furrow.play("mark m")
    assert [path.name for path in Path("trace").iterdir()] == ["0.stream"]


def test_keeping_the_last_time_through_a_kill(furrow):
    script = "push life mark first print repeat 1000000 { push step sleep 5 pop }"
    with furrow.start(*furrow.script(script), flags=["--keep-last=1s"]) as recording:
        recording.stdout.readline()
        os.kill(child_named(recording.pid, "furrow-collect"), signal.SIGKILL)
        wait_until(
            lambda: "kept_last" in furrow.open().notices and not furrow.open().select("mark")
        )
        os.kill(child_named(recording.pid, "play"), signal.SIGKILL)
        recording.wait(PATIENCE_S)
    trace = furrow.open()
    (life,) = trace.select(name="life")
    assert life["end_ns"] - life["start_ns"] >= 1e9
    assert (set(trace.paths()), trace.summary["complete"]) == ({"life", "life/step"}, True)


def test_stopping_at_a_size(furrow):
    with furrow.start(
        *furrow.script(f"push life {NOISE} print read mark late pop"),
        flags=["--max-size=1MB", "--ring-size=128KiB"],
    ) as recording:
        recording.stdout.readline()
        assert "--max-size" in furrow("resume", "trace", status=1).stderr
        assert "recording stopped there" in recording.communicate("\n")[1]
    assert 700_000 < bytes_in("trace") <= 1_000_000
    summary = furrow.open().summarize("--name=life", "--name=late")
    assert (summary["complete"], summary["unfinished"], summary["marks"]) == (True, 0, [])


@pytest.mark.parametrize(
    ("flag", "complaint"),
    [
        ("--keep-last=10m", "with its unit"),
        ("--keep-last=5ms", "1s or more"),
        ("--max-size=4kB", "1MB or more"),
        ("--max-size=lots", "not a size"),
    ],
)
def test_wrong_limits(furrow, flag, complaint):
    assert complaint in furrow("record", flag, "--", "true", status=2).stderr
