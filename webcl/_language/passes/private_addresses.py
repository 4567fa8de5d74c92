"""For drivers that take a private variable to be the same for a whole group, if it is only loaded, stored and cast.

Take `int x = 1; barrier(); add(&x, id);`. Every pointer of ours starts as a cast to bytes, and the driver does not see
what happens through that. It gives each work-item its own `x`, but gives them all the last one's `&x`.

This pass makes each such variable the second member of a structure. Its address is then more than a cast, and a
variable that could be kept in a register still can.
"""

from webcl._language import tree
from webcl._language.ctype import UCHAR, Array, Field, Record, Type, is_sealed
from webcl._language.passes.joins import BarrierPass
from webcl._language.passes.nodes import assign, changed, read
from webcl._language.passes.rewriting import Rule
from webcl._language.tree import Expression, Initialize, Member, Name, Statement, Variable, walk

# An optimiser may turn a structure of up to 8 bytes into an integer, which is then reached by a cast again.
_LEAST_GAP = 8


class OffsetAddressedVariables(BarrierPass):
    def rules(self) -> dict[type, Rule]:
        return {Name: self._name, tree.Clear: self._clear}

    def rewrite_affected(self) -> list[Statement]:
        function = self.function
        roots = (tree.root_of(node.place) for node in walk(function.body) if type(node) is tree.Address)
        addressed = {root.variable for root in roots if isinstance(root, Name)}
        self._holders = {
            each: self._holder(each)
            for each in (*function.parameters, *function.variables)
            if each.space == "private" and (each in addressed or _holds_union(each.type))
        }
        function.variables = [each for each in function.variables if each not in self._holders]
        function.variables += self._holders.values()
        function.alignments = {self._holders.get(each, each): n for each, n in function.alignments.items()}
        function.tables = {
            self._holders.get(each, each): self._table(n) for each, n in function.tables.items()
        }
        for each in filter(self._holders.__contains__, function.parameters):
            self.entry.append(changed(assign(each, read(each)), place=self._name(Name(each.type, each))))
        return self.rewrite_all(function.body)

    def _holder(self, variable: Variable) -> tree.Holder:
        type, sealed = variable.type, is_sealed(variable.type)
        gap = max(_LEAST_GAP, type.alignment, self.function.alignments.get(variable, 1))
        fields = (
            Field("gap", Array(UCHAR, gap), 0, 0),
            Field("value", type, gap, 1, volatile=variable.volatile and not sealed),
        )
        size = gap + type.size + -type.size % gap
        return tree.Holder(variable.name, Record("holder", False, size, gap, fields, sealed))

    def _name(self, node: Name) -> Expression:
        if (holder := self._holders.get(node.variable)) is None:
            return node
        return Member(node.type, Name(holder.type, holder), holder.value)

    def _clear(self, node: tree.Clear) -> Expression:
        return changed(node, variable=self._holders.get(node.variable, node.variable))

    def _table(self, node: Initialize) -> Initialize:
        parts = [(self.rewrite(place), value) for place, value in node.parts]
        return Initialize(node.type, self._holders.get(node.variable, node.variable), parts)


def _holds_union(type: Type) -> bool:
    """A union's members are reached by casts too."""
    if isinstance(type, Array):
        return _holds_union(type.element)
    return isinstance(type, Record) and (type.union or any(_holds_union(each.type) for each in type.fields))
