"""`furrow record` as the program and the user meet it."""

import ctypes
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

from harness import PATIENCE_S, run


def test_streams_and_status_are_the_programs(furrow):
    script = "cat; echo to-errors >&2; exit 42"
    trace = furrow.record("sh", "-c", script, flags=["--quiet"], input="in\n", status=42)
    assert (trace.recording.stdout, trace.recording.stderr) == ("in\n", "to-errors\n")


def test_descriptors_and_signal_state_are_the_programs(furrow):
    for command in (["ls", "/proc/self/fd"], ["grep", "^Sig[BIC]", "/proc/self/status"]):
        if command[0] == "ls" or not furrow.build.sanitizers:  # which catch signals
            assert furrow.record(*command).recording.stdout == run(*command).stdout


def test_options_after_the_command_are_its_own(furrow):
    assert furrow("record", "-q", "echo", "-o", "--force", "--").stdout == "-o --force --\n"


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_reaches_the_program_once(furrow, send):
    script = furrow.script(f"catch {signal.SIGTERM.value} print sleep 700 signals print")
    with furrow.start(*script) as recording:
        recording.stdout.readline()
        send(recording.pid, signal.SIGTERM)
        assert recording.communicate(timeout=PATIENCE_S)[0] == "1\n"
    assert recording.returncode == 0


def test_a_queued_signal_keeps_its_value(furrow):
    script = """if True:
        import signal
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
        print(flush=True)
        print(signal.sigwaitinfo({signal.SIGUSR1}).si_status)  # it lies where the value does
    """
    with furrow.start(sys.executable, "-c", script) as recording:
        recording.stdout.readline()
        ctypes.CDLL(None).sigqueue(recording.pid, signal.SIGUSR1, ctypes.c_void_p(42))
        assert recording.communicate(timeout=PATIENCE_S)[0] == "42\n"


def test_interrupt_ends_both_and_keeps_the_trace(furrow):
    with furrow.start(*furrow.script("push stuck print read")) as recording:
        recording.stdout.readline()
        os.killpg(recording.pid, signal.SIGINT)
        assert recording.wait(PATIENCE_S) == -signal.SIGINT
    assert furrow.open().outline() == ["stuck!"]


def test_ends_with_a_brief_summary(furrow):
    errors = furrow.play("repeat 30 { push @new pop }").recording.stderr
    assert "30 ranges from 1 thread" in errors
    assert "and 22 more" in errors


def test_default_names_never_collide(furrow):
    for _ in range(2):
        furrow("record", "--", "true")
    assert sorted(os.listdir()) == ["true.2.furrow", "true.furrow"]


@pytest.mark.parametrize(
    ("script", "flags", "reason"),
    [("", [], "has no ROCTx, NVTX"), ("push a pop", ["--paused"], "recording was paused")],
)
def test_an_empty_trace_says_why(furrow, script, flags, reason):
    assert reason in furrow.play(script, flags=flags).recording.stderr
    assert reason in furrow("summary", "trace").stderr


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("no-such-command", 127, "command not found"),
        ("job.sh", 127, "write ./job.sh"),
        ("./job.sh", 127, "interpreter was not found"),
        ("./text", 126, "Permission denied"),
        ("/", 126, "Is a directory"),
    ],
)
def test_commands_that_cannot_run(furrow, command, status, cause):
    Path("text").write_text("")
    Path("job.sh").write_text("#!/no/such/shell\n")
    Path("job.sh").chmod(0o755)
    assert cause in furrow.record(command, status=status).recording.stderr
    assert not Path("trace").exists()


@pytest.mark.parametrize(
    ("output", "flags", "cause"),
    [
        ("trace", [], "already holds a trace"),
        ("papers", ["--force"], "is not empty and is not a trace"),
        ("papers/thesis", ["--force"], "is a file"),
        ("/proc/trace", [], "cannot create /proc/trace"),
    ],
)
def test_outputs_that_cannot_be_used(furrow, output, flags, cause):
    furrow.play("push kept pop")
    Path("papers").mkdir()
    Path("papers/thesis").write_text("precious")
    done = furrow("record", "-o", output, *flags, "--", "echo", "ran", status=1)
    assert (cause in done.stderr, done.stdout) == (True, "")
    assert (furrow.open().outline(), Path("papers/thesis").read_text()) == (["kept"], "precious")


def test_a_running_recording_is_not_replaced(furrow):
    with furrow.start(*furrow.script("print read")) as recording:
        recording.stdout.readline()
        assert "still recording" in furrow.record("true", status=1).recording.stderr
        recording.communicate()


def lack_of(trace):
    """The one thing that keeps the trace from being complete."""
    [notice] = trace.summary["notices"]
    assert (notice["key"], trace.summary["complete"]) == ("not_followed", False)
    return notice["message"]


def test_a_static_program_runs_and_is_missed(furrow, build):
    static = build("nothing.c", "-static")
    Path("script").write_text(f"#! {static} -x\n")
    Path("script").chmod(0o755)
    for command in (static, "./script"):
        trace = furrow.record(command, status=3)
        assert f"cannot record {static}, which is statically linked" in trace.recording.stderr
        assert f"{static}, which is statically linked" in lack_of(trace)


def test_a_32_bit_program_runs_and_is_missed(furrow):
    Path("exit.s").write_text(".globl _start\n_start: mov $1, %eax; mov $3, %ebx; int $0x80\n")
    if run("gcc", "-m32", "-nostdlib", "-static", "exit.s", status=None).returncode != 0:
        pytest.skip("the compiler makes no 32-bit x86 programs")
    if run("sh", "-c", "./a.out", status=None).returncode != 3:
        pytest.skip("this kernel runs no 32-bit programs")
    assert "is a 32-bit program" in lack_of(furrow.record("./a.out", status=3))


def test_a_setuid_program_runs_and_is_missed(furrow, build):
    if os.getuid() != 0:
        pytest.skip("only root can make a program that is setuid to another user")
    shutil.copy(build("nothing.c"), "other")
    os.chown("other", 65534, -1)
    os.chmod("other", 0o4755)
    assert "is setuid" in lack_of(furrow.record("./other", status=3))


def test_a_recording_inside_another(furrow, tmp_path):
    script = '"$1" push outer pop; "$0" record -q -o inner -- "$1" push inner pop'
    outer = furrow.record("sh", "-c", script, furrow.command, furrow.build.play)
    assert outer.outline() == ["outer"]
    assert lack_of(outer).endswith(
        f"play, which another `furrow record` inside this run wrote to {tmp_path}/inner"
    )
    inner = furrow.open("inner")
    assert (inner.outline(), inner.notices) == (["inner"], {})


def test_rocprofv3_inside_a_recording(furrow, tmp_path):
    rocprofv3 = [furrow.build.rocm / "bin/rocprofv3", "--marker-trace", "-d", "results", "--"]
    outer = furrow.record(*rocprofv3, *furrow.script("push inner pop"))
    assert f"rocprofv3's files in {tmp_path}/results" in lack_of(outer)


def test_secrets_reach_no_file_and_no_message(furrow):
    program = [sys.executable, "-c", "import roctx; roctx.mark('m')", "--max-tokens", "5"]
    command = ["env", "HF_TOKEN=hunter2", *program, "--api-key", "hunter2", "db://me:hunter2@host"]
    env = furrow.build.preloading()
    env["PYTHONPATH"] = furrow("config", "--python-path").stdout.strip()
    said = furrow.record(*command, env=env).recording.stderr
    flags = ["--marker-trace", "--output-format", "json", "-o", "%args%", "-d", ".", "--"]
    said += run(furrow.build.rocm / "bin/rocprofv3", *flags, *command, env=env).stderr
    said += furrow("record", "HF_TOKEN=hunter2", "true", status=127).stderr
    assert "hunter2" not in said
    [results] = Path().glob("*.json")
    for path in (Path("trace/0.stream"), results):
        assert (b"db://me:***@host" in path.read_bytes(), b"hunter2" in path.read_bytes()) == (
            True,
            False,
        )
    assert "--max-tokens_5_--api-key_***" in results.name


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "record"),
        (["recrod"], "there is no command 'recrod'"),
        (["record"], "no command to run"),
        (["record", "--trace", "cobol", "--", "true"], "roctx"),
        (["record", "--ring-size", "1", "--", "true"], "--ring-size: it must be from 32"),
        (["record", "--linger", "-1", "--", "true"], "is not a time"),
        (["export", "trace", "--to", "pdf", "-o", "x"], "perfetto"),
        (["summary"], "trace is required"),
    ],
)
def test_wrong_usage(furrow, arguments, cause):
    assert cause in furrow(*arguments, status=2).stderr


def test_doctor(furrow):
    report = furrow("doctor").stdout
    assert "ok    openmp" in report
    assert "libamdhip64.so.5: HIP's calls" in report
    report = furrow("doctor", env={"FURROW_SHM_DIR": "missing"}, status=1).stdout
    assert "FAIL  shared memory" in report
