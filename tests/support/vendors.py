"""The vendors' real headers and libraries, which scripts/setup gets from conda-forge."""

from harness import TESTS, missing


def installed(folder, pattern):
    found = sorted((TESTS.parent / ".tools" / folder).glob(pattern))
    if not found:
        missing(folder)
    return found[0]


def nvtx():
    return ["-isystem", installed("vendors", "targets/*/include")]


def old_nvtx():
    """The library from before NVTX became header-only."""
    library = installed("nvtoolsext", "lib/libnvToolsExt.so.1")
    return [*nvtx(), "-DNVTX_NO_IMPL", library, f"-Wl,-rpath,{library.parent}"]


def itt():
    header = installed("vendors", "include/ittnotify.h")
    return ["-idirafter", header.parent, installed("vendors", "lib/libittnotify.a")]
