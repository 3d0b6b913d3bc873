"""To whoever starts it, a recorder is the program. Each test runs untraced too, as its control."""

import contextlib
import os
import re
import select
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path
from signal import SIGCONT, SIGKILL, SIGRTMIN, SIGSTOP, SIGTERM, SIGTSTP, SIGTTIN, SIGUSR1

import pytest

from harness import PATIENCE_S, child_named, environment, need, run, stat_of, wait_until

WAYS = ["untraced", "record", "rocprofv3", "rocprofv3 in two processes"]


@pytest.fixture(params=WAYS)
def recorder(request, furrow):
    """The words that go before a command."""
    rocprofv3 = [furrow.build.rocm / "bin/rocprofv3", "--marker-trace"]
    return {
        "untraced": [],
        "record": [furrow.command, "record", "-q", "--"],
        "rocprofv3": [*rocprofv3, "--"],
        "rocprofv3 in two processes": [*rocprofv3, "-S", "--summary-output-file=stdout", "--"],
    }[request.param]


untraced_and_recorded = pytest.mark.parametrize("recorder", WAYS[:2], indirect=True)


@pytest.fixture
def program(build, recorder):
    """The command for a script of programs/job_control.c."""
    return lambda script: [*map(str, [*recorder, build("job_control.c")]), *script.split()]


@contextlib.contextmanager
def started(command, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        command, env=environment(), bufsize=0, process_group=0, **pipes, **options
    ) as job:
        try:
            yield job
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(job.pid, SIGKILL)


def next_line(pipe):
    assert select.select([pipe], [], [], PATIENCE_S)[0]
    return pipe.readline().decode().strip()


def next_change(job):
    """As a shell learns of it."""
    news = wait_until(lambda: os.waitid(os.P_PID, job.pid, os.WEXITED | os.WSTOPPED | os.WNOHANG))
    kinds = {os.CLD_STOPPED: "stopped", os.CLD_EXITED: "exited", os.CLD_KILLED: "killed"}
    return kinds[news.si_code], news.si_status


@pytest.mark.parametrize("target", ["process", "group", "program"])
def test_a_program_that_stops_itself(program, target):
    stops = [SIGSTOP, SIGTSTP, SIGTTIN]
    script = "".join(f"raise {number} read " for number in stops)
    with started(program(f"catch {SIGCONT} pid {script} exit 3")) as job:
        pid = {"process": job.pid, "group": -job.pid, "program": int(next_line(job.stdout))}[target]
        for number in stops:
            assert next_change(job) == ("stopped", number)
            os.kill(pid, SIGCONT)
            assert next_line(job.stdout) == f"got {SIGCONT}"
            wait_until(lambda: stat_of(job.pid)[1] != "T")
            job.stdin.write(b"on\n")
            assert next_line(job.stdout) == "read on"
        assert (next_change(job), job.stdout.read()) == (("exited", 3), b"")


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [SIGTSTP, SIGSTOP])
def test_a_program_that_is_stopped_from_outside(program, send, number):
    with started(program("pid read exit 3")) as job:
        pid = int(next_line(job.stdout))
        send(job.pid, number)
        assert next_change(job) == ("stopped", number)
        wait_until(lambda: stat_of(pid)[1] == "T")
        send(job.pid, SIGCONT)
        job.stdin.write(b"on\n")
        assert (next_line(job.stdout), next_change(job)) == ("read on", ("exited", 3))


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("how", ["catch", "ignore"])
def test_a_program_that_will_not_stop(program, send, how):
    with started(program(f"{how} {SIGTSTP} say ready read exit 3")) as job:
        next_line(job.stdout)
        send(job.pid, SIGTSTP)
        assert how == "ignore" or next_line(job.stdout) == f"got {SIGTSTP}"
        job.stdin.write(b"on\n")
        assert (next_change(job), job.stdout.read()) == (("exited", 3), b"read on\n")


def test_a_burst_of_signals_arrives_whole(program):
    with started(program(f"catch {SIGRTMIN:d} pid read")) as job:
        next_line(job.stdout)
        for _ in range(5000):  # one after another, their waits for the witness would take 100 s
            os.kill(job.pid, SIGRTMIN)
        deadline = time.monotonic() + PATIENCE_S
        for _ in range(5000):
            assert next_line(job.stdout) == f"got {SIGRTMIN:d}" and time.monotonic() < deadline


def test_a_stopped_program_that_is_killed(program):
    with started(program(f"pid raise {SIGSTOP}")) as job:
        pid = int(next_line(job.stdout))
        assert next_change(job) == ("stopped", SIGSTOP)
        os.kill(pid, SIGKILL)
        assert next_change(job) == ("killed", SIGKILL)


PARENT = """if True:
    import signal, subprocess, sys
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGRTMIN})
    child = subprocess.Popen(sys.argv[1:], process_group=0)
    status = child.wait()
    senders = iter(lambda: signal.sigtimedwait({signal.SIGRTMIN}, 0), None)
    print(status, [info.si_pid == child.pid for info in senders])
"""


@pytest.mark.parametrize(
    ("script", "heard"),
    [("to-parent {0} to-parent {0}", "[True, True]"), ("to-group {0}", "[]")],
)
def test_signals_to_the_parent(program, script, heard):
    command = program(script.format(signal.SIGRTMIN) + " exit 3")
    assert run(sys.executable, "-c", PARENT, *command).stdout == f"3 {heard}\n"


@pytest.mark.parametrize("recorder", ["record"], indirect=True)
def test_two_quick_signals_to_the_group_spare_the_parent(program):
    script = f"ignore {SIGTERM} pid " + f"read to-group {SIGTERM} say sent " * 2 + "exit 3"
    with started([sys.executable, "-c", PARENT, *program(script)]) as job:
        recorder = stat_of(int(next_line(job.stdout)))[2]
        os.kill(child_named(recorder, "signal-witness"), SIGSTOP)  # so that the two merge there
        job.stdin.write(b"on\n")
        assert [next_line(job.stdout) for _ in range(2)] == ["read on", "sent"]
        wait_until(
            lambda: re.search(r"ShdPnd:\s*0+\n", Path(f"/proc/{recorder}/status").read_text())
        )
        assert job.communicate(b"on\n", PATIENCE_S)[0] == b"read on\nsent\n3 []\n"


def test_a_signal_to_the_parent_from_a_subshell(recorder):
    script = 'trap "echo heard; : >heard" USR1; "$@" & until wait; do :; done'
    child = "(kill -USR1 $PPID; until [ -e heard ]; do sleep 0.01; done); exit"
    assert run("sh", "-c", script, "sh", *recorder, "sh", "-c", child).stdout == "heard\n"


@pytest.mark.parametrize("is_wanted", [True, False])
def test_the_death_of_the_parent(program, is_wanted):
    command = program(f"catch {SIGUSR1} on-death {SIGUSR1 * is_wanted} say ready read")
    with started(["sh", "-c", '"$@"; exit', "sh", *command]) as job:
        next_line(job.stdout)
        job.kill()
        assert next_change(job) == ("killed", SIGKILL)
        assert not is_wanted or next_line(job.stdout) == f"got {SIGUSR1}"
        job.stdin.write(b"on\n")
        assert job.stdout.read() == b"read on\n"


STARTER = """if True:
    import ctypes, os, resource, signal, sys
    for timer in signal.ITIMER_REAL, signal.ITIMER_VIRTUAL, signal.ITIMER_PROF:
        signal.setitimer(timer, 1000, 7)
    ctypes.CDLL(None).prctl(1, signal.SIGHUP)  # PR_SET_PDEATHSIG
    ctypes.CDLL(None).prctl(36, 1)  # PR_SET_CHILD_SUBREAPER
    for number in signal.SIGCHLD, signal.SIGTSTP, signal.SIGINT:
        signal.signal(number, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR2, signal.SIGCONT})
    os.kill(os.getpid(), signal.SIGUSR2)
    resource.setrlimit(resource.RLIMIT_NOFILE, (100, 200))
    os.umask(0o27)
    os.dup2(1, 9)
    os.close(0)
    os.execvp(sys.argv[1], sys.argv[1:])
"""


def test_what_the_program_inherits(recorder, build):
    if build.sanitizers:
        pytest.skip("the sanitizers catch signals")
    for command in (
        [build("job_control.c"), "inheritance"],
        ["grep", "-E", "^(Sig[PBIC]|Shd|Umask|Cpus_allowed)", "/proc/self/status"],
        ["cat", "/proc/self/limits"],
        ["ls", "/proc/self/fd"],
    ):
        starter = [sys.executable, "-c", STARTER]
        assert run(*starter, *recorder, *command).stdout == run(*starter, *command).stdout != ""


@pytest.mark.parametrize("recorder", WAYS[:3], indirect=True)
def test_pipes_end_when_the_program_closes_them(program):
    read_end, write_end = os.pipe()
    command = program(f"close {write_end} close 1 close 2 read exit 3")
    with started(command, pass_fds=[write_end]) as job, open(read_end, "rb") as extra:
        os.close(write_end)
        assert [next_line(pipe) for pipe in (extra, job.stdout, job.stderr)] == [""] * 3
        job.stdin.close()
        assert next_change(job) == ("exited", 3)


def test_a_reader_that_stays_gets_the_summary(furrow, build):
    with started([furrow.command, "record", build("job_control.c"), "close", "2", "read"]) as job:
        assert next_line(job.stderr) == ""
        job.stdin.close()
        assert next_change(job) == ("exited", 0)
        assert b"furrow: " in job.stderr.read()


class Shell:
    """An interactive bash at a terminal."""

    def __init__(self, keyboard):
        self.keyboard, self.screen = keyboard, ""

    def type(self, keys, until):
        os.write(self.keyboard, keys.encode())
        while not (found := re.search(until, self.screen, re.S)):
            assert select.select([self.keyboard], [], [], PATIENCE_S)[0], self.screen
            self.screen += os.read(self.keyboard, 4096).decode()
        self.screen = self.screen[found.end() :]
        return found[0]

    def status(self):
        return int(self.type("echo status=$?\n", r"(?<=status=)\d+(?=\s.*prompt>)"))


@pytest.fixture
def shell(furrow):
    keyboard, terminal = os.openpty()
    command = [need("setsid"), "--ctty", need("bash"), "--norc", "--noediting", "-i"]
    env = environment({"PS1": "prompt>", "HISTFILE": "", "LC_ALL": "C", "TERM": "dumb"})
    with subprocess.Popen(command, env=env, stdin=terminal, stdout=terminal, stderr=terminal):
        os.close(terminal)
        try:
            shell = Shell(keyboard)
            shell.type("", "prompt>")
            yield shell
        finally:
            os.close(keyboard)


@untraced_and_recorded
@pytest.mark.parametrize("group", ["", "own-group"])
def test_ctrl_z_bg_and_fg(shell, program, group):
    shell.type(shlex.join(program(f"{group} read read exit 3")) + "\none\n", "read one")
    shell.type("\x1a", "Stopped.*prompt>")
    assert shell.status() == 128 + SIGTSTP
    shell.type("bg; wait %1; jobs -l\n", r"Stopped \(tty input\).*prompt>")
    shell.type("fg\ntwo\n", "read two.*prompt>")
    assert shell.status() == 3


@untraced_and_recorded
def test_a_program_that_suspends_its_job_as_an_editor_does(shell, program):
    shell.type(shlex.join(program(f"to-group {SIGTSTP} read exit 3")) + "\n", "Stopped.*prompt>")
    shell.type("fg\non\n", "read on.*prompt>")
    assert shell.status() == 3


@untraced_and_recorded
def test_ctrl_z_that_the_program_catches(shell, program):
    shell.type(shlex.join(program(f"catch {SIGTSTP} read read exit 3")) + "\none\n", "read one")
    shell.type("\x1a", f"got {SIGTSTP}")
    assert "Stopped" not in shell.type("two\n", ".*read two.*prompt>")
    assert shell.status() == 3


@untraced_and_recorded
def test_a_stopped_job_that_the_shell_kills(shell, program):
    shell.type(shlex.join(program(f"raise {SIGSTOP} read")) + "\n", "Stopped.*prompt>")
    shell.type("pid=$(jobs -p); kill %1; while kill -0 $pid; do :; done; wait $pid\n", "prompt>")
    assert shell.status() == 128 + SIGTERM


@untraced_and_recorded
def test_the_child_of_timeout_has_the_terminal(shell, recorder, build):
    command = [*recorder, "timeout", "100", build("job_control.c"), "read", "read"]
    shell.type(shlex.join(map(str, command)) + "\none\n", "read one")
    shell.type("\x03", "prompt>")
    assert shell.status() == 128 + signal.SIGINT


@untraced_and_recorded
def test_a_shell_as_the_program(shell, recorder):
    shell.type(shlex.join(map(str, [*recorder, "bash", "--norc", "--noediting"])) + "\n", "prompt>")
    shell.type("suspend\n", "Stopped.*prompt>")
    shell.type("fg\n", "prompt>")
    shell.type("exit 3\n", "prompt>")
    assert shell.status() == 3


def test_only_the_program_leaves_a_core(program):
    if Path("/proc/sys/kernel/core_pattern").read_text().strip() != "core":
        pytest.skip("this machine does not put cores in the working folder")
    script = 'ulimit -c unlimited || exit 77; exec "$@"'
    status = run("sh", "-c", script, "sh", *program(f"raise {signal.SIGABRT}"), status=None)
    if status.returncode == 77:
        pytest.skip("cores are not allowed here")
    [core] = Path().glob("core*")
    assert (status.returncode, b"job_control\0" in core.read_bytes()[:8192]) == (-6, True)
