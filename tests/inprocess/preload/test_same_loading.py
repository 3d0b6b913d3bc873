"""However a runtime is loaded, a call reaches the function that it reaches untraced."""

import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest

from harness import PROGRAMS, run
from mpi import MPICH, each_release

WAYS = ["local", "global", "deep"]


@pytest.fixture
def load(furrow, build):
    """Runs programs/loader.c untraced and traced, and gives the trace."""

    def both(*words, before=()):
        if "deep" in words and build.sanitizers:
            pytest.skip("sanitizers refuse RTLD_DEEPBIND")
        command = [*before, build("loader.c"), *map(str, words)]
        trace = furrow.record(*command)
        assert trace.recording.stdout == run(*command).stdout
        return trace

    return both


def openmp_library(build, family="gcc"):
    flags = ["-foffload=disable"] * (family == "gcc")
    return build.library("openmp/library.c", "-fopenmp", *flags, family=family)


def as_in_a_wheel(build, number):
    """A library that needs a copy of libgomp under another name, of the same length."""
    system = run("gcc", "-print-file-name=libgomp.so.1").stdout.strip()
    runtime, library = Path(f"libgomp-{number:04}"), Path(f"wheel{number}.so").absolute()
    for source, copy in ((system, runtime), (openmp_library(build), library)):
        copy.write_bytes(Path(source).read_bytes().replace(b"libgomp.so.1\0", b"%s\0" % runtime))
    return ["local", runtime.absolute(), "local", library]


def team_sizes(trace):
    return list(
        Counter(line["args"]["region"] for line in trace.select(op="implicit_task")).values()
    )


def test_absent_symbols_stay_absent(load):
    names = [
        "GOMP_parallel",
        "omp_get_wtime",
        "PMPI_Send",
        "clFinish",
        "hsa_init",
        "cuptiSubscribe",
    ]
    trace = load("weak", *(word for name in names for word in ("find", name)))
    assert set(trace.recording.stdout.split()) == {"0"}


@pytest.mark.parametrize("way", WAYS)
def test_libgomp_opened_late(load, build, way):
    calls = ["call", "set_threads", 3, "call", "count_threads", 0, "call", "offload", 0]
    trace = load(way, openmp_library(build), *calls, "find", "GOMP_parallel")
    assert trace.recording.stdout.split() == ["3", "3", "1", str(int(way == "global"))]
    assert (team_sizes(trace), len(trace.select(op="target"))) == ([3], 1)
    assert trace.summary["complete"]


def test_dladdr_names_the_library_of_a_traced_function(load):
    trace = load("local", "libgomp.so.1", "where", "GOMP_parallel")
    assert trace.recording.stdout.endswith("/libgomp.so.1 GOMP_parallel\n")


def test_a_program_built_for_gprof(furrow, build):
    trace = furrow.record(build("openmp/late.c", "-fopenmp", "-pg"), openmp_library(build))
    assert (team_sizes(trace), Path("gmon.out").exists()) == ([2, 2], True)
    calls = [
        "local",
        openmp_library(build),
        "call",
        "set_threads",
        "3",
        "call",
        "count_threads",
        "0",
    ]
    assert team_sizes(furrow.record(build("loader.c", "-pg"), *calls)) == [3]


def test_a_libgomp_that_is_built_in_is_named_as_missing(furrow, build):
    archive = run("gcc", "-print-file-name=libgomp.a").stdout.strip()
    trace = furrow.record(build("openmp/pause.c", "-fopenmp", "-s", archive))
    assert not trace.summary["complete"] and "has libgomp built in" in trace.recording.stderr


def test_a_late_library_shares_the_programs_team(furrow, build):
    trace = furrow.record(build("openmp/late.c", "-fopenmp"), openmp_library(build))
    assert trace.recording.stdout == "499500\n"
    assert len({line["tid"] for line in trace.select(op="work")}) == 2


def test_each_copy_of_libgomp_keeps_its_callers(load, build):
    words = []
    for copy in range(3):
        words += [*as_in_a_wheel(build, copy), "call", "set_threads", 2 + copy]
    for copy in range(3):
        words += ["use", 2 * copy + 1, "call", "count_threads", 0]
    assert team_sizes(load(*words)) == [2, 3, 4]


def test_libgomp_beside_llvms_runtime(load, build):
    words = []
    for threads, family in ((2, "gcc"), (3, "llvm")):
        words += ["local", openmp_library(build, family), "call", "set_threads", threads]
        words += ["call", "count_threads", 0]
    assert team_sizes(load(*words)) == [2, 3]


def test_libgomp_opened_and_closed_many_times(load, build):
    once = ["local", openmp_library(build), "call", "offload", 0, "close"]
    trace = load(*once * 20)
    assert (len(trace.select(op="target")), trace.summary["complete"]) == (20, True)


def test_a_failed_dlopen_changes_nothing(load, build, tmp_path):
    shutil.copy(openmp_library(build), "broken.so")
    broken = tmp_path / "broken.so"
    broken.write_bytes(broken.read_bytes().replace(b"libgomp.so.1", b"libnone.so.1"))
    words = ["local", openmp_library(build), *["local", broken] * 3, "local", "libm.so.6", "use", 0]
    assert team_sizes(load(*words, "call", "set_threads", 2, "call", "count_threads", 0)) == [2]


def test_a_namespace_of_its_own_is_named_as_missing(load, build):
    if build.sanitizers:
        pytest.skip("a sanitizer's runtime cannot serve two namespaces")
    trace = load("apart", openmp_library(build), "call", "offload", 0)
    assert (trace.summary["complete"], trace.notices) == (False, {"not_followed": 1})
    assert "liblibrary.so, which was opened with dlmopen" in trace.recording.stderr


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("look_up", [[], ["version", "ROCTX_4.1"]], ids=["dlsym", "dlvsym"])
def test_another_roctx(furrow, build, way, look_up):
    if way == "deep" and build.sanitizers:
        pytest.skip("sanitizers refuse RTLD_DEEPBIND")
    library = build.library("foreign_roctx.c", f"-Wl,--version-script={PROGRAMS}/foreign_roctx.map")
    calls = ["text", "roctxRangePushA", "opened", "call", "roctxRangePop", "0"]
    assert furrow.record(build("loader.c"), way, library, *look_up, *calls).outline() == ["opened"]


def test_roctx_in_a_library_that_binds_deeply(furrow, build):
    if build.sanitizers:
        pytest.skip("sanitizers refuse RTLD_DEEPBIND")
    foreign = build.library("foreign_roctx.c")
    library = build.library("steps.c", f"-I{build.rocm}/include", foreign)
    trace = furrow.record(build("loader.c"), "deep", library, "call", "main", "1")
    assert trace.paths() == {"step": 10, "step/work": 10}


@each_release
@pytest.mark.parametrize("way", WAYS)
def test_mpi_opened_late(load, mpi, way):
    mpi.program("mpicc")  # or it skips
    library = "libmpi.so.40" if mpi.is_open_mpi else "libmpich.so.12"
    library = mpi.home / "lib/libmpi.so" if mpi.is_from_conda else library
    calls = ["call", "MPI_Init", 0, "call", "MPI_Finalize", 0, "find", "MPI_Send"]
    trace = load(way, library, *calls, before=mpi.alone())
    assert trace.recording.stdout.split()[:2] == ["0", "0"]
    assert (trace.counts, trace.summary["complete"]) == ({"MPI_Init": 1, "MPI_Finalize": 1}, True)


def test_mpich_opened_by_python(furrow):
    script = """
import ctypes, os
mpi = ctypes.CDLL("libmpich.so.12")
results = mpi.MPI_Init(None, None), mpi.MPI_Barrier(0x44000000), mpi.MPI_Finalize()
os.write(1, b"%d %d %d " % results)  # in one piece, since two ranks write
"""
    trace = furrow.record(*MPICH.launch(2), sys.executable, "-c", script)
    assert trace.recording.stdout.split() == ["0"] * 6
    assert trace.counts == {"MPI_Init": 2, "MPI_Barrier": 2, "MPI_Finalize": 2}
