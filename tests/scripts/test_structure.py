"""scripts/check_structure.py, on small trees that break each of its rules."""

import json
import sys

import pytest

from harness import TESTS, run


def check(tmp_path, files, *more):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    script = TESTS.parent / "scripts/check_structure.py"
    done = run(sys.executable, script, tmp_path, *more, status=None)
    assert (done.returncode == 0) == (done.stderr == "")
    return done.stderr


@pytest.mark.parametrize(
    ("user", "used", "is_allowed"),
    [
        ("cli", "common/model", True),
        ("analysis/diff", "trace/read", True),
        ("inprocess/sources/new", "inprocess/support", True),
        ("inprocess/preload", "inprocess/sources/new", True),
        ("trace/read", "analysis", False),
        ("analysis/diff", "analysis/diagnose/inner", False),
        ("inprocess/sources/new", "inprocess/sources/mpi", False),
        ("inprocess/recorder", "base", False),
        ("inprocess/sources/amd", "rocprofiler/sdk", False),
        ("cli", "inprocess/support", False),
    ],
)
def test_includes_point_one_way(tmp_path, user, used, is_allowed):
    said = check(tmp_path, {f"{user}/a.cpp": f'#include "{used}/b.h"\n', f"{used}/b.h": ""})
    assert said == "" if is_allowed else f"may not include {used}/b.h" in said


def test_no_file_escapes_the_rules(tmp_path):
    said = check(tmp_path, {"new/a.h": "", "base/a.h": '#include "../cli/b.h"\n', "cli/b.h": ""})
    assert "new/a.h: its folder has no row" in said and "name ../cli/b.h by its path" in said


def test_a_file_in_two_targets(tmp_path):
    source, unity = tmp_path / "base/a.cpp", tmp_path / "Unity/unity.cxx"
    units = {"one": source, "two": unity}
    commands = [
        {"file": str(unit), "command": f"c++ -o CMakeFiles/{target}.dir/a.o"}
        for target, unit in units.items()
    ]
    files = {source: "", unity: f'#include "{source}"\n', "commands": json.dumps(commands)}
    assert "compiled into one and two" in check(tmp_path, files, tmp_path / "commands")
