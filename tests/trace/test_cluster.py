"""Summaries of jobs, and reading under a launcher: against the events, and against one process."""

import csv
import io
import json
import os
import shlex
from collections import Counter, defaultdict
from pathlib import Path

import pytest

import readers_parquet
from harness import TESTS, compile_schema, run
from mpi import MPICH, OPEN_MPI, each_mpi


@pytest.fixture
def job(furrow, build_tree):
    """See programs/made_up_job.cpp."""
    run(build_tree / "tests/made_up_job", "trace", "1")
    return furrow.open()


def together(furrow, *arguments, mpi=OPEN_MPI, ranks=3, **options):
    return run(*mpi.launch(ranks), furrow.command, *arguments, **options)


def words_of(done):
    """Furrow's, without the launcher's and the line that every job with several clocks gets."""
    ours = [line for line in done.stderr.splitlines() if line.startswith("furrow: ")]
    return [line for line in ours if "clocks are aligned to within" not in line]


def damage():
    """A chunk of events in each of two streams, the end of a third, and all of a fourth."""
    streams = sorted(Path("trace").glob("*.stream"))
    for path in streams[1], streams[5]:
        data = bytearray(path.read_bytes())
        data[len(data) // 3] ^= 0xFF
        path.write_bytes(data)
    os.truncate(streams[3], streams[3].stat().st_size // 2)
    streams[4].write_text("no stream")


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def totals_by_rank(job):
    totals = defaultdict(Counter)
    reached = Counter()  # ranges of one name that overlap on a thread count once
    for line in sorted(job.select(), key=lambda line: line["start_ns"]):
        place = line["name"], line.get("rank"), line["pid"], line["tid"]
        start = max(line["start_ns"], reached[place])
        reached[place] = max(line["end_ns"], start)
        totals[line["name"]][line.get("rank")] += reached[place] - start
    return totals


def test_by_rank_joins_a_ranks_processes_and_keeps_the_rest_apart(furrow, job):
    rows = job.summarize("--by=rank")["ranges"]
    assert {(row["name"], row.get("rank")): row["total_ns"] for row in rows} == {
        (name, rank): ns
        for name, times in totals_by_rank(job).items()
        for rank, ns in times.items()
    }
    table = rows_of(furrow("summary", "trace", "--by=rank", "--format=csv").stdout)
    assert [row["rank"] for row in table if row["name"] == "step"] == [*"012345", ""]
    text = furrow("summary", "trace", "--by=rank").stdout.splitlines()
    titles = [line for line in text if line.startswith(("Rank", "No rank"))]
    assert titles == [*(f"Rank {rank}" for rank in range(6)), "No rank"]


def test_each_range_has_its_spread_over_the_ranks_that_have_it(furrow, job):
    selves = defaultdict(dict)
    for row in job.summarize("--by=rank")["ranges"]:
        selves[row["name"]][row.get("rank")] = row["self_ns"]

    def spread(times):
        times = dict(sorted((rank, ns) for rank, ns in times.items() if rank is not None))
        return {
            "min_ns": min(times.values()),
            "mean_ns": (sum(times.values()) + len(times) // 2) // len(times),
            "max_ns": max(times.values()),
            "min_rank": min(times, key=times.get),
            "max_rank": max(times, key=times.get),
        }

    found = {row["name"]: row["over_ranks"] for row in job.summary["ranges"]}
    assert found == {
        name: {
            "ranks": len(times.keys() - {None}),
            "total": spread(times),
            "self": spread(selves[name]),
        }
        for name, times in totals_by_rank(job).items()
    }
    assert found['write, "rarely"']["ranks"] == 2

    table = {row["name"]: row for row in rows_of(furrow("summary", "trace", "--format=csv").stdout)}
    assert table["force"]["rank_total_max_ns"] == str(found["force"]["total"]["max_ns"])
    assert table["energy"]["ranks"] == table["energy"]["rank_self_max_rank"] == ""

    text = furrow("summary", "trace").stdout
    assert "on 6 ranks" in text
    lines = text.partition("Total time on one rank:")[2].splitlines()
    force = next(line for line in lines if line.endswith("nvtx    force")).split()
    assert (force[2], force[7], force[9]) == (str(found["force"]["total"]["min_rank"]), "5", "6")


def test_by_range_gives_device_time_under_the_range_that_launched_it(furrow, job):
    expected = Counter()
    for line in job.select(domain="kernel"):
        key = line.get("args", {}).get("range"), line["name"]
        expected[key] += line["end_ns"] - line["start_ns"]
    summary = job.summarize("--by=range")
    assert {(r.get("range"), r["name"]): r["total_ns"] for r in summary["ranges"]} == expected
    assert [(row.get("range"), row["count"]) for row in summary["device_time"]] == [
        ("force", 630),
        ("step", 210),
        (None, 42),
    ]
    force_ns = expected["force", "pairs"] + expected["force", "clear"]
    assert summary["device_time"][0]["total_ns"] == force_ns
    table = rows_of(furrow("summary", "trace", "--by=range", "--format=csv").stdout)
    assert {(row["range"] or None, row["name"]): int(row["total_ns"]) for row in table} == expected
    text = furrow("summary", "trace", "--by=range", "--top=2").stdout
    assert "Launched in step" in text and "(no range)" not in text


def test_a_trace_with_no_ranks_or_devices_says_so(furrow):
    furrow.play("push a pop")
    assert "no MPI ranks" in furrow("summary", "trace", "--by=rank", status=1).stderr
    assert "no device work" in furrow("summary", "trace", "--by=range", status=1).stderr
    assert "rank" not in furrow("summary", "trace", "--format=csv").stdout


@pytest.mark.parametrize(
    ("mpi", "ranks", "options"),
    [
        (OPEN_MPI, 2, "--format=json"),
        (MPICH, 3, "--format=json"),
        (OPEN_MPI, 9, "--format=json --tree"),  # more than there are streams
        (OPEN_MPI, 4, "--by=rank --format=csv"),
        (OPEN_MPI, 3, "--by=thread --top=3"),
        (OPEN_MPI, 2, "--by=range"),
        (OPEN_MPI, 5, "--by=process --from=20ms --to-time=70ms --exclude=step --pid=101"),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_the_summary_is_that_of_one_process(furrow, job, mpi, ranks, options):
    alone = furrow("summary", "trace", *options.split())
    shared = together(furrow, "summary", "trace", *options.split(), mpi=mpi, ranks=ranks)
    assert (shared.stdout, words_of(shared)) == (alone.stdout, words_of(alone))


@pytest.mark.parametrize("command", ["summary --format=json", "export --to=folded -o -"])
def test_damage_that_any_rank_finds_is_told_once(furrow, job, command):
    damage()
    alone = furrow(*command.split(), "trace")
    shared = together(furrow, *command.split(), "trace")
    assert (shared.stdout, words_of(shared)) == (alone.stdout, words_of(alone))
    assert len(words_of(alone)) >= 4


def read_perfetto(path):
    """Each event with its track's and its own names, as its sequence defines them."""
    schema = compile_schema(TESTS / "support/perfetto_subset.proto", Path.cwd())
    tracks, names, events = {0: ""}, {}, []
    for packet in schema.Trace.FromString(path.read_bytes()).packet:
        sequence, event = packet.trusted_packet_sequence_id, packet.track_event
        assert (sequence in names) != bool(packet.sequence_flags & 1)
        known = names.setdefault(sequence, {})
        known |= {entry.iid: entry.name for entry in packet.interned_data.event_names}
        if packet.HasField("track_descriptor"):
            track = packet.track_descriptor
            assert track.uuid not in tracks
            tracks[track.uuid] = f"{tracks[track.parent_uuid]}/{track.name}{track.process}"
        if packet.HasField("track_event"):
            place = packet.timestamp, tracks[event.track_uuid], event.type
            events.append((*place, known.get(event.name_iid, ""), *event.flow_ids))
    return [*tracks.values(), *map(repr, events)]


def read_csv(path):
    return [repr(row) for row in rows_of(path.read_text())]


def read_chrome(path):
    document = json.loads(path.read_text())
    return [*map(repr, document.pop("traceEvents")), repr(document)]


def read_parquet(path):
    files = [str(file.relative_to(path).parent) for file in path.rglob("*.parquet")]
    return [*set(files), *map(repr, readers_parquet.query(path, "FROM events"))]


READERS = {
    "jsonl": lambda path: path.read_text().splitlines(),
    "csv": read_csv,
    "json": read_chrome,
    "perfetto": read_perfetto,
    "parquet": read_parquet,
}


@pytest.mark.parametrize("to", READERS)
def test_an_export_has_the_content_of_one_process(furrow, job, to):
    if to == "parquet":
        readers_parquet.installed("duckdb", "bin/duckdb")
    furrow("export", "trace", "--to", to, "-o", "alone")
    done = together(
        furrow, "export", "trace", "--to", to, "-o", "shared", ranks=8 if to == "parquet" else 3
    )
    assert not words_of(done)
    assert not list(Path().glob("*partial")) + list(Path().glob(".furrow*"))
    expected = sorted(READERS[to](Path("alone")))
    assert len(expected) > 4000
    assert sorted(READERS[to](Path("shared"))) == expected


def test_rank_0_exports_alone_what_cannot_be_divided(furrow, job):
    done = together(furrow, "export", "trace", "--to=jsonl", "-o", "-", ranks=2)
    assert [json.loads(line) for line in done.stdout.splitlines()] == job.lines
    assert "rank 0 exports alone" in done.stderr
    done = together(furrow, "export", "trace", "--to=sqlite", "-o", "db", ranks=2)
    assert words_of(done) == ["furrow: rank 0 exports alone, because sqlite has one writer"]
    assert Path("db").read_bytes().startswith(b"SQLite")


@each_mpi
@pytest.mark.parametrize(
    ("arguments", "status"), [("summary absent", 1), ("summary trace --frmat=csv", 2)]
)
def test_an_error_is_told_once_with_its_status(furrow, job, mpi, arguments, status):
    done = together(furrow, *arguments.split(), mpi=mpi, ranks=2, status=status)
    assert words_of(done) == words_of(furrow(*arguments.split(), status=status))


def on_rank_1(change, furrow, arguments):
    """A command whose second rank is first changed by a line of the shell."""
    script = f'[ "$OMPI_COMM_WORLD_RANK" != 1 ] || {change}; exec "$@"'
    return [*OPEN_MPI.launch(3), "sh", "-c", script, "sh", furrow.command, *shlex.split(arguments)]


def test_one_ranks_full_disk_ends_all_and_leaves_the_earlier_output(furrow, job):
    Path("out").write_text("earlier")
    command = on_rank_1("ulimit -f 64", furrow, "export trace --to=jsonl -o out")
    # Shared memory is a file too, so these ranks talk over the loopback.
    command[command.index("OMPI_MCA_btl=self,vader")] = "OMPI_MCA_btl=self,tcp"
    done = run(*command, env={"OMPI_MCA_btl_tcp_if_include": "lo"}, status=1)
    assert words_of(done) == ["furrow: cannot write out: File too large"]
    assert sorted(os.listdir()) == ["out", "trace"]
    assert Path("out").read_text() == "earlier"


def test_a_trace_that_one_rank_cannot_reach_is_an_error(furrow, job):
    [message] = words_of(run(*on_rank_1("cd /", furrow, "summary trace"), status=1))
    assert "rank 1 does not find trace/" in message


@each_mpi
def test_one_rank_of_another_job_reads_alone(furrow, job, mpi):
    script = '[ "$OMPI_COMM_WORLD_RANK$PMI_RANK" = 1 ] || "$0" summary trace; true'
    done = run(*mpi.launch(2), "sh", "-c", script, furrow.command)
    assert done.stdout == furrow("summary", "trace").stdout
    assert "set FURROW_MPI=on" in done.stderr


def test_ranks_that_a_script_starts_can_be_told_to_join(furrow, job):
    command = [*OPEN_MPI.launch(2), "sh", "-c", '"$0" summary trace; true', furrow.command]
    assert run(*command, env={"FURROW_MPI": "on"}).stdout == furrow("summary", "trace").stdout


def test_ranks_with_commands_of_their_own_each_work_alone(furrow, job):
    script = 'exec "$0" summary trace -o out$OMPI_COMM_WORLD_RANK'
    run(*OPEN_MPI.launch(2), "sh", "-c", script, furrow.command)
    assert Path("out0").read_text() == Path("out1").read_text() == furrow("summary", "trace").stdout


def test_waiting_for_a_rank_that_never_comes_has_an_end(furrow, job):
    script = '[ "$PMI_RANK" = 0 ] && exec "$0" summary trace; exec sleep 50'
    command = [*MPICH.launch(2), "sh", "-c", script, furrow.command]
    done = run(*command, env={"FURROW_MPI_TIMEOUT": "1"}, status=None)
    assert done.returncode != 0
    assert "not all 2 ranks ran this command within 1 s" in done.stderr


@pytest.mark.parametrize(
    ("settings", "note"),
    [
        ("SLURM_PROCID=0 SLURM_NTASKS=64", ""),  # a batch script
        ("SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2", "the launcher offers no MPI"),
        ("PMI_RANK=0 PMI_SIZE=2 FURROW_MPI=off", ""),
        ("PMI_RANK=0 PMI_SIZE=2 FURROW_MPI=/absent/libmpi.so", "cannot open shared object file"),
        ("PMI_RANK=0 PMI_SIZE=2 FURROW_MPI=libm.so.6", "neither Open MPI nor"),
    ],
)
def test_with_no_mpi_to_join_it_reads_alone(furrow, job, settings, note):
    done = run("env", *settings.split(), furrow.command, "summary", "trace")
    assert done.stdout == furrow("summary", "trace").stdout
    assert note in done.stderr and bool(note) == bool(words_of(done))
