"""Under Yama each process names the sampler as its tracer, once."""

import sys

import pytest

from harness import need, run

# In a namespace of its own, so that the test needs no Yama in the kernel.
WITH_YAMA = """mount -t tmpfs none /proc/sys/kernel && mkdir /proc/sys/kernel/yama &&
echo 1 > /proc/sys/kernel/yama/ptrace_scope && exec "$@"
"""
CHILD = "import os; {}; print('named' if os.WIFSIGNALED(os.wait()[1]) else 'not named')"


@pytest.fixture
def record(furrow, build):
    before = [need("unshare"), "--map-root-user", "--mount", "sh", "-c", WITH_YAMA, "sh"]
    if run(*before, "true", status=None).returncode != 0:
        pytest.skip("namespaces are refused here")
    recorder = [*before, furrow.command, "record", "--", build("sampling/own_tracer.c")]
    return lambda *command: run(*recorder, *command).stdout


def test_a_tracer_that_the_program_named_outlasts_its_execs(record):
    assert record("env", "echo", "alive") == "alive\n"


@pytest.mark.parametrize(
    "start", ["os.fork() or os._exit(0)", "os.posix_spawnp('true', ['true'], os.environ)"]
)
def test_a_new_process_names_the_sampler(record, start):
    assert record(sys.executable, "-c", CHILD.format(start)) == "named\n"
