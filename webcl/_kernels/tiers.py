"""Which variant serves a launch. As in a tiered JIT, a kernel starts with every guard and has to earn a better one.

A guard costs a few percent, a proof milliseconds, and a build tenths of a second, so most short launches would
never repay them. Work is counted in the compiler's estimate of steps, since measuring it would cost more.
"""

import math
import time
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from webcl import _driver as driver
from webcl import _language as language
from webcl import constants as cl
from webcl._idl.errors import WebCLException
from webcl._kernels import slices
from webcl._kernels.executable import FOR_EVER, Choice, Demand, Signature, Variant
from webcl._kernels.ndrange import NDRange
from webcl._language.proof import Point, Prover
from webcl._runtime import idle

#: The most variants that one kernel may earn.
MAX_VARIANTS = 6
#: The estimated seconds of work that earn a build. With 0, each launch is proved and gets its own variant.
PRICE = 0.5
#: A launch that has been repeated exactly will likely go on, so its work counts this many times.
_REPEAT_BONUS = 10
#: For each second of proving, this many times `PRICE` must have passed or have been given to the device.
#: It grows while no proof serves a second launch.
_PATIENCE, _MOST_PATIENCE = 200, 1600
_CPU_STEP_SECONDS, _GPU_STEP_SECONDS = 1e-10, 1e-12
_LAUNCH_SECONDS = 2e-5
_MAX_ACCOUNTS = 1024
#: The group for a kernel that cannot tell, on a driver that would compile again for each one that it picked.
_FIXED_GROUP = 16

Proof = frozenset[int]


class _Earned(NamedTuple):
    proved: Proof
    features: language.Features
    variant: Variant
    #: It is -1 if the driver refused to build it.
    largest_group: int


def has_room_to_vote(local_bytes: int, device: driver.DeviceFacts) -> bool:
    """Whether a kernel leaves the local memory that it needs to be stoppable."""
    return local_bytes + language.BALLOT_BYTES <= device.local_memory


class Tiers:
    """The variants of one kernel. `first` has every guard, and takes any range."""

    def __init__(
        self,
        signature: Signature,
        device: driver.DeviceFacts,
        prover: Prover,
        first: Variant,
        build: Callable[[Proof, language.Features], Variant],
    ) -> None:
        self.prover = prover
        self._name, self._device, self._build = signature.name, device, build
        self._first, self._required_group = first, signature.required_group_size
        self._pads = device.compiles_each_group_size and not signature.uses_groups
        self._step_seconds = _GPU_STEP_SECONDS if device.stack is None else _CPU_STEP_SECONDS
        self._guarded = {first.features: first}
        self._earned: list[_Earned] = []
        #: The seconds of work that each proof would have served. A size that the driver compiles for pays alone.
        self._accounts: dict[tuple[Proof, tuple[int, ...] | None], float] = {}
        #: When the next proof may be made. Work that is given to the device brings it nearer.
        self._next_proof = -math.inf
        self._patience = _PATIENCE

    def choose(self, demand: Demand) -> Choice:
        ndrange, stop = demand.ndrange, has_room_to_vote(demand.local_bytes, self._device)
        sliced = stop and slices.is_huge(ndrange, self._device)
        pads = self._pads and ndrange.local is None and not sliced
        guarded = self._first.features._replace(stop=stop, group=self._group_to_build_for(ndrange.local))
        if guarded.report:
            return self._guarded_choice(ndrange, guarded, sliced, pads, FOR_EVER)
        proved = self._proof(demand)
        if proved is None:
            return self._guarded_choice(ndrange, guarded, sliced, pads, max(1, 2 * demand.repeated))
        seconds, account = self._seconds(ndrange), (proved, ndrange.size if pads else None)
        if len(self._accounts) > _MAX_ACCOUNTS:
            self._accounts.clear()
        credit = seconds - _LAUNCH_SECONDS if demand.held else seconds
        balance = self._accounts[account] = self._accounts.get(account, 0) + credit * _weight(demand)
        features = language.Features(
            stop=stop, range=sliced, lean=True, blameless=not demand.timed, group=guarded.group
        )
        if balance >= PRICE and self._lacks(proved, features):
            if idle.comes_soon():
                self._earned.append(self._earn(proved, features))
            else:
                balance = self._accounts[account] = 0
        repeats = FOR_EVER if balance >= PRICE else math.ceil((PRICE - balance) / seconds / _REPEAT_BONUS)
        best = None
        if balance >= PRICE or not pads:
            best = self._best(proved, features, math.prod(ndrange.local or ()))
        if best is None:
            return self._guarded_choice(ndrange, guarded, sliced, pads and balance < PRICE, repeats)
        return Choice(
            best.variant, None if sliced else ndrange, FOR_EVER if best.proved == proved else repeats
        )

    def _group_to_build_for(self, local: tuple[int, ...] | None) -> tuple[int, int, int] | None:
        """Guards take registers, so a group that the user's own text could run may be too large for `first`."""
        return _in_three(local, 1) if local and math.prod(local) > self._largest_first_group else None

    @cached_property
    def _largest_first_group(self) -> int:
        return self._largest_group(self._first)

    def _largest_group(self, variant: Variant) -> int:
        if built_for := variant.features.group or self._required_group:
            return math.prod(built_for)
        kernel = variant.shared_kernel(self._name)
        return driver.work_group_info(kernel, self._device.handle, cl.KERNEL_WORK_GROUP_SIZE)

    def _seconds(self, ndrange: NDRange) -> float:
        return _LAUNCH_SECONDS + math.prod(ndrange.size) * self.prover.item_steps * self._step_seconds

    def _proof(self, demand: Demand) -> Proof | None:
        """None if none is known, and the time has not come for another."""
        launch = self._describe(demand)
        proved = self.prover.recall(launch)
        if proved is not None:
            self._patience = _PATIENCE
            return proved
        self._next_proof -= self._seconds(demand.ndrange) * _weight(demand)
        if time.monotonic() < self._next_proof:
            return None
        start = time.thread_time()
        proved = self.prover.prove(launch)
        self._next_proof = time.monotonic() + (time.thread_time() - start) * self._patience * PRICE
        self._patience = min(2 * self._patience, _MOST_PATIENCE)
        return proved

    def _describe(self, demand: Demand) -> Point:
        offset, size, local = demand.ndrange
        group = _in_three(local, 1) if local else None
        return self.prover.describe(
            _in_three(offset or (), 0), _in_three(size, 1), group, demand.facts, len(size)
        )

    def _lacks(self, proved: Proof, features: language.Features) -> bool:
        """Whether such a variant may be built, and has not been."""
        built = any(each.features == features and each.proved == proved for each in self._earned)
        return not built and len(self._earned) < MAX_VARIANTS

    def _best(self, proved: Proof, features: language.Features, group: int) -> _Earned | None:
        """The variant with the fewest guards that is safe under `proved`, and can run groups of this size."""
        safe = [each for each in self._earned if each.features == features and each.proved <= proved]
        roomy = (each for each in safe if each.largest_group >= group)
        return max(roomy, key=lambda each: len(each.proved), default=None)

    def _earn(self, proved: Proof, features: language.Features) -> _Earned:
        """A launch that has been working must not start to fail because a quicker form of it cannot be had."""
        try:
            variant = self._build(proved, features)
            largest = self._largest_group(variant)
        except (driver.BuildFailure, driver.Error, WebCLException, MemoryError):
            return _Earned(proved, features, self._first, -1)
        return _Earned(proved, features, variant, largest)

    def _guarded_choice(
        self, ndrange: NDRange, features: language.Features, sliced: bool, pads: bool, repeats: int
    ) -> Choice:
        if features not in self._guarded:
            self._guarded[features] = self._build(frozenset(), features)
        return Choice(
            self._guarded[features], None if sliced else _padded(ndrange) if pads else ndrange, repeats
        )


def _weight(demand: Demand) -> int:
    """How many launches' work a demand brings in."""
    return max(1, demand.repeated * _REPEAT_BONUS)


def _padded(ndrange: NDRange) -> NDRange:
    offset, (width, *rest), _ = ndrange
    return NDRange(offset, (width + -width % _FIXED_GROUP, *rest), (_FIXED_GROUP, 1, 1)[: len(ndrange.size)])


def _in_three(sizes: tuple[int, ...], filler: int) -> tuple[int, int, int]:
    x, y, z, *_ = (*sizes, filler, filler, filler)
    return x, y, z
