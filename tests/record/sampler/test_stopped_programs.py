"""Programs that are busy for long enough to be stopped, where perf events are forbidden."""

import platform
import sys

import pytest

from harness import run


@pytest.fixture
def record(furrow, build):
    if platform.machine() != "x86_64":
        pytest.skip("threads are stopped only on x86-64")
    if build.sanitizers:
        pytest.skip("a process with a sanitizer is not stopped")

    def by_ptrace(*command, **options):
        recorder = [furrow.command, "record", "--quiet", "-o", "trace", "--"]
        done = run(build("no_perf_events.c"), *recorder, *command, **options)
        trace = furrow.open()
        assert trace.summary["sampling"]["way"] == "ptrace"
        return done, {row["name"] for row in trace.summary["functions"] if row["cpu_total_ns"]}

    return by_ptrace


@pytest.mark.parametrize(("source", "count"), [("zero", 60), ("urandom", 10)])
def test_dd_gets_whole_blocks(record, source, count):
    script = f"dd if=/dev/{source} bs=16M count={count} | wc -c"
    done, running = record("sh", "-c", script, env={"LC_ALL": "C"})
    assert done.stdout == f"{count << 24}\n"
    assert done.stderr.startswith(f"{count}+0 records in\n{count}+0 records out\n")
    assert "[kernel]" in running


SENDER = """if True:
    import os, socket, time
    block = os.urandom(1 << 22)
    near, far = socket.socketpair()
    if os.fork() == 0:
        near.close()
        while got := far.recv(len(block), socket.MSG_WAITALL):
            assert got == block
        os._exit(0)
    far.close()
    while time.process_time() < 0.4:
        assert near.send(block) == len(block)
    near.close()
    print(os.wait()[1])
"""


def test_python_sends_and_receives_whole_blocks(record):
    done, running = record(sys.executable, "-c", SENDER)
    assert done.stdout == "0\n" and "[kernel]" in running


@pytest.mark.parametrize("flags", ["address", "leak", "address -static-libasan", "undefined"])
def test_a_program_that_traces_itself_to_find_leaks_is_not_stopped(record, build, flags):
    program = build("sampling/leak.c", *f"-fsanitize={flags}".split())
    done, running = record(program, env={"ASAN_OPTIONS": "detect_leaks=1"}, status=None)
    finds_leaks = flags != "undefined"
    assert ("detected memory leaks" in done.stderr) == finds_leaks
    assert ("main" in running) != finds_leaks
