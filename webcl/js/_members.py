"""The members of any value, for when it may be a string, a number, a plain function or one of WebCL's objects."""

from collections.abc import Iterator
from types import MethodType
from typing import Any

import numpy as np

from webcl._arrays.typed_arrays import TypedArray
from webcl._idl.coercion import to_integer, to_text, truthy, undefined
from webcl.js import _objects as objects
from webcl.js._arrays import TYPED, Array, has_index, is_member
from webcl.js._errors import Error
from webcl.js._numbers import Boolean, Number
from webcl.js._objects import Bound, Function, Namespace, Object, call, chain, own, to_index, unbound
from webcl.js._strings import String


def _require(target: object, action: str, key: object) -> None:
    if target is None or target is undefined:
        raise TypeError(f"Cannot {action} properties of {to_text(target)} ({action}ing '{to_text(key)}')")


def _is_indexed(target: object) -> bool:
    return isinstance(target, str | list | TypedArray)


def prototype_of(target: Any) -> Any:
    if isinstance(target, Object):
        return target.__proto__
    if isinstance(target, TypedArray):
        return TYPED[next(kind.__name__ for kind in type(target).__mro__ if kind.__name__ in TYPED)].prototype
    kinds: tuple[tuple[Any, Any], ...] = (
        (str, String),
        (bool, Boolean),
        (int | float, Number),
        (list, Array),
    )
    default = Function if callable(target) else Error if isinstance(target, Exception) else Object
    return next((holder for kind, holder in kinds if isinstance(target, kind)), default).prototype


def get(target: Any, key: object) -> Any:
    """JavaScript's `target[key]`. A method that is read this way does not remember its object."""
    _require(target := unbound(target), "read", key)
    if _is_indexed(target) and (index := to_index(key)) is not None:
        return target[index] if index < len(target) else undefined
    name = to_text(key)
    if name == "__proto__":
        return prototype_of(target)
    if isinstance(target, Object):
        return objects.lookup(target, name, target)
    if name == "length" and _is_indexed(target):
        return len(target)
    if isinstance(target, list | np.ndarray):
        if name in getattr(target, "__dict__", ()):
            return vars(target)[name]
        if isinstance(target, np.ndarray) and is_member(target, name):
            return getattr(target, name)
    elif not objects.is_primitive(target):
        if (value := getattr(target, name, undefined)) is not undefined:
            return value
        if callable(target):
            return objects.lookup(objects.as_function(target), name, target)
        if name == "stack" and isinstance(target, Exception):
            return str(target)
    return objects.lookup(prototype_of(target), name, target)


def put(target: Any, key: object, value: Any) -> Any:
    """JavaScript's `target[key] = value`, which is `value`."""
    _require(target, "set", key)
    if isinstance(target, Object | Array):
        target[key] = value
    elif isinstance(target, list | TypedArray) and (index := to_index(key)) is not None:
        if isinstance(target, list):
            target.extend([undefined] * (index + 1 - len(target)))
        else:  # JavaScript may store in a range that is mapped for reading.
            target.flags.writeable = True
        if index < len(target):
            target[index] = value
    elif isinstance(target, TypedArray):  # NumPy has its own meaning for names such as `size` and `shape`.
        if not isinstance(getattr(type(target), to_text(key), None), property):
            vars(target)[to_text(key)] = value
    elif not objects.is_primitive(target):
        setattr(target, to_text(key), value)
    return value


class _Box:
    __slots__ = ("__target__",)

    def __init__(self, target: object) -> None:
        self.__target__ = target

    def __getitem__(self, key: object) -> Any:
        value = get(self.__target__, key)
        return Bound(value, self.__target__) if type(value) is Function else value

    __getattr__ = __getitem__


def of(value: object) -> Any:
    """`value` with JavaScript's methods: `of("abc").charAt(1)`, `of(255).toString(16)`, `of(f).apply(None, a)`."""
    return _Box(value)


def _has_own(target: Any, key: object) -> bool:
    if _is_indexed(target) and (index := to_index(key)) is not None:
        return has_index(target, index)
    name = to_text(key)
    return name in getattr(target, "__dict__", ()) or (name == "length" and isinstance(target, str | list))


def has(target: Any, key: object) -> bool:
    """JavaScript's `key in target`."""
    if objects.is_primitive(target := unbound(target)):
        raise TypeError(f"Cannot use 'in' operator to search for '{to_text(key)}' in {to_text(target)}")
    if isinstance(target, Object):
        return any(to_text(key) in own(holder) for holder in chain(target))
    return _has_own(target, key) or get(target, key) is not undefined


def delete(target: Any, key: object) -> bool:
    """JavaScript's `delete target[key]`."""
    _require(target := unbound(target), "read", key)
    if isinstance(target, Array) and to_index(key) is not None:
        del target[key]
        return True
    properties = getattr(target, "__dict__", {})
    if to_text(key) in properties.get("__kept__", ()):
        return False
    properties.pop(to_text(key), None)
    return True


def own_names(target: Any) -> list[str]:
    names = (
        [str(index) for index in range(len(target)) if has_index(target, index)]
        if _is_indexed(target)
        else []
    )
    if isinstance(target, Namespace):
        raise objects.Untranslated(f"webcl.js cannot list the members of {target}")
    if hasattr(target, "__dict__"):
        names += objects.own_keys(target)
    return names if isinstance(target, Object) else [name for name in names if not name.startswith("_")]


def keys(target: Any) -> Iterator[str]:
    """The names that `for (name in target)` visits."""
    if target is None or target is undefined:
        return
    names = own_names(target := unbound(target))
    if type(target).__name__.startswith("WebCL") and not hasattr(target, "__dataclass_fields__"):
        names += [name for name in dir(target) if not name.startswith("_")]
    for holder in chain(prototype_of(target)):
        names += objects.own_keys(holder)
    for name in dict.fromkeys(names):
        if objects.is_primitive(target) or has(target, name):
            yield name


def typeof(value: object) -> str:
    """JavaScript's `typeof value`."""
    if value is undefined:
        return "undefined"
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, int | float | np.number):
        return "number"
    return "string" if isinstance(value, str) else "function" if callable(value) else "object"


def instanceof(value: Any, constructor: Any) -> bool:
    """JavaScript's `value instanceof constructor`."""
    if not callable(constructor):
        raise TypeError("Right-hand side of 'instanceof' is not callable")
    if objects.is_primitive(value := unbound(value)):
        return False
    prototype = get(constructor, "prototype")
    if any(holder is prototype for holder in chain(prototype_of(value))):
        return True
    if not isinstance(constructor, type) or constructor is Object:
        return False
    # WebCL's exceptions and typed arrays are not of our classes, but of those that ours extend.
    base = constructor.__bases__[-1]
    wider = issubclass(base, TypedArray) or (base is Exception and issubclass(constructor, Object))
    return isinstance(value, base if wider else constructor)


def _class_name(value: object) -> str:
    if value is None:
        return "Null"
    if isinstance(value, list):
        return "Array"
    if typeof(value) != "object":
        return typeof(value).capitalize()
    return "Error" if isinstance(value, Exception) else type(value).__name__.lstrip("_")


@objects.methods(Object.prototype)
class _ObjectMethods:
    def hasOwnProperty(this: Any, key: object) -> bool:
        return _has_own(this, key)

    def propertyIsEnumerable(this: Any, key: object) -> bool:
        return to_text(key) in own_names(this)

    def isPrototypeOf(this: Any, value: object) -> bool:
        return not objects.is_primitive(value) and any(
            holder is this for holder in chain(prototype_of(value))
        )

    def toString(this: Any) -> str:
        return f"[object {_class_name(this)}]"

    def valueOf(this: Any) -> Any:
        return this


def _lent(function: Any, receiver: object) -> Any:
    """The function to call on `receiver`. Python's own methods keep the object that they were read from."""
    if type(function) is not MethodType or function.__self__ is receiver:
        return function
    owner, name = function.__self__, function.__name__
    if isinstance(owner, list):
        return get(Array.prototype, name)
    is_like = type(receiver) is type(owner) or isinstance(owner, TypedArray)
    return get(receiver, name) if is_like else function


@objects.methods(Function.prototype)
class _FunctionMethods:
    def call(this: Any, receiver: object, *arguments: object) -> Any:
        return call(_lent(this, receiver), receiver, *arguments)

    def apply(this: Any, receiver: object, arguments: Any) -> Any:
        count = to_integer(get(arguments, "length")) if truthy(arguments) else 0
        return call(_lent(this, receiver), receiver, *(get(arguments, index) for index in range(count)))

    def bind(this: Any, receiver: object, *first: object) -> Any:
        return lambda *rest: call(_lent(this, receiver), receiver, *first, *rest)

    def toString(this: Any) -> str:
        raise objects.Untranslated("a function's JavaScript source is not kept")
