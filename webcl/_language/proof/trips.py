"""Bounds the trips of a loop, from how one trip moves a variable."""

from math import inf

from webcl._language.proof import intervals
from webcl._language.proof.intervals import Interval, point
from webcl._language.proof.state import State
from webcl._language.proof.terms import Term

# A counter that is only known to fit its type says nothing of how long the loop really runs.
_UNKNOWN_DISTANCE = 2**31 - 2**16


def most_trips(again: State, initial: Term, head: Term, end: Term, last_outer_leaf: int) -> float:
    """For a variable that enters the loop as `initial`, and that a trip which goes round `again` takes from `head`
    to `end`. Terms up to `last_outer_leaf` are the same in every trip.
    """
    values = again.range(head)
    end = _unconverted(again, end)
    if stride := _stride(again, head, end):
        rising = stride.low > 0
        if not rising and stride.high >= 0:
            return inf
        # A limit that lies near the start, as in `for (x = centre - r; x <= centre + r; x++)`, says more than ranges.
        limits = [limit for limit in again.limits_on(head, rising) if limit.newest <= last_outer_leaf]
        gaps = [again.gap(limit, initial) if rising else again.gap(initial, limit) for limit in limits]
        distance = max(0, min([values.high - values.low, *gaps]))
        return (
            distance // (stride.low if rising else -stride.high) + 2 if distance < _UNKNOWN_DISTANCE else inf
        )
    if values.low > 0 and _scales(again, head, end):
        return values.high.bit_length() + 1
    return inf


def _is_exact(state: State, term: Term) -> bool:
    return state.exact(term).within(*term.type.limits)


def _unconverted(state: State, term: Term) -> Term:
    while term.operator == "cast" and _is_exact(state, term):
        term = term.operands[0]
    return term


def _stride(state: State, head: Term, end: Term) -> Interval | None:
    """What was added to `head` to make `end`, if that is how it was made and nothing wrapped."""
    if end is head:
        return point(0)
    if end.operator not in ("+", "-") or not _is_exact(state, end):
        return None
    left, right = (_unconverted(state, operand) for operand in end.operands)
    if before := _stride(state, head, left):
        return intervals.operate(end.operator, end.type, before, state.range(right))
    return state.range(left) if end.operator == "+" and right is head else None


def _scales(state: State, head: Term, end: Term) -> bool:
    """Whether `end` is at least double a positive `head`, or at most half of it."""
    least = {"*": 2, "/": 2, "<<": 1, ">>": 1}.get(end.operator)
    if least is None or not _is_exact(state, end) or _unconverted(state, end.operands[0]) is not head:
        return False
    return state.range(end.operands[1]).within(
        least, 8 * end.type.size - 1 if least == 1 else end.type.limits[1]
    )
