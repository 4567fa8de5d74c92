"""The interfaces of WebCL 1.0: the core's classes with every extension mixed in, under the IDL's names.

KHR_fp64 and KHR_fp16 add no members. A build asks the device whether they are enabled.
"""

from typing import Any, ClassVar

from webcl._api.context import Context
from webcl._api.devices import Platform
from webcl._api.queue import CommandQueue
from webcl._api.sampler import Sampler
from webcl._extensions.gl.sharing import GLCommandQueue, GLContext, GLMemoryObject, GLRoot
from webcl._extensions.html.video import VideoCommandQueue, VideoContext, VideoImage
from webcl._extensions.native.arguments import NativeKernel, NativeProgram
from webcl._extensions.native.memory import NativeContext
from webcl._extensions.native.objects import NativeBuffer, NativeImage, NativeMemoryObject
from webcl._extensions.native.queries import (
    NativeDevice,
    NativeEvent,
    NativePlatform,
    NativeRoot,
    NativeSampler,
)
from webcl._extensions.system_info import UnmaskedDevice, UnmaskedPlatform
from webcl._extensions.validation_info import ValidatingProgram
from webcl._kernels.kernels import Kernel
from webcl._kernels.programs import Program
from webcl._memory.mapping import NativeCommandQueue
from webcl._memory.objects import Buffer, Image
from webcl._runtime.devices import Device
from webcl._runtime.events import UserEvent

#: Each extension, with the OpenCL extension that it needs from the driver, if any.
EXTENSIONS: dict[str, str | None] = {
    "KHR_fp16": "cl_khr_fp16",
    "KHR_fp64": "cl_khr_fp64",
    "KHR_gl_sharing": None,
    "WEBCL_html_image": None,
    "WEBCL_html_video": None,
    "WEBCL_native": None,
    "WEBCL_system_info": None,
    "WEBCL_validation_info": None,
}


class WebCLEvent(NativeEvent):
    """The status of a command. A new event is empty; pass it to one `enqueue` call to fill it."""


class WebCLUserEvent(WebCLEvent, UserEvent):
    """An event whose status the program sets. From `createUserEvent`."""


class WebCLMemoryObject(GLMemoryObject[Any], NativeMemoryObject[Any]):
    """A buffer or an image."""


class WebCLBuffer(WebCLMemoryObject, NativeBuffer):
    """Bytes on the device. From `createBuffer` or `createSubBuffer`."""


class WebCLImage(WebCLMemoryObject, VideoImage, NativeImage):
    """A two-dimensional image on the device. From `createImage`."""


class WebCLSampler(NativeSampler):
    """How a kernel reads an image. From `createSampler`."""


class WebCLKernel(NativeKernel):
    """A kernel function with its arguments. From `createKernel`."""


class WebCLProgram(ValidatingProgram, NativeProgram):
    """Source text and, once it is built, its kernels. From `createProgram`."""

    _kernel_type: ClassVar[type[Kernel]] = WebCLKernel


class WebCLCommandQueue(GLCommandQueue, VideoCommandQueue, NativeCommandQueue):
    """Commands for one device. From `createCommandQueue`."""


class WebCLContext(GLContext, VideoContext, NativeContext):
    """One or more devices, and the objects that they share. From `createContext`."""

    _queue_type: ClassVar[type[CommandQueue]] = WebCLCommandQueue
    _buffer_type: ClassVar[type[Buffer]] = WebCLBuffer
    _image_type: ClassVar[type[Image]] = WebCLImage
    _sampler_type: ClassVar[type[Sampler]] = WebCLSampler
    _program_type: ClassVar[type[Program]] = WebCLProgram
    _user_event_type: ClassVar[type[UserEvent]] = WebCLUserEvent


class WebCLDevice(UnmaskedDevice, NativeDevice):
    """A processor that runs kernels. From `getDevices`."""

    _extensions = EXTENSIONS


class WebCLPlatform(UnmaskedPlatform, NativePlatform):
    """One OpenCL driver and its devices. From `getPlatforms`."""

    _device_type: ClassVar[type[Device]] = WebCLDevice


class WebCLRoot(GLRoot, NativeRoot):
    """The class of the `WebCL` object."""

    _platform_type: ClassVar[type[Platform]] = WebCLPlatform
    _context_type: ClassVar[type[Context]] = WebCLContext
