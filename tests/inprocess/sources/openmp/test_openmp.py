"""OpenMP on real runtimes, from GCC and from Clang."""

import os
import re
import signal
from collections import Counter
from pathlib import Path

import pytest

from harness import PROGRAMS, TESTS, each_compiler, need, run


@pytest.fixture
def constructs(furrow, build):
    def record(part, family, status=0, **options):
        program = build("constructs.c", "-fopenmp", family=family)
        trace = furrow.record(program, part, status=status, **options)
        if status == 0:
            assert trace.recording.stdout == run(program, part, env=options.get("env")).stdout
            assert trace.summary["unfinished"] + trace.summary["dropped"] == 0
        return trace

    return record


def titles(lines):
    return Counter(line["name"].partition(" @ ")[0] for line in lines)


@each_compiler
def test_worksharing(constructs, family):
    trace = constructs("worksharing", family)
    assert titles(trace.select(op="work")) == {"dynamic loop": 2, "single": 1, "single skipped": 1}
    assert [line["args"]["count"] for line in trace.select(op="work")[:2]] == [100, 100]
    assert len(trace.select(op="masked")) == (family == "llvm")  # GCC tests the thread number
    assert all(path.count("/") <= 3 for path in trace.paths())
    assert titles(trace.select("mark", op="thread_begin")) == {
        "initial thread begin": 1,
        "worker thread begin": 1,
    }


@each_compiler
def test_barriers_show_their_wait_apart(constructs, family):
    paths = constructs("barriers", family).paths(key=lambda line: line["op"])
    for task in ("parallel/implicit_task", "implicit_task"):
        assert paths[f"{task}/sync_region"] == paths[f"{task}/sync_region/sync_region_wait"] == 6


@each_compiler
def test_tasks_and_dependences(constructs, family):
    trace = constructs("tasks", family)
    created = [mark["args"]["task"] for mark in trace.select("mark", op="task_create")]
    ran = {line["args"]["task"]: line for line in trace.select(op="task")}
    assert len(created) == 22
    assert sorted(created) == sorted(ran)

    (edge,) = trace.select("mark", op="task_dependence")
    assert edge["args"] == {"source": created[0], "sink": created[1]}
    assert ran[created[0]]["end_ns"] <= ran[created[1]]["start_ns"]
    writer, reader = (mark["args"] for mark in trace.select("mark", op="dependences"))
    assert (writer["address"], reader["kind"]) == (reader["address"], "in")
    assert titles(trace.select(op="sync_region"))["taskwait"] == 1


@each_compiler
@pytest.mark.parametrize("group", ["", "nogroup"])
def test_a_task_loops_tasks_belong_to_its_function(furrow, build, family, group):
    trace = furrow.record(
        build("openmp/taskloops.c", "-fopenmp", f"-DGROUP={group}", family=family)
    )

    def places(lines):
        return Counter(line["name"].partition(" @ ")[2].split()[0] for line in lines)

    tasks = {"few": 4, "many": 35 + (family == "llvm")}  # libomp has a task make half of many
    assert (
        places(trace.select("mark", op="task_create")) == places(trace.select(op="task")) == tasks
    )
    assert places(line for line in trace.select() if line["name"].startswith("taskloop")) == {
        "few": 1,
        "many": 1,
    }


@each_compiler
def test_locks(constructs, family):
    trace = constructs("locks", family)
    held = trace.select(op="mutex_acquired")
    assert titles(held) == {"lock": 10, "nest lock": 10}
    assert titles(trace.select(op="mutex_acquire"))["nest lock wait"] == 20
    assert len(trace.select("mark", op="lock_init") + trace.select("mark", op="lock_destroy")) == 4


def test_the_region_of_libomps_helpers_is_left_out(constructs):
    trace = constructs("helpers", "llvm", env={"OMP_PROC_BIND": "true"})
    ops = Counter(line["op"] for line in trace.select())
    assert (ops["parallel"], ops["implicit_task"], ops["masked"], ops["task"]) == (1, 2, 0, 1)


def test_a_league_of_teams_ends_with_its_construct(constructs):
    trace = constructs(
        "league", "llvm", env={"OMP_PROC_BIND": "true", "KMP_TEAMS_THREAD_LIMIT": "2"}
    )
    league = trace.select(op="parallel")[0]
    waits = [line for line in trace.select() if line["name"].startswith("teams barrier wait")]
    assert len({line["tid"] for line in waits}) == 2
    assert all(line["end_ns"] <= league["end_ns"] for line in waits)


@each_compiler
def test_nested_regions(constructs, family):
    paths = constructs("nested", family).paths()
    assert paths["parallel/implicit task/parallel/implicit task"] == 1
    assert paths["implicit task/parallel/implicit task"] == 1
    assert paths["implicit task"] == 3


def test_reduction_flush_cancel_and_error(constructs):
    settings = {"OMP_CANCELLATION": "true", "KMP_FORCE_REDUCTION": "critical"}
    trace = constructs("rare", "llvm", env=settings)
    assert len(trace.select(op="reduction")) == 2
    assert len(trace.select("mark", op="flush")) == 2
    assert len(trace.select("mark", op="cancel")) in (1, 2)  # the other thread may not notice
    assert [mark["name"] for mark in trace.select("mark", op="error")] == ["warning: careful"]


@each_compiler
def test_idle_workers_do_not_count_as_waiting(constructs, family):
    trace = constructs("serial_gap", family, status=-signal.SIGKILL)
    ends = {line["args"]["region"]: line["end_ns"] for line in trace.select(op="parallel")}
    tasks = trace.select(op="implicit_task")
    assert len(tasks) == 4
    assert all(task["end_ns"] <= ends[task["args"]["region"]] for task in tasks)
    assert trace.summary["unfinished"] == 0


@each_compiler
def test_killed_inside_a_region(constructs, family):
    unfinished = titles(
        constructs("killed_inside", family, -signal.SIGKILL).select(unfinished=True)
    )
    assert (unfinished["parallel"], unfinished["critical"]) == (1, 1)


@each_compiler
def test_regions_are_named_by_function_file_and_line(furrow, build, family):
    trace = furrow.record(build("steps.cpp", "-fopenmp", *build.roctx, family=family))
    (name,) = {line["name"] for line in trace.select(op="parallel")}
    found = re.fullmatch(r"parallel @ physics::Solver<3>::step \(steps\.cpp:(\d+)\)", name)
    source = (PROGRAMS / "steps.cpp").read_text().splitlines()
    directive = 1 + next(at for at, line in enumerate(source) if "omp parallel" in line)
    # GCC may give the call the line of the statement before it.
    assert int(found[1]) in ([directive] if family == "llvm" else [directive - 1, directive])
    tasks = {line["name"] for line in trace.select(op="implicit_task")}
    assert tasks == {name.replace("parallel", "implicit task")}


@each_compiler
def test_stripped_library_opened_later(furrow, build, family):
    library = build.library("plugin.c", "-fopenmp", "-s", "-O0", family=family)
    trace = furrow.record(build("opener.c"), library, "entry")
    exported, hidden = (line["name"] for line in trace.select(op="parallel"))
    assert re.fullmatch(r"parallel @ entry \(libplugin\.so\+0x[0-9a-f]+\)", exported)
    assert re.fullmatch(r"parallel @ libplugin\.so\+0x[0-9a-f]+", hidden)
    assert trace.recording.stdout == "5\n"


@each_compiler
def test_a_plain_run_has_no_notices(constructs, family):
    assert constructs("barriers", family).notices == {}


def test_bound_threads_keep_their_places(constructs):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two CPUs")
    trace = constructs("places", "gcc", env={"OMP_PROC_BIND": "close", "OMP_PLACES": "threads"})
    assert trace.recording.stdout == f"{0x11}\n"


def test_choosing_domains(furrow, build):
    program = build("steps.cpp", "-fopenmp", *build.roctx)
    for domain in ("roctx", "openmp"):
        trace = furrow.record(program, flags=["--trace", domain])
        assert {line["domain"] for line in trace.select()} == {domain}


@pytest.mark.parametrize("way", ["linked", "OMP_TOOL_LIBRARIES"])
def test_the_programs_own_tool_comes_first(furrow, build, way):
    source = [PROGRAMS / "own_ompt_tool.c"] * (way == "linked")
    program = build("constructs.c", "-fopenmp", *source, family="llvm")
    env = {} if source else {way: build.library("own_ompt_tool.c", family="llvm")}
    trace = furrow.record(program, "barriers", env=env)
    assert trace.recording.stdout == "own tool\n10\n"
    assert trace.notices == {"openmp_tool_off": 1}


def test_gromacs(furrow):
    need("gmx")
    run(TESTS.parent / "scripts/water-box", ".", "2", "20")
    mdrun = ["gmx", "mdrun", "-s", "water.tpr", "-ntmpi", "1", "-ntomp", "2", "-reprod"]
    run(*mdrun, "-e", "untraced.edr")
    trace = furrow.record(*mdrun, "-e", "traced.edr")
    assert Path("traced.edr").read_bytes() == Path("untraced.edr").read_bytes()
    regions = Counter(line["name"].partition(" (")[0] for line in trace.select(op="parallel"))
    assert regions["parallel @ gmx::Update::Impl::update_coords"] == 21
    assert sum("+0x" not in name for name in regions) >= 15
    assert trace.paths()["parallel/implicit task"] == sum(regions.values())
    assert (trace.summary["complete"], trace.summary["unfinished"]) == (True, 0)
