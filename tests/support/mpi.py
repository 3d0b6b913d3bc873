"""Debian's two MPI libraries: compiling for them, and jobs that stay on this machine."""

import shlex
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from harness import PROGRAMS, need, run


@cache
def wrapper_flags(wrapper):
    """What a compiler's wrapper adds to its command."""
    words = shlex.split(run(need(wrapper), "-show", "source").stdout)[1:]
    return [word for word in words if word != "source"]


@dataclass(frozen=True)
class Mpi:
    name: str
    launcher: tuple
    settings: tuple  # they keep a process off the network, with or without a launcher
    sources: tuple = ()

    def plain_flags(self, suffix=".c"):
        wrapper = {".c": "mpicc", ".cpp": "mpicxx", ".f90": "mpifort"}[suffix]
        return wrapper_flags(f"{wrapper}.{self.name}")

    def flags(self, suffix=".c"):
        """With what ranks need that share a core."""
        return [*self.sources, *self.plain_flags(suffix)]

    def compile(self, build, name, *flags):
        """A program of tests/programs."""
        return build(name, *flags, *self.flags(Path(name).suffix))

    def alone(self):
        """What goes before a command that has no launcher."""
        return ["env", *self.settings]

    def launch(self, ranks):
        """What goes before a command to run it on so many ranks, however few cores there are."""
        return [*self.alone(), need(f"mpirun.{self.name}"), *self.launcher, "-n", str(ranks)]


OPEN_MPI = Mpi(
    "openmpi",
    ("--allow-run-as-root", "--oversubscribe", "--bind-to", "none"),
    (
        "OMPI_MCA_pml=ob1",
        "OMPI_MCA_btl=self,vader",
        "OMPI_MCA_btl_vader_single_copy_mechanism=none",
        "OMPI_MCA_osc=sm,pt2pt",
        "OMPI_MCA_oob_tcp_if_include=lo",
        "OMPI_MCA_plm=isolated",
        "OMPI_MCA_ess_singleton_isolated=1",
        "OMPI_MCA_mpi_yield_when_idle=1",
        "OMPI_MCA_odls_base_sigkill_timeout=0",
        "HWLOC_COMPONENTS=-opencl,-gl,-pci",
    ),
)
MPICH = Mpi(
    "mpich",
    ("-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1"),
    ("UCX_TLS=self,posix", "UCX_LOG_LEVEL=error", "HWLOC_COMPONENTS=-opencl,-gl,-pci"),
    (PROGRAMS / "mpi/tame_mpich.c",),
)
each_mpi = pytest.mark.parametrize("mpi", [OPEN_MPI, MPICH], ids=lambda mpi: mpi.name)
