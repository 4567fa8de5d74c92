"""Runs a kernel once for all its work-items, over ranges in place of numbers."""

from functools import partial
from typing import NamedTuple

from webcl._language import tree
from webcl._language.ctype import ULONG, Pointer, Scalar
from webcl._language.proof.expressions import Evaluator
from webcl._language.proof.intervals import wrap
from webcl._language.proof.launch import FIRST_ARGUMENT, Box, work_items
from webcl._language.proof.loops import LoopSolver, Trip
from webcl._language.proof.outline import is_register
from webcl._language.proof.plan import Plan
from webcl._language.proof.state import State, join
from webcl._language.proof.terms import OutOfSteps, Term, Terms, Value, lane_types

# A step takes a few microseconds.
STEP_BUDGET = 100_000


class Findings(NamedTuple):
    """What holds for every launch in a box."""

    proved: frozenset[int]
    #: The most trips of each loop that has a site and can be reached. None if the steps ran out.
    trips: dict[tree.Loop, float] | None


def analyse(plan: Plan, box: Box, stopping: bool) -> Findings:
    """If `stopping`, the findings hold even though each loop that has a site may be cut short."""
    terms = Terms(STEP_BUDGET)
    state = State(terms)
    numbers = iter(box[FIRST_ARGUMENT:])
    for parameter in plan.inputs.values():
        if isinstance(parameter.type, Pointer):
            state.values[parameter] = (terms.leaf(wrap(next(numbers), ULONG)), terms.constant(0))
        else:
            types = lane_types(parameter.type)
            state.values[parameter] = tuple(terms.leaf(wrap(next(numbers), type)) for type in types)
    interpreter = _Interpreter(plan, state, work_items(box, terms), stopping)
    try:
        interpreter.run(plan.kernel.body, state)
    except (OutOfSteps, RecursionError):
        return Findings(frozenset(), None)
    return Findings(plan.sites - interpreter.failed, interpreter.trips)


class _Interpreter(Evaluator):
    """Statements take a state, which they may change, and give the next, or None if control cannot go on."""

    def __init__(self, plan: Plan, state: State, items: dict[tuple[str, int], Term], stopping: bool) -> None:
        super().__init__(plan, state, items, plan.untrusted_when_stopping if stopping else plan.untrusted)
        self.trips: dict[tree.Loop, float] = {}
        self._stopping = stopping
        self._function = plan.kernel
        self._jumps: dict[str, list[State]] = {"break": [], "continue": [], "return": []}

    def run(self, statements: list[tree.Statement], state: State | None) -> State | None:
        """Interpret statements in turn."""
        self.terms.spend(len(statements) // 32)
        for statement in statements:
            if state is None:
                break
            if statement in self.plan.live:
                self.state = state
                state = self._execute(statement)
        return state

    def _execute(self, statement: tree.Statement) -> State | None:
        match statement:
            case tree.Expression():
                self.evaluate(statement)
                return self.state
            case tree.If():
                return self._if(statement)
            case tree.Loop():
                return self._loop(statement)
            case tree.Switch():
                return self._switch(statement)
            case tree.Jump():
                self._jumps[statement.keyword].append(self.state)
            case tree.Return():
                if statement.value:
                    result = self.evaluate(statement.value)
                    self.state.values[self._function] = result
                self._jumps["return"].append(self.state)
        return None

    def _test(
        self, condition: tree.Expression | None, state: State | None
    ) -> tuple[State | None, State | None]:
        if state is None or condition is None:
            return state, None
        self.state = state
        return self.branch(condition)

    def _if(self, statement: tree.If) -> State | None:
        ends = []
        remaining: State | None = self.state
        for condition, body in statement.branches:
            taken, remaining = self._test(condition, remaining)
            ends.append(self.run(body, taken))
        return join([*ends, self.run(statement.otherwise, remaining)])

    def _switch(self, statement: tree.Switch) -> State | None:
        (value,) = self.evaluate(statement.value)
        assert isinstance(statement.value.type, Scalar)
        if statement.value in self.untrusted and self.state.range(value).step:
            self.note_split()
        entry, outer = self.state, self._jumps
        self._jumps = {**outer, "break": []}
        state: State | None = None
        has_default = False
        for item in statement.body:
            if not isinstance(item, tree.Label):
                state = self.run([item], state)
            elif item.value is None or statement.value in self.untrusted:
                has_default |= item.value is None
                state = join([state, entry.copy()])
            else:
                state = join([state, entry.assuming(value, statement.value.type.wrap(item.value))])
        breaks, self._jumps = self._jumps["break"], outer
        return join([state, *breaks, None if has_default else entry])

    def _loop(self, loop: tree.Loop) -> State | None:
        failed, jumps, trips = self.failed, self._jumps, self.trips
        trip, most = LoopSolver(self.state, self.plan.writes(loop), partial(self._trip, loop)).solve()
        failed |= trip.failed
        jumps["return"] += trip.returning
        for each, count in [*trip.trips.items(), (loop, most)]:
            trips[each] = max(count, trips.get(each, 0))
        self.failed, self._jumps, self.trips = failed, jumps, trips
        return join([trip.leaving, trip.stopped])

    def _trip(self, loop: tree.Loop, start: State) -> Trip:
        self.failed, self._jumps, self.trips = set(), {"break": [], "continue": [], "return": []}, {}
        stopped = self._stopped(loop, start) if loop.test_first else None
        state, leaving = self._test(loop.condition if loop.test_first else None, start)
        state = self.run(loop.body, state)
        state = self.run([loop.step] if loop.step else [], join([state, *self._jumps["continue"]]))
        if not loop.test_first:
            stopped = self._stopped(loop, state)
            state, leaving = self._test(loop.condition, state)
        leaving = join([leaving, *self._jumps["break"]])
        return Trip(state, leaving, self._jumps["return"], self.failed, stopped, self.trips)

    def _stopped(self, loop: tree.Loop, state: State | None) -> State | None:
        return state.copy() if state and self._stopping and loop.site is not None else None

    def call(self, node: tree.Call) -> Value | None:
        """Interpret the callee afresh for each call, so that each caller's values stay apart."""
        arguments = [self.evaluate(argument) for argument in node.arguments]
        callee = self.plan.unit.functions[node.name]
        if callee not in self.plan.live:
            return None
        for parameter, argument in zip(callee.parameters, arguments, strict=True):
            if parameter in self.plan.needed and is_register(parameter):
                self.state.values[parameter] = argument
        caller, jumps = self._function, self._jumps
        self._function, self._jumps = callee, {"break": [], "continue": [], "return": []}
        end = self.run(callee.body, self.state)
        # After a call that never returns, any state is right.
        self.state = join([end, *self._jumps["return"]]) or self.state
        self._function, self._jumps = caller, jumps
        self.terms.spend(len(callee.variables) // 16)
        for variable in (*callee.parameters, *callee.variables):
            self.state.values.pop(variable, None)
        return self.state.values.pop(callee, None)
