"""For drivers that copy the code after a conditional barrier once for each edge that leads on from it.

Take `if (uniform) { barrier(); if (mine) a[i] = 0; }`. An optimiser sends both ways of the inner branch straight
to the end of the outer one. They then lead to different copies, so the inner branch seems to decide which
barrier comes next, and the first work-item chooses for the whole group. Every guard is such a branch.

This pass makes the ways meet first, at a store to a volatile variable, which an optimiser must leave in place.
It takes a loop for a barrier too, because in a kernel that has one the driver may add more to any loop.
"""

from collections.abc import Callable

from webcl._language import tree
from webcl._language.ctype import INT
from webcl._language.passes.nodes import ZERO, assign, changed, read
from webcl._language.passes.rewriting import Pass, Rewriter, Rule
from webcl._language.tree import (
    Call,
    Expression,
    Goto,
    If,
    Jump,
    Landing,
    Loop,
    Return,
    Statement,
    Unit,
    is_barrier,
    walk,
)

_BRANCHES = (If, Loop, tree.Switch, tree.Logical, tree.Conditional, Call)


class BarrierPass(Pass):
    """Rewrites the kernels that have a barrier, and the functions that they use."""

    def run(self) -> Unit:
        self.waiting = tree.functions_holding(self.unit, is_barrier)
        if not self.waiting:
            return self.unit
        self._looping = tree.functions_holding(self.unit, lambda node: type(node) is Loop)
        kernels = (name for name in self.waiting if self.unit.functions[name].kernel)
        self._affected = {name for kernel in kernels for name in tree.functions_used_by(self.unit, kernel)}
        return super().run()

    def rewrite_function(self) -> list[Statement]:
        return self.rewrite_affected() if self.function.name in self._affected else self.function.body

    def rewrite_affected(self) -> list[Statement]:
        raise NotImplementedError

    def waits(self, node: Statement) -> bool:
        return is_barrier(node) or (type(node) is Call and node.name in self.waiting)

    def may_wait(self, node: Statement) -> bool:
        return self.waits(node) or type(node) is Loop or (type(node) is Call and node.name in self._looping)

    def fence(self) -> Expression:
        return assign(self.temporary(INT, "join", volatile=True), ZERO)


class JoinBranches(BarrierPass):
    def rewrite_affected(self) -> list[Statement]:
        function = self.function
        self._result: tree.Variable | None = None
        # A function with a barrier may be called from one arm of `?:` or `&&`.
        body = self._block(function.body, "return", not function.kernel and function.name in self.waiting)
        return [*body, Return(read(self._result))] if self._result else body

    def _block(self, statements: list[Statement], ending: str, conditional: bool = True) -> list[Statement]:
        """`ending` is the jump, if any, that comes to the same as running off the end of the block."""
        body: list[Statement] = []
        for node in statements:
            if isinstance(node, Jump | Return | tree.Label) and self.function.name in self.waiting:
                body += self._fenced(node, body[-1:])
            else:
                body.append(self._statement(node, ending if node is statements[-1] else ""))
        for cut in dict.fromkeys([_last(body, self.may_wait), _last(body, self.waits)]):
            if cut is not None and _can_branch(body[cut:]) and (conditional or _can_return(body[: cut + 1])):
                landing = Landing()
                body[cut + 1 :] = [*self._led_to(landing, body[cut + 1 :], ending), landing, self.fence()]
        return body

    def _statement(self, node: Statement, ending: str) -> Statement:
        match node:
            case If():
                branches = [(test, self._block(body, ending)) for test, body in node.branches]
                return If(branches, self._block(node.otherwise, ending))
            case Loop():
                return changed(node, body=self._block(node.body, "continue"))
            case tree.Switch():
                return changed(node, body=self._block(node.body, ""))
        return node

    def _fenced(self, node: Jump | Return | tree.Label, before: list[Statement]) -> list[Statement]:
        """Have the ways through what comes just before a jump, or a label, meet first."""
        steps: list[Expression] = []
        if not _can_branch([*before, node]):
            return [node]
        if isinstance(node, Return) and node.value:
            node = Return(self.pin(node.value, steps))
        return [*steps, self.fence(), node]

    def _led_to(self, landing: Landing, statements: list[Statement], ending: str) -> list[Statement]:
        """Send to `landing` the jumps that would pass it by to get to the same place."""

        def from_return(node: Return) -> list[Statement]:
            if node.value is None:
                return [Goto(landing)]
            self._result = self._result or self.temporary(node.value.type, "result")
            return [assign(self._result, node.value), Goto(landing)]

        rules: dict[str, dict[type, Rule]] = {
            "return": {Return: from_return},
            "continue": {
                Jump: lambda node: Goto(landing) if node.keyword == ending else node,
                Loop: lambda node: node,
            },
        }
        return Rewriter(rules[ending]).rewrite_all(statements) if ending else statements


def _last(statements: list[Statement], test: Callable[[Statement], bool]) -> int | None:
    """The position of the last statement that holds such a node."""
    return next(
        (at for at in reversed(range(len(statements))) if any(map(test, walk([statements[at]])))), None
    )


def _can_branch(statements: list[Statement]) -> bool:
    return any(isinstance(node, _BRANCHES) for node in walk(statements))


def _can_return(statements: list[Statement]) -> bool:
    return any(isinstance(node, Return) for node in walk(statements))
