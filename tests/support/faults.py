"""What the tests of faults share. `scripts/test faults` asks for their long form."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest

from harness import PATIENCE_S, child_named, environment, is_gone, need, wait_until


def rounds(short, long):
    return range(long if os.environ.get("FURROW_LONG_TESTS") else short)


def programs_own(errors):
    return [line for line in errors.splitlines() if not line.startswith("furrow: ")]


def kill_all(recording, *first):
    """As a scheduler does: nothing of the job runs on."""
    pids = [*first, *(child_named(recording.pid, f"furrow-{job}") for job in ("collect", "sample"))]
    os.kill(recording.pid, signal.SIGSTOP)  # or it would start another collector
    for pid in pids:
        os.kill(pid, signal.SIGKILL)
    os.killpg(recording.pid, signal.SIGKILL)
    recording.wait(PATIENCE_S)
    wait_until(lambda: all(map(is_gone, pids)))


@contextlib.contextmanager
def small_file_system(size):
    """A folder on a tmpfs that is mounted in a namespace of its own."""
    Path("small").mkdir()
    script = f"mount -t tmpfs -o size={size} none small && echo mounted && exec cat"
    command = [need("unshare"), "--map-root-user", "--mount", "sh", "-c", script]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=environment(), text=True, **pipes) as holder:
        if not holder.stdout.readline():
            pytest.skip(f"a file system cannot be mounted here: {holder.stderr.read().strip()}")
        yield Path(f"/proc/{holder.pid}/cwd/small")


def fill(folder):
    """Takes all the room of a small file system, with the file that it returns."""
    space = os.statvfs(folder)
    with contextlib.suppress(OSError), (folder / "filler").open("ab") as filler:
        filler.write(bytes(space.f_bavail * space.f_bsize))
    return folder / "filler"
