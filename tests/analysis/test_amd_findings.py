"""`furrow diagnose` on faults planted in a HIP program. A busy machine adds gaps of its own, so the
sizes are held against the simulated GPU's log as well as the program's clock."""

import json
from itertools import pairwise

import pytest

PLACES = {
    "device_idle": {"prepare"},
    "launch_bound": {"busy(unsigned long)"},
    "transfer_bound": {"host to device", "device to host"},
}
SLOW_GPU = {"SIMULATED_GPU_LAUNCH_NS": "25000", "SIMULATED_GPU_NS_PER_BYTE": "12"}
SHORT_GAP_NS = 250_000


def findings_of(furrow, kind):
    findings = json.loads(furrow("diagnose", "trace", "--format=json").stdout)["findings"]
    return [finding for finding in findings if finding["kind"] == kind]


def losses_in(log):
    """For work that never overlaps."""
    log = sorted(log, key=lambda work: work.start_ns)
    gaps = [after.start_ns - before.end_ns for before, after in pairwise(log)]
    return {
        "device_idle": sum(gap for gap in gaps if gap >= SHORT_GAP_NS),
        "launch_bound": sum(gap for gap in gaps if gap < SHORT_GAP_NS),
        "transfer_bound": sum(work.end_ns - work.start_ns for work in log if work.kind == "copy"),
    }


@pytest.mark.parametrize("kind", PLACES)
def test_a_planted_fault_is_found_with_its_size(furrow, bed, kind):
    planted_ns = int(furrow.record(bed.hip_program, kind, env=bed.env(**SLOW_GPU)).recording.stdout)
    findings = findings_of(furrow, kind)
    assert {finding["where"] for finding in findings} == PLACES[kind]
    lost_ns = sum(finding["lost_ns"] for finding in findings)
    assert lost_ns == pytest.approx(losses_in(bed.take_log())[kind], rel=0.05)
    if kind == "device_idle":  # the host's other delays add to the finding
        assert lost_ns > 0.95 * planted_ns
    else:  # and here, to the program's own figure
        assert lost_ns < 1.05 * planted_ns


@pytest.mark.parametrize("kind", PLACES)
def test_its_mended_twin_has_no_such_finding(furrow, bed, kind):
    trace = furrow.record(bed.hip_program, kind, "0", env=bed.env(**SLOW_GPU))
    assert trace.counts["busy(unsigned long)"] > 10
    assert findings_of(furrow, kind) == []
