"""The methods of strings, and regular expressions.

JavaScript counts UTF-16 units. A translated literal spells a character beyond them as two, so the counts agree.
"""

import math
import re
import unicodedata
import urllib.parse
from typing import Any

from webcl._idl.coercion import SPACES, to_integer, to_text, undefined
from webcl.js import _errors as errors
from webcl.js._arrays import Array
from webcl.js._objects import Namespace, Object, Untranslated, call, mark, methods, own
from webcl.js._operators import uint32

_TOKEN = re.compile(r"\\c[A-Za-z]|\\k<\w+>|\\.|\[\^?\]|\(\?<(?=\w)|\{,|.", re.DOTALL)
_OUTSIDE = {
    "[]": "(?!)",
    "[^]": r"[\s\S]",
    ".": "[^\n\r\u2028\u2029]",
    r"\s": f"[{SPACES}]",
    r"\S": f"[^{SPACES}]",
    "(?<": "(?P<",
    "{,": r"\{,",
}
_INSIDE = {r"\s": SPACES, "[": r"\[", "&": r"\&", "~": r"\~", "|": r"\|", "[]": r"\[]", "[^]": r"\[^]"}


def compiled(source: str, flags: str) -> re.Pattern[str]:
    """Python's spelling of a JavaScript pattern. Raises Untranslated if it has none."""
    if set(flags) - set("gims"):
        raise Untranslated(f"webcl.js has the flags g, i, m and s for regular expressions, got {flags}")
    outside = _OUTSIDE | ({} if "m" in flags else {"$": r"\Z"}) | ({".": r"[\s\S]"} if "s" in flags else {})
    parts, in_class = [], False
    for token in _TOKEN.findall(source):
        if token.startswith(r"\c") and len(token) == 3:
            part = re.escape(chr(ord(token[2]) % 32))
        elif token.startswith(r"\k<"):
            part = f"(?P={token[3:-1]})"
        elif token[0] == "\\" and token[1:].isalpha() and token[1] not in "bBdDfnrsStuvwWx":
            part = token[1]
        else:
            part = (_INSIDE if in_class else outside).get(token, token)
        parts.append(part)
        in_class = not token.endswith("]") or token == r"\]" if in_class else token == "["
    try:
        return re.compile(
            "".join(parts), re.ASCII | (re.I if "i" in flags else 0) | (re.M if "m" in flags else 0)
        )
    except re.error as error:
        raise Untranslated(f"Python cannot take the regular expression /{source}/: {error}") from None


class RegExp(Object):
    """`RegExp(r"a+", "g")` is `/a+/g`."""

    def __init__(self, pattern: Any = "", flags: Any = undefined) -> None:
        if isinstance(pattern, RegExp):
            pattern, flags = pattern.source, pattern.flags if flags is undefined else flags
        source, flags = to_text(pattern), to_text(flags or "")
        own(self).update({"global": "g" in flags, "ignoreCase": "i" in flags, "multiline": "m" in flags})
        own(self).update(
            source=source or "(?:)", flags=flags, lastIndex=0, __pattern__=compiled(source, flags)
        )
        mark(self, "__hidden__", *own(self))


RegExp.prototype = RegExp.__proto__ = Object()


def _groups(found: re.Match[str]) -> list[Any]:
    return [found[0], *found.groups(undefined)]


@methods(RegExp.prototype)
class _RegExpMethods:
    def exec(this: Any, text: object) -> Array | None:
        text, start = to_text(text), to_integer(this.lastIndex) if this["global"] else 0
        found = this.__pattern__.search(text, start) if start <= len(text) else None
        if this["global"]:
            this.lastIndex = found.end() if found else 0
        if not found:
            return None
        result = Array.from_(_groups(found))
        named = Object(found.groupdict(undefined)) if found.re.groupindex else undefined
        vars(result).update(index=found.start(), input=text, groups=named)
        return result

    def test(this: Any, text: object) -> bool:
        return this.exec(text) is not None

    def toString(this: Any) -> str:
        return f"/{this.source}/{this.flags}"


class _String(Namespace):
    """`String(value)` converts anything to text: 8.0 is "8", and None is "null"."""

    prototype = Object()

    def __call__(self, value: object = "") -> str:
        return to_text(value)

    def fromCharCode(self, *codes: object) -> str:
        return "".join(chr(uint32(code) & 0xFFFF) for code in codes)


String = _String()


def _clamped(position: object, text: str, default: int = 0) -> int:
    return max(0, min(to_integer(position, default), len(text)))


def _as_regexp(pattern: object) -> Any:
    return pattern if isinstance(pattern, RegExp) else RegExp(pattern)


def _replaced(text: str, pattern: Any, replacement: Any, *, every: bool) -> str:
    def substitute(found: re.Match[str]) -> str:
        if callable(replacement):
            return to_text(call(replacement, undefined, *_groups(found), found.start(), text))
        known = {"$": "$", "&": found[0], "`": text[: found.start()], "'": text[found.end() :]}
        for number, group in enumerate(found.groups(""), 1):
            known[str(number)] = known[f"{number:02}"] = group
        names = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
        return re.sub(rf"\$({names})", lambda reference: known[reference[1]], to_text(replacement))

    if isinstance(pattern, RegExp):
        return str(pattern.__pattern__.sub(substitute, text, 0 if pattern["global"] else 1))
    return re.sub(re.escape(to_text(pattern)), substitute, text, count=0 if every else 1)


def _split(text: str, pattern: re.Pattern[str]) -> list[Any]:
    if not text:
        return [] if pattern.match(text) else [text]
    parts, start = [], 0
    for found in pattern.finditer(text):
        if found.end() > start and found.start() < len(text):
            parts += [text[start : found.start()], *found.groups(undefined)]
            start = found.end()
    return [*parts, text[start:]]


def _padding(text: str, length: object, filler: object) -> str:
    missing = max(to_integer(length) - len(text), 0)
    return ((" " if filler is undefined else to_text(filler)) * missing)[:missing]


@methods(String.prototype)
class _StringMethods:
    def toString(this: Any) -> str:
        return to_text(this)

    def charAt(this: Any, position: object) -> str:
        return text[index] if 0 <= (index := to_integer(position)) < len(text := str(this)) else ""

    def charCodeAt(this: Any, position: object) -> float:
        return ord(text[index]) if 0 <= (index := to_integer(position)) < len(text := str(this)) else math.nan

    def concat(this: Any, *others: object) -> str:
        return "".join(map(to_text, (this, *others)))

    def indexOf(this: Any, part: object, start: object) -> int:
        return int(this.find(to_text(part), _clamped(start, this)))

    def lastIndexOf(this: Any, part: object, start: object) -> int:
        return int(this.rfind(to_text(part), 0, _clamped(start, this, len(this)) + len(to_text(part))))

    def includes(this: Any, part: object, start: object) -> bool:
        return to_text(part) in this[_clamped(start, this) :]

    def startsWith(this: Any, part: object, start: object) -> bool:
        return bool(this.startswith(to_text(part), _clamped(start, this)))

    def endsWith(this: Any, part: object, end: object) -> bool:
        return bool(this.endswith(to_text(part), 0, _clamped(end, this, len(this))))

    def slice(this: Any, begin: object, end: object) -> str:
        return str(this[to_integer(begin) : to_integer(end, len(this))])

    def substring(this: Any, begin: object, end: object) -> str:
        first, last = sorted((_clamped(begin, this), _clamped(end, this, len(this))))
        return str(this[first:last])

    def substr(this: Any, begin: object, length: object) -> str:
        return str(this[to_integer(begin) :][: _clamped(length, this, len(this))])

    def toLowerCase(this: Any) -> str:
        return str.lower(this)

    def toUpperCase(this: Any) -> str:
        return str.upper(this)

    toLocaleLowerCase, toLocaleUpperCase = toLowerCase, toUpperCase

    def trim(this: Any) -> str:
        return str.strip(this, SPACES)

    def trimStart(this: Any) -> str:
        return str.lstrip(this, SPACES)

    def trimEnd(this: Any) -> str:
        return str.rstrip(this, SPACES)

    trimLeft, trimRight = trimStart, trimEnd

    def repeat(this: Any, count: object) -> str:
        if to_integer(count) < 0:
            raise errors.RangeError(f"Invalid count value: {to_text(count)}")
        return str(this) * to_integer(count)

    def padStart(this: Any, length: object, filler: object) -> str:
        return _padding(this, length, filler) + str(this)

    def padEnd(this: Any, length: object, filler: object) -> str:
        return str(this) + _padding(this, length, filler)

    def localeCompare(this: Any, other: object) -> int:
        """By letter, then by accent, then with lower case first."""
        a, b = (
            ([c for c in text.lower() if not unicodedata.combining(c)], text.lower(), text.swapcase())
            for text in (unicodedata.normalize("NFD", to_text(each)) for each in (this, other))
        )
        return (a > b) - (a < b)

    def split(this: Any, separator: Any, limit: object) -> Array:
        if separator is undefined:
            parts = [this]
        elif isinstance(separator, RegExp):
            parts = _split(this, separator.__pattern__)
        else:
            parts = this.split(to_text(separator)) if to_text(separator) else list(this)
        return Array.from_(parts if limit is undefined else parts[: uint32(limit)])

    def replace(this: Any, pattern: object, replacement: object) -> str:
        return _replaced(this, pattern, replacement, every=False)

    def replaceAll(this: Any, pattern: object, replacement: object) -> str:
        return _replaced(this, pattern, replacement, every=True)

    def search(this: Any, pattern: object) -> int:
        found = _as_regexp(pattern).__pattern__.search(this)
        return int(found.start()) if found else -1

    def match(this: Any, pattern: object) -> Array | None:
        regexp = _as_regexp(pattern)
        if not regexp["global"]:
            return regexp.exec(this)  # type: ignore[no-any-return]
        texts = [found[0] for found in regexp.__pattern__.finditer(this)]
        return Array.from_(texts) if texts else None


def whole_characters(text: str) -> str:
    """`text` with each pair of UTF-16 units joined, as it must be to leave the program."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def encodeURIComponent(text: object) -> str:
    return urllib.parse.quote(whole_characters(to_text(text)), safe="!*'()")


def decodeURIComponent(text: object) -> str:
    return urllib.parse.unquote(to_text(text))
