"""Objects and functions: properties, prototypes and `this`.

An object's own properties are its `__dict__`. What we keep about it is there too, under names with double underscores,
which are the only ones that Python's rules still apply to.
"""

import dataclasses
import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from types import FunctionType
from typing import Any, ClassVar

import numpy as np

from webcl._idl.coercion import to_number, to_text, undefined

own: Callable[[object], dict[str, Any]] = vars
_python_attribute = object.__getattribute__
_ABSENT = object()
OPTIONAL = re.compile(r"on[a-z]+|onDOM\w+|(moz|webkit|ms|o)[A-Z].*|attachEvent|all")


class Untranslated(BaseException):
    """The program has reached something that has no counterpart here. No `catch` of its own can hide this."""


class Namespace:
    """A built-in object that has all of its members, so that any other is `undefined`."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return undefined

    def __str__(self) -> str:
        return f"[object {type(self).__name__.lstrip('_')}]"


class Host(Namespace):
    """An object of Node's or a browser's, of which we have a part. To ask for the rest is an error."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or OPTIONAL.fullmatch(name):
            return super().__getattr__(name)
        raise Untranslated(f"webcl.js has no {type(self).__name__.lstrip('_')}.{name}")


def is_internal(name: str) -> bool:
    return name[:2] == "__" == name[-2:]


def to_index(key: object) -> int | None:
    """The array index that a key stands for, if any: 2, 2.0 and "2" are the same one."""
    if isinstance(key, str):
        return int(key) if key.isascii() and key.isdigit() and str(int(key)) == key else None
    if isinstance(key, float):
        return int(key) if key.is_integer() and key >= 0 else None
    return (key if key >= 0 else None) if type(key) is int else to_index(to_text(key))


def chain(target: "Object | None") -> "Iterator[Object]":
    """An object, and then each of its prototypes."""
    while isinstance(target, Object):
        yield target
        target = target.__proto__


def lookup(target: "Object", name: str, this: object) -> Any:
    for holder in chain(target):
        if (value := own(holder).get(name, _ABSENT)) is not _ABSENT:
            if type(value) is property:
                return undefined if value.fget is None else call(value.fget, this)
            return value
    return undefined


def own_keys(target: object, *, hidden: bool = False) -> list[str]:
    """In JavaScript's order: indices first, and then the rest as they were added."""
    skipped = () if hidden else own(target).get("__hidden__", ())
    names = [name for name in own(target) if not is_internal(name) and name not in skipped]
    return sorted(names, key=lambda name: (0, index) if (index := to_index(name)) is not None else (1, 0))


def mark(target: object, trait: str, *names: str) -> None:
    """Notes that properties are `__hidden__` from loops, `__fixed__` in value, or `__kept__` from deletion."""
    own(target).setdefault(trait, set()).update(names)


class _Reflection:
    """A member of `Object` that is a function of `_reflection`, which needs arrays and so cannot be imported here."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> Callable[..., Any]:
        from webcl.js import _reflection

        return getattr(_reflection, self._name)  # type: ignore[no-any-return]


# A dataclass is one of the things that WebCL takes as a dictionary.
@dataclasses.dataclass(init=False, repr=False, eq=False)
class Object:
    """`Object(x=1)` or `Object({"x": 1})` is `{x: 1}`. `o.x` is `o["x"]`, and `undefined` if there is none."""

    prototype: ClassVar["Object"]
    __proto__: ClassVar[Any] = None
    __iter__ = None

    keys = _Reflection()
    values = _Reflection()
    entries = _Reflection()
    getOwnPropertyNames = _Reflection()
    getPrototypeOf = _Reflection()
    assign = _Reflection()
    create = _Reflection()
    defineProperties = _Reflection()
    defineProperty = _Reflection()
    preventExtensions = _Reflection()
    seal = _Reflection()
    freeze = _Reflection()

    def __init__(self, properties: Mapping[Any, object] | None = None, /, **named: object) -> None:
        for key, value in ({**properties, **named} if properties else named).items():
            own(self)[to_text(key)] = unbound(value)

    def __getattribute__(self, name: str) -> Any:
        value = _python_attribute(self, "__dict__").get(name, _ABSENT)
        if value is _ABSENT or type(value) is property:
            if is_internal(name):
                return _python_attribute(self, name)
            value = lookup(self, name, self)
        return Bound(value, self) if type(value) is Function else value

    def __setattr__(self, name: str, value: object) -> None:
        properties = own(self)
        if type(properties.get(name, _NEW)) is property or "__fixed__" in properties:
            if is_internal(name) and name != "__proto__":
                return super().__setattr__(name, value)
            for holder in chain(self):
                if type(found := own(holder).get(name)) is property:
                    if found.fset is not None:
                        call(found.fset, self, value)
                    return None
                if name in own(holder).get("__fixed__", ()):
                    return None
                if name in own(holder):
                    break
            if "__sealed__" in properties and name not in properties:
                return None
        properties[name] = unbound(value)
        return None

    def __getitem__(self, key: object) -> Any:
        return getattr(self, to_text(key))

    def __setitem__(self, key: object, value: object) -> None:
        setattr(self, to_text(key), value)

    def __str__(self) -> str:
        return to_text(primitive(self, "toString", "valueOf"))

    def __float__(self) -> float:
        return float(to_number(primitive(self, "valueOf", "toString")))

    def __repr__(self) -> str:
        from webcl.js._inspect import inspected

        return inspected(self)


#: Stands for a property that is not there yet, which a prototype may have a setter for.
_NEW = property()
Object.prototype = Object()
own(Object.prototype)["__proto__"] = None
Object.__proto__ = Object.prototype


def create(prototype: object) -> Any:
    made = Object()
    own(made)["__proto__"] = prototype
    return made


def is_primitive(value: object) -> bool:
    return value is None or value is undefined or isinstance(value, str | int | float)


def primitive(value: Any, *methods: str) -> Any:
    """What `value` is to an operator: the first primitive that one of its `methods` returns."""
    if is_primitive(value):
        return value
    if not isinstance(value, Object):
        return to_number(value) if isinstance(value, np.number) else to_text(value)
    for name in methods:
        if callable(method := getattr(value, name)) and is_primitive(result := method()):
            return result
    raise TypeError("Cannot convert object to primitive value")


class Function(Object):
    """Decorates a function whose first parameter is `this`: a method or a constructor.

    It gets as many arguments as it has parameters, with `undefined` for those that are missing.
    """

    def __init__(self, code: Callable[..., Any]) -> None:
        own(self).update(__code__=code, __counts__=_counts(code))
        _describe(self, self, code.__name__, _counts(code)[2] - 1)

    def __call__(self, *arguments: object) -> Any:
        return call(self, undefined, *arguments)


Function.prototype = Function.__proto__ = Object()


def _describe(holder: Function, function: object, name: str, length: int) -> None:
    prototype = Object(constructor=function)
    mark(prototype, "__hidden__", "constructor")
    for key, value in {"name": name, "length": length, "prototype": prototype}.items():
        own(holder).setdefault(key, value)
        mark(holder, "__hidden__", key)


def _counts(code: Callable[..., Any]) -> tuple[int, int | None, int]:
    """How many arguments a Python function needs, how many it takes (None for any number), and how many it names."""
    if type(code) is FunctionType and not hasattr(code, "__wrapped__"):
        named = code.__code__.co_argcount
        spare = code.__code__.co_flags & inspect.CO_VARARGS
        return named - len(code.__defaults__ or ()), None if spare else named, named
    try:
        parameters = inspect.signature(code).parameters.values()
    except (TypeError, ValueError):
        return 0, None, 0
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    spare = any(p.kind is p.VAR_POSITIONAL for p in parameters)
    return sum(p.default is p.empty for p in positional), None if spare else len(positional), len(positional)


class Bound:
    """What `o.method` gives: the function, which remembers `o` for a call."""

    __slots__ = ("__function__", "__this__")

    def __init__(self, function: Function, this: object) -> None:
        object.__setattr__(self, "__function__", function)
        object.__setattr__(self, "__this__", this)

    def __call__(self, *arguments: object) -> Any:
        return call(self.__function__, self.__this__, *arguments)

    def __getattr__(self, name: str) -> Any:
        if is_internal(name):
            raise AttributeError(name)
        return getattr(self.__function__, name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self.__function__, name, value)

    def __eq__(self, other: object) -> bool:
        return bool(self.__function__ is unbound(other))

    def __hash__(self) -> int:
        return id(self.__function__)


def unbound(value: Any) -> Any:
    return value.__function__ if type(value) is Bound else value


def call(function: Any, this: object, *arguments: object) -> Any:
    """Calls any function as JavaScript would."""
    code = unbound(function)
    if type(code) is Function:
        properties = own(code)
        if this is undefined or this is None:
            this = properties["__code__"].__globals__.get("__window__", this)
        code, (least, most, _), arguments = (
            properties["__code__"],
            properties["__counts__"],
            (this, *arguments),
        )
    elif callable(code):
        least, most, _ = _counts(code)
    else:
        raise TypeError(f"{to_text(function)} is not a function")
    return code(*arguments[:most], *[undefined] * (least - len(arguments)))


def as_function(code: Callable[..., Any]) -> Function:
    """A plain Python function, with the members of a JavaScript one. The two share their properties."""
    if isinstance(code := unbound(code), Function):
        return code
    function = Function.__new__(Function)
    if type(code) is FunctionType:
        object.__setattr__(function, "__dict__", code.__dict__)
    if "__code__" not in own(function):
        own(function).update(
            __code__=lambda _, *arguments: call(code, None, *arguments), __counts__=(1, None, 1)
        )
        _describe(function, code, getattr(code, "__name__", ""), _counts(code)[2])
    return function


def new(constructor: Any, *arguments: object) -> Any:
    """JavaScript's `new constructor(...)`."""
    constructor = unbound(constructor)
    if not isinstance(constructor, Function | FunctionType):
        return call(constructor, undefined, *arguments)
    this = create(as_function(constructor).prototype)
    result = call(constructor, this, *arguments)
    return this if is_primitive(result) else result


def methods(prototype: Object) -> Callable[[type], None]:
    """Decorates a class that only groups functions of `this`, which become the built-in members of `prototype`."""

    def install(group: type) -> None:
        for name, code in vars(group).items():
            if not name.startswith("_"):
                own(prototype)[name] = Function(code)
                mark(prototype, "__hidden__", name)

    return install
