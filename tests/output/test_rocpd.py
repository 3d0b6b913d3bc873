"""The export to SQLite, read back by Python's own module."""

import json
import resource
import sqlite3
from collections import Counter
from pathlib import Path

import pytest

from harness import TESTS

TIMED = ("regions", "kernels", "memory_copies", "memory_allocations")


def export(furrow, *options):
    furrow("export", "trace", "--to=sqlite", "-o", "run.db", *options)
    database = sqlite3.connect("run.db")
    assert database.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
    assert not database.execute("PRAGMA foreign_key_check").fetchall()
    return lambda sql: database.execute(sql).fetchall()


def check_has_every_event(trace, ask):
    def lines(*types):
        return [line for line in trace.lines if line["type"] in types]

    times = Counter(row for view in TIMED for row in ask(f"SELECT pid, start, end FROM {view}"))
    assert times == Counter(
        (each["pid"], each["start_ns"], each["end_ns"]) for each in lines("range")
    )
    assert Counter(ask("SELECT name, tid, timestamp FROM samples")) == Counter(
        (each["name"], each["tid"], each["start_ns"]) for each in lines("mark", "counter")
    )
    for (view,) in ask("SELECT name FROM sqlite_schema WHERE type = 'view'"):
        ask(f"SELECT * FROM {view}")


@pytest.fixture
def device_trace(furrow, build):
    flags = ("-std=c++20", "-pthread", f"-I{TESTS.parent}/src", *build.roctx)
    return furrow.record(build("made_up_device.cpp", *flags), status=-9)


def test_device_work_is_in_its_own_tables(furrow, device_trace):
    ask = export(furrow)
    check_has_every_event(device_trace, ask)
    assert ask(
        """SELECT k.name, region, queue, agent_type, grid_y, workgroup_z, lds_size, scratch_size,
           r.name FROM kernels k JOIN regions r USING (pid, tid, stack_id) WHERE dispatch_id = 1"""
    ) == [("axpy(float*, int)", "solve", "left: queue 1, compute", "GPU", 4, 1, 32, 16, "launch")]
    assert ask("SELECT name, size, src_agent_type, dst_device FROM memory_copies") == [
        ("MEMORY_COPY_HOST_TO_DEVICE", 1 << 20, "CPU", "left")
    ]
    assert ask("SELECT type, address, size FROM memory_allocations ORDER BY start") == [
        ("ALLOC", 0x1000, 100),
        ("ALLOC", 0x2000, 20),
        ("FREE", 0x1000, 100),
    ]
    assert ask(
        "SELECT name, value FROM rocpd_pmc_event v JOIN rocpd_info_pmc c ON c.id = pmc_id"
    ) == [("device 0 memory", value) for value in (100, 120, 20)]
    assert ask(
        "SELECT arg_name, arg_value FROM events_args WHERE stack_id = 3 ORDER BY arg_position"
    ) == [("function", "0xf00"), ("shift", "-2"), ("weight", "0.5"), ("result", "-7")]
    assert ask(
        "SELECT dispatch_id FROM rocpd_kernel_dispatch WHERE extdata ->> 'unfinished' ORDER BY 1"
    ) == [(5,), (6,)]


def test_work_keeps_its_launcher_when_that_is_filtered_out(furrow, device_trace):
    ask = export(furrow, "--thread=*queue 1*")
    assert ask("SELECT DISTINCT tid FROM kernels") == [
        (device_trace.select(domain="hip")[0]["tid"],)
    ]
    assert not ask("SELECT * FROM regions")


def test_a_hip_program(furrow, bed):
    trace = furrow.record(bed.hip_program, "work", "3", env=bed.env())
    ask = export(furrow)
    check_has_every_event(trace, ask)
    assert ask("SELECT DISTINCT r.category FROM kernels JOIN regions r USING (pid, stack_id)") == [
        ("HIP_RUNTIME_API_EXT",)
    ]


def test_processes_threads_and_nesting(furrow):
    trace = furrow.play(
        "push outer repeat 300 { push inner mark here pop } "
        "thread { name-thread other start open } fork { push child pop } pop"
    )
    ask = export(furrow)
    check_has_every_event(trace, ask)
    assert ask(
        """SELECT p.name, c.name, count(*) FROM regions p JOIN regions_and_samples c
           ON c.parent_stack_id = p.stack_id WHERE c.name != 'child' GROUP BY 1, 2"""
    ) == [("inner", "here", 300), ("outer", "inner", 300)]
    assert ask(
        "SELECT t.name FROM regions r JOIN threads t USING (pid, tid) WHERE r.name = 'open'"
    ) == [("other",)]
    assert ask("SELECT count(*) FROM processes") == [(2,)]
    assert ask("SELECT total_calls FROM top WHERE name = 'inner'") == [(300,)]


def test_names_stay_text(furrow):
    names = ["", "123", 'a,"b"\nc', "'); DROP TABLE rocpd_string; --", "{0}", "日本語"]
    furrow.record(
        furrow.build.play, *(word for name in [*names, b"\xff"] for word in ("push", name, "pop"))
    )
    rows = export(furrow)("SELECT name, extdata FROM regions ORDER BY id")
    assert [name for name, _ in rows] == [*names, "\\xff"]
    assert all(json.loads(extdata)["message"] == name for name, extdata in rows)


def test_more_names_than_are_kept_in_memory(furrow):
    furrow.play("push same pop repeat 200000 { push @new pop } push same pop")
    ask = export(furrow, "--domain=roctx")
    assert ask("SELECT count(*), count(DISTINCT name_id) FROM rocpd_region") == [(200_002, 200_001)]


def test_a_cut_trace_says_so(furrow):
    furrow.play("push a pop")
    sql = "SELECT value FROM rocpd_metadata WHERE tag = 'furrow.complete'"
    assert export(furrow)(sql) == [("true",)]
    stream = Path("trace/0.stream")
    stream.write_bytes(stream.read_bytes()[:-10])
    assert export(furrow)(sql) == [("false",)]


def test_no_room_leaves_the_earlier_file(furrow):
    furrow.play("repeat 100000 { push a pop }")
    Path("run.db").write_text("earlier")
    done = furrow(
        *("export", "trace", "--to=sqlite", "-o", "run.db"),
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2 << 20, 2 << 20)),
    )
    assert "cannot write run.db" in done.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["run.db", "trace"]
    assert Path("run.db").read_text() == "earlier"
