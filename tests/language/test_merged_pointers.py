"""A pointer that may lead to either of two variables still leads to the work-item's own, or its group's."""

import numpy as np
import pytest

from tests.language import public
from webcl._kernels import tiers

MEET = "barrier(CLK_LOCAL_MEM_FENCE);"
PICK = "uint *pick(uint *a, uint *b, int second) { if (second) return b; return a; }"
# `p` starts at `mine`, and none of these moves it.
PRIVATE = {
    "in_a_loop": f"for (int k = 0; k < n; k++) {{ if (out[id] & 2) p = &other; {MEET} }}",
    "for_the_whole_group": f"if (n > 5) {{ p = &other; {MEET} }}",
    "with_no_barrier": "if (n > 5) { p = &other; atomic_inc(out); }",
    "swapped": f"uint spare[4], *q = spare; for (int k = 0; k < n; k++) {{ uint *t = p; p = q; q = t; {MEET} }}",
    "returned": f"p = pick(p, &other, n > 5); {MEET}",
}
LOCAL = {
    "null_or_not": "local uint *p = 0; if (out[id] < 9) { p = a + me; out[id]++; } if (n > 1) out[id] = *p;",
    "merged_by_the_optimiser": f"""a[me] = id; b[me] = 2 * id; {MEET}
        if (n > 1) a[me] += b[me]; else b[me ^ 1] += a[me ^ 1];
        local uint *p = n > 1 ? b : a; {MEET}
        out[id] = a[me] + p[me] - 5 * id;""",
    "swapped": f"""local uint *p = a, *q = b; a[me] = id;
        for (int k = 0; k < n; k++) {{ {MEET} q[me] = p[me ^ 1]; local uint *t = p; p = q; q = t; }}
        out[id] = p[me] - id;""",
}
SOIL = """kernel void soil(global uint *out) {
    volatile local uint wild[1024];
    for (int i = 0; i < 1024; i++) wild[i] = ~i;
    *out = wild[*out & 7];
}"""
# A small group is run singly, and a larger one in vectors.
GROUPS = [2, 64]


@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.parametrize("shape", PRIVATE)
def test_private_variables(shape, group):
    program = public.build(f"""{PICK} kernel void k(global uint *out, int n) {{
        uint id = get_global_id(0), other = 7, mine[4] = {{1, 2, 3, 4}}, *p = mine;
        {PRIVATE[shape]}
        mine[id & 3] += 10 * id;
        out[id] = *p;
    }}""")
    out = np.zeros(128, np.uint32)
    public.run(program, "k", out, 2, items=128, group=group)
    assert out.tolist() == [1 if id & 3 else 1 + 10 * id for id in range(128)]


@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.parametrize("shape", LOCAL)
def test_local_variables(shape, group):
    program = public.build(f"""{SOIL} kernel void k(global uint *out, int n) {{
        local uint a[64], b[64];
        uint id = get_global_id(0), me = get_local_id(0);
        {LOCAL[shape]}
    }}""")
    out = np.ones(1 << 16, np.uint32)
    public.run(program, "soil", np.zeros(1, np.uint32), items=64, group=1)
    public.run(program, "k", out, 2, items=out.size, group=group)
    assert not out.any()


@pytest.mark.parametrize("group", GROUPS)
def test_two_private_arrays_that_are_stored_to_in_the_two_ways_of_a_branch(group, monkeypatch):
    monkeypatch.setattr(tiers, "PRICE", 0)
    program = public.build("""kernel void k(global uint *out, global uint *keys, int n) {
        uint id = get_global_id(0), x = id + n, y = keys[id], a[4], b[4];
        for (int j = 0; j < 4; j++) { a[j] = id + j; b[j] = y + j; }
        for (int k = 0; k < n; k++) { if (keys[id] & 8) a[x & 3] = x; else b[x & 3] = y; }
        out[id] = a[x & 3] + 1000 * b[y & 3] + a[0];
    }""")
    out, ids = np.zeros(128, np.uint32), np.arange(128, dtype=np.uint32)
    public.run(program, "k", out, ids, 4, items=128, group=group)
    own, first = ids + ids % 4, np.where((ids % 4 == 0) & (ids & 8 > 0), ids + 4, ids)
    assert out.tolist() == (np.where(ids & 8, ids + 4 + 1000 * own, own + 1000 * ids) + first).tolist()


def test_two_such_arrays_with_a_pointer_to_one(monkeypatch):
    """The idle loops are a part of what leads Intel's optimiser to merge the stores."""
    monkeypatch.setattr(tiers, "PRICE", 0)
    program = public.build("""kernel void k(global uint *out, global uint *keys, int n) {
        int id = get_global_id(0);
        uint x = id + n, y = keys[id], a[4], b[4], *p = a;
        a[0] = id; b[0] = y; a[1] = id + 1; b[1] = y + 1; a[2] = id + 2; b[2] = y + 2; a[3] = id + 3; b[3] = y + 3;
        for (int k = 0; k < n; k++) { for (int j = 0; j < n; j++); for (int j = 0; j < n; j++); }
        for (int k = 0; k < n; k++) { if (keys[id] & 8) a[x & 3] = x; else b[x & 3] = y; }
        for (int k = 0; k < n; k++) for (int j = 0; j < n; j++);
        out[id] = x + y * 7 + a[x & 3] + 3 * b[y & 3] + 5 * p[0];
    }""")
    keys = np.random.default_rng(1).integers(1 << 20, size=128).astype(np.uint32)
    out, expected = np.zeros(128, np.uint32), []
    for id, y in enumerate(keys.tolist()):
        x, a, b = id + 3, [*range(id, id + 4)], [*range(y, y + 4)]
        (a if y & 8 else b)[x & 3] = x if y & 8 else y
        expected.append(x + 7 * y + a[x & 3] + 3 * b[y & 3] + 5 * a[0])
    public.run(program, "k", out, keys, 3, items=128, group=64)
    assert out.tolist() == expected


def test_a_pointer_that_is_set_in_a_loop_which_can_be_stopped():
    program = public.build("""kernel void k(global uint *out, int n) {
        local uint a[256], b[256];
        local uint *p = a;
        int me = get_local_id(0);
        for (int k = 0; k < n; k++) {
            if (k == 0) p = 0; else p = b;
            b[4 * me + (k & 3)] += me;
        }
        out[me] = p[4 * me];
    }""")
    out = np.zeros(64, np.uint32)
    public.run(program, "k", out, 5, items=64, group=64)
    assert out.tolist() == list(range(0, 128, 2))
