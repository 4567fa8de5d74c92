"""WebCLProgram."""

import threading
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeAlias

from webcl import _driver as driver
from webcl import _language as language
from webcl import constants as cl
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._idl.values import List, Number
from webcl._kernels import build_options, translation_cache
from webcl._kernels.executable import Executable
from webcl._kernels.kernels import Kernel
from webcl._kernels.safe_executable import SafeExecutable
from webcl._runtime import background, callbacks, waiting
from webcl._runtime.devices import Device, listed_devices, one_of
from webcl._runtime.registry import Registry
from webcl._runtime.resources import Resource

if TYPE_CHECKING:
    from webcl._api.context import Context

Devices: TypeAlias = Sequence[Device] | Device | None

#: The extensions that add to the kernel language, with their names in OpenCL.
LANGUAGE_EXTENSIONS = {"KHR_fp16": "cl_khr_fp16", "KHR_fp64": "cl_khr_fp64"}


class Build(NamedTuple):
    """The state of a program on one device."""

    status: int = cl.BUILD_NONE
    options: str = ""
    log: str = ""
    executable: Executable | None = None


class Program(Resource[driver.Context]):
    """Source text and, once it is built, its kernels. Its handle is the context's, which a build needs."""

    _interface = "WebCLProgram"
    _invalid = "INVALID_PROGRAM"
    _kernel_type: ClassVar[type[Kernel]] = Kernel

    def __init__(self, context: "Context", source: str) -> None:
        self._attach(context, context._use("createProgram"))
        self._source = source
        self._builds = dict.fromkeys(context._devices, Build())
        self._kernels: Registry[Kernel] = Registry()
        self._lock = threading.Lock()

    def getInfo(self, name: Number) -> Any:
        """The PROGRAM_* property `name`."""
        self._use("getInfo")
        answers = {
            "PROGRAM_CONTEXT": self._context,
            "PROGRAM_NUM_DEVICES": len(self._builds),
            "PROGRAM_DEVICES": List(self._builds),
            "PROGRAM_SOURCE": self._source,
        }
        return values.answer("getInfo", name, answers)

    def getBuildInfo(self, device: Device, name: Number) -> Any:
        """The status, options or log of the latest build for `device`."""
        call = "getBuildInfo"
        self._use(call)
        build = self._builds[one_of(call, device, list(self._builds), "program")]
        answers = {
            "PROGRAM_BUILD_STATUS": build.status,
            "PROGRAM_BUILD_OPTIONS": build.options,
            "PROGRAM_BUILD_LOG": build.log,
        }
        return values.answer(call, name, answers)

    def build(
        self,
        devices: Devices = None,
        options: str | None = None,
        whenFinished: callbacks.Callback | None = None,
    ) -> None:
        """Builds this program for `devices`, by default all of the context's.

        A failure raises BUILD_PROGRAM_FAILURE, with the compiler's log. Given `whenFinished`, the build runs
        in the background and calls that when it has ended, either way: ask `getBuildInfo` which.
        """
        call = "build"
        handle = self._use(call)
        if whenFinished is None:
            waiting.refuse_in_callback(call, "pass whenFinished")
        else:
            callbacks.require_callable(call, "whenFinished", whenFinished)
        targets = self._targets(call, devices)
        text = build_options.as_text(call, options)
        split = self._split_options(call, text)
        self._begin_build(call, targets, text)
        if whenFinished is not None:
            notify = callbacks.notifier(callbacks.fitted(whenFinished), self._alive)
            background.run(partial(self._build_then, handle, targets, split, notify))
        elif failure := self._build_all(handle, targets, split):
            raise failure

    def _targets(self, call: str, devices: Devices) -> list[Device]:
        if devices is None:
            return list(self._builds)
        listed = listed_devices(call, [devices] if isinstance(devices, Device) else devices)
        return [one_of(call, device, list(self._builds), "program") for device in listed]

    def _split_options(self, call: str, options: str) -> list[str]:
        return build_options.split_options(call, options)

    def _begin_build(self, call: str, targets: list[Device], options: str) -> None:
        with self._lock:
            if any(self._builds[device].status == cl.BUILD_IN_PROGRESS for device in targets):
                raise WebCLException("INVALID_OPERATION", f"{call}: the previous build has not finished")
            if any(kernel._alive() for kernel in self._kernels.members()):
                raise WebCLException(
                    "INVALID_OPERATION", f"{call}: this program has kernels; release them first"
                )
            self._builds.update(dict.fromkeys(targets, Build(cl.BUILD_IN_PROGRESS, options)))

    def _build_then(
        self, handle: driver.Context, targets: list[Device], options: list[str], notify: background.Job
    ) -> None:
        try:
            self._build_all(handle, targets, options)
        finally:
            notify()

    def _build_all(
        self, handle: driver.Context, targets: list[Device], options: list[str]
    ) -> WebCLException | None:
        """Builds for each device, and returns the first failure. No build is left in progress, come what may."""
        failure = None
        results = {device: self._builds[device]._replace(status=cl.BUILD_ERROR) for device in targets}
        try:
            for device, failed in results.items():
                try:
                    with translated("build"):
                        executable = self._compile(handle, device, options)
                    results[device] = Build(cl.BUILD_SUCCESS, failed.options, executable.log, executable)
                except driver.BuildFailure as error:
                    results[device] = failed._replace(log=str(error))
                    message = f"build: the program does not build for {device._facts.name}:\n{error}"
                    failure = failure or WebCLException("BUILD_PROGRAM_FAILURE", message)
                except WebCLException as error:
                    results[device] = failed._replace(log=str(error))
                    failure = failure or error
        finally:
            if self._alive():
                self._builds.update(results)
        return failure

    def _compile(self, handle: driver.Context, device: Device, options: list[str]) -> Executable:
        try:
            return SafeExecutable(handle, device, self._translate(device, options), options)
        except language.Rejected as rejection:
            raise driver.BuildFailure(rejection.log) from None

    def _translate(self, device: Device, options: list[str]) -> language.Program:
        target = language.Target(
            address_bits=device._ask(cl.DEVICE_ADDRESS_BITS),
            little_endian=bool(device._ask(cl.DEVICE_ENDIAN_LITTLE)),
            extensions=frozenset(LANGUAGE_EXTENSIONS[name] for name in self._language_extensions(device)),
            gpu=device._facts.stack is None,
            pocl7=driver.is_pocl7(device._facts.handle),
        )
        return translation_cache.translate(self._source, target, options)

    def _language_extensions(self, device: Device) -> list[str]:
        """Those of LANGUAGE_EXTENSIONS that this program may use on `device`."""
        return [name for name in LANGUAGE_EXTENSIONS if name in device._enabled]

    def createKernel(self, kernelName: str) -> Kernel:
        """A new kernel object for the kernel function called `kernelName`."""
        call = "createKernel"
        self._use(call)
        with self._lock:
            executables = self._executables(call)
            names = _kernel_names(executables)
            if not isinstance(kernelName, str) or kernelName not in names:
                raise WebCLException(
                    "INVALID_KERNEL_NAME",
                    f"{call}: there is no kernel {show(kernelName)}; this program has {names}",
                )
            if not _defined_alike(executables, kernelName):
                raise WebCLException(
                    "INVALID_KERNEL_DEFINITION",
                    f"{call}: {kernelName!r} does not have the same parameters on every device",
                )
            return self._new_kernel(executables, kernelName)

    def createKernelsInProgram(self) -> List[Any]:
        """A new kernel object for each kernel function that is defined alike on all the devices built for."""
        call = "createKernelsInProgram"
        self._use(call)
        with self._lock:
            executables = self._executables(call)
            names = [name for name in _kernel_names(executables) if _defined_alike(executables, name)]
            return List(self._new_kernel(executables, name) for name in names)

    def _executables(self, call: str) -> dict[Device, Executable]:
        built = {device: build.executable for device, build in self._builds.items() if build.executable}
        if not built:
            raise WebCLException(
                "INVALID_PROGRAM_EXECUTABLE",
                f"{call}: no build of this program has succeeded; call build first",
            )
        return built

    def _new_kernel(self, executables: dict[Device, Executable], name: str) -> Kernel:
        kernel = self._kernel_type(self, executables, name)
        self._kernels.add(kernel)
        return kernel

    def release(self) -> None:
        """Releases this program, and cancels the callback of a build. Its kernels keep working."""
        if self._alive():
            super().release()
            self._builds = dict.fromkeys(self._builds, Build())


def _kernel_names(executables: dict[Device, Executable]) -> list[str]:
    return list(dict.fromkeys(name for executable in executables.values() for name in executable.signatures))


def _defined_alike(executables: dict[Device, Executable], name: str) -> bool:
    signatures = [executable.signatures.get(name) for executable in executables.values()]
    return len({signature and signature.parameters for signature in signatures}) == 1
