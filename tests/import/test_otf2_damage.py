"""Archives that are cut, incomplete or nonsense."""

import random
from pathlib import Path

import pytest

from writer_otf2 import CHUNK_BYTES, Archive

VISIT_BYTES = 22  # two times, and two events of region 0


def two_threads(visits):
    archive = Archive()
    group = archive.process()
    threads = [archive.location(group, name) for name in ("first", "second")]
    for start in range(0, 2 * visits, 2):
        threads[0].visit("a", start, start + 1)
    threads[1].visit("b", 0, 1)
    return archive, threads


def cut(path, size):
    Path(path).write_bytes(Path(path).read_bytes()[:size])


def test_a_cut_file_gives_its_whole_events_and_no_others(furrow):
    anchor = two_threads(13_000)[0].write()
    per_chunk = (CHUNK_BYTES - 18) // VISIT_BYTES
    assert furrow.open(anchor).counts == {"a": 13_000, "b": 1}
    for size, least, most in [
        (CHUNK_BYTES + 18 + 100 * VISIT_BYTES, per_chunk + 99, per_chunk + 101),
        (CHUNK_BYTES, per_chunk - 1, per_chunk + 1),
        (18 + 3 * VISIT_BYTES + 10, 3, 3),
        (5, 0, 0),
    ]:
        cut("archive/traces/0.evt", size)
        trace = furrow.open(anchor)
        assert least <= trace.counts.get("a", 0) <= most
        assert (trace.counts["b"], trace.summary["complete"]) == (1, False)
    Path("archive/traces/0.evt").unlink()
    assert furrow.open(anchor).counts == {"b": 1}


def test_a_location_without_its_own_definitions_is_left_out(furrow):
    archive, threads = two_threads(3)
    for thread in threads:
        thread.clock_offsets = [(0, 5), (100, 5)]
    anchor = archive.write()
    for harm in (lambda path: cut(path, 30), Path.unlink):
        harm(Path("archive/traces/0.def"))
        trace = furrow.open(anchor)
        assert (trace.counts, trace.summary["dropped"]) == ({"b": 1}, 6)


def test_a_writer_need_not_give_locations_definitions(furrow):
    anchor = two_threads(3)[0].write()
    for path in Path("archive/traces").glob("*.def"):
        path.unlink()
    trace = furrow.open(anchor)
    assert (trace.counts, trace.summary["complete"]) == ({"a": 3, "b": 1}, True)


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda: Path("archive/traces.def").unlink(), "traces.def is missing"),
        (lambda: cut("archive/traces.def", 60), "traces.def has no locations"),
        (lambda: Path("archive/traces.otf2").write_bytes(b"\3BOTF2\0" + bytes(99)), "cannot open"),
    ],
)
def test_an_archive_that_cannot_be_read_gets_one_line(furrow, harm, message):
    anchor = two_threads(1)[0].write()
    harm()
    (line,) = furrow("summary", anchor, status=1).stderr.splitlines()
    assert message in line


def test_undefined_references_and_stray_ends_are_counted(furrow):
    archive, (thread, _) = two_threads(1)
    thread.visit(999, 10, 11)
    thread("MpiSend", 12, 0, 999, 0, 8)
    thread.metric(13, 999, (4, 1))
    thread("CallingContextSample", 14, 999, 0, 999)
    thread("Leave", 15, 0)
    thread.visit("outer", 16, 18, ("Enter", 17, 0))
    trace = furrow.open(archive.write())
    assert trace.counts == {"a": 2, "b": 1, "outer": 1}
    assert trace.summary["dropped"] == 5
    assert (trace.notices["import_left_out"], trace.notices["import_mended"]) == (1, 1)


def test_a_count_that_leads_libotf2_past_its_buffer_costs_one_location(furrow):
    archive, (thread, _) = two_threads(1)
    thread("ProgramBegin", 5, 0, 0, 0)
    anchor = archive.write()
    events = Path("archive/traces/0.evt")
    # Its length, its name, and how many arguments it has.
    before, record, _ = events.read_bytes().rpartition(b"\2\0\0")
    assert record
    events.write_bytes(before + b"\6\0\4\xff\xff\xff\x03" + b"\2\1")
    done = furrow("summary", anchor)
    assert "traces/0.evt is cut short or damaged" in done.stdout + done.stderr
    assert "[OTF2]" not in done.stdout + done.stderr
    assert furrow.open(anchor).counts["b"] == 1


def test_nonsense_gives_a_trace_or_a_refusal(furrow):
    archive = Archive()
    ranks, world = archive.ranks(2)
    for number, rank in enumerate(ranks):
        rank.clock_offsets = [(0, 1), (100, 2)]
        rank.visit("MPI_Send", 1, 5, ("MpiSend", 2, 1 - number, world, 0, 8))
        rank.visit("MPI_Barrier", 6, 9, ("MpiCollectiveEnd", 8, 0, world, 0, 0, 0))
    anchor = archive.write()
    files = sorted(path for path in Path("archive").rglob("*") if path.is_file())
    chance = random.Random(18)
    for _ in range(60):
        path = chance.choice(files)
        whole = path.read_bytes()
        at = chance.randrange(len(whole))
        path.write_bytes(whole[:at] + chance.randbytes(3) + whole[at + 3 :])
        done = furrow("diagnose", anchor, status=None)
        assert done.returncode in (0, 1)
        assert "[OTF2]" not in done.stdout + done.stderr
        path.write_bytes(whole)
