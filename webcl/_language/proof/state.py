"""What is known at one point of a kernel, for every work-item that can get there."""

from __future__ import annotations

from collections.abc import Iterable

from webcl._language.ctype import INT, Scalar
from webcl._language.proof import intervals
from webcl._language.proof.intervals import Interval, clip, hull, whole
from webcl._language.proof.terms import COMPARISONS, MAX_DEPTH, Term, Terms, Value
from webcl._language.tree import Function, Variable

# Beyond every type, for a bound that is open on one side.
_FAR = 1 << 256
# How many levels of a comparison's operands are searched for terms that cancel.
_CANCEL_DEPTH = 4


class State:
    """The value of each variable, and the ranges that conditions have put on terms.

    A variable that is missing can hold anything. A function stands for the value it is returning.
    """

    __slots__ = ("_facts", "_ranges", "terms", "values")

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.values: dict[Variable | Function, Value] = {}
        self._facts: dict[Term, Interval] = {}
        self._ranges: dict[Term, Interval] = {}

    def copy(self) -> State:
        """A state that can change without affecting this one."""
        self.terms.spend(1 + (len(self.values) + len(self._facts)) // 64)
        other = State(self.terms)
        other.values, other._facts = self.values.copy(), self._facts.copy()
        return other

    def range(self, term: Term) -> Interval:
        """The values that a term can have here."""
        if not term.operands:
            return self._facts.get(term, term.bounds)
        result = self._ranges.get(term)
        if result is None:
            result = intervals.wrap(self.exact(term), term.type)
            if fact := self._facts.get(term):
                # If the two have nothing in common this point cannot be reached, and any answer is right.
                result = clip(result, fact.low, fact.high) or fact
            self._ranges[term] = result
        return result

    def exact(self, term: Term) -> Interval:
        """The results of an operation before they wrap."""
        self.terms.spend(1)
        first = self.range(term.operands[0])
        if term.operator == "cast":
            return first
        return intervals.operate(term.operator, term.type, first, self.range(term.operands[1]))

    def apply(self, operator: str, type: Scalar, *operands: Term) -> Term:
        """The result of an operation."""
        term = self.terms.operation(operator, type, *operands)
        return term if term.depth <= MAX_DEPTH else self.terms.leaf(self.range(term))

    def convert(self, term: Term, type: Scalar) -> Term:
        """The result of converting to an integer type other than bool."""
        low, high, _ = whole(type)
        return term if term.bounds.within(low, high) else self.apply("cast", type, term)

    def truth(self, term: Term) -> Term:
        """1 if a term is not zero, else 0."""
        if term.operator in COMPARISONS:
            return term
        return self.apply("!=", INT, term, self.terms.constant(0))

    def assuming(self, term: Term, value: int) -> State | None:
        """This state with a term known to have one value, or None if it cannot."""
        if not self.range(term).holds(value):
            return None
        state = self.copy()
        return state if state._narrow(term, value, value) else None

    def _narrow(self, term: Term, low: int, high: int) -> bool:
        """Record bounds on a term and what follows for its operands. False means a contradiction."""
        before = self.range(term)
        after = clip(before, low, high)
        if after is None or after == before:
            return after is not None
        self._facts[term] = after
        self._ranges.clear()
        if term.operator in COMPARISONS:
            return self._compare(term.operator, bool(after.low), *term.operands)
        if term.operator in ("&", "|"):
            decisive = int(term.operator == "&")
            if after.low == after.high == decisive and all(self.range(t).within(0, 1) for t in term.operands):
                return all(self._narrow(operand, decisive, decisive) for operand in term.operands)
        if term.operator in ("cast", "+", "-", "*"):
            exact = intervals.unwrap(self.exact(term), after, term.type)
            return exact is not None and self._narrow_operands(term, exact.low, exact.high)
        return True

    def _narrow_operands(self, term: Term, low: int, high: int) -> bool:
        """Pass down bounds on the exact result of arithmetic."""
        if term.operator == "cast":
            return self._narrow(term.operands[0], low, high)
        left, right = term.operands
        a, b = self.range(left), self.range(right)
        if term.operator == "*":
            return self._narrow_factor(left, b, low, high) and self._narrow_factor(right, a, low, high)
        if term.operator == "+":
            for_left, for_right = (low - b.high, high - b.low), (low - a.high, high - a.low)
        else:
            for_left, for_right = (low + b.low, high + b.high), (a.low - high, a.high - low)
        return self._narrow(left, *for_left) and self._narrow(right, *for_right)

    def _narrow_factor(self, factor: Term, other: Interval, low: int, high: int) -> bool:
        """Pass down bounds on a product."""
        if other.low <= 0 <= other.high:
            return True
        corners = [(product, divisor) for product in (low, high) for divisor in (other.low, other.high)]
        return self._narrow(factor, min(-(-p // d) for p, d in corners), max(p // d for p, d in corners))

    def _compare(self, operator: str, holds: bool, left: Term, right: Term) -> bool:
        if operator in ("<", "<="):
            gap = int((operator == "<") == holds)
            return self._order(left, right, gap) if holds else self._order(right, left, gap)
        if (operator == "==") == holds:
            return self._order(left, right, 0) and self._order(right, left, 0)
        return self._exclude(left, self.range(right)) and self._exclude(right, self.range(left))

    def _exclude(self, term: Term, other: Interval) -> bool:
        low, high, _ = self.range(term)
        return bool(other.step) or self._narrow(term, low + (low == other.low), high - (high == other.low))

    def _order(self, small: Term, large: Term, gap: int) -> bool:
        """Record that small + gap <= large."""
        if not self._narrow(small, -_FAR, self.range(large).high - gap):
            return False
        if not self._narrow(large, self.range(small).low + gap, _FAR):
            return False
        if not small.operands and not large.operands:
            return True
        weights: dict[Term, int] = {}
        self._add_up(large, 1, weights, _CANCEL_DEPTH)
        self._add_up(small, -1, weights, _CANCEL_DEPTH)
        return 0 not in weights.values() or self._sum_at_least(weights, gap)

    def _add_up(self, term: Term, sign: int, weights: dict[Term, int], depth: int) -> None:
        """Write a term as a weighted sum, so that `start` cancels from `start + k < start + n`."""
        if depth and term.operator in ("cast", "+", "-") and self.exact(term).within(*term.type.limits):
            for operand, weight in zip(term.operands, (1, -1 if term.operator == "-" else 1), strict=False):
                self._add_up(operand, sign * weight, weights, depth - 1)
        else:
            weights[term] = weights.get(term, 0) + sign

    def gap(self, large: Term, small: Term) -> int:
        """The most by which one term can exceed another."""
        weights: dict[Term, int] = {}
        self._add_up(large, 1, weights, _CANCEL_DEPTH)
        self._add_up(small, -1, weights, _CANCEL_DEPTH)
        ranges = ((weight, self.range(term)) for term, weight in weights.items())
        return sum(max(weight * each.low, weight * each.high) for weight, each in ranges)

    def limits_on(self, term: Term, upper: bool) -> list[Term]:
        """The terms that a condition has shown to be no less than `term` or, unless `upper`, no greater."""
        found = []
        for test, fact in self._facts.items():
            if test.operator in ("<", "<=") and not fact.step:
                small, large = test.operands[:: 1 if fact.low else -1]
                if (small if upper else large) is term:
                    found.append(large if upper else small)
        return found

    def _sum_at_least(self, weights: dict[Term, int], least: int) -> bool:
        ranges = {term: self.range(term) for term, weight in weights.items() if weight}
        most = {term: max(weights[term] * r.low, weights[term] * r.high) for term, r in ranges.items()}
        slack = sum(most.values()) - least
        return slack >= 0 and all(
            self._narrow_factor(term, intervals.point(weights[term]), top - slack, top)
            for term, top in most.items()
        )

    def _either(self, other: State) -> State:
        self.terms.spend(1 + (len(self.values) + len(self._facts)) // 8)
        merged = State(self.terms)
        for term, fact in self._facts.items():
            if second := other._facts.get(term):
                merged._facts[term] = fact if fact is second else hull(fact, second)
        for name, value in self.values.items():
            theirs = other.values.get(name)
            if theirs == value:
                merged.values[name] = value
            elif theirs is not None:
                merged.values[name] = self.either_value(value, other, theirs)
        return merged

    def either_value(self, value: Value, other: State, theirs: Value) -> Value:
        """A value that is `value` when control came through here, and `theirs` when through `other`."""
        return tuple(
            a if a is b else self.terms.leaf(hull(self.range(a), other.range(b)))
            for a, b in zip(value, theirs, strict=True)
        )


def join(states: Iterable[State | None]) -> State | None:
    """The state where paths meet, which may be one of those given. None stands for no path."""
    merged = None
    for state in states:
        if state is not None:
            merged = state if merged is None else merged._either(state)
    return merged
