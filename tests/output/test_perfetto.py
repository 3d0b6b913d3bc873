"""The Perfetto export, decoded by Google's protobuf library and, if installed, by Perfetto."""

import csv
import io
import shutil
from collections import Counter
from pathlib import Path

import pytest

import vendors
from harness import run
from readers_perfetto import decode, export


def totals(triples):
    """Counts and times, by domain and name."""
    sums = Counter()
    for key, count, ns in triples:
        sums.update({(*key, "count"): count, (*key, "ns"): ns})
    return sums


def summary_totals(trace):
    rows = trace.summary["ranges"] + trace.summary["marks"]
    return totals(((r["domain"], r["name"]), r["count"], r.get("total_ns", 0)) for r in rows)


@pytest.fixture(
    params=[
        "nested",
        "spans",
        "processes",
        "many names",
        "tasks",
        "locks",
        "crossing",
        "nvtx",
        "itt",
        "device",
    ]
)
def varied(request, furrow, build):
    scripts = {
        "nested": "repeat 9000 { push a push b mark m pop pop } push '' pop push open",
        "spans": "start a start b start c thread { stop 2 start d } stop 1 start e stop 4 stop 3",
        "processes": "push a fork { push b pop } thread { push c } exec push d pop",
        "many names": "push all repeat 20000 { push @new pop } pop",
    }
    if request.param in scripts:
        return furrow.play(scripts[request.param])
    if request.param == "nvtx":
        program = build("dialects/nvtx.c", *vendors.nvtx())
        return furrow.record(program, "domains", "forms", "styles", "payloads", "counters")
    if request.param == "itt":
        program = build("dialects/itt.c", *vendors.itt())
        return furrow.record(program, "tasks", "overlapped", "frames", "events", "counters")
    if request.param == "device":
        return furrow.record(build.made_up_device, status=-9)
    if request.param == "crossing":
        return furrow.record(build("crossing.c", "-fopenmp", *build.roctx))
    return furrow.record(build("constructs.c", "-fopenmp"), request.param)


def test_counts_and_durations_equal_the_summarys(schema, varied):
    slices, *_ = decode(schema, varied)
    assert totals(((s.domain, s.name), 1, s.ns) for s in slices) == summary_totals(varied)


def test_perfettos_own_reader_agrees(varied):
    shell = shutil.which("trace_processor_shell")
    if not shell:
        pytest.skip("trace_processor_shell, which no package source has, is not on PATH")

    def query(sql):
        Path("query.sql").write_text(sql)
        return list(
            csv.reader(io.StringIO(run(shell, "-q", "query.sql", timeline).stdout.strip()))
        )[1:]

    timeline = export(varied)
    sums = "select category, ifnull(name, ''), count(*), sum(dur) from slice"
    rows = query(f"{sums} where category != 'state' group by 1, 2")
    assert totals(((d, n), int(c), int(ns)) for d, n, c, ns in rows) == summary_totals(varied)
    assert query("select name from stats where severity != 'info' and value > 0") == []


def test_tracks_and_annotations(schema, furrow):
    trace = furrow.play("name-thread boss name-device gpu push open")
    (device, unfinished), tracks, _ = decode(schema, trace)
    assert (device.args, unfinished.args) == ({"device": -1}, {"unfinished": True})
    thread, process = device.track.thread, tracks[device.track.parent_uuid].process
    assert (thread.thread_name, process.process_name) == ("boss", "play")
    assert thread.tid == thread.pid == process.pid == trace.select()[0]["pid"]


def test_tags_payloads_and_counters(schema, furrow, build):
    program = build("dialects/nvtx.c", *vendors.nvtx())
    slices, _, values = decode(schema, furrow.record(program, "styles", "payloads", "counters"))
    assert slices[1].args == {"scope": "solver", "category": "input", "color": "#ff00a0ff"}
    payloads = [s.args["payload"] for s in slices if s.name == "started"]
    assert payloads == [2**64 - 1, -(2**63), 0.1, float("inf"), 2**32 - 1, -2, 1.5]
    assert values == {"heap: bytes": [-5, 2.5]}


def test_a_flow_joins_each_task_to_its_creation(schema, furrow, build):
    slices, *_ = decode(schema, furrow.record(build("constructs.c", "-fopenmp"), "tasks"))
    assert Counter(Counter(flow for s in slices for flow in s.flows).values()) == {2: 22}


def test_device_work_has_a_track_a_flow_from_its_call_and_a_memory_counter(schema, furrow, build):
    slices, _, values = decode(schema, furrow.record(build.made_up_device, status=-9))
    (kernel,) = (s for s in slices if s.name == "axpy(float*, int)")
    assert kernel.track.name == "left: queue 1, compute"
    assert not kernel.track.HasField("thread")
    assert [s.name for s in slices if s.flows == kernel.flows] == ["launch", kernel.name]
    assert [s.args["result"] for s in slices if s.name == "launch"] == [0, 0, -7, 0, 0]
    assert values == {"device 0 memory": [100, 120, 20]}
