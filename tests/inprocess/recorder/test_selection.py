"""Choosing what to record: by name, by time, and by a capture range."""

import shlex
import time

import pytest

import vendors

NESTED = "repeat 3 { push step push 'PME mesh' push fft pop pop push update mark m pop pop }"


@pytest.fixture(params=["", "--clock=system"], ids=["quick paths", "general path"])
def play(request, furrow):
    def record(flags, script):
        return furrow.play(script, flags=shlex.split(f"{request.param} {flags}"))

    return record


@pytest.mark.parametrize(
    ("flags", "paths", "left_out"),
    [
        ("--exclude 'PME*'", ["step", "step/fft", "step/update"], 3),
        ("--exclude step --exclude 'f?t'", ["PME mesh", "update"], 6),
        ("--include '[f,s]*' --include m", ["step", "step/fft"], 6),
        ("--include '*e*' --exclude '*[!p]'", ["step"], 12),
    ],
)
def test_patterns_keep_the_nesting(play, flags, paths, left_out):
    trace = play(flags, NESTED)
    assert (trace.paths(), trace.notices) == (dict.fromkeys(paths, 3), {"excluded": left_out})


def test_patterns_cover_spans_but_not_the_names_of_things(play):
    trace = play("--include a", "start a start b stop 2 stop 1 name-device gpu")
    assert (trace.outline(), trace.notices) == (["a"], {"excluded": 1})
    assert [mark["name"] for mark in trace.select("mark")] == ["gpu"]


def test_patterns_cover_every_domain(furrow, build, build_tree):
    flags = [f"-I{build_tree}/include", "-DFURROW_USE_NATIVE=1", *vendors.nvtx(), *vendors.itt()]
    program = build("dialects/mixed.c", "-fopenmp", *flags, *build.roctx)
    unwanted = [f"--exclude={name}" for name in ("nvtx", "user", "* *", "critical")]
    assert furrow.record(program, flags=unwanted).paths() == {
        "roctx": 500,
        "roctx/parallel": 500,
        "roctx/parallel/itt": 500,
        "roctx/parallel/itt/roctx": 500,
        "itt": 1000,
        "itt/roctx": 1000,
    }


def steps(opening, closing):
    return " ".join(
        f"{opening} step mark {n} thread {{ push other pop }} {closing.format(n)} mark between"
        for n in range(1, 6)
    )


@pytest.mark.parametrize(("opening", "closing"), [("push", "pop"), ("start", "stop {}")])
@pytest.mark.parametrize(
    ("occurrences", "marks"),
    [
        ("", "12345"),
        ("--occurrences 2-3", "23"),
        ("--occurrences 4", "4"),
        ("--occurrences 4-", "45"),
    ],
)
def test_capture_covers_all_threads(play, opening, closing, occurrences, marks):
    trace = play(f"--capture 'st*' {occurrences}", f"push all {steps(opening, closing)} pop")
    assert "".join(mark["name"] for mark in trace.select("mark")) == marks
    assert trace.paths()["other"] == trace.counts["step"] == len(marks)
    assert ("all" in trace.counts, list(trace.notices)) == (False, ["outside_capture"])


def test_capture_of_nested_occurrences_and_with_patterns(play):
    script = "push a push a push a pop push x pop push b pop pop push b pop pop"
    assert play("--capture a --occurrences 2-3 --include b", script).outline() == ["a", ".a", ".b"]


def test_a_range_that_outlasts_the_capture_is_whole(play):
    assert play("--capture s", "start s push a stop 1 push b pop pop").outline() == ["s", "a"]


def test_capture_ends_with_its_thread(play):
    trace = play("--capture a", "mark no thread { push a mark yes } mark no")
    assert [mark["name"] for mark in trace.select("mark")] == ["yes"]


def test_occurrences_that_are_dropped_count_too(play):
    flags = "--on-full drop --ring-size 32k --capture 'name *' --occurrences 1-20000"
    trace = play(flags, "repeat 40000 { push @new pop }")
    assert max(int(name.split()[1]) for name in trace.counts) <= 20_000
    assert trace.notices["outside_capture"] == 20_000


def test_each_process_counts_its_own_occurrences(play):
    script = "push a fork { mark no push a mark child pop pop push a mark no pop } pop"
    assert [m["name"] for m in play("--capture a --occurrences 1", script).select("mark")] == [
        "child"
    ]


def test_delay_and_duration(play):
    began = time.monotonic_ns()
    trace = play("--delay 300ms --duration 0.6", "push all repeat 110 { push a sleep 10 pop } pop")
    starts = [line["start_ns"] for line in trace.select(name="a")]
    assert began + 300e6 <= starts[0] and starts[-1] - starts[0] < 600e6 + 20e6
    assert len(starts) + ("all" in trace.counts) + trace.notices["outside_window"] == 111
    assert trace.summary["unfinished"] == 0


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--include Step", "--include and --exclude left no name"),
        ("--capture step --occurrences 4", "no process reached the range"),
        ("--delay 1h", "nothing began in the time"),
    ],
)
def test_an_empty_trace_blames_the_selection(furrow, flags, reason):
    assert reason in furrow.play(NESTED, flags=flags.split()).recording.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--include 'a['", "a [ has no ]"),
        ("--exclude '[z-a]'", "goes backwards"),
        ("--capture 'a\\'", "lone \\"),
        ("--include '[[:alpha:]]'", "are not known"),
        ("--include ''", "it is empty"),
        (f"--include {'a' * 5000}", "over 4095 bytes"),
        ("--occurrences 3", "requires --capture"),
        *[(f"--capture a --occurrences={n}", "is not N, N-M") for n in ("0", "3-2", "-1", "1-x")],
        *[(f"--delay={time}", "is not a time") for time in ("-1", "nan", "inf", "2weeks", "1,5")],
        ("--duration 0", "would record nothing"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_choice_stops_before_the_command(furrow, flags, message):
    done = furrow("record", *shlex.split(flags), "--", "echo", "ran", status=2)
    assert (message in done.stderr, done.stdout) == (True, "")
