"""WebCLPlatform and WebCLDevice, with the queries that 1.0 dropped."""

from collections.abc import Iterable
from typing import TypeAlias

from webcl import _driver as driver
from webcl._api import devices as api
from webcl._dialects import constants as older
from webcl._dialects.forms import Call, Form, Forms
from webcl._extensions import system_info
from webcl._idl import values
from webcl._idl.errors import WebCLException
from webcl._runtime.devices import ask

_Platform: TypeAlias = api.WebCLPlatform["WebCLDevice"]
_Device: TypeAlias = api.WebCLDevice["WebCLPlatform"]
_DROPPED = (older.DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, *system_info.PRECISION_QUERIES, *driver.VENDOR_QUERIES)


def proper_case(name: object, supported: Iterable[str]) -> str | None:
    """The supported extension that `name` spells in any case."""
    return next(
        (proper for proper in supported if isinstance(name, str) and proper.lower() == name.lower()), None
    )


def _respelt(call: Call) -> str | None:
    proper = proper_case(call["extensionName"], call.owner.getSupportedExtensions())
    return None if proper is None or proper == call["extensionName"] else proper


def _dropped_query(owner: api.AnyDevice, name: object) -> int:
    device, number = api.device_state(owner), values.as_integer(name) or 0
    if number in system_info.PRECISION_QUERIES:
        return system_info.precision(device, number)
    if number in driver.VENDOR_QUERIES and driver.VENDOR_EXTENSION not in device.facts.extensions:
        raise WebCLException(
            "INVALID_VALUE", f"getInfo: only {driver.VENDOR}'s driver answers {number:#x}, not {device}"
        )
    return int(ask(device.facts.handle, number))


FORMS = Forms(
    Form("get-device-ids", "K", "platform.getDeviceIDs(type)", "platform.getDevices(type)", "AttributeError",
         names=("WebCLPlatform.getDeviceIDs",)),
    Form("named-get-info", "K", "device.getDeviceInfo(name)", "getInfo(name)", "AttributeError",
         "Each interface has such a name.", names=("WebCLPlatform.getPlatformInfo", "WebCLDevice.getDeviceInfo",
         "WebCLContext.getContextInfo", "WebCLCommandQueue.getCommandQueueInfo",
         "WebCLMemoryObject.getMemObjectInfo", "WebCLSampler.getSamplerInfo", "WebCLProgram.getProgramInfo",
         "WebCLKernel.getKernelInfo", "WebCLEvent.getEventInfo")),
    Form("device-queries", "N", "device.getInfo(DEVICE_DOUBLE_FP_CONFIG)",
         "device.getInfo(UNMASKED_DEVICE_DOUBLE_FP_CONFIG)", "INVALID_VALUE",
         "Also the half and alignment queries, and the `_NV` ones on the driver that has them. 1.0 has only some,"
         " in WEBCL_system_info.",
         methods=("getInfo",), rewrite=lambda call: call.redirect(_dropped_query),
         recognise=lambda call: isinstance(call.owner, api.WebCLDevice)
         and values.as_integer(call["name"]) in _DROPPED),
    Form("extension-case", "D", 'enableExtension("KHR_GL_SHARING")', 'enableExtension("KHR_gl_sharing")', "warning",
         "Case is ignored. `webcl.strict` returns False, as the specification says, and warns.",
         methods=("enableExtension",), recognise=_respelt,
         rewrite=lambda call: call.update(extensionName=_respelt(call))),
)  # fmt: skip


class WebCLDevice(_Device):
    """A processor that runs kernels. From `getDevices`."""

    getInfo = FORMS.taken_by(_Device.getInfo)
    enableExtension = FORMS.taken_by(_Device.enableExtension)
    getDeviceInfo = getInfo


class WebCLPlatform(_Platform):
    """One OpenCL driver and its devices. From `getPlatforms`."""

    _device_class = WebCLDevice

    enableExtension = FORMS.taken_by(_Platform.enableExtension)
    getDeviceIDs = _Platform.getDevices
    getPlatformInfo = _Platform.getInfo
