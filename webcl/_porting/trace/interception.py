"""The one point at which calls are recorded.

In a traced process, and in no other, each method of the two entry points is wrapped. So the library has no test for
tracing on any path, and a fast path cannot escape it. An older name that only calls a method of 1.0 needs no wrapper.
"""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from types import FunctionType, MethodType
from typing import NamedTuple

import webcl
import webcl.strict
from webcl._dialects.forms import Call, Forms, Method
from webcl._dialects.table import FORMS
from webcl._idl.errors import WebCLException

#: The older names that do not go through the method that they stand for.
_ALIASES = {"setKernelArg": "setArg"}
_NO_FORMS = Forms()


class Invocation(NamedTuple):
    """A call, as the program made it."""

    method: Method
    #: The method of 1.0 that it stands for.
    standard: Method
    strict: bool
    owner: object
    args: Sequence[object]
    named: Mapping[str, object]

    def run(self) -> object:
        return self.method(self.owner, *self.args, **self.named)

    def in_standard_form(self) -> Call | None:
        """The arguments by their names in 1.0, as far as they can be read. Those of `setArg` stay as given."""
        forms = _NO_FORMS if self.strict else FORMS
        call = forms.bind(self.standard, self.owner, self.args, self.named)
        if call is not None and call.name != "setArg":
            with suppress(WebCLException, TypeError):
                forms.rewrite(call)
        return call


def intercept(observer: Callable[[Invocation], object]) -> None:
    """From now on, `observer` is given each call to make."""
    wrappers = [
        (kind, name, _wrapper(observer, method, standard, api is webcl.strict))
        for api in (webcl, webcl.strict)
        for kind in {type(api.WebCL), *filter(inspect.isclass, vars(api).values())}
        for name, method in inspect.getmembers_static(kind, inspect.isfunction)
        if (name == "__await__" or name[0] != "_") and (standard := _standard(kind, name, method))
    ]
    for kind, name, wrapper in wrappers:
        setattr(kind, name, wrapper)
    for api in (webcl, webcl.strict):
        for name, member in list(vars(api).items()):
            if isinstance(member, MethodType) and member.__self__ is api.WebCL:
                setattr(api, name, getattr(api.WebCL, name))


def _standard(kind: type, name: str, method: FunctionType) -> Method | None:
    wanted = _ALIASES.get(name, method.__name__)
    interfaces = (each for each in kind.__mro__ if each.__module__.startswith("webcl._api."))
    return next((vars(each)[wanted] for each in interfaces if wanted in vars(each)), None)


def _wrapper(
    observer: Callable[[Invocation], object], method: Method, standard: Method, strict: bool
) -> Method:
    @functools.wraps(method)
    def observed(owner: object, /, *args: object, **named: object) -> object:
        return observer(Invocation(method, standard, strict, owner, args, named))

    return observed
