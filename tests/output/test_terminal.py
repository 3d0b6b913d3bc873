"""Text tables on a terminal, and which notices a command gives."""

import contextlib
import os
import subprocess
import termios
import unicodedata

import pytest

from harness import environment
from profiles import Frame, Process, libc, write_trace

LONG = "solver::Multigrid<std::vector<{0}, std::allocator<{0}>>, solver::Periodic>::smooth_levels"
NAMES = [LONG.format("float"), LONG.format("double"), "計算" * 60, "e\u0301" * 150]
SCRIPT = " ".join(f"push '{name}' mark '{name}'" for name in NAMES) + " sleep 2"


def cells(line):
    seen = (letter for letter in line if not unicodedata.combining(letter))
    return sum(2 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in seen)


def on_terminal(furrow, columns, *arguments):
    """The lines that the command shows, whether on standard output or standard error."""
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    command = [furrow.command, *arguments]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment()) as process:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # how a terminal tells that its other end is closed
            while more := os.read(ours, 1 << 16):
                shown += more
    os.close(ours)
    assert process.returncode == 0, shown
    return shown.decode().splitlines()


@pytest.mark.parametrize("columns", [60, 80, 120])
def test_tables_fit_and_keep_names_apart(furrow, columns):
    closing = on_terminal(furrow, columns, "record", "-o", "trace", "--", *furrow.script(SCRIPT))
    for lines in (
        closing,
        on_terminal(furrow, columns, "summary", "trace", "--tree"),
        on_terminal(furrow, columns, "diff", "trace", "trace", "--all"),
        on_terminal(furrow, columns, "query", "trace", "SELECT name, self_ns, op FROM ranges"),
    ):
        named = [line for line in lines if any(part in line for part in ("solver", "計", "\u0301"))]
        assert len(named) >= len(NAMES)
        assert columns - 1 <= max(map(cells, named)) <= columns
        assert any("float" in line for line in named) and any("double" in line for line in named)


def test_status_fits(furrow):
    furrow.play(SCRIPT)
    lines = [line for line in on_terminal(furrow, 80, "status", "trace") if "  for " in line]
    assert len(lines) == len(NAMES) and max(map(cells, lines)) == 80


def test_a_query_says_which_columns_had_no_room(furrow):
    furrow.play(SCRIPT)
    heading, *rows, last = on_terminal(furrow, 80, "query", "trace", "SELECT * FROM ranges")
    assert max(map(cells, [heading, *rows])) <= 80
    left_out = last.removeprefix("No room for ").partition(".")[0].split(", ")
    whole = furrow("query", "trace", "SELECT * FROM ranges").stdout
    assert heading.split() + left_out == whole.splitlines()[0].split()


def test_a_pipe_gets_whole_names(furrow):
    furrow.play(SCRIPT)
    for command in (["summary", "trace"], ["query", "trace", "SELECT name FROM ranges"]):
        text = furrow(*command, env={"COLUMNS": "40"}).stdout
        assert all(name in text for name in NAMES)


@pytest.mark.parametrize("options", [[], ["--functions"], ["--functions", "--tree"]])
def test_long_functions_keep_their_own_names(furrow, options):
    app = Process()
    for name in NAMES[:2]:
        frame = Frame(name, "libsolver_with_a_long_name.so.12", file="multigrid.hpp", line=1234)
        app.run(50, "main", frame).add("lock", 50, "main", frame, libc("pthread_mutex_lock"))
    write_trace(furrow, app)
    lines = on_terminal(furrow, 80, "summary", "trace", *options)
    assert max(map(cells, lines)) <= 80
    first, second = [line for line in lines if "solver::" in line][:2]
    assert "double" in first and "float" in second
    assert first.endswith("smooth_levels") and second.endswith("smooth_levels")
