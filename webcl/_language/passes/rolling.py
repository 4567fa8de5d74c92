"""Keeps every loop rolled, in a variant that will not run for long. Unrolled guards can double a compilation."""

from webcl._language.passes.nodes import changed
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.tree import Loop

_PRAGMA = "#pragma clang loop unroll(disable) vectorize(disable)"


class KeepLoopsRolled(Pass):
    def rules(self) -> dict[type, Rule]:
        return {Loop: lambda loop: changed(self.descend(loop), pragma=_PRAGMA)}
