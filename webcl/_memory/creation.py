"""Creating buffers, images and pinned arrays."""

import math
from functools import partial
from typing import TypeVar

import numpy as np

from webcl import _driver as driver
from webcl import constants as cl
from webcl._arrays.array_buffer import ArrayBuffer
from webcl._arrays.typed_arrays import TypedArray
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._memory import formats, monitoring
from webcl._memory.formats import Format, WebCLImageDescriptor
from webcl._memory.host import Bytes, byte_range, host_array
from webcl._memory.objects import Buffer, Image, access_flag
from webcl._runtime import idle
from webcl._runtime.contexts import Context

ArrayT = TypeVar("ArrayT", bound=TypedArray)


def create_buffer(call: str, context: Context, memory_flags: object, length: object, host: object) -> Buffer:
    handle, flags = context.use(call), access_flag(call, memory_flags)
    size = buffer_size(call, context, length)
    data = None if host is None else initial_data(call, host, size)
    with translated(call):
        idle.make_room(call)
        storage = driver.create_buffer(handle, size, data, partial(context.spare_queue, call))
        buffer = Buffer(context, storage, flags, size)
    monitoring.note_creation(call, buffer, host)
    return buffer


def buffer_size(call: str, context: Context, value: object) -> int:
    size = values.unsigned(call, "sizeInBytes", value, "INVALID_BUFFER_SIZE")
    if not 0 < size <= context.max_allocation:
        raise WebCLException(
            "INVALID_BUFFER_SIZE",
            f"{call}: sizeInBytes must be from 1 to DEVICE_MAX_MEM_ALLOC_SIZE ({context.max_allocation}), got {size}",
        )
    return size


def initial_data(call: str, host: object, size: int) -> Bytes:
    array = host_array(call, host, writing=False, error="INVALID_HOST_PTR")
    if array.nbytes < size:
        raise WebCLException(
            "INVALID_HOST_PTR", f"{call}: hostPtr has {array.nbytes} bytes, but {size} are needed"
        )
    return byte_range(array, 0, size)


def create_pinned_array(call: str, context: Context, kind: type[ArrayT], length: object) -> ArrayT:
    context.use(call)
    if not isinstance(kind, type) or TypedArray not in kind.__mro__[1:]:
        raise TypeError(f"{call}: arrayType must be a class such as Float32Array, got {show(kind)}")
    count = values.unsigned(call, "length", length, "INVALID_BUFFER_SIZE")
    size = buffer_size(call, context, count * kind.BYTES_PER_ELEMENT)
    with translated(call):
        if not context.devices[0].facts.discrete:
            return kind(count)
        memory = driver.pinned_bytes(context.spare_queue(call), size)
    memory[:] = 0
    return kind(memory.view(ArrayBuffer))


def create_image(
    call: str, context: Context, memory_flags: object, descriptor: object, host: object
) -> Image:
    context.use(call)
    flags, wanted = access_flag(call, memory_flags), formats.read_descriptor(call, descriptor)
    shape, image_format = (wanted.width, wanted.height), formats.format_of(wanted)
    check_image_size(call, context, shape, image_format.pixel_size)
    data = _initial_pixels(call, host, wanted, wanted.width * image_format.pixel_size)
    return Image(context, allocate_image(call, context, flags, image_format, shape, data), flags, wanted)


def allocate_image(
    call: str, context: Context, flags: int, image_format: Format, shape: tuple[int, ...], data: Bytes | None
) -> driver.Image:
    """The driver's image, holding a copy of the packed `data` or else zeros."""
    access, size = (
        widest_access(call, context, flags, image_format, shape),
        math.prod(shape) * image_format.pixel_size,
    )
    with translated(call):
        idle.make_room(call)
        spare_queue = partial(context.spare_queue, call)
        return driver.create_image(context.use(call), access, image_format, shape, size, data, spare_queue)


def check_image_size(call: str, context: Context, shape: tuple[int, ...], pixel_size: int) -> None:
    """A 2D image has to suit one device of the context. A queue checks that it suits its own."""
    limits = [device.facts.max_image_size for device in context.devices]
    if len(shape) == 2 and not any(
        0 < shape[0] <= width and 0 < shape[1] <= height for width, height in limits
    ):
        raise WebCLException(
            "INVALID_IMAGE_SIZE",
            f"{call}: width and height must be from (1, 1) to {max(limits)}, got {shape}",
        )
    if (size := math.prod(shape) * pixel_size) > context.max_allocation:
        raise WebCLException(
            "INVALID_IMAGE_SIZE",
            f"{call}: the image takes {size} bytes, more than DEVICE_MAX_MEM_ALLOC_SIZE ({context.max_allocation})",
        )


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
    rows = initial_data(call, host, (pitch or row) * descriptor.height).reshape(descriptor.height, -1)
    with translated(call):
        return np.ascontiguousarray(rows[:, :row]).reshape(-1)


def widest_access(
    call: str, context: Context, flags: int, image_format: Format, shape: tuple[int, ...]
) -> int:
    """The flags to give the driver for an image. Raises unless it has the format with at least `flags`."""
    if image_format not in supported_formats(call, context, flags, len(shape)):
        raise WebCLException(
            "IMAGE_FORMAT_NOT_SUPPORTED",
            f"{call}: this context has no {image_format} images with these memFlags; see getSupportedImageFormats",
        )
    both_ways = image_format in supported_formats(call, context, cl.MEM_READ_WRITE, len(shape))
    return cl.MEM_READ_WRITE if both_ways else flags


def supported_formats(call: str, context: Context, memory_flags: object, dimensions: int = 2) -> list[Format]:
    handle, flags = context.use(call), access_flag(call, memory_flags)
    kind = cl.MEM_OBJECT_IMAGE2D if dimensions == 2 else cl.MEM_OBJECT_IMAGE3D

    def ask() -> list[Format]:
        with translated(call):
            listed = [Format(*pair) for pair in driver.image_formats(handle, flags, kind)]
        return [each for each in dict.fromkeys(listed) if each.is_known]

    return context.cached((kind, flags), ask)
