"""Proof at launch: finds the guards that a launch cannot trip, so that they can be left out.

`webcl._language.tree` defines what a kernel means and when a site is proved. The analysis interprets the
tree once for all work-items, with ranges in place of numbers. It knows the range, the integer arguments and
the sizes of buffers and images, and nothing of what memory holds. Out of steps, it proves nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from operator import index
from typing import TYPE_CHECKING, Any

from webcl._language.ctype import Opaque, is_integer
from webcl._language.proof.cache import ProofCache
from webcl._language.proof.interpreter import analyse
from webcl._language.proof.plan import Plan

if TYPE_CHECKING:
    from webcl._language.program import Program

__all__ = ["Prover"]

Triple = tuple[int, int, int]


class Prover:
    """Proves sites of one kernel.

    `steering` has the positions of the integer parameters whose values can affect a proof, and `sites` is
    the most that a proof can hold.
    """

    def __init__(self, program: Program, kernel_name: str) -> None:
        plan = Plan(program.unit, kernel_name)
        self.sites = plan.sites
        self.steering = frozenset(i for i, parameter in plan.inputs.items() if is_integer(parameter.type))
        self._inputs = [(i, isinstance(parameter.type, Opaque)) for i, parameter in plan.inputs.items()]
        self._cache = ProofCache(partial(analyse, plan))

    def prove(
        self,
        offset: Triple,
        global_size: Triple,
        local_size: Triple | None,
        facts: Sequence[Any],
        *,
        work_dim: int,
    ) -> frozenset[int]:
        """The sites whose guards this launch does not need.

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
        return self._cache.lookup(tuple(map(index, numbers)))
