"""Messages and collectives in other tools' OTF2."""

import json
from pathlib import Path

import pytest

from harness import TESTS, run
from mpi import OPEN_MPI
from writer_otf2 import ALLREDUCE, BARRIER, BCAST, NONE, Archive, Paradigm

MS = 1_000_000


def diagnose(furrow, path):
    return json.loads(furrow("diagnose", path, "--format=json").stdout)


def waits_for_rank_1(furrow, path):
    return [each for each in diagnose(furrow, path)["findings"] if each.get("ranks") == [1]]


def marks(trace, op, *names):
    found = trace.select("mark", op=op)
    return [(each["rank"], *(each["args"][name] for name in names)) for each in found]


def messages_of(trace):
    return " ".join(each["message"] for each in trace.summary["notices"])


def collective(rank, comm, start, end, operation=ALLREDUCE, root=NONE):
    name = {ALLREDUCE: "MPI_Allreduce", BARRIER: "MPI_Barrier", BCAST: "MPI_Bcast"}[operation]
    end_of_it = ("MpiCollectiveEnd", end, operation, comm, root, 8, 8)
    rank.visit(name, start, end, ("MpiCollectiveBegin", start), end_of_it)


def steps_with_a_late_rank(meet):
    """Rank 1 comes 80 ms late to each of five meetings. Rank 0 has as much more to do later."""
    archive = Archive()
    ranks, world = archive.ranks(2)
    twin = archive.comm("twin", Paradigm.MPI, [0, 1])
    for start in range(0, 1000 * MS, 200 * MS):
        for number, rank in enumerate(ranks):
            arrival = start + (20 + 80 * number) * MS
            rank.visit("solve", start, arrival)
            meet(rank, number, world, arrival, start + 101 * MS)
            packed = start + (199 - 80 * number) * MS
            rank.visit("pack", start + 101 * MS, packed)
            collective(rank, twin, packed, start + 200 * MS, BARRIER)
    return archive, ranks, world


def exchange(rank, number, world, start, end):
    if number == 1:
        rank.visit("MPI_Send", start, end, ("MpiSend", start, 0, world, 5, 64))
    else:
        rank.visit("MPI_Recv", start, end, ("MpiRecv", end, 1, world, 5, 64))


def reduce(rank, _, world, start, end):
    collective(rank, world, start, end)


@pytest.mark.parametrize(
    ("meet", "kind", "call"),
    [(exchange, "late_sender", "MPI_Recv"), (reduce, "wait_at_collective", "MPI_Allreduce")],
)
def test_a_late_rank_is_found(furrow, meet, kind, call):
    (finding,) = waits_for_rank_1(furrow, steps_with_a_late_rank(meet)[0].write())
    assert (finding["kind"], finding["ranks"], finding["waits_in"]) == (kind, [1], call)
    assert (finding["where"], finding["lost_ns"]) == ("solve", 5 * 80 * MS / 2)


@pytest.mark.parametrize("meet", [exchange, reduce])
@pytest.mark.parametrize("fault", ["one more", "switched off", "cut"])
def test_ranks_that_disagree_are_not_paired(furrow, meet, fault):
    archive, ranks, world = steps_with_a_late_rank(meet)
    if fault == "one more":
        meet(ranks[0], 0, world, 1000 * MS, 1001 * MS)
    if fault == "switched off":
        ranks[1].events[:0] = [("MeasurementOnOff", 0, (mode,), {}) for mode in (2, 1)]
    anchor = archive.write()
    if fault == "cut":
        events = Path(f"archive/traces/{ranks[1].id}.evt")
        events.write_bytes(events.read_bytes()[:200])
    diagnosis = diagnose(furrow, anchor)
    messages = diagnosis["job"]["messages"]
    assert messages is None or messages["matched"] == 0
    assert waits_for_rank_1(furrow, anchor) == []
    assert "left out: the pairing of" in messages_of(furrow.open(anchor))


def test_other_operations_unpair_only_their_communicator(furrow):
    archive = Archive()
    ranks, world = archive.ranks(3)
    pair = archive.comm("pair", Paradigm.MPI, [2, 0])
    for rank, operation in zip(ranks, (BARRIER, BARRIER, ALLREDUCE), strict=True):
        collective(rank, world, 0, 10, operation)
    for number in (0, 2):
        collective(ranks[number], pair, 20, 30 + number, BCAST, root=0)
    trace = furrow.open(archive.write())
    paired = [each for each in trace.select("mark", op="collective") if "sequence" in each["args"]]
    assert [(each["rank"], each["args"]["root"], each["args"]["size"]) for each in paired] == [
        (0, 2, 2),
        (2, 2, 2),
    ]
    assert marks(trace, "communicator", "size", "rank") == [(0, 2, 1), (2, 2, 0)]
    assert trace.notices["import_left_out"] == 3


def test_sequences_follow_the_order_of_posting_and_skip_what_is_cancelled(furrow):
    archive = Archive()
    (first, second), _ = archive.ranks(2)
    backwards = archive.comm("backwards", Paradigm.MPI, [1, 0])
    first.visit("MPI_Isend", 0, 1, ("MpiIsend", 0, 0, backwards, 7, 1, 0xF00))
    first.visit("MPI_Wait", 2, 3, ("MpiRequestCancelled", 3, 0xF00))
    first.visit("MPI_Isend", 4, 5, ("MpiIsend", 4, 0, backwards, 7, 100, 0xF00))
    first.visit("MPI_Send", 6, 7, ("MpiSend", 6, 0, backwards, 7, 200))
    first.visit("MPI_Wait", 8, 9, ("MpiIsendComplete", 9, 0xF00))
    second.visit("MPI_Irecv", 0, 1, ("MpiIrecvRequest", 1, 50))
    second.visit("MPI_Recv", 2, 10, ("MpiRecv", 10, 1, backwards, 7, 200))
    second.visit("MPI_Wait", 10, 12, ("MpiIrecv", 12, 1, backwards, 7, 100, 50))
    trace = furrow.open(archive.write())
    assert marks(trace, "send", "peer", "bytes", "sequence") == [(0, 1, 100, 0), (0, 1, 200, 1)]
    assert marks(trace, "receive", "peer", "bytes", "sequence") == [(1, 0, 200, 1), (1, 0, 100, 0)]
    assert marks(trace, "post", "request", "peer", "tag") == [(1, 1, 0, 7)]
    assert marks(trace, "complete", "request", "cancelled") == [(0, 1, 1), (0, 2, 0)]


def test_non_blocking_collectives_and_windows(furrow):
    archive = Archive()
    ranks, world = archive.ranks(2)
    window = archive.define("RmaWin", "window", world, 0)
    done = ("NonBlockingCollectiveComplete", 7, BARRIER, world, NONE, 0, 0, 9)
    for number, rank in enumerate(ranks):
        rank.visit("MPI_Ibarrier", number, 2, ("NonBlockingCollectiveRequest", 2, 9))
        collective(rank, world, 3, 5)
        rank.visit("MPI_Wait", 6, 7, done)
    ranks[0].visit("MPI_Put", 8, 9, ("RmaPut", 8, window, 1, 32, 1))
    ranks[1].visit("MPI_Get", 8, 9, ("RmaGet", 8, window, 0, 16, 1))
    trace = furrow.open(archive.write())
    found = trace.select("mark", op="collective", rank=1)
    assert [(each["name"], each["args"]["sequence"]) for each in found] == [
        ("collective: MPI_Allreduce", 1),
        ("collective: MPI_Ibarrier", 0),
    ]
    assert marks(trace, "put", "peer", "bytes") == [(0, 1, 32)]
    assert marks(trace, "get", "peer", "bytes") == [(1, 0, 16)]


def test_a_clock_is_set_only_if_barriers_prove_it_wrong(furrow):
    archive, ranks, _ = steps_with_a_late_rank(reduce)
    (right,) = waits_for_rank_1(furrow, archive.write("right"))
    assert "clocks_aligned" not in furrow.open("right").notices
    ranks[1].events = [(kind, ticks + 700 * MS, *rest) for kind, ticks, *rest in ranks[1].events]
    (wrong,) = waits_for_rank_1(furrow, archive.write("wrong"))
    assert "clocks_aligned" in furrow.open("wrong").notices
    assert wrong["lost_ns"] == right["lost_ns"]


def test_eztrace_of_a_real_program(furrow, build):
    modules = (TESTS.parent / ".tools/eztrace/usr/lib").glob("*/libeztrace-openmpi.so")
    module = next(modules, None) or pytest.skip("EZTrace is not unpacked; run scripts/setup bench")
    program = OPEN_MPI.compile(build, "mpi/faults.c", *build.roctx)
    settings = [f"LD_LIBRARY_PATH={module.parent}", f"LD_PRELOAD={module}", "EZTRACE_TRACE=openmpi"]
    planted_ns = int(run(*OPEN_MPI.launch(4), "env", *settings, program, "late_sender").stdout)
    diagnosis = diagnose(furrow, "faults_trace")
    assert diagnosis["job"]["messages"]["matched"] == 15
    assert "MPI_Finalize" not in json.dumps(diagnosis)
    finding = next(each for each in diagnosis["findings"] if each["kind"] == "late_sender")
    assert (finding["ranks"], finding["waits_in"]) == ([2], "MPI_Recv")
    assert finding["lost_ns"] == pytest.approx(planted_ns, rel=0.2)
