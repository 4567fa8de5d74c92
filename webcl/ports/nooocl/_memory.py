"""CLBuffer, CLImage2D, CLImage3D and CLSampler."""

from collections.abc import Callable, Mapping
from typing import Self

from webcl import constants as cl
from webcl import strict as webcl
from webcl.ports._shared import HostMemory, byte_length
from webcl.ports.nooocl._base import (
    CLError,
    ImageFormat,
    Info,
    Resource,
    bits_of,
    defs,
    format_of,
    translated,
)
from webcl.ports.nooocl._context import CLContext, access_of, library_for


def _without_hints(flags: int) -> int:
    """OpenCL 1.2's promises about the host's access are hints, and are dropped."""
    hints: int = defs.CL_MEM_HOST_WRITE_ONLY | defs.CL_MEM_HOST_READ_ONLY | defs.CL_MEM_HOST_NO_ACCESS
    return bits_of(flags) & ~hints


class CLMemory(Resource[webcl.WebCLMemoryObject]):
    """A buffer or an image."""

    size = Info(cl.MEM_SIZE)
    memFlags = Info(cl.MEM_FLAGS)
    mapCount = Info(cl.MEM_MAP_COUNT)
    hostPtr = Info(cl.MEM_HOST_PTR)

    context: CLContext

    def _adopt(self, context: CLContext, handle: webcl.WebCLMemoryObject) -> None:
        Resource.__init__(self, context.cl, handle)
        self.context = context

    @translated()
    def setDestructorCallback(self, callback: Callable[..., object]) -> None:
        """Calls `callback()` once this object is gone, and its commands have ended."""
        self.handle.setDestructorCallback(callback)


class CLBuffer(CLMemory):
    """`size` bytes. `flags` combines the CL_MEM_* flags."""

    handle: webcl.WebCLBuffer
    offset = Info(cl.MEM_OFFSET)
    superBuffer: "CLBuffer | None" = None

    @translated()
    def __init__(self, context: CLContext, flags: int, size: int, hostPtr: HostMemory | None = None) -> None:
        library_for(context)
        self._adopt(context, context.handle.createBuffer(_without_hints(flags), size, hostPtr))

    @classmethod
    def wrap(cls, context: CLContext, hostPtr: HostMemory) -> Self:
        """A buffer that lives in `hostPtr`. Map it before the host touches that memory."""
        return cls(context, cl.MEM_USE_HOST_PTR, byte_length(hostPtr), hostPtr)

    @classmethod
    def wrapReadOnly(cls, context: CLContext, hostPtr: HostMemory) -> Self:
        return cls(context, cl.MEM_USE_HOST_PTR | cl.MEM_READ_ONLY, byte_length(hostPtr), hostPtr)

    @classmethod
    def wrapWriteOnly(cls, context: CLContext, hostPtr: HostMemory) -> Self:
        return cls(context, cl.MEM_USE_HOST_PTR | cl.MEM_WRITE_ONLY, byte_length(hostPtr), hostPtr)

    @translated()
    def createSubBuffer(self, flags: int, origin: int, size: int) -> "CLBuffer":
        """A buffer that shares part of this one. Without an access flag it has this one's."""
        handle = self.handle.createSubBuffer(_without_hints(flags) or access_of(self.memFlags), origin, size)
        part = CLBuffer.__new__(CLBuffer)
        part._adopt(self.context, handle)
        part.superBuffer = self
        return part


class CLImage(CLMemory):
    """The `wrap` methods take the constructor's arguments, less `flags`."""

    handle: webcl.WebCLImage
    elementSize = Info(cl.IMAGE_ELEMENT_SIZE)
    depth = Info(cl.IMAGE_DEPTH)
    slicePitch = Info(cl.IMAGE_SLICE_PITCH)

    def __init__(self, context: CLContext, flags: int, *layout: object, **named: object) -> None:
        raise TypeError("make a CLImage2D or a CLImage3D")

    @classmethod
    def wrap(cls, context: CLContext, *layout: object, **named: object) -> Self:
        return cls(context, cl.MEM_USE_HOST_PTR, *layout, **named)

    @classmethod
    def wrapReadOnly(cls, context: CLContext, *layout: object, **named: object) -> Self:
        return cls(context, cl.MEM_USE_HOST_PTR | cl.MEM_READ_ONLY, *layout, **named)

    @classmethod
    def wrapWriteOnly(cls, context: CLContext, *layout: object, **named: object) -> Self:
        return cls(context, cl.MEM_USE_HOST_PTR | cl.MEM_WRITE_ONLY, *layout, **named)

    def _describe(self) -> None:
        descriptor = self.handle.getInfo()
        self.format = format_of(descriptor)
        self.width, self.height, self.rowPitch = descriptor.width, descriptor.height, descriptor.rowPitch


class CLImage2D(CLImage):
    """`format` is a `cl.types.ImageFormat`, or a dict of its members."""

    @translated()
    def __init__(
        self,
        context: CLContext,
        flags: int,
        format: ImageFormat | Mapping[str, int],
        width: int,
        height: int,
        hostPtr: HostMemory | None = None,
        rowPitch: int | None = 0,
    ) -> None:
        library_for(context)
        descriptor = _descriptor(format, width, height, rowPitch)
        self._adopt(context, context.handle.createImage(_without_hints(flags), descriptor, hostPtr))
        self._describe()


class CLImage3D(CLImage):
    """As CLImage2D, with `depth` slices."""

    @translated()
    def __init__(
        self,
        context: CLContext,
        flags: int,
        format: ImageFormat | Mapping[str, int],
        width: int,
        height: int,
        depth: int,
        hostPtr: HostMemory | None = None,
        rowPitch: int | None = 0,
        slicePitch: int | None = 0,
    ) -> None:
        library_for(context)
        descriptor = _descriptor(format, width, height, rowPitch)
        self._adopt(
            context,
            context.handle.createImage3D(_without_hints(flags), descriptor, depth, hostPtr, slicePitch or 0),
        )
        self._describe()


def _descriptor(image_format: object, width: int, height: int, row_pitch: int | None) -> dict[str, int]:
    if isinstance(image_format, Mapping):
        image_format = ImageFormat(image_format)
    if not isinstance(image_format, ImageFormat):
        raise CLError(
            cl.INVALID_IMAGE_FORMAT_DESCRIPTOR, f"format must be an ImageFormat, got {image_format!r}"
        )
    return {
        "channelOrder": image_format.imageChannelOrder,
        "channelType": image_format.imageChannelDataType,
        "width": width,
        "height": height,
        "rowPitch": row_pitch or 0,
    }


class CLSampler(Resource[webcl.WebCLSampler]):
    """How a kernel reads an image."""

    normalizedCoords = Info(cl.SAMPLER_NORMALIZED_COORDS)
    filterMode = Info(cl.SAMPLER_FILTER_MODE)

    @translated()
    def __init__(
        self, context: CLContext, normalizedCoords: bool, addressingMode: int, filterMode: int
    ) -> None:
        # CL_ADDRESS_NONE leaves reads outside the image undefined, so clamping is as good as anything.
        mode = cl.ADDRESS_CLAMP_TO_EDGE if addressingMode == defs.CL_ADDRESS_NONE else addressingMode
        super().__init__(
            library_for(context), context.handle.createSampler(normalizedCoords, mode, filterMode)
        )
        self.context = context
        self.addressingMode = addressingMode
