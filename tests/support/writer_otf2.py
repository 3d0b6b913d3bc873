"""Writes OTF2 archives through libotf2 itself, laid out as Score-P lays them out."""

import ctypes
import ctypes.util
import struct
from collections import defaultdict
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any

from harness import missing

NONE = 2**32 - 1
Paradigm = IntEnum("Paradigm", {"USER": 1, "COMPILER": 2, "OPENMP": 3, "MPI": 4, "CUDA": 5})
Role = IntEnum(
    "Role",
    "FUNCTION WRAPPER LOOP CODE PARALLEL SECTIONS SECTION WORKSHARE SINGLE SINGLE_SBLOCK MASTER "
    "CRITICAL CRITICAL_SBLOCK ATOMIC BARRIER IMPLICIT_BARRIER",
)
Type = IntEnum("Type", {"UINT64": 4, "INT64": 8, "DOUBLE": 10, "STRING": 11})
THREAD, STREAM, METRICS = 1, 2, 3
BARRIER, BCAST, ALLREDUCE = 0, 1, 11
CHUNK_BYTES = 256 << 10

ALWAYS_FLUSH = ctypes.CFUNCTYPE(ctypes.c_uint8)(lambda: 1)
FLUSH_CALLBACKS = (ctypes.c_void_p * 2)(ctypes.cast(ALWAYS_FLUSH, ctypes.c_void_p), None)


@cache
def library() -> ctypes.CDLL:
    name = ctypes.util.find_library("open-trace-format2") or ctypes.util.find_library("otf2")
    return ctypes.CDLL(name or missing("libotf2"))


def call(name: str, *values: Any) -> int:
    """Each integer fills a register or a slot of the stack, whatever its width."""
    function = getattr(library(), f"OTF2_{name}")
    function.restype = ctypes.c_uint64
    return function(*(ctypes.c_uint64(each) if isinstance(each, int) else each for each in values))


def array(kind: Any, values: Any) -> Any:
    return (kind * len(values))(*values)


def bits(value: float) -> int:
    return struct.unpack("Q", struct.pack("d", value))[0] if isinstance(value, float) else value


class Location:
    def __init__(self, archive: "Archive", id_: int) -> None:
        self.archive, self.id = archive, id_
        self.events: list[tuple[Any, ...]] = []
        self.clock_offsets: list[tuple[int, int]] = []

    def __call__(self, kind: str, ticks: int, *values: Any, **attributes: int | str) -> None:
        self.events.append((kind, ticks, values, attributes))

    def visit(self, region: int | str, start: int, end: int, *inside: tuple[Any, ...]) -> None:
        """A name stands for a function of MPI's, or else of the program's."""
        if isinstance(region, str):
            paradigm = Paradigm.MPI if region.startswith("MPI_") else Paradigm.USER
            region = self.archive.region(region, paradigm)
        self("Enter", start, region)
        for event in inside:
            self(*event)
        self("Leave", end, region)

    def metric(self, ticks: int, metric: int, *values: tuple[Type, float]) -> None:
        types = array(ctypes.c_uint8, [kind for kind, _ in values])
        numbers = array(ctypes.c_uint64, [bits(number) for _, number in values])
        self("Metric", ticks, metric, len(values), types, numbers)


class Archive:
    def __init__(self, ticks_per_second: int = 10**9, first_tick: int = 0) -> None:
        self.definitions: list[tuple[Any, ...]] = []
        self.definitions.append(("ClockProperties", ticks_per_second, first_tick, 0, -1))
        self.ids: defaultdict[str, dict[Any, int]] = defaultdict(dict)
        self.locations: list[tuple[Location, int, int, int]] = []

    def define(self, kind: str, *values: Any) -> int:
        """Its id. Strings stand for their ids, and equal definitions are one."""
        if kind != "String":
            values = tuple(self.string(each) if isinstance(each, str) else each for each in values)
        ids = self.ids["Metric" if kind in ("MetricClass", "MetricInstance") else kind]
        key = tuple(bytes(each) if isinstance(each, ctypes.Array) else each for each in values)
        if key not in ids:
            ids[key] = len(ids)
            self.definitions.append((kind, ids[key], *values))
        return ids[key]

    def string(self, text: str) -> int:
        return self.define("String", text.encode())

    def region(
        self, name: str, paradigm: int, role: int = Role.FUNCTION, file: str = "", line: int = 0
    ) -> int:
        return self.define("Region", name, name, "", role, paradigm, 0, file, line, line)

    def process(self, name: str = "Process", host: str = "node1") -> int:
        node = self.define("SystemTreeNode", host, "node", NONE)
        return self.define("LocationGroup", name, 1, node, NONE)

    def location(self, group: int, name: str = "Master thread", kind: int = THREAD) -> Location:
        location = Location(self, len(self.locations) << 32 | group)
        self.locations.append((location, self.string(name), kind, group))
        return location

    def group(self, kind: int, paradigm: int, members: list[int]) -> int:
        listed = array(ctypes.c_uint64, members)
        return self.define("Group", "", kind, paradigm, 0, len(members), listed)

    def comm(self, name: str, paradigm: int, members: list[int]) -> int:
        return self.define("Comm", name, self.group(5, paradigm, members), NONE, 0)

    def comm_of_all(self, name: str, paradigm: int, locations: list[Location]) -> int:
        self.group(4, paradigm, [each.id for each in locations])
        return self.comm(name, paradigm, list(range(len(locations))))

    def ranks(self, count: int) -> tuple[list[Location], int]:
        """Their locations, and the world."""
        ranks = [self.location(self.process(f"MPI Rank {rank}")) for rank in range(count)]
        return ranks, self.comm_of_all("MPI_COMM_WORLD", Paradigm.MPI, ranks)

    def write_events(self, archive: int, location: Location) -> None:
        writer = call("Archive_GetEvtWriter", archive, location.id)
        attached = call("AttributeList_New")
        for kind, ticks, values, attributes in location.events:
            for name, value in attributes.items():
                type_ = Type.STRING if isinstance(value, str) else Type.UINT64
                number = self.string(value) if isinstance(value, str) else value
                attribute = self.define("Attribute", name, "", type_)
                call("AttributeList_AddAttribute", attached, attribute, type_, number)
            assert call(f"EvtWriter_{kind}", writer, attached, ticks, *values) & NONE == 0
        call("Archive_CloseEvtWriter", archive, writer)
        writer = call("Archive_GetDefWriter", archive, location.id)
        for ticks, offset in location.clock_offsets:
            call("DefWriter_WriteClockOffset", writer, ticks, offset, ctypes.c_double(0))
        call("Archive_CloseDefWriter", archive, writer)

    def write(self, folder: str = "archive") -> Path:
        """Returns the anchor."""
        archive = call(
            "Archive_Open", folder.encode(), b"traces", 0, CHUNK_BYTES, CHUNK_BYTES, 1, 1
        )
        call("Archive_SetFlushCallbacks", archive, FLUSH_CALLBACKS, 0)
        call("Archive_SetSerialCollectiveCallbacks", archive)
        call("Archive_OpenEvtFiles", archive)
        call("Archive_OpenDefFiles", archive)
        for location, *_ in self.locations:
            self.write_events(archive, location)
        writer = call("Archive_GetGlobalDefWriter", archive)
        for kind, *values in self.definitions:
            assert call(f"GlobalDefWriter_Write{kind}", writer, *values) & NONE == 0
        for location, name, kind, group in self.locations:
            count = len(location.events)
            call("GlobalDefWriter_WriteLocation", writer, location.id, name, kind, count, group)
        call("Archive_Close", archive)
        return Path(folder) / "traces.otf2"
