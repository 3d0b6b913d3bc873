"""`table cupti`: the members of CUPTI's structs of parameters, sorted by CUPTI's names."""

from __future__ import annotations

from . import cpp
from .notation import Function, Line, Table


def layout(table: Table, function: Function) -> list[tuple[str, int, int]]:
    """The type's letter, the size and the offset of each member."""
    members, end = [], 0
    for parameter in function.parameters or []:
        scalar = table.scalar(parameter.type, function.line)
        offset = -(-end // scalar.size) * scalar.size
        members.append((scalar.letter, scalar.size, offset))
        end = offset + scalar.size
    return members


def rule(pattern: str, line: Line) -> str:
    effect = cpp.enumerator(line.attributes.get("effect", "none"))
    status = cpp.boolean(line.flag("status", default=True))
    fits = (
        f'name.starts_with("{pattern[:-1]}")' if pattern.endswith("*") else f'name == "{pattern}"'
    )
    traits = f"{cpp.meaning(line.attributes)}, Effect::{effect}, {status}"
    return cpp.from_line(line, f"  if ({fits}) return {{{traits}}};")


def emit(table: Table) -> dict[str, str]:
    table.heading.allow()
    # They go by patterns alone, and so hold for the functions of a newer CUPTI too.
    table.allow(function=[], match=[*cpp.MEANING, "effect", "status"])
    offsets: dict[str, int] = {}
    size = 0

    def offset_of(text: str) -> int:
        nonlocal size
        if text not in offsets:
            offsets[text] = size
            size += len(text) + 1
        return offsets[text]

    fields: list[str] = []
    rows = {}
    for function in table.functions:
        members = layout(table, function)
        rest = f"{offset_of(table.arguments(function))}, {len(fields)}, {len(members)}"
        rows.update({name: f"    {{{offset_of(name)}, {rest}}}," for name in function.names})
        fields += [f"    {{'{letter}', {bytes}, {offset}}}," for letter, bytes, offset in members]

    body = [
        "inline constexpr char kTexts[] =",
        *(f'    "{text}\\0"' for text in offsets),
        "    ;\n",
        f"inline constexpr std::array<Field, {len(fields)}> kFields = {{{{",
        *fields,
        "}};\n",
        f"inline constexpr std::array<Signature, {len(rows)}> kSignatures = {{{{",
        *(rows[name] for name in sorted(rows)),
        "}};\n",
        "constexpr Traits traits_of(std::string_view name) {",
        *(rule(pattern, line) for pattern, line in table.matches.items()),
        "  return {Role::kCall, Detail::kNone, Effect::kNone, true};",
        "}",
    ]
    includes = ['"inprocess/sources/cuda/functions.h"']
    return {f"{table.name}_api.h": cpp.header(table, includes, body)}
