"""The summary against the events themselves, and traces that are old, damaged or no traces."""

import csv
import io
import json
import math
import os
import re
import shutil
import sqlite3
from pathlib import Path

import pytest

from harness import TESTS

NESTED = "repeat 300 { push step push force pop push update push force pop pop pop }"


def test_figures_match_the_events(furrow):
    trace = furrow.play(f"{NESTED} thread {{ {NESTED} }}")
    rows = {row["name"]: row for row in trace.summary["ranges"]}
    for name, row in rows.items():
        times = sorted(line["end_ns"] - line["start_ns"] for line in trace.select(name=name))
        exact = [len(times), sum(times), times[0], times[-1]]
        assert [row[key] for key in ("count", "total_ns", "min_ns", "max_ns")] == exact
        assert abs(row["mean_ns"] - sum(times) / len(times)) <= 0.5
        for percent in (50, 99):
            rank = math.ceil(len(times) * percent / 100)
            assert row[f"p{percent}_ns"] == pytest.approx(times[rank - 1], rel=0.01)
    assert sum(row["self_ns"] for row in rows.values()) == rows["step"]["total_ns"]
    assert rows["force"]["self_ns"] == rows["force"]["total_ns"]


def test_a_range_inside_itself_counts_once(furrow):
    solve = "repeat 5 { push solve push split } sleep 20 repeat 10 { pop }"
    trace = furrow.play(f"{solve} thread {{ {solve} }} repeat 3 {{ start job }} sleep 5")

    def covered(name):
        lines = trace.select(name=name)
        threads = [
            [line for line in lines if line["tid"] == tid] for tid in {x["tid"] for x in lines}
        ]
        return sum(max(x["end_ns"] for x in of) - min(x["start_ns"] for x in of) for of in threads)

    def totals(rows):
        return {name: sum(row["total_ns"] for row in rows if row["name"] == name) for name in right}

    right = {name: covered(name) for name in ("solve", "split", "job")}
    for options in ([], ["--by=thread"], ["--by=process"]):
        assert totals(trace.summarize(*options)["ranges"]) == right
    answer = furrow("query", "trace", "SELECT * FROM summary", "--format=json").stdout
    assert totals(json.loads(answer)["rows"]) == right
    furrow("export", "trace", "--to=sqlite", "-o", "out.db")
    top = sqlite3.connect("out.db").execute("SELECT name, total_duration * 1000 FROM top")
    assert dict(top) == pytest.approx(right)

    row = next(row for row in trace.summary["ranges"] if row["name"] == "solve")
    assert (row["count"], row["threads"]) == (10, 2)
    assert row["share"] == pytest.approx(right["solve"] / 2 / trace.summary["duration_ns"], rel=0.1)
    assert "summed over threads" in furrow("summary", "trace").stdout
    assert "summed over threads" not in furrow("summary", "trace", "--by=thread").stdout


def test_tree_and_threads(furrow):
    trace = furrow.play(f"{NESTED} thread {{ name-thread helper push force pop }}")
    rows = trace.summarize("--tree", "--by=thread")["ranges"]
    assert sorted((row["thread"], row["depth"], row["name"], row["count"]) for row in rows) == [
        ("helper", 0, "force", 1),
        ("play", 0, "step", 300),
        ("play", 1, "force", 300),
        ("play", 1, "update", 300),
        ("play", 2, "force", 300),
    ]
    assert "roctx       force" in furrow("summary", "trace", "--tree").stdout


def test_text_is_aligned_and_has_units(furrow):
    furrow.play("repeat 2000 { push quick pop } push slow sleep 5 pop")
    heading, *rows = furrow("summary", "trace").stdout.splitlines()[-3:]
    assert {row.index("roctx") for row in rows} == {heading.index("domain")}
    assert any(re.search(r" 2,000 +[\d.]+ [num]s .* quick$", row) for row in rows)


def test_csv_keeps_names_as_text(furrow):
    furrow.play("""push 'a,"b"\nc' pop push '=cmd()' pop""")
    rows = csv.DictReader(io.StringIO(furrow("summary", "trace", "--format=csv").stdout))
    assert {row["name"]: row["count"] for row in rows} == {'a,"b"\nc': "1", "'=cmd()": "1"}


def test_merging_is_copying(furrow):
    Path("both").mkdir()
    for name in ("first", "second"):
        furrow.play(f"push {name} pop push shared pop")
        shutil.copy("trace/0.stream", f"both/{name}.stream")
    assert furrow.open("both").counts == {"first": 1, "second": 1, "shared": 2}


def test_a_cut_trace_gives_its_first_part(furrow):
    furrow.play("repeat 100000 { push a pop }")
    stream = Path("trace/0.stream")
    stream.write_bytes(stream.read_bytes()[: stream.stat().st_size // 2])
    assert 0 < furrow.open().counts["a"] < 100_000
    assert furrow.open().summary["complete"] is False
    assert "warning" in furrow("export", "trace", "--to=perfetto", "-o", "out").stderr


@pytest.mark.parametrize("command", [["summary"], ["export", "--to=jsonl", "-o", "out"]])
@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("missing", "No such file"),
        ("empty", "has no .stream file"),
        ("other/film.stream", "it is a file"),
        ("other", "is not a Furrow stream"),
    ],
)
def test_what_is_no_trace(furrow, command, path, cause):
    Path("empty").mkdir()
    Path("other").mkdir()
    Path("other/film.stream").write_text("something else entirely")
    assert cause in furrow(*command, path, status=1).stderr
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("/dev/full", "No space"),
        ("no/out", "No such file"),
        ("trace/0.stream", "part of the trace"),
        ("trace/9.stream", "part of the trace"),
        ("trace", "part of the trace"),
        (".", "is a folder; name a file"),
        ("", "name is empty"),
    ],
)
@pytest.mark.parametrize("command", [["summary"], ["export", "--to=jsonl"]])
def test_results_that_cannot_be_written(furrow, command, output, cause):
    trace = furrow.play("push kept pop")
    assert cause in furrow(*command, "trace", "-o", output, status=1).stderr
    assert trace.outline() == ["kept"]


@pytest.mark.parametrize("stored", sorted((TESTS / "traces").glob("*/")), ids=lambda p: p.name)
def test_stored_traces_open_whole(furrow, stored):
    trace = furrow.open(stored)
    expected = [json.loads(line) for line in (stored / "events.jsonl").read_text().splitlines()]
    assert len(trace.lines) == len(expected) > 0
    for line, old in zip(trace.lines, expected, strict=True):
        assert {key: line[key] for key in old} == old
    assert trace.summary["complete"]


@pytest.mark.tsan
def test_any_number_of_cores_gives_the_same_result(furrow):
    furrow.play("repeat 6 { fork { start s repeat 3000 { push a push b pop pop } } }")
    one_core = {min(os.sched_getaffinity(0))}
    for command in (["summary", "--tree"], ["diagnose", "--format=json"], ["report", "-o", "-"]):
        alone = furrow(*command, "trace", preexec_fn=lambda: os.sched_setaffinity(0, one_core))
        assert furrow(*command, "trace").stdout == alone.stdout != ""
