"""`furrow import`, and other tools' files in the place of a trace."""

import gzip
import json
import os
import pty
import subprocess
from pathlib import Path

import pytest

import kineto
from harness import environment, run


def write_rank(path, rank):
    Path(path).parent.mkdir(exist_ok=True, parents=True)
    place = {"rank": rank, "world_size": 8}
    return kineto.write(path, kineto.one_step(), distributedInfo=place, baseTimeNanoseconds=rank)


def names_here():
    return sorted(path.name for path in Path().iterdir())


def test_a_folder_is_one_job(furrow):
    for rank in (0, 1, 5):
        write_rank(f"run/node/{rank}.json", rank)
    Path("run/node/0.json.gz").write_bytes(gzip.compress(Path("run/node/0.json").read_bytes()))
    Path("run/node/7.json.gz").touch()
    Path("run/node/notes.txt").write_text("three ranks")
    done = furrow("import", "run")
    assert "7.json.gz was left out" in done.stderr and "notes" not in done.stderr
    trace = furrow.open("run.furrow")
    assert trace.counts["sgemm"] == 3
    assert trace.summary["ranks"] == 8 and trace.summary["complete"]
    assert trace.notices["import_left_out"] == 5
    assert trace.summary["ranges"] == furrow.open("run").summary["ranges"]
    assert [line["start_ns"] for line in trace.select(name="ProfilerStep")] == [0, 1, 5]
    assert (
        "their folder" in furrow("diagnose", "run/node/0.json", "run/node/1.json", status=2).stderr
    )
    assert len(trace.summarize("--rank=5", "--domain=torch")["ranges"]) == 4


def test_diff_tells_nodes_from_repeats_and_a_repeated_rank_is_said(furrow):
    for rank in (0, 1):
        write_rank(f"job/node{rank}/{rank}.json", rank)
        write_rank(f"repeats/run{rank}/{rank}.json", 0)
    rows = json.loads(furrow("diff", "job", "repeats", "--format=json").stdout)["ranges"]
    kernel = next(row for row in rows if row["name"] == "sgemm")
    assert (kernel["before"]["count"], kernel["after"]["count"]) == (2, 1)
    assert "several files are of rank 0" in furrow("summary", "repeats").stderr
    assert "import_repeats" not in furrow.open("job").notices
    kineto.write("job/node1/1.json", kineto.one_step(), baseTimeNanoseconds=10**9)
    assert "do not overlap in time" in furrow("summary", "job").stderr


def test_a_file_that_is_named_twice_counts_once(furrow):
    furrow("import", write_rank("run/0.json", 0), "run", "./run/0.json", "-o", "trace")
    assert furrow.open().counts["sgemm"] == 1


@pytest.mark.parametrize(
    "words",
    [
        ["summary"],
        ["diagnose"],
        ["diff", "t.json"],
        ["report", "-o", "-"],
        ["export", "--to=csv", "-o", "-"],
        ["query", "SELECT name FROM ranges"],
    ],
    ids=lambda words: words[0],
)
def test_reading_commands_take_the_file_and_leave_nothing(furrow, words):
    write_rank("t.json", 0)
    Path("temporary").mkdir()
    done = furrow(words[0], "t.json", *words[1:], env={"TMPDIR": "temporary"})
    assert done.stdout and "/proc/" not in done.stdout + done.stderr
    assert names_here() == ["t.json", "temporary"] and not os.listdir("temporary")


def test_a_pipe_and_a_name_that_says_nothing(furrow):
    text = Path(write_rank("capture", 0)).read_text()
    piped = json.loads(furrow("summary", "/dev/stdin", "--format=json", input=text).stdout)
    assert piped["ranges"] == furrow.open("capture").summary["ranges"] != []
    furrow("report", "capture")
    assert names_here() == ["capture", "capture.html"]


def test_nothing_is_overwritten(furrow):
    text = Path(write_rank("run/t.json", 0)).read_text()
    for words in (["report", "run/t.json"], ["export", "run", "--to=json"], ["import", "run"]):
        furrow(*words, "-o", "run/t.json", status=1)
    furrow("import", "run", "-o", "run", "--force", status=1)
    assert os.listdir("run") == ["t.json"] and Path("run/t.json").read_text() == text

    furrow.play("push recorded pop")
    assert "--force" in furrow("import", "run", "-o", "trace", status=1).stderr
    Path("bad.json").write_text('{"traceEvents": []}')
    furrow("import", "bad.json", "-o", "trace", "--force", status=1)
    assert list(furrow.open().counts) == ["recorded"]
    Path("trace/upstream.streams.txt").touch()
    furrow("import", "run", "-o", "trace", "--force", status=1)
    Path("trace/upstream.streams.txt").unlink()
    furrow("import", "run", "-o", "trace", "--force")
    assert "recorded" not in furrow.open().counts


def test_no_part_of_an_archive_is_overwritten(furrow):
    furrow.play("push a pop")
    furrow("export", "trace", "--to=otf2", "-o", "archive")
    before = {path: path.read_bytes() for path in Path("archive").rglob("*.*")}
    (anchor,) = Path("archive").glob("*.otf2")
    assert "being read" in furrow("export", anchor, "--to=otf2", "-o", "archive", status=1).stderr
    for part in before:
        furrow("summary", anchor, "-o", part, status=1)
    assert before == {path: path.read_bytes() for path in Path("archive").rglob("*.*")}
    furrow("report", "archive", "-o", "archive/report.html")


def test_an_export_beside_repeats_is_no_run(furrow):
    furrow.play("push a pop")
    Path("runs").mkdir()
    Path("trace").rename("runs/1")
    write_rank("runs/other.json", 0)
    assert "sgemm" not in furrow("diff", "runs", "runs/1", "--format=json").stdout


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("my run.nsys-rep", b"?", "nsys export --type sqlite -o 'my run.sqlite' 'my run.nsys-rep'"),
        ("report", b"NVIDIA Tegra Profiler Report 1", "nsys export --type sqlite"),
        ("t.json", b"", "is empty"),
        ("t.json", b'{"name": "package"}', "Chrome's trace JSON"),
    ],
)
def test_what_cannot_be_imported_gets_the_way_out(furrow, name, content, advice):
    Path(name).write_bytes(content)
    for command in ("import", "summary"):
        assert advice in furrow(command, name, status=1).stderr
    assert names_here() == [name]


def test_progress_is_shown_and_an_interruption_leaves_nothing(furrow):
    """An event that repeats packs to nothing, so the file is small and takes long."""
    event = b'{"ph":"i","ts":1,"name":"' + b"a" * 100_000 + b'"},'
    Path("t.json.gz").write_bytes(gzip.compress(b"[") + gzip.compress(event * 100) * 1000)
    screen, terminal = pty.openpty()
    command = [furrow.command, "import", "t.json.gz"]
    with subprocess.Popen(command, stderr=terminal, env=environment()) as importing:
        assert b"importing" in os.read(screen, 100)
        assert len(names_here()) == 2
        importing.terminate()
    assert importing.returncode != 0 and names_here() == ["t.json.gz"]


def test_a_full_disk(furrow):
    kineto.write(
        "t.json", [kineto.host("cpu_op", os.urandom(20).hex(), at, 1) for at in range(999)]
    )
    error = run("sh", "-c", 'ulimit -f 8; exec "$0" import t.json', furrow.command, status=1).stderr
    assert "File too large" in error and names_here() == ["t.json"]
