"""Builds the test programs, runs furrow, and reads its results."""

import fcntl
import hashlib
import importlib.util
import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import time
from collections import Counter
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace

import pytest

TESTS = Path(__file__).parent.parent
PROGRAMS = TESTS / "programs"
PATIENCE_S = 60

COMPILERS = {
    "gcc": {".c": "gcc", ".cpp": "g++", ".f90": "gfortran"},
    "llvm": {".c": "clang-19", ".cpp": "clang++-19", ".f90": "flang-new-19"},
}
each_compiler = pytest.mark.parametrize("family", COMPILERS)


def missing(package):
    """Ends a test that lacks something which scripts/setup installs. In CI that is a failure."""
    end = pytest.fail if "FURROW_NO_MISSING_PACKAGES" in os.environ else pytest.skip
    end(f"{package} is not installed; run `scripts/setup test large`, then build again")


def without_lack_of_stacks(stderr):
    """Where perf events are forbidden, Furrow warns of that even under --quiet."""
    return re.sub(r"furrow: warning: .* the native stacks of running threads: .*\n", "", stderr)


def need(program):
    return shutil.which(program) or missing(program)


def need_module(name):
    return importlib.import_module(name) if importlib.util.find_spec(name) else missing(name)


def compile_schema(proto, folder):
    """The message classes that protoc makes of a .proto file."""
    run(need("protoc"), f"-I{proto.parent}", f"--python_out={folder}", proto.name)
    return SimpleNamespace(**runpy.run_path(folder / f"{proto.stem}_pb2.py"))


def environment(changes=None):
    kept = {
        k: v
        for k, v in os.environ.items()
        if not k.startswith(("OMP_", "KMP_", "GOMP_", "NVTX_", "INTEL_"))
    }
    # The rest matters only where the build has sanitizers: a test's own programs leak, and crash.
    return {
        **kept,
        "OMP_WAIT_POLICY": "passive",
        "ASAN_OPTIONS": "detect_leaks=0:handle_segv=0:verify_asan_link_order=0",
        "TSAN_OPTIONS": "ignore_noninstrumented_modules=1",  # libomp
        **(changes or {}),
    }


def run(*command, env=None, status=0, **options):
    options = {"capture_output": True, "errors": "backslashreplace", **options}
    done = subprocess.run(command, env=environment(env), timeout=PATIENCE_S, **options)
    assert status is None or done.returncode == status, done.stderr
    return done


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def stat_of(pid):
    """The name, state and parent of a process, or None."""
    try:
        name, _, rest = Path(f"/proc/{pid}/stat").read_text().partition("(")[2].rpartition(") ")
    except OSError:
        return None
    return name, rest.split()[0], int(rest.split()[1])


def is_gone(pid):
    stat = stat_of(pid)
    return stat is None or stat[1] == "Z"


def child_named(parent, name):
    def find():
        stats = {int(path.name): stat_of(path.name) for path in Path("/proc").glob("[0-9]*")}
        return [pid for pid, stat in stats.items() if stat and (stat[0], stat[2]) == (name, parent)]

    return wait_until(find)[0]


class Builder:
    """Compiles tests/programs as a user would, and keeps the results between runs."""

    def __init__(self, tree):
        self.rocm = tree / "lib/furrow/rocm"
        self.cache = tree / "tests/programs"
        settings = (tree / "CMakeCache.txt").read_text()
        self.sanitizers = re.search(r"^FURROW_SANITIZE:STRING=(.*)", settings, re.M)[1]
        # ThreadSanitizer must be in a program from its start, and see all of its synchronisation.
        self.sanitizing = ["-fsanitize=thread"] * (self.sanitizers == "thread")
        # For OpenMP programs, whose own variables are guarded by locks that it cannot see.
        self.sanitizer_runtime = ["-Wl,--no-as-needed", "-ltsan"] * bool(self.sanitizing)
        # It cannot start if the dynamic loader is found before it, and HSA and OpenCL link to that.
        self.asan_first = ["-Wl,--no-as-needed", "-l:libasan.so.8"] * ("address" in self.sanitizers)
        self.roctx = self.linking("rocprofiler-sdk-roctx")
        self.headers = sorted((self.rocm / "include").rglob("*.h*")) + sorted(PROGRAMS.rglob("*.h"))
        self.headers += sorted((tree / "include").rglob("*.h"))

    def linking(self, library):
        lib = self.rocm / "lib"
        return [f"-I{self.rocm}/include", f"-L{lib}", f"-Wl,-rpath,{lib}", f"-l{library}"]

    def preloading(self, *libraries):
        """The environment that preloads these. A sanitizer's runtime has to come first."""
        first = {"thread": ["libtsan.so.2"], "address,undefined": ["libasan.so.8"]}
        return {"LD_PRELOAD": ":".join([*first.get(self.sanitizers, []), *map(str, libraries)])}

    def __call__(self, name, *flags, family="gcc", output=None):
        source = PROGRAMS / name
        command = [need(COMPILERS[family][source.suffix]), "-g", "-O1", source, *flags]
        inputs = b"".join(path.read_bytes() for path in [source, *self.headers])
        folder = self.cache / hashlib.sha1(repr(command).encode() + inputs).hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)
        program = folder / (output or source.stem)
        with (folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not program.exists():
                run(*command, "-o", program, cwd=folder)
        return program

    def library(self, name, *flags, family="gcc", output=None):
        output = output or f"lib{Path(name).stem}.so"
        return self(name, "-shared", "-fPIC", *flags, family=family, output=output)

    @cached_property
    def play(self):
        return self("play.cpp", "-std=c++20", "-pthread", *self.roctx)

    @cached_property
    def made_up_device(self):
        flags = ["-std=c++20", "-pthread", f"-I{TESTS.parent}/src", *self.roctx]
        return self("made_up_device.cpp", *flags)


class Trace:
    def __init__(self, furrow, path, recording=None):
        self.furrow, self.path, self.recording = furrow, path, recording

    def summarize(self, *options):
        return json.loads(self.furrow("summary", self.path, "--format=json", *options).stdout)

    @cached_property
    def summary(self):
        return self.summarize()

    @cached_property
    def lines(self):
        text = self.furrow("export", self.path, "--to=jsonl", "-o", "-", errors="strict").stdout
        return [json.loads(line) for line in text.split("\n")[:-1]]

    def select(self, type_="range", **fields):
        """In order of start, outermost first, without the recorder's own waits."""
        found = [
            line
            for line in self.lines
            if line["type"] == type_ and line.get("domain") != "furrow"
            if all(line.get(key) == value for key, value in fields.items())
        ]
        return sorted(found, key=lambda line: (line.get("start_ns", 0), line.get("depth", 0)))

    def outline(self, **fields):
        """Each range as its name, behind one dot for each level and with a ! if unfinished."""
        return [
            "." * line.get("depth", 0) + line["name"] + "!" * line.get("unfinished", False)
            for line in self.select(**fields)
        ]

    @property
    def counts(self):
        rows = self.summary["ranges"]
        return {row["name"]: row["count"] for row in rows if row["domain"] != "furrow"}

    @property
    def notices(self):
        return {notice["key"]: notice["count"] for notice in self.summary["notices"]}

    def paths(self, key=lambda line: line["name"].partition(" @ ")[0]):
        """Counts ranges by their chain of ancestors, and checks that each lies in its parent."""
        stacks, paths = {}, Counter()
        for line in self.select():
            if "depth" not in line:
                continue
            stack = stacks.setdefault(line["tid"], [])
            del stack[line["depth"] :]
            assert len(stack) == line["depth"]
            assert not stack or line["end_ns"] <= stack[-1]["end_ns"]
            stack.append(line)
            paths["/".join(map(key, stack))] += 1
        return paths


class Furrow:
    def __init__(self, prefix, build):
        self.command = prefix / "bin/furrow"
        self.build = build

    def __call__(self, *arguments, **options):
        return run(self.command, *arguments, **options)

    def record(self, *command, flags=(), **options):
        done = self("record", "--force", "-o", "trace", *flags, "--", *command, **options)
        return Trace(self, "trace", done)

    def script(self, script):
        """The command that makes the calls in `script`. See programs/play.cpp."""
        return [self.build.play, *shlex.split(script)]

    def play(self, script, **options):
        return self.record(*self.script(script), **options)

    def start(self, *command, flags=(), env=None):
        """Begins a recording in a process group of its own."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [self.command, "record", "--force", "-o", "trace", *flags, "--", *command]
        return subprocess.Popen(command, env=environment(env), text=True, process_group=0, **pipes)

    def open(self, path="trace"):
        return Trace(self, path)
