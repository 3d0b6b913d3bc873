"""Which line gets the blame for time in an installed package."""

import json
import sys
from pathlib import Path

import pytest

from harness import need_module

PACKAGE = """import multiprocessing, time
def work():
    while time.thread_time() < 0.3: sum(range(10_000))
def in_worker():
    multiprocessing.get_context("spawn").Process(target=work).start()
exec(compile("def generated(): work()", "<made by heavy>", "exec"))
if __name__ == "__main__": work()
"""
NUMPY = """import numpy, time
small = numpy.ones(4)
while time.thread_time() < 0.6:
    for _ in range(1000): numpy.median(small)
"""


@pytest.fixture
def blamed(furrow):
    """Runs Python beside an installed package, and gives the hottest line."""
    packages = Path(f"prefix/lib/python3.{sys.version_info.minor}/site-packages").absolute()
    packages.mkdir(parents=True)
    (packages / "heavy.py").write_text(PACKAGE)

    def hottest_line(*arguments):
        furrow.record(sys.executable, *arguments, env={"PYTHONPATH": str(packages)})
        found = json.loads(furrow("diagnose", "trace", "--format=json").stdout)
        return found["hottest"]["lines"][0]["source"]

    return hottest_line


@pytest.mark.parametrize(
    ("script", "call", "line"),
    [
        ("mine.py", "work", "mine.py:2"),
        ("mine.py", "generated", "mine.py:2"),
        ("bin/mine", "work", "mine:2"),
        ("prefix/bin/installed", "work", "heavy.py:3"),
        ("mine.py", "in_worker", "heavy.py:3"),
    ],
)
def test_the_users_own_line_is_blamed_if_there_is_one(blamed, script, call, line):
    Path(script).parent.mkdir(exist_ok=True)
    Path(script).write_text(f"import heavy\nif __name__ == '__main__': heavy.{call}()\n")
    assert blamed(script) == line


def test_a_package_that_is_the_program(blamed):
    assert blamed("-m", "heavy") == "heavy.py:3"


def test_numpy(blamed):
    need_module("numpy")
    Path("mine.py").write_text(NUMPY)
    assert blamed("mine.py") == "mine.py:4"


def test_a_function_has_one_row_whoever_calls_it(furrow, blamed):
    blamed(
        "-c", "import heavy, threading; threading.Thread(target=heavy.work).start(); heavy.work()"
    )
    assert [row["name"] for row in furrow.open().summary["functions"]].count("work") == 1
