"""Seeded kernels in which a group works together: barriers, local memory, grid-stride and data-dependent loops.

Each is correct whatever `data` holds, for groups of up to 64. Every barrier is reached by the whole group, every
loop ends, and between two barriers a work-item either keeps to its own four cells or writes none.
"""

import random
from collections.abc import Iterable
from pathlib import Path

KERNELS_IN_A_FILE = 4

SHARED = """
void meet(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
// The same as `x & 3`, in a form that tells a proof nothing.
uint quarter(uint x) { return x - (x & ~3u); }
uint settle(volatile local uint *cell, uint x) { do *cell = x | 1; while (*cell != (x | 1)); return *cell; }
uint first_odd(global const uint *data, uint from) {
  for (uint j = from & 7; j < 12; j++) if (data[j] & 1) return j;
  return 0;
}
// The whole group must call these.
uint swap(volatile local uint *cells, uint at, uint x) {
  meet();
  uint seen = cells[at];
  meet();
  if (x & 1) return seen;
  return seen + cells[4 * get_local_id(0) + quarter(x)];
}
void add_if(int all, global uint *out, int id, int n, uint x) {
  if (!all) return;
  meet();
  if (id < n) out[id + quarter(x) - (x & 3)] += x;
}
"""


class Generator:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)

    def _choose(self, *forms: str) -> str:
        return self._random.choice(forms)

    def _cell(self) -> str:
        """One of the work-item's own."""
        return f"{self._choose('cells', 'lent')}[own + {self._choose('slot', 'slot', '(x & 3)', '1')}]"

    def _value(self) -> str:
        term = self._choose("y", "me", "n", "data[y & 15]", "data[quarter(x)]", "kept[slot]", self._cell())
        return f"(x {self._choose('+', '^', '* 3 +', '/ 3 -')} {term})"

    def _own_work(self, depth: int) -> str:
        """A statement that a work-item can run whether or not the others do."""
        cell, value = self._cell(), self._value()
        fixed = f"{self._choose('cells', 'lent')}[own + slot]"
        forms = [
            f"x = {value};",
            f"{cell} {self._choose('=', '+=')} {value};",
            f"kept[quarter(y)] = {value}; y++;",
            f"y = {value} | 1; do {fixed} = y; while ({fixed} != y);",
            f"do {{ y = {fixed} + 1; {fixed} = y; }} while ({fixed} != y);",
            f"while (atomic_or(&{fixed}, 1) == 0) y++;",
            f"x += settle(&{cell}, y);",
            f"{fixed} = (y & 3) + 1; for (uint j = 0; j < 9; j += {fixed}) x += data[j];",
            "for (uint j = x & 15; j; j = data[j] % j) y += j;",
            "y += first_odd(data, x);",
            f"{{ uint w[300]; int m = {value} % 99; for (int j = 0; j <= m; j++) w[j] = j ^ x; y += w[y % (m + 1)]; }}",
            f"x += (y & 1) && {cell} > 2 ? data[quarter(y)] : kept[quarter(x)];",
            f"switch (x & 3) {{ case 0: y++; case 1: {cell} += y; break; default: x = {value}; }}",
        ]
        if depth:
            inner = self._own_block(depth - 1)
            forms += [
                f"if ({value} & 1) {inner} else {self._own_block(0)}",
                f"for (uint j = 0; j < data[slot] % 4; j++) {inner}",
                f"for (uint j = 0;; j++) {{ if (j >= (data[me & 7] & 3)) break; {inner} }}",
            ]
        return self._choose(*forms)

    def _own_block(self, depth: int) -> str:
        return "{ " + " ".join(self._own_work(depth) for _ in range(self._random.randint(1, 2))) + " }"

    def _work(self, leave: str) -> str:
        """What a work-item does for the element `i`. It may `leave` early."""
        store = self._choose(
            "out[i] += x + y;",
            f"if ({self._value()} & 1) out[i] = x; else out[i + quarter(y) - (y & 3)] += y;",
            f"if (x & 2) {{ {leave} }} out[i + quarter(x) - (x & 3)] ^= y;",
        )
        return f"slot = quarter(data[i]); {self._own_block(1)} {store}"

    def _rounds(self, meet: str) -> str:
        """Work for some of the group, between barriers. An optimiser takes its conditions out of any loop."""
        some = ("me < 5", "id < n", "me & 1", "1")
        return " ".join(
            f"if ({self._choose(*some)}) {{ {self._own_block(0)} {self._cell()}++; }} {meet}"
            for _ in range(self._random.randint(2, 3))
        )

    def _phase(self, depth: int, last: bool = False) -> str:
        """A statement that the whole group runs. After the `last` one there is no barrier."""
        meet = self._choose("barrier(CLK_LOCAL_MEM_FENCE);", "meet();")
        strided = f"for (int i = id; i < n; i += get_global_size(0)) {{ {self._work('continue;')} }}"
        single = self._work("return;" if last else "")
        neighbour = f"(me + {self._random.randint(1, 9)}) % size * 4 + slot"
        uniform = self._choose("n > 4", "get_group_id(0) == 0", "data[0] < 200", "id < 1000 * n")
        forms = [
            f"{strided} {meet}",
            f"{meet} {strided}",
            f"{meet} if (id < n) {{ int i = id; {single} }}",
            f"for (int j = 0; j < 40; j++) y += data[j] / (x | 1); if (id < n) {{ int i = id; {single} }}",
            f"{meet} y += {self._choose('cells', 'lent')}[{neighbour}]; {meet}",
            f"{meet} for (uint s = size / 2; s; s /= 2) {{ if (me < s) cells[own] += cells[own + 4 * s]; {meet} }}",
            f"y += {self._choose('', f'{uniform} && ')}swap(cells, {neighbour}, x);",
            f"add_if({uniform}, out, id, n, {self._value()});",
            self._rounds(meet),
        ]
        if not depth or self._random.random() < 0.3:
            return self._choose(*forms)
        first, second = self._phase(depth - 1), self._phase(0)
        return self._choose(
            f"for (int r = 0;; r++) {{ if (r > data[2] % 3) break; {self._rounds(meet)} {first} }}",
            f"for (int r = 0; r <= n % 3; r++) {{ {meet} if ({uniform}) {{ {self._rounds(meet)} }} }}",
            f"for (int r = 0; r < 3; r++) {{ {first} if (r == n % 3) {self._choose('break', 'continue')}; {second} }}",
            f"{{ uint r = data[1] & 1; do {{ {first} }} while (r--); }}",
            f"switch (n & 1) {{ case 0: {{ {first} }} {self._choose('break;', '')} default: {{ {second} }} }}",
            f"for (int r = 0; r <= n % 3; r++) {{ {self._phase(depth - 1)} }}",
            f"if ({uniform}) {{ {self._phase(depth - 1, last)} }}",
            f"if ({uniform}) {{ {self._phase(depth - 1, last)} }} else {{ {self._phase(0, last)} }}",
            f"if (!({uniform})) return; {self._phase(depth - 1, last)}",
        )

    def kernel(self, name: str, ending: str) -> str:
        """A work-item that returns early passes by the `ending`."""
        volatile = self._choose("", "volatile ")
        size = self._choose("64", "64", "1", "2", "7")
        phases = "\n  ".join(
            self._phase(self._random.randint(1, 2)) for _ in range(self._random.randint(1, 2))
        )
        return f"""
__attribute__((reqd_work_group_size({size}, 1, 1)))
kernel void {name}(global uint *out, global const uint *data, {volatile}local uint *lent, int n) {{
  {volatile}local uint cells[256];
  int id = get_global_id(0);
  uint me = get_local_id(0), size = get_local_size(0), own = 4 * me;
  uint x = me, y = n, slot = 0, kept[4] = {{1, 2, 3, 4}};
  for (int j = 0; j < 4; j++) cells[own + j] = lent[own + j] = me + j;
  {phases}
  if (id < n) out[id] ^= x + y + cells[own];
  {self._phase(1, last=True)}
  {ending}
}}
"""


def program(seed: int) -> str:
    generator = Generator(seed)
    endings = ("", "if (id < n) out[id] += 1;")
    return SHARED + "".join(generator.kernel(f"k{n}", endings[n % 2]) for n in range(KERNELS_IN_A_FILE))


def write_files(folder: Path, seeds: Iterable[int]) -> None:
    for seed in seeds:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"generated_{seed:03}.cl").write_text(program(seed))
