"""JavaScript's meanings, for ports.

A number is an int or a float, a string a str, and `null` is None. The capitalised names, the timers and the like are
JavaScript's own globals. The others stand for operators, and are meant to be read with their prefix: `js.int32(x)`.
"""

from webcl._idl.coercion import identical, undefined
from webcl.js._arrays import (
    Array,
    Float32Array,
    Float64Array,
    Int8Array,
    Int16Array,
    Int32Array,
    Uint8Array,
    Uint8ClampedArray,
    Uint16Array,
    Uint32Array,
)
from webcl.js._buffer import Buffer
from webcl.js._canvas import Image, ImageData
from webcl.js._console import alert, console
from webcl.js._dates import Date, performance
from webcl.js._document import XMLHttpRequest, document
from webcl.js._errors import Error, RangeError, ReferenceError, SyntaxError, TypeError, caught, thrown
from webcl.js._events import Event
from webcl.js._forms import Option
from webcl.js._json import JSON
from webcl.js._loop import (
    clearInterval,
    clearTimeout,
    queued,
    requestAnimationFrame,
    run,
    setImmediate,
    setInterval,
    setTimeout,
)
from webcl.js._members import delete, get, has, instanceof, keys, of, put, typeof
from webcl.js._node import process, require
from webcl.js._numbers import (
    Boolean,
    Infinity,
    Math,
    NaN,
    Number,
    isFinite,
    isNaN,
    parseFloat,
    parseInt,
    toFixed,
)
from webcl.js._objects import Function, Object, Untranslated, new
from webcl.js._operators import add, compare, div, equal, int32, mul, rem, span, uint32, untranslated
from webcl.js._strings import RegExp, String, decodeURIComponent, encodeURIComponent
from webcl.js._window import Window

__all__ = [
    "JSON",
    "Array",
    "Boolean",
    "Buffer",
    "Date",
    "Error",
    "Event",
    "Float32Array",
    "Float64Array",
    "Function",
    "Image",
    "ImageData",
    "Infinity",
    "Int8Array",
    "Int16Array",
    "Int32Array",
    "Math",
    "NaN",
    "Number",
    "Object",
    "Option",
    "RangeError",
    "ReferenceError",
    "RegExp",
    "String",
    "SyntaxError",
    "TypeError",
    "Uint8Array",
    "Uint8ClampedArray",
    "Uint16Array",
    "Uint32Array",
    "Untranslated",
    "Window",
    "XMLHttpRequest",
    "add",
    "alert",
    "caught",
    "clearInterval",
    "clearTimeout",
    "compare",
    "console",
    "decodeURIComponent",
    "delete",
    "div",
    "document",
    "encodeURIComponent",
    "equal",
    "get",
    "has",
    "identical",
    "instanceof",
    "int32",
    "isFinite",
    "isNaN",
    "keys",
    "mul",
    "new",
    "of",
    "parseFloat",
    "parseInt",
    "performance",
    "process",
    "put",
    "queued",
    "rem",
    "requestAnimationFrame",
    "require",
    "run",
    "setImmediate",
    "setInterval",
    "setTimeout",
    "span",
    "thrown",
    "toFixed",
    "typeof",
    "uint32",
    "undefined",
    "untranslated",
]
