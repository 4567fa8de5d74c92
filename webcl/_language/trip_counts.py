"""Follows integer constants through code as an optimiser would, to tell how often a loop runs."""

from webcl._language import tree
from webcl._language.ctype import Scalar, is_integer
from webcl._language.folding import fold
from webcl._language.proof.relevance import written_by
from webcl._language.tree import Expression, Loop, Statement, Variable, walk

#: The variables whose values an optimiser can know.
Known = dict[Variable, int]


def trip_count(loop: Loop, known: Known, most: int) -> int:
    """How often a loop runs if constants decide that and it is no more than `most`, and otherwise 0."""
    if loop.condition is None:
        return 0
    tested = {tree.variable_read_by(node) for node in walk([loop.condition]) if isinstance(node, tree.Load)}
    updates = [node for node in walk([loop]) if (variable := written_by(node)) and variable in tested]
    for passes in range(most + 1 if updates else 0):
        holds = value_of(loop.condition, known)
        if not holds:
            return 0 if holds is None else max(passes, 1)
        for update in updates:
            execute(update, known)
    return 0


def execute(node: Statement, known: Known) -> None:
    """Carry out an assignment to a variable, or its declaration."""
    variable = written_by(node)
    assert variable is not None
    values = [each for each in tree.children(node)[-1:] if isinstance(each, Expression)]
    value = value_of(values[0], known, known.get(variable)) if values else 0
    if value is None or not is_integer(variable.type):
        known.pop(variable, None)
    else:
        known[variable] = value


def value_of(node: Expression, known: Known, previous: int | None = None) -> int | None:
    """The number that an expression comes to, if it is known."""
    if not (isinstance(node.type, Scalar) and is_integer(node.type)):
        return None
    match node:
        case tree.Constant():
            return int(node.value)
        case tree.Previous():
            return previous
        case tree.Load(place=tree.Name(variable=variable)):
            return known.get(variable)
        case tree.Cast() if (value := value_of(node.operand, known, previous)) is not None:
            return node.type.wrap(value)
        case tree.Binary():
            left, right = value_of(node.left, known, previous), value_of(node.right, known, previous)
            if left is not None and right is not None:
                return node.type.wrap(fold(node.operator, left, right, 8 * node.type.size))
        case tree.Logical(operator="&&"):
            sides = [value_of(side, known, previous) for side in (node.left, node.right)]
            return None if sides == [None, None] else int(0 not in sides)
    return None
