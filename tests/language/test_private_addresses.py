"""In a kernel with barriers, a pointer to a private variable leads to the work-item's own."""

import numpy as np
import pytest

from tests.language import public
from webcl._kernels import tiers

MEET = "barrier(CLK_LOCAL_MEM_FENCE);"
# Too long for an optimiser to inline in two places, which would take the address away.
DELAY = "for (int i = 0; i < n; i++) v += (int)(sin((float)v) / 2);" * 12
FUNCTIONS = f"""typedef struct {{ int v[12]; }} Row;
Row kept(Row row) {{ {MEET} return row; }}
void add(int *p, int v, int n) {{ {DELAY} *p += v; }}
int get(int *p, int n) {{ int v = *p; {DELAY} return v; }}
int bumped(int x, int id, int n) {{ add(&x, id, n); {MEET} add(&x, 0, n); return x; }}"""


def adding(start, pointer, value, between=MEET):
    return f"{start}; {between} add({pointer}, id, n); add({pointer}, 0, n); {between} out[id] = {value};"


ROWS = "local Row rows[16]; rows[id].v[5] = 1 + id + *zero;"
# Each variable starts as 1 in every work-item, which then adds its id.
SHAPES = {
    "number": adding("int x = 1", "&x", "x"),
    "array": adding("int x[2] = {1, 1}", "x", "x[0]"),
    "table": adding(f"int x[20] = {{{'1, ' * 20}}}", "x", "x[0]"),
    "member": adding("struct { int a, b; } s = {1, 2}", "&s.a", "s.a"),
    "vector": adding("int4 x = 1", "(int *)&x", "x.x"),
    "volatile": adding("volatile int x = 1", "(int *)&x", "x"),
    "pointer": adding("int x = 1, *p = &x, **pp = &p", "pp[*zero]", "x"),
    "after_zeroing": adding("local int t[1]; int x = 1; n += t[0]", "&x", "x", between=""),
    "parameter": "out[id] = bumped(1, id, n);",
    "only_read": f"int x; {MEET} x = 1; out[id] = get(&x, n) + id * get(&x, n);",
    "bytes": f"int x = 1; {MEET} ((char *)&x)[*zero] += id; {MEET} out[id] = x;",
    "tiny_array": f"int x[2] = {{1, 1}}; {MEET} x[*zero & 1] += id; {MEET} out[id] = x[0];",
    "copied": f"{ROWS} Row row = rows[id]; {MEET} rows[15 - id] = row; {MEET} out[id] = rows[15 - id].v[5];",
    "returned": f"{ROWS} Row row = rows[id]; {MEET} row = kept(row); {MEET} out[id] = row.v[5];",
    "union": f"union {{ int i; char c[4]; }} u; u.i = 1; {MEET} u.c[*zero] += id; {MEET} out[id] = u.i;",
}


@pytest.mark.parametrize("price", [tiers.PRICE, 0], ids=["guarded", "proved"])
@pytest.mark.parametrize("name", SHAPES)
def test_each_work_item_has_its_own(name, price, monkeypatch):
    monkeypatch.setattr(tiers, "PRICE", price)
    heading = "kernel void k(global int *out, global int *zero, int n)"
    program = public.build(f"{FUNCTIONS} {heading} {{ int id = get_local_id(0); {SHAPES[name]} }}")
    out = np.zeros(16, np.int32)
    public.run(program, "k", out, np.zeros(1, np.int32), 1, items=16, group=16)
    assert out.tolist() == list(range(1, 17))
