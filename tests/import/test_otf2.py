"""Other tools' OTF2: regions, times, teams, devices, metrics and samples."""

import ctypes
import json
import re
import resource
from collections import Counter
from pathlib import Path

import pytest

import readers_otf2
from writer_otf2 import METRICS, NONE, STREAM, Archive, Paradigm, Role, Type, array

MS = 1_000_000


def times_of(trace):
    """From the first range's start."""
    ranges = trace.select()
    first = ranges[0]["start_ns"]
    return [(each["name"], each["start_ns"] - first, each["end_ns"] - first) for each in ranges]


def test_regions_get_the_domains_and_places_of_recorded_ones(furrow):
    archive = Archive()
    thread = archive.location(archive.process())
    thread("ProgramBegin", 0, archive.string("./app"), 0, 0, ProcessId=4242)
    main = archive.region("main", Paradigm.COMPILER, file="/src/app.c", line=5)
    thread("Enter", 10, main)
    thread.visit(archive.region("solve", Paradigm.USER, Role.CODE, "app.c", 9), 20, 30)
    thread.visit(archive.region("cudaFree", Paradigm.CUDA, Role.WRAPPER, "CUDA"), 30, 45)
    thread.visit("MPI_Wtime", 45, 50)
    thread("Leave", 50, main)
    thread.visit("left open", 60, 70)
    thread.events.pop()
    thread("ProgramEnd", 100, 3)
    anchor = archive.write()

    trace = furrow.open(anchor)
    assert trace.outline() == ["main (app.c:5)", ".solve", ".cudaFree", ".MPI_Wtime", "left open!"]
    assert [each["domain"] for each in trace.select()] == ["user", "user", "cuda", "mpi", "user"]
    assert [end - start for _, start, end in times_of(trace)] == [40, 10, 15, 5, 40]
    assert {(each["pid"], each["tid"]) for each in trace.select()} == {(4242, 4242)}
    assert furrow.open(anchor.parent).summary == trace.summary


def test_times_are_exact_with_large_ticks_and_clock_offsets(furrow):
    rate, first = 2_095_191_439, 2**62 + 1
    archive = Archive(rate, first)
    group = archive.process()
    plain, drifting = archive.location(group), archive.location(group, "other")
    late = 10**15 + 7
    plain.visit("plain", first, first + late)
    drifting.clock_offsets = [(first, 100), (first + 1000, 600)]
    drifting.visit("drifting", first + 10, first + 500)
    assert times_of(furrow.open(archive.write())) == [
        ("plain", 0, late * 10**9 // rate),
        ("drifting", 115 * 10**9 // rate, 850 * 10**9 // rate),
    ]


def test_processes_of_two_hosts_with_one_pid_stay_apart(furrow):
    archive = Archive()
    for host in ("left", "right"):
        thread = archive.location(archive.process(host=host))
        thread("ProgramBegin", 0, archive.string("app"), 0, 0, ProcessId=77)
        thread.visit(host, 1, 2)
    pids = {each["name"]: each["pid"] for each in furrow.open(archive.write()).select()}
    assert pids["left"] == 77 != pids["right"]


def test_diagnose_sees_teams_barriers_and_locks(furrow):
    archive = Archive()
    group = archive.process()
    threads = [archive.location(group), archive.location(group, "OMP thread 1")]
    team = archive.comm_of_all("Thread team 1", Paradigm.OPENMP, threads)
    parallel, loop, barrier, critical, block = (
        archive.region(f"!$omp {role} @a.c:{line}", Paradigm.OPENMP, Role[role], "a.c", line)
        for line, role in enumerate(
            ["PARALLEL", "LOOP", "IMPLICIT_BARRIER", "CRITICAL", "CRITICAL_SBLOCK"], 1
        )
    )
    for start in range(0, 500 * MS, 100 * MS):
        threads[0]("ThreadFork", start, Paradigm.OPENMP, 2)
        for thread, work in zip(threads, (20 * MS, 100 * MS), strict=True):
            thread("ThreadTeamBegin", start, team)
            thread("Enter", start, parallel)
            thread.visit(
                critical,
                start,
                start + 9,
                ("ThreadAcquireLock", start + 3, Paradigm.OPENMP, 7, 0),
                ("Enter", start + 4, block),
                ("Leave", start + 8, block),
            )
            thread.visit(loop, start + 10, start + work - 10)
            thread.visit(barrier, start + work - 10, start + 100 * MS)
            thread("Leave", start + 100 * MS, parallel)
            thread("ThreadTeamEnd", start + 100 * MS, team)
        threads[0]("ThreadJoin", start + 100 * MS, Paradigm.OPENMP)
    anchor = archive.write()

    paths = furrow.open(anchor).paths()
    for inner in ("loop", "implicit barrier wait", "critical wait", "critical"):
        assert paths[f"parallel/implicit task/{inner}"] == paths[f"implicit task/{inner}"] == 5
    finding = json.loads(furrow("diagnose", anchor, "--format=json").stdout)["findings"][0]
    assert (finding["kind"], finding["where"]) == (
        "load_imbalance",
        "implicit barrier wait @ a.c:3",
    )
    assert finding["lost_ns"] == pytest.approx(5 * 80 * MS / 2, rel=0.01)


def test_kernels_and_copies_go_on_queues_and_meet_their_launches(furrow):
    archive = Archive()
    group = archive.process()
    thread = archive.location(group)
    context = archive.define("LocationGroup", "CUDA Context 0", 2, 0, group)
    streams = [archive.location(context, f"CUDA[1:{number}]", STREAM) for number in (7, 8)]
    comm = archive.comm_of_all("CUDA", Paradigm.CUDA, [thread, *streams])
    window = archive.define("RmaWin", "CUDA_WINDOW", comm, 0)
    site = archive.define("Parameter", "callsite id", 2)
    launch = archive.region("cudaLaunchKernel", Paradigm.CUDA, Role.WRAPPER)
    kernel = archive.region("axpy(float*)", Paradigm.CUDA)
    for start, name, stream in ((0, "first", streams[1]), (100, "second", streams[0])):
        thread("Enter", start, archive.region(name, Paradigm.USER))
        thread.visit(launch, start + 1, start + 5, ("ParameterUnsignedInt", start + 2, site, 99))
        thread("Leave", start + 6, archive.region(name, Paradigm.USER))
        stream.visit(kernel, start + 20, start + 50, ("ParameterUnsignedInt", start + 20, site, 99))
    for start, kind, remote in ((200, "RmaGet", 0), (300, "RmaPut", 0), (400, "RmaGet", 1)):
        streams[0](kind, start, window, remote, start * 8, 42)
        streams[0]("RmaOpCompleteBlocking", start + 10, window, 42)

    trace = furrow.open(archive.write())
    launches, kernels = trace.select(domain="cuda"), trace.select(domain="kernel")
    assert [each["args"]["range"] for each in kernels] == ["first", "second"]
    assert [each["correlation"] for each in kernels] == [each["correlation"] for each in launches]
    copies = [(each["name"], each["args"]["bytes"]) for each in trace.select(domain="copy")]
    assert copies == [
        ("host to device", 1600),
        ("device to host", 2400),
        ("device to device", 3200),
    ]
    queues = {each["name"] for each in trace.select("thread") if "queue" in each}
    assert queues == {"device 1: queue 1, CUDA[1:7]", "device 1: queue 2, CUDA[1:8]"}


def test_metrics_are_counters_with_their_types_and_exponents(furrow):
    archive = Archive()
    group = archive.process()
    main, worker = archive.location(group), archive.location(group, "OMP thread 1")
    meter = archive.location(group, "", METRICS)

    def metric(*members):
        ids = [
            archive.define("MetricMember", name, "", 0, 0, type_, base, exponent, "J")
            for name, type_, base, exponent in members
        ]
        return archive.define("MetricClass", len(ids), array(ctypes.c_uint32, ids), 0, 2)

    papi = metric(("cycles", Type.UINT64, 1, 0), ("drift", Type.INT64, 1, 0))
    energy = metric(("energy", Type.UINT64, 1, -6), ("memory", Type.DOUBLE, 0, 10))
    main.metric(1, papi, (Type.UINT64, 2**63 + 1), (Type.INT64, -5))
    worker.metric(2, papi, (Type.UINT64, 7), (Type.INT64, 8))
    instance = archive.define("MetricInstance", energy, meter.id, 2, 0)
    meter.metric(3, instance, (Type.UINT64, 2_500_000), (Type.DOUBLE, 1.5))
    counters = furrow.open(archive.write()).select("counter")
    assert {each["name"]: each["args"]["value"] for each in counters} == {
        "cycles": 2**63 + 1,
        "drift": -5,
        "cycles (OMP thread 1)": 7,
        "drift (OMP thread 1)": 8,
        "energy": 2.5,
        "memory": 1536,
    }


def test_calling_contexts_give_samples_and_ranges(furrow):
    archive = Archive()
    thread = archive.location(archive.process())
    timer = archive.define("InterruptGenerator", "timer", 0, 1, -3, 10)
    contexts = [NONE]
    for name in ("main", "solve", "MPI_Barrier"):
        region = archive.region(name, Paradigm.MPI if "MPI" in name else Paradigm.COMPILER)
        contexts.append(archive.define("CallingContext", region, NONE, contexts[-1]))
    circle = archive.define("CallingContext", archive.region("circle", 2), NONE, 3)
    thread("ProgramBegin", 0, archive.string("app"), 0, 0)
    for number, context in enumerate([contexts[1], contexts[2], contexts[2], circle], 1):
        thread("CallingContextSample", number * 10 * MS, context, 1, timer)
    thread("CallingContextEnter", 50 * MS, contexts[3], 1)
    thread("CallingContextLeave", 60 * MS, contexts[3])
    trace = furrow.open(archive.write())
    assert trace.counts == {"MPI_Barrier": 1}
    functions = {
        each["name"]: (each["cpu_self_ns"] // MS, each["cpu_total_ns"] // MS)
        for each in trace.summary["functions"]
    }
    assert {"main": (10, 30), "solve": (20, 20), "circle": (10, 10)}.items() <= functions.items()


def test_what_a_recorder_kept_of_its_machine_stays_behind(furrow):
    archive = Archive()
    group = archive.process()
    thread = archive.location(group)
    secret = "hunter2"
    for kind in ("SystemTreeNodeProperty", "LocationGroupProperty"):
        name, value = archive.string("API_TOKEN"), archive.string(secret)
        archive.definitions.append((kind, 0, name, Type.STRING, value))
    words = array(ctypes.c_uint32, [archive.string(f"--password={secret}")])
    thread("ProgramBegin", 0, archive.string("app"), 1, words, environment=secret)
    region = archive.region("work", Paradigm.USER)
    thread("Enter", 1, region, environment=secret)
    thread("ParameterString", 2, archive.define("Parameter", "env", 0), archive.string(secret))
    thread("Leave", 3, region)
    furrow("import", archive.write(), "-o", "trace")
    shown = furrow("export", "trace", "--to=json", "-o", "-").stdout
    assert "--password=***" in shown
    assert secret not in shown
    assert secret.encode() not in b"".join(each.read_bytes() for each in Path("trace").iterdir())


def test_many_locations_need_few_descriptors(furrow):
    archive = Archive()
    group = archive.process()
    for number in range(300):
        archive.location(group, f"thread {number}").visit("work", number, 1000)
    few = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24))}
    furrow("import", archive.write(), "-o", "trace", **few)
    (row,) = furrow.open().summary["ranges"]
    assert (row["count"], row["threads"]) == (300, 300)


@pytest.mark.parametrize(
    ("name", "ranks", "ranges", "readings", "values"),
    [("ping-pong-papi", 2, 42, 84, 3), ("mi300-energy", None, 40, 72_584, 1)],
)
def test_score_p_against_otf2_print(furrow, real_traces, name, ranks, ranges, readings, values):
    folder = real_traces / "otf2" / name
    summary = furrow.open(folder).summary
    assert (summary.get("ranks"), summary["complete"], summary["dropped"]) == (ranks, True, 0)
    assert [each["key"] for each in summary["notices"]] == ["imported"]
    assert sum(row["count"] for row in summary["ranges"]) == ranges
    assert sum(row["count"] for row in summary["counters"]) == readings * values

    printed = readers_otf2.printed(folder, "-A")
    rate, first = map(int, re.search(r"Seconds: (\d+), Global Offset: (\d+)", printed).groups())
    totals = Counter()
    for step, ticks, region in re.findall(r'^(ENTER|LEAVE) +\d+ +(\d+) .*?"(.*)"', printed, re.M):
        totals[region] += (int(ticks) - first) * 10**9 // rate * (1 if step == "LEAVE" else -1)
    found = {re.sub(r" \(\S+:\d+\)$", "", r["name"]): r["total_ns"] for r in summary["ranges"]}
    assert found == totals
    highest = {}
    for metric, value in re.findall(r'\("([^"]*)" <\d+>; UINT64; (\d+)\)', printed):
        highest[metric] = max(highest.get(metric, 0), int(value))
    for row in summary["counters"]:
        assert row["value"]["max"] == highest[row["name"].partition(" (")[0]]


def test_score_ps_messages_and_launches_all_meet(furrow, real_traces):
    done = furrow("diagnose", real_traces / "otf2/ping-pong-papi", "--format=json")
    messages = json.loads(done.stdout)["job"]["messages"]
    assert (messages["sent"], messages["received"], messages["matched"]) == (16, 16, 16)
    # With each rank's begin and end of the program.
    assert 2 * 42 + 84 + messages["sent"] + messages["received"] + 2 * 2 == 204

    furrow("import", real_traces / "otf2/mi300-energy", "-o", "trace")
    sql = """SELECT count(*) FROM ranges k JOIN ranges c USING (correlation)
             WHERE k.domain = 'kernel' AND c.name = 'hipLaunchKernel'"""
    assert furrow("query", "trace", sql, "--format=csv").stdout.split()[1] == "2"
