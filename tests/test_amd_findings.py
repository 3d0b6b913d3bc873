"""`furrow diagnose` on faults planted in a HIP program. A busy machine adds gaps of its own, so the
sizes are held against the simulated GPU's log as well as the program's clock."""

import json
from collections import Counter
from itertools import pairwise

import pytest

KINDS = ["device_idle", "launch_bound", "transfer_bound"]
SHORT_GAP_NS = 250_000


def diagnose(furrow, *options):
    return json.loads(furrow("diagnose", "trace", "--format=json", *options).stdout)["findings"]


def losses_in(log):
    """For work that never overlaps."""
    log = sorted(log, key=lambda work: work.start_ns)
    gaps = [after.start_ns - before.end_ns for before, after in pairwise(log)]
    return {
        "device_idle": sum(gap for gap in gaps if gap >= SHORT_GAP_NS),
        "launch_bound": sum(gap for gap in gaps if gap < SHORT_GAP_NS),
        "transfer_bound": sum(work.end_ns - work.start_ns for work in log if work.kind == "copy"),
    }


@pytest.mark.parametrize(
    ("kind", "places"),
    [
        ("device_idle", {"prepare"}),
        ("launch_bound", {"busy(unsigned long)"}),
        ("transfer_bound", {"host to device", "device to host"}),
    ],
)
def test_a_planted_fault_is_found_with_its_size(furrow, bed, kind, places):
    planted_ns = int(furrow.record(bed.hip_program, kind, env=bed.env()).recording.stdout)
    findings = diagnose(furrow, "--threshold=0%")
    assert {finding["where"] for finding in findings if finding["kind"] == kind} == places
    lost = Counter()
    for finding in findings:
        lost[finding["kind"]] += finding["lost_ns"]
    assert lost[kind] == pytest.approx(losses_in(bed.take_log())[kind], rel=0.05)
    assert lost.total() == pytest.approx(planted_ns, rel=0.25)


@pytest.mark.parametrize("kind", KINDS)
def test_its_mended_twin_has_no_such_finding(furrow, bed, kind):
    trace = furrow.record(bed.hip_program, kind, "0", env=bed.env())
    assert trace.counts["busy(unsigned long)"] > 10
    assert kind not in [finding["kind"] for finding in diagnose(furrow)]
