"""Short ways to make the nodes of a tree, and to take them apart."""

from collections.abc import Iterator
from functools import reduce
from typing import TypeVar

from webcl._language import ctype, tree
from webcl._language.ctype import INT, ULONG, Array, Pointer, RawPointer, Scalar, Type
from webcl._language.tree import Binary, Comma, Constant, Expression, Function, Index, Name, Variable

_Thing = TypeVar("_Thing")

ZERO = Constant(INT, 0)
_COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "!="})


def changed(original: _Thing, **fields: object) -> _Thing:
    """A shallow copy, with some fields replaced."""
    result = object.__new__(type(original))
    result.__dict__ = original.__dict__ | fields
    return result


def read(variable: Variable) -> Expression:
    return tree.Load(variable.type, Name(variable.type, variable))


def assign(variable: Variable, value: Expression) -> Expression:
    return tree.Assign(variable.type, Name(variable.type, variable), value)


def sequence(steps: list[Expression], result: Expression) -> Expression:
    """Evaluate `steps`, and then give `result`."""
    if not steps:
        return result
    return Comma(result.type, [*steps, *(result.operands if isinstance(result, Comma) else [result])])


def cast(type: Type, value: Expression) -> Expression:
    if value.type == type:
        return value
    if isinstance(value, Constant) and isinstance(type, Scalar) and ctype.is_integer(value.type):
        return Constant(type, type.wrap(int(value.value)))
    return tree.Cast(type, value)


def binary(left: Expression, operator: str, right: Expression | int) -> Expression:
    """Plain C arithmetic in the type of `left`, or a comparison."""
    right = Constant(left.type, right) if isinstance(right, int) else right
    return Binary(INT if operator in _COMPARISONS else left.type, operator, left, right)


def is_zero(value: Expression) -> bool:
    return isinstance(value, Constant) and value.value == 0


def total(terms: list[Expression]) -> Expression:
    """The sum of some `ulong` values."""
    terms = [term for term in terms if not is_zero(term)]
    return reduce(lambda left, right: binary(left, "+", right), terms) if terms else Constant(ULONG, 0)


def all_of(tests: list[Expression]) -> Expression:
    """Join tests without branching between them."""
    return reduce(lambda left, right: binary(left, "&", right), tests) if tests else Constant(INT, 1)


def size_of(type: Type) -> Expression:
    """The size of a type in the written program."""
    return tree.SizeOf(ULONG, type) if ctype.is_sealed(type) else Constant(ULONG, type.size)


def bytes_moved(step: Index) -> Expression:
    """How far a subscript moves in the written program."""
    stride = size_of(step.type) if ctype.is_sealed(step.type) else step.stride
    return Constant(ULONG, 0) if is_zero(step.index) else binary(cast(ULONG, step.index), "*", stride)


def elements_moved(step: Index) -> Expression:
    """A subscript in elements. That of `vloadN` counts whole vectors."""
    scale = step.stride // step.type.size
    return step.index if scale == 1 or is_zero(step.index) else binary(cast(ULONG, step.index), "*", scale)


def raw(type: Pointer) -> RawPointer:
    return RawPointer(type.target, type.space, type.volatile)


def raw_address(place: Expression, space: ctype.Space) -> Expression:
    """The driver's own pointer to the first byte of a place."""
    return tree.Cast(RawPointer(ctype.UCHAR, space), tree.Address(RawPointer(place.type, space), place))


def pointer_into(variable: Variable, type: RawPointer) -> Expression:
    """The driver's own pointer to the start of a variable, as a pointer of this type."""
    whole = RawPointer(variable.type, variable.space)
    return tree.Cast(type, tree.Address(whole, Name(variable.type, variable)))


def is_settled(value: Expression, assignments_follow: bool = False) -> bool:
    """Whether evaluating `value` again is sure to give the same, with no effect."""
    variable = tree.variable_read_by(value)
    if variable is None:
        return isinstance(value, Constant)
    changing = variable.addressed or variable.volatile or (assignments_follow and variable.assigned)
    return variable.space == "private" and not changing


def buffer_of(pointer: Expression, function: Function) -> Variable | None:
    """The kernel's parameter that `pointer` reads, if that always points at the start of its buffer."""
    variable = tree.variable_read_by(pointer)
    if variable is None or ("size", variable) not in function.hidden:
        return None
    return None if variable.assigned or variable.addressed else variable


def operands(node: Expression) -> list[Expression]:
    """The values that a node computes with, those in its places included, in the order of evaluation."""
    found: list[Expression] = []
    for child in tree.children(node):
        assert isinstance(child, Expression)
        found += operands(child) if _is_part_of_place(child, node) else [child]
    return found


def with_operands(node: Expression, values: list[Expression]) -> Expression:
    """A copy of a node that has `values` for its `operands`."""
    return _refill(node, iter(values))


def _is_part_of_place(child: Expression, parent: Expression) -> bool:
    if isinstance(parent, Index):
        return child is parent.base and isinstance(child.type, Array)
    return isinstance(child, tree.Window) or tree.is_place(child)


def _refill(node: Expression, values: Iterator[Expression]) -> Expression:
    def fill(child: Expression) -> Expression:
        return _refill(child, values) if _is_part_of_place(child, node) else next(values)

    fields: dict[str, object] = {}
    for name, content in vars(node).items():
        if isinstance(content, Expression):
            fields[name] = fill(content)
        elif isinstance(content, list):
            fields[name] = [fill(child) for child in content]
    return changed(node, **fields)
