"""WEBCL_native: plain OpenCL, for contexts made after it was enabled on all of their devices.

This module has what the extension's parts share, its raw queries and its pyopencl objects. The modules
beside it add memory (`native_memory`, `native_context`), commands (`native_queue`) and kernels
(`native_programs`). Kernels are trusted. The host's calls are checked as in any other context.
"""

from typing import Any

from webcl import _driver as driver
from webcl._api.context import Context
from webcl._api.devices import Platform
from webcl._api.root import Root
from webcl._api.sampler import Sampler
from webcl._idl import values
from webcl._idl.errors import WebCLException, show
from webcl._idl.values import List, Number
from webcl._runtime.devices import Device
from webcl._runtime.events import Event

NAME = "WEBCL_native"


def is_native(context: Context) -> bool:
    return getattr(context, "_native", False)


def require_native(call: str, context: Context) -> None:
    if not is_native(context):
        raise WebCLException(
            "WEBCL_EXTENSION_NOT_ENABLED", f'{call}: call enableExtension("{NAME}") before createContext'
        )


def _require_enabled(call: str, devices: list[Device]) -> None:
    if not any(NAME in device._enabled for device in devices):
        raise WebCLException("WEBCL_EXTENSION_NOT_ENABLED", f'{call}: call enableExtension("{NAME}") first')


def _raw_answer(holder: Platform | Device, name: object) -> Any:
    number = values.as_integer(name)
    try:
        answer = holder._ask(number) if number is not None and 0 <= number <= values.UINT_MAX else None
    except WebCLException as error:
        if error.name != "INVALID_VALUE":
            raise
        answer = None
    if not isinstance(answer, str | int | list):
        raise WebCLException(
            "INVALID_VALUE", f"getNativeInfo: the driver has no text or number for name {show(name)}"
        )
    return List(answer) if isinstance(answer, list) else answer


class NativeRoot(Root):
    def _check_caller(self, call: str) -> None:
        """Where every context will be native, a callback may create one, as promise-driven programs do."""
        if self._platforms is None or not all(NAME in device._enabled for device in self._devices()):
            super()._check_caller(call)


class NativePlatform(Platform):
    def getNativeInfo(self, name: Number) -> Any:
        """WEBCL_native: the driver's own answer to clGetPlatformInfo."""
        _require_enabled("getNativeInfo", self._devices)
        return _raw_answer(self, name)

    def getNativeObject(self) -> driver.Platform:
        """WEBCL_native: the `pyopencl.Platform`."""
        _require_enabled("getNativeObject", self._devices)
        return self._handle


class NativeDevice(Device):
    def getNativeInfo(self, name: Number) -> Any:
        """WEBCL_native: the driver's own answer to clGetDeviceInfo, for the queries of any OpenCL version."""
        _require_enabled("getNativeInfo", [self])
        return _raw_answer(self, name)

    def getNativeObject(self) -> driver.Device:
        """WEBCL_native: the `pyopencl.Device`."""
        _require_enabled("getNativeObject", [self])
        return self._facts.handle


class NativeSampler(Sampler):
    def getNativeObject(self) -> driver.Sampler:
        """WEBCL_native: the `pyopencl.Sampler`."""
        require_native("getNativeObject", self._context)
        return self._use("getNativeObject")


class NativeEvent(Event):
    def getNativeObject(self) -> driver.Event | None:
        """WEBCL_native: the `pyopencl.Event`. None for a user event, or a command that still waits for one."""
        command = self._use("getNativeObject")
        require_native("getNativeObject", self._context)
        return command.native
