"""Keeps a barrier that only part of a group reaches from hanging an NVIDIA GPU.

The driver's own is PTX's aligned barrier, which a whole warp must reach in one place. Otherwise some of the warp may
wait at it while the rest wait for them to rejoin, and then no flag is ever looked at. The unaligned one counts each
work-item wherever it arrives, or when it ends. It orders both kinds of memory, as the other does.
"""

from webcl._language.passes import helpers
from webcl._language.passes.barriers import barrier_outline
from webcl._language.passes.rewriting import Pass
from webcl._language.proof.divergence import untrusted_conditions
from webcl._language.tree import Unit

_BARRIER = f"""{helpers.INLINE} void wcl_barrier(uint flags) {{ asm volatile("barrier.sync 0;" ::: "memory"); }}
#define barrier wcl_barrier"""


class UnalignBarriers(Pass):
    """Redefines `barrier`, so that those which later passes add are included."""

    def run(self) -> Unit:
        outline = barrier_outline(self.unit)
        if untrusted_conditions(outline, filter(self.variant.polls, outline.stoppable_loops())):
            self.unit.preamble = [*self.unit.preamble, _BARRIER]
        return self.unit
