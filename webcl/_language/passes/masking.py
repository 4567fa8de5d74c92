"""Takes a whole group to every barrier, in a kernel where its work-items might part ways.

A driver that runs work-items in turn has no way to leave some of them behind at a barrier. It may take them along
past their own conditions, or resume them with values that they never saved. So here no branch decides whether a
barrier is reached. As in a GPU's warp, all go through both ways, and those that chose the other are masked off.

A work-item that jumps notes the number of the place that it is bound for, and does nothing but meet the others until
it comes there. A loop goes round for as long as any of the group is still in it. The note is volatile, since an
optimiser that could follow it would bring the branches back.
"""

from itertools import count

from webcl._language import tree
from webcl._language.ctype import INT, UINT, VOID, Array, RawPointer, Record, Type
from webcl._language.passes import helpers
from webcl._language.passes.jumps import KINDS, Jumps, kind_of, replace_jumps
from webcl._language.passes.nodes import (
    ZERO,
    assign,
    binary,
    changed,
    is_settled,
    operands,
    pointer_into,
    read,
    with_operands,
)
from webcl._language.passes.rewriting import Pass
from webcl._language.proof.divergence import functions_to_mask
from webcl._language.tree import (
    Call,
    Constant,
    Expression,
    Goto,
    If,
    Label,
    Landing,
    Loop,
    Return,
    Statement,
    Unit,
    Variable,
    walk,
)

_ONE = Constant(INT, 1)
#: Where a work-item is bound for that has returned, or was masked off in the caller.
_OUT = -1

# Two ballots take turns, so that one barrier serves a vote. Each holds the last round in which anyone stayed.
# They are not zeroed: a stale one can only send the whole group on one more empty trip.
_BALLOTS, _ROUND = RawPointer(UINT, "local"), RawPointer(UINT, "private")
_VOTE = "local uint *ballots, private uint *round"
_STAY = "++*round;\n  if (!bound) ballots[*round & 1] = *round;"
_STAYED = "return ballots[*round & 1] == *round;"

_ADDRESSING = (Constant, tree.Symbol, tree.Name, tree.Index, tree.Member, tree.Address, tree.Cast)


class MaskBranches(Pass):
    def run(self) -> Unit:
        self._masked = functions_to_mask(self.unit, self.variant.proved)
        return super().run() if self._masked else self.unit

    def rewrite_function(self) -> list[Statement]:
        function = self.function
        if function.name not in self._masked:
            return function.body
        self._bound = self.temporary(INT, "bound", volatile=True)
        self._vote = self._own_vote() if function.kernel else self._callers_vote()
        self._result = None if function.result == VOID else self._zeroed(function.result)
        self._holding = tree.nodes_holding(function.body, self._waits)
        self._places, self._targets = count(1), {"return": _OUT}
        self._awaited: set[int] = set()
        self._body: list[Statement] = []
        self._run: list[Statement] = []
        self._landing = Landing()
        self._block(function.body)
        self._end_run()
        return [*self._body, Return(read(self._result))] if self._result else self._body

    def _waits(self, node: Statement) -> bool:
        return tree.is_barrier(node) or (type(node) is Call and node.name in self._masked)

    def _own_vote(self) -> list[Expression]:
        ballots, round = Variable("ballots", Array(UINT, 2), "local"), Variable("round", UINT, addressed=True)
        self.function.variables += [ballots, round]
        self.entry += [assign(self._bound, ZERO), assign(round, Constant(UINT, 0))]
        return [pointer_into(ballots, _BALLOTS), pointer_into(round, _ROUND)]

    def _callers_vote(self) -> list[Expression]:
        vote = [Variable("ballots", _BALLOTS), Variable("round", _ROUND)]
        given = Variable("bound", INT)
        self.entry.append(assign(self._bound, read(given)))
        added = {(f"mask_{each.name}", None): each for each in (given, *vote)}
        self.function.hidden = self.function.hidden | added
        return [read(each) for each in vote]

    def _zeroed(self, type: Type) -> Variable:
        """A variable that even a work-item which is masked off may pass on."""
        variable = self.temporary(type)
        self.entry.append(assign(variable, self.zero(type)))
        return variable

    def _end_run(self) -> None:
        """A run is some statements with no barrier, which only the work-items that are not masked off enter."""
        if self._run:
            self._body.append(If([(binary(read(self._bound), "==", 0), [*self._run, self._landing])], []))
        self._run, self._landing = [], Landing()

    def _for_all(self, *statements: Statement) -> None:
        self._end_run()
        self._body += statements

    def _go_to(self, place: int) -> list[Statement]:
        self._awaited.add(place)
        return [assign(self._bound, Constant(INT, place)), Goto(self._landing)]

    def _go_unless(self, condition: Expression, place: int) -> None:
        fails = tree.Unary(INT, "!", self._value(condition))
        self._run.append(If([(fails, self._go_to(place))], []))

    def _arrive(self, place: int) -> None:
        if place in self._awaited:
            self._for_all(If([(binary(read(self._bound), "==", place), [assign(self._bound, ZERO)])], []))

    def _jump(self, jump: Statement) -> list[Statement]:
        gives = isinstance(jump, Return) and jump.value
        result = [assign(self._result, gives) if self._result else gives] if gives else []
        return [*result, *self._go_to(self._targets[kind_of(jump)])]

    def _block(self, statements: list[Statement]) -> None:
        for node in statements:
            if node in self._holding:
                self._statement(node)
            else:
                self._run += replace_jumps([node], Jumps(KINDS), self._jump)

    def _statement(self, node: Statement) -> None:
        match node:
            case If():
                self._if(node.branches, node.otherwise)
            case Loop():
                self._loop(node)
            case tree.Switch():
                self._switch(node)
            case Return(value=Expression() as value):
                self._block([Return(self._value(value))])
            case Expression():
                self._block([self._value(node)])

    def _if(self, branches: list[tuple[Expression, list[Statement]]], otherwise: list[Statement]) -> None:
        end = next(self._places)
        for number, (condition, body) in enumerate(branches, 1):
            last = number == len(branches) and not otherwise
            other = end if last else next(self._places)
            self._go_unless(condition, other)
            self._block(body)
            if not last:
                self._run += self._go_to(end)
                self._arrive(other)
        self._block(otherwise)
        self._arrive(end)

    def _switch(self, node: tree.Switch) -> None:
        value, outer, end = self._value(node.value), self._targets, next(self._places)
        places = {each: next(self._places) for each in node.body if isinstance(each, Label)}
        cases = [step for label, place in places.items() for step in (label, *self._go_to(place))]
        self._run += [tree.Switch(value, cases), *self._go_to(end)]
        self._targets = outer | {"break": end}
        for each in node.body:
            if isinstance(each, Label):
                self._arrive(places[each])
            else:
                self._block([each])
        self._targets = outer
        self._arrive(end)

    def _loop(self, node: Loop) -> None:
        """The group votes after each trip, so in the last one everybody may be masked off."""
        outer, end, step = self._targets, next(self._places), next(self._places)
        self._end_run()
        around, self._body = self._body, []
        if node.condition and node.test_first:
            self._go_unless(node.condition, end)
        self._targets = outer | {"break": end, "continue": step}
        self._block(node.body)
        self._targets = outer
        self._arrive(step)
        self._block([node.step] if node.step else [])
        if node.condition and not node.test_first:
            self._go_unless(node.condition, end)
        stay = helpers.call(VOID, f"void wcl_stay({_VOTE}, int bound)", _STAY, *self._vote, read(self._bound))
        self._for_all(stay, helpers.barrier())
        stayed = helpers.call(INT, f"int wcl_stayed({_VOTE})", _STAYED, *self._vote)
        loop = Loop(stayed, self._body, test_first=False, pragma="#pragma nounroll", site=node.site)
        self._body = [*around, loop]
        self._arrive(end)

    def _value(self, node: Expression) -> Expression:
        """Runs an expression as far as its last barrier, and gives what is left of it."""
        if node not in self._holding:
            return node
        match node:
            case tree.Comma():
                self._block([*node.operands[:-1]])
                return self._value(node.operands[-1])
            case tree.Conditional():
                return self._choice(node.condition, node.then, node.otherwise)
            case tree.Logical():
                right = tree.Unary(INT, "!", tree.Unary(INT, "!", node.right))
                return self._choice(node.left, *((right, ZERO) if node.operator == "&&" else (_ONE, right)))
        keep = self._argument if isinstance(node, Call) and self._waits(node) else self._operand
        node = with_operands(node, [keep(self._value(each)) for each in operands(node)])
        if isinstance(node, tree.Builtin) and tree.is_barrier(node):
            if node.site is not None:
                self._for_all(tree.Probe(VOID, "wcl_pass_by", [read(self._bound)]))
            self._for_all(helpers.barrier(helpers.BOTH_FENCES))
            return Constant(VOID, 0)
        return self._call(node) if isinstance(node, Call) and self._waits(node) else node

    def _choice(self, condition: Expression, then: Expression, otherwise: Expression) -> Expression:
        result = None if then.type == VOID else self._zeroed(then.type)
        ways = [assign(result, each) if result else each for each in (then, otherwise)]
        self._holding.update(tree.nodes_holding([*ways], self._waits))
        self._if([(condition, [ways[0]])], [ways[1]])
        return read(result) if result else Constant(VOID, 0)

    def _call(self, node: Call) -> Expression:
        masked_off = binary(binary(read(self._bound), "!=", 0), "*", _OUT)
        call = changed(node, arguments=[*node.arguments, masked_off, *self._vote])
        result = None if node.type == VOID else self.temporary(node.type)
        self._for_all(assign(result, call) if result else call)
        return read(result) if result else Constant(VOID, 0)

    def _operand(self, value: Expression) -> Expression:
        """Evaluates it now, ahead of any barrier in the next one."""
        steps: list[Expression] = []
        value = self.pin(value, steps)
        self._block([*steps])
        return value

    def _argument(self, value: Expression) -> Expression:
        """Those that are masked off pass it too. That is undefined if they have never set it, but for a structure."""
        given = {*self.function.parameters, *self.function.hidden.values()}

        def is_fixed(node: Statement) -> bool:
            if isinstance(node, tree.Load):
                return is_settled(node) and tree.variable_read_by(node) in given
            return isinstance(node, _ADDRESSING)

        if all(map(is_fixed, walk([value]))) or (isinstance(value.type, Record) and is_settled(value)):
            return value
        variable = self._zeroed(value.type)
        self._run.append(assign(variable, value))
        return read(variable)
