"""Recognises the counted loops that end whatever values they meet."""

from collections.abc import Iterator

from webcl._language import tree
from webcl._language.ctype import Scalar, is_integer
from webcl._language.proof.relevance import written_by

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def always_ends(loop: tree.Loop) -> bool:
    """Whether the step moves a counter, which nothing else changes, to where the condition must fail."""
    if loop.condition is None or loop.step is None:
        return False
    written = [written_by(node) for node in tree.walk([loop])]
    return any(
        written.count(counter) == 1 and _must_fail(test, counter, stride)
        for counter, stride in _counters(loop.step)
        for test in _conjuncts(loop.condition)
    )


def _counters(step: tree.Expression) -> Iterator[tuple[tree.Variable, int]]:
    """The variables to which a step adds a constant, each with that constant."""
    for each in step.operands if isinstance(step, tree.Comma) else [step]:
        match each:
            case tree.Assign(
                place=tree.Name(variable=counter),
                value=tree.Binary(
                    operator="+" | "-" as sign, left=old, right=tree.Constant(value=int(stride))
                ),
            ) if isinstance(old, tree.Previous) or tree.variable_read_by(old) is counter:
                yield counter, stride if sign == "+" else -stride


def _conjuncts(condition: tree.Expression) -> list[tree.Expression]:
    if isinstance(condition, tree.Logical) and condition.operator == "&&":
        return [*_conjuncts(condition.left), *_conjuncts(condition.right)]
    return [condition]


def _must_fail(test: tree.Expression, counter: tree.Variable, stride: int) -> bool:
    if not isinstance(test, tree.Binary) or test.operator not in _MIRRORED:
        return False
    readings = ((test.left, test.operator, test.right), (test.right, _MIRRORED[test.operator], test.left))
    return any(
        tree.variable_read_by(side.operand if isinstance(side, tree.Cast) else side) is counter
        and _passes_bound(counter, stride, operator, bound)
        for side, operator, bound in readings
    )


def _passes_bound(counter: tree.Variable, stride: int, operator: str, bound: tree.Expression) -> bool:
    """Whether `counter operator bound` is false on the last stride before the counter would wrap."""
    own, compared = counter.type, bound.type
    if not (isinstance(own, Scalar) and isinstance(compared, Scalar) and is_integer(compared)):
        return False
    if own.size > compared.size or not 0 < abs(stride) <= own.limits[1] // 2:
        return False
    # Unless the conversion keeps every value, the counter reaches both ends of the type it is compared in.
    kept = all(compared.wrap(limit) == limit for limit in own.limits)
    least, most = own.limits if kept else compared.limits
    low, high = (bound.value, bound.value) if isinstance(bound, tree.Constant) else compared.limits
    if operator[0] == "<":
        return stride > 0 and most - stride + 1 >= high + (operator == "<=")
    return stride < 0 and least - stride - 1 <= low - (operator == ">=")
