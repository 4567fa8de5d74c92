"""Intel's CPU runtime, as the `intel` extra installs it: beside Python, where no loader looks."""

import ctypes
import os
import site
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from webcl import constants as cl
from webcl._driver.handles import Device, Platform

#: The stack that it gives its threads on Windows.
WINDOWS_STACK = 8 << 20

_LIBRARY = "Library/bin/intelocl64.dll" if sys.platform == "win32" else "lib/libintelocl.so"
_FILENAMES = "OCL_ICD_FILENAMES"


def is_cpu_runtime(device: Device) -> bool:
    return bool(device.type & cl.DEVICE_TYPE_CPU) and device.platform.name.startswith("Intel")


def _library() -> Path | None:
    """None if it is not installed, or if the user has told the loader which drivers to take."""
    if _FILENAMES in os.environ or "OCL_ICD_VENDORS" in os.environ:
        return None
    places = (Path(prefix, _LIBRARY) for prefix in (sys.prefix, site.getuserbase()))
    return next(filter(os.path.isfile, places), None)


@contextmanager
def registered() -> Iterator[None]:
    """On Linux, has a loader that starts meanwhile find it."""
    library = _library() if sys.platform == "linux" else None
    if library is None:
        yield
        return
    os.environ[_FILENAMES] = str(library)
    try:
        yield
    finally:
        del os.environ[_FILENAMES]


def unregistered() -> list[Platform]:
    """On Windows, its platform, loaded directly. The loader there may heed nothing but the registry."""
    library = _library() if sys.platform == "win32" else None
    if library is None:
        return []
    os.environ["PATH"] += f"{os.pathsep}{library.parent}"  # It loads the libraries beside it by name.
    found = ctypes.c_void_p()
    try:
        ctypes.CDLL(str(library)).clGetPlatformIDs(1, ctypes.byref(found), None)
    except OSError:  # A broken driver must not hide the others.
        return []
    return [Platform.from_int_ptr(found.value)] if found.value else []
