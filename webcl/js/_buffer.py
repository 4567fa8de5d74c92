"""Node's `Buffer`."""

import base64
from typing import Any, Self

from webcl._idl.coercion import to_text, undefined
from webcl.js._arrays import Uint8Array
from webcl.js._objects import Untranslated
from webcl.js._strings import whole_characters

_CODECS = {"utf8": "utf-8", "utf-8": "utf-8", "ascii": "latin-1", "latin1": "latin-1", "binary": "latin-1"}


def _codec(encoding: object) -> str:
    if (name := to_text(encoding or "utf8").lower()) not in _CODECS:
        raise Untranslated(f"webcl.js has the encodings {', '.join(_CODECS)}, got {name}")
    return _CODECS[name]


class Buffer(Uint8Array):
    """Node's bytes."""

    def __new__(cls, source: Any = 0, *rest: Any) -> Self:
        if isinstance(source, str):
            return super().__new__(cls, bytearray(whole_characters(source).encode(_codec(rest and rest[0]))))
        return super().__new__(cls, source, *rest)

    @classmethod
    def alloc(cls, size: float, fill: float = 0) -> Self:
        return cls(size).fill(fill)

    @classmethod
    def from_(cls, source: Any, *rest: Any) -> Self:
        """JavaScript's `from`."""
        return cls(source, *rest)

    def slice(self, begin: Any = 0, end: Any = undefined) -> Self:
        return self.subarray(begin, end)

    def toString(self, encoding: object = "utf8", begin: Any = 0, end: Any = undefined) -> str:
        data = self.subarray(begin, end).tobytes()
        if encoding in ("hex", "base64"):
            return data.hex() if encoding == "hex" else base64.b64encode(data).decode()
        return data.decode(_codec(encoding), "replace")
