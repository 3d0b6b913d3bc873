"""`summary` of samples, on made-up traces with exact times. See support/profiles.py."""

import csv
import io
import random
import re
from collections import Counter
from itertools import pairwise

import pytest

from harness import run
from mpi import OPEN_MPI
from profiles import CUT, KERNEL, MS, ON_CPU, Frame, Process, libc, write_trace


def solver():
    app = Process()
    app.run(60, "main", Frame("solve", file="a.c", line=12))
    app.run(20, "main", Frame("solve", file="a.c", line=30), libc("memcpy"))
    app.run(15, "main setup", libc("memcpy"))
    app.add("file", 200, "main", Frame("load", file="a.c", line=7), libc("fread"), libc("read"))
    app.add("ready", 30, "main setup")
    return app.run(3, CUT, "setup").run(1, KERNEL).run(1)


def by_name(summary, field):
    return {row["name"]: row[field] / MS for row in summary["functions"] if row[field]}


def text_of(furrow, *options):
    """With one space between columns."""
    return re.sub(" +", " ", furrow("summary", "trace", *options).stdout)


def test_json_has_functions_threads_and_the_method(furrow):
    summary = write_trace(furrow, solver()).summary
    self_ms = {"solve": 60, "memcpy": 35, "setup": 3, "[kernel]": 1, "[unknown]": 1}
    assert list(by_name(summary, "cpu_self_ns").items()) == list(self_ms.items())
    assert by_name(summary, "cpu_total_ns")["main"] == 95
    assert by_name(summary, "blocked_total_ns") == dict.fromkeys(
        ["main", "load", "fread", "read"], 200
    )
    memcpy = summary["functions"][1]
    assert (memcpy["module"], memcpy["language"]) == ("libc.so.6", "native")
    assert summary["sampling"] == {
        **{"way": "perf events", "ways": ["perf events"], "rate_hz": 1000},
        **{"samples": 102, "with_stack": 100, "cut": 3, "whole_share": 0.97},
    }
    (thread,) = summary["sampled_threads"]
    assert (thread["cpu_ns"], thread["ready_ns"]) == (100 * MS, 30 * MS)
    assert thread["blocked_on"] == {"file": 200 * MS}


def test_text_has_lines_waits_callers_and_callees(furrow):
    write_trace(furrow, solver())
    text = text_of(furrow, "--functions")
    assert "Sampled by perf events at 1000 Hz; 97.0% of the stacks are whole." in text
    assert "60.0 60.0 ms 80.0 80.0 ms app solve\n" in text
    assert "95.0 95.0 ms 200 ms file app main\n" in text
    assert "200 ms file fread a.c:7 load\n" in text
    assert "60.0 60.0 ms a.c:12 solve\n 20.0 20.0 ms a.c:30 solve\n" in text
    assert "20.0 20.0 ms calls libc.so.6 memcpy\n" in text

    text = text_of(furrow, "--callers=mem*")
    assert "20.0 20.0 ms called by app solve\n 15.0 15.0 ms called by app setup\n" in text
    assert text.count("Callers and callees") == 1
    assert "no sampled function matches" in furrow("summary", "trace", "--callers=mem").stderr


def test_waits_and_lines_go_to_a_frame_that_a_reader_knows(furrow):
    script = Frame("product", "a.py", file="a.py", line=4, language="python")
    pool = Frame("recv", "pool.py", file="pool.py", line=9, language="python", layer="system")
    progress = Frame("progress", "libmpi.so", layer="runtime")
    app = Process().run(50, script, "dgemm_")
    app.add("file", 40, "main commit", Frame("", offset=16), libc("fdatasync"))
    app.add("pipe", 30, libc("start_thread"), pool, libc("read"))
    app.add("socket", 20, libc("start_thread"), progress, libc("poll"))
    write_trace(furrow, app)
    text = text_of(furrow, "--functions")
    assert "40.0 ms file fdatasync commit\n" in text
    assert "30.0 ms pipe read pool.py:9 recv\n" in text
    assert "20.0 ms socket poll progress\n" in text
    assert "50.0 ms a.py:4 product\n" in text


def test_the_brief_summary_says_if_many_stacks_are_cut(furrow):
    write_trace(
        furrow, Process().run(44, "main").run(30, CUT, "solve").run(26, "main", CUT, "solve")
    )
    assert "Only 44.0% of the stacks are whole" in text_of(furrow)


def test_a_program_with_no_ranges_gets_a_summary_and_no_advice(furrow):
    write_trace(furrow, solver())
    done = furrow("summary", "trace")
    assert "102 samples from 1 thread" in done.stdout
    assert re.search(r"60\.0 .* solve\n(.*\n)+ *200 ms +file .* load\n", done.stdout)
    assert done.stderr == ""

    write_trace(furrow, Process().run(2, "main"), path="short")
    assert "too short to sample" in furrow("summary", "short").stderr


@pytest.mark.parametrize("seed", range(3))
def test_recursion_counts_once_in_totals_calls_and_the_tree(furrow, seed):
    chance, app = random.Random(seed), Process()
    for _ in range(200):
        stack = [Frame(chance.choice("abcd"), line=chance.randint(1, 2)) for _ in range(8)]
        state = chance.choice([*ON_CPU, "ready", "lock", "pipe"])
        app.add(state, chance.randint(1, 3), *stack[: chance.randint(1, 8)])
    cpu, blocked, calls, paths = Counter(), Counter(), Counter(), Counter()
    for _, _, ms, state, frames in app.samples:
        names = [frame.function for frame in frames]
        if state in ON_CPU:
            cpu.update(dict.fromkeys(names, ms))
            calls.update(dict.fromkeys(pairwise(names), ms))
            paths.update({"".join(names[: end + 1]): ms for end in range(len(names))})
        elif state != "ready":
            blocked.update(dict.fromkeys(names, ms))

    summary = write_trace(furrow, app).summarize("--functions", "--tree")
    assert by_name(summary, "cpu_total_ns") == cpu
    assert by_name(summary, "blocked_total_ns") == blocked
    rows = summary["functions"]
    down = {(r["name"], c["name"]): c["cpu_ns"] / MS for r in rows for c in r["callees"]}
    up = {(c["name"], r["name"]): c["cpu_ns"] / MS for r in rows for c in r["callers"]}
    assert Counter(down) == Counter(up) == calls
    path, found = "", Counter()
    for row in summary["call_tree"]:
        path = path[: row["depth"]] + row["name"]
        assert path not in found
        found[path] = row["cpu_total_ns"] / MS
    assert found == paths


def test_a_stack_may_be_very_deep(furrow):
    write_trace(furrow, Process().add("lock", 100, "main", "down " * 20_000))
    assert "[20000] down\n" in text_of(furrow, "--functions", "--tree")


def test_inside_keeps_only_samples_in_those_ranges_on_their_thread(furrow):
    app = Process().run(5, "before")
    app.push("step 1").run(10, "a").push("step 2").run(7, "b").pop().add("file", 4, "c").pop()
    app.run(3, "between").push("other").run(6, "d").pop()
    app.span("step in flight", 40).add("lock", 100, "e")
    app.thread(101).run(135, "beside")
    trace = write_trace(furrow, app)
    summary = trace.summarize("--inside=step*")
    assert by_name(summary, "cpu_self_ns") == {"a": 10, "b": 7}
    assert by_name(summary, "blocked_total_ns") == {"c": 4, "e": 40}
    assert by_name(trace.summarize("--inside=step 2", "--inside=other"), "cpu_self_ns") == {
        "b": 7,
        "d": 6,
    }
    assert by_name(trace.summarize("--inside=step*", "--name=b"), "cpu_self_ns") == {"b": 7}
    assert "no sample lies in a range" in furrow("summary", "trace", "--inside=step").stderr
    assert re.search(r"nvtx step 1\n(.*\n)+.* beside\n", text_of(furrow))


def test_a_wait_is_not_spread_over_time_in_which_its_thread_ran(furrow):
    app = Process().push("work").run(40, "a").pop().push("io")
    app.now[100] = 20  # the sample also stands for brief waits before
    write_trace(furrow, app.add("file", 50, "b").pop())
    assert by_name(furrow.open().summarize("--inside=work"), "blocked_total_ns") == {}
    assert by_name(furrow.open().summarize("--inside=io"), "blocked_total_ns") == {"b": 50}


def test_filters_take_threads_that_have_only_samples(furrow):
    app = Process().push("all").run(100, "main").pop().thread(101).run(40, "worker")
    trace = write_trace(furrow, app, Process(200, "child").add("pipe", 80, "drain"))
    assert by_name(trace.summarize("--thread=101"), "cpu_self_ns") == {"worker": 40}
    late = trace.summarize("--pid=200", "--from=50ms")
    assert by_name(late, "blocked_total_ns") == {"drain": 30}
    for command in ["summary"], ["diagnose"], ["query", "SELECT 1"], ["export", "--to=csv", "-o-"]:
        assert furrow(command[0], "trace", *command[1:], "--pid=200").stderr == ""
    assert "no thread matches" in furrow("summary", "trace", "--pid=300", status=1).stderr
    assert "40.0 ms 100 101 app\n" in text_of(furrow, "--by=thread")


def job():
    launcher = Process(99, "mpirun").run(1, "launch").add("socket", 500, "event_loop")
    ranks = [Process(100 + 10 * rank, "app", rank, 3) for rank in range(3)]
    for rank in ranks:
        rank.push("step").run(100 + 50 * rank.rank, "main force").pop()
        wait = Frame("MPI_Wait", "libmpi.so", layer="runtime")
        rank.add("spinning", 100 - 50 * rank.rank, "main halo", wait)
        rank.add("file", 20, "main dump", libc("write"))
        rank.thread(rank.pid + 1).add("socket", 220, "progress", libc("epoll_wait"))
    return launcher, *ranks


def test_launchers_and_helper_threads_do_not_hide_the_programs_waits(furrow):
    trace = write_trace(furrow, *job())
    for text in text_of(furrow), text_of(furrow, "--functions"):
        assert "150 ms spinning MPI_Wait halo\n60.0 ms file write dump\n" in text
        assert "libmpi.so MPI_Wait [spinning]\n" in text
        assert "socket" not in text
    assert "The waits of 4 idle threads are left out" in text
    assert by_name(trace.summary, "blocked_total_ns")["progress"] == 660
    assert by_name(trace.summary, "idle_total_ns")["event_loop"] == 500
    assert "220 ms socket epoll_wait progress" in text_of(furrow, "--thread=101")


def test_workers_that_the_main_thread_waits_for_are_not_idle(furrow):
    app = Process().add("peers", 300, "main", libc("pthread_join"))
    write_trace(furrow, app.thread(101).add("socket", 290, "fetch", libc("recv")))
    assert "290 ms socket recv fetch" in text_of(furrow)


def test_csv_by_rank(furrow):
    write_trace(furrow, *job())
    text = furrow("summary", "trace", "--functions", "--by=rank", "--top=1", "--format=csv").stdout
    rows = [
        (row["rank"], row["name"], int(row["cpu_self_ns"]) / MS, float(row["cpu_self_share"]))
        for row in csv.DictReader(io.StringIO(text))
    ]
    assert rows[1:] == [("1", "force", 150, 0.75), ("2", "force", 200, 1), ("", "launch", 1, 1)]


def test_python_functions_get_the_native_time_below_them(furrow):
    outer, inner = (Frame(name, "a.py", language="python") for name in ("<module>", "Net.fit"))
    app = Process().run(70, outer, inner, Frame("dgemm", "libblas.so")).run(30, outer)
    rows = write_trace(furrow, app).summary["functions"]
    assert {row["name"]: row.get("python_self_ns") for row in rows} == {
        "dgemm": None,
        "Net.fit": 70 * MS,
        "<module>": 30 * MS,
    }
    assert "70.0 70.0 ms 70.0 70.0 ms a.py Net.fit\n" in text_of(furrow)


def test_names_stay_text(furrow):
    write_trace(furrow, Process().run(60, Frame('=cmd,"x"')))
    text = furrow("summary", "trace", "--functions", "--format=csv").stdout
    assert next(csv.DictReader(io.StringIO(text)))["name"] == '\'=cmd,"x"'


@pytest.mark.parametrize(
    "options", [["--functions", "--tree", "--format=json"], ["--inside=step", "--by=thread"]]
)
def test_readers_under_a_launcher_agree_with_one(furrow, options):
    write_trace(furrow, *job())
    alone = furrow("summary", "trace", *options).stdout
    assert "force" in alone
    assert run(*OPEN_MPI.launch(3), furrow.command, "summary", "trace", *options).stdout == alone


def test_record_ends_with_the_profile_of_a_program_with_no_ranges(furrow):
    said = furrow.record("sleep", "0.5").recording.stderr
    assert re.search(r"waited +on .*\n *\d.* sleep ", said)
    assert "empty" not in said
    assert "wrote trace" in said


def test_inside_tells_a_real_programs_waits_apart(furrow):
    trace = furrow.play("push short sleep 100 pop push long sleep 600 pop")
    lengths = {row["name"]: row["total_ns"] for row in trace.summary["ranges"]}
    (thread,) = trace.summarize("--inside=long")["sampled_threads"]
    assert lengths["long"] / 4 < thread["blocked_on"]["sleep"] < lengths["long"] + 50 * MS
