"""WebCLPlatform and WebCLDevice."""

from collections.abc import Callable
from typing import Any, Generic, TypeAlias, overload

from webcl import _driver as driver
from webcl import constants as cl
from webcl._api.resource import DeviceT, PlatformT
from webcl._extensions import system_info
from webcl._extensions.native import queries as native
from webcl._idl import queries, values
from webcl._idl.coercion import undefined
from webcl._idl.errors import WebCLException, show
from webcl._idl.values import List, Number
from webcl._runtime import devices
from webcl._runtime.devices import DEVICE_TYPES, NATIVE, Device, Platform


class WebCLPlatform(Generic[DeviceT]):
    """One OpenCL driver and its devices. From `getPlatforms`."""

    _device_class: Callable[..., DeviceT]

    def __init__(self, state: Platform) -> None:
        self._state = state
        self._devices = {device: self._device_class(device, self) for device in state.devices}

    def getInfo(self, name: Number) -> str:
        """The PLATFORM_* property `name`. With WEBCL_system_info on all its devices, as the driver gives it."""
        return system_info.about_platform(self._state, name)

    def getDevices(self, deviceType: Number = cl.DEVICE_TYPE_ALL) -> List[DeviceT]:
        """This platform's devices of a type, best first. Raises DEVICE_NOT_FOUND if there are none."""
        wanted = cl.DEVICE_TYPE_ALL if deviceType is undefined else deviceType
        found = devices.of_type("getDevices", self._state.devices, wanted, (*DEVICE_TYPES, "DEVICE_TYPE_ALL"))
        return List(self._devices[device] for device in found)

    def getSupportedExtensions(self) -> List[str]:
        """The extensions that all of this platform's devices support."""
        return devices.supported_by_all(self._state.devices)

    def enableExtension(self, extensionName: str) -> bool:
        """Enables an extension on all of this platform's devices. Returns False if any of them lacks it."""
        return devices.enable_on_all(self._state.devices, extensionName)

    def getNativeInfo(self, name: Number) -> Any:
        """WEBCL_native: the driver's own answer to clGetPlatformInfo."""
        return native.raw_answer("getNativeInfo", self._state.devices, self._state.handle, name)

    def getNativeObject(self) -> driver.Platform:
        """WEBCL_native: the `pyopencl.Platform`."""
        devices.require_enabled("getNativeObject", self._state.devices, NATIVE)
        return self._state.handle

    def __repr__(self) -> str:
        return repr(self._state)


class WebCLDevice(Generic[PlatformT]):
    """A processor that runs kernels. From `getDevices`."""

    def __init__(self, state: Device, platform: PlatformT) -> None:
        self._state = state
        self._platform = platform

    @overload
    def getInfo(self, name: queries.DeviceText) -> str: ...
    @overload
    def getInfo(self, name: queries.DeviceNumber) -> int: ...
    @overload
    def getInfo(self, name: queries.DeviceBoolean) -> bool: ...
    @overload
    def getInfo(self, name: queries.DeviceNumbers) -> List[int]: ...
    @overload
    def getInfo(self, name: queries.DevicePlatform) -> PlatformT: ...
    @overload
    def getInfo(self, name: Number) -> Any: ...
    def getInfo(self, name: Number) -> object:
        """The DEVICE_* property `name`, or DRIVER_VERSION. With WEBCL_system_info, as the driver gives it."""
        if values.as_integer(name) == cl.DEVICE_PLATFORM:
            return self._platform
        return system_info.about_device(self._state, name)

    def getSupportedExtensions(self) -> List[str]:
        """The names that `enableExtension` accepts for this device."""
        return List(self._state.supported)

    def enableExtension(self, extensionName: str) -> bool:
        """Enables an extension on this device. Returns False if it is not supported."""
        return devices.enable_on_all([self._state], extensionName)

    def getNativeInfo(self, name: Number) -> Any:
        """WEBCL_native: the driver's own answer to clGetDeviceInfo, for the queries of any OpenCL version."""
        return native.raw_answer("getNativeInfo", [self._state], self._state.facts.handle, name)

    def getNativeObject(self) -> driver.Device:
        """WEBCL_native: the `pyopencl.Device`."""
        devices.require_enabled("getNativeObject", [self._state], NATIVE)
        return self._state.facts.handle

    def __repr__(self) -> str:
        return repr(self._state)


AnyPlatform: TypeAlias = WebCLPlatform[object]
AnyDevice: TypeAlias = WebCLDevice[object]


@overload
def device_state(value: AnyDevice) -> Device: ...
@overload
def device_state(value: object) -> object: ...
def device_state(value: object) -> object:
    """The state of a device. Anything else stays as it is, for a check to refuse."""
    return value._state if isinstance(value, WebCLDevice) else value  # noqa: SLF001


def listed_devices(call: str, value: object) -> dict[Device, AnyDevice]:
    """The distinct devices of a sequence that must hold at least one, and nothing else."""
    listed = values.as_list(value)
    if listed == []:
        raise WebCLException("INVALID_VALUE", f"{call}: devices is empty; list at least one WebCLDevice")
    found = [device for device in listed or () if isinstance(device, WebCLDevice)]
    if listed is None or len(found) < len(listed):
        raise WebCLException("INVALID_DEVICE", f"{call}: expected WebCLDevice objects, got {show(value)}")
    return {device_state(device): device for device in found}
