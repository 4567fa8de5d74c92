"""The WebCL specification as data: JSON tables, each with a schema in `schemas/`, and their loader.

The source is the editor's draft of 14 November 2014 and the seven extensions of the Khronos registry.
`load` gives a table as it is written; the other functions spell out what a table abbreviates.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent

# The two errors that the specification names without giving them a constant.
ERRORS_WITHOUT_CONSTANT = ("WEBCL_EXTENSION_NOT_ENABLED", "WEBCL_IMPLEMENTATION_FAILURE")


@dataclass(frozen=True)
class Parameter:
    """A parameter or a dictionary member. `default` is None for null, and where the IDL gives none."""

    name: str
    type: str
    optional: bool
    default: int | None


@dataclass(frozen=True)
class Overload:
    """One signature of a method. `section` is the interface's, or the name of the extension that adds it."""

    interface: str
    name: str
    section: str
    returns: str
    parameters: tuple[Parameter, ...]


@dataclass(frozen=True)
class Rule:
    """A condition under which a call must raise the error of that name."""

    id: str
    section: str
    error: str
    when: str
    departure: str | None = None


def load(table: str) -> Any:
    """Return `spec/<table>.json` as it is written."""
    return json.loads((FOLDER / f"{table}.json").read_text(encoding="utf-8"))


@cache
def constants() -> dict[str, int]:
    """Return every constant's value by name. The table spells values as the IDL does, mostly in hex."""
    return {name: int(value, 0) for group in load("constants") for name, value in group["constants"].items()}


@cache
def sections() -> dict[str, str]:
    """Return the titles of the sections by number, followed by those of the extensions by name."""
    return load("sections") | {row["name"]: row["title"] for row in load("extensions")}


def parameter(declaration: str) -> Parameter:
    """Read a declaration in IDL notation, such as `optional CLenum properties = 0`."""
    head, _, default = declaration.partition(" = ")
    *modifiers, type_name, name = head.split()
    value = None
    if default not in ("", "null"):
        value = int(default) if default.isdigit() else constants()[default]
    return Parameter(name, type_name, "optional" in modifiers, value)


@cache
def overloads() -> list[Overload]:
    """Return every signature, an interface's own before those that extensions add to it."""
    return [
        Overload(
            interface["name"],
            row["name"],
            row.get("extension", interface["section"]),
            row["returns"],
            tuple(map(parameter, row["parameters"])),
        )
        for interface in load("interfaces")
        for row in interface["methods"]
    ]


@cache
def rules() -> dict[str, Rule]:
    """Return every exception rule by id. A shared rule becomes one rule for each method that has it."""
    table = load("rules")
    found = []
    for group in table["groups"]:
        rows = {key: table["shared"][key] for key in group.get("shares", [])} | group.get("rules", {})
        found += [Rule(f"{group['id']}.{key}", group["section"], **row) for key, row in rows.items()]
    return {rule.id: rule for rule in found}
