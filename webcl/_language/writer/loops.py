"""Finds the checks that can move from the body of a loop into its condition.

In `for (j = starts[row]; j < end; j++) sum += values[j]` no proof is possible, since the range comes from
memory. Such a loop is written twice. The first copy has no check on `values[j]` and stops where one would
fail, so a compiler can count its turns and unroll it. The second, checked as usual, does what is left.
This is for GPUs only: a CPU predicts the checks, and gains nothing.
"""

from webcl._language import tree
from webcl._language.tree import Assign, Index, Load, Loop, Name, Statement, root_of, steps_of, walk

# In a longer body the checks are a small part of the work, and a second copy only slows the build.
_MAX_NODES = 200


def _prevents_copying(node: Statement) -> bool:
    if isinstance(node, tree.Jump):
        return node.keyword == "break"
    return isinstance(node, Loop | tree.Call) or (isinstance(node, tree.Builtin) and node.name == "barrier")


def counted_accesses(loop: Loop) -> list[Load | Assign]:
    """The accesses in a short, innermost loop whose only subscript is a counter that only its step changes."""
    if loop.condition is None or not isinstance(loop.step, Assign) or not isinstance(loop.step.place, Name):
        return []
    counter = loop.step.place.variable
    if counter.space != "private" or counter.addressed or counter.volatile:
        return []
    # The condition is evaluated once more than it would have been.
    if any(
        isinstance(node, Assign | tree.Initialize | tree.Call | tree.Window)
        for node in walk([loop.condition])
    ):
        return []
    found: list[Load | Assign] = []
    for count, node in enumerate(walk(loop.body)):
        if count > _MAX_NODES or _prevents_copying(node):
            return []
        if isinstance(node, Load | Assign):
            root = root_of(node.place)
            if isinstance(root, Name):
                if isinstance(node, Assign) and root.variable is counter:
                    return []
            elif _reads(root.index, counter) and not any(isinstance(s, Index) for s in steps_of(node.place)):
                found.append(node)
    return found


def _reads(node: tree.Expression, variable: tree.Variable) -> bool:
    return isinstance(node, Load) and isinstance(node.place, Name) and node.place.variable is variable
