"""WebCLContext."""

import functools
import operator
from collections.abc import Sequence
from typing import Any, ClassVar, cast

from webcl import constants as cl
from webcl._api.queue import CommandQueue
from webcl._api.sampler import Sampler
from webcl._dialects import shapes
from webcl._dialects.descriptors import OlderDescriptor, modernized
from webcl._dialects.events import WebCLUserEvent
from webcl._dialects.memory import WebCLBuffer, WebCLImage, WebCLSampler
from webcl._dialects.program import WebCLProgram
from webcl._dialects.queue import WebCLCommandQueue
from webcl._dialects.resource import OlderResource
from webcl._dialects.signatures import ContextOf
from webcl._extensions.html.pictures import Picture, is_picture
from webcl._idl import values
from webcl._idl.errors import WebCLException, show
from webcl._idl.values import List, Number
from webcl._kernels.programs import Program
from webcl._memory.formats import Descriptor
from webcl._memory.host import HostMemory, as_array, byte_range
from webcl._memory.objects import Buffer, Image
from webcl._runtime.devices import Device
from webcl._runtime.events import UserEvent


class WebCLContext(
    ContextOf[WebCLBuffer, WebCLImage, WebCLSampler, WebCLProgram, WebCLUserEvent], OlderResource
):
    """One or more devices, and the objects that they share. From `createContext`."""

    _queue_type: ClassVar[type[CommandQueue]] = WebCLCommandQueue
    _buffer_type: ClassVar[type[Buffer]] = WebCLBuffer
    _image_type: ClassVar[type[Image]] = WebCLImage
    _sampler_type: ClassVar[type[Sampler]] = WebCLSampler
    _program_type: ClassVar[type[Program]] = WebCLProgram
    _user_event_type: ClassVar[type[UserEvent]] = WebCLUserEvent

    def _check_caller(self, call: str) -> None:
        """A callback may create a queue, as in node-webcl."""

    def createCommandQueue(
        self,
        device: Device | Sequence[Device] | Number | None = None,
        properties: Number | Sequence[Number] | None = 0,
    ) -> WebCLCommandQueue:
        """A queue for `device`, or for the first device that supports the QUEUE_* bits in `properties`.

        The bits may be in a list, or come first. Given a list of devices, the queue is for the first.
        """
        chosen: Any = (values.as_list(device) or [device])[0]
        bits: Any = properties
        if (flags := values.as_list(bits)) is not None and all(isinstance(flag, int) for flag in flags):
            bits = functools.reduce(operator.or_, flags, 0)
        if shapes.is_number(device) and not bits:
            chosen, bits = None, device
        return cast(WebCLCommandQueue, super().createCommandQueue(chosen, bits))

    def createBuffer(
        self, memFlags: Number, sizeInBytes: Number | Picture, hostPtr: HostMemory = None
    ) -> WebCLBuffer:
        """A buffer that starts as a copy of the first `sizeInBytes` of `hostPtr`, or as zeros.

        With MEM_USE_HOST_PTR it is still a copy, and mapping it brings `hostPtr` up to date, as OpenCL promises.
        """
        flags = self._access("createBuffer", memFlags, hostPtr is not None or is_picture(sizeInBytes))
        buffer = cast(WebCLBuffer, super().createBuffer(flags, sizeInBytes, hostPtr))
        if not self._native and (bits := (values.as_integer(memFlags) or 0) & shapes.HOST_POINTER_FLAGS):
            array = as_array(hostPtr) if bits & cl.MEM_USE_HOST_PTR else None
            usable = array is not None and array.flags.writeable
            buffer._place(bits, byte_range(array, 0, buffer._size) if usable else None)  # type: ignore[arg-type]
        return buffer

    def createImage(
        self, memFlags: Number, descriptor: Any, hostPtr: HostMemory = None, *more: Any
    ) -> WebCLImage:
        """An image that starts as a copy of `hostPtr`, whose rows are `descriptor.rowPitch` apart, or as zeros.

        It also takes the arguments of `createImage2D`.
        """
        if more:
            return self.createImage2D(memFlags, descriptor, hostPtr, *more)
        given = shapes.descriptor_members(descriptor)
        if given is not None:
            descriptor = modernized("createImage", descriptor)
            if shapes.has_idle_pitch(descriptor, hostPtr):
                descriptor = {**(shapes.members(descriptor) or {}), "rowPitch": 0}
            if "size" in given and "depth" in descriptor:
                return self.createImage3D(
                    memFlags, descriptor, descriptor["depth"], hostPtr, given.get("slicePitch", 0)
                )
        flags = self._access("createImage", memFlags, hostPtr is not None or given is None)
        return cast(WebCLImage, super().createImage(flags, descriptor, hostPtr))

    def _access(self, call: str, flags: Number, has_data: bool) -> Number:
        """`flags` without the host-pointer bits, which ask for nothing that copying the data does not do."""
        bits = values.as_integer(flags)
        if bits is None or self._native:
            return flags
        if bits & (cl.MEM_USE_HOST_PTR | cl.MEM_COPY_HOST_PTR) and not has_data:
            raise WebCLException(
                "INVALID_HOST_PTR", f"{call}: MEM_USE_HOST_PTR and MEM_COPY_HOST_PTR need hostPtr, got None"
            )
        return bits & ~shapes.HOST_POINTER_FLAGS or cl.MEM_READ_WRITE

    def createImage2D(
        self,
        memFlags: Number,
        format: Descriptor,
        width: Number,
        height: Number,
        rowPitch: Number = 0,
        hostPtr: HostMemory = None,
    ) -> WebCLImage:
        """Nokia's `createImage`, with the size beside the format."""
        return self.createImage(memFlags, _sized(format, size=[width, height], rowPitch=rowPitch), hostPtr)

    def createImage3D(self, memFlags: Number, descriptor: Descriptor, *args: Any, **named: Any) -> WebCLImage:
        """WEBCL_native: `(memFlags, descriptor, depth, hostPtr, slicePitch)`.

        Nokia's form is `(memFlags, format, width, height, depth, rowPitch, slicePitch)`.
        """
        if shapes.has_three_sizes(args):
            width, height, depth, row_pitch, slice_pitch = (*args, 0, 0)[:5]
            descriptor = _sized(descriptor, size=[width, height], rowPitch=row_pitch)
            args = (depth, None, slice_pitch, *args[5:])
        descriptor = modernized("createImage3D", descriptor)
        return cast(WebCLImage, super().createImage3D(memFlags, descriptor, *args, **named))

    def getSupportedImageFormats(  # type: ignore[override]
        self, memFlags: Number = cl.MEM_READ_WRITE, imageType: Number = cl.MEM_OBJECT_IMAGE2D
    ) -> List[OlderDescriptor]:
        """A descriptor, with only its channel order and type filled in, for each format of image."""
        call = "getSupportedImageFormats"
        formats = super().getSupportedImageFormats(memFlags)
        kind = values.enum(call, "imageType", imageType, ("MEM_OBJECT_IMAGE2D", "MEM_OBJECT_IMAGE3D"))
        if kind == cl.MEM_OBJECT_IMAGE3D:
            formats = self.getSupportedImage3DFormats(memFlags) if self._native else List()
        return List(OlderDescriptor(each.channelOrder, each.channelType) for each in formats)

    def createProgramWithSource(self, source: str) -> WebCLProgram:
        """Nokia's name for `createProgram`."""
        return self.createProgram(source)

    def getContextInfo(self, name: Number) -> Any:
        """Nokia's name for `getInfo`."""
        return self.getInfo(name)


def _sized(image_format: object, **sizes: object) -> dict[str, Any]:
    """A descriptor with the format of `image_format`, and these sizes in place of any that it has."""
    given = shapes.members(modernized("createImage", image_format))
    if given is None:
        raise WebCLException(
            "INVALID_IMAGE_FORMAT_DESCRIPTOR", f"createImage: format must be a dict, got {show(image_format)}"
        )
    return {key: given[key] for key in ("channelOrder", "channelType") if key in given} | sizes
