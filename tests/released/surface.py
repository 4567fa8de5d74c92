"""The public surface as data. `python -m tests.released.surface > tests/released/COMMIT.json` freezes a release.

Each public name has a row: a constant's value, a callable's parameters, or None for anything else.
"""

import argparse
import importlib
import inspect
import json
import re
from pathlib import Path
from unittest import mock

import numpy as np

import webcl
from webcl._cli import main

MODULES = (
    "webcl",
    "webcl.strict",
    "webcl.constants",
    "webcl.clu",
    "webcl.ports.cljs",
    "webcl.ports.nooocl",
    "webcl.ports.nooocl.ref",
    "webcl.ports.rivertrail",
)
#: How a row writes each kind of parameter. One with a default ends with "=".
MARKS = {
    inspect.Parameter.POSITIONAL_ONLY: "/",
    inspect.Parameter.POSITIONAL_OR_KEYWORD: "",
    inspect.Parameter.VAR_POSITIONAL: "*",
    inspect.Parameter.KEYWORD_ONLY: ":",
    inspect.Parameter.VAR_KEYWORD: "**",
}


def is_ours(thing):
    return (thing if inspect.isclass(thing) else type(thing)).__module__.startswith("webcl")


def row_of(thing):
    if isinstance(thing, int | float):
        return thing
    if inspect.isclass(thing) or not (inspect.isfunction(thing) or inspect.ismethod(thing)):
        return None
    parameters = inspect.signature(thing).parameters.values()
    return " ".join(f"{MARKS[p.kind]}{p.name}{'' if p.default is p.empty else '='}" for p in parameters)


def members_of(thing):
    """The public names of one of our classes or objects, without those that it has from NumPy or Python."""
    kind = thing if inspect.isclass(thing) else type(thing)
    ours = {name for base in kind.__mro__ if is_ours(base) for name in vars(base)}
    names = {name for name in ours if not name.startswith("_")}
    constructor = "__new__" if issubclass(kind, np.ndarray) else "__init__"
    made_by_library = kind.__name__.startswith("WebCL") and hasattr(kind, "getInfo")
    if inspect.isclass(thing) and constructor in ours and not made_by_library:
        names.add(constructor)
    return sorted(names)


def rows_of(path, thing, depth=2):
    yield path, row_of(thing)
    if depth and is_ours(thing) and not isinstance(thing, int):
        for name in members_of(thing):
            varies = isinstance(inspect.getattr_static(thing, name), property)
            yield from rows_of(f"{path}.{name}", None if varies else getattr(thing, name), depth - 1)


def command_line():
    """Each subcommand of `webcl`, and each of its flags."""
    with mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True) as parse:
        main([])
    [commands] = parse.call_args.args[0]._subparsers._group_actions
    for name, parser in commands.choices.items():
        yield f"webcl {name}"
        yield from (f"webcl {name} {flag}" for action in parser._actions for flag in action.option_strings)


def variables():
    """The environment variables that the package reads."""
    text = "".join(path.read_text(encoding="utf-8") for path in Path(webcl.__file__).parent.rglob("*.py"))
    return sorted({f"${name}" for name in re.findall(r'environ\.get\("(WEBCL_[A-Z_]+)"', text)})


def surface():
    rows = dict.fromkeys([*command_line(), *variables()])
    for module in map(importlib.import_module, MODULES):
        extra = ["size", "type", "types"] if module is webcl else []
        for name in [*module.__all__, *extra]:
            rows.update(rows_of(f"{module.__name__}.{name}", getattr(module, name)))
    return rows


def by_owner(rows):
    """The rows grouped by what they are members of, which is how a file has them."""
    owners = {}
    for path, row in rows.items():
        owner, _, name = path.rpartition(".")
        owners.setdefault(owner, {})[name] = row
    return owners


if __name__ == "__main__":
    lines = (f"{json.dumps(owner)}: {json.dumps(rows)}" for owner, rows in by_owner(surface()).items())
    print("{\n" + ",\n".join(lines) + "\n}")
