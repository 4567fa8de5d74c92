"""WebCLPlatform and WebCLDevice."""

from typing import Any, ClassVar

from webcl import constants as cl
from webcl._dialects import constants as older
from webcl._dialects import shapes
from webcl._dialects.signatures import PlatformOf
from webcl._extensions import interfaces as standard
from webcl._idl import values
from webcl._idl.errors import WebCLException
from webcl._idl.values import List, Number
from webcl._runtime.devices import Device

#: The capabilities of a floating-point type, which has none unless the driver has this extension.
_PRECISIONS = {older.DEVICE_DOUBLE_FP_CONFIG: "cl_khr_fp64", older.DEVICE_HALF_FP_CONFIG: "cl_khr_fp16"}
_NVIDIA = range(older.DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, older.DEVICE_INTEGRATED_MEMORY_NV + 1)

DROPPED_QUERIES = frozenset((older.DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, *_PRECISIONS, *_NVIDIA))


class WebCLDevice(standard.WebCLDevice):
    """A processor that runs kernels. From `getDevices`."""

    def getInfo(self, name: Number) -> Any:
        """The DEVICE_* property `name`, or DRIVER_VERSION, including the queries that 1.0 dropped."""
        number = values.as_integer(name)
        if number is None or number not in DROPPED_QUERIES:
            return super().getInfo(name)
        if number in _PRECISIONS and _PRECISIONS[number] not in self._facts.extensions:
            return 0
        if number in _NVIDIA and "cl_nv_device_attribute_query" not in self._facts.extensions:
            raise WebCLException(
                "INVALID_VALUE", f"getInfo: only NVIDIA's driver answers the DEVICE_*_NV queries, not {self}"
            )
        return int(self._ask(number))

    def enableExtension(self, extensionName: str) -> bool:
        """Enables an extension, named in any case, on this device. Returns False if it is not supported."""
        return super().enableExtension(shapes.proper_case(extensionName, self.getSupportedExtensions()))

    def getDeviceInfo(self, name: Number) -> Any:
        """Nokia's name for `getInfo`."""
        return self.getInfo(name)


class WebCLPlatform(PlatformOf[WebCLDevice]):
    """One OpenCL driver and its devices. From `getPlatforms`."""

    _device_type: ClassVar[type[Device]] = WebCLDevice

    def enableExtension(self, extensionName: str) -> bool:
        """Enables an extension, named in any case, on all the devices. Returns False if any of them lacks it."""
        return super().enableExtension(shapes.proper_case(extensionName, self.getSupportedExtensions()))

    def getDeviceIDs(self, deviceType: Number = cl.DEVICE_TYPE_ALL) -> List[WebCLDevice]:
        """Nokia's name for `getDevices`."""
        return self.getDevices(deviceType)

    def getPlatformInfo(self, name: Number) -> Any:
        """Nokia's name for `getInfo`."""
        return self.getInfo(name)
