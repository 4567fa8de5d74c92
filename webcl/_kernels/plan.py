"""What a kernel object remembers of its last launch, so that the next need not be checked and proved again."""

import threading

import numpy as np

from webcl import _driver as driver
from webcl._kernels.executable import Variant
from webcl._kernels.ndrange import NDRange
from webcl._runtime.devices import Device
from webcl._runtime.lanes import Lane

#: The types for which equal values make equal ranges. `==` alone would also take an array, or 16 + 0j, for 16.
_NUMBERS = frozenset([int, float, np.int32, np.uint32, np.int64, np.uint64])
_UNEQUAL = object()


class Plan:
    """Three facts about a kernel, each of which holds only while the one before it does.

    1. `ndrange` is the checked form, for `device`, of the range that the caller gave as `work_dim`, `offset`,
       `size` and `local`.
    2. `variant`, unless None, suits that range and the facts of the arguments, which have passed their checks.
    3. `kernel`, unless None, is a driver's kernel of that variant which has exactly those arguments. The last
       launch went straight to `lane`.

    `lock` guards them and the arguments together: a launch that saw a new buffer with the old one's size could
    leave it.
    """

    ndrange: NDRange

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.device: Device | None = None
        self.work_dim = self.offset = self.size = self.local = _UNEQUAL
        self.variant: Variant | None = None
        self.kernel: driver.Kernel | None = None
        self.lane: Lane | None = None

    def covers(self, work_dim: object, offset: object, size: object, local: object) -> bool:
        """Whether a caller's range is certain to be the one that has been checked."""
        return (
            work_dim is self.work_dim
            and (size is self.size or _equal(size, self.size))
            and (local is self.local or _equal(local, self.local))
            and (offset is self.offset or _equal(offset, self.offset))
        )

    def set_range(
        self, device: Device, ndrange: NDRange, work_dim: object, offset: object, size: object, local: object
    ) -> None:
        self.variant = self.device = None
        self.ndrange, self.work_dim = ndrange, work_dim if type(work_dim) is int else _UNEQUAL
        self.offset, self.size, self.local = _frozen(offset), _frozen(size), _frozen(local)
        self.device = device

    def set_variant(self, variant: Variant) -> None:
        self.kernel = self.lane = None
        self.variant = variant

    def clear(self) -> None:
        self.variant = self.kernel = self.lane = None


def _frozen(part: object) -> object:
    """A part of a range that stays as the caller gave it, whatever the caller then does with theirs."""
    if isinstance(part, np.ndarray):
        part = part.tolist()
    if (type(part) is list or type(part) is tuple) and _NUMBERS.issuperset(map(type, part)):
        return part[:]
    return None if part is None else _UNEQUAL


def _equal(part: object, frozen: object) -> bool:
    if type(part) is not list and type(part) is not tuple:
        return isinstance(part, np.ndarray) and part.ndim == 1 and _equal(part.tolist(), frozen)
    for number in part:
        if type(number) not in _NUMBERS:
            return False
    return part == frozen
