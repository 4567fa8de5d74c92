"""`JSON`."""

import json
import math
from typing import Any

from webcl._idl.coercion import narrowed, to_integer, to_text, undefined
from webcl.js import _errors as errors
from webcl.js._arrays import Array
from webcl.js._members import delete, get, own_names
from webcl.js._objects import Namespace, Object, call, is_primitive
from webcl.js._strings import whole_characters


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not valid JSON")


def _adopted(value: Any) -> Any:
    if isinstance(value, list):
        return Array.from_(map(_adopted, value))
    return Object({key: _adopted(each) for key, each in value.items()}) if isinstance(value, dict) else value


def _revived(holder: Any, key: str, reviver: object) -> Any:
    value = get(holder, key)
    for name in [] if is_primitive(value) else own_names(value):
        value[name] = _revived(value, name, reviver)
        if value[name] is undefined:
            delete(value, name)
    return call(reviver, holder, key, value)


class _Writer:
    def __init__(self, replacer: Any, gap: str) -> None:
        self._replacer, self._gap = replacer, gap
        self._open: list[int] = []

    def text(self, holder: object, key: str) -> str | None:
        value = get(holder, key)
        if isinstance(value, Object) and callable(value.toJSON):
            value = value.toJSON(key)
        if callable(self._replacer):
            value = call(self._replacer, holder, key, value)
        if value is undefined or callable(value):
            return None
        if isinstance(value, str):
            return json.dumps(value, ensure_ascii=False)
        if is_primitive(value):
            return "null" if isinstance(value, float) and not math.isfinite(value) else to_text(value)
        if id(value) in self._open:
            raise TypeError("Converting circular structure to JSON")
        self._open.append(id(value))
        parts = self._parts(value)
        self._open.pop()
        line = "\n" + self._gap * len(self._open) if self._gap and parts else ""
        inner = line and line + self._gap
        opening, closing = "[]" if isinstance(value, list) else "{}"
        return opening + inner + f",{inner}".join(parts) + line + closing

    def _parts(self, value: Any) -> list[str]:
        if isinstance(value, list):
            return [self.text(value, str(index)) or "null" for index in range(len(value))]
        names = map(to_text, self._replacer) if isinstance(self._replacer, list) else own_names(value)
        colon = ": " if self._gap else ":"
        return [
            json.dumps(name, ensure_ascii=False) + colon + text
            for name in names
            if (text := self.text(value, name))
        ]


class _JSON(Namespace):
    def parse(self, text: object, reviver: object = undefined) -> Any:
        def number(digits: str) -> float:
            return narrowed(float(digits))

        try:
            value = json.loads(
                whole_characters(to_text(text)), parse_int=number, parse_float=number, parse_constant=_refuse
            )
        except ValueError as error:
            raise errors.SyntaxError(error) from None
        return _revived(Object({"": _adopted(value)}), "", reviver) if callable(reviver) else _adopted(value)

    def stringify(self, value: object, replacer: object = None, space: object = "") -> str:
        gap = space if isinstance(space, str) else " " * min(to_integer(space), 10)
        return _Writer(replacer, gap[:10]).text(Object({"": value}), "") or undefined


JSON = _JSON()
