"""Random accesses, judged by the definition of a race. Each is replayed with the work-items in other roles."""

import itertools
import random
import re
from typing import NamedTuple

import numpy as np
import pytest

from webcl._api.resource import unwrap

ITEMS, GROUP, CELLS = 128, 64, 2
#: What each line of the kernel may do, from line 2 on. `p` points to the element, and `v` is the value.
LINES = ["write", "read", "write", "atomic", "write", "barrier", "read", "write", "atomic", "write"]
CODE = {"write": "*p = v;", "read": "out[i] += *p;", "atomic": "atomic_add(p, v);"}
FINDING = re.compile(
    r"index (\d+): work-item \((\d+),.*? on line (\d+), and work-item \((\d+),.*? on line (\d+)"
)


class Access(NamedTuple):
    item: int
    line: int
    cell: int
    value: int

    @property
    def kind(self):
        return LINES[self.line - 2]


def source(space, with_barrier):
    lines = [
        f"{{ int2 job = jobs[{line} * {ITEMS} + i]; int v = job.y; {space} int *p = cells + job.x; "
        f"if (v) {CODE[kind]} }}"
        if kind in CODE
        else f"barrier(CLK_{space.upper()}_MEM_FENCE);" * with_barrier
        for line, kind in enumerate(LINES, 2)
    ]
    head = (
        f"kernel void k(global int2 *jobs, global int *out, {space} int *cells) {{ int i = get_global_id(0);"
    )
    return "\n".join([head, *lines, "}"])


def unordered(a, b, space, with_barrier):
    if a.item == b.item or a.cell != b.cell or a.kind == b.kind != "write":
        return False
    if a.item // GROUP != b.item // GROUP:
        return space == "global"
    barrier = LINES.index("barrier") + 2
    return not with_barrier or (a.line < barrier) == (b.line < barrier)


def is_harmless(a, b):
    return a.kind == b.kind == "write" and a.value == b.value


def random_launches(count):
    numbers = random.Random(0)
    for _ in range(count):
        kinds = numbers.choice([["write"], list(CODE)])
        places = [(role, line) for role in range(3) for line, kind in enumerate(LINES, 2) if kind in kinds]
        script = [
            Access(role, line, numbers.randrange(CELLS), numbers.choice([1, 1, 2]))
            for role, line in numbers.sample(places, numbers.randint(2, 6))
        ]
        for items in itertools.permutations(numbers.choice([(0, 1, 40), (3, 63, 64)])):
            yield [each._replace(item=items[each.item]) for each in script]


@pytest.mark.parametrize("with_barrier", [False, True])
@pytest.mark.parametrize("space", ["local", "global"])
def test_a_race_is_found_if_and_only_if_there_is_one(rig, space, with_barrier):
    program = rig.build(source(space, with_barrier))
    told, verdicts = unwrap(program.createKernel("k")).slots[0].findings, set()
    for accesses in random_launches(40):
        jobs = np.zeros((len(LINES) + 2, ITEMS, 2), np.int32)
        for each in accesses:
            jobs[each.line, each.item] = each.cell, each.value
        cells = np.zeros(CELLS, np.int32) if space == "global" else 4 * CELLS
        told.forget()
        findings = rig.run(program, "k", jobs, np.zeros(ITEMS, np.int32), cells, items=ITEMS, group=GROUP)
        pairs = {
            (a.cell, a.item, a.line, b.item, b.line): not is_harmless(a, b)
            for a, b in itertools.permutations(accesses, 2)
            if unordered(a, b, space, with_barrier)
        }
        named = [tuple(map(int, FINDING.search(each).groups())) for each in findings]
        assert set(named) <= set(pairs), (accesses, findings)
        assert bool(named) == any(pairs.values()), (accesses, findings)
        verdicts.add(bool(named))
    assert verdicts == {False, True}
