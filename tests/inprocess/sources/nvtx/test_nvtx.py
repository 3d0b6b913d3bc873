"""NVTX, through NVIDIA's own headers, its older library, and its Python package."""

import sys
from collections import Counter

import pytest

import vendors
from harness import run


@pytest.fixture(params=[vendors.nvtx, vendors.old_nvtx])
def any_nvtx(request, build):
    return build("dialects/nvtx.c", *request.param())


@pytest.fixture
def program(build):
    return build("dialects/nvtx.c", *vendors.nvtx())


def numbers(trace):
    return [int(word) for word in trace.recording.stdout.split()]


def test_every_form_of_range_and_mark(furrow, any_nvtx):
    trace = furrow.record(any_nvtx, "forms")
    assert numbers(trace) == [0, 1, 2, 3, 3, 2, 1, 0, -1]
    assert trace.outline(op="nvtxRangePush") == ["A", ".W é温😀", "..Ex", "...Ex W"]
    assert trace.outline(op="nvtxRangeStart") == ["start A", "start W!", "Ex W"]
    assert [mark["name"] for mark in trace.select("mark")] == ["mark A", "mark W", "Ex"]
    assert trace.notices == {"unmatched_pop": 1}


def test_each_domain_has_its_own_stack(furrow, any_nvtx):
    trace = furrow.record(any_nvtx, "domains")
    assert numbers(trace) == [0, 0, 0, 1, 1, 0, 0, 0] * 3
    by_end = sorted(trace.select(name="same"), key=lambda line: line["end_ns"])
    assert [line.get("args", {}).get("scope") for line in by_end] == ["one", "two", None] * 3
    rows = {(row.get("scope"), row["name"]): row["count"] for row in trace.summary["ranges"]}
    assert rows == {("one", "same"): 3, ("two", "same"): 3, (None, "same"): 3, ("one", "inner"): 3}


def test_domains_beyond_the_last_stack_keep_their_names(furrow, program):
    trace = furrow.record(program, "many_domains")
    assert [line["args"]["scope"] for line in trace.select()] == [str(n // 2) for n in range(600)]
    assert trace.notices == {"too_many_scopes": 1}


def test_colours_and_categories(furrow, any_nvtx):
    trace = furrow.record(any_nvtx, "styles")
    categories = [{}, {"category": "input"}, {"category": "4000000000"}]
    colours = [{}, {"color": "#ff00a0ff"}]
    expected = [{"scope": "solver"} | categories[n % 3] | colours[n % 2] for n in range(12)]
    assert [line["args"] for line in trace.select(name="read")] == expected

    (row,) = trace.summary["ranges"]
    assert (row["category"], row["color"]) == ("input, 4000000000", "#ff00a0ff")
    note = "solver: read  [category input, 4000000000; color #ff00a0ff]"
    assert note in furrow("summary", "trace").stdout
    assert (
        ',solver,"input, 4000000000",#ff00a0ff,'
        in furrow("summary", "trace", "--format=csv").stdout
    )


def test_payloads_keep_their_types(furrow, any_nvtx):
    trace = furrow.record(any_nvtx, "payloads")
    expected = [2**64 - 1, -(2**63), 0.1, "inf", 2**32 - 1, -2, 1.5]
    for lines in (trace.select(name="payload"), trace.select(name="started"), trace.select("mark")):
        assert [line["args"]["payload"] for line in lines] == expected
    for row in trace.summary["ranges"] + trace.summary["marks"]:
        value = row["value"]
        assert (value["count"], value["min"], value["max"]) == (6, -(2**63), 2**64 - 1)
        assert value["last"] == 1.5


def test_names_of_threads_and_resources(furrow, any_nvtx):
    trace = furrow.record(any_nvtx, "names")
    worker, resource = trace.select("mark")
    names = {thread["tid"]: thread["name"] for thread in trace.select("thread")}
    assert names == {worker["tid"]: "named by main", worker["pid"]: "main itself"}
    assert (resource["name"], resource["args"]) == ("queue", {"handle": "0x1234"})


def test_counters(furrow, program):
    trace = furrow.record(program, "counters")
    assert [(line["name"], line["args"]) for line in trace.select("counter")] == [
        ("bytes", {"scope": "heap", "value": -5}),
        ("bytes", {"scope": "heap", "value": 2.5}),
    ]
    assert trace.notices == {"bad_handle": 1, "not_recorded": 1}


def test_bad_input(furrow, program):
    trace = furrow.record(program, "bad_input")
    bad = "(bad attributes)"
    assert trace.outline() == [bad, "newer", bad, "odd payload", bad, "(null)"]
    assert trace.select()[0]["args"] == {"category": "7"}
    marks = [mark["name"] for mark in trace.select("mark")]
    assert marks == ["a\ufffd\ufffd\ufffd", "(null)", "😀" * 1024]
    assert trace.notices == {
        "bad_attributes": 4,
        "bad_wide_text": 1,
        "null_name": 3,
        "long_name": 1,
        "unknown_stop": 1,
        "unmatched_pop": 1,
    }
    assert "NVTX attributes that are null" in trace.recording.stderr


def test_a_child_may_end_what_its_parent_began(furrow, program):
    trace = furrow.record(program, "across_fork")
    assert (trace.counts, trace.notices) == ({"outer": 2, "parent's": 1}, {})


def test_the_users_own_injection_stays_and_they_are_told(furrow, program):
    own = {"NVTX_INJECTION64_PATH": "/opt/other.so"}
    trace = furrow.record(program, "forms", env=own)
    assert trace.recording.stdout == run(program, "forms").stdout
    assert "NVTX_INJECTION64_PATH gives it to /opt/other.so" in trace.recording.stderr
    assert "NVTX_INJECTION64_PATH" in furrow("doctor", env=own).stdout
    assert furrow.record(program, "forms", env={"NVTX_INJECTION64_PATH": ""}).counts["A"] == 1


@pytest.mark.parametrize(
    "before",
    [
        ("sh", "-c", '"$@"; true', "sh"),
        ("bash", "-c", 'LD_PRELOAD= "$@"', "bash"),
        (sys.executable, "-c", "import os, sys; os.system(' '.join(sys.argv[1:]))"),
        (
            sys.executable,
            "-c",
            "import os, subprocess, sys; subprocess.run(sys.argv[1:], env=dict(os.environ))",
        ),
    ],
)
def test_a_script_that_names_no_tracer_passes_furrow_on(furrow, program, before):
    assert furrow.record(*before, program, "forms").counts["A"] == 1


def test_left_out_by_trace_it_behaves_as_untraced(furrow, program):
    trace = furrow.record(program, "forms", flags=["--trace", "roctx"])
    assert (trace.recording.stdout, trace.counts) == (run(program, "forms").stdout, {})


def test_the_python_package(furrow):
    script = """if True:
        import nvtx
        @nvtx.annotate(color="red", domain="app", category="io")
        def load():
            with nvtx.annotate("inner", payload=7):
                nvtx.mark("half", payload=0.5)
        for _ in range(100):
            load()
        nvtx.end_range(nvtx.start_range("started"))
    """
    trace = furrow.record(vendors.installed("vendors", "bin/python"), "-c", script)
    assert trace.paths() == Counter({"load": 100, "load/inner": 100})
    load, inner = trace.select()[:2]
    assert load["args"] == {"scope": "app", "category": "io", "color": "#00ff0000"}
    assert (inner["args"]["payload"], trace.select("mark")[0]["args"]["payload"]) == (7, 0.5)
    assert trace.counts["started"] == 1
