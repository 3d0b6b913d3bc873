"""The filters of the reading commands. replay_test.cpp checks them against a model."""

import json

import pytest

SCRIPT = "push all start long push early sleep 30 pop mark middle push late sleep 30 pop stop 1 pop"


def lines(furrow, *options):
    text = furrow("export", "trace", "--to=jsonl", "-o", "-", *options).stdout
    found = map(json.loads, text.splitlines())
    return {line["name"]: line for line in found if line["type"] != "thread"}


def test_ranges_are_cut_to_the_time_asked_for(furrow):
    trace = furrow.play(SCRIPT)
    whole = lines(furrow)
    origin = origin_of(furrow, trace)
    start = whole["late"]["start_ns"] + 1000
    window = ["--from", f"{start - origin}ns", "--to-time", f"{start - origin + 5000}ns"]
    cut = lines(furrow, *window)
    assert set(cut) == {"all", "long", "late"}
    assert {(line["start_ns"], line["end_ns"]) for line in cut.values()} == {(start, start + 5000)}
    rows = trace.summarize(*window)["ranges"]
    assert {row["name"]: row["self_ns"] for row in rows} == {"all": 0, "long": 5000, "late": 5000}


def origin_of(furrow, trace):
    """The start of the recording, on the clock of the exports."""
    for ms in range(0, trace.summary["duration_ns"] // 10**6, 20):
        cut = lines(furrow, "--from", f"{ms}ms")["all"]["start_ns"]
        if cut > trace.select(name="all")[0]["start_ns"]:
            return cut - ms * 10**6
    raise AssertionError("no time lies inside the range")


def test_a_name_that_is_left_out_gives_its_time_to_its_parent(furrow):
    trace = furrow.play(SCRIPT)
    assert set(lines(furrow, "--name=*l*", "--exclude=mid*", "--exclude=e*")) == {
        "all",
        "long",
        "late",
    }
    assert lines(furrow, "--name=late")["late"]["depth"] == 0
    (row,) = trace.summarize("--name=all", "--domain=ROCTX,nvtx")["ranges"]
    assert row["self_ns"] == row["total_ns"]
    assert lines(furrow, "--domain=nvtx") == {}


def test_threads_are_chosen_by_id_or_name(furrow):
    trace = furrow.play("start handed thread { name-thread helper stop 1 mark there } mark here")
    main = trace.select("mark", name="here")[0]
    assert set(lines(furrow, "--thread=help*")) == {"there"}
    kept = lines(furrow, f"--thread={main['tid']}", f"--pid={main['pid']}")
    assert set(kept) == {"handed", "here"}
    assert "unfinished" not in kept["handed"]
    assert (
        "from 1 thread, with --thread 'help*'"
        in furrow("summary", "trace", "--thread=help*").stdout
    )


@pytest.mark.parametrize(
    "command",
    [
        ["summary"],
        ["diagnose"],
        ["report"],
        ["view"],
        ["diff", "trace"],
        ["export", "--to=perfetto", "-o", "out"],
    ],
    ids=lambda command: command[0],
)
def test_every_reading_command_refuses_a_filter_that_cannot_be_meant(furrow, command):
    furrow.play("mark a")
    for options, status, message in [
        (["--from=soon"], 2, "is not a time"),
        (["--from=2ms", "--to-time=1ms"], 2, "later than --from"),
        (["--from=1h"], 1, "past the end"),
        (["--thread=nobody"], 1, "no thread matches"),
        (["--thread=*", "--pid=1"], 1, "no thread matches --pid 1;"),
        (["--rank=1"], 1, "the trace has no ranks"),
        (["--name=[a"], 2, "is not a pattern"),
        (["--domain=rocks"], 2, "roctx"),
    ]:
        assert message in furrow(*command, "trace", *options, status=status).stderr


@pytest.mark.parametrize(
    "command",
    [
        ["summary", "trace"],
        ["diagnose", "trace"],
        ["status", "trace"],
        ["report", "trace", "-o", "-"],
        ["query", "trace", "SELECT * FROM ranges"],
        ["export", "trace", "--to=jsonl", "-o", "-"],
    ],
    ids=lambda command: command[0],
)
def test_an_empty_result_names_the_filter_that_emptied_it(furrow, command):
    furrow.play("push a pop thread { name-thread helper start b stop 1 }")
    for options, message in [
        (["--domain=roctx", "--name=c"], "--name c leaves no event of trace"),
        (["--domain=mpi", "--name=a"], "--domain mpi leaves no event"),
        (["--exclude=*"], "--exclude '*' leaves no event"),
        (["--thread=helper", "--name=a"], "matches all of --thread helper --name a, though each"),
    ]:
        assert message in furrow(*command, *options).stderr
    assert "no event" not in furrow(*command, "--thread=helper", "--name=b").stderr
    if command[0] != "status":
        assert "--to-time 1ns leaves" in furrow(*command, "--to-time=1ns", "--name=a").stderr
