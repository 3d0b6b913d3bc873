"""Prints the line tables of some large modules, and the line that Python gives each instruction.

A row has the first line, the table in hexadecimal, and then pairs of an offset and its line.
"""

import argparse
import dis
import inspect
from pathlib import Path
from types import CodeType


def show(code: CodeType) -> None:
    if hasattr(code, "co_lines"):
        table = code.co_linetable
        spans = [span for span in code.co_lines() if span[0] < span[1]]
        lines = [(at, line or 0) for start, end, line in spans for at in (start, end - 2)]
    else:
        table, lines = code.co_lnotab, list(dis.findlinestarts(code))
    print(code.co_firstlineno, f"x{table.hex()}", *(number for pair in lines for number in pair))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            show(constant)


for module in (argparse, inspect):
    show(compile(Path(inspect.getfile(module)).read_bytes(), module.__name__, "exec"))
