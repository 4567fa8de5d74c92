"""KHR_gl_sharing for a page, whose half is `js/webgl.js`.

Python cannot ask the page anything. So each time that a GL object is an argument, or stands behind one, it comes with
its `storage`, and with its bytes if the call may need them. What a release writes goes back with the next reply.

    {kind: "gl", number, type, context, storage}    a context, or an object of one; a result has only the first two
    {id, gl: {number, ..., at, sent}}               a memory object that is being acquired or released

`storage` has `[width, height, format]` for each part of an object: "" for a buffer, whose width is its size, or a
renderbuffer, and "TARGET,LEVEL" for a texture.
"""

from collections import deque
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from webcl import constants as cl
from webcl._extensions.gl.backend import Backend, Shared
from webcl._extensions.gl.formats import FORMATS
from webcl._idl.errors import WebCLException, show
from webcl._memory.host import Bytes

_FORMATS = {"bytes": FORMATS[0x8058], "floats": FORMATS[0x8814]}
#: The Khronos suite shares a buffer that is bound but empty. It stands for one byte, which is never written back.
_EMPTY_BUFFER = (0, 1, "")
_TYPES = {
    "WebGLBuffer": cl.GL_OBJECT_BUFFER,
    "WebGLRenderbuffer": cl.GL_OBJECT_RENDERBUFFER,
    "WebGLTexture": cl.GL_OBJECT_TEXTURE2D,
}


class Known:
    """A context or an object, as the page last described it."""

    def __init__(self, number: int, kind: str) -> None:
        self.number, self.kind = number, kind
        self.context_number: int | None = None
        self.storage: dict[str, tuple[int, int, str]] = {}
        #: The bytes that came with the present call, by part.
        self.contents: dict[str, Bytes] = {}

    def __repr__(self) -> str:
        return f"[object {self.kind}]"


class Page:
    """The WebGL objects that a page has shown us."""

    def __init__(self) -> None:
        self._known: WeakValueDictionary[int, Known] = WeakValueDictionary()
        #: What is to be written to them: the number, the part and the bytes.
        self.outbox: deque[tuple[int, str, Bytes]] = deque()

    def decode(self, value: dict[str, Any], sent: Bytes | None) -> Known:
        number, kind = int(value["number"]), str(value["type"])
        known = self._known.setdefault(
            number, Known(number, kind) if kind in _TYPES else Context(number, kind, self)
        )
        known.context_number = value.get("context")
        storage = dict(value.get("storage", {}))
        known.storage = {part: (int(w), int(h), str(name)) for part, (w, h, name) in storage.items()}
        if sent is None:
            known.contents.pop(value.get("part", ""), None)
        else:
            known.contents[value.get("part", "")] = sent
        return known


class Context(Known, Backend):
    def __init__(self, number: int, kind: str, page: Page) -> None:
        super().__init__(number, kind)
        self.context, self.page = self, page

    def is_current(self) -> bool:
        return True

    def has_gone(self) -> bool:
        return False

    def buffer(self, source: object) -> Shared:
        return Part(self, self._own(source, "WebGLBuffer"))

    def renderbuffer(self, source: object) -> Shared:
        return Part(self, self._own(source, "WebGLRenderbuffer"))

    def texture(self, source: object, target: int, level: int) -> Shared:
        texture = self._own(source, "WebGLTexture")
        base = next((layout for part, layout in texture.storage.items() if part.endswith(",0")), None)
        if base is not None and level > (last := max(*base[:2], 1).bit_length() - 1):
            raise WebCLException(
                "INVALID_MIP_LEVEL",
                f"miplevel is {level}, but a texture of {base[:2]} has levels 0 to {last}",
            )
        return Part(self, texture, target, level)

    def _own(self, source: object, kind: str) -> Known:
        if not isinstance(source, Known) or source.kind != kind:
            raise _invalid(f"expected a {kind}, got {show(source)}")
        if source.context_number not in (None, self.number):
            raise _invalid(
                f"the {kind} belongs to another context; create it from the one that getGLContext() returns"
            )
        return source


class Part(Shared):
    """A buffer, a renderbuffer, or one level of one face of a texture."""

    gl: Context
    source: Known

    def __init__(
        self, gl: Context, source: Known, target: int | None = None, level: int | None = None
    ) -> None:
        self.gl, self.source, self.target, self.level = gl, source, target, level
        self.type = _TYPES[source.kind]
        self.name = "" if target is None else f"{target},{level}"
        self._layout = self.width, self.height, name = source.storage.get(self.name, (0, 0, ""))
        if min(self.width, self.height) <= 0 and self._layout != _EMPTY_BUFFER:
            raise _invalid(
                f"the {source.kind} has no storage there, or has been deleted; give it a size first"
            )
        if self.type == cl.GL_OBJECT_BUFFER:
            self.nbytes = self.width or 1
        elif name in _FORMATS:
            self.format = _FORMATS[name]
            self.nbytes = self.width * self.height * self.format.pixel_bytes
        else:
            raise WebCLException(
                "INVALID_IMAGE_FORMAT_DESCRIPTOR",
                f"the {source.kind} has a format that cannot be shared; make it RGBA, of bytes or of floats",
            )

    def check(self) -> None:
        if self.source.storage.get(self.name) != self._layout:
            raise _invalid(
                f"the {self.source.kind} was deleted, or given new storage, after it was shared; "
                "create a new memory object from it"
            )

    def read(self) -> Bytes:
        data = self.source.contents.get(self.name) if self.width else np.zeros(1, np.uint8)
        if data is None or data.size != self.nbytes:
            raise _invalid(
                f"this WebGL cannot read the {self.source.kind}, since it cannot draw to it; share level 0 of a "
                "complete texture, or use WebGL 2"
            )
        return np.array(data)

    def write(self, data: Bytes) -> None:
        self.gl.page.outbox.append((self.source.number, self.name, data))


def _invalid(message: str) -> WebCLException:
    return WebCLException("INVALID_GL_OBJECT", message)
