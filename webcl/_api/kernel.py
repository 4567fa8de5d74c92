"""WebCLKernel."""

from typing import Any, Generic, TypeAlias, overload

from webcl import _driver as driver
from webcl._api.devices import AnyDevice, device_state
from webcl._api.memory import AnyMemoryObject, AnySampler
from webcl._api.resource import ContextT, ProgramT, Resource
from webcl._extensions.native import arguments as native_arguments
from webcl._extensions.native import queries as native
from webcl._idl import queries, values
from webcl._idl.errors import translated
from webcl._idl.values import List, Number
from webcl._kernels.kernels import Kernel, WebCLKernelArgInfo
from webcl._memory.host import HostMemory
from webcl._memory.objects import Sampler
from webcl._runtime.resources import valid

#: The last two are WEBCL_native's.
Argument: TypeAlias = AnyMemoryObject | AnySampler | HostMemory | dict[str, int] | None


class WebCLKernel(Resource, Generic[ContextT, ProgramT]):
    """A kernel function with its arguments. From `createKernel`."""

    _state: Kernel

    def __init__(self, state: Kernel, context: ContextT, program: ProgramT) -> None:
        self._state = state
        self._context = context
        self._program = program

    @overload
    def getInfo(self, name: queries.KernelText) -> str: ...
    @overload
    def getInfo(self, name: queries.KernelNumber) -> int: ...
    @overload
    def getInfo(self, name: queries.KernelContext) -> ContextT: ...
    @overload
    def getInfo(self, name: queries.KernelProgram) -> ProgramT: ...
    @overload
    def getInfo(self, name: Number) -> Any: ...
    def getInfo(self, name: Number) -> object:
        """The KERNEL_* property `name`."""
        self._state.use("getInfo")
        answers = {
            "KERNEL_FUNCTION_NAME": self._state.name,
            "KERNEL_NUM_ARGS": len(self._state.slots),
            "KERNEL_CONTEXT": self._context,
            "KERNEL_PROGRAM": self._program,
        }
        return values.answer("getInfo", name, answers)

    @overload
    def getWorkGroupInfo(self, device: AnyDevice | None, name: queries.WorkGroupNumber) -> int: ...
    @overload
    def getWorkGroupInfo(self, device: AnyDevice | None, name: queries.WorkGroupNumbers) -> List[int]: ...
    @overload
    def getWorkGroupInfo(self, device: AnyDevice | None, name: Number) -> Any: ...
    def getWorkGroupInfo(self, device: AnyDevice | None, name: Number) -> object:
        """A property of this kernel on `device`, which may be None if it was built for only one."""
        return self._state.work_group_info("getWorkGroupInfo", device_state(device), name)

    def getArgInfo(self, index: Number) -> WebCLKernelArgInfo:
        """The name, type and qualifiers of a parameter."""
        parameter = self._state.slot("getArgInfo", index).parameter
        return WebCLKernelArgInfo(parameter.name, parameter.type_name, parameter.address, parameter.access)

    def setArg(self, index: Number, value: Argument) -> None:
        """Sets an argument to a buffer, image or sampler, or to a typed array of the parameter's type and width.

        A `local` pointer takes `Uint32Array([bytes])`. The value is copied: later changes do not affect it.
        With WEBCL_native, None is a null pointer, and a struct is set from its bytes.
        """
        given = value._state if isinstance(value, Resource) else value  # noqa: SLF001 (`unwrap`, without a call)
        try:
            slot = self._state.slots[index]
        except (KeyError, TypeError):
            if isinstance(given, Sampler):  # The Khronos suite wants this error even from a released kernel.
                valid("setArg", "value", given, Sampler)
            slot = self._state.slot("setArg", index)
        if given is slot.owner and given is not None:
            return
        if slot.context.native:
            native_arguments.set_argument(slot, given)
        else:
            slot.set(given)

    def getNativeObject(self) -> driver.Kernel:
        """WEBCL_native: a new `pyopencl.Kernel` for this function, with no argument set."""
        executable = next(iter(native.handle_of("getNativeObject", self._state).values()))
        with translated("getNativeObject"):
            return executable.first_variant().new_kernel(self._state.name)


AnyKernel: TypeAlias = WebCLKernel[object, object]
