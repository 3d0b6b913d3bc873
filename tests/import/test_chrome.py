"""Chrome's trace JSON, as PyTorch and others write it, and as it comes after a crash."""

import gzip
import json
import random
from decimal import Decimal
from pathlib import Path

import pytest

import kineto
import vendors
from harness import PROGRAMS, need, run
from kineto import host, one_step, work


def opened(furrow, content):
    Path("t.json").write_bytes(content if isinstance(content, bytes) else content.encode())
    return furrow.open("t.json")


def of_events(furrow, events, **heading):
    return furrow.open(kineto.write("t.json", events, **heading))


def totals(trace):
    return {row["name"]: (row["count"], row["total_ns"]) for row in trace.summary["ranges"]}


def said(trace, key):
    return {n["message"]: n["count"] for n in trace.summary["notices"] if n["key"] == key}


def test_work_is_joined_to_its_launch_and_operator(furrow):
    trace = of_events(furrow, one_step())
    assert trace.outline(tid=kineto.PID) == [
        *("ProfilerStep", ".forward", "..aten::linear", "...aten::addmm", "....cudaLaunchKernel"),
        ".cudaMemcpyAsync",
    ]
    (kernel,) = trace.select(domain="kernel")
    assert kernel["end_ns"] - kernel["start_ns"] == 50_125
    wanted = {"range": "forward", "operator": "aten::addmm", "outer_operator": "aten::linear"}
    assert kernel["args"].items() >= {**wanted, "thread": kineto.PID, "grid.x": 1024}.items()
    (copy,) = trace.select(domain="copy")
    assert (copy["name"], copy["args"]["bytes"]) == ("device to host", 4)
    assert "operator" not in copy["args"]
    assert trace.select(name="aten::linear")[0]["args"]["shapes"] == "[[2,3],[]]"
    assert trace.summary["duration_ns"] == 100_000 and trace.summary["complete"]


def test_the_order_of_events_does_not_matter(furrow):
    events = one_step()
    for at in range(20):
        for phase, ts in (("B", 200 + at), ("E", 300 - at)):
            events.append({"ph": phase, "name": f"n{at}", "pid": kineto.PID, "tid": 9, "ts": ts})
    in_order = of_events(furrow, events).select()
    assert len(in_order) == 28
    for seed in range(3):
        random.Random(seed).shuffle(events)
        assert of_events(furrow, events).select() == in_order


def test_a_graph_and_a_late_clock_and_a_call_on_another_thread(furrow):
    events = [
        host("cpu_op", "aten::mm", 1000, 10, External_id=5),
        host("cuda_runtime", "hipGraphLaunch", 1002, 2, tid=-77, External_id=5, correlation=9),
        *(work(f"k{at}", 1 + at, 1, 9, stream=0) for at in range(3)),
        work("earlier", 0, 1, 8, stream=0),
    ]
    trace = of_events(furrow, events)
    operators = {k["name"]: k["args"].get("operator") for k in trace.select(domain="kernel")}
    assert operators == {"earlier": None, "k0": "aten::mm", "k1": "aten::mm", "k2": "aten::mm"}
    assert [line["name"] for line in trace.select(domain="hip")] == ["hipGraphLaunch"]
    assert trace.notices["import_mended"] == 1


def test_a_wait_between_streams_goes_to_the_next_work(furrow):
    wait = work("Stream Wait Event", 3, 1, 2, "cuda_sync", 24)
    wait["args"]["wait_on_stream"] = 20
    events = [work(f"k{at}", 10 * at, 5, at, stream=24) for at in (1, 3, 4)]
    kernels = of_events(furrow, [*events, wait]).select(domain="kernel")
    assert [kernel["args"].get("awaits_queue") for kernel in kernels] == [None, "20", None]


def test_a_symbol_that_stands_for_terabytes(furrow):
    """Each parameter is a pair of the one before."""
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    symbol = "_Z1f1PIiiE" + "".join(f"S_IS{digit}_S{digit}_E" for digit in digits)
    trace = of_events(furrow, [work(symbol, 0, 1, 1), work("_Z4axpyPfi.kd", 2, 1, 2)])
    huge, plain = trace.select()
    assert huge["name"].startswith("f(P<int, int>, P<P<") and len(huge["name"]) < 70_000
    assert (plain["name"], plain["args"]["symbol"]) == ("axpy(float*, int)", "_Z4axpyPfi.kd")


def test_times_since_1970_keep_their_nanoseconds(furrow):
    event = '{"ph":"X","name":"%s","pid":1,"tid":1,"ts":%s,"dur":%s}'
    events = [
        event % ("a", "1712195495523657.967", "0.001"),
        event % ("b", "1.7121954955237e15", 2),
    ]
    first, second = opened(furrow, f"[{','.join(events)}]").select()
    assert (first["start_ns"], first["end_ns"]) == (1712195495523657967, 1712195495523657968)
    assert (second["start_ns"], second["end_ns"]) == (1712195495523700000, 1712195495523702000)


def test_work_that_was_not_timed_costs_only_itself(furrow):
    events = [{**event, "ts": event["ts"] + 1_700_000_000_000_000} for event in one_step()]
    trace = of_events(furrow, [work("untimed", 0, 0, 8), work("lost", 5, 1, 9), *events])
    assert (len(trace.counts), trace.summary["dropped"]) == (8, 2)
    assert trace.summary["duration_ns"] == 100_000


def test_pythons_calls_may_cross_annotations(furrow):
    events = [
        host("python_function", "torch/autograd/profiler.py(7): __enter__", 0, 10),
        host("user_annotation", "forward", 5, 20),
        host("python_function", "<built-in method mm of type object at 0x7f01>", 11, 2),
        host("python_function", "<built-in method mm of type object at 0x7f02>", 14, 2),
    ]
    trace = of_events(furrow, events)
    assert totals(trace) == {
        "__enter__ (torch/autograd/profiler.py:7)": (1, 10_000),
        "forward": (1, 20_000),
        "<built-in method mm of type object>": (2, 4_000),
    }
    assert "import_mended" not in trace.notices


def test_ranges_that_do_not_nest_keep_their_times(furrow):
    events = [
        host("cpu_op", "a::a", 0, 10),
        host("cpu_op", "a::b", 5, 6),
        host("cpu_op", "a::c", 7, -1),
    ]
    trace = of_events(furrow, events)
    assert totals(trace) == {"a::a": (1, 10_000), "a::b": (1, 6_000), "a::c": (1, 0)}
    assert list(said(trace, "import_mended").values()) == [1, 1]


def test_events_of_other_writers(furrow):
    at = {"pid": "GPU", "tid": "stream 1", "cat": "c"}
    events = [
        {"ph": "b", "name": "load", "id": "0x1", "ts": 1, **at},
        {"ph": "b", "name": "load", "id": "0x2", "ts": 2, **at},
        {"ph": "e", "name": "load", "id": "0x1", "ts": 4, **at, "tid": 140737353971520},
        {"ph": "E", "ts": 2, **at},
        {"ph": "i", "name": "tick", "ts": 5, **at, "args": {"n": -3, "x": 0.5}},
        {"ph": "C", "name": "heap", "ts": 9, **at, "args": {"used": 7, "free": "8"}},
        {"ph": "O", "name": "snapshot", "ts": 9, **at},
    ]
    trace = opened(furrow, json.dumps(events))
    assert totals(trace) == {"load": (2, 8_000)} and trace.summary["unfinished"] == 1
    assert trace.select("mark")[0]["args"] == {"category": "c", "n": -3, "x": 0.5}
    counters = {row["name"]: row["value"]["last"] for row in trace.summary["counters"]}
    assert counters == {"heap: used": 7, "heap: free": 8}
    assert sum(said(trace, "import_left_out").values()) == 2


def test_nothing_of_the_machine_comes_along(furrow):
    token = "hf_" + "Zq" * 17
    events = [
        host("cpu_op", "aten::mm", 0, 5, Concrete_Inputs=[token], env=token),
        {"ph": "X", "name": "a", "pid": 1, "tid": 1, "ts": 1, "dur": 1, "args": {"HF": token}},
        {"ph": "M", "name": "environment", "pid": 1, "args": {"name": token}},
    ]
    kineto.write("t.json", events, env={"HF": token}, otherData={"argv": token}, traceName=token)
    furrow("import", "t.json", "-o", "trace")
    assert len(furrow.open().select()) == 2
    for format_ in ("jsonl", "json"):
        assert token not in furrow("export", "trace", "--to", format_, "-o", "-").stdout


CLEAN = kineto.text_of(one_step())
SAME = {
    "gzip": gzip.compress(CLEAN.encode()),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "CRLF and tabs": CLEAN.replace("\n", "\r\n").replace("  ", "\t"),
    "no closing brackets": CLEAN[: CLEAN.rindex("]")],
    "a last comma": CLEAN[: CLEAN.rindex("]")] + ",",
    "a bare list": json.dumps(one_step())[:-1] + ",\n",
    "an empty last event": json.dumps([*one_step(), {}]),
    "a tail of zeros": CLEAN + "\0" * 5000,
    "no commas": CLEAN.replace("},\n  {", "}\n  {"),
    "a brace too many": CLEAN.replace("},\n  {", "}},\n  {", 1),
    "joined files": json.dumps(one_step()[:3]) + "\nsaved.\n" + kineto.text_of(one_step()[3:]),
    "a bare quote before the events": CLEAN.replace("{", '{"note": ["5" disk"], "b": "a"b",', 1),
    "NaN, and no value": CLEAN.replace('"args": {\n', '"args": {"a": -nan, "b": , "c": inf,\n'),
    "numbers in quotes": json.dumps([{**e, "ts": str(e["ts"])} for e in one_step()]),
    "a large heading": kineto.text_of(one_step(), deviceProperties=[], log='"]}\\' * 3_000_000),
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_it_comes_gives_the_clean_files_result(furrow, form):
    trace = opened(furrow, SAME[form])
    lines = trace.select()
    assert trace.summary["complete"] and trace.summary["dropped"] == 0
    assert lines == opened(furrow, CLEAN).select()


@pytest.mark.parametrize(
    ("written", "name"),
    [
        (b"a\x01\nb", "a\x01\nb"),
        (b"a\\u0000b", "a\\x00b"),
        (b'f("a", "b")', 'f("a", "b")'),
        (b"C:\\data\\x", "C:\\data\\x"),
        (b"caf\xe9", "caf\\xe9"),
        (b"\\u00e9\\ud83d\\ude00\\ud83d", "\u00e9\U0001f600\\ud83d"),
    ],
)
def test_odd_names(furrow, written, name):
    trace = opened(furrow, CLEAN.encode().replace(b"forward", written))
    assert len(trace.select()) == 8 and trace.counts[name] == 1
    assert trace.select(domain="kernel")[0]["args"]["range"] == name


@pytest.mark.parametrize("pack", [bytes, lambda data: gzip.compress(data, 0)])
def test_a_file_that_is_cut_inside_an_event(furrow, pack):
    whole = pack(CLEAN.encode())
    trace = opened(furrow, whole[: whole.index(b"sgemm")])
    assert len(trace.select()) == 5
    assert not trace.summary["complete"] and trace.notices["import_cut_short"] == 1


def test_an_event_that_makes_no_sense_costs_only_itself(furrow):
    trace = opened(furrow, CLEAN.replace('"name": "aten::addmm"', '"name" [{"a" 1} "'))
    assert trace.summary["dropped"] == 1
    assert len(trace.counts) == 7 and "aten::addmm" not in trace.counts
    trace = opened(furrow, json.dumps(one_step()).replace("forward", 'cfg {"a":{"c":"b"}}'))
    assert len(trace.counts) == 7 and trace.summary["dropped"] and trace.summary["complete"]
    trace = opened(furrow, CLEAN.replace("},\n  {", "}],\n  {", 1))
    assert trace.summary["dropped"] == 7
    trace = opened(furrow, CLEAN.replace('"ts": 12', '"ts": 1e30').replace('"ts": 70', '"t": 1'))
    assert trace.summary["dropped"] == 2


@pytest.mark.parametrize(
    ("start", "again", "times", "cause"),
    [
        ('[{"ph": "X", "args": ', "[", 100_000, "nests over 200 deep"),
        ('{"traceEvents": [], "x": ', "[", 100_000, "nests over 200 deep"),
        ('[{"ph": "X", "name": "', "a", 40_000_000, "takes over 16"),
        ('[{"ph": "X", "args": [', "0,", 2_000_000, "over 1,048,576 values"),
        ('{"traceEvents": []}', "", 0, "no events"),
    ],
)
def test_refusals(furrow, start, again, times, cause):
    Path("t.json").write_text(start + again * times)
    error = furrow("import", "t.json", "-o", "trace", status=1).stderr
    assert "cannot import t.json" in error and cause in error
    assert [path.name for path in Path().iterdir()] == ["t.json"]


def test_clangs_time_trace(furrow):
    run(need("clang-19"), "-ftime-trace", "-c", PROGRAMS / "no_perf_events.c", "-o", "a.o")
    events = json.loads(Path("a.json").read_text())["traceEvents"]
    whole = next(event for event in events if event["name"] == "ExecuteCompiler")
    trace = furrow.open("a.json")
    assert totals(trace)["ExecuteCompiler"] == (1, 1000 * whole["dur"])
    assert sum(trace.counts.values()) == sum(event["ph"] in "Xb" for event in events)


def test_real_pytorch_agrees_with_its_own_table(furrow):
    python = vendors.installed("pytorch", "bin/python")
    table = json.loads(run(python, PROGRAMS / "pytorch/profiled.py", "t.json.gz").stdout)
    trace = furrow.open("t.json.gz")
    found = {}
    for line in trace.select(domain="torch"):
        count, ns = found.get(line["name"], (0, 0))
        found[line["name"]] = count + 1, ns + line["end_ns"] - line["start_ns"]
    assert len(table) > 30 and {"ProfilerStep", "aten::addmm", "AddmmBackward0"} <= set(table)
    assert found == {
        name: (row["count"], pytest.approx(row["ns"], abs=1)) for name, row in table.items()
    }
    assert [line["args"]["step"] for line in trace.select(name="ProfilerStep")] == [2, 3, 4]
    assert [row["name"] for row in trace.summary["counters"]] == ["host memory"]
    assert any(line["name"].startswith("train (") for line in trace.select(domain="python"))


REAL = {
    "h100-bert": (60, 307_197),
    "h100-qwen": (1_465, 45_432_698),
    "vllm-graph": (425, 10_674_517),
    "mi300-resnet-rccl": (2_995, 97_255_826),
    "mi250-toy": (14, 110_881),
    "a100-simple-add": (79, 10_728_000),
    "a100-event-sync": (3, 369_000),
    "v100-steps": (4_350, 468_153_602),
    "thinned-rank-0": (1_154, 606_519_000),
    "thinned-rank-1": (1_104, 651_026_000),
}


@pytest.mark.parametrize("name", REAL)
def test_traces_of_real_gpus(furrow, real_traces, name):
    path = real_traces / f"kineto/{name}.json.gz"
    trace = furrow.open(path)
    kernels = trace.select(domain="kernel")
    assert (len(kernels), sum(k["end_ns"] - k["start_ns"] for k in kernels)) == REAL[name]

    whole = json.loads(gzip.decompress(path.read_bytes()), parse_float=Decimal)
    events, base_ns = whole["traceEvents"], whole.get("baseTimeNanoseconds", 0)
    wanted = [e for e in events if e.get("cat") == "kernel"]
    assert {k["start_ns"] for k in kernels} == {base_ns + 1000 * e["ts"] for e in wanted}
    # PyTorch's own way from a launch to its operator, which old files lack.
    operators = {
        e["args"].get("External id"): e["name"] for e in events if e.get("cat") == "cpu_op"
    }
    launches = [e["args"] for e in events if e.get("cat") in ("cuda_runtime", "cuda_driver")]
    theirs = {args["correlation"]: operators.get(args.get("External id")) for args in launches}
    for kernel in kernels if base_ns else []:
        assert kernel["args"].get("operator") == theirs.get(kernel["correlation"])
