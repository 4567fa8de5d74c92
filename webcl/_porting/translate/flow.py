"""Follows each function's statements in order, to learn what hoisting means for it.

It finds which variables may be read before they are set, which functions are needed before their declarations, and
which loops leave a counter that is read later. A call may run any function that has been mentioned before it.
"""

from collections.abc import Callable
from typing import NamedTuple

from webcl._porting.translate.tree import Function, Node, Variable, variable_of

_HARMLESS = ("Math", "console", "require", "parseInt", "parseFloat", "Date", "Array", "Object")


class _State(NamedTuple):
    #: The variables that are sure to be set, or None where control cannot be.
    assigned: frozenset[Variable] | None
    #: The loops whose counters may still hold their last values.
    ended: frozenset[Node]

    def join(self, other: "_State") -> "_State":
        if self.assigned is None or other.assigned is None:
            return other if self.assigned is None else self
        return _State(self.assigned & other.assigned, self.ended | other.ended)


def counter_of(loop: Node) -> Variable | None:
    """The variable on the left of a `for` loop's test."""
    test = loop.kids[1]
    return test.kids[0].variable if test.kind == "binary" else None


class Flow:
    def __init__(self, functions: list[Function]) -> None:
        #: The declarations of functions that must move to just before a statement.
        self.hoisted: dict[Node, list[Node]] = {}
        self.moved: set[Node] = set()
        self.counter_is_read: set[Node] = set()
        #: For each variable, the `var x;` that comes before any other use of it, if there is one.
        self.first: dict[Variable, Node] = {}
        #: The outer variables that each function may read before it has set them.
        self.exposed: dict[Function, set[Variable]] = {}
        for function in reversed(functions):
            self.exposed[function] = _Walk(self, function).exposed


class _Walk:
    def __init__(self, flow: Flow, function: Function) -> None:
        self.exposed: set[Variable] = set()
        self._flow, self._function = flow, function
        self._state = _State(
            frozenset(each for each in function.variables if each.kind != "var"), frozenset()
        )
        self._mentioned: set[Function] = set()
        #: What the functions mentioned so far may read, and what has been touched at all.
        self._pending: set[Variable] = set()
        self._touched: set[Variable] = set()
        #: For each declaration that is still to come, its block; and for each open block, its present statement.
        self._ahead: dict[Node, Node] = {}
        self._present: dict[Node, Node] = {}
        self._branches = 0
        self._visit(function.body)
        for (
            variable
        ) in function.variables:  # Even one that is never mentioned may be called, through `window`.
            self._mention_definitions(variable)
        self._run_mentioned()

    def _mention(self, function: Function) -> None:
        if function not in self._mentioned:
            self._mentioned.add(function)
            self._touched.update(function.free)
            for variable in function.free:
                if variable.owner is self._function:
                    self._mention_definitions(variable)
                    if variable.definitions or variable in self._flow.exposed[function]:
                        self._pending.add(variable)
                elif variable in self._flow.exposed[function]:
                    self.exposed.add(variable)

    def _mention_definitions(self, variable: Variable) -> None:
        for definition in variable.definitions:
            self._mention(definition.kids[1].value)

    def _run_mentioned(self) -> None:
        if self._state.assigned is not None:
            for variable in self._pending - self._state.assigned:
                variable.unset = True
        for definition in [each for each in self._ahead if each.kids[0].variable in self._pending]:
            self._hoist(definition)

    def _hoist(self, definition: Node) -> None:
        if (block := self._ahead.pop(definition, None)) is not None:
            self._flow.hoisted.setdefault(self._present[block], []).append(definition)
            self._flow.moved.add(definition)

    def _touch(self, variable: Variable) -> None:
        self._touched.add(variable)
        if variable.owner is self._function:
            self._mention_definitions(variable)
            for definition in variable.definitions:
                self._hoist(definition)

    def _read(self, variable: Variable) -> None:
        self._touch(variable)
        assigned, ended = self._state
        if assigned is not None and variable not in assigned:
            if variable.owner is self._function:
                variable.unset = True
            else:
                self.exposed.add(variable)
        self._flow.counter_is_read.update(loop for loop in ended if counter_of(loop) is variable)

    def _write(self, target: Node) -> None:
        if target.kind != "name":
            return
        self._touch(variable := variable_of(target))
        assigned, ended = self._state
        if assigned is not None:
            ended = frozenset(loop for loop in ended if counter_of(loop) is not variable)
            self._state = _State(assigned if variable in assigned else assigned | {variable}, ended)

    def _from(self, state: _State, *nodes: Node) -> _State:
        self._state = state
        self._branches += 1
        for node in nodes:
            self._visit(node)
        self._branches -= 1
        return self._state

    def _anywhere_in(self, *nodes: Node) -> _State:
        """The state at some point of `nodes`, which are about to run."""
        loops = (each for node in nodes for each in node.walk() if each.kind == "for" and counter_of(each))
        return _State(self._state.assigned, self._state.ended.union(loops))

    def _visit(self, node: Node) -> None:
        kids = node.kids
        special: Callable[[Node], None] | None = getattr(self, f"_on_{node.kind}", None)
        if special:
            special(node)
            return
        for kid in kids:
            self._visit(kid)
        if node.kind in ("return", "throw") or (node.kind in ("call", "new") and not _is_harmless(node)):
            self._run_mentioned()
        if node.kind in ("return", "throw", "break", "continue"):
            self._state = _State(None, frozenset())

    def _on_name(self, node: Node) -> None:
        self._read(variable_of(node))

    def _on_function(self, node: Node) -> None:
        self._mention(node.value)

    def _on_define(self, node: Node) -> None:
        self._ahead.pop(node, None)

    def _on_member(self, node: Node) -> None:
        self._visit(node.kids[0])
        if node.kids[0].is_global("window", "self", "top"):
            for variable in self._function.variables:
                if variable.name == node.text and self._function.parent is None:
                    self._read(variable)

    def _on_block(self, node: Node) -> None:
        for statement in node.kids:
            if statement.kind == "define":
                self._ahead[statement] = node
                assigned, ended = self._state
                self._state = _State(
                    None if assigned is None else assigned | {variable_of(statement.kids[0])}, ended
                )
        for statement in node.kids:
            self._present[node] = statement
            self._visit(statement)

    def _on_declare(self, node: Node) -> None:
        name, value = node.kids
        if value or node.text != "var":
            self._visit(value)
            self._write(name)
        elif not self._branches and name.variable not in self._touched:
            self._flow.first.setdefault(variable_of(name), node)

    def _on_assign(self, node: Node) -> None:
        target = node.kids[0]
        if node.text or target.kind != "name":
            self._visit(target)
        for value in node.kids[1:]:
            self._visit(value)
        self._write(target)

    _on_update = _on_assign

    def _on_if(self, node: Node) -> None:
        self._visit(node.kids[0])
        start = self._state
        self._state = self._from(start, node.kids[1]).join(self._from(start, *node.kids[2:]))

    _on_conditional = _on_logical = _on_if

    def _on_for(self, node: Node) -> None:
        first, test, update, body = node.kids
        self._visit(first)
        self._repeat(node, [test, body], [update])

    def _on_do(self, node: Node) -> None:
        self._repeat(node, node.kids[:1], node.kids[1:])

    def _on_each(self, node: Node) -> None:
        target, source, body = node.kids
        self._visit(source)
        self._repeat(node, [node.make("assign", "", target), body], [])

    def _repeat(self, loop: Node, first: list[Node], last: list[Node]) -> None:
        """`last` is also reached by `continue`."""
        after, inside = self._anywhere_in(loop), self._anywhere_in(*first, *last)
        self._from(inside, *first)
        self._from(inside, *last)
        self._state = after

    def _on_switch(self, node: Node) -> None:
        self._visit(node.kids[0])
        inside = self._anywhere_in(node)
        for case in node.kids[1:]:
            self._from(inside, case.kids[0])
            self._from(inside, case.kids[1])
        self._state = inside

    def _on_labeled(self, node: Node) -> None:
        after = self._anywhere_in(node)
        self._from(self._state, *node.kids)
        self._state = after

    def _on_try(self, node: Node) -> None:
        body, _, handler, finalizer = node.kids
        inside = self._anywhere_in(body, handler)
        after = self._from(self._state, body)
        if handler:
            after = after.join(self._from(inside, handler))
        if finalizer:
            after = after._replace(ended=after.ended | self._from(inside, finalizer).ended)
        self._state = after


def _is_harmless(call: Node) -> bool:
    """Whether a call is one of the host's, which runs none of the program's functions."""
    callee = call.kids[0].kids[0] if call.kids[0].kind == "member" else call.kids[0]
    return (
        callee.is_global(callee.text)
        and (callee.text in _HARMLESS or callee.text.endswith("Array"))
        and not any(kid.kind == "function" for kid in call.kids)
    )
