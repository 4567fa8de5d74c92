"""`Error` and its kin, `throw` and `catch`."""

import builtins
import re
from typing import Any, ClassVar

from webcl._idl.coercion import to_text, undefined
from webcl._idl.errors import WebCLException
from webcl.js._objects import Object, Untranslated, create, mark, methods, own

#: Python's words for an operation that JavaScript would have gone through with. Such an error is the port's.
_OPERATION = re.compile(
    "unsupported operand|not supported between|can only concatenate|bad operand|positional argument"
)
_OF_NOTHING = re.compile("'(NoneType|Undefined)' object")
WEBCL_METHOD = re.compile(
    r"(get|set|create|en|release|build|finish|flush|wait|unload|validate|abort|WebCL)\w*"
)


def _give_prototype(kind: "type[Error]", parent: Object) -> None:
    prototype = create(parent)
    own(prototype).update(name=kind.__name__, message="", constructor=kind)
    mark(prototype, "__hidden__", *own(prototype))
    kind.prototype = kind.__proto__ = prototype


class Error(Object, Exception):
    """An exception that is also an object, with a `name` and a `message`."""

    captureStackTrace: ClassVar[Any] = staticmethod(lambda *_: undefined)

    def __init__(self, message: object = undefined, *_: object) -> None:
        if message is not undefined:
            own(self)["message"] = to_text(message)
        own(self)["stack"] = _describe(self)
        mark(self, "__hidden__", "message", "stack")

    def __init_subclass__(cls) -> None:
        _give_prototype(cls, Error.prototype)


_give_prototype(Error, Object.prototype)


def _describe(error: Any) -> str:
    return ": ".join(text for text in (to_text(error.name), to_text(error.message)) if text)


@methods(Error.prototype)
class _ErrorMethods:
    def toString(this: Any) -> str:
        return _describe(this)


class TypeError(Error):
    pass


class RangeError(Error):
    pass


class ReferenceError(Error):
    pass


class SyntaxError(Error):
    pass


class Thrown(Exception):
    """Carries a value that is no exception."""

    def __str__(self) -> str:
        return to_text(self.args[0])


def thrown(value: object) -> Exception:
    """`raise thrown(value)` is JavaScript's `throw value`, for any value."""
    return value if isinstance(value, Exception) else Thrown(value)


def caught(error: Exception) -> Any:
    """What JavaScript's `catch` would have got. An error that only Python has is raised again, and is not hidden."""
    match error:
        case Thrown():
            return error.args[0]
        case Error() | WebCLException():
            return error
        case NameError():
            return ReferenceError(f"{error.name} is not defined" if error.name else error)
        case RecursionError():
            return RangeError("Maximum call stack size exceeded")
        case ValueError() if "read-only" not in str(error):
            return RangeError(error)
        case builtins.TypeError() if not _OPERATION.search(str(error)):
            return TypeError(error)
        case AttributeError() if _OF_NOTHING.match(str(error)):
            return TypeError(error)
        case AttributeError(obj=int() | float(), name=str(name)) if WEBCL_METHOD.fullmatch(name):
            return TypeError(f"{name} is not a function")
    raise Untranslated(f"JavaScript would not have thrown this {type(error).__name__}: {error}") from error
