"""Every operation on intervals holds the result for every pair of members, by exhaustion on small sets."""

import operator
import random

import pytest

from webcl._language.ctype import CHAR, UCHAR
from webcl._language.proof import intervals
from webcl._language.proof.intervals import Interval, between, point
from webcl._language.proof.state import State, join
from webcl._language.proof.terms import COMPARISONS, Terms

EXACT = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: int(a / (b or 1)),
    "%": lambda a, b: a - int(a / (b or 1)) * (b or 1),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": lambda a, b: a << b % 8,
    ">>": lambda a, b: a >> b % 8,
    "min": min,
    "max": max,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
}


def members(interval):
    return range(interval.low, interval.high + 1, interval.step or 1)


def random_interval(rng):
    low = rng.choice([rng.randint(-9, 9), rng.randint(0, 3), rng.randint(-128, 100)])
    step, count = rng.choice([1, 1, 1, 2, 3, 4]), rng.randrange(7)
    return Interval(low, low + step * count, step if count else 0)


@pytest.mark.parametrize("symbol", EXACT)
def test_operation_holds_every_result(symbol):
    rng = random.Random(symbol)
    for _ in range(1500):
        a, b, type = random_interval(rng), random_interval(rng), rng.choice([CHAR, UCHAR])
        exact = intervals.operate(symbol, type, a, b)
        results = {int(EXACT[symbol](x, y)) for x in members(a) for y in members(b)}
        assert all(map(exact.holds, results)), (a, b)
        assert all(map(intervals.wrap(exact, type).holds, map(type.wrap, results))), (a, b)
        assert (exact.step == 0) == (exact.low == exact.high), (a, b)
        if not a.step and not b.step:
            assert exact == point(*results)


def test_clipping_keeps_the_spacing():
    assert intervals.clip(Interval(0, 1600, 16), 1, 63) == Interval(16, 48, 16)
    assert intervals.clip(Interval(0, 1600, 16), 1, 15) is None
    assert intervals.wrap(between(256, 260), UCHAR) == between(0, 4)


def random_terms(rng, state):
    """Some terms over two leaves, each with its value for every pair of the leaves' values."""
    a, b = random_interval(rng), random_interval(rng)
    pairs = [(x, y) for x in members(a) for y in members(b)]
    table = {state.terms.leaf(a): [x for x, _ in pairs], state.terms.leaf(b): [y for _, y in pairs]}
    for number in (rng.randint(-3, 3), rng.randint(-100, 100)):
        table[state.terms.constant(number)] = [number] * len(pairs)
    for _ in range(12):
        left, right = rng.choices(list(table), k=2)
        symbol = rng.choice([*EXACT, *COMPARISONS, *"+++---**&|", "cast", "cast"])
        type = rng.choice([CHAR, CHAR, UCHAR])
        if symbol == "cast":
            table[state.convert(left, type)] = [type.wrap(x) for x in table[left]]
        else:
            results = map(EXACT[symbol], table[left], table[right])
            table[state.apply(symbol, type, left, right)] = [type.wrap(result) for result in results]
    return table, len(pairs)


def test_assumptions_keep_every_case_that_meets_them():
    for seed in range(2000):
        rng = random.Random(seed)
        state = State(Terms(10**6))
        table, count = random_terms(rng, state)
        case = rng.randrange(count)
        for term in rng.choices(list(table), k=4):
            other = state.assuming(term, rng.choice(table[term]))
            state = state.assuming(term, table[term][case])
            assert state, seed
            for known in (state, join([other, state])):
                assert all(known.range(term).holds(values[case]) for term, values in table.items()), seed
