"""ROCTx, call by call."""

import time

import pytest

from harness import PROGRAMS, each_compiler, run


@each_compiler
@pytest.mark.parametrize("language", ["c", "cpp", "f90"])
def test_counts_and_nesting_in_each_language(furrow, build, family, language):
    libraries = build.linking("roctx64" if language == "c" else "rocprofiler-sdk-roctx")
    trace = furrow.record(build(f"steps.{language}", "-fopenmp", *libraries, family=family))

    expected = {"step": 10, "step/parallel": 10}
    for task, count in (("step/parallel/implicit task", 10), ("implicit task", 20)):
        inside = ["work", "work/critical wait", "work/critical", "join barrier"]
        inside.append("join barrier/join barrier wait")
        expected |= {task: count} | {f"{task}/{path}": count for path in inside}
    assert trace.paths() == expected
    assert trace.recording.stdout == "30\n"
    assert (trace.summary["unfinished"], trace.summary["complete"]) == (0, True)


@pytest.mark.parametrize("recorded", [False, True])
def test_results_are_the_same_recorded_or_not(furrow, recorded):
    calls = [
        *[("pop", -1), ("push a", 0), ("push b", 1), ("pause 0", 0), ("push c", 2), ("pop", 2)],
        *[("resume 0", 0), ("pop", 1), ("pop", 0), ("pop", -1), ("start a", 1), ("start b", 2)],
        *[(f"name-{what} x", 0) for what in ("thread", "agent", "device", "stream")],
        ("tid-is-kernels", 1),
    ]
    command = furrow.script(" ".join(f"{call} print" for call, _ in calls))
    done = furrow.record(*command).recording if recorded else run(*command)
    assert done.stdout.split("\n")[:-1] == [str(result) for _, result in calls]


def test_times_are_on_the_monotonic_clock(furrow):
    for clock in ("auto", "system"):
        before = time.monotonic_ns()
        trace = furrow.play("push nap sleep 30 pop", flags=["--clock", clock])
        after = time.monotonic_ns()
        (nap,) = trace.select()
        assert before < nap["start_ns"] < nap["end_ns"] - 29_900_000 < after - 29_900_000


def test_spans_overlap_and_end_on_other_threads(furrow):
    trace = furrow.play("start a start b thread { stop 1 start c } stop 2 stop 3 start d")
    a, b, c, d = trace.select()
    assert trace.outline() == ["a", "b", "c", "d!"]
    assert b["start_ns"] < a["end_ns"] < c["start_ns"] < b["end_ns"] < c["end_ns"]
    assert a["tid"] == a["pid"] != c["tid"]
    assert "depth" not in d


@pytest.mark.parametrize(
    ("script", "outline"),
    [
        ("push a pause 0 push b pop pop resume 0 push c pop", ["a", "c"]),
        ("pause 0 push a resume 0 push b pop pop push c pop", ["b", "c"]),
        ("push a pause 0 push b resume 0 push c pop pop push d pop pop", ["a", ".c", ".d"]),
        ("pause self push a pop thread { push b pop }", ["b"]),
        ("pause 0 resume self push a pop thread { push b pop }", ["a"]),
        ("thread { pause main } push a pop thread { resume main } push b pop", ["b"]),
        ("pause self resume 0 push a pop", ["a"]),
        ("thread { push a pop pause self } thread { push b pop }", ["a", "b"]),
        ("start a pause 0 start b stop 1 resume 0 stop 2", ["a"]),
    ],
)
def test_pauses_keep_ranges_whole(furrow, script, outline):
    trace = furrow.play(script)
    assert trace.outline() == outline
    assert trace.summary["misuse"] == 0


def test_starting_paused(furrow):
    trace = furrow.play("mark a resume 0 mark b", flags=["--paused"])
    assert [mark["name"] for mark in trace.select("mark")] == ["b"]
    assert trace.notices == {"paused": 1}


def test_names_of_threads_and_devices(furrow):
    trace = furrow.play(
        "name-thread boss name-agent A name-device D name-stream S thread { mark m }"
    )
    assert sorted(thread["name"] for thread in trace.select("thread")) == ["boss", "play"]
    assert [(mark["name"], mark.get("args")) for mark in trace.select("mark")] == [
        ("A", {"agent": "0xa6e47"}),
        ("D", {"device": -1}),
        ("S", {"stream": "0x0"}),
        ("m", None),
    ]


def test_strange_names(furrow):
    names = [b"@null", b"", b"@huge", b"caf\xe9", "café\U0001f4a7".encode(), b'"\\\n\x1b[2J']
    words = [word for name in names for word in (b"push", name, b"pop")]
    trace = furrow.record(furrow.build.play, *words)
    assert trace.outline() == ["(null)", "", "h" * 4096, "caf\\xe9", "café💧", '"\\\n\x1b[2J']
    assert trace.notices == {"null_name": 1, "long_name": 1}
    assert "\x1b" not in furrow("summary", "trace").stdout + trace.recording.stderr


def test_misuse_is_counted(furrow):
    trace = furrow.play("pop pop start a stop 1 stop 1 stop 0 stop 99 pause 99999999999 push b pop")
    assert trace.outline() == ["a", "b"]
    assert trace.notices == {"unmatched_pop": 2, "unknown_stop": 3, "bad_thread_id": 1}
    assert trace.summary["misuse"] == 6
    assert "2  pop with no range open" in furrow("summary", "trace").stdout


def test_deep_nesting(furrow):
    trace = furrow.play("repeat 100000 { push deep } print repeat 100000 { pop } print")
    assert trace.recording.stdout == "99999\n0\n"
    assert [line["depth"] for line in trace.select()] == list(range(100_000))
    assert len(furrow("summary", "trace", "--tree").stdout.splitlines()) > 100_000


def test_short_lived_threads_share_rings(furrow):
    trace = furrow.play("repeat 10000 { thread { push brief pop } } peak-kib print")
    assert trace.counts == {"brief": 10_000}
    assert len(trace.select("thread")) == 10_000
    assert furrow.build.sanitizers or int(trace.recording.stdout) < 100 << 10


def test_new_names_do_not_grow_the_process(furrow):
    burst = "repeat 150000 { push @new pop } peak-kib print"
    trace = furrow.play(f"{burst} {burst}", flags=["--quiet"])
    first, second = map(int, trace.recording.stdout.split())
    # The names alone would take 1,700 KiB. Code that runs for the first time takes a little too.
    assert furrow.build.sanitizers or second - first < 800
    rows = furrow("summary", "trace", "--format=csv").stdout.splitlines()
    names = {row.split(",")[1] for row in rows if row.startswith("roctx")}
    assert names == {f"name {number + 1}" for number in range(300_000)}


def test_calls_from_a_signal_handler_are_recorded_or_counted(furrow):
    trace = furrow.play(
        "push first pop timer 200 repeat 300000 { push a pop } timer 0 signals print"
    )
    assert trace.counts["a"] == 300_000
    handled = trace.counts.get("handler", 0) + trace.notices.get("reentered", 0)
    assert handled == int(trace.recording.stdout) > 0
    assert trace.summary["unfinished"] == 0


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_programs_built_with_a_sanitizer(furrow, build, sanitizer):
    if build.sanitizers:
        pytest.skip("this build has a sanitizer of its own")
    program = build("edges_of_life.c", f"-fsanitize={sanitizer}", *build.roctx)
    assert len(furrow.record(program).select()) == 5


def test_before_and_after_main(furrow, build):
    trace = furrow.record(build("edges_of_life.c", "-pthread", *build.roctx))
    assert trace.outline() == ["constructor", "thread", "thread destructor", "atexit", "destructor"]


@pytest.fixture(params=["libroctx64.so.4", "librocprofiler-sdk-roctx.so.1"])
def foreign_library(request, build):
    versions = [f"-Wl,--version-script={PROGRAMS}/foreign_roctx.map"] * ("64" in request.param)
    soname = f"-Wl,-soname,{request.param}"
    return build.library("foreign_roctx.c", soname, *versions, output=request.param)


@pytest.mark.parametrize("installed", [True, False])
def test_program_linked_to_another_roctx(furrow, build, foreign_library, installed):
    search = [f"-Wl,-rpath,{foreign_library.parent}"] * installed
    program = build("steps.c", f"-I{build.rocm}/include", foreign_library, *search)
    assert furrow.record(program).paths() == {"step": 10, "step/work": 10}


def test_program_that_opens_another_roctx(furrow, build, foreign_library):
    command = [build("opener.c"), foreign_library, "roctxRangePushA", "roctxRangePop", "roctxMarkA"]
    assert run(*command).stdout == "77\n77\nmissing\n"
    trace = furrow.record(*command)
    assert trace.outline() == ["opened"]
    assert trace.recording.stdout == "0\n0\nmissing\n"


def test_the_older_library_gives_its_own_version(furrow, build):
    program = build("roctx_version.c", *build.linking("roctx64"))
    assert run(program).stdout == furrow.record(program).recording.stdout == "4.1\n"
