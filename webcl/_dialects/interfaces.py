"""The interfaces that `import webcl` gives: those of 1.0, taking the older forms as well."""

from collections.abc import Mapping
from typing import Any, ClassVar, cast

import numpy as np

from webcl import constants as cl
from webcl._core import values
from webcl._core.context import Context
from webcl._core.device import Device
from webcl._core.event import UserEvent
from webcl._core.kernel import Kernel
from webcl._core.memory import Buffer, Image
from webcl._core.platform import Platform
from webcl._core.program import Program
from webcl._core.queue import CommandQueue
from webcl._core.sampler import Sampler
from webcl._core.values import Number
from webcl._dialects.argument_types import ArgumentType, declared_type, pack_numbers
from webcl._extensions import interfaces as standard

_NUMBERS = (float, int, list, tuple, np.generic)


class WebCLEvent(standard.WebCLEvent):
    """The status of a command. A new event is empty; pass it to one `enqueue` call to fill it."""


class WebCLUserEvent(WebCLEvent, standard.WebCLUserEvent):
    """An event whose status the program sets. From `createUserEvent`."""


class WebCLMemoryObject(standard.WebCLMemoryObject):
    """A buffer or an image."""


class WebCLBuffer(WebCLMemoryObject, standard.WebCLBuffer):
    """Bytes on the device. From `createBuffer` or `createSubBuffer`."""


class WebCLImage(WebCLMemoryObject, standard.WebCLImage):
    """A two-dimensional image on the device. From `createImage`."""


class WebCLSampler(standard.WebCLSampler):
    """How a kernel reads an image. From `createSampler`."""


class WebCLKernel(standard.WebCLKernel):
    """A kernel function with its arguments. From `createKernel`."""

    def setArg(self, index: Number, value: Any, type: int | None = None) -> None:
        """As in 1.0, but `value` may also be a number or a list. `type`, if given, must be the parameter's."""
        if not isinstance(value, _NUMBERS):
            Kernel.setArg(self, index, value)
            return
        slot = self._slot("setArg", index)
        if type is not None and type != declared_type(slot):
            slot.refuse(value, f"no type, or the parameter's own, and not {type!r}")
        self._store(slot, pack_numbers(slot, value))


class WebCLProgram(standard.WebCLProgram):
    """Source text and, once it is built, its kernels. From `createProgram`."""

    _kernel_type: ClassVar[type[Kernel]] = WebCLKernel


class WebCLCommandQueue(standard.WebCLCommandQueue):
    """Commands for one device. From `createCommandQueue`."""

    def enqueueNDRangeKernel(
        self,
        kernel: Kernel,
        workDim: Any = None,
        globalWorkOffset: Any = None,
        globalWorkSize: Any = None,
        localWorkSize: Any = None,
        eventWaitList: Any = None,
        event: Any = None,
    ) -> None:
        """As in 1.0, or without `workDim`: `(kernel, offset, global, local, eventWaitList, event)`."""
        launch = CommandQueue.enqueueNDRangeKernel
        if workDim is None or (type(workDim) is not int and values.as_list(workDim) is not None):
            if event is not None:
                raise TypeError("enqueueNDRangeKernel: too many arguments for the form without workDim")
            size = globalWorkOffset
            dimensions = len(size) if hasattr(size, "__len__") else 1
            launch(self, kernel, dimensions, workDim, size, globalWorkSize, localWorkSize, eventWaitList)
        else:
            launch(
                self, kernel, workDim, globalWorkOffset, globalWorkSize, localWorkSize, eventWaitList, event
            )


class WebCLContext(standard.WebCLContext):
    """One or more devices, and the objects that they share. From `createContext`."""

    _queue_type: ClassVar[type[CommandQueue]] = WebCLCommandQueue
    _buffer_type: ClassVar[type[Buffer]] = WebCLBuffer
    _image_type: ClassVar[type[Image]] = WebCLImage
    _sampler_type: ClassVar[type[Sampler]] = WebCLSampler
    _program_type: ClassVar[type[Program]] = WebCLProgram
    _user_event_type: ClassVar[type[UserEvent]] = WebCLUserEvent


class WebCLDevice(standard.WebCLDevice):
    """A processor that runs kernels. From `getDevices`."""


class WebCLPlatform(standard.WebCLPlatform):
    """One OpenCL driver and its devices. From `getPlatforms`."""

    _device_type: ClassVar[type[Device]] = WebCLDevice


class WebCLRoot(standard.WebCLRoot):
    """The class of the `WebCL` object."""

    _platform_type: ClassVar[type[Platform]] = WebCLPlatform
    _context_type: ClassVar[type[Context]] = WebCLContext

    def createContext(self, *args: Any, **named: Any) -> WebCLContext:
        """As in 1.0, or from one dictionary with any of `platform`, `devices`, `deviceType` and `shareGroup`."""
        if len(args) == 1 and isinstance(args[0], Mapping):
            args = self._from_properties(args[0])
        return cast(WebCLContext, super().createContext(*args, **named))

    def _from_properties(self, properties: Mapping[str, Any]) -> tuple[Any, ...]:
        platform, devices, gl = (properties.get(key) for key in ("platform", "devices", "shareGroup"))
        device_type = properties.get("deviceType", cl.DEVICE_TYPE_DEFAULT)
        args = (
            (devices,)
            if devices is not None
            else (device_type,)
            if platform is None
            else (platform, device_type)
        )
        if gl is None:
            return args
        self.enableExtension("KHR_gl_sharing")
        return (gl, *args)

    type = ArgumentType
