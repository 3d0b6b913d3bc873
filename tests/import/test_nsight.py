"""Nsight Systems' SQLite export, and what holds for any database that is imported."""

import gzip
import json
import os
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from databases import SECRET, all_that_is_kept, messages, totals, write_database

MS = 1_000_000
WITH_STRING_IDS = ("nameId", "textId", "mangledName", "demangledName", "symbol", "module")


def tid(pid, thread=None):
    return 1 << 48 | pid << 24 | (pid if thread is None else thread)


def export(path="run.sqlite", first="", **tables):
    """Texts in the columns that refer to StringIds become ids."""
    ids = {SECRET: 0}

    def stored(key, value):
        return ids.setdefault(value, len(ids)) if key in WITH_STRING_IDS else value

    tables = {
        name: [{key: stored(key, value) for key, value in row.items()} for row in rows]
        for name, rows in tables.items()
    }
    strings = [{"id": number, "value": text} for text, number in ids.items()]
    return write_database(path, {"StringIds": strings, **tables}, first)


def event(start, end, pid=10, thread=None, **more):
    return {"start": start, "end": end, "globalTid": tid(pid, thread), **more}


def call(start, end, name, correlation, **more):
    return event(start, end, nameId=name, correlationId=correlation, **more)


def push(start, end, text, **more):
    return event(start, end, **{"eventType": 59, "text": text, **more})


def work(start, end, correlation, pid=10, stream=7, **more):
    where = {"globalPid": tid(pid, 0), "deviceId": 0, "streamId": stream}
    return {"start": start, "end": end, "correlationId": correlation, **where, **more}


def kernels(count):
    return [work(100 * n, 100 * n + 30, n, demangledName="k") for n in range(count)]


def test_work_has_its_call_operator_and_annotation(furrow):
    file = export(
        TARGET_INFO_SESSION_START_TIME=[{"utcEpochNs": 1_700_000_000_000_000_001}],
        TARGET_INFO_GPU=[{"id": 0, "name": "A100"}, {"id": 1, "name": "H100"}],
        TARGET_INFO_CUDA_DEVICE=[{"pid": 20, "cudaId": 0, "gpuId": 1}],
        PROCESSES=[{"globalPid": tid(10, 0), "name": "python3"}],
        NVTX_EVENTS=[
            push(20, 60, "aten::mm, seq = 5, op_id = 3, sizes = [[2, 4], [4, 8]]"),
            push(10, 70, "aten::linear, op_id = 2"),
            push(5, 80, "FSDP::pre_forward (a), op_id = 1"),
            push(0, 90, "ProfilerStep#4, op_id = 0"),
        ],
        CUPTI_ACTIVITY_KIND_RUNTIME=[
            call(30, 40, "cudaLaunchKernel_ptsz_v7000", 1),
            call(30, 40, "cudaLaunchKernel", 1, eventClass=67),
            call(30, 40, "cudaGraphLaunch_v10000", 1, pid=20),
        ],
        CUPTI_ACTIVITY_KIND_KERNEL=[
            work(100, 150, 1, mangledName="_Z4axpyPfi", gridX=3, blockX=64, registersPerThread=9)
        ],
        CUPTI_ACTIVITY_KIND_GRAPH_TRACE=[work(100, 190, 1, pid=20, graphId=2)],
    )
    trace = furrow.open(file)
    assert trace.outline(tid=10) == [
        "ProfilerStep",
        ".FSDP::pre_forward (a)",
        "..aten::linear",
        "...aten::mm",
        "....cudaLaunchKernel",
    ]
    assert trace.select(name="aten::mm")[0]["args"] == {"sequence": 5, "shapes": "[[2,4],[4,8]]"}
    (kernel,) = trace.select(name="axpy(float*, int)")
    assert (kernel["start_ns"], kernel["end_ns"]) == tuple(
        1_700_000_000_000_000_001 + ns for ns in (100, 150)
    )
    wanted = {
        "operator": "aten::mm",
        "outer_operator": "aten::linear",
        "range": "FSDP::pre_forward (a)",
        "grid.x": 192,
        "registers": "9",
        "thread": 10,
    }
    assert {key: kernel["args"][key] for key in wanted} == wanted
    # Its correlation is the same number, in another process.
    (graph,) = trace.select(name="graph 2")
    assert graph["args"]["thread"] == 20 and "operator" not in graph["args"]
    tracks = {line["name"] for line in trace.select("thread")}
    assert {"device 0 (A100): queue 7", "device 0 (H100): queue 7"} <= tracks


def test_copies_and_waits_of_streams(furrow):
    file = export(
        CUPTI_ACTIVITY_KIND_MEMCPY=[
            work(0, 10, 1, copyKind=1, bytes=5, srcKind=0, dstKind=2),
            work(10, 20, 2, copyKind=2, bytes=6, srcKind=2, dstKind=1),
            work(20, 30, 3, copyKind=10, bytes=7, srcDeviceId=0, dstDeviceId=3),
        ],
        CUPTI_ACTIVITY_KIND_MEMSET=[work(40, 50, 7, stream=9, bytes=8)],
        CUPTI_ACTIVITY_KIND_CUDA_EVENT=[
            work(0, 0, 4, eventId=1),
            work(0, 0, 8, stream=11, eventId=1),
        ],
        CUPTI_ACTIVITY_KIND_SYNCHRONIZATION=[
            work(0, 1, 5, stream=9, syncType=2, eventId=1),
            work(0, 1, 6, stream=9, syncType=2, eventId=2),
        ],
    )
    trace = furrow.open(file)
    keys = ("bytes", "host_memory", "destination_device", "awaits_queue")
    assert [(line["name"], *map(line["args"].get, keys)) for line in trace.select()] == [
        ("host to device", 5, "pageable", 0, None),
        ("device to host", 6, "pinned", -1, None),
        ("device to device", 7, None, 3, None),
        ("fill", 8, None, 0, "7"),
    ]
    assert "whose record is not in the file" in messages(trace)


def test_nvtx(furrow):
    file = export(
        NVTX_EVENTS=[
            push(10, 30, "a", color=0xFF00A0FF, category=3, domainId=1, int32Value=-4),
            event(20, 40, eventType=59, textId="registered", doubleValue=0.5),
            push(25, 99, "span", eventType=60, uint64Value=-1),
            push(26, None, "here", eventType=34),
            push(50, None, "open"),
            push(60, 70, "ncclAllReduce", domainId=2),
            push(0, None, "solver", eventType=75, domainId=1),
            push(0, None, "input", eventType=33, domainId=1, category=3),
            push(0, None, "MPI Rank 2", eventType=39),
        ]
    )
    trace = furrow.open(file)
    lines = {line["name"]: line for line in trace.lines}
    assert lines["a"]["args"] == {
        "scope": "solver",
        "category": "input",
        "color": "#ff00a0ff",
        "payload": -4,
    }
    assert lines["registered"]["args"] == {"payload": 0.5}
    assert lines["span"]["args"] == {"payload": 2**64 - 1} and "depth" not in lines["span"]
    assert lines["here"]["type"] == "mark" and lines["open"]["unfinished"]
    assert lines["ncclAllReduce"]["domain"] == "nccl"
    assert lines["MPI Rank 2"]["type"] == "thread" and lines["a"]["rank"] == 2
    assert "import_mended" not in trace.notices  # ranges of two domains may cross


def test_mpi_and_openmp(furrow):
    file = export(
        MPI_RANKS=[{"globalTid": tid(10), "rank": 1}],
        MPI_P2P_EVENTS=[event(0, 5, textId="MPI_Isend", size=80, remoteRank=0, tag=3)],
        MPI_START_WAIT_EVENTS=[event(5, 9, textId="MPI_Waitall", requestHandle=n) for n in (1, 2)],
        OPENMP_EVENT_KIND_PARALLEL=[event(10, 90, parallelId=1)],
        OPENMP_EVENT_KIND_TASK=[event(11, 89, thread=n, parallelId=1, kind=2) for n in (9, 10, 11)],
        OPENMP_EVENT_KIND_WORKSHARE=[event(12, 50, kind=1, count=100)],
        OPENMP_EVENT_KIND_SYNC_REGION=[event(50, 88, kind=2)],
        OPENMP_EVENT_KIND_SYNC_REGION_WAIT=[event(50, 88, kind=2)],
    )
    trace = furrow.open(file)
    assert trace.outline(tid=10, rank=1) == [
        "MPI_Isend",
        "MPI_Waitall",
        "parallel",
        ".implicit task",
        "..loop",
        "..implicit barrier",
        "...implicit barrier wait",
    ]
    assert trace.select(name="MPI_Isend")[0]["args"] == {"bytes": 80, "peer": 0, "tag": 3}
    assert {line["tid"]: line["args"] for line in trace.select(name="implicit task")} == {
        thread: {"region": 1, "thread_num": number, "team_size": 3}
        for number, thread in enumerate((10, 9, 11))
    }


def ask(furrow, file, sql):
    rows = json.loads(furrow("query", file, sql, "--format=json").stdout)["rows"]
    return [tuple(row.values()) for row in rows]


def test_samples_and_switches_account_for_all_time(furrow):
    def switch(ms, is_in, state=0):
        return event(ms * MS, None, isSchedIn=is_in, threadState=state)

    def chain(number, *functions):
        return [
            {"id": number, "stackDepth": depth, "symbol": name, "module": "/bin/app"}
            for depth, name in enumerate(functions)
        ]

    file = export(
        ENUM_SAMPLING_THREAD_STATE=[{"id": 1, "name": "Running"}],
        SCHED_EVENTS=[
            *(switch(0, 1), switch(3, 0, 1)),
            *(switch(8, 1), switch(9, 0)),
            *(switch(29, 1), switch(79, 0)),
        ],
        COMPOSITE_EVENTS=[
            event(ms * MS, None, id=number, cpuCycles=1)
            for number, ms in enumerate((1, 2, 3, 9, 79))
        ],
        SAMPLING_CALLCHAINS=[
            *chain(4, "late", "main"),
            *(row for number in range(4) for row in chain(number, "solve", "main")),
        ],
        OSRT_API=[event(9 * MS - 1, 29 * MS + 1, nameId="nanosleep", callchainId=1)],
        OSRT_CALLCHAINS=chain(1, "nap", "main"),
    )
    states = ask(furrow, file, "SELECT state, sum(duration_ns) FROM samples GROUP BY 1")
    assert dict(states) == {"running": 54 * MS, "ready": 5 * MS, "sleep": 20 * MS}
    trace = furrow.open(file)
    rows = {row["name"]: row for row in trace.summary["functions"]}
    assert rows["solve"]["cpu_self_ns"] == 4 * MS and rows["solve"]["module"] == "app"
    assert rows["nap"]["blocked_total_ns"] == 20 * MS
    # It does not get the 50 ms before it, in which nothing was sampled.
    assert rows["late"]["cpu_self_ns"] <= 6 * MS
    assert trace.select(name="nanosleep")[0]["domain"] == "os"


def test_the_machine_stays_behind(furrow):
    file = export(
        CUPTI_ACTIVITY_KIND_KERNEL=kernels(1),
        META_DATA_CAPTURE=[{"name": "PROCESS_0:ENVIRONMENT_VARIABLE", "value": SECRET}],
        TARGET_INFO_SYSTEM_ENV=[{"name": "Hostname", "value": SECRET}],
        ProcessStreams=[{"globalPid": tid(10, 0), "contentId": 0}],
        PROCESSES=[{"globalPid": tid(99, 0), "name": SECRET}],
        ThreadNames=[{"globalTid": tid(99), "nameId": SECRET}],
        COMPOSITE_EVENTS=[event(5, None, pid=99, id=1)],
        SAMPLING_CALLCHAINS=[{"id": 1, "symbol": SECRET, "module": SECRET}],
    )
    kept = all_that_is_kept(furrow, file)
    assert SECRET not in kept and "processes that were not traced" in kept


def test_packed_and_piped(furrow):
    data = export(CUPTI_ACTIVITY_KIND_KERNEL=kernels(3)).read_bytes()
    Path("run.gz").write_bytes(gzip.compress(data))
    assert furrow.open("run.gz").counts == {"k": 3}
    furrow("import", "/dev/stdin", "-o", "piped", input=data, errors=None)
    assert furrow.open("piped").counts == {"k": 3}


def test_the_log_of_a_killed_writer_is_read_and_left_alone(furrow):
    export("live.sqlite", "PRAGMA journal_mode = WAL", CUPTI_ACTIVITY_KIND_KERNEL=kernels(3))
    folder = Path("a?b%20#")
    folder.mkdir()
    with closing(sqlite3.connect("live.sqlite")) as writer:
        table = "CUPTI_ACTIVITY_KIND_KERNEL"
        writer.executescript(f"INSERT INTO {table} SELECT * FROM {table}")
        for suffix in ("", "-wal"):
            shutil.copy(f"live.sqlite{suffix}", folder / f"run.sqlite{suffix}")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert furrow.open(folder / "run.sqlite").counts == {"k": 6}
    assert {path: path.read_bytes() for path in folder.iterdir()} == before

    os.remove(folder / "run.sqlite-wal")
    assert furrow.open(folder / "run.sqlite").counts == {"k": 3}
    assert os.listdir(folder) == ["run.sqlite"]


@pytest.mark.parametrize("damage", ["cut", "hole"])
def test_damage_loses_only_its_own_rows(furrow, damage):
    file = export(CUPTI_ACTIVITY_KIND_KERNEL=kernels(4000))
    data = file.read_bytes()
    middle = len(data) // 8192 * 4096
    rest = b"" if damage == "cut" else b"\xff" * 4096 + data[middle + 4096 :]
    file.write_bytes(data[: middle + 1000 * (damage == "cut")] + rest)
    trace = furrow.open(file)
    count, total_ns = totals(trace.select(name="k"))
    assert count in (range(1500, 2100) if damage == "cut" else range(3600, 4000))
    assert total_ns == 30 * count and "import_cut_short" in trace.notices


def test_its_own_sql_never_runs(furrow):
    endless = "WITH RECURSIVE n(start) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT * FROM n"
    file = export(
        first=f"""CREATE VIEW CUPTI_ACTIVITY_KIND_KERNEL AS {endless};
        CREATE TABLE NVTX_EVENTS (n, start AS (length(hex(zeroblob(n)))));
        INSERT INTO NVTX_EVENTS VALUES (10)"""
    )
    assert "no events that can be read" in furrow("summary", file, status=1).stderr


def test_a_table_of_nothing_but_times(furrow):
    rows = [{"start": 5, "end": 9}, {"start": None, "end": 3}, {"start": "7", "end": 8.0}]
    trace = furrow.open(write_database("bare.db", {"CUPTI_ACTIVITY_KIND_KERNEL": rows}))
    assert totals(trace.select(name="(unknown)")) == (2, 5)
    assert trace.notices["import_unreadable"] == 1


def test_real_windows_of_two_gpus(furrow, real_traces):
    before, after = (
        furrow.open(real_traces / f"nsight/two-gpus-{name}.sqlite") for name in ("before", "after")
    )
    for trace, figures, collectives in (
        (before, (4010, 535_200_650), 66),
        (after, (3587, 488_835_406), 62),
    ):
        lines = trace.select(domain="kernel")
        assert totals(lines) == figures
        assert sum(line["name"].startswith("nccl") for line in lines) == collectives
    lines = before.select(domain="kernel")
    assert len({line["pid"] for line in lines}) == 2
    assert len(before.select(domain="cuda")) == 7466
    assert sum(line["args"]["thread"] != 0 for line in lines) == 3986
    old, new = (
        totals(
            [line for line in trace.select(domain="kernel") if "flash_fwd_kernel" in line["name"]]
        )
        for trace in (before, after)
    )
    assert (old[0], new[0], round((new[1] - old[1]) / MS, 2)) == (68, 60, -31.56)


def test_real_samples(furrow, real_traces):
    file = real_traces / "nsight/saxpy-samples.sqlite"
    trace = furrow.open(file)
    assert totals(trace.select(domain="kernel")) == (5, 88_573_480)
    assert len(trace.select(domain="copy")) == 15
    assert trace.counts["cudaMemcpy"] == 15 and len(trace.select(domain="mpi", rank=0)) == 17
    assert ask(furrow, file, "SELECT count(*) FROM samples WHERE stack NOT NULL") == [(5451,)]

    with closing(sqlite3.connect(f"file:{file}?immutable=1", uri=True)) as database:
        switches = database.execute(
            """SELECT globalTid & 0xffffff, isSchedIn,
               lead(start) OVER (PARTITION BY globalTid ORDER BY start) - start FROM SCHED_EVENTS"""
        ).fetchall()
    assert len(switches) == 3238
    times = Counter()
    for thread, is_on_cpu, ns in switches:
        times[thread, is_on_cpu] += ns or 0
    sql = (
        "SELECT tid, state IN ('running', 'spinning'), sum(duration_ns) FROM samples GROUP BY 1, 2"
    )
    assert {(thread, is_on_cpu): ns for thread, is_on_cpu, ns in ask(furrow, file, sql)} == times
