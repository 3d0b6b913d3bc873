"""The installed package, after its prefix has been moved."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import COMPILERS, PROGRAMS, TESTS, Furrow, each_compiler, need, run


@pytest.fixture(scope="module")
def prefix(build_tree, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", build_tree, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture
def installed(prefix, furrow, build):
    return Furrow(prefix, build)


@pytest.fixture
def rocm(installed):
    return Path(installed("config", "--rocm-path").stdout.removesuffix("\n"))


def test_amds_names_stay_in_their_own_folder(prefix, rocm):
    assert rocm.is_relative_to(prefix)
    for name in ("librocprofiler-sdk-roctx.so", "libroctx64.so"):
        assert (rocm / "lib" / name).exists()
    for name in (
        "librocprofiler-sdk-roctx.so.0",
        "librocprofiler-sdk-roctx.so.1",
        "libroctx64.so.4",
    ):
        assert (rocm / "lib" / name).exists()
    outside = [path for path in prefix.rglob("*roc[tp]*") if not path.is_relative_to(rocm)]
    assert {path.parent for path in outside} <= {prefix / "share/doc/furrow/docs"}


@pytest.mark.parametrize("library", ["libfurrow-preload.so", "libfurrow-amd.so"])
def test_record_names_a_missing_library(prefix, furrow, build, library):
    shutil.copytree(prefix, "damaged", symlinks=True, copy_function=os.link)
    missing = Path("damaged/lib/furrow", library).absolute()
    missing.unlink()
    done = Furrow(Path("damaged"), build)("record", "--", "touch", "ran", status=None)
    assert f"cannot read {missing}: No such file or directory; install Furrow again" in done.stderr
    assert done.returncode != 0
    assert not Path("ran").exists()


def test_the_example_builds_with_cmake(installed, prefix):
    run("cmake", "-S", TESTS.parent / "examples/heat", "-B", ".", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", ".")
    paths = installed.record("./heat").paths()
    assert paths["step"] == paths["step/diffuse/parallel"] == 200


def test_pkg_config(installed, prefix):
    Path("prefix").symlink_to(prefix)  # pkg-config's output cannot carry a space through a shell
    search = {"PKG_CONFIG_PATH": Path("prefix/lib/pkgconfig").absolute()}
    flags = run(need("pkg-config"), "--cflags", "--libs", "furrow", env=search).stdout.split()
    run("gcc", PROGRAMS / "steps.c", *flags, "-o", "steps")
    assert run("./steps").stdout == "10\n"
    assert installed.record("./steps").counts == {"step": 10, "work": 10}


@each_compiler
@pytest.mark.parametrize(("suffix", "standard"), [(".c", "c99"), (".cpp", "c++11")])
def test_each_c_header_stands_alone(rocm, family, suffix, standard):
    sources = []
    for number, header in enumerate((rocm / "include").rglob("*.h")):
        sources.append(Path(f"{number}{suffix}"))
        sources[-1].write_text(
            f"#include <{header.relative_to(rocm / 'include')}>\nint not_empty;\n"
        )
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", f"-std={standard}"]
    run(need(COMPILERS[family][suffix]), *strict, "-I", rocm / "include", *sources)
    assert sources


@pytest.mark.parametrize(
    ("library", "exports"),
    [
        (
            "libfurrow-preload.so",
            r"roctx\w+|ompt_start_tool|furrow_ompt_guest|dladdr|dlmopen|__gmon_start__"
            r"|InitializeInjectionNvtx(2|Extension)|__itt_api_init|furrow_connect_1|furrow_recorder_link"
            r"|furrow_cupti_claim|exec(l|le|lp|v|ve|veat|vp|vpe)|fexecve|posix_spawnp?|system|popen"
            r"|clGetLayerInfo|clInitLayer|__asan_default_options",
        ),
        ("librocprofiler-sdk.so", r"rocprofiler_\w+|ompt_start_tool"),
        ("libfurrow-amd.so", "OnLoad|OnUnload|rocprofiler_set_api_table"),
        ("libfurrow-cuda.so", "InitializeInjection"),
        ("librocprofiler-sdk-roctx.so", r"roctx\w+"),
        ("libroctx64.so", r"(roctx\w+@@)?ROCTX_4\.1"),
    ],
)
def test_libraries_need_only_libc_and_export_only_their_api(prefix, build, library, exports):
    if build.sanitizers:
        pytest.skip("this build needs the sanitizers' libraries")
    (path,) = {path.resolve() for path in prefix.rglob(library)}
    needed = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", path).stdout)
    assert [name for name in needed if not name.startswith("ld-linux")] == ["libc.so.6"]
    symbols = run("nm", "-Dj", "--defined-only", path).stdout.split()
    assert [symbol for symbol in symbols if not re.fullmatch(exports, symbol)] == []


def test_the_reader_example_builds_with_cmake_and_with_pkg_config(installed, prefix):
    example = TESTS.parent / "examples/reader"
    run("cmake", "-S", example, "-B", ".", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", ".")
    Path("prefix").symlink_to(prefix)
    search = {"PKG_CONFIG_PATH": Path("prefix/lib/pkgconfig").absolute()}
    flags = run(need("pkg-config"), "--cflags", "--libs", "furrow-reader", env=search).stdout
    run("gcc", example / "slow_ranges.c", *flags.split(), "-o", "by_hand")
    installed.play("push slow sleep 20 pop push other sleep 20 pop mark slow")
    for program in ("./slow_ranges", "./by_hand"):
        assert re.fullmatch(r"slow took .* on play\n", run(program, "trace", "s*", "0.01").stdout)


def test_no_file_names_the_checkout_or_the_build(prefix, build_tree, build):
    if build.sanitizers:
        pytest.skip("this build has debugging information")
    checkout = TESTS.parent.resolve()
    folders = [
        bytes(each) + b"/" for each in (checkout, build_tree, (checkout / ".tools").resolve())
    ]
    for path in prefix.rglob("*"):
        if path.is_symlink():
            assert path.resolve(strict=True).is_relative_to(prefix)
        elif path.is_file():
            content = path.read_bytes()
            assert [folder for folder in folders if folder in content] == [], path
