"""Makes a kernel do nothing if its stop flag is already raised, which skips waiting launches and groups."""

from webcl._language import tree
from webcl._language.ctype import UINT
from webcl._language.interface import STOP_FLAG_WORD, STOP_FLAGS
from webcl._language.passes import helpers
from webcl._language.passes.nodes import assign, read
from webcl._language.passes.rewriting import Pass
from webcl._language.tree import Expression, Statement, Unit, Variable


class StopAtEntry(Pass):
    def run(self) -> Unit:
        self._waiting = tree.functions_holding(self.unit, tree.is_barrier)
        self._polling = tree.functions_holding(self.unit, self.variant.polls)
        return super().run()

    def rewrite_function(self) -> list[Statement]:
        function = self.function
        if not function.kernel:
            return function.body
        raised = self._raised()
        if function.name in self._waiting:
            # The flag may rise while a group starts. All write what they saw, and all read whichever came last.
            ballot = Variable("ballot", UINT, "local")
            function.variables.append(ballot)
            self.entry += [assign(ballot, raised), helpers.barrier()]
            raised = read(ballot)
        self.entry.append(tree.If([(raised, [tree.Return(None)])], []))
        return function.body

    def _raised(self) -> Expression:
        """A CPU reads afresh for each group anyway, and a volatile read would keep it from using vectors."""
        function, gpu = self.function, self.variant.target.gpu
        fresh = function.site not in self.variant.proved if gpu else function.name in self._polling
        return flag_value(self, fresh)


def flag_value(within: Pass, fresh: bool) -> Expression:
    """The stop flag, read past any cache if `fresh`."""
    name, qualifier = ("wcl_raised_now", "volatile") if fresh else ("wcl_raised", "const")
    line = f"(1 + (uint)get_group_id(0) % {STOP_FLAGS})" if within.variant.target.gpu and fresh else "1"
    heading = f"uint {name}({qualifier} global uint *stop)"
    return helpers.call(UINT, heading, f"return stop[{STOP_FLAG_WORD} * {line}];", within.hidden("stop"))
