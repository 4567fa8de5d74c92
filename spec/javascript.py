"""The table that drives the JavaScript client, and tells the Python side which members it may call."""

import json
from collections import defaultdict
from typing import Any

import spec

_DESTINATIONS = ("hostPtr", "dstCanvas")
#: JavaScript is never given this extension. The dialects had some of its constants.
_NATIVE = "WEBCL_native"


def method(overloads: list[spec.Overload]) -> dict[str, Any]:
    """Return what the client must know to pass a method's arguments and result.

    `required` is the fewest arguments it takes. `memory` says how it uses the caller's. `fills` is the first
    position at which it takes memory to read into, and `count` that of the number of bytes it writes.
    One that takes a `callback` has no use for an array's bytes: in the dialects that is the callback's user data.
    """
    row: dict[str, Any] = {"required": min(sum(not p.optional for p in o.parameters) for o in overloads)}
    if all(overload.returns == "void" for overload in overloads):
        row["void"] = True
    names = [(index, p.name) for overload in overloads for index, p in enumerate(overload.parameters)]
    if any(p.type == "WebCLCallback" for overload in overloads for p in overload.parameters):
        row["callback"] = True
    counts = [index for index, name in names if name == "numBytes"]
    if overloads[0].name.startswith("enqueueRead"):
        row["memory"] = "read"
        row["fills"] = min(index for index, name in names if name in _DESTINATIONS)
    elif overloads[0].name.startswith("enqueueWrite"):
        row["memory"] = "write"
        if counts:
            row["count"] = counts[0]
    return row


def standard() -> dict[str, Any]:
    """Return the constants and interfaces of WebCL 1.0 and the registry's extensions."""
    methods: dict[str, dict[str, list[spec.Overload]]] = defaultdict(lambda: defaultdict(list))
    for overload in spec.overloads():
        if overload.section != _NATIVE:
            methods[overload.interface][overload.name].append(overload)
    groups = [group for group in spec.load("constants") if group["source"] != _NATIVE]
    return {
        "constants": {name: spec.constants()[name] for group in groups for name in group["constants"]},
        "interfaces": {
            row["name"]: {
                "inherits": row.get("inherits"),
                "constructible": row.get("constructor", False),
                "methods": {name: method(overloads) for name, overloads in methods[row["name"]].items()},
                "attributes": [],
            }
            for row in spec.load("interfaces")
        },
    }


def dialect_constants() -> dict[str, int]:
    """Return the constants that the older dialects add."""
    native = [group["constants"] for group in spec.load("constants") if group["source"] == _NATIVE]
    groups = (*native, spec.load("dialects")["constants"])
    return {name: int(value, 0) for group in groups for name, value in group.items()}


def render() -> str:
    """Return the file's text."""
    notice = "Generated from spec/ by `python -m spec.generate`. Do not edit."
    return (
        json.dumps(
            {"notice": notice, "standard": standard(), "olderConstants": dialect_constants()}, indent=1
        )
        + "\n"
    )
