"""`table mpi`: every form of MPI's functions, and where each has the parameters that matter."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from . import cpp
from .notation import Function, Line, Parameter, Table

MOST_RECORDED = 7  # Layout::kMostRecorded
INFO = Parameter("info", "MPI_Info", "MPI_Info info")
REQUEST = Parameter("request", "MPI_Request*", "MPI_Request* request")


@dataclass(frozen=True)
class Variant:
    function: Function
    name: str
    form: str
    is_large: bool
    parameters: list[Parameter]


def rule_for(table: Table, parameter: Parameter) -> Line:
    return table.parameters.get(parameter.name, Line(table.heading.path, 0))


def forms(function: Function) -> Iterator[tuple[str, str, list[Parameter]]]:
    parameters = function.parameters or []
    yield function.name, "blocking", parameters
    kept = [each for each in parameters if each.name != "status"]
    if name := function.line.attributes.get("nonblocking"):
        yield name, "non_blocking", [*kept, REQUEST]
    if name := function.line.attributes.get("persistent"):
        is_collective = all(each.name != "tag" for each in kept)
        yield name, "persistent", [*kept, INFO, REQUEST] if is_collective else [*kept, REQUEST]


def variants(table: Table) -> Iterator[Variant]:
    for function in table.functions:
        for name, form, parameters in forms(function):
            yield Variant(function, name, form, False, parameters)
            if form == "persistent" and INFO in parameters:  # Open MPI had these before MPI 4
                yield Variant(function, name.replace("MPI_", "MPIX_"), form, False, parameters)
            if any(rule_for(table, each).flag("large") for each in parameters):
                yield Variant(function, name + "_c", form, True, parameters)


def uses(rule: Line) -> list[str]:
    return [cpp.enumerator(each) for each in rule.attributes.get("use", "").split(",") if each]


def meaning(table: Table, variant: Variant) -> str:
    attributes = table.attributes(variant.function)
    is_of_all_ranks = attributes.get("detail") not in ("point_to_point", "neighbors")
    if variant.form == "persistent" and is_of_all_ranks:  # it only prepares the collective
        attributes.pop("detail", None)
    return cpp.meaning({"role": "mpi_call", **attributes})


def layout(table: Table, variant: Variant) -> tuple[str, str]:
    """Its Layout, and its arguments as CallSpec has them."""
    places: dict[str, str] = {}
    recorded: list[tuple[str, str]] = []
    subject = "kNone"
    for index, parameter in enumerate(variant.parameters):
        rule, place = rule_for(table, parameter), f"kFirstPlace + {index}"
        places.update(dict.fromkeys(uses(rule), place))
        how = rule.choice("record", ("number", "count", "rank", "communicator"), "")
        if how == "communicator":
            if not uses(rule):
                raise rule.error("a communicator needs a use")
            subject = uses(rule)[0]
            recorded.append(("{kNumberPlace, 0, false}", "u communicator"))
        elif how == "count" and "kFile" in places:  # first, where summaries look for it
            recorded.insert(0, ("{kBytesPlace, 0, false}", "u bytes"))
        elif how:
            is_int = parameter.type == "int" and not (how == "count" and variant.is_large)
            argument = f"{{{place}, {32 if is_int else 0}, {cpp.boolean(how == 'rank')}}}"
            recorded.append((argument, "s " + rule.attributes.get("as", parameter.name)))
    if len(recorded) > MOST_RECORDED:
        raise variant.function.line.error(f"a call records at most {MOST_RECORDED} arguments")
    fields = [
        meaning(table, variant),
        f"Form::{cpp.enumerator(variant.form)}",
        cpp.boolean(variant.is_large),
        f"Param::{subject}",
        "places_of({" + ", ".join(f"{{Param::{use}, {at}}}" for use, at in places.items()) + "})",
        str(len(recorded)),
        "{{" + ", ".join(argument for argument, _ in recorded) + "}}",
    ]
    return f"    {{{', '.join(fields)}}},", ",".join(text for _, text in recorded)


def emit(table: Table) -> dict[str, str]:
    table.heading.allow()
    table.allow(
        function=[*cpp.MEANING, "behaviour", "nonblocking", "persistent"], match=cpp.MEANING
    )
    for rule in table.parameters.values():
        rule.allow("use", "record", "as", "large")

    layouts, steps = [], []
    for index, variant in enumerate(variants(table)):
        line = variant.function.line
        row, arguments = layout(table, variant)
        layouts.append(cpp.from_line(line, row))
        behaviour = "behaviours::" + line.attributes.get("behaviour", "plain")
        add = f"Wrappers::template add<{index}, {len(variant.parameters)}>"
        steps.append(
            cpp.from_line(line, f'  {add}("P{variant.name}", "{arguments}", {behaviour});')
        )

    params = dict.fromkeys(use for rule in table.parameters.values() for use in uses(rule))
    names = [
        "enum class Param : uint8_t {",
        *(f"  {each}," for each in ["kNone", *params, "kEnd"]),
        "};\n",
        f"inline constexpr size_t kFunctionCount = {len(layouts)};",
    ]
    functions = [
        "inline constexpr std::array<Layout, kFunctionCount> kLayouts = {{",
        *layouts,
        "}};\n",
        "template <typename Wrappers>",
        "void describe() {",
        *steps,
        "}",
    ]
    return {
        f"{table.name}_api.h": cpp.header(table, ["<cstddef>", "<cstdint>"], names),
        f"{table.name}_functions.h": cpp.header(
            table, ['"inprocess/sources/mpi/behaviours.h"'], functions
        ),
    }
