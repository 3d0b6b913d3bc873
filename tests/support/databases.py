"""Builds other tools' SQLite files from rows, for the importers' tests."""

import sqlite3
from contextlib import closing
from pathlib import Path

Row = dict[str, object]
SECRET = "hunter2-token"


def write_database(path: str, tables: dict[str, list[Row]], first: str = "") -> Path:
    """A table has the columns that its rows name. `id` is its key, unless rows share one."""
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("PRAGMA synchronous = OFF;" + first)
        for table, rows in tables.items():
            names = list(dict.fromkeys(name for row in rows for name in row))
            has_key = len({row.get("id") for row in rows}) == len(rows)
            columns = ", ".join(
                f'"{name}"' + " INTEGER PRIMARY KEY" * (name == "id" and has_key) for name in names
            )
            database.execute(f"CREATE TABLE {table} ({columns})")
            database.executemany(
                f"INSERT INTO {table} VALUES ({', '.join('?' * len(names))})",
                [[row.get(name) for name in names] for row in rows],
            )
    return Path(path)


def messages(trace) -> str:
    return "\n".join(notice["message"] for notice in trace.summary["notices"])


def totals(lines) -> tuple[int, int]:
    return len(lines), sum(line["end_ns"] - line["start_ns"] for line in lines)


def all_that_is_kept(furrow, file) -> str:
    """The bytes of its trace, and since those are packed, also all that can be read of it."""
    furrow("import", file, "-o", "kept")
    trace = furrow.open("kept")
    stored = b"".join(path.read_bytes() for path in Path("kept").iterdir())
    return repr((stored, trace.lines, trace.summary))
