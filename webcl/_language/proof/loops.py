"""Finds what holds on every trip of a loop.

The loop's body is run on a guess at the variables it carries. A guess that the end of the body falls within
again holds for every trip, and only the findings of such a run are kept.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from webcl._language.ctype import LONG, Scalar
from webcl._language.proof.intervals import Interval, between, hull, spread, whole
from webcl._language.proof.plan import Writes
from webcl._language.proof.state import State
from webcl._language.proof.terms import Term, lane_types
from webcl._language.proof.trips import most_trips
from webcl._language.tree import Loop, Variable

# Guesses after this many leap to a variable's whole type.
_CAREFUL_GUESSES = 3
_TIGHTENINGS = 3
_MOST_UNROLLED = 17
# A first leap stops well short of the type's limit, so that the next increment does not wrap.
_FAR = 1 << 30

# One term of a variable's value.
_Lane = tuple[Variable, int]
# An operator, + or -, and its right operand; or None for no change.
_Increment = tuple[str, Term] | None


@dataclass
class Trip:
    """One run of a loop's body: the states that go round, leave and return, and the sites not proved.

    `stopped` is the state in which the stop flag can end the loop, and `trips` has the most that each inner one made.
    """

    again: State | None
    leaving: State | None
    returning: list[State]
    failed: set[int]
    stopped: State | None
    trips: dict[Loop, float]


class LoopSolver:
    """Solves one loop for one state on entry. `run` interprets a trip from a state that it may change."""

    def __init__(self, entry: State, writes: Writes, run: Callable[[State], Trip]) -> None:
        self._entry = entry
        self._terms = entry.terms
        self._run = run
        for variable in writes.declared:
            entry.values.pop(variable, None)
        self._carried = [variable for variable in writes.carried if variable in entry.values]
        self._types = {
            (variable, position): type
            for variable in self._carried
            for position, type in enumerate(lane_types(variable.type))
        }
        self._initial = {lane: entry.values[lane[0]][lane[1]] for lane in self._types}
        self._last_outer_leaf = self._terms.leaves

    def solve(self) -> tuple[Trip, float]:
        """Give findings that cover every trip, and the most trips that there can be."""
        start = guess = {lane: self._entry.range(term) for lane, term in self._initial.items()}
        heads = self._leaves(guess)
        trip = self._run_from(heads)
        increments = self._increments(heads, trip)
        guesses = 0
        while (grown := self._including(guess, trip)) != guess:
            guess = {lane: _widen(guess[lane], grown[lane], self._types[lane], guesses) for lane in guess}
            trip = self._run_from(heads := self._leaves(guess))
            guesses += 1
        # The leaps overshoot. What the loop starts with and what comes round again is all that it can hold.
        for _ in range(_TIGHTENINGS):
            if (tighter := self._including(start, trip)) == guess:
                break
            guess = tighter
            trip = self._run_from(heads := self._leaves(guess))
        trips = self._most_trips(heads, trip.again) if trip.again else 1
        if trip.failed and self._terms.can_afford_extras and sum(map(bool, increments.values())) > 1:
            trip.failed = self._count_trips(guess, increments, trip.failed)
        if trip.failed and self._terms.can_afford_extras:
            trip.failed = self._unroll(trip.failed)
        return trip, trips

    def _most_trips(self, heads: dict[_Lane, Term], again: State) -> float:
        bounds = (
            most_trips(again, self._initial[lane], head, ends[lane[1]], self._last_outer_leaf)
            for lane, head in heads.items()
            if (ends := again.values.get(lane[0]))
        )
        return min(bounds, default=inf)

    def _unroll(self, failed: set[int]) -> set[int]:
        """Try the sites again one trip at a time, which follows a stride that doubles as a count halves."""
        state = self._entry.copy()
        again_failed: set[int] = set()
        for _ in range(_MOST_UNROLLED):
            trip = self._run(state)
            again_failed |= trip.failed
            if trip.again is None:
                return failed & again_failed
            if trip.leaving or failed <= again_failed or not self._terms.can_afford_extras:
                break
            state = trip.again
        return failed

    def _leaves(self, guess: dict[_Lane, Interval]) -> dict[_Lane, Term]:
        return {lane: self._terms.leaf(bounds) for lane, bounds in guess.items()}

    def _run_from(self, heads: dict[_Lane, Term]) -> Trip:
        self._terms.spend(len(heads))
        state = self._entry.copy()
        for variable in self._carried:
            state.values[variable] = tuple(heads[variable, i] for i in range(len(state.values[variable])))
        return self._run(state)

    def _including(self, guess: dict[_Lane, Interval], trip: Trip) -> dict[_Lane, Interval]:
        """Grow a guess to hold the values that go round again."""
        if trip.again is None:
            return guess
        grown = {}
        for lane, bounds in guess.items():
            value = trip.again.values.get(lane[0])
            grown[lane] = hull(
                bounds, trip.again.range(value[lane[1]]) if value else whole(self._types[lane])
            )
        return grown

    def _increments(self, heads: dict[_Lane, Term], trip: Trip) -> dict[_Lane, _Increment]:
        """The lanes that a trip changed by an amount fixed before the loop."""
        found: dict[_Lane, _Increment] = {}
        for lane, head in heads.items():
            if trip.again and (value := trip.again.values.get(lane[0])):
                size = self._types[lane].size
                end = _without_casts(value[lane[1]], size)
                if value[lane[1]] is head:
                    found[lane] = None
                elif end.operator in ("+", "-") and end.type.size >= size:
                    base, amount = end.operands
                    if _without_casts(base, size) is head and amount.newest <= self._last_outer_leaf:
                        found[lane] = (end.operator, amount)
        return found

    def _count_trips(
        self, invariant: dict[_Lane, Interval], increments: dict[_Lane, _Increment], failed: set[int]
    ) -> set[int]:
        """Try the sites again with stepped variables written as `initial + trips * amount`.

        A test of one variable then bounds the trips, and so the others. This is a proof by induction: it
        counts if each variable takes the same step again and the trips stay below the number assumed.
        """
        stepped = {lane: increment for lane, increment in increments.items() if increment}
        most = min(self._room(lane, amount) for lane, (_, amount) in stepped.items())
        for _ in range(2):
            trips = self._terms.leaf(between(0, most))
            heads = self._leaves(invariant) | {lane: self._initial[lane] for lane in increments}
            for lane, (operator, amount) in stepped.items():
                distance = self._entry.apply("*", LONG, trips, amount)
                heads[lane] = self._entry.apply(operator, self._types[lane], self._initial[lane], distance)
            trip = self._run_from(heads)
            if trip.again is None or not increments.items() <= self._increments(heads, trip).items():
                break
            reached = trip.again.range(trips).high + 1
            if reached > most:
                break
            failed, most = failed & trip.failed, reached
            if not failed:
                break
        return failed

    def _room(self, lane: _Lane, amount: Term) -> int:
        """Roughly how many steps a lane can take before it wraps."""
        low, high, _ = self._entry.range(amount)
        return min(self._types[lane].limits[1], _FAR * _FAR) // 2 // max(-low, high, 1)


def _without_casts(term: Term, size: int) -> Term:
    """Look through conversions that keep the low `size` bytes."""
    while term.operator == "cast" and term.type.size >= size:
        term = term.operands[0]
    return term


def _widen(old: Interval, new: Interval, type: Scalar, guesses: int) -> Interval:
    """Leap ahead of whichever bounds are moving."""
    if old == new:
        return old
    least, greatest = type.limits
    if guesses > _CAREFUL_GUESSES:
        return whole(type)
    far = min(_FAR if type.size < 8 else _FAR * _FAR, greatest // 2)
    low, high = new.low, new.high
    if low < old.low:
        low = next(bound for bound in (0, max(-far, least), least) if bound <= low)
    if high > old.high:
        high = far if high <= far else greatest
    return spread(new.low, 1 if guesses and new.step != old.step else new.step, low, high)
