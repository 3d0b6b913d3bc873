"""Reads a table. This is the only code that knows how one is spelled."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

MOST_ARGUMENTS = 28  # kMaxCallArgs


class TableError(Exception):
    """Its text is `file:line: cause`."""


@dataclass(frozen=True)
class Line:
    path: Path
    number: int
    attributes: dict[str, str] = field(default_factory=dict)

    def error(self, cause: str) -> TableError:
        return TableError(f"{self.path}:{self.number}: {cause}")

    def allow(self, *keys: str) -> None:
        for key in self.attributes:
            if key not in keys:
                known = f"it takes {', '.join(keys)}" if keys else "it takes none"
                raise self.error(f"'{key}' is not an attribute of this line; {known}")

    def choice(self, key: str, values: Collection[str], default: str) -> str:
        value = self.attributes.get(key, default)
        if value != default and value not in values:
            raise self.error(f"'{key}' is one of {', '.join(values)}, and not '{value}'")
        return value

    def flag(self, key: str, default: bool = False) -> bool:
        return self.choice(key, ("yes", "no"), "yes" if default else "no") == "yes"


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    declaration: str


@dataclass(frozen=True)
class Function:
    line: Line
    names: list[str]
    result: str  # empty if the line gives none
    parameters: list[Parameter] | None  # None for a bare name

    @property
    def name(self) -> str:
        return self.names[0]


@dataclass(frozen=True)
class Scalar:
    letter: str  # as in CallSpec
    size: int


SCALARS = {
    **{f"int{bits}_t": Scalar("s", bits // 8) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}_t": Scalar("u", bits // 8) for bits in (8, 16, 32, 64)},
    **{name: Scalar("s", 8) for name in ("long", "long long", "intptr_t", "ptrdiff_t")},
    **{name: Scalar("u", 8) for name in ("unsigned long", "unsigned long long")},
    **{name: Scalar("u", 8) for name in ("size_t", "uintptr_t")},
    **{name: Scalar("u", 4) for name in ("unsigned", "unsigned int")},
    **{name: Scalar("u", 1) for name in ("bool", "unsigned char")},
    "char": Scalar("s", 1),
    "short": Scalar("s", 2),
    "unsigned short": Scalar("u", 2),
    "int": Scalar("s", 4),
    "float": Scalar("r", 4),
    "double": Scalar("r", 8),
}


@dataclass
class Table:
    name: str
    kind: str
    heading: Line
    functions: list[Function] = field(default_factory=list)
    typedefs: dict[str, str] = field(default_factory=dict)
    matches: dict[str, Line] = field(default_factory=dict)  # by pattern
    parameters: dict[str, Line] = field(default_factory=dict)  # by name

    def allow(self, function: Collection[str], match: Collection[str]) -> None:
        """Refuses the attributes that this kind of table has no use for."""
        for each in self.functions:
            each.line.allow(*function)
        for line in self.matches.values():
            line.allow(*match)

    def attributes(self, function: Function) -> dict[str, str]:
        """Its own, over those of the first `match` that fits its name."""
        fitting = (
            line.attributes
            for pattern, line in self.matches.items()
            if fnmatchcase(function.name, pattern)
        )
        return {**next(fitting, {}), **function.line.attributes}

    def scalar(self, type: str, line: Line) -> Scalar:
        type = type.removeprefix("const ")
        if "*" in type:
            return Scalar("a", 8)
        if type in self.typedefs:
            return self.scalar(self.typedefs[type], line)
        if type not in SCALARS:
            raise line.error(f"'{type}' is not a number or a pointer; if it is, add a typedef")
        return SCALARS[type]

    def arguments(self, function: Function) -> str:
        """As CallSpec has them."""
        parameters = function.parameters or []
        if len(parameters) > MOST_ARGUMENTS:
            raise function.line.error(f"a call has at most {MOST_ARGUMENTS} arguments")
        return ",".join(
            f"{self.scalar(each.type, function.line).letter} {recorded_name(each.name)}"
            for each in parameters
        )


def recorded_name(name: str) -> str:
    """A trace has these two names for what Furrow adds to a call."""
    return name + "_out" if name in ("result", "correlation") else name


def read_parameter(text: str, line: Line) -> Parameter:
    if found := re.fullmatch(r"(.+\(\*)(\w+)(\)\(.*\))", text):
        return Parameter(found[2], found[1] + found[3], text)
    found = re.fullmatch(r"([\w *]*\w[ *]+)([A-Za-z_][\w.]*)", text)
    if not found or found[2] in SCALARS:
        raise line.error(f"expected a type and a name, as in 'int* sizes', and found '{text}'")
    return Parameter(found[2], found[1].strip(), text)


def read_parameters(text: str, line: Line) -> list[Parameter]:
    if text.strip() in ("", "void"):
        return []
    parameters: list[Parameter] = []
    # Not at the commas of a pointer to a function.
    for part in re.split(r",(?![^(]*\))", text):
        parameter = read_parameter(part.strip(), line)
        if any(each.name == parameter.name for each in parameters):
            raise line.error(f"two parameters are named '{parameter.name}'")
        parameters.append(parameter)
    return parameters


def read_function(text: str, line: Line) -> Function:
    found = re.fullmatch(r"([\w *]*[ *])?(\w+(?:\|\w+)*)(?:\((.*)\))?", text)
    if not found or text.count("(") != text.count(")") or (found[1] and found[3] is None):
        raise line.error(f"expected a function, as in 'int name(int size)', and found '{text}'")
    parameters = None if found[3] is None else read_parameters(found[3], line)
    return Function(line, found[2].split("|"), (found[1] or "").strip(), parameters)


def split_attributes(text: str, line: Line) -> str:
    """Puts them into `line`, and returns what comes before them."""
    start = re.search(r"\s\w+=", text)
    if not start:
        return text
    for word in text[start.start() :].split():
        found = re.fullmatch(r"(\w+)=([\w.,+-]+)", word)
        if not found:
            raise line.error(f"expected an attribute, as in 'role=wait', and found '{word}'")
        if found[1] in line.attributes:
            raise line.error(f"'{found[1]}' is given twice")
        line.attributes[found[1]] = found[2]
    return text[: start.start()].rstrip()


def add_once(lines: dict[str, Line], names: list[str], line: Line) -> None:
    for name in names:
        if name in lines:
            raise line.error(f"'{name}' is on line {lines[name].number} already")
        lines[name] = line


def add_line(table: Table, text: str, line: Line, functions: dict[str, Line]) -> None:
    keyword, _, rest = text.partition(" ")
    rest = rest.strip()
    if keyword == "table":
        raise line.error("a file has one table")
    if keyword == "typedef":
        line.allow()
        alias = read_parameter(rest, line)
        table.scalar(alias.type, line)
        if alias.name in table.typedefs:
            raise line.error(f"'{alias.name}' has a typedef already")
        table.typedefs[alias.name] = alias.type
    elif keyword == "match":
        if not re.fullmatch(r"(\w+\*?|\*)(\|\w+\*?)*", rest):
            raise line.error(f"expected names, each of which may end in *, and found '{rest}'")
        add_once(table.matches, rest.split("|"), line)
    elif keyword == "parameter":
        if table.kind != "mpi":
            raise line.error("only MPI's table has 'parameter' lines")
        if not re.fullmatch(r"\w+(\|\w+)*", rest):
            raise line.error(f"expected the names of parameters, and found '{rest}'")
        add_once(table.parameters, rest.split("|"), line)
    else:
        function = read_function(text, line)
        add_once(functions, function.names, line)
        if len(function.names) > 1 and table.kind != "cupti":
            raise line.error("only CUPTI's functions have several names")
        table.functions.append(function)


def read_table(path: Path) -> Table:
    table = None
    functions: dict[str, Line] = {}
    for number, whole in enumerate(path.read_text("utf-8", "replace").splitlines(), 1):
        line = Line(path, number)
        text = split_attributes(whole.partition("#")[0].strip(), line).rstrip("; ")
        if not text:
            continue
        if table is not None:
            add_line(table, text, line, functions)
        elif found := re.fullmatch(r"table +(\w+)", text):
            table = Table(path.stem, found[1], line)
        else:
            raise line.error("a table starts with its kind, as in 'table calls'")
    if table is None or not table.functions:
        raise Line(path, 1).error("there is no function in this table")
    if not re.fullmatch(r"[a-z]\w*", table.name):
        raise table.heading.error("the file's name is used in C++, so make it a lower-case word")
    return table
