"""WEBCL_system_info: queries give the driver's own answers, where WebCL would put its own in their place.

The UNMASKED_* constants have the values of the plain ones, so enabling the extension changes both.
"""

from typing import Any

from webcl import constants as cl
from webcl._api.devices import Platform
from webcl._idl import values
from webcl._idl.values import Number
from webcl._runtime.devices import DRIVER_QUERIES, Device

NAME = "WEBCL_system_info"

_PLATFORM_QUERIES = (cl.PLATFORM_PROFILE, cl.PLATFORM_VERSION, cl.PLATFORM_EXTENSIONS)
_DEVICE_QUERIES = DRIVER_QUERIES | {
    cl.DEVICE_TYPE: int,
    cl.DEVICE_PROFILE: str,
    cl.DEVICE_VERSION: str,
    cl.DEVICE_OPENCL_C_VERSION: str,
    cl.DEVICE_EXTENSIONS: str,
}
#: Queries that the core does not have, with the extension without which a driver may refuse them.
_PRECISION_QUERIES = {
    cl.UNMASKED_DEVICE_DOUBLE_FP_CONFIG: "cl_khr_fp64",
    cl.UNMASKED_DEVICE_HALF_FP_CONFIG: "cl_khr_fp16",
}


class UnmaskedDevice(Device):
    def getInfo(self, name: Number) -> Any:
        """The DEVICE_* property `name`, or DRIVER_VERSION. With WEBCL_system_info, as the driver gives it."""
        number = values.as_integer(name)
        if NAME in self._enabled:
            if number in _DEVICE_QUERIES:
                return _DEVICE_QUERIES[number](self._ask(number))
            if number in _PRECISION_QUERIES:
                return int(self._ask(number)) if _PRECISION_QUERIES[number] in self._facts.extensions else 0
        return super().getInfo(name)


class UnmaskedPlatform(Platform):
    def getInfo(self, name: Number) -> Any:
        """The PLATFORM_* property `name`. With WEBCL_system_info on all its devices, as the driver gives it."""
        number = values.as_integer(name)
        if number in _PLATFORM_QUERIES and all(NAME in device._enabled for device in self._devices):
            return self._ask(number)
        return super().getInfo(name)
