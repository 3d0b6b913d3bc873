"""The tool SDK, through tools and programs that use it as users do."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

import pytest

from harness import PROGRAMS, TESTS, each_compiler, need, run

SCENARIOS = re.findall(r"^SCENARIO\((\w+)\)", (PROGRAMS / "sdk/scenarios.cpp").read_text(), re.M)
WARNINGS = {
    "a_callback_that_calls_roctx": "might never end",
    "a_buffer_callback_that_calls_roctx_and_flushes": "might never end",
    "start_up_waits_for_a_thread_that_marks": "slow to start",
    "an_interceptor_waits_for_a_thread_that_marks": "slow to take",
    "a_child_of_start_up": "was forked while",
    "marks_in_a_signal_handler_add_up": "a signal handler made a traced call while its thread",
    "exiting_from_a_buffer_callback": "loses the 999 records",
}
ENTER, EXIT = 1, 2


@pytest.fixture
def tool(build):
    def library(name):
        flags = [f"-DTOOL={name}", *build.sanitizing, *build.linking("rocprofiler-sdk")]
        return str(build.library("sdk/logger.cpp", *flags, output=f"lib{name}.so"))

    return library


@pytest.fixture
def preloading(build, tool):
    return lambda *names: build.preloading(*map(tool, names))


def log_of(done, what=None, **fields):
    lines = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    fields |= {"what": what} if what else {}
    return [line for line in lines if all(line.get(key) == value for key, value in fields.items())]


def lives(done):
    return [f"{e['what']} {e['tool']}" for e in log_of(done) if e["what"].endswith(("re", "ize"))]


def check_whole(done, name):
    """Every event begins once, ends once, has one record, and is retired after it."""
    calls = [call for call in log_of(done, "call", tool=name) if call["id"] != 0]
    listed = log_of(done, "record", tool=name)
    records = {record["id"]: record for record in listed}
    retired = {entry["id"]: entry["time"] for entry in log_of(done, "retired", tool=name)}
    assert sorted(record["id"] for record in listed) == list(range(1, len(listed) + 1))
    assert set(records) == set(retired)
    assert all(r["start"] <= r["end"] < retired[number] for number, r in records.items())

    # At exit, the ends on other threads go to buffers alone.
    begun = Counter(call["id"] for call in calls if call["phase"] != EXIT)
    assert set(begun.values()) == {1} and set(begun) <= set(records)
    ended_for = [record for number, record in records.items() if number not in begun]
    assert {record["op"] for record in ended_for} <= {"omp_thread_end"}
    enters, exits = (Counter(c["id"] for c in calls if c["phase"] == p) for p in (ENTER, EXIT))
    assert exits <= enters
    assert {records[n]["tid"] for n in enters - exits} <= {record["tid"] for record in ended_for}
    assert all(records[call["id"]]["tid"] == call["tid"] for call in calls)
    return Counter((record["op"], record["tid"]) for record in listed)


@pytest.mark.tsan
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario(build, scenario):
    if "child" in scenario and "thread" in build.sanitizers:
        pytest.skip("ThreadSanitizer allows no new thread after a fork")
    if "main_thread_ends" in scenario and build.sanitizing:
        pytest.skip("ThreadSanitizer's own thread keeps the process alive")
    flags = ["-std=c++20", "-O0", *build.sanitizing, *build.roctx, "-lrocprofiler-sdk"]
    done = run(build("sdk/scenarios.cpp", *flags), scenario)
    assert done.stderr.count("furrow: warning") == (scenario in WARNINGS)
    assert WARNINGS.get(scenario, "") in done.stderr


def test_buffers_are_delivered_while_a_library_is_being_opened(build):
    library = build.library("sdk/flushing_library.cpp", *build.roctx, "-lrocprofiler-sdk")
    script = f"import ctypes; ctypes.CDLL('{library}').mark_and_flush()"
    assert run(sys.executable, "-c", script, env=build.preloading()).stdout == "1000\n2000\n"


@pytest.mark.parametrize("recorded", [False, True])
def test_every_marker_call_with_its_arguments(furrow, tool, recorded):
    script = furrow.script(
        "push a mark m pop start s stop 1 pause 0 resume 0 name-thread t name-agent g "
        "name-device d name-stream q tid-is-kernels"
    )
    env = {"ROCP_TOOL_LIBRARIES": tool("one")}
    done = furrow.record(*script, env=env).recording if recorded else run(*script, env=env)
    calls = [(c["op"], c["args"]) for c in log_of(done, "call") if c["phase"] != ENTER]
    assert calls == [
        ("RUNTIME_INITIALIZATION_MARKER", {}),
        ("roctxRangePushA", {"message": "a"}),
        ("roctxMarkA", {"message": "m"}),
        ("roctxRangePop", {}),
        ("roctxRangeStartA", {"message": "s"}),
        ("roctxRangeStop", {"id": "1"}),
        ("roctxProfilerPause", {"tid": "0"}),
        ("roctxProfilerResume", {"tid": "0"}),
        ("roctxNameOsThread", {"name": "t"}),
        ("roctxNameHsaAgent", {"name": "g", "agent": f"handle={0xA6E47}"}),
        ("roctxNameHipDevice", {"name": "d", "device_id": "-1"}),
        ("roctxNameHipStream", {"name": "q", "stream": "(null)"}),
        ("roctxGetThreadId", {"tid": str(log_of(done, "call")[0]["tid"])}),
    ]
    check_whole(done, "one")
    assert "errno" not in done.stdout
    assert not recorded or furrow.open().outline() == ["a", "s"]


def test_tools_from_everywhere_in_order_and_once_each(build, tool):
    own = [PROGRAMS / "sdk/logger.cpp", "-DTOOL=own", "-lstdc++", "-lrocprofiler-sdk"]
    program = build("steps.c", *build.roctx, *own)
    listed = f"{tool('one')}::{tool('one')}"
    done = run(program, env={"ROCP_TOOL_LIBRARIES": listed, "LD_PRELOAD": tool("two")})
    stages = ("configure", "initialize", "finalize")
    assert lives(done) == [f"{stage} {name}" for stage in stages for name in ("one", "own", "two")]
    assert [entry["priority"] for entry in log_of(done, "configure")] == [0, 1, 2]
    assert check_whole(done, "one") == check_whole(done, "own") == check_whole(done, "two")


def test_the_first_calls_come_from_a_dlopen_and_from_beside_it(build, tool):
    program = build("sdk/marks_during_dlopen.c", "-rdynamic", *build.roctx)
    library = build.library("sdk/marks_at_load.c", *build.roctx)
    done = run(program, library, env={"ROCP_TOOL_LIBRARIES": tool("one")})
    assert len(log_of(done, "record", op="roctxMarkA")) == 2
    assert done.stderr == ""


@pytest.mark.parametrize("recorded", [False, True])
def test_the_first_call_comes_from_a_worker_during_dlopen(
    furrow, build, tool, preloading, recorded
):
    library = build.library("sdk/region_at_load.c", "-fopenmp", *build.roctx, family="llvm")
    command, env = [build("sdk/open.c"), library], {"ROCP_TOOL_LIBRARIES": tool("one")}
    if recorded:
        done = furrow.record(*command, env=env).recording
    else:
        done = run(*command, env=preloading("one"))
    assert len(log_of(done, "record", op="roctxMarkA")) == 1


def test_a_tool_that_a_constructor_starts_ends_before_its_destructors(build, tool):
    library = build.library("sdk/marks_at_load.c", *build.roctx)
    program = build("steps.c", "-Wl,--no-as-needed", library, *build.roctx)
    done = run(program, env={"ROCP_TOOL_LIBRARIES": tool("one")})
    assert lives(done)[-1] == "finalize one"
    check_whole(done, "one")


@pytest.mark.tsan
def test_a_tool_that_exits_from_its_buffer_costs_others_nothing(build, tool):
    flags = ["-std=c++20", "-O0", *build.sanitizing, *build.roctx, "-lrocprofiler-sdk"]
    command = [build("sdk/scenarios.cpp", *flags), "exiting_from_a_buffer_callback"]
    done = run(*command, env={"ROCP_TOOL_LIBRARIES": tool("one")})
    assert check_whole(done, "one").total() == 1000


def test_bad_tools_do_not_stop_good_ones(furrow, build, tool):
    listed = ["./missing.so", str(build.library("nothing.c")), tool("one"), tool("two")]
    env = {"ROCP_TOOL_LIBRARIES": ":".join(listed)}
    done = run(*furrow.script("mark m"), env=env | {"TOOL_FAILS": "one"})
    assert re.search(
        "missing.so.*No such file.*is not a tool.*tool one gets no events", done.stderr, re.S
    )
    assert {call["tool"] for call in log_of(done, "call")} == {"two"}
    assert lives(done)[-2:] == ["finalize one", "finalize two"]

    done = run(*furrow.script("mark m"), env=env | {"TOOL_DECLINES": "one"})
    assert lives(done) == ["configure one", "configure two", "initialize two", "finalize two"]


@pytest.mark.tsan
@each_compiler
def test_two_tools_and_the_recorder_see_the_same(furrow, build, tool, family):
    program = build("steps.cpp", *build.sanitizer_runtime, "-fopenmp", *build.roctx, family=family)
    trace = furrow.record(program, env={"ROCP_TOOL_LIBRARIES": f"{tool('one')}:{tool('two')}"})
    seen = check_whole(trace.recording, "one")
    assert seen == check_whole(trace.recording, "two")

    recorded = Counter((line["op"], line["tid"]) for line in trace.select())
    recorded["implicit_task", trace.select()[0]["pid"]] += 1  # the initial task
    names = {"roctxRangePushA": "roctxRangePushA", "parallel": "omp_parallel_begin"}
    assert recorded.total() == 201
    for (op, tid), count in recorded.items():
        assert seen[names.get(op, f"omp_{op}"), tid] == count, op


@pytest.mark.tsan
@pytest.mark.parametrize(
    ("part", "family", "expected"),
    [
        ("worksharing", "llvm", {"work": 4, "masked": 1, "thread_begin": 2, "thread_end": 2}),
        ("worksharing", "gcc", {"work": 4, "parallel_begin": 1, "parallel_end": 1}),
        ("tasks", "llvm", {"task_create": 22, "dependences": 2, "task_dependence": 1}),
        (
            "locks",
            "gcc",
            {"lock_init": 2, "lock_destroy": 2, "mutex_released": 20, "nest_lock": 20},
        ),
        ("nested", "llvm", {"implicit_task": 7, "callback_functions": 1}),
        ("rare", "llvm", {"flush": 2, "error": 1, "reduction": 2}),
        ("places", "gcc", {"implicit_task": 3}),
    ],
)
def test_openmp_operations(furrow, build, tool, preloading, part, family, expected):
    program = build("constructs.c", *build.sanitizer_runtime, "-fopenmp", family=family)
    env = {"KMP_FORCE_REDUCTION": "critical", "OMP_CANCELLATION": "true", "OMP_PLACES": "threads"}
    tools = f"{tool('one')}:{tool('two')}"
    if family == "gcc":
        done = furrow.record(program, part, env=env | {"ROCP_TOOL_LIBRARIES": tools}).recording
    else:
        done = run(program, part, env=env | preloading("one", "two"))
    seen = Counter(op.removeprefix("omp_") for op, _ in check_whole(done, "two").elements())
    assert {op: seen[op] for op in expected} == expected
    assert run(program, part, env=env).stdout.strip() in done.stdout.splitlines()
    if part == "worksharing":
        kinds = {call["args"]["work_type"] for call in log_of(done, "call", op="omp_work")}
        assert kinds == {"work_loop_dynamic", "work_single_executor", "work_single_other"}
        assert seen["dispatch"] >= 100


@pytest.mark.tsan
@pytest.mark.parametrize("way", ["destructor", "worker", "background"])
def test_openmp_goes_on_working_after_the_tools_end(build, preloading, way):
    program = build("sdk/openmp_at_exit.cpp", *build.sanitizer_runtime, "-fopenmp", family="llvm")
    done = run(program, way, env=preloading("one", "two"))
    assert check_whole(done, "one") == check_whole(done, "two")
    begun, ended = (
        sorted(record["tid"] for record in log_of(done, "record", op=f"omp_thread_{which}"))
        for which in ("begin", "end")
    )
    assert begun == ended


@pytest.mark.parametrize("way", ["listed", "preloaded", "other domains recorded"])
def test_a_tool_gets_libgomps_events_with_no_recorder(furrow, build, tool, preloading, way):
    program = build("steps.cpp", "-fopenmp", *build.roctx)
    env = preloading("one") if way == "preloaded" else {"ROCP_TOOL_LIBRARIES": tool("one")}
    before = [furrow.command, "record", "-q", "--trace", "roctx", "--"] * ("recorded" in way)
    done = run(*before, program, env=env)
    seen = Counter(op for op, _ in check_whole(done, "one").elements())
    assert (seen["omp_parallel_begin"], done.stderr) == (10, "")


def test_a_tool_that_a_late_libgomp_never_starts_is_reported(build, preloading):
    opened = [build("sdk/open.c"), build.library("sdk/openmp_first.c", "-fopenmp")]
    assert run(*opened, env=preloading("one")).stderr.count("never started") == 1
    assert run("true", env=preloading("one")).stderr == ""


def test_a_listed_tool_gets_openmp_from_before_the_first_mark(build, tool):
    program = build("sdk/openmp_first.c", "-fopenmp", "-DMARKS", *build.roctx, family="llvm")
    done = run(program, env={"ROCP_TOOL_LIBRARIES": tool("one")})
    assert {"omp_parallel_begin", "roctxMarkA"} <= {op for op, _ in check_whole(done, "one")}


@pytest.fixture
def offloading():
    """Flags to build for the host's own device."""
    need("clang-linker-wrapper-19")
    machine = run("clang-19", "-dumpmachine").stdout.strip()
    libraries = Path(need("clang-19")).resolve().parent.parent / "lib"
    return ["-fopenmp", f"-fopenmp-targets={machine}", f"-Wl,-rpath,{libraries}"]


def test_offloading_with_no_recorder(build, preloading, offloading):
    program = build("sdk/offload.c", *offloading, family="llvm")
    done = run(program, env=preloading("one"))
    assert len(log_of(done, "record", op="omp_target_data_op_emi")) == 6
    assert done.stderr == ""


def test_offloading_from_a_library_that_is_opened_later(furrow, build, preloading, offloading):
    command = [build("sdk/open.c"), build.library("sdk/offload.c", *offloading, family="llvm")]
    assert furrow.record(*command).paths()["target/kernel"] == 1
    done = run(*command, env=preloading("one"))
    assert log_of(done, op="omp_target_emi") or "no OpenMP target events" in done.stderr


@pytest.mark.parametrize("with_tools", [False, True])
def test_offloading(furrow, build, tool, offloading, with_tools):
    env = {"OMP_TARGET_OFFLOAD": "mandatory"}
    env |= {"ROCP_TOOL_LIBRARIES": f"{tool('one')}:{tool('two')}"} if with_tools else {}
    trace = furrow.record(build("sdk/offload.c", *offloading, family="llvm"), env=env)

    inside = {
        "device alloc": 2,
        "copy to device": 1,
        "kernel": 1,
        "copy from device": 1,
        "device free": 2,
    }
    assert trace.paths() == {"target": 1} | {f"target/{name}": n for name, n in inside.items()}
    copies = [line["args"]["bytes"] for line in trace.select() if line["name"].startswith("copy")]
    assert copies == [4000, 2000]
    assert len(trace.select("mark", op="device_load")) == 1
    if with_tools:
        seen = Counter(op for op, _ in check_whole(trace.recording, "two").elements())
        assert (
            seen["omp_device_initialize"] == len(trace.select("mark", op="device_initialize")) > 0
        )
        assert [seen[f"omp_target_{op}"] for op in ("emi", "data_op_emi", "submit_emi")] == [
            1,
            6,
            1,
        ]
        moved = log_of(trace.recording, "record", tool="one", op="omp_target_data_op_emi")
        assert [r["bytes"] for r in moved] == [
            e["args"]["bytes"] for e in trace.select(op="target_data_op")
        ]


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        ("callback_tool", r"(?m)^  roctxRangePushA\(message=work\)"),
        ("buffered_tool", r" 20  .* roctxRangePop"),
    ],
)
def test_examples(furrow, build, example, expected):
    run(
        "cmake",
        "-S",
        TESTS.parent / "examples" / example,
        "-B",
        ".",
        f"-DCMAKE_PREFIX_PATH={build.rocm}",
    )
    run("cmake", "--build", ".")
    done = run(build("steps.c", *build.roctx), env={"ROCP_TOOL_LIBRARIES": f"./lib{example}.so"})
    assert re.search(expected, done.stderr)


def test_one_target_can_have_another_compiler(furrow, build):
    need("clang++-19")
    Path("which.cpp").write_text("int main() {\n#ifdef __clang__\nreturn 7;\n#endif\n}\n")
    Path("CMakeLists.txt").write_text(
        """cmake_minimum_required(VERSION 3.21)
        project(which CXX)
        find_package(rocprofiler-sdk REQUIRED)
        add_executable(usual which.cpp)
        add_executable(custom which.cpp)
        include(rocprofiler-sdk-custom-compilation)
        rocprofiler_sdk_custom_compilation(TARGET custom COMPILER clang++-19)
        """
    )
    run("cmake", "-B", "out", f"-DCMAKE_PREFIX_PATH={build.rocm}", env={"CXX": need("g++")})
    run("cmake", "--build", "out")
    run("out/usual")
    run("out/custom", status=7)
