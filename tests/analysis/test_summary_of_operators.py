"""`summary` and `query` on traces of PyTorch's profiler."""

import csv
import gzip
import json
import re
from collections import Counter
from decimal import Decimal

import pytest

from torch_runs import ADD, COPY_US, Run

KINDS_US = {
    "convolution": 4000,
    "attention": 3500,
    "matrix product": 1000,
    "normalization": 900,
    "elementwise": 300,
    "copy": COPY_US,
}


def device_time(furrow, path, by):
    rows = furrow.open(path).summarize("--by", by)["device_time"]
    return {row.get(by): row["total_ns"] for row in rows}


def table_under(title, text):
    return text.split(f"\n{title}:\n")[1].split("\n\n")[0]


@pytest.mark.parametrize("by", ["operator", "kind"])
def test_every_format_has_the_device_time(furrow, by):
    run = Run().steps(3)
    path = run.write("run.json")
    wanted_us = run.device_us if by == "operator" else {k: 3 * us for k, us in KINDS_US.items()}
    wanted = {name: 1000 * us for name, us in wanted_us.items()}
    assert device_time(furrow, path, by) == wanted

    in_csv = Counter()
    text = furrow("summary", path, "--by", by, "--format=csv").stdout
    for row in csv.DictReader(text.splitlines()):
        in_csv[row[by]] += int(row["total_ns"])
    assert in_csv == wanted

    sql = f"SELECT {by} AS name, sum(duration_ns) AS ns FROM device_work GROUP BY 1"
    rows = json.loads(furrow("query", path, sql, "--format=json").stdout)["rows"]
    assert {row["name"]: row["ns"] for row in rows} == wanted

    text = furrow("summary", path, "--by", by).stdout
    assert re.search(rf"^40\.8 +12\.0 ms +3  {max(wanted, key=wanted.get)}$", text, re.M)
    assert "--by " + by in furrow("summary", path, "--by", by, "--functions", status=2).stderr


def test_a_query_has_the_operator_that_the_program_called(furrow):
    path = Run().steps(1).write("run.json")
    sql = "SELECT operator, outer_operator, range FROM device_work WHERE kind LIKE '%t' OR name = ?"
    found = furrow("query", path, sql.replace("?", f"'{ADD}'"), "--format=csv").stdout
    assert sorted(found.splitlines()[1:]) == [
        "aten::add_,aten::add_,ProfilerStep",
        "aten::addmm,aten::linear,ProfilerStep",
    ]
    assert "kind" not in furrow("query", path, "SELECT * FROM ranges LIMIT 0").stdout


def test_the_text_gives_kernels_operators_and_functions_a_table_each(furrow):
    path = Run().steps(3).write("run.json")
    text = furrow("summary", path).stdout
    assert text.splitlines()[1].startswith("Profiling ended after ")
    assert "aten::cudnn_convolution" in table_under("Device time by operator", text).split("\n")[1]
    assert "convolution" in table_under("Device time by kind", text).split("\n")[1]
    kernels = table_under("Kernels and copies", text)
    assert re.search(r"volta_sgemm_64x64_nt +\[operator aten::addmm\]$", kernels, re.M)
    assert "vectorized_elementwise_kernel" in kernels
    assert "cudaLaunchKernel" in table_under("Calls of runtimes", text)
    functions = table_under("Calls of functions", text)
    assert "load (train.py:12)" in functions
    assert "Left out: 1 function of threads that ran no operator" in functions
    assert "threading.py" not in text
    assert "shapes" not in text
    assert max(map(len, text.splitlines())) < 250 < len(ADD)

    assert "--top N shows more" in text
    assert "more" not in furrow("summary", path, "--top=100").stdout
    assert "wait (threading.py:359)" in furrow("summary", path, "--by=thread").stdout
    rows = {row["name"]: row for row in furrow.open(path).summary["ranges"]}
    assert {ADD, "wait (threading.py:359)"} <= set(rows)
    assert "[141,512]" in rows["aten::addmm"]["shapes"]


@pytest.mark.parametrize("name", ["h100-bert", "v100-steps", "mi250-toy"])
def test_real_operators_have_the_time_that_pytorch_gives_them(furrow, real_traces, name):
    """PyTorch joins work to its operator by an id, where Furrow goes by the nesting of calls."""
    path = real_traces / f"kineto/{name}.json.gz"
    events = json.loads(gzip.decompress(path.read_bytes()), parse_float=Decimal)["traceEvents"]
    operators = {e["args"]["External id"]: e["name"] for e in events if e.get("cat") == "cpu_op"}
    wanted = Counter()
    for event in events:
        if event.get("cat") in ("kernel", "gpu_memcpy", "gpu_memset"):
            wanted[operators.get(event["args"].get("External id"))] += 1000 * event["dur"]
    assert device_time(furrow, path, "operator") == wanted
