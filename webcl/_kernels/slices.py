"""Huge ranges. A stopped kernel skips its remaining groups, but a driver must still start each one.

So a range that would take too long even to skip goes to the driver a slice at a time.
"""

import math
from collections.abc import Iterator

from webcl import _driver as driver
from webcl._kernels.ndrange import NDRange, choose_group

#: The most work-groups and work-items in a slice, which a device skips in some milliseconds.
_CPU_LIMITS, _GPU_LIMITS = (1 << 20, 1 << 25), (1 << 23, 1 << 30)
#: The largest group that is chosen for a sliced range.
GROUP = 256


def _limits(device: driver.DeviceFacts) -> tuple[int, int]:
    return _GPU_LIMITS if device.stack is None else _CPU_LIMITS


def is_huge(ndrange: NDRange, device: driver.DeviceFacts) -> bool:
    most_groups, most_items = _limits(device)
    items = math.prod(ndrange.size)
    if items <= 2 * most_groups:
        return False
    local = ndrange.local or choose_group(ndrange.size, GROUP, device)
    return items > 2 * most_items or items // math.prod(local) > 2 * most_groups


def cut(ndrange: NDRange, local: tuple[int, ...], device: driver.DeviceFacts) -> Iterator[NDRange]:
    """Boxes of whole groups that together cover a range. There may be billions."""
    most_groups, most_items = _limits(device)
    room, sides = max(1, min(most_groups, most_items // math.prod(local))), []
    for size, group in zip(ndrange.size, local, strict=True):
        groups = min(size // group, room)
        sides.append(groups * group)
        room //= groups
    counts = [-(-size // side) for size, side in zip(ndrange.size, sides, strict=True)]
    for number in range(math.prod(counts)):
        offset, sizes, rest = [], [], number
        for axis, (count, side) in enumerate(zip(counts, sides, strict=True)):
            rest, place = divmod(rest, count)
            offset.append((ndrange.offset[axis] if ndrange.offset else 0) + place * side)
            sizes.append(min(side, ndrange.size[axis] - place * side))
        yield NDRange(tuple(offset), tuple(sizes), local)
