"""Has every function inlined, for a driver that garbles a 3-vector which a vectorised call returns.

Left to itself it inlines some calls and not others, and anything that we add to a kernel can tip that choice.
"""

from webcl._language.passes.rewriting import Pass
from webcl._language.tree import Statement


class InlineFunctions(Pass):
    def rewrite_function(self) -> list[Statement]:
        self.function.always_inline = True
        return self.function.body
