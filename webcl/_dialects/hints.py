"""Adding the 1.0 spelling of an older form to the error that 1.0 has for it.

The 1.0 method does the refusing, so the error is the specification's. The arguments are only looked at then.
"""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, NoReturn, ParamSpec, TypeVar, cast

from webcl import constants as cl
from webcl._dialects import constants as older
from webcl._dialects.forms import Call, Form, M
from webcl._dialects.table import FORMS
from webcl._idl.errors import WebCLException, warn

P = ParamSpec("P")
Owner = TypeVar("Owner")

_FORM_OF_NAME = {name: form for form in FORMS.rows for name in form.names}


def _hint(spelling: str) -> str:
    return f"This is a form from before WebCL 1.0, which has: {spelling}. `import webcl` takes both."


def _form_of(call: Call | None) -> Form | None:
    if call is None:
        return None
    forms = FORMS.of(call.method)
    return next((form for form in forms if (test := form.symptom or form.recognise) and test(call)), None)


def explained(method: M) -> M:
    """A 1.0 method whose errors show the 1.0 spelling, if the call was in an older form."""

    @wraps(method)
    def explaining(owner: object, /, *args: object, **named: object) -> object:
        try:
            return method(owner, *args, **named)
        except (WebCLException, TypeError) as error:
            if (form := _form_of(FORMS.bind(method, owner, args, named))) is None:
                raise
            if isinstance(error, WebCLException):
                error.message += f"\n{_hint(form.standard)}"
                error.args = (error.name, error.message)
            else:
                error.args = (f"{error}\n{_hint(form.standard)}",)
            raise

    return cast(M, explaining)


def command(method: Callable[Concatenate[Owner, P], None]) -> Callable[Concatenate[Owner, P], None]:
    """`explained`, for a command, which in 1.0 returns nothing."""
    return explained(method)


def warned(method: M) -> M:
    """`enableExtension` has no error, only False, so its older form gets a warning."""

    @wraps(method)
    def warning(owner: object, /, extensionName: str) -> object:
        call = FORMS.bind(method, owner, [extensionName], {})
        if call is not None and _form_of(call) is not None:
            FORMS.rewrite(call)
            warn(_hint(f'enableExtension("{call["extensionName"]}")'))
        return method(owner, extensionName)

    return cast(M, warning)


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
    spelling = next((_FORM_OF_NAME[key].standard for key in keys if key in _FORM_OF_NAME), spelling)
    return AttributeError(f"{owner} has no attribute {name!r}" + (f"\n{_hint(spelling)}" if spelling else ""))


def refuse_name(owner: object, name: str) -> NoReturn:
    """A `__getattr__` that answers the older name of a member with the one in 1.0."""
    raise missing(f"{type(owner).__name__!r} object", name, [kind.__name__ for kind in type(owner).__mro__])
