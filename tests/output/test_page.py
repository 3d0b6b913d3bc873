"""The page in Chromium. This records the traces, and the scripts in browser/ drive their pages."""

import json
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

from harness import TESTS, environment, missing, need, run
from mpi import OPEN_MPI

STEP = "push step push compute sleep 3 pop push write sleep 1 pop pop"
STEPS = f"""
    name-thread solver push setup sleep 10 pop
    repeat 20 {{ {STEP} }} push step push compute sleep 80 pop pop repeat 20 {{ {STEP} }} mark done
    thread {{ name-thread helper push assist sleep 5 pop }}
    fork {{ name-thread child push assist sleep 5 pop }} start job
"""

AWKWARD_NAMES = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=\"alert('2')\">",
    "<!-- @BOXES@ &amp; $&",
    "one\ntwo\x1b[31m",
    "abc\u202edef",
    "計算 حساب 🙂",
    "z" + "\u0301" * 300,
    "",
    "@huge",
]


@pytest.fixture
def drive(build):
    if build.sanitizers:
        pytest.skip("the page is the same in every build, and the dev build tests it")
    need("chromium")
    if not (TESTS.parent / "node_modules/playwright-core").exists():
        missing("playwright-core")
    node = need("node")
    return lambda script, *arguments: run(node, TESTS / "browser" / script, *arguments)


def report(furrow, name, script=None, **options):
    """Of the script's events, or else of the last recording."""
    if script is not None:
        furrow.play(script, flags=["--no-sampling"], **options)
    furrow("report", "trace", "-o", f"{name}.html")


def test_timeline(drive, furrow):
    report(furrow, "steps", STEPS)
    drive("timeline.mjs")


def test_a_range_inside_itself_counts_once(drive, furrow):
    solve = "repeat 10 { push solve } sleep 30 repeat 10 { pop }"
    report(furrow, "recursion", f"repeat 8 {{ start job }} {solve} thread {{ {solve} }}")
    drive("recursion.mjs")


def test_sections_lead_to_the_timeline(drive, furrow, build):
    report(furrow, "steps", STEPS)
    furrow.record(build("faults.c", "-fopenmp", *build.roctx), "load_imbalance")
    report(furrow, "imbalance")
    furrow.record(*OPEN_MPI.launch(3), OPEN_MPI.compile(build, "mpi/neighbours.c"))
    report(furrow, "job")
    drive("sections.mjs")


def test_bad_input_gives_a_usable_page(drive, furrow):
    ranges = " ".join(f"push {shlex.quote(name)} sleep 1 pop" for name in AWKWARD_NAMES)
    report(furrow, "names", f"name-thread <b>bold</b> {ranges}")
    report(furrow, "empty", "")
    report(furrow, "one", "mark alone")
    report(furrow, "unfinished", "push stuck sleep 20 raise 9", status=-signal.SIGKILL)
    report(furrow, "million", "repeat 1000000 { push @new pop }")
    last = "thread { name-thread last push finale pop }"
    report(furrow, "threads", "repeat 1000 { thread { push work pop } } " + last)

    furrow.play("push early pop")
    (stream,) = Path("trace").glob("*.stream")
    stream.write_bytes(stream.read_bytes()[:-9])
    report(furrow, "damaged")
    drive("bad_input.mjs")


def test_stacks_functions_and_states(drive, furrow, made_up):
    for what in "plain", "annotated", "huge":
        made_up(what)
        report(furrow, what)
    drive("samples.mjs")


def test_devices_of_an_imported_trace(drive, furrow):
    def event(category, name, start, length, **args):
        times = {"ts": start, "dur": length}
        return {"ph": "X", "cat": category, "name": name, "pid": 7, "tid": 7, "args": args, **times}

    kernel = f"void sgemm<{'float, ' * 140}int>()"
    events = []
    for step in range(3):
        at, link = 1600 * step, {"correlation": 2 * step + 1}
        events += [
            event("user_annotation", f"ProfilerStep#{step + 8}", at, 1600),
            event("cpu_op", "aten::mm", at + 1, 20),
            event("cuda_runtime", "cudaLaunchKernel", at + 2, 10, **link),
            event("kernel", kernel, at + 10.001, 1000, device=0, stream=7, **link),
            event("cpu_op", "aten::item", at + 30, 1000),
            event("cuda_runtime", "cudaStreamSynchronize", at + 31, 990, correlation=2 * step + 2),
        ]
    whole = {"baseTimeNanoseconds": 1_700_000_000_000_000_001, "traceEvents": events}
    Path("torch.json").write_text(json.dumps(whole))
    furrow("report", "torch.json", "-o", "imported.html")
    drive("devices.mjs")


def test_view_fetches_detail(drive, furrow):
    hay = "repeat 1100000 { push hay pop }"
    furrow.play(f"{hay} push needle mark inside pop {hay}")
    command = [furrow.command, "view", "trace"]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE, text=True) as server:
        try:
            drive("view.mjs", server.stdout.readline().strip(), str(server.pid))
        finally:
            server.kill()
