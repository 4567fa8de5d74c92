"""Intel's CPU runtime, as the `intel` extra installs it: beside Python, where no loader looks."""

import os
import site
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from webcl._driver.handles import Platform

_LIBRARY = "Library/bin/intelocl64.dll" if sys.platform == "win32" else "lib/libintelocl.so"
_FILENAMES = "OCL_ICD_FILENAMES"


def is_intels(platform: Platform) -> bool:
    return platform.name.startswith("Intel")


@contextmanager
def registered() -> Iterator[None]:
    """Has a loader that starts meanwhile find it, unless the user has told the loader which drivers to take."""
    places = (Path(prefix, _LIBRARY) for prefix in (sys.prefix, site.getuserbase()))
    library = next(filter(os.path.isfile, places), None)
    if library is None or _FILENAMES in os.environ or "OCL_ICD_VENDORS" in os.environ:
        yield
        return
    if sys.platform == "win32":  # It loads the libraries beside it by name, and some of them late.
        os.environ["PATH"] += f"{os.pathsep}{library.parent}"
    os.environ[_FILENAMES] = str(library)
    try:
        yield
    finally:
        del os.environ[_FILENAMES]
