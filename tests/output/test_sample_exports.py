"""Exact samples in pprof's format, in Perfetto's and as folded stacks."""

import gzip
from collections import Counter
from pathlib import Path

import pytest

from harness import compile_schema, missing, run
from mpi import OPEN_MPI
from readers_perfetto import decode, decode_samples

PROFILE_PROTO = Path("/usr/share/gocode/src/github.com/google/pprof/proto/profile.proto")
MS = 1_000_000
HOSTILE = "</script><img src=x onerror=alert(1)>;\n"
PRINTABLE = HOSTILE.replace("\n", "\\x0a")

# Milliseconds, of both ranks.
CPU = {
    ("[unknown]",): 40,
    ("[cut]", HOSTILE, "stripped.so+0x1a20"): 80,
    ("main", "<module>"): 120,
    ("main", "MPI_Barrier"): 300,
    ("main", "solve"): 200,
    ("main", "solve", "dot"): 700,
}


def folded(furrow, form, *options):
    lines = furrow("export", "trace", "--to", form, "-o", "-", *options).stdout.splitlines()
    times = {path: int(ns) / MS for path, _, ns in (line.rpartition(" ") for line in lines)}
    assert len(times) == len(lines)
    return times


@pytest.fixture
def pprof(furrow, tmp_path):
    if not PROFILE_PROTO.exists():
        missing("golang-github-google-pprof-dev")
    schema = compile_schema(PROFILE_PROTO, tmp_path)

    def read(*options):
        furrow("export", "trace", "--to=pprof", "-o", "out.pb.gz", *options)
        profile = schema.Profile.FromString(gzip.decompress(Path("out.pb.gz").read_bytes()))
        size = profile.ByteSize()
        profile.DiscardUnknownFields()
        assert profile.ByteSize() == size and profile.string_table[0] == ""
        return profile

    return read


def rows_of(profile):
    """Each sample's labels, its times by type, and its locations from the outermost."""
    text = profile.string_table
    functions = {each.id: each for each in profile.function}
    modules = {each.id: text[each.filename] for each in profile.mapping}
    locations = {
        each.id: [
            (text[function.name], text[function.filename], line.line, modules[each.mapping_id])
            for line in reversed(each.line)
            for function in [functions[line.function_id]]
        ]
        for each in profile.location
    }
    for sample in profile.sample:
        labels = {text[it.key]: text[it.str] if it.str else it.num for it in sample.label}
        types = (text[each.type] for each in profile.sample_type)
        times = {name: ns / MS for name, ns in zip(types, sample.value, strict=True)}
        yield labels, times, [locations[number] for number in reversed(sample.location_id)]


def by_stack(profile, sample_type):
    sums = Counter()
    for _, times, stack in rows_of(profile):
        names = (line[0].replace(PRINTABLE, HOSTILE) for location in stack for line in location)
        sums[tuple(names)] += times[sample_type]
    return +sums


def test_pprof_has_each_kind_of_time_by_stack(made_up, pprof):
    made_up("plain")
    profile = pprof()
    assert by_stack(profile, "cpu") == CPU
    assert by_stack(profile, "blocked") == {("main", "load", "read"): 400}
    assert by_stack(profile, "ready") == {("main", "load"): 160}
    assert by_stack(profile, "idle") == {
        ("poll",): 1000,
        ("start_thread", "pthread_cond_wait"): 2000,
    }
    text = profile.string_table
    assert (text[profile.default_sample_type], profile.period) == ("cpu", MS)
    assert text[profile.mapping[0].filename] == "app"


def test_pprof_has_inlined_frames_lines_and_labels(made_up, pprof):
    made_up("plain")
    labels, _, stack = next(row for row in rows_of(pprof()) if row[1]["cpu"] == 500)
    assert stack == [
        [("main", "app.c", 40, "app")],
        [("solve", "app.c", 21, "app"), ("dot", "app.c", 5, "app")],
    ]
    ids = {"rank": 0, "pid": 100, "tid": 100}
    assert labels == {"state": "running", "thread": "app", "process": "app", **ids}


def test_folded_stacks_on_and_off_the_cpu(made_up, furrow):
    made_up("plain")
    escaped = PRINTABLE.replace(";", "\\x3b")
    assert folded(furrow, "folded-cpu") == {
        ";".join(stack).replace(HOSTILE, escaped): ms for stack, ms in CPU.items()
    }
    waits = {"main;load;[ready]": 160, "main;load;read;[file]": 400}
    assert folded(furrow, "folded-off-cpu") == waits
    assert folded(furrow, "folded-off-cpu", "--thread=99") == {"poll;[socket]": 1000}


def test_folded_is_of_ranges_unless_the_trace_has_no_events(made_up, furrow):
    made_up("plain")
    assert folded(furrow, "folded") == folded(furrow, "folded-cpu") != {}
    made_up("annotated")
    assert folded(furrow, "folded") == {"solving": 900}


def test_several_readers_fold_as_one_does(made_up, furrow):
    made_up("plain")
    for form in "folded-cpu", "folded-off-cpu":
        words = ["export", "trace", "--to", form, "-o"]
        run(*OPEN_MPI.launch(2), furrow.command, *words, "shared")
        assert Path("shared").read_text() == furrow(*words, "-").stdout


@pytest.mark.parametrize("what", ["plain", "annotated"])
def test_perfetto_has_call_stacks_and_a_track_of_states(made_up, schema, what):
    trace = made_up(what)
    samples = decode_samples(schema, trace)
    stacks = Counter(tuple(name for name, *_ in each.stack) for each in samples)
    assert stacks == CPU
    assert samples[10].stack[1:] == [("solve", "app", "app.c", 21), ("dot", "app", "app.c", 5)]

    slices, tracks, _ = decode(schema, trace, states=True)
    threads = [(t.thread.pid, t.thread.tid) for t in tracks.values() if t.HasField("thread")]
    assert len(set(threads)) == len(threads) == 5
    assert len({(each.pid, each.tid) for each in samples} & set(threads)) == 2
    first = [each for each in slices if tracks[each.track.parent_uuid].thread.tid == 100]
    assert [(each.name, each.start / MS, each.ns / MS) for each in first[:4]] == [
        ("running", 0, 60),
        ("file", 60, 20),
        ("ready", 80, 8),
        ("running", 88, 72),
    ]
    assert [name for name, *_ in first[1].stack] == ["main", "load", "read"]


@pytest.mark.parametrize(
    "options, expected",
    [
        (["--rank=1", "--from=30.5ms", "--to-time=60.5ms"], {("main", "MPI_Barrier"): 30}),
        (["--name=solv*"], {("main", "solve"): 200, ("main", "solve", "dot"): 700}),
        (["--pid=99"], {}),
    ],
)
def test_filters_choose_samples(made_up, furrow, pprof, schema, options, expected):
    trace = made_up("annotated")
    assert by_stack(pprof(*options), "cpu") == expected
    assert folded(furrow, "folded-cpu", *options) == {";".join(s): n for s, n in expected.items()}
    samples = decode_samples(schema, trace, *options)
    assert Counter(tuple(name for name, *_ in each.stack) for each in samples) == expected


@pytest.mark.parametrize("form", ["jsonl", "csv", "json", "sqlite", "otf2", "parquet"])
def test_a_format_of_events_says_which_hold_samples(made_up, furrow, form):
    made_up("plain")
    said = furrow("export", "trace", "--to", form, "-o", "out").stderr
    assert f"only samples, which {form} does not hold" in said and "pprof" in said
    assert "the trace is empty" not in said


def test_a_format_of_samples_says_that_there_are_none(furrow, pprof):
    furrow("record", "--no-sampling", "-o", "trace", "--", *furrow.script("push a pop"))
    assert not pprof().sample
    assert "has none" in furrow("export", "trace", "--to=folded-cpu", "-o", "-").stderr
