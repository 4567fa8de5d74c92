"""What a native context can create: memory with OpenCL's host-pointer flags, 3D images and binary programs."""

import math
from collections.abc import Sequence
from functools import partial
from typing import cast

import numpy as np

from webcl import _driver as driver
from webcl import constants as cl
from webcl._api.context import Context, _initial_data
from webcl._driver import native as native_driver
from webcl._extensions.native.arguments import NativeProgram
from webcl._extensions.native.binaries import read_binaries
from webcl._extensions.native.objects import NativeBuffer, NativeImage
from webcl._extensions.native.queries import NAME, require_native
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._idl.values import List, Number
from webcl._kernels.programs import Program
from webcl._memory import formats as image_formats
from webcl._memory import regions
from webcl._memory.formats import Descriptor, Format, WebCLImageDescriptor
from webcl._memory.host import Bytes, HostMemory, host_array
from webcl._memory.objects import Buffer, Image
from webcl._runtime.devices import Device

_HOST_FLAGS = cl.MEM_USE_HOST_PTR | cl.MEM_ALLOC_HOST_PTR | cl.MEM_COPY_HOST_PTR
_PAGE = 4096
_LIMITS_3D = (cl.DEVICE_IMAGE3D_MAX_WIDTH, cl.DEVICE_IMAGE3D_MAX_HEIGHT, cl.DEVICE_IMAGE3D_MAX_DEPTH)


class NativeContext(Context):
    def __init__(self, devices: list[Device]) -> None:
        #: Fixed for life, so that enabling the extension never takes the checks from an existing context.
        self._native = all(NAME in device._enabled for device in devices)
        super().__init__(devices)

    def _check_caller(self, call: str) -> None:
        if not self._native:
            super()._check_caller(call)

    def getNativeObject(self) -> driver.Context:
        """WEBCL_native: the `pyopencl.Context`."""
        require_native("getNativeObject", self)
        return self._use("getNativeObject")

    def createBuffer(self, memFlags: Number, sizeInBytes: Number, hostPtr: HostMemory = None) -> Buffer:
        """A buffer that starts as a copy of the first `sizeInBytes` of `hostPtr`, or as zeros.

        With WEBCL_native, `memFlags` may include the MEM_*_HOST_PTR flags.
        """
        if not self._native:
            return super().createBuffer(memFlags, sizeInBytes, hostPtr)
        call = "createBuffer"
        handle = self._use(call)
        access, host_flags = _split_flags(call, memFlags, hostPtr)
        home = None
        if _aliases(call, access, host_flags, hostPtr):
            size = self._buffer_size(call, sizeInBytes)
            home = _initial_data(call, hostPtr, size)
            with translated(call):
                buffer = self._buffer_type(self, native_driver.wrap_buffer(handle, home), access, size)
        else:
            buffer = super().createBuffer(access, sizeInBytes, hostPtr)
            if host_flags & cl.MEM_ALLOC_HOST_PTR:
                with translated(call):
                    home = self._allocate_home(buffer)
        cast(NativeBuffer, buffer)._place(host_flags, home)
        return buffer

    def _allocate_home(self, buffer: Buffer) -> Bytes:
        """Across a bus, pinned memory to map the buffer in. Otherwise the buffer moves into host memory."""
        queue, size = self._spare_queue("createBuffer"), buffer._size
        if any(device._facts.discrete for device in self._devices):
            return driver.pinned_bytes(queue, size)
        room = np.empty(size + _PAGE, np.uint8)
        home = room[-room.ctypes.data % _PAGE :][:size]
        driver.read_buffer(queue, buffer._use("createBuffer"), home, 0, None, True)
        buffer._handle = native_driver.wrap_buffer(self._use("createBuffer"), home)
        return home

    def createImage(self, memFlags: Number, descriptor: Descriptor, hostPtr: HostMemory = None) -> Image:
        """An image that starts as a copy of `hostPtr`, whose rows are `descriptor.rowPitch` apart, or as zeros.

        With WEBCL_native, `memFlags` may include the MEM_*_HOST_PTR flags.
        """
        if not self._native:
            return super().createImage(memFlags, descriptor, hostPtr)
        call = "createImage"
        self._use(call)
        access, host_flags = _split_flags(call, memFlags, hostPtr)
        if not _aliases(call, access, host_flags, hostPtr):
            image = super().createImage(access, descriptor, hostPtr)
            cast(NativeImage, image)._place(host_flags, None)
            return image
        wanted = image_formats.read_descriptor(call, descriptor)
        return self._new_image(call, access, host_flags, wanted, (wanted.width, wanted.height), 0, hostPtr)

    def createImage3D(
        self,
        memFlags: Number,
        descriptor: Descriptor,
        depth: Number,
        hostPtr: HostMemory = None,
        slicePitch: Number = 0,
    ) -> Image:
        """WEBCL_native: `depth` slices as in `descriptor`, which lie `slicePitch` bytes apart in `hostPtr`."""
        call = "createImage3D"
        require_native(call, self)
        self._use(call)
        access, host_flags = _split_flags(call, memFlags, hostPtr)
        wanted = image_formats.read_descriptor(call, descriptor)
        shape = (wanted.width, wanted.height, values.unsigned(call, "depth", depth, "INVALID_IMAGE_SIZE"))
        pitch = values.unsigned(call, "slicePitch", slicePitch, "INVALID_IMAGE_SIZE")
        return self._new_image(call, access, host_flags, wanted, shape, pitch, hostPtr)

    def _new_image(
        self,
        call: str,
        access: int,
        host_flags: int,
        wanted: WebCLImageDescriptor,
        shape: tuple[int, ...],
        slice_pitch: int,
        host: HostMemory,
    ) -> Image:
        handle, image_format = self._use(call), (wanted.channelOrder, wanted.channelType)
        pixel = image_formats.pixel_size(image_format)
        size = math.prod(shape) * pixel
        allowed = self._check_image(call, access, image_format, shape, size)
        box = _host_layout(call, shape, pixel, (wanted.rowPitch, slice_pitch), host is not None)
        data = None if host is None else _initial_data(call, host, box.slice_pitch * box.region[2])
        home = data if _aliases(call, access, host_flags, host) else None
        with translated(call):
            if home is not None and home.nbytes == size and not home.ctypes.data % (pixel & -pixel):
                made = native_driver.wrap_image(handle, allowed, image_format, shape, home)
            else:  # OpenCL lets a driver keep a copy of padded or misaligned memory, until it is mapped.
                packed = None if data is None else _packed(data, box)
                spare_queue = partial(self._spare_queue, call)
                made = driver.create_image(handle, allowed, image_format, shape, size, packed, spare_queue)
        image = cast(NativeImage, self._image_type(self, made, access, wanted))
        if len(shape) == 3:
            image._deepen(shape[2], box.slice_pitch)
        image._home_pitches = box.pitches
        image._place(host_flags, home)
        return image

    def _check_image(
        self, call: str, access: int, image_format: Format, shape: tuple[int, ...], size: int
    ) -> int:
        """Checks the size and the format, and returns the widest access that the driver has for it."""
        listed = self._formats_3d if len(shape) == 3 else self._supported_formats
        if len(shape) == 3:
            limit = tuple(min(device.getInfo(name) for device in self._devices) for name in _LIMITS_3D)
            if shape[2] < 2 or not all(0 < side <= most for side, most in zip(shape, limit, strict=True)):
                raise WebCLException(
                    "INVALID_IMAGE_SIZE", f"{call}: the size must be from (1, 1, 2) to {limit}, got {shape}"
                )
        self._check_image_size(call, (shape[0], shape[1]) if len(shape) == 2 else (1, 1), size)
        if image_format not in listed(call, access):
            raise WebCLException(
                "IMAGE_FORMAT_NOT_SUPPORTED",
                f"{call}: this context has no such {image_formats.format_name(image_format)} images",
            )
        return cl.MEM_READ_WRITE if image_format in listed(call, cl.MEM_READ_WRITE) else access

    def getSupportedImage3DFormats(self, memFlags: Number = cl.MEM_READ_WRITE) -> List[WebCLImageDescriptor]:
        """WEBCL_native: as `getSupportedImageFormats`, for `createImage3D`."""
        call = "getSupportedImage3DFormats"
        require_native(call, self)
        formats = self._formats_3d(call, values.memory_flags(call, memFlags))
        return List(WebCLImageDescriptor(*image_format) for image_format in formats)

    def _formats_3d(self, call: str, access: int) -> list[Format]:
        with translated(call):
            formats = driver.image_formats(self._use(call), access, cl.MEM_OBJECT_IMAGE3D)
        return list(dict.fromkeys(filter(image_formats.is_known, formats)))

    def createProgramWithBinaries(self, devices: Sequence[Device], binaries: Sequence[HostMemory]) -> Program:
        """WEBCL_native: a program from one binary for each device, as PROGRAM_BINARIES gives them. Build it next."""
        call = "createProgramWithBinaries"
        require_native(call, self)
        self._use(call)
        read = read_binaries(call, devices, binaries, self._devices)
        program = cast(NativeProgram, self._program_type(self, ""))
        program._load(read)
        return program


def _split_flags(call: str, flags: object, host: object) -> tuple[int, int]:
    """The access flag, MEM_READ_WRITE if there is none, and the host-pointer flags."""
    number = values.unsigned(call, "memFlags", flags)
    host_flags = number & _HOST_FLAGS
    access = values.memory_flags(call, number & ~_HOST_FLAGS or cl.MEM_READ_WRITE)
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
) -> regions.Box:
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
    return regions.Box(0, (width * pixel, height, depth), row_pitch, slice_pitch)


def _packed(data: Bytes, box: regions.Box) -> Bytes:
    row, height, depth = box.region
    return np.ascontiguousarray(data.reshape(depth, -1, box.row_pitch)[:, :height, :row]).reshape(-1)
