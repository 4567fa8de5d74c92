"""CLProgram and CLKernel."""

import numbers
import struct
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from webcl import constants as cl
from webcl import strict as webcl
from webcl.ports._shared import Array, HostMemory
from webcl.ports.nooocl import ref
from webcl.ports.nooocl._base import CLError, Info, Resource, handle_of, handles_of, library_of, translated
from webcl.ports.nooocl._context import CLContext, Source, library_for
from webcl.ports.nooocl._devices import CLDevice, Devices, wrap_devices
from webcl.ports.nooocl._events import CLEvent, Promising
from webcl.ports.nooocl._promise import Promise

if TYPE_CHECKING:
    from webcl.ports.nooocl._queue import CLCommandQueue, Range


class CLProgram(Promising[webcl.WebCLProgram]):
    """OpenCL C source text, or one binary or a list of them for `devices`, by default the context's."""

    numDevices = Info(cl.PROGRAM_NUM_DEVICES)
    sourceCode = Info(cl.PROGRAM_SOURCE)

    @translated()
    def __init__(self, context: CLContext, source: Source, devices: Devices = None) -> None:
        library_for(context)
        if isinstance(source, str):
            handle = context.handle.createProgram(source)
        else:
            targets = handles_of(context.devices if devices is None else devices)
            handle = context.handle.createProgramWithBinaries(targets, handles_of(source))
        super().__init__(context, handle)

    @property
    @translated()
    def devices(self) -> Array[CLDevice]:
        return wrap_devices(self.cl, self.handle.getInfo(cl.PROGRAM_DEVICES))

    @translated()
    def build(self, options: str | None = None, devices: Devices = None) -> Promise:
        """Builds in the background. The promise is fulfilled even if that fails: ask `getBuildStatus`."""
        promise = Promise()

        def ended() -> None:
            self._settled(promise)
            promise._resolve()

        self._pending.add(promise)
        try:
            self.handle.build(None if devices is None else handles_of(devices), options, ended)
        except BaseException:
            self._settled(promise)
            raise
        return promise

    @translated()
    def getBuildStatus(self, device: CLDevice) -> int:
        """CL_BUILD_SUCCESS, or a negative status."""
        return self.handle.getBuildInfo(handle_of(device), cl.PROGRAM_BUILD_STATUS)

    @translated()
    def getBuildOptions(self, device: CLDevice) -> str:
        return self.handle.getBuildInfo(handle_of(device), cl.PROGRAM_BUILD_OPTIONS)

    @translated()
    def getBuildLog(self, device: CLDevice) -> str:
        return self.handle.getBuildInfo(handle_of(device), cl.PROGRAM_BUILD_LOG)

    def getBuildLogs(self) -> str:
        """The logs of all devices, as one text."""
        return "\n".join(self.getBuildLog(device) for device in self.devices)

    @translated()
    def getBinaries(self) -> Array[webcl.Uint8Array]:
        """A binary for each of `devices`, empty for one that this program is not built for."""
        return Array(webcl.Uint8Array(binary) for binary in self.handle.getInfo(cl.PROGRAM_BINARIES))

    def createKernel(self, name: str) -> "CLKernel":
        return CLKernel(self, name)

    @translated()
    def createAllKernels(self) -> "Array[CLKernel]":
        return Array(CLKernel(self, handle) for handle in self.handle.createKernelsInProgram())


class CLKernel(Resource[webcl.WebCLKernel]):
    """The kernel function called `name` in a built program, with its arguments."""

    name = Info(cl.KERNEL_FUNCTION_NAME)
    numArgs = Info(cl.KERNEL_NUM_ARGS)

    @translated()
    def __init__(self, program: CLProgram, name: str | webcl.WebCLKernel) -> None:
        library = library_of(program, CLProgram, cl.INVALID_PROGRAM)
        super().__init__(
            library, name if isinstance(name, webcl.WebCLKernel) else program.handle.createKernel(name)
        )
        self.program = program
        self.context = program.context

    @translated()
    def getWorkgroupSize(self, device: CLDevice | None = None) -> int:
        return self.handle.getWorkGroupInfo(handle_of(device), cl.KERNEL_WORK_GROUP_SIZE)

    @translated()
    def getCompileWorkGroupSize(self, device: CLDevice | None = None) -> list[int]:
        return self.handle.getWorkGroupInfo(handle_of(device), cl.KERNEL_COMPILE_WORK_GROUP_SIZE)

    @translated()
    def getLocalMemSize(self, device: CLDevice | None = None) -> int:
        return self.handle.getWorkGroupInfo(handle_of(device), cl.KERNEL_LOCAL_MEM_SIZE)

    @translated()
    def getPrivateMemSize(self, device: CLDevice | None = None) -> int:
        return self.handle.getWorkGroupInfo(handle_of(device), cl.KERNEL_PRIVATE_MEM_SIZE)

    @translated()
    def getPreferredWorkGroupSizeMultiple(self, device: CLDevice | None = None) -> int:
        return self.handle.getWorkGroupInfo(handle_of(device), cl.KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)

    @translated()
    def setArg(self, index: int, value: object, type: object = None) -> None:
        """Sets an argument to a memory object, a sampler, None, `55, "uint"` or `{"uint": 55}`.

        A bare number is the size in bytes of a `local` argument. A vector is a list with its elements' type,
        and a struct is its bytes.
        """
        if type is None and isinstance(value, Mapping) and len(value) == 1:
            [(type, value)] = value.items()
        if type is not None:
            value = _typed(value, type, self.handle.getArgInfo(index))
        elif isinstance(value, numbers.Real):
            value = _local_size(value, self.handle.getArgInfo(index))
        self.handle.setArg(index, handle_of(value))

    def setArgs(self, *args: object) -> None:
        """Sets the arguments in order. They may also come as one list."""
        for index, value in enumerate(
            args[0] if len(args) == 1 and isinstance(args[0], list | tuple) else args
        ):
            self.setArg(index, value)

    def bind(
        self,
        queue: "CLCommandQueue",
        globalRange: "Range",
        localRange: "Range" = None,
        offset: "Range" = None,
    ) -> Callable[..., CLEvent | None]:
        """A function that sets the arguments it is given, and enqueues this kernel over the ranges."""

        def call(*args: object) -> CLEvent | None:
            self.setArgs(*args)
            return queue.enqueueNDRangeKernel(self, globalRange, localRange, offset)

        return call


def _local_size(size: object, parameter: webcl.WebCLKernelArgInfo) -> dict[str, object]:
    if parameter.addressQualifier != "local" and parameter.typeName != "?":
        raise CLError(
            cl.INVALID_ARG_VALUE,
            f"setArg: a bare number is a size of local memory, but `{parameter.name}` is not local; "
            f"pass {{{parameter.typeName!r}: {size}}}",
        )
    return {"local": size}


def _typed(value: object, kind: object, parameter: webcl.WebCLKernelArgInfo) -> HostMemory:
    """The argument for `value` as a C type. Signedness is free, as in C, but a float never stands for an integer."""
    scalar: Any = vars(ref.types).get(kind) if isinstance(kind, str) else kind
    if scalar not in vars(ref.types).values():
        raise CLError(
            cl.INVALID_ARG_VALUE, f"setArg: type must be one of {', '.join(vars(ref.types))}, got {kind!r}"
        )
    elements = value if isinstance(value, list | tuple) else [value]
    data = bytearray(scalar.size * len(elements))
    try:
        for position, element in enumerate(elements):
            scalar.set(data, position * scalar.size, element)
    except (struct.error, ArithmeticError, TypeError, ValueError) as error:
        raise CLError(cl.INVALID_ARG_VALUE, f"setArg: {value!r} is no value of that type: {error}") from error
    is_integer = parameter.typeName.rstrip("0123456789") not in ("half", "float", "double")
    if parameter.addressQualifier == "private" and scalar._whole and is_integer:
        return bytes(data)
    return np.frombuffer(data, f"{'i' if scalar._whole else 'f'}{scalar.size}")
