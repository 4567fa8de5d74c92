"""Finds the conditions that say nothing about the work-items that pass them.

A barrier that only part of a group reaches is undefined. A driver may then take the whole group down the
path that one item chose, so that in `if (id < n) { barrier(...); a[id] = 0; }` the store runs for every `id`.
A condition therefore narrows nothing if it can differ within a group and decides whether a barrier runs.
On a CPU, a kernel that has such a condition is masked too.
"""

from collections.abc import Container, Hashable, Iterable

from webcl._language import tree
from webcl._language.proof.outline import Graph, Outline, conditions, register_of

_PER_ITEM = ("get_global_id", "get_local_id")
_CHOOSERS = (tree.If, tree.Loop, tree.Switch, tree.Logical, tree.Conditional)


def untrusted_conditions(outline: Outline, stoppable: Iterable[tree.Loop] = ()) -> set[tree.Expression]:
    """The conditions that can split a group on its way to a barrier.

    Each work-item leaves a `stoppable` loop in its own time, unless that holds a barrier.
    """
    barriers = outline.barriers()
    if not barriers:
        return set()
    waiting = outline.containing(barriers)
    varying = _varying(outline, [loop for loop in stoppable if loop not in waiting])
    deciding = _deciding(outline, waiting)
    return {test for node in deciding for test in conditions(node) if test in varying}


def functions_to_mask(unit: tree.Unit, proved: Iterable[int] = ()) -> set[Hashable]:
    """The names of the kernels that may split, and of the functions with barriers that calls join to them."""
    whole = {None, *proved}
    splitting = [name for name, each in unit.functions.items() if each.split_site not in whole]
    waiting, calls = tree.functions_holding(unit, tree.is_barrier) if splitting else set(), Graph()
    for name in waiting:
        for node in tree.walk(unit.functions[name].body):
            if isinstance(node, tree.Call) and node.name in waiting:
                calls.link(name, node.name)
                calls.link(node.name, name)
    return calls.reach(splitting)


def splitting_choices(outline: Outline) -> set[tree.Statement]:
    """The branches at which the items of a group that arrive together can part, in a tree that passes have added to."""
    together = outline.containing(outline.barriers())
    varying = _varying(outline, [node for node, _ in outline.nodes if type(node) is tree.Helper], together)
    return {node for node, _ in outline.nodes if any(test in varying for test in conditions(node))}


def _deciding(outline: Outline, waiting: set[Hashable]) -> set[tree.Statement]:
    """The nodes that hold a barrier, or a jump past one. `waiting` has those that hold one."""
    deciding: set[tree.Statement] = set()
    barrier_follows: set[tree.Function] = set()
    for node, function in reversed(outline.nodes):
        if node in waiting:
            deciding.add(node)
            barrier_follows.add(function)
        if isinstance(node, tree.Return):
            left = outline.left_by(node)
            if function in barrier_follows or any(
                isinstance(n, tree.Loop | tree.Switch) and n in waiting for n in left
            ):
                deciding.update(left)
    # A jump out of any of these decides too, since it may pass by a barrier, or another jump that does.
    jumps = [outline.left_by(node) for node, _ in outline.nodes if isinstance(node, tree.Jump)]
    while more := {each for left in jumps if left[-1] in deciding for each in left} - deciding:
        deciding |= more
    return deciding


def _varying(
    outline: Outline, known: Iterable[Hashable], together: Container[Hashable] = ()
) -> set[Hashable]:
    """The values that can differ between the items of a group. Anything read from memory can, and the `known`.

    The whole group is taken to go the same way through the statements in `together`.
    """
    flow = Graph()
    sources = [*known]
    for node, function in outline.nodes:
        for operand in tree.children(node) if isinstance(node, tree.Expression) else conditions(node):
            flow.link(operand, node)
        for source, user in _effects(outline, node, function):
            if not (source in together and isinstance(source, tree.If | tree.Loop | tree.Switch)):
                flow.link(source, user)
        if isinstance(node, tree.Builtin):
            sources += [node] if node.name in _PER_ITEM else []
        elif isinstance(node, tree.Load | tree.Assign | tree.Window) and not register_of(node.place):
            sources.append(node)
    return flow.reach(sources)


def _effects(
    outline: Outline, node: tree.Statement, function: tree.Function
) -> list[tuple[Hashable, Hashable]]:
    """Give (source, user) for what a node passes on other than to its parent, by data or by control."""
    if isinstance(node, tree.Name):
        return [(node.variable, node)]
    if isinstance(node, tree.Initialize):
        skippable = _choices(outline, node, node.variable) if node.variable.in_switch else []
        return [(node, node.variable), *skippable]
    if isinstance(node, tree.Assign) and (variable := register_of(node.place)):
        return [(node, variable), *_choices(outline, node, variable)]
    if isinstance(node, tree.Call):
        callee = outline.unit.functions[node.name]
        return [(callee, node), *zip(node.arguments, callee.parameters, strict=False)]
    if isinstance(node, tree.Return) and node.value:
        return [(node.value, function), *_choices(outline, node, function)]
    if isinstance(node, tree.Jump):
        left = outline.left_by(node)
        return [(statement, left[-1]) for statement in left]
    return []


def _choices(outline: Outline, node: tree.Statement, user: Hashable) -> list[tuple[Hashable, Hashable]]:
    """Make `user` depend on whatever decides whether `node` runs."""
    return [(outer, user) for outer in outline.ancestors(node) if isinstance(outer, _CHOOSERS)]
