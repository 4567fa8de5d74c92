"""The classes of `webcl.strict`: those of 1.0, which answer an older form with its 1.0 spelling.

Each hides its `__getattr__` from type checkers, which would take it to mean that every name exists.
"""

from typing import TYPE_CHECKING, TypeAlias

from webcl._api import context, devices, events, kernel, memory, program, queue, root
from webcl._dialects.hints import command, explained, refuse_name, warned
from webcl._memory.formats import WebCLImageDescriptor

_Root: TypeAlias = root.WebCL["WebCLPlatform", "WebCLContext"]
_Platform: TypeAlias = devices.WebCLPlatform["WebCLDevice"]
_Device: TypeAlias = devices.WebCLDevice["WebCLPlatform"]
_Queue: TypeAlias = queue.WebCLCommandQueue["WebCLContext", "WebCLDevice"]
_Image: TypeAlias = memory.WebCLImage["WebCLContext", "WebCLBuffer"]
_Program: TypeAlias = program.WebCLProgram["WebCLContext", "WebCLDevice", "WebCLKernel"]
_Kernel: TypeAlias = kernel.WebCLKernel["WebCLContext", "WebCLProgram"]
_Event: TypeAlias = events.WebCLEvent["WebCLContext", "WebCLCommandQueue"]


class WebCLDevice(_Device):
    """A processor that runs kernels. From `getDevices`."""

    getInfo = explained(_Device.getInfo)
    enableExtension = warned(_Device.enableExtension)
    if not TYPE_CHECKING:
        __getattr__ = refuse_name


class WebCLPlatform(_Platform):
    """One OpenCL driver and its devices. From `getPlatforms`."""

    _device_class = WebCLDevice

    enableExtension = warned(_Platform.enableExtension)
    if not TYPE_CHECKING:
        __getattr__ = refuse_name


class WebCLEvent(_Event):
    """The status of a command. A new event is empty; pass it to one `enqueue` call to fill it."""

    setCallback = explained(_Event.setCallback)
    if not TYPE_CHECKING:
        __getattr__ = refuse_name


class WebCLUserEvent(WebCLEvent, events.WebCLUserEvent["WebCLContext", "WebCLCommandQueue"]):
    """An event whose status the program sets. From `createUserEvent`."""


class WebCLMemoryObject(memory.WebCLMemoryObject["WebCLContext", "WebCLBuffer"]):
    """A buffer or an image."""

    if not TYPE_CHECKING:
        __getattr__ = refuse_name


class WebCLBuffer(WebCLMemoryObject, memory.WebCLBuffer["WebCLContext", "WebCLBuffer"]):
    """Bytes on the device. From `createBuffer` or `createSubBuffer`."""


class WebCLImage(WebCLMemoryObject, _Image):
    """A two-dimensional image on the device. From `createImage`."""

    getInfo = explained(_Image.getInfo)


class WebCLSampler(memory.WebCLSampler["WebCLContext"]):
    """How a kernel reads an image. From `createSampler`."""

    if not TYPE_CHECKING:
        __getattr__ = refuse_name


class WebCLKernel(_Kernel):
    """A kernel function with its arguments. From `createKernel`."""

    setArg = explained(_Kernel.setArg)
    if not TYPE_CHECKING:
        __getattr__ = refuse_name


class WebCLProgram(_Program):
    """Source text and, once it is built, its kernels. From `createProgram`."""

    _kernel_class = WebCLKernel

    build = explained(_Program.build)
    if not TYPE_CHECKING:
        __getattr__ = refuse_name


class WebCLCommandQueue(_Queue):
    """Commands for one device. From `createCommandQueue`."""

    enqueueNDRangeKernel = command(_Queue.enqueueNDRangeKernel)
    enqueueMarker = command(_Queue.enqueueMarker)
    enqueueWaitForEvents = command(_Queue.enqueueWaitForEvents)
    enqueueReadBuffer = command(_Queue.enqueueReadBuffer)
    enqueueWriteBuffer = command(_Queue.enqueueWriteBuffer)
    enqueueCopyBuffer = command(_Queue.enqueueCopyBuffer)
    enqueueReadBufferRect = command(_Queue.enqueueReadBufferRect)
    enqueueWriteBufferRect = command(_Queue.enqueueWriteBufferRect)
    enqueueCopyBufferRect = command(_Queue.enqueueCopyBufferRect)
    enqueueReadImage = command(_Queue.enqueueReadImage)
    enqueueWriteImage = command(_Queue.enqueueWriteImage)
    enqueueCopyImage = command(_Queue.enqueueCopyImage)
    enqueueCopyImageToBuffer = command(_Queue.enqueueCopyImageToBuffer)
    enqueueCopyBufferToImage = command(_Queue.enqueueCopyBufferToImage)
    enqueueAcquireGLObjects = command(_Queue.enqueueAcquireGLObjects)
    enqueueReleaseGLObjects = command(_Queue.enqueueReleaseGLObjects)
    enqueueUnmapMemObject = command(_Queue.enqueueUnmapMemObject)
    enqueueMapBuffer = explained(_Queue.enqueueMapBuffer)
    enqueueMapImage = explained(_Queue.enqueueMapImage)
    finish = explained(_Queue.finish)
    if not TYPE_CHECKING:
        __getattr__ = refuse_name


class _ImageFormat(WebCLImageDescriptor):
    """A result of `getSupportedImageFormats`."""

    if not TYPE_CHECKING:
        __getattr__ = refuse_name


_Context: TypeAlias = context.WebCLContext[
    WebCLDevice,
    WebCLCommandQueue,
    WebCLBuffer,
    WebCLImage,
    WebCLSampler,
    WebCLProgram,
    WebCLUserEvent,
    WebCLImageDescriptor,
]


class WebCLContext(_Context):
    """One or more devices, and the objects that they share. From `createContext`."""

    _classes = context.Classes(
        WebCLCommandQueue, WebCLBuffer, WebCLImage, WebCLSampler, WebCLProgram, WebCLUserEvent, _ImageFormat
    )

    createCommandQueue = explained(_Context.createCommandQueue)
    createBuffer = explained(_Context.createBuffer)
    createImage = explained(_Context.createImage)
    createImage3D = explained(_Context.createImage3D)
    getSupportedImageFormats = explained(_Context.getSupportedImageFormats)
    if not TYPE_CHECKING:
        __getattr__ = refuse_name


class WebCLRoot(_Root):
    """The class of the `WebCL` object."""

    _platform_class = WebCLPlatform
    _context_class = WebCLContext

    createContext = explained(_Root.createContext)
    waitForEvents = explained(_Root.waitForEvents)
    enableExtension = warned(_Root.enableExtension)
    if not TYPE_CHECKING:
        __getattr__ = refuse_name
