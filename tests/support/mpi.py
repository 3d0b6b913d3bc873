"""Open MPI and MPICH, from Debian and conda-forge: compiling, and jobs on this machine alone."""

import shlex
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import pytest

from harness import PROGRAMS, TESTS, need, run


@cache
def wrapper_flags(wrapper):
    """What a compiler's wrapper adds to its command."""
    words = shlex.split(run(wrapper, "-show", "source").stdout)[1:]
    return [word for word in words if word != "source"]


def with_loopback_alone():
    words = [
        need("unshare"),
        "--net",
        "sh",
        "-c",
        f'{need("ip")} link set lo up && exec "$@"',
        "sh",
    ]
    probe = run(*words, "true", status=None)
    if probe.returncode != 0:
        pytest.skip(f"namespaces are refused here: {probe.stderr.strip()}")
    return words


@dataclass(frozen=True)
class Mpi:
    name: str
    launcher: tuple
    settings: tuple  # they keep a process off the network, with or without a launcher
    sources: tuple = ()
    is_from_conda: bool = False

    @property
    def is_open_mpi(self):
        return self.name.startswith("openmpi")

    @property
    def home(self):
        return (TESTS.parent / ".tools" / self.name).resolve()

    def program(self, name):
        return need(f"{self.home}/bin/{name}" if self.is_from_conda else f"{name}.{self.name}")

    def plain_flags(self, suffix=".c"):
        wrapper = {".c": "mpicc", ".cpp": "mpicxx", ".f90": "mpifort"}[suffix]
        search = [f"-Wl,-rpath,{self.home}/lib"] * self.is_from_conda
        return [*wrapper_flags(self.program(wrapper)), *search]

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
        # Open MPI 5 refuses the loopback wherever there is another interface.
        before = with_loopback_alone() if self is OPEN_MPI_5 else []
        return [*before, *self.alone(), self.program("mpirun"), *self.launcher, "-n", str(ranks)]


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
OPEN_MPI_5 = Mpi(
    "openmpi5",
    OPEN_MPI.launcher,
    (
        "OMPI_MCA_pml=ob1",
        "OMPI_MCA_btl=self,sm",
        "OMPI_MCA_smsc=^cma",
        "OMPI_MCA_osc=sm",
        "OMPI_MCA_coll=^ucc",
        "OMPI_MCA_mpi_yield_when_idle=1",
        "PRTE_MCA_odls_base_sigkill_timeout=0",
        "HWLOC_COMPONENTS=-opencl,-gl,-pci",
    ),
    is_from_conda=True,
)
MPICH_5 = replace(MPICH, name="mpich5", is_from_conda=True)


def each_of(*libraries):
    return pytest.mark.parametrize("mpi", libraries, ids=lambda mpi: mpi.name)


each_mpi = each_of(OPEN_MPI, MPICH)
each_release = each_of(OPEN_MPI, OPEN_MPI_5, MPICH, MPICH_5)
