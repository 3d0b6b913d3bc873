"""ROCTx for Python: name the parts of a program, so that a tracer can time them.

    with roctx.RoctxRange("load"):
        ...

    @roctx.RoctxRange()
    def step(): ...

The names are those of ROCm's package, so a script runs on either.
"""

from ._calls import (
    getThreadId,
    mark,
    nameHipDevice,
    nameOsThread,
    profilerPause,
    profilerResume,
    rangePop,
    rangePush,
    rangeStart,
    rangeStop,
)
from .context_decorators import RoctxProfiler, RoctxRange

__all__ = [
    "RoctxProfiler",
    "RoctxRange",
    "getThreadId",
    "mark",
    "nameHipDevice",
    "nameOsThread",
    "profilerPause",
    "profilerResume",
    "rangePop",
    "rangePush",
    "rangeStart",
    "rangeStop",
]
