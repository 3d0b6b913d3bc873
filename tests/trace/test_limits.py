"""The limits of docs/limits.md: what is within them is kept, and the rest is refused quickly."""

import json

import pytest

from harness import need, run


@pytest.mark.parametrize(
    ("excess", "limit"),
    [
        ("dictionary", "the size of a chunk"),
        ("events", "the size of a chunk"),
        ("words", "the size of a chunk"),
        ("notice", "the size of a chunk"),
        ("name", "the length of a name"),
        ("depth", "the depth of nesting"),
        ("threads", "the number of threads"),
    ],
)
def test_a_chunk_past_a_limit_is_left_out_and_named(furrow, build_tree, excess, limit):
    run(build_tree / "tests/made_up_excess", "trace", excess)
    memory = [] if furrow.build.sanitizers else [f"--data={128 << 20}"]
    capped = [need("prlimit"), "--cpu=2", *memory, furrow.command]
    for command in (["diagnose"], ["export", "--to=csv", "-o", "-"], ["summary", "--format=json"]):
        done = run(*capped, *command, "trace")
        assert f"is past the limit on {limit}" in done.stderr
    summary = json.loads(done.stdout)
    assert ([row["name"] for row in summary["ranges"]], summary["complete"]) == (["sound"], False)


def test_ranges_past_the_deepest_are_dropped_whole(furrow):
    depth = 1_000_005
    trace = furrow.play(f"repeat {depth} {{ push deep }} repeat {depth} {{ pop }} push next pop")
    assert trace.counts == {"deep": 1_000_000, "next": 1}
    assert (trace.notices, trace.summary["unfinished"]) == ({"nested_too_deeply": 5}, 0)
