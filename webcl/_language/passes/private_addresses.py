"""For drivers that take a private variable to be the same for a whole group, if it is only loaded, stored and cast.

Take `int x = 1; barrier(); add(&x, id);`. Every pointer of ours starts as a cast to bytes, and the driver does not see
what happens through that. It gives each work-item its own `x`, but gives them all the last one's `&x`. Casts also
reach a union's members, an array that an optimiser has made into one integer, and a structure that is being copied.
"""

from webcl._language import tree
from webcl._language.ctype import UCHAR, VOID, Array, Field, RawPointer, Record, Type, is_sealed
from webcl._language.passes.joins import BarrierPass
from webcl._language.passes.nodes import ZERO, changed, read, sequence
from webcl._language.passes.rewriting import Rule
from webcl._language.tree import Call, Expression, Initialize, Member, Name, Return, Statement, Variable, walk

# An optimiser may turn a structure or array of up to 8 bytes into an integer, which is then reached by a cast again.
_LEAST_GAP = 8


class ReturnThroughPointers(BarrierPass):
    """A structure is otherwise returned in a variable of the driver's own, which the next pass could not reach."""

    def rules(self) -> dict[type, Rule]:
        self._changed: set[str] = set()
        return {Call: self._call, Return: self._return}

    def rewrite_function(self) -> list[Statement]:
        """Every function is rewritten, since a kernel with no barrier may call the same ones."""
        function = self.function
        is_used = function.name in self.affected
        if is_used and isinstance(function.result, Record) and self.may_wait_within(*function.body):
            result = Variable("result", RawPointer(function.result, "private"))
            function.hidden, function.result = function.hidden | {("result", None): result}, VOID
            self._changed.add(function.name)
        return self.rewrite_all(function.body)

    def _return(self, node: Return) -> list[Statement]:
        node = self.descend(node)
        if node.value is None or self.function.name not in self._changed:
            return [node]
        type = node.value.type
        place = tree.Index(type, read(self.function.hidden["result", None]), ZERO, type.size)
        return [tree.Assign(type, place, node.value), Return(None)]

    def _call(self, node: Call) -> Expression:
        node = self.descend(node)
        if node.name not in self._changed:
            return node
        result = self.temporary(node.type, "result")
        address = tree.Address(RawPointer(node.type, "private"), Name(node.type, result))
        return sequence([Call(VOID, node.name, [*node.arguments, address])], read(result))


class OffsetAddressedVariables(BarrierPass):
    """Makes each such variable the second member of a structure, so that its address is more than a cast.

    It can still be kept in a register, unless it is a structure itself. An optimiser would split off the pieces of
    one that are only copied. So if a barrier may come between, a store that it cannot place keeps that whole.
    """

    def rules(self) -> dict[type, Rule]:
        return {Name: self._name, tree.Clear: self._clear}

    def rewrite_affected(self) -> list[Statement]:
        function = self.function
        roots = (tree.root_of(node.place) for node in walk(function.body) if type(node) is tree.Address)
        addressed = {root.variable for root in roots if isinstance(root, Name)}
        self._holders = {
            each: self._holder(each)
            for each in (*function.parameters, *function.variables)
            if each.space == "private"
            and (each in addressed or _is_of_records(each.type) or _is_tiny_array(each.type))
        }
        function.variables = [each for each in function.variables if each not in self._holders]
        function.variables += self._holders.values()
        function.alignments = {self._holders.get(each, each): n for each, n in function.alignments.items()}
        function.tables = {
            self._holders.get(each, each): self._table(n) for each, n in function.tables.items()
        }
        for each in filter(self._holders.__contains__, function.parameters):
            self.entry.append(tree.Assign(each.type, self._name(Name(each.type, each)), read(each)))
        if self.may_wait_within(*function.body):
            self.entry += [
                self._pin(each) for each in self._holders.values() if _is_of_records(each.value.type)
            ]
        return self.rewrite_all(function.body)

    def _pin(self, holder: tree.Holder) -> Expression:
        """It might change any member, so a later copy cannot be taken from the parameter that filled the holder."""
        gap = Member(holder.gap.type, Name(holder.type, holder), holder.gap)
        anywhere = self.once("anywhere", "anywhere", ZERO, volatile=True)
        return tree.Assign(UCHAR, tree.Index(UCHAR, gap, anywhere, 1), tree.Constant(UCHAR, 0))

    def _holder(self, variable: Variable) -> tree.Holder:
        type, sealed = variable.type, is_sealed(variable.type)
        gap = max(_LEAST_GAP, type.alignment, self.function.alignments.get(variable, 1))
        fields = (
            Field("gap", Array(UCHAR, gap), 0, 0, volatile=True),
            Field("value", type, gap, 1, volatile=variable.volatile and not sealed),
        )
        size = gap + type.size + -type.size % gap
        return tree.Holder(variable, Record("holder", False, size, gap, fields, sealed))

    def _name(self, node: Name) -> Expression:
        if (holder := self._holders.get(node.variable)) is None:
            return node
        return Member(node.type, Name(holder.type, holder), holder.value)

    def _clear(self, node: tree.Clear) -> Expression:
        return changed(node, variable=self._holders.get(node.variable, node.variable))

    def _table(self, node: Initialize) -> Initialize:
        parts = [(self.rewrite(place), value) for place, value in node.parts]
        return Initialize(node.type, self._holders.get(node.variable, node.variable), parts)


def _is_of_records(type: Type) -> bool:
    return _is_of_records(type.element) if isinstance(type, Array) else isinstance(type, Record)


def _is_tiny_array(type: Type) -> bool:
    return isinstance(type, Array) and type.size <= _LEAST_GAP
