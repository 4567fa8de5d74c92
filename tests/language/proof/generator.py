"""Seeded kernels that compute indices in many ways, some inside their buffers and some just outside.

Every loop ends, and the buffers are only read.
"""

import random

HEADER = """
constant int TABLE[4] = {3, -1, 8, 20};
int inside(int x, int n) { return x >= 0 && x < n; }
int fold(int x, int n) { if (x < 0) return 0; for (int i = 0; i < 3; i++) if (x < n) return x + i; }
void change(int* x, int by) { *x += by; }
"""
PARAMETERS = "global int* a, global const int* data, int n, uint u"
TYPES = ["int", "int", "int", "uint", "char", "uchar", "short", "long", "ulong", "bool"]
SOURCES = ["n", "u", "get_global_id(0)", "get_local_id(0)", "get_group_id(0)", "get_global_size(0)", "v.x"]
EXTREMES = ["127", "255", "2147483647", "(-2147483647 - 1)", "4294967295u", "4294967296l", "-1"]
VARIABLES = ["x", "y", "z"]
COMPARISONS = ["<", "<", "<=", ">", ">=", "==", "!="]


class KernelMaker:
    """Makes one function with at most `accesses` indexed reads."""

    def __init__(self, seed, accesses=24):
        self.rng = random.Random(seed)
        self.accesses = accesses
        self.counters = []

    def pick(self, *makers):
        return self.rng.choice(makers)()

    def variable(self):
        return self.rng.choice(VARIABLES + self.counters * 2)

    def atom(self):
        rng = self.rng
        if rng.random() < 0.05:
            return rng.choice([*EXTREMES, "data[get_global_id(0) % 16]", "escaped"])
        return rng.choice([self.variable(), self.variable(), rng.choice(SOURCES), str(rng.randrange(9))])

    def number(self, depth=2):
        if depth == 0 or self.rng.random() < 0.3:
            return self.atom()
        choose, a, b = self.rng.choice, self.number(depth - 1), self.number(depth - 1)
        return self.pick(
            lambda: f"({a} {choose('+-')} {b})",
            lambda: f"({a} {choose('+-*')} {self.rng.randint(1, 4)})",
            lambda: f"({a} {choose(['*', '/', '%', '&', '|', '^', '<<', '>>'])} {b})",
            lambda: f"({a} {choose(['/', '%', '&', '>>'])} {self.rng.randint(1, 15)})",
            lambda: f"({choose(['-', '~', '!', *(f'({type})' for type in TYPES)])} {a})",
            lambda: f"({self.condition(depth - 1)} ? {a} : {b})",
            lambda: f"{choose(['min', 'max'])}((int){a}, (int){b})",
            lambda: choose([f"abs((int){a})", f"clamp((int){a}, 0, (int){b})", f"TABLE[{a} & 3]"]),
            lambda: choose([f"fold({a}, {b})", self.condition(depth - 1), f"({choose(VARIABLES)}++)"]),
        )

    def condition(self, depth=2):
        choose = self.rng.choice
        if depth and self.rng.random() < 0.4:
            a, b = self.condition(depth - 1), self.condition(depth - 1)
            return choose([f"({a} && {b})", f"({a} && {b})", f"({a} || {b})", f"({a} & {b})", f"(!{a})"])
        left = choose([self.variable(), self.variable(), self.number(depth)])
        if self.rng.random() < 0.2:
            return f"inside({left}, {self.atom()})"
        return f"({left} {choose(COMPARISONS)} {self.number(min(depth, 1))})"

    def access(self):
        self.accesses -= 1
        if self.accesses < 0:
            return ";"
        index = self.rng.choice([self.variable(), self.number(1), self.number(2)])
        forms = ["a[{}]", "a[{}]", "a[{}]", "p[{}]", "own[0 * n + {}]", "vload2({}, a).y", "*(a + {})"]
        return f"sum += {self.rng.choice(forms).format(index)};"

    def assignment(self):
        choose, target = self.rng.choice, self.rng.choice(VARIABLES)
        return self.pick(
            lambda: f"{target} = {self.number()};",
            lambda: f"{target} = {self.number()};",
            lambda: f"{target} {choose(['+=', '+=', '-=', '*=', '>>='])} {self.atom()};",
            lambda: f"{target} += {self.rng.randint(1, 3)};",
            lambda: choose([f"p += {self.rng.randint(-1, 2)};", f"p = a + {self.atom()};"]),
            lambda: choose([f"v = v.yx + (int){self.atom()};", f"v.x = {self.atom()};"]),
            lambda: f"change(&escaped, {self.atom()});",
        )

    def loop(self, depth):
        rng, counter = self.rng, f"i{len(self.counters)}"
        start, limit, step = f"({self.atom()} & 7)", rng.choice(["n", "5", "12"]), rng.randint(1, 3)
        self.counters.append(counter)
        body = self.block(depth - 1)
        if rng.random() < 0.3:
            body = f"{self.block(0)} if ({self.condition(1)}) {rng.choice(['break', 'continue'])}; {body}"
        self.counters.pop()
        also = f"{rng.choice([*VARIABLES, 'p'])} += {rng.choice(['1', '2', 'n'])}"
        return rng.choice(
            [
                f"for (int {counter} = {start}; {counter} < {limit}; {counter} += {step}) {{ {body} }}",
                f"for (int {counter} = 0; {counter} <= {limit}; {counter} += {step}, {also}) {{ {body} }}",
                f"for (int {counter} = {limit}; {counter} > 0; {counter} /= 2) {{ {body} }}",
                f"for (uint {counter} = {start}; {counter}-- > 0; {also}) {{ {body} }}",
                f"{{ int {counter} = {start}; do {{ {body} }} while (++{counter} < {limit}); }}",
            ]
        )

    def switch(self, depth):
        labels = self.rng.sample(["case 0", "case 1", "case 2", "case 5", "default"], 3)
        cases = [f"{label}: {self.block(depth - 1)} {self.rng.choice(['break;', ''])}" for label in labels]
        return f"switch ((int){self.variable()}) {{ {' '.join(cases)} }}"

    def statement(self, depth):
        if depth == 0 or self.rng.random() < 0.3:
            return self.pick(self.access, self.access, self.assignment)
        return self.pick(
            lambda: f"if ({self.condition()}) {{ {self.block(depth - 1)} }}",
            lambda: f"if ({self.condition()}) {{ {self.block(depth - 1)} }} else {{ {self.block(0)} }}",
            lambda: f"if ({self.condition(0)} && {self.condition(0)}) return sum;",
            lambda: self.loop(depth),
            lambda: self.loop(depth),
            lambda: self.switch(depth),
        )

    def block(self, depth):
        return "\n".join(self.statement(depth) for _ in range(self.rng.randint(1, 3)))

    def function(self, name):
        starts = ["get_global_id(0)", "get_local_id(0)", "n", "0", "1"]
        variables = (f"{self.rng.choice(TYPES)} {each} = {self.rng.choice(starts)};" for each in VARIABLES)
        return f"""int {name}({PARAMETERS}) {{
            {" ".join(variables)}
            int sum = 0, escaped = 0, own[8]; int2 v = (int2)(1, n); global int* p = a;
            {self.block(2)} {self.block(2)}
            return sum;
        }}"""


def program(seeds):
    """For each seed a function `fN` and a kernel `kN` that calls it; and `each`, which calls them all.

    The proofs are about `kN`, but a driver need only compile `each`, to which each site belongs too.
    """
    parts = [HEADER]
    for seed in seeds:
        parts.append(KernelMaker(seed).function(f"f{seed}"))
        parts.append(f"kernel void k{seed}({PARAMETERS}) {{ f{seed}(a, data, n, u); }}")
    cases = "".join(f"case {seed}: *out = f{seed}(a, data, n, u); break;" for seed in seeds)
    parts.append(f"""kernel void each({PARAMETERS}, int seed, global int* out) {{
        out += get_global_id(0);
        switch (seed) {{ {cases} }} }}""")
    return "\n".join(parts)
