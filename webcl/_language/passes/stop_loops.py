"""Makes each loop that may run long end once the stop flag is raised.

A loop ends as if its condition had failed, which is all that a proof has to allow for. Its function runs on, and
each further loop, the caller's too, ends in the same way. A kernel returns at once if no barrier lies ahead.

- An innermost loop runs in strips of many trips and looks between them, so a driver can still count and unroll it.
- Any other looks before each trip. If it holds a barrier the group votes, so that all leave in the same trip.

On a GPU a look costs as much as hundreds of steps. There each work-item counts its steps against a private store
of fuel, and looks only when that has run out.
"""

from webcl._language import tree
from webcl._language.ctype import INT, UINT, VOID, Array, RawPointer, Space
from webcl._language.duration import Durations
from webcl._language.interface import STOP_FLAG_WORD
from webcl._language.passes import helpers
from webcl._language.passes.nodes import ZERO, assign, binary, changed, pointer_into, read, sequence
from webcl._language.passes.rewriting import Pass, Rewriter, Rule
from webcl._language.passes.stop_entry import flag_value
from webcl._language.proof.outline import register_of
from webcl._language.tree import (
    Call,
    Constant,
    Expression,
    If,
    Logical,
    Loop,
    Return,
    Statement,
    Unit,
    Variable,
    walk,
)

# The steps between looks. After a stop, each work-item of a CPU's group may still run this many in turn.
_CPU_STEPS, _GPU_STEPS = 20_000, 100_000

_DUE = f"""if ((*fuel -= spent) < 0) *fuel = stop[{STOP_FLAG_WORD}] ? -1 : {_GPU_STEPS};
  return *fuel < 0;"""
_BLAME = "uint first = stop[0];\n  stop[0] = first ? first : tag;\n  return 1;"
_STOP = "volatile global uint *stop"
_EFFECTS = (tree.Assign, tree.Initialize, tree.Clear, Call, tree.Window)

#: What a work-item carries from loop to loop. Two ballots take turns, so that one barrier serves a vote.
_CARRIED: dict[str, tuple[Space, int]] = {
    "fuel": ("private", 1),
    "turn": ("private", 1),
    "ballots": ("local", 2),
}


class StopLoops(Pass):
    def rules(self) -> dict[type, Rule]:
        unit, polls = self.unit, self.variant.polls
        self._waiting = tree.functions_holding(unit, tree.is_barrier)
        self._polling = tree.functions_holding(unit, polls)
        self._voting = tree.functions_holding(unit, lambda node: polls(node) and self._waits(node))
        # A loop that polls counts its own steps.
        self._durations = Durations(
            unit, self.variant.target.gpu, lambda loop: 0 if polls(loop) else loop.most_trips
        )
        return {Loop: self._loop, Call: self._call}

    def run(self) -> Unit:
        return super().run() if self._polling else self.unit

    def _waits(self, node: Statement) -> bool:
        return any(tree.is_barrier(n) or (type(n) is Call and n.name in self._waiting) for n in walk([node]))

    def _polls(self, *nodes: Statement) -> bool:
        return any(
            self.variant.polls(n) or (type(n) is Call and n.name in self._polling) for n in walk([*nodes])
        )

    def _carried_by(self, function: str) -> list[str]:
        fuel = ["fuel"] if self.variant.target.gpu and function in self._polling else []
        return [*fuel, "turn", "ballots"] if function in self._voting else fuel

    def rewrite_function(self) -> list[Statement]:
        function = self.function
        if function.name not in self._polling:
            return function.body
        self._carried = {name: self._declare(name) for name in self._carried_by(function.name)}
        if not function.kernel:
            return self.rewrite_all(function.body)
        cut = max((at + 1 for at, node in enumerate(function.body) if self._waits(node)), default=0)
        head, tail = function.body[:cut], function.body[cut:]
        # Another work-item may have been cut short before the barrier, and left this one a wrong input.
        between = [If([(flag_value(self, fresh=True), [Return(None)])], [])] if self._polls(*head) else []
        return self.rewrite_all([*head, *between, *self._returning(tail, ZERO)])

    def _declare(self, name: str) -> Expression:
        """A pointer to one of `_CARRIED`, which a kernel owns and any other function is given."""
        space, length = _CARRIED[name]
        pointer = RawPointer(INT, space)
        if not self.function.kernel:
            self.function.hidden = self.function.hidden | {(name, None): Variable(name, pointer)}
            return read(self.function.hidden[name, None])
        variable = Variable(name, INT if length == 1 else Array(INT, length), space)
        self.function.variables.append(variable)
        if space == "private":
            self.entry.append(assign(variable, Constant(INT, _GPU_STEPS if name == "fuel" else 0)))
        return pointer_into(variable, pointer)

    def _call(self, node: Call) -> Expression:
        node = self.descend(node)
        return changed(
            node, arguments=[*node.arguments, *map(self._carried.get, self._carried_by(node.name))]
        )

    def _loop(self, node: Loop) -> Statement:
        loop = self.descend(node)
        if not self.variant.polls(node):
            return loop
        steps = int(min(self._durations.of_trip(node), _GPU_STEPS))
        if self._waits(node):
            stopped = self._vote(self._due(Constant(INT, steps)))
        elif node.test_first and not self._polls(*tree.children(node)):
            return self._in_strips(loop, steps)
        else:
            stopped = self._due(Constant(INT, steps))
        going = self._going(stopped, _tag(node))
        return changed(loop, condition=Logical(INT, "&&", going, loop.condition) if loop.condition else going)

    def _in_strips(self, loop: Loop, steps: int) -> Statement:
        length = max(1, (_GPU_STEPS if self.variant.target.gpu else _CPU_STEPS) // steps)
        trips = Variable("trips", INT)
        self.function.variables.append(trips)
        due, full = self._due(binary(read(trips), "*", steps)), binary(read(trips), "==", length)
        within, count = binary(read(trips), "<", length), assign(trips, binary(read(trips), "+", 1))
        strip = changed(
            loop,
            condition=_both(within, loop.condition) if loop.condition else within,
            step=sequence([loop.step], count) if loop.step else count,
        )
        if self.variant.target.gpu and not self.function.kernel:
            strip.body = Rewriter({Return: lambda node: [due, node]}).rewrite_all(strip.body)
        # A loop that ended by itself is not the one to blame, but on a GPU it has still used fuel.
        if self.variant.target.gpu:
            going = Logical(INT, "&&", self._going(due, binary(full, "*", _tag(loop))), full)
        else:
            going = Logical(INT, "&&", full, self._going(due, _tag(loop)))
        body: list[Statement] = [assign(trips, ZERO), strip]
        if self.variant.target.faults.needs_hidden_exits:
            body.append(assign(trips, binary(read(trips), "+", helpers.unknown_zero())))
        return Loop(going, body, test_first=False)

    def _due(self, steps: Expression) -> Expression:
        """Whether this work-item, `steps` after it last asked, has seen the flag raised."""
        if not self.variant.target.gpu:
            return flag_value(self, fresh=True)
        heading = f"int wcl_due(private int *fuel, int spent, {_STOP})"
        return helpers.call(INT, heading, _DUE, self._carried["fuel"], steps, self.hidden("stop"))

    def _vote(self, due: Expression) -> Expression:
        """One work-item's `due`, and the same for the whole group. Which one's does not matter."""
        ballots, turn = self._carried["ballots"], self._carried["turn"]
        parameters = "local int *ballots, private int *turn"
        cast = helpers.call(
            VOID, f"void wcl_vote({parameters}, int due)", "ballots[*turn] = due;", ballots, turn, due
        )
        count = "*turn ^= 1;\n  return ballots[*turn ^ 1];"
        return sequence(
            [cast, helpers.barrier()], helpers.call(INT, f"int wcl_voted({parameters})", count, ballots, turn)
        )

    def _going(self, stopped: Expression, tag: Expression) -> Expression:
        return tree.Unary(INT, "!", self._blaming(stopped, tag))

    def _blaming(self, stopped: Expression, tag: Expression) -> Expression:
        """`stopped`, which if it holds leaves `tag` in the stop buffer, unless another is there."""
        if self.variant.features.blameless:
            return stopped
        blame = helpers.call(INT, f"int wcl_blame({_STOP}, uint tag)", _BLAME, self.hidden("stop"), tag)
        return Logical(INT, "&&", stopped, blame)

    def _return_if_stopped(self, tag: Expression) -> Statement:
        due = self._due(ZERO)
        return If([(due if tag is ZERO else self._blaming(due, tag), [Return(None)])], [])

    def _returning(self, statements: list[Statement], tag: Expression) -> list[Statement]:
        """Follows whatever may have been cut short with a return, so that its result is not stored."""
        result: list[Statement] = []
        for node in statements:
            if not self._polls(node):
                result.append(node)
            elif isinstance(node, tree.Comma):
                result += self._returning([*node.operands], tag)
            elif isinstance(node, If):
                branches = [(test, self._returning(body, tag)) for test, body in node.branches]
                result.append(If(branches, self._returning(node.otherwise, tag)))
            elif isinstance(node, Loop | tree.Switch):
                inner = _tag(node) if isinstance(node, Loop) and self.variant.polls(node) else tag
                result += [
                    changed(node, body=self._returning(node.body, inner)),
                    self._return_if_stopped(tag),
                ]
            elif isinstance(node, tree.Assign) and not register_of(node.place) and self._polls(node.value):
                steps: list[Expression] = []
                value = self.pin(node.value, steps)
                result += [*steps, self._return_if_stopped(tag), changed(node, value=value)]
            else:
                result += [node, self._return_if_stopped(tag)]
        return result


def _both(within: Expression, condition: Expression) -> Expression:
    """With no branch between them, if evaluating `condition` once more does no harm. A GPU unrolls only that."""
    if any(type(node) in _EFFECTS for node in walk([condition])):
        return Logical(INT, "&&", within, condition)
    return binary(within, "&", tree.Unary(INT, "!", tree.Unary(INT, "!", condition)))


def _tag(loop: Loop) -> Expression:
    assert loop.site is not None
    return Constant(UINT, loop.site + 1)
