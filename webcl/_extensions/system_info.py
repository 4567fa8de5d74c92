"""WEBCL_system_info: queries give the driver's own answers, where WebCL would put its own in their place.

The UNMASKED_* constants have the values of the plain ones, so enabling the extension changes both.
"""

from webcl import constants as cl
from webcl._idl import values
from webcl._runtime import device_info
from webcl._runtime.devices import LANGUAGE_EXTENSIONS, Device, Platform, ask

NAME = "WEBCL_system_info"

_PLATFORM_QUERIES = (cl.PLATFORM_PROFILE, cl.PLATFORM_VERSION, cl.PLATFORM_EXTENSIONS)
#: Queries that the core does not have, with the extension without which a driver may refuse them.
PRECISION_QUERIES = {
    cl.UNMASKED_DEVICE_DOUBLE_FP_CONFIG: "KHR_fp64",
    cl.UNMASKED_DEVICE_HALF_FP_CONFIG: "KHR_fp16",
}


def about_platform(platform: Platform, name: object) -> str:
    """The driver's answer if the extension is enabled on all of the platform's devices, or else WebCL's."""
    number = values.as_integer(name)
    if number in _PLATFORM_QUERIES and all(NAME in device.enabled for device in platform.devices):
        return str(ask(platform.handle, number))
    return device_info.about_platform(platform, name)


def about_device(device: Device, name: object) -> object:
    """The driver's answer if the extension is enabled, or else WebCL's."""
    number = values.as_integer(name)
    if NAME in device.enabled and number in device_info.ANSWER_TYPES:
        return device_info.ANSWER_TYPES[number](ask(device.facts.handle, number))
    if NAME in device.enabled and number in PRECISION_QUERIES:
        return precision(device, number)
    return device_info.about_device(device, name)


def precision(device: Device, query: int) -> int:
    """The capabilities of a floating-point type, which has none unless the driver has its extension."""
    offered = LANGUAGE_EXTENSIONS[PRECISION_QUERIES[query]] in device.facts.extensions
    return int(ask(device.facts.handle, query)) if offered else 0
