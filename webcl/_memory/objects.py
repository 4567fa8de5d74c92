"""The state of buffers, images and samplers."""

import math
import weakref
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias, TypeVar

from webcl import _driver as driver
from webcl import constants as cl
from webcl._debug.contents import Contents
from webcl._idl import values
from webcl._idl.errors import WebCLException, is_debugging, translated
from webcl._memory import formats
from webcl._memory.formats import WebCLImageDescriptor
from webcl._memory.host import Bytes
from webcl._memory.lease import Lease
from webcl._memory.sub_buffers import SubBuffers
from webcl._runtime import background, idle, process
from webcl._runtime.contexts import Context
from webcl._runtime.devices import Device
from webcl._runtime.interrupts import locked
from webcl._runtime.resources import Handle_co, Resource

if TYPE_CHECKING:
    from webcl._memory.regions import Box

Storage_co = TypeVar("Storage_co", bound=driver.Buffer | driver.Image, covariant=True)

ACCESS_FLAGS = ("MEM_READ_WRITE", "MEM_WRITE_ONLY", "MEM_READ_ONLY")
HOST_POINTER_FLAGS = cl.MEM_USE_HOST_PTR | cl.MEM_ALLOC_HOST_PTR | cl.MEM_COPY_HOST_PTR

_FLAGS = (*ACCESS_FLAGS, "MEM_USE_HOST_PTR", "MEM_ALLOC_HOST_PTR", "MEM_COPY_HOST_PTR")
_ADDRESSING_MODES = ("ADDRESS_CLAMP", "ADDRESS_CLAMP_TO_EDGE", "ADDRESS_REPEAT", "ADDRESS_MIRRORED_REPEAT")
_FILTER_MODES = ("FILTER_NEAREST", "FILTER_LINEAR")


def access_flag(call: str, value: object) -> int:
    return values.enum(call, "memFlags", value, ACCESS_FLAGS)


class Holder(Protocol):
    def forget(self, released: "Bindable[object]") -> None:
        """Lets go of an object, if it still holds that one."""


class Bindable(Resource[Handle_co]):
    """A resource that can be a kernel's argument. Releasing it unsets it wherever it is one."""

    def __init__(self, context: Context, handle: Handle_co) -> None:
        #: The arguments that have been set to this, by `id`. A dead entry lasts until its `id` is used again.
        self.holders: dict[int, weakref.ref[Holder]] = {}
        super().__init__(context, handle)

    def release(self) -> None:
        super().release()
        if not process.forked:  # There a kernel's lock may never be free.
            for reference in list(self.holders.values()):
                if (holder := reference()) is not None:
                    holder.forget(self)


class Mapping(NamedTuple):
    """A view that the program holds. With MAP_WRITE, `write` is the driver's transfer that takes it back to `place`."""

    view: Bytes
    write: Callable[..., driver.Event] | None
    place: tuple[object, ...]
    box: "Box"


class Memory(Bindable[Storage_co]):
    interface = "WebCLMemoryObject"
    invalid = "INVALID_MEM_OBJECT"

    #: What MEM_TYPE and MEM_OFFSET answer.
    object_type: int
    offset = 0
    #: The MEM_*_HOST_PTR flags that it was made with.
    host_flags = 0
    #: The host memory in which it is mapped, if that is always the same.
    host_memory: Bytes | None = None

    def __init__(self, context: Context, handle: Storage_co, flags: int, size: int) -> None:
        self._dispose = idle.tie(self, handle, size)
        super().__init__(context, handle)
        self.flags = flags
        self.size = size
        self.mappings: list[Mapping] = []
        self.lease = Lease(driver.context_of(handle)) if context.native else None
        self.contents = Contents() if is_debugging() else None

    def set_host_memory(self, host_flags: int, host_memory: Bytes | None) -> None:
        self.host_flags, self.host_memory = host_flags, host_memory
        if self.lease is not None and host_memory is not None:
            self.lease.keep_alive.append(host_memory)

    def release(self) -> None:
        super().release()
        self.host_memory, self.lease, self.mappings = None, None, []
        self._dispose()

    def describe(self) -> str:
        return f"of {self.size} bytes, {values.names_of(self.flags | self.host_flags, _FLAGS)}"


AnyMemory: TypeAlias = Memory[driver.Buffer | driver.Image]


class Buffer(Memory[driver.Buffer]):
    interface = "WebCLBuffer"
    object_type = cl.MEM_OBJECT_BUFFER

    #: For a sub-buffer, its parent's handle, which stays good when the parent is released.
    parent_handle: driver.Buffer | None = None
    #: Shared by a buffer and its sub-buffers, on a driver that needs it.
    family: SubBuffers | None = None
    #: Whether its `storage` is its parent, and where it starts in that storage.
    moves_through_parent = False
    start = 0

    def storage(self, call: str) -> driver.Buffer:
        """The handle for transfers and copies."""
        parent, handle = self.parent_handle, self.use(call)
        return parent if parent and self.moves_through_parent else handle

    def whole(self, call: str) -> driver.Buffer:
        """The handle of all the memory in which it lies, at `offset`."""
        parent, handle = self.parent_handle, self.use(call)
        return parent or handle

    def part(self, call: str, memory_flags: object, origin: object, length: object) -> "Buffer":
        """A sub-buffer."""
        handle, host_memory, lease = self.use(call), self.host_memory, self.lease
        if self.parent_handle is not None:
            raise WebCLException("INVALID_MEM_OBJECT", f"{call}: this is a sub-buffer; call it on the parent")
        flags = access_flag(call, memory_flags)
        if self.flags not in (flags, cl.MEM_READ_WRITE):
            own = values.name_of(self.flags, ACCESS_FLAGS)
            raise WebCLException("INVALID_VALUE", f"{call}: memFlags must be {own}, as this buffer is")
        start, size = values.unsigned(call, "origin", origin), values.unsigned(call, "sizeInBytes", length)
        with translated(call):
            part = Buffer(self.context, self._region(call, handle, start, size), flags, size)
        part.parent_handle, part.offset, part.family = handle, start, self.family
        if self.context.devices[0].facts.moves_sub_buffers_through_parent:
            part.moves_through_parent, part.start = True, start
        part.contents = self.contents
        part.set_host_memory(
            self.host_flags, None if host_memory is None else host_memory[start : start + size]
        )
        if part.lease is not None:
            part.lease.parent = lease
        return part

    def _region(self, call: str, handle: driver.Buffer, start: int, size: int) -> driver.Buffer:
        if size == 0 or start + size > self.size:
            raise WebCLException(
                "INVALID_VALUE",
                f"{call}: {size} bytes at {start} are no part of this buffer of {self.size} bytes",
            )
        alignment = max(device.facts.alignment for device in self.context.devices)
        if start % alignment:
            raise WebCLException(
                "MISALIGNED_SUB_BUFFER_OFFSET",
                f"{call}: origin must be a multiple of {alignment} bytes, got {start}",
            )
        if not self.context.devices[0].facts.frees_sub_buffers_newest_first:
            return driver.create_sub_buffer(handle, start, size)
        return background.run_to_the_end(partial(self._family_region, handle, start, size))

    @locked  # They must be listed in the order in which the driver made them.
    def _family_region(self, handle: driver.Buffer, start: int, size: int) -> driver.Buffer:
        self.family = self.family or SubBuffers(handle)
        return self.family.region(start, size)

    def release(self) -> None:
        super().release()
        self.parent_handle = self.family = None

    def describe(self) -> str:
        return super().describe() + (
            "" if self.parent_handle is None else f", at {self.offset} in its parent"
        )


class Image(Memory[driver.Image]):
    """It has a `depth` only under WEBCL_native."""

    interface = "WebCLImage"

    #: The bytes from one row, and from one slice, of the host's memory to the next, if it was made over any.
    host_pitches = (0, 0)
    #: WEBCL_html_video: the video that it was made from.
    video: object = None

    def __init__(
        self,
        context: Context,
        handle: driver.Image,
        flags: int,
        descriptor: WebCLImageDescriptor,
        depth: int = 0,
    ) -> None:
        self.descriptor = descriptor
        self.format = formats.format_of(descriptor)
        self.shape = (descriptor.width, descriptor.height, depth)[: 3 if depth else 2]
        self.object_type = cl.MEM_OBJECT_IMAGE3D if depth else cl.MEM_OBJECT_IMAGE2D
        self.pixel_size = self.format.pixel_size
        super().__init__(context, handle, flags, math.prod(self.shape) * self.pixel_size)

    def check_device(self, call: str, device: Device) -> None:
        """In a context of several devices, an image may be too large for some."""
        width, height = device.facts.max_image_size
        if self.shape[0] > width or self.shape[1] > height:
            raise WebCLException(
                "INVALID_IMAGE_SIZE",
                f"{call}: an image of {self.shape} is beyond {(width, height)}, the limit of {device}",
            )

    def release(self) -> None:
        super().release()
        self.video = None

    def describe(self) -> str:
        flags = values.names_of(self.flags | self.host_flags, _FLAGS)
        return f"of {' x '.join(map(str, self.shape))} {self.format}, {flags}"


class Sampler(Bindable[driver.Sampler]):
    interface = "WebCLSampler"
    invalid = "INVALID_SAMPLER"

    def __init__(self, context: Context, normalized: object, addressing: object, filtering: object) -> None:
        call = "createSampler"
        handle = context.use(call)
        self.normalized = values.boolean(call, "normalizedCoords", normalized)
        self.addressing = values.enum(call, "addressingMode", addressing, _ADDRESSING_MODES)
        self.filtering = values.enum(call, "filterMode", filtering, _FILTER_MODES)
        if not self.normalized and self.addressing in (cl.ADDRESS_REPEAT, cl.ADDRESS_MIRRORED_REPEAT):
            raise WebCLException(
                "INVALID_VALUE", f"{call}: a repeating addressingMode needs normalizedCoords=True"
            )
        with translated(call):
            super().__init__(
                context, driver.create_sampler(handle, self.normalized, self.addressing, self.filtering)
            )

    def describe(self) -> str:
        modes = f"{values.name_of(self.addressing, _ADDRESSING_MODES)}, {values.name_of(self.filtering, _FILTER_MODES)}"
        return f"with {'normalized' if self.normalized else 'pixel'} coordinates, {modes}"
