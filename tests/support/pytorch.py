"""The PyTorch under test: conda-forge's, or that of the Python which FURROW_TORCH_PYTHON names."""

import os
from pathlib import Path

import vendors
from harness import PROGRAMS

SCRIPTS = PROGRAMS / "pytorch"


def python():
    return Path(os.environ.get("FURROW_TORCH_PYTHON") or vendors.installed("pytorch", "bin/python"))
