"""WebCLProgram."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeAlias, overload

from webcl import _driver as driver
from webcl import constants as cl
from webcl._api.devices import AnyDevice, WebCLDevice, device_state, listed_devices
from webcl._api.resource import ContextT, DeviceT, KernelT, Resource, when_finished
from webcl._extensions import validation_info
from webcl._extensions.native import binaries
from webcl._idl import queries, values
from webcl._idl.functions import Callback
from webcl._idl.values import List, Number
from webcl._kernels.programs import Program
from webcl._runtime import waiting
from webcl._runtime.devices import NATIVE, Device, one_of

Devices: TypeAlias = Sequence[AnyDevice] | AnyDevice | None


class WebCLProgram(Resource, Generic[ContextT, DeviceT, KernelT]):
    """Source text and, once it is built, its kernels. From `createProgram`."""

    _state: Program
    _kernel_class: Callable[..., KernelT]

    def __init__(self, state: Program, context: ContextT, devices: Mapping[Device, DeviceT]) -> None:
        self._state = state
        self._context = context
        self._devices = [devices[device] for device in state.builds]

    @overload
    def getInfo(self, name: queries.ProgramNumber) -> int: ...
    @overload
    def getInfo(self, name: queries.ProgramText) -> str: ...
    @overload
    def getInfo(self, name: queries.ProgramContext) -> ContextT: ...
    @overload
    def getInfo(self, name: queries.ProgramDevices) -> List[DeviceT]: ...
    @overload
    def getInfo(self, name: Number) -> Any: ...
    def getInfo(self, name: Number) -> object:
        """The PROGRAM_* property `name`. With WEBCL_native, PROGRAM_BINARIES has one for each of PROGRAM_DEVICES."""
        self._state.use("getInfo")
        if self._state.context.native and values.as_integer(name) == cl.PROGRAM_BINARIES:
            return binaries.binaries_of("getInfo", self._state)
        answers = {
            "PROGRAM_CONTEXT": self._context,
            "PROGRAM_NUM_DEVICES": len(self._devices),
            "PROGRAM_DEVICES": List(self._devices),
            "PROGRAM_SOURCE": self._state.source,
        }
        return values.answer("getInfo", name, answers)

    @overload
    def getBuildInfo(self, device: AnyDevice, name: queries.BuildNumber) -> int: ...
    @overload
    def getBuildInfo(self, device: AnyDevice, name: queries.BuildText) -> str: ...
    @overload
    def getBuildInfo(self, device: AnyDevice, name: Number) -> Any: ...
    def getBuildInfo(self, device: AnyDevice, name: Number) -> object:
        """The status, options or log of the latest build for `device`."""
        call, builds = "getBuildInfo", self._state.builds
        self._state.use(call)
        build = builds[one_of(call, device_state(device), list(builds), "program")]
        answers = {
            "PROGRAM_BUILD_STATUS": build.status,
            "PROGRAM_BUILD_OPTIONS": build.options,
            "PROGRAM_BUILD_LOG": build.log,
        }
        return values.answer(call, name, answers)

    def build(
        self, devices: Devices = None, options: str | None = None, whenFinished: Callback | None = None
    ) -> None:
        """Builds this program for `devices`, by default all of the context's.

        A failure raises BUILD_PROGRAM_FAILURE, with the compiler's log. Given `whenFinished`, the build runs
        in the background and calls that when it has ended, either way: ask `getBuildInfo` which.
        """
        call = "build"
        self._state.use(call)
        if (then := when_finished(call, whenFinished)) is None:
            waiting.refuse_in_callback(call, "pass whenFinished")
        self._state.build(call, targets(call, self._state, devices), options, then)

    def createKernel(self, kernelName: str) -> KernelT:
        """A new kernel object for the kernel function called `kernelName`."""
        return self._kernel_class(self._state.create_kernel("createKernel", kernelName), self._context, self)

    def createKernelsInProgram(self) -> List[KernelT]:
        """A new kernel object for each kernel function that is defined alike on all the devices built for."""
        kernels = self._state.create_kernels("createKernelsInProgram")
        return List(self._kernel_class(kernel, self._context, self) for kernel in kernels)

    def validate(
        self, devices: Devices = None, options: str | None = None, whenFinished: Callback | None = None
    ) -> None:
        """Checks that this is valid WebCL C for `devices`, as `build` would, without troubling the driver.

        A failure raises BUILD_PROGRAM_FAILURE. Given `whenFinished`, it calls that when it has ended, either way.
        """
        call = "validate"
        validation_info.latest(call, self._state)
        then = when_finished(call, whenFinished)
        validation_info.validate(call, self._state, targets(call, self._state, devices), options, then)

    def getValidationStatus(self) -> int:
        """0 if the latest `build` or `validate` found the program valid, BUILD_ERROR if not, BUILD_NONE before."""
        return validation_info.latest("getValidationStatus", self._state).status

    def getValidationErrors(self) -> str | None:
        """The errors of the latest validation, if any."""
        return validation_info.errors(validation_info.latest("getValidationErrors", self._state))

    def getValidationWarnings(self) -> str | None:
        """The warnings of the latest validation, if any."""
        return validation_info.warnings(validation_info.latest("getValidationWarnings", self._state))

    def getValidationInfo(self) -> str | None:
        """For a valid program, a line about each kernel's memory and one that counts the guards."""
        return validation_info.summary(validation_info.latest("getValidationInfo", self._state))

    def getValidatedSource(self) -> str | None:
        """For a valid program, the OpenCL C that it became, with every guard in place."""
        program = validation_info.latest("getValidatedSource", self._state).program
        return None if program is None else program.source()

    def getNativeObject(self) -> driver.PublicProgram:
        """WEBCL_native: the `pyopencl.Program` for the first device that this program is built for."""
        self._state.context.require("getNativeObject", NATIVE)
        executable = next(iter(self._state.executables("getNativeObject").values()))
        return driver.PublicProgram(executable.first_variant().program)


def targets(call: str, program: Program, devices: object) -> list[Device]:
    """The devices that `build` or `validate` was given, which must be the program's."""
    own = list(program.builds)
    if devices is None:
        return own
    listed = listed_devices(call, [devices] if isinstance(devices, WebCLDevice) else devices)
    return [one_of(call, device, own, "program") for device in listed]
