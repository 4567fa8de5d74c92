"""What an older form is, and how a call in one becomes a call of WebCL 1.0."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, wraps
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

from webcl._extensions.html.overloads import name_list_and_event
from webcl._idl.coercion import undefined
from webcl._idl.values import OMITTED

Names: TypeAlias = tuple[str, ...]
Method: TypeAlias = Callable[..., object]
M = TypeVar("M", bound=Method)
R = TypeVar("R")


class Call(dict[str, Any]):
    """The arguments of a call by name, which a rewrite changes in place. One that was left out reads as None."""

    __slots__ = ("finish", "method", "owner")

    owner: Any
    #: The 1.0 method.
    method: Method
    #: What a rewrite has left to do with the result.
    finish: Callable[[Any], object] | None

    def __missing__(self, name: str) -> None:
        return None

    @property
    def name(self) -> str:
        return self.method.__name__

    def redirect(self, method: Method) -> None:
        """Puts another method, or a function of the owner, in the place of the one that was called."""
        self.method = method

    def run(self) -> object:
        unnamed = self.method.__code__.co_posonlyargcount
        leading = (
            [self.pop(name) for name in _parameters(self.method)[: unnamed - 1] if name in self]
            if unnamed
            else ()
        )
        result = self.method(self.owner, *leading, **self)
        return result if self.finish is None else self.finish(result)


class Form(NamedTuple):
    """A form that `import webcl` takes.

    It is a member that 1.0 lacks, listed in `names`, or a way of calling `methods` that 1.0 has. One of the second
    kind has no `rewrite` if it only needs a rule to be relaxed, or if 1.0 takes it anyway.
    """

    id: str
    #: D for the working drafts, N for node-webcl and K for Nokia's extension.
    dialects: str
    old: str
    #: How 1.0 spells it.
    standard: str
    #: What `webcl.strict` does: the name of its error, "warning" or "accepted".
    strict: str
    note: str = ""
    #: `Interface.member`, or a name on the module.
    names: Names = ()
    methods: Names = ()
    #: Given the 1.0 parameters and the positional arguments, the form's own parameters, if it has others.
    parameters: Callable[[Names, Sequence[object]], Names | None] | None = None
    recognise: Callable[[Call], object] | None = None
    rewrite: Callable[[Call], object] | None = None
    #: What gives the form away in a call that `webcl.strict` has refused, if that is not `recognise`.
    symptom: Callable[[Call], object] | None = None


def followed_by(name: str) -> Callable[[Names, Sequence[object]], Names]:
    """The `parameters` of a form that has one more at the end."""
    return lambda names, _: (*names, name)


@cache
def _parameters(method: Method) -> Names:
    """The positional parameters of a 1.0 method, without `self`."""
    return method.__code__.co_varnames[1 : method.__code__.co_argcount]


class Forms:
    """Some forms. A call is shown to each in turn, as those before it have left it."""

    def __init__(self, *rows: Form) -> None:
        self.rows = rows
        self._by_method: dict[str, list[Form]] = {}
        for row in rows:
            for name in row.methods:
                self._by_method.setdefault(name, []).append(row)

    def of(self, method: Method) -> Sequence[Form]:
        return self._by_method.get(method.__name__, ())

    def parameters(self, method: Method, args: Sequence[object]) -> Names:
        """The names of these positional arguments, which depend on the form that they are in."""
        names = _parameters(method)
        for form in self.of(method):
            if form.parameters is not None and (own := form.parameters(names, args)):
                return own
        return names

    def bind(
        self, method: Method, owner: object, args: Sequence[object], named: Mapping[str, object]
    ) -> Call | None:
        """The call by name, or None if its arguments fit no form's parameters."""
        call = Call(named)
        if args:
            names = self.parameters(method, args)
            call.update(zip(names, args, strict=False))
            if len(call) < len(args) + len(named):
                return None
        for name in [name for name, value in call.items() if value is OMITTED or value is undefined]:
            if call.pop(name) is undefined:
                call[name] = None
        name_list_and_event(method.__name__, _parameters(method), call)
        call.method, call.owner, call.finish = method, owner, None
        return call

    def rewrite(self, call: Call) -> None:
        for form in self.of(call.method):
            if form.rewrite is not None and form.recognise is not None and form.recognise(call):
                form.rewrite(call)

    def call(self, method: Callable[..., R], owner: object, /, *args: object, **named: object) -> R:
        """Calls a 1.0 method with arguments that may be in one of these forms."""
        call = self.bind(method, owner, args, named)
        if call is None:
            return method(owner, *args, **named)  # For Python's own TypeError.
        self.rewrite(call)
        return cast(R, call.run())

    def taken_by(self, method: M) -> M:
        """A 1.0 method that also takes these forms."""

        @wraps(method)
        def rewriting(owner: object, /, *args: object, **named: object) -> object:
            return self.call(method, owner, *args, **named)

        return cast(M, rewriting)
