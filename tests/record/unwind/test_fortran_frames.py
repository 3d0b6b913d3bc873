"""Stacks that are far larger than the part which the kernel copies."""

import pytest


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_callers_are_found_under_large_frames_and_deep_recursion(furrow, build, level):
    program = build("sampling/large_frames.f90", level, "-fno-inline", "-fstack-arrays")
    summary = furrow.record(program).summary
    functions = {row["name"]: row for row in summary["functions"]}
    callees = [functions[f"frames::{name}"] for name in ("fixed", "automatic", "descend")]
    # A cut stack has one of these, and not their caller.
    for time in ("cpu_total_ns", "blocked_total_ns"):
        assert all(row[time] > 0 for row in callees)
        assert functions["frames::solve"][time] > 0.9 * sum(row[time] for row in callees)
