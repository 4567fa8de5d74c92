"""Leaves the PoCL wheel out of the dependencies when the package is built on musl, as on Alpine Linux.

That wheel is for glibc alone, and no environment marker tells the two apart.
"""

import sysconfig
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class MuslHook(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        if "musl" in (sysconfig.get_config_var("HOST_GNU_TYPE") or ""):
            metadata["dependencies"] = [
                each for each in metadata["dependencies"] if not each.startswith("pocl-")
            ]
