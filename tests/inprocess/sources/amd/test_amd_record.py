"""Programs on AMD's real runtimes under `furrow record`. The counts that a trace must have come
from the dynamic linker and from the simulated GPU."""

import os
import re
import signal
import sys
import time
from collections import Counter

import pytest

from amd import BUSY, MIB, MS, SCALE, SPILL
from harness import PROGRAMS, child_named, need

BUSY_NAME = "busy(unsigned long)"
SCALE_NAME = "void physics::scale<float>(float*, float)"


@pytest.fixture
def record(furrow, bed):
    def record(*command, gpus=1, **options):
        return furrow.record(*command, env=bed.env(gpus), **options)

    return record


@pytest.fixture
def record_unchanged(record, bed):
    """Records a command, and checks that it does what it does untraced."""

    def record_unchanged(*command, gpus=1):
        untraced = bed.run(*command, gpus=gpus)
        work = Counter(each.detail for each in bed.take_log())
        trace = record(*command, gpus=gpus, flags=["--quiet"])
        assert trace.recording.stdout == untraced.stdout
        # The runtime warns of signals that outlive it, as Furrow's for unfinished work must.
        errors = [re.sub(r"\d+ Signals", "", done.stderr) for done in (trace.recording, untraced)]
        assert errors[0] == errors[1]
        assert Counter(each.detail for each in bed.take_log()) == work
        return trace

    return record_unchanged


def calls(trace):
    return Counter(line["name"] for line in trace.select() if line["domain"] in ("hsa", "hip"))


def kernels(trace):
    return [
        line["name"] + "!" * line.get("unfinished", False)
        for line in sorted(trace.select(domain="kernel"), key=lambda k: k["args"]["dispatch_id"])
    ]


def symbol(kernel):
    return kernel["args"].get("symbol", kernel["name"]).removesuffix(".kd")


def copies(trace):
    return [(line["name"], line["args"]["bytes"]) for line in trace.select(domain="copy")]


def memory(trace, name):
    lines = trace.select(domain="alloc", name=name)
    return [(line["args"]["device"], line["args"]["bytes"]) for line in lines]


def causes(trace, domain):
    """Counts work by its name, the call that caused it, and the range around that."""
    by_id = {
        line["correlation"]: line["name"]
        for line in trace.select()
        if line["domain"] in ("hsa", "hip") and "correlation" in line
    }
    return Counter(
        (work["name"], by_id.get(work.get("correlation")), work["args"].get("range"))
        for work in trace.select(domain=domain)
    )


def tracks(trace, **fields):
    names = {line["tid"]: line["name"] for line in trace.lines if line["type"] == "thread"}
    return {names[line["tid"]] for line in trace.select(**fields)}


def test_rocminfo_is_recorded_exactly(record, bed):
    trace = record(*bed.with_device_node(*bed.counting_calls(need("rocminfo"))))
    assert calls(trace) == bed.counted_calls()
    assert calls(trace)["hsa_agent_get_info"] > 50
    assert trace.recording.stdout == bed.run(*bed.rocminfo).stdout
    assert kernels(trace) == copies(trace) == []


def test_an_hsa_program_is_recorded_exactly(record, bed):
    trace = record(*bed.counting_calls(bed.hsa_program, "work", "5"))
    assert calls(trace) == bed.counted_calls()
    assert kernels(trace) == [BUSY_NAME] * 5 + [SCALE_NAME] * 10
    directions = ["host to device", "device to device", "device to host"]
    assert copies(trace) == [(direction, MIB) for direction in directions]
    blocks = [(-1, 64 * 512), (-1, MIB), (-1, MIB), (0, MIB), (0, MIB)]
    assert memory(trace, "allocate") == blocks
    assert memory(trace, "free") == blocks[1:] + blocks[:1]
    assert trace.summary["complete"]
    assert (trace.summary["unfinished"], trace.notices) == (0, {})


def test_a_copys_direction_follows_its_memory(record, bed):
    directions = ["host to device", "device to device", "device to host"]
    trace = record(bed.hsa_program, "gpu_at_both_ends")
    assert copies(trace) == [(direction, MIB) for direction in directions]


def test_a_hip_program_is_recorded_exactly(record, bed):
    trace = record(*bed.counting_calls(bed.hip_program, "work", "5"))
    counted = bed.counted_calls()
    assert calls(trace) == counted
    assert counted["hipLaunchKernel"] == counted["hipMemcpyAsync"] == 10
    assert kernels(trace) == [BUSY_NAME, SCALE_NAME] * 5
    assert copies(trace) == [("host to device", MIB), ("device to host", MIB)] * 5
    assert len(memory(trace, "allocate")) == counted["hsa_amd_memory_pool_allocate"]
    of_null = [
        c for c in trace.select(name="hsa_amd_memory_pool_free") if c["args"]["ptr"] == "0x0"
    ]
    assert len(memory(trace, "free")) == counted["hsa_amd_memory_pool_free"] - len(of_null)
    assert {(-1, MIB), (0, MIB)} <= set(memory(trace, "allocate")) & set(memory(trace, "free"))
    assert trace.summary["complete"]
    assert (trace.summary["unfinished"], trace.notices) == (0, {})


@pytest.mark.parametrize("program", ["hsa_program", "hip_program"])
def test_work_has_the_gpus_times_on_the_hosts_clock(record, bed, program):
    trace = record(getattr(bed, program), "work", "3")
    done = sorted(bed.take_log(), key=lambda work: work.start_ns)
    seen = [
        line
        for line in trace.select()
        if line["domain"] in ("kernel", "copy") and line["name"] != "device to device"
    ]
    asleep_ns = time.clock_gettime_ns(time.CLOCK_BOOTTIME) - time.monotonic_ns()
    for kind in ("kernel", "copy"):
        lines = [line for line in seen if line["domain"] == kind]
        for line, work in zip(lines, (each for each in done if each.kind == kind), strict=True):
            assert line["start_ns"] == pytest.approx(work.start_ns - asleep_ns, abs=100_000)
            lasted = work.end_ns - work.start_ns
            assert line["end_ns"] - line["start_ns"] == pytest.approx(lasted, abs=2_000)


def test_hsa_work_is_tied_to_its_call_range_and_named_agent(record_unchanged, bed):
    trace = record_unchanged(bed.hsa_program, "work", "2")
    assert causes(trace, "kernel") == {
        (BUSY_NAME, "hsa_signal_store_screlease", "compute"): 2,
        (SCALE_NAME, "hsa_signal_store_screlease", "compute"): 4,
    }
    assert {cause[1:] for cause in causes(trace, "copy")} == {
        ("hsa_amd_memory_async_copy", "transfer")
    }
    assert {cause[:2] for cause in causes(trace, "alloc")} == {
        ("allocate", "hsa_amd_memory_pool_allocate"),
        ("free", "hsa_amd_memory_pool_free"),
    }
    assert tracks(trace, domain="kernel") == {"left card: queue 1"}
    assert tracks(trace, domain="copy") == {"left card: copies"}
    args = trace.select(domain="kernel")[0]["args"]
    assert [args[f"grid.{axis}"] for axis in "xyz"] == [1024, 6, 2]
    assert [args[f"workgroup.{axis}"] for axis in "xyz"] == [64, 2, 1]


def test_hip_work_is_tied_to_its_call_range_and_named_stream(record_unchanged, bed):
    trace = record_unchanged(bed.hip_program, "work", "2")
    assert causes(trace, "kernel") == {
        (BUSY_NAME, "hipLaunchKernel", "step"): 2,
        (SCALE_NAME, "hipLaunchKernel", "step"): 2,
    }
    assert causes(trace, "copy") == {
        ("host to device", "hipMemcpyAsync", "step"): 2,
        ("device to host", "hipMemcpyAsync", "step"): 2,
    }
    assert len({line["correlation"] for line in trace.select(domain="kernel")}) == 4
    for kernel, stream in ((BUSY_NAME, "solver"), (SCALE_NAME, "halo")):
        (track,) = tracks(trace, name=kernel)
        assert track.startswith("left card: queue ")
        assert track.endswith(f", {stream}")
    args = trace.select(name=SCALE_NAME)[0]["args"]
    assert [args[f"grid.{axis}"] for axis in "xyz"] == [16 * 64, 3 * 2, 2]


def test_the_programs_own_profile_is_intact(record, bed):
    times = list(map(int, record(bed.hsa_program, "times", str(5 * MS)).recording.stdout.split()))
    kernel, copy = bed.take_log()
    assert times[1:5] == pytest.approx([*kernel[2:], *copy[2:]], abs=100)


def test_hip_events_still_enclose_a_kernel(record, bed):
    assert (
        19.99 * MS <= int(record(bed.hip_program, "events", str(20 * MS)).recording.stdout) < 1e10
    )


def test_hips_own_kernels_are_recorded(record, bed):
    trace = record(bed.hip_program, "fill_and_copy")
    assert trace.recording.stdout == "--furrow---\n"
    ran = [work.detail for work in bed.take_log() if work.kind == "kernel"]
    assert list(map(symbol, trace.select(domain="kernel"))) == ran != []


def test_a_box_counts_its_own_bytes(record_unchanged, bed):
    trace = record_unchanged(bed.hsa_program, "shapes")
    assert copies(trace) == [("host to device", 3 * 2), ("device to host", 32)]


def test_many_writers_on_a_small_queue_lose_nothing(record_unchanged, bed):
    trace = record_unchanged(bed.hsa_program, "threads", "2000")
    found = trace.select(domain="kernel")
    assert Counter(map(symbol, found)) == {SCALE: 8000}
    assert len({kernel["args"]["dispatch_id"] for kernel in found}) == 8000
    assert trace.summary["unfinished"] == 0


def test_barriers_still_hold_kernels_back(record_unchanged, bed):
    assert kernels(record_unchanged(bed.hsa_program, "barriers")) == [SCALE_NAME] * 2


@pytest.mark.parametrize("extra", [0, 100_000], ids=["kept", "taken back"])
def test_kernels_get_their_scratch_memory(record_unchanged, bed, extra):
    found = record_unchanged(bed.hsa_program, "scratch", str(extra)).select(domain="kernel")
    assert list(map(symbol, found)) == [SPILL] * 2
    assert 1024 <= found[0]["args"]["private_bytes"] - extra < 2048


def test_work_is_on_the_gpu_that_did_it(record_unchanged, bed):
    trace = record_unchanged(bed.hsa_program, "second_gpu", gpus=2)
    (kernel,), (copy,) = trace.select(domain="kernel"), trace.select(domain="copy")
    assert (symbol(kernel), kernel["device"]) == (BUSY, 1)
    assert (copy["args"]["source_device"], copy["args"]["destination_device"]) == (0, 1)


@pytest.mark.parametrize("program", ["hsa", "hip"])
def test_failed_calls_keep_their_results_and_cause_no_work(record_unchanged, bed, program):
    trace = record_unchanged(getattr(bed, f"{program}_program"), "failures")
    lines = [line.rpartition(": ") for line in trace.recording.stdout.splitlines()]
    printed = [(call.partition("(")[0], int(result)) for call, _, result in lines]
    if program == "hsa":
        printed = printed[1:-1]  # the runtime has no table before it starts or after it ends
    recorded = iter((c["name"], c["args"].get("result")) for c in trace.select(domain=program))
    assert all(call in recorded for call in printed)  # in this order
    assert kernels(trace) == copies(trace) == []
    assert max(size for _, size in memory(trace, "allocate")) < 1 << 40
    assert trace.summary["unfinished"] == 0


@pytest.mark.parametrize("command", [("hsa_program", "init"), ("hip_program", "failures")])
def test_a_machine_without_a_gpu(record_unchanged, bed, command):
    trace = record_unchanged(getattr(bed, command[0]), command[1], gpus=0)
    assert trace.summary["complete"]
    assert kernels(trace) == []
    if command[0] == "hip_program":
        assert trace.select(name="hipGetDeviceCount")[0]["args"]["result"] == 100


def test_a_bad_packet_reaches_the_programs_callback(record_unchanged, bed):
    (kernel,) = kernels(record_unchanged(bed.hsa_program, "bad_kernel"))
    assert kernel.endswith("!")


def test_a_runtime_that_starts_twice_is_recorded_once_each_time(record_unchanged, bed):
    trace = record_unchanged(bed.hsa_program, "init_twice")
    assert kernels(trace) == [BUSY_NAME] * 3
    assert calls(trace)["hsa_queue_create"] == calls(trace)["hsa_shut_down"] == 3


def test_a_library_can_wait_for_the_gpu_as_it_is_opened_and_closed(record, bed):
    source = PROGRAMS / "device/working_library.cpp"
    library = bed.compile("g++", source, "-shared", "-fPIC", "-lhsa-runtime64")
    script = f"import _ctypes as c; c.dlclose(c.dlopen('{library}'))"
    trace = record(sys.executable, "-c", script)
    assert trace.recording.stdout == "worked\n" * 2
    assert kernels(trace) == [BUSY_NAME] * 2


def assert_stuck(trace):
    assert kernels(trace) == [BUSY_NAME, f"{BUSY_NAME}!", f"{SCALE_NAME}!"]
    assert trace.outline(domain="copy") == ["host to device!"]


@pytest.mark.parametrize("end", ["exit", "queue_destroy", "shut_down"])
def test_work_in_flight_at_the_end_is_unfinished(record_unchanged, bed, end):
    trace = record_unchanged(bed.hsa_program, f"stuck_at_{end}")
    assert_stuck(trace)
    assert trace.summary["unfinished"] == 3


def kill_when_ready(furrow, bed, program):
    with furrow.start(program, "stuck_until_killed", env=bed.env()) as recording:
        assert "ready\n" in iter(recording.stdout.readline, "")
        os.kill(child_named(recording.pid, program.name), signal.SIGKILL)
        recording.wait()
    return furrow.open()


def test_an_hsa_program_killed_with_work_in_flight(furrow, bed):
    assert_stuck(kill_when_ready(furrow, bed, bed.hsa_program))


def test_a_hip_program_killed_with_work_in_flight(furrow, bed):
    trace = kill_when_ready(furrow, bed, bed.hip_program)
    assert kernels(trace) == [BUSY_NAME, f"{BUSY_NAME}!"]
    assert calls(trace)["hipLaunchKernel"] == 2
