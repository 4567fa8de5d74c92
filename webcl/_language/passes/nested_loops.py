"""For drivers that add barriers to a loop which the whole group seems to run, though it lies in one that some leave.

Take `for (r = 0; r < 3; r++) { for (j = 0; j < n; j++) ...; if (mine) break; }` in a kernel that has a barrier. Every
work-item reaches the inner loop once, so the driver adds barriers to it. The `break` then decides whether those
are reached again, and the first work-item chooses for the whole group.

This pass puts such an outer loop in a branch that always holds, but seems to be each work-item's own.
"""

from webcl._language.ctype import UINT, ULONG
from webcl._language.passes.barriers import barrier_outline
from webcl._language.passes.joins import BarrierPass
from webcl._language.passes.jumps import Jumps, jumps_out_of
from webcl._language.passes.nodes import ZERO, assign, binary, cast, read, sequence
from webcl._language.passes.rewriting import Rule
from webcl._language.proof.divergence import splitting_choices
from webcl._language.tree import Builtin, If, Loop, Statement, children, walk


class ShieldNestedLoops(BarrierPass):
    def rules(self) -> dict[type, Rule]:
        self._splitting = splitting_choices(barrier_outline(self.unit))
        return {Loop: self._loop}

    def rewrite_affected(self) -> list[Statement]:
        return self.rewrite_all(self.function.body)

    def _loop(self, node: Loop) -> Statement:
        parts = node in self._splitting or jumps_out_of(node.body, Jumps({"break", "return"}))
        if not parts or any(map(self.waits, walk([node]))) or not self.may_wait_within(*children(node)):
            return self.descend(node)
        own = self.temporary(UINT, "own", volatile=True)
        number = binary(cast(UINT, Builtin(ULONG, "get_local_id", [ZERO])), "+", 1)
        return If([(sequence([assign(own, number)], read(own)), [node])], [])
