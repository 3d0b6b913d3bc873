"""Agents, and the services that need an AMD GPU. programs/hardware_tool.c has the statuses."""

import os
from pathlib import Path

import pytest

from harness import need, run


@pytest.fixture
def tool(build):
    sanitizers = [f"-fsanitize={build.sanitizers}"] if build.sanitizers else []
    return build("hardware_tool.c", *sanitizers, *build.linking("rocprofiler-sdk"))


def agents_of(done):
    *agents, last = [line.split("\t") for line in done.stdout.splitlines()]
    assert last == ["done"] and all(agent[0] == "agent" for agent in agents), done.stdout
    return [(vendor, int(units), name) for _, vendor, units, name in agents]


def test_this_machines_cpus_are_agents_that_support_nothing(tool):
    done = run(tool)
    agents = agents_of(done)
    cpus = [(units, name) for vendor, units, name in agents if vendor == "CPU"]
    assert sum(units for units, _ in cpus) == os.cpu_count()
    assert all(name and name in Path("/proc/cpuinfo").read_text() for _, name in cpus)
    assert done.stderr == "" or len(cpus) < len(agents)


def test_a_tool_that_would_wait_for_a_gpus_data_is_warned_once(tool, tmp_path):
    node = tmp_path / "kfd/kfd/topology/nodes/0"
    node.mkdir(parents=True)
    (node / "properties").write_text("simd_count 1216\nsimd_per_cu 4\ngfx_target_version 90402\n")
    script = 'mount --bind "$0" /sys/class && exec "$1"'
    with_gpu = [need("unshare"), "--map-root-user", "--mount", "sh", "-c", script, tmp_path]
    if run(*with_gpu, "true", status=None).returncode != 0:
        pytest.skip("a mount namespace is not allowed here")
    done = run(*with_gpu, tool)
    assert agents_of(done) == [("AMD", 304, "gfx942")]
    (warning,) = done.stderr.splitlines()
    assert "the tool counter asks for GPU counters and will get nothing" in warning
