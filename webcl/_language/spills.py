"""Estimates the private memory that barriers cost on a CPU.

There a group's work-items take turns, so each value that outlives a barrier is saved for each of them on the
stack. Every such value has a place of its own, in the code as it is once calls are inlined and loops unrolled.
A variable has one value at each barrier. What was loaded can be saved besides, with its address, because an
optimiser may put off the arithmetic on it until after the barrier.
"""

from typing import NamedTuple

from webcl._language import tree
from webcl._language.ctype import Scalar, is_integer
from webcl._language.footprint import stored_size
from webcl._language.proof.relevance import written_by
from webcl._language.reader.operations import fold
from webcl._language.tree import Expression, Function, Loop, Statement, Unit, Variable, walk

_ADDRESS_BYTES = 8
# Without a pragma, an optimiser unrolls a loop only while the result has about this many operations.
_UNROLL_BUDGET = 1000
# A loop with more passes than this is taken to be one that is not unrolled.
_MOST_PASSES = 4096
# A driver compiles for each size of group, so that is a constant too. None has a larger one.
_LARGEST_GROUP = 8192

#: The variables whose values an optimiser can know.
_Known = dict[Variable, int]


class _Tally(NamedTuple):
    """Some code. `loaded` is the bytes that it loads before its last barrier, and `trailing` those after."""

    operations: int = 0
    barriers: int = 0
    assigned: int = 0
    loaded: int = 0
    trailing: int = 0

    def then(self, other: "_Tally") -> "_Tally":
        crossing = self.trailing if other.barriers else 0
        return _Tally(
            self.operations + other.operations,
            self.barriers + other.barriers,
            self.assigned + other.assigned,
            self.loaded + other.loaded + crossing,
            self.trailing + other.trailing - crossing,
        )

    def looped(self, copies: int) -> "_Tally":
        once = self._replace(loaded=self.loaded + self.trailing, trailing=0) if self.barriers else self
        return _Tally(*(copies * each for each in once))


def saved_bytes(unit: Unit, kernel: Function) -> int:
    """For one work-item. It is 0 for a kernel without barriers."""
    functions = tree.functions_used_by(unit, kernel.name).values()
    if not any(tree.is_barrier(node) for function in functions for node in walk(function.body)):
        return 0
    tally = _Counter(unit).block(kernel.body, {})
    variables = {written_by(node) for function in functions for node in walk(function.body)}
    at_one_barrier = sum(stored_size(variable.type) for variable in variables if variable)
    return tally.loaded + min(tally.assigned, tally.barriers * at_one_barrier)


class _Counter:
    """Goes through code in order, and follows constants, since they decide how often a loop is copied."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._calls: dict[object, _Tally] = {}

    def block(self, nodes: list[Statement], known: _Known) -> _Tally:
        total = _Tally()
        for node in nodes:
            total = total.then(self._node(node, known))
        return total

    def _node(self, node: Statement, known: _Known) -> _Tally:
        if isinstance(node, Loop):
            return self._loop(node, known)
        inner = self.block(tree.children(node), known)
        if isinstance(node, tree.Call):
            return inner.then(self._call(node, known))
        if variable := written_by(node):
            _execute(node, known)
            return inner._replace(assigned=inner.assigned + stored_size(variable.type))
        if isinstance(node, tree.Load | tree.Assign | tree.Window) and node.site is not None:
            size = node.width if isinstance(node, tree.Window) else stored_size(node.type)
            return inner.then(_Tally(operations=1, trailing=size + _ADDRESS_BYTES))
        if isinstance(node, tree.Binary | tree.Builtin):
            return inner.then(_Tally(operations=1, barriers=tree.is_barrier(node)))
        return inner

    def _call(self, node: tree.Call, known: _Known) -> _Tally:
        callee, values = (
            self._unit.functions[node.name],
            tuple(_value(each, known) for each in node.arguments),
        )
        if (callee, values) not in self._calls:
            given = {
                each: value
                for each, value in zip(callee.parameters, values, strict=True)
                if value is not None
            }
            self._calls[callee, values] = self.block(callee.body, given)
        return self._calls[callee, values]

    def _loop(self, loop: Loop, known: _Known) -> _Tally:
        before = dict(known)
        body = self.block(tree.children(loop), known)
        for variable in filter(None, map(written_by, walk([loop]))):
            known.pop(variable, None)
        if factor := loop.pragma.partition("unroll ")[2]:
            # Unless the factor covers every pass, what is left over has a loop of its own.
            return body.looped(_passes(loop, before, int(factor)) or int(factor) + 1)
        most = _MOST_PASSES if loop.pragma else _UNROLL_BUDGET // max(body.operations, 1)
        return body.looped(_passes(loop, before, most) or 1)


def _passes(loop: Loop, known: _Known, most: int) -> int:
    """How often a loop runs if constants decide that and it is no more than `most`, and otherwise 0."""
    if loop.condition is None:
        return 0
    tested = {tree.variable_read_by(node) for node in walk([loop.condition]) if isinstance(node, tree.Load)}
    updates = [node for node in walk([loop]) if (variable := written_by(node)) and variable in tested]
    for passes in range(most + 1 if updates else 0):
        holds = _value(loop.condition, known)
        if not holds:
            return 0 if holds is None else max(passes, 1)
        for update in updates:
            _execute(update, known)
    return 0


def _execute(node: Statement, known: _Known) -> None:
    """Carry out an assignment to a variable, or its declaration."""
    variable = written_by(node)
    assert variable is not None
    values = [each for each in tree.children(node)[-1:] if isinstance(each, Expression)]
    value = _value(values[0], known, known.get(variable)) if values else 0
    if value is None or not is_integer(variable.type):
        known.pop(variable, None)
    else:
        known[variable] = value


def _value(node: Expression, known: _Known, previous: int | None = None) -> int | None:
    """The number that an expression comes to, if it is known."""
    if not (isinstance(node.type, Scalar) and is_integer(node.type)):
        return None
    match node:
        case tree.Constant():
            return int(node.value)
        case tree.Previous():
            return previous
        case tree.Load(place=tree.Name(variable=variable)):
            return known.get(variable)
        case tree.Builtin(name="get_local_size"):
            return _LARGEST_GROUP
        case tree.Cast() if (value := _value(node.operand, known, previous)) is not None:
            return node.type.wrap(value)
        case tree.Binary():
            left, right = _value(node.left, known, previous), _value(node.right, known, previous)
            if left is not None and right is not None:
                return node.type.wrap(fold(node.operator, left, right, 8 * node.type.size))
        case tree.Logical(operator="&&"):
            sides = [_value(side, known, previous) for side in (node.left, node.right)]
            return None if sides == [None, None] else int(0 not in sides)
    return None
