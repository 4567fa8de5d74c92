"""KHR_gl_sharing, by copying: acquire copies from OpenGL, and release copies back.

Few drivers can share memory with OpenGL, and pyopencl's wheels cannot ask them to. So a shared object is
an ordinary buffer or image that remembers its GL object, and sharing works on every device.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from webcl import _driver as driver
from webcl import constants as cl
from webcl._api.context import Context
from webcl._api.devices import Platform
from webcl._api.queue import CommandQueue
from webcl._api.root import Root
from webcl._extensions.gl import deliveries as gl_deliveries
from webcl._extensions.gl.api import GL, is_moderngl
from webcl._extensions.gl.objects import (
    CUBE_FACES,
    TEXTURE_2D,
    SharedBuffer,
    SharedImage,
    SharedObject,
    SharedRenderbuffer,
    SharedTexture,
)
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._idl.values import Number
from webcl._memory.copies import in_turn
from webcl._memory.formats import WebCLImageDescriptor, format_name
from webcl._memory.host import Bytes
from webcl._memory.objects import Buffer, Image, MemoryObject
from webcl._runtime import waiting
from webcl._runtime.devices import Device
from webcl._runtime.events import Event, UserEvent, WaitList
from webcl._runtime.lanes import Action, Command
from webcl._runtime.resources import Handle, valid

NAME = "KHR_gl_sharing"

_NO_GL: Any = object()
_Memory = TypeVar("_Memory", bound=MemoryObject[Any])


@dataclass
class WebCLGLObjectInfo:
    """The GL object behind a memory object. Members that do not apply are None."""

    glObject: Any = None
    type: int | None = None
    textureTarget: int | None = None
    mipmapLevel: int | None = None


class GLMemoryObject(MemoryObject[Handle]):
    _gl_object: SharedObject | None = None

    def getGLObjectInfo(self) -> WebCLGLObjectInfo:
        """Which GL object this was created from, if any."""
        self._use("getGLObjectInfo")
        self._context._require("getGLObjectInfo", NAME)
        shared = self._gl_object
        if isinstance(shared, SharedTexture):
            return WebCLGLObjectInfo(shared.source, shared.type, shared.target, shared.level)
        return WebCLGLObjectInfo() if shared is None else WebCLGLObjectInfo(shared.source, shared.type)


class GLContext(Context):
    _gl: GL | None = None

    def getGLContext(self) -> Any:
        """The moderngl context that this one shares with, or None."""
        self._use("getGLContext")
        self._require("getGLContext", NAME)
        return None if self._gl is None else self._gl.context

    def createFromGLBuffer(self, memFlags: Number, buffer: Any) -> Buffer:
        """A buffer that has the contents of a `moderngl.Buffer` between acquire and release."""
        gl, flags = self._start_sharing("createFromGLBuffer", memFlags)
        shared = SharedBuffer(gl, buffer)
        return _linked(self.createBuffer(flags, shared.nbytes), shared)

    def createFromGLRenderbuffer(self, memFlags: Number, renderbuffer: Any) -> Image:
        """An image that has the pixels of a `moderngl.Renderbuffer` between acquire and release."""
        call = "createFromGLRenderbuffer"
        gl, flags = self._start_sharing(call, memFlags)
        return self._image_for(call, flags, SharedRenderbuffer(gl, renderbuffer))

    def createFromGLTexture(
        self, memFlags: Number, textureTarget: Number, miplevel: Number, texture: Any
    ) -> Image:
        """An image that has the pixels of one level of a texture between acquire and release.

        `textureTarget` is OpenGL's TEXTURE_2D (0x0DE1) for a `moderngl.Texture`, or names a face of a
        `moderngl.TextureCube` (0x8515 to 0x851A).
        """
        call = "createFromGLTexture"
        gl, flags = self._start_sharing(call, memFlags)
        target = values.as_integer(textureTarget)
        if target is None or target not in (TEXTURE_2D, *CUBE_FACES):
            raise WebCLException(
                "INVALID_VALUE",
                f"{call}: textureTarget must be TEXTURE_2D (0x0DE1) or a cube map's face (0x8515 to 0x851A), "
                f"got {show(textureTarget)}",
            )
        level = values.unsigned(call, "miplevel", miplevel, "INVALID_MIP_LEVEL")
        return self._image_for(call, flags, SharedTexture(gl, texture, target, level))

    def _start_sharing(self, call: str, flags: object) -> tuple[GL, int]:
        self._use(call)
        return _gl_of(call, self), values.memory_flags(call, flags)

    def _image_for(self, call: str, flags: int, shared: SharedImage) -> Image:
        image_format = (shared.format.channel_order, shared.format.channel_type)
        if image_format not in self._supported_formats(call, flags):
            raise WebCLException(
                "INVALID_IMAGE_FORMAT_DESCRIPTOR",
                f"{call}: this context has no {format_name(image_format)} images; "
                "see getSupportedImageFormats, or give the GL object 4 components",
            )
        descriptor = WebCLImageDescriptor(*image_format, shared.width, shared.height)
        return _linked(self.createImage(flags, descriptor), shared)


class GLCommandQueue(CommandQueue):
    def enqueueAcquireGLObjects(
        self,
        memObjects: Sequence[MemoryObject[Any]],
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> None:
        """Gives the memory objects the contents that their GL objects have now.

        Write-only ones are filled too, so that what a kernel skips is still there after the release.
        """
        call = "enqueueAcquireGLObjects"
        pairs, needs = self._begin_sharing(call, memObjects, eventWaitList, event)
        gl_deliveries.deliver()
        steps = [
            self._copy_with_host(call, memory, shared.read(), reads=False)
            for memory, shared in pairs
            if not gl_deliveries.is_expected(shared)  # Otherwise the memory object has the newer contents.
        ]
        self._submit(call, cl.COMMAND_ACQUIRE_GL_OBJECTS, in_turn(steps or [driver.marker]), needs, event)

    def enqueueReleaseGLObjects(
        self,
        memObjects: Sequence[MemoryObject[Any]],
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> None:
        """Waits for its turn in the queue, then writes the memory objects' contents to their GL objects.

        Behind an unset user event it returns at once. The GL objects are then written by the first blocking
        `finish` or `waitForEvents` on this thread that finds the command complete.
        """
        call = "enqueueReleaseGLObjects"
        pairs, needs = self._begin_sharing(call, memObjects, eventWaitList, event)
        parcels = [(memory, shared, np.empty(shared.nbytes, np.uint8)) for memory, shared in pairs]
        steps = [self._copy_with_host(call, memory, data, reads=True) for memory, _, data in parcels]
        command = self._submit(
            call, cl.COMMAND_RELEASE_GL_OBJECTS, in_turn(steps or [driver.marker]), needs, event
        )
        for _, shared, data in parcels:
            gl_deliveries.expect(shared, data, command)
        if not parcels or (command.held and _has_unset_user_event(self._context)):
            return
        with translated(call):
            status = waiting.wait(call, command)
        if status < 0 and command.native is not None:  # The device failed, not an event in the wait list.
            waiting.raise_failure(call, status)

    def _begin_sharing(
        self, call: str, objects: object, wait_list: WaitList, event: Event | None
    ) -> tuple[list[tuple[MemoryObject[Any], SharedObject]], Sequence[Command]]:
        """Makes every check. Returns each memory object with its GL object, and the commands to wait for."""
        self._use(call)
        _gl_of(call, self._context)
        listed = values.as_list(objects)
        if listed is None:
            raise TypeError(
                f"{call}: memObjects must be a sequence, as in {call}([memObject]); got {show(objects)}"
            )
        pairs: list[tuple[MemoryObject[Any], SharedObject]] = []
        for index, memory in enumerate(listed):
            if not isinstance(memory, GLMemoryObject) or memory._gl_object is None:
                raise WebCLException(
                    "INVALID_GL_OBJECT",
                    f"{call}: memObjects[{index}] must come from a createFromGL call, got {show(memory)}",
                )
            pairs.append((valid(call, f"memObjects[{index}]", memory, MemoryObject), memory._gl_object))
        needs = self._begin(call, listed, wait_list, event)
        for _, shared in pairs:
            shared.check()
        return pairs, needs

    def _copy_with_host(self, call: str, memory: MemoryObject[Any], data: Bytes, *, reads: bool) -> Action:
        """The transfer of all of `memory` into `data`, or out of it."""
        if isinstance(memory, Image):
            move_image = driver.read_image if reads else driver.write_image
            return self._kept(call, move_image, memory._use(call), (0, 0), memory._shape, data, 0, 0)
        return self._kept(
            call, driver.read_buffer if reads else driver.write_buffer, memory._use(call), data, 0
        )


class GLRoot(Root):
    def createContext(self, *args: Any, gl: Any = _NO_GL, **named: Any) -> Context:
        """A context for `([deviceType])`, `(platform[, deviceType])`, `(device)` or `(devices)`.

        With no argument it is for the best device: a GPU if there is one. Under KHR_gl_sharing each form may
        start with `gl`, a moderngl context that is current on this thread.
        """
        call = "createContext"
        if gl is _NO_GL and _starts_with_gl(args):
            gl, args = args[0], args[1:]
        if gl is _NO_GL:
            return super().createContext(*args, **named)
        context = super().createContext(*args, **named)
        assert isinstance(context, GLContext)
        context._require(call, NAME)
        context._gl = GL(gl)
        return context


def _starts_with_gl(args: tuple[Any, ...]) -> bool:
    """Whether the first argument of `createContext` is a GL context, or stands where only one can."""
    if len(args) > 1 and not isinstance(args[0], Platform | Device | list | tuple):
        return is_moderngl(args[0], "Context") or isinstance(args[1], Platform | Device | list | tuple)
    return bool(args) and is_moderngl(args[0], "Context")


def _gl_of(call: str, context: Context) -> GL:
    context._require(call, NAME)
    if not isinstance(context, GLContext) or context._gl is None:
        raise WebCLException(
            "INVALID_CONTEXT",
            f"{call}: this WebCLContext shares with no GL context; use createContext(gl, ...)",
        )
    return context._gl


def _linked(memory: _Memory, shared: SharedObject) -> _Memory:
    assert isinstance(memory, GLMemoryObject)
    memory._gl_object = shared
    return memory


def _has_unset_user_event(context: Context) -> bool:
    events = (child._handle for child in context._children.members() if isinstance(child, UserEvent))
    return any(command is not None and command.held for command in events)
