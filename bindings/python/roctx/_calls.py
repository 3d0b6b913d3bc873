"""ROCTx's functions, through ctypes, so that one copy serves every Python from 3.8 on."""

from __future__ import annotations

import ctypes
import os
from typing import Callable

_NAME = "librocprofiler-sdk-roctx.so.0"
_beside = os.path.join(os.path.dirname(os.path.realpath(__file__)), "..", "..", _NAME)
# PyDLL keeps the interpreter's lock: giving it up would cost more than any of these calls.
_library = ctypes.PyDLL(_beside if os.path.exists(_beside) else _NAME)

_library.roctxRangeStartA.restype = ctypes.c_uint64

_mark: Callable[[bytes], int] = _library.roctxMarkA
_push: Callable[[bytes], int] = _library.roctxRangePushA
_pop: Callable[[], int] = _library.roctxRangePop
_start: Callable[[bytes], int] = _library.roctxRangeStartA


def _encoded(name: str | bytes) -> bytes:
    if isinstance(name, str):
        name = name.encode("utf-8", "backslashreplace")
    elif not isinstance(name, bytes):
        raise TypeError(f"a name must be str or bytes, not {type(name).__name__}")
    return name.replace(b"\0", b"\\x00")  # C would stop there


def mark(msg: str | bytes) -> None:
    """Notes an instant."""
    _mark(_encoded(msg))


def rangePush(msg: str | bytes) -> int:
    """Opens a range inside the thread's innermost one. Returns its level, from 0."""
    return _push(_encoded(msg))


def rangePop() -> int:
    """Closes the thread's innermost range. Returns its level, or -1 if none was open."""
    return _pop()


def rangeStart(msg: str | bytes) -> int:
    """Opens a range that may overlap others, and that any thread may stop. Returns its id."""
    return _start(_encoded(msg))


def rangeStop(id: int) -> None:
    _library.roctxRangeStop(ctypes.c_uint64(id))


def profilerPause(tid: int = 0) -> int:
    """Turns recording off for one thread or, with 0, for the whole process."""
    return int(_library.roctxProfilerPause(ctypes.c_uint64(tid)))


def profilerResume(tid: int = 0) -> int:
    return int(_library.roctxProfilerResume(ctypes.c_uint64(tid)))


def getThreadId() -> int:
    """The kernel's id of the calling thread."""
    tid = ctypes.c_uint64()
    _library.roctxGetThreadId(ctypes.byref(tid))
    return tid.value


def nameOsThread(name: str | bytes) -> int:
    """Names the calling thread, in the trace and nowhere else."""
    return int(_library.roctxNameOsThread(_encoded(name)))


def nameHipDevice(name: str | bytes, device_id: int = 0) -> int:
    return int(_library.roctxNameHipDevice(_encoded(name), ctypes.c_int(device_id)))
