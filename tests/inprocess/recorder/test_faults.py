"""Whatever goes wrong, the program does as it does untraced, and the trace says what it lacks."""

import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from faults import fill, kill_all, programs_own, rounds, small_file_system
from harness import PATIENCE_S, PROGRAMS, child_named, environment, need, run, wait_until

SMALL_RING = "--ring-size=32KiB"
SHM = {"FURROW_SHM_DIR": "shm"}
FLOOD = "repeat 20000 { push flood pop }"


@pytest.fixture(autouse=True)
def _leaves_no_shared_memory(furrow):
    Path("shm").mkdir()
    yield
    assert list(Path().glob("shm/*")) == []


def same_as_untraced(furrow, *command, flags=(), under=(), output="trace", env=SHM):
    """Records the command, and returns the trace. `under` goes before either run."""
    plain = run(*under, *command, env=env, status=None)
    recorder = [furrow.command, "record", "-q", "--force", "-o", output, *flags, "--"]
    traced = run(*under, *recorder, *command, env=env, status=plain.returncode)
    assert (traced.stdout, programs_own(traced.stderr)) == (plain.stdout, plain.stderr.splitlines())
    trace = furrow.open(output)
    trace.recording = traced
    return trace


def same_when_disturbed(furrow, script, disturb, flags=(), env=SHM):
    """`disturb` is given the recording when the script has printed a line and waits for one."""
    plain = run(*furrow.script(script), input="\n", status=None)
    with furrow.start(*furrow.script(script), flags=["-q", *flags], env=env) as recording:
        output = recording.stdout.readline()
        disturb(recording)
        recording.stdin.write("\n")
        recording.stdin.close()
        try:
            assert recording.wait(PATIENCE_S) == plain.returncode
        finally:
            recording.kill()
        errors = recording.stderr.read()
        assert (output + recording.stdout.read(), programs_own(errors)) == (plain.stdout, [])
    return furrow.open(), errors


def signal_child(name, number):
    return lambda recording: os.kill(child_named(recording.pid, name), number)


def is_whole(trace):
    return (trace.summary["complete"], trace.notices) == (True, {})


def accounted_for(trace):
    return sum(trace.counts.values()) + trace.summary["dropped"]


def test_a_collector_that_stays_stopped(furrow):
    script = f"push first pop print read {FLOOD} print _exit 3"
    stop = signal_child("furrow-collect", signal.SIGSTOP)
    trace, errors = same_when_disturbed(furrow, script, stop, [SMALL_RING])
    assert (accounted_for(trace), set(trace.notices)) == (20_001, {"collector_stalled"})
    assert (trace.summary["unfinished"], "did not respond" in errors) == (0, True)


@pytest.mark.parametrize("ending", ["", "sleep 100000"])
def test_a_stopped_witness_holds_nothing_up(furrow, ending):
    with furrow.start(*furrow.script(f"push open print read {ending}"), env=SHM) as recording:
        recording.stdout.readline()
        signal_child("signal-witness", signal.SIGSTOP)(recording)
        recording.stdin.close()
        if ending:
            recording.terminate()
        assert recording.wait(PATIENCE_S) == (-signal.SIGTERM if ending else 0)
    assert furrow.open().outline() == ["open!"]


def test_a_disk_that_fills(furrow):
    command = furrow.script("repeat 100000 { push @new pop } print _exit 3")
    with small_file_system("64k") as disk:
        trace = same_as_untraced(furrow, *command, flags=[SMALL_RING], output=disk / "t")
        assert "cannot write the trace: No space left" in trace.recording.stderr
        assert trace.summary["complete"] is False
        assert set(trace.counts) == {f"name {n + 1}" for n in range(max(len(trace.counts), 1))}


def test_a_disk_that_is_full_from_the_start(furrow):
    with small_file_system("64k") as disk:
        fill(disk)
        trace = same_as_untraced(furrow, *furrow.script(f"{FLOOD} print"), output=disk / "t")
    assert "cannot write the trace: No space left" in trace.recording.stderr


def test_recovery_on_a_full_disk_can_be_tried_again(furrow):
    script = "repeat 5000 { push @new pop } print read"
    with small_file_system("1m") as disk:
        with furrow.start(*furrow.script(f"print read {script}"), env=SHM) as recording:
            recording.stdout.readline()
            signal_child("furrow-collect", signal.SIGSTOP)(recording)
            print(file=recording.stdin, flush=True)
            recording.stdout.readline()
            kill_all(recording)
        shutil.move("trace", disk)
        filler = fill(disk)
        for _ in range(2):
            assert "No space left" in furrow("recover", disk / "trace", env=SHM, status=1).stderr
        filler.unlink()
        furrow("recover", disk / "trace", env=SHM)
        trace = furrow.open(disk / "trace")
        assert (len(trace.counts), trace.notices) == (5000, {"recovered": 1})


def test_shared_memory_that_is_full_from_the_start(furrow):
    with small_file_system("1m") as shm:
        fill(shm)
        done = furrow("record", "--", "echo", "ran", env={"FURROW_SHM_DIR": str(shm)}, status=1)
        assert (done.stdout, "No space left" in done.stderr, os.listdir(shm)) == (
            "",
            True,
            ["filler"],
        )


def test_shared_memory_that_fills(furrow):
    script = (
        f"push first pop print read {FLOOD} thread {{ push thread pop }} fork {{ push child pop }}"
    )
    with small_file_system("1m") as shm:
        env = {"FURROW_SHM_DIR": str(shm)}
        trace, _ = same_when_disturbed(furrow, script, lambda _: fill(shm), env=env)
        assert os.listdir(shm) == ["filler"]
    assert (trace.counts["flood"], accounted_for(trace)) == (20_000, 20_003)
    assert set(trace.notices) <= {"no_ring"}


@pytest.mark.parametrize("free_bytes", [0, 40 << 10, 12 << 20])
def test_a_ring_that_cannot_grow_to_its_size(furrow, free_bytes):
    """With no folder to ask for the free space, the thread finds out by reserving."""
    script = "push first pop print read repeat 300000 { push flood pop } print"

    def leave_little(_):
        furrow("status", "trace", env=env)
        filler = fill(shm)
        os.truncate(filler, filler.stat().st_size - free_bytes)
        if free_bytes < 1 << 20:
            (shm / "sessions").rename(shm / "moved")

    with small_file_system("16m") as shm:
        (shm / "sessions").mkdir()
        env = {"FURROW_SHM_DIR": str(shm / "sessions")}
        trace, _ = same_when_disturbed(furrow, script, leave_little, env=env)
    assert (trace.counts, trace.summary["dropped"]) == ({"first": 1, "flood": 300_000}, 0)


def test_a_ring_takes_memory_as_it_is_used(furrow):
    def look():
        recording.stdout.readline()
        (ring,) = Path("shm").glob("*/ring.*")
        taken = ring.stat().st_blocks * 512
        print(file=recording.stdin, flush=True)
        return taken

    script = "push first pop print read repeat 200000 { push flood pop } print read"
    with furrow.start(*furrow.script(script), flags=["--ring-size=256KiB"], env=SHM) as recording:
        assert look() < 128 << 10 < 256 << 10 < look()
    assert furrow.open().counts == {"first": 1, "flood": 200_000}


@pytest.mark.parametrize("kills_collector", [False, True])
def test_rings_of_ended_processes_serve_new_ones(furrow, kills_collector):
    wave = "repeat 300 { fork { push small pop } } fork { repeat 9000 { push large pop } }"

    def wait_for_spares(recording):
        if shutil.disk_usage("shm").free > 1 << 30:
            wait_until(lambda: any(Path("shm").glob("*/new.*")))
        if kills_collector:
            signal_child("furrow-collect", signal.SIGKILL)(recording)

    trace, _ = same_when_disturbed(furrow, f"{wave} print read {wave} {wave}", wait_for_spares)
    assert (trace.counts, set(trace.notices)) == ({"small": 900, "large": 27_000}, {"start_cost"})
    assert (trace.summary["unfinished"], len(trace.select("thread"))) == (0, 903)


def test_a_collector_that_is_killed_when_shared_memory_is_full(furrow):
    script = f"{FLOOD} print read {FLOOD} print"

    def kill_when_full(recording):
        furrow("status", "trace", env=env)
        while fill(shm) and any(shm.glob("*/snapshot")):
            furrow("pause", "trace", env=env)  # which tries to take another
        signal_child("furrow-collect", signal.SIGKILL)(recording)

    with small_file_system("1m") as shm:
        env = {"FURROW_SHM_DIR": str(shm)}
        trace, errors = same_when_disturbed(furrow, script, kill_when_full, [SMALL_RING], env)
        assert os.listdir(shm) == ["filler"]
    assert (trace.counts, trace.summary["complete"]) == ({"flood": 20_000}, False)
    assert "because shared memory was full" in errors


def test_most_of_shared_memory_is_left_to_the_program(furrow):
    free = []
    script = "repeat 200000 { push flood pop } print read"
    with small_file_system("8m") as shm:
        look = lambda _: free.append(shutil.disk_usage(shm).free)  # noqa: E731
        trace, _ = same_when_disturbed(furrow, script, look, env={"FURROW_SHM_DIR": str(shm)})
    assert free[0] > 7 << 20
    assert (trace.counts, is_whole(trace)) == ({"flood": 200_000}, True)


def test_shared_memory_that_is_deleted(furrow):
    script = f"push first pop print read {FLOOD} thread {{ push thread pop }} exec push unseen pop"

    def delete(_):
        furrow("status", "trace", env=SHM)
        Path("shm").rename("gone")  # so that the collector adds nothing meanwhile
        shutil.rmtree("gone")

    trace, errors = same_when_disturbed(furrow, script, delete, [SMALL_RING])
    assert (trace.counts, trace.summary["dropped"]) == ({"first": 1, "flood": 20_000}, 1)
    assert "was deleted" in errors


def test_more_processes_than_the_collector_has_descriptors(furrow):
    chain = "push link fork { " * 40 + "sleep 100 " + "} pop " * 40
    limit = [need("prlimit"), "--nofile=24"]
    trace = same_as_untraced(furrow, *furrow.script(chain), flags=[SMALL_RING], under=limit)
    assert (trace.counts, trace.summary["unfinished"]) == ({"link": 40}, 0)
    assert trace.summary["complete"] and set(trace.notices) <= {"not_sampled"}


# From little more than the loader needs for the program and for Furrow's library.
LIMITS = {
    "nofile": (5, 20),
    "fsize": (1 << 10, 4 << 20),
    "as": (32 << 20, 200 << 20),
    "data": (12 << 20, 50 << 20),
}


def seeded_limit(seed):
    resource, (least, most) = list(LIMITS.items())[seed % len(LIMITS)]
    return resource, round(least * (most / least) ** random.Random(seed).random())


# Each of the first few descriptors is the last one at another step of the start.
@pytest.mark.parametrize(
    ("resource", "value"),
    [*(("nofile", n) for n in range(5, 11)), *map(seeded_limit, rounds(short=8, long=200))],
)
def test_low_limits(furrow, resource, value):
    if furrow.build.sanitizers and resource != "fsize":
        pytest.skip("the sanitizers need descriptors and address space of their own")
    limit = [need("prlimit"), f"--{resource}={value}"]
    command = furrow.script(f"{FLOOD} fork {{ {FLOOD} }} print exec {FLOOD} print _exit 3")

    trace = same_as_untraced(furrow, *limit, *command)
    assert (accounted_for(trace), trace.summary["complete"]) == (60_000, True)

    # Under the same limit Furrow may refuse to start, or fail later. It must then say so.
    done = run(*limit, furrow.command, "record", "-q", "-o", "own", *command, env=SHM, status=None)
    if done.stdout == "":
        assert (done.returncode in (1, 126, 127), done.stderr != "") == (True, True)
    else:
        assert (done.returncode, done.stdout) == (3, trace.recording.stdout)
        own = furrow.open("own")
        assert accounted_for(own) == 60_000 or (done.stderr and not own.summary["complete"])


@pytest.fixture
def processes(build):
    return build("faults/processes.c", "-pthread", *build.roctx)


@pytest.mark.parametrize("seed", rounds(short=1, long=100))
def test_fork_among_threads(furrow, processes, seed):
    flags = [SMALL_RING] * (seed % 2)
    trace = same_as_untraced(furrow, processes, "fork_among_threads", flags=flags)
    assert (trace.counts["child"], trace.counts["churn"], trace.counts["after"]) == (20, 100, 1)
    assert (trace.summary["unfinished"], is_whole(trace)) == (0, True)


@pytest.mark.parametrize(
    ("way", "outline", "pids"),
    [
        ("fork_with_no_handlers", ["main", "child", ".after"], 2),
        ("vfork_and_exec", ["main", "child", ".after"], 2),
        ("spawn", ["main", "child", ".after"], 2),
        ("daemonise", ["main!", "daemon", "after"], 2),
        ("close_all", ["main", "closed", "child", ".after"], 2),
        ("clear_environment", ["main", "cleared", "child", ".after"], 2),
    ],
)
def test_ways_of_processes(furrow, processes, way, outline, pids):
    trace = same_as_untraced(furrow, processes, way, flags=["--linger=100"])
    assert (trace.outline(), is_whole(trace)) == (outline, True)
    assert len({line["pid"] for line in trace.select()}) == pids


def test_a_child_with_no_environment(furrow, processes):
    if furrow.build.sanitizers:
        pytest.skip("the sanitizers need their options")
    trace = same_as_untraced(furrow, processes, "spawn_with_no_environment")
    assert (trace.outline(), trace.notices) == (["main", ".after"], {"not_followed": 1})


@pytest.fixture
def handlers(build):
    return build("faults/handlers.c", *build.roctx)


def test_a_first_call_from_the_handler_of_a_crash(furrow, handlers):
    trace = same_as_untraced(furrow, handlers, under=[need("prlimit"), "--core=0"])
    assert (trace.recording.returncode, trace.outline()) == (-signal.SIGSEGV, ["last words!"])


@pytest.mark.parametrize("seed", rounds(short=2, long=100))
def test_jumping_out_of_a_handler(furrow, handlers, seed):
    jumps = random.Random(seed).randint(1, 10)
    trace = same_as_untraced(furrow, handlers, str(jumps), flags=[SMALL_RING] * (seed % 2))
    marks = sum(row["count"] for row in trace.summary["marks"])
    assert marks + trace.notices.get("reentered", 0) >= 1000 + jumps
    assert (trace.summary["complete"], set(trace.notices) <= {"reentered"}) == (True, True)


def test_constructors_destructors_and_closed_libraries(furrow, build):
    def flags(name):
        return ["faults/lifetimes.cpp", f'-DMODULE="{name}"', "-pthread", *build.roctx]

    libraries = [build.library(*flags(name)) for name in ("one", "two")]
    trace = same_as_untraced(furrow, build(*flags("main")), *libraries)
    life = ["constructor", "thread", "thread's exit", "destructor"]
    main, one, two = ([f"{name} {stage}" for stage in life] for name in ("main", "one", "two"))
    marks = sorted(trace.select("mark"), key=lambda mark: mark["start_ns"])
    assert [mark["name"] for mark in marks] == [*main[:3], *one, *two, main[3]]
    assert (trace.outline(), is_whole(trace)) == (["main", ".one", ".two"], True)


@pytest.mark.parametrize(
    ("family", "sanitizer"),
    [("gcc", "address"), ("gcc", "thread"), ("llvm", "address"), ("llvm", "thread")],
)
def test_sanitized_programs(furrow, build, family, sanitizer):
    if build.sanitizers:
        pytest.skip("this build has a sanitizer of its own")
    flags = [f"-fsanitize={sanitizer}", "-pthread", *build.roctx]
    program = build("faults/processes.c", *flags, family=family)
    env = SHM | {"ASAN_OPTIONS": "symbolize=0", "TSAN_OPTIONS": "atexit_sleep_ms=0"}
    trace = same_as_untraced(furrow, program, "close_all", env=env)
    assert (trace.outline(), is_whole(trace)) == (["main", "closed", "child", ".after"], True)
    if sanitizer == "address":
        status = run(program, "overflow", env=env, status=None).returncode
        trace = furrow.record(program, "overflow", env=env, status=status)
        assert "heap-buffer-overflow" in trace.recording.stderr
        assert trace.outline() == ["main!", ".overflow!"]


FLOODS = ["before", "after", "new thread", "new child", "new program"]


def scribbled(furrow, part, start, size, seed):
    program = furrow.build("faults/scribbler.c", "-pthread", *furrow.build.roctx)
    place = map(str, (start, size, seed))
    trace = same_as_untraced(furrow, program, part, *place, flags=[SMALL_RING])
    assert trace.summary["dropped"] <= 25_001
    return trace


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("part", ["/control", "/ring."])
def test_a_file_that_is_overwritten_whole(furrow, part, seed):
    trace = scribbled(furrow, part, 0, 1 << 20, seed)
    assert (set(trace.notices), trace.summary["complete"]) == ({"ring_damaged"}, False)
    spared = FLOODS if part == "/control" else FLOODS[2:]
    assert [trace.counts.get(name) for name in spared] == [5000] * len(spared)


def test_a_scribble_that_reads_as_a_new_thread(furrow):
    trace = scribbled(furrow, "/ring.", 15712, 8, 146)
    assert trace.counts["before"] == 5000 or not trace.summary["complete"]


@pytest.mark.parametrize("seed", rounds(short=6, long=400))
def test_random_scribbles(furrow, seed):
    chance = random.Random(seed)
    part = chance.choice(["/control", "/ring."])
    start = 8 * int(4096 ** chance.random() - 1)
    trace = scribbled(furrow, part, start, 8 << chance.randrange(12), chance.choice([0, seed + 1]))
    assert [trace.counts.get(name) for name in FLOODS[2:]] == [5000] * 3
    if trace.summary["complete"]:
        assert (trace.counts, trace.notices) == (dict.fromkeys(FLOODS, 5000) | {"last": 1}, {})


def at_a_terminal(*command):
    """Types Ctrl-C once the command has printed a line. Returns its output and status."""
    keyboard, terminal = os.openpty()
    session = [need("setsid"), "--ctty", *command]
    pipes = {"stdin": terminal, "stdout": subprocess.PIPE}
    with subprocess.Popen(session, env=environment(SHM), **pipes) as job:
        output = job.stdout.readline()
        os.write(keyboard, b"\x03\n")
        output += job.communicate(timeout=PATIENCE_S)[0]
    os.close(keyboard)
    os.close(terminal)
    return output, job.returncode


@pytest.mark.parametrize(
    ("script", "outline"),
    [
        ("push work print sleep 100000", "work!"),
        (f"catch {signal.SIGINT.value} push work print read sleep 200 signals print pop", "work"),
    ],
)
def test_ctrl_c_at_a_terminal(furrow, script, outline):
    command = furrow.script(script)
    recorder = [furrow.command, "record", "-q", "-o", "trace", "--"]
    assert at_a_terminal(*recorder, *command) == at_a_terminal(*command)
    assert (furrow.open().outline(), is_whole(furrow.open())) == ([outline], True)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_every_process_of_the_job(furrow, number):
    script = furrow.script(f"push work {FLOOD} print sleep 100000")
    with furrow.start(*script, env=SHM) as recording:
        recording.stdout.readline()
        children = [child_named(recording.pid, n) for n in ("furrow-collect", "signal-witness")]
        for pid in [*children, child_named(recording.pid, "play"), recording.pid]:
            os.kill(pid, number)
        assert recording.wait(PATIENCE_S) == -number
    trace = furrow.open()
    assert (trace.counts, is_whole(trace)) == ({"work": 1, "flood": 20_000}, True)


def test_the_program_outlives_a_kill_of_furrow_alone(furrow):
    script = furrow.script(f"push first pop print read {FLOOD} print")
    with furrow.start(*script, flags=[SMALL_RING], env=SHM) as recording:
        output = recording.stdout.readline()
        recording.kill()
        output += recording.communicate("\n", PATIENCE_S)[0]
    assert output == run(*script, input="\n").stdout
    wait_until(lambda: not os.listdir("shm"))
    trace = furrow.open()
    assert (trace.counts, is_whole(trace)) == ({"first": 1, "flood": 20_000}, True)


def test_a_python_server_whose_workers_are_ended_by_signals(furrow):
    env = SHM | {"PYTHONPATH": furrow("config", "--python-path").stdout.strip()}
    command = [sys.executable, "-B", PROGRAMS / "faults/server.py"]
    env |= furrow.build.preloading()
    trace = same_as_untraced(furrow, *command, flags=["--linger=100"], env=env)
    assert trace.recording.stdout == "-15\n-9\n"
    assert trace.outline() == ["server", *(["request"] * 100 + ["stuck!"]) * 2]
    assert is_whole(trace)
