"""Keeps a CPU's driver from unrolling loops further than the estimate of private memory allows for."""

from webcl._language import spills
from webcl._language.passes.nodes import changed
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.tree import Loop, Statement, Unit


class LimitUnrolling(Pass):
    def rules(self) -> dict[type, Rule]:
        self._pragmas = spills.pragmas_assumed(self.unit)
        return {Loop: self._loop}

    def run(self) -> Unit:
        return super().run() if self._pragmas else self.unit

    def _loop(self, node: Loop) -> Statement:
        loop = self.descend(node)
        return changed(loop, pragma=self._pragmas[node]) if node in self._pragmas else loop
