"""What the parts of the writer share: the analyses, the names in use, and what could not be translated."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from webcl._porting.translate.code import Code, call
from webcl._porting.translate.effects import Effects
from webcl._porting.translate.flow import Flow
from webcl._porting.translate.inference import Inference
from webcl._porting.translate.literals import write_string
from webcl._porting.translate.scopes import Scopes
from webcl._porting.translate.sources import Program
from webcl._porting.translate.tree import Function, Node, Place
from webcl._porting.translate.values import Site
from webcl.js._window import python_name


class Context:
    def __init__(self, program: Program, folder: Path) -> None:
        """`folder` is where the port will be."""
        self.program, self._folder = program, folder.resolve()
        self.is_page = program.page is not None
        self.scopes = Scopes(program.top, page=self.is_page)
        self.flow = Flow(self.scopes.functions)
        identifiers = program.page.identifiers if program.page else set()
        self.inference = Inference(
            self.scopes, page=self.is_page, identifiers=identifiers, complete=not program.skipped
        )
        self.types, self.calls, self.hosts = self.inference.types, self.inference.calls, self.inference.hosts
        self.effects = Effects(self.scopes, self.inference)
        self.function = program.top
        #: The lines that must come before the present statement: the functions in it, and marks.
        self.prelude: list[str] = []
        #: The `for` loops being written as a `range`.
        self.ranges: list[Node] = []
        #: How many `try` blocks the present statement is in.
        self.tries = 0
        self.problems: list[tuple[Place, str]] = list(program.skipped)
        #: The host's globals that the port uses, and its other imports.
        self.globals: set[str] = set()
        self.imports: set[str] = set()
        #: Tables of numbers, each of which stands in the text as this mark and its index until the text is laid out.
        self.tables: list[list[str]] = []
        self.table_mark = f"table_{secrets.token_hex(4)}_"
        self._temporaries: list[str] = []
        self._redefined = {
            each.name
            for function in self.scopes.functions
            for each in function.variables
            if not each.is_hosts
        }

    def helper(self, name: str, *arguments: Code | str) -> Code:
        self.imports.add("from webcl import js")
        return call(f"js.{name}", *arguments)

    def builtin(self, name: str) -> str:
        """One of JavaScript's globals, for a use that the original does not spell."""
        if name in self._redefined:
            self.imports.add("from webcl import js")
            return f"js.{name}"
        self.globals.add(name)
        return name

    def library(self, name: str, alias: str = "") -> str:
        """Imports `WebCL` or `clu`, by default under a name that none of the program's variables hides."""
        variables = (each for function in self.scopes.functions for each in function.variables)
        is_hidden = any(each.python == name and each.kind != "global" for each in variables)
        alias = alias or (self.fresh(f"the_{name}") if is_hidden else name)
        self.imports.add(f"from webcl import {name}" + f" as {alias}" * (alias != name))
        return alias

    def path(self, path: Path) -> str:
        self.imports.add("from pathlib import Path")
        relative = Path(os.path.relpath(path, self._folder)).as_posix()
        return "Path(__file__).resolve().parent" + ("" if relative == "." else f" / {write_string(relative)}")

    def fresh(self, wish: str) -> str:
        """A name that is free until the present statement ends."""
        wish = (
            re.sub("^on(?=[a-z]+$)", "on_", wish) if self.is_page else wish
        )  # A global `onload` is the window's.
        name = stem = python_name(re.sub(r"\W|^(?=\d)", "_", wish, flags=re.ASCII) or "function")
        number = 1
        while name in self.scopes.names or name in self._temporaries or self.hosts.provided(name):
            number += 1
            name = f"{stem}_{number}"
        self._temporaries.append(name)
        return name

    @contextmanager
    def statement(self) -> Iterator[list[str]]:
        """Gives the prelude."""
        outer, count = self.prelude, len(self._temporaries)
        self.prelude = []
        yield self.prelude
        self.prelude = outer
        del self._temporaries[count:]

    def mark(self, node: Node, what: str) -> None:
        """Notes something that raises by itself when it is reached."""
        if (node.place, what) not in self.problems:
            self.problems.append((node.place, what))
        self.prelude.append(f"# NOT TRANSLATED: {self.described(node.place, what)}")

    def described(self, place: Place, what: str) -> str:
        """For the port itself, which names files without their folders."""
        return "".join(
            c if c.isprintable() else "?" for c in f"{what} ({Path(place.file).name}:{place.line})"
        )

    def refuse(self, node: Node, what: str) -> Code:
        self.mark(node, what)
        return self.helper("untranslated", write_string(self.described(node.place, what)))

    def has_this(self, function: Function) -> bool:
        """Whether it is written as a `Function`, with `this` first."""
        return function.uses_this or self.calls.of(function).is_object

    def is_plain_list(self, site: Site) -> bool:
        return site.kind == "list" or (site.kind == "array" and site not in self.inference.heap.handled)
