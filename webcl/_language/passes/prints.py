"""Turns `printf` into stores to the report buffer. It gives 0, or -1 if there was no room."""

from webcl._language import ctype, tree
from webcl._language.ctype import DOUBLE, FLOAT, UINT, ULONG, VOID, Vector
from webcl._language.passes.nodes import ZERO, binary, cast, sequence
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.tree import Builtin, Constant, Expression, Probe


class RecordPrints(Pass):
    def rules(self) -> dict[type, Rule]:
        return {Builtin: self._builtin}

    def _builtin(self, node: Builtin) -> Expression:
        node = self.descend(node)
        if node.name != "printf" or node.site is None:
            return node
        steps: list[Expression] = []
        arguments = [self.pin(each, steps) for each in node.arguments]
        used = arguments[: len(self.unit.formats[node.site].sizes)]
        values = [_bits(lane) for argument in used for lane in _lanes(argument)]
        place = self.pin(
            Probe(UINT, "wcl_begin_print", [Constant(UINT, node.site), Constant(UINT, len(values))]), steps
        )
        steps += [Probe(VOID, "wcl_print", [place, Constant(UINT, n), each]) for n, each in enumerate(values)]
        return sequence(steps, binary(ZERO, "-", binary(place, "==", 0)))


def _lanes(value: Expression) -> list[Expression]:
    if not isinstance(value.type, Vector):
        return [value]
    return [tree.Swizzle(value.type.element, value, (lane,)) for lane in range(value.type.length)]


def _bits(value: Expression) -> Expression:
    if value.type == DOUBLE:
        return Builtin(ULONG, "as_ulong", [value])
    return cast(
        ULONG, value if ctype.is_integer(value.type) else Builtin(UINT, "as_uint", [cast(FLOAT, value)])
    )
