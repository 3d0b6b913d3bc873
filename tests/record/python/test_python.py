"""Python's frames in the samples of real interpreters."""

import json
import os
import re
import signal
import sys
from collections import Counter, defaultdict
from types import SimpleNamespace

import pytest

from harness import PATIENCE_S, PROGRAMS, child_named, run
from vendors import installed

SCRIPT = PROGRAMS / "python/spend.py"
SYSTEM = "system"  # Debian's is stripped, and is not position-independent
VERSIONS = ["3.9", "3.10", SYSTEM, "3.12", "3.13", "3.14", "3.14t"]


def python_of(version):
    return sys.executable if version == SYSTEM else installed(f"python{version}", "bin/python3")


def record(furrow, command, *ways, before=(), flags=()):
    """The samples in order of time, each with its frames from the outermost."""
    native = furrow.build.library("python/native.c", "-pthread")
    options = ["--force", "-o", "trace", "--sample-rate=1000", *flags]
    run(*before, furrow.command, "record", *options, "--", *command, SCRIPT, native, *ways)

    def rows(query):
        found = json.loads(furrow("query", "trace", "--format=json", query).stdout)
        return [SimpleNamespace(**row) for row in found["rows"]]

    stacks = defaultdict(list)
    for frame in rows("SELECT * FROM frames WHERE NOT inlined ORDER BY stack, depth DESC"):
        stacks[frame.stack].append(frame)
    samples = rows("SELECT * FROM samples ORDER BY end_ns")
    for sample in samples:
        sample.frames = stacks[sample.stack]
        sample.names = [frame.function for frame in sample.frames]
    return samples


def outline(sample):
    """The frames of the test's own code, and any cut."""
    ours = [
        frame.function
        for frame in sample.frames
        if frame.module in (SCRIPT.name, "libnative.so") or frame.function == "[cut]"
    ]
    return " ".join(ours)


def check_calls(samples):
    running = [sample for sample in samples if sample.state == "running"]
    seen = {outline(sample) for sample in running}
    for path in (
        "calls.<locals>.inner spin",
        "Shape.area spin",
        "passing.<locals>.wrapper Shape.Part.größe spin",
        "生成 spin",
        "awaiting awaited spin",
        "descend " * 501 + "spin",
        "call_back called_back spin",
        "call_back called_back native_first",
        "in_child spin",
    ):
        # Before 3.11, nothing near a decorator's function leads to its qualified name.
        paths = {
            f"<module> calls {each}" for each in (path, path.removeprefix("passing.<locals>."))
        }
        assert paths & seen, path
    assert {"in_thread spin", "call_back called_back native_first"} <= seen

    spinning = [sample for sample in running if "spin" in sample.names]
    innermost = Counter((sample.names[-1], sample.frames[-1].line) for sample in spinning)
    hot = next(n for n, line in enumerate(SCRIPT.read_text().split("\n"), 1) if "hot line" in line)
    assert innermost["spin", hot] + innermost["spin", hot + 1] > len(spinning) / 2
    assert not any("_PyEval_EvalFrameDefault" in sample.names for sample in spinning)

    frames = [frame for sample in spinning for frame in sample.frames if frame.language == "python"]
    layers = {(frame.module, frame.layer) for frame in frames}
    assert {("spend.py", "program"), ("threading.py", "system")} <= layers


def check_waits(samples, has_gil):
    blocked, locked = Counter(), Counter()
    for sample in samples:
        for name in re.findall(r"\bon_\w+", outline(sample)):
            blocked[name] += sample.duration_ns * (sample.state not in ("running", "ready"))
            locked[name] += sample.duration_ns * (sample.state == "lock")
    assert len(+blocked) == 8
    expected = {"on_lock", "on_rlock", *["on_gil"] * has_gil}
    assert {name for name in blocked if locked[name] > blocked[name] / 2} == expected


@pytest.mark.parametrize("version", VERSIONS)
def test_frames_and_waits(furrow, version):
    samples = record(furrow, [python_of(version)], "calls", "waits", "made_code")
    check_calls(samples)
    check_waits(samples, has_gil=not version.endswith("t"))
    made = [name for sample in samples for name in sample.names if re.match(r"made_\d", name)]
    assert made == sorted(made) and len(set(made)) > 10


def test_by_ptrace(furrow):
    before = [furrow.build("no_perf_events.c")]
    samples = record(furrow, [python_of("3.12")], "brief_calls", before=before)
    paths = {outline(sample) for sample in samples if "native_" in outline(sample)}
    assert paths == {f"<module> brief_calls {name} native_{name}" for name in ("first", "second")}


@pytest.mark.parametrize("version", ["3.9", "3.14"])
def test_with_neither_perf_events_nor_ptrace(furrow, version):
    before = [furrow.build("no_perf_events.c")]
    samples = record(furrow, [python_of(version)], "calls", before=before, flags=["--no-ptrace"])
    running = {outline(sample) for sample in samples if sample.state == "running"}
    assert {"<module> calls Shape.area spin", "in_thread spin"} <= running


LATE = """if True:
    import sys, time
    for seconds in (0.1, 0.2):
        while time.thread_time() < seconds:
            sum(range(10_000))
        print(flush=True)
        sys.stdin.readline()
"""


def test_a_sample_that_is_read_late_is_cut_where_its_frames_were(furrow):
    with furrow.start(sys.executable, "-c", LATE) as job:
        job.stdout.readline()
        sampler = child_named(job.pid, "furrow-sample")
        os.kill(sampler, signal.SIGSTOP)
        print(file=job.stdin, flush=True)
        job.stdout.readline()
        os.kill(sampler, signal.SIGCONT)
        job.communicate("", PATIENCE_S)
    summary = furrow.open().summary
    if summary["sampling"]["way"] != "perf events":
        pytest.skip("only a perf event leaves samples to be read later")
    cpu_ns = {row["name"]: row["cpu_total_ns"] for row in summary["functions"]}
    assert cpu_ns.get("[cut]", 0) > 30_000_000 and "_PyEval_EvalFrameDefault" not in cpu_ns


def test_an_interpreter_that_is_loaded_late(furrow, build, monkeypatch):
    library = installed("python3.13", "lib/libpython3.13.so.1.0")
    monkeypatch.setenv("PYTHONHOME", str(library.parent.parent))
    samples = record(furrow, [build("python/host.c"), library], "calls")
    check_calls(samples)
    assert all("main" in sample.names for sample in samples if "Shape.area" in sample.names)


def test_sorting_and_collecting_keep_their_frames(furrow):
    samples = record(furrow, [python_of("3.12")], "builtins")
    ends = {tuple(name.split(".")[0] for name in sample.names[-2:]) for sample in samples}
    assert {("builtins", "list_sort_impl"), ("[garbage collection]", "gc_collect_main")} <= ends


@pytest.mark.parametrize("version", ["3.10", SYSTEM, "3.14"])
def test_calls_that_end_before_the_frames_are_read(furrow, version):
    samples = record(furrow, [python_of(version)], "brief_calls")
    # A sample that is read after the program has ended has only native frames.
    paths = [outline(sample).split() for sample in samples if " native_" in outline(sample)]
    # Half of them would be wrong if nothing was checked. A very few may be, as docs/python.md says.
    wrong = [path for path in paths if path[-2] not in ("[cut]", path[-1].removeprefix("native_"))]
    assert len(wrong) < 0.03 * len(paths)
    # Both kinds of frames keep their shares, which are near a quarter and three quarters.
    totals = Counter(name for sample in samples for name in sample.names)
    for prefix in ("", "native_"):
        assert 0 < totals[f"{prefix}first"] < totals[f"{prefix}second"]


@pytest.mark.parametrize("version", ["0x030f00f0", "0x030e00a1"])
def test_an_unknown_version_gives_native_stacks_and_a_notice(furrow, build, version):
    trace = furrow.record(build("python/host.c", "-rdynamic", f"-DVERSION={version}"))
    assert "main" in {row["name"] for row in trace.summary["functions"]}
    assert f"Python 3.{int(version[4:6], 16)} is" in json.dumps(trace.summary["notices"])
