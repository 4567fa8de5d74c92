"""Moves guards from the body of a loop into its condition.

In `for (j = starts[row]; j < end; j++) sum += values[j]` no proof is possible, since the range comes from
memory. Such a loop is split in two. The first has no guard on `values[j]` and stops where one would fail, so
a compiler can count its turns and unroll it. The second, guarded as usual, does what is left.
This is for GPUs only: a CPU predicts the guards, and gains nothing.
"""

from webcl._language import tree
from webcl._language.passes.checks import check
from webcl._language.passes.nodes import all_of, binary, buffer_of, changed
from webcl._language.passes.rewriting import Pass, Rewriter, Rule
from webcl._language.tree import Assign, Index, Load, Loop, Name, Statement, Variable, root_of, steps_of, walk

# In a longer body the guards are a small part of the work, and a second copy only slows the build.
_MAX_NODES = 200


class SplitLoops(Pass):
    def rules(self) -> dict[type, Rule]:
        return {Loop: self._loop}

    def _loop(self, loop: Loop) -> list[Statement]:
        counter = _counter(loop)
        accesses = (node for node in walk(loop.body if counter else []) if isinstance(node, Load | Assign))
        places = {node.site: node.place for node in accesses if self._follows(node, counter)}
        if not places or loop.condition is None:
            return [self.descend(loop)]

        def unguarded(node: Load | Assign) -> Statement:
            node = remover.descend(node)
            return changed(node, site=None) if node.site in places else node

        remover = Rewriter({Load: unguarded, Assign: unguarded})
        tests = [check(self, place).condition for place in places.values()]
        condition = all_of([binary(loop.condition, "!=", 0), *tests])
        return [changed(loop, condition=condition, body=remover.rewrite_all(loop.body)), loop]

    def _follows(self, node: Load | Assign, counter: Variable | None) -> bool:
        """Whether an access has a guard, and is to a kernel's buffer with the counter for its only subscript."""
        root = root_of(node.place)
        if node.site in self.variant.proved or isinstance(root, Name):
            return False
        plain = not any(isinstance(step, Index) for step in steps_of(node.place))
        return (
            plain
            and tree.variable_read_by(root.index) is counter
            and bool(buffer_of(root.base, self.function))
        )


def _counter(loop: Loop) -> Variable | None:
    """The variable that only the step of a short, innermost loop changes."""
    if loop.condition is None or not isinstance(loop.step, Assign) or not isinstance(loop.step.place, Name):
        return None
    counter = loop.step.place.variable
    if counter.space != "private" or counter.addressed or counter.volatile:
        return None
    # The condition is evaluated once more than it would have been.
    if any(
        isinstance(node, Assign | tree.Clear | tree.Call | tree.Window) for node in walk([loop.condition])
    ):
        return None
    for count, node in enumerate(walk(loop.body)):
        if count > _MAX_NODES or _prevents_splitting(node, counter):
            return None
    return counter


def _prevents_splitting(node: Statement, counter: Variable) -> bool:
    if isinstance(node, tree.Jump):
        return node.keyword == "break"
    if isinstance(node, Assign):
        return isinstance(root := root_of(node.place), Name) and root.variable is counter
    return isinstance(node, Loop | tree.Call) or tree.is_barrier(node)
