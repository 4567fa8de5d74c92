"""WebCLPlatform."""

import os
from collections.abc import Iterable
from typing import Any, ClassVar

from webcl import _driver as driver
from webcl import constants as cl
from webcl._idl import values
from webcl._idl.errors import WebCLException, translated
from webcl._idl.values import List, Number
from webcl._runtime import process
from webcl._runtime.devices import Device, enable_on_all, supported_by_all

#: The kinds of device that can be asked for without naming a platform.
DEVICE_TYPES = ("DEVICE_TYPE_DEFAULT", "DEVICE_TYPE_CPU", "DEVICE_TYPE_GPU", "DEVICE_TYPE_ACCELERATOR")


class Platform:
    """One OpenCL driver and its devices."""

    _device_type: ClassVar[type[Device]] = Device

    def __init__(self, handle: driver.Platform, devices: Iterable[driver.DeviceFacts]) -> None:
        self._handle = handle
        self._devices = [self._device_type(self, facts, _shown_type(facts)) for facts in devices]

    def getInfo(self, name: Number) -> Any:
        """The PLATFORM_* property `name`."""
        answers = {
            "PLATFORM_PROFILE": f"WEBCL_PROFILE ({self._ask(cl.PLATFORM_PROFILE)})",
            "PLATFORM_VERSION": f"WebCL 1.0 ({self._ask(cl.PLATFORM_VERSION)})",
            "PLATFORM_NAME": self._ask(cl.PLATFORM_NAME),
            "PLATFORM_VENDOR": self._ask(cl.PLATFORM_VENDOR),
            "PLATFORM_EXTENSIONS": " ".join(self.getSupportedExtensions()),
        }
        return values.answer("getInfo", name, answers)

    def _ask(self, name: int) -> Any:
        process.refuse_if_forked("getInfo")
        with translated("getInfo"):
            return driver.query(self._handle, name)

    def getDevices(self, deviceType: Number = cl.DEVICE_TYPE_ALL) -> List[Any]:
        """This platform's devices of a type, best first. Raises DEVICE_NOT_FOUND if there are none."""
        return List(self._select("getDevices", deviceType))

    def _select(self, call: str, device_type: object) -> list[Device]:
        kind = values.enum(
            call, "deviceType", device_type, (*DEVICE_TYPES, "DEVICE_TYPE_ALL"), "INVALID_DEVICE_TYPE"
        )
        return devices_of_type(call, self._devices, kind)

    def getSupportedExtensions(self) -> List[str]:
        """The extensions that all of this platform's devices support."""
        return supported_by_all(self._devices)

    def enableExtension(self, extensionName: str) -> bool:
        """Enables an extension on all of this platform's devices. Returns False if any of them lacks it."""
        return enable_on_all(self._devices, extensionName)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self._devices}>"


def _shown_type(facts: driver.DeviceFacts) -> int:
    disguised = facts.type & cl.DEVICE_TYPE_CPU and os.environ.get("WEBCL_CPU_AS_GPU") == "1"
    return cl.DEVICE_TYPE_GPU if disguised else facts.type


def devices_of_type(call: str, devices: list[Device], kind: int) -> list[Device]:
    """Those of `devices` that are of a DEVICE_TYPE_*. A CPU that is shown as a GPU counts as both."""
    if kind == cl.DEVICE_TYPE_DEFAULT:
        found = devices[:1]
    else:
        found = [device for device in devices if (device._type | device._facts.type) & kind]
    if found:
        return found
    if not devices:
        raise WebCLException(
            "DEVICE_NOT_FOUND", f"{call}: there is no OpenCL device. {driver.INSTALL_ADVICE}"
        )
    wanted = next(name for name in DEVICE_TYPES if getattr(cl, name) == kind)
    remedy = "set WEBCL_CPU_AS_GPU=1 to present a CPU as a GPU, or " if kind == cl.DEVICE_TYPE_GPU else ""
    raise WebCLException(
        "DEVICE_NOT_FOUND",
        f"{call}: there is no {wanted} among {devices}; {remedy}ask for DEVICE_TYPE_DEFAULT",
    )
