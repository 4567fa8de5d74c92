"""Writes the arguments of a WebCL call. JavaScript ignores those that are too many, and takes text for a number."""

import inspect
import sys
from functools import cache
from typing import TYPE_CHECKING

from webcl._bridge.numbers import positions
from webcl._porting.translate import hosts
from webcl._porting.translate.code import Code, Use, call, infix
from webcl._porting.translate.context import Context
from webcl._porting.translate.tree import Node
from webcl._porting.translate.values import ABSENT

if TYPE_CHECKING:
    from webcl._porting.translate.expressions import Expressions

#: Which argument of a WebCL call is sure to be its callback.
_CALLBACKS = {"setCallback": 1, "waitForEvents": 1, "finish": 0}


@cache
def _parameters(method: str) -> list[str]:
    """Those of the interface in which the method has most."""
    found = (getattr(interface, method, None) for interface in hosts.INTERFACES)
    lists = (
        [
            p.name
            for p in inspect.signature(each).parameters.values()
            if p.kind != p.KEYWORD_ONLY and p.name != "self"
        ]
        for each in found
        if inspect.isroutine(each)
    )
    return max(lists, key=len, default=[])


class Arguments:
    def __init__(self, context: Context, expressions: "Expressions") -> None:
        self._context, self._types, self._expressions = context, context.types, expressions

    def of_webcl(self, node: Node, use: Use) -> dict[Node, Code]:
        """`use` is PASSED if the call can go nowhere else."""
        method, arguments = node.kids[0].text, node.kids[1:]
        parameters = _parameters(method)
        is_sure = (
            use is Use.PASSED and method in hosts.WEBCL_MEMBERS and node not in self._context.calls.spread
        )
        numbers = positions(parameters) if is_sure else {}
        # The older forms of the calls on images have more parameters.
        most = len(parameters) if is_sure and "Image" not in method else sys.maxsize
        written = {}
        for at, argument in enumerate(arguments):
            if at >= most and all(map(self._context.effects.is_pure, arguments[at:])):
                break
            code = self._number(argument, single=numbers[at]) if at in numbers else None
            code = code or self._expressions.write(argument, use)
            is_callback = any(site.kind == "function" for site in self._types[argument].sites) or (
                argument.kind != "constant" and at == _CALLBACKS.get(method)
            )
            written[argument] = self._context.helper("queued", code) if is_callback else code
        return written

    def _number(self, node: Node, *, single: bool) -> Code | None:
        """None if it needs no conversion. Unless it is to be a `single` number, it may be a list of them."""
        context, value = self._context, self._types[node]
        arrays = [site for site in value.sites if site.kind == "array"]
        is_text = (
            value.may("str") and not value.unknown and (single or not (value.sites or value.may("null")))
        )
        if single and value.atoms and value.only(ABSENT):
            return (
                infix(self._expressions.write(node), "or", Code("0"))
                if node.kind != "constant"
                else Code("0")
            )
        if is_text or (single and arrays):
            return call(context.builtin("Number"), self._expressions.write(node))
        if not any(context.inference.heap.holds_text(site) for site in arrays):
            return None
        if node.kind == "array":
            items = (self._number(kid, single=False) or self._expressions.write(kid) for kid in node.kids)
            return Code(f"[{', '.join(map(str, items))}]")
        if value.unknown or value.may("null"):
            return None
        return call(
            f"{context.builtin('Array')}.from_", self._expressions.write(node), context.builtin("Number")
        )
