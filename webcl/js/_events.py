"""A page's events."""

from typing import Any

from webcl._idl.coercion import undefined
from webcl.js._objects import Bound, Function, Host, Object, call, unbound


class EventTarget(Host):
    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        return Bound(value, self) if type(value) is Function else value

    def _listeners(self, kind: str) -> list[Any]:
        return vars(self).setdefault("_by_kind", {}).setdefault(kind, [])  # type: ignore[no-any-return]

    def addEventListener(self, kind: str, listener: object, *_: object) -> None:
        if listener and unbound(listener) not in self._listeners(kind):
            self._listeners(kind).append(unbound(listener))

    def removeEventListener(self, kind: str, listener: object, *_: object) -> None:
        if listener in self._listeners(kind):
            self._listeners(kind).remove(listener)

    def dispatchEvent(self, event: Any) -> bool:
        """Calls the handler and the listeners of this target alone: events do not bubble."""
        event.target = event.currentTarget = event.srcElement = self
        for listener in (getattr(self, f"on{event.type}"), *self._listeners(event.type)):
            if isinstance(listener, Object) and not callable(listener):
                listener.handleEvent(event)
            elif listener:
                call(listener, self, event)
        return True


def Event(kind: str, *_: object) -> Object:
    return Object(type=kind, preventDefault=lambda: undefined, stopPropagation=lambda: undefined)


def fire(target: EventTarget, kind: str, **details: object) -> None:
    event = Event(kind)
    vars(event).update(details)
    target.dispatchEvent(event)
