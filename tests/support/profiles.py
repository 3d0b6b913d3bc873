"""Made-up traces with samples, whose times are exact. All times here are in milliseconds."""

import json
from collections import Counter
from dataclasses import astuple, dataclass
from pathlib import Path

from harness import run

MS = 1_000_000
ON_CPU = ("running", "spinning")


@dataclass(frozen=True)
class Frame:
    function: str
    module: str = "app"
    offset: int = 0
    file: str = ""
    line: int = 0
    inlined: int = 0
    language: str = "native"
    layer: str = "program"


CUT = Frame("[cut]", "", layer="marker")
KERNEL = Frame("[kernel]", "", layer="marker")


def libc(function):
    return Frame(function, "libc.so.6", layer="system")


def frames_of(stack):
    """Outermost first. Text such as "main solve" stands for the program's functions."""
    frames = []
    for part in stack:
        frames += map(Frame, part.split()) if isinstance(part, str) else [part]
    return frames


class Process:
    """Each thread has a clock, which its samples move on. The first thread's id is the pid."""

    def __init__(self, pid=100, name="app", rank=None, ranks=0):
        self.pid, self.name, self.rank, self.ranks = pid, name, rank, ranks
        self.tid, self.now, self.lines, self.samples = pid, Counter(), [], []

    def thread(self, tid):
        self.tid = tid
        return self

    def add(self, state, ms, *stack):
        """Time on the CPU takes a sample for each millisecond, and other time one for all."""
        frames = frames_of(stack)
        words = [json.dumps(part) for frame in frames for part in astuple(frame)[:-2]]
        for at, frame in enumerate(frames):
            words[6 * at + 5] += f" {frame.language} {frame.layer}"
        for length in [1] * ms if state in ON_CPU else [ms]:
            self.samples.append((self.tid, self.now[self.tid], length, state, frames))
            self._line("sample", length, state, len(frames), *words)
            self.now[self.tid] += length
        return self

    def run(self, ms, *stack):
        return self.add("running", ms, *stack)

    def push(self, name):
        return self._line("push", 0, json.dumps(name))

    def pop(self):
        return self._line("pop", 0, '""')

    def span(self, name, ms):
        """A start/stop range from now on. No other range may start on the thread before its end."""
        return self._line("span", ms, json.dumps(name))

    def _line(self, kind, ms, *words):
        start = self.now[self.tid]
        self.lines.append(
            " ".join(map(str, [kind, self.tid, start * MS, (start + ms) * MS, *words]))
        )
        return self

    def text(self):
        is_traced = self.rank is not None or len(self.lines) > len(self.samples)
        rank = 2**32 - 1 if self.rank is None else self.rank
        heading = f'process {self.pid} "{self.name}" {rank} {self.ranks} {is_traced:d}'
        return "\n".join([heading, *self.lines])


def write_trace(furrow, *processes, path="trace"):
    """Each process gets a stream of its own."""
    Path(path).mkdir(parents=True)
    end = max(max(process.now.values()) for process in processes) * MS
    writer = furrow.build.rocm.parents[2] / "tests/made_up_profile"
    for number, process in enumerate(processes):
        run(writer, f"{path}/{number}.stream", str(end), input=process.text())
    return furrow.open(path)
