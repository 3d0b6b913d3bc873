"""Real PyTorch, with no change to the script."""

import json
import signal
from collections import Counter

import cuda_setup
import pytorch
from harness import run

DEVICE = "cuda" if cuda_setup.ON_HARDWARE else "cpu"


def test_counts_are_the_profilers_and_the_loss_is_the_untraced_one(furrow):
    command = pytorch.python(), pytorch.SCRIPTS / "train.py", DEVICE
    trace = furrow.record(*command)
    traced = json.loads(trace.recording.stdout)
    assert traced == json.loads(run(*command).stdout)

    ranges = trace.select(domain="torch")
    (whole,) = trace.select(name="profiled")
    inside = [line for line in ranges if whole["start_ns"] <= line["start_ns"] <= whole["end_ns"]]
    assert Counter(line["name"] for line in inside) == traced["counts"]
    assert len(traced["counts"]) > 80
    # The first run had no profiler.
    ops = Counter(line["op"] for line in ranges)
    assert (ops["loader"], ops["optimizer"]) == (8, 6) and ops["backward"] > 100
    assert trace.summary["complete"] and not trace.summary["misuse"]
    if DEVICE == "cuda":
        assert all("operator" in kernel["args"] for kernel in trace.select(domain="kernel"))
        assert "aten::addmm" in {k["args"]["operator"] for k in trace.select(domain="kernel")}


@cuda_setup.simulated_only
def test_odd_uses(furrow, build_tree):
    runtime = next(cuda_setup.simulation(build_tree).glob("libcudart.so*"))
    command = pytorch.python(), pytorch.SCRIPTS / "odd_uses.py", runtime
    env = {"LD_LIBRARY_PATH": str(runtime.parent)}
    trace = furrow.record(*command, flags=["--shapes"], status=-signal.SIGKILL, env=env)

    first, second, zeros = (trace.select(name=n)[-1] for n in ("first", "second", "aten::zeros"))
    assert first["end_ns"] < zeros["start_ns"] < zeros["end_ns"] < second["end_ns"]
    assert (
        trace.select(name="handed over")[0]["end_ns"] < trace.select(name="depth 0")[0]["start_ns"]
    )
    depths = [trace.select(name=f"depth {depth}")[0]["depth"] for depth in range(20)]
    assert depths == list(range(20))
    transposes = trace.select(name="aten::t")
    assert len({line["pid"] for line in transposes}) == 2
    assert {(line["depth"], line["args"]["shapes"]) for line in transposes} == {(0, "[[2,3]]")}
    assert trace.select(name="aten::mm")[0]["args"]["shapes"] == "[[2,3],[5,7]]"

    (copy,) = trace.select(domain="copy")
    wanted = {"range": "uploads", "operator": "demo::inner", "outer_operator": "demo::outer"}
    assert copy["args"].items() >= wanted.items()
    assert [line["name"] for line in trace.select(domain="torch", unfinished=True)] == ["demo::die"]
    assert not trace.summary["misuse"]


def test_a_version_that_is_not_known_is_left_alone(furrow, build):
    library = build.library(
        "pytorch/future_version.c", "-Wl,-soname,libtorch_cpu.so", output="libtorch_cpu.so"
    )
    script = f"import ctypes; ctypes.CDLL('{library}')"
    trace = furrow.record("/usr/bin/python3", "-c", script)
    assert "version 3.1 is newer" in trace.recording.stderr and not trace.summary["complete"]
    trace = furrow.record("/usr/bin/python3", "-c", script, flags=["--trace=nvtx"])
    assert trace.summary["complete"]
