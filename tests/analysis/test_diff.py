"""Compares real runs. The machine may be busy, so the finer cases are in diff_test.cpp."""

import json
import re
import shutil
from pathlib import Path

import pytest

from harness import PROGRAMS, need, run
from mpi import OPEN_MPI


def keep(furrow, name, *command, **options):
    furrow.record(*command, **options)
    Path(name).parent.mkdir(exist_ok=True)
    Path("trace").rename(name)


def compare(furrow, *options, status=0):
    done = furrow("diff", "before", "after", "--format=json", *options, status=status)
    return json.loads(done.stdout)


@pytest.fixture
def paced(build):
    # Calls that spin to a deadline, and are much shorter than the scheduler's turn: most of them
    # take the same time on any machine.
    return [build("paced.c", *build.roctx), "spin", "200"]


def test_a_run_passes_against_itself(furrow, paced):
    keep(furrow, "before", *paced, "solve", "200", "update", "100")
    same = furrow("diff", "before", "before", "--fail-above=0%")
    assert re.match(r"No change beyond noise: (.*s) before and \1 after\.\n", same.stdout)
    assert "200 -> 200 of 'step'" in same.stdout
    assert "--fail-above 0% passed" in same.stderr


def test_a_slower_range_fails_the_gate(furrow, paced):
    keep(furrow, "before", *paced, "solve", "200", "update", "100")
    keep(furrow, "after", *paced, "solve", "200", "update", "5000")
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
    clock, ranges = done.stdout.split("\n\n")[:2]  # sampled functions may follow
    verdict, (heading, row, rest) = clock.splitlines()[0], ranges.splitlines()
    assert re.match(r"Slower: .*s before and .*s after; .* in 'update'", verdict)
    assert row.index("update") == heading.index("name")
    assert "2 more" in rest
    furrow("diff", "before", "after")
    assert [row["name"] for row in compare(furrow, "--name=solve")["ranges"]] == ["solve"]


def test_a_job_goes_by_its_slowest_rank(furrow, build):
    job = [*OPEN_MPI.launch(2), OPEN_MPI.compile(build, "mpi/uneven.c")]
    keep(furrow, "before", *job, "10", "10")
    for work in (["40", "1"], ["10", "40"]):
        shutil.rmtree("after", ignore_errors=True)
        keep(furrow, "after", *job, *work)
        result = compare(furrow, "--fail-above=5", status=1)
        assert result["verdict"] == "slower"
        assert "outside all ranges" in result["message"]
        assert (result["step"]["name"], result["step"]["count_after"]) == ("MPI_Allreduce", 50)
        assert result["after"]["mpi_startup_ns"] > 0


def test_a_program_with_no_ranges_goes_by_the_clock(furrow):
    keep(furrow, "before", "sleep", "0.05")
    keep(furrow, "after", "sleep", "1")
    result = compare(furrow, "--fail-above=5", status=1)
    assert (result["verdict"], result["step"], result["ranges"]) == ("slower", None, [])
    assert furrow("diff", "after", "before", "--fail-above=5").stdout.startswith("Faster: ")
    for option, message in [
        ("--to-time=20ms", "because of --to-time"),
        ("--by=step", "no step in common"),
        ("--name=solve", "no range matches --name solve"),
    ]:
        assert message in compare(furrow, "--fail-above=5", option, status=1)["message"]


def test_the_same_time_of_two_runs_is_compared_by_step(furrow, build):
    paced = [build("paced.c", *build.roctx), "sleep"]
    keep(furrow, "before", *paced, "400", "solve", "2000")
    keep(furrow, "after", *paced, "40", "solve", "20000")
    result = compare(furrow, "--fail-above=5", "--to-time=700ms", status=1)
    assert (result["verdict"], result["judged_by"]) == ("slower", "step")
    assert result["ranges"][0]["name"] == "solve"


def test_a_child_that_both_sides_lack_is_only_a_warning(furrow, build):
    helper = build("nothing.c", "-static")
    keep(furrow, "before", "sh", "-c", f"{helper}; true")
    done = furrow("diff", "before", "before", "--fail-above=5")
    assert "both sides lack the same things" in done.stderr
    keep(furrow, "after", "sh", "-c", "true")
    assert "not recorded alike" in compare(furrow, "--fail-above=5", status=1)["message"]


def test_folders_of_repeats(furrow, build):
    paced = [build("paced.c", *build.roctx), "sleep", "10", "solve"]
    for turn in range(3):
        keep(furrow, f"before/{turn}", *paced, "1000")
        keep(furrow, f"after/{turn}", *paced, "50000")
    Path("before/notes.txt").touch()
    result = compare(furrow, "--fail-above=5", status=1)
    assert (result["verdict"], result["run"]["basis"]) == ("slower", "runs")
    durations = [furrow.open(f"after/{turn}").summary["duration_ns"] for turn in range(3)]
    assert result["after"]["duration_ns"] == round(sum(durations) / 3)
    assert (result["after"]["runs"], result["ranges"][0]["after"]["count"]) == (3, 10)
    assert "(mean of 3 runs)" in furrow("diff", "before", "after/0").stdout


def test_a_bad_folder_is_named_with_its_fault(furrow):
    def refusal():
        return furrow("diff", "good", "runs", status=1).stderr

    keep(furrow, "good", *furrow.script("repeat 10 { push step pop }"))
    Path("runs").mkdir()
    assert "runs is not a trace, and has no traces in it" in refusal()
    shutil.copytree("good", "runs/a")
    Path("runs/b").mkdir()
    assert "runs/b is not a trace" in refusal()
    keep(furrow, "runs/b", "true")
    assert "runs/a and runs/b are traces of different programs: 'play' and 'true'" in refusal()
    shutil.rmtree("runs/b")
    shutil.copytree("good", "runs/b")
    [stream] = Path("runs/b").glob("*.stream")
    stream.write_bytes(stream.read_bytes()[:-10])
    assert f"runs/b is damaged or unfinished: {stream.name} " in refusal()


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
