"""A context, and the interfaces that it leads to."""

from typing import Any, ClassVar, cast

from webcl import constants as cl
from webcl._api.queue import CommandQueue
from webcl._api.sampler import Sampler
from webcl._dialects.descriptors import AnyDescriptor
from webcl._dialects.refusals import recognisers as recognise
from webcl._dialects.refusals.hints import WithoutOlderNames, explained
from webcl._dialects.signatures import ContextOf, ProgramOf
from webcl._extensions import interfaces as standard
from webcl._extensions.html.pictures import Picture
from webcl._idl.values import List, Number
from webcl._kernels.kernels import Kernel
from webcl._kernels.programs import Program
from webcl._memory.formats import Descriptor, WebCLImageDescriptor
from webcl._memory.host import HostMemory
from webcl._memory.objects import Buffer, Image
from webcl._runtime.devices import Device
from webcl._runtime.events import UserEvent

_Queue = standard.WebCLCommandQueue


class WebCLEvent(standard.WebCLEvent, WithoutOlderNames):
    """The status of a command. A new event is empty; pass it to one `enqueue` call to fill it."""

    setCallback = explained(recognise.set_callback)(standard.WebCLEvent.setCallback)


class WebCLUserEvent(WebCLEvent, standard.WebCLUserEvent):
    """An event whose status the program sets. From `createUserEvent`."""


class WebCLMemoryObject(standard.WebCLMemoryObject, WithoutOlderNames):
    """A buffer or an image."""


class WebCLBuffer(WebCLMemoryObject, standard.WebCLBuffer):
    """Bytes on the device. From `createBuffer` or `createSubBuffer`."""


class WebCLImage(WebCLMemoryObject, standard.WebCLImage):
    """A two-dimensional image on the device. From `createImage`."""


class WebCLSampler(standard.WebCLSampler, WithoutOlderNames):
    """How a kernel reads an image. From `createSampler`."""


class WebCLKernel(standard.WebCLKernel, WithoutOlderNames):
    """A kernel function with its arguments. From `createKernel`."""

    setArg = explained(recognise.set_argument)(standard.WebCLKernel.setArg)


class WebCLProgram(ProgramOf[WebCLKernel], WithoutOlderNames):
    """Source text and, once it is built, its kernels. From `createProgram`."""

    _kernel_type: ClassVar[type[Kernel]] = WebCLKernel

    build = explained(recognise.build)(standard.WebCLProgram.build)


class WebCLCommandQueue(_Queue, WithoutOlderNames):
    """Commands for one device. From `createCommandQueue`."""

    enqueueNDRangeKernel = explained(recognise.launch)(_Queue.enqueueNDRangeKernel)
    finish = explained(lambda queue, args: None)(_Queue.finish)
    enqueueMarker = explained(recognise.marker)(_Queue.enqueueMarker)
    enqueueWaitForEvents = explained(recognise.returned_event)(_Queue.enqueueWaitForEvents)
    enqueueReadBuffer = explained(recognise.returned_event)(_Queue.enqueueReadBuffer)
    enqueueWriteBuffer = explained(recognise.returned_event)(_Queue.enqueueWriteBuffer)
    enqueueCopyBuffer = explained(recognise.returned_event)(_Queue.enqueueCopyBuffer)
    enqueueReadBufferRect = explained(recognise.returned_event)(_Queue.enqueueReadBufferRect)
    enqueueWriteBufferRect = explained(recognise.returned_event)(_Queue.enqueueWriteBufferRect)
    enqueueCopyBufferRect = explained(recognise.returned_event)(_Queue.enqueueCopyBufferRect)
    enqueueReadImage = explained(recognise.image_command)(_Queue.enqueueReadImage)
    enqueueWriteImage = explained(recognise.image_command)(_Queue.enqueueWriteImage)
    enqueueCopyImage = explained(recognise.image_command)(_Queue.enqueueCopyImage)
    enqueueCopyImageToBuffer = explained(recognise.image_command)(_Queue.enqueueCopyImageToBuffer)
    enqueueCopyBufferToImage = explained(recognise.image_command)(_Queue.enqueueCopyBufferToImage)
    enqueueAcquireGLObjects = explained(recognise.gl_objects)(_Queue.enqueueAcquireGLObjects)
    enqueueReleaseGLObjects = explained(recognise.gl_objects)(_Queue.enqueueReleaseGLObjects)
    enqueueMapBuffer = explained(recognise.mapping)(_Queue.enqueueMapBuffer)
    enqueueMapImage = explained(recognise.mapping)(_Queue.enqueueMapImage)


class _ImageFormat(AnyDescriptor, WithoutOlderNames):
    """A result of `getSupportedImageFormats`."""


class WebCLContext(
    ContextOf[WebCLBuffer, WebCLImage, WebCLSampler, WebCLProgram, WebCLUserEvent], WithoutOlderNames
):
    """One or more devices, and the objects that they share. From `createContext`."""

    _queue_type: ClassVar[type[CommandQueue]] = WebCLCommandQueue
    _buffer_type: ClassVar[type[Buffer]] = WebCLBuffer
    _image_type: ClassVar[type[Image]] = WebCLImage
    _sampler_type: ClassVar[type[Sampler]] = WebCLSampler
    _program_type: ClassVar[type[Program]] = WebCLProgram
    _user_event_type: ClassVar[type[UserEvent]] = WebCLUserEvent

    @explained(recognise.create_queue)
    def createCommandQueue(
        self, device: Device | None = None, properties: Number | None = 0
    ) -> WebCLCommandQueue:
        """A queue for `device`, or for the first device that supports the QUEUE_* bits in `properties`."""
        return cast(WebCLCommandQueue, super().createCommandQueue(device, properties))

    @explained(recognise.create_buffer)
    def createBuffer(
        self, memFlags: Number, sizeInBytes: Number | Picture, hostPtr: HostMemory = None
    ) -> WebCLBuffer:
        """A buffer that starts as a copy of the first `sizeInBytes` of `hostPtr`, or as zeros."""
        return cast(WebCLBuffer, super().createBuffer(memFlags, sizeInBytes, hostPtr))

    @explained(recognise.create_image)
    def createImage(self, memFlags: Number, descriptor: Any, hostPtr: HostMemory = None) -> WebCLImage:
        """An image that starts as a copy of `hostPtr`, whose rows are `descriptor.rowPitch` apart, or as zeros."""
        recognise.refuse_older_members("createImage", descriptor)
        return cast(WebCLImage, super().createImage(memFlags, descriptor, hostPtr))

    @explained(recognise.create_image_3d)
    def createImage3D(
        self,
        memFlags: Number,
        descriptor: Descriptor,
        depth: Number,
        hostPtr: HostMemory = None,
        slicePitch: Number = 0,
    ) -> WebCLImage:
        """WEBCL_native: `depth` slices as in `descriptor`, which lie `slicePitch` bytes apart in `hostPtr`."""
        recognise.refuse_older_members("createImage3D", descriptor)
        return cast(WebCLImage, super().createImage3D(memFlags, descriptor, depth, hostPtr, slicePitch))

    @explained(recognise.image_formats)
    def getSupportedImageFormats(self, memFlags: Number = cl.MEM_READ_WRITE) -> List[WebCLImageDescriptor]:
        """A descriptor, with only its channel order and type filled in, for each format of image."""
        formats = super().getSupportedImageFormats(memFlags)
        return List(_ImageFormat(each.channelOrder, each.channelType) for each in formats)
