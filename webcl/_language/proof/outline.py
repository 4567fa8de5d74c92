"""The shape of a kernel and of the functions that it calls."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from webcl._language import tree
from webcl._language.proof.terms import lane_types


class Graph:
    """Directed edges between nodes of any kind."""

    def __init__(self) -> None:
        self._edges: defaultdict[Hashable, list[Hashable]] = defaultdict(list)

    def link(self, start: Hashable, end: Hashable) -> None:
        """Add an edge."""
        self._edges[start].append(end)

    def reach(self, starts: Iterable[Hashable]) -> set[Hashable]:
        """The given nodes and all to which edges lead from them."""
        seen = set(starts)
        pending = list(seen)
        while pending:
            for node in self._edges.get(pending.pop(), ()):
                if node not in seen:
                    seen.add(node)
                    pending.append(node)
        return seen


class Outline:
    """Every node that a kernel can run. Those of one function are together, parents first."""

    def __init__(self, unit: tree.Unit, kernel: tree.Function) -> None:
        self.unit = unit
        self.kernel = kernel
        self.nodes: list[tuple[tree.Statement, tree.Function]] = []
        self._parent: dict[tree.Statement, tree.Statement] = {}
        self._outward = Graph()
        pending, seen = [kernel], {kernel}
        while pending:
            for callee in self._add(pending.pop()):
                if callee not in seen:
                    seen.add(callee)
                    pending.append(callee)

    def _add(self, function: tree.Function) -> Iterator[tree.Function]:
        for statement in function.body:
            self._outward.link(statement, function)
        for node in tree.walk(function.body):
            self.nodes.append((node, function))
            for child in tree.children(node):
                self._parent[child] = node
                self._outward.link(child, node)
            if isinstance(node, tree.Call):
                callee = self.unit.functions[node.name]
                self._outward.link(callee, node)
                yield callee

    def containing(self, nodes: Iterable[Hashable]) -> set[Hashable]:
        """The given nodes, and the nodes and functions that hold or call them."""
        return self._outward.reach(nodes)

    def barriers(self) -> list[tree.Statement]:
        """The calls of `barrier`."""
        return [node for node, _ in self.nodes if tree.is_barrier(node)]

    def stoppable_loops(self) -> list[tree.Loop]:
        """The loops that have sites."""
        return [node for node, _ in self.nodes if isinstance(node, tree.Loop) and node.site is not None]

    def ancestors(self, node: tree.Statement) -> Iterator[tree.Statement]:
        """The nodes around a node in its function, innermost first."""
        while node in self._parent:
            node = self._parent[node]
            yield node

    def left_by(self, jump: tree.Jump | tree.Return) -> list[tree.Statement]:
        """The statements around a jump, out to the loop or switch that it belongs to, if any."""
        left = []
        for node in self.ancestors(jump):
            left.append(node)
            if isinstance(jump, tree.Jump) and (
                isinstance(node, tree.Loop) or (isinstance(node, tree.Switch) and jump.keyword == "break")
            ):
                break
        return left


def conditions(node: tree.Statement) -> list[tree.Expression]:
    """The expressions by which a node chooses what to run."""
    if isinstance(node, tree.If):
        return [condition for condition, _ in node.branches]
    if isinstance(node, tree.Loop | tree.Conditional):
        return [node.condition] if node.condition else []
    if isinstance(node, tree.Switch):
        return [node.value]
    return [node.left] if isinstance(node, tree.Logical) else []


def is_register(variable: tree.Variable) -> bool:
    """Whether a variable holds terms that only its own function's assignments can change."""
    plain = variable.space == "private" and not variable.addressed and not variable.volatile
    return plain and bool(lane_types(variable.type))


def register_of(place: tree.Expression) -> tree.Variable | None:
    """The register that a place is, or is some components of."""
    while isinstance(place, tree.Swizzle):
        place = place.base
    return place.variable if isinstance(place, tree.Name) and is_register(place.variable) else None
