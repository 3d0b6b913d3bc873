"""Reads a Parquet export through DuckDB's command."""

import json

from harness import run
from vendors import installed


def query(path, sql):
    """The rows of `sql`, in which the export is the table `events`."""
    files = f"{path}/*/*.parquet".replace("'", "''")
    script = f"CREATE VIEW events AS FROM '{files}'; COPY ({sql}) TO '/dev/stdout' (FORMAT json)"
    text = run(installed("duckdb", "bin/duckdb"), "-no-init", "-c", script, errors="strict").stdout
    return [json.loads(line) for line in text.split("\n")[:-1]]


def totals(path):
    """{(domain, name): (count, total_ns)}"""
    columns = "domain, name, count(*) AS count, sum(duration_ns)::BIGINT AS ns"
    rows = query(path, f"SELECT {columns} FROM events WHERE type = 'range' GROUP BY ALL")
    return {(row["domain"], row["name"]): (row["count"], row["ns"]) for row in rows}
