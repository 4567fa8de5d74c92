"""The values that a subscript takes in a loop of the form `for (; j < bound; j++)`, known before the loop."""

from webcl._language import tree
from webcl._language.ctype import INT, UINT, ULONG, Scalar
from webcl._language.passes.nodes import binary, cast, is_settled, operands, read
from webcl._language.tree import Assign, Binary, Cast, Conditional, Constant, Expression, Loop, Variable, walk

# With a slope no steeper than this, a subscript cannot wrap in 64 bits while a counter runs through 32.
_STEEPEST = 1 << 16


def stepped_by(loop: Loop) -> set[Variable]:
    """The variables that a loop's step assigns."""
    return set(_assigned([loop.step] if loop.step else []))


def extremes(loop: Loop, subscript: Expression) -> tuple[Expression, Expression] | None:
    """Two `ulong` values to compute before a loop that is entered, or None if its form is too complex.

    If both are less than 2**31, the subscript lies between them in every pass.
    """
    test, assigned = loop.condition, _assigned([loop])
    if not (loop.test_first and isinstance(test, Binary) and test.operator in ("<", "<=")):
        return None
    counter = tree.variable_read_by(test.left)
    if counter is None or assigned.count(counter) != 1 or not _adds_one(loop.step, counter):
        return None
    if _slope(test.left, counter, assigned) != 1 or not _is_invariant(test.right, assigned):
        return None
    if (slope := _slope(subscript, counter, assigned)) is None or abs(slope) > _STEEPEST:
        return None
    first, last = cast(ULONG, read(counter)), binary(cast(ULONG, test.right), "-", int(test.operator == "<"))
    at_last = _widened(subscript, counter, last)
    if test.operator == "<=":
        assert isinstance(counter.type, Scalar)
        wraps = binary(test.right, "==", counter.type.limits[1])
        at_last = Conditional(ULONG, wraps, Constant(ULONG, 1 << 31), at_last)
    return _widened(subscript, counter, first), at_last


def _assigned(statements: list[tree.Statement]) -> list[Variable]:
    found = []
    for node in walk(statements):
        if isinstance(node, tree.Initialize | tree.Clear):
            found.append(node.variable)
        elif isinstance(node, Assign) and isinstance(root := tree.root_of(node.place), tree.Name):
            found.append(root.variable)
    return found


def _adds_one(step: Expression | None, counter: Variable) -> bool:
    if not (isinstance(step, Assign) and _assigned([step]) == [counter] and isinstance(step.value, Binary)):
        return False
    left, right = step.value.left, step.value.right
    is_one = isinstance(right, Constant) and right.value == 1
    return step.value.operator == "+" and tree.variable_read_by(left) is counter and is_one


def _is_invariant(node: Expression, assigned: list[Variable]) -> bool:
    """Whether an expression has no effect, and the same value in every pass."""
    if is_settled(node):
        return tree.variable_read_by(node) not in assigned
    pure = isinstance(node, Cast | tree.Unary | Binary) or (type(node) is tree.Builtin and node.name == "min")
    return pure and all(_is_invariant(each, assigned) for each in operands(node))


def _slope(node: Expression, counter: Variable, assigned: list[Variable]) -> int | None:
    """How much 32-bit sums and products of variables grow with the counter, if nothing else changes them."""
    if node.type not in (INT, UINT):
        return None
    if is_settled(node):
        variable = tree.variable_read_by(node)
        return 1 if variable is counter else None if variable in assigned else 0
    if isinstance(node, Cast):
        return _slope(node.operand, counter, assigned)
    if not isinstance(node, Binary) or node.operator not in ("+", "-", "*"):
        return None
    left, right = _slope(node.left, counter, assigned), _slope(node.right, counter, assigned)
    if left is None or right is None:
        return None
    if node.operator != "*":
        return left + right if node.operator == "+" else left - right
    factor = next((side.value for side in (node.left, node.right) if isinstance(side, Constant)), None)
    return 0 if left == right == 0 else None if factor is None else int(factor) * (left + right)


def _widened(node: Expression, counter: Variable, value: Expression) -> Expression:
    """The same arithmetic in 64 bits, with `value` for the counter. The low 32 bits of the two agree."""
    if isinstance(node, Binary):
        return binary(
            _widened(node.left, counter, value), node.operator, _widened(node.right, counter, value)
        )
    if isinstance(node, Cast):
        return _widened(node.operand, counter, value)
    return value if tree.variable_read_by(node) is counter else cast(ULONG, node)
