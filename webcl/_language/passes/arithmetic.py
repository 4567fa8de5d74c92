"""Defines the arithmetic that C leaves undefined, where it could trap or excuse an optimiser from a guard."""

from webcl._language import ctype
from webcl._language.ctype import BOOL, INT, LONG, UCHAR, UINT, ULONG, Scalar, Vector
from webcl._language.literals import literal
from webcl._language.passes import helpers
from webcl._language.passes.helpers import name_of
from webcl._language.passes.nodes import binary, cast, changed, is_settled
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.tree import Binary, Builtin, Cast, Constant, Expression, Load


class DefineArithmetic(Pass):
    def rules(self) -> dict[type, Rule]:
        return {Binary: self._binary, Builtin: self._builtin, Load: self._load}

    def _binary(self, node: Binary) -> Expression:
        node = self.descend(node)
        if node.site is None or node.site in self.variant.proved:
            return node
        return _division(node) if node.operator in ("/", "%") else _wrapping(node)

    def _load(self, node: Load) -> Expression:
        """Any byte in memory is read as a valid `bool`."""
        node = self.descend(node)
        return Cast(BOOL, changed(node, type=UCHAR)) if node.type == BOOL and not is_settled(node) else node

    def _builtin(self, node: Builtin) -> Expression:
        node = self.descend(node)
        source, result = ctype.lane(node.arguments[0].type) if node.arguments else None, ctype.lane(node.type)
        if node.name.startswith("convert_") and source and result and source.kind == "float" != result.kind:
            return self._to_integer(node, source, result)
        if node.name in ("abs", "abs_diff") and source in (INT, LONG):
            return _distance(node)
        return node

    def _to_integer(self, node: Builtin, source: Scalar, result: Scalar) -> Expression:
        """Out of range, an optimiser may take the result for one number at a guard and another after it."""
        _, target, *modes = node.name.split("_")
        if "sat" not in modes and not self.variant.target.gpu:
            value = _within(node.arguments[0], source, result)
            # A driver that runs work-items in vectors may be quicker at a cast than at the call.
            is_cast = node.type == result and not modes
            return Cast(result, value) if is_cast else changed(node, arguments=[value])
        # A GPU saturates at no cost, where a CPU takes several times as long.
        name = "_".join(["convert", target, "sat", *(mode for mode in modes if mode != "sat")])
        return changed(node, name=name, arguments=[_without_nan(node.arguments[0])])


def _wrapping(node: Binary) -> Expression:
    """Compute in the unsigned type, since an optimiser may assume that a signed result never overflows."""
    unsigned = UINT if node.type == INT else ULONG
    left, right = (
        side.operand if isinstance(side, Cast) and side.operand.type == unsigned else cast(unsigned, side)
        for side in (node.left, node.right)
    )
    return Cast(node.type, binary(left, node.operator, right))


def _division(node: Binary) -> Expression:
    word, lane = name_of(node.type), ctype.lane(node.type)
    assert lane is not None
    unsafe = f"(b == ({word})(0))"
    if lane.kind == "signed":
        unsafe += f" | ((a == ({word})({literal(lane, lane.limits[0])})) & (b == ({word})(-1)))"
    divisor = f"select(b, ({word})(1), {unsafe})" if isinstance(node.type, Vector) else f"({unsafe} ? 1 : b)"
    heading = f"{word} wcl_{'divide' if node.operator == '/' else 'remainder'}_{word}({word} a, {word} b)"
    return helpers.call(node.type, heading, f"return a {node.operator} {divisor};", node.left, node.right)


def _distance(node: Builtin) -> Expression:
    """Drivers subtract in the signed type, so their optimisers take `(int)abs(INT_MIN)` to be positive."""
    first = node.arguments[0]
    second = node.arguments[1] if node.name == "abs_diff" else Constant(first.type, 0)
    word = name_of(first.type)
    body = f"u{word} x = as_u{word}(a), y = as_u{word}(b); return a < b ? y - x : x - y;"
    return helpers.call(node.type, f"u{word} wcl_distance_{word}({word} a, {word} b)", body, first, second)


def _within(value: Expression, lane: Scalar, integer: Scalar) -> Expression:
    """Move a float, NaN included, into the range of an integer type."""
    word = name_of(value.type)
    digits, largest = {2: (11, 65504), 4: (24, 1 << 64), 8: (53, 1 << 64)}[lane.size]
    low, high = max(integer.limits[0], -largest), min(integer.limits[1], largest)
    inexact = max(high.bit_length() - digits, 0)
    least, most = (f"({word})({literal(lane, bound)})" for bound in (low, high >> inexact << inexact))
    body = f"x = x > {least} ? x : {least};\n  return x < {most} ? x : {most};"
    return helpers.call(value.type, f"{word} wcl_{word}_within_{integer.name}({word} x)", body, value)


def _without_nan(value: Expression) -> Expression:
    """Replace NaN by zero. Some drivers leave its saturated conversion undefined."""
    word = name_of(value.type)
    chosen = (
        f"select(({word})(0), x, x == x)" if isinstance(value.type, Vector) else f"x == x ? x : ({word})0"
    )
    return helpers.call(value.type, f"{word} wcl_without_nan_{word}({word} x)", f"return {chosen};", value)
