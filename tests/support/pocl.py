"""OpenCL programs on PoCL, whatever other drivers the machine has."""

from functools import cached_property
from pathlib import Path

from api.generator.notation import read_table
from harness import TESTS, missing

DRIVER = Path("/etc/OpenCL/vendors/pocl.icd")


class Pocl:
    def __init__(self, build):
        if not DRIVER.exists() or not Path("/usr/include/CL/cl_layer.h").exists():
            missing("PoCL")
        self.build = build

    def env(self, **more):
        """Its compiled kernels are kept between runs."""
        return {
            "OCL_ICD_VENDORS": str(DRIVER),
            "OPENCL_LAYERS": "",
            "POCL_CACHE_DIR": str(self.build.cache / "pocl"),
            "POCL_DEVICES": "pthread",
            "POCL_MAX_PTHREAD_COUNT": "2",
            **{name: str(value) for name, value in more.items()},
        }

    @cached_property
    def program(self):
        flags = [*self.build.asan_first, "-pthread", "-lOpenCL", *self.build.roctx]
        return self.build("opencl/program.c", *flags)

    @cached_property
    def layer(self):
        table = read_table(TESTS.parent / "src/inprocess/sources/opencl/opencl.api")
        slots = [
            f"FURROW_{'GAP' if each.parameters is None else 'CALL'}({each.name})"
            for each in table.functions
        ]
        flags = ["-std=c++20", "-O0", "-g0", f"-DEACH_SLOT={' '.join(slots)}"]
        flags += [f"-I{TESTS.parent}/src", f"-I{self.build.cache}/../../private"]
        return self.build.library("opencl/layer.cpp", *flags)
