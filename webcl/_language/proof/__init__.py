"""Proof at launch: finds the guards that a launch cannot trip, so that they can be left out.

`webcl._language.tree` defines what a kernel means and when a site is proved. The analysis interprets the
tree once for all work-items, with ranges in place of numbers. It knows the range, the integer arguments and
the sizes of buffers and images, and nothing of what memory holds. Out of steps, it proves nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import inf, prod
from operator import index
from typing import TYPE_CHECKING, Any

from webcl._language.ctype import Opaque, is_integer
from webcl._language.duration import Durations
from webcl._language.proof.cache import Point, ProofCache
from webcl._language.proof.interpreter import analyse
from webcl._language.proof.launch import Box
from webcl._language.proof.plan import Plan
from webcl._language.tree import Loop

if TYPE_CHECKING:
    from webcl._language.program import Program

__all__ = ["DESPITE_STOPS", "Point", "Prover"]

Triple = tuple[int, int, int]

#: A member of each proof that leaves the loops' sites in place. A proof that takes them away may rely on loops
#: running to their ends, so neither kind can stand in for the other, and this keeps one from being its subset.
DESPITE_STOPS = -1

# The most steps that may pass with no look at the stop flag, each some tens of milliseconds at worst: of a group on a
# CPU, whose work-items take turns; of a work-item on a GPU; and of a whole launch there, which may cache the flag.
_CPU_GROUP_STEPS = 20_000_000
_GPU_ITEM_STEPS = 500_000
_GPU_LAUNCH_STEPS = 10_000_000_000
#: A GPU shares its time among about this many work-items. With fewer, each is quicker, up to a limit.
_GPU_ITEMS, _GPU_MOST_SPEEDUP = 250_000, 8
_LARGEST_CHOSEN_GROUP = 4096
#: What a loop is taken to make, in an estimate, if nothing bounds it.
_GUESSED_TRIPS = 32


class Prover:
    """Proves sites of one kernel.

    The sites of its loops are proved all together, for a launch in which each work-group ends soon. Its entry
    is proved if the whole launch does.

    `steering` has the positions of the integer parameters whose values can affect a proof, and `sites` the guards
    that a proof can hold.
    """

    def __init__(self, program: Program, kernel_name: str) -> None:
        self._plan = plan = Plan(program.unit, kernel_name)
        self._gpu = program.target.gpu
        self.sites = plan.sites
        self.steering = frozenset(i for i, parameter in plan.inputs.items() if is_integer(parameter.type))
        #: An estimate of one work-item's steps, in the launch that was last analysed.
        self.item_steps = 1.0
        self._loop_sites = frozenset(loop.site for loop in plan.loops if loop.site is not None)
        self._inputs = [(i, isinstance(parameter.type, Opaque)) for i, parameter in plan.inputs.items()]
        self._cache = ProofCache(self._analyse)
        self._estimating = False

    def describe(
        self,
        offset: Triple,
        global_size: Triple,
        local_size: Triple | None,
        facts: Sequence[Any],
        work_dim: int,
    ) -> Point:
        """All that a proof can know of a launch.

        The range is padded to three dimensions, and `local_size` is None when the driver chooses. `facts`
        has an entry for each parameter: a pointer's size in bytes, a steering integer's value, an image's
        (width, height). The other entries are not read.
        """
        numbers = [*offset, *global_size, *(local_size or (0, 0, 0)), work_dim]
        for position, is_image in self._inputs:
            if is_image:
                numbers += facts[position]
            else:
                numbers.append(facts[position])
        return tuple(map(index, numbers))

    def recall(self, launch: Point) -> frozenset[int] | None:
        """What `prove` would give, if that would take no analysis."""
        return self._cache.recall(launch)

    def prove(self, launch: Point) -> frozenset[int]:
        """The sites that this launch does not need."""
        proved = self._cache.recall(launch)
        if proved is None:
            self._estimating = True
            proved = self._cache.learn(launch)
        return proved

    def _analyse(self, box: Box) -> frozenset[int]:
        proved, trips = analyse(self._plan, box, stopping=False)
        if self._estimating:  # The first box is the launch itself.
            self.item_steps, self._estimating = self._item_steps(trips, _GUESSED_TRIPS), False
        steps, items = self._item_steps(trips, inf), prod(each.high for each in box[3:6])
        group = prod(each.high for each in box[6:9]) if box[6].low else min(items, _LARGEST_CHOSEN_GROUP)
        speedup = min(max(1, _GPU_ITEMS / items), _GPU_MOST_SPEEDUP)
        if (
            steps > (_GPU_ITEM_STEPS * speedup if self._gpu else _CPU_GROUP_STEPS / group)
            and self._loop_sites
        ):
            return self._despite_stops(box) if proved else proved
        entry = self._plan.kernel.site
        if entry is not None and steps * items <= _GPU_LAUNCH_STEPS:
            proved |= {entry}
        return proved | self._loop_sites

    def _despite_stops(self, box: Box) -> frozenset[int]:
        proved = analyse(self._plan, box, stopping=True).proved
        return proved and proved | {DESPITE_STOPS}

    def _item_steps(self, found: dict[Loop, float] | None, unbounded: float) -> float:
        def trips(loop: Loop) -> float:
            count = loop.most_trips if loop.site is None else inf if found is None else found.get(loop, 0)
            return unbounded if count == inf else count

        return Durations(self._plan.unit, self._gpu, trips).of_function(self._plan.kernel.name)
