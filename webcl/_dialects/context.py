"""WebCLContext, and the older ways to create its queues, buffers and images."""

import functools
import operator
from collections.abc import Sequence
from typing import TypeAlias

from webcl import constants as cl
from webcl._api import context as api
from webcl._api.devices import AnyDevice
from webcl._api.resource import unwrap, valid
from webcl._dialects import descriptors
from webcl._dialects.descriptors import OlderDescriptor
from webcl._dialects.devices import WebCLDevice
from webcl._dialects.events import WebCLUserEvent
from webcl._dialects.forms import Call, Form, Forms, Names, followed_by
from webcl._dialects.memory import WebCLBuffer, WebCLImage, WebCLSampler
from webcl._dialects.program import WebCLProgram
from webcl._dialects.queue import WebCLCommandQueue
from webcl._extensions.html.pictures import Picture, is_picture
from webcl._extensions.html.video import is_video
from webcl._idl import values
from webcl._idl.errors import WebCLException, show
from webcl._idl.values import OMITTED, List, Number
from webcl._memory.formats import OLDER_MEMBERS, Descriptor
from webcl._memory.host import HostMemory, as_array, byte_range
from webcl._memory.objects import HOST_POINTER_FLAGS, Buffer
from webcl._runtime.contexts import Context

_Context: TypeAlias = api.WebCLContext[
    WebCLDevice,
    WebCLCommandQueue,
    WebCLBuffer,
    WebCLImage,
    WebCLSampler,
    WebCLProgram,
    WebCLUserEvent,
    OlderDescriptor,
]


def _is_native(call: Call) -> bool:
    context = unwrap(call.owner)
    return isinstance(context, Context) and context.native


def _has_flag_list(call: Call) -> bool:
    flags = values.as_list(call["properties"])
    return flags is not None and all(isinstance(flag, int) for flag in flags)


def _has_flags_first(call: Call) -> bool:
    return values.is_number(call["device"]) and (
        call["properties"] is None or values.as_integer(call["properties"]) == 0
    )


def _has_host_pointer_flags(call: Call) -> bool:
    """No flag at all is OpenCL's way to say MEM_READ_WRITE."""
    bits = values.as_integer(call["memFlags"])
    return bits is not None and (bits == 0 or bool(bits & HOST_POINTER_FLAGS)) and not _is_native(call)


def _drop_host_pointer_flags(call: Call) -> None:
    """They ask for nothing that copying the data does not do, except that mapping updates a buffer's array."""
    bits, host = values.as_integer(call["memFlags"]) or 0, call["hostPtr"]
    source = call.get("sizeInBytes", call["descriptor"])
    if (
        bits & (cl.MEM_USE_HOST_PTR | cl.MEM_COPY_HOST_PTR)
        and host is None
        and not (is_picture(source) or is_video(source))
    ):
        raise WebCLException(
            "INVALID_HOST_PTR", f"{call.name}: MEM_USE_HOST_PTR and MEM_COPY_HOST_PTR need hostPtr, got None"
        )
    call["memFlags"] = bits & ~HOST_POINTER_FLAGS or cl.MEM_READ_WRITE

    def note_array(made: WebCLBuffer) -> WebCLBuffer:
        buffer = valid("createBuffer", "the result", made, Buffer)
        array = as_array(host) if bits & cl.MEM_USE_HOST_PTR else None
        used = byte_range(array, 0, buffer.size) if array is not None and array.flags.writeable else None
        buffer.set_host_memory(bits & HOST_POINTER_FLAGS, used)
        return made

    call.finish = note_array if call.name == "createBuffer" else None


def _sizes_2d(names: Names, args: Sequence[object]) -> Names | None:
    return ("memFlags", "format", "width", "height", "rowPitch", "hostPtr") if len(args) > 3 else None


def _sizes_3d(names: Names, args: Sequence[object]) -> Names | None:
    older = len(args) > 4 and values.is_number(args[3])
    return ("memFlags", "format", "width", "height", "depth", "rowPitch", "slicePitch") if older else None


def _take_sizes(call: Call) -> None:
    """The descriptor has the format, and these sizes in place of any that that has."""
    image_format = call.pop("format")
    if values.members(image_format) is None:
        raise WebCLException(
            "INVALID_IMAGE_FORMAT_DESCRIPTOR", f"{call.name}: format must be a dict, got {show(image_format)}"
        )
    sizes = {"width": call.pop("width"), "height": call.pop("height"), "rowPitch": call.pop("rowPitch", 0)}
    call["descriptor"] = descriptors.modernized(call.name, image_format) | sizes


def _modernize(call: Call) -> None:
    """node-webcl's `size` may have a depth, which makes the image a 3D one."""
    sized = "size" in descriptors.members(call["descriptor"])
    call["descriptor"] = given = descriptors.modernized(call.name, call["descriptor"])
    if sized and "depth" in given and call.name == "createImage":
        call.redirect(api.WebCLContext.createImage3D)
        call.update(depth=given["depth"], slicePitch=given.get("slicePitch", 0))


def _has_idle_pitch(call: Call) -> bool:
    """Whether a new image has a row pitch, but no host memory for it to describe."""
    return (
        call["hostPtr"] is None
        and (values.as_integer(descriptors.members(call["descriptor"]).get("rowPitch")) or 0) > 0
    )


def _take_image_type(call: Call) -> None:
    kind = values.enum(
        call.name, "imageType", call.pop("imageType"), ("MEM_OBJECT_IMAGE2D", "MEM_OBJECT_IMAGE3D")
    )
    if kind == cl.MEM_OBJECT_IMAGE3D and _is_native(call):
        call.redirect(api.WebCLContext.getSupportedImage3DFormats)
    elif kind == cl.MEM_OBJECT_IMAGE3D:
        call.finish = lambda _: List()


_QUEUE, _IMAGE, _IMAGE_3D = ("createCommandQueue",), ("createImage",), ("createImage3D",)

FORMS = Forms(
    Form("release-resources", "K", "buffer.releaseCLResources()", "release()", "AttributeError",
         names=("WebCLContext.releaseCLResources", "WebCLCommandQueue.releaseCLResources",
         "WebCLMemoryObject.releaseCLResources", "WebCLSampler.releaseCLResources",
         "WebCLProgram.releaseCLResources", "WebCLKernel.releaseCLResources", "WebCLEvent.releaseCLResources")),
    Form("queue-flag-list", "K", "createCommandQueue(device, [a, b])", "createCommandQueue(device, a | b)",
         "INVALID_VALUE",
         methods=_QUEUE, recognise=_has_flag_list,
         rewrite=lambda call: call.update(properties=functools.reduce(operator.or_, call["properties"], 0))),
    Form("queue-without-device", "N", "createCommandQueue(properties)", "createCommandQueue(None, properties)",
         "INVALID_DEVICE",
         methods=_QUEUE, recognise=_has_flags_first,
         rewrite=lambda call: call.update(device=None, properties=call["device"])),
    Form("queue-device-list", "D", "createCommandQueue(devices)", "createCommandQueue(devices[0])", "INVALID_DEVICE",
         methods=_QUEUE, recognise=lambda call: values.as_list(call["device"]),
         rewrite=lambda call: call.update(device=call["device"][0])),
    Form("create-image-2d", "K", "createImage2D(flags, format, width, height, rowPitch)",
         "createImage(memFlags, descriptor)", "AttributeError", names=("WebCLContext.createImage2D",)),
    Form("create-image-sizes", "K", "createImage(flags, format, width, height, rowPitch)",
         "createImage(memFlags, descriptor)", "TypeError",
         methods=_IMAGE, parameters=_sizes_2d, recognise=lambda call: "format" in call, rewrite=_take_sizes),
    Form("create-image-3d", "K", "createImage3D(flags, format, width, height, depth, ...)",
         "createImage3D(memFlags, descriptor, depth)", "TypeError", "Either needs WEBCL_native.",
         methods=_IMAGE_3D, parameters=_sizes_3d, recognise=lambda call: "format" in call, rewrite=_take_sizes),
    Form("host-pointer-flags", "DNK", "createBuffer(MEM_READ_ONLY | MEM_COPY_HOST_PTR, size, data)",
         "createBuffer(MEM_READ_ONLY, size, hostPtr)", "INVALID_VALUE",
         "Also `MEM_USE_HOST_PTR` and `MEM_ALLOC_HOST_PTR`, and for images. The data is always copied; mapping a "
         "buffer updates the array that it uses. Flags of 0 are `MEM_READ_WRITE`.",
         methods=("createBuffer", *_IMAGE), recognise=_has_host_pointer_flags, rewrite=_drop_host_pointer_flags),
    Form("descriptor-data-type", "DK", '{"channelDataType": t}', '{"channelType": t}',
         "INVALID_IMAGE_FORMAT_DESCRIPTOR",
         methods=_IMAGE + _IMAGE_3D, rewrite=_modernize,
         recognise=lambda call: "channelDataType" in descriptors.members(call["descriptor"])),
    Form("descriptor-node", "N", '{"order": o, "data_type": t, "size": [w, h]}',
         '{"channelOrder": o, "channelType": t, "width": w, "height": h}', "INVALID_IMAGE_SIZE",
         methods=_IMAGE + _IMAGE_3D, rewrite=_modernize,
         recognise=lambda call: descriptors.members(call["descriptor"]).keys() & OLDER_MEMBERS),
    Form("pitch-without-data", "N", 'createImage(flags, {"rowPitch": pitch}, None)',
         '"rowPitch": 0 when there is no hostPtr', "INVALID_IMAGE_SIZE",
         "The pitch describes no memory, and is ignored.",
         methods=_IMAGE, recognise=_has_idle_pitch,
         rewrite=lambda call: call.update(descriptor=descriptors.members(call["descriptor"]) | {"rowPitch": 0})),
    Form("image-formats-by-type", "DN", "getSupportedImageFormats(flags, MEM_OBJECT_IMAGE2D)",
         "getSupportedImageFormats(memFlags)", "TypeError", "There are no 3D formats without WEBCL_native.",
         methods=("getSupportedImageFormats",), parameters=followed_by("imageType"),
         recognise=lambda call: "imageType" in call, rewrite=_take_image_type),
    Form("format-members", "NK", "format.order, format.data_type", "format.channelOrder, format.channelType",
         "AttributeError", names=("WebCLImageDescriptor.order", "WebCLImageDescriptor.data_type",
         "WebCLImageDescriptor.channelDataType")),
    Form("program-with-source", "K", "createProgramWithSource(source)", "createProgram(source)", "AttributeError",
         names=("WebCLContext.createProgramWithSource",)),
    Form("gl-texture-2d", "N", "createFromGLTexture2D(flags, target, level, texture)",
         "createFromGLTexture(flags, target, level, texture)", "AttributeError",
         names=("WebCLContext.createFromGLTexture2D",)),
)  # fmt: skip


class WebCLContext(_Context):
    """One or more devices, and the objects that they share. From `createContext`."""

    _classes = api.Classes(
        WebCLCommandQueue,
        WebCLBuffer,
        WebCLImage,
        WebCLSampler,
        WebCLProgram,
        WebCLUserEvent,
        OlderDescriptor,
    )

    def createCommandQueue(
        self,
        device: AnyDevice | Sequence[AnyDevice] | Number | None = None,
        properties: Number | Sequence[Number] | None = 0,
    ) -> WebCLCommandQueue:
        """A queue for `device`, or for the first device that supports the QUEUE_* bits in `properties`.

        The bits may be in a list, or come first. Given a list of devices, the queue is for the first.
        """
        return FORMS.call(_Context.createCommandQueue, self, device, properties)

    def createImage(
        self,
        memFlags: Number,
        descriptor: Descriptor | Picture,
        hostPtr: HostMemory | Number | None = None,
        *more: Number | HostMemory | None,
    ) -> WebCLImage:
        """An image that starts as a copy of `hostPtr`, whose rows are `descriptor.rowPitch` apart, or as zeros.

        With the HTML extensions, a picture or a video may stand for `descriptor, hostPtr`. It also takes the
        arguments of `createImage2D`.
        """
        return FORMS.call(_Context.createImage, self, memFlags, descriptor, hostPtr, *more)

    def createImage2D(
        self,
        memFlags: Number,
        format: Descriptor,
        width: Number,
        height: Number,
        rowPitch: Number = 0,
        hostPtr: HostMemory | None = None,
    ) -> WebCLImage:
        """Nokia's `createImage`, with the size beside the format."""
        return self.createImage(memFlags, format, width, height, rowPitch, hostPtr)

    def createImage3D(
        self,
        memFlags: Number,
        descriptor: Descriptor,
        depth: Number,
        hostPtr: HostMemory | Number | None = None,
        slicePitch: Number = 0,
        *more: Number,
    ) -> WebCLImage:
        """WEBCL_native: `depth` slices as in `descriptor`, which lie `slicePitch` bytes apart in `hostPtr`.

        Nokia's form is `(memFlags, format, width, height, depth, rowPitch, slicePitch)`.
        """
        return FORMS.call(
            _Context.createImage3D, self, memFlags, descriptor, depth, hostPtr, slicePitch, *more
        )

    def getSupportedImageFormats(
        self, memFlags: Number = cl.MEM_READ_WRITE, imageType: Number = OMITTED
    ) -> List[OlderDescriptor]:
        """A descriptor, with only its channel order and type filled in, for each format of image of a type."""
        return FORMS.call(_Context.getSupportedImageFormats, self, memFlags, imageType)

    createBuffer = FORMS.taken_by(_Context.createBuffer)
    createFromGLTexture2D = _Context.createFromGLTexture
    createProgramWithSource = _Context.createProgram
    getContextInfo = _Context.getInfo
    releaseCLResources = _Context.release
