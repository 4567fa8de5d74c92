"""Tells the shadow of each access to memory that work-items share, which finds races and ignored memFlags.

It comes after the guards. So the operands of each access are settled, and a probe runs only if its access does.
"""

from webcl._language import tree
from webcl._language.ctype import UCHAR, UINT, ULONG, VOID, Array, Pointer, RawPointer, Type
from webcl._language.passes.checks import span_of
from webcl._language.passes.nodes import (
    ZERO,
    assign,
    binary,
    buffer_of,
    bytes_moved,
    changed,
    raw_address,
    sequence,
    total,
)
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.tree import Assign, Builtin, Constant, Expression, Load, Name, Part, Statement, Variable
from webcl._language.usage import Access, Kind, access_of, object_numbers


class WatchAccesses(Pass):
    def rules(self) -> dict[type, Rule]:
        return dict.fromkeys([Load, Assign, Builtin], self._access)

    def rewrite_function(self) -> list[Statement]:
        self._numbers = object_numbers(self.function) if self.function.kernel else {}
        self._copies: dict[Type, Variable] = {}
        return super().rewrite_function()

    def _access(self, node: Load | Assign | Builtin) -> Expression:
        node = self.descend(node)
        if (access := access_of(node)) is None:
            return node
        steps: list[Expression] = []
        stored = self._stored(node, steps) if access.kind == Kind.WRITE else None
        object, start = self._locate(access)
        for offset, width, in_value in access.pieces:
            numbers = (int(access.kind), access.site, self.unit.marks[access.site])
            value = binary(stored, "+", Constant(UINT, in_value)) if stored else ZERO
            where = [object, total([start, Constant(ULONG, offset)]), Constant(UINT, width)]
            steps.append(
                tree.Probe(VOID, "wcl_access", [*(Constant(UINT, n) for n in numbers), *where, value])
            )
        return sequence(steps, node)

    def _stored(self, node: Load | Assign | Builtin, steps: list[Expression]) -> Expression:
        """A pointer to a private copy of the bytes that a write will store."""
        if isinstance(node, Assign):
            # No two assignments are unsequenced, so one copy serves all of a type.
            if node.type not in self._copies:
                self._copies[node.type] = self.temporary(node.type, "stored")
            copy = self._copies[node.type]
            steps.append(assign(copy, node.value))
            return raw_address(Name(copy.type, copy), "private")
        assert isinstance(node, Builtin)
        window = node.arguments[-1]
        assert isinstance(window, tree.Window) and isinstance(window.type, Pointer)
        target = window.type.target
        copy = self.temporary(Array(UCHAR, max(window.width, target.size)), "stored")
        self.function.alignments = self.function.alignments | {copy: target.alignment}
        start = raw_address(Name(copy.type, copy), "private")
        steps.append(
            changed(node, arguments=[*node.arguments[:-1], tree.Cast(RawPointer(target, "private"), start)])
        )
        return start

    def _locate(self, access: Access) -> tuple[Expression, Expression]:
        """The number of the object, which is 0 for one of the program's constants, and the place's offset in it."""
        root, span = tree.root_of(access.place), span_of(access.place)
        terms = [*map(bytes_moved, span.subscripts), Constant(ULONG, span.end - access.place.type.size)]
        if isinstance(root, Name):
            return Constant(UINT, self._numbers.get(root.variable, 0)), total(terms)
        terms.append(bytes_moved(root))
        if buffer := buffer_of(root.base, self.function):
            return Constant(UINT, self._numbers[buffer]), total(terms)
        return Part(UINT, root.base, "object"), total([Part(ULONG, root.base, "offset"), *terms])
