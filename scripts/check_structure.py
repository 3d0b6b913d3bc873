#!/usr/bin/env python3
"""Checks that includes under src/ point one way, and that no file is compiled twice.

Usage: check_structure.py SOURCE_ROOT [COMPILE_COMMANDS]
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# Each folder, and the folders that it may include. What those may include, it may too. A file
# belongs to the longest folder that holds it; a star stands for each folder by itself.
USES = {
    "common": "",
    # Inside the traced process.
    "inprocess/support": "common",
    "inprocess/recorder": "inprocess/support",
    "inprocess/sources/annotation": "inprocess/recorder",
    "inprocess/sources/libgomp": "inprocess/recorder",
    "inprocess/sources/*": "inprocess/sources/annotation inprocess/sources/libgomp",
    "inprocess/preload": "inprocess/sources/*",
    "rocprofiler/kinds": "common",
    "rocprofiler/sdk": "inprocess/sources/* rocprofiler/kinds",
    # Outside it.
    "base": "common",
    "sqlite": "base",
    "trace/format": "base",
    "trace/write": "trace/format",
    "trace": "trace/write",
    "record/symbols": "trace",
    "record/unwind": "base",
    "record/python": "record/unwind trace",
    "record/collector": "record/symbols",
    "record/sampler": "record/collector record/python",
    "record/launch": "record/sampler",
    "import": "trace",
    "import/amd": "import",
    "import/database": "import sqlite",
    "import/*": "import/amd import/database",
    "import/nsight": "import/database record/sampler",
    "import/job": "import/* import/nsight",
    "analysis": "trace",
    "analysis/*": "analysis",
    "output": "analysis/* sqlite",
    "output/export": "output",
    "output/render": "output",
    "output/query": "output/render",
    "output/report": "output/render",
    "cli": "record/launch import/job output/export output/query output/report",
    "rocprofiler/rocprofv3": "record/launch output/export output/render rocprofiler/kinds",
}
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)


def row_and_folder(path: Path) -> tuple[str, Path] | None:
    for folder in path.parents:
        for row in (str(folder), f"{folder.parent}/*"):
            if row in USES:
                return row, folder
    return None


def reachable(row: str) -> set[str]:
    return {each for used in USES[row].split() for each in (used, *reachable(used))}


def wrong_includes(root: Path) -> Iterator[str]:
    for file in sorted(root.rglob("*")):
        if file.suffix not in (".h", ".cpp"):
            continue
        own = row_and_folder(file.relative_to(root))
        if own is None:
            yield f"{file}: its folder has no row in {Path(__file__).name}"
            continue
        for name in INCLUDE.findall(file.read_text()):
            if name.startswith("generated/"):
                continue
            other = row_and_folder(Path(name))
            if other is None or ".." in name or not (root / name).exists():
                yield f"{file}: name {name} by its path under {root}"
            elif other != own and other[0] not in reachable(own[0]):
                yield f"{file}: {own[1]} may not include {name}"


def compiled_twice(root: Path, commands: Path) -> Iterator[str]:
    targets: defaultdict[Path, list[str]] = defaultdict(list)
    for entry in json.loads(commands.read_text()):
        unit = Path(entry["file"])
        is_unity = unit.parent.name == "Unity"
        for file in map(Path, INCLUDE.findall(unit.read_text()) if is_unity else [unit]):
            if file.is_relative_to(root.absolute()):
                targets[file] += re.findall(r"CMakeFiles/([^/ ]+)\.dir", entry["command"])[:1]
    for file, names in sorted(targets.items()):
        if len(names) > 1:
            yield f"{file}: compiled into {' and '.join(names)}; give it one library"


def main() -> None:
    root = Path(sys.argv[1])
    problems = list(wrong_includes(root))
    if len(sys.argv) > 2:
        problems += compiled_twice(root, Path(sys.argv[2]))
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
