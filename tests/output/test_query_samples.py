"""SQL on samples, on made-up traces with exact times. See support/profiles.py."""

import json

import pytest

from profiles import MS, Frame, Process, libc, write_trace


@pytest.fixture
def trace(furrow):
    app = Process().push("step").run(30, "main solve solve").pop().run(10, "main").run(2)
    app.add("file", 50, "main", Frame("load", file="a.c", line=7), libc("read"))
    return write_trace(furrow, app, Process(200, "child").run(5, "other main"))


def ask(furrow, sql, *options):
    answer = json.loads(furrow("query", "trace", sql, "--format=json", *options).stdout)
    return [tuple(row.values()) for row in answer["rows"]]


def test_samples_join_their_frames_and_ranges(furrow, trace):
    assert ask(furrow, "SELECT count(*), count(stack) FROM samples") == [(48, 46)]
    assert ask(
        furrow,
        "SELECT function, file, line FROM samples JOIN frames USING (stack)"
        " WHERE state = 'file' ORDER BY depth",
    ) == [("read", None, None), ("load", "a.c", 7), ("main", None, None)]
    assert ask(
        furrow,
        "SELECT r.name, function, sum(s.duration_ns) FROM ranges r JOIN samples s"
        " ON s.pid = r.pid AND s.tid = r.tid AND s.end_ns > r.start_ns AND s.end_ns <= r.end_ns"
        " JOIN stacks USING (stack) GROUP BY 1, 2",
    ) == [("step", "solve", 30 * MS)]


def test_functions_and_threads_are_the_summarys(furrow, trace):
    fields = ["name", "cpu_self_ns", "cpu_total_ns", "blocked_total_ns"]
    rows = [tuple(row[field] for field in fields) for row in trace.summary["functions"]]
    assert ask(furrow, f"SELECT {', '.join(fields)} FROM functions") == rows
    assert ("solve", 30 * MS, 30 * MS, 0) in rows
    sql = "SELECT process, cpu_ns, blocked_ns FROM sampled_threads"
    assert ask(furrow, sql) == [("app", 42 * MS, 50 * MS), ("child", 5 * MS, 0)]
    assert ask(furrow, sql, "--pid=100", "--from=82ms") == [("app", 0, 10 * MS)]


def test_advice_knows_the_tables(furrow, trace):
    assert "samples" in furrow("query", "trace", "SELECT * FROM sample", status=1).stderr
    wrong = furrow("query", "trace", "SELECT duration FROM samples", status=1)
    assert "did you mean duration_ns?" in wrong.stderr
    assert "can only read" in furrow("query", "trace", "DELETE FROM samples", status=1).stderr
