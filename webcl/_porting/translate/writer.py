"""Writes the port's file: its imports, the page, the statements, and the list of what was not translated."""

import re
import subprocess
import sys
import textwrap

from webcl._porting.translate import literals
from webcl._porting.translate.comments import split_heading
from webcl._porting.translate.context import Context
from webcl._porting.translate.statements import Statements
from webcl._porting.translate.tree import PortError
from webcl.js import _window

_WIDTH = 110
#: About as deep as V8 lets calls go.
_RECURSION = 11_000
_NEEDS_LOOP = {"setTimeout", "setInterval", "setImmediate", "nextTick", "readFile", "exitCode"}


def write(context: Context) -> str:
    statements, top = Statements(context), context.program.top
    body = statements.block(top.body)
    heading, body = ([], body) if context.is_page else split_heading(body)
    body = statements.functions.starts(top) + body
    names = {node.text for node in top.node.walk(functions=True)}
    if context.is_page or names & _NEEDS_LOOP or any("js.queued(" in line for line in body):
        body += ["", context.helper("run").text]
    setting = _setting(context)
    title = literals.escaped(f"Translated from {context.program.file.name} by `webcl port`.")
    lines = [f'"""{title}"""', "", *heading, *_imports(context), "", *setting, "", *body]
    if context.problems:
        lines += [
            "",
            "# Not translated:",
            *(f"#   {context.described(*problem)}" for problem in sorted(context.problems)),
        ]
    text = _formatted("\n".join(lines) + "\n", context)
    return re.sub(
        rf"^( *){context.table_mark}(\d+),$",
        lambda found: _table(context.tables[int(found[2])], found[1]),
        text,
        flags=re.MULTILINE,
    )


def _table(rows: list[str], indent: str) -> str:
    """Numbers in their original rows. The formatter would give each a line of its own."""
    width = max(_WIDTH - len(indent), 40)
    lines = (
        line
        for row in rows
        for line in ([row] if "#" in row else textwrap.wrap(row, width, break_on_hyphens=False))
    )
    return "\n".join(indent + line for line in lines)


def _setting(context: Context) -> list[str]:
    """What the host would have set up before the program's first line."""
    program, lines = context.program, []
    if context.effects.has_recursion():
        context.imports.add("import sys")
        lines.append(f"sys.setrecursionlimit({_RECURSION:_})")
    if program.page:
        root = [context.path(program.root)] * (program.root != program.file.parent)
        name = context.fresh("PAGE")
        context.imports.add("from webcl.js import document")
        arguments = ", ".join([name, context.path(program.file.parent), *root])
        lines += [
            "",
            f"{name} = {literals.write_lines(program.page.markup)}",
            "",
            f"document.load({arguments})",
        ]
    aliases = [
        _window.python_name(name)
        for name in sorted(context.globals)
        if context.hosts.provided(name) == "window"
    ]
    is_this = any(
        context.calls.of(each).this.value.may(context.hosts.window) for each in context.scopes.functions
    )
    if program.page or aliases or is_this:
        window = context.helper("Window", "globals()", *["page=False"] * (not program.page))
        lines.append("".join(f"{alias} = " for alias in aliases) + window.text)
    for name in sorted(program.page.identifiers if program.page else ()):
        variable = context.scopes.globals.get(name)
        if (
            variable
            and variable.kind == "global"
            and variable.references
            and not context.hosts.provided(name)
        ) and not variable.writes:
            lines.append(f"{variable.python} = document.getElementById({literals.write_string(name)})")
    return lines


def _imports(context: Context) -> list[str]:
    modules: dict[str, set[str]] = {}
    for line in context.imports:
        if found := re.fullmatch(r"from (\S+) import (.*)", line):
            modules.setdefault(found[1], set()).add(found[2])
    for name in context.globals:
        original = "WebCL" if name == "webcl" else _window.ALIASES.get(name, name)
        module = {"js": "webcl.js", "webcl": "webcl"}.get(context.hosts.provided(name) or "")
        if module:
            modules.setdefault(module, set()).add(name if original == name else f"{original} as {name}")
    lines = [f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(modules.items())]
    standard = [
        *(line for line in context.imports if line.startswith("import ")),
        *(line for line in lines if "webcl" not in line),
    ]
    return [*standard, "", *(line for line in lines if "webcl" in line)]


def _formatted(text: str, context: Context) -> str:
    try:
        compile(text, "port", "exec", dont_inherit=True)
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise PortError(
            f"{context.program.file}: Python cannot take the port ({getattr(error, 'msg', 'it is too deep')}); "
            "it allows 20 loops and `try` blocks inside each other, 100 levels of indentation and 200 of brackets"
        ) from error
    command = [
        sys.executable,
        "-m",
        "ruff",
        "format",
        "--isolated",
        "--no-cache",
        f"--line-length={_WIDTH}",
        "--target-version=py311",
        "-",
    ]
    result = subprocess.run(command, input=text.encode(), capture_output=True)
    if result.returncode:
        raise PortError(f"ruff could not lay out the port: {result.stderr.decode(errors='replace').strip()}")
    return result.stdout.decode()
