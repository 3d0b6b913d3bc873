"""AMD's real runtimes on the simulated driver, and the programs that run there."""

import fcntl
import hashlib
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from harness import TESTS, missing, need, run

PROGRAMS = TESTS / "simulated/amd/programs"
FOR_GFX90A = ["--offload-arch=gfx90a"]
MS = 1_000_000
MIB = 1 << 20
BUSY, SCALE, SPILL = "_Z4busym", "_ZN7physics5scaleIfEEvPT_S1_", "_Z5spillPii"


class Work(NamedTuple):
    """What the simulated GPU has completed, by its own account. Times are of CLOCK_BOOTTIME."""

    kind: str  # kernel or copy
    detail: str  # the mangled name, or the bytes
    start_ns: int
    end_ns: int


class Bed:
    def __init__(self, tree, build):
        self.driver = tree / "tests/simulated/amd"
        self.build = build
        if not (self.driver / "libhsakmt.so.1").exists():
            missing("ROCm")

    def env(self, gpus=1, **more):
        """For `run` or `furrow.record`. The GPU's log goes to the working folder."""
        return {
            "LD_LIBRARY_PATH": str(self.driver),
            "SIMULATED_GPUS": str(gpus),
            "SIMULATED_GPU_LOG": "gpu.log",
            "KERNELS": str(self.code_object),
            **more,
        }

    def run(self, *command, gpus=1, **options):
        return run(*command, env=self.env(gpus), **options)

    @staticmethod
    def take_log():
        """The work since the last call, without the kernels with which HSA itself copies."""
        log = Path("gpu.log")
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        work = [Work(a, b, int(start), int(end)) for a, b, start, end in map(str.split, lines)]
        return [each for each in work if each.detail != "(copy)"]

    def counting_calls(self, *command):
        """The command, with its calls of HSA and HIP left for `counted_calls`."""
        counter = self.compile("g++", "call_counter.cpp", "-shared", "-fPIC", output="counter.so")
        return ["env", f"LD_AUDIT={counter}", *command]

    @staticmethod
    def counted_calls():
        """Without those that pass no table of HSA's: the hsa_init that makes the tables, and a
        function that is in none."""
        counts = Counter(Path("calls.log").read_text().split())
        del counts["hsa_amd_image_get_info_max_dim"]
        return counts - Counter(["hsa_init"])

    def compile(self, compiler, source, *flags, output=None):
        """Builds one of PROGRAMS, or any other by its full path, and keeps it."""
        source = PROGRAMS / source
        if not {"-c", "-shared"} & set(flags):
            flags = (*self.build.asan_first, *flags)
        command = [need(compiler), "-g", "-O1", "-std=c++17", f"-I{PROGRAMS}", source, *flags]
        included = [*sorted(PROGRAMS.glob("*.h")), PROGRAMS / "kernels.hip"]
        inputs = b"".join(path.read_bytes() for path in [source, *included])
        folder = self.build.cache / hashlib.sha1(repr(command).encode() + inputs).hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)
        result = folder / (output or source.stem)
        with (folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not result.exists():
                run(*command, "-o", result, cwd=folder, env={"HIP_PLATFORM": "amd"})
        return result

    @cached_property
    def code_object(self):
        alone = ["-c", "--cuda-device-only", "--no-gpu-bundle-output"]
        return self.compile("hipcc", "kernels.hip", *FOR_GFX90A, *alone, output="kernels.hsaco")

    @cached_property
    def hsa_program(self):
        return self.compile("g++", "hsa_program.cpp", "-lhsa-runtime64", *self.build.roctx)

    @cached_property
    def hip_program(self):
        return self.compile("hipcc", "hip_program.hip", *FOR_GFX90A, *self.build.roctx)

    @property
    def rocminfo(self):
        return self.with_device_node(need("rocminfo"))

    def with_device_node(self, *command):
        """The command, finding /dev/kfd and its module. Whatever else is preloaded stays so."""
        script = 'LD_PRELOAD="$LD_PRELOAD $0" exec "$@"'
        return ["sh", "-c", script, self.driver / "libdevice_node.so", *command]
