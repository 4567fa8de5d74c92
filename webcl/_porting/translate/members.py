"""Whether Python's `o.name` and `o[key]` mean what JavaScript's do, for the values that `o` may have."""

import keyword
import re

import numpy as np

from webcl import js
from webcl._arrays.typed_arrays import TypedArray
from webcl._porting.translate import hosts, values
from webcl._porting.translate.context import Context
from webcl._porting.translate.flow import counter_of
from webcl._porting.translate.tree import Node
from webcl._porting.translate.values import ABSENT, Site, Value
from webcl.js import _arrays, _canvas, _objects, _window
from webcl.js._elements import Element
from webcl.js._errors import WEBCL_METHOD

_ARRAYS = ("array", "list", "elements", "typed")
_LATER = (
    "codePointAt fromCodePoint normalize matchAll raw flat flatMap entries keys values findLast findLastIndex "
    "toSorted toReversed toSpliced".split()
)
_OF_PRIMITIVES = {name for kind in (js.String, js.Number) for name in vars(kind.prototype)} | {"length"}
#: The members that a value of some kind has in JavaScript alone, or that Python's own types have with another meaning.
_DOUBTFUL = _OF_PRIMITIVES | {
    *vars(js.Object.prototype),
    *vars(js.Function.prototype),
    "prototype",
    "constructor",
    "stack",
    "name",
    "message",
}


def is_attribute(name: str) -> bool:
    return (
        name.isascii()
        and name.isidentifier()
        and not keyword.iskeyword(name)
        and not _objects.is_internal(name)
    )


class Members:
    def __init__(self, context: Context) -> None:
        self._context = context
        nodes = context.program.top.node.walk(functions=True)
        targets = (node.kids[0] for node in nodes if node.kind == "assign" and node.kids[0].kind == "member")
        #: The members that the program adds to built-in prototypes.
        self._added = {
            target.text
            for target in targets
            if target.kids[0].text == "prototype"
            and target.kids[0].kids
            and target.kids[0].kids[0].is_global(*_window.COMMON)
        }

    def is_ours(self, site: Site) -> bool:
        """Whether it is an `Object` in the port."""
        if site.kind == "function":
            return self._context.has_this(site.what)
        return site.kind == "object" or (site.kind == "host" and site.what in (js.Date, js.RegExp))

    def spelling(self, holder: Value, name: str) -> str:
        names = {
            hosts.attribute_name(site.what, name) if site.kind in ("host", "builtin") else name
            for site in holder.sites
        }
        return names.pop() if len(names) == 1 else name

    def has_length(self, holder: Value) -> bool:
        return all(site.kind in _ARRAYS for site in holder.sites) and holder.words.only(
            "str", "given", ABSENT
        )

    def reads_plainly(self, holder: Value, name: str, *, tested: bool) -> bool:
        """`tested` says that the program expects the member to be missing at times."""
        if WEBCL_METHOD.fullmatch(name) and name in hosts.WEBCL_MEMBERS and not tested:
            holder = holder.without(*values.NUMBER, "bool")  # As in `queue = 0`, for a queue that is gone.
        if not is_attribute(name) or not holder.words.only(ABSENT, "any", "given"):
            return False
        if holder.unknown and (tested or name in self._added):
            return False
        if (holder.may("any") and name in _DOUBTFUL) or (
            holder.may("given") and name in _OF_PRIMITIVES - _arrays.METHODS
        ):
            return False
        return all(self._site_has(site, name, tested) for site in holder.sites)

    def _site_has(self, site: Site, name: str, tested: bool) -> bool:
        if self.is_ours(site) or site.kind == "window":
            return True
        if site.kind in ("array", "elements"):
            return name in _arrays.METHODS or not hasattr(list, name)
        if site.kind == "list":
            return name == "length" or name in _arrays.METHODS - {"pop", "sort", "reverse", "fill"}
        if site.kind == "webcl":
            known = name in hosts.WEBCL_MEMBERS or name in self._context.calls.defined
            return not tested and (
                known or (name.isupper() and self._context.hosts.webcl_member(site, name) is not None)
            )
        if site.kind == "function":
            return False
        if site.what is js.Error:
            return name in ("name", "message")
        if self._context.inference.heap.built_in(site, name.removesuffix("_")) is not None:
            return True
        return (
            site.kind == "host"
            and not (isinstance(site.what, type) and issubclass(site.what, np.ndarray))
            and _is_namespace(site.what)
            and not name.startswith("_")
            and name not in _DOUBTFUL
        )

    def lacking(self, holder: Value, name: str) -> str | None:
        """What the program asks of a browser or of Node that `webcl.js` does not have."""
        if (
            holder.unknown
            or name in self._context.calls.defined
            or name in _DOUBTFUL
            or (self._context.program.page and name in self._context.program.page.names)
            or re.fullmatch(_objects.OPTIONAL, name)
        ):
            return None
        for site in holder.sites:
            if site.kind == "window" and _window.is_lacking(name, page=self._context.is_page):
                return name
            if site.what is js.RegExp and site.kind == "builtin":
                return f"RegExp.{name}"
            kind = site.what if isinstance(site.what, type) else type(site.what)
            complete = site.kind == "builtin" and _is_namespace(site.what)
            if (
                site.kind in ("host", "builtin")
                and not complete
                and self._context.inference.heap.built_in(site, name) is None
            ) and (issubclass(kind, _objects.Host) or kind in (js.Date, js.Object, js.Array, js.Buffer)):
                owner = "an element's " if kind is Element else f"{kind.__name__.lstrip('_')}."
                return None if name in _canvas.NOT_DRAWN and "Canvas" in owner else owner + name
        return None

    def lacks_method(self, callee: Node) -> bool:
        """Whether this is one of the later methods of strings, arrays or the built-in objects."""
        holder = self._context.types[callee.kids[0]]
        is_built_in = holder.may("str", "any") or any(
            site.kind in (*_ARRAYS, "builtin") for site in holder.sites
        )
        return (
            is_built_in
            and callee.text in _LATER
            and not any(site.kind == "builtin" for site in self._context.types[callee].sites)
        )

    def writes_plainly(self, holder: Value, name: str) -> bool:
        is_numpys = hasattr(TypedArray, name) and any(site.kind == "typed" for site in holder.sites)
        return is_attribute(name) and not is_numpys and holder.words.only(ABSENT, "any", "given")

    def is_subscriptable(self, holder: Value) -> bool:
        return holder.words.only(ABSENT, "given") and all(
            self.is_ours(site) or site.kind in ("array", "elements", "typed") for site in holder.sites
        )

    def indexes_plainly(self, node: Node) -> bool:
        """A string, or a list that WebCL returned, has no `undefined` beyond its ends."""
        holder, key = self._context.types[node.kids[0]], node.kids[1]
        lists = [site for site in holder.sites if site.kind == "list"]
        if not self.is_subscriptable(holder.without("str", *lists)):
            return False
        if not lists and not holder.may("str"):
            return True
        if key.kind == "number" and key.value == 0 and not holder.may("str"):
            return True
        return values.is_small(self._context.types[key]) and any(
            _visits(loop, node) for loop in self._context.ranges
        )

    def may_be_method(self, value: Value) -> bool:
        return any(site.kind == "function" and site.what.uses_this for site in value.sites)


def _is_namespace(thing: object) -> bool:
    return issubclass(thing if isinstance(thing, type) else type(thing), _objects.Namespace)


def _visits(loop: Node, element: Node) -> bool:
    """Whether this is `a[i]` in a loop whose test is `i < a.length`."""
    test, (array, key) = loop.kids[1], element.kids
    bound = test.kids[1]
    same = (
        bound.kind == "member"
        and bound.text == "length"
        and array.variable is not None
        and bound.kids[0].variable is array.variable
    )
    return same and test.text == "<" and key.variable is counter_of(loop)
