"""Tells the driver the size of group that a variant is for, so that it shares out its registers to suit."""

from webcl._language.passes.rewriting import Pass
from webcl._language.tree import Statement


class RequireGroupSize(Pass):
    def rewrite_function(self) -> list[Statement]:
        if self.function.kernel:
            self.function.required_group_size = self.variant.features.group
        return self.function.body
