"""Whole jobs: ranks that share a trace, in both orders of launcher and recorder, on one clock."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import PATIENCE_S, environment, run, wait_until
from jobs import as_rank, each_style, record_job
from mpi import MPICH, OPEN_MPI, each_mpi
from nodes import Cluster

SKEWS = [(0, 0), (3.5, 400), (-2.25, -300), (11, 900)]  # seconds, and parts per million


def ring(build, mpi=None):
    return (
        mpi.compile(build, "job/ring.c", "-DWITH_MPI", *build.roctx)
        if mpi
        else build("job/ring.c", *build.roctx)
    )


def start_rank(furrow, env, script, flags=("-o", "trace"), command=None):
    command = [furrow.command, "record", *flags, "--", *(command or furrow.script(script))]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, env=environment(env), text=True, **pipes)


def finish(ranks):
    return [(rank.communicate(timeout=PATIENCE_S)[1], rank.returncode) for rank in ranks]


def play_job(furrow, size, script="mark a", job="a", **options):
    return finish(
        [start_rank(furrow, as_rank(rank, size, job), script, **options) for rank in range(size)]
    )


def said(trace, key):
    return [notice["message"] for notice in trace.summary["notices"] if notice["key"] == key]


def marks(trace):
    return sorted((line["rank"], line["name"]) for line in trace.select("mark", domain="roctx"))


def ranks_with_steps(trace):
    return sorted(line["rank"] for line in trace.select(name="steps") if "unfinished" not in line)


def stream_of(rank, folder="trace"):
    return next(Path(folder).glob(f"rank-{rank:06}.*"))


@each_mpi
@each_style
def test_a_job_gives_one_trace_and_one_voice(furrow, build, mpi, style):
    trace = record_job(furrow, style, mpi.launch(3), [ring(build, mpi), "2", "0"])
    assert ranks_with_steps(trace) == [0, 1, 2]
    assert trace.summary["complete"] and trace.notices == {}
    assert (trace.summary["ranks"], trace.summary["clocks"], trace.summary["clock_error_ns"]) == (
        3,
        1,
        0,
    )
    assert trace.recording.stderr.count("furrow diagnose trace") == 1
    assert not list(Path("trace").glob(".furrow-clock*"))


@each_mpi
def test_a_launchers_next_job_is_another(furrow, mpi):
    def again(size, name, *flags, status=0):
        record = [furrow.command, "record", *flags, "--", *furrow.script(f"mark {name}")]
        return run(*mpi.launch(size), *record, status=status)

    again(2, "first")
    again(2, "second")
    assert marks(furrow.open("play.furrow")) == [(0, "first"), (1, "first")]
    assert marks(furrow.open("play.2.furrow")) == [(0, "second"), (1, "second")]
    again(2, "third", "--force")
    assert marks(furrow.open("play.furrow")) == [(0, "third"), (1, "third")]
    assert len(list(Path("play.furrow").glob("*.stream"))) == 2


def test_hydras_jobs_differ_though_it_names_none(furrow):
    for folder in "ab":
        run(*MPICH.launch(2), furrow.command, "record", "-o", folder, "--", "true")
    assert stream_of(0, "a").name != stream_of(0, "b").name


@pytest.mark.parametrize(
    ("variables", "rank"),
    [
        ("SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=4 SLURM_STEP_ID=0 SLURM_JOB_ID=9", 1),
        ("SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2 RANK=3 WORLD_SIZE=4 TORCHELASTIC_RUN_ID=none", 3),
        ("RANK=0 WORLD_SIZE=1 MASTER_ADDR=localhost PMI_RANK=2 PMI_SIZE=4", 2),
        ("RANK=1 WORLD_SIZE=4 MASTER_ADDR=localhost", 1),
        ("FLUX_TASK_RANK=2 FLUX_JOB_SIZE=4 FLUX_JOB_ID=f1", 2),
        ("PALS_RANKID=3 PALS_APID=x", 3),
        ("PMIX_RANK=3 PMIX_NAMESPACE=x", 3),
        ("SLURM_PROCID=0 SLURM_NTASKS=4 SLURM_JOB_ID=9", None),  # a batch script
        ("RANK=1 WORLD_SIZE=4", None),
        ("PMI_RANK=4 PMI_SIZE=4", None),
    ],
)
def test_ranks_come_from_the_launchers_variables(furrow, variables, rank):
    env = dict(setting.split("=") for setting in variables.split())
    trace = furrow.play("mark a", flags=["--clock-sync=off"], env=env)
    assert trace.select("mark")[0].get("rank") == rank
    assert Path("trace/0.stream").exists() == (rank is None)
    assert trace.summary.get("ranks") == (None if rank is None else 4)


def test_an_interactive_shell_of_slurms_is_no_rank(furrow):
    env = {
        "SLURM_PROCID": "0",
        "SLURM_STEP_NUM_TASKS": "4",
        "SLURM_STEP_ID": "0",
        "SLURM_PTY_PORT": "1",
    }
    ours, theirs = os.openpty()
    trace = furrow.play("mark a", env=env, stdin=theirs)
    os.close(ours)
    os.close(theirs)
    assert trace.summary["complete"] and "rank" not in trace.select("mark")[0]


def test_a_late_rank_joins_and_another_job_is_refused(furrow):
    assert finish([start_rank(furrow, as_rank(1, 2), "mark a")]) == [("", 0)]
    [(words, status)] = finish([start_rank(furrow, as_rank(0, 2, "b"), "mark b")])
    assert status == 1 and "already holds a trace" in words
    assert "already holds a trace" in furrow("record", "-o", "trace", "true", status=1).stderr
    finish([start_rank(furrow, as_rank(0, 2), "mark a", ["-o", "trace", "--force"])])
    assert marks(furrow.open()) == [(0, "a"), (1, "a")]


@pytest.mark.parametrize("job", ["a", "b"], ids=["same identity", "another"])
def test_force_leaves_nothing_of_the_earlier_job(furrow, job):
    play_job(furrow, 4, "mark old")
    flags = ["-o", "trace", "--force"]
    finish([start_rank(furrow, as_rank(rank, 4, job), "mark new", flags) for rank in range(3)])
    trace = furrow.open()
    assert marks(trace) == [(rank, "new") for rank in range(3)]
    assert trace.notices == {"ranks_missing": 1}
    assert furrow.play("mark plain").notices == {}
    assert os.listdir("trace") == ["0.stream"]


def test_force_spares_a_job_that_is_running(furrow):
    first = start_rank(furrow, as_rank(0, 2), "print read")
    first.stdout.readline()
    [(words, status)] = finish(
        [start_rank(furrow, as_rank(0, 2, "b"), "", ["-o", "trace", "--force"])]
    )
    assert status == 1 and "still recording" in words
    assert finish([first])[0][1] == 0


def test_racing_jobs_each_get_a_default_name(furrow):
    ranks = [
        start_rank(furrow, as_rank(rank, 5, job), f"mark {job}", [])
        for rank in range(5)
        for job in "abc"
    ]
    assert {status for _, status in finish(ranks)} == {0}
    found = sorted(marks(furrow.open(folder)) for folder in os.listdir())
    assert found == [[(rank, job) for rank in range(5)] for job in "abc"]


@pytest.mark.parametrize(("style", "mpi"), [("inside", MPICH), ("outside", OPEN_MPI)])
def test_ranks_left_out_are_not_missing(furrow, build, mpi, style):
    flags = [
        "--ranks",
        "1,3-9",
        "--exclude",
        "after*",
        "--exclude",
        "before*",
        "--trace",
        "roctx,mpi",
    ]
    trace = record_job(furrow, style, mpi.launch(4), [ring(build, mpi), "2", "0"], flags)
    assert ranks_with_steps(trace) == [1, 3] and marks(trace) == []
    assert trace.summary["complete"] and said(trace, "ranks_left_out") == [
        "--ranks left out ranks 0,2"
    ]
    assert trace.recording.stderr.count("furrow diagnose trace") == 1
    stream_of(3).unlink()
    assert said(furrow.open(), "ranks_missing")[0].startswith("the trace lacks rank 3 of 4;")


def test_wrong_choices_of_ranks_are_explained(furrow):
    for wrong in ["", "1,", "3-1", "-1", "one", "99999999999"]:
        assert "as in 0,4-7" in furrow("record", "--ranks", wrong, "true", status=2).stderr
    done = furrow("record", "--ranks=4", "true", env=as_rank(0, 4), status=2)
    assert "only ranks 0-3" in done.stderr and os.listdir() == []
    assert "--ranks chose nothing" in furrow("record", "--ranks=0", "true").stderr


@pytest.mark.parametrize(
    ("style", "mpi", "how", "words"),
    [
        ("inside", OPEN_MPI, "abort", "rank 1 called MPI_Abort"),
        ("outside", MPICH, "abort", "rank 1 called MPI_Abort"),
        ("inside", MPICH, "crash", "rank 1 was ended by signal 11 (Segmentation fault)"),
        ("outside", OPEN_MPI, "crash", "rank 1 was ended by signal 11 (Segmentation fault)"),
    ],
)
def test_a_rank_that_fails_is_named_and_the_rest_kept(furrow, build, style, mpi, how, words):
    trace = record_job(furrow, style, mpi.launch(3), [ring(build, mpi), "2", "0", how], status=None)
    assert trace.recording.returncode != 0
    wait_until(lambda: furrow.open().summary["complete"])
    assert ranks_with_steps(trace) == [0, 1, 2]
    assert said(trace, "ranks_failed")[0] == words and len(said(trace, "ranks_failed")) > 1


def test_damage_to_a_rank_is_named_and_the_rest_kept(furrow):
    play_job(furrow, 5)
    stream_of(1).unlink()
    stream_of(2).write_bytes(b"nonsense" * 100)
    stream_of(3).write_bytes(stream_of(3).read_bytes()[:-10])
    whole = stream_of(4).read_bytes()
    stream_of(4).write_bytes(bytes(400) + whole[400:])
    trace = furrow.open()
    assert marks(trace) == [(0, "a"), (3, "a"), (4, "a")] and not trace.summary["complete"]
    assert said(trace, "ranks_missing")[0].startswith("the trace lacks ranks 1-2 of 5;")
    assert set(re.findall(r"rank-0*(\d)\.", " ".join(said(trace, "stream_damaged")))) == set("234")


def test_streams_of_two_jobs_are_not_mixed(furrow):
    play_job(furrow, 3, "mark a")
    play_job(furrow, 2, "mark b", "b", flags=["-o", "other"])
    shutil.copytree("other", "trace", dirs_exist_ok=True)
    trace = furrow.open()
    assert marks(trace) == [(rank, "a") for rank in range(3)]
    assert trace.notices == {"other_job": 2}


def test_a_rank_runs_even_if_it_cannot_be_recorded(furrow):
    as_launcher = ["env", "FURROW_RANK=1", "FURROW_SIZE=2", "FURROW_SHM_DIR=/nowhere"]
    done = furrow.record(
        *as_launcher, "sh", "-c", 'echo "$0" "$1"; exit 3', "a b", "", status=3
    ).recording
    assert done.stdout == "a b \n" and "rank 1 is not recorded: cannot set up shared" in done.stderr


def skewed(build):
    skew = " ".join(f"{shift} {drift}" for shift, drift in SKEWS)
    return {**build.preloading(build.library("job/skewed_clock.c")), "SKEW": skew}


def distance_from_truth(trace, to_clock):
    """How far the worst mark is from where the kernel's clock, seen as `to_clock`, puts it."""
    worst = 0
    for rank in range(trace.summary["ranks"]):
        lines = trace.select("mark", domain="roctx", rank=rank)
        for mark, following in zip(lines[::2], lines[1::2], strict=False):
            earliest, latest = (
                to_clock(rank, int(line["name"].split()[1])) for line in (mark, following)
            )
            worst = max(worst, earliest - mark["start_ns"], mark["start_ns"] - latest)
    return worst


def check_against_skews(trace):
    def seen_by(shift, drift):
        return lambda _, ns: ns + shift * 1e9 + ns * drift * 1e-6

    assert trace.summary["clocks"] == len(SKEWS)
    distance = min(distance_from_truth(trace, seen_by(*skew)) for skew in SKEWS)
    assert distance <= trace.summary["clock_error_ns"] < 0.5e9


def check_order_of_messages(trace, count):
    def times(name, ends):
        found = trace.select("mark", domain="mpi", name=name)
        return {
            (
                *ends(line["rank"], line["args"]["peer"]),
                line["args"]["tag"],
                line["args"]["sequence"],
            ): line["start_ns"]
            for line in found
        }

    sent, received = (
        times("send", lambda us, peer: (us, peer)),
        times("receive", lambda us, peer: (peer, us)),
    )
    assert len(sent) == count and sent.keys() == received.keys()
    assert all(sent[name] <= received[name] for name in sent)


def test_skewed_clocks_are_aligned_with_no_mpi_even_after_a_kill(furrow, build):
    flags, command = ["-o", "trace", "--clock=system"], [ring(build), "100000", "5"]
    ranks = [
        start_rank(furrow, {**as_rank(rank, 4), **skewed(build)}, "", flags, command)
        for rank in range(4)
    ]

    def is_measured():
        found = furrow("summary", "trace", "--format=json", status=None).stdout
        return re.search(r'"clocks": 4, "clock_error_ns": \d', found)

    try:
        wait_until(is_measured)
    finally:
        for rank in ranks:
            rank.terminate()
        finish(ranks)
    trace = furrow.open()
    assert said(trace, "ranks_failed") == ["ranks 0-3 were ended by signal 15 (Terminated)"]
    assert said(trace, "clocks_aligned")[0].startswith("times from 4 clocks are aligned to within")
    check_against_skews(trace)


@pytest.mark.parametrize(
    ("style", "mpi", "sync"), [("outside", OPEN_MPI, "on"), ("inside", MPICH, "off")]
)
def test_no_message_arrives_before_it_was_sent(furrow, build, style, mpi, sync):
    flags = ["--clock=system", "--clock-sync", sync]
    trace = record_job(
        furrow, style, mpi.launch(4), [ring(build, mpi), "100", "5"], flags, env=skewed(build)
    )
    check_against_skews(trace)
    check_order_of_messages(trace, 800)


def test_clocks_that_nothing_measured_are_said_to_be_unknown(furrow, build):
    flags = ["-o", "trace", "--clock=system", "--clock-sync=off"]
    finish(
        [
            start_rank(furrow, {**as_rank(rank, 2), **skewed(build)}, "mark a", flags)
            for rank in range(2)
        ]
    )
    trace = furrow.open()
    assert trace.summary["clock_error_ns"] is None
    assert "times of rank 1 follow the wall clock" in said(trace, "clocks_uncertain")[0]


@pytest.fixture
def cluster(furrow, tmp_path):
    with Cluster(tmp_path, [0, 5000, 70]) as nodes:
        yield nodes


@pytest.mark.parametrize(
    ("style", "mpi"), [("outside", OPEN_MPI), ("outside", MPICH), ("inside", MPICH)]
)
def test_three_nodes_give_one_trace_on_one_clock(furrow, build, cluster, style, mpi):
    launch = cluster.launch(mpi, 2)
    trace = record_job(furrow, style, launch, [ring(build, mpi), "20", "5"], before=cluster.on(0))
    assert ranks_with_steps(trace) == list(range(6))
    assert trace.summary["complete"] and trace.notices == {"clocks_aligned": 3}

    def seen_by(shift):
        return lambda rank, ns: ns + (shift - cluster.shifts_s[rank // 2]) * 10**9

    distance = min(distance_from_truth(trace, seen_by(shift)) for shift in cluster.shifts_s)
    assert distance <= trace.summary["clock_error_ns"] < 0.5e9
    check_order_of_messages(trace, 240)


def test_settings_with_an_equals_sign_reach_open_mpis_other_nodes(furrow, build, cluster, tmp_path):
    rings = tmp_path / "n=3"
    rings.mkdir()
    program = build("job/ring.c", "-fsanitize=address", *build.roctx)
    # Leaks are the program's own; the rest of ASAN_OPTIONS stays on the first node.
    script = 'echo "$FURROW_SHM_DIR"; LSAN_OPTIONS=detect_leaks=0 exec "$@"'
    command = ["sh", "-c", script, "sh", program, "2", "1"]
    options = {"before": cluster.on(0), "env": {"FURROW_SHM_DIR": str(rings)}}
    trace = record_job(furrow, "outside", cluster.launch(OPEN_MPI, 1), command, **options)
    assert trace.recording.stdout.splitlines().count(str(rings)) == 3
    assert ranks_with_steps(trace) == [0, 1, 2]


def test_ranks_that_cannot_be_reached_run_and_are_named(furrow, build_tree, cluster):
    for node in (1, 2):
        run(*cluster.on(node), "mount", "-t", "tmpfs", "none", build_tree / "lib")
    launch = cluster.launch(OPEN_MPI, 1)
    done = record_job(furrow, "outside", launch, ["hostname"], before=cluster.on(0)).recording
    assert sorted(done.stdout.split()) == cluster.names and "ld.so" not in done.stderr
    assert "the trace lacks ranks 1-2 of 3" in done.stderr
    assert "put `furrow record` after the launcher" in done.stderr
