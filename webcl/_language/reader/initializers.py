"""Flattens an initialiser (C99 6.7.8) into pairs of a place and a value.

libclang shows braces and designators as they were written, so which part each value belongs to is
worked out here.
"""

from __future__ import annotations

import codecs
from dataclasses import dataclass
from typing import TYPE_CHECKING

from webcl._language.ctype import INT, VOID, Array, Record, Scalar, Vector
from webcl._language.reader import libclang
from webcl._language.reader.libclang import Kind, Node
from webcl._language.reader.operations import member_path
from webcl._language.tree import Constant, Expression, Index, Initialize, Member, Name, Variable

if TYPE_CHECKING:
    from webcl._language.reader.expressions import ExpressionReader


@dataclass
class _Position:
    """The next part to fill in an array or record."""

    whole: Expression
    number: int = 0

    def part(self) -> Expression | None:
        type = self.whole.type
        if isinstance(type, Array) and self.number < type.length:
            return Index(type.element, self.whole, Constant(INT, self.number), type.element.size)
        if isinstance(type, Record) and self.number < len(type.fields):
            return Member(type.fields[self.number].type, self.whole, type.fields[self.number])
        return None

    def advance(self) -> None:
        type = self.whole.type
        self.number = len(type.fields) if isinstance(type, Record) and type.union else self.number + 1


def _string_in(node: Node) -> Node | None:
    while node.kind in (Kind.BRACKETS, Kind.IMPLICIT) and len(node.children) == 1:
        node = node.children[0]
    return node if node.kind == Kind.STRING else None


def _holds_text(place: Expression) -> bool:
    return isinstance(place.type, Array) and isinstance(place.type.element, Scalar)


class InitializerReader:
    """Reads the initialiser of one variable."""

    def __init__(self, reader: ExpressionReader, variable: Variable) -> None:
        self._reader = reader
        self._scope = reader.scope
        self._result = Initialize(VOID, variable, [])

    def read(self, node: Node | None) -> Initialize:
        if node is not None:
            variable = self._result.variable
            self._fill(Name(variable.type, variable), node)
        return self._result

    def _fill(self, place: Expression, node: Node) -> None:
        if _holds_text(place) and (string := _string_in(node)):
            self._fill_text(place, string)
        elif node.kind != Kind.INITIALIZER_LIST or isinstance(place.type, Vector):
            value = self._reader.make.convert(node, self._reader.value(node), place.type)
            self._result.parts.append((place, value))
        elif not node.children:
            return
        elif not isinstance(place.type, Array | Record) or (
            _holds_text(place) and _string_in(node.children[0])
        ):
            self._fill(place, node.children[0])
        else:
            self._scope.enter(node)
            self._fill_list(place, node)
            self._scope.depth -= 1

    def _fill_text(self, place: Expression, string: Node) -> None:
        spelled = libclang.spelling(string.cursor)
        if not spelled.startswith('"'):
            raise self._scope.violation(string, "wide strings are not part of WebCL C")
        characters = codecs.decode(spelled[1:-1], "unicode_escape")
        for number, character in enumerate(characters + "\0"):
            part = _Position(place, number).part()
            if part is not None and isinstance(part.type, Scalar):
                self._result.parts.append((part, Constant(part.type, part.type.wrap(ord(character)))))

    def _fill_list(self, place: Expression, node: Node) -> None:
        path = [_Position(place)]
        for item in node.children:
            if item.kind == Kind.IMPLICIT and len(item.children) > 1:
                path = self._designate(place, item.children[:-1])
                item = item.children[-1]
            while (part := path[-1].part()) is None and len(path) > 1:
                path.pop()
                path[-1].advance()
            while part is not None and self._opens(part, item):
                path.append(_Position(part))
                part = path[-1].part()
            if part is not None:
                self._fill(part, item)
                path[-1].advance()

    def _opens(self, part: Expression, item: Node) -> bool:
        """Whether `item` is only the first value of `part`, whose braces were left out."""
        if item.kind == Kind.INITIALIZER_LIST or (_holds_text(part) and _string_in(item)):
            return False
        return isinstance(part.type, Array | Record) and self._scope.type_of(item) != part.type

    def _designate(self, place: Expression, designators: list[Node]) -> list[_Position]:
        path: list[_Position] = []
        for designator in designators:
            if designator.kind != Kind.MEMBER_NAME:
                numbers = [int(libclang.evaluate(designator.cursor) or 0)]
            elif isinstance(place.type, Record):
                name = libclang.spelling(designator.cursor)
                if not name.isidentifier():
                    continue
                numbers = [field.number for field in member_path(place.type, name)]
            else:
                numbers = []
            for number in numbers or [1 << 31]:
                path.append(_Position(place, number))
                part = path[-1].part()
                if part is None:
                    raise self._scope.violation(designator, "this designator is not part of WebCL C")
                place = part
        return path
