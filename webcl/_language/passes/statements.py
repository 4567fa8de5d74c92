"""Turns the steps of an expression whose value is not used into statements, which people can read."""

from webcl._language import tree
from webcl._language.ctype import INT, VOID, Opaque
from webcl._language.passes.nodes import changed, is_settled, sequence
from webcl._language.passes.rewriting import Pass
from webcl._language.tree import Expression, If, Statement


class MakeStatements(Pass):
    def rewrite_function(self) -> list[Statement]:
        return _block(self.function.body)


def _block(statements: list[Statement]) -> list[Statement]:
    result: list[Statement] = []
    for node in statements:
        result += map(_statement, _effects(node) if isinstance(node, Expression) else [node])
    return result


def _statement(node: Statement) -> Statement:
    match node:
        case tree.Logical(operator="&&") if node.type == node.left.type == INT:
            return If([(node.left, _block([node.right]))], [])
        case If():
            return If([(test, _block(body)) for test, body in node.branches], _block(node.otherwise))
        case tree.Loop():
            steps = _effects(node.step) if node.step else []
            return changed(
                node, body=_block(node.body), step=sequence(steps[:-1], steps[-1]) if steps else None
            )
        case tree.Switch():
            return changed(node, body=_block(node.body))
    return node


def _effects(node: Expression) -> list[Expression]:
    """The parts of an expression that do something."""
    if isinstance(node, tree.Comma):
        return [effect for operand in node.operands for effect in _effects(operand)]
    if (
        isinstance(node, tree.Assign)
        and isinstance(node.place, tree.Name)
        and isinstance(node.value, tree.Comma)
    ):
        *steps, value = node.value.operands
        return _effects(tree.Comma(node.type, [*steps, changed(node, value=value)]))
    return [] if is_settled(node) or (isinstance(node.type, Opaque) and node.type != VOID) else [node]
