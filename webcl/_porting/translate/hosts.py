"""What inference knows of `webcl.js` and of WebCL. It reads their members and annotations, so they cannot disagree."""

import inspect
import re
import typing
from functools import cache, reduce
from operator import or_
from typing import Any

import webcl
from webcl import clu, js
from webcl._arrays.typed_arrays import TypedArray
from webcl._idl import queries
from webcl._porting.translate import values
from webcl._porting.translate.values import ANY, BOOL, COUNT, NOTHING, NULL, STR, UNDEFINED, Site, Value
from webcl.js import _canvas, _window
from webcl.js._elements import KINDS, Element
from webcl.js._errors import WEBCL_METHOD
from webcl.js._node_image import Bitmap
from webcl.js._objects import Function, Namespace, Object, chain, own

INTERFACES = [getattr(webcl, name) for name in sorted(_window.LIBRARY) if name.startswith("WebCL")]
#: The members of WebCL's interfaces.
WEBCL_MEMBERS = frozenset(
    name
    for interface in INTERFACES
    for name in (*dir(interface), *getattr(interface, "__dataclass_fields__", ()))
    if not name.startswith("_")
)
#: Those of its methods that nothing else is likely to have.
ONLY_OF_WEBCL = re.compile(
    r"enqueue[A-Z]\w+|set(Kernel)?Arg\w*|setCallback|create(Context|CommandQueue|Kernel)\w*"
)
QUERY = re.compile(r"get\w*Info")

_CONSTANTS = (
    webcl.WebCL,
    webcl.WebCL.type,
    webcl.WebCL.types,
    webcl.WebCL.size,
    webcl.WebCLKernelArgumentTypes,
)
_WEBCL_NUMBERS = {
    **dict.fromkeys(("channelOrder", "channelType", "order", "data_type", "width", "height"), COUNT),
    "status": COUNT | values.of("neg"),
}
_ELEMENTS = (Element, *dict.fromkeys(KINDS.values()))
_CLASSES = {
    "Element": Element,
    "HTMLImageElement": Element,
    "HTMLCanvasElement": Element,
    "CanvasRenderingContext2D": _canvas.CanvasRenderingContext2D,
    "ImageData": js.ImageData,
    "Uint8ClampedArray": js.Uint8ClampedArray,
    "ArrayBuffer": webcl.ArrayBuffer,
    "Buffer": js.Buffer,
    "Bitmap": Bitmap,
}
_WORDS = {
    "int": values.of("int", "wide", *values.SIGNS, bits=values.FEW),
    "float": values.of(*values.NUMBER, bits=2 * values.FEW),
    "bool": BOOL,
    "str": STR,
    "NoReturn": NOTHING,
    "Undefined": UNDEFINED,
}
#: Milliseconds since 1970 have more bits than this, but their differences have fewer.
TIME = values.of("int", "wide", "zero", "pos", bits=34)
_RESULTS = {
    **dict.fromkeys(("getTime", "valueOf", "now"), TIME),
    **dict.fromkeys(("length", "byteLength", "byteOffset", "width", "height"), COUNT),
    "charCodeAt": values.of("int", "float", "nan", "zero", "pos", bits=16),
    "getInt32": values.INT32,
    "getUint32": values.UINT32,
}


def attribute_name(holder: object, name: str) -> str:
    """Python's name for a member whose own is a keyword, such as `Array.from`."""
    return (
        f"{name}_"
        if name in ("from", "assert") and inspect.getattr_static(holder, f"{name}_", None)
        else name
    )


def takes(site: Site, count: int) -> bool:
    """False for a function of `webcl.js` that has more or fewer parameters. JavaScript would not mind."""
    if site.kind != "builtin" or not getattr(site.what, "__module__", "").startswith("webcl.js"):
        return True
    signature = inspect.signature(site.what)
    first = next(iter(signature.parameters), "")
    try:
        signature.bind(*[None] * (count + (first in ("self", "cls"))))
    except TypeError:
        return first == "this"
    return True


@cache
def _query_kinds() -> dict[int, str]:
    groups = ((name, typing.get_args(group)) for name, group in vars(queries).items())
    return {
        number: re.findall("[A-Z][a-z]+", name)[-1]
        for name, numbers in groups
        for number in numbers
        if type(number) is int
    }


class Hosts:
    def __init__(self, *, page: bool) -> None:
        self._page = page
        self._sites: dict[tuple[str, int, str], Site] = {}
        self.member = cache(self._member)
        self.element = cache(self._element)
        self.webcl_member = cache(self._webcl_member)
        #: The `WebCL` object, and all that is made from it.
        self.root, self.webcl = Site("webcl"), Site("webcl")
        self.window = Site("window", js.Window)
        self.error = self.instance(js.Error)

    def _site(self, kind: str, what: object, name: str = "") -> Value:
        key = (kind, id(what), name)
        if key not in self._sites:
            self._sites[key] = Site(kind, what, name, escaped=what is Element)
        return values.of(self._sites[key])

    def list_of(self, element: Value, kind: str = "list") -> Value:
        """One site for all such lists, whose `what` is their elements."""
        key = (kind, hash(element), "")
        return values.of(self._sites.setdefault(key, Site(kind, element)))

    def instance(self, kind: type) -> Value:
        if issubclass(kind, TypedArray):
            return self._site("typed", kind)
        if kind.__name__.startswith("WebCL") and kind is not webcl.WebCLException:
            return values.of(self.webcl)
        return self._site("host", js.Error if issubclass(kind, Exception) else kind)

    def provided(self, name: str) -> str | None:
        """The module that has this global: "js", "webcl", or "window" for the global object itself."""
        if name in _window.COMMON or name in (_window.PAGE if self._page else _window.NODE):
            return "js"
        if name in _window.LIBRARY or name == "webcl":
            return "webcl"
        return (
            "window"
            if name in (("window", "self", "globalThis") if self._page else ("global", "globalThis"))
            else None
        )

    def global_value(self, name: str) -> Value:
        match self.provided(name):
            case "js":
                return self.reflect(getattr(js, _window.ALIASES.get(name, name)), name)
            case "webcl":
                return self.reflect(getattr(webcl, "WebCL" if name == "webcl" else name), name)
            case "window":
                return values.of(self.window)
        return NOTHING

    def reflect(self, thing: Any, name: str) -> Value:
        """What is known of an object of the runtime."""
        if thing is None or thing is js.undefined:
            return NULL if thing is None else UNDEFINED
        if isinstance(thing, bool | str):
            return BOOL if isinstance(thing, bool) else STR
        if isinstance(thing, int | float):
            return values.constant(thing)
        if thing is webcl.WebCL:
            return values.of(self.root)
        if isinstance(thing, Function):
            return self._site("builtin", own(thing)["__code__"], name)
        if isinstance(thing, Namespace) or thing is clu:
            return self._site("builtin" if callable(thing) else "host", thing, name * callable(thing))
        return self._site("builtin", thing, name) if callable(thing) else ANY

    def _described(self, annotation: object, *, absent: Value) -> Value:
        text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
        value = NOTHING
        for part in re.sub(r"[\w.]+\.", "", text).split(" | "):
            if part in _CLASSES:
                value |= self.instance(_CLASSES[part])
            elif part == "list[Element]":
                value |= self.list_of(self.instance(Element), "elements")
            else:
                value |= (absent if part == text else NULL) if part == "None" else _WORDS.get(part, ANY)
        return value

    def result(self, function: Any, name: str) -> Value:
        """Of a call."""
        if isinstance(function, type):
            return self.instance(function)
        if not inspect.isroutine(function):
            function = type(function).__call__
        annotation = getattr(function, "__annotations__", {}).get("return", "Any")
        value = self._described(annotation, absent=UNDEFINED)
        return _RESULTS[name] if name in _RESULTS and (annotation is int or name == "charCodeAt") else value

    def _member(self, site: Site, name: str) -> Value | None:
        """None if the runtime has no such member."""
        holder = site.what
        if name.startswith("_"):
            return None
        if site.kind == "host" and isinstance(holder, type) and issubclass(holder, Object):
            return self.inherited(holder.prototype, name)
        for candidate in _ELEMENTS if holder is Element else [holder]:
            kind = candidate if isinstance(candidate, type) else type(candidate)
            declared = [inspect.get_annotations(base).get(name) for base in kind.__mro__]
            found = inspect.getattr_static(candidate, attribute_name(candidate, name), _MISSING)
            if isinstance(found, property):
                return self.result(found.fget, name)
            if any(declared) and not name.isupper():
                return self._described(next(filter(None, declared)), absent=NULL)
            if isinstance(found, staticmethod | classmethod):
                return self.reflect(found.__func__, name)
            if found is not _MISSING:
                return self.reflect(
                    found
                    if isinstance(found, int | float | str)
                    or callable(found)
                    or not hasattr(found, "__get__")
                    else getattr(candidate, name),
                    name,
                )
        return None

    def inherited(self, prototype: Object, name: str) -> Value | None:
        found = [own(holder)[name] for holder in chain(prototype) if name in own(holder)]
        return self.reflect(found[0], name) if found else None

    def _element(self, array: Site) -> Value:
        """Of a typed array."""
        kind, lowest, highest = array.what._exact  # noqa: SLF001
        return values.FLOAT if kind is float else values.constant(lowest) | values.constant(highest) | COUNT

    def _webcl_member(self, site: Site, name: str) -> Value | None:
        """None if WebCL has no such member."""
        if site is self.root and name in ("type", "types", "size", "WebCLKernelArgumentTypes"):
            return values.of(self.root)
        if name.isupper():
            found = [values.constant(int(getattr(each, name))) for each in _CONSTANTS if hasattr(each, name)]
            return reduce(or_, found) if found else None
        if name in _WEBCL_NUMBERS:
            return _WEBCL_NUMBERS[name]
        if name not in WEBCL_MEMBERS or name in ("type", "size"):
            return None
        return self._site("builtin", self.webcl, name) if WEBCL_METHOD.fullmatch(name) else ANY

    def webcl_result(self, method: str, query: str) -> Value:
        """`query` is the name of the last argument."""
        interface = values.of(self.webcl)
        if QUERY.fullmatch(method):
            match _query_kinds().get(getattr(webcl.WebCL, query, -1) if query.isupper() else -1):
                case "Text":
                    return STR
                case "Boolean":
                    return BOOL
                case "Number" if "PROFILING" in query or query.endswith(("MEM_SIZE", "ALLOC_SIZE")):
                    return TIME
                case "Number" if query.endswith(("WORK_GROUP_SIZE", "COMPUTE_UNITS", "SIZE_MULTIPLE")):
                    return COUNT.without("zero")
                case "Number":
                    return COUNT | values.of("neg" if query.endswith("STATUS") else "wide")
                case "Numbers":
                    return self.list_of(COUNT)
                case "Devices":
                    return self.list_of(interface)
                case None:
                    return ANY
            return interface | NULL
        if re.fullmatch(
            r"get(Platform|Device)(s|IDs)|createKernelsInProgram|getSupportedImageFormats", method
        ):
            return self.list_of(interface)
        if method.startswith(("create", "WebCL", "getExtension")) and method != "createPinnedArray":
            return interface | (NULL if method == "getExtension" else NOTHING)
        if method.startswith("enqueue") and not method.startswith("enqueueMap"):
            return interface | NULL
        return {"enableExtension": BOOL, "getSupportedExtensions": self.list_of(STR)}.get(method, ANY)


_MISSING: Any = object()
