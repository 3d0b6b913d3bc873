"""`table calls`: C functions that are recorded with their arguments and their result."""

from __future__ import annotations

from . import cpp
from .notation import Function, Table


def domain(table: Table) -> str:
    return f'recorder::domain_named("{table.heading.attributes.get("domain", table.name)}")'


def member(function: Function) -> str:
    if function.parameters is None:
        return f"  void (*{function.name})();"
    if not function.result:
        raise function.line.error(f"'{function.name}' needs the type of its result")
    code = f"  {function.result} (*{function.name})({cpp.declarations(function)});"
    return cpp.from_line(function.line, code)


def addition(table: Table, function: Function, slot: int) -> str:
    name, is_void = function.name, function.result == "void"
    wrapper = f"Wrapper<calls, Correlation, decltype(Dispatch::{name})>"
    arguments = [
        str(slot),
        f"reinterpret_cast<void*>(&recorder::{wrapper}::template of<{slot}, &Dispatch::{name}>)",
        f'"{name}"',
        f'"{table.arguments(function)}"',
        str(len(function.parameters or [])),
        "0" if is_void else f"'{table.scalar(function.result, function.line).letter}'",
        cpp.meaning(table.attributes(function)),
    ]
    return cpp.from_line(function.line, f"  calls.add({', '.join(arguments)});")


def emit(table: Table) -> dict[str, str]:
    table.heading.allow("domain", "library")
    table.allow(function=cpp.MEANING, match=cpp.MEANING)
    types = [
        *(f"using {name} = {type};" for name, type in table.typedefs.items()),
        "\nstruct Dispatch {",
        *map(member, table.functions),
        "};",
    ]
    wrappers = [
        "namespace {\n",
        "FURROW_SPARSE constinit furrow::recorder::WrapperTable<Dispatch> calls{};\n",
        "template <typename Correlation>",
        "void make_wrappers(const RecorderLink& link, Dispatch& originals) {",
        "  namespace recorder = furrow::recorder;",
        "  if (calls.link != nullptr) return;",
        "  calls.link = &link;",
        "  calls.originals = &originals;",
        cpp.from_line(table.heading, f"  calls.domain = {domain(table)};"),
        *(
            addition(table, function, slot)
            for slot, function in enumerate(table.functions)
            if function.parameters is not None
        ),
        "}\n",
        "}  // namespace",
    ]
    includes = [
        f'"generated/{table.name}_api.h"',
        '"inprocess/recorder/wrappers.h"',
        '"inprocess/support/system.h"',
    ]
    return {
        f"{table.name}_api.h": cpp.header(table, ["<cstddef>", "<cstdint>"], types),
        f"{table.name}_calls.h": cpp.header(table, includes, wrappers),
    }


def whole_source(table: Table) -> str:
    return f"""
#include "generated/{table.name}_calls.h"

#line {table.heading.number} "{table.heading.path}"
void furrow::{table.name}::attach(const LoadedObjects& loaded) {{
  const auto hooks = [] {{
    make_wrappers<recorder::NoCorrelation>(*furrow_recorder_link(), calls.next);
    return calls.hooks();
  }};
  recorder::interpose_api({{.domains = served_by({domain(table)}),
                           .title = "{table.name}",
                           .hooks = hooks,
                           .soname = "{table.heading.attributes["library"]}"}},
                          loaded);
}}
"""


def emit_sources(tables: list[Table]) -> dict[str, str]:
    """A table that names its library needs no code of its own."""
    start = (
        '// Generated from tables that name a library.\n#include "inprocess/recorder/source.h"\n'
    )
    sources = [whole_source(each) for each in tables if "library" in each.heading.attributes]
    return {"plain_sources.cpp": start + "".join(sources)}
