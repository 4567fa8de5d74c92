"""Keeps the low 32 bits of each place in the range, for a driver that extends them as if they had a sign.

No range reaches 2^32, so nothing is lost. A proof counts on those values, and would be wrong from 2^31 on.
"""

from webcl._language.ctype import UINT
from webcl._language.passes.nodes import cast
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.tree import Builtin, Expression

_FAR_REACHING = ("get_global_id", "get_global_offset", "get_global_size")


class NarrowIds(Pass):
    def rules(self) -> dict[type, Rule]:
        return {Builtin: self._builtin}

    def _builtin(self, node: Builtin) -> Expression:
        node = self.descend(node)
        return cast(node.type, cast(UINT, node)) if node.name in _FAR_REACHING else node
