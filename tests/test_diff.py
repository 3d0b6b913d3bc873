"""Compares real runs. The machine may be busy, so the finer cases are in unit/diff_test.cpp."""

import json
import shutil
from pathlib import Path

import pytest

from harness import PROGRAMS, need, run


def keep(furrow, name, *command, **options):
    furrow.record(*command, **options)
    Path("trace").rename(name)


def compare(furrow, *options, status=0):
    done = furrow("diff", "before", "after", "--format=json", *options, status=status)
    return json.loads(done.stdout)


@pytest.fixture
def paced(build):
    # Calls that spin to a deadline, and are much shorter than the scheduler's turn: most of them
    # take the same time on any machine.
    return [build("paced.c", *build.roctx), "spin", "200"]


def test_identical_runs_pass(furrow, paced):
    for name in ("before", "after"):
        keep(furrow, name, *paced, "solve", "200", "update", "100")
    result = compare(furrow, "--fail-above=5", status=None)
    assert {row["name"] for row in result["ranges"]} == {"step", "solve", "update"}
    for row in result["ranges"]:
        if row["name"] != "step":
            assert row["verdict"] == "same" or row["cause"] == "tail"  # a change of load
    same = furrow("diff", "before", "before", "--fail-above=0%")
    assert same.stdout.startswith("No change beyond noise.\n")
    assert "--fail-above 0% passed" in same.stderr


def test_a_slower_range_fails_the_gate(furrow, paced):
    keep(furrow, "before", *paced, "solve", "200", "update", "100")
    keep(furrow, "after", *paced, "solve", "200", "update", "500")
    result = compare(furrow, "--fail-above", "5%", status=1)
    first = result["ranges"][0]
    assert (first["name"], first["verdict"]) == ("update", "slower")
    assert (result["complete"], result["gate"]["passed"]) == (True, False)
    assert result["gate"]["ranges"][0]["name"] == "update"

    exact = {row["name"]: row for row in furrow.open("after").summary["ranges"]}
    for row in result["ranges"]:
        assert row["after"].items() <= exact[row["name"]].items()

    done = furrow("diff", "before", "after", "--fail-above=5", "--top=1", status=1)
    assert "'update'" in done.stderr
    verdict, _, _, heading, row, rest = done.stdout.splitlines()
    assert "'update'" in verdict
    assert row.index("update") == heading.index("name")
    assert "2 more" in rest
    furrow("diff", "before", "after")
    assert [row["name"] for row in compare(furrow, "--name=solve")["ranges"]] == ["solve"]


def test_regions_are_matched_across_a_rebuild(furrow, build, tmp_path):
    moved = tmp_path / "paced.c"
    moved.write_text("\n" * 7 + (PROGRAMS / "paced.c").read_text())
    flags = ["-fopenmp", *build.roctx, *build.sanitizer_runtime]
    keep(furrow, "before", build("paced.c", *flags), "spin", "5", "part", "10")
    # Not through `build`, which would keep a copy for each temporary folder.
    run(need("gcc"), "-g", "-O1", moved, *flags, "-o", "moved")
    keep(furrow, "after", "./moved", "spin", "5", "part", "10")
    rows = compare(furrow, "--domain=openmp")["ranges"]
    assert any(row["name"].startswith("parallel @ main") for row in rows)
    for row in rows:
        assert row["before"]["name"] != row["after"]["name"]


def test_names_stay_text_and_numbers_are_pooled(furrow):
    odd = '</b>"\x1b[2J'
    keep(furrow, "before", *furrow.script("repeat 500 { push @new pop } push old pop"))
    keep(furrow, "after", *furrow.script(f"repeat 600 {{ push @new pop }} push '{odd}' pop"))
    rows = {row["name"]: row for row in compare(furrow)["ranges"]}
    assert rows.keys() == {"name #", "old", odd}
    assert (rows["old"]["verdict"], rows[odd]["verdict"]) == ("removed", "added")
    assert (rows["name #"]["before"]["count"], rows["name #"]["after"]["count"]) == (500, 600)
    assert "\x1b" not in furrow("diff", "before", "after", "--all").stdout


def test_a_cut_trace_cannot_pass(furrow):
    keep(furrow, "before", *furrow.script("repeat 10 { push step pop }"))
    shutil.copytree("before", "after")
    [stream] = Path("after").glob("*.stream")
    stream.write_bytes(stream.read_bytes()[:-10])
    result = compare(furrow)
    assert (result["complete"], result["verdict"]) == (False, "unknown")
    done = furrow("diff", "before", "after", "--fail-above=1000", status=1)
    assert done.stdout.startswith("No verdict: the second trace is damaged")
    assert "warning: after: " in done.stderr
    assert "cannot be judged" in done.stderr


@pytest.mark.parametrize("limit", ["", "five", "-1", "5%%", "5 ms", "nan", "inf"])
def test_a_wrong_limit_is_wrong_usage(furrow, limit):
    done = furrow("diff", "before", "after", "--fail-above", limit, status=2)
    assert "--fail-above" in done.stderr


def test_the_output_is_a_file_outside_both_traces(furrow):
    for name in "ab":
        furrow("record", "-o", name, "--", *furrow.script("push step pop"))
    for name in "ab":
        done = furrow("diff", "a", "b", "-o", f"{name}/0.stream", status=1)
        assert "is part of the trace" in done.stderr
    assert furrow("diff", "a", "b", "-o", "out").stdout == ""
    assert Path("out").read_text() == furrow("diff", "a", "b").stdout
