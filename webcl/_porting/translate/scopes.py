"""Finds the variable that each name refers to, and gives each variable a name that means the same in Python."""

from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager

from webcl._porting.translate.tree import Function, Node, Variable, variable_of
from webcl.js._window import python_name


class Scopes:
    def __init__(self, top: Function, *, page: bool) -> None:
        self.top = top
        self.functions: list[Function] = []
        self.globals: dict[str, Variable] = {}
        self._page = page
        # In Node, what a script declares is not global.
        self._visible = ChainMap(self.globals) if page else ChainMap({}, self.globals)
        self._function = top
        self._loops = 0
        self._enter(top)
        self.names = {variable.name for function in self.functions for variable in function.variables}
        #: The names of the properties that the program sets.
        self.properties = {
            node.kids[0].text
            for node in top.node.walk(functions=True)
            if node.kind == "pair" or (node.kind == "assign" and node.kids[0].kind == "member")
        }
        for function in self.functions:
            self._name(function)

    def global_variable(self, name: str) -> Variable:
        if name not in self.globals:
            self.globals[name] = Variable(name, "global", self.top, python=python_name(name))
            self.top.variables.append(self.globals[name])
        return self.globals[name]

    def _declare(self, name: str, kind: str, block: Node | None = None) -> Variable:
        scope = self.globals if kind == "module" else self._visible.maps[0]
        if name not in scope:
            scope[name] = Variable(
                name, kind, self._function, block, in_loop=bool(block is not None and self._loops)
            )
            self._function.variables.append(scope[name])
        return scope[name]

    @contextmanager
    def _scope(self) -> Iterator[None]:
        outer, self._visible = self._visible, self._visible.new_child()
        yield
        self._visible = outer

    def _enter(self, function: Function) -> None:
        self.functions.append(function)
        for name in function.node.kids[0].walk():
            if name.kind == "name":
                self._visible.maps[0].pop(
                    name.text, None
                )  # Of two parameters with one name, the later counts.
                name.variable = self._declare(name.text, "parameter")
        last = function.node.kids[0].kids[-1:]
        function.rest = last[0].kids[0].variable if last and last[0].kind == "spread" else None
        scripts = function.body.kids if function is self.top else [function.body]
        direct = {statement for script in scripts for statement in script.kids}
        for node in function.body.walk():
            keyword = node.value if node.kind == "each" else node.text
            if node.kind == "define":
                kind = "module" if node.kids[1].value.module else "function" if node in direct else "var"
                self._declare(node.kids[0].text, kind).definitions.append(node)
            elif node.kind in ("declare", "each") and (
                keyword == "var" or (node.kind == "declare" and node in direct)
            ):
                self._declare(node.kids[0].text, keyword)
        for script in scripts:
            function.strict = bool(script.value) if function is self.top else function.strict
            self._all(script.kids)

    def _all(self, nodes: list[Node]) -> None:
        for node in nodes:
            self._visit(node)

    def _declare_lexical(self, statements: list[Node], block: Node) -> None:
        for node in statements:
            if node.kind == "declare" and node.text != "var":
                self._declare(node.kids[0].text, node.text, block)

    def _visit(self, node: Node) -> None:
        kids = node.kids
        match node.kind:
            case "name":
                self._refer(node)
            case "this":
                self._this(node)
            case "function":
                self._nested(node, named=bool(node.text))
            case "define":
                self._refer(kids[0])
                self._nested(kids[1], named=False)
            case "assign" | "update" | "declare":
                self._unqualify(node)
                self._all(kids)
                if node.kind != "declare" or kids[1] or node.text != "var":
                    self._write(node)
            case "block" | "switch":
                with self._scope():
                    cases = (
                        [statement for case in kids[1:] for statement in case.kids[1].kids]
                        if node.kind == "switch"
                        else kids
                    )
                    self._declare_lexical(cases, node)
                    self._all(kids)
            case "case":
                self._all([kids[0], *kids[1].kids])
            case "for" | "each" | "do":
                self._loop(node)
            case "try":
                self._visit(kids[0])
                with self._scope():
                    if kids[1]:
                        kids[1].variable = self._declare(kids[1].text, "let", node)
                        kids[1].variable.writes.append(kids[1])
                    self._visit(kids[2])
                self._visit(kids[3])
            case _:
                self._all(kids)

    def _unqualify(self, assignment: Node) -> None:
        """Takes `window.x = 1` as `x = 1`, so that a reader and a linter see where `x` comes from."""
        target = assignment.kids[0]
        if not self._page or assignment.text or target.kind != "member" or not target.text.isidentifier():
            return
        holder = target.kids[0]
        is_global = all(self._visible.get(name) is self.globals.get(name) for name in ("window", target.text))
        if (
            (holder.kind, holder.text) == ("name", "window")
            and is_global
            and not target.text.startswith("on")
        ):
            target.kind, target.kids = "name", []

    def _loop(self, node: Node) -> None:
        first, *rest = node.kids
        self._loops += 1
        with self._scope():
            if node.kind == "for":
                self._declare_lexical(first.kids, node)
            elif node.value in ("let", "const"):
                self._declare(first.text, node.value, node)
            self._all([*first.kids, *rest] if node.kind == "for" else node.kids)
            if node.kind == "each":
                self._write(node)
        self._loops -= 1

    def _nested(self, node: Node, *, named: bool) -> None:
        function: Function = node.value
        function.parent = self._function
        function.strict |= self._function.strict and not function.module
        outer = self._function, self._loops, self._visible
        self._visible = (
            ChainMap(self.globals) if function.is_global or function.module else self._visible
        ).new_child()
        if named:
            function.own_name = self._declare(node.text, "function", node)
        self._function, self._loops, self._visible = function, 0, self._visible.new_child()
        self._enter(function)
        self._function, self._loops, self._visible = outer

    def _ordinary(self) -> Function:
        """The function whose `this` and `arguments` are in sight."""
        function = self._function
        while function.arrow and function.parent:
            function = function.parent
        return function

    def _this(self, node: Node) -> None:
        function = self._ordinary()
        if function is self.top or function.module:
            node.kind, node.text = "name", "window" if self._page else "exports"
            self._refer(node)
        else:
            function.uses_this, node.value = True, function

    def _refer(self, node: Node) -> None:
        variable = self._visible.get(node.text)
        if node.text == "arguments" and (ordinary := self._ordinary()) is not self.top and not variable:
            if ordinary.arguments is None:
                ordinary.arguments = Variable("arguments", "parameter", ordinary)
                ordinary.variables.append(ordinary.arguments)
            variable = ordinary.arguments
        node.variable = variable = variable or self.global_variable(node.text)
        variable.references.append((node, self._function))
        function = self._function
        while function is not variable.owner and function.parent:
            function.free[variable] = None
            function = function.parent

    def _write(self, node: Node) -> None:
        if node.kids[0].kind != "name":
            return
        variable = variable_of(node.kids[0])
        if variable.kind == "const" and node.kind in ("assign", "update"):
            node.refuse(f"an assignment to the constant {variable.name}")
            return
        variable.writes.append(node)
        if variable.owner is not self._function:
            self._function.assigns[variable] = None

    def _name(self, function: Function) -> None:
        """Python has no scope smaller than a function, so a block's variable may have to change its name."""
        taken = {variable.python for variable in function.free}
        confined: dict[str, list[Variable]] = {}
        for variable in sorted(
            function.variables, key=lambda each: (each.block is not None, each.kind != "global")
        ):
            name = stem = python_name(variable.name)
            number = 1
            while (
                name in taken
                or (name != variable.name and name in self.names)
                or any(_interfere(variable, other) for other in confined.get(name, ()))
            ):
                number += 1
                name = f"{stem}_{number}"
            variable.python = name
            if variable.block is None:
                taken.add(name)
            else:
                confined.setdefault(name, []).append(variable)
        self.names |= {variable.python for variable in function.variables}


def _interfere(a: Variable, b: Variable) -> bool:
    assert a.block is not None and b.block is not None
    return a.captured or b.captured or a.block in b.block.walk() or b.block in a.block.walk()
