"""`table sdk`: operations that the tool SDK's public headers number and give the arguments of."""

from __future__ import annotations

from . import cpp
from .notation import Function, Table


def prefix(table: Table) -> str:
    """Of the enumerators of its ids."""
    table.heading.allow("ids")
    return table.heading.attributes.get("ids", f"ROCPROFILER_{table.name.upper()}_API_ID")


def ids(table: Table) -> str:
    names = ["NONE = -1", *(function.name for function in table.functions), "LAST"]
    return ",\n".join(f"  {prefix(table)}_{name}" for name in names)


def arguments(table: Table) -> str:
    """The members of the public union."""
    nothing = f"rocprofiler_{table.name.partition('_')[0]}_api_no_args no_args"
    structs = []
    for function in table.functions:
        if function.parameters is not None:
            members = [each.declaration for each in function.parameters] or [nothing]
            body = "".join(f"    {each};\n" for each in members)
            structs.append(f"  struct {{\n{body}  }} {function.name};")
    return "\n".join(structs)


def variables(table: Table) -> str:
    """CMake's, for the templates in include/."""
    return (
        f"set(FURROW_IDS_{table.name} [=[{ids(table)}]=])\n"
        f"set(FURROW_ARGS_{table.name} [=[{arguments(table)}]=])\n"
    )


def parameter_names(function: Function) -> list[str]:
    return [each.name for each in function.parameters or []]


def macros(table: Table) -> str:
    """Macros and not templates, since their users make other names out of an operation's."""
    table.allow(function=cpp.MEANING, match=cpp.MEANING)
    lists: dict[str, list[list[str]]] = {"NAMES": [], "CALLS": [], "PROTOTYPES": []}
    for function in table.functions:
        lists["NAMES"].append([function.name])
        names = '"' + "\\0".join(parameter_names(function)) + '"'
        if function.result:
            type = f"{function.result}({cpp.declarations(function)})"
            id = f"{prefix(table)}_{function.name}"
            meaning = cpp.meaning(table.attributes(function))
            lists["PROTOTYPES"].append([id, function.name, names, type, meaning])
        elif function.parameters is not None:
            lists["CALLS"].append([function.name, names, *parameter_names(function)])
    return "".join(
        f"\n#define FURROW_{table.name.upper()}_{which}(X)"
        + "".join(f" \\\n  X({', '.join(row)})" for row in rows)
        + "\n"
        for which, rows in lists.items()
        if rows
    )


def emit(tables: list[Table]) -> dict[str, str]:
    return {
        "api_tables.h": "// Generated from api/*.api.\n#pragma once\n"
        + "".join(map(macros, tables)),
        "api_headers.cmake": "".join(map(variables, tables)),
    }
