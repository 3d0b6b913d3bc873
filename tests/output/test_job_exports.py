"""Ranks and messages in every format, as others' readers see them."""

import csv
import json
import re
import shutil
import sqlite3
from collections import Counter
from pathlib import Path

import pytest

import readers_otf2
import readers_parquet
from mpi import OPEN_MPI, each_mpi
from readers_perfetto import decode

# Sender, receiver and bytes.
MESSAGES = Counter({(rank, (rank + 1) % 3, 4 * (rank + 1)): 5 for rank in range(3)})


@pytest.fixture
def job(furrow, build):
    return furrow.record(*OPEN_MPI.launch(3), OPEN_MPI.compile(build, "mpi/neighbours.c"))


def exported(furrow, name, *options):
    furrow("export", "trace", "--to", name, "-o", f"out.{name}", *options)
    return Path(f"out.{name}")


def test_tables_have_ranks(furrow, job):
    calls = Counter(line["rank"] for line in job.select(name="MPI_Sendrecv"))
    assert calls == {0: 5, 1: 5, 2: 5}

    with exported(furrow, "csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["name"] == "MPI_Sendrecv"]
    assert Counter(int(row["rank"]) for row in rows) == calls
    sql = "SELECT rank, count(*) AS n FROM {} WHERE name = 'MPI_Sendrecv' {} GROUP BY rank"
    rows = readers_parquet.query(exported(furrow, "parquet"), sql.format("events", ""))
    assert {row["rank"]: row["n"] for row in rows} == calls
    answer = furrow("query", "trace", sql.format("ranges", "AND rank IN (0, 2)"), "--format=csv")
    assert answer.stdout.split() == ["rank,n", "0,5", "2,5"]
    places = sqlite3.connect(exported(furrow, "sqlite")).execute(
        "SELECT extdata FROM rocpd_info_process"
    )
    assert {json.loads(text).get("rank") for (text,) in places} >= set(calls)


def test_messages_are_flows(furrow, job, schema):
    flows = job.select("flow")
    assert Counter((f["rank"], f["args"]["peer"], f["args"]["bytes"]) for f in flows) == MESSAGES
    assert all(flow["start_ns"] <= flow["end_ns"] for flow in flows)

    slices, tracks, _ = decode(schema, job)

    def rank_of(each):
        return int(
            re.match(r"rank (\d+): ", tracks[each.track.parent_uuid].process.process_name)[1]
        )

    sends = {each.flows[0]: each for each in slices if each.name == "send"}
    arrows = [(sends[each.ends_flows[0]], each) for each in slices if each.name == "receive"]
    assert Counter((rank_of(a), rank_of(b), b.args["bytes"]) for a, b in arrows) == MESSAGES

    events = json.loads(exported(furrow, "json").read_text())["traceEvents"]
    starts, ends = ({e["id"]: e["ts"] for e in events if e["ph"] == ph} for ph in "sf")
    assert len(starts) == len(ends) == MESSAGES.total()
    assert all(starts[id_] <= ts for id_, ts in ends.items())


def test_otf2_has_mpi_records(furrow, job):
    path = exported(furrow, "otf2")
    definitions = readers_otf2.printed(path, "--show-global-defs", "--silent")
    ranks = re.search(r"Type: COMM_LOCATIONS.*3 Members: (.*)", definitions)[1]
    rank_at = {location: rank for rank, location in enumerate(re.findall(r"<(\d+)>", ranks))}
    members = [
        re.findall(r'(\d+) \("', text)
        for text in re.findall(r"COMM_GROUP.*Members?: (.*)", definitions)
    ]
    assert {("0", "1", "2"), ("2", "0"), ("1",)} <= set(map(tuple, members))

    events = readers_otf2.printed(path)
    pattern = r"^MPI_{} +(\d+) +\d+  \w+: (\d+) .*MPI_COMM_WORLD.*Tag: 7, Length: (\d+)"
    sent, received = (re.findall(pattern.format(kind), events, re.M) for kind in ("SEND", "RECV"))
    assert Counter((rank_at[at], int(to), int(size)) for at, to, size in sent) == MESSAGES
    assert Counter((int(from_), rank_at[at], int(size)) for at, from_, size in received) == MESSAGES
    collectives = Counter(re.findall(r"^MPI_COLLECTIVE_END .*Operation: (\w+)", events, re.M))
    assert (collectives["BARRIER"], collectives["BCAST"]) == (18, 3)
    assert events.count("MPI_COLLECTIVE_BEGIN") == collectives.total()
    roles = {each.name: (each.paradigm, each.role) for each in readers_otf2.regions(path).values()}
    assert roles["MPI_Sendrecv"] == ("MPI", "POINT2POINT")

    # The other ends are still named.
    events = readers_otf2.printed(exported(furrow, "otf2", "--rank=1"))
    assert events.count("\nMPI_SEND ") == 5


@each_mpi
def test_otf2_follows_each_request(furrow, build, mpi):
    furrow.record(*mpi.launch(2), mpi.compile(build, "mpi/requests.c"))
    for location in (0, 1):
        lives, call = {}, None
        events = readers_otf2.printed(exported(furrow, "otf2"), f"--location={location}")
        for kind, rest in re.findall(r"^(\w+) +\d+ +\d+  (.*)", events, re.M):
            if kind == "ENTER":
                call = rest.split('"')[1]
            elif request := re.search(r"(?:Length: (\d+), )?Request: (\d+)", rest):
                lives.setdefault(request[2], []).append(f"{kind} {request[1] or 'in'} {call}")
        *others, small, cancelled = lives.values()
        assert others == [
            ["MPI_IRECV_REQUEST in MPI_Irecv", "MPI_IRECV 1048576 MPI_Waitall"],
            ["MPI_IRECV_REQUEST in MPI_Start", "MPI_IRECV 1 MPI_Waitall"],
            ["MPI_ISEND 1048576 MPI_Isend", "MPI_ISEND_COMPLETE in MPI_Waitall"],
        ]
        assert [step.split()[0] for step in small] == ["MPI_ISEND", "MPI_ISEND_COMPLETE"]
        assert cancelled == ["MPI_IRECV_REQUEST in MPI_Irecv", "MPI_REQUEST_CANCELLED in MPI_Wait"]
        assert not re.search(r"^MPI_(SEND|RECV) ", events, re.M)


def test_a_filter_of_ranks(furrow, job):
    rows = job.summarize("--rank=0,2")["ranges"]
    assert [row["count"] for row in rows if row["name"] == "MPI_Sendrecv"] == [10]
    assert (
        "no thread matches --rank 3-9" in furrow("summary", "trace", "--rank=3-9", status=1).stderr
    )
    assert "0,4-7" in furrow("summary", "trace", "--rank=one", status=2).stderr


def test_ids_that_two_streams_share_are_told_apart(furrow, schema):
    trace = furrow.play("push a thread { push b pop } pop")
    shutil.copy("trace/0.stream", "trace/1.stream")
    slices, *_ = decode(schema, trace)
    assert len({each.track.thread.pid for each in slices}) == 2
    assert len({each.track.thread.tid for each in slices}) == 4
    events = json.loads(exported(furrow, "json").read_text())["traceEvents"]
    assert len({event["pid"] for event in events}) == 2
    assert sqlite3.connect(exported(furrow, "sqlite")).execute(
        "SELECT count(DISTINCT pid) FROM regions"
    ).fetchone() == (2,)
