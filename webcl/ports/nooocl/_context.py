"""CLContext."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from webcl import constants as cl
from webcl import strict as webcl
from webcl.ports._shared import Array, HostMemory
from webcl.ports.nooocl import _promise
from webcl.ports.nooocl._base import (
    CLError,
    ImageFormat,
    Info,
    Library,
    Resource,
    bits_of,
    defs,
    format_of,
    handles_of,
    library_of,
    root,
    translated,
)
from webcl.ports.nooocl._devices import CLDevice, CLPlatform, Devices, wrap_devices

if TYPE_CHECKING:
    from webcl.ports.nooocl._programs import CLProgram

#: Text, or one binary or a list of them.
Source: TypeAlias = str | HostMemory | Sequence[HostMemory]


class CLContext(Resource[webcl.WebCLContext]):
    """A context for a device, a list of devices, or a platform's devices of a type.

    `properties` may be `[CL_GL_CONTEXT_KHR, gl]`, to share with a moderngl context.
    """

    numDevices = Info(cl.CONTEXT_NUM_DEVICES)

    @translated()
    def __init__(
        self,
        devices: CLDevice | Sequence[CLDevice] | CLPlatform,
        deviceType: int | None = None,
        properties: Sequence[object] | None = None,
    ) -> None:
        gl = _gl_in(properties)
        self.contextProperties = Array[object]([defs.CL_GL_CONTEXT_KHR, *gl, 0] if gl else [])
        if isinstance(devices, CLPlatform):
            self.contextProperties[-1:] = [cl.CONTEXT_PLATFORM, devices.handle, 0]
            devices = devices.getDevices(deviceType or cl.DEVICE_TYPE_ALL)
        listed = devices if isinstance(devices, list | tuple) else [devices]
        if not listed:
            raise CLError(
                cl.DEVICE_NOT_FOUND, "CLContext: there is no such device; see platform.allDevices()"
            )
        library = library_of(listed[0], CLDevice, cl.INVALID_DEVICE)
        if gl:
            root().enableExtension("KHR_gl_sharing")
        super().__init__(library, root().createContext(*gl, handles_of(listed)))
        _promise.use_context(self.handle)

    @property
    @translated()
    def devices(self) -> Array[CLDevice]:
        return wrap_devices(self.cl, self.handle.getInfo(cl.CONTEXT_DEVICES))

    def createProgram(self, source: Source, devices: Devices = None) -> "CLProgram":
        """A program from source text, or from one binary or a list of them, with their devices."""
        from webcl.ports.nooocl._programs import CLProgram

        return CLProgram(self, source, devices)

    @translated()
    def getSupportedImageFormats(
        self, flags: int = cl.MEM_READ_WRITE, type: int = cl.MEM_OBJECT_IMAGE2D
    ) -> Array[ImageFormat]:
        """The formats for CL_MEM_OBJECT_IMAGE2D or CL_MEM_OBJECT_IMAGE3D."""
        if type not in (cl.MEM_OBJECT_IMAGE2D, cl.MEM_OBJECT_IMAGE3D):
            raise CLError(cl.INVALID_VALUE, f"type must be CL_MEM_OBJECT_IMAGE2D or IMAGE3D, got {type!r}")
        flat = type == cl.MEM_OBJECT_IMAGE2D
        ask = self.handle.getSupportedImageFormats if flat else self.handle.getSupportedImage3DFormats
        return Array(map(format_of, ask(access_of(flags) or cl.MEM_READ_WRITE)))


def _gl_in(properties: Sequence[object] | None) -> list[object]:
    """The GL context in a property list, which may end with 0, as a list of one or of none."""
    match properties:
        case None | [] | [0]:
            return []
        case [defs.CL_GL_CONTEXT_KHR, gl] | [defs.CL_GL_CONTEXT_KHR, gl, 0]:
            return [gl]
    raise CLError(
        cl.INVALID_PROPERTY, f"CLContext: properties can only be [CL_GL_CONTEXT_KHR, gl], got {properties!r}"
    )


def access_of(flags: int) -> int:
    return bits_of(flags) & (cl.MEM_READ_WRITE | cl.MEM_WRITE_ONLY | cl.MEM_READ_ONLY)


def library_for(context: object) -> Library:
    return library_of(context, CLContext, cl.INVALID_CONTEXT)
