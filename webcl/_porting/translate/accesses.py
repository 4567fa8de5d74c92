"""Writes reads of members, and calls."""

from typing import TYPE_CHECKING

from webcl._porting.translate import literals
from webcl._porting.translate.arguments import Arguments
from webcl._porting.translate.code import Code, Use, call
from webcl._porting.translate.context import Context
from webcl._porting.translate.hosts import takes
from webcl._porting.translate.inference import borrowed, has_own
from webcl._porting.translate.members import is_attribute
from webcl._porting.translate.tree import Node
from webcl._porting.translate.values import ABSENT, NUMBER
from webcl.js._window import LIBRARY

if TYPE_CHECKING:
    from webcl._porting.translate.expressions import Expressions


class Accesses:
    def __init__(self, context: Context, expressions: "Expressions") -> None:
        self._context, self._types, self._expressions = context, context.types, expressions
        self._members = expressions.members
        self._arguments = Arguments(context, expressions)

    def key(self, node: Node) -> Code:
        return (
            Code(literals.write_string(node.text))
            if node.kind == "member"
            else self._expressions.write(node.kids[1])
        )

    def access(self, node: Node, holder: Code, use: Use, key: Code | None = None) -> Code:
        key = key or self.key(node)
        unbinds = use is Use.KEPT and self._members.may_be_method(self._types[node])
        return (not unbinds and self._plain(node, holder, key, use)) or self._context.helper(
            "get", holder, key
        )

    def _plain(self, node: Node, holder: Code, key: Code, use: Use) -> Code | None:
        members, value = self._members, self._types[node.kids[0]]
        if node.kind == "index":
            return Code(f"{holder.atom}[{key}]") if members.indexes_plainly(node) else None
        if lacking := members.lacking(value, node.text):
            return self._context.refuse(node, lacking)
        if node.text == "prototype" and node.kids[0].is_global(*LIBRARY) and "WebCL" in node.kids[0].text:
            return self._context.refuse(node, "the prototype of a WebCL class")
        if node.text == "callee" and node.kids[0].text == "arguments":
            return self._context.refuse(node, "`arguments.callee`")
        if node.text == "length" and value.may("str", "given") and members.has_length(value):
            return call("len", holder)
        name = members.spelling(value, node.text)
        if members.reads_plainly(value, name, tested=use is Use.TESTED):
            return Code(f"{holder.atom}.{name}")
        is_ours = value.sites and value.words.only(ABSENT) and all(map(members.is_ours, value.sites))
        return Code(f"{holder.atom}[{key}]") if is_ours else None

    def _method(self, callee: Node) -> Code:
        members, value = self._members, self._types[callee.kids[0]]
        holder = self._expressions.write(callee.kids[0], Use.OPENED)
        key = self.key(callee)
        code = self._plain(callee, holder, key, Use.OPENED)
        binds = all(
            members.is_ours(site) or site.kind == "window" or (site.escaped and site.kind == "host")
            for site in value.sites
        )
        if code and (binds or not members.may_be_method(self._types[callee])):
            return code
        box = self._context.helper("of", holder)
        if callee.kind == "member" and is_attribute(callee.text):
            return Code(f"{box}.{callee.text}")
        return Code(f"{box}[{key}]")

    def _special_call(self, node: Node) -> Code | None:
        """The calls that are refused, or that Python has a plainer way to write."""
        callee, *arguments = node.kids
        context = self._context
        if callee.is_global("Function") or (callee.is_global("Object") and arguments):
            return context.refuse(node, f"`{callee.text}(...)`")
        if node.kind == "new" and self._types[callee].sites == [context.hosts.root]:
            return self._expressions.write(callee)
        if node.kind == "new":
            return (
                context.refuse(node, f"`new {callee.text}`")
                if callee.is_global("String", "Number", "Boolean")
                else None
            )
        if callee.is_global("Date"):
            return call(context.builtin("String"), call(context.builtin("Date")))
        if (name := borrowed(node)) and has_own(self._types[arguments[0]], name, len(arguments) - 1):
            array, *rest = (self._expressions.write(each) for each in arguments)
            return call(f"{array.atom}.{name}", *rest)
        if callee.kind != "member" or callee.text in context.calls.defined:
            return None
        holder = callee.kids[0]
        if self._members.lacks_method(callee):
            return context.refuse(node, f"the method `{callee.text}`")
        if callee.text == "createElement" and arguments and arguments[0].text == "script":
            context.mark(node, "a script that the page adds as it runs")
        if callee.text == "getContext" and arguments and arguments[0].text != "2d":
            if arguments[0].kind == "string":
                return context.refuse(node, "WebGL")
            context.mark(node, "WebGL")
        if callee.text == "toFixed" and self._types[holder].only(NUMBER):
            return context.helper(
                "toFixed", *(self._expressions.write(each) for each in (holder, *arguments[:1]))
            )
        is_join = (
            callee.text == "join"
            and holder.kind == "array"
            and [each.kind for each in arguments] == ["string"]
        )
        if is_join and all(self._types[kid].is_text for kid in holder.kids):
            return Code(
                f"{self._expressions.write(arguments[0])}.join([{self._expressions.containers.elements(holder)}])"
            )
        return None

    def call(self, node: Node, name: str) -> Code:
        """`name` would suit the result."""
        if special := self._special_call(node):
            return special
        context, (callee, *arguments) = self._context, node.kids
        target = self._types[callee]
        is_method = node.kind == "call" and callee.kind in ("member", "index")
        function = (
            self._method(callee)
            if is_method
            else self._expressions.write(callee, Use.OPENED, "main" if name == "callback" else f"make_{name}")
        )
        typed = (
            not target.unknown
            and bool(target.sites)
            and all(site.kind == "typed" for site in self._types[node].sites)
            and node.kind == "new"
            and all(each.kind != "object" for each in arguments)
        )
        ours = any(site.kind == "function" for site in target.sites)
        passed = not ours and (node in context.calls.to_webcl or typed)
        use = Use.PASSED if passed else Use.KEPT
        if node in context.calls.to_webcl:
            written = self._arguments.of_webcl(node, use)
        else:
            is_listener = (
                callee.text in ("addEventListener", "on") and arguments and arguments[0].kind == "string"
            )
            wish = f"on_{arguments[0].text}" if is_listener else "callback"
            written = {each: self._expressions.write(each, use, wish) for each in arguments}
        inside = self._expressions.containers.listed(list(written), list(map(str, written.values())))
        if node.kind == "new" and (target.unknown or ours):
            return context.helper("new", function, *[inside] * bool(inside))
        if not all(takes(site, len(arguments)) for site in target.sites) and not function.text.startswith(
            "js.of("
        ):
            return call(f"{context.helper('of', function)}.call", "None", *[inside] * bool(inside))
        return Code(f"{function.atom}({inside})")
