"""The Parquet export, read back by DuckDB."""

import json
import resource
import shutil
from pathlib import Path

import pytest

import readers_parquet as parquet
import vendors
from harness import TESTS, Furrow, Trace, missing, run

ENCODER = "lib/furrow/parquet/furrow-parquet"


@pytest.fixture
def export(build_tree):
    if not (build_tree / ENCODER).exists():
        missing("Apache Arrow")

    def write(trace, *options, **how):
        trace.furrow("export", trace.path, "--to=parquet", "-o", "out", *options, **how)
        return "out"

    return write


def totals_of(summary):
    return {(r["domain"], r["name"]): (r["count"], r["total_ns"]) for r in summary["ranges"]}


def as_line(row):
    """What JSON Lines would say of the same event."""
    assert row.pop("duration_ns") == row["end_ns"] - row["start_ns"] >= row.pop("self_ns")
    assert row.pop("rank") == 0
    del row["thread"]
    row["args"] = row["args"] and json.loads(row["args"])
    return {key: value for key, value in row.items() if value is not None and value is not False}


@pytest.mark.parametrize("source", ["spans", "odd names", "device", "nvtx"])
def test_every_field_equals_that_of_json_lines(furrow, build, export, source):
    if source == "spans":
        trace = furrow.play("start a start b thread { stop 1 mark m } push c fork { push d pop }")
    elif source == "odd names":
        trace = furrow.play("push 'a,\"b\"' push 'two\nlines' push '=1' push '\udcff' push '' pop")
    elif source == "device":
        flags = "-std=c++20", "-pthread", f"-I{TESTS.parent}/src", *build.roctx
        trace = furrow.record(build("made_up_device.cpp", *flags), status=-9)
    else:
        program = build("dialects/nvtx.c", *vendors.nvtx())
        trace = furrow.record(program, "domains", "styles", "payloads", "counters")
    expected = [line for line in trace.lines if line["type"] != "thread"]
    assert list(map(as_line, parquet.query(export(trace), "FROM events"))) == expected != []


def test_totals_equal_the_summarys_across_row_groups(furrow, export):
    busy = "repeat 20 { start s push @new repeat 9000 { push a pop } pop }"
    trace = furrow.play(f"push all {busy} thread {{ name-thread helper {busy} }}")
    # The twenty spans overlap, which the summary counts once.
    spans = [each["end_ns"] - each["start_ns"] for each in trace.select(name="s")]
    overlapping = {("roctx", "s"): (40, sum(spans))}
    assert parquet.totals(export(trace)) == totals_of(trace.summary) | overlapping
    selves = parquet.query("out", "SELECT name, sum(self_ns)::BIGINT AS ns FROM events GROUP BY 1")
    assert {r["name"]: r["ns"] for r in selves} == {
        r["name"]: r["self_ns"] for r in trace.summary["ranges"]
    } | {"s": sum(spans)}
    assert parquet.query("out", "FROM events WHERE thread = 'helper' LIMIT 1")
    chunks = parquet.query("out", "FROM parquet_metadata('out/*/*') WHERE path_in_schema = 'name'")
    assert len(chunks) > 1
    assert all("RLE_DICTIONARY" in chunk["encodings"] for chunk in chunks)
    rest = totals_of(trace.summarize("--exclude=a")) | overlapping
    assert parquet.totals(export(trace, "--exclude=a")) == rest


def test_a_long_trace_goes_on_in_further_files(furrow, export):
    trace = furrow.play("repeat 11000000 { push a pop }")
    assert parquet.totals(export(trace)) == totals_of(trace.summary)
    assert len(list(Path("out/rank=0").iterdir())) > 1


def test_an_empty_trace_is_an_empty_table_with_typed_columns(furrow, export):
    assert parquet.query(export(furrow.play("sleep 0")), "FROM events") == []
    columns = parquet.query("out", "FROM (DESCRIBE events)")
    types = {column["column_name"]: column["column_type"] for column in columns}
    assert (types["name"], types["start_ns"], types["unfinished"]) == (
        "VARCHAR",
        "BIGINT",
        "BOOLEAN",
    )


@pytest.mark.parametrize(("ranges", "room"), [(1, 100), (600_000, 20_000)])
def test_a_full_disk_leaves_the_earlier_export(furrow, export, ranges, room):
    earlier = parquet.totals(export(furrow.play("push earlier pop")))
    furrow.play(f"repeat {ranges} {{ push a pop }}")

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    done = furrow("export", "trace", "--to=parquet", "-o", "out", status=1, preexec_fn=fill)
    assert done.stderr == "furrow: cannot write out: File too large\n"
    assert sorted(path.name for path in Path().iterdir()) == ["out", "trace"]
    assert parquet.totals("out") == earlier


def test_only_an_export_is_replaced(furrow, export):
    trace = furrow.play("push a pop")
    export(trace)
    Path("out/rank=0/mine.parquet").write_text("mine")
    export(trace, status=1)
    assert Path("out/rank=0/mine.parquet").read_text() == "mine"


def test_a_moved_install_needs_no_other_arrow(furrow, build, build_tree, export):
    run("cmake", "--install", build_tree, "--prefix", Path("first").absolute())
    prefix = Path("first").rename("moved here").absolute()
    trace = Trace(Furrow(prefix, build), furrow.play("push a pop").path)
    assert parquet.totals(export(trace)) == totals_of(trace.summary)
    libraries = run("ldd", prefix / ENCODER).stdout
    assert f"=> {prefix}/lib/furrow/parquet/arrow/libparquet" in libraries
    assert ".tools" not in libraries
    assert str(build_tree) not in libraries


def test_without_arrow_it_says_how_to_get_it(furrow, build):
    trace = furrow.play("push a pop")
    Path("bare/bin").mkdir(parents=True)
    shutil.copy(furrow.command, "bare/bin")
    bare = Furrow(Path("bare"), build)
    done = bare("export", trace.path, "--to=parquet", "-o", "out", status=1)
    assert "scripts/setup build" in done.stderr
    assert not list(Path().glob("out*"))
    assert "note  parquet" in bare("doctor", status=None).stdout
