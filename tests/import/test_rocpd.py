"""rocpd: databases laid out as ROCm 7's rocprofv3 writes them, and Furrow's own exports."""

import json
from collections import Counter

import pytest

import vendors
from databases import SECRET, all_that_is_kept, messages, write_database
from mpi import OPEN_MPI

OPENMP = ("worksharing", "tasks", "locks")


def amd_tables(pid, uuid, rank=0, size=1):
    strings = {}
    events = []

    def string(text):
        return strings.setdefault(text, len(strings) + 1)

    def event(category, correlation, message=None):
        extdata = json.dumps({"message": message} if message else {})
        row = {"category_id": string(category), "stack_id": correlation, "extdata": extdata}
        events.append({"id": len(events) + 1, "correlation_id": 0, **row})
        return len(events)

    def timed(start, end, category, correlation, message=None, **more):
        row = {"pid": pid, "tid": pid + 1, "start": start, "end": end}
        return {**row, "event_id": event(category, correlation, message), **more}

    def region(start, end, category, name, correlation, message=None):
        return timed(
            start, end, category, correlation, message, id=correlation, name_id=string(name)
        )

    marker, hip = "MARKER_CORE_RANGE_API", "HIP_RUNTIME_API_EXT"
    config = json.dumps({"mpi_rank": rank, "mpi_size": size, "output_path": SECRET})
    environment = json.dumps({"TOKEN": SECRET})
    tables = {
        "info_node": [{"id": 77, "hostname": "node1", "machine_id": SECRET}],
        "info_process": [
            {"id": pid, "pid": pid, "start": 1000, "end": 2000, "command": "./app -n 3"}
            | {"environment": environment, "extdata": config}
        ],
        "info_thread": [{"id": pid + 1, "pid": pid, "tid": pid + 1}],
        "info_agent": [
            {"id": 0, "type": "CPU", "type_index": 0, "name": "EPYC"},
            {"id": 3, "type": "GPU", "type_index": 1, "name": "gfx942", "product_name": "MI300X"},
        ],
        "info_kernel_symbol": [{"id": 8, "kernel_name": "_Z4axpyPfi.kd", "display_name": "axpy"}],
        "info_pmc": [{"id": 1, "name": "SQ_WAVES"}],
        "region": [
            region(1110, 1120, hip, "hipLaunchKernel", 2),
            region(1130, 1170, hip, "hipMemcpy", 3),
            region(1135, 1140, "HSA_AMD_EXT_API", "hsa_amd_memory_async_copy", 4),
            region(1100, 1200, marker, "roctxThreadRangeA", 1, 'step "1"'),
            region(1150, 1300, marker, "roctxProcessRangeA", 5, "across"),
        ],
        "track": [{"id": 1, "pid": pid, "tid": pid + 1, "name_id": string(marker)}],
        "sample": [{"track_id": 1, "timestamp": 1105, "event_id": event(marker, 6, "here")}],
        "kernel_dispatch": [
            timed(1125, 1145, "KERNEL_DISPATCH", 2, agent_id=3, kernel_id=8, queue_id=2)
            | {"dispatch_id": 1, "grid_size_x": 256, "workgroup_size_x": 64}
        ],
        "pmc_event": [{"event_id": len(events), "pmc_id": 1, "value": 4.0}],
        "memory_copy": [
            timed(1150, 1160, "MEMORY_COPY", 3, src_agent_id=3, dst_agent_id=0, size=9)
        ],
        "memory_allocate": [
            timed(1400, 1410, "MEMORY_ALLOCATION", 7, agent_id=3, type="ALLOC", level="REAL")
            | {"address": 0x1000, "size": 4096}
        ],
        "arg": [{"event_id": 1, "name": "name", "value": SECRET}],
        "event": events,
    }
    tables["string"] = [{"id": number, "string": text} for text, number in strings.items()]
    return {f"rocpd_{name}_{uuid}": rows for name, rows in tables.items()}


def test_amds_database(furrow):
    file = write_database("100_results.db", amd_tables(100, "0a_1b"))
    trace = furrow.open(file)
    assert trace.outline(tid=101) == [
        'step "1"',
        ".hipLaunchKernel",
        ".hipMemcpy",
        "..hsa_amd_memory_async_copy",
        "across",
        "allocate",
    ]
    assert "depth" not in trace.select(name="across")[0]
    assert [(line["name"], line["start_ns"]) for line in trace.select("mark")] == [("here", 1105)]
    (kernel,) = trace.select(name="axpy(float*, int)", start_ns=1125, end_ns=1145)
    assert [kernel["args"][key] for key in ("range", "grid.x", "thread")] == ['step "1"', 256, 101]
    assert trace.select(name="device to host")[0]["args"]["bytes"] == 9
    assert trace.select(name="allocate")[0]["args"]["device"] == 1
    assert {line["name"] for line in trace.select("thread")} >= {
        "device 1 (MI300X): queue 2",
        "device 1 (MI300X): copies",
    }
    assert "rank" not in kernel and "hardware counters" in messages(trace)
    assert SECRET not in all_that_is_kept(furrow, file)


def test_a_merged_database_has_each_rank(furrow):
    tables = amd_tables(100, "0a", 0, 2) | amd_tables(100, "0b", 1, 2)
    lines = furrow.open(write_database("merged.db", tables)).select(domain="kernel")
    assert Counter((line["rank"], line["pid"]) for line in lines) == {(0, 100): 1, (1, 100): 1}


def test_any_table_may_be_missing(furrow):
    tables = amd_tables(100, "0a")
    for name in tables.keys() - {"rocpd_kernel_dispatch_0a"}:
        file = write_database(f"{name}.db", {key: tables[key] for key in tables.keys() - {name}})
        rows = furrow.open(file).summary["ranges"]
        assert [row["total_ns"] for row in rows if row["domain"] == "kernel"] == [20]


def record(furrow, build, request, source):
    if source == "roctx":
        return furrow.play(
            "push outer repeat 30 { push in push in mark here pop pop } start a start b stop 1 "
            "thread { name-thread other push open } fork { push child pop } pop push last"
        )
    if source == "exec":
        return furrow.play("push first exec push second")
    if source == "nvtx":
        program = build("dialects/nvtx.c", *vendors.nvtx())
        return furrow.record(program, "domains", "forms", "styles", "payloads", "counters")
    if source in OPENMP:
        return furrow.record(build("constructs.c", "-fopenmp"), source)
    if source == "mpi":
        return furrow.record(*OPEN_MPI.launch(3), OPEN_MPI.compile(build, "mpi/neighbours.c"))
    if source == "hip":
        bed = request.getfixturevalue("bed")
        return furrow.record(bed.hip_program, "work", "3", env=bed.env())
    return furrow.record(build.made_up_device, status=-9)


@pytest.mark.parametrize(
    "source", ["roctx", "exec", "nvtx", *OPENMP, "mpi", "hip", "made_up_device"]
)
def test_an_export_comes_back_the_same(furrow, build, request, source):
    trace = record(furrow, build, request, source)
    furrow("export", "trace", "--to=sqlite", "-o", "run.db")
    back = furrow.open("run.db")
    assert trace.summary["ranges"]
    for key in ("ranges", "marks", "counters"):
        assert back.summary[key] == trace.summary[key]

    def events(of):
        keys = ("type", "name", "domain", "rank", "pid", "start_ns", "end_ns", "args", "unfinished")
        lines = [line for line in of.lines if line["type"] != "thread"]
        return Counter(
            json.dumps([line.get(key) for key in keys], sort_keys=True) for line in lines
        )

    assert events(back) == events(trace)
