"""For drivers that copy the code after a conditional barrier once for each edge that leads on from it.

Take `if (uniform) { barrier(); if (mine) a[i] = 0; }`. An optimiser sends both ways of the inner branch straight
to the end of the outer one. They then lead to different copies, so the inner branch seems to decide which
barrier comes next, and the first work-item chooses for the whole group. Every guard is such a branch.

This pass makes the ways meet first, at a store to a volatile variable, which an optimiser must leave in place.
A jump that would pass that place by goes there instead, and is made afresh once the outer branch has ended.
The pass takes a loop for a barrier too, because in a kernel that has one the driver may add more to any loop.
"""

from collections.abc import Callable
from copy import copy
from itertools import pairwise

from webcl._language import tree
from webcl._language.ctype import INT
from webcl._language.passes.jumps import KINDS, Jumps, jumps_out_of, kind_of, replace_jumps
from webcl._language.passes.nodes import ZERO, assign, binary, changed, read
from webcl._language.passes.rewriting import Pass
from webcl._language.tree import (
    Call,
    Constant,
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
        self.affected = {name for kernel in kernels for name in tree.functions_used_by(self.unit, kernel)}
        return super().run()

    def rewrite_function(self) -> list[Statement]:
        return self.rewrite_affected() if self.function.name in self.affected else self.function.body

    def rewrite_affected(self) -> list[Statement]:
        raise NotImplementedError

    def waits(self, node: Statement) -> bool:
        return is_barrier(node) or (type(node) is Call and node.name in self.waiting)

    def may_wait(self, node: Statement) -> bool:
        return self.waits(node) or type(node) is Loop or (type(node) is Call and node.name in self._looping)

    def may_wait_within(self, *nodes: Statement) -> bool:
        return any(map(self.may_wait, walk([*nodes])))

    def fence(self) -> Expression:
        return assign(self.temporary(INT, "join", volatile=True), ZERO)


class JoinBranches(BarrierPass):
    def rewrite_affected(self) -> list[Statement]:
        function = self.function
        self._result: tree.Variable | None = None
        # A function with a barrier may be called from one arm of `?:` or `&&`.
        conditional = not function.kernel and function.name in self.waiting
        body = self._block(function.body, Jumps({"return"}), conditional)
        return [*body, Return(read(self._result))] if self._result else body

    def _block(self, statements: list[Statement], ending: Jumps, conditional: bool = True) -> list[Statement]:
        """`ending` has the jumps that come to the same as running off the end of the block."""
        body: list[Statement] = []
        last_wait = _last(statements, self.waits) or 0
        for at, node in enumerate(statements):
            own_ending = ending if node is statements[-1] else Jumps()
            if isinstance(node, Jump | Return):
                body += self._fenced(node, body[-1:])
            elif at >= last_wait and isinstance(node, If | tree.Switch) and self.may_wait_within(node):
                body += self._with_jumps_put_off(node, own_ending)
            else:
                body.append(self._statement(node, own_ending))
        for cut in dict.fromkeys([_last(body, self.may_wait), _last(body, self.waits)]):
            if cut is not None and _can_branch(body[cut:]) and (conditional or _can_return(body[: cut + 1])):
                body[cut + 1 :] = self._joined(body[cut + 1 :], ending)
        return body

    def _statement(self, node: Statement, ending: Jumps) -> Statement:
        match node:
            case If():
                arm = self._arm if self.may_wait_within(node) else self._block
                branches = [(test, arm(body, ending)) for test, body in node.branches]
                return If(branches, arm(node.otherwise, ending))
            case Loop():
                return changed(node, body=self._block(node.body, Jumps({"continue"})))
            case tree.Switch():
                return changed(node, body=self._cases(node.body, ending | {"break"}))
        return node

    def _arm(self, statements: list[Statement], ending: Jumps) -> list[Statement]:
        """One that has no barrier, beside one that has, also has the ways that its jumps part meet first."""
        body = self._block(statements, ending)
        if _last(body, self.waits) is not None or not jumps_out_of(body, ending):
            return body
        return self._joined(body, ending)

    def _cases(self, statements: list[Statement], ending: Jumps) -> list[Statement]:
        """Takes each run of statements between two labels for a block."""
        starts = [at for at, node in enumerate(statements) if isinstance(node, tree.Label)]
        body: list[Statement] = []
        for start, end in pairwise([*starts, len(statements)]):
            label, *case = statements[start:end]
            tail = [case.pop()] if case and _is_plain_jump(case[-1]) else []
            last = tail[0] if tail else Jump("break") if end == len(statements) else None
            kinds = (
                Jumps() if last is None else ending if kind_of(last) == "break" else Jumps({kind_of(last)})
            )
            body += self._fenced(label, body[-1:])
            body += self._arm(case, kinds)
            body += self._fenced(tail[0], body[-1:]) if tail else []
        return body

    def _with_jumps_put_off(self, node: If | tree.Switch, ending: Jumps) -> list[Statement]:
        """Lets each jump out of a statement run off its end, having noted its kind, and follows it with those jumps."""
        found = jumps_out_of([node], Jumps(KINDS) - ending)
        if not found:
            return [self._statement(node, ending)]
        leaving = self.temporary(INT, "leaving", volatile=True)
        codes = {kind: Constant(INT, 1 + KINDS.index(kind)) for kind in found}
        (noting,) = replace_jumps(
            [node], Jumps(found), lambda jump: [assign(leaving, codes[kind_of(jump)]), jump]
        )
        if isinstance(jump := found.get("return"), Return) and jump.value:
            found["return"] = Return(read(self._result_of(jump.value)))
        afresh = If([(binary(read(leaving), "==", codes[kind]), [copy(found[kind])]) for kind in found], [])
        return [assign(leaving, ZERO), self._statement(noting, ending | Jumps(found)), afresh]

    def _result_of(self, value: Expression) -> tree.Variable:
        self._result = self._result or self.temporary(value.type, "result")
        return self._result

    def _fenced(self, node: Statement, before: list[Statement]) -> list[Statement]:
        """Have the ways through what comes just before a jump, or a label, meet first."""
        steps: list[Expression] = []
        if self.function.name not in self.waiting or not _can_branch([*before, node]):
            return [node]
        if isinstance(node, Return) and node.value:
            node = Return(self.pin(node.value, steps))
        return [*steps, self.fence(), node]

    def _joined(self, statements: list[Statement], ending: Jumps) -> list[Statement]:
        """Ends them with a fence, and sends there the jumps that would pass it by to get to the same place."""
        landing = Landing()

        def led(jump: Statement) -> list[Statement]:
            if isinstance(jump, Return) and jump.value:
                return [assign(self._result_of(jump.value), jump.value), Goto(landing)]
            return [Goto(landing)]

        return [*replace_jumps(statements, ending, led), landing, self.fence()]


def _is_plain_jump(node: Statement) -> bool:
    return isinstance(node, Jump) or (isinstance(node, Return) and node.value is None)


def _last(statements: list[Statement], test: Callable[[Statement], bool]) -> int | None:
    """The position of the last statement that holds such a node."""
    return next(
        (at for at in reversed(range(len(statements))) if any(map(test, walk([statements[at]])))), None
    )


def _can_branch(statements: list[Statement]) -> bool:
    return any(isinstance(node, _BRANCHES) for node in walk(statements))


def _can_return(statements: list[Statement]) -> bool:
    return any(isinstance(node, Return) for node in walk(statements))
