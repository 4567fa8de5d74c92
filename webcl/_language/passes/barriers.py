"""Passes for drivers that run a group's work-items in turn, from one barrier to the next.

Such a driver lets the first work-item choose the way at any branch that seems to decide whether a barrier is
reached. The others are taken along, whatever their own conditions say.
"""

from webcl._language import tree
from webcl._language.ctype import INT, UINT, VOID
from webcl._language.passes import helpers
from webcl._language.passes.nodes import binary, changed
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.proof.outline import Outline
from webcl._language.proof.termination import always_ends
from webcl._language.tree import Builtin, Call, Constant, Function, Loop, Statement, Unit


class KeepLoopExits(Pass):
    """In a kernel with barriers, gives each loop that might be endless an exit which no optimiser can remove.

    When a guard fails a read gives zero for ever, so an optimiser can split off a copy of a loop that has no
    exit at all. The barriers after it then no longer lie on every path, and the branch that leads to the loop
    seems to decide whether they are reached. A loop that holds a barrier is entered by the whole group anyway.
    """

    def rules(self) -> dict[type, Rule]:
        outline = barrier_outline(self.unit)
        meeting = outline.containing(outline.barriers())
        loops = (node for node, _ in outline.nodes if isinstance(node, Loop))
        self._endless = {loop for loop in loops if loop not in meeting and not always_ends(loop)}
        return {Loop: self._loop}

    def run(self) -> Unit:
        return super().run() if self._endless else self.unit

    def _loop(self, node: Loop) -> Statement:
        loop = self.descend(node)
        if node not in self._endless:
            return loop
        stay = self.once("stay", "stay", Constant(INT, 1), volatile=True)
        test = loop.condition
        return changed(loop, condition=binary(binary(test, "!=", 0), "&", stay) if test else stay)


class AvoidLoopBarriers(Pass):
    """Steers a driver away from the method of compiling barriers that adds more of them to loops.

    That method declines a kernel with a barrier in a loop that lacks a single exit. The one that takes over
    needs the kernel to have a way out. No launch meets either of the conditions that are added here.
    """

    def run(self) -> Unit:
        self._waiting = tree.functions_holding(self.unit, tree.is_barrier)
        return super().run()

    def rewrite_function(self) -> list[Statement]:
        if self.function.kernel and self.function.name in self._waiting:
            dimensions = Builtin(UINT, "get_work_dim", [])
            self.entry += [
                tree.If([(binary(dimensions, "==", 0), [tree.Return(None)])], []),
                tree.If([(binary(dimensions, ">", 3), [Loop(None, [helpers.barrier()])])], []),
            ]
        return self.function.body


def barrier_outline(unit: Unit) -> Outline:
    """Of one caller of the kernels with barriers, so that a function that many share is looked at once."""
    caller, waiting = Function("", VOID, [], 1, 1), tree.functions_holding(unit, tree.is_barrier)
    for name, function in unit.functions.items():
        if function.kernel and name in waiting:
            caller.body.append(Call(VOID, name, [Constant(each.type, 0) for each in function.parameters]))
    return Outline(unit, caller)
