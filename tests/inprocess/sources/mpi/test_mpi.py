"""MPI's calls, messages and collectives, on Open MPI and MPICH."""

import re
import sys
import zlib
from collections import defaultdict

import pytest

from api.generator.mpi import variants
from api.generator.notation import read_table
from harness import TESTS, need, need_module, run
from mpi import MPICH, OPEN_MPI, OPEN_MPI_5, each_mpi, each_of, each_release

ANY, NOBODY, THIS_ROOT = -1, -2, -3


def in_scenes(trace):
    """The marks and calls of each ROCTx range, by rank and then in order. A mark knows its call."""
    scenes = defaultdict(list)
    ranges = trace.select(domain="roctx")
    calls = defaultdict(list)
    for call in trace.select(domain="mpi"):
        calls[call["tid"]].append(call)

    def around(line, others):
        found = [o for o in others if o["start_ns"] <= line["start_ns"] <= o["end_ns"]]
        return found[-1]["name"] if found else None

    marks = trace.select("mark", domain="mpi")
    for line in sorted([*marks, *trace.select(domain="mpi")], key=lambda line: line["rank"]):
        scene = around(line, [each for each in ranges if each["pid"] == line["pid"]])
        scenes[scene].append({**line, "call": around(line, calls[line["tid"]])})
    return scenes


def only(lines, op, **fields):
    return [
        line
        for line in lines
        if line["op"] == op and all(line[key] == value for key, value in fields.items())
    ]


def told(lines, *keys):
    """Those fields or arguments of each line."""
    rows = [tuple({**line["args"], **line}[key] for key in keys) for line in lines]
    return [row[0] for row in rows] if len(keys) == 1 else rows


def messages(lines, op):
    """The marks at one end, by the five values that name a message."""
    named = {}
    for line in only(lines, op):
        args = line["args"]
        ends = (line["rank"], args["peer"])[:: 1 if op == "send" else -1]
        key = (*ends, args["communicator"], args["tag"], args["sequence"])
        assert named.setdefault(key, line) is line
    return named


def paired(lines):
    """Checks that every message has both of its ends, and that they agree. Gives their sizes."""
    sent, received = messages(lines, "send"), messages(lines, "receive")
    assert {key: line["args"]["bytes"] for key, line in received.items()} == {
        key: line["args"]["bytes"] for key, line in sent.items()
    }
    assert all(sent[key]["start_ns"] <= received[key]["start_ns"] for key in sent)
    return told(sent.values(), "bytes")


def check_agreement(marks):
    """Every communicator and every collective is seen by all of its ranks, and by no others."""
    members, meetings = defaultdict(dict), defaultdict(list)
    for line in only(marks, "communicator"):
        assert members[line["args"]["communicator"]].setdefault(line["rank"], line) is line
    for lines in members.values():
        places = [line["args"]["rank"] for line in lines.values()]
        assert {line["args"]["size"] for line in lines.values()} == {len(lines)}
        assert sorted(places) == list(range(len(lines)))
    for line in only(marks, "collective"):
        meetings[line["args"]["communicator"], line["args"]["sequence"]].append(line)
    for (communicator, _), lines in meetings.items():
        assert sorted(line["rank"] for line in lines) == sorted(members[communicator])
        assert len(set(told(lines, "name", "size"))) == 1


def warnings(trace):
    return [each["message"] for each in trace.summary["notices"] if each["severity"] != "info"]


def play(furrow, mpi, name, ranks, *scenes, **options):
    program = mpi.compile(furrow.build, f"mpi/{name}.c", *furrow.build.roctx)
    return furrow.record(*mpi.launch(ranks), program, *scenes, **options)


@each_release
def test_messages(furrow, mpi):
    trace = play(furrow, mpi, "messages", 2)
    scenes = in_scenes(trace)
    assert warnings(trace) == []
    assert trace.summary["unfinished"] == 0

    assert paired(scenes["modes"]) == [8, 16, 24, 32, 40, 48, 56, 64]
    modes = ["Send", "Bsend", "Rsend", "Ssend", "Isend", "Ibsend", "Irsend", "Issend"]
    assert told(only(scenes["modes"], "send"), "call") == [f"MPI_{mode}" for mode in modes]
    assert only(scenes["modes"], "MPI_Ssend")[0]["args"] == {
        "count": 4,
        "dest": 1,
        "tag": 1,
        "communicator": 0,
        "result": 0,
    }
    assert paired(scenes["exchanges"]) == [12, 5, 6, 24, 5, 6]

    assert paired(scenes["completions"]) == list(range(1, 10))
    ways = [f"MPI_{verb}{of}" for verb in ("Wait", "Test") for of in ("", "any", "some", "all")]
    assert told(only(scenes["completions"], "receive"), "call") == [*ways, "MPI_Request_get_status"]

    assert paired(scenes["disorder"]) == 4 * list(range(100))
    assert paired(scenes["overtaking"]) == [1 << 20, 1]
    assert paired(scenes["persistent"]) == 3 * [1, 2, 100_000]
    assert paired(scenes["probes"]) == [1, 2, 3]
    assert told(only(scenes["probes"], "receive"), "call", "bytes") == [
        ("MPI_Recv", 3),
        ("MPI_Wait", 2),
        ("MPI_Mrecv", 1),
    ]
    assert told(only(scenes["probes"], "MPI_Mprobe"), "source", "tag") == [(ANY, ANY)]
    assert paired(scenes["cancelled"]) == [1, 2, 3]
    assert told(only(scenes["cancelled"], "receive"), "bytes") == [3, 2, 1]
    assert paired(scenes["freed"]) == [1, 2]
    assert paired(scenes["nobody"]) == [1]
    assert told(only(scenes["nobody"], "MPI_Send"), "dest") == [NOBODY, NOBODY]
    assert paired(scenes["callbacks"]) == [1]
    assert paired(scenes["version_4"]) == ([] if mpi.is_open_mpi else [1, 2, 2])

    for op, kept in (("send", [1, 4, 5, 6]), ("receive", [1, 2, 5, 6])):
        marks = only(scenes["pauses"], op)
        assert told(marks, "bytes", "sequence") == [(size, size - 1) for size in kept]


@each_mpi
def test_sequences_hold_under_thread_multiple_and_filters(furrow, mpi):
    scenes = ["disorder", "overtaking", "persistent", "probes", "cancelled"]
    flags = ["--exclude=MPI_Irecv", "--exclude=MPI_*_init", "--exclude=MPI_Init*"]
    trace = play(furrow, mpi, "messages", 2, *scenes, flags=flags, env={"THREADED": "1"})
    marks = trace.select("mark", domain="mpi")
    assert len(paired(marks)) == 400 + 2 + 9 + 3 + 3
    assert "MPI_Irecv" not in trace.counts
    check_agreement(marks)


@each_mpi
@pytest.mark.parametrize(("scene", "each"), [("threads", 200 * 3), ("crowd", 4000)])
def test_threads(furrow, mpi, scene, each):
    program = mpi.compile(furrow.build, "mpi/threads.c", "-pthread", *furrow.build.roctx)
    trace = furrow.record(*mpi.alone(), program, scene)
    assert len(paired(trace.select("mark", domain="mpi"))) == 4 * each
    assert warnings(trace) == []


# What ranks 0, 1 and 2 give, and what they get, in bytes. The root is 1.
VOLUMES = {
    "Barrier": ([0, 0, 0], [0, 0, 0]),
    "Bcast": ([0, 8, 0], [8, 0, 8]),
    "Reduce": ([8, 8, 8], [0, 8, 0]),
    "Allreduce": ([8, 8, 8], [8, 8, 8]),
    "Scan": ([8, 8, 8], [8, 8, 8]),
    "Exscan": ([8, 8, 8], [0, 8, 8]),
    "Reduce_scatter": ([24, 24, 24], [4, 8, 12]),
    "Reduce_scatter_block": ([24, 24, 24], [8, 8, 8]),
    "Gather": ([8, 8, 8], [0, 24, 0]),
    "Gatherv": ([4, 8, 12], [0, 24, 0]),
    "Scatter": ([0, 24, 0], [8, 8, 8]),
    "Scatterv": ([0, 24, 0], [4, 8, 12]),
    "Allgather": ([8, 8, 8], [24, 24, 24]),
    "Allgatherv": ([4, 8, 12], [24, 24, 24]),
    "Alltoall": ([24, 24, 24], [24, 24, 24]),
    "Alltoallv": ([24, 24, 24], [12, 24, 36]),
    "Alltoallw": ([17, 17, 17], [3, 12, 36]),
    "Neighbor_allgather": ([8, 8, 8], [8, 16, 8]),
    "Neighbor_allgatherv": ([8, 8, 8], [16, 8, 8]),
    "Neighbor_alltoall": ([16, 0, 0], [0, 8, 8]),
    "Neighbor_alltoallv": ([8, 16, 8], [8, 16, 8]),
    "Neighbor_alltoallw": ([16, 8, 8], [16, 8, 8]),
}


@each_release
def test_collectives_communicators_windows_and_files(furrow, mpi):
    # Open MPI's ROMIO is a plug-in that calls MPI itself.
    trace = play(furrow, mpi, "groups", 3, env={"OMPI_MCA_io": "^ompio"})
    scenes = in_scenes(trace)
    assert warnings(trace) == []
    check_agreement(trace.select("mark", domain="mpi"))

    for name, volumes in VOLUMES.items():
        root = 1 if re.fullmatch("Bcast|Reduce|(Gather|Scatter)v?", name) else -1
        for begun, ended in ((name, name), (f"I{name.lower()}", "Wait")):
            lines = scenes["collectives"] + scenes["neighbors"]
            marks = only(lines, "collective", name=f"collective: MPI_{begun}", call=f"MPI_{ended}")
            assert (told(marks, "bytes"), told(marks, "received_bytes")) == volumes, begun
            assert told(marks, "root") == [root] * 3

    assert len(paired(scenes["communicators"])) == 3 + 2 + 3 + 2 + 3 + 3 + 2 + 3 + 2 + 3
    assert all(
        size == peer
        for size, peer in told(only(scenes["communicators"], "receive"), "bytes", "peer")
    )

    between = scenes["two_groups"]
    assert sorted(paired(between)) == [0, 1, 2, 4]
    assert told(only(between, "send", call="MPI_Send"), "rank", "peer") == [(1, 0)]
    assert told(only(between, "MPI_Bcast"), "root") == [THIS_ROOT, 1, NOBODY]
    fields = ("bytes", "received_bytes", "root")
    assert told(only(between, "collective", call="MPI_Bcast"), *fields) == [
        (8, 0, 0),
        (0, 8, 0),
        (0, 0, -1),
    ]
    assert told(only(between, "collective", call="MPI_Gather"), *fields) == [
        (4, 0, 1),
        (0, 8, 1),
        (4, 0, 1),
    ]

    assert told(only(scenes["alone"], "collective", rank=0), "sequence") == [0, 1]
    rounds = only(scenes["persistent"], "collective", rank=0, call="MPI_Wait")
    assert told(rounds, "sequence", "bytes") == [(0, 8), (1, 8)]

    transfers = [line for line in scenes["windows"] if line["op"] in ("put", "get")]
    assert set(told(transfers, "rank", "peer")) == {(0, 2)}
    assert [f"{call} {op} {size}" for call, op, size in told(transfers, "call", "op", "bytes")] == [
        "MPI_Put put 4",
        "MPI_Get get 8",
        "MPI_Accumulate put 12",
        "MPI_Rput put 16",
        "MPI_Get_accumulate put 20",
        "MPI_Get_accumulate get 20",
        "MPI_Fetch_and_op get 4",
        "MPI_Compare_and_swap put 8",
        "MPI_Compare_and_swap get 8",
    ]

    calls = [line for line in scenes["files"] if line["type"] == "range" and line["rank"] == 2]
    assert [
        (line["op"], line["args"].get("bytes"), line["args"].get("offset")) for line in calls
    ] == [
        ("MPI_File_open", None, None),
        ("MPI_File_write_at_all", 16, 32),
        ("MPI_File_iread_at", 8, 32),
        ("MPI_Wait", None, None),
        ("MPI_File_read", 12, None),
        ("MPI_File_close", None, None),
    ]


@each_mpi
def test_errors_come_back_as_they_do_untraced(furrow, mpi):
    scenes = ["refusals", "nulls", "truncation", "abandoned"]
    trace = play(furrow, mpi, "trouble", 2, *scenes)
    program = mpi.compile(furrow.build, "mpi/trouble.c", *furrow.build.roctx)
    assert trace.recording.stdout == run(*mpi.launch(2), program, *scenes).stdout
    scenes = in_scenes(trace)

    results = told(only(scenes["refusals"], "MPI_Send"), "result")
    assert [result != 0 for result in results] == [True] * 5 + [False]
    marks = [line for line in scenes["refusals"] if line["op"] in ("send", "unsent", "receive")]
    assert told(marks, "op", "bytes", "sequence") == [
        ("receive", 3, 0),
        ("send", 8, 0),
        ("unsent", 8, 0),
        ("send", 3, 0),
    ]
    check_agreement(trace.select("mark", domain="mpi"))

    received = dict(told(only(scenes["truncation"], "receive"), "sequence", "bytes"))
    assert sorted(received) == list(range(6))
    assert [received[sequence] for sequence in (1, 4, 5)] == [11, 14, 15]

    assert told(only(scenes["abandoned"], "receive"), "sequence", "bytes") == [(1, 2)]
    assert warnings(trace) == [
        "Furrow does not record the arrival of messages whose requests were freed early"
    ]


@each_of(OPEN_MPI, OPEN_MPI_5)
def test_waitall_is_not_asked_for_statuses_that_would_change_its_answer(furrow, mpi):
    trace = play(furrow, mpi, "trouble", 2, "early_truncation")
    program = mpi.compile(furrow.build, "mpi/trouble.c", *furrow.build.roctx)
    assert trace.recording.stdout == run(*mpi.launch(2), program, "early_truncation").stdout
    received = dict(
        told(only(in_scenes(trace)["early_truncation"], "receive"), "sequence", "bytes")
    )
    assert (sorted(received), received[1], received[2]) == ([0, 1, 2, 3], 21, 20)


@pytest.mark.parametrize(
    ("mpi", "scene"), [(OPEN_MPI, "dies"), (MPICH, "aborts")], ids=["dies", "aborts"]
)
def test_a_job_that_ends_badly_keeps_its_trace(furrow, mpi, scene):
    trace = play(furrow, mpi, "trouble", 2, scene, status=None)
    assert trace.recording.returncode == (7 if scene == "aborts" else 137)
    assert paired(trace.select("mark", domain="mpi")) == [5]
    stuck = trace.select(domain="mpi", unfinished=True)
    assert told(only(stuck, "MPI_Sendrecv"), "rank", "source", "recvtag") == [(0, 1, 3)]
    assert told(only(stuck, "MPI_Abort"), "errorcode") == [7] * (scene == "aborts")


@each_mpi
def test_fortran(furrow, mpi):
    trace = furrow.record(*mpi.alone(), mpi.compile(furrow.build, "mpi/bindings.f90"))
    assert trace.recording.stdout == "1\n3\n"
    each = ["MPI_Comm_dup", "MPI_Irecv", "MPI_Send", "MPI_Wait", "MPI_Allreduce", "MPI_Comm_free"]
    assert trace.outline(domain="mpi") == ["MPI_Init", *each * 3, "MPI_Finalize"]
    marks = trace.select("mark", domain="mpi")
    assert paired(marks) == [4, 8, 12]
    assert told(only(marks, "collective", name="collective: MPI_Allreduce"), "bytes") == [4, 8, 12]


@each_release
@pytest.mark.parametrize("source", ["pcontrol.c", "pcontrol.f90"])
def test_pcontrol_pauses_and_resumes(furrow, mpi, source):
    command = [*mpi.alone(), mpi.compile(furrow.build, f"mpi/{source}")]

    def recorded(*flags):
        trace = furrow.record(*command, flags=flags)
        assert warnings(trace) == []
        return told(trace.select(name="MPI_Bcast"), "count")

    assert recorded() == [1, 2, 5, 6]
    assert recorded("--paused") == [5, 6]


@pytest.mark.parametrize("flags", [[], ["--trace=roctx"]])
def test_pcontrol_holds_for_every_domain(furrow, flags):
    program = MPICH.compile(furrow.build, "mpi/pcontrol.c", "-DMARKS", *furrow.build.roctx)
    marks = furrow.record(*MPICH.alone(), program, flags=flags).select("mark", domain="roctx")
    assert [mark["name"] for mark in marks] == ["1", "2", "5", "6"]


def test_python_loads_its_library_late(furrow):
    need_module("mpi4py")
    script = "from mpi4py.MPI import COMM_WORLD as c; print(c.sendrecv('hello', 0))"
    trace = furrow.record(*OPEN_MPI.alone(), sys.executable, "-c", script)
    assert trace.recording.stdout == "hello\n"
    assert len(paired(trace.select("mark", domain="mpi"))) == 1


@each_mpi
@pytest.mark.parametrize("binding", ["lazy", "now"])
def test_another_tool_sees_its_calls_too(furrow, mpi, binding):
    flags = [*mpi.plain_flags(), f"-Wl,-z,{binding}"]
    tool = furrow.build.library("mpi/other_tool.c", *flags)
    trace = furrow.record(*mpi.alone(), furrow.build("mpi/hello.c", tool, *flags))
    assert trace.recording.stdout == "the tool saw it\n"
    assert trace.outline(domain="mpi") == ["MPI_Init", "MPI_Allreduce", "MPI_Finalize"]
    assert told(trace.select(domain="mpi"), "rank") == [0, 0, 0]  # with no launcher to say so


def test_ranks_that_are_not_recorded_are_not_waited_for(furrow):
    program = OPEN_MPI.compile(furrow.build, "mpi/groups.c", *furrow.build.roctx)
    script = '[ "$OMPI_COMM_WORLD_RANK" = 1 ] || unset LD_PRELOAD FURROW_SESSION; exec "$@"'
    trace = furrow.record(*OPEN_MPI.launch(3), "sh", "-c", script, "sh", program, "communicators")
    assert set(told(trace.select(domain="mpi"), "rank")) == {1}
    assert trace.counts["MPI_Finalize"] == 1


def test_programs_with_no_real_mpi_run_as_they_would(furrow, build):
    trace = furrow.record(build("mpi/optional.c"))
    assert (trace.recording.stdout, warnings(trace)) == ("no MPI\n", [])

    stubs = build.library("mpi/stand_in.c")
    trace = furrow.record(build("mpi/optional.c", "-Wl,--no-as-needed", stubs))
    assert (trace.recording.stdout, warnings(trace), trace.counts) == ("stand-in\n", [], {})


def test_an_unknown_library_runs_untraced(furrow, build):
    library = build.library("mpi/stand_in.c", "-DPROFILING")
    program = build("mpi/optional.c", "-Wl,--no-as-needed", library)
    trace = furrow.record(program)
    assert (trace.recording.stdout, trace.counts) == ("stand-in\n", {})
    assert f"{library}, which has the ABI of neither Open MPI nor MPICH" in trace.recording.stderr
    assert warnings(furrow.record(program, flags=["--trace=roctx"])) == []


@each_release
def test_the_abi_is_that_of_the_header(build, mpi):
    flags = ["-std=c++20", f"-I{TESTS.parent}/src", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"]
    # The digest makes the build's cache notice a change.
    flags.append(
        f"-DDIGEST={zlib.crc32((TESTS.parent / 'src/inprocess/sources/mpi/abi.h').read_bytes())}"
    )
    program = build("mpi/abi.cpp", *flags, *mpi.plain_flags())
    assert run(*mpi.alone(), program).stdout == ""


# The type that the source takes a parameter to have, where it looks at it.
TYPES = {
    "(send|recv)?count": "{count}",
    "(send|recv)counts": r"{count}\*",
    "(data|send|recv)type": "MPI_Datatype",
    "(send|recv)types": r"MPI_Datatype\*",
    "(send|recv|group_)?tag|dest|source|root|target_rank|incount": "int",
    "level|errorcode|required|color|key|partitions?": "int",
    "flag|index|indices|outcount": r"int\*",
    "offset|size|target_disp": "MPI_Offset|MPI_Aint",
    "(send|recv)buf": r"void\*",
    "op": "MPI_Op",
    "comm|win|fh": "MPI_(Comm|Win|File)",
    "(old|new)(comm|win|fh)": r"MPI_(Comm|Win|File)\*",
    "message": r"MPI_Message\*",
    "requests?": r"MPI_Request\*",
    "request_value": "MPI_Request",
    "status(es)?": r"MPI_Status\*",
}


def test_the_table_is_that_of_the_headers():
    table = read_table(TESTS.parent / "src/inprocess/sources/mpi/mpi.api")
    rows = {each.name: each.parameters for each in variants(table)}
    unseen = set(rows)
    for mpi in (OPEN_MPI, MPICH):
        source = "#include <mpi.h>\n#ifdef OPEN_MPI\n#include <mpi-ext.h>\n#endif\n"
        header = run("gcc", *mpi.plain_flags(), "-E", "-P", "-xc", "-", input=source).stdout
        for name, text in re.findall(r"\bint (MPIX?_\w+) ?\(([^)]*)\)", header):
            if name not in rows:
                continue
            unseen.discard(name)
            given = [] if text == "void" else text.removesuffix(", ...").split(",")
            assert len(given) == len(rows[name]), name
            for ours, theirs in zip(rows[name], given, strict=True):
                kind = re.sub(r"const |\w+$|\s", "", theirs.strip().removesuffix("[]")) + "*" * (
                    "[]" in theirs
                )
                assert kind == ours.type or name.endswith("_c"), (name, ours, theirs)
                for pattern, wanted in TYPES.items():
                    if re.fullmatch(pattern, ours.name):
                        wanted = wanted.format(count="MPI_Count" if name.endswith("_c") else "int")
                        assert re.fullmatch(wanted, kind), (name, ours, theirs)
    assert unseen == set()


def test_doctor_lists_the_libraries(furrow):
    for mpi in (OPEN_MPI, MPICH):
        need(f"mpirun.{mpi.name}")
    report = furrow("doctor").stdout
    assert "libmpi.so.40: Open MPI\n" in report
    assert "libmpich.so.12: MPICH\n" in report
