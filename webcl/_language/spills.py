"""Estimates the private memory that barriers cost on a CPU.

There a group's work-items take turns, so each value that outlives a barrier is saved for each of them on the
stack. Every such value has a place of its own, in the code as it is once calls are inlined and loops unrolled.
A variable has one value at each barrier. What was loaded, or given by a built-in function, can be saved besides,
because an optimiser may put off the arithmetic on it until after the barrier. So can what is stored, or its
address, because an optimiser may compute that early, and what it moves out of a loop. In a kernel with a barrier
the driver may add more to any loop. Under a mask an assignment may not happen, so a loop with a barrier saves each
variable that it assigns at both of its ends.

An optimiser can count the passes of more loops than this module can, so a pass keeps it from unrolling those that
are counted here as a single copy.
"""

from typing import NamedTuple

from webcl._language import tree
from webcl._language.ctype import Pointer
from webcl._language.footprint import lies_in_memory, stored_size
from webcl._language.proof.relevance import written_by
from webcl._language.tree import Expression, Loop, Statement, Unit, Variable, walk
from webcl._language.trip_counts import Known, execute, trip_count, value_of

_ADDRESS_BYTES = 8
# Without a pragma, an optimiser unrolls a loop only while the result has about this many operations.
_UNROLL_OPERATIONS = 1000
# Nor do we let it unroll a loop with barriers if the copies would save more than this.
_UNROLL_BYTES = 1024
# A loop with more passes than this is taken to be one that is not unrolled.
_MOST_PASSES = 4096

_PURE = (
    *(tree.Constant, tree.Symbol, tree.Previous, tree.Load, tree.Index, tree.Member, tree.Swizzle),
    *(tree.Cast, tree.Unary, tree.Binary, tree.VectorLiteral),
)


class _Tally(NamedTuple):
    """Some code. It has `saved` bytes apart from those `assigned`, and `trailing` more if a barrier follows."""

    operations: int = 0
    barriers: int = 0
    assigned: int = 0
    saved: int = 0
    trailing: int = 0

    def then(self, other: "_Tally") -> "_Tally":
        crossing = self.trailing if other.barriers else 0
        return _Tally(
            self.operations + other.operations,
            self.barriers + other.barriers,
            self.assigned + other.assigned,
            self.saved + other.saved + crossing,
            self.trailing + other.trailing - crossing,
        )

    def looped(self, copies: int) -> "_Tally":
        once = self._replace(saved=self.saved + self.trailing, trailing=0) if self.barriers else self
        return _Tally(*(copies * each for each in once))


def saved_bytes(unit: Unit, name: str, masked: bool = False) -> int:
    """For one work-item. It is 0 for a kernel with neither barriers nor local memory, whose zeroing ends in one."""
    kernel, waiting = unit.functions[name], tree.functions_holding(unit, tree.is_barrier)
    if kernel.name not in waiting and not any(map(_is_local, (*kernel.parameters, *kernel.variables))):
        return 0
    at_one_barrier = sum(
        stored_size(variable.type)
        for function in tree.functions_used_by(unit, name).values()
        for variable in (*function.parameters, *function.variables)
        if function.name in waiting and variable.space == "private"
    )
    tally = _Counter(unit, at_one_barrier if masked else 0).block(kernel.body, {})
    return tally.saved + min(tally.assigned, tally.barriers * at_one_barrier)


def pragmas_assumed(unit: Unit) -> dict[Loop, str]:
    """The loops that the estimate takes to stay loops, each with the pragma to give it in place of its own."""
    counter = _Counter(unit)
    for name in tree.functions_holding(unit, tree.is_barrier):
        if unit.functions[name].kernel:
            counter.block(unit.functions[name].body, {})
    return counter.pragmas


def _is_local(variable: Variable) -> bool:
    return (variable.type.space if isinstance(variable.type, Pointer) else variable.space) == "local"


class _Counter:
    """Goes through code in order, and follows constants, since they decide how often a loop is copied."""

    def __init__(self, unit: Unit, masked_bytes: int = 0) -> None:
        self._unit, self._masked_bytes = unit, masked_bytes
        self._calls: dict[object, _Tally] = {}
        self.pragmas: dict[Loop, str] = {}

    def block(self, nodes: list[Statement], known: Known) -> _Tally:
        total = _Tally()
        for node in nodes:
            total = total.then(self._node(node, known))
        return total

    def _node(self, node: Statement, known: Known) -> _Tally:
        if isinstance(node, Loop):
            return self._loop(node, known)
        inner = self.block(tree.children(node), known)
        if written_by(node):
            execute(node, known)
        inner = inner.then(_own_tally(node))
        return inner.then(self._call(node, known)) if isinstance(node, tree.Call) else inner

    def _call(self, node: tree.Call, known: Known) -> _Tally:
        callee, values = (
            self._unit.functions[node.name],
            tuple(value_of(each, known) for each in node.arguments),
        )
        if (callee, values) not in self._calls:
            given = {
                each: value
                for each, value in zip(callee.parameters, values, strict=False)
                if value is not None
            }
            self._calls[callee, values] = self.block(callee.body, given)
        passed = _Tally(assigned=sum(stored_size(each.type) for each in callee.parameters))
        return passed.then(self._calls[callee, values])

    def _loop(self, loop: Loop, known: Known) -> _Tally:
        before, changing = dict(known), list(filter(None, map(written_by, walk([loop]))))
        _forget(changing, known)
        body = self.block(tree.children(loop), known)
        _forget(changing, known)
        copies = _copies(loop, body, before)
        if not copies and (body.barriers or loop.pragma):
            self.pragmas[loop] = "#pragma nounroll" if body.barriers else ""
        carried = 2 * min(body.assigned, self._masked_bytes) if body.barriers else 0
        return body.looped(copies or 1).then(_Tally(saved=_hoisted_bytes(loop) + carried))


def _forget(variables: list[Variable], known: Known) -> None:
    for variable in variables:
        known.pop(variable, None)


def _copies(loop: Loop, body: _Tally, known: Known) -> int:
    """How many copies of its body an optimiser may make of a loop, or 0 if it is to stay a loop."""
    if factor := loop.pragma.partition("unroll ")[2]:
        # Unless the factor covers every pass, what is left over has a loop of its own.
        return trip_count(loop, known, int(factor)) or int(factor) + 1
    most = _MOST_PASSES if loop.pragma else _UNROLL_OPERATIONS // max(body.operations, 1)
    if body.barriers and not loop.pragma:
        most = min(most, _UNROLL_BYTES // max(body.assigned + body.saved + body.trailing, 1))
    return trip_count(loop, known, most)


def _own_tally(node: Statement) -> _Tally:
    """What a node adds to the nodes below it."""
    match node:
        case tree.Initialize():
            return _Tally(assigned=sum(stored_size(value.type) for _, value in node.parts))
        case tree.Assign(place=tree.Name(variable=tree.Temporary() as made)) if _saves_nothing(
            made, node.value
        ):
            return _Tally()
        case tree.Assign() if _is_private(node.place):
            changed = node.place.base if isinstance(node.place, tree.Swizzle) else node.place
            return _Tally(assigned=stored_size(changed.type))
        case tree.Load() | tree.Assign() if not _is_private(node.place):
            return _Tally(operations=1, trailing=max(stored_size(node.type), _ADDRESS_BYTES))
        case tree.Builtin() if tree.is_barrier(node):
            return _Tally(operations=1, barriers=1)
        case tree.Builtin():
            return _Tally(operations=1, trailing=stored_size(node.type))
    return _Tally(operations=isinstance(node, tree.Binary))


def _saves_nothing(made: tree.Temporary, value: Expression) -> bool:
    """Whether a pass's own assignment is of a constant, or to a variable that `footprint` counts as memory."""
    return isinstance(value, tree.Constant) or lies_in_memory(made)


def _hoisted_bytes(loop: Loop) -> int:
    """The results of arithmetic that is the same in every pass, leaving out that of inner loops."""
    varying, total = set(map(_changed_by, walk([loop]))), 0

    def is_invariant(node: Statement) -> bool:
        nonlocal total
        parts = [] if isinstance(node, Loop) and node is not loop else tree.children(node)
        same = [part for part in parts if is_invariant(part)]
        if isinstance(node, tree.Name):
            return node.variable not in varying
        if same == parts and isinstance(node, _PURE):
            return not isinstance(node, tree.Load) or _is_private(node.place)
        total += sum(stored_size(part.type) for part in same if isinstance(part, tree.Binary))
        if variable := _changed_by(node):
            overwrites = isinstance(node, tree.Assign) and not node.compound and node.value in same
            (varying.discard if overwrites or same == parts else varying.add)(variable)
        return False

    is_invariant(loop)
    return total


def _changed_by(node: Statement) -> Variable | None:
    if isinstance(node, tree.Assign) and isinstance(root := tree.root_of(node.place), tree.Name):
        return root.variable
    return node.variable if isinstance(node, tree.Initialize) else None


def _is_private(place: Expression) -> bool:
    root = tree.root_of(place)
    if isinstance(root, tree.Name):
        return root.variable.space == "private"
    return isinstance(root.base.type, Pointer) and root.base.type.space == "private"
