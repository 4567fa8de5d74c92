"""Counts the barriers that each work-item passes, and finds one that only part of a group reaches.

A work-item leaves a stamp as it arrives, and looks for its neighbour's as it departs.
"""

from webcl._language import tree
from webcl._language.ctype import UINT, VOID
from webcl._language.passes import helpers
from webcl._language.passes.nodes import changed, sequence
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.tree import Builtin, Constant, Expression, Probe


class WatchBarriers(Pass):
    def rules(self) -> dict[type, Rule]:
        return {Builtin: self._builtin}

    def _builtin(self, node: Builtin) -> Expression:
        node = self.descend(node)
        if not tree.is_barrier(node) or node.site is None:
            return node
        site = Constant(UINT, node.site)
        arrive = Probe(VOID, "wcl_arrive", [site, *node.arguments])
        barrier = changed(helpers.barrier(helpers.BOTH_FENCES), site=node.site)
        return sequence([arrive, barrier], Probe(VOID, "wcl_depart", [site]))
