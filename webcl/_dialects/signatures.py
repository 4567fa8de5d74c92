"""Types and signatures for methods that take `*args` in order to pass on whatever they do not know."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar

from webcl import constants as cl
from webcl._api.sampler import Sampler
from webcl._extensions import interfaces as standard
from webcl._idl.values import List, Number
from webcl._kernels.kernels import Kernel
from webcl._kernels.programs import Program
from webcl._memory.objects import Buffer, Image
from webcl._runtime.devices import Device
from webcl._runtime.events import UserEvent

P = ParamSpec("P")
Result = TypeVar("Result")
DeviceT = TypeVar("DeviceT", bound=Device)
KernelT = TypeVar("KernelT", bound=Kernel)
BufferT = TypeVar("BufferT", bound=Buffer)
ImageT = TypeVar("ImageT", bound=Image)
SamplerT = TypeVar("SamplerT", bound=Sampler)
ProgramT = TypeVar("ProgramT", bound=Program)
UserEventT = TypeVar("UserEventT", bound=UserEvent)


def parameters_of(
    method: Callable[Concatenate[Any, P], object],
) -> Callable[[Callable[..., Result]], Callable[Concatenate[Any, P], Result]]:
    """Shows type checkers, `help` and `inspect` the parameters of `method`. It adds no call of its own."""

    def describe(override: Any) -> Any:
        override.__wrapped__ = method
        override.__doc__ = override.__doc__ or method.__doc__
        return override

    return describe


# The core makes each object from a class attribute, which a type checker does not follow. These say the result.


class PlatformOf(standard.WebCLPlatform, Generic[DeviceT]):
    if TYPE_CHECKING:

        def getDevices(self, deviceType: Number = cl.DEVICE_TYPE_ALL) -> List[DeviceT]: ...


class ProgramOf(standard.WebCLProgram, Generic[KernelT]):
    if TYPE_CHECKING:

        def createKernel(self, kernelName: str) -> KernelT: ...

        def createKernelsInProgram(self) -> List[KernelT]: ...


class ContextOf(standard.WebCLContext, Generic[BufferT, ImageT, SamplerT, ProgramT, UserEventT]):
    if TYPE_CHECKING:

        def createProgram(self, source: str) -> ProgramT: ...

        def createSampler(
            self, normalizedCoords: bool | int, addressingMode: Number, filterMode: Number
        ) -> SamplerT: ...

        def createProgramWithBinaries(
            self, devices: Sequence[Device], binaries: Sequence[Any]
        ) -> ProgramT: ...

        def createUserEvent(self) -> UserEventT: ...

        def createFromGLBuffer(self, memFlags: Number, buffer: Any) -> BufferT: ...

        def createFromGLRenderbuffer(self, memFlags: Number, renderbuffer: Any) -> ImageT: ...

        def createFromGLTexture(
            self, memFlags: Number, textureTarget: Number, miplevel: Number, texture: Any
        ) -> ImageT: ...
