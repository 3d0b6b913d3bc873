"""A CUDA program, recorded. All but the `simulated_only` hold on a real GPU too."""

import json
import os
import signal
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

import cuda_setup
from cuda_setup import simulated_only
from harness import is_gone, run, wait_until

BUSY, EMPTY = "busy(unsigned long)", "empty(unsigned long)"
MIB = 1 << 20


@pytest.fixture
def program(build_tree):
    return cuda_setup.program(build_tree)


def work_in(trace):
    return [line for line in trace.select() if line["domain"] in ("kernel", "copy")]


def calls_in(trace):
    return {call["correlation"]: call for call in trace.select(domain="cuda")}


def tracks_of(trace):
    names = {line["tid"]: line["name"] for line in trace.select("thread")}
    return [names[tid] for tid in dict.fromkeys(work["tid"] for work in work_in(trace))]


def logged():
    lines = [line.split() for line in Path("log").read_text().splitlines()]
    return sorted((int(start), int(end), kind) for kind, start, end in lines)


def quirk(name):
    return {"SIMULATED_CUPTI_QUIRK": name}


@pytest.mark.parametrize("env", [{}, pytest.param(quirk("inner_ids"), marks=simulated_only)])
def test_work_lies_between_its_call_and_the_wait_for_it(furrow, program, env):
    trace = furrow.record(program, "work", "5", env=env)
    assert trace.notices == {}
    calls, waits = calls_in(trace), trace.select(name="cudaStreamSynchronize")
    step = [
        ("fill", "cuMemsetD8Async", "step"),
        ("host to device", "cudaMemcpyAsync", "step"),
        (BUSY, "cudaLaunchKernel", "solve"),
        ("device to host", "cudaMemcpyAsync", "step"),
    ]
    assert len(work_in(trace)) == 5 * len(step)
    for at, work in enumerate(work_in(trace)):
        call = calls[work["correlation"]]
        assert (work["name"], call["name"], work["args"]["range"]) == step[at % len(step)]
        assert work["args"]["thread"] == call["tid"]
        assert call["start_ns"] <= work["start_ns"] < work["end_ns"]
        assert work["end_ns"] <= waits[at // len(step)]["end_ns"] + 2000  # CUPTI's own error
    assert "cuLaunchKernel" not in trace.counts


def test_calls_and_work_have_their_arguments(furrow, program):
    trace = furrow.record(program, "work")
    fill, up, kernel, down = (work["args"] for work in work_in(trace))
    assert [kernel[f"grid.{axis}"] for axis in "xyz"] == [128, 2, 2]
    assert [kernel[f"workgroup.{axis}"] for axis in "xyz"] == [32, 1, 2]
    assert (kernel["group_bytes"], kernel["symbol"]) == (256, "_Z4busym")
    assert [
        (copy["bytes"], copy["source_device"], copy["destination_device"])
        for copy in (fill, up, down)
    ] == [(4096, 0, 0), (MIB, -1, 0), (MIB, 0, -1)]

    args = {call["name"]: call["args"] for call in trace.select(domain="cuda")}
    launch = args["cudaLaunchKernel"]
    assert [launch[key] for key in ("gridDim.x", "blockDim.z", "sharedMem")] == [4, 2, 256]
    assert launch["stream"] == args["cudaStreamSynchronize"]["stream"]
    assert [args["cuMemsetD8Async"][key] for key in ("uc", "N", "result")] == [200, 4096, 0]


@simulated_only
def test_times_are_the_devices_own(furrow, program):
    trace = furrow.record(program, "work", "3", env={"SIMULATED_GPU_LOG": "log"})
    work, log = work_in(trace), logged()
    for each, (start, end, _) in zip(work, log, strict=True):
        assert each["start_ns"] - work[0]["start_ns"] == pytest.approx(
            start - log[0][0], abs=20_000
        )
        assert each["end_ns"] - each["start_ns"] == pytest.approx(end - start, rel=0.01, abs=1000)
    assert tracks_of(trace) == ["device 0 (Simulated GPU): queue 13, compute"]


@simulated_only
def test_a_copy_between_devices(furrow, program):
    (copy,) = work_in(furrow.record(program, "peer"))
    assert (copy["args"]["source_device"], copy["args"]["destination_device"]) == (1, 2)


def test_tracks_have_the_programs_names(furrow, program):
    tracks = [name.split(": ") for name in tracks_of(furrow.record(program, "names"))]
    assert sorted((device, queue.split(", ")[1]) for device, queue in tracks) == [
        ("left card", name) for name in ("default", "first", "second")
    ]


def test_allocations(furrow, program):
    trace = furrow.record(program, "memory")
    rows, calls = int(trace.recording.stdout), calls_in(trace)
    assert [
        (
            calls[each["correlation"]]["name"],
            each["name"],
            each["args"]["bytes"],
            each["args"]["device"],
        )
        for each in trace.select(domain="alloc")
    ] == [
        ("cudaMallocPitch", "allocate", rows, 0),
        ("cuMemCreate", "allocate", 2 * MIB, 0),
        ("cudaMalloc", "allocate", MIB, 0),
        ("cudaMallocHost", "allocate", MIB, -1),
        ("cudaFree", "free", MIB, 0),
        ("cudaFreeHost", "free", MIB, -1),
        ("cuMemRelease", "free", 2 * MIB, 0),
        ("cudaFree", "free", rows, 0),
    ]
    in_use = [line["args"]["value"] for line in trace.select("counter", name="device 0 memory")]
    assert (max(in_use), in_use[-1]) == (rows + 3 * MIB, 0)


def test_physical_memory_lasts_while_a_handle_or_a_mapping_does(furrow, program):
    trace = furrow.record(program, "mapped")
    frees = trace.select(domain="alloc", name="free")
    causes = [calls_in(trace)[each["correlation"]]["name"] for each in frees]
    assert causes == ["cuMemUnmap", "cuMemUnmap", "cuMemRelease"]
    in_use = [line["args"]["value"] for line in trace.select("counter", name="device 0 memory")]
    assert in_use == [parts * 2 * MIB for parts in (1, 2, 3, 2, 1, 0)]


@simulated_only
def test_a_pointer_is_not_taken_for_a_status(furrow, program):
    (call,) = furrow.record(program, "late_code").select(name="cudaRegisterFatBinary")
    assert "result" not in call.get("args", {})


def test_all_of_a_graph_is_put_down_to_its_launch(furrow, program):
    trace = furrow.record(program, "graph", "7")
    launches = trace.select(name="cudaGraphLaunch")
    assert len(launches) == 7 and trace.notices == {}
    caused = Counter(work["correlation"] for work in work_in(trace))
    assert caused == {launch["correlation"]: 101 for launch in launches}
    assert {work["args"]["range"] for work in work_in(trace)} == {"replaying"}


def test_two_threads_that_share_a_stream(furrow, program):
    trace = furrow.record(program, "threads", "500")
    ranges = {line["name"]: line["tid"] for line in trace.select(domain="nvtx")}
    caused = Counter((work["args"]["range"], work["args"]["thread"]) for work in work_in(trace))
    assert caused == dict.fromkeys(ranges.items(), 500)


def test_far_more_launches_than_are_remembered_keep_their_causes(furrow, program):
    furrow.record(program, "launch_many", "50000")
    sql = """select count(*), count(distinct correlation), min(correlation) > 0
             from ranges where domain = 'kernel'"""
    assert furrow("query", "trace", sql, "--format=csv").stdout.split()[-1] == "50000,50000,1"


@pytest.mark.parametrize(
    ("flags", "kernels"),
    [
        (["--capture", "chosen"], [EMPTY]),
        (["--exclude", "*empty*"], [BUSY, BUSY]),
        (["--paused"], []),
        (["--trace", "kernel"], [BUSY, EMPTY, BUSY]),
        (["--trace", "cuda"], []),
    ],
)
def test_the_selection_applies_at_the_launch(furrow, program, flags, kernels):
    trace = furrow.record(program, "chosen", flags=flags)
    assert [work["name"] for work in work_in(trace)] == kernels
    assert trace.summary["dropped"] == 0
    assert all(work["args"]["thread"] == work["pid"] for work in work_in(trace))
    if flags[0] == "--trace":
        assert {line["domain"] for line in trace.select()} == {flags[1]}


@simulated_only
@pytest.mark.parametrize(("flags", "count"), [([], 4), (["--paused"], 0)])
def test_work_that_no_call_accounts_for(furrow, program, flags, count):
    trace = furrow.record(program, "launch_many", "4", flags=flags, env=quirk("no_ids"))
    assert [work["args"]["thread"] for work in work_in(trace)] == [0] * count


def test_failed_calls_leave_their_results_and_no_work(furrow, program):
    trace = furrow.record(program, "failures")
    assert trace.recording.stdout == run(program, "failures").stdout
    failed = [call for call in trace.select(domain="cuda") if call["args"]["result"] != 0]
    assert [str(call["args"]["result"]) for call in failed] == trace.recording.stdout.split()
    assert (len(work_in(trace)), trace.select(domain="alloc"), trace.notices) == (1, [], {})


def test_exit_with_work_in_flight(furrow, program):
    trace = furrow.record(program, "in_flight")
    assert [(work["name"], "unfinished" in work) for work in work_in(trace)] == [
        (BUSY, False),
        (EMPTY, False),
        (BUSY, True),
        (EMPTY, True),
    ]


def test_a_killed_job_keeps_nearly_all_and_counts_the_rest(furrow, program):
    job = furrow.start(program, "until_killed")
    while int(job.stdout.readline()) < 1500:
        pass
    os.killpg(job.pid, signal.SIGKILL)
    job.communicate()
    assert is_gone(job.pid)
    trace = wait_until(lambda: (opened := furrow.open()).summary["complete"] and opened)
    launches, kernels = trace.counts["cudaLaunchKernel"], trace.counts[BUSY]
    assert kernels > launches - 400
    assert 0 < trace.notices["never_reported"] <= launches - kernels


def test_a_reset_is_flushed(furrow, program):
    assert furrow.record(program, "reset", "5").counts[EMPTY] == 5


@simulated_only
def test_a_reset_waits_for_a_flush_under_way(furrow, program):
    trace = furrow.record(program, "late_reset", "5", env=quirk("slow_delivery"))
    assert trace.counts[EMPTY] == 5


def test_a_forked_child_exits(furrow, program):
    trace = furrow.record(program, "forks", "5")
    assert (trace.recording.stdout, trace.counts[EMPTY], trace.notices) == ("7\n", 10, {})


@simulated_only
@pytest.mark.parametrize("name", ["drops", "no_times"])
def test_what_cupti_drops_is_counted(furrow, program, name):
    trace = furrow.record(program, "launch_many", "105", env=quirk(name))
    assert (trace.counts[EMPTY], trace.notices) == (95, {"cupti_dropped": 10})


@simulated_only
@pytest.mark.parametrize("is_linked", [True, False])
def test_a_program_gets_cupti_for_its_own_profiler(furrow, build, program, is_linked):
    cupti = program.with_name("libcupti.so.13")
    flags = [cupti, f"-Wl,-rpath,{cupti.parent}"] if is_linked else [f'-DLOOK_UP="{cupti}"']
    env = {"PROFILER": str(build.library("cuda/profiler.c", *cuda_setup.headers(), *flags))}
    trace = furrow.record(program, "profiles_itself", "5", env=env)
    assert trace.recording.stdout == run(program, "profiles_itself", env=env).stdout == "0\n3\n"
    assert trace.counts[EMPTY] == trace.counts["cudaLaunchKernel"] == 5
    assert "the program itself uses CUPTI" in trace.recording.stderr


PLACES = {
    "device_idle": {"prepare"},
    "launch_bound": {BUSY},
    "transfer_bound": {"host to device", "device to host"},
}


def findings_of(furrow, kind):
    findings = json.loads(furrow("diagnose", "trace", "--format=json").stdout)["findings"]
    return [finding for finding in findings if finding["kind"] == kind]


@pytest.mark.parametrize("kind", PLACES)
def test_a_planted_fault_is_found_and_its_mended_twin_has_none(furrow, program, kind):
    furrow.record(program, kind, "1", env={"SIMULATED_GPU_LOG": "log"})
    findings = findings_of(furrow, kind)
    assert {finding["where"] for finding in findings} == PLACES[kind]
    if not cuda_setup.ON_HARDWARE:
        gaps = [after[0] - before[1] for before, after in pairwise(logged())]
        lost_ns = {
            "device_idle": sum(gap for gap in gaps if gap >= 250_000),
            "launch_bound": sum(gap for gap in gaps if gap < 250_000),
            "transfer_bound": sum(end - start for start, end, what in logged() if what == "copy"),
        }
        assert sum(each["lost_ns"] for each in findings) == pytest.approx(lost_ns[kind], rel=0.05)

    assert furrow.record(program, kind, "0").counts[BUSY] == 10
    assert findings_of(furrow, kind) == []
