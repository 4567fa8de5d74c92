"""WebCLProgram."""

from functools import partial
from typing import Any, ClassVar

from webcl import _driver as driver
from webcl import constants as cl
from webcl._dialects import shapes
from webcl._dialects.kernel import WebCLKernel
from webcl._dialects.resource import OlderResource
from webcl._dialects.signatures import ProgramOf
from webcl._idl.values import Number, as_list
from webcl._kernels.executable import Executable
from webcl._kernels.kernels import Kernel
from webcl._kernels.programs import Devices
from webcl._runtime import callbacks
from webcl._runtime.devices import Device

_NO_CALLBACK: Any = object()


class WebCLProgram(ProgramOf[WebCLKernel], OlderResource):
    """Source text and, once it is built, its kernels. From `createProgram`."""

    _kernel_type: ClassVar[type[Kernel]] = WebCLKernel

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        #: The extensions that the latest build for a device got through a pragma.
        self._by_pragma: dict[Device, list[str]] = {}

    def build(
        self,
        devices: Devices = None,
        options: str | None = None,
        whenFinished: Any = None,
        callback: callbacks.Callback | None = _NO_CALLBACK,
    ) -> None:
        """Builds this program for `devices`, by default all of the context's.

        A failure raises BUILD_PROGRAM_FAILURE, with the compiler's log. Given `whenFinished`, the build runs
        in the background and calls that when it has ended. In node-webcl's form the third argument is data,
        and the fourth is called as `callback(error, data)`.
        """
        if callback is None:
            whenFinished = whenFinished if callable(whenFinished) else None
        elif callback is not _NO_CALLBACK:
            callbacks.require_callable("build", "callback", callback)
            whenFinished = partial(self._report, self._targets("build", devices), callback, whenFinished)
        super().build(devices, options, whenFinished)

    def _report(self, devices: list[Device], callback: callbacks.Callback, data: Any) -> None:
        failed = any(self._builds[device].status == cl.BUILD_ERROR for device in devices)
        callbacks.fitted(callback, cl.BUILD_PROGRAM_FAILURE if failed else cl.SUCCESS, data)()

    def _split_options(self, call: str, options: str) -> list[str]:
        return super()._split_options(call, shapes.ARGUMENT_INFO_OPTION.sub("", options))

    def _compile(self, handle: driver.Context, device: Device, options: list[str]) -> Executable:
        """Lets a pragma stand for `enableExtension`, but only after a failure.

        Source that tests `#ifdef cl_khr_fp64` builds either way, and must keep the meaning that 1.0 gives it.
        """
        self._by_pragma.pop(device, None)
        try:
            return super()._compile(handle, device, options)
        except driver.BuildFailure:
            wanted = shapes.extensions_by_pragma(self._source) - device._enabled
            offered = wanted.intersection(device.getSupportedExtensions())
            if not offered:
                raise
        self._by_pragma[device] = sorted(offered)
        return super()._compile(handle, device, options)

    def _language_extensions(self, device: Device) -> list[str]:
        return [*super()._language_extensions(device), *self._by_pragma.get(device, ())]

    def buildProgram(self, devices: Devices = None, options: str | None = None) -> None:
        """Nokia's `build`, for which an empty list is all the devices."""
        self.build(None if as_list(devices) == [] else devices, options)

    def getProgramInfo(self, name: Number) -> Any:
        """Nokia's name for `getInfo`."""
        return self.getInfo(name)

    def getProgramBuildInfo(self, device: Device, name: Number) -> Any:
        """Nokia's name for `getBuildInfo`."""
        return self.getBuildInfo(device, name)
