"""What real threads are said to wait for."""

import json
import os
import re
from collections import Counter, defaultdict

import pytest

from harness import PROGRAMS, each_compiler
from mpi import each_mpi


def states_by_function(furrow):
    """The time in each state, but for `ready`, of each function that was on a stack."""
    sql = """SELECT function, state, sum(duration_ns) AS ns FROM samples JOIN frames USING (stack)
             WHERE state != 'ready' GROUP BY function, state"""
    states = defaultdict(Counter)
    for row in json.loads(furrow("query", "trace", sql, "--format=json").stdout)["rows"]:
        states[row["function"]][row["state"]] = row["ns"]
    return states


def mostly(times):
    return max(times, key=times.get, default=None)


@pytest.mark.parametrize("linking", [(), ("-static",)], ids=["dynamic", "static"])
def test_each_way_to_wait_has_its_state(furrow, build, linking):
    source = "symbols/waiting.cpp"
    program = build(source, "-std=c++20", "-fopenmp", *linking)
    ways = re.findall(r"^void (([a-z]+)_\w+)\(\)", (PROGRAMS / source).read_text(), re.M)
    furrow.record(program)
    states = states_by_function(furrow)
    assert len(ways) > 20
    assert {function: mostly(states[function]) for function, _ in ways} == dict(ways)


@each_compiler
@pytest.mark.parametrize(("policy", "state"), [("active", "spinning"), ("passive", "peers")])
def test_a_thread_at_an_openmp_barrier_waits(furrow, build, family, policy, state):
    program = build("symbols/late_partner.c", "-O0", "-fopenmp", family=family)
    furrow.record(program, env={"OMP_WAIT_POLICY": policy})
    states = states_by_function(furrow)
    # With more threads than cores, libgomp soon stops spinning.
    expected = {state} if len(os.sched_getaffinity(0)) > 1 else {state, "peers"}
    assert mostly(states["await_partner"]) in expected
    assert mostly(states["work"]) == "running" and "spinning" not in states["work"]


@each_mpi
def test_a_rank_that_polls_in_mpi_waits_but_its_own_reduction_works(furrow, build, mpi):
    furrow.record(*mpi.launch(2), mpi.compile(build, "symbols/late_partner.c", "-O0"))
    states = states_by_function(furrow)
    assert mostly(states["await_partner"]) in ("spinning", "peers")
    assert mostly(states["combine"]) == "running" and "spinning" not in states["work"]
