"""Prints expressions, each with exactly the type that its node has."""

from collections.abc import Callable
from typing import Any

from webcl._language import ctype, tree
from webcl._language.ctype import BOOL, VOID, Opaque, Pointer, Scalar, Vector
from webcl._language.literals import literal
from webcl._language.tree import Expression, Index, Member, Swizzle
from webcl._language.writer.names import Names, member_name

# A compiler recurses once for each comma in a row, so longer rows are grouped in brackets.
_LONGEST_ROW = 128

# What needs brackets to be an operand, and what needs them too before a subscript or a member.
_INFIX = frozenset(
    {tree.Binary, tree.Logical, tree.Conditional, tree.Assign, tree.Guard, tree.Clear, tree.Unary}
)
_PREFIX = _INFIX | {tree.Cast, tree.Address}


class ExpressionWriter:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._writers: dict[type, Callable[[Any], str]] = {
            tree.Name: lambda node: names.variable(node.variable),
            **dict.fromkeys([Index, Member, Swizzle], self._selection),
            tree.Constant: self._constant,
            tree.Symbol: self._symbol,
            tree.Load: lambda node: self.write(node.place),
            tree.Address: lambda node: f"&{self.write(node.place)}",
            tree.Assign: self._assign,
            tree.Cast: self._cast,
            tree.Unary: lambda node: f"{node.operator}{self._operand(node.operand)}",
            **dict.fromkeys([tree.Binary, tree.Logical], self._binary),
            tree.Conditional: self._conditional,
            tree.Comma: self._comma,
            tree.VectorLiteral: lambda node: f"(({names.type(node.type)})({self._list(node.operands)}))",
            tree.Call: lambda node: f"{names.function(node.name)}({self._list(node.arguments)})",
            tree.Builtin: lambda node: f"{node.name}({self._list(node.arguments)})",
            tree.Helper: self._helper,
            tree.Guard: lambda node: self.write(node.condition),
            tree.Part: lambda node: f"{self._operand(node.operand, _PREFIX)}.{node.name}",
            tree.SizeOf: lambda node: f"sizeof({names.type(node.measured)})",
            tree.Clear: self._clear,
        }

    def write(self, node: Expression) -> str:
        """An expression as it can stand alone, or as an argument."""
        return self._writers[type(node)](node)

    def path(self, place: Expression) -> str:
        """The subscripts and members that follow the root of a place."""
        return "".join(map(self._selector, tree.steps_of(place)))

    def _operand(self, node: Expression, loose: frozenset[type] = _INFIX) -> str:
        text = self._writers[type(node)](node)
        return f"({text})" if type(node) in loose else text

    def _list(self, nodes: list[Expression]) -> str:
        return ", ".join(map(self.write, nodes))

    def _selection(self, node: Index | Member | Swizzle) -> str:
        return self._operand(node.base, _PREFIX) + self._selector(node)

    def _selector(self, node: Index | Member | Swizzle) -> str:
        if isinstance(node, Index):
            return f"[{self.write(node.index)}]"
        if isinstance(node, Member):
            return f".{member_name(node.field)}"
        # The fourth component of three has no name, so a read repeats the third.
        assert isinstance(node.base.type, Vector)
        return ".s" + "".join(f"{min(each, node.base.type.length - 1):x}" for each in node.components)

    def _assign(self, node: tree.Assign) -> str:
        place = node.place
        if isinstance(place, Swizzle) and _names_fourth_of_three(place):
            target = self.write(place.base) + (".hi" if place.components[0] == 2 else ".odd")
        else:
            target = self.write(place)
        return f"{target} = {self.write(node.value)}"

    def _constant(self, node: tree.Constant) -> str:
        if isinstance(node.type, Scalar):
            return literal(node.type, node.value)
        return "(void)0" if node.type == VOID else f"(({self._names.type(node.type)})(0))"

    def _symbol(self, node: tree.Symbol) -> str:
        if node.type == ctype.SAMPLER:
            return self._names.sampler(node.text)
        return f"({self._names.type(node.type)})({node.text})"

    def _cast(self, node: tree.Cast) -> str:
        name, source = self._names.type(node.type), node.operand.type
        if isinstance(source, Opaque) and source != VOID:
            return "(void)0"
        if isinstance(node.type, Vector):
            return f"(({name})({self.write(node.operand)}))"
        text = self._operand(node.operand)
        return f"({name})({text} != 0)" if node.type == BOOL else f"({name}){text}"

    def _binary(self, node: tree.Binary | tree.Logical) -> str:
        return f"{self._operand(node.left)} {node.operator} {self._operand(node.right)}"

    def _conditional(self, node: tree.Conditional) -> str:
        condition = self._operand(node.condition) + ("" if ctype.is_integer(node.condition.type) else " != 0")
        text = f"{condition} ? {self._operand(node.then)} : {self._operand(node.otherwise)}"
        is_promoted = isinstance(node.type, Scalar) and node.type.size < 4
        return f"({self._names.type(node.type)})({text})" if is_promoted else text

    def _comma(self, node: tree.Comma) -> str:
        texts = list(map(self.write, node.operands))
        while len(texts) > _LONGEST_ROW:
            texts = [
                f"({', '.join(texts[i : i + _LONGEST_ROW])})" for i in range(0, len(texts), _LONGEST_ROW)
            ]
        return f"({', '.join(texts)})"

    def _helper(self, node: tree.Helper) -> str:
        arguments = self._list(node.arguments)
        if isinstance(node.type, Pointer):
            self._names.type(node.type)  # Its definition names the type.
        self._names.declarations.setdefault(node.name, node.definition)
        return f"{node.name}({arguments})"

    def _clear(self, node: tree.Clear) -> str:
        bytes = self._names.bytes_of(node.variable.type)
        return f"*(private {bytes}*)&{self._names.variable(node.variable)} = ({bytes}){{{{0}}}}"


def _names_fourth_of_three(node: Swizzle) -> bool:
    return isinstance(node.base.type, Vector) and max(node.components) >= node.base.type.length
