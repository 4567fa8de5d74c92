"""For a driver that confuses work-items' variables once a pointer may lead to either of two."""

from collections import Counter
from collections.abc import Callable, Iterable

from webcl._language import tree
from webcl._language.ctype import VOID, Pointer, RawPointer, Type
from webcl._language.passes import helpers
from webcl._language.passes.nodes import ZERO, assign, changed, raw_address, read
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.tree import Assign, Conditional, Expression, Name, Return, Statement, Variable, walk

_HEADING = "wcl_private wcl_hide(wcl_private p)"
_BODY = "private uchar *volatile base = p.base; p.base = base; return p;"
_EXPOSE = "void wcl_expose(private uchar *start)", "private uchar *volatile seen = start;"


class OffsetLocalVariables(Pass):
    """The driver gives each group its own local variable by replacing that constant address wherever it is used.

    If a pointer merges it with another, some uses are missed, and all groups share those. So each use here is at an
    offset of zero that no optimiser can know. Each variable has its own, since a common one could be factored out.
    """

    def rules(self) -> dict[type, Rule]:
        return {Name: self._name}

    def _name(self, node: Name) -> Expression:
        if node.variable.space != "local":
            return node
        type, pointer = node.type, RawPointer(node.type, "local", node.variable.volatile)
        zero = helpers.unknown_zero(self.function.variables.index(node.variable))
        moved = tree.Address(pointer, tree.Index(type, tree.Address(pointer, node), zero, type.size))
        return tree.Index(type, self.once(node.variable, node.variable.name, moved), ZERO, type.size)


class HideMergedPointers(Pass):
    """In a vector, all work-items would get the first one's private array, and past a barrier the last one's.

    Neither happens to an address that has been through a volatile variable. That also keeps what it points at out of
    registers, so it is done only where private pointers merge, or an optimiser is likely to merge them.
    """

    def rules(self) -> dict[type, Rule]:
        return {Assign: self._assign, Conditional: self._conditional, Return: self._return}

    def rewrite_function(self) -> list[Statement]:
        nodes = list(walk(self.function.body))
        given = [each for each in self.function.parameters if _is_private_pointer(each.type)]
        self._origins = Counter[Variable | None](given)
        self._origins.update(
            _variable_set_by(node) for node in nodes if type(node) is Assign and _rebinds(node)
        )
        self._returns = sum(type(node) is Return for node in nodes)
        self.entry += [assign(each, self._hidden(read(each))) for each in given if self._is_merged(each)]
        self.entry += map(_exposed, _arrays_in_rival_ways(nodes))
        return super().rewrite_function()

    def _is_merged(self, variable: Variable | None) -> bool:
        """None stands for a part of a variable, or whatever is behind a pointer."""
        return variable is None or variable.addressed or self._origins[variable] > 1

    def _hidden(self, pointer: Expression) -> Expression:
        if isinstance(pointer, tree.Constant) or not _is_private_pointer(pointer.type):
            return pointer
        return helpers.call(pointer.type, _HEADING, _BODY, pointer)

    def _assign(self, node: Assign) -> Expression:
        store = self.descend(node)
        merges = _rebinds(node) and self._is_merged(_variable_set_by(node))
        return changed(store, value=self._hidden(store.value)) if merges else store

    def _conditional(self, node: Conditional) -> Expression:
        node = self.descend(node)
        if not _is_private_pointer(node.type):
            return node
        return changed(node, then=self._hidden(node.then), otherwise=self._hidden(node.otherwise))

    def _return(self, node: Return) -> Statement:
        node = self.descend(node)
        return Return(self._hidden(node.value)) if node.value and self._returns > 1 else node


def _is_private_pointer(type: Type) -> bool:
    return isinstance(type, Pointer) and type.space == "private"


def _variable_set_by(node: Assign) -> Variable | None:
    return node.place.variable if isinstance(node.place, Name) else None


def _rebinds(node: Assign) -> bool:
    """Whether it may give a private pointer a new object, unlike `p += n`."""
    value = node.value
    if not _is_private_pointer(value.type):
        return False
    if isinstance(value, tree.Address) and isinstance(root := tree.root_of(value.place), tree.Index):
        value = root.base
    return (tree.variable_read_by(value) or value) is not _variable_set_by(node)


def _exposed(array: Variable) -> Expression:
    return helpers.call(VOID, *_EXPOSE, raw_address(Name(array.type, array), "private"))


def _arrays_in_rival_ways(nodes: list[Statement]) -> list[Variable]:
    """An optimiser makes `if (n) a[i] = 0; else b[j] = 0;` into one store, through a pointer to either."""
    in_memory = set(_subscripted(nodes, lambda index: not isinstance(index, tree.Constant)))
    rivals: list[Variable] = []
    for node in nodes if len(in_memory) > 1 else []:
        ways = [[each for each in _subscripted(walk(way)) if each in in_memory] for way in _ways(node)]
        used = [each for way in ways for each in way]
        rivals += used if sum(map(bool, ways)) > 1 and len(set(used)) > 1 else []
    return [*dict.fromkeys(rivals)]


def _ways(node: Statement) -> list[list[Statement]]:
    match node:
        case tree.If():
            return [*(body for _, body in node.branches), node.otherwise]
        case Conditional():
            return [[node.then], [node.otherwise]]
        case tree.Switch():
            return [[each] for each in node.body]
    return []


def _subscripted(
    nodes: Iterable[Statement], test: Callable[[Expression], bool] = lambda _: True
) -> list[Variable]:
    roots = (tree.root_of(node) for node in nodes if isinstance(node, tree.Index) and test(node.index))
    return [root.variable for root in roots if isinstance(root, Name) and root.variable.space == "private"]
