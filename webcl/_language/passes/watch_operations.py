"""Finds operations whose results mean nothing: a division by zero, and an image used with the wrong channel type."""

from webcl._language import tree
from webcl._language.ctype import INT, LONG, UINT, VOID, Vector
from webcl._language.passes import helpers
from webcl._language.passes.nodes import ZERO, binary, cast, changed, sequence
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.report import Problem
from webcl._language.tree import Binary, Builtin, Constant, Expression, Probe


def _fault_if(wrong: Expression, problem: Problem, site: int, index: Expression = ZERO) -> Expression:
    numbers = Constant(UINT, int(problem)), Constant(UINT, site)
    return Probe(VOID, "wcl_fault_if", [wrong, *numbers, cast(LONG, index)])


class WatchDivisions(Pass):
    def rules(self) -> dict[type, Rule]:
        return {Binary: self._binary}

    def _binary(self, node: Binary) -> Expression:
        node = self.descend(node)
        if node.site is None or node.operator not in ("/", "%"):
            return node
        steps: list[Expression] = []
        left, right = self.pin(node.left, steps), self.pin(node.right, steps)
        zero = binary(right, "==", 0)
        if isinstance(node.type, Vector):
            zero = Builtin(INT, "any", [zero])
        steps.append(_fault_if(zero, Problem.DIVISION, node.site))
        return sequence(steps, changed(node, left=left, right=right))


class WatchChannelTypes(Pass):
    """The kernel is asked, and not the host, because it may choose a function by `get_image_channel_data_type`."""

    def rules(self) -> dict[type, Rule]:
        return {Builtin: self._builtin}

    def _builtin(self, node: Builtin) -> Expression:
        node = self.descend(node)
        if node.site is None or not node.name.startswith(("read_image", "write_image")):
            return node
        signed, unsigned = (
            " | ".join(f"(type == CLK_{sign}_INT{bits})" for bits in (8, 16, 32))
            for sign in ("SIGNED", "UNSIGNED")
        )
        suffix = node.name.partition("image")[2]
        wrong = {"i": f"!({signed})", "ui": f"!({unsigned})"}.get(suffix, f"{signed} | {unsigned}")
        type = tree.Builtin(INT, "get_image_channel_data_type", node.arguments[:1])
        test = helpers.call(INT, f"int wcl_is_wrong_for_{suffix}(int type)", f"return {wrong};", type)
        # Only a write has a guard.
        call = node if node.name.startswith("write") else changed(node, site=None)
        return sequence([_fault_if(test, Problem.CHANNEL_TYPE, node.site, type)], call)
