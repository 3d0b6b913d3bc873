"""The OTF2 export, read back by otf2-print."""

import re
import resource
from pathlib import Path

import pytest

import readers_otf2 as otf2
import vendors
from harness import TESTS


def export(trace, *options, **how):
    trace.furrow("export", trace.path, "--to=otf2", "-o", "out", *options, **how)
    return "out"


def totals_of(rows):
    sums = {}
    for row in rows:
        count, ns = sums.get((row["domain"], row["name"]), (0, 0))
        sums[row["domain"], row["name"]] = count + row["count"], ns + row.get("total_ns", 0)
    return sums


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


@pytest.mark.parametrize(
    "script",
    [
        "repeat 9000 { push a push b mark m pop pop } push '' pop push open",
        "start a start b start c thread { stop 2 start d } stop 1 start e stop 4 stop 3",
        "push a fork { push b pop } thread { push c } exec push d pop",
        "push all repeat 30000 { push @new pop } pop",
        "push 'a,\"b\"' pop push 'two\nlines' pop push '=1' pop push '\udcff\udcfe' pop",
        "sleep 0",
    ],
    ids=["nested", "spans", "processes", "many names", "odd names", "empty"],
)
def test_counts_and_durations_equal_the_summarys(furrow, script):
    trace = furrow.play(script)
    assert otf2.totals(export(trace)) == totals_of(trace.summary["ranges"])
    assert otf2.totals("out", "mark") == totals_of(trace.summary["marks"])


def test_filters_apply(furrow):
    trace = furrow.play("push a push b pop start c pop thread { stop 1 push d pop }")
    rows = trace.summarize("--exclude=a")["ranges"]
    assert otf2.totals(export(trace, "--exclude=a")) == totals_of(rows) != {}
    other = f"--thread={trace.select(name='d')[0]['tid']}"
    assert otf2.totals(export(trace, other)) == totals_of(trace.summarize(other)["ranges"]) != {}


def test_crossing_ranges_go_on_further_locations_and_constructs_have_roles(furrow, build):
    trace = furrow.record(build("crossing.c", "-fopenmp", *build.roctx))
    assert otf2.totals(export(trace)) == totals_of(trace.summary["ranges"])
    regions = {region.name.partition(" @")[0]: region for region in otf2.regions("out").values()}
    parallel = regions["parallel"]
    assert (parallel.role, parallel.paradigm, parallel.file) == ("PARALLEL", "OpenMP", "crossing.c")
    assert f"crossing.c:{parallel.line})" in parallel.name
    assert (regions["critical wait"].role, regions["across"].paradigm) == ("CRITICAL", "USER")


def test_device_work_is_on_accelerator_streams_with_its_arguments(furrow, build):
    flags = "-std=c++20", "-pthread", f"-I{TESTS.parent}/src", *build.roctx
    trace = furrow.record(build("made_up_device.cpp", *flags), status=-9)
    assert otf2.totals(export(trace)) == totals_of(trace.summary["ranges"])
    visits = otf2.visits("out")
    (kernel,) = (visit for visit in visits if visit.region.symbol == "_Z4axpyPfi.kd")
    assert {"correlation": "1", "grid.x": "8", "range": "solve"}.items() <= kernel.args.items()
    location = rf'^LOCATION +{kernel.location}  Name: "left: queue 1, compute".*ACCELERATOR_STREAM'
    assert re.search(location, otf2.printed("out", "-G", "--silent"), re.M)
    calls = [visit.args for visit in visits if visit.region.domain == "hip"]
    assert [(args["shift"], args["result"]) for args in calls[1:3]] == [("-2", "0"), ("-2", "-7")]
    assert {v.region.name for v in visits if "unfinished" in v.args} == {"stuck", "behind"}
    roles = {visit.region.name: visit.region.role for visit in visits}
    assert (roles["allocate"], roles["free"]) == ("ALLOCATE", "DEALLOCATE")


def test_counters_are_metrics(furrow, build):
    trace = furrow.record(build("dialects/nvtx.c", *vendors.nvtx()), "domains", "counters")
    samples = re.findall(
        r'^METRIC .*\("(.*)" <\d+>; \w+; (.*)\)', otf2.printed(export(trace)), re.M
    )
    expected = [(line["name"], float(line["args"]["value"])) for line in trace.select("counter")]
    assert [(name, float(value)) for name, value in samples] == expected != []
    assert otf2.totals("out") == totals_of(trace.summary["ranges"])


def test_many_busy_threads_need_few_descriptors(furrow):
    trace = furrow.play("repeat 24 { thread { repeat 24000 { push a pop } } }")
    export(trace, preexec_fn=limit(resource.RLIMIT_NOFILE, 16))
    last = otf2.printed("out", "--location=23")
    assert last.count("\nENTER") == last.count("\nLEAVE") >= 24000


@pytest.mark.parametrize("how", ["thread", "fork"])
def test_short_lives_take_turns_on_few_locations(furrow, how):
    trace = furrow.play(f"push all repeat 1000 {{ {how} {{ push a push b pop pop }} }} pop")
    assert otf2.totals(export(trace)) == totals_of(trace.summary["ranges"])
    assert len(list(Path("out/traces").iterdir())) < 40
    origins = {
        visit.args["recorded on"] for visit in otf2.visits("out") if visit.region.name == "a"
    }
    assert origins == {f"play {line['tid']}" for line in trace.select(name="a")}


@pytest.mark.parametrize(
    ("ranges", "room"), [(1, 100), (10_000, 20_000), (300_000, 1 << 20), (800_000, 5 << 20)]
)
def test_a_full_disk_leaves_the_earlier_export(furrow, ranges, room):
    earlier = otf2.totals(export(furrow.play("push earlier pop")))
    furrow.play(f"repeat {ranges} {{ push a pop }}")
    full = limit(resource.RLIMIT_FSIZE, room)
    done = furrow("export", "trace", "--to=otf2", "-o", "out", status=1, preexec_fn=full)
    assert "cannot write out: File too large" in done.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["out", "trace"]
    assert otf2.totals("out") == earlier


def test_only_an_export_is_replaced(furrow):
    trace = furrow.play("push a pop")
    export(trace)
    export(trace)
    Path("out/notes.txt").write_text("mine")
    export(trace, status=1)
    assert Path("out/notes.txt").read_text() == "mine"
