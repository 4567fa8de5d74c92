"""Platforms and devices: which are shown, choosing among them, and the extensions enabled on each."""

import itertools
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from webcl import _driver as driver
from webcl import constants as cl
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._idl.values import List
from webcl._runtime import background, process

NATIVE = "WEBCL_native"
#: The extensions that add to the kernel language, with their names in OpenCL. The driver must have them.
LANGUAGE_EXTENSIONS = {"KHR_fp16": "cl_khr_fp16", "KHR_fp64": "cl_khr_fp64"}
#: The extensions that are this library's own work, and so suit every device.
_HOST_EXTENSIONS = (
    "KHR_gl_sharing",
    "WEBCL_html_image",
    "WEBCL_html_video",
    NATIVE,
    "WEBCL_system_info",
    "WEBCL_validation_info",
)
#: The kinds of device that can be asked for without naming a platform.
DEVICE_TYPES = ("DEVICE_TYPE_DEFAULT", "DEVICE_TYPE_CPU", "DEVICE_TYPE_GPU", "DEVICE_TYPE_ACCELERATOR")


class Device:
    def __init__(self, facts: driver.DeviceFacts) -> None:
        self.facts = facts
        disguised = facts.type & cl.DEVICE_TYPE_CPU and os.environ.get("WEBCL_CPU_AS_GPU") == "1"
        #: What DEVICE_TYPE answers.
        self.type = cl.DEVICE_TYPE_GPU if disguised else facts.type
        offered = [name for name, needed in LANGUAGE_EXTENSIONS.items() if needed in facts.extensions]
        self.supported = [*offered, *_HOST_EXTENSIONS]
        self.enabled: set[str] = set()

    def withhold(self, extensions: frozenset[str]) -> None:
        """Reports these as unsupported, for a caller that must not have them."""
        self.supported = [name for name in self.supported if name not in extensions]

    def __repr__(self) -> str:
        return f"<WebCLDevice {self.facts.name}>"


class Platform(NamedTuple):
    handle: driver.Platform
    name: str
    devices: list[Device]

    def __repr__(self) -> str:
        return f"<WebCLPlatform {self.name}>"


def ask(handle: driver.Platform | driver.Device, name: int) -> Any:
    """The driver's own answer to a query."""
    process.refuse_if_forked("getInfo")
    with translated("getInfo"):
        return driver.query(handle, name)


def find_platforms() -> list[Platform]:
    """New platforms and devices, with no extension enabled."""
    return [
        Platform(handle, ask(handle, cl.PLATFORM_NAME), [Device(facts) for facts in group])
        for handle, group in itertools.groupby(_shown_devices(), key=lambda facts: facts.platform)
    ]


def _shown_devices() -> list[driver.DeviceFacts]:
    """Every device, or the one that WEBCL_DEVICE picks by its index or by part of its name."""
    process.watch()
    with translated("getPlatforms"):
        devices = background.run_to_the_end(driver.discover)
    wanted = os.environ.get("WEBCL_DEVICE", "").strip()
    if not wanted or not devices:
        return devices
    labels = [f"{facts.name} ({ask(facts.platform, cl.PLATFORM_NAME)})" for facts in devices]
    matches = [facts for facts in devices if wanted == str(facts.number)]
    if not wanted.isdecimal() or len(wanted) > 2:  # "4090" is part of a name, but "1" never is.
        matches += [
            facts for facts, label in zip(devices, labels, strict=True) if wanted.lower() in label.lower()
        ]
    if not matches:
        choices = "; ".join(f"{index}: {label}" for index, label in enumerate(labels))
        raise WebCLException(
            "DEVICE_NOT_FOUND",
            f"WEBCL_DEVICE is {show(wanted)}, which is no index or part of a name in: {choices}",
        )
    return matches[:1]


def of_type(call: str, devices: list[Device], device_type: object, names: Sequence[str]) -> list[Device]:
    """Those of `devices` that are of a type, which must be among `names`. A CPU shown as a GPU counts as both."""
    kind = values.enum(call, "deviceType", device_type, names, "INVALID_DEVICE_TYPE")
    if kind == cl.DEVICE_TYPE_DEFAULT:
        found = devices[:1]
    else:
        found = [device for device in devices if (device.type | device.facts.type) & kind]
    if found:
        return found
    if not devices:
        raise WebCLException("DEVICE_NOT_FOUND", f"{call}: {driver.why_no_device()}")
    remedy = "set WEBCL_CPU_AS_GPU=1 to present a CPU as a GPU, or " if kind == cl.DEVICE_TYPE_GPU else ""
    raise WebCLException(
        "DEVICE_NOT_FOUND",
        f"{call}: there is no {values.name_of(kind, names)} among {devices}; {remedy}ask for DEVICE_TYPE_DEFAULT",
    )


def one_of(call: str, device: object, devices: list[Device], owner: str) -> Device:
    """`device`, if it is among the `devices` of `owner`."""
    if not isinstance(device, Device) or device not in devices:
        raise WebCLException(
            "INVALID_DEVICE", f"{call}: {show(device)} is not a device of this {owner}: {devices}"
        )
    return device


def supported_by_all(devices: list[Device]) -> List[str]:
    """The extensions that every one of `devices` supports."""
    first = devices[0].supported if devices else []
    return List(name for name in first if all(name in device.supported for device in devices))


def enable_on_all(devices: list[Device], name: object) -> bool:
    """Enables an extension on all of `devices` or, if one of them lacks it, on none."""
    if not isinstance(name, str) or name not in supported_by_all(devices):
        return False
    for device in devices:
        device.enabled.add(name)
    return True


def require_enabled(call: str, devices: list[Device], extension: str) -> None:
    if not any(extension in device.enabled for device in devices):
        raise WebCLException(
            "WEBCL_EXTENSION_NOT_ENABLED", f'{call}: call enableExtension("{extension}") first'
        )
