"""Sharing by copying: acquire copies from OpenGL, and release copies back.

Few drivers can share memory with OpenGL, and pyopencl's wheels cannot ask them to. So a shared object is
an ordinary buffer or image that remembers its GL object, and sharing works on every device.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from webcl._extensions.gl import deliveries
from webcl._extensions.gl.backend import Backend, Shared
from webcl._extensions.gl.objects import CUBE_FACES, TEXTURE_2D, ModernGL
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._memory import creation, transfers
from webcl._memory.formats import Format, WebCLImageDescriptor
from webcl._memory.objects import AnyMemory, Buffer, Image, access_flag
from webcl._runtime import waiting
from webcl._runtime.contexts import Context
from webcl._runtime.events import UserEvent
from webcl._runtime.lanes import in_sequence
from webcl._runtime.queues import Request
from webcl._runtime.resources import valid

NAME = "KHR_gl_sharing"

_gl_contexts: WeakKeyDictionary[Context, Backend] = WeakKeyDictionary()
_gl_objects: WeakKeyDictionary[AnyMemory, Shared] = WeakKeyDictionary()


@dataclass
class WebCLGLObjectInfo:
    """The GL object behind a memory object. Members that do not apply are None."""

    glObject: Any = None
    type: int | None = None
    textureTarget: int | None = None
    mipmapLevel: int | None = None


def share_with(call: str, context: Context, gl: object) -> None:
    context.require(call, NAME)
    _gl_contexts[context] = gl if isinstance(gl, Backend) else ModernGL(gl)


def shared_with(call: str, context: Context) -> Backend | None:
    context.require(call, NAME)
    return _gl_contexts.get(context)


def object_info(call: str, memory: AnyMemory) -> WebCLGLObjectInfo:
    memory.use(call)
    memory.context.require(call, NAME)
    shared = _gl_objects.get(memory)
    if shared is None:
        return WebCLGLObjectInfo()
    return WebCLGLObjectInfo(shared.source, shared.type, shared.target, shared.level)


def from_buffer(call: str, context: Context, memory_flags: object, source: object) -> Buffer:
    gl, flags = _begin_creation(call, context, memory_flags)
    shared = gl.buffer(source)
    buffer = creation.create_buffer(call, context, flags, shared.nbytes, shared.read())
    _gl_objects[buffer] = shared
    return buffer


def from_renderbuffer(call: str, context: Context, memory_flags: object, source: object) -> Image:
    gl, flags = _begin_creation(call, context, memory_flags)
    return _image_for(call, context, flags, gl.renderbuffer(source))


def from_texture(
    call: str,
    context: Context,
    memory_flags: object,
    texture_target: object,
    mip_level: object,
    source: object,
) -> Image:
    gl, flags = _begin_creation(call, context, memory_flags)
    target = values.as_integer(texture_target)
    if target is None or target not in (TEXTURE_2D, *CUBE_FACES):
        raise WebCLException(
            "INVALID_VALUE",
            f"{call}: textureTarget must be TEXTURE_2D (0x0DE1) or a cube map's face (0x8515 to 0x851A), "
            f"got {show(texture_target)}",
        )
    level = values.unsigned(call, "miplevel", mip_level, "INVALID_MIP_LEVEL")
    return _image_for(call, context, flags, gl.texture(source, target, level))


def _begin_creation(call: str, context: Context, memory_flags: object) -> tuple[Backend, int]:
    context.use(call)
    return require_gl(call, context), access_flag(call, memory_flags)


def require_gl(call: str, context: Context) -> Backend:
    gl = shared_with(call, context)
    if gl is None:
        raise WebCLException(
            "INVALID_CONTEXT",
            f"{call}: this WebCLContext shares with no GL context; use createContext(gl, ...)",
        )
    return gl


def _image_for(call: str, context: Context, flags: int, shared: Shared) -> Image:
    image_format = Format(shared.format.channel_order, shared.format.channel_type)
    if image_format not in creation.supported_formats(call, context, flags):
        raise WebCLException(
            "INVALID_IMAGE_FORMAT_DESCRIPTOR",
            f"{call}: this context has no {image_format} images; "
            "see getSupportedImageFormats, or give the GL object 4 components",
        )
    descriptor = WebCLImageDescriptor(*image_format, shared.width, shared.height)
    image = creation.create_image(call, context, flags, descriptor, None)
    _gl_objects[image] = shared
    return image


def shared_memory(call: str, what: str, value: object) -> Buffer | Image:
    """`value`, if it was made from a GL object and has not been released."""
    if not isinstance(value, Buffer | Image) or value not in _gl_objects:
        raise WebCLException(
            "INVALID_GL_OBJECT", f"{call}: {what} must come from a createFromGL call, got {show(value)}"
        )
    valid(call, what, value, type(value))
    return value


def _checked(objects: Sequence[Buffer | Image]) -> list[tuple[Buffer | Image, Shared]]:
    for memory in objects:
        _gl_objects[memory].check()
    return [(memory, _gl_objects[memory]) for memory in objects]


def acquire(request: Request, objects: Sequence[Buffer | Image]) -> None:
    pairs = _checked(objects)
    deliveries.deliver()
    steps = [
        transfers.whole(request, False, memory, shared.read())
        for memory, shared in pairs
        if not deliveries.is_expected(shared)  # Otherwise the memory object has the newer contents.
    ]
    request.submit(in_sequence(steps))


def release(request: Request, objects: Sequence[Buffer | Image]) -> None:
    reads = [(memory, shared, np.empty(shared.nbytes, np.uint8)) for memory, shared in _checked(objects)]
    request.submit(in_sequence([transfers.whole(request, True, memory, data) for memory, _, data in reads]))
    command = request.command
    for _, shared, data in reads:
        deliveries.expect(shared, data, command)
    if not reads or (command.held and _has_unset_user_event(request.queue.context)):
        return
    with translated(request.call):
        status = waiting.wait(request.call, command)
    if status < 0 and command.native is not None:  # The device failed, not an event in the wait list.
        waiting.raise_failure(request.call, status)


def _has_unset_user_event(context: Context) -> bool:
    commands = (child.handle for child in context.children.members() if isinstance(child, UserEvent))
    return any(command is not None and command.held for command in commands)
