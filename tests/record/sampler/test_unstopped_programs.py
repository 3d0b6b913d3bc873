"""Where perf events are forbidden, threads are not stopped if the program could tell."""

import sys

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
        time.sleep(0.5)
        while time.process_time() < 0.3:
            near.sendall(block)
        os._exit(0)
    near.close()
    sizes = set()
    while got := far.recvmsg(len(block), 64, socket.MSG_WAITALL)[0]:
        sizes.add(len(got))
    print(sizes == {len(block)})
"""


def output_of(furrow, build, script, *flags):
    recorder = [build("no_perf_events.c"), furrow.command, "record", "--sample-rate=1000", *flags]
    return run(*recorder, "--", sys.executable, "-c", script).stdout


def test_the_user_can_forbid_stops(furrow, build):
    assert output_of(furrow, build, COMPUTES, "--no-ptrace") == "True\n"


def test_a_process_that_has_waited_in_a_fragile_call_is_not_stopped(furrow, build):
    assert output_of(furrow, build, RECEIVES) == "True\n"
