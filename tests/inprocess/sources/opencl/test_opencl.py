"""OpenCL on PoCL: real programs, Debian's loader and a real driver."""

import json
import os
import signal
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

import vendors
from harness import need, run

NATIVE = "(native kernel)"
UP, DOWN, ACROSS = "host to device", "device to host", "device to device"


@pytest.fixture
def record(furrow, pocl):
    def recorded(*scenarios, flags=(), status=0, **env):
        env = pocl.env(**env)
        return furrow.record(pocl.program, *scenarios, flags=flags, env=env, status=status)

    return recorded


@pytest.fixture
def record_as_untraced(record, pocl):
    def recorded(*scenarios, status=0, **env):
        trace = record(*scenarios, status=status, **env)
        untraced = run(pocl.program, *scenarios, env=pocl.env(**env), status=status)
        assert trace.recording.stdout == untraced.stdout
        return trace

    return recorded


def counts_in(trace, domain):
    return {row["name"]: row["count"] for row in trace.summary["ranges"] if row["domain"] == domain}


def witnessed(pocl, *command):
    """The calls of an untraced run, as a layer sees them."""
    run(*command, env=pocl.env(OPENCL_LAYERS=pocl.layer, LAYER_LOG="calls"))
    return Counter(Path("calls").read_text().split())


def changed_loader(old, new):
    """A copy of Debian's, with one of its strings changed."""
    loader = Path(run("gcc", "-print-file-name=libOpenCL.so.1").stdout.strip()).read_bytes()
    assert old in loader
    Path("loader.so").write_bytes(loader.replace(old, new))
    return Path("loader.so").absolute()


def renamed_loader():
    return changed_loader(b"libOpenCL.so.1", b"libOthers.so.1")


def tracks_of(trace):
    return {line["tid"]: line["name"] for line in trace.select("thread")}


def test_calls_and_work_have_exact_counts(record, pocl):
    trace = record("work")
    assert trace.recording.stdout == "counted to 400\n"
    assert counts_in(trace, "kernel") == {"count": 400}
    assert counts_in(trace, "copy") == {UP: 1, DOWN: 51}
    assert counts_in(trace, "alloc") == {"allocate": 1, "free": 1}
    assert (trace.summary["unfinished"], trace.notices) == (0, {})
    calls, expected = counts_in(trace, "opencl"), witnessed(pocl, pocl.program, "work")
    assert min(calls.pop("clGetEventInfo"), expected.pop("clGetEventInfo")) >= 50  # it polls
    assert calls == expected

    call, kernel = trace.select(name="clEnqueueNDRangeKernel")[0], trace.select(name="count")[0]
    wanted = {"work_dim": 2, "num_events_in_wait_list": 0, "event": "0x0", "result": 0}
    assert call["args"].items() >= wanted.items()
    sizes = [kernel["args"][f"{size}.{axis}"] for size in ("grid", "workgroup") for axis in "xyz"]
    assert sizes == [64, 4, 1, 16, 2, 1]
    assert (kernel["args"]["group_bytes"], kernel["args"]["range"]) == (512, "step")


@pytest.mark.parametrize("has_callbacks", [True, False])
def test_kernels_lie_between_their_enqueue_and_their_wait(record, pocl, has_callbacks):
    late = {"OPENCL_LAYERS": pocl.layer, "LAYER_DROPS_CALLBACKS": 1}
    trace = record("work", **({} if has_callbacks else late))
    steps = []
    for line in trace.select(tid=trace.select(name="step")[0]["tid"]):
        if line["name"] == "step":
            steps.append([])
        elif line["depth"] == 1 and line["domain"] == "opencl":
            steps[-1].append(line)
    kernels = {line["correlation"]: line for line in trace.select(domain="kernel")}
    assert 2 * len(steps) == len(kernels) == 400
    for first, second, *_, wait in steps:
        for enqueue in (first, second):
            kernel = kernels[enqueue["correlation"]]
            assert enqueue["start_ns"] < kernel["start_ns"] <= kernel["end_ns"] <= wait["end_ns"]


def test_a_kernel_lasts_as_long_as_the_driver_says(record):
    trace = record("timed")
    first, second = trace.select(domain="kernel")
    lengths = [kernel["end_ns"] - kernel["start_ns"] for kernel in (first, second)]
    assert lengths == pytest.approx(list(map(int, trace.recording.stdout.split())), rel=0.02)
    assert first["tid"] == second["tid"]


def test_clpeak_has_exact_counts(furrow, pocl):
    command = [need("clpeak"), "--kernel-latency"]
    expected = witnessed(pocl, *command)
    trace = furrow.record(*command, env=pocl.env())
    assert "Kernel launch latency" in trace.recording.stdout
    assert counts_in(trace, "opencl") == expected
    assert sum(counts_in(trace, "kernel").values()) == expected["clEnqueueNDRangeKernel"] > 1000
    assert counts_in(trace, "alloc") == dict.fromkeys(
        ["allocate", "free"], expected["clCreateBuffer"]
    )
    assert trace.summary["unfinished"] == 0


def test_every_kind_of_copy_has_its_direction_and_size(record):
    trace = record("copies")
    copies = trace.select(domain="copy")
    assert [(line["name"], line["args"]["bytes"]) for line in copies] == [
        *[(UP, 100), (ACROSS, 200), ("fill", 300), (DOWN, 400), (UP, 30), (ACROSS, 30), (DOWN, 30)],
        *[("map", 500), ("unmap", 500), (UP, 12 << 10)],
        *[(name, 60) for name in (UP, ACROSS, ACROSS, ACROSS, "fill", DOWN, "map", "unmap")],
        *[(UP, 600), (ACROSS, 700), ("fill", 800), (DOWN, 900), ("map", 1000), ("unmap", 1000)],
    ]
    assert [copies[0]["args"][f"{side}_device"] for side in ("source", "destination")] == [-1, 0]
    changes = [(line["name"], line["args"]["bytes"] >> 10) for line in trace.select(domain="alloc")]
    assert changes == [
        *(("allocate", kib) for kib in (4, 8, 1, 2, 16, 32)),
        ("free", 16),
        ("free", 32),
    ]


def test_a_buffer_is_freed_when_it_is_destroyed(record):
    trace = record("lifetimes")
    changes = trace.select(domain="alloc")
    assert [(line["name"], line["args"]["bytes"], line["args"]["device"]) for line in changes] == [
        ("allocate", 4096, 0),
        ("allocate", 1024, -1),
        ("free", 1024, -1),
        ("free", 4096, 0),
    ]
    assert changes[-1]["correlation"] == trace.select(name="clReleaseMemObject")[-1]["correlation"]
    assert [line["args"]["value"] for line in trace.select("counter")] == [4096, 0]


def test_the_program_cannot_see_profiling(record_as_untraced):
    trace = record_as_untraced("introspect")
    assert trace.recording.stdout.count("&ns, NULL): -7") == 5
    assert counts_in(trace, "kernel") == {NATIVE: 16}


def test_the_program_can_switch_profiling_as_in_opencl_1_0(record, pocl):
    trace = record("switch_profiling", OPENCL_LAYERS=pocl.layer)
    assert trace.recording.stdout == "0 0\n2 -7\n"
    assert counts_in(trace, "kernel") == {NATIVE: 2}


def test_a_queue_from_the_drivers_own_function(record_as_untraced, pocl):
    trace = record_as_untraced("drivers_queue", OPENCL_LAYERS=pocl.layer, LAYER_MAKES_QUEUES=1)
    assert (counts_in(trace, "kernel"), trace.notices) == ({NATIVE: 1}, {})


def test_a_queue_that_cannot_be_profiled_still_works(record_as_untraced, pocl):
    trace = record_as_untraced("work", OPENCL_LAYERS=pocl.layer, LAYER_CANNOT_PROFILE=1)
    assert counts_in(trace, "kernel") == {}
    assert "queues that cannot be profiled" in trace.recording.stderr


def test_an_out_of_order_queue_gets_lanes(record):
    trace = record("out_of_order")
    first, second, last = trace.select(domain="kernel")
    assert last["args"]["dispatch_id"] == 1
    assert second["start_ns"] < first["end_ns"] <= last["start_ns"]
    lanes = {tracks_of(trace)[line["tid"]].partition(": ")[2] for line in (first, second)}
    assert lanes == {"queue 1", "queue 1 (lane 2)"}


def test_devices_keep_their_numbers(record):
    trace = record("two_devices", POCL_DEVICES="pthread pthread")
    tracks = tracks_of(trace)
    names = Counter(tracks[line["tid"]].split("-")[0] for line in trace.select(domain="kernel"))
    assert names == {"device 1 (pthread": 1, "device 0 (pthread": 2}


def test_nvtx_names_tracks(furrow, build, pocl):
    trace = furrow.record(build("opencl/named.c", *vendors.nvtx(), "-lOpenCL"), env=pocl.env())
    names = [tracks_of(trace)[line["tid"]] for line in trace.select(domain="kernel")]
    assert names == ["processor: queue 1, solver", "processor: queue 2, halo"]


def test_threads_share_a_queue(record):
    trace = record("threads")
    assert counts_in(trace, "kernel") == {NATIVE: 8000}
    assert (trace.summary["unfinished"], trace.notices) == (0, {})


@pytest.mark.parametrize("domain", ["opencl", "kernel", "copy", "alloc"])
def test_each_domain_can_be_recorded_alone(record, domain):
    trace = record("timed", "copies", flags=[f"--trace={domain}"])
    assert {row["domain"] for row in trace.summary["ranges"]} - {"furrow"} == {domain}
    assert trace.summary["unfinished"] == 0


def test_refused_enqueues_leave_only_their_calls(record_as_untraced):
    trace = record_as_untraced("refused")
    assert (counts_in(trace, "kernel"), counts_in(trace, "copy")) == ({"count": 1}, {})
    results = [line["args"]["result"] for line in trace.select(name="clEnqueueNDRangeKernel")]
    assert results == [-53, -36, 0]
    assert "does not record the work of OpenCL enqueues that fail" in trace.recording.stderr


def test_a_command_that_fails_is_left_out(record_as_untraced):
    trace = record_as_untraced("failed")
    assert (counts_in(trace, "kernel"), trace.summary["unfinished"]) == ({NATIVE: 1}, 0)
    assert "OpenCL commands that end with an error" in trace.recording.stderr


def test_work_in_flight_at_exit_is_unfinished(record_as_untraced):
    trace = record_as_untraced("stuck")
    assert trace.outline(domain="kernel") == [NATIVE, NATIVE + "!", NATIVE + "!"]


def test_a_killed_program_keeps_what_it_finished(furrow, pocl):
    with furrow.start(pocl.program, "hang", env=pocl.env()) as job:
        assert job.stdout.readline() == "ready\n"
        os.killpg(job.pid, signal.SIGTERM)
    assert furrow.open().outline(domain="kernel") == [NATIVE] * 3 + [NATIVE + "!"]


@pytest.mark.parametrize(
    ("env", "warning"),
    [({"OCL_ICD_VENDORS": "."}, "found no driver"), ({"POCL_DEVICES": "none"}, "has no device")],
)
def test_with_no_driver_or_device_the_user_is_told(record_as_untraced, env, warning):
    trace = record_as_untraced(status=3, **env)
    assert trace.select(domain="opencl")[-1]["args"]["result"] < 0
    assert warning in trace.recording.stderr


def test_extensions_are_said_to_be_unrecorded(record_as_untraced):
    assert "looked up clEnqueueCommandBufferKHR" in record_as_untraced("extension").recording.stderr


def test_work_on_amds_platform_is_left_to_hsa(record, pocl):
    name = "AMD Accelerated Parallel Processing"
    trace = record("timed", "lifetimes", OPENCL_LAYERS=pocl.layer, LAYER_PLATFORM=name)
    assert {row["domain"] for row in trace.summary["ranges"]} - {"furrow"} == {"opencl"}


def test_a_loader_with_no_layers(record):
    Path("libOpenCL.so.1").symlink_to(changed_loader(b"OPENCL_LAYERS", b"UNUSED_LAYERS"))
    assert counts_in(record("timed", LD_LIBRARY_PATH=Path.cwd()), "kernel") == {NATIVE: 2}


def test_a_loader_under_another_name_takes_furrow_as_a_layer(record, pocl):
    Path("libOpenCL.so.1").symlink_to(renamed_loader())
    trace = record("timed", LD_LIBRARY_PATH=Path.cwd(), OPENCL_LAYERS=pocl.layer, LAYER_LOG="calls")
    assert counts_in(trace, "kernel") == {NATIVE: 2}
    assert Path("calls").read_text().count("clEnqueueNativeKernel") == 2


def test_loaders_that_are_opened_and_closed(furrow, build, pocl):
    opener, loader = build("opencl/opener.c"), "libOpenCL.so.1"
    trace = furrow.record(opener, loader, "close", loader, renamed_loader(), env=pocl.env())
    assert trace.recording.stdout == "0 1\n" * 3
    assert trace.counts == {"clGetPlatformIDs": 2}
    assert "loader.so, a second loader" in trace.recording.stderr


def test_hwlocs_look_at_the_devices_is_not_the_programs(furrow, pocl):
    trace = furrow.record(need("lstopo-no-graphics"), env=pocl.env(LD_DEBUG="files"))
    assert "calling init: /lib/x86_64-linux-gnu/libOpenCL.so.1" in trace.recording.stderr
    assert (trace.counts, trace.notices) == ({}, {})


PLACES = {"device_idle": {"prepare"}, "launch_bound": {NATIVE}, "transfer_bound": {UP, DOWN}}


@pytest.mark.parametrize("kind", PLACES)
def test_a_planted_fault_is_found_with_its_size(furrow, record, kind):
    """The sizes are held against the driver's times, which the program prints."""
    log = [line.split() for line in record(kind).recording.stdout.splitlines()]
    gaps = [int(after[1]) - int(before[2]) for before, after in pairwise(log)]
    short_gap_ns = 250_000
    expected = {
        "device_idle": sum(gap for gap in gaps if gap >= short_gap_ns),
        "launch_bound": sum(gap for gap in gaps if gap < short_gap_ns),
        "transfer_bound": sum(int(end) - int(start) for sort, start, end in log if sort == "copy"),
    }
    findings = json.loads(furrow("diagnose", "trace", "--format=json").stdout)["findings"]
    findings = [finding for finding in findings if finding["kind"] == kind]
    assert {finding["where"] for finding in findings} == PLACES[kind]
    assert sum(each["lost_ns"] for each in findings) == pytest.approx(expected[kind], rel=0.05)


def test_doctor_lists_platforms_and_devices(furrow, pocl):
    report = furrow("doctor", env=pocl.env(POCL_DEVICES="pthread basic")).stdout
    assert "Portable Computing Language, OpenCL 3.0\n" in report
    assert report.count("): kernels, copies and allocations\n") == 2
    assert "no OpenCL device here" in furrow("doctor", env=pocl.env(OCL_ICD_VENDORS=".")).stdout


@pytest.mark.parametrize(("env", "trouble"), [({}, "crashed"), ({"HANG": 1}, "gave no answer")])
def test_doctor_outlives_a_bad_driver(furrow, build, pocl, env, trouble):
    driver = build.library("opencl/bad_driver.c")
    report = furrow("doctor", env=pocl.env(OCL_ICD_VENDORS=driver, **env)).stdout
    assert f"note  opencl         a driver {trouble}" in report
    assert "ok    openmp" in report
