"""SQL on a trace. query_test.cpp checks that pushing conditions down changes no answer."""

import csv
import io
import json
import re
import statistics
from pathlib import Path

import pytest

from harness import TESTS

ODD_NAMES = ["=1+1", 'a,"b"\nc', "'); DROP TABLE ranges; --", "\x1b[2J", "日本語"]


def ask(furrow, sql, *options):
    return json.loads(furrow("query", "trace", sql, "--format=json", *options).stdout)["rows"]


def decoded(furrow, sql):
    said = furrow("query", "trace", sql, "--stats").stderr.replace(",", "")
    return tuple(map(int, re.search(r"decoded (\d+) of (\d+)", said).groups()))


@pytest.fixture
def device_trace(furrow, build):
    flags = ("-std=c++20", "-pthread", f"-I{TESTS.parent}/src", *build.roctx)
    return furrow.record(build("made_up_device.cpp", *flags), status=-9)


@pytest.fixture
def long_trace(furrow):
    return furrow.play("push all repeat 400000 { push step pop } push last pop pop")


@pytest.mark.parametrize("type_", ["range", "mark", "counter", "thread"])
def test_tables_hold_what_jsonl_does(furrow, device_trace, type_):
    def as_line(row):
        line = {"type": type_, **{key: value for key, value in row.items() if value is not None}}
        if "args" in line:
            line["args"] = json.loads(line["args"])
        if line.pop("unfinished", 0):
            line["unfinished"] = True
        if type_ == "range":
            assert line.pop("self_ns") <= line.pop("duration_ns") == row["end_ns"] - row["start_ns"]
        if type_ == "counter":
            assert line.pop("value") == line["args"]["value"]
        return line

    def in_order(lines):
        return sorted(json.dumps(line, sort_keys=True) for line in lines)

    expected = in_order(line for line in device_trace.lines if line["type"] == type_)
    assert expected
    assert in_order(map(as_line, ask(furrow, f"SELECT * FROM {type_}s"))) == expected


def test_sums_are_the_summarys_under_a_filter(furrow):
    trace = furrow.play("repeat 50 { push a push b push c pop pop pop } start open")
    sql = "SELECT name, count(*) count, sum(duration_ns) total_ns, sum(self_ns) self_ns FROM ranges"
    rows = ask(furrow, sql + " GROUP BY name ORDER BY self_ns DESC", "--exclude=b")
    assert rows == [
        {k: row[k] for k in rows[0]} for row in trace.summarize("--exclude=b")["ranges"]
    ]


@pytest.mark.usefixtures("device_trace")
def test_a_call_joins_its_kernel(furrow):
    rows = ask(
        furrow,
        """SELECT k.name, c.name, c.args ->> 'shift' AS shift FROM ranges c JOIN ranges k
           USING (pid, correlation) WHERE c.domain = 'hip' AND k.domain = 'kernel'
           ORDER BY correlation""",
    )
    kernels = ["axpy(float*, int)", "plain", "stuck", "behind"]
    assert rows == [{"name": name, "name:1": "launch", "shift": -2} for name in kernels]


def test_only_the_chunks_that_are_needed_are_decoded(furrow, long_trace):
    read, total = decoded(furrow, "SELECT count(*) FROM ranges")
    assert read == total > 10
    (middle,) = ask(furrow, "SELECT start_ns FROM ranges LIMIT 1 OFFSET 200000")
    ns = middle["start_ns"]
    assert decoded(furrow, "SELECT * FROM ranges LIMIT 3")[0] == 1
    assert decoded(furrow, "SELECT * FROM ranges WHERE name = 'last'")[0] == 1
    assert decoded(furrow, "SELECT * FROM ranges WHERE tid = 1")[0] == 0
    assert decoded(furrow, f"SELECT * FROM ranges WHERE start_ns = {ns}")[0] <= 2
    overlap = f"SELECT name FROM ranges WHERE start_ns <= {ns} AND end_ns >= {ns}"
    assert decoded(furrow, overlap)[0] <= 5
    assert {"name": "all"} in ask(furrow, overlap)
    join = "SELECT count(*) FROM ranges a JOIN ranges b ON b.start_ns = a.end_ns"
    assert decoded(furrow, join)[0] < 3 * total


def test_damage_leaves_the_rest_and_a_warning(furrow, long_trace):
    stream = Path("trace/0.stream")
    data = bytearray(stream.read_bytes())
    data[len(data) // 2] ^= 0xFF
    stream.write_bytes(data)
    done = furrow(
        "query", "trace", "SELECT count(*) n FROM ranges WHERE name = 'step'", "--format=json"
    )
    answer = json.loads(done.stdout)
    assert "damaged" in done.stderr
    assert not answer["complete"]
    assert answer["rows"][0]["n"] == long_trace.counts["step"] < 400_000


def test_names_stay_text(furrow):
    names = [*ODD_NAMES, b"\xff"]
    furrow.record(furrow.build.play, *(word for name in names for word in ("mark", name)))
    sql = "SELECT name, -1 AS n FROM marks"
    assert [row["name"] for row in ask(furrow, sql)] == [*ODD_NAMES, "\\xff"]
    rows = list(csv.reader(io.StringIO(furrow("query", "trace", sql, "--format=csv").stdout)))
    assert rows[:3] == [["name", "n"], ["'=1+1", "-1"], [ODD_NAMES[1], "-1"]]
    lines = furrow("query", "trace", sql).stdout.splitlines()
    assert all(line.isprintable() for line in lines)
    assert [len(line) + 3 * ("日" in line) for line in lines] == [len(lines[0])] * 7


def test_percentiles_are_exact(furrow):
    furrow.play("repeat 100 { push a pop }")
    times = [row["duration_ns"] for row in ask(furrow, "SELECT duration_ns FROM ranges")]
    sql = """SELECT median(duration_ns), percentile(duration_ns, 90), percentile(duration_ns, 100),
             median(NULL) FROM ranges"""
    p90 = statistics.quantiles(times, n=10, method="inclusive")[8]
    assert list(ask(furrow, sql)[0].values()) == [
        statistics.median(times),
        pytest.approx(p90),
        max(times),
        None,
    ]


def test_bad_queries_are_explained_and_write_nothing(furrow):
    furrow.play("push a pop")
    for sql, words in {
        "SELECT nmae FROM ranges": "did you mean name?",
        "SELECT r.duration FROM ranges r": "did you mean duration_ns?",
        'SELECT 1 FROM ranges WHERE name = "solve"': "single quotes",
        "SELECT * FROM slices": "ranges, marks, counters, threads",
        "SELECT medain(depth) FROM ranges": "did you mean median?",
        "SELEC 1": 'near "SELEC"',
        ".tables": "one SELECT on the tables ranges, marks, counters, threads",
        " -- nothing": "empty",
        "SELECT 1; SELECT 2": "several statements",
        "SELECT percentile(depth, 101) FROM ranges": "from 0 to 100",
        "ATTACH 'made.db' AS other": "only read",
        "VACUUM INTO 'made.db'": "only read",
        "DELETE FROM threads": "only read",
        "PRAGMA writable_schema = 1": "only read",
        "SELECT load_extension('./none')": "not authorized",
    }.items():
        done = furrow("query", "trace", sql, "-o", "answer", status=1)
        assert words in done.stderr, sql
    assert [path.name for path in Path().iterdir()] == ["trace"]
