"""The variables that `record` sets leave a program's own libraries, packages and defaults alone."""

import platform
import re
import sys
from pathlib import Path

import pytest

from harness import TESTS, missing, need, run


def same(furrow, *command, **options):
    untraced = run(*command, **options)
    traced = furrow.record(*command, flags=["--quiet"], **options).recording
    assert traced.stdout == untraced.stdout
    return traced.stdout


def test_every_variable_that_changes_is_documented(furrow):
    untraced, traced = run("env", "-0").stdout, furrow.record("env", "-0").recording.stdout
    changed = {entry.split("=")[0] for entry in set(untraced.split("\0")) ^ set(traced.split("\0"))}
    manual = (TESTS.parent / "docs/environment.md").read_text()
    table = manual.partition("## Set for the command")[2].partition("\n## ")[0]
    listed = {name for row in re.findall(r"^\| (.*?) \|", table, re.M) for name in row.split("`")}
    assert {"LD_PRELOAD"} <= changed <= listed


@pytest.mark.parametrize(
    "name", ["NVTX_INJECTION64_PATH", "INTEL_LIBITTNOTIFY64", "CUDA_INJECTION64_PATH"]
)
@pytest.mark.parametrize(
    "command",
    [
        ("sh", "-c", ': "${NAME:=mine.so}"; export NAME; printenv NAME'),
        ("bash", "-c", "sh -c 'NAME=${NAME-mine.so} printenv NAME'; true"),
        ("make", "-sf", "/dev/null", "--eval=export NAME ?= mine.so", "--eval=all:; printenv NAME"),
        (
            sys.executable,
            "-c",
            "import os, ctypes; os.environ.setdefault('NAME', 'mine.so');"
            "os.system('printenv NAME')",
        ),
    ],
    ids=["sh", "bash", "make", "python"],
)
def test_a_scripts_default_tracer_holds(furrow, name, command):
    need(command[0])
    assert same(furrow, *(word.replace("NAME", name) for word in command)) == "mine.so\n"


def test_a_scripts_defaults_for_search_paths_hold(furrow):
    script = 'echo "${PYTHONPATH:-a} ${LD_LIBRARY_PATH:-b} ${ROCPROFILER_REGISTER_LIBRARY:-c}"'
    env = dict.fromkeys(("PYTHONPATH", "LD_LIBRARY_PATH"), "")
    assert same(furrow, "sh", "-c", script, env=env) == "a b c\n"


@pytest.mark.parametrize(
    ("script", "seen"),
    [
        ('"$0"', "unset"),
        ('ASAN_OPTIONS= "$0"', ""),
        ('ASAN_OPTIONS=${ASAN_OPTIONS:-symbolize=0} "$0"', "symbolize=0"),
        ('ASAN_OPTIONS=verify_asan_link_order=0 "$0"', "verify_asan_link_order=0"),
        (None, "unset"),
    ],
)
def test_a_sanitized_program_starts_and_sees_its_own_options(furrow, build, script, seen):
    if build.sanitizers:
        pytest.skip("this build has a sanitizer of its own")
    program = build("sanitized.c", "-fsanitize=address")
    command = ["sh", "-c", script, program] if script else [program]
    record = [furrow.command, "record", "--quiet", "-o", "trace", "--"]
    for before in ([], record):
        assert run("env", "-u", "ASAN_OPTIONS", *before, *command).stdout == f"[{seen}]\n"


@pytest.fixture
def real_roctx(build):
    name = "libroctx64.so.4"
    return build.library("other_roctx.c", "-DLIBRARY", f"-Wl,-soname,{name}", output=name)


@pytest.mark.parametrize("before", [[], ["sh", "-c", '"$0"']], ids=["itself", "by a shell"])
def test_a_roctx_that_a_program_finds_is_not_hidden(furrow, build, real_roctx, before):
    search = f"-Wl,--enable-new-dtags,-rpath,{real_roctx.parent}"
    assert same(furrow, *before, build("other_roctx.c", real_roctx, search)) == "another\n"


def test_a_program_that_cannot_find_roctx_gets_furrows_in_a_script(furrow, build):
    flags = [flag for flag in build.roctx if "rpath" not in flag]
    trace = furrow.record("sh", "-c", f"{build('steps.c', *flags)}; true")
    assert trace.paths() == {"step": 10, "step/work": 10}


@pytest.fixture
def site_packages(furrow):
    """Of the user, which Python searches after PYTHONPATH."""
    env = {"PYTHONUSERBASE": str(Path("base").absolute()), "PYTHONDONTWRITEBYTECODE": "1"}
    script = "import site; print(site.getusersitepackages())"
    folder = Path(run(sys.executable, "-c", script, env=env).stdout.strip())
    (folder / "roctx").mkdir(parents=True)
    for name in ("__init__", "__main__", "part"):
        (folder / f"roctx/{name}.py").write_text(f"print('own {name}')\n")
    return env


@pytest.mark.parametrize(
    ("arguments", "last"),
    [(["-c", "import roctx.part; roctx.part"], "part"), (["-m", "roctx"], "__main__")],
    ids=["imported", "run"],
)
def test_the_users_own_package_roctx_is_not_hidden(furrow, site_packages, arguments, last):
    printed = same(furrow, sys.executable, *arguments, env=site_packages)
    assert printed == f"own __init__\nown {last}\n"


def test_python_gets_furrows_roctx_whatever_a_script_does_to_its_path(furrow):
    Path("mine").mkdir()
    Path("mine/greeting.py").write_text("TEXT = 'hello'\n")
    code = "import greeting, os, roctx; roctx.mark(greeting.TEXT); print(os.environ['PYTHONPATH'])"
    trace = furrow.record("env", "PYTHONPATH=mine", sys.executable, "-B", "-c", code)
    assert trace.recording.stdout == "mine\n"
    assert [mark["name"] for mark in trace.select("mark")] == ["hello"]


@pytest.fixture
def narrow(build):
    libc = Path("/lib32/libc.so.6")
    if platform.machine() != "x86_64":
        pytest.skip("it is about x86-64")
    if not libc.exists():
        missing("a 32-bit libc")
    program = build("narrow_puts.c", "-m32", "-nostdlib", "-no-pie", libc)
    try:
        run(program)
    except OSError:
        pytest.skip("this kernel runs no 32-bit programs")
    return program


def test_the_loader_of_a_32_bit_program_has_no_complaint(furrow, narrow):
    done = furrow.record(narrow).recording
    assert done.stdout == "narrow\n" and "ld.so" not in done.stderr


@pytest.mark.parametrize("launcher", [[], ["env"]])
def test_a_32_bit_interpreter_passes_the_library_on(furrow, narrow, launcher):
    Path("script").write_text(f"#!{narrow}\n")
    Path("script").chmod(0o755)
    trace = furrow.record(*launcher, "./script", *furrow.script("mark hello"))
    assert [mark["name"] for mark in trace.select("mark")] == ["hello"]
    assert not trace.summary["complete"]


@pytest.mark.parametrize("own", ["", "libm.so.6"])
@pytest.mark.parametrize(
    "way", ["os.execv(p, [p])", "os.posix_spawnp(p, [p], os.environ); os.wait()"]
)
def test_the_loader_of_a_32_bit_child_has_no_complaint(furrow, narrow, way, own):
    command = [sys.executable, "-c", f"import os; p = '{narrow}'; {way}"]
    trace = furrow.record(*command, env={"LD_PRELOAD": own})
    assert trace.recording.stdout == "narrow\n" and "ld.so" not in trace.recording.stderr
    assert not trace.summary["complete"]


@pytest.mark.parametrize("value", ["", "/nowhere"])
def test_the_loaders_path_is_as_it_was_given(furrow, value):
    show = "import os; print(repr(os.environ['LD_LIBRARY_PATH']))"
    for command in ([sys.executable, "-c", show], ["sh", "-c", f'{sys.executable} -c "{show}"']):
        assert same(furrow, *command, env={"LD_LIBRARY_PATH": value}) == f"{value!r}\n"


def test_listing_libraries_leaves_a_trace_complete(furrow):
    assert furrow.record("sh", "-c", "ldd /bin/true; /sbin/ldconfig -p").summary["complete"]
