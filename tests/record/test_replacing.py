"""What replaces a trace or a file loses nothing before it must, and shows nobody more."""

import fcntl
import os
import signal
import stat
import struct
import subprocess
from pathlib import Path

import pytest

from harness import child_named, environment, is_gone, run, wait_until
from jobs import as_rank
from mpi import MPICH

each_kind = pytest.mark.parametrize("env", [{}, as_rank(0, 2)], ids=["alone", "rank"])


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o22)
    yield
    os.umask(before)


def mode_of(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def streams():
    files = [*Path("trace").glob("*.stream"), *Path("trace").glob("*.parts/*")]
    return {path: path.read_bytes() for path in files}


def unrunnable():
    """Only exec finds out."""
    Path("job.sh").write_text("#!/no/such/shell\n")
    Path("job.sh").chmod(0o755)
    return "./job.sh"


@each_kind
@pytest.mark.parametrize("flags", [[], ["--keep-last=1h"]])
def test_a_command_that_cannot_run_leaves_the_old_trace(furrow, env, flags):
    furrow.play("push old pop", flags=flags, env=env)
    before = streams()
    for own_flags in (flags, []):
        furrow.record(unrunnable(), flags=own_flags, env=env, status=127)
    assert (streams(), furrow.open().outline()) == (before, ["old"])
    assert "already holds" in furrow("record", "-o", "trace", "true", env=env, status=1).stderr
    for name in ("new", "newer"):
        assert furrow.play(f"push {name} pop", flags=flags, env=env).outline() == [name]
        assert len(list(Path("trace").glob("*.stream"))) == 1
    assert furrow.play("push plain pop").outline() == ["plain"]
    assert len(os.listdir("trace")) == 1


@each_kind
def test_a_program_that_lacks_a_library_leaves_the_old_trace(furrow, build, env):
    furrow.play("mark old", env=env)
    before = streams()
    library = build.library("foreign_roctx.c", "-Wl,-soname,libgone.so")
    program = build("nothing.c", "-Wl,--no-as-needed", library)
    said = furrow.record(program, env=env | {"FURROW_JOB": "next"}, status=127).recording.stderr
    assert "libgone.so" in said and "earlier trace is kept" in said
    assert streams() == before


def test_a_job_that_cannot_run_leaves_the_old_trace(furrow):
    record = [*MPICH.launch(2), furrow.command, "record", "--force", "-o", "trace", "--"]
    run(*record, *furrow.script("push old pop"))
    assert run(*record, unrunnable(), status=None).returncode != 0
    assert (furrow.open().outline(), furrow.open().notices) == (["old"] * 2, {})
    run(*record, *furrow.script("push new pop"))
    assert (furrow.open().outline(), furrow.open().notices) == (["new"] * 2, {})


@each_kind
def test_a_kill_just_before_the_start_leaves_the_old_trace(furrow, build, env):
    furrow.play("push old pop", env=env)
    before = streams()
    # The warning about a static program is the last step, and this pipe has no room for it.
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    command = [furrow.command, "record", "--force", "-o", "trace", build("nothing.c", "-static")]
    with subprocess.Popen(command, env=environment(env), stderr=writer) as recording:
        collector = child_named(recording.pid, "furrow-collect")
        recording.send_signal(signal.SIGKILL)
    os.close(reader)
    os.close(writer)
    wait_until(lambda: is_gone(collector))
    assert before.items() <= streams().items()
    assert env or furrow.open().outline() == ["old"]
    assert furrow.play("push new pop", env=env).outline() == ["new"]


@pytest.mark.parametrize("order", ["alone", "in parts", "launcher first", "recorder first"])
def test_a_forced_trace_keeps_its_modes(furrow, order):
    furrow.play("mark old")
    os.chmod("trace", 0o750)
    os.chmod("trace/0.stream", 0o640)
    record = [furrow.command, "record", "--force", "-o", "trace"]
    words = {
        "alone": record,
        "in parts": [*record, "--keep-last=1h"],
        "launcher first": [*MPICH.launch(2), *record],
        "recorder first": [*record, *MPICH.launch(2)],
    }
    run(*words[order], *furrow.script("push new pop"))
    assert set(furrow.open().outline()) == {"new"}
    assert (mode_of("trace"), set(map(mode_of, streams()))) == (0o750, {0o640})


OUTPUTS = [
    *(["export", "trace", f"--to={to}"] for to in ("perfetto", "sqlite", "otf2", "parquet")),
    ["report", "trace"],
    ["summary", "trace"],
    ["diff", "trace", "trace"],
    ["query", "trace", "select 1"],
]


@pytest.mark.parametrize("command", OUTPUTS, ids=lambda command: command[0] + command[-1])
def test_an_output_keeps_its_mode(furrow, command):
    furrow.play("push a pop")
    furrow(*command, "-o", "out")
    paths = [Path("out"), *Path("out").rglob("*")]
    assert mode_of("out") in (0o644, 0o755)
    for kept in (0o700, 0o775):
        modes = [kept if path.is_dir() else kept & 0o666 for path in paths]
        for path, mode in zip(paths, modes, strict=True):
            path.chmod(mode)
        furrow(*command, "-o", "out")
        assert list(map(mode_of, paths)) == modes


def test_an_output_is_private_while_it_is_written(furrow):
    furrow.play("push a pop")
    Path("out").touch(0o600)
    endless = "with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) from n"
    command = [furrow.command, "query", "trace", endless, "-o", "out"]
    with subprocess.Popen(command, env=environment()) as query:
        try:
            assert mode_of(wait_until(lambda: list(Path().glob("out.*")))[0]) == 0o600
        finally:
            query.terminate()


def test_an_output_keeps_its_owner_and_access_list(furrow):
    furrow.play("push a pop")
    Path("out").touch()
    # The owner writes, user 4321 reads, and the group and others do neither.
    entries = [(0x01, 6, -1), (0x02, 4, 4321), (0x04, 0, -1), (0x10, 4, -1), (0x20, 0, -1)]
    access = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.chown("out", 1234, 1235)
        os.setxattr("out", "system.posix_acl_access", access)
    except OSError as error:
        pytest.skip(f"a file cannot be given another owner and an access list here: {error}")
    furrow("summary", "trace", "-o", "out")
    assert (os.stat("out").st_uid, os.stat("out").st_gid) == (1234, 1235)
    assert os.getxattr("out", "system.posix_acl_access") == access


def test_the_files_of_rocprofv3_keep_their_modes(furrow):
    formats = ["csv", "json", "pftrace", "otf2"]
    flags = ["--marker-trace", "-o", "out", "-d", ".", "--output-format", *formats, "--"]
    command = [furrow.build.rocm / "bin/rocprofv3", *flags, *furrow.script("push a pop")]
    run(*command)
    paths = list(Path().glob("out*"))
    assert len(paths) >= 6
    for path in paths:
        path.chmod(mode_of(path) & 0o700)
    run(*command)
    assert [path for path in paths if mode_of(path) & 0o77] == []
