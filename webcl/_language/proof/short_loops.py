"""Finds, once for a program, the loops that are too short in every launch to need a look at the stop flag."""

from math import inf

from webcl._language import tree
from webcl._language.duration import Durations
from webcl._language.proof.interpreter import analyse
from webcl._language.proof.intervals import between
from webcl._language.proof.plan import Plan

#: The most steps of a work-item in a loop that is never cut short.
SHORT = 30_000

_ANY_NUMBER = between(-(2**63), 2**64 - 1)
_ANY_RANGE = [*[between(0, 2**32)] * 3, *[between(1, 2**32)] * 3, *[between(1, 2**16)] * 3, between(1, 3)]


def mark_short_loops(unit: tree.Unit, gpu: bool) -> None:
    """Takes their sites away, and gives them `most_trips`."""
    loops = [
        node for each in unit.functions.values() for node in tree.walk(each.body) if type(node) is tree.Loop
    ]
    trips = dict.fromkeys(loops, 0.0)
    for name, function in unit.functions.items():
        if loops and function.kernel:
            plan = Plan(unit, name, guards=False)
            found = analyse(plan, [*_ANY_RANGE, *[_ANY_NUMBER] * (2 * len(plan.inputs))], stopping=True).trips
            for loop in plan.loops:
                trips[loop] = max(trips[loop], inf if found is None else found.get(loop, 1))
    durations = Durations(unit, gpu, trips.__getitem__)
    for loop in loops:
        if loop.site is not None and trips[loop] and trips[loop] * durations.of_trip(loop) <= SHORT:
            del unit.sites[loop.site]
            loop.site, loop.most_trips = None, int(trips[loop])
