"""The folder in which PoCL compiles, links and keeps kernels. It aborts the process if any of that fails."""

import errno
import mmap
import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from webcl._driver import cache_folder

_VARIABLE = "POCL_CACHE_DIR"
#: More than PoCL writes for all but enormous programs.
_ROOM = 4 << 20
#: Its paths have room for 1024 bytes, of which the rest may be needed for a kernel's name, twice.
_MAX_PATH = 400
#: It sorts entries into folders by the start of their hashes.
SHELF = re.compile("[A-P]{2}")

#: The folder that PoCL was started with.
path = ""


def keeps_kernels() -> bool:
    return os.environ.get("POCL_KERNEL_CACHE", "1").startswith("1")


@contextmanager
def chosen() -> Iterator[None]:
    """Start the drivers within this. If PoCL's usual folder is of no use, a temporary one stands in."""
    global path
    given = os.environ.get(_VARIABLE)
    usual = os.path.join(cache_folder.cache_home(), "pocl", "kcache" if keeps_kernels() else "uncached")
    path = os.path.abspath(given or usual)
    if os.name == "posix":
        if _why_unusable(path) or _has_bad_shelf(path):
            with suppress(OSError):
                if not _why_unusable(spare := cache_folder.temporary()):
                    path = spare
        os.environ[_VARIABLE] = path
    try:
        yield
    finally:  # PoCL reads it once, and a child process must not be sent to our temporary folder.
        if given is None:
            os.environ.pop(_VARIABLE, None)
        else:
            os.environ[_VARIABLE] = given


def problem() -> str | None:
    """Why PoCL could not use its folder now, with the remedy. It is made again if it has been deleted."""
    with suppress(OSError):
        os.makedirs(path, exist_ok=True)
    if not (reason := _why_unusable(path)):
        return None
    return (
        f"the driver compiles kernels in {path}, which cannot be used ({reason}); make room there, or set "
        f"{_VARIABLE} to a folder with {_ROOM >> 20} MiB free from which programs may be run"
    )


def _why_unusable(folder: str) -> str | None:
    """Tries what PoCL will do there, or in the nearest folder above if it has yet to be made."""
    if sys.platform == "win32":
        return None
    if len(os.fsencode(folder)) > _MAX_PATH:
        return os.strerror(errno.ENAMETOOLONG)
    while not os.path.lexists(folder):
        folder = os.path.dirname(folder)
    trial = os.path.join(folder, f"webcl-trial-{os.getpid()}-{threading.get_ident()}")
    try:
        with open(trial, "w+b", buffering=0) as file:
            os.unlink(trial)
            file.truncate(_ROOM)  # This meets `ulimit -f`, and a write meets a quota.
            file.write(b"\0")
            disk = os.fstatvfs(file.fileno())
            if disk.f_blocks and disk.f_bavail * disk.f_frsize < _ROOM:
                return os.strerror(errno.ENOSPC)
            try:
                mmap.mmap(file.fileno(), 1, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_EXEC).close()
            except PermissionError:
                return "it is mounted noexec"
    except OSError as error:
        return error.strerror
    return None


def _has_bad_shelf(folder: str) -> bool:
    """As after a run with sudo."""
    try:
        shelves = [each for each in os.scandir(folder) if SHELF.fullmatch(each.name)]
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return not all(each.is_dir() and os.access(each, os.R_OK | os.W_OK | os.X_OK) for each in shelves)
