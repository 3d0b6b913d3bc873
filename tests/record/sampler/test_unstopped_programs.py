"""Where perf events are forbidden, nothing stops a thread unless the user allows it."""

import sys

import pytest

from harness import run

# A stop is the only thing that would make this loop give up its CPU of its own accord.
COMPUTES = """if True:
    import resource, time
    before = resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw
    while time.thread_time() < 0.4:
        pass
    print(resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw - before < 5)
"""

# No tracer can carry this call on, once a stop has cut it short.
RECEIVES = """if True:
    import os, socket, time
    block = bytes(1 << 24)
    near, far = socket.socketpair()
    if os.fork() == 0:
        far.close()
        while time.process_time() < 0.3:
            near.sendall(block)
        os._exit(0)
    near.close()
    sizes = set()
    while got := far.recvmsg(len(block), 64, socket.MSG_WAITALL)[0]:
        sizes.add(len(got))
    print(sizes == {len(block)})
"""


@pytest.mark.parametrize("script", [COMPUTES, RECEIVES], ids=["computes", "receives"])
def test_no_thread_is_stopped(furrow, build, script):
    recorder = [build("no_perf_events.c"), furrow.command, "record", "--sample-rate=1000", "--"]
    assert run(*recorder, sys.executable, "-c", script).stdout == "True\n"
