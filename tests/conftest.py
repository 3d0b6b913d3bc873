import os
import signal
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")
from amd import Bed  # noqa: E402
from harness import Builder, Furrow  # noqa: E402
from pocl import Pocl  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--build", type=Path, default="build/dev", help="the build tree to test")


def pytest_configure():
    # nohup and a shell's & ignore these, and the programs under test would inherit that.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)  # a handler ends at exec


@pytest.fixture(scope="session")
def build_tree(request):
    return request.config.getoption("--build").resolve()


@pytest.fixture(scope="session")
def build(build_tree):
    return Builder(build_tree)


@pytest.fixture
def furrow(build_tree, build, tmp_path, monkeypatch):
    """Runs the command in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    return Furrow(build_tree, build)


@pytest.fixture(scope="session")
def pocl(build):
    return Pocl(build)


@pytest.fixture(scope="session")
def bed(build_tree, build):
    """AMD's runtimes on a simulated driver."""
    return Bed(build_tree, build)


@pytest.fixture(scope="session")
def real_traces():
    """Other tools' traces from real GPUs. They are not the project's to ship."""
    folder = os.environ.get("FURROW_REAL_TRACES")
    if not folder:
        pytest.skip("FURROW_REAL_TRACES does not name the folder of public traces")
    return Path(folder).resolve()
