"""The CUDA program, on the simulated GPU or, under scripts/test-cuda, on a real one."""

import os
import re
from pathlib import Path

import pytest

import vendors
from harness import TESTS, missing

ON_HARDWARE = "FURROW_CUDA_PROGRAM" in os.environ
simulated_only = pytest.mark.skipif(ON_HARDWARE, reason="it needs the simulated CUPTI")
CUPTI_VERSIONS = re.findall(
    r"cuda-cupti-dev=([\d.]+)", (TESTS.parent / "scripts/setup").read_text()
)


def toolkit(version=CUPTI_VERSIONS[-1]):
    """The folder with NVIDIA's `include` and `lib` of that version."""
    return vendors.installed(f"cupti-{version}", "targets/*")


def headers(version=CUPTI_VERSIONS[-1]):
    """The older packages lack the compiler's headers, which hold no layouts of CUPTI's."""
    return ["-isystem", toolkit(version) / "include", "-idirafter", toolkit() / "include"]


def simulation(build_tree):
    folder = build_tree / "tests/simulated/cuda"
    if not (folder / "cuda_program").exists():
        missing("CUPTI")
    return folder


def program(build_tree):
    if ON_HARDWARE:
        return Path(os.environ["FURROW_CUDA_PROGRAM"])
    return simulation(build_tree) / "cuda_program"
