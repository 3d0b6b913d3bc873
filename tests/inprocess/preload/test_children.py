"""A child runs as it does untraced, and a trace that lacks one says which and why."""

import errno
import json
import os
import platform
import shutil
import struct
import sys
import tempfile
from pathlib import Path

import pytest

from harness import need, run

SEARCHING = ["execvp", "execvpe", "execlp", "posix_spawnp"]
DIRECT = ["execve", "execv", "execl", "execle", "fexecve", "execveat", "posix_spawn"]
DIRECT += ["vfork", "handler", *SEARCHING]
WAYS = [*DIRECT, "system", "popen"]
NOBODY = 65534
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can change users and owners")
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it is about x86-64")


@pytest.fixture(autouse=True)
def _needs_a_plain_build(build):
    if build.sanitizers:
        pytest.skip("the sanitizers need their options, and an order of libraries")


@pytest.fixture
def starter(build):
    return build("children/starter.c")


@pytest.fixture
def child(build):
    return build("children/child.c")


@pytest.fixture
def static(build):
    return build("children/child.c", "-static")


def lacks(furrow, *command, env=None):
    """What the trace says that it lacks. The command has to do as it does untraced."""
    env = {"KEPT": "yes", **(env or {})}
    plain = run(*command, env=env, status=None)
    trace = furrow.record(*command, flags=["-q"], env=env, status=plain.returncode)
    assert trace.recording.stdout == plain.stdout
    notices = [notice for notice in trace.summary["notices"] if notice["key"] == "not_followed"]
    assert all(notice["count"] == 1 for notice in notices)
    assert all(notice["message"] in trace.recording.stderr for notice in notices)
    assert trace.summary["complete"] == (not notices)
    furrow.output = plain.stdout
    return [notice["message"].removeprefix("the trace lacks ") for notice in notices]


def script(name, text):
    path = Path(name).absolute()
    path.write_text(text)
    path.chmod(0o755)
    return path


def test_an_ordinary_child_is_followed(furrow, starter, child):
    assert lacks(furrow, starter, child, "same", *WAYS) == []
    assert furrow.output.count("[one][two words] kept=yes") == 2 * len(DIRECT)
    assert furrow.output.count(": 7\n") == 2 * len(WAYS)


@pytest.mark.parametrize("way", WAYS)
def test_a_static_child(furrow, starter, static, way):
    expected = f"{static}, which is statically linked; link it dynamically"
    assert lacks(furrow, starter, static, "same", way) == [expected]
    assert furrow.output.count(": 7\n") == 2


@pytest.mark.parametrize("way", WAYS)
def test_a_child_with_no_environment(furrow, starter, child, way):
    (notice,) = lacks(furrow, starter, child, "none", way)
    named = child if way in DIRECT else Path("/bin/sh").resolve()
    assert notice.startswith(f"{named}, which was started without Furrow in LD_PRELOAD; keep")
    assert ("bare=1" in furrow.output) == (way in DIRECT)


@pytest.mark.parametrize("variable", ["LD_PRELOAD", "FURROW_SESSION"])
def test_a_program_is_named_once_whatever_the_way(furrow, starter, child, variable):
    (notice,) = lacks(furrow, starter, child, variable, *DIRECT)
    assert notice.partition(";")[0].endswith(variable)


def test_env_and_python(furrow, child):
    python = f"import subprocess; subprocess.run([{str(child)!r}], env={{}})"
    for command in (["env", "-i", child], ["env", "LD_PRELOAD=libm.so.6", child]):
        assert [n.partition(",")[0] for n in lacks(furrow, *command)] == [str(child)]
    assert [n.partition(",")[0] for n in lacks(furrow, sys.executable, "-c", python)] == [
        str(child)
    ]


@pytest.mark.parametrize("way", SEARCHING)
def test_a_search_names_only_what_it_runs(furrow, starter, child, static, way):
    Path("first").mkdir()
    Path(shutil.copy(static, "first")).chmod(0o644)
    for found, count in ((child, 0), (static, 1)):
        env = {"PATH": f"/absent:first:{found.parent}:{static.parent}"}
        notices = lacks(furrow, starter, "child", "same", way, env=env)
        assert [notice.partition(",")[0] for notice in notices] == [str(static)] * count


def test_calls_that_fail(furrow, starter, static):
    assert lacks(furrow, starter, "/absent", "none", *DIRECT) == []
    assert lacks(furrow, starter, static, "none", "too_long", "wild_path", "wild_environment") == []
    assert [int(line.split()[1]) for line in furrow.output.splitlines()[::2]] == [
        errno.E2BIG,
        errno.EFAULT,
        errno.EFAULT,
    ]
    with Path(shutil.copy(static, "busy")).open("a"):
        assert lacks(furrow, starter, Path("busy").absolute(), "same", *DIRECT) == []
    os.mkfifo("pipe", 0o755)
    assert lacks(furrow, starter, "pipe", "none", "execve") == []


def test_scripts(furrow, starter, child, static):
    assert lacks(furrow, starter, script("good", f"#!{child} x\n"), "same", "execve") == []
    inner = script("inner", f"#! {static} x\n")
    outer = script("outer", f"#!{inner}\n")
    (notice,) = lacks(furrow, starter, outer, "same", "execve", "posix_spawn")
    assert notice.startswith(f"{outer}, whose interpreter {static} is statically linked")


@on_x86
def test_a_file_of_no_format_goes_to_the_shell_only_where_it_would(furrow, build, starter):
    plain = script("plain", "exit 7\n")
    for program, status in ((starter, 8), (build("children/starter.c", "-DOLD_SPAWN"), 7)):
        assert lacks(furrow, program, plain, "same", "execvp", "posix_spawn", "posix_spawnp") == []
        assert furrow.output.split()[1::4] == ["7", str(status), str(status)]


@on_x86
def test_the_loader_is_not_taken_for_a_static_program(furrow, build, child):
    assert lacks(furrow, "env", "/lib64/ld-linux-x86-64.so.2", child) == []
    (notice,) = lacks(furrow, "env", build("children/child.c", "-static-pie"))
    assert "statically linked" in notice


@on_x86
def test_a_32_bit_child(furrow, build, starter):
    narrow = build("children/narrow.c", "-m32", "-nostdlib", "-static")
    if "execve: 7" not in run(starter, narrow, "same", "execve").stdout:
        pytest.skip("this kernel runs no 32-bit programs")
    (notice,) = lacks(furrow, starter, narrow, "same", "execve")
    assert notice.startswith(f"{narrow}, which is a 32-bit program")


@as_root
@pytest.mark.parametrize(("mode", "word"), [(0o4755, "setuid"), (0o2755, "setgid")])
def test_a_child_with_rights_of_its_own(furrow, starter, child, mode, word):
    if os.statvfs(".").f_flag & os.ST_NOSUID:
        pytest.skip("this file system is mounted nosuid")
    copy = Path(shutil.copy(child, ".")).absolute()
    copy.chmod(mode)
    assert lacks(furrow, starter, copy, "same", "execve") == []  # they are ours anyway
    os.chown(copy, NOBODY, NOBODY)
    copy.chmod(mode)
    (notice,) = lacks(furrow, starter, copy, "same", "execve")
    assert notice.startswith(f"{copy}, which is {word}")
    assert lacks(furrow, need("setpriv"), "--no-new-privs", copy) == []


@as_root
def test_a_child_with_file_capabilities(furrow, child):
    need("setpriv")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        copy = shutil.copy(child, folder)
        version_2, effective, net_raw = 0x02000000, 1, 1 << 13
        try:
            rights = struct.pack("<5I", version_2 | effective, net_raw, 0, 0, 0)
            os.setxattr(copy, "security.capability", rights)
        except OSError as error:
            pytest.skip(f"capabilities cannot be set here: {error}")
        assert lacks(furrow, "env", copy) == []  # root gains nothing
        (notice,) = lacks(furrow, *AS_NOBODY, copy)
    assert "has file capabilities" in notice


@as_root
def test_a_change_of_user(furrow):
    (notice,) = lacks(furrow, need("setpriv"), *AS_NOBODY[1:], "id", "-u")
    assert "id, which cannot open the folder in FURROW_SESSION" in notice
    (notice,) = lacks(furrow, "setpriv", f"--euid={NOBODY}", "id", "-u")
    assert "id, which was started with an effective user" in notice


@as_root
def test_a_change_of_root(furrow, child):
    for path in [child, *(w for w in run("ldd", child).stdout.split() if w.startswith("/"))]:
        Path(f"root{path}").parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, f"root{path}")
    if run(need("chroot"), "root", child, status=None).returncode != 7:
        pytest.skip("chroot is refused here")
    (notice,) = lacks(furrow, "chroot", "root", child)
    assert notice.startswith(f"{child}, which cannot open the folder in FURROW_SESSION")


def test_a_spawn_in_another_folder(furrow, build, starter):
    Path("there").mkdir()
    shutil.copy(build("children/child.c", "-static", "-DWAITS"), "there")
    (notice,) = lacks(furrow, starter, "./child", "same", "spawn_there")
    assert notice.startswith(f"{Path('there/child').absolute()}, which is statically linked")


def test_a_library_that_is_not_there(furrow, child):
    (notice,) = lacks(furrow, "env", "LD_PRELOAD=/absent/libfurrow-preload.so", child)
    assert "cannot read Furrow's library" in notice


def test_more_programs_than_can_be_named(furrow, static):
    for number in range(40):
        script(f"run{number}", f"#!{static}\n")
    notices = lacks(furrow, "sh", "-c", "for each in ./run*; do $each; done")
    assert (len(notices), notices[-1]) == (33, "further programs that Furrow could not follow")


def test_a_child_has_the_title_and_the_rank_that_it_gave_itself(furrow):
    python = """if True:
        import ctypes, os
        mark = ctypes.CDLL(None).roctxMarkA
        mark(b"parent")
        if os.fork() == 0:
            os.environ.update(FURROW_RANK="3", FURROW_SIZE="4")
            title = ctypes.c_void_p.in_dll(ctypes.CDLL(None), "program_invocation_short_name")
            ctypes.memmove(title, b"@", 1)
            mark(b"child")
            os._exit(0)
        os.wait()"""
    threads = furrow.record(sys.executable, "-c", python).select("thread")
    found = [(each["process"].startswith("@"), each.get("rank")) for each in threads]
    assert sorted(found) == [(False, None), (True, 3)]


@pytest.mark.parametrize("forks", [False, True])
def test_the_cost_of_many_processes_is_part_of_the_estimate(furrow, forks):
    loop = ["sh", "-c", "for n in $(seq 300); do /bin/true; done"]
    trace = furrow.record(*(furrow.script("repeat 300 { fork { push a pop } }") if forks else loop))
    assert (trace.counts, trace.summary["complete"]) == ({"a": 300} if forks else {}, True)
    overhead = json.loads(furrow("diagnose", "trace", "--format=json").stdout)["overhead"]
    assert overhead["recording_ns"] // 1000 >= trace.notices["start_cost"] > 300
