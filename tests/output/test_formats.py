"""One trace with every domain, through every format, read back by others' readers."""

import csv
import json
import re
import resource
import shlex
import signal
import sqlite3
import subprocess
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest

import cuda_setup
import readers_otf2
import readers_parquet
import vendors
from every_call import RCCL, Programs, symbols
from harness import environment, wait_until
from mpi import OPEN_MPI
from readers_perfetto import decode
from torch_runs import Run

FORMATS = ["perfetto", "jsonl", "csv", "json", "folded", "sqlite", "otf2", "parquet"]
SAMPLE_FORMATS = ["folded-cpu", "folded-off-cpu", "pprof"]  # in test_sample_exports.py
NAMES = ['a,b "c"', "two\nlines\r", "=1+1", "semi;colon", "'); drop table x; --", "\u65e5\u672c"]


def add_up(ranges):
    """From a key and a duration for each, to {key: (count, total_ns)}."""
    counts, times = Counter(), Counter()
    for key, ns in ranges:
        counts[key] += 1
        times[key] += ns
    return {key: (counts[key], times[key]) for key in counts}


def read_jsonl(path):
    lines = map(json.loads, path.read_bytes().decode().split("\n")[:-1])
    return add_up(
        ((x["domain"], x["name"]), x["end_ns"] - x["start_ns"])
        for x in lines
        if x["type"] == "range"
    )


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, strict=True) if row["type"] == "range"]
    assert all(isinstance(json.loads(row["args"] or "{}"), dict) for row in rows)
    assert not any(row["name"].startswith("=") for row in rows)
    return add_up(
        ((row["domain"], re.sub("^'=", "=", row["name"])), int(row["duration_ns"])) for row in rows
    )


def read_chrome(path):
    events = json.loads(path.read_bytes(), parse_float=Decimal)["traceEvents"]
    ends = {event["id"]: event["ts"] for event in events if event["ph"] == "e"}
    return add_up(
        ((e["cat"], e["name"]), 1000 * (e["dur"] if e["ph"] == "X" else ends[e["id"]] - e["ts"]))
        for e in events
        if e["ph"] in "Xb"
    )


def check_sqlite(path, expected):
    """rocpd has names of its own for domains, copies and allocations."""
    database = sqlite3.connect(path)
    found = []
    for view, name in {
        "regions": "name",
        "kernels": "name",
        "memory_copies": "name",
        "memory_allocations": "null",
    }.items():
        found += database.execute(f"SELECT {name}, end - start FROM {view}")
    wanted = {}
    for (domain, name), sums in expected.items():
        key = {"alloc": None, "copy": "MEMORY_COPY_" + name.upper().replace(" ", "_")}.get(
            domain, name
        )
        wanted[key] = tuple(map(sum, zip(wanted.get(key, (0, 0)), sums, strict=True)))
    assert add_up(found) == wanted


def check_folded(path, rows):
    stacks = [line.rpartition(" ") for line in path.read_bytes().decode().split("\n")[:-1]]
    assert sum(int(ns) for _, _, ns in stacks) == sum(row["self_ns"] for row in rows)
    paths = [stack for stack, _, _ in stacks]
    assert {"roctx;nvtx", "step;hipDeviceSynchronize", "open;semi\\x3bcolon", "open;=1+1"} <= set(
        paths
    )


@pytest.fixture
def everything(furrow, build, build_tree, bed, pocl):
    native = [f"-I{build_tree}/include", "-DFURROW_USE_NATIVE=1"]
    flags = ["-fopenmp", *native, *vendors.nvtx(), *vendors.itt(), *build.roctx]
    stand_ins = Programs(build)
    Path("calls").write_text(f"open {stand_ins.runtime(RCCL)} direct {symbols('rccl')[0]}\n")
    odd = [word for name in [*NAMES, "\udcff"] for word in ("push", name, "pop")]
    commands = [
        [build("dialects/mixed.c", *flags)],
        [bed.hip_program, "work", "2"],
        ["env", *map("=".join, pocl.env().items()), pocl.program, "copies", "out_of_order"],
        [*OPEN_MPI.alone(), OPEN_MPI.compile(build, "mpi/hello.c")],
        [stand_ins.caller],
        [cuda_setup.program(build_tree), "work", "2"],
        [build("cuda/nccl.c", *vendors.nvtx())],
        [build.play, *shlex.split("start a start b stop 1 mark m push open"), *odd],
        [build("crossing.c", "-fopenmp", *build.roctx)],
    ]
    script = " && ".join(shlex.join(map(str, command)) + " <calls" for command in commands)
    return furrow.record("sh", "-c", script, env=bed.env())


def test_every_format_has_the_same_counts_and_times(furrow, everything, schema):
    rows = everything.summary["ranges"]
    expected = {(row["domain"], row["name"]): (row["count"], row["total_ns"]) for row in rows}
    assert len(expected) == len(rows) > 0
    # These two lie inside themselves, which the summary counts once and an export at each depth.
    for name in ("roctx", "nvtx"):
        sql = f"SELECT sum(duration_ns) FROM ranges WHERE name = '{name}'"
        every_depth_ns = int(furrow("query", "trace", sql, "--format=csv").stdout.split()[-1])
        count, once_ns = expected[name, name]
        assert every_depth_ns > once_ns
        expected[name, name] = count, every_depth_ns
    domains = re.search(r"--trace LIST:\{(.*?)\}", furrow("record", "--help").stdout)[1].split(",")
    assert {domain for domain, _ in expected} >= set(domains) - {"torch"}  # slow to load
    assert {name for _, name in expected} >= {*NAMES, "\\xff"}
    offered = re.search(r"--to TEXT:\{(.*?)\}", furrow("export", "--help").stdout)[1].split(",")
    assert sorted(offered) == sorted(FORMATS + SAMPLE_FORMATS)

    def exported(name):
        furrow("export", "trace", "--to", name, "-o", f"out.{name}")
        return Path(f"out.{name}")

    assert read_jsonl(exported("jsonl")) == expected
    assert read_csv(exported("csv")) == expected
    assert read_chrome(exported("json")) == expected
    assert readers_otf2.totals(exported("otf2")) == expected
    assert readers_parquet.totals(exported("parquet")) == expected
    check_sqlite(exported("sqlite"), expected)
    check_folded(exported("folded"), rows)
    slices, *_ = decode(schema, everything)
    found = add_up(((each.domain, each.name), each.ns) for each in slices)
    assert {key: found[key] for key in expected} == expected


def test_exports_come_back_with_the_same_summary(furrow, everything):
    for name in ("json", "sqlite", "otf2"):
        furrow("export", "trace", "--to", name, "-o", name)
        back = furrow.open(name).summary
        for part in ("ranges", "marks", "counters", "unfinished", "duration_ns"):
            assert back[part] == everything.summary[part], (name, part)


def check_exports_of_import(furrow, schema, path):
    """rocpd and OTF2 have their own tests of imported traces."""
    furrow("import", path, "-o", "trace")
    trace = furrow.open()
    sql = "SELECT domain, name, count(*) AS n, sum(duration_ns) AS ns FROM ranges GROUP BY 1, 2"
    rows = json.loads(furrow("query", "trace", sql, "--format=json").stdout)["rows"]
    expected = {(row["domain"], row["name"]): (row["n"], row["ns"]) for row in rows}
    assert {key: n for key, (n, _) in expected.items()} == {
        (row["domain"], row["name"]): row["count"] for row in trace.summary["ranges"]
    }

    def exported(name):
        furrow("export", "trace", "--to", name, "-o", f"out.{name}")
        return Path(f"out.{name}")

    assert read_jsonl(exported("jsonl")) == expected
    assert read_csv(exported("csv")) == expected
    assert read_chrome(exported("json")) == expected
    assert readers_parquet.totals(exported("parquet")) == expected
    slices, *_ = decode(schema, trace)
    assert add_up(((each.domain, each.name), each.ns) for each in slices) == expected
    folded_ns = (int(line.split()[-1]) for line in exported("folded").read_text().splitlines())
    assert sum(folded_ns) == sum(row["self_ns"] for row in trace.summary["ranges"])


def test_an_imported_trace_has_the_same_counts_and_times(furrow, schema):
    """It has Unix times, a queue 0, ranges that cross, and one rank of many."""
    run = Run().steps(2)
    run.add("python_function", "train.py(30): across", 1030, 1075)
    run.add("user_annotation", "not nested", 1100, 1310)
    path = run.write("run.json", distributedInfo={"rank": 77, "world_size": 128})
    check_exports_of_import(furrow, schema, path)


@pytest.mark.parametrize("name", ["h100-bert", "a100-event-sync", "mi250-toy", "thinned-rank-1"])
def test_so_has_a_real_one(furrow, schema, real_traces, name):
    check_exports_of_import(furrow, schema, real_traces / f"kineto/{name}.json.gz")


@pytest.mark.parametrize("name", FORMATS[:5])
def test_a_full_disk_leaves_the_earlier_file(furrow, name):
    furrow.play("repeat 3000 { push @new pop }")
    Path("out").write_text("earlier")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    done = furrow("export", "trace", "--to", name, "-o", "out", preexec_fn=limit, status=1)
    assert "cannot write out: File too large" in done.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["out", "trace"]
    assert Path("out").read_text() == "earlier"


@pytest.mark.parametrize("name", ["csv", "otf2"])
def test_an_interrupted_export_leaves_nothing(furrow, name):
    furrow.play("repeat 3000000 { push a pop }")
    command = [furrow.command, "export", "trace", "--to", name, "-o", "out"]
    with subprocess.Popen(command, env=environment()) as export:
        wait_until(lambda: list(Path().glob("out*")))
        export.terminate()
    if export.returncode == 0:
        pytest.skip("the export was over before the signal came")
    assert export.returncode == -signal.SIGTERM
    assert [path.name for path in Path().iterdir()] == ["trace"]


def test_an_empty_trace_gives_readable_files(furrow):
    furrow.record("true")
    for name, read in {"jsonl": read_jsonl, "csv": read_csv, "json": read_chrome}.items():
        furrow("export", "trace", "--to", name, "-o", "out")
        assert read(Path("out")) == {}


def test_chromes_counters_and_flows(furrow, build):
    furrow.record(build.made_up_device, status=-9)
    events = json.loads(furrow("export", "trace", "--to=json", "-o", "-").stdout)["traceEvents"]
    assert [event["args"]["value"] for event in events if event["ph"] == "C"] == [100, 120, 20]
    bound = {event["name"]: event for event in events if event.get("bind_id") == 1}
    assert bound["launch"]["flow_out"] and bound["axpy(float*, int)"]["flow_in"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("sumary t", "summary"),
        ("summary t --formt=json", "--format"),
        ("export t --to pefretto -o out", "perfetto"),
        ("record --quite -- true", "--quiet"),
        ("record --trace roctx,opemnp -- true", "openmp"),
    ],
)
def test_a_mistyped_word_gets_the_nearest_one(furrow, typed, meant):
    assert f"(did you mean {meant}?)" in furrow(*typed.split(), status=2).stderr
