"""What PoCL needs before it can run a kernel, above all the 3.0 wheel that is our built-in device."""

import ctypes
import glob
import os
import shutil
from collections.abc import Sequence
from functools import cache

from webcl import constants as cl
from webcl._driver.handles import Device, Platform

PLATFORM_NAME = "Portable Computing Language"

# Byte offsets of two `char *` members in that build's `struct _cl_device_id`.
_TARGET_TRIPLE = 632
_LLVM_CPU = 640

# PoCL picks its library of built-in functions by these features. Vectors are passed differently under
# each, so kernels have to be compiled for the same processor as that library was.
_CPU_BY_FEATURE = {"avx512f": b"skylake-avx512", "avx2": b"haswell", "avx": b"sandybridge"}

# The wheel links each kernel against these, and looks where a distribution's GCC puts them.
_LINK_INPUTS = {
    "libgcc.a": ("/usr/lib*/gcc*/*/*", "/opt/rh/*/root/usr/lib/gcc/*/*"),
    "libc.so": ("/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"),
}


def is_wheel(platform: Platform) -> bool:
    """Whether this is the build in pocl-binary-distribution 3.0."""
    return "PoCL 3.0-rc2  Linux, Release, RELOC, LLVM 14.0.6, SLEEF, DISTRO" in platform.version


def is_pocl7(device: Device) -> bool:
    """Whether this is a processor under PoCL 7, whose kernel compiler has faults of its own."""
    is_cpu = bool(device.type & cl.DEVICE_TYPE_CPU)
    return is_cpu and device.platform.name == PLATFORM_NAME and device.driver_version.startswith("7.")


def keep_barriers_out_of_loops() -> None:
    """PoCL 7 adds barriers to the loops of a kernel that has none, and aborts on many that are in a branch.

    It reads this setting at each kernel's first launch. Earlier versions have the same value by default.
    """
    os.environ.setdefault("POCL_FORCE_PARALLEL_OUTER_LOOP", "0")


def loop_over_small_groups() -> None:
    """Before version 7, PoCL copies the code for each work-item of a group of one or two, and can crash doing so.

    It reads this setting at each kernel's first launch, and then treats these groups like any other.
    """
    os.environ.setdefault("POCL_FULL_REPLICATION_THRESHOLD", "0")


def name_unknown_cpu(device: Device) -> None:
    """Has the wheel compile for an older processor, if its LLVM is too old to know this one.

    LLVM calls a Zen 5 "generic", a name that its own compiler refuses, and every build fails. It takes a Zen 4 for
    a Zen 3, which lacks AVX-512, and a kernel that passes a `float16` to a built-in function crashes.
    PoCL has no setting for this before 5.0, so we correct the name in its device record.
    """
    triple = ctypes.c_char_p.from_address(device.int_ptr + _TARGET_TRIPLE).value or b""
    name = ctypes.c_char_p.from_address(device.int_ptr + _LLVM_CPU).value
    if not triple.startswith(b"x86_64-"):
        return
    with open("/proc/cpuinfo") as cpuinfo:
        # The first processor's will do, and reading them all would slow every start on a large machine.
        features = next((line for line in cpuinfo if line.startswith("flags")), "").split()
    if name != b"generic" and "avx512f" not in features:
        return
    known = next((cpu for feature, cpu in _CPU_BY_FEATURE.items() if feature in features), b"x86-64")
    strdup = ctypes.CDLL(None).strdup
    strdup.restype = ctypes.c_void_p
    ctypes.c_void_p.from_address(device.int_ptr + _LLVM_CPU).value = strdup(known)


def extra_build_options(device: Device, options: Sequence[str]) -> list[str]:
    """PoCL 7 declares no image functions for OpenCL C 1.x, unless it is given a feature macro of 3.0's."""
    newer = device.platform.name == PLATFORM_NAME and not device.driver_version.startswith(("1.", "3."))
    affected = newer and device.image_support and any("-cl-std=CL1." in option for option in options)
    return ["-D__opencl_c_images=1"] if affected else []


def missing_link_tools(platform: Platform) -> list[str]:
    """What PoCL lacks here to link a kernel. It finds that out at the first launch, and aborts."""
    # Some builds look nowhere if the variable is unset.
    return _missing_link_tools(is_wheel(platform), os.environ.setdefault("PATH", os.defpath))


@cache
def _missing_link_tools(wheel: bool, path: str) -> list[str]:
    missing = [] if shutil.which("ld", path=path) else ["ld on PATH"]
    if wheel:
        extra = os.environ.get("LIBRARY_PATH", "").split(os.pathsep)
        for name, folders in _LINK_INPUTS.items():
            if not any(glob.glob(f"{folder}/{name}") for folder in (*folders, *extra)):
                missing.append(name)
    return missing
