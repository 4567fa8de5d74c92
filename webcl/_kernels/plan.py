"""What a kernel object remembers of its last launch, so that the next need not be checked and proved again."""

import threading

import numpy as np

from webcl import _driver as driver
from webcl._kernels.executable import Choice
from webcl._kernels.ndrange import NDRange
from webcl._runtime.devices import Device
from webcl._runtime.stop_flags import StopFlag

#: The types for which equal values make equal ranges. `==` alone would also take an array, or 16 + 0j, for 16.
_NUMBERS = frozenset([int, float, np.int32, np.uint32, np.int64, np.uint64])
_UNEQUAL = object()


class Plan:
    """Three facts about a kernel, each of which holds only while the one before it does.

    1. `ndrange` is the checked form, for `device`, of the range that the caller gave as `work_dim`, `offset`,
       `size` and `local`.
    2. `choice`, unless None, suits that range and the facts of the arguments, which have passed their checks.
       It stands for `left` more launches, or for ever if that is negative.
    3. `stop_flag`, unless None, is the one that the lane of the last launch had then. The driver's `kernel` has
       exactly those arguments, and that flag if it is `stoppable`, and `arguments` launch it in that lane.

    `lock` guards them and the arguments together: a launch that saw a new buffer with the old one's size could
    leave it.
    """

    ndrange: NDRange

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.device: Device | None = None
        self.work_dim = self.offset = self.size = self.local = _UNEQUAL
        self.choice: Choice | None = None
        self.left = 0
        self.stoppable = False
        self.arguments: tuple[object, ...] = ()
        self.kernel: driver.Kernel | None = None
        self.stop_flag: StopFlag | None = None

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
        self.choice = self.device = None
        self.ndrange, self.work_dim = ndrange, work_dim if type(work_dim) is int else _UNEQUAL
        self.offset, self.size, self.local = _frozen(offset), _frozen(size), _frozen(local)
        self.device = device

    def set_choice(self, choice: Choice) -> None:
        self.kernel = self.stop_flag = None
        self.left, self.choice = choice.repeats, choice

    def clear(self) -> None:
        self.choice = self.kernel = self.stop_flag = None
        self.arguments = ()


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
