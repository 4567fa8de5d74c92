"""The members of `Object` itself, such as `Object.keys`."""

from typing import Any

from webcl._idl.coercion import to_text, truthy, undefined
from webcl.js import _objects as objects
from webcl.js._arrays import Array
from webcl.js._members import get, has, own_names, prototype_of, put
from webcl.js._objects import Object, mark, own, unbound


def keys(target: object) -> Array:
    if target is None or target is undefined:
        raise TypeError("Cannot convert undefined or null to object")
    return Array.from_(own_names(unbound(target)))


def values(target: object) -> Array:
    return Array.from_([get(target, name) for name in own_names(target)])


def entries(target: object) -> Array:
    return Array.from_([Array.of(name, get(target, name)) for name in own_names(target)])


def getOwnPropertyNames(target: object) -> Array:
    return Array.from_(
        objects.own_keys(target, hidden=True) if isinstance(target, Object) else own_names(target)
    )


def getPrototypeOf(target: object) -> Any:
    return prototype_of(unbound(target))


def assign(target: Any, *sources: object) -> Any:
    for source in sources:
        for name in own_names(source):
            put(target, name, get(source, name))
    return target


def create(prototype: object, descriptors: object = undefined) -> Any:
    return defineProperties(objects.create(prototype), descriptors)


def defineProperties(target: Any, descriptors: object) -> Any:
    for name in own_names(descriptors):
        defineProperty(target, name, get(descriptors, name))
    return target


def defineProperty(target: Any, key: object, descriptor: object) -> Any:
    if not isinstance(target, Object):
        raise objects.Untranslated("webcl.js defines properties only on plain objects and functions")
    name = to_text(key)
    is_new = name not in own(target)
    getter, setter = get(descriptor, "get"), get(descriptor, "set")
    if getter or setter:
        own(target)[name] = property(getter or None, setter or None)
    elif is_new or has(descriptor, "value"):
        own(target)[name] = get(descriptor, "value")
    for flag, trait in (
        ("enumerable", "__hidden__"),
        ("writable", "__fixed__"),
        ("configurable", "__kept__"),
    ):
        if truthy(get(descriptor, flag)):
            own(target).get(trait, set()).discard(name)
        elif is_new or has(descriptor, flag):
            mark(target, trait, name)
    return target


def preventExtensions(target: Any) -> Any:
    if isinstance(target, Object):
        mark(target, "__sealed__")
    elif not objects.is_primitive(target):
        raise objects.Untranslated("webcl.js seals and freezes only plain objects and functions")
    return target


def seal(target: Any) -> Any:
    if isinstance(target, Object):
        mark(target, "__kept__", *own(target))
    return preventExtensions(target)


def freeze(target: Any) -> Any:
    if isinstance(target, Object):
        mark(target, "__fixed__", *own(target))
    return seal(target)
