"""The names that JavaScript may use: those of WebCL 1.0 and, unless it is strict, those of the older dialects."""

import inspect
import json
from pathlib import Path
from typing import Any, TypeAlias

import webcl
from webcl._dialects.table import FORMS

SCRIPTS = Path(__file__).with_name("js")

Table: TypeAlias = dict[str, Any]


def load(*, strict: bool, has_webgl: bool = False) -> Table:
    """The constants and interfaces, as spec/javascript.py describes them.

    `groups` are the dialects' tables of constants, by their path from the global object. A method's `gl` says what
    it does with the GL objects behind its memory objects, and `part` which arguments name a part of a texture.
    """
    tables = json.loads((SCRIPTS / "table.json").read_text(encoding="utf-8"))
    table: Table = tables["standard"] | {"strict": strict, "groups": {}}
    # Plain OpenCL would let a program out of its buffers.
    table["withheld"] = ["WEBCL_native"] if has_webgl else ["WEBCL_native", "KHR_gl_sharing"]
    for name, use in (("enqueueAcquireGLObjects", "read"), ("enqueueReleaseGLObjects", "check")):
        table["interfaces"]["WebCLCommandQueue"]["methods"][name]["gl"] = use
    if not strict:
        _add_dialects(table, tables["olderConstants"])
    for name, method in table["interfaces"]["WebCLContext"]["methods"].items():
        if name.startswith("createFromGLTexture"):
            method["part"] = [1, 2]
    return table


def _add_dialects(table: Table, constants: dict[str, int]) -> None:
    table["constants"] |= constants
    table["constants"] |= {f"CL_{name}": value for name, value in table["constants"].items()}
    table["interfaces"]["WebCLExtension"] = hidden_interface({"createContext": {"required": 0}})
    table["interfaces"]["WebCLCommandQueue"]["methods"] |= {
        "enqueueMapBuffer": {"required": 5, "memory": "map"},
        "enqueueUnmapMemObject": {"required": 2, "memory": "unmap", "void": True},
    }
    for path in (name for form in FORMS.rows for name in form.names):
        interface, _, name = path.rpartition(".")
        if interface and interface not in table["interfaces"]:
            continue  # A dictionary, which travels with all its members.
        member = getattr(getattr(webcl, interface) if interface else webcl, name)
        if isinstance(member, property):
            table["interfaces"][interface]["attributes"].append(name)
        elif not inspect.isclass(member):
            table["interfaces"][interface]["methods"][name] = {"required": 0}
        elif name not in table["interfaces"]:
            table["groups"][path] = _constants_of(member)


def _constants_of(group: type) -> dict[str, int]:
    return {name: int(getattr(group, name)) for name in dir(group) if name.isupper()}


def hidden_interface(methods: dict[str, dict[str, int]]) -> dict[str, object]:
    """An interface that is not the specification's, and so has no global name."""
    return {"hidden": True, "inherits": None, "constructible": False, "methods": methods, "attributes": []}


def members(table: Table, interface: str | None) -> tuple[dict[str, Any], set[str]]:
    """The methods and attributes of an interface, with those that it inherits."""
    if interface is None:
        return {}, set()
    row = table["interfaces"][interface]
    methods, attributes = members(table, row["inherits"])
    return methods | row["methods"], attributes | set(row["attributes"])
