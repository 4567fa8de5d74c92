"""Which values can affect a proof, and so which parts of a kernel need interpreting.

Leaving out a value only makes it unknown. What soundness needs is that `live` holds every site in `sites`,
every write to a variable in `needed` and every jump, with all that surrounds them.
"""

from collections.abc import Hashable, Iterable, Iterator

from webcl._language import tree
from webcl._language.ctype import Array, is_sealed
from webcl._language.proof.builtins import MODELLED
from webcl._language.proof.launch import WORK_ITEM_FUNCTIONS
from webcl._language.proof.outline import Graph, Outline, conditions, is_register, register_of
from webcl._language.proof.terms import lane_types


def _place_operands(place: tree.Expression) -> Iterator[tree.Expression]:
    """The subscripts in a place, and the pointer that it starts from."""
    while isinstance(place, tree.Index | tree.Member | tree.Swizzle):
        if isinstance(place, tree.Index):
            yield place.index
            if not isinstance(place.base.type, Array):
                yield place.base
                return
        place = place.base


def written_by(node: tree.Statement) -> tree.Variable | None:
    """The register that a node sets, if any."""
    if isinstance(node, tree.Assign):
        return register_of(node.place)
    return node.variable if isinstance(node, tree.Initialize) and is_register(node.variable) else None


class Relevance:
    """The values that are `needed`, the nodes that are `live`, and the `sites` worth trying to prove.

    Overflow is only tried in arithmetic that is needed anyway. Elsewhere its guard costs next to nothing,
    and trying would make every integer argument a reason for a new proof. Without `guards`, all that matters
    is how many trips the loops make. The conditions in `to_decide` are needed in any case.
    """

    def __init__(self, outline: Outline, guards: bool, to_decide: Iterable[tree.Expression]) -> None:
        self._outline = outline
        self._sources, self._users = Graph(), Graph()
        self._guarded: dict[tree.Statement, int] = {}
        goals: list[Hashable] = [*to_decide]
        for node, function in outline.nodes:
            for user, source in self._flows(node, function):
                self._sources.link(user, source)
                self._users.link(source, user)
            goals += self._goals(node) if guards else []
        self.needed = self._with_conditions(goals)
        for node, _ in outline.nodes:
            if guards and isinstance(node, tree.Binary) and node.site is not None and node in self.needed:
                self._guarded[node] = node.site
        self.sites = frozenset(self._guarded.values())
        self.live = self._live()

    def _goals(self, node: tree.Statement) -> list[tree.Expression]:
        """Note a node's site, and give the values that decide it."""
        if isinstance(node, tree.Load | tree.Assign | tree.Window | tree.Address) and node.site is not None:
            if is_sealed(tree.root_of(node.place).type):
                return []
            self._guarded[node] = node.site
            return list(_place_operands(node.place))
        if isinstance(node, tree.Binary) and node.site is not None and node.operator in ("/", "%"):
            self._guarded[node] = node.site
            return [node.right]
        if isinstance(node, tree.Builtin) and node.site is not None:
            self._guarded[node] = node.site
            return node.arguments[:2]
        return []

    def _flows(self, node: tree.Statement, function: tree.Function) -> Iterator[tuple[Hashable, Hashable]]:
        """Yield (user, source) for each value that a node passes on."""
        if variable := written_by(node):
            yield node, variable
            values = [node.value] if isinstance(node, tree.Assign) else tree.children(node)
            yield from ((variable, value) for value in values)
        elif isinstance(node, tree.Return) and node.value:
            yield function, node.value
        elif isinstance(node, tree.Call):
            callee = self._outline.unit.functions[node.name]
            yield node, callee
            yield from zip(callee.parameters, node.arguments, strict=True)
        elif isinstance(node, tree.Expression) and lane_types(node.type):
            yield from ((node, source) for source in self._operands(node))

    @staticmethod
    def _operands(node: tree.Expression) -> list[Hashable]:
        if isinstance(node, tree.Load | tree.Assign):
            return [variable] if (variable := register_of(node.place)) else []
        if isinstance(node, tree.Address):
            return list(_place_operands(node.place))
        if isinstance(node, tree.Builtin) and node.name in WORK_ITEM_FUNCTIONS:
            return [node.name, *node.arguments]
        if isinstance(node, tree.Builtin) and node.name not in MODELLED:
            return []
        return [*tree.children(node)]

    def _with_conditions(self, goals: list[Hashable]) -> set[Hashable]:
        """Add the conditions that can narrow a needed value, or count the trips of a loop that has or holds a site."""
        around = self._outline.containing([*self._guarded, *self._outline.stoppable_loops()])
        tests = []
        for node, _ in self._outline.nodes:
            tests += conditions(node)
            if isinstance(node, tree.Loop) and node in around:
                goals += conditions(node)
        needed = self._sources.reach(goals)
        # One condition can make another matter, as in `j < k` and `k < n`. Longer chains are not followed.
        for _ in range(3):
            affected = self._users.reach(needed)
            more = [test for test in tests if test in affected and test not in needed]
            if not more:
                break
            needed |= self._sources.reach(more)
        return needed

    def _live(self) -> set[Hashable]:
        nodes = [node for node, _ in self._outline.nodes]
        wanted = [node for node in nodes if node in self.needed or written_by(node) in self.needed]
        live = self._outline.containing([*wanted, *self._guarded, *self._outline.stoppable_loops()])
        for node in nodes:
            if isinstance(node, tree.Jump):
                live.update([node, *self._outline.left_by(node)[:-1]])
            elif isinstance(node, tree.Return):
                live.update([node, *self._outline.left_by(node)])
        return live
