"""furrow/reader.h, against the exports and the stored traces."""

import json
import os
import re
import shutil
import socket
import time
from pathlib import Path

import pytest

from harness import TESTS, each_compiler, need_module, run
from profiles import MS, Frame, Process, libc, write_trace

STORED = sorted((TESTS / "traces").iterdir())
EVENTS = ("range", "mark", "counter")
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


@pytest.fixture(scope="module")
def linking(build_tree):
    lib = build_tree / "lib"
    return [*STRICT, f"-I{build_tree}/include", f"-L{lib}", f"-Wl,-rpath,{lib}", "-lfurrow-reader"]


@pytest.fixture
def dump(furrow, build, linking):
    program = build("reader/dump.c", "-std=c11", *linking)

    def call(trace, status=0, **options):
        words = [str(word) for pair in options.items() for word in pair]
        done = run(program, trace, *words, status=status, errors="strict")
        return done.stderr if status == 1 else parse(done.stdout)

    return call


def parse(text):
    return [json.loads(line) for line in text.split("\n")[:-1]]


def only(lines, *types):
    return [line for line in lines if line["type"] in types]


def comparable(lines):
    """The events, with the fields that both the reader and JSON Lines give to each."""
    absent = {"depth": -1, "unfinished": False, "correlation": 0}
    names = ("type", "domain", "name", "op", "pid", "tid", "start_ns", "end_ns", *absent)
    return [
        {name: line.get(name, absent.get(name)) for name in names}
        | {"args": {key: value for key, value in line.get("args", {}).items() if key}}
        for line in only(lines, *EVENTS)
    ]


@pytest.mark.parametrize("trace", STORED, ids=lambda path: path.name)
def test_it_gives_what_the_export_gives(furrow, dump, trace):
    lines, exported = dump(trace), furrow.open(trace)
    assert comparable(lines) == comparable(exported.lines) != []
    assert only(lines, "thread") == only(exported.lines, "thread")
    assert {line["key"]: line["count"] for line in only(lines, "notice")} == exported.notices
    assert sum(line["self_ns"] for line in only(lines, "range")) == sum(
        row["self_ns"] for row in exported.summary["ranges"]
    )


@pytest.mark.parametrize(
    ("ending", "status", "outcome"), [("_exit 7", 7, (7, 0)), ("raise 9", -9, (-1, 9))]
)
def test_the_run_and_its_processes(furrow, dump, ending, status, outcome):
    command = [str(word) for word in furrow.script(f"push 'a \"b\"' {ending}")]
    before = time.time_ns()
    furrow.record(*command, status=status)
    lines = dump("trace")
    (found,), (process,), (event,) = (only(lines, each) for each in ("run", "process", "range"))
    assert (found["exit_status"], found["signal"]) == outcome
    assert (found["command"], found["host"]) == (command, socket.gethostname())
    assert before <= found["unix_time_ns"] <= time.time_ns()
    assert found["start_ns"] <= event["start_ns"] <= event["end_ns"] <= found["end_ns"]
    assert (process["name"], process["command"], process["pid"]) == ("play", command, event["pid"])
    assert (event["name"], event["unfinished"]) == ('a "b"', True)


def test_filters_are_those_of_the_commands(furrow, dump):
    trace = STORED[2]
    whole = dump(trace)
    origin = only(whole, "run")[0]["start_ns"]
    starts = sorted(line["start_ns"] for line in only(whole, *EVENTS))
    middle = starts[len(starts) // 2]
    cases = [
        ({"from": middle}, ["--from", f"{middle - origin}ns"]),
        ({"to": middle}, ["--to-time", f"{middle - origin}ns"]),
        ({"domain": "kernel"}, ["--domain", "kernel"]),
        ({"name": "l*"}, ["--name", "l*"]),
        ({"exclude": "l*"}, ["--exclude", "l*"]),
        ({"thread": "left*"}, ["--thread", "left*"]),
    ]
    for options, flags in cases:
        exported = parse(furrow("export", trace, "--to=jsonl", "-o-", *flags).stdout)
        kept = comparable(dump(trace, **options))
        assert kept == comparable(exported)
        assert kept not in ([], comparable(whole))
    pid = only(whole, "process")[0]["pid"]
    assert only(dump(trace, pid=pid), *EVENTS) != []
    assert only(dump(trace, pid=pid + 1), *EVENTS) == []


def test_stopping(dump):
    assert only(dump(STORED[0], stop=2, status=3), *EVENTS) == only(dump(STORED[0]), *EVENTS)[:2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 0}, "set it to sizeof(furrow_filter)"),
        ({"later": 1}, "a field that this libfurrow-reader lacks"),
        ({"from": 5, "to": 5}, "later than its from_ns"),
        ({"name": "[a"}, "'[a' is not a pattern"),
        ({"domain": "rocxt"}, "did you mean roctx?"),
    ],
)
def test_a_wrong_filter_is_refused(dump, options, message):
    assert message in dump(STORED[0], status=1, **options)


def test_damage_gives_the_intact_part(furrow, dump):
    assert "missing" in dump("missing", status=1)
    assert only(dump(STORED[1]), "run")[0]["complete"]
    stream = Path(shutil.copytree(STORED[1], "cut")) / "0.stream"
    os.truncate(stream, stream.stat().st_size - 10)
    lines = dump("cut")
    assert not only(lines, "run")[0]["complete"]
    assert only(lines, "notice") != []
    assert comparable(lines) == comparable(furrow.open("cut").lines) != []


@each_compiler
def test_the_cxx_wrapper(furrow, build, linking, family):
    program = build("reader/wrapped.cpp", "-std=c++11", *linking, family=family)
    furrow.play("repeat 10 { push a pop }")
    missing, thrown, nested, stopped, whole, _ = run(program, "trace").stdout.splitlines()
    assert "missing" in missing
    assert "being read already" in nested
    assert (thrown, stopped, whole) == ("mine", "0 3", "1 10")


def test_memory_does_not_follow_the_traces_length(furrow, build, linking):
    if build.sanitizers:
        pytest.skip("the sanitizers hold on to freed memory")
    program = build("reader/wrapped.cpp", "-std=c++11", *linking)
    peaks_kib = []
    for count in (500_000, 5_000_000):
        furrow.play(f"repeat {count} {{ push a pop }}")
        # Through a shell, or the peak would be that of the Python that was forked.
        *_, whole, peak = run("sh", "-c", '"$0" trace; true', program).stdout.splitlines()
        assert whole == f"1 {count}"
        peaks_kib.append(int(peak))
    assert peaks_kib[1] < peaks_kib[0] + 2048


def test_it_exports_the_headers_functions_and_no_others(build_tree):
    declared = re.findall(
        r"(furrow_reader_\w+)\(", (build_tree / "include/furrow/reader.h").read_text()
    )
    symbols = run("nm", "-Dj", "--defined-only", build_tree / "lib/libfurrow-reader.so").stdout
    versions = {
        name: "FURROW_READER_2" if "sample" in name else "FURROW_READER_1" for name in declared
    }
    expected = {f"{name}@@{version}" for name, version in versions.items()}
    assert set(symbols.split()) == expected | set(versions.values())


def test_the_page_takes_every_name_into_pandas(furrow, monkeypatch):
    need_module("pandas")
    trace = furrow.play("push null push NA push '' pop pop pop")
    Path("run.furrow").symlink_to("trace")
    monkeypatch.setenv("PATH", str(Path(furrow.command).parent), prepend=":")
    page = (TESTS.parent / "docs/reader.md").read_text()
    made = {}
    exec(page.split("```python")[1].split("```")[0], made)
    self_ns = made["events"].groupby("name").self_ns.sum().to_dict()
    assert self_ns == {row["name"]: row["self_ns"] for row in trace.summarize()["ranges"]}


def test_samples_come_with_their_stacks(furrow, build, linking):
    app = Process().push("step").run(2, "main", Frame("solve", line=3)).pop()
    app.add("lock", 5, "main", libc("futex")).thread(101).add("ready", 4)
    write_trace(furrow, app, Process(200, "child").run(1, "other"))
    program = build("reader/stacks.cpp", "-std=c++11", *linking)
    lines = [
        f"app 100 {1 * MS} {MS} running 0 solve@program:3 main@program:0",
        f"app 100 {2 * MS} {MS} running 0 solve@program:3 main@program:0",
        f"app 100 {7 * MS} {5 * MS} lock 2 futex@system:0 main@program:0",
        f"app 101 {4 * MS} {4 * MS} ready 1",
        f"child 200 {MS} {MS} running 0 other@program:0",
    ]
    tracks = [f"{tid} {tid == 100:d} perf events {MS}" for tid in (100, 101, 200)]

    def printed(*words):
        return run(program, "trace", *words).stdout.splitlines()

    assert sorted(printed("0")) == sorted([*lines, "done", *tracks])
    assert printed("1")[:2] == [lines[0], "stopped"]
    assert printed("0", "200")[:2] == [lines[4], "done"]
