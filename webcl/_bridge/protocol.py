"""The messages between the client and a session.

A message is two big-endian 32-bit sizes, that much JSON text, and that many bytes of arrays and pictures.

A request's text is `[verb, object, name, arguments, inCallback, dropped]`, where `dropped` lists the objects that
JavaScript has collected. The verbs are `call`, `get` (an attribute), `new`, `poll` (for a callback that is due),
`settle` (wait until one is, or the library has nothing left to do) and `more`.

A reply's text is `[result]` or `[result, news]`. News has any of: `error`; `landed`, the reads that have ended,
whose bytes follow; `painted`, the same for WebGL objects; `more`, if some had no room; `due`, how many
callbacks wait; and `forgotten`, the calls whose callbacks are done with. A page is also told `free` and
`forget`, as `repeats` describes, and WEBCL_DEBUG's `findings`, and may put several messages in a request.

A value is JSON's own, or an object with a `kind`: see `values`.
"""

import base64
import json
import struct
import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from webcl._memory.host import Bytes

HEADER = struct.Struct(">II")
#: The most bytes of text in a message, and of arrays in one from Node and one from a page.
TEXT_LIMIT = 16 << 20
NODE_LIMIT = (4 << 30) - 1
PAGE_LIMIT = 256 << 20

#: The bytes of a request's arrays.
Data: TypeAlias = bytes | Bytes
#: A message, in pieces to be written one after the other.
Message: TypeAlias = list[Any]

_to_text: Callable[[object], str] = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_LARGE = 1 << 20
_TEXT_STEP = 3 << 15


class ProtocolError(Exception):
    """A message that the client would never have sent."""


class Memory:
    """Bytes for the arrays of messages. The last large block is reused, since fresh pages cost as much as a copy."""

    def __init__(self) -> None:
        self._block: Bytes = np.empty(0, np.uint8)
        self._user: Callable[[], object] = lambda: None

    def take(self, size: int) -> Bytes:
        """`size` bytes: zeros, or what an earlier message of the same session held."""
        if size < _LARGE:
            return np.zeros(size, np.uint8)
        if self._block.size < size or self._user() is not None:
            self._block = np.zeros(size, np.uint8)
        # Through a memoryview, so that views of the result keep it alive, and not merely the block.
        taken = np.frombuffer(self._block.data, np.uint8, size)
        self._user = weakref.ref(taken)
        return taken


def only_waits(text: bytes) -> bool:
    """Whether a request is the client's own, or reads the clock, and so is no sign that a program is at work."""
    return text.startswith((b'["poll"', b'["settle"', b'["now"'))


def reply(
    result: object, news: Mapping[str, object] | None = None, arrays: list[Bytes] | None = None
) -> Message:
    text = _to_text([result, news] if news else [result]).encode()
    if not arrays:
        return [HEADER.pack(len(text), 0) + text]
    return [HEADER.pack(len(text), sum(array.size for array in arrays)) + text, *arrays]


def integer_reply(result: int) -> Message:
    """As `reply`, whose encoder takes longer to start than most calls take."""
    text = b"[%d]" % result
    return [HEADER.pack(len(text), 0) + text]


def as_text(message: Message) -> tuple[int, Iterator[bytes]]:
    """The length of a message in base64, and its pieces. A page's blocking request can only be given text.

    Small pieces need no fresh memory, and the browser takes in one while the next is made.
    """

    def pieces() -> Iterator[bytes]:
        left = b""
        for part in message:
            for at in range(0, len(part), _TEXT_STEP):
                left += memoryview(part)[at : at + _TEXT_STEP]
                whole = len(left) - len(left) % 3
                yield base64.b64encode(left[:whole])
                left = left[whole:]
        yield base64.b64encode(left)

    return (sum(map(len, message)) + 2) // 3 * 4, pieces()


NOTHING = reply(None)
