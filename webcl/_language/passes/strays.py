"""For a driver that resumes a whole group after the barrier which its last work-item reached.

If only part of the group came there, the others are strays. They would go on with values that they never saved,
addresses and the outcomes of guards among them. So each work-item notes which barrier it waits at, and one that is
resumed after any other does nothing more.

That needs each copy of a barrier to have its own number, and the work-items to be run singly: a vector would be
resumed with a mask that it never saved. This is slow, so it is left out if a launch is proved not to split a group.
"""

from webcl._language import tree
from webcl._language.ctype import UINT, VOID, RawPointer
from webcl._language.passes import helpers
from webcl._language.passes.nodes import assign, binary, changed, read
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.tree import (
    Builtin,
    Call,
    Constant,
    Expression,
    Function,
    Loop,
    Statement,
    Unit,
    Variable,
)

_NOTE = RawPointer(UINT, "private", volatile=True)
_WAIT = """*note = number;
  barrier(flags);
  uint noted = *note;
  *note = 0;
  if (noted != number) for (;;) barrier(flags);"""


class ParkStrays(Pass):
    """A function is told the number of its first barrier, which becomes a constant once it is inlined."""

    def rules(self) -> dict[type, Rule]:
        return {Builtin: self._builtin, Call: self._call, Loop: self._loop}

    def run(self) -> Unit:
        if not any(map(self._may_split, self.unit.functions.values())):
            return self.unit
        self._waiting = tree.functions_holding(self.unit, tree.is_barrier)
        self._counts: dict[str, int] = {}
        return super().run()

    def _may_split(self, function: Function) -> bool:
        return function.split_site is not None and function.split_site not in self.variant.proved

    def rewrite_function(self) -> list[Statement]:
        function = self.function
        if function.name not in self._waiting:
            return function.body
        self._counts[function.name] = 0
        self._note: Expression
        self._first: Expression
        if function.kernel:
            function.attribute = self.variant.target.scalar_attribute if self._may_split(function) else ""
            note = Variable("note", UINT, volatile=True, addressed=True)
            function.variables.append(note)
            self.entry.append(assign(note, Constant(UINT, 0)))
            self._note, self._first = tree.Address(_NOTE, tree.Name(UINT, note)), Constant(UINT, 1)
        else:
            note, first = Variable("note", _NOTE), Variable("first", UINT)
            function.hidden = function.hidden | {("note", None): note, ("first", None): first}
            self._note, self._first = read(note), read(first)
        return self.rewrite_all(function.body)

    def _take_numbers(self, count: int) -> Expression:
        taken = self._counts[self.function.name]
        self._counts[self.function.name] += count
        return binary(self._first, "+", taken)

    def _builtin(self, node: Builtin) -> Expression:
        node = self.descend(node)
        if not tree.is_barrier(node) or (self.function.kernel and not self._may_split(self.function)):
            return node
        heading = "void wcl_wait(volatile private uint *note, uint number, uint flags)"
        return helpers.call(VOID, heading, _WAIT, self._note, self._take_numbers(1), *node.arguments)

    def _call(self, node: Call) -> Expression:
        node = self.descend(node)
        if node.name not in self._waiting:
            return node
        return changed(
            node, arguments=[*node.arguments, self._note, self._take_numbers(self._counts[node.name])]
        )

    def _loop(self, node: Loop) -> Statement:
        """Unrolling would make several barriers with one number."""
        before = self._counts[self.function.name]
        loop = self.descend(node)
        return changed(loop, pragma="#pragma nounroll") if self._counts[self.function.name] > before else loop
