"""What running a piece of code may change, and what its value depends on."""

from collections.abc import Collection
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple, TypeAlias

from webcl._porting.translate.inference import Inference
from webcl._porting.translate.scopes import Scopes
from webcl._porting.translate.tree import Function, Node, Variable
from webcl._porting.translate.values import NUMBER, Site


class Property(NamedTuple):
    #: None for an object that is not known.
    site: Site | None
    #: "" for any property, and "0" for any element or the length of an array.
    name: str

    def overlaps(self, other: "Property") -> bool:
        sites = [each.site for each in (self, other) if each.site]
        same = self.site is other.site or (len(sites) == 1 and sites[0].escaped)
        return same and (self.name == other.name or not self.name or not other.name)


Location: TypeAlias = Variable | Property


class Effects:
    def __init__(self, scopes: Scopes, inference: Inference) -> None:
        self._scopes, self._types, self._calls = scopes, inference.types, inference.calls
        self._open = {each for each in scopes.functions if self._calls.of(each).is_open}
        nodes = scopes.top.node.walk(functions=True)
        self._has_accessors = any(
            (node.kind == "pair" and node.text) or node.text.startswith("defineProp") for node in nodes
        )
        self._direct = {function: self._scan(function.body) for function in scopes.functions}
        self._closures: dict[frozenset[Function], set[Location]] = {}

    def _locations(self, node: Node) -> set[Location]:
        if node.variable:
            return {node.variable}
        if node.kind not in ("member", "index"):
            return set()
        holder = self._types[node.kids[0]]
        name = node.text or ("0" if self._types[node.kids[1]].only(NUMBER, "undefined", "given") else "")
        found: set[Location] = (
            {Property(None, "0" if name == "length" else name)} if holder.unknown else set()
        )
        for site in holder.sites:
            if site.kind == "window" and node.text:
                found.add(self._scopes.global_variable(node.text))
            elif not (site.kind == "typed" and name == "length"):
                found.add(Property(site, "0" if name == "length" else name))
        return found

    def _may_call_anything(self, node: Node) -> bool:
        if self._has_accessors and node.kind in ("member", "index"):
            holder = self._types[node.kids[0]]
            return holder.unknown or any(site.escaped and site.kind == "object" for site in holder.sites)
        return node in self._calls.unknown

    def _scan(self, root: Node, ignored: Collection[Node] = ()) -> tuple[set[Location], set[Function]]:
        written: set[Location] = set()
        callees: set[Function] = set()
        for node in root.walk():
            if (
                node.kind in ("assign", "update", "each")
                or node.text == "delete"
                or (node.kind == "declare" and node.kids[1])
            ):
                written |= self._locations(node.kids[0]) if node.kids and node not in ignored else set()
            written.update(Property(site, "0") for site in self._calls.changed.get(node, ()))
            callees |= self._calls.callees.get(node, set())
            if self._may_call_anything(node):
                written.add(Property(None, ""))
                callees |= self._open
        return written, callees

    def _reachable(self, functions: set[Function]) -> set[Function]:
        found, waiting = set(functions), list(functions)
        while waiting:
            fresh = self._direct[waiting.pop()][1] - found
            found |= fresh
            waiting += fresh
        return found

    def has_recursion(self) -> bool:
        callees = self._calls.callees
        graph = {
            each: {callee for node in each.body.walk() for callee in callees.get(node, ())}
            for each in self._direct
        }
        try:
            TopologicalSorter(graph).prepare()
        except CycleError:
            return True
        return False

    def writes(self, node: Node, ignored: Collection[Node] = ()) -> set[Location]:
        written, callees = self._scan(node, ignored)
        if (key := frozenset(callees)) not in self._closures:
            self._closures[key] = {
                location
                for function in self._reachable(callees)
                for location in self._direct[function][0]
                if not isinstance(location, Variable) or location.owner is not function
            }
        return written | self._closures[key]

    def is_pure(self, node: Node) -> bool:
        """Whether evaluating it twice, or not at all, would make no difference."""
        for each in node.walk():
            if each.kind == "call":
                callee = each.kids[0]
                if not (
                    callee.kind == "member"
                    and callee.kids[0].is_global("Math")
                    and callee.text != "random"
                    and each not in self._calls.callees
                ):
                    return False
            elif (
                (
                    each.kind
                    in ("assign", "update", "new", "untranslated", "array", "object", "function", "regex")
                    or each.text == "delete"
                )
                or self._may_call_anything(each)
                or self._calls.callees.get(each)
            ):
                return False
        return True

    def disturbs(self, written: set[Location], node: Node) -> bool:
        """Whether some writes may change the value of a pure expression."""
        properties = [each for each in written if isinstance(each, Property)]
        for each in node.walk():
            for location in self._locations(each):
                if isinstance(location, Variable):
                    if location in written:
                        return True
                elif any(location.overlaps(other) for other in properties):
                    return True
        return False
