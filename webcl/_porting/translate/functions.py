"""Writes functions: their parameters, and the variables that must be there when they start."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from webcl._porting.translate.code import Code, Level, indented
from webcl._porting.translate.context import Context
from webcl._porting.translate.tree import Function, Node, Variable, completes, is_boxed


class Functions:
    def __init__(
        self, context: Context, block: Callable[[Node], list[str]], expression: Callable[[Node], Code]
    ) -> None:
        self._context, self._block, self._expression = context, block, expression

    @contextmanager
    def _inside(self, function: Function) -> Iterator[None]:
        context = self._context
        outer = context.function, context.ranges, context.tries
        context.function, context.ranges, context.tries = function, [], 0
        yield
        context.function, context.ranges, context.tries = outer

    def is_provided(self, variable: Variable) -> bool:
        context = self._context
        return context.scopes.globals.get(variable.name) is variable and bool(
            context.hosts.provided(variable.name)
        )

    def needs_start(self, variable: Variable) -> bool:
        """Whether it must be set to `undefined` first: to be read, or for `nonlocal` to find it."""
        if variable.kind != "var" or self.is_provided(variable):
            return False
        return variable.unset or (
            variable.captured
            and variable.owner.parent is not None
            and not any(write.kind == "declare" for write in variable.writes)
            and not variable.definitions
        )

    def starts(self, function: Function) -> list[str]:
        names = [
            each.python
            for each in function.variables
            if self.needs_start(each) and each not in self._context.flow.first
        ]
        return ["".join(f"{name} = " for name in names) + self._context.builtin("undefined")] if names else []

    def can_take_name(self, value: Node, variable: Variable) -> bool:
        return (
            value.kind == "function"
            and not is_boxed(variable)
            and not (value.value.own_name and value.value.own_name.references)
        )

    def _kept(self, function: Function) -> list[Variable]:
        """The variables of a loop's turn that the function must keep, since the next turn reuses their names."""
        return [
            each
            for each in function.free
            if each.in_loop and each.owner is function.parent and each.kind != "function"
        ]

    def _parameters(self, function: Function) -> list[str]:
        context, usage = self._context, self._context.calls.of(function)
        names = [each.python for each in function.parameters]
        # A Function is given just the arguments that it has parameters for.
        fitted = context.has_this(function)
        if function.arguments:
            names = [f"*{function.arguments.python}"]
        else:
            if not fitted and usage.fewest < len(names):
                names[usage.fewest :] = [
                    f"{name}={context.builtin('undefined')}" for name in names[usage.fewest :]
                ]
            if function.rest or (usage.surplus and not fitted):
                names.append(f"*{function.rest.python if function.rest else context.fresh('_')}")
        if kept := [f"{each.python}={each.python}" for each in self._kept(function)]:
            names += kept if names and names[-1].startswith("*") else ["*", *kept]
        return ["this"] * fitted + names

    def _prologue(self, function: Function) -> list[str]:
        context, lines = self._context, []
        kept = self._kept(function)
        assigned = [each for each in function.assigns if not is_boxed(each)]
        if any(each.in_loop for each in assigned) or any(map(_changes_in_its_turn, kept)):
            lines.append(
                context.refuse(
                    function.node, "a function that shares a changing `let` variable with its loop"
                ).text
            )
        for keyword, is_global in (("global", True), ("nonlocal", False)):
            if names := [
                each.python
                for each in assigned
                if (each.owner.parent is None) == is_global and not each.in_loop
            ]:
                lines += [f"{keyword} {', '.join(names[at : at + 6])}" for at in range(0, len(names), 6)]
        if function.strict and function.uses_this and context.calls.of(function).this.value.may("undefined"):
            lines += ['if this is globals().get("__window__"):', f"    this = {context.builtin('undefined')}"]
        if every := function.arguments:
            lines.append(f"{every.python} = {context.builtin('Array')}.from_({every.python})")
            lines += [
                f"{each.python} = {every.python}[{number}]" for number, each in enumerate(function.parameters)
            ]
            if _aliases(function):
                lines.append(
                    context.refuse(function.node, "a change to a parameter that `arguments` would show").text
                )
        if rest := function.rest:
            source = f"{every.python}[{len(function.parameters)}:]" if every else rest.python
            lines.append(f"{rest.python} = {context.builtin('Array')}.from_({source})")
        return lines + self.starts(function)

    def definition(self, node: Node, name: str) -> list[str]:
        context, function = self._context, node.value
        decorators = [f"@{context.builtin('Function')}"] if context.has_this(function) else []
        if function.module:
            context.imports.add("from functools import cache")
            decorators = ["@cache"]
        head = f"def {name}({', '.join(self._parameters(function))}):"
        with self._inside(function):
            lines = self._prologue(function) + self._block(function.body)
        if completes(function.body) and context.calls.of(function).result_is_used:
            lines.append(f"return {context.builtin('undefined')}")
        return [*node.comments, *decorators, head, *indented(lines)]

    def expression(self, node: Node, wish: str) -> Code:
        """A lambda, or the name of a function that is defined ahead of the statement."""
        context, function = self._context, node.value
        if self._fits_lambda(function):
            parameters = ", ".join(self._parameters(function))
            with self._inside(function), context.statement() as prelude:
                body = self._expression(function.body.kids[0].kids[0])
            if not prelude and ":=" not in body.text and "\n" not in body.text:
                return Code(f"lambda {parameters}: {body}" if parameters else f"lambda: {body}", Level.LAMBDA)
        name = function.own_name.python if function.own_name else context.fresh(wish)
        lines = self.definition(node, name)
        context.prelude += lines
        return Code(name)

    def _fits_lambda(self, function: Function) -> bool:
        statements = function.body.kids
        if (
            [each.kind for each in statements] != ["return"]
            or statements[0].comments
            or statements[0].trailing
        ):
            return False
        special = (
            function.own_name
            or function.arguments
            or function.rest
            or function.node.comments
            or self._context.has_this(function)
        )
        return not special and not any(
            each.kind in ("function", "assign", "update") for each in statements[0].walk()
        )


def _changes_in_its_turn(variable: Variable) -> bool:
    """Whether the body of a loop assigns the loop's own variable."""
    loop = variable.block
    if loop is None or loop.kind not in ("for", "each"):
        return False
    return any(node in variable.writes for node in loop.kids[-1].walk())


def _aliases(function: Function) -> bool:
    """Outside strict mode, a parameter and its element of `arguments` are one variable."""
    if function.strict or not function.parameters:
        return False
    nodes = list(function.body.walk())
    uses = sum(node.variable is function.arguments for node in nodes)
    uses -= sum(
        node.text == "length" and node.kind == "member" and node.kids[0].variable is function.arguments
        for node in nodes
    )
    stores = any(
        node.kind in ("assign", "update")
        and node.kids[0].kind == "index"
        and node.kids[0].kids[0].variable is function.arguments
        for node in nodes
    )
    return stores or (uses > 0 and any(each.writes for each in function.parameters))
