"""Zeroes a large private variable only as far as it is used, where no proof tells how far that is.

Its declaration zeroes the first bytes, and a mark records where they end. An access that ends beyond the mark
first moves it on, zeroing what it passes. A counted loop does that once before it starts, so that it can still be
vectorised. The mark cannot follow a pointer, so a variable whose address is taken is left to `ZeroMemory`.
"""

from collections import Counter
from functools import reduce

from webcl._language import tree
from webcl._language.ctype import INT, UINT, ULONG, VOID, RawPointer
from webcl._language.passes import helpers
from webcl._language.passes.checks import span_of
from webcl._language.passes.counted_loops import extremes, stepped_by
from webcl._language.passes.nodes import (
    ZERO,
    assign,
    binary,
    bytes_moved,
    cast,
    operands,
    raw_address,
    read,
    sequence,
    total,
    with_operands,
)
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.tree import (
    Assign,
    Builtin,
    Constant,
    Expression,
    Initialize,
    Load,
    Loop,
    Name,
    Statement,
    Variable,
    root_of,
    walk,
)

_FIRST_BYTES = 128
# Each access gains a branch and a loop. With more of them than this, the variable is probably used in earnest.
_MOST_ACCESSES = 32
# No private variable has this many elements.
_FAR = Constant(ULONG, 1 << 31)

_HEADING = "void wcl_clear_past(private uchar *start, private uint *mark, ulong end, uint size)"
_BODY = """uint next = end < size / 4 ? 4 * (uint)end : size;
  for (uint i = *mark; i < next; i++) start[i] = 0;
  *mark = next > *mark ? next : *mark;"""


class ZeroLazily(Pass):
    def rules(self) -> dict[type, Rule]:
        return {Initialize: self._initialize, Loop: self._loop, Load: self._access, Assign: self._access}

    def rewrite_function(self) -> list[Statement]:
        self._marks = {each: self.temporary(UINT, f"{each.name}_zeroed") for each in self._chosen()}
        self._covered: set[Statement] = set()
        return super().rewrite_function() if self._marks else self.function.body

    def _chosen(self) -> list[Variable]:
        large = [
            each
            for each in self.function.variables
            if each in self.unit.extents
            and self.variant.proved.isdisjoint(self.unit.extents[each])
            and not (each.addressed or each.in_switch or each.volatile)
        ]
        nodes = list(walk(self.function.body)) if large else []
        blank = {node.variable for node in nodes if type(node) is Initialize and not node.parts}
        uses = Counter(node.variable for node in nodes if type(node) is Name)
        accesses = Counter(_variable_of(node) for node in nodes if isinstance(node, Load | Assign))
        few = [each for each in large if each in blank and uses[each] == accesses[each] <= _MOST_ACCESSES]
        loops = [node for node in nodes if type(node) is Loop]
        return [each for each in few if not any(self._would_slow(loop, each) for loop in loops)]

    def _would_slow(self, loop: Loop, variable: Variable) -> bool:
        """Whether a loop would need a test in each pass, at an access that has no guard or that sweeps along."""
        stepped = stepped_by(loop)
        return any(
            access.site in self.variant.proved
            or any(type(node) is Name and node.variable in stepped for node in walk([access.place]))
            for access in _accesses(loop, variable)
            if _end_in(loop, access) is None
        )

    def _initialize(self, node: Initialize) -> Expression:
        if (mark := self._marks.get(node.variable)) is None:
            return self.descend(node)
        start = assign(mark, Constant(UINT, _FIRST_BYTES))
        return sequence([start], helpers.clear(node.variable, _FIRST_BYTES))

    def _loop(self, loop: Loop) -> list[Statement]:
        steps: list[Statement] = []
        for variable in self._marks:
            ends = {node: _end_in(loop, node) for node in _accesses(loop, variable)}
            if known := [end for end in ends.values() if end]:
                self._covered.update(node for node, end in ends.items() if end)
                furthest = self.temporary(ULONG, "furthest")
                steps += [assign(furthest, reduce(_larger, known)), self._reach(variable, read(furthest))]
        before = [tree.If([(loop.condition, steps)], [])] if steps and loop.condition else []
        return [*before, self.descend(loop)]

    def _access(self, node: Load | Assign) -> Expression:
        access, variable = self.descend(node), _variable_of(node)
        if variable is None or variable not in self._marks or node in self._covered:
            return access
        steps: list[Expression] = []
        pinned = with_operands(access, [self.pin(each, steps) for each in operands(access)])
        assert isinstance(pinned, Load | Assign)
        span = span_of(pinned.place)
        # If this wraps, the access is out of bounds, and its guard drops it.
        end = total([*map(bytes_moved, span.subscripts), Constant(ULONG, span.end)])
        return sequence([*steps, self._reach(variable, end)], pinned)

    def _reach(self, variable: Variable, end: Expression) -> Expression:
        """Move a variable's mark to `end` at least."""
        mark = self._marks[variable]
        arguments = (
            raw_address(Name(variable.type, variable), "private"),
            tree.Address(RawPointer(UINT, "private"), Name(UINT, mark)),
            end,
            Constant(UINT, variable.type.size),
        )
        clear = sequence([helpers.call(VOID, _HEADING, _BODY, *arguments)], ZERO)
        return tree.Logical(INT, "&&", binary(end, ">", cast(ULONG, read(mark))), clear)


def _variable_of(node: Load | Assign) -> Variable | None:
    root = root_of(node.place)
    return root.variable if isinstance(root, Name) else None


def _accesses(loop: Loop, variable: Variable) -> list[Load | Assign]:
    """Those in a loop's body, and in no loop inside it. There are none if the loop declares the variable."""
    nodes = list(walk(loop.body))
    if any(type(node) is Initialize and node.variable is variable for node in nodes):
        return []
    inner = {part for node in nodes if type(node) is Loop for part in walk([node])}
    own = (node for node in nodes if isinstance(node, Load | Assign) and node not in inner)
    return [node for node in own if _variable_of(node) is variable]


def _end_in(loop: Loop, access: Load | Assign) -> Expression | None:
    """How far an access can reach in any pass of a loop, if that is known before it."""
    span = span_of(access.place)
    terms: list[Expression] = [Constant(ULONG, span.end)]
    for step in span.subscripts:
        if (ends := extremes(loop, step.index)) is None:
            return None
        terms.append(binary(Builtin(ULONG, "min", [_larger(*ends), _FAR]), "*", step.stride))
    return total(terms)


def _larger(first: Expression, second: Expression) -> Expression:
    return Builtin(ULONG, "max", [first, second])
