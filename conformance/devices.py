"""The devices under test: all that are present, or the one that `WEBCL_DEVICE` picks."""

from functools import cache

import webcl.strict
from webcl.constants import DEVICE_NAME


def new_root(api):
    """Return a `WebCL` object with platforms and devices of its own, and no extension enabled.

    An extension cannot be disabled again, so the suite never touches the module's singleton.
    """
    return type(api.WebCL)()


def devices_of(root):
    """Return the devices of all platforms. They come in the same order from every root."""
    return [device for platform in root.getPlatforms() for device in platform.getDevices()]


@cache
def device_names():
    """Return a name for each device, in that order."""
    return [device.getInfo(DEVICE_NAME) for device in devices_of(new_root(webcl.strict))]
