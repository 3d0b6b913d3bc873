"""What SDK tools hear of devices, from AMD's real runtimes on the simulated driver."""

import json
import re
import signal
from collections import Counter
from pathlib import Path

import pytest

from amd import BUSY, MIB, MS, SCALE, SPILL
from harness import PROGRAMS, TESTS, need, run

pytestmark = pytest.mark.usefixtures("furrow")  # for its empty working folder

ENQUEUE, COMPLETE = "KERNEL_DISPATCH_ENQUEUE", "KERNEL_DISPATCH_COMPLETE"
LOAD, SYMBOL = "CODE_OBJECT_LOAD", "CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER"
ALLOCATE, FREE = "MEMORY_ALLOCATION_ALLOCATE", "MEMORY_ALLOCATION_FREE"
NONE, ENTER, EXIT = 0, 1, 2
CLOCK_ERROR_NS = 20_000  # where the machine is so busy that comparing clocks is interrupted


class Heard:
    """A run with programs/device/tool.cpp."""

    def __init__(self, done):
        log = Path("tool.log")
        self.lines = list(map(json.loads, log.read_text().splitlines())) if log.exists() else []
        self.stdout, self.stderr = done.stdout, done.stderr
        self.warnings = [
            line.removeprefix("furrow: warning: ")
            for line in done.stderr.splitlines()
            if line.startswith("furrow: ") and "before ROCm 6.1" not in line
        ]
        self.agents = [line["agent"] for line in self.select("agent")]

    def select(self, what, op="", **fields):
        return [
            line
            for line in self.lines
            if line["what"] == what and line.get("op", "").startswith(op)
            if fields.items() <= line.items()
        ]

    @property
    def kernels(self):
        names = {call["kernel_id"]: call["name"] for call in self.select("call", SYMBOL)}
        return [
            record | {"name": names.get(record["kernel_id"], "").removesuffix(".kd")}
            for record in self.select("record", COMPLETE)
        ]

    @property
    def names(self):
        return [kernel["name"] for kernel in self.kernels]

    @property
    def copies(self):
        return [
            (record["op"].removeprefix("MEMORY_COPY_"), record["bytes"])
            for record in self.select("record", "MEMORY_COPY")
        ]


def complaints(stderr):
    """The runtime's own, of which Debian's build makes many, without their counts."""
    return {re.sub(r"\d+", "", line) for line in stderr.splitlines() if "furrow: " not in line}


def with_topology(gpus):
    """The start of a command that sees the simulated driver's nodes in /sys."""
    for node in range(1 + gpus):
        folder = Path(f"sys/kfd/kfd/topology/nodes/{node}")
        folder.mkdir(parents=True, exist_ok=True)
        gpu = "simd_count 8\nsimd_per_cu 4\ngfx_target_version 90010\n"
        (folder / "properties").write_text(gpu if node else "cpu_cores_count 2\n")
    script = 'mount --bind sys /sys/class && exec "$@"'
    command = [need("unshare"), "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    if run(*command, "true", status=None).returncode != 0:
        pytest.skip("a mount namespace is not allowed here")
    return command


@pytest.fixture
def listen(bed, build):
    tool = build.library("device/tool.cpp", "-std=c++20", *build.linking("rocprofiler-sdk"))

    def listen(*command, habit="", gpus=1, topology=True, status=0, **env):
        settings = {"LD_PRELOAD": tool, "TOOL_HABIT": habit, **env}
        prefix = with_topology(gpus) if topology else []
        variables = [f"{name}={value}" for name, value in settings.items()]
        return Heard(bed.run(*prefix, "env", *variables, *command, gpus=gpus, status=status))

    return listen


@pytest.fixture
def unnoticed(bed, listen):
    """As `listen`, for a program that must print what it prints untraced."""

    def unnoticed(*command, gpus=1, **options):
        untraced = bed.run(*command, gpus=gpus)
        bed.take_log()
        heard = listen(*command, gpus=gpus, **options)
        assert heard.stdout == untraced.stdout
        assert complaints(heard.stderr) == complaints(untraced.stderr)
        return heard

    return unnoticed


@pytest.fixture
def edges(bed, build):
    flags = ["-lhsa-runtime64", *build.roctx, *["-DCOUNTS_ALLOCATIONS"] * (not build.sanitizers)]
    return bed.compile("g++", PROGRAMS / "device/edges.cpp", *flags)


@pytest.fixture
def newer(bed, build):
    flags = ["-lhsa-runtime64", *build.linking("rocprofiler-sdk")]
    return bed.compile("g++", PROGRAMS / "device/newer_runtime.cpp", *flags)


def check_times(bed, heard):
    """Against the simulated GPU's own account, which leaves out copies within a device."""
    copies = [each for each in heard.select("record", "MEMORY_COPY") if each["from"] != each["to"]]
    records = heard.kernels + copies
    truth = [(work.start_ns, work.end_ns) for work in bed.take_log()]
    starts = sorted(record["start"] for record in records)
    assert starts == pytest.approx(sorted(start for start, _ in truth), abs=CLOCK_ERROR_NS)
    lengths = sorted(record["end"] - record["start"] for record in records)
    assert lengths == pytest.approx(sorted(end - start for start, end in truth), abs=100)


def test_our_declarations_are_those_of_the_runtimes_headers(bed):
    source = PROGRAMS / "device/layouts.cpp"
    run(need("g++"), "-std=c++20", "-fsyntax-only", f"-I{TESTS.parent}/src", source)


def test_kernels_and_copies_have_the_devices_times(bed, unnoticed):
    heard = unnoticed(bed.hsa_program, "work", "3")
    cpu, gpu = heard.agents
    assert heard.warnings == []
    assert heard.names == [BUSY] * 3 + [SCALE] * 6
    assert [kernel["dispatch_id"] for kernel in heard.kernels] == list(range(1, 10))
    shapes = {(each["agent"], each["grid"], each["workgroup"]) for each in heard.kernels}
    assert shapes == {(gpu, "1024x6x2", "64x2x1")}
    directions = ["HOST_TO_DEVICE", "DEVICE_TO_DEVICE", "DEVICE_TO_HOST"]
    assert heard.copies == [(direction, MIB) for direction in directions]
    ends = [(copy["from"], copy["to"]) for copy in heard.select("record", "MEMORY_COPY")]
    assert ends == [(cpu, gpu), (gpu, gpu), (gpu, cpu)]
    check_times(bed, heard)


def test_each_event_has_its_phases_one_record_and_one_retirement(bed, listen):
    heard = listen(bed.hsa_program, "work", "2")
    records = heard.select("record")
    retired = {line["id"]: line["time"] for line in heard.select("retired")}
    assert set(Counter(line["id"] for line in heard.select("retired")).values()) == {1}
    assert len({record["id"] for record in records}) == len(records) == 6 + 3 + 2 * 5
    assert len({record["tid"] for record in records}) == 1
    for record in records:
        calls = heard.select("call", id=record["id"])
        op = record["op"]
        phases = [(ENQUEUE, ENTER), (ENQUEUE, EXIT), (COMPLETE, NONE)]
        expected = phases if op == COMPLETE else [(op, ENTER), (op, EXIT)]
        assert [(call["op"], call["phase"]) for call in calls] == expected
        (own,) = {call["own"] for call in calls}
        assert record["external"] == (own if op == COMPLETE else 0)
        assert calls[0]["start"] == calls[0]["end"] == 0
        assert (record | {"what": "call"}).items() <= calls[-1].items()
        assert record["end"] <= retired[record["id"]]


def test_a_tool_is_asked_for_external_ids(bed, listen):
    records = listen(bed.hsa_program, "work", "1", habit="buffer").select("record")
    assert [record["external"] - record["id"] for record in records] == [1_000_000] * 16


def test_allocations_have_their_owners_and_are_freed(bed, listen):
    heard = listen(bed.hsa_program, "work", "1")
    cpu, gpu = heard.agents
    made, freed = heard.select("record", ALLOCATE), heard.select("record", FREE)
    sizes = [(cpu, 64 * 512), (cpu, MIB), (cpu, MIB), (gpu, MIB), (gpu, MIB)]
    assert [(record["agent"], record["bytes"]) for record in made] == sizes
    assert sorted(each["address"] for each in made) == sorted(each["address"] for each in freed)


def test_code_objects_come_and_go_with_their_kernels(bed, listen):
    heard = listen(bed.hsa_program, "work", "1")
    load, unload = heard.select("call", LOAD)
    assert load | {"phase": EXIT} == unload
    assert load["uri"].startswith(f"file://{bed.code_object}")
    assert load["agent"] == heard.agents[1]
    symbols = heard.select("call", SYMBOL, phase=ENTER)
    assert [each | {"phase": EXIT} for each in symbols] == heard.select("call", SYMBOL, phase=EXIT)

    listing = run(need("llvm-readelf-15"), "--notes", "--dyn-syms", bed.code_object).stdout
    starts = re.findall(r": (\w+) +\d+ FUNC .* (\S+)$", listing, re.M)
    assert {each["name"]: each["address"] - load["base"] for each in symbols} == {
        f"{name}.kd": int(start, 16) for start, name in starts
    }
    for symbol in symbols:
        notes = next(part for part in listing.split("- .a") if f" {symbol['name']}\n    ." in part)
        needs = {key: int(value) for key, value in re.findall(r"\.(\w+): +(\d+)\n", notes)}
        assert symbol["private_bytes"] == needs["private_segment_fixed_size"]
        assert 0 <= symbol["vgprs"] - needs["vgpr_count"] <= 4
        assert 0 <= symbol["sgprs"] - needs["sgpr_count"] <= 16


def test_hips_work_has_the_ids_of_its_calls(bed, unnoticed):
    heard = unnoticed(bed.hip_program, "work", "2")
    calls = {record["id"]: record for record in heard.select("record", "hip")}
    assert Counter(heard.names) == {BUSY: 2, SCALE: 2}
    assert heard.copies == [("HOST_TO_DEVICE", MIB), ("DEVICE_TO_HOST", MIB)] * 2
    retired = {line["id"]: line["time"] for line in heard.select("retired")}
    for work in heard.kernels + heard.select("record", "MEMORY_COPY"):
        call = calls[work["id"]]
        assert call["op"] == ("hipLaunchKernel" if "kernel_id" in work else "hipMemcpyAsync")
        assert call["start"] < work["start"] < work["end"] <= retired[work["id"]]

    ids = {call["name"]: call["kernel_id"] for call in heard.select("call", SYMBOL)}
    stubs = {call["name"]: call["kernel_id"] for call in heard.select("call", "CODE_OBJECT_HOST")}
    assert stubs == {name: ids[f"{name}.kd"] for name in (BUSY, SCALE, SPILL)}


def test_hips_events_enclose_a_kernel(bed, listen):
    heard = listen(bed.hip_program, "events", str(20 * MS))
    assert 19.99 * MS <= int(heard.stdout) < 10_000 * MS
    assert heard.names == [BUSY]


def test_the_programs_own_times_are_intact(bed, listen):
    times = list(map(int, listen(bed.hsa_program, "times", str(5 * MS)).stdout.split()))
    kernel, copy = bed.take_log()
    assert times[1:5] == pytest.approx([*kernel[2:], *copy[2:]], abs=100)


def test_a_program_that_turns_profiling_off_is_still_timed(bed, edges, unnoticed):
    check_times(bed, unnoticed(edges, "turns_profiling_off"))


def test_each_gpu_is_its_own_agent(bed, unnoticed):
    heard = unnoticed(bed.hsa_program, "second_gpu", gpus=2)
    (copy,) = heard.select("record", "MEMORY_COPY_DEVICE_TO_DEVICE")
    assert [copy["from"], copy["to"]] == heard.agents[1:]
    assert [kernel["agent"] for kernel in heard.kernels] == heard.agents[2:]


def test_a_gpu_that_the_system_does_not_list_is_traced_with_a_warning(bed, listen):
    if Path("/sys/class/kfd").exists():
        pytest.skip("this machine has the driver's own topology")
    heard = listen(bed.hsa_program, "work", "1", topology=False)
    assert heard.names == [BUSY, SCALE, SCALE]
    assert ["node 1 (gfx90a) is not in /sys/class/kfd" in line for line in heard.warnings] == [True]


def test_blocks_and_copies_within_the_host_count_and_empty_ones_do_not(edges, unnoticed):
    expected = [("DEVICE_TO_HOST", 16 * 4 * 2), ("HOST_TO_DEVICE", 100), ("HOST_TO_HOST", 200)]
    assert sorted(unnoticed(edges, "odd_copies").copies) == expected


def test_a_copy_can_end_before_many_earlier_ones(edges, unnoticed):
    expected = [("DEVICE_TO_HOST", 16)] + [("HOST_TO_DEVICE", 8)] * 500
    assert unnoticed(edges, "overtaking_copy", "500").copies == expected


@pytest.mark.parametrize(
    ("scenario", "kernels"),
    [
        ("barriers", 2),
        ("threads 500", 2000),
        ("scratch 100000", 2),
        ("init_twice", 3),
        ("in_order 500", 500),
        ("gated 63", 63),
        ("never_waits", 1),
        ("destroys_signal_in_flight", 1),
        ("forks", 1),
    ],
)
def test_the_program_goes_on_as_untraced(bed, edges, unnoticed, scenario, kernels):
    words = scenario.split()
    is_edge = f'"{words[0]}"' in (PROGRAMS / "device/edges.cpp").read_text()
    heard = unnoticed(edges if is_edge else bed.hsa_program, *words)
    assert sorted(kernel["dispatch_id"] for kernel in heard.kernels) == [*range(1, kernels + 1)]
    assert set(heard.names) <= {BUSY, SCALE, SPILL}
    assert heard.warnings == []


def test_batches_that_fill_the_queue_run_in_order(edges, listen):
    kernels = sorted(listen(edges, "batches", "20").kernels, key=lambda kernel: kernel["start"])
    assert [kernel["grid"] for kernel in kernels] == [f"{at}x0x0" for at in range(20 * 64)]


def test_a_queue_stays_full_for_longer_than_furrow_waits(edges, listen):
    kernels = listen(edges, "behind_a_long_kernel", "1300").kernels
    assert [kernel["dispatch_id"] for kernel in kernels] == [*range(1, 301)]
    assert len({kernel["tid"] for kernel in kernels}) == 1


def test_a_hundred_thousand_kernels_can_be_in_flight(edges, listen):
    listen(edges, "gated", "100000", habit="buffer", SIMULATED_GPU_LOG="/dev/null")
    assert Path("tool.log").read_text().count(COMPLETE) == 100_000


def test_a_steady_state_allocates_nothing(build, edges, listen):
    if build.sanitizers:
        pytest.skip("the sanitizer has an allocator of its own")
    heard = listen(edges, "steady", "100000", habit="silent", SIMULATED_GPU_LOG="/dev/null")
    allocations, growth = map(int, heard.stdout.split())
    assert allocations < 10  # the pool may yet gain the queue's last slots
    assert growth < 100_000


def test_work_is_reported_before_the_program_sees_it_end(edges, listen):
    heard = listen(edges, "killed_after_wait", habit="slow", status=-signal.SIGKILL)
    assert len(heard.select("call", COMPLETE)) == 3


def test_failed_calls_leave_no_work(bed, unnoticed):
    heard = unnoticed(bed.hsa_program, "failures")
    assert heard.copies == heard.warnings == []
    assert [call["phase"] for call in heard.select("call", "MEMORY_COPY")] == [ENTER, EXIT] * 2
    assert [record["address"] for record in heard.select("record", ALLOCATE)][1:] == [0, 0]
    assert len(heard.select("call", LOAD)) == 2


def test_a_bad_packet_reaches_the_queues_callback(bed, unnoticed):
    heard = unnoticed(bed.hsa_program, "bad_kernel")
    assert [call["kernel_id"] for call in heard.select("call", ENQUEUE)] == [0, 0]
    assert heard.kernels == []


def test_with_no_gpu_there_is_nothing_to_hear(bed, unnoticed):
    heard = unnoticed(bed.hsa_program, "init", gpus=0)
    assert heard.select("call") == heard.warnings == []


@pytest.mark.parametrize(
    ("end", "unfinished"),
    [
        ("exit", [(3, "the program exited")]),
        ("shut_down", [(3, "the HSA runtime shut down")]),
        ("queue_destroy", [(2, "the program destroyed a queue"), (1, "the HSA runtime shut down")]),
    ],
)
def test_the_user_is_told_of_unfinished_work(bed, unnoticed, end, unfinished):
    heard = unnoticed(bed.hsa_program, f"stuck_at_{end}")
    assert heard.names == [BUSY]
    told = [re.search(r"no record of (\d+) .* when (.*)", line) for line in heard.warnings]
    assert [(int(match[1]), match[2]) for match in told] == unfinished
    assert [call["phase"] for call in heard.select("call", LOAD)] == [ENTER, EXIT]


def test_a_stopped_context_hears_the_end_of_what_it_saw_begin(edges, unnoticed):
    assert unnoticed(edges, "stop_in_flight").names == [SCALE, BUSY, SPILL]


def test_a_finalised_tool_hears_no_more(edges, listen):
    heard = listen(edges, "finalize_in_flight")
    assert heard.stdout == "await(done): 0\n"
    assert heard.names == [SCALE]
    assert heard.lines[-1]["what"] == "finalized"
    assert heard.warnings == [
        "tools get no record of 1 kernel or copy that was unfinished when the tool devices was "
        "finalised"
    ]


def test_a_callback_can_exit_while_destructors_wait_for_the_device(edges, listen):
    assert listen(edges, "waits_at_exit", habit="exit", status=3).select("finalized")


def test_a_trace_counts_scratch_and_virtual_memory(bed, furrow, newer):
    trace = furrow.record(newer, "everything", env=bed.env(), flags=["--trace=alloc"])
    assert trace.counts == {"allocate": 1, "free": 1, "allocate scratch": 4, "free scratch": 4}
    in_use = [line["args"]["value"] / MIB for line in trace.select("counter")]
    assert in_use == [1, 0, 4, 0, 1, 0, 1, 0, 2, 0]


def test_what_only_newer_runtimes_have(listen, newer):
    heard = listen(newer, "everything")
    gpu = heard.agents[1]
    assert heard.stdout == "engine 4, 1\n"
    assert heard.copies == [("HOST_TO_DEVICE", MIB)]
    made, freed = heard.select("record", "MEMORY_ALLOCATION_VMEM_")
    assert (made["agent"], made["bytes"], made["address"]) == (gpu, MIB, freed["address"])

    scratch = heard.select("record", "SCRATCH_MEMORY", agent=gpu)
    changes = [("ALLOC", 1), ("FREE", 1), ("ALLOC", 2), ("ASYNC_RECLAIM", 2), *[("ALLOC", 0)] * 2]
    assert [(each["op"].split("_", 2)[2], each["flags"]) for each in scratch] == changes
    sizes = [call["bytes"] / MIB for call in heard.select("call", "SCRATCH_MEMORY", phase=EXIT)]
    assert sizes == [4, 0, 1, 0, 1, 2]
    assert heard.warnings == [
        "tools are not told of the kernels of a cooperative queue",
        "tools are not told of the kernels of a queue that the runtime would not intercept",
    ]


@pytest.mark.parametrize(
    ("table", "is_traced"), [("slots 55", 1), ("slots 20", 0), ("version 9", 0)]
)
def test_a_table_is_used_only_as_far_as_it_goes(listen, newer, table, is_traced):
    heard = listen(newer, *table.split())
    assert len(heard.select("record", ALLOCATE)) == is_traced
    assert any("on this version of the HSA" in line for line in heard.warnings) != is_traced
