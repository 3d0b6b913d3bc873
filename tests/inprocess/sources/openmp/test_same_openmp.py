"""Each OpenMP construct gives the same output and exit status traced and untraced."""

import sys
from collections import Counter

import pytest

from harness import each_compiler, need, run, without_lack_of_stacks

SETTINGS = {"OMP_NUM_THREADS": "4", "OMP_CANCELLATION": "true", "OMP_SCHEDULE": "dynamic,3"}
LOOPS = 167167 + 500500 + 10
IN_C = {
    **{
        f"{kind}_loops": LOOPS
        for kind in ["static", "dynamic", "monotonic", "guided", "runtime", "auto"]
    },
    "ordered": 123456789,
    "doacross": 4950,
    "scan": 499500,
    "sections": 111,
    "single": 11120,
    "mutexes": 2000,
    "tasks": 144,
    "task_data": 45,
    "dependences": 2 + 6 + 14 + 30 + 62 + 63,
    "detach": 110,
    "signed_taskloop": 167167,
    "unsigned_taskloop": 500500,
    "empty_taskloop": 0,
    "task_reductions": 11104,
    "cancellation": 0,
    "nested": 1202,
    "teams": 108,
    "target": 45,
    "exit_inside": None,
}
RIGHT = {
    "every.c": IN_C,
    "every.cpp": IN_C | {"objects": 102, "exceptions": 4, "threads": 3 * LOOPS},
    "every.f90": {
        "loops": 500500123,
        "arrays": 200,
        "blocks": 114,
        "locks": 108,
        "tasks": 350,
        "clock": 1,
    },
}


def program_of(build, source, family):
    flags = ["-cpp"] * source.endswith(".f90") + ["-foffload=disable"] * (family == "gcc")
    return build(f"openmp/{source}", "-fopenmp", "-O2", *flags, family=family)


@each_compiler
@pytest.mark.parametrize("source", RIGHT)
def test_every_construct(furrow, build, source, family):
    program = program_of(build, source, family)
    assert run(program).stdout.split() == list(RIGHT[source])
    for part, right in RIGHT[source].items():
        plain = run(program, part, env=SETTINGS, status=None)
        trace = furrow.record(program, part, env=SETTINGS, status=plain.returncode, flags=["-q"])
        stderr = without_lack_of_stacks(trace.recording.stderr)
        assert (trace.recording.stdout, stderr) == (plain.stdout, plain.stderr), part
        if family == "gcc":  # Clang's own results are its runtime's affair
            assert plain.stdout == ("" if right is None else f"{right}\n"), part
        assert trace.summary["complete"] and trace.summary["dropped"] == 0, part
        assert any(row["op"] == "parallel" for row in trace.summary["ranges"]), part
        if right is not None:
            assert trace.summary["unfinished"] == 0, part
            trace.paths()


def test_an_untied_task_that_two_threads_finish_at_once(furrow, build):
    """That happens in about one run of ten."""
    program = program_of(build, "every.cpp", "llvm")
    script = 'for _ in $(seq 40); do "$0" dependences; done'
    assert furrow.record("sh", "-c", script, program, env=SETTINGS).summary["unfinished"] == 0


@pytest.mark.parametrize(
    "source, part, expected",
    [
        ("every.c", "dynamic_loops", {"parallel": 2, "implicit task": 8, "dynamic loop": 16}),
        ("every.c", "guided_loops", {"guided loop": 16, "implicit barrier wait": 8}),
        ("every.c", "runtime_loops", {"loop": 16, "join barrier wait": 8}),
        ("every.c", "ordered", {"ordered": 10, "ordered wait": 10}),
        ("every.c", "sections", {"sections": 8}),
        ("every.c", "single", {"single": 3, "single skipped": 6}),
        ("every.c", "mutexes", {"critical": 800, "atomic": 400, "nest lock": 400}),
        ("every.c", "tasks", {"task": 464, "taskwait wait": 232}),
        ("every.c", "signed_taskloop", {"taskloop": 1, "task": 4, "taskgroup wait": 1}),
        ("every.c", "unsigned_taskloop", {"taskloop": 1, "task": 10, "taskgroup": 0}),
        ("every.c", "empty_taskloop", {"taskloop": 1, "task": 0}),
        ("every.c", "nested", {"parallel": 1 + 2 + 4, "implicit task": 2 + 4 + 4}),
        ("every.c", "teams", {"parallel": 8 + 2 + 2}),
        ("every.c", "target", {"target": 1, "target enter data": 2, "target update": 1}),
        ("every.f90", "locks", {"lock": 5, "nest lock": 4, "lock wait": 4}),
    ],
)
def test_libgomps_constructs_are_in_the_trace(furrow, build, source, part, expected):
    trace = furrow.record(program_of(build, source, "gcc"), part, env=SETTINGS)
    titles = Counter(line["name"].partition(" @ ")[0] for line in trace.select())
    assert {title: titles[title] for title in expected} == expected


def test_a_loop_is_counted_whichever_way_it_runs(furrow, build):
    trace = furrow.record(program_of(build, "every.c", "gcc"), "dynamic_loops", env=SETTINGS)
    assert {line["args"]["count"] for line in trace.select(op="work")} == {334, 1000, 0, 10}


def test_a_region_that_ends_its_function_is_named_after_it(furrow, build):
    trace = furrow.record(program_of(build, "every.c", "gcc"), "tasks", env=SETTINGS)
    for op in ("parallel", "work", "sync_region_wait"):
        assert (
            trace.select(op=op)[0]["name"].partition(" @ ")[2].startswith(("tasks ", "fibonacci"))
        )


@each_compiler
def test_a_wait_for_a_sink_is_an_ordered_wait(furrow, build, family):
    trace = furrow.record(build("openmp/wavefront.c", "-fopenmp", "-O1", family=family))
    assert trace.recording.stdout == "28 28 7\n"
    waits = trace.select(op="mutex_acquire")
    assert {line["name"].partition(" (")[0] for line in waits} == {"ordered wait @ main"}
    # GCC leaves out the call for a sink before the first row, and Clang leaves that to the runtime.
    assert len(waits) == 3 * (6 if family == "gcc" else 7)
    assert trace.summary["complete"] and trace.summary["unfinished"] == 0


@pytest.mark.parametrize("runtime", ["libgomp.so.1", "libomp.so.5"])
def test_a_sink_gets_every_index_of_a_deep_nest(furrow, build, runtime):
    need("clang-19")  # for its runtime
    program = build("openmp/deep_nest.c", "-fopenmp", f"-l:{runtime}")
    trace = furrow.record(program)
    assert trace.recording.stdout == run(program).stdout == "28 28\n"
    assert sum(" @ main" in line["name"] for line in trace.select(op="mutex_acquire")) == 6 * 3


@each_compiler
def test_a_hard_pause(furrow, build, family):
    trace = furrow.record(build("openmp/pause.c", "-fopenmp", family=family), env=SETTINGS)
    assert trace.recording.stdout == "40\n"
    regions = len(trace.select(op="parallel"))
    assert (regions, trace.summary["complete"]) == ((10, True) if family == "gcc" else (1, False))
    assert ("omp_pause_hard" in trace.recording.stderr) == (family == "llvm")


@each_compiler
def test_only_llvms_runtime_can_refuse_a_tool(furrow, build, family):
    env = SETTINGS | {"OMP_TOOL": "disabled"}
    trace = furrow.record(program_of(build, "every.c", family), "scan", env=env)
    assert trace.summary["complete"] == bool(trace.counts) == (family == "gcc")
    assert ("OMP_TOOL" in trace.recording.stderr) == (family == "llvm")


def test_openacc_is_named_as_missing(furrow, build):
    trace = furrow.record(build("openmp/openacc.c", "-fopenacc", "-foffload=disable"))
    assert trace.recording.stdout == "45\n" and not trace.summary["complete"]
    assert "lacks the OpenACC of" in trace.recording.stderr


def test_openacc_is_named_in_a_library_that_comes_after_libgomp(furrow, build):
    library = build.library("openmp/openacc.c", "-fopenacc", "-foffload=disable")
    code = f"import ctypes; ctypes.CDLL('libgomp.so.1'); ctypes.CDLL('{library}')"
    assert "lacks the OpenACC of" in furrow.record(sys.executable, "-c", code).recording.stderr


def test_tasks_nest_thousands_deep(furrow, build):
    command = ["prlimit", "--stack=8388608", build("openmp/deep.c", "-fopenmp"), "6000"]
    assert furrow.record(*command).recording.stdout == "6000\n"


def test_the_calls_of_old_compilers(furrow, build):
    program = build("openmp/old_calls.c", "-fopenmp")
    trace = furrow.record(program)
    assert trace.recording.stdout == run(program).stdout
    assert trace.recording.stdout.startswith("12 1 ")
    paths = trace.paths()
    assert (paths["parallel/implicit task"], paths["implicit task"]) == (2, 2)
    assert paths["parallel/implicit task/dynamic loop"] == paths["implicit task/dynamic loop"] == 1
