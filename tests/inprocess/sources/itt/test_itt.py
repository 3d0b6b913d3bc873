"""ITT, through Intel's own header and static library, and through PyTorch."""

import pytest

import vendors
from harness import TESTS, run


@pytest.fixture
def program(build):
    return build("dialects/itt.c", *vendors.itt())


def lies_in(inner, outer):
    return outer["start_ns"] <= inner["start_ns"] and inner["end_ns"] <= outer["end_ns"]


def test_tasks_nest_by_domain_whenever_their_handles_were_made(furrow, program):
    trace = furrow.record(program, "tasks")
    outer, inner, crossing, *_, by_function = trace.select()
    assert (outer["name"], outer["args"]) == ("early name", {"scope": "early"})
    assert inner["start_ns"] <= crossing["start_ns"] <= inner["end_ns"] <= crossing["end_ns"]
    assert by_function["name"].startswith("task @ task (itt.c:")
    assert by_function["args"] == {"scope": "early"}
    assert trace.counts == {"early name": 1, "inner": 3, "crossing": 3, by_function["name"]: 1}
    assert [(m["name"], m["args"]) for m in trace.select("mark")] == [
        ("marker", {"scope": "other"})
    ]
    assert (trace.select("thread")[0]["name"], trace.notices) == ("boss", {})


def test_a_task_that_begins_while_another_thread_sets_up_is_kept(furrow, build):
    racing = build("dialects/itt_race.c", "-pthread", *vendors.itt())
    trace = furrow.record("sh", "-c", 'for n in $(seq 20); do "$0"; done', racing)
    assert trace.counts == {"task": 40}


def test_a_program_that_asks_for_a_collector_finds_one(furrow, program):
    assert furrow.record(program, "if_collected").counts == {"heard": 1}


def test_overlapped_tasks_may_reuse_ids_and_end_anywhere(furrow, program):
    trace = furrow.record(program, "overlapped")
    assert (trace.counts, trace.notices) == ({"one": 20, "two": 20, "region": 1}, {})
    for one, two in zip(trace.select(name="one"), trace.select(name="two"), strict=True):
        assert one["start_ns"] <= two["start_ns"] <= one["end_ns"] <= two["end_ns"]


def test_frames(furrow, program):
    trace = furrow.record(program, "frames")
    assert (trace.counts["early"], trace.notices) == (1, {})
    (frame,) = trace.select(name="submitted")
    tasks = trace.select(op="__itt_task_begin")
    assert [task["name"] for task in tasks if lies_in(task, frame)] == ["inside"]


def test_an_event_is_a_mark_and_with_an_end_a_range_too(furrow, program):
    trace = furrow.record(program, "events")
    assert [mark["name"] for mark in trace.select("mark")] == ["event", "event"]
    (event,) = trace.select(name="event")
    tasks = trace.select(op="__itt_task_begin")
    assert [task["name"] for task in tasks if lies_in(task, event)] == ["inside"]


def test_events_nest_and_are_judged_at_their_start(furrow, program):
    trace = furrow.record(program, "nested_events")
    tasks = trace.select(op="__itt_task_begin")
    inside = [[t["name"] for t in tasks if lies_in(t, e)] for e in trace.select(name="event")]
    assert (inside, trace.notices) == ([["outer", "inner"], ["inner"]], {"paused": 1})
    assert "1 event was left out" in trace.recording.stderr


def test_a_childs_frame_is_not_taken_for_its_parents(furrow, program):
    trace = furrow.record(program, "frames_across_fork")
    assert (trace.counts, trace.notices) == ({"early": 2}, {})


def test_a_counter_wraps_as_its_type_and_starts_again_when_destroyed(furrow, program):
    trace = furrow.record(program, "counter_again")
    assert [line["args"]["value"] for line in trace.select("counter")] == [65535, 65535]


def test_counters(furrow, program):
    trace = furrow.record(program, "counters")
    assert [(line["name"], line["args"]["value"]) for line in trace.select("counter")] == [
        *[("items", value) for value in (1, 11, 10, 6)],
        *[("heat", -1.5), ("heat", -0.5), ("level", -3)],
    ]
    items = trace.summary["counters"][0]
    assert items["value"] == {"count": 4, "min": 1, "mean": 7, "max": 11, "last": 6, "sum": 28}
    assert "early: items  [values 1 to 11, mean 7, last 6]" in trace.recording.stderr
    assert ",counter,early,,,1,7,11,6,28,,\n" in furrow("summary", "trace", "--format=csv").stdout


def test_metadata_is_marks_inside_its_task(furrow, program):
    trace = furrow.record(program, "metadata")
    marks = trace.select("mark")
    assert all(lies_in(mark, trace.select()[0]) for mark in marks)
    assert [(m["name"], m["args"].get("value", m["args"].get("text"))) for m in marks] == [
        ("shape", 3),
        ("shape", -4),
        ("file", "in.dat"),
        ("whole", "all of it"),
        ("%s=%d", "n=7"),
    ]


@pytest.mark.parametrize(("flags", "first"), [([], ["first"]), (["--paused"], [])])
def test_pause_resume_and_detach(furrow, program, flags, first):
    trace = furrow.record(program, "control", flags=flags)
    assert trace.outline() == [*first, "straddles", "resumed"]
    assert trace.notices == {"paused": 4 - len(first)}


def test_several_static_parts_share_domains_and_counters(furrow, build):
    hidden = ["-DAS_LIBRARY", "-Wl,--exclude-libs,ALL"]
    library = build.library("dialects/itt.c", *hidden, *vendors.itt())
    program = build("dialects/itt.c", *vendors.itt(), "-Wl,--no-as-needed", library)
    trace = furrow.record(program, "two_copies")
    assert trace.outline() == ["in program", ".in library"]
    assert [line["args"]["value"] for line in trace.select("counter")] == [1, 2]


def test_bad_input(furrow, program):
    trace = furrow.record(program, "bad_input")
    assert trace.outline() == ["(null)", "early name", "own time"]
    assert trace.notices == {
        "null_name": 1,
        "unmatched_pop": 1,
        "bad_handle": 6,
        "unknown_stop": 2,
        "bad_times": 1,
        "not_recorded": 1,
    }


def test_the_users_own_collector_stays_and_they_are_told(furrow, program):
    own = {"INTEL_LIBITTNOTIFY64": "/opt/other.so"}
    trace = furrow.record("printenv", "INTEL_LIBITTNOTIFY64", env=own)
    assert trace.recording.stdout == "/opt/other.so\n"
    assert "itt is not recorded, because INTEL_LIBITTNOTIFY64" in trace.recording.stderr
    run(program, "tasks", "counters")


def test_pytorch(furrow):
    python = vendors.installed("pytorch", "bin/python")
    # conda-forge builds it without the calls to ITT.
    prefix, source = python.parent.parent, TESTS.parent / "examples/pytorch_itt/add_itt.cpp"
    torch = ["-std=c++20", f"-I{prefix}/include", f"-L{prefix}/lib", "-ltorch_cpu"]
    run("g++", "-shared", "-fPIC", source, *vendors.itt(), *torch, "-o", "add_itt.so")
    script = """if True:
        import torch
        torch.ops.load_library("./add_itt.so")
        weights = torch.ones(64, 64)
        with torch.autograd.profiler.emit_itt():
            for _ in range(20):
                with torch.profiler.record_function("step"):
                    total = torch.relu(weights @ weights).sum()
        print(total.item())
    """
    trace = furrow.record(python, "-c", script, flags=["--trace=itt"])
    assert trace.recording.stdout == f"{64.0**3}\n"
    paths = trace.paths()
    assert paths["step"] == paths["step/aten::matmul/aten::mm"] == paths["step/aten::relu"] == 20
