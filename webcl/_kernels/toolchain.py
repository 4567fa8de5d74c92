"""Refusing a build or a launch for which the driver's compiler or linker would abort the process."""

from webcl import _driver as driver
from webcl._idl.errors import WebCLException, translated
from webcl._kernels.executable import Variant
from webcl._kernels.ndrange import CALL, NDRange
from webcl._runtime.devices import Device

#: PoCL links a kernel again for a range that is at least this wide.
_WIDE = 65535
_MAX_SHAPES = 4096


def require_compiler(call: str, device: driver.DeviceFacts) -> None:
    if device.links_kernels and (obstacle := driver.obstacle_to_compiling()):
        raise WebCLException("OUT_OF_RESOURCES", f"{call}: {obstacle}")


def require_linker(call: str, device: Device) -> None:
    if not device.facts.links_kernels:
        return
    with translated(call):
        obstacle = driver.obstacle_to_linking()
    if obstacle:
        raise WebCLException("OUT_OF_RESOURCES", f"{call}: {obstacle}")
    if missing := driver.missing_link_tools(device.facts.platform):
        raise WebCLException(
            "COMPILER_NOT_AVAILABLE",
            f"{call}: the driver links each kernel with the system's tools, and this machine lacks "
            f"{', '.join(missing)}; run `sudo apt-get install gcc libc6-dev`, or install your system's C compiler",
        )


def require_linker_if_new(device: Device, variant: Variant, name: str, ndrange: NDRange) -> None:
    """The checks cost as much as many launches, so only one that the driver may link for has them."""
    offset, size, local = ndrange
    shape = (name, local or size, not local, any(offset or ()), max(size) >= _WIDE)
    if shape not in variant.launched_shapes:
        require_linker(CALL, device)
        if len(variant.launched_shapes) >= _MAX_SHAPES:
            variant.launched_shapes.clear()
        variant.launched_shapes.add(shape)
