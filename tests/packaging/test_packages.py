"""The .deb, the tarball and FetchContent, with the checkout and its build out of reach."""

import json
import os
import re
import shutil
import subprocess
import warnings
from pathlib import Path

import pytest

from harness import PROGRAMS, TESTS, environment, need, run

CHECKOUT = TESTS.parent.resolve()
CONSUMER = [
    PROGRAMS / "consumer/CMakeLists.txt",
    PROGRAMS / "steps.c",
    CHECKOUT / "examples/reader/slow_ranges.c",
]
HIDE = 'while [ "$1" != -- ]; do mount -t tmpfs none "$1" || exit; shift; done; shift; exec "$@"'


def run_long(*command, env=None):
    done = subprocess.run(command, env=environment(env), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done


@pytest.fixture(autouse=True)
def consumer(furrow, build):
    if build.sanitizers:
        pytest.skip("a build with sanitizers is not packaged")
    Path("consumer").mkdir()
    for source in CONSUMER:
        shutil.copy(source, "consumer")


@pytest.fixture
def apart(build_tree, tmp_path):
    """Runs a command in a mount namespace where our folders are empty."""
    ours = [build_tree, (CHECKOUT / ".tools").resolve(), CHECKOUT]
    folders = [each for each in ours if each.exists() and not tmp_path.is_relative_to(each)]
    hiding = ["unshare", "--map-root-user", "--mount", "sh", "-c", HIDE, "sh", *folders, "--"]
    if run(*hiding, "test", "!", "-e", TESTS, status=None).returncode != 0:
        warnings.warn("mount namespaces are not allowed: the checkout stays in reach", stacklevel=1)
        hiding = []
    return lambda *command, **options: run_long(*hiding, *command, **options)


def pack(build_tree, generator, pattern):
    run_long("cpack", "--config", build_tree / "CPackConfig.cmake", "-G", generator, "-B", "packed")
    (package,) = Path("packed").glob(pattern)
    shutil.rmtree("packed/_CPack_Packages")
    return package


def configure(apart, *options, env=None):
    apart("cmake", "-S", "consumer", "-B", "out", "-G", "Ninja", *options, env=env)


def build_and_trace(apart, env=None):
    apart("cmake", "--build", "out", "--target", "traced", "-j", str(os.cpu_count()), env=env)
    assert len(apart("out/slow_ranges", "out/steps.furrow", "step", "0").stdout.splitlines()) == 20
    assert Path("out/steps.html").read_text().lower().startswith("<!doctype html>")


def check_every_export(apart, prefix):
    """Some formats load a library of their own."""
    usage = apart(prefix / "bin/furrow", "export", "--help").stdout
    sampled = "out/steps; sleep 0.2; timeout 0.2 sh -c 'while :; do :; done'; true"
    apart(prefix / "bin/furrow", "record", "-o", "all.furrow", "--", "sh", "-c", sampled)
    for name in re.search(r"--to TEXT:\{(.*?)\}", usage)[1].split(","):
        apart(prefix / "bin/furrow", "export", "all.furrow", "--to", name, "-o", f"as.{name}")
        assert Path(f"as.{name}").stat().st_size > 0


def test_the_deb(build_tree, apart):
    need("dpkg-shlibdeps")
    deb = pack(build_tree, "DEB", "*.deb")
    run("dpkg-deb", "--raw-extract", deb, "root")
    prefix = Path("root/usr").absolute()
    configure(apart, f"-DCMAKE_PREFIX_PATH={prefix}")
    build_and_trace(apart)
    check_every_export(apart, prefix)

    depends = run("dpkg-deb", "--field", deb, "Depends").stdout
    assert {"libc6", "libstdc++6", "libzstd1", "libdw1"} <= set(depends.split())
    assert "libomp" not in depends
    assert "roc" not in Path("root/DEBIAN/shlibs").read_text()
    for searched in ("bin", "include", "lib", "lib/cmake", "lib/pkgconfig"):
        assert list((prefix / searched).glob("*roc[tp]*")) == []
    notices = (prefix / "share/doc/furrow/copyright").read_text()
    assert all(
        name in notices
        for name in ("The Furrow authors", "libcli11", "protozero", "rapidjson", "utfcpp", "preact")
    )


def test_the_tarball_in_a_moved_folder(build_tree, apart):
    run("tar", "xf", pack(build_tree, "TGZ", "*.tar.gz"))
    (unpacked,) = Path().glob("furrow-*")
    prefix = unpacked.rename("moved here").absolute()
    configure(apart, f"-DCMAKE_PREFIX_PATH={prefix}")
    build_and_trace(apart)
    check_every_export(apart, prefix)

    apart(prefix / "lib/furrow/rocm/bin/rocprofv3", "--marker-trace", "-o", "a", "--", "out/steps")
    assert list(Path().glob("**/a_marker_api_trace.csv")) != []

    binaries = [
        *prefix.glob("bin/*"),
        *prefix.glob("libexec/*"),
        prefix / "lib/libfurrow-reader.so",
    ]
    loaded = re.findall(r"(\S+)\.so\S* => (.*) \(", apart("ldd", *binaries).stdout)
    outside = {name for name, path in loaded if not Path(path).is_relative_to(prefix)}
    assert "libc" in outside
    assert outside <= {"libc", "libm", "libdl", "librt", "libpthread", "libgcc_s", "libstdc++"}
    if shutil.which("dpkg-query"):
        for library in (prefix / "lib/furrow/bundled").iterdir():
            assert (prefix / f"share/doc/furrow/bundled/{library.name}.copyright").exists()


@pytest.fixture
def git_url(tmp_path):
    """A repository of the working files."""
    if not (CHECKOUT / ".git").exists():
        pytest.skip("the sources are not a git checkout")
    listed = run("git", "-C", CHECKOUT, "ls-files", "-zco", "--exclude-standard").stdout
    for name in listed.split("\0"):
        if (CHECKOUT / name).is_file():
            Path("origin", name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, Path("origin", name))
    git = ["git", "-C", "origin", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    run(*git, "init", "--initial-branch=main")
    run(*git, "add", "--all")
    run(*git, "commit", "--no-gpg-sign", "--message=All")
    return (tmp_path / "origin").as_uri()


def check_fetched_sources_are_untouched():
    assert run("git", "-C", "out/_deps/furrow-src", "status", "-s", "--ignored").stdout == ""


def test_as_a_subproject_it_leaves_the_parent_alone(apart, git_url):
    configure(apart, f"-DFURROW_URL={git_url}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    cache = Path("out/CMakeCache.txt").read_text().splitlines()
    assert {"CMAKE_BUILD_TYPE:STRING=", "BUILD_TESTING:BOOL=ON"} <= set(cache)
    assert not Path("out/CPackConfig.cmake").exists()
    check_fetched_sources_are_untouched()

    entries = json.loads(Path("out/compile_commands.json").read_text())
    (own,) = (entry["command"] for entry in entries if entry["file"].endswith("slow_ranges.c"))
    assert {word for word in own.split() if word.startswith("-")} == {"-isystem", "-o", "-c"}
    others = [entry["command"] for entry in entries if "_deps" in entry["file"]]
    assert others != []
    assert all(" -O" in command for command in others)

    configure(apart)  # now with the parent's tests on
    targets = set(re.findall(r"CMakeFiles/([\w-]+)\.dir/", Path("out/build.ninja").read_text()))
    assert {name for name in targets if not name.startswith("furrow")} == {
        "steps",
        "amd_steps",
        "slow_ranges",
    }


def test_from_a_git_url(apart, git_url, tmp_path):
    if not os.environ.get("FURROW_SLOW_TESTS"):
        pytest.skip("it builds all of Furrow again; `scripts/test long` runs it")
    env = {"CCACHE_BASEDIR": str(tmp_path), "npm_config_prefer_offline": "true"}
    if shutil.which("ccache"):
        env["CMAKE_CXX_COMPILER_LAUNCHER"] = "ccache"
    quick = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-O0", "-DCMAKE_DEBUG_POSTFIX=d"]
    configure(apart, f"-DFURROW_URL={git_url}", *quick, env=env)
    shutil.rmtree("origin")
    build_and_trace(apart, env=env)
    check_fetched_sources_are_untouched()
