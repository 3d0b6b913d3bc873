"""What the recorder and the readers make of device work, whichever source tells of it."""

import json

import pytest


@pytest.fixture
def trace(furrow, build):
    return furrow.record(build.made_up_device, status=-9)


def test_work_is_on_its_queue_with_the_devices_times(trace):
    start = int(trace.recording.stdout)
    (kernel,) = trace.select(name="axpy(float*, int)")
    assert kernel["start_ns"] == pytest.approx(start, abs=20_000)
    assert kernel["end_ns"] - kernel["start_ns"] == pytest.approx(2_000_000, abs=2_000)
    assert (kernel["domain"], kernel["device"], kernel["queue"]) == ("kernel", 0, 1)
    call = trace.select(domain="hip")[0]
    assert kernel["correlation"] == call["correlation"] == 1
    assert kernel["args"] == {
        "symbol": "_Z4axpyPfi.kd",
        "range": "solve",
        "thread": call["tid"],
        "dispatch_id": 1,
        "kernel_id": 9,
        **{"grid.x": 8, "grid.y": 4, "grid.z": 2},
        **{"workgroup.x": 2, "workgroup.y": 2, "workgroup.z": 1},
        "private_bytes": 16,
        "group_bytes": 32,
    }
    (copy,) = trace.select(domain="copy")
    assert (copy["name"], copy["args"]["bytes"], copy["args"]["source_device"]) == (
        "host to device",
        1 << 20,
        -1,
    )


def test_tracks_bear_the_programs_names_and_overlapping_work_gets_a_lane(trace):
    names = {line["tid"]: line["name"] for line in trace.lines if line["type"] == "thread"}
    assert {line["name"]: names[line["tid"]] for line in trace.select(device=0)} == {
        "axpy(float*, int)": "left: queue 1, compute",
        "plain": "left: queue 1, compute (lane 2)",
        "host to device": "left: copies",
        "stuck": "left: queue 2",
        "behind": "left: queue 2",
    }
    assert "from 1 thread and 1 device" in trace.furrow("summary", "trace").stdout


def test_work_that_never_completed_is_unfinished(trace):
    rows = {row["name"]: row for row in trace.summary["ranges"] if row["unfinished"]}
    assert set(rows) == {"stuck", "behind"}
    assert rows["stuck"]["total_ns"] > rows["behind"]["total_ns"] == 0


def test_calls_have_their_arguments_and_results(trace):
    calls = trace.select(domain="hip")
    assert calls[0]["args"] == {"function": "0xf00", "shift": -2, "weight": 0.5, "result": 0}
    assert [call["args"]["result"] for call in calls] == [0, 0, -7, 0, 0]
    only_calls = trace.furrow("export", "trace", "--to=jsonl", "-o", "-", "--name=launch").stdout
    assert [
        line["args"]["result"]
        for line in map(json.loads, only_calls.splitlines())
        if "args" in line
    ] == [0, 0, -7, 0, 0]
    assert [(mark["name"], mark["args"]) for mark in trace.select("mark", domain="hsa")] == [
        ("load: a.co", {"bytes": 4096})
    ]


def test_a_free_gets_its_size_and_memory_in_use_is_counted(trace):
    changes = [
        (line["name"], line["args"]["bytes"], line["args"]["device"])
        for line in trace.select(domain="alloc")
    ]
    assert changes == [("allocate", 100, 0), ("allocate", 20, 0), ("free", 100, 0)]
    assert [line["args"]["value"] for line in trace.select("counter")] == [100, 120, 20]


def test_the_users_selection_applies_when_work_is_launched(furrow, build):
    trace = furrow.record(
        build.made_up_device, flags=["--capture=solve", "--trace=roctx,kernel"], status=-9
    )
    assert trace.counts == {"solve": 1, "axpy(float*, int)": 1, "plain": 1}
    assert trace.summary["unfinished"] == 0
