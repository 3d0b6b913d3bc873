"""What the sampler says of a program, against that program's own clocks."""

import contextlib
import os
import shutil
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from faults import kill_all
from harness import PATIENCE_S, child_named, environment, is_gone, need, run, wait_until

MS = 1_000_000
only_x86 = pytest.mark.skipif(os.uname().machine != "x86_64", reason="ptrace is for x86-64")
both_ways = pytest.mark.parametrize("way", ["perf events", pytest.param("ptrace", marks=only_x86)])


@pytest.fixture(scope="module")
def spend(build):
    return build("sampling/spend.c", "-pthread")


@pytest.fixture(scope="module")
def annotated(build):
    return build("sampling/spend.c", "-pthread", "-DANNOTATED", *build.roctx)


def need_perf_events():
    level = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
    if level > 2 or "Seccomp:\t0" not in Path("/proc/self/status").read_text():
        pytest.skip("this machine may forbid perf events")


def record(furrow, program, script, way="perf events", flags=(), before=(), env=None):
    """The trace, and the program's own times by function."""
    if way == "perf events":
        need_perf_events()
    forbidding = [furrow.build("no_perf_events.c")] * (way != "perf events")
    flags = [*flags, *["--no-ptrace"] * (way == "/proc")]
    command = [furrow.command, "record", "--force", "-o", "trace", *flags, "--", program]
    done = run(*before, *forbidding, *command, *script.split(), env=env)
    trace = furrow.open()
    assert (trace.summary["sampling"] or {"way": way})["way"] == way
    own = Counter()
    for line in done.stdout.splitlines():
        own[line.split()[0]] += int(line.split()[1])
    return trace, own


def functions(trace):
    return {row["name"]: row for row in trace.summary["functions"]}


def cpu_ns(trace, name):
    return functions(trace).get(name, {"cpu_total_ns": 0})["cpu_total_ns"]


def about(ns, share=0.15):
    """A few looks are lost at each edge, and more on a busy machine."""
    return pytest.approx(ns, abs=share * ns + 30 * MS)


@both_ways
def test_cpu_time_in_threads_children_and_after_exec(furrow, spend, way):
    script = f"first 400 thread 300 child 300 exec {spend} second 300"
    trace, own = record(furrow, spend, script, way)
    for name in ("first", "in_thread", "in_child", "second"):
        assert cpu_ns(trace, name) == about(own[name]), name
    assert trace.summary["sampling"]["whole_share"] > 0.95
    assert "worker" in {thread["thread"] for thread in trace.summary["sampled_threads"]}
    assert (trace.summary["complete"], trace.notices) == (True, {})


@pytest.mark.parametrize("way", ["perf events", "/proc", pytest.param("ptrace", marks=only_x86)])
def test_each_wait_has_its_function_and_its_cause(furrow, spend, way):
    causes = {"nap": "sleep", "on_pipe": "pipe", "on_socket": "socket", "child": "child"}
    script = " ".join(f"{name} 300" for name in causes) + " hold_mutex 300"
    trace, own = record(furrow, spend, script, way)
    for name, cause in {**causes, "on_mutex": "lock"}.items():
        assert functions(trace)[name]["blocked_on"][cause] == about(own[name], 0.1), name


def test_with_no_perf_events_cpu_time_is_counted_and_its_stacks_are_missed(furrow, spend):
    trace, own = record(furrow, spend, "nap 50 first 400", "/proc")
    assert cpu_ns(trace, "[unknown]") == about(own["first"])
    assert functions(trace)["nap"]["ready_total_ns"] < 30 * MS
    assert "not_sampled" in trace.notices


def test_waits_that_are_shorter_than_the_time_between_looks(furrow, spend):
    trace, own = record(furrow, spend, "brief_naps 600")
    assert functions(trace)["brief_naps"]["blocked_total_ns"] == about(own["brief_naps"], 0.25)


def test_threads_that_are_shorter_than_a_period(furrow, spend):
    trace, own = record(furrow, spend, "brief_threads 1500")
    assert own["in_thread"] / 4 < cpu_ns(trace, "in_thread") < 2 * own["in_thread"]


def test_new_threads_among_many_idle_ones(furrow, spend):
    trace, own = record(furrow, spend, "idle_threads 300 nap 100" + " thread 80" * 6)
    assert cpu_ns(trace, "in_thread") == about(own["in_thread"], 0.3)


@both_ways
def test_a_thread_that_outlives_main(furrow, spend, way):
    trace, own = record(furrow, spend, "main_ends 300", way)
    assert cpu_ns(trace, "in_thread") == about(own["in_thread"])


def test_an_exec_by_another_thread_than_main(furrow, spend):
    trace, own = record(furrow, spend, "first 200 thread_execs 300")
    assert [cpu_ns(trace, name) for name in own] == [about(ns) for ns in own.values()]


def test_a_capture_that_is_shorter_than_the_time_between_looks(furrow, annotated):
    script = "first 17 chosen 1 second 6 chosen 0 " * 60  # out of step with the looks
    trace, _ = record(furrow, annotated, script, flags=["--capture=chosen"])
    assert cpu_ns(trace, "first") < cpu_ns(trace, "second") / 2


def test_an_orphan(furrow, spend):
    trace, own = record(furrow, spend, "orphan 300", flags=["--linger=50"])
    assert cpu_ns(trace, "in_child") == about(own["in_child"])


@both_ways
def test_a_static_program(furrow, build, way):
    program = build("sampling/spend.c", "-pthread", "-static")
    trace, own = record(furrow, program, "first 300 child 300", way)
    assert [cpu_ns(trace, name) for name in ("first", "in_child")] == [about(own["first"])] * 2
    assert functions(trace)["child"]["blocked_on"]["child"] == about(own["child"])


def test_time_kept_off_the_cpu(furrow, spend):
    one_cpu = [need("taskset"), "-c", str(min(os.sched_getaffinity(0)))]
    with subprocess.Popen([*one_cpu, spend, "first", "50000"]) as rival:
        try:
            trace, own = record(furrow, one_cpu[0], f"-c {one_cpu[2]} {spend} second 300")
        finally:
            rival.kill()
    assert cpu_ns(trace, "second") == about(own["second"])
    assert functions(trace)["second"]["ready_total_ns"] > own["second"] / 2
    assert functions(trace)["second"]["blocked_total_ns"] < 30 * MS


def as_unprivileged():
    """In a namespace of its own, even root has no rights over the kernel."""
    words = [need("unshare"), "--map-root-user"]
    if run(*words, "true", status=None).returncode != 0:
        pytest.skip("user namespaces are forbidden")
    return words


@pytest.mark.parametrize("is_privileged", [True, False])
def test_time_in_the_kernel(furrow, spend, is_privileged):
    before = [] if is_privileged else as_unprivileged()
    trace, own = record(furrow, spend, "in_kernel 400 first 300", before=before)
    assert functions(trace)["[kernel]"]["cpu_self_ns"] == about(own["in_kernel"], 0.25)
    assert cpu_ns(trace, "first") == about(own["first"], 0.25)


@both_ways
@pytest.mark.parametrize("how", ["plugin", "plugin_in_thread"])
def test_a_library_that_takes_the_place_of_another(furrow, build, spend, way, how):
    env = {
        name.upper(): str(build.library("sampling/plugin.c", f"-DNAME={name}", output=name))
        for name in ("early", "late")
    }
    trace, own = record(furrow, spend, f"{how} 300 {how} 300", way, env=env)
    assert [cpu_ns(trace, name) for name in own] == [about(ns, 0.25) for ns in own.values()]


@pytest.mark.parametrize(
    ("flags", "script"),
    [
        ([], "paused 1 first 200 paused 0 second 300"),
        ([], "thread_paused 1 first 200 thread_paused 0 second 300"),
        (["--paused"], "first 200 paused 0 second 300"),
        (["--capture=chosen"], "first 200 chosen 1 second 300 chosen 0 first 200"),
    ],
)
def test_the_program_chooses_what_is_sampled(furrow, annotated, flags, script):
    trace, own = record(furrow, annotated, script, flags=flags)
    assert cpu_ns(trace, "first") < 50 * MS
    assert cpu_ns(trace, "second") == about(own["second"])


def test_a_delay_and_a_duration(furrow, spend):
    trace, _ = record(furrow, spend, "nap 1200", flags=["--delay=400ms", "--duration=400ms"])
    assert functions(trace)["nap"]["blocked_total_ns"] == about(400 * MS)


def test_the_rate_and_no_sampling(furrow, spend):
    trace, _ = record(furrow, spend, "first 300", flags=["--sample-rate=1000"])
    assert trace.summary["sampling"]["rate_hz"] == 1000
    assert trace.summary["sampling"]["samples"] > 200
    trace, _ = record(furrow, spend, "first 50", flags=["--no-sampling"])
    assert (trace.summary["sampling"], trace.summary["functions"]) == (None, [])


@pytest.mark.parametrize(
    "flags",
    [
        "--sample-rate=0 true",
        "--sample-rate=fast true",
        "--sample-rate=10001 true",
        "--sample-rate=9 --no-sampling true",
        "--no-ptrace=1 --no-sampling true",
        "--pid=1 true",
        "--pid=1 --no-sampling",
        "--pid=0",
    ],
)
def test_wrong_options(furrow, flags):
    assert flags.partition("=")[0] in furrow("record", *flags.split(), status=2).stderr
    assert list(Path().iterdir()) == []


def test_a_recording_inside_another_is_sampled_once(furrow, spend):
    script = f"record -o inner -- {spend} first 300"
    outer, own = record(furrow, furrow.command, script)
    assert cpu_ns(outer, "first") == 0
    assert cpu_ns(furrow.open("inner"), "first") == about(own["first"])


def test_rings_shrink_when_locked_memory_is_short(furrow, spend):
    """With no limit of its own, a user has 516 KiB for each CPU: room for two whole rings."""
    children = 4 * os.cpu_count()
    if children > 32:
        pytest.skip("it would take too many processes on this machine")
    Path("many").write_text(f"for _ in $(seq {children}); do {spend} first 150 & done; wait")
    before = [need("prlimit"), "--memlock=0", *as_unprivileged()]
    trace, own = record(furrow, "sh", "many", before=before)
    assert cpu_ns(trace, "first") == about(own["first"], 0.3)


@contextlib.contextmanager
def running(*command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=environment(), text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_running_process_is_sampled_and_runs_on(furrow, spend):
    with running(spend, "await_input", "0", "thread", "300", "await_input", "0") as program:
        program.stdout.readline()
        with running(furrow.command, "record", f"--pid={program.pid}") as recording:
            child_named(recording.pid, "furrow-sample")
            wait_until(
                lambda: (
                    Path("spend.furrow").exists()
                    and furrow.open("spend.furrow").summary["functions"]
                )
            )
            print(file=program.stdin, flush=True)
            own_ns = int(program.stdout.readline().split()[1])
            recording.send_signal(signal.SIGINT)
            assert recording.wait(PATIENCE_S) == 0
        program.stdin.close()
        assert program.wait(PATIENCE_S) == 0
    trace = furrow.open("spend.furrow")
    assert cpu_ns(trace, "in_thread") == about(own_ns)
    assert set(functions(trace)["await_input"]["blocked_on"]) == {"pipe"}
    assert trace.summary["complete"]


def test_a_running_process_for_a_time_or_to_its_end(furrow, spend):
    with running(spend, "first", "50000") as program:
        furrow("record", f"--pid={program.pid}", "--duration=300ms", "-o", "timed")
        assert program.poll() is None
    assert 0 < cpu_ns(furrow.open("timed"), "first") < 330 * MS
    with running(spend, "first", "1000") as program:
        furrow("record", f"--pid={program.pid}", "-o", "whole")
        assert is_gone(program.pid)


def test_a_process_that_cannot_be_sampled(furrow):
    assert "no such process" in furrow("record", "--pid=4194304", status=1).stderr
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("victim", ["program", "group", "collector", "all"])
def test_a_killed_job_keeps_its_samples(furrow, spend, victim):
    Path("shm").mkdir()
    env = {"FURROW_SHM_DIR": "shm"}
    with furrow.start(spend, "first", "400", "second", "200", "await_input", "0", env=env) as job:
        own_ns = int(job.stdout.readline().split()[1])
        if victim == "collector":
            os.kill(child_named(job.pid, "furrow-collect"), signal.SIGKILL)
        job.stdout.readline()
        if victim == "all":  # which loses what the sampler has not handed over
            wait_until(lambda: cpu_ns(furrow.open(), "second"))
            kill_all(job)
        elif victim == "group":
            os.killpg(job.pid, signal.SIGKILL)
        else:
            os.kill(child_named(job.pid, "spend"), signal.SIGKILL)
    if victim == "all":
        furrow("recover", "trace", env=env)
    wait_until(lambda: not any(Path("shm").iterdir()))
    assert cpu_ns(furrow.open(), "first") == about(own_ns)
    assert furrow.open().summary["complete"]


def test_the_samplers_death_leaves_the_rest(furrow, annotated):
    with furrow.start(annotated, "await_input", "0", "chosen", "1", "chosen", "0") as job:
        job.stdout.readline()
        os.kill(child_named(job.pid, "furrow-sample"), signal.SIGKILL)
        assert "the sampler failed: Killed" in job.communicate("", PATIENCE_S)[1]
    assert (job.returncode, furrow.open().counts) == (0, {"chosen": 1})


def test_a_sampler_that_fell_behind_counts_what_it_lost(furrow, spend):
    need_perf_events()
    script = ["first", "100", "second", "400", "first", "100"]
    with furrow.start(spend, *script, flags=["--sample-rate=250"]) as job:
        job.stdout.readline()
        sampler = child_named(job.pid, "furrow-sample")
        os.kill(sampler, signal.SIGSTOP)
        job.stdout.readline()
        os.kill(sampler, signal.SIGCONT)
        job.communicate("", PATIENCE_S)
    trace = furrow.open()
    assert trace.notices["samples_lost"] > 50
    assert sum(row["cpu_self_ns"] for row in functions(trace).values()) == about(600 * MS)


def test_each_part_of_a_long_recording_has_its_stacks(furrow, spend):
    trace, _ = record(furrow, spend, "first 300 nap 3500", flags=["--keep-last=1s"])
    assert "kept_last" in trace.notices
    assert "nap" in functions(trace) and not {"first", "[cut]"} & set(functions(trace))


def test_names_are_in_the_trace_and_stacks_bytes_are_not(furrow, spend):
    copy = shutil.copy(spend, "./copy")
    record(furrow, copy, "first 200", env={"KEPT_ON_THE_STACK": "open sesame"})
    Path(copy).unlink()
    assert cpu_ns(furrow.open(), "first") > 0
    (stream,) = Path("trace").glob("*.stream")
    assert stream.stat().st_size < 8192 and b"sesame" not in stream.read_bytes()


@only_x86
def test_doctor_names_the_way(furrow, build):
    lines = run(build("no_perf_events.c"), furrow.command, "doctor").stdout
    assert "note  sampling       by ptrace" in lines
