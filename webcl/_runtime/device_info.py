"""What WebCL answers about a platform or a device: the driver's answer, cut down to what WebCL has."""

from typing import get_args

from webcl import constants as cl
from webcl._idl import queries, values
from webcl._idl.errors import WebCLException, show
from webcl._idl.values import List
from webcl._runtime.devices import Device, Platform, ask, supported_by_all

QUEUE_PROPERTY_BITS = cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | cl.QUEUE_PROFILING_ENABLE

#: The device queries that a driver can answer, with the type of the answer.
ANSWER_TYPES: dict[int, type] = {
    **dict.fromkeys(get_args(queries.DeviceText), str),
    **dict.fromkeys(get_args(queries.DeviceNumber), int),
    **dict.fromkeys(get_args(queries.DeviceBoolean), bool),
    **dict.fromkeys(get_args(queries.DeviceNumbers), List),
}

#: Bit fields to which later versions of OpenCL added bits that WebCL does not have.
_KNOWN_BITS = {
    cl.DEVICE_SINGLE_FP_CONFIG: cl.FP_SOFT_FLOAT * 2 - 1,
    cl.DEVICE_QUEUE_PROPERTIES: QUEUE_PROPERTY_BITS,
    cl.DEVICE_EXECUTION_CAPABILITIES: cl.EXEC_KERNEL,
}

#: Queries that answer 0 until an extension is enabled.
_EXTENSION_OF = {
    cl.DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: "KHR_fp64",
    cl.DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: "KHR_fp64",
    cl.DEVICE_PREFERRED_VECTOR_WIDTH_HALF: "KHR_fp16",
    cl.DEVICE_NATIVE_VECTOR_WIDTH_HALF: "KHR_fp16",
}

#: The most that a CPU shown as a GPU answers, since programs choose their path by these. It accepts what it did.
_OF_A_GPU = {
    cl.DEVICE_MAX_WORK_GROUP_SIZE: 256,
    cl.DEVICE_MAX_WORK_ITEM_SIZES: 256,
    **{getattr(cl, name): 1 for name in cl.__all__ if "_VECTOR_WIDTH_" in name},
}

#: Queries whose answer is WebCL's own name for the thing, followed by the driver's.
_PREFIXES = {
    cl.DEVICE_PROFILE: "WEBCL_PROFILE",
    cl.DEVICE_VERSION: "WebCL 1.0",
    cl.DEVICE_OPENCL_C_VERSION: "WebCL C 1.0",
}


def about_platform(platform: Platform, name: object) -> str:
    answers = {
        "PLATFORM_PROFILE": f"WEBCL_PROFILE ({ask(platform.handle, cl.PLATFORM_PROFILE)})",
        "PLATFORM_VERSION": f"WebCL 1.0 ({ask(platform.handle, cl.PLATFORM_VERSION)})",
        "PLATFORM_NAME": platform.name,
        "PLATFORM_VENDOR": str(ask(platform.handle, cl.PLATFORM_VENDOR)),
        "PLATFORM_EXTENSIONS": " ".join(supported_by_all(platform.devices)),
    }
    return values.answer("getInfo", name, answers)


def about_device(device: Device, name: object) -> object:
    number = values.as_integer(name)
    if number not in ANSWER_TYPES:
        raise WebCLException("INVALID_VALUE", f"getInfo: name must be a DEVICE_* query, got {show(name)}")
    if number == cl.DEVICE_TYPE:
        return device.type
    if number == cl.DEVICE_EXTENSIONS:
        return " ".join(device.supported)
    if number in _EXTENSION_OF and _EXTENSION_OF[number] not in device.enabled:
        return 0
    answer = ANSWER_TYPES[number](ask(device.facts.handle, number))
    if number in _OF_A_GPU and device.type != device.facts.type:
        most = _OF_A_GPU[number]
        return List(min(each, most) for each in answer) if isinstance(answer, list) else min(answer, most)
    if number in _PREFIXES:
        return f"{_PREFIXES[number]} ({answer})"
    return answer & _KNOWN_BITS[number] if number in _KNOWN_BITS else answer
