"""python3 -m api.generator FOLDER TABLE..."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from . import calls, cupti, mpi, sdk
from .notation import Table, TableError, read_table

KINDS = {"calls": calls.emit, "cupti": cupti.emit, "mpi": mpi.emit}


def generate(paths: list[Path]) -> dict[str, str]:
    """The text of each file, by its name."""
    tables: dict[str, Table] = {}
    for table in map(read_table, paths):
        if other := tables.get(table.name):
            raise table.heading.error(f"{other.heading.path} has the same name")
        tables[table.name] = table

    files = sdk.emit([table for table in tables.values() if table.kind == "sdk"])
    files |= calls.emit_sources([table for table in tables.values() if table.kind == "calls"])
    for table in tables.values():
        if table.kind in KINDS:
            files |= KINDS[table.kind](table)
        elif table.kind != "sdk":
            known = ", ".join([*KINDS, "sdk"])
            raise table.heading.error(f"the kinds of table are {known}, and not '{table.kind}'")
    return files


def main() -> None:
    parser = argparse.ArgumentParser("api.generator", description="Turns tables into C++.")
    parser.add_argument("folder", type=Path, help="where to write")
    parser.add_argument("tables", type=Path, nargs="+", help="files NAME.api")
    options = parser.parse_args()
    try:
        files = generate(options.tables)
        options.folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            path = options.folder / name
            # What includes a file is compiled again whenever it is written.
            if not path.exists() or path.read_text("utf-8") != text:
                path.write_text(text, "utf-8")
    except (TableError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
