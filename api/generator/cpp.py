"""What every kind of table needs to write C++."""

from __future__ import annotations

from collections.abc import Iterable

from .notation import Function, Line, Table

MEANING = ["role", "detail"]


def enumerator(word: str) -> str:
    """kSendCount for send_count."""
    return "k" + "".join(part.capitalize() for part in word.split("_"))


def boolean(value: bool) -> str:
    return "true" if value else "false"


def meaning(attributes: dict[str, str]) -> str:
    """A Role and a Detail."""
    role, detail = attributes.get("role", "call"), attributes.get("detail", "none")
    return f"Role::{enumerator(role)}, Detail::{enumerator(detail)}"


def declarations(function: Function) -> str:
    return ", ".join(each.declaration for each in function.parameters or [])


def from_line(line: Line, code: str) -> str:
    """The compiler checks the enumerators and functions that a line names, and blames that line."""
    return f'#line {line.number} "{line.path}"\n{code}'


def header(table: Table, includes: Iterable[str], body: Iterable[str]) -> str:
    space = f"furrow::{table.name}"
    return "\n".join(
        [
            f"// Generated from {table.heading.path}.",
            "#pragma once\n",
            *(f"#include {each}" for each in includes),
            f"\nnamespace {space} {{\n",
            *body,
            f"\n}}  // namespace {space}\n",
        ]
    )
