"""Measures Furrow beside its peers, and prints the results as Markdown."""

import argparse
import sys
import tempfile
from pathlib import Path

import amd
import clusters
import cuda_launches
import exporting
import gate
import importing
import mpi_calls
import opencl
import processes
import pytorch
import reading
import recording
import sampling
from results import Bench, print_table
from tracers import Tracers

PARTS = {
    part.__name__: part
    for part in (
        recording.record,
        recording.names,
        recording.dialects,
        recording.openmp,
        recording.selection,
        recording.tools,
        amd.gpu_calls,
        amd.dispatches,
        cuda_launches.cuda_launches,
        opencl.opencl,
        mpi_calls.mpi_calls,
        reading.read,
        reading.scale,
        reading.answers,
        exporting.exports,
        importing.imports,
        clusters.clusters,
        recording.start,
        processes.processes,
        recording.gromacs,
        mpi_calls.lammps,
        sampling.sampling,
        pytorch.pytorch,
        gate.gate,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a build of the bench preset")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--ranges", type=int, default=100_000_000)
    parser.add_argument("--rounds", type=int, default=5, help="runs that each median is taken of")
    parser.add_argument("--pairs", type=int, default=30, help="pairs of runs of an application")
    options = parser.parse_args()

    build = options.build.resolve()
    with tempfile.TemporaryDirectory(dir=build) as scratch:
        bench = Bench(Tracers(build, Path(scratch)), options.ranges, options.rounds, options.pairs)
        for name in options.only:
            print(f"measuring: {name}", file=sys.stderr)
            PARTS[name](bench)
    print_table(["measure", "target", "result", "verdict"], bench.targets)


if __name__ == "__main__":
    main()
