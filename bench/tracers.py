"""The range loop under each tracer."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from measure import Command, Cost, bytes_under, run

EZTRACE = Path(__file__).parent.parent / ".tools/eztrace/usr/lib"


class SkippedError(Exception):
    """A peer cannot run on this machine."""


@dataclass(frozen=True)
class Load:
    ranges: int
    threads: int = 1
    names: str = "plain"
    buffer_bytes: int = 0  # for a tool; with none it has a callback
    program: str = "range"
    selection: tuple[str, ...] = ()  # options of `furrow record`
    is_left_out: bool = False  # by those options


@dataclass(frozen=True)
class PerRange:
    wall_ns: float
    loop_cpu_ns: float  # in the threads that make the calls
    other_cpu_ns: float  # in the tracer's own threads and processes
    disk_bytes: float
    allocations_in_all: float = 0  # counted for tools only


def succeeds(command: Command) -> bool:
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def cpu_s_of_daemon(pid: int) -> float:
    """With its children, which for LTTng do the writing."""
    total = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = stat.read_text().rpartition(") ")[2].split()
        except OSError:
            continue
        if str(pid) in (stat.parent.name, fields[1]):
            total += int(fields[11]) + int(fields[12])
    return total / os.sysconf("SC_CLK_TCK")


@contextmanager
def lttng_daemon(env: dict[str, str]) -> Iterator[int]:
    ready = ["env", f"LTTNG_HOME={env['LTTNG_HOME']}", "lttng", "--no-sessiond", "list"]
    if succeeds(ready):
        raise SkippedError("another lttng-sessiond is running")
    daemon = subprocess.Popen(
        ["lttng-sessiond", "--no-kernel", "--quiet"], env={**os.environ, **env}
    )
    try:
        while not succeeds(ready):
            if daemon.poll() is not None:
                raise SkippedError("lttng-sessiond does not start")
            time.sleep(0.05)
        yield daemon.pid
    finally:
        daemon.terminate()
        daemon.wait()


class Tracers:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.furrow_command = build / "bin/furrow"
        self.programs = build / "bench"
        self.scratch = scratch
        self.output = scratch / "output"

    def loop(self, load: Load) -> Command:
        program = self.programs / f"{load.program}_loop"
        if not program.exists():
            raise SkippedError("it was not installed when the benchmark was built")
        return [program, str(load.ranges), str(load.threads), load.names]

    def under_eztrace(self, name: str, command: Command) -> Command:
        """As `eztrace -t NAME` would, which looks for its modules only where they are installed.
        Run it in `output`."""
        module = next(EZTRACE.glob(f"*/libeztrace-{name}.so"), None)
        if module is None:
            raise SkippedError("it is not unpacked; run scripts/setup bench")
        self.output.mkdir()
        found = [f"LD_LIBRARY_PATH={module.parent}", f"LD_PRELOAD={module}"]
        return ["env", *found, f"EZTRACE_TRACE={name}", *command]

    def record(self, trace: Path, command: Command, *options: str) -> Command:
        record: Command = [self.furrow_command, "record", "--quiet", "--force", "-o", trace]
        return [*record, *options, "--", *command]

    def idle(self, load: Load) -> PerRange:
        return self.per_range(run(self.loop(load)))

    def empty(self, load: Load) -> PerRange:
        return self.per_range(run(self._on_peer("empty", load)))

    def floor(self, load: Load) -> PerRange:
        return self.per_range(run(self._on_peer("floor", load)))

    def furrow(self, load: Load) -> PerRange:
        cost = run(self.record(self.output, self.loop(load), *load.selection))
        summary = json.loads(
            run([self.furrow_command, "summary", self.output, "--format=json"]).output
        )
        recorded = sum(row["count"] for row in summary["ranges"] if row["domain"] != "furrow")
        expected = 0 if load.is_left_out else json.loads(cost.output)["ranges"]
        if recorded != expected or not summary["complete"]:
            raise RuntimeError(f"Furrow recorded {recorded} ranges of {load.ranges}")
        return self.per_range(cost)

    def tool(self, load: Load) -> PerRange:
        counts = self.scratch / "counts.json"
        env = {"BENCH_OUTPUT": str(counts)}
        if load.buffer_bytes:
            env["BENCH_BUFFER_BYTES"] = str(load.buffer_bytes)
        cost = run(self._on_peer("sdk_tool", load), env)
        seen = json.loads(counts.read_text())
        if load.buffer_bytes and seen["records"] != 2 * json.loads(cost.output)["ranges"]:
            raise RuntimeError(f"the tool got {seen['records']} records of {2 * load.ranges}")
        return replace(self.per_range(cost), allocations_in_all=seen["allocations"])

    def otf2(self, load: Load) -> PerRange:
        return self.per_range(run(self._on_peer("otf2", load), {"BENCH_OUTPUT": str(self.output)}))

    def lttng(self, load: Load) -> PerRange:
        command = self._on_peer("lttng", load)
        env = {"LTTNG_HOME": str(self.scratch), "LTTNG_UST_ALLOW_BLOCKING": "1"}
        with lttng_daemon(env) as daemon:
            run(["lttng", "create", "bench", f"--output={self.output}"], env)
            lossless = ["--subbuf-size=4M", "--num-subbuf=4", "--blocking-timeout=inf"]
            run(["lttng", "enable-channel", "--userspace", *lossless, "ranges"], env)
            run(["lttng", "enable-event", "--userspace", "--channel=ranges", "bench:*"], env)
            run(["lttng", "start"], env)
            cost = run(command, env)
            run(["lttng", "destroy"], env)
            return self.per_range(cost, cpu_s_of_daemon(daemon))

    def tracy(self, load: Load) -> PerRange:
        command = self.loop(load) if load.program == "tracy" else self._on_peer("tracy", load)
        # Tracy announces itself by broadcast, so it gets a network with nothing but loopback.
        alone = ["unshare", "--map-root-user", "--net"]
        if not succeeds([*alone, "true"]):
            raise SkippedError("it needs a network namespace, and unshare was refused")
        script = 'PATH=$PATH:/sbin; ip link set lo up; "$1" "$2" & shift 2; "$@" && wait $!'
        self.output.mkdir()
        capture = [self.programs / "tracy_capture", self.output / "frames"]
        zones_only = {"TRACY_NO_SYS_TRACE": "1", "TRACY_NO_SAMPLING": "1", "TRACY_NO_EXIT": "1"}
        return self.per_range(
            run([*alone, "sh", "-c", script, "sh", *capture, *command], zones_only)
        )

    def _on_peer(self, name: str, load: Load) -> Command:
        library = self.programs / f"{name}.so"
        if not library.exists():
            raise SkippedError("it was not installed when the benchmark was built")
        return ["env", f"LD_PRELOAD={library}", *self.loop(load)]

    def per_range(self, cost: Cost, daemon_cpu_s: float = 0) -> PerRange:
        loop = json.loads(cost.output)
        other_cpu_ns = (cost.cpu_s + daemon_cpu_s) * 1e9 - loop["loop_cpu_ns"]
        figures = loop["wall_ns"], loop["loop_cpu_ns"], other_cpu_ns, bytes_under(self.output)
        # Also keeps this run's write-back out of the next one.
        shutil.rmtree(self.output, ignore_errors=True)
        return PerRange(*(figure / loop["ranges"] for figure in figures))
