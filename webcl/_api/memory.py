"""WebCLMemoryObject, WebCLBuffer, WebCLImage and WebCLSampler."""

import dataclasses
from typing import Any, Generic, Self, TypeAlias, cast, overload

from webcl import _driver as driver
from webcl._api.resource import BufferT, ContextT, Resource
from webcl._extensions.gl import sharing
from webcl._extensions.gl.sharing import WebCLGLObjectInfo
from webcl._extensions.native import memory as native_memory
from webcl._extensions.native import queries as native
from webcl._idl import queries, values
from webcl._idl.functions import Callback
from webcl._idl.values import OMITTED, Number
from webcl._memory.formats import WebCLImageDescriptor
from webcl._memory.objects import AnyMemory, Buffer, Image, Sampler


class WebCLMemoryObject(Resource, Generic[ContextT, BufferT]):
    """Memory on the device: a buffer or an image."""

    _state: AnyMemory

    def __init__(self, state: AnyMemory, context: ContextT, parent: BufferT | None = None) -> None:
        self._state = state
        self._context = context
        self._parent = parent

    @overload
    def getInfo(self, name: queries.MemoryObjectNumber) -> int: ...
    @overload
    def getInfo(self, name: queries.MemoryObjectContext) -> ContextT: ...
    @overload
    def getInfo(self, name: queries.MemoryObjectBuffer) -> BufferT | None: ...
    @overload
    def getInfo(self, name: Number) -> Any: ...
    def getInfo(self, name: Number) -> object:
        """The MEM_* property `name`."""
        memory = self._state
        memory.use("getInfo")
        answers = {
            "MEM_TYPE": memory.object_type,
            "MEM_FLAGS": memory.flags | memory.host_flags,
            "MEM_SIZE": memory.size,
            "MEM_CONTEXT": self._context,
            "MEM_ASSOCIATED_MEMOBJECT": self._parent,
            "MEM_OFFSET": memory.offset,
        }
        return values.answer("getInfo", name, answers | native.about_memory(memory))

    def release(self) -> None:
        """Frees this object, once commands and sub-buffers that use it have gone. Mapped views stay readable."""
        super().release()
        self._parent = None

    def getGLObjectInfo(self) -> WebCLGLObjectInfo:
        """KHR_gl_sharing: which GL object this was created from, if any."""
        return sharing.object_info("getGLObjectInfo", self._state)

    def setDestructorCallback(self, notify: Callback) -> None:
        """WEBCL_native: calls `notify()` once this object and its sub-buffers are gone, and their commands ended.

        Several callbacks run in reverse order. One that refers to the object keeps it until `release()`.
        """
        native_memory.call_at_end("setDestructorCallback", self._state, notify)

    def getNativeObject(self) -> driver.Buffer | driver.Image:
        """WEBCL_native: the `pyopencl.Buffer` or `pyopencl.Image`. Do not call its `release`."""
        return native.handle_of("getNativeObject", self._state)


class WebCLBuffer(WebCLMemoryObject[ContextT, BufferT]):
    """Bytes on the device. From `createBuffer` or `createSubBuffer`."""

    _state: Buffer

    def createSubBuffer(self, memFlags: Number, origin: Number, sizeInBytes: Number) -> Self:
        """A buffer that shares `sizeInBytes` of this one's memory.

        `origin` is in bytes, and must be a multiple of DEVICE_MEM_BASE_ADDR_ALIGN / 8.
        """
        part = self._state.part("createSubBuffer", memFlags, origin, sizeInBytes)
        return type(self)(part, self._context, cast(BufferT, self))


class WebCLImage(WebCLMemoryObject[ContextT, BufferT]):
    """A two-dimensional image on the device. From `createImage`."""

    _state: Image

    @overload
    def getInfo(self) -> WebCLImageDescriptor: ...
    @overload
    def getInfo(self, name: queries.MemoryObjectNumber) -> int: ...
    @overload
    def getInfo(self, name: queries.MemoryObjectContext) -> ContextT: ...
    @overload
    def getInfo(self, name: Number) -> Any: ...
    def getInfo(self, name: Number = OMITTED) -> object:
        """With no argument, a new WebCLImageDescriptor of this image. Otherwise the MEM_* property `name`."""
        if name is not OMITTED:
            return super().getInfo(name)
        image = self._state
        image.use("getInfo")
        packed = image.descriptor.width * image.pixel_size
        return dataclasses.replace(image.descriptor, rowPitch=image.descriptor.rowPitch or packed)


class WebCLSampler(Resource, Generic[ContextT]):
    """How a kernel reads an image. From `createSampler`."""

    _state: Sampler

    def __init__(self, state: Sampler, context: ContextT) -> None:
        self._state = state
        self._context = context

    @overload
    def getInfo(self, name: queries.SamplerNumber) -> int: ...
    @overload
    def getInfo(self, name: queries.SamplerBoolean) -> bool: ...
    @overload
    def getInfo(self, name: queries.SamplerContext) -> ContextT: ...
    @overload
    def getInfo(self, name: Number) -> Any: ...
    def getInfo(self, name: Number) -> object:
        """The SAMPLER_* property `name`."""
        self._state.use("getInfo")
        answers = {
            "SAMPLER_CONTEXT": self._context,
            "SAMPLER_NORMALIZED_COORDS": self._state.normalized,
            "SAMPLER_ADDRESSING_MODE": self._state.addressing,
            "SAMPLER_FILTER_MODE": self._state.filtering,
        }
        return values.answer("getInfo", name, answers)

    def getNativeObject(self) -> driver.Sampler:
        """WEBCL_native: the `pyopencl.Sampler`."""
        return native.handle_of("getNativeObject", self._state)


AnyMemoryObject: TypeAlias = WebCLMemoryObject[object, object]
AnyBuffer: TypeAlias = WebCLBuffer[object, object]
AnyImage: TypeAlias = WebCLImage[object, object]
AnySampler: TypeAlias = WebCLSampler[object]
