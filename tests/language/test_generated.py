"""Seeded, generated kernels, against the driver's own build of the same text.

Every subscript goes through the macro AT. Taken modulo the length it stays in bounds, and the translation
must agree with the original. Otherwise it goes anywhere, and nothing outside the buffers may change.
"""

import random

import numpy as np
import pytest

from tests.language.harness import Guarded, Local, build, launch

KERNELS = 16
LENGTH = 16
SHARED = """
typedef struct { uint first; uint rest[3]; } Row;
typedef struct { global uint *start; uint own[4]; } View;
constant uint table[4] = {3, 1, 4, 1};
uint get(global uint *p, long i) { return p[i]; }
global uint *move(global uint *p, int i) { return p + i; }
"""
# An lvalue with holes for subscripts, and the length of each.
PLACES = [
    ("a[{}]", 16),
    ("*(b + {})", 16),
    ("p[{}]", 8),
    ("(p - 3)[{}]", 8),
    ("*move(b, {})", 16),
    ("(x & 1 ? a : b)[{}]", 16),
    ("((global uchar *)a)[{}]", 64),
    ("((global short2 *)p)[{}].y", 8),
    ("((global uint4 *)b)[{}].z", 4),
    ("((global Row *)a)[{}].rest[{}]", 4, 3),
    ("((global Row *)b + {})->first", 4),
    ("view.start[{}]", 16),
    ("view.own[{}]", 4),
    ("t[{}][{}]", 2, 3),
    ("q[{}]", 3),
    ("l[{}]", 4),
    ("fixed[{}]", 5),
]
READS = [("table[{}]", 4), ("get(b, {})", 16), ("vload3({}, a + 1).y", 5), ("vload2({}, t[0]).x", 1)]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def fill(self, forms, depth):
        text, *lengths = self.random.choice(forms)
        types = ["int", "uint", "long", "size_t", "char"]
        return text.format(
            *(f"({self.random.choice(types)})AT({self.value(depth - 1)}, {n})" for n in lengths)
        )

    def value(self, depth):
        if depth <= 0:
            return self.random.choice(["x", "y", "n", f"{self.random.randrange(20)}u", "(n - 9u)"])
        left, right = self.value(depth - 1), self.value(depth - 2)
        forms = [
            f"(uint){self.fill(PLACES + READS, depth)}",
            f"({left} {self.random.choice(['+', '-', '*', '^', '&', '>>', '<<'])} {right})",
            f"({left} {self.random.choice('/%')} DIVISOR({right}))",
            f"(uint)((short){left} * (char){right} - 7)",
            f"({left} < 9u && {right} ? y : {self.value(depth - 2)})",
        ]
        return self.random.choices(forms, [4, 2, 1, 1, 1])[0]

    def statement(self, depth):
        value, place = self.value(2), self.fill(PLACES, 2)
        forms = [
            f"{place} {self.random.choice(['=', '+=', '^=', '*='])} {value};",
            f"x = {value}; y += ({place})++;",
            f"p = {self.random.choice('ab')} + 3 + AT({value}, 5);",
            f"x = {value}; y ^= atomic_add(&a[AT(x, 16)], y);",
            f"vstore2((uint2)(x, {value}), AT(y, 4), p);",
        ]
        if depth:
            forms.append(f"if ({value} & 1) {{ {self.block(depth - 1, 2)} }} else {self.block(0, 1)}")
            forms.append(f"for (int i = 0; i < 3; i++) {{ x += i; {self.block(depth - 1, 2)} }}")
        return self.random.choice(forms)

    def block(self, depth, count):
        return "{ " + "\n".join(self.statement(depth) for _ in range(count)) + " }"

    def kernel(self, name):
        return f"""kernel void {name}(global uint *a, global uint *b, local uint *l, uint n) {{
          local uint fixed[5];
          uint x = n, y = 1, t[2][3] = {{1, 2, 3, 4, 5, 6}}, *q = t[1];
          global uint *p = a + 4;
          View view = {{b, {{7, 8, 9, 10}}}};
          for (int i = 0; i < 5; i++) fixed[i] = l[i & 3] = i;
          {self.block(2, 12)}
          b[0] ^= x + y + t[0][1] + q[2] + l[1] + fixed[4] + view.own[3];
        }}\n"""


BODY = SHARED + "".join(Generator(seed).kernel(f"k{seed}") for seed in range(KERNELS))
INSIDE = "#define AT(i, n) ((i) % n)\n#define DIVISOR(x) ((x) | 1)\n" + BODY
ANYWHERE = "#define AT(i, n) ((i) + (x & 0))\n#define DIVISOR(x) (x)\n" + BODY


def arguments(seed, round):
    numbers = np.random.default_rng([seed, round])
    top = [24, 300, 1 << 32][round % 3]
    a, b = numbers.integers(0, top, (2, LENGTH), dtype=np.uint32)
    return [a.copy(), b.copy(), Local(16), np.uint32(numbers.integers(top))]


@pytest.fixture(scope="module")
def inside():
    return build(INSIDE), Guarded(INSIDE), Guarded(INSIDE, unguarded=True)


@pytest.fixture(scope="module")
def anywhere():
    return Guarded(ANYWHERE, gpu=False), Guarded(ANYWHERE, gpu=True, report=True)


@pytest.mark.parametrize("seed", range(KERNELS))
def test_in_bounds_the_result_is_the_originals(inside, seed):
    original, *translations = inside
    for round in range(6):
        expected = arguments(seed, round)
        launch(original, f"k{seed}", expected, sizes=False)
        for translation in translations:
            found = arguments(seed, round)
            translation.run(f"k{seed}", *found)
            assert np.array_equal(found[:2], expected[:2])


@pytest.mark.parametrize("seed", range(KERNELS))
def test_out_of_bounds_nothing_outside_changes(anywhere, seed):
    """The harness watches the fences. Two variants agree only if neither has read stray memory."""
    plain, reporting = anywhere
    faults = []
    for round in range(6):
        first, second = arguments(seed, round), arguments(seed, round)
        plain.run(f"k{seed}", *first)
        faults += reporting.run(f"k{seed}", *second)
        assert np.array_equal(first[:2], second[:2])
    assert faults
