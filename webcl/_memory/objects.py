"""WebCLMemoryObject, WebCLBuffer and WebCLImage."""

import dataclasses
from typing import TYPE_CHECKING, Any, ClassVar, Self

from webcl import _driver as driver
from webcl import constants as cl
from webcl._idl import values
from webcl._idl.errors import WebCLException, translated
from webcl._idl.values import Number
from webcl._memory import formats as image_formats
from webcl._memory.formats import WebCLImageDescriptor
from webcl._memory.sub_buffers import SubBuffers
from webcl._runtime import lanes as commands
from webcl._runtime.resources import Argument, Handle

if TYPE_CHECKING:
    from webcl._api.context import Context
    from webcl._runtime.devices import Device

_NO_NAME: Any = object()


class MemoryObject(Argument[Handle]):
    """Memory on the device: a buffer or an image."""

    _interface = "WebCLMemoryObject"
    _invalid = "INVALID_MEM_OBJECT"
    _object_type: ClassVar[int]

    _parent: "Buffer | None" = None
    _offset = 0

    def __init__(self, context: "Context", handle: Handle, flags: int, size: int) -> None:
        super().__init__(context, handle)
        self._flags = flags
        self._size = size

    def getInfo(self, name: Number) -> Any:
        """The MEM_* property `name`."""
        self._use("getInfo")
        answers = {
            "MEM_TYPE": self._object_type,
            "MEM_FLAGS": self._flags,
            "MEM_SIZE": self._size,
            "MEM_CONTEXT": self._context,
            "MEM_ASSOCIATED_MEMOBJECT": self._parent,
            "MEM_OFFSET": self._offset,
        }
        return values.answer("getInfo", name, answers)


class Buffer(MemoryObject[driver.Buffer]):
    """Bytes on the device."""

    _interface = "WebCLBuffer"
    _object_type = cl.MEM_OBJECT_BUFFER

    #: For a sub-buffer, its parent's handle, which stays good when the parent is released.
    _parent_handle: driver.Buffer | None = None
    #: Shared by a buffer and its sub-buffers, on a driver that needs it.
    _family: SubBuffers | None = None

    def createSubBuffer(self, memFlags: Number, origin: Number, sizeInBytes: Number) -> Self:
        """A buffer that shares `sizeInBytes` of this one's memory.

        `origin` is in bytes, and must be a multiple of DEVICE_MEM_BASE_ADDR_ALIGN / 8.
        """
        call = "createSubBuffer"
        handle = self._use(call)
        if self._parent is not None:
            raise WebCLException("INVALID_MEM_OBJECT", f"{call}: this is a sub-buffer; call it on the parent")
        flags = values.memory_flags(call, memFlags)
        if self._flags not in (flags, cl.MEM_READ_WRITE):
            own = "MEM_READ_ONLY" if self._flags == cl.MEM_READ_ONLY else "MEM_WRITE_ONLY"
            raise WebCLException("INVALID_VALUE", f"{call}: memFlags must be {own}, as this buffer is")
        start = values.unsigned(call, "origin", origin)
        size = values.unsigned(call, "sizeInBytes", sizeInBytes)
        if size == 0 or start + size > self._size:
            raise WebCLException(
                "INVALID_VALUE",
                f"{call}: {size} bytes at {start} are no part of this buffer of {self._size} bytes",
            )
        alignment = max(device._facts.alignment for device in self._context._devices)
        if start % alignment:
            raise WebCLException(
                "MISALIGNED_SUB_BUFFER_OFFSET",
                f"{call}: origin must be a multiple of {alignment} bytes, got {start}",
            )
        with translated(call):
            part = type(self)(self._context, self._region(handle, start, size), flags, size)
        part._parent, part._parent_handle, part._offset, part._family = self, handle, start, self._family
        return part

    def _region(self, handle: driver.Buffer, start: int, size: int) -> driver.Buffer:
        if not self._context._devices[0]._facts.is_nvidia:
            return driver.create_sub_buffer(handle, start, size)
        with commands.lock:  # They must be listed in the order in which the driver made them.
            self._family = self._family or SubBuffers(handle)
            return self._family.region(start, size)

    def _storage(self, call: str) -> driver.Buffer:
        """The handle for transfers and copies, to be used at `_offset`. PoCL crashes on a sub-buffer's own."""
        parent, handle = self._parent_handle, self._use(call)
        return handle if parent is None else parent

    def release(self) -> None:
        """Frees this buffer, once commands and sub-buffers that use it have gone."""
        super().release()
        self._parent = self._parent_handle = self._family = None


class Image(MemoryObject[driver.Image]):
    """A two-dimensional image on the device."""

    _interface = "WebCLImage"
    _object_type = cl.MEM_OBJECT_IMAGE2D

    def __init__(
        self, context: "Context", handle: driver.Image, flags: int, descriptor: WebCLImageDescriptor
    ):
        self._descriptor = descriptor
        self._format = (descriptor.channelOrder, descriptor.channelType)
        self._shape: tuple[int, ...] = (descriptor.width, descriptor.height)
        self._pixel_size = image_formats.pixel_size(self._format)
        super().__init__(context, handle, flags, descriptor.width * descriptor.height * self._pixel_size)

    def getInfo(self, name: Number = _NO_NAME) -> Any:
        """With no argument, a new WebCLImageDescriptor of this image. Otherwise the MEM_* property `name`."""
        if name is not _NO_NAME:
            return super().getInfo(name)
        self._use("getInfo")
        packed = self._descriptor.width * self._pixel_size
        return dataclasses.replace(self._descriptor, rowPitch=self._descriptor.rowPitch or packed)

    def _check_device(self, call: str, device: "Device") -> None:
        """In a context of several devices, an image may be too large for some."""
        width, height = device._facts.max_image_size
        if self._shape[0] > width or self._shape[1] > height:
            raise WebCLException(
                "INVALID_IMAGE_SIZE",
                f"{call}: an image of {self._shape} is beyond {(width, height)}, the limit of {device}",
            )
