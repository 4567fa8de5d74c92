"""Has a kernel see the user's range, while the driver runs a slice of it or a wider one.

A slice has the user's size of group and an offset that is a whole number of groups further on, so the ids of its
work-items are already right. Only a kernel that cannot tell its groups is given a wider range, and only along x.
"""

from webcl._language import tree
from webcl._language.ctype import UINT, ULONG, Vector
from webcl._language.passes import helpers
from webcl._language.passes.nodes import ZERO, binary, cast, changed, sequence
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.signatures import uses_groups
from webcl._language.tree import Builtin, Expression, Statement

#: The halves of the hidden argument.
_ROWS = {"get_global_offset": 0, "get_global_size": 1}


class SubstituteRange(Pass):
    def rules(self) -> dict[type, Rule]:
        return {Builtin: self._builtin}

    def rewrite_function(self) -> list[Statement]:
        if self.function.kernel and not uses_groups(self.unit, self.function):
            start, size = (
                cast(ULONG, self._given(name, ZERO)) for name in ("get_global_offset", "get_global_size")
            )
            beyond = binary(Builtin(ULONG, "get_global_id", [ZERO]), ">=", binary(start, "+", size))
            self.entry.append(tree.If([(beyond, [tree.Return(None)])], []))
        return super().rewrite_function()

    def _builtin(self, node: Builtin) -> Expression:
        node = self.descend(node)
        if node.name not in (*_ROWS, "get_group_id", "get_num_groups"):
            return node
        steps: list[Expression] = []
        axis = self.pin(node.arguments[0], steps)

        def drivers(name: str) -> Expression:
            return cast(UINT, changed(node, name=name, arguments=[axis]))

        if node.name == "get_group_id":
            skipped = binary(drivers("get_global_offset"), "-", self._given("get_global_offset", axis))
            value = binary(binary(skipped, "/", drivers("get_local_size")), "+", drivers(node.name))
        elif node.name == "get_num_groups":
            value = binary(self._given("get_global_size", axis), "/", drivers("get_local_size"))
        else:
            value = self._given(node.name, axis)
        return sequence(steps, cast(node.type, value))

    def _given(self, name: str, axis: Expression) -> Expression:
        first = 4 * _ROWS[name]
        row = tree.Swizzle(Vector(UINT, 4), self.hidden("range"), tuple(range(first, first + 4)))
        choice = "return axis == 0 ? row.x : axis == 1 ? row.y : axis == 2 ? row.z : row.w;"
        return helpers.call(UINT, "uint wcl_axis(uint4 row, uint axis)", choice, row, axis)
