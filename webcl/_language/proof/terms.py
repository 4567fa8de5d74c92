"""Symbolic integers, of which every tracked value is made.

A term stands for one number that never changes, so what a condition shows about it stays true whatever is
assigned later, and reaches values computed from it earlier: after `i = y * w + x`, the test `x < w` bounds
`i`. Equal operations on equal terms are the same object, so a test also bounds a repeat of its expression.
"""

from __future__ import annotations

from dataclasses import dataclass

from webcl._language.ctype import INT, LONG, UCHAR, ULONG, Opaque, Pointer, Scalar, Type, Vector, lane
from webcl._language.proof.intervals import Interval, point, whole

COMPARISONS = frozenset({"<", "<=", "==", "!="})
# A term deeper than this is replaced by its range, which bounds the work of finding any range.
MAX_DEPTH = 16


@dataclass(eq=False, slots=True)
class Term:
    """A number within `bounds`: a leaf, or else the result of `operator` wrapped to `type`.

    `newest` is the serial number of the latest leaf in it.
    """

    bounds: Interval
    newest: int
    operator: str = ""
    type: Scalar = LONG
    operands: tuple[Term, ...] = ()
    depth: int = 0


# An integer has one term, an integer vector one a component, a pointer its object's size and its offset in
# bytes, and an image its width and height. Anything else has none.
Value = tuple[Term, ...]


def lane_types(type: Type) -> tuple[Scalar, ...]:
    """The type of each term in a value. A bool read from memory can be any byte."""
    if isinstance(type, Pointer):
        return ULONG, LONG
    if isinstance(type, Opaque):
        return (INT, INT) if type.name == "image2d_t" else ()
    element = lane(type)
    if element is None or element.kind == "float":
        return ()
    return (UCHAR if element.kind == "bool" else element,) * (type.length if isinstance(type, Vector) else 1)


class OutOfSteps(Exception):
    """The analysis has used its budget."""


class Terms:
    """Makes the terms of one analysis, and counts its steps."""

    def __init__(self, budget: int) -> None:
        self.steps = 0
        self.leaves = 0
        self._budget = budget
        self._made: dict[int | tuple[str, str, Value], Term] = {}

    def spend(self, steps: int) -> None:
        """Count work against the budget."""
        self.steps += steps
        if self.steps > self._budget:
            raise OutOfSteps

    @property
    def can_afford_extras(self) -> bool:
        """Whether there is room for work that only sharpens a result. Running out would lose it all."""
        return self.steps < self._budget // 4

    def leaf(self, bounds: Interval) -> Term:
        """A number that is unrelated to any other."""
        self.leaves += 1
        return Term(bounds, self.leaves)

    def unknown(self, type: Type) -> Value:
        """Any value of a type."""
        return tuple([self.leaf(whole(element)) for element in lane_types(type)])

    def constant(self, value: int) -> Term:
        """A known number."""
        if value not in self._made:
            self._made[value] = Term(point(value), 0)
        return self._made[value]

    def operation(self, operator: str, type: Scalar, *operands: Term) -> Term:
        """An operator of `intervals.operate` on two terms, or "cast" on one."""
        key = (operator, type.name, operands)
        if key not in self._made:
            first, last = operands[0], operands[-1]
            newest, depth = max(first.newest, last.newest), max(first.depth, last.depth) + 1
            self._made[key] = Term(whole(type), newest, operator, type, operands, depth)
        return self._made[key]
