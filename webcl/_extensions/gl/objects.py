"""Describe, read and write the moderngl objects that a WebCL memory object can stand for.

Sizes and formats come from OpenGL itself, and are asked for again before each copy: a copy made with a
stale size would overrun host memory. Every copy leaves the context's state as it found it. Rows are never
flipped, so row 0 of an image is OpenGL's row 0, the bottom one.
"""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import c_int64
from typing import Any, NamedTuple

import numpy as np

from webcl import constants as cl
from webcl._extensions.gl.api import GL, is_moderngl, is_released, query, scratch
from webcl._extensions.gl.backend import Backend, Shared
from webcl._extensions.gl.formats import FORMATS
from webcl._idl.errors import WebCLException, show
from webcl._memory.host import Bytes

TEXTURE_2D = 0x0DE1
CUBE_FACES = range(0x8515, 0x851B)  # TEXTURE_CUBE_MAP_POSITIVE_X to TEXTURE_CUBE_MAP_NEGATIVE_Z
_RENDERBUFFER, _COPY_READ_BUFFER = 0x8D41, 0x8F36
_COLOR_ATTACHMENT0, _COLOR_BUFFER_BIT, _NEAREST = 0x8CE0, 0x4000, 0x2600
_SCISSOR_TEST, _RASTERIZER_DISCARD = 0x0C11, 0x8C89
_BUFFER_SIZE, _BUFFER_MAPPED = 0x8764, 0x88BC
_TEXTURE_LAYOUT = (0x1000, 0x1001, 0x1003)  # WIDTH, HEIGHT, INTERNAL_FORMAT
_RENDERBUFFER_LAYOUT = (0x8D42, 0x8D43, 0x8D44)

# Binding points: a target, and the query for what is bound to it.
_BUFFER_POINT = (_COPY_READ_BUFFER, 0x8F36)
_PACK_BUFFER_POINT, _UNPACK_BUFFER_POINT = (0x88EB, 0x88ED), (0x88EC, 0x88EF)
_TEXTURE_POINT, _CUBE_MAP_POINT = (TEXTURE_2D, 0x8069), (0x8513, 0x8514)
_RENDERBUFFER_POINT = (_RENDERBUFFER, 0x8CA7)
_READ_FRAMEBUFFER_POINT, _DRAW_FRAMEBUFFER_POINT = (0x8CA8, 0x8CAA), (0x8CA9, 0x8CA6)

# SWAP_BYTES, ROW_LENGTH, SKIP_ROWS, SKIP_PIXELS and ALIGNMENT for unpadded rows: UNPACK_*, then PACK_*.
_TIGHT_ROWS = {0x0CF0: 0, 0x0CF2: 0, 0x0CF3: 0, 0x0CF4: 0, 0x0CF5: 1}
_TIGHT_ROWS |= {name + 0x10: value for name, value in _TIGHT_ROWS.items()}


class Layout(NamedTuple):
    """An object's storage. A buffer is one row of bytes, with no format."""

    width: int
    height: int = 1
    internal_format: int = 0


class ModernGL(GL, Backend):
    def has_gone(self) -> bool:
        return is_released(self.context)

    def buffer(self, source: object) -> Shared:
        return SharedBuffer(self, source)

    def renderbuffer(self, source: object) -> Shared:
        return SharedRenderbuffer(self, source)

    def texture(self, source: object, target: int, level: int) -> Shared:
        return SharedTexture(self, source, target, level)


class SharedObject(Shared):
    """A moderngl object whose contents can be copied to and from host memory."""

    gl: "ModernGL"

    def __init__(self, gl: ModernGL, source: Any, class_name: str) -> None:
        if not is_moderngl(source, class_name):
            raise _invalid(f"expected a moderngl.{class_name}, got {show(source)}")
        if source.ctx is not gl.context:
            raise _invalid(
                f"the {class_name} belongs to another moderngl context; create it from the one that "
                "getGLContext() returns"
            )
        self.gl, self.source = gl, source
        self.layout = self._live_layout()

    def check(self) -> None:
        if (layout := self._live_layout()) != self.layout:
            raise _invalid(
                f"the {type(self.source).__name__} was given new storage after it was shared "
                f"({self.layout}, now {layout}); create a new memory object from it"
            )

    def read(self) -> Bytes:
        self.check()
        data = np.zeros(self.nbytes, np.uint8)
        self._read(data.ctypes.data)
        return data

    def write(self, data: Bytes) -> None:
        self.check()
        self._write(data.reshape(self.nbytes).ctypes.data)

    def _live_layout(self) -> Layout:
        self.gl.check()
        if is_released(self.source) or not self._exists():
            raise _invalid(f"the {type(self.source).__name__} has been released; share a live one")
        return self._layout()

    @abstractmethod
    def _exists(self) -> bool: ...

    @abstractmethod
    def _layout(self) -> Layout: ...

    @abstractmethod
    def _read(self, address: int) -> None: ...

    @abstractmethod
    def _write(self, address: int) -> None: ...


class SharedBuffer(SharedObject):
    """A whole buffer."""

    type = cl.GL_OBJECT_BUFFER

    def __init__(self, gl: ModernGL, source: object) -> None:
        super().__init__(gl, source, "Buffer")
        self.nbytes = self.layout.width
        if not self.nbytes:
            raise _invalid("the Buffer has no storage; give it a size before sharing it")

    def _exists(self) -> bool:
        return bool(self.gl.IsBuffer(self.source.glo))

    def _layout(self) -> Layout:
        gl = self.gl
        with gl.bound(gl.BindBuffer, _BUFFER_POINT, self.source.glo):
            if query(gl.GetBufferParameteriv, _COPY_READ_BUFFER, _BUFFER_MAPPED):
                raise _invalid("the Buffer is mapped, and OpenGL cannot copy a mapped buffer; unmap it")
            return Layout(query(gl.GetBufferParameteri64v, _COPY_READ_BUFFER, _BUFFER_SIZE, result=c_int64))

    def _read(self, address: int) -> None:
        with self.gl.bound(self.gl.BindBuffer, _BUFFER_POINT, self.source.glo):
            self.gl.GetBufferSubData(_COPY_READ_BUFFER, 0, self.nbytes, address)

    def _write(self, address: int) -> None:
        with self.gl.bound(self.gl.BindBuffer, _BUFFER_POINT, self.source.glo):
            self.gl.BufferSubData(_COPY_READ_BUFFER, 0, self.nbytes, address)


class SharedImage(SharedObject):
    """Anything made of pixels."""

    def __init__(self, gl: ModernGL, source: object, class_name: str) -> None:
        super().__init__(gl, source, class_name)
        self.width, self.height, internal_format = self.layout
        if not self.width or not self.height:
            raise _invalid(
                f"the {class_name} has no pixels to share ({self.width} x {self.height}); give it a size, "
                "and call build_mipmaps() before sharing a mip level above 0"
            )
        if internal_format not in FORMATS:
            raise WebCLException(
                "INVALID_IMAGE_FORMAT_DESCRIPTOR",
                f"the {class_name}'s internal format {internal_format:#06x} has no WebCL equivalent, as RGB, "
                "sRGB, depth, packed and compressed formats have none; create it with 4 components",
            )
        self.format = FORMATS[internal_format]
        self.nbytes = self.width * self.height * self.format.pixel_bytes


class SharedTexture(SharedImage):
    """One mip level of a 2D texture, or of one face of a cube map."""

    type = cl.GL_OBJECT_TEXTURE2D
    target: int
    level: int

    def __init__(self, gl: ModernGL, source: object, target: int, level: int) -> None:
        self.target, self.level = target, level
        self._point = _TEXTURE_POINT if target == TEXTURE_2D else _CUBE_MAP_POINT
        super().__init__(gl, source, "Texture" if target == TEXTURE_2D else "TextureCube")

    def _exists(self) -> bool:
        return bool(self.gl.IsTexture(self.source.glo))

    def _layout(self) -> Layout:
        if self.target == TEXTURE_2D and self.source.samples:
            raise _invalid("the Texture is multisampled, so is no TEXTURE_2D; create it with samples=0")
        gl = self.gl
        with gl.bound(gl.BindTexture, self._point, self.source.glo):
            base = self._level_layout(0)
            last = max(base.width, base.height, 1).bit_length() - 1
            if not 0 <= self.level <= last:
                raise WebCLException(
                    "INVALID_MIP_LEVEL",
                    f"miplevel is {self.level}, but a texture of {base[:2]} has levels 0 to {last}",
                )
            return self._level_layout(self.level)

    def _level_layout(self, level: int) -> Layout:
        get = self.gl.GetTexLevelParameteriv
        return Layout(*(query(get, self.target, level, name) for name in _TEXTURE_LAYOUT))

    def _read(self, address: int) -> None:
        gl = self.gl
        with gl.bound(gl.BindTexture, self._point, self.source.glo), _plain_transfers(gl):
            gl.GetTexImage(self.target, self.level, self.format.gl_format, self.format.gl_type, address)

    def _write(self, address: int) -> None:
        gl, pixels = self.gl, (self.format.gl_format, self.format.gl_type, address)
        with gl.bound(gl.BindTexture, self._point, self.source.glo), _plain_transfers(gl):
            gl.TexSubImage2D(self.target, self.level, 0, 0, self.width, self.height, *pixels)


class SharedRenderbuffer(SharedImage):
    """A renderbuffer. OpenGL has no call to fill one, so both directions go by way of a texture."""

    type = cl.GL_OBJECT_RENDERBUFFER

    def __init__(self, gl: ModernGL, source: object) -> None:
        super().__init__(gl, source, "Renderbuffer")

    def _exists(self) -> bool:
        return bool(self.gl.IsRenderbuffer(self.source.glo))

    def _layout(self) -> Layout:
        if self.source.samples:
            raise WebCLException(
                "INVALID_OPERATION",
                f"the Renderbuffer has {self.source.samples} samples a pixel, and an image has one; "
                "resolve it into another with copy_framebuffer() and share that",
            )
        gl, get = self.gl, self.gl.GetRenderbufferParameteriv
        with gl.bound(gl.BindRenderbuffer, _RENDERBUFFER_POINT, self.source.glo):
            return Layout(*(query(get, _RENDERBUFFER, name) for name in _RENDERBUFFER_LAYOUT))

    def _read(self, address: int) -> None:
        with self._twin(None) as texture:
            self._blit(texture, _DRAW_FRAMEBUFFER_POINT, _READ_FRAMEBUFFER_POINT)
            self.gl.GetTexImage(TEXTURE_2D, 0, self.format.gl_format, self.format.gl_type, address)

    def _write(self, address: int) -> None:
        with self._twin(address) as texture:
            self._blit(texture, _READ_FRAMEBUFFER_POINT, _DRAW_FRAMEBUFFER_POINT)

    @contextmanager
    def _twin(self, address: int | None) -> Iterator[int]:
        """Make and bind a texture of the same size and format."""
        gl, pixels = self.gl, (self.format.gl_format, self.format.gl_type, address)
        with (
            scratch(gl.GenTextures, gl.DeleteTextures) as texture,
            gl.bound(gl.BindTexture, _TEXTURE_POINT, texture),
            _plain_transfers(gl),
        ):
            gl.TexImage2D(TEXTURE_2D, 0, self.layout.internal_format, self.width, self.height, 0, *pixels)
            yield texture

    def _blit(self, texture: int, texture_point: tuple[int, int], own_point: tuple[int, int]) -> None:
        """Copy from whichever of the two is at the read point to the one at the draw point."""
        gl, whole = self.gl, (0, 0, self.width, self.height)
        with (
            scratch(gl.GenFramebuffers, gl.DeleteFramebuffers) as texture_frame,
            scratch(gl.GenFramebuffers, gl.DeleteFramebuffers) as own_frame,
            gl.bound(gl.BindFramebuffer, texture_point, texture_frame),
            gl.bound(gl.BindFramebuffer, own_point, own_frame),
            gl.disabled(_SCISSOR_TEST, _RASTERIZER_DISCARD),
        ):
            gl.FramebufferTexture2D(texture_point[0], _COLOR_ATTACHMENT0, TEXTURE_2D, texture, 0)
            gl.FramebufferRenderbuffer(own_point[0], _COLOR_ATTACHMENT0, _RENDERBUFFER, self.source.glo)
            gl.BlitFramebuffer(*whole, *whole, _COLOR_BUFFER_BIT, _NEAREST)


@contextmanager
def _plain_transfers(gl: GL) -> Iterator[None]:
    """Have pixels travel to and from host memory in unpadded rows, whatever the program has set."""
    with ExitStack() as undo:
        undo.enter_context(gl.bound(gl.BindBuffer, _PACK_BUFFER_POINT, 0))
        undo.enter_context(gl.bound(gl.BindBuffer, _UNPACK_BUFFER_POINT, 0))
        for name, value in _TIGHT_ROWS.items():
            if (previous := gl.integer(name)) != value:
                gl.PixelStorei(name, value)
                undo.callback(gl.PixelStorei, name, previous)
        yield


def _invalid(message: str) -> WebCLException:
    return WebCLException("INVALID_GL_OBJECT", message)
