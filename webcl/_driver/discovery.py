"""Finding the platforms and devices, once per process."""

import sys
import threading
from collections.abc import Callable
from functools import cache, partial
from platform import machine
from typing import Any, NamedTuple

from webcl import constants as cl
from webcl._driver import cache_folder, intel, obstacles, pocl, pocl_folder
from webcl._driver.handles import Device, Error, Platform, raw
from webcl._driver.signals import signal_handlers_kept, signals_blocked
from webcl._faults import CompilerFaults

INSTALL_ADVICE = (
    "Install your GPU vendor's OpenCL driver, or PoCL to run on the CPU: "
    "`sudo apt-get install pocl-opencl-icd` (Debian, Ubuntu), `sudo dnf install pocl` (Fedora), "
    "`sudo pacman -S pocl` (Arch) or `conda install -c conda-forge pocl` (Linux, macOS). "
    'On Windows or Linux with an x86-64 processor, `pip install "webcl[intel]"` brings Intel\'s CPU driver.'
)

#: The device queries that only one vendor's driver answers, that driver's extension for them, and its name.
VENDOR_QUERIES = range(0x4000, 0x4007)
VENDOR_EXTENSION, VENDOR = "cl_nv_device_attribute_query", "NVIDIA"

#: The first compute capability at which the work-items of a warp can wait apart.
_VOLTA = 7

_lock = threading.Lock()


class DeviceFacts(NamedTuple):
    """A device, with the properties that calls are checked against."""

    handle: Device
    platform: Platform
    name: str
    type: int
    available: bool
    #: What our kernels need and the device does not have, if anything.
    lacks: str | None
    extensions: frozenset[str]
    #: Whether the device has memory of its own, across a bus.
    discrete: bool
    queue_properties: int
    max_allocation: int
    #: Of a sub-buffer's origin, in bytes.
    alignment: int
    max_image_size: tuple[int, int]
    max_group_size: int
    max_item_sizes: tuple[int, ...]
    local_memory: int
    #: The bytes that a kernel's arguments may take together. PoCL states a limit, but has none.
    max_argument_bytes: int | None
    #: Bytes of stack that one work-group's private memory must fit in, if the device runs it on a thread.
    stack: int | None
    #: The most work-groups in a launch. PoCL counts them in 32 bits.
    max_groups: int | None
    #: PoCL links each kernel with the system's tools at its first launch, and aborts if they are missing.
    links_kernels: bool
    #: PoCL compiles a kernel again for each size of work-group, and picks one to suit each size of range.
    compiles_each_group_size: bool
    #: PoCL runs kernels on the host's memory as it lies, with instructions that fault if it is misaligned.
    needs_aligned_host_memory: bool
    #: NVIDIA's driver segfaults if overlapping sub-buffers are freed in any other order.
    frees_sub_buffers_newest_first: bool
    #: PoCL segfaults on a sub-buffer in a rectangle transfer, or in a copy to or from an image.
    moves_sub_buffers_through_parent: bool
    #: Mesa's rusticl gets the place in the buffer wrong, in a copy to or from an image, unless it is the very start.
    misplaces_pixels_in_buffers: bool
    #: PoCL 3.1 to 7.1 take an image or sampler for a buffer if a typedef hides its type's name.
    misreads_typedefs: bool
    #: Intel's CPU driver leaves one core idle until a thread waits inside it, and then has that thread share the work.
    works_in_waiters: bool
    #: PoCL computes `sin` and the like in full, by a call, whatever the options.
    has_slow_math: bool
    compiler_faults: CompilerFaults
    #: Its place among all devices, by which WEBCL_DEVICE can name it.
    number: int = 0


def query(handle: Platform | Device, name: int) -> Any:
    """clGetPlatformInfo or clGetDeviceInfo."""
    get_info: Callable[..., object] = handle.get_info
    value = get_info(name)
    return value.strip() if isinstance(value, str) else value


def discover() -> list[DeviceFacts]:
    """Every device, grouped by platform, best first. Raises `Error` if a driver fails a query."""
    with _lock:
        return _discover()


@cache
def _discover() -> list[DeviceFacts]:
    cache_folder.ensure_writable()
    obstacles.require_headroom()
    with pocl_folder.chosen(), signal_handlers_kept(), signals_blocked(), intel.registered():
        platforms = [_devices_of(platform) for platform in _platforms()]
        if not any(intel.is_cpu_runtime(each.handle) for devices in platforms for each in devices):
            platforms += map(_devices_of, intel.unregistered())
    distinct = {tuple(map(_identity, devices)): devices for devices in platforms if devices}
    ranked = sorted(distinct.values(), key=lambda devices: _rank(devices[0]))
    in_order = (device for devices in ranked for device in devices)
    return [device._replace(number=number) for number, device in enumerate(in_order)]


def advice_on_speed() -> str:
    """What to install, if the best device is PoCL's and the machine could run Intel's driver."""
    runs_intels = sys.platform != "darwin" and machine() in ("x86_64", "AMD64")
    if runs_intels and any(device.links_kernels for device in discover()[:1]):
        return 'Intel\'s CPU driver runs most kernels several times as fast: pip install "webcl[intel]"'
    return ""


def _identity(device: DeviceFacts) -> object:
    """What stays the same if a driver is registered twice. Two like GPUs may each have a platform of their own."""
    if not device.type & cl.DEVICE_TYPE_CPU:
        return device.handle.int_ptr
    return device.platform.name, device.platform.version, device.name, device.handle.driver_version


def why_no_device() -> str:
    """The cause and the remedy, if `discover` finds nothing."""
    has_pocl = any(platform.name == pocl.PLATFORM_NAME for platform in _platforms())
    problem = pocl_folder.problem() if has_pocl else None
    return problem or f"there is no OpenCL device. {INSTALL_ADVICE}"


def _platforms() -> list[Platform]:
    try:
        return list(raw.get_platforms())
    except Error:  # How the loader says that no driver is installed.
        return []


def _devices_of(platform: Platform) -> list[DeviceFacts]:
    try:
        devices = platform.get_devices()
    except Error:  # A driver without its hardware must not hide the others.
        return []
    for device in devices:
        if pocl.is_wheel(platform):
            pocl.name_unknown_cpu(device)
        if pocl.is_pocl7(device):
            pocl.keep_barriers_out_of_loops()
        elif platform.name == pocl.PLATFORM_NAME:
            pocl.loop_over_small_groups()
    return sorted((_facts(platform, device) for device in devices), key=_rank)


def _facts(platform: Platform, device: Device) -> DeviceFacts:
    ask = partial(query, device)
    kind = ask(cl.DEVICE_TYPE) & ~cl.DEVICE_TYPE_DEFAULT
    is_cpu = bool(kind & cl.DEVICE_TYPE_CPU)
    is_pocl_cpu = is_cpu and platform.name == pocl.PLATFORM_NAME
    is_intel_cpu = intel.is_cpu_runtime(device)
    is_nvidia = platform.name.startswith("NVIDIA")
    return DeviceFacts(
        handle=device,
        platform=platform,
        name=ask(cl.DEVICE_NAME),
        type=kind,
        available=bool(ask(cl.DEVICE_AVAILABLE) and ask(cl.DEVICE_COMPILER_AVAILABLE)),
        lacks=_lacks(ask(cl.DEVICE_OPENCL_C_VERSION), ask(cl.DEVICE_PROFILE), ask(cl.DEVICE_EXTENSIONS)),
        extensions=frozenset(ask(cl.DEVICE_EXTENSIONS).split()),
        discrete=not is_cpu and not ask(cl.DEVICE_HOST_UNIFIED_MEMORY),
        queue_properties=ask(cl.DEVICE_QUEUE_PROPERTIES),
        max_allocation=ask(cl.DEVICE_MAX_MEM_ALLOC_SIZE),
        alignment=max(1, ask(cl.DEVICE_MEM_BASE_ADDR_ALIGN) // 8),
        max_image_size=(ask(cl.DEVICE_IMAGE2D_MAX_WIDTH), ask(cl.DEVICE_IMAGE2D_MAX_HEIGHT)),
        max_group_size=ask(cl.DEVICE_MAX_WORK_GROUP_SIZE),
        max_item_sizes=tuple(ask(cl.DEVICE_MAX_WORK_ITEM_SIZES)),
        local_memory=ask(cl.DEVICE_LOCAL_MEM_SIZE),
        max_argument_bytes=None if is_pocl_cpu else ask(cl.DEVICE_MAX_PARAMETER_SIZE),
        stack=_thread_stack_size(device) if is_cpu else None,
        max_groups=2**32 - 1 if is_pocl_cpu else None,
        links_kernels=is_pocl_cpu,
        compiles_each_group_size=is_pocl_cpu,
        needs_aligned_host_memory=is_pocl_cpu,
        frees_sub_buffers_newest_first=is_nvidia,
        moves_sub_buffers_through_parent=platform.name == pocl.PLATFORM_NAME,
        misplaces_pixels_in_buffers=platform.name == "rusticl",
        misreads_typedefs=platform.name == pocl.PLATFORM_NAME and not pocl.is_wheel(platform),
        works_in_waiters=is_intel_cpu,
        has_slow_math=is_pocl_cpu,
        compiler_faults=CompilerFaults(
            needs_constant_dimensions=pocl.is_pocl7(device) or is_intel_cpu,
            adds_loop_barriers=pocl.is_pocl7(device),
            copies_barrier_tails=is_pocl_cpu and not pocl.is_pocl7(device),
            needs_constant_samplers=is_pocl_cpu,
            needs_inlining=is_intel_cpu,
            confuses_merged_pointers=is_intel_cpu,
            needs_hidden_exits=is_intel_cpu,
            sign_extends_ids=is_nvidia,
            aligns_barriers=is_nvidia and device.compute_capability_major_nv >= _VOLTA,
        ),
    )


def _lacks(language: str, profile: str, extensions: str) -> str | None:
    if language.startswith(("OpenCL C 1.0", "OpenCL C 1.1")):
        return f"OpenCL C 1.2 (it has {language})"
    return "64-bit integers" if profile == "EMBEDDED_PROFILE" and "cles_khr_int64" not in extensions else None


def _rank(device: DeviceFacts) -> tuple[bool, ...]:
    """Sorts usable devices first, then GPUs, then those with their own memory, and PoCL last."""
    return (
        not (device.available and not device.lacks and all(device.max_image_size)),
        not device.type & cl.DEVICE_TYPE_GPU,
        not device.discrete,
        device.platform.name == pocl.PLATFORM_NAME,
    )


def _thread_stack_size(device: Device) -> int:
    """The stack that the system gives a driver's worker threads."""
    if sys.platform != "linux":
        return intel.WINDOWS_STACK if intel.is_cpu_runtime(device) else 512 << 10
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_STACK)
    return 2 << 20 if limit == resource.RLIM_INFINITY else min(limit, 8 << 20)
