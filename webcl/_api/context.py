"""WebCLContext."""

from functools import partial
from typing import Any, ClassVar, TypeVar

import numpy as np

from webcl import _driver as driver
from webcl import constants as cl
from webcl._api.queue import CommandQueue
from webcl._api.sampler import Sampler
from webcl._arrays.array_buffer import ArrayBuffer
from webcl._arrays.typed_arrays import TypedArray
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._idl.values import List, Number
from webcl._kernels.programs import Program
from webcl._memory import formats as image_formats
from webcl._memory.formats import Descriptor, Format, WebCLImageDescriptor
from webcl._memory.host import Bytes, HostMemory, byte_range, host_array
from webcl._memory.objects import Buffer, Image
from webcl._memory.staging import Stager
from webcl._runtime import background, process, waiting
from webcl._runtime.devices import QUEUE_PROPERTY_BITS, Device, one_of
from webcl._runtime.events import UserEvent
from webcl._runtime.registry import Registry
from webcl._runtime.resources import Resource

ArrayT = TypeVar("ArrayT", bound=TypedArray)

_ADDRESSING_MODES = ("ADDRESS_CLAMP", "ADDRESS_CLAMP_TO_EDGE", "ADDRESS_REPEAT", "ADDRESS_MIRRORED_REPEAT")


class Context(Resource[driver.Context]):
    """One or more devices of a platform, and the objects that they share."""

    _interface = "WebCLContext"
    _invalid = "INVALID_CONTEXT"

    _queue_type: ClassVar[type[CommandQueue]] = CommandQueue
    _buffer_type: ClassVar[type[Buffer]] = Buffer
    _image_type: ClassVar[type[Image]] = Image
    _sampler_type: ClassVar[type[Sampler]] = Sampler
    _program_type: ClassVar[type[Program]] = Program
    _user_event_type: ClassVar[type[UserEvent]] = UserEvent

    def __init__(self, devices: list[Device]) -> None:
        self._devices = devices
        self._children: Registry[Resource[Any]] = Registry()
        self._formats: dict[int, list[Format]] = {}
        self._stagers: dict[Device, Stager] = {}
        self._spare: driver.Queue | None = None
        with translated("createContext"):
            self._handle = driver.create_context([device._facts.handle for device in devices])
        process.contexts.add(self)
        background.start()

    def _has(self, extension: str) -> bool:
        """Whether an extension is enabled on one of this context's devices."""
        return any(extension in device._enabled for device in self._devices)

    def _require(self, call: str, extension: str) -> None:
        if not self._has(extension):
            raise WebCLException(
                "WEBCL_EXTENSION_NOT_ENABLED", f'{call}: call enableExtension("{extension}") first'
            )

    def _spare_queue(self, call: str) -> driver.Queue:
        """A queue of our own, for zeroing new memory whatever the program's queues are waiting for."""
        if self._spare is None:
            self._spare = driver.create_queue(self._use(call), self._devices[0]._facts.handle, 0)
        return self._spare

    def _stager(self, queue: driver.Queue, device: Device) -> Stager:
        """Made on first use, from the queue that needs it: that still works when this context is released."""
        stager = self._stagers.get(device)
        if stager is None:
            stager = self._stagers[device] = Stager(queue.context, device._facts.handle)
        return stager

    def _max_allocation(self) -> int:
        return min(device._facts.max_allocation for device in self._devices)

    def _buffer_size(self, call: str, value: object) -> int:
        size = values.unsigned(call, "sizeInBytes", value, "INVALID_BUFFER_SIZE")
        if not 0 < size <= self._max_allocation():
            raise WebCLException(
                "INVALID_BUFFER_SIZE",
                f"{call}: sizeInBytes must be from 1 to DEVICE_MAX_MEM_ALLOC_SIZE ({self._max_allocation()}), "
                f"got {size}",
            )
        return size

    def createBuffer(self, memFlags: Number, sizeInBytes: Number, hostPtr: HostMemory = None) -> Buffer:
        """A buffer that starts as a copy of the first `sizeInBytes` of `hostPtr`, or as zeros."""
        call = "createBuffer"
        handle = self._use(call)
        flags = values.memory_flags(call, memFlags)
        size = self._buffer_size(call, sizeInBytes)
        data = None if hostPtr is None else _initial_data(call, hostPtr, size)
        with translated(call):
            buffer = driver.create_buffer(handle, size, data, partial(self._spare_queue, call))
        return self._buffer_type(self, buffer, flags, size)

    def createPinnedArray(self, arrayType: type[ArrayT], length: Number) -> ArrayT:
        """A zeroed typed array, such as a Float32Array, that moves to and from this context at the bus's full speed.

        It is page-locked, which is slow to arrange and takes memory from the system: make few, and reuse them.
        It stays good after the context is released. Without a discrete GPU it is an ordinary array.
        """
        call = "createPinnedArray"
        self._use(call)
        if not isinstance(arrayType, type) or TypedArray not in arrayType.__mro__[1:]:
            raise TypeError(f"{call}: arrayType must be a class such as Float32Array, got {show(arrayType)}")
        count = values.unsigned(call, "length", length, "INVALID_BUFFER_SIZE")
        size = self._buffer_size(call, count * arrayType.BYTES_PER_ELEMENT)
        with translated(call):
            if not self._devices[0]._facts.discrete:
                return arrayType(count)
            memory = driver.pinned_bytes(self._spare_queue(call), size)
        memory[:] = 0
        return arrayType(memory.view(ArrayBuffer))

    def createImage(self, memFlags: Number, descriptor: Descriptor, hostPtr: HostMemory = None) -> Image:
        """An image that starts as a copy of `hostPtr`, whose rows are `descriptor.rowPitch` apart, or as zeros."""
        call = "createImage"
        handle = self._use(call)
        flags = values.memory_flags(call, memFlags)
        wanted = image_formats.read_descriptor(call, descriptor)
        image_format, shape = (wanted.channelOrder, wanted.channelType), (wanted.width, wanted.height)
        row = wanted.width * image_formats.pixel_size(image_format)
        self._check_image_size(call, shape, row * wanted.height)
        data = _initial_pixels(call, hostPtr, wanted, row)
        if image_format not in self._supported_formats(call, flags):
            raise WebCLException(
                "IMAGE_FORMAT_NOT_SUPPORTED",
                f"{call}: this context has no {image_formats.format_name(image_format)} images with these "
                "memFlags; see getSupportedImageFormats",
            )
        access = (
            cl.MEM_READ_WRITE if image_format in self._supported_formats(call, cl.MEM_READ_WRITE) else flags
        )
        with translated(call):
            spare_queue = partial(self._spare_queue, call)
            image = driver.create_image(
                handle, access, image_format, shape, row * wanted.height, data, spare_queue
            )
        return self._image_type(self, image, flags, wanted)

    def _check_image_size(self, call: str, shape: tuple[int, int], size: int) -> None:
        """An image has to suit one device of the context. A queue checks that it suits its own."""
        limits = [device._facts.max_image_size for device in self._devices]
        if not any(0 < shape[0] <= width and 0 < shape[1] <= height for width, height in limits):
            raise WebCLException(
                "INVALID_IMAGE_SIZE",
                f"{call}: width and height must be from (1, 1) to {max(limits)}, got {shape}",
            )
        if size > self._max_allocation():
            raise WebCLException(
                "INVALID_IMAGE_SIZE",
                f"{call}: the image takes {size} bytes, more than DEVICE_MAX_MEM_ALLOC_SIZE ({self._max_allocation()})",
            )

    def getSupportedImageFormats(self, memFlags: Number = cl.MEM_READ_WRITE) -> List[WebCLImageDescriptor]:
        """A descriptor, with only its channel order and type filled in, for each format of image."""
        call = "getSupportedImageFormats"
        self._use(call)
        formats = self._supported_formats(call, values.memory_flags(call, memFlags))
        return List(WebCLImageDescriptor(*image_format) for image_format in formats)

    def _supported_formats(self, call: str, flags: int) -> list[Format]:
        if flags not in self._formats:
            with translated(call):
                formats = driver.image_formats(self._use(call), flags, cl.MEM_OBJECT_IMAGE2D)
            self._formats[flags] = list(dict.fromkeys(filter(image_formats.is_known, formats)))
        return self._formats[flags]

    def _check_caller(self, call: str) -> None:
        waiting.refuse_in_callback(call, "create the queue beforehand")

    def createCommandQueue(self, device: Device | None = None, properties: Number | None = 0) -> CommandQueue:
        """A queue for `device`, or for the first device that supports the QUEUE_* bits in `properties`."""
        call = "createCommandQueue"
        self._use(call)
        self._check_caller(call)
        candidates = self._devices if device is None else [one_of(call, device, self._devices, "context")]
        bits = 0 if properties is None else values.as_integer(properties)
        if bits is None or bits & ~QUEUE_PROPERTY_BITS:
            raise WebCLException(
                "INVALID_VALUE",
                f"{call}: properties may combine QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE and QUEUE_PROFILING_ENABLE, "
                f"got {show(properties)}",
            )
        for candidate in candidates:
            if not bits & ~candidate._facts.queue_properties:
                with translated(call):
                    return self._queue_type(self, candidate, bits)
        raise WebCLException(
            "INVALID_QUEUE_PROPERTIES",
            f"{call}: properties {bits} are not supported by {candidates}; see DEVICE_QUEUE_PROPERTIES",
        )

    def createProgram(self, source: str) -> Program:
        """A program from WebCL C source text. It has to be built before it has kernels."""
        self._use("createProgram")
        if not isinstance(source, str) or not source:
            raise WebCLException(
                "INVALID_VALUE", f"createProgram: source must be a non-empty str, got {show(source)}"
            )
        return self._program_type(self, source)

    def createSampler(
        self, normalizedCoords: bool | int, addressingMode: Number, filterMode: Number
    ) -> Sampler:
        """A sampler. The repeating address modes need normalized coordinates."""
        call = "createSampler"
        self._use(call)
        normalized = values.boolean(call, "normalizedCoords", normalizedCoords)
        addressing = values.enum(call, "addressingMode", addressingMode, _ADDRESSING_MODES)
        filtering = values.enum(call, "filterMode", filterMode, ("FILTER_NEAREST", "FILTER_LINEAR"))
        if not normalized and addressing in (cl.ADDRESS_REPEAT, cl.ADDRESS_MIRRORED_REPEAT):
            raise WebCLException(
                "INVALID_VALUE", f"{call}: a repeating addressingMode needs normalizedCoords=True"
            )
        with translated(call):
            return self._sampler_type(self, normalized, addressing, filtering)

    def createUserEvent(self) -> UserEvent:
        """An event for commands to wait on until the program calls its `setStatus`."""
        self._use("createUserEvent")
        return self._user_event_type(self)

    def getInfo(self, name: Number) -> Any:
        """The CONTEXT_* property `name`."""
        self._use("getInfo")
        answers = {"CONTEXT_NUM_DEVICES": len(self._devices), "CONTEXT_DEVICES": List(self._devices)}
        return values.answer("getInfo", name, answers)

    def release(self) -> None:
        """Releases this context. The objects that were made from it keep working."""
        super().release()
        self._spare, self._stagers = None, {}

    def releaseAll(self) -> None:
        """Releases this context and everything that was made from it. It waits for nothing."""
        # User events go last: releasing one fails its commands, whose callbacks must be cancelled by then.
        for child in sorted(self._children.members(), key=lambda child: isinstance(child, UserEvent)):
            child.release()
        self.release()

    def _holdings(self) -> object:
        return self, self._children.members()

    def _disown(self) -> object:
        return super()._disown(), [child._disown() for child in self._children.members()]


def _initial_data(call: str, host: object, size: int) -> Bytes:
    array = host_array(call, host, writing=False, error="INVALID_HOST_PTR")
    if array.nbytes < size:
        raise WebCLException(
            "INVALID_HOST_PTR", f"{call}: hostPtr has {array.nbytes} bytes, but {size} are needed"
        )
    return byte_range(array, 0, size)


def _initial_pixels(call: str, host: object, descriptor: WebCLImageDescriptor, row: int) -> Bytes | None:
    """The rows of `host`, each of `row` bytes, packed together. Drivers disagree about pitches."""
    pitch = descriptor.rowPitch
    if host is None:
        if pitch:
            raise WebCLException(
                "INVALID_IMAGE_SIZE", f"{call}: rowPitch must be 0 without hostPtr, got {pitch}"
            )
        return None
    if 0 < pitch < row:
        raise WebCLException(
            "INVALID_IMAGE_SIZE", f"{call}: rowPitch must be 0 or at least {row} bytes, got {pitch}"
        )
    rows = _initial_data(call, host, (pitch or row) * descriptor.height).reshape(descriptor.height, -1)
    return np.ascontiguousarray(rows[:, :row]).reshape(-1)
