"""rocprofv3's JSON: files shaped as ROCm 6's and 7's, the drop-in's, and a real one."""

import json
from pathlib import Path

import pytest

from databases import SECRET, all_that_is_kept, messages, totals
from harness import run

MARKERS = {
    6: ("MARKER_CORE_API", ["roctxMarkA", "roctxRangePushA", "roctxRangeStartA"]),
    7: ("MARKER_CORE_RANGE_API", ["roctxMarkA", "roctxThreadRangeA", "roctxProcessRangeA"]),
}


def record(kind, operation, correlation, start, end, **more):
    ids = {"thread_id": 51, "correlation_id": {"internal": correlation, "external": 0}}
    times = {"start_timestamp": start, "end_timestamp": end}
    return {"kind": kind, "operation": operation, **ids, **times, **more}


def dispatch(correlation, start, end):
    info = {"agent_id": {"handle": 902}, "queue_id": {"handle": 3}, "kernel_id": 1}
    info |= {"dispatch_id": 4, "grid_size": {"x": 256, "y": 2, "z": 1}}
    return record(0, 0, correlation, start, end, dispatch_info=info)


def results(rocm=7):
    kinds = [
        ("NONE", []),
        MARKERS[rocm],
        ("HIP_RUNTIME_API" + "_EXT" * (rocm == 7), ["hipMemcpy", "hipLaunchKernel"]),
        ("MEMORY_ALLOCATION", ["MEMORY_ALLOCATION_ALLOCATE", "MEMORY_ALLOCATION_FREE"]),
    ]
    host, gpu = {"handle": 900}, {"handle": 902}
    return {
        "metadata": {
            "pid": 50,
            "command": ["./app"],
            "config": {"mpi_rank": 1, "mpi_size": 2, "output_path": SECRET},
            "environment": {"TOKEN": SECRET},
        },
        "agents": [
            {"id": host, "type": 1, "logical_node_type_id": 0, "name": "EPYC"},
            {"id": gpu, "type": 2, "logical_node_type_id": 1, "product_name": "MI300X"},
        ],
        "strings": {
            "buffer_records": [{"kind": kind, "operations": names} for kind, names in kinds],
            "marker_api": [
                {"key": key, "value": text} for key, text in ((5, "here"), (1, "step"), (4, "far"))
            ],
        },
        "kernel_symbols": [{"kernel_id": 0}, {"kernel_id": 1, "kernel_name": "_Z4axpyPfi.kd"}],
        "buffer_records": {
            "kernel_dispatch": [dispatch(2, 125, 145)],
            "hip_api": [record(2, 1, 2, 110, 120, args=[SECRET]), record(2, 0, 3, 130, 170)],
            "marker_api": [
                record(1, 1, 1, 100, 200),
                record(1, 2, 4, 150, 300),
                record(1, 0, 5, 105, 105),
            ],
            "memory_copy": [
                record(0, 0, 3, 150, 160, src_agent_id=host, dst_agent_id=gpu, bytes=9)
            ],
            "memory_allocation": [
                record(3, 0, 6, 400, 410, agent_id=gpu, address="0x00001000", allocation_size=64)
            ],
        },
    }


def write(entry, **options):
    file = Path("50_results.json")
    file.write_text(json.dumps({"rocprofiler-sdk-tool": [entry]}, **options))
    return file


@pytest.mark.parametrize(("rocm", "is_sorted"), [(6, False), (7, False), (7, True)])
def test_records_find_their_names_in_any_order(furrow, rocm, is_sorted):
    file = write(results(rocm), sort_keys=is_sorted)
    trace = furrow.open(file)
    outline = ["step", ".hipLaunchKernel", ".hipMemcpy", "far", "allocate"]
    assert trace.outline(pid=50, tid=51, rank=1) == outline
    assert [(line["name"], line["start_ns"]) for line in trace.select("mark")] == [("here", 105)]
    (kernel,) = trace.select(name="axpy(float*, int)", start_ns=125, end_ns=145)
    assert [kernel["args"][key] for key in ("range", "grid.y", "dispatch_id")] == ["step", 2, 4]
    assert trace.select(name="host to device")[0]["args"]["bytes"] == 9
    assert trace.select(name="allocate")[0]["args"] == {
        "bytes": 64,
        "address": "0x1000",
        "device": 1,
    }
    assert "device 1 (MI300X): queue 3" in {line["name"] for line in trace.select("thread")}
    assert not {"import_mended", "import_unreadable"} & trace.notices.keys()
    assert SECRET not in all_that_is_kept(furrow, file)


@pytest.mark.parametrize("is_traced_too", [False, True])
def test_a_kernel_whose_counters_were_read_counts_once(furrow, is_traced_too):
    entry = results()
    counted = {"thread_id": 51, "dispatch_data": dispatch(2, 125, 145), "records": []}
    entry["callback_records"] = {"counter_collection": [counted]}
    if not is_traced_too:
        del entry["buffer_records"]
    trace = furrow.open(write(entry))
    assert totals(trace.select(domain="kernel")) == (1, 20)
    assert "hardware counters" in messages(trace)


def test_a_cut_file(furrow):
    file = write(results())
    text = file.read_text()
    file.write_text(text[: text.index('"src_agent_id"')])
    trace = furrow.open(file)
    assert {"step", "axpy(float*, int)"} <= trace.counts.keys()
    assert "import_cut_short" in trace.notices


def test_the_drop_ins_file_has_the_statistics_that_it_states(furrow, build, bed):
    flags = ("--runtime-trace", "--stats", "--output-format", "json", "-d", ".", "-o", "out", "--")
    run(build.rocm / "bin/rocprofv3", *flags, bed.hip_program, "work", "3", env=bed.env())
    (entry,) = json.loads(Path("out_results.json").read_text())["rocprofiler-sdk-tool"]
    stated = {each["domain"]: each["stats"] for each in entry["summary"]}
    trace = furrow.open("out_results.json")
    for title, domain in (("KERNEL_DISPATCH", "kernel"), ("HIP_API", "hip")):
        lines = trace.select(domain=domain)
        assert totals(lines) == (stated[title]["count"], stated[title]["sum"])
        assert {line["name"] for line in lines} == {op["key"] for op in stated[title]["operations"]}


def test_a_real_file(furrow, real_traces):
    rows = furrow.open(real_traces / "rocprofv3/mi350-kernels.json.gz").summary["ranges"]
    assert sum(row["count"] for row in rows) == 43_915
    assert sum(row["total_ns"] for row in rows) == 4_441_741_378
