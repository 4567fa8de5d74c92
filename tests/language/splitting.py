"""Seeded kernels whose work-items part ways round barriers, by every kind of branch, jump and expression.

Each work-item keeps to its own cells, so the kernel should give what it gives with its barriers taken out.
"""

import random

HEADING = """
#ifndef MEET
#define MEET barrier(CLK_LOCAL_MEM_FENCE)
#endif
#define OWN int id = get_local_id(0), k = 1; uint x = id + n, y = data[id], w[4] = {1, 2, 3, 4}, *p = w; \\
    pair s = {x, 5};
typedef struct { uint a, b; } pair;
"""
#: Goes before a program, to leave it with no barrier: not even the one that ends the zeroing of local memory.
ALONE = "#define MEET (void)0\n#define local\n"
PARAMETERS = "global uint *out, global const uint *data, local uint *cell, int n"
ARGUMENTS = "out, data, cell, n"
CONDITIONS = (
    *("id < n", "id >= n", "id & 1", "id == n", "id != k", "(id >> 2) & 1"),
    *("n > 2", "n & 1", "k == 1", "x % 3 == 0", "y & 4", "data[n] & 1", "*cell & 2"),
)
WORK = (
    *("x = x * 3 + y;", "y ^= data[x & 63];", "*out = *out * 5 + x;", "*cell += x; y += *cell;", "x += k;"),
    *("w[x & 3] += y;", "p = w + (y & 3);", "p = &y;", "x += (*p)++;", "{ pair t = s; t.a += x; s = t; }"),
    *("y += s.a + s.b;", "for (uint j = 0; j < (y & 7); j++) x += data[j];"),
)
# The functions that a kernel may call: the type of each, what it returns, and a use of it.
FUNCTIONS = {
    "number": ("uint", "x + y", f"number({ARGUMENTS} + (x & 1), &y)"),
    "record": ("pair", "s", f"record({ARGUMENTS}, w + 1).a"),
    "pointer": ("global const uint *", "data + (x & 7)", f"*pointer({ARGUMENTS}, &s.b)"),
}


class Generator:
    def __init__(self, seed):
        self._random = random.Random(seed)
        self._calls, self._result = [], ""

    def _choose(self, *forms):
        form = self._random.choice(forms)
        return form() if callable(form) else form

    def _call(self):
        return self._choose(*self._calls, "(MEET, y)")

    def _condition(self):
        plain = self._choose(*CONDITIONS)
        if self._random.random() < 0.85:
            return plain
        return self._choose(
            f"({self._call()} & 1)", f"({plain}) && {self._call()} % 3", f"({plain}) || {self._call()} % 2"
        )

    def _statement(self, depth, jumps):
        test, trips = self._condition, self._choose("2", "id % 3", "n % 4", "data[id] % 3")

        def block(*allowed):
            return self.block(depth - 1, {*jumps, *allowed})

        def body():
            return block("break", "continue")

        compound = (
            lambda: f"if ({test()}) {block()}",
            lambda: f"if ({test()}) {block()} else if ({test()}) {block()} else {block()}",
            lambda: f"for (int k = 0; k < {trips}; {self._choose('', '', 'MEET, ')}k++) {body()}",
            lambda: f"{{ int k = 0; do {body()} while (++k < {trips} && ({test()})); }}",
            lambda: f"for (int k = 0;; k++) {{ if (k >= {trips}) break; {body()} }}",
            lambda: (
                f"switch ({self._choose('id', 'n', 'x')} % 4) {{ case 0: {block('break')} "
                f"{self._choose('default', 'case 3')}: {block('break')} break; case 1: {block('break')} }}"
            ),
        )
        simple = (
            *[lambda: self._choose(*WORK)] * 4,
            *["MEET;"] * 2,
            lambda: self._choose(
                f"x += x++ * {self._call()} + y;",
                f"w[y++ & 3] += {self._call()};",
                f"y = ({test()}) ? {self._call()} : x;",
            ),
            lambda: f"if ({test()}) {self._choose(*sorted(jumps), f'return {self._result}')};",
        )
        return self._choose(*simple, *compound * (depth > 0))

    def block(self, depth, jumps=()):
        statements = (self._statement(depth, jumps) for _ in range(self._random.randint(1, 3)))
        return "{ " + " ".join(statements) + " *out += x; }"

    def program(self):
        functions = []
        for name in self._random.sample(sorted(FUNCTIONS), 2):
            kind, self._result, call = FUNCTIONS[name]
            body = f"OWN {self.block(1)} MEET; *lent += x; return {self._result};"
            functions.append(f"{kind} {name}({PARAMETERS}, uint *lent) {{ {body} }}\n")
            self._calls.append(call)
        self._result = ""
        return f"""{HEADING}{"".join(functions)}
kernel void k(global uint *out, global const uint *data, int n) {{
    local uint cells[256];
    local uint *cell = cells + get_local_id(0);
    OWN out += get_global_id(0);
    {self.block(2)}
    {self.block(1)}
    *out ^= x + y + w[x & 3] + s.a;
}}"""
