"""WEBCL_native's memory objects: those that live in host memory, 3D images, and the end of their lives."""

from typing import Any, NamedTuple, Self

from webcl import _driver as driver
from webcl import constants as cl
from webcl._api.context import Context
from webcl._arrays.typed_arrays import Uint8Array
from webcl._extensions.native.queries import is_native, require_native
from webcl._idl import values
from webcl._idl.values import Number
from webcl._memory.host import Bytes
from webcl._memory.lease import Lease
from webcl._memory.objects import _NO_NAME, Buffer, Image, MemoryObject
from webcl._runtime import callbacks
from webcl._runtime.resources import Handle


class Mapping(NamedTuple):
    """A view that the program holds and, with MAP_WRITE, the transfer and arguments that write it back."""

    view: Bytes
    write_back: tuple[Any, ...] | None


class NativeMemoryObject(MemoryObject[Handle]):
    #: The MEM_*_HOST_PTR flags that it was made with.
    _host_flags = 0
    #: The host memory in which it is mapped, if that is always the same, and there an image's pitches.
    _home: Bytes | None = None
    _home_pitches = (0, 0)
    _lease: Lease | None = None

    def __init__(self, context: Context, handle: Any, flags: int, size: int) -> None:
        super().__init__(context, handle, flags, size)
        self._mappings: list[Mapping] = []
        if is_native(context):
            self._lease = Lease(handle.get_info(cl.MEM_CONTEXT))

    def _place(self, host_flags: int, home: Bytes | None) -> None:
        self._host_flags, self._home = host_flags, home
        if self._lease is not None and home is not None:
            self._lease.kept.append(home)

    def getInfo(self, name: Number) -> Any:
        """The MEM_* property `name`."""
        self._use("getInfo")
        number = values.as_integer(name)
        if number == cl.MEM_FLAGS:
            return self._flags | self._host_flags
        if number == cl.MEM_MAP_COUNT and is_native(self._context):
            return len(self._mappings)
        if number == cl.MEM_HOST_PTR and is_native(self._context):
            wraps = self._home is not None and self._host_flags & cl.MEM_USE_HOST_PTR
            return Uint8Array(memoryview(self._home)) if wraps else None  # type: ignore[arg-type]
        return super().getInfo(name)

    def setDestructorCallback(self, notify: callbacks.Callback) -> None:
        """WEBCL_native: calls `notify()` once this object and its sub-buffers are gone, and their commands ended.

        Several callbacks run in reverse order. One that refers to the object keeps it until `release()`.
        """
        call = "setDestructorCallback"
        require_native(call, self._context)
        self._use(call)
        callbacks.require_callable(call, "notify", notify)
        assert self._lease is not None
        self._lease.listeners.append(callbacks.notifier(callbacks.fitted(notify), lambda: True))

    def getNativeObject(self) -> Handle:
        """WEBCL_native: the `pyopencl.Buffer` or `pyopencl.Image`. Do not call its `release`."""
        require_native("getNativeObject", self._context)
        return self._use("getNativeObject")

    def release(self) -> None:
        """Frees this object, once commands and sub-buffers that use it have gone. Mapped views stay readable."""
        super().release()
        self._home, self._lease, self._mappings = None, None, []


class NativeBuffer(NativeMemoryObject[driver.Buffer], Buffer):
    def createSubBuffer(self, memFlags: Number, origin: Number, sizeInBytes: Number) -> Self:
        """A buffer that shares `sizeInBytes` of this one's memory.

        `origin` is in bytes, and must be a multiple of DEVICE_MEM_BASE_ADDR_ALIGN / 8.
        """
        home, lease = self._home, self._lease
        part = super().createSubBuffer(memFlags, origin, sizeInBytes)
        part._host_flags = self._host_flags
        if home is not None:
            part._home = home[part._offset : part._offset + part._size]
        if part._lease is not None:
            part._lease.parent = lease
        return part


class NativeImage(Image, NativeMemoryObject[driver.Image]):
    _slice_pitch = 0

    def _deepen(self, depth: int, slice_pitch: int) -> None:
        self._shape += (depth,)
        self._size *= depth
        self._slice_pitch = slice_pitch

    def getInfo(self, name: Number = _NO_NAME) -> Any:
        """With no argument, a new WebCLImageDescriptor of this image. Otherwise the MEM_* property `name`."""
        self._use("getInfo")
        number, deep = values.as_integer(name), len(self._shape) == 3
        if number == cl.MEM_TYPE and deep:
            return cl.MEM_OBJECT_IMAGE3D
        if is_native(self._context):
            answers: dict[int | None, int] = {
                cl.IMAGE_DEPTH: self._shape[2] if deep else 0,
                cl.IMAGE_SLICE_PITCH: self._slice_pitch,
                cl.IMAGE_ELEMENT_SIZE: self._pixel_size,
            }
            if number in answers:
                return answers[number]
        return super().getInfo(name)
