"""`furrow diagnose` on real programs. diagnosis_test.cpp has the exact values."""

import json
import re
from pathlib import Path

import pytest

from findings import without_contention
from harness import PROGRAMS, TESTS, each_compiler

PLACES = {
    "load_imbalance": "parallel @ imbalance",
    "serial_section": "write output",
    "lock_contention": "critical wait @ contention",
    "fine_grained_regions": "parallel @ fine",
}


def diagnose(furrow, *options, trace="trace"):
    return without_contention(
        json.loads(furrow("diagnose", trace, "--format=json", *options).stdout)
    )


@pytest.fixture
def faults(build, family):
    return build("faults.c", "-fopenmp", "-fno-optimize-sibling-calls", *build.roctx, family=family)


@each_compiler
@pytest.mark.parametrize("kind", PLACES)
def test_a_planted_fault_comes_first_with_its_size(furrow, faults, family, kind):
    planted_ns = int(furrow.record(faults, kind).recording.stdout)
    diagnosis = diagnose(furrow)
    finding = diagnosis["findings"][0]
    assert finding["kind"] == kind
    assert finding["where"].startswith(PLACES[kind])
    assert finding["within"] == "step"
    assert finding["lost_ns"] == pytest.approx(planted_ns, rel=0.1)
    if kind != "serial_section" and family == "llvm":  # GCC's lines are only near
        line = int(finding["source"].removeprefix("faults.c:"))
        assert "#pragma omp" in (PROGRAMS / "faults.c").read_text().split("\n")[line - 1]
    assert (diagnosis["step"]["name"], diagnosis["step"]["count"]) == ("step", 8)

    text = furrow("diagnose", "trace").stdout
    assert f". {finding['title']}: " in text
    assert finding["advice"] in text
    assert "Furrow cost about" in text


@pytest.mark.parametrize("family", ["gcc"])
@pytest.mark.parametrize("kind", PLACES)
def test_its_mended_twin_has_no_finding(furrow, faults, kind):
    furrow.record(faults, kind, "mended")
    diagnosis = diagnose(furrow)
    assert diagnosis["findings"] == []
    assert diagnosis["efficiency"]["threads"] == 4
    assert diagnosis["efficiency"]["parallel"] > 0.85
    assert diagnosis["overhead"]["collector_ns"] > 0
    assert diagnose(furrow, "--threshold=0%")["findings"] != []


@pytest.mark.parametrize("family", ["llvm"])
def test_a_filter_that_hides_the_findings_says_so(furrow, faults):
    furrow.record(faults, "load_imbalance")
    text = furrow("diagnose", "trace", "--name=absent").stdout
    assert re.search(r"--name absent leaves out \d finding", text)


@pytest.mark.parametrize("family", ["llvm"])
def test_a_team_that_began_unrecorded_is_pointed_out(furrow, build, family):
    program = build("late_resume.c", "-fopenmp", *build.roctx, family=family)
    furrow("record", "-o", "trace", "--paused", "--", program)
    assert "began while recording was off" in diagnose(furrow)["unjudged"][0]


@pytest.mark.parametrize("family", ["gcc"])
def test_a_slow_start_is_serial_but_the_time_before_the_program_is_not(furrow, faults):
    furrow.record("sh", "-c", 'sleep 0.5; exec "$0" slow_start mended', faults)
    finding = diagnose(furrow)["findings"][0]
    assert (finding["kind"], finding["where"][:7]) == ("serial_section", "before ")
    assert 250e6 <= finding["lost_ns"] < 650e6


def test_with_no_team_ranges_count_as_work(furrow):
    furrow.play("push a pop", flags=["--no-sampling"])
    diagnosis = diagnose(furrow)
    assert diagnosis["efficiency"]["basis"] == "ranges"
    assert diagnosis["overhead"]["events"] == 2
    assert (diagnosis["findings"], diagnosis["step"]) == ([], None)
    assert diagnosis["verdict"]["title"] == "Nothing could be judged"
    assert "No findings" not in furrow("diagnose", "trace").stdout


def test_the_cost_of_a_few_processes_is_part_of_the_estimate(furrow):
    furrow.play("repeat 50 { fork { push a pop } }")
    overhead = diagnose(furrow)["overhead"]
    assert overhead["processes_ns"] >= 50 * 100_000
    assert overhead["launch_ns"] > 0
    assert overhead["recording_ns"] > overhead["processes_ns"] + overhead["launch_ns"]
    assert diagnose(furrow, "--from=1ns")["overhead"]["launch_ns"] < overhead["launch_ns"]


@pytest.fixture
def lookalikes(build):
    return build("lookalikes.c", "-fopenmp", *build.roctx)


@pytest.mark.parametrize(
    ("case", "kind", "doubt"),
    [
        ("child", "serial_section", "probably waits for it"),
        ("master", "load_imbalance", "`master`"),
        ("nested", "load_imbalance", "nested region"),
    ],
)
def test_a_finding_says_what_the_trace_cannot_rule_out(furrow, lookalikes, case, kind, doubt):
    furrow.record(lookalikes, case, flags=["--no-sampling"])
    finding = diagnose(furrow)["findings"][0]
    assert finding["kind"] == kind
    assert doubt in finding["doubt"]
    assert "   unsure  " in furrow("diagnose", "trace").stdout


def test_a_parent_that_waits_for_its_child_is_no_serial_section(furrow, lookalikes):
    furrow.record(lookalikes, "child")
    assert "probably waits for it" not in furrow("diagnose", "trace").stdout
    diagnosis = diagnose(furrow, "--threshold=25")
    assert diagnosis["findings"] == []


@pytest.mark.parametrize("case", ["teams", "lone"])
def test_a_region_inside_a_team_of_one_is_judged(furrow, lookalikes, case):
    furrow.record(lookalikes, case)
    diagnosis = diagnose(furrow)
    finding = diagnosis["findings"][0]
    assert (finding["kind"], diagnosis["unjudged"]) == ("load_imbalance", [])
    assert finding["where"].startswith("parallel @ uneven")
    assert finding["evidence"][0].startswith("Thread 1 of 2 is late")
    assert [region["count"] for region in diagnosis["regions"]] == [2, 2]


def test_an_empty_trace_says_why(furrow):
    furrow.record("true", flags=["--no-sampling"])
    assert diagnose(furrow)["efficiency"]["basis"] == "none"
    assert "the trace is empty" in furrow("diagnose", "trace").stderr


@pytest.mark.parametrize("family", ["llvm"])
def test_a_cut_trace_is_judged_as_far_as_it_goes(furrow, faults):
    furrow.record(faults, "load_imbalance")
    stream = Path("trace/0.stream")
    stream.write_bytes(stream.read_bytes()[:-10])
    diagnosis = diagnose(furrow)
    assert not diagnosis["complete"]
    assert diagnosis["findings"][0]["kind"] == "load_imbalance"
    assert any("missing" in caveat for caveat in diagnosis["caveats"])


@pytest.mark.parametrize("stored", sorted((TESTS / "traces").iterdir()), ids=lambda path: path.name)
def test_stored_traces_can_be_diagnosed(furrow, stored):
    diagnosis = diagnose(furrow, trace=stored)
    assert diagnosis["complete"]
    assert 0 < diagnosis["efficiency"]["parallel"] <= 1


def test_names_stay_text(furrow):
    name = '"\x1b[31m</script>\n'
    furrow.record(furrow.build.play, "repeat", "500", "{", "push", name, "sleep", "1", "pop", "}")
    assert diagnose(furrow)["step"]["name"] == name
    assert "\x1b" not in furrow("diagnose", "trace").stdout
