"""A native context's memory: OpenCL's host-pointer flags, 3D images, and the callback at an object's end."""

import math

import numpy as np

from webcl import _driver as driver
from webcl import constants as cl
from webcl._idl import functions, values
from webcl._idl.errors import WebCLException, show, translated
from webcl._memory import creation, formats
from webcl._memory.host import Bytes, host_array
from webcl._memory.objects import HOST_POINTER_FLAGS, AnyMemory, Buffer, Image, access_flag
from webcl._memory.regions import Box
from webcl._runtime import callbacks
from webcl._runtime.contexts import Context
from webcl._runtime.devices import NATIVE, ask

_PAGE = 4096
_LIMITS_3D = (cl.DEVICE_IMAGE3D_MAX_WIDTH, cl.DEVICE_IMAGE3D_MAX_HEIGHT, cl.DEVICE_IMAGE3D_MAX_DEPTH)


def create_buffer(call: str, context: Context, flags: object, length: object, host: object) -> Buffer:
    handle = context.use(call)
    access, host_flags = _split_flags(call, flags, host)
    memory = None
    with translated(call):
        if _aliases(call, access, host_flags, host):
            size = creation.buffer_size(call, context, length)
            memory = creation.initial_data(call, host, size)
            buffer = Buffer(context, driver.wrap_buffer(handle, size, memory), access, size)
        else:
            buffer = creation.create_buffer(call, context, access, length, host)
            if host_flags & cl.MEM_ALLOC_HOST_PTR:
                memory = _allocate_host_memory(call, buffer)
    buffer.set_host_memory(host_flags, memory)
    return buffer


def _allocate_host_memory(call: str, buffer: Buffer) -> Bytes:
    """Across a bus, pinned memory to map the buffer in. Otherwise the buffer moves into host memory."""
    context, size = buffer.context, buffer.size
    if any(device.facts.discrete for device in context.devices):
        return driver.pinned_bytes(context.spare_queue(call), size)
    room = np.empty(size + _PAGE, np.uint8)
    memory = room[-room.ctypes.data % _PAGE :][:size]
    driver.read_buffer(context.spare_queue(call), buffer.use(call), memory, 0, None, True)
    buffer.handle = driver.wrap_buffer(context.use(call), size, memory)
    return memory


def create_image(call: str, context: Context, flags: object, descriptor: object, host: object) -> Image:
    context.use(call)
    access, host_flags = _split_flags(call, flags, host)
    if _aliases(call, access, host_flags, host):
        return _create_pitched(call, context, flags, formats.read_descriptor(call, descriptor), 0, 0, host)
    image = creation.create_image(call, context, access, descriptor, host)
    image.set_host_memory(host_flags, None)
    return image


def create_image_3d(
    call: str,
    context: Context,
    flags: object,
    descriptor: object,
    depth: object,
    host: object,
    slice_pitch: object,
) -> Image:
    context.require(call, NATIVE)
    context.use(call)
    wanted = formats.read_descriptor(call, descriptor)
    slices = values.unsigned(call, "depth", depth, "INVALID_IMAGE_SIZE")
    pitch = values.unsigned(call, "slicePitch", slice_pitch, "INVALID_IMAGE_SIZE")
    shape = (wanted.width, wanted.height, slices)
    limit = tuple(min(ask(device.facts.handle, name) for device in context.devices) for name in _LIMITS_3D)
    if slices < 2 or not all(0 < side <= most for side, most in zip(shape, limit, strict=True)):
        raise WebCLException(
            "INVALID_IMAGE_SIZE", f"{call}: the size must be from (1, 1, 2) to {limit}, got {shape}"
        )
    return _create_pitched(call, context, flags, wanted, slices, pitch, host)


def _create_pitched(
    call: str,
    context: Context,
    flags: object,
    wanted: formats.WebCLImageDescriptor,
    depth: int,
    slice_pitch: int,
    host: object,
) -> Image:
    """An image whose host memory is laid out by OpenCL's rules. `depth` is 0 in two dimensions."""
    access, host_flags = _split_flags(call, flags, host)
    image_format, shape = formats.format_of(wanted), (wanted.width, wanted.height, depth)[: 3 if depth else 2]
    pixel = image_format.pixel_size
    creation.check_image_size(call, context, shape, pixel)
    widest = creation.widest_access(call, context, access, image_format, shape)
    box = _host_layout(call, shape, pixel, (wanted.rowPitch, slice_pitch), host is not None)
    data = None if host is None else creation.initial_data(call, host, box.padded_end)
    memory = data if _aliases(call, access, host_flags, host) else None
    with translated(call):
        if (
            memory is not None
            and memory.nbytes == math.prod(box.region)
            and not memory.ctypes.data % (pixel & -pixel)
        ):
            handle = driver.wrap_image(context.use(call), widest, image_format, shape, memory)
        else:  # OpenCL lets a driver keep a copy of padded or misaligned memory, until it is mapped.
            packed = None if data is None else np.ascontiguousarray(box.view(data)).reshape(-1)
            handle = creation.allocate_image(call, context, access, image_format, shape, packed)
    image = Image(context, handle, access, wanted, depth)
    image.host_pitches = box.pitches
    image.set_host_memory(host_flags, memory)
    return image


def _split_flags(call: str, flags: object, host: object) -> tuple[int, int]:
    """The access flag, MEM_READ_WRITE if there is none, and the host-pointer flags."""
    number = values.unsigned(call, "memFlags", flags)
    host_flags = number & HOST_POINTER_FLAGS
    access = access_flag(call, number & ~HOST_POINTER_FLAGS or cl.MEM_READ_WRITE)
    if host_flags & cl.MEM_USE_HOST_PTR and host_flags != cl.MEM_USE_HOST_PTR:
        raise WebCLException(
            "INVALID_VALUE",
            f"{call}: MEM_USE_HOST_PTR goes with no other host-pointer flag, got {show(flags)}",
        )
    if host is None and host_flags & ~cl.MEM_ALLOC_HOST_PTR:
        raise WebCLException("INVALID_HOST_PTR", f"{call}: memFlags {number} need a hostPtr, got None")
    return access, host_flags


def _aliases(call: str, access: int, host_flags: int, host: object) -> bool:
    """Whether the object is to live in `host`. Read-only memory, such as `bytes`, is copied instead."""
    if not host_flags & cl.MEM_USE_HOST_PTR:
        return False
    return host_array(
        call, host, writing=access != cl.MEM_READ_ONLY, error="INVALID_HOST_PTR"
    ).flags.writeable


def _host_layout(
    call: str, shape: tuple[int, ...], pixel: int, pitches: tuple[int, int], has_host: bool
) -> Box:
    width, height, depth = (*shape, 1)[:3]
    row_pitch = pitches[0] or width * pixel
    slice_pitch = pitches[1] or row_pitch * height
    too_small = row_pitch < width * pixel or slice_pitch < row_pitch * height
    if too_small or row_pitch % pixel or slice_pitch % row_pitch or (any(pitches) and not has_host):
        raise WebCLException(
            "INVALID_IMAGE_SIZE",
            f"{call}: a pitch must be 0 or, with hostPtr, a multiple of the {pixel}-byte pixel or of the row that "
            f"is large enough for {shape}; got rowPitch {pitches[0]} and slicePitch {pitches[1]}",
        )
    return Box(0, (width * pixel, height, depth), row_pitch, slice_pitch)


def call_at_end(call: str, memory: AnyMemory, notify: object) -> None:
    memory.context.require(call, NATIVE)
    lease = memory.lease
    memory.use(call)
    job = functions.fitted(functions.require_callback(call, "notify", notify))
    assert lease is not None
    lease.listeners.append(callbacks.notifier(job, lambda: True))
