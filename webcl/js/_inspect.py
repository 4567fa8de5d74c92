"""Values as Node's console shows them."""

import math
import re
from typing import Any

from webcl._arrays.typed_arrays import TypedArray
from webcl._idl.coercion import to_number, to_text
from webcl.js._arrays import has_index
from webcl.js._dates import Date
from webcl.js._json import JSON
from webcl.js._members import get
from webcl.js._numbers import parseFloat, parseInt
from webcl.js._objects import Object, is_primitive, own, own_keys, unbound
from webcl.js._strings import RegExp

_WIDTH = 80
_MOST_ELEMENTS = 100
_ESCAPES = {code: f"\\x{code:02X}" for code in (*range(32), 127)} | str.maketrans(
    {"\n": r"\n", "\t": r"\t", "\r": r"\r", "\b": r"\b", "\f": r"\f", "\\": r"\\"}
)


def _quoted(text: str) -> str:
    quote = next((mark for mark in "'\"`" if mark not in text), "'")
    return quote + text.translate(_ESCAPES).replace(quote, "\\" + quote) + quote


def _plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _in_columns(entries: list[str], indent: int, *, numeric: bool) -> list[str]:
    """Many short elements, as the rows of a table that is roughly square on the screen."""
    cells = entries[:_MOST_ELEMENTS]
    total, widest = sum(len(cell) + 2 for cell in cells), max(map(len, cells)) + 2
    if widest * 3 + indent >= _WIDTH or (total / widest <= 5 and widest > 8):
        return entries
    biased = max(widest - 3 - math.sqrt(widest - total / len(entries)), 1)
    count = min(int(math.sqrt(2.5 * biased * len(cells)) / biased + 0.5), (_WIDTH - indent) // widest, 12)
    if count <= 1:
        return entries
    widths = [max(map(len, cells[column::count]), default=0) for column in range(count)]
    rows = [
        list(zip(cells[start : start + count], widths, strict=False)) for start in range(0, len(cells), count)
    ]
    if numeric:
        lines = [", ".join(cell.rjust(width) for cell, width in row) for row in rows]
    else:
        lines = [
            "".join(f"{cell}, ".ljust(width + 2) for cell, width in row[:-1]) + row[-1][0] for row in rows
        ]
    return lines + entries[_MOST_ELEMENTS:]


class _Inspector:
    def __init__(self, depth: float) -> None:
        self._depth = depth
        self._open: list[int] = []
        self._last_level = 0

    def text(self, value: Any) -> str:
        value = unbound(value)
        if isinstance(value, str):
            return _quoted(value)
        if is_primitive(value):
            return "-0" if repr(value) == "-0.0" else to_text(value)
        if callable(value):
            name = get(value, "name")
            return "[Function (anonymous)]" if name in ("", "<lambda>") else f"[Function: {name}]"
        if isinstance(value, Date):
            return to_text(value.toISOString())
        if isinstance(value, Exception | RegExp) or not isinstance(value, Object | list | TypedArray):
            return to_text(value)
        if id(value) in self._open:
            return "[Circular *1]"
        return self._container(value)

    def _container(self, value: Any) -> str:
        level, is_array = len(self._open), not isinstance(value, Object)
        if isinstance(value, TypedArray):
            name = type(value).__name__
            prefix = f"{name}({len(value)}) "
        else:
            maker = get(value, "constructor")
            name = "Array" if is_array else get(maker, "name") if callable(maker) else "Object"
            prefix = "" if name in ("Array", "Object") else f"{name} "
        opening, closing = (prefix + "[", "]") if is_array else (prefix + "{", "}")
        names = own_keys(value) if hasattr(value, "__dict__") else []
        if not names and not (is_array and len(value)):
            return opening + closing
        if level > self._depth:
            return f"[{name}]"
        self._open.append(id(value))
        self._last_level = level
        entries = (self._elements(value) if is_array else []) + [
            self._property(value, name) for name in names
        ]
        self._open.pop()
        rows = entries
        if is_array and len(entries) > 6:
            numeric = all(type(each) in (int, float) for each in value[: len(entries)])
            rows = _in_columns(entries, 2 * level, numeric=numeric)
        length = sum(len(row) + 2 for row in rows) + 2 * level + len(opening) + 10
        if (
            rows is entries
            and self._last_level - level < 3
            and length <= _WIDTH
            and "\n" not in "".join(rows)
        ):
            return f"{opening} {', '.join(rows)} {closing}"
        line = "\n" + "  " * level
        return f"{opening}{line}  " + f",{line}  ".join(rows) + line + closing

    def _elements(self, array: Any) -> list[str]:
        entries: list[str] = []
        index = 0
        while index < len(array) and len(entries) < _MOST_ELEMENTS:
            present = next((at for at in range(index, len(array)) if has_index(array, at)), len(array))
            entries.append(
                self.text(array[index]) if present == index else f"<{_plural(present - index, 'empty item')}>"
            )
            index = max(present, index + 1)
        return entries + ([f"... {_plural(len(array) - index, 'more item')}"] if index < len(array) else [])

    def _property(self, holder: object, name: str) -> str:
        value = own(holder)[name]
        key = name if re.fullmatch("[a-zA-Z_][a-zA-Z_0-9]*", name) else _quoted(name)
        if isinstance(value, property):
            return f"{key}: [{'/'.join(['Getter'] * bool(value.fget) + ['Setter'] * bool(value.fset))}]"
        return f"{key}: {self.text(value)}"


def inspected(value: object, depth: float = 2) -> str:
    return _Inspector(depth).text(value)


def _plain(value: object) -> str:
    return value if isinstance(value, str) else inspected(value)


def formatted(*values: object) -> str:
    """A line of `console.log`, in which the first value may have `%d`, `%s` and the like."""
    if len(values) < 2 or not isinstance(values[0], str):
        return " ".join(map(_plain, values))
    rest = list(values[1:])

    def expand(directive: re.Match[str]) -> str:
        if directive[0] == "%%" or not rest:
            return "%" if directive[0] == "%%" else directive[0]
        value, kind = rest.pop(0), directive[0][1]
        if kind in "dif":
            return inspected((to_number if kind == "d" else parseInt if kind == "i" else parseFloat)(value))
        if kind == "j":
            return to_text(JSON.stringify(value))
        return "" if kind == "c" else _plain(value) if kind == "s" else inspected(value)

    return " ".join([re.sub("%[%sdifjoOc]", expand, values[0]), *map(_plain, rest)])
