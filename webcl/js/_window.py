"""The global object, whose properties are a port's global variables."""

import keyword
import re
from typing import Any

import webcl
from webcl._idl.coercion import undefined
from webcl.js._document import document
from webcl.js._events import EventTarget, fire
from webcl.js._loop import loop
from webcl.js._objects import Host, Untranslated

#: The names that a port itself uses.
_TAKEN = frozenset("js sys cache Path this len range float property globals isinstance Exception".split())
#: Other names for what `webcl.js` has.
ALIASES = {
    "clearImmediate": "clearTimeout",
    "cancelAnimationFrame": "clearTimeout",
    "webkitRequestAnimationFrame": "requestAnimationFrame",
}
#: The globals of both hosts, and those of each, that `webcl.js` has.
COMMON = frozenset(
    "Array Boolean Date Error Float32Array Float64Array Function Infinity Int16Array Int32Array Int8Array JSON Math "
    "NaN Number Object RangeError ReferenceError RegExp String SyntaxError TypeError Uint16Array Uint32Array "
    "Uint8Array Uint8ClampedArray clearInterval clearTimeout console decodeURIComponent encodeURIComponent "
    "isFinite isNaN parseFloat parseInt performance setInterval setTimeout undefined".split()
)
NODE = frozenset("Buffer clearImmediate process require setImmediate".split())
PAGE = frozenset(
    "Event Image ImageData Option XMLHttpRequest alert cancelAnimationFrame document requestAnimationFrame "
    "webkitRequestAnimationFrame".split()
)
#: Those of a page that are reached through its `Window`.
MEMBERS = frozenset(
    "addEventListener close location navigator parent removeEventListener scrollTo top".split()
)
#: Those that `webcl` has.
LIBRARY = frozenset(
    {"ArrayBuffer", "DataView", *(name for name in webcl.__all__ if name.startswith("WebCL"))}
)
#: Some that JavaScript has and we lack. It would be wrong to call them undefined.
_LACKING = re.compile(
    "eval|(un)?escape|(en|de)codeURI|Map|Set|Weak(Map|Set|Ref)|Symbol|Promise|Proxy|Reflect|Big\\w+|Intl|URL|Blob|fetch|"
    "atob|btoa|crypto|Text(En|De)coder|(Eval|URI)Error|SharedArrayBuffer|Atomics|WebAssembly|queueMicrotask|structuredClone"
)
_LACKING_IN_PAGES = re.compile(
    "WebGL\\w+|HTML\\w*Element|[A-Z]\\w*Event|Worker|WebSocket|File(Reader|List)?|Audio\\w*|DOMParser|Node|Element|"
    "(local|session)Storage|screen|history|(inner|outer)(Width|Height)|getComputedStyle|open|prompt|confirm|print|postMessage"
)


def is_lacking(name: str, *, page: bool) -> bool:
    return bool(_LACKING.fullmatch(name) or (page and _LACKING_IN_PAGES.fullmatch(name)))


def python_name(name: str) -> str:
    """What a JavaScript variable is called in Python."""
    name = name.replace("$", "S_")
    return name + "_" if keyword.iskeyword(name) or name in _TAKEN or name[:2] == "__" == name[-2:] else name


class _Navigator(Host):
    userAgent: str = "Mozilla/5.0 (webcl.js)"
    appName: str = "Netscape"


class Window(EventTarget):
    """`window = Window(globals())`. With `page=False` it is Node's `global`."""

    location = document.location
    navigator = _Navigator()
    devicePixelRatio: int = 1

    def __init__(self, variables: dict[str, Any], *, page: bool = True) -> None:
        vars(self).update(_variables=variables, _page=page)
        variables["__window__"] = self  # It is `this` in a function that is called without an object.
        if page:
            loop.posted.put(self._load)

    def _load(self) -> None:
        document.readyState = "complete"
        fire(document, "DOMContentLoaded")
        fire(self, "DOMContentLoaded")
        for image in document.getElementsByTagName("img"):
            if image.hasAttribute("onload"):
                fire(image, "load")
        fire(self, "load")

    def __getattribute__(self, name: str) -> Any:
        if not name.startswith("_") and python_name(name) in self._variables:
            return self._variables[python_name(name)]
        return super().__getattribute__(name)

    def __getattr__(self, name: str) -> Any:
        from webcl import js

        if python_name(name) in self._variables:
            return self._variables[python_name(name)]
        if name in COMMON or name in (PAGE if self._page else NODE):
            return getattr(js, ALIASES.get(name, name))
        if name in LIBRARY or name == "webcl":
            return getattr(webcl, "WebCL" if name == "webcl" else name)
        if name in (
            ("window", "self", "top", "parent", "globalThis") if self._page else ("global", "globalThis")
        ):
            return self
        if is_lacking(name, page=self._page):
            raise Untranslated(f"webcl.js has no {name}")
        return document.getElementById(name) or undefined

    def __setattr__(self, name: str, value: object) -> None:
        self._variables[python_name(name)] = value

    def scrollTo(self, *_: object) -> None:
        """Does nothing."""

    def close(self) -> None:
        """Cancels every timer, so that the program ends."""
        loop.timers.clear()
