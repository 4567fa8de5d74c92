"""Every route to memory: outside a buffer a read gives zero and a write is dropped.

Each case is the body of a kernel with `a` = {1, ..., 8}, `n` = 8 and `far` = 2**24. It writes its findings to
`o`. The harness also checks that the bytes round both buffers are untouched.
"""

import numpy as np
import pyopencl as cl
import pytest

from tests.language.harness import Guarded, Local, context, ints, queue

SAME = [1, 2, 3, 4, 5, 6, 7, 8]
SHARED = """
typedef struct { int id; int v[3]; } Row;
typedef struct { int before[2]; global int *data; int after[2]; } View;
typedef struct __attribute__((packed)) { char tag; int value; } Packed;
struct Link { struct Link *next; int value; };
constant int table[3] = {10, 20, 30};
int peek(const global int *p, int i) { return p[i]; }
int peek_private(int *p, int i) { return p[i]; }
int peek_constant(constant int *p, int i) { return p[i]; }
global int *skip(global int *p, int i) { return p + i; }
void redirect(global int **p, global int *to) { *p = to; }
Row make_row(int id) { Row row = {id, {1, 2, 3}}; return row; }
"""
# The body, the start of `o` afterwards, and `a` afterwards.
CASES = {
    "edges": (
        "o[0] = a[n - 1]; o[1] = a[n]; o[2] = a[7 - n]; o[3] = a[8 - n]; a[n] = a[7 - n] = 9;",
        [8, 0, 0, 1],
        SAME,
    ),
    "constant_subscripts": ("o[0] = a[7]; o[1] = a[8]; o[2] = a[-1]; a[8] = 9;", [8, 0, 0], SAME),
    "index_types": (
        "o[0] = a[(char)-n]; o[1] = a[(uchar)n]; o[2] = a[(uint)-n]; o[3] = a[(long)-n]; o[4] = a[(short)(n-1)];",
        [0, 0, 0, 0, 8],
        SAME,
    ),
    "index_that_wraps_when_scaled": (
        "ulong i = (ulong)n << 59; global int *p = a + 1; int t[2] = {4, 5};"
        "o[0] = a[i]; o[1] = p[i]; o[2] = *(p + i); o[3] = t[i]; global int *q = p + i; o[4] = *q; *q = 9;",
        [0, 0, 0, 0, 0],
        SAME,
    ),
    "updates": (
        "o[0] = a[n] += 5; o[1] = a[n]++; o[2] = --a[n]; o[3] = a[0]++; a[1] <<= 2;",
        [5, 0, -1, 1],
        [2, 8, 3, 4, 5, 6, 7, 8],
    ),
    "side_effects_happen_once": (
        "int i = n, j = 0; a[i++] = ++j; a[i++] += ++j; atomic_add(a + i++, ++j); vstore2((int2)(++j), i++, a);"
        "o[0] = i; o[1] = j; o[2] = (0 && a[j++]) + (1 || a[j++]) + j;",
        [12, 4, 5],
        SAME,
    ),
    "unsequenced_change_of_an_index": (
        "int i = n - 1; a[i] = i++; o[0] = a[i - 1] + (i = far);",
        [7 + (1 << 24)],
        [1, 2, 3, 4, 5, 6, 7, 7],
    ),
    "walking_pointer": (
        "global int *p = a + 5; for (int i = 0; i < n; i++) { o[0] += *p; *p++ = 0; } p -= n + 5; o[1] = *p;",
        [21, 1],
        [1, 2, 3, 4, 5, 0, 0, 0],
    ),
    "loop_that_runs_past_either_end": (
        "for (int j = n - 3; j < 2 * n; j++) { o[0] += a[j]; a[j] = -1; o[1]++; }"
        "for (int j = 6 - n; j < 2; j++) { if (j == 0) continue; o[2] += ++a[j]; }"
        "for (int j = 0; j < n; j++) { j += far; o[3] += a[j]; }",
        [21, 11, 5, 0],
        [1, 3, 3, 4, 5, -1, -1, -1],
    ),
    "reassigned_argument": ("a += n - 1; o[0] = a[0]; o[1] = a[1]; o[2] = a[-7]; a[1] = 9;", [8, 0, 1], SAME),
    "one_buffer_cannot_reach_another": ("o[0] = 3; o[1] = a[o - a]; a[o - a] = 9;", [3, 0], SAME),
    "chosen_pointer": ("o[0] = (n ? a : o)[n]; o[1] = (n ? a + 1 : o)[6]; (n ? a : o)[n] = 9;", [0, 8], SAME),
    "calls": (
        "o[0] = peek(a, n); o[1] = peek(skip(a, n), -1); *skip(a, -1) = 9;"
        "global int *p = o; redirect(&p, a); o[2] = p[n]; o[3] = p[1];",
        [0, 8, 0, 2],
        SAME,
    ),
    "null": (
        "global int *p = 0; int *q = NULL; local int *r = 0; o[0] = p[n] + *q + *r; *p = *q = *r = 9; o[1] = !p;",
        [0, 1],
        SAME,
    ),
    "narrower_cast": (
        "global char *c = (global char *)a; o[0] = c[28] + c[31]; o[1] = c[4 * n]; c[4 * n] = c[-1] = 9;",
        [8, 0],
        SAME,
    ),
    "wider_cast": (
        "global int4 *v = (global int4 *)a; global int16 *w = (global int16 *)a;"
        "o[0] = v[1].w; o[1] = v[n / 4].x; o[2] = w->s0; *w = 9; v[n / 4].xz = 9;",
        [8, 0, 0],
        SAME,
    ),
    "misaligned_cast": (
        "global int4 *v = (global int4 *)(a + n - 7); int4 copy = *v; o[0] = copy.x; *v = 9;"
        "o[1] = atomic_inc((global int *)((global char *)a + n - 7));",
        [0, 0],
        SAME,
    ),
    "cast_of_a_private_array_is_aligned": (
        "char pad[1] = {n}; int t[5] = {1, 2, 3, n}; o[0] = ((int4 *)t)[n - 8].w + pad[n - 8];",
        [16],
        SAME,
    ),
    "structures": (
        "global Row *r = (global Row *)a; Row copy = r[n / 4]; o[0] = copy.id | copy.v[2]; o[1] = r[1].v[n - 6];"
        "o[2] = r[1].v[n - 5]; o[3] = r->v[-n]; r[2] = r[0]; r[1].v[n] = 9; (r - 1)->id = 9;",
        [0, 8, 0, 0],
        SAME,
    ),
    "packed": (
        "global Packed *p = (global Packed *)a; o[0] = p[3].value; o[1] = p[n - 2].value; p[n - 2].value = 9;",
        [5, 0],
        SAME,
    ),
    "private_arrays": (
        "int t[3] = {1, 2, 3}, m[2][2] = {{4, 5}, {6, 7}}; t[far] = m[far][0] = m[0][-far] = 9;"
        "o[0] = t[n - 5]; o[1] = m[1][n - 6]; o[2] = m[n - 9][n - 6]; "
        "o[3] = m[0][n - 5]; o[4] = peek_private(t, n - 5);",
        [0, 0, 0, 7, 0],
        SAME,
    ),
    "private_scalar": (
        "int x = 3, y = 4; (&x)[n - 7] = (&x)[7 - n] = 9; o[0] = (&x)[n - 7]; o[1] = y;",
        [0, 4],
        SAME,
    ),
    "vector_subscript": (
        "int4 v = (int4)(1, 2, 3, 4); v[far] = 9; o[0] = v[n - 4]; o[1] = v[n - 5];",
        [0, 4],
        SAME,
    ),
    "temporaries": (
        "o[0] = make_row(n).v[far]; o[1] = make_row(n).v[n - 6]; o[2] = (int[]){4, 5}[n - 6];",
        [0, 3, 0],
        SAME,
    ),
    "constant_memory": (
        'o[0] = table[n - 5]; o[1] = table[n - 6]; o[2] = peek_constant(table, -n); o[3] = "ab"[far];',
        [0, 30, 0, 0],
        SAME,
    ),
    "local_memory": (
        "local int t[2]; local int u[2]; t[1] = u[0] = 5; t[n - 6] = u[7 - n] = t[far] = 9;"
        "o[0] = t[n - 6]; o[1] = t[1] + u[0]; local int *p = t; o[2] = p[far]; o[3] = p != 0;",
        [0, 10, 0, 1],
        SAME,
    ),
    "pointer_in_a_structure": (
        "View view = {{1, 2}, a, {3, 4}}, copy = view; o[0] = copy.data[n]; o[1] = copy.data[n - 1];"
        "struct Link last = {0, 5}, first = {&last, 4}; o[2] = first.next->value; o[3] = first.next->next->value;",
        [0, 8, 5, 0],
        SAME,
    ),
    "pointer_cannot_be_forged_from_beside_it": (
        "View view = {{1, 2}, a, {3, 4}}, *p = &view; int *before = view.before, *after = &p->after[0];"
        "for (int i = 2; i < 2 * n; i++) view.before[i] = p->before[i] = before[i] = after[1 - i] = -1;"
        "vstore8((int8)(-1), 0, view.before); o[0] = view.data[n]; o[1] = view.data[1]; o[2] = before[n - 6];"
        "o[3] = after[1];",
        [0, 2, 0, 4],
        SAME,
    ),
    "array_of_pointers": (
        "global int *both[2] = {o, a}, **p = both; o[0] = both[n - 7][1]; o[1] = both[n - 6][1]; o[2] = p[-1][1];"
        "p[n] = a;",
        [2, 0, 0],
        SAME,
    ),
    "vload_vstore": (
        "o[0] = vload4(1, a).w; o[1] = vload4(1, a + n - 7).x; o[2] = vload3(n - 7, a + 2).z;"
        "o[3] = vload2(-1, a + n).y; vstore4((int4)(9), 0, a + n - 3); vstore2((int2)(9), -1, a);"
        "int t[4] = {1, 2, 3, 4}; o[4] = vload3(n - 7, t).x;",
        [8, 0, 8, 8, 0],
        SAME,
    ),
    "halves": (
        "global half *h = (global half *)a; vstore_half(1.0f, 2 * n, h); vstore_half4((float4)(1), n / 2, h);"
        "vstorea_half3((float3)(1), n / 2, h); o[0] = as_int(vload_half(2 * n, h));"
        "o[1] = as_int(vloada_half2(n, h).x); o[2] = vloada_half3(n - 5, h).x > 0;",
        [0, 0, 1],
        SAME,
    ),
    "atomics": (
        "local int t[1]; o[0] = atomic_add(&a[n], 1); o[1] = atomic_xchg(a - 1, 9); o[2] = atom_inc(a + n - 1);"
        "atomic_cmpxchg(a + n, 0x5a5a5a5a, 9); o[3] = atomic_max(&t[far], 9);",
        [0, 0, 8, 0],
        [1, 2, 3, 4, 5, 6, 7, 9],
    ),
    "results_through_pointers": (
        "global float *f = (global float *)a + n; float whole; int t[1];"
        "o[0] = 4 * fract(1.25f, f); o[1] = 4 * modf(2.5f, &whole + far); o[2] = 4 * frexp(8.0f, a + n);"
        "o[3] = remquo(7.0f, 3.0f, t + far); sincos(1.0f, f); lgamma_r(2.0f, a - 1); frexp(8.0f, o + 4);",
        [1, 2, 2, 1, 4],
        SAME,
    ),
    "signed_overflow": (
        "int t[4] = {1, 2, 3, 4}, big = far * 127 + (far - 1);"
        "if (big >= 0) { int i = big + 1;"
        "o[0] = i < 0; o[1] = t[i]; t[i] = 9; a[i] = 9; o[2] = mad24(big, 1, 1) < 0; }",
        [1, 0, 1],
        SAME,
    ),
    "float_out_of_range": (
        "float huge = 1e30f; o[0] = a[(int)huge]; a[(int)huge] = a[convert_int(-huge)] = 9; o[1] = a[(int)NAN] <= 1;"
        "o[2] = a[convert_int_sat(NAN)]; o[3] = a[convert_long2_rtp((float2)(huge)).x]; o[4] = a[(uint)-huge];",
        [0, 1, 1, 0, 1],
        SAME,
    ),
    "bool_from_any_byte": (
        "int t[2] = {4, 5}; union { uchar byte; bool flag; } u; u.byte = 25 * n; o[0] = t[u.flag];",
        [5],
        SAME,
    ),
    "division": (
        "int zero = n - 8, least = far << 7; o[0] = 7 / zero; o[1] = 7 % zero; o[2] = least / (zero - 1) == least;"
        "int4 v = (int4)(6, 6, least, 6) / (int4)(zero, 2, zero - 1, 3); o[3] = v.x + v.y + v.w;"
        "long x = 5; x /= zero; x %= (ulong)zero; char2 c = (char2)(-128) % (char2)(zero - 1, zero); o[4] = x + c.x;",
        [7, 0, 1, 11, 0],
        SAME,
    ),
}
OTHERS = """
kernel void many(global int *o, constant int *c, local int *l) {
  size_t i = get_global_id(0);
  l[i] = c[i] + 10;
  barrier(CLK_LOCAL_MEM_FENCE);
  o[i] = l[i] + l[i + 1];
}
kernel void tiny(global int *o, global int4 *v, global Row *r) { o[0] = v[0].x + r->id + r->v[0]; v[0] = 9; }
"""
SPLIT_GROUP = """
kernel void split_group(global int *o) {
  local int t[2];
  local int beside[64];
  int i = get_local_id(0), seen = 0;
  if ((uint)i < 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    t[(uint)i] = 7;
    seen = t[(uint)i];
  }
  o[i] = seen + beside[i];
}
"""


def kernels():
    heading = "kernel void {}(global int *o, global int *a, int n, int far) {{\n{}\n}}\n"
    return SHARED + OTHERS + "".join(heading.format(name, case[0]) for name, case in CASES.items())


@pytest.fixture(scope="module", params=["branches", "selects"])
def program(request):
    return Guarded(kernels(), gpu=request.param == "selects")


@pytest.mark.parametrize("name", CASES)
def test_route(program, name):
    _, found, left = CASES[name]
    o, a = np.zeros(8, np.int32), ints(*SAME)
    program.run(name, o, a, 8, 1 << 24)
    assert (o[: len(found)].tolist(), a.tolist()) == (found, left)


def test_more_items_than_elements(program):
    o = np.zeros(6, np.int32)
    program.run("many", o, ints(1, 2, 3), Local(16), items=16, group=16)
    assert o.tolist() == [23, 25, 23, 10, 0, 0]


def test_buffer_smaller_than_one_element(program):
    o, v = ints(0), ints(1, 2)
    program.run("tiny", o, v, ints(5))
    assert (o.tolist(), v.tolist()) == ([5], [1, 2])


def test_barrier_that_only_some_items_reach():
    """PoCL takes every item into the branch, so a test that the branch implies must still be made."""
    if queue().device.platform.name != "Portable Computing Language":
        pytest.skip("needs PoCL: on other drivers such a kernel may never end")
    o = np.zeros(32, np.int32)
    Guarded(SPLIT_GROUP).run("split_group", o, items=32, group=32)
    assert o[2:].tolist() == [0] * 30


def test_image_writes():
    if not queue().device.image_support:
        pytest.skip("needs a device with images")
    source = """kernel void k(write_only image2d_t picture, int x, int y) {
      write_imageui(picture, (int2)(x, y), (uint4)(7)); }"""
    program = Guarded(source, report=True)
    pixels = np.zeros((2, 3, 4), np.uint8)
    format = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNSIGNED_INT8)
    image = cl.create_image(context(), cl.mem_flags.COPY_HOST_PTR, format, (3, 2), hostbuf=pixels)
    for x, y in [(3, 0), (-1, 1), (0, 2), (0, -1)]:
        (fault,) = program.run("k", image, x, y)
        assert (fault.at.name, fault.at.line, fault.at.write) == ("picture", 2, True)
    assert program.run("k", image, 2, 1) == []
    cl.enqueue_copy(queue(), pixels, image, origin=(0, 0), region=(3, 2))
    assert pixels[..., 0].tolist() == [[0, 0, 0], [0, 0, 7]]
