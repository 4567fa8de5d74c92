"""Adding the 1.0 spelling of an older form to the error that 1.0 has for it.

The 1.0 method does the refusing, so the error is the specification's. The arguments are only looked at then.
"""

import functools
import warnings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

from webcl import constants as cl
from webcl._dialects import constants as older
from webcl._dialects import shapes
from webcl._dialects.refusals.spellings import FORM_OF_NAME, SPELLINGS
from webcl._idl.errors import WebCLException

Method = TypeVar("Method", bound=Callable[..., Any])

#: Given an object and a call's positional arguments, the id of the older form that they are in, if any.
Recogniser: TypeAlias = Callable[[Any, tuple[Any, ...]], str | None]


def hint(spelling: str) -> str:
    return f"This is a form from before WebCL 1.0, which has: {spelling}. `import webcl` takes both."


def explained(recognise: Recogniser) -> Callable[[Method], Method]:
    """Has a method's errors show the 1.0 spelling, if `recognise` knows the arguments."""

    def wrap(method: Method) -> Method:
        @functools.wraps(method)
        def explaining(self: Any, /, *args: Any, **named: Any) -> Any:
            try:
                return method(self, *args, **named)
            except (WebCLException, TypeError) as error:
                refused = isinstance(error, WebCLException) and "inside a callback" in error.message
                if (form := "blocking-in-callback" if refused else recognise(self, args)) is not None:
                    _append(error, hint(SPELLINGS[form]))
                raise

        return cast(Method, explaining)

    return wrap


def _append(error: WebCLException | TypeError, text: str) -> None:
    if isinstance(error, WebCLException):
        error.message += f"\n{text}"
        error.args = (error.name, error.message)
    else:
        error.args = (f"{error}\n{text}",)


def warn_of_case(name: str, supported: Iterable[str]) -> None:
    """`enableExtension` has no error, only False, so this one form gets a warning."""
    if isinstance(name, str) and (proper := shapes.proper_case(name, supported)) != name:
        warnings.warn(hint(f'enableExtension("{proper}")'), stacklevel=3)


def missing(owner: str, name: str, interfaces: list[str]) -> AttributeError:
    """The error for a name that `owner`, which has these interfaces, lacks."""
    keys = [f"{interface}.{name}" for interface in interfaces]
    spelling = None
    if "WebCL" in interfaces:
        keys.append(name)
        if name in older.__all__:
            plain = name.removeprefix("CL_")
            standard = next((each for each in (plain, f"UNMASKED_{plain}") if hasattr(cl, each)), None)
            spelling = f"webcl.{standard}" if standard else "no such constant"
    spelling = next((SPELLINGS[FORM_OF_NAME[key]] for key in keys if key in FORM_OF_NAME), spelling)
    return AttributeError(f"{owner} has no attribute {name!r}" + (f"\n{hint(spelling)}" if spelling else ""))


class WithoutOlderNames:
    """Answers the older name of a member with the one in 1.0."""

    if not TYPE_CHECKING:  # A type checker would take it to mean that every name exists.

        def __getattr__(self, name):
            interfaces = [kind.__name__.removesuffix("Root") for kind in type(self).__mro__]
            raise missing(f"{type(self).__name__!r} object", name, interfaces)
