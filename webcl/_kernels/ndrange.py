"""The range of a launch, and its checks against the device and the kernel."""

import math
from typing import TYPE_CHECKING, NamedTuple

from webcl import _driver as driver
from webcl._idl import values
from webcl._idl.errors import WebCLException, show
from webcl._idl.values import UINT_MAX

if TYPE_CHECKING:
    from webcl._kernels.executable import Signature

CALL = "enqueueNDRangeKernel"


class NDRange(NamedTuple):
    offset: tuple[int, ...] | None
    size: tuple[int, ...]
    local: tuple[int, ...] | None


def read_range(work_dim: object, offset: object, size: object, local: object) -> NDRange:
    """The caller's range as integers. An empty `local` is none, as the Khronos suite needs."""
    dimensions = values.as_integer(work_dim)
    if dimensions not in (1, 2, 3):
        raise WebCLException(
            "INVALID_WORK_DIMENSION",
            f"{CALL}: workDim must be 1, 2 or 3, got {show(work_dim)}; the arguments are "
            "(kernel, workDim, globalWorkOffset, globalWorkSize, localWorkSize)",
        )
    sizes = values.unsigneds(CALL, "globalWorkSize", size, dimensions, "INVALID_GLOBAL_WORK_SIZE")
    if min(sizes) < 1 or max(sizes) > UINT_MAX:
        raise WebCLException(
            "INVALID_GLOBAL_WORK_SIZE",
            f"{CALL}: each globalWorkSize must be from 1 to {UINT_MAX}, got {sizes}",
        )
    offsets = locals_ = None
    if offset is not None:
        offsets = values.unsigneds(CALL, "globalWorkOffset", offset, dimensions, "INVALID_GLOBAL_OFFSET")
        if any(start + count > UINT_MAX for start, count in zip(offsets, sizes, strict=True)):
            raise WebCLException(
                "INVALID_GLOBAL_OFFSET", f"{CALL}: offset {offsets} plus size {sizes} is beyond {UINT_MAX}"
            )
    if local is not None and values.as_list(local) != []:
        locals_ = values.unsigneds(CALL, "localWorkSize", local, dimensions, "INVALID_WORK_GROUP_SIZE")
    return NDRange(offsets, sizes, locals_)


def largest_group(signature: "Signature", device: driver.DeviceFacts) -> int:
    """The most work-items in a group whose private memory fits on a CPU driver's stack, with half to spare."""
    if device.stack is None or not signature.private_bytes:
        return device.max_group_size
    return min(device.max_group_size, device.stack // 2 // signature.private_bytes)


def fit_range(ndrange: NDRange, signature: "Signature", device: driver.DeviceFacts) -> NDRange:
    """`ndrange` if the kernel can run over it, with a local size of ours where the driver's could crash."""
    required, local = signature.required_group_size, ndrange.local
    if local is not None:
        _check_group(ndrange.size, local, device)
    if required is not None and (local is None or (*local, 1, 1)[:3] != required):
        raise WebCLException(
            "INVALID_WORK_GROUP_SIZE",
            f"{CALL}: {signature.name!r} has reqd_work_group_size{required}, but localWorkSize is {local}",
        )
    largest = largest_group(signature, device)
    if local is None and largest < device.max_group_size:
        local = choose_group(ndrange.size, largest, device)
    elif local is not None and math.prod(local) > largest:
        raise WebCLException(
            "OUT_OF_RESOURCES",
            f"{CALL}: {signature.name!r} has {signature.private_bytes} bytes of private memory per work-item, so "
            f"at most {largest} of them fit on the device's stack, but localWorkSize is {local}",
        )
    if device.max_groups is not None and math.prod(ndrange.size) > device.max_groups:
        local = local or choose_group(ndrange.size, largest, device)
        if math.prod(ndrange.size) // math.prod(local) > device.max_groups:
            raise WebCLException(
                "OUT_OF_RESOURCES", f"{CALL}: {ndrange.size} is more than {device.max_groups} work-groups"
            )
    return ndrange if local is ndrange.local else ndrange._replace(local=local)


def _check_group(size: tuple[int, ...], local: tuple[int, ...], device: driver.DeviceFacts) -> None:
    if any(count > limit for count, limit in zip(local, device.max_item_sizes, strict=False)):
        raise WebCLException(
            "INVALID_WORK_ITEM_SIZE",
            f"{CALL}: localWorkSize {local} is beyond DEVICE_MAX_WORK_ITEM_SIZES {device.max_item_sizes}",
        )
    if not 0 < math.prod(local) <= device.max_group_size:
        raise WebCLException(
            "INVALID_WORK_GROUP_SIZE",
            f"{CALL}: localWorkSize {local} must make from 1 to DEVICE_MAX_WORK_GROUP_SIZE "
            f"({device.max_group_size}) work-items",
        )
    if any(total % count for total, count in zip(size, local, strict=True)):
        raise WebCLException(
            "INVALID_WORK_GROUP_SIZE",
            f"{CALL}: globalWorkSize {size} must be a multiple of localWorkSize {local}; round it up, or pass None",
        )


def choose_group(size: tuple[int, ...], largest: int, device: driver.DeviceFacts) -> tuple[int, ...]:
    local = []
    for total, limit in zip(size, device.max_item_sizes, strict=False):
        local.append(next(count for count in range(min(total, limit, largest), 0, -1) if total % count == 0))
        largest //= local[-1]
    return tuple(local)
