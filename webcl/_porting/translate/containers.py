"""Writes the literals of arrays and objects, and lists of arguments."""

import re
from typing import TYPE_CHECKING

from webcl._porting.translate.code import Code, Use, call
from webcl._porting.translate.context import Context
from webcl._porting.translate.members import is_attribute
from webcl._porting.translate.tree import Node

if TYPE_CHECKING:
    from webcl._porting.translate.expressions import Expressions

#: The brackets round a string of several lines, which an item of a list does not need.
_GROUPED_STRINGS = re.compile(r'\(\n(f?".*"\n)+\)')


class Containers:
    def __init__(self, context: Context, expressions: "Expressions") -> None:
        self._context, self._types, self._expressions = context, context.types, expressions

    def listed(self, nodes: list[Node], texts: list[str], *, upright: bool = False) -> str:
        """What goes between brackets, with the comments of its items."""
        texts = [text[2:-2] if _GROUPED_STRINGS.fullmatch(text) else text for text in texts]
        notes = [([] if _holds_function(node) else node.comments, node.trailing) for node in nodes]
        if not upright and not any(above or after for above, after in notes):
            return ", ".join(texts)
        lines = (
            line
            for text, (above, after) in zip(texts, notes, strict=True)
            for line in (*above, f"{text},  {after}")
        )
        return "\n" + "\n".join(lines) + "\n"

    def elements(self, node: Node, use: Use = Use.KEPT) -> str:
        if node.value:
            self._context.tables.append(node.value)
            return f"{self._context.table_mark}{len(self._context.tables) - 1},"
        upright = len({kid.place.line for kid in node.kids}) == len(node.kids) > 1
        return self.listed(
            node.kids, [self._expressions.write(kid, use).text for kid in node.kids], upright=upright
        )

    def array(self, node: Node, use: Use) -> Code:
        if use is Use.PASSED or all(map(self._context.is_plain_list, self._types[node].sites)):
            return Code(f"[{self.elements(node)}]")
        array = self._context.builtin("Array")
        if node.value:
            return Code(f"{array}.from_([{self.elements(node)}])")
        return Code(f"{array}.of({self.elements(node)})" if node.kids else f"{array}()")

    def object(self, node: Node, use: Use) -> Code:
        keys = [pair.kids[0] for pair in node.kids]
        names = [key.text if key.kind == "string" else "" for key in keys]
        plain = use is Use.PASSED and all(names) and not any(pair.text for pair in node.kids)
        by_keyword = (
            not plain
            and all(map(is_attribute, names))
            and len({(pair.text, name) for pair, name in zip(node.kids, names, strict=True)}) == len(names)
        )
        pairs: list[Node] = []
        texts: list[str] = []
        accessors: dict[str, dict[str, Code]] = {}
        for pair, key, name in zip(node.kids, keys, names, strict=True):
            start = f"{name}=" if by_keyword else f"{self._expressions.write(key)}: "
            if _holds_function(pair):
                pair.kids[1].comments[:0], pair.comments = pair.comments, []
            value = self._expressions.write(
                pair.kids[1],
                use if plain else Use.KEPT,
                f"{pair.text}_{name}".lstrip("_") if pair.text else name,
            )
            if pair.text:
                parts = accessors.setdefault(start, {})
                parts[pair.text] = value
                value = call("property", *(f"f{kind}={code}" for kind, code in parts.items()))
                if len(parts) > 1:
                    texts = [start + value.text if text.startswith(start) else text for text in texts]
                    continue
            pairs.append(pair)
            texts.append(start + value.text)
        inside = self.listed(pairs, texts, upright=len({pair.place.line for pair in pairs}) == len(pairs) > 1)
        if plain:
            return Code(f"{{{inside}}}")
        return call(self._context.builtin("Object"), inside if by_keyword else f"{{{inside}}}")


def _holds_function(node: Node) -> bool:
    return node.kind == "function" or (node.kind == "pair" and node.kids[1].kind == "function")
