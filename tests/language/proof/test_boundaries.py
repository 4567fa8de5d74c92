"""Each construct is proved with a buffer of just the right size, and not with one byte less.

Unless a test says otherwise there are 64 work-items in groups of 16, and n is 40.
"""

import pytest

from tests.language.proof.launches import Subject

HEADER = """
typedef struct { int head; int items[4]; int tail; } Record;
constant int STEPS[3] = {1, 7, 3};
constant int WIDTH = 5;
int twice(int x) { return 2 * x; }
int inside(int x, int n) { return x >= 0 && x < n; }
int capped(int x) { if (x > 9) return 9; return x; }
int sometimes(int x) { if (x > 9) return 9; }
void put(global int* p, int at) { p[at] = 1; }
global int* after(global int* p) { return p + 1; }
void grow(int* x) { *x += 1 << 30; }
void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }
kernel void k(global int* a, int n, global const int* data) {
    int i = get_global_id(0), m = data[0], j = 0;
"""

# The body of the kernel, and the number of ints that `a` needs.
EXACT = [
    ("a[i] = 0;", 64),
    ("a[63 - i] = 0;", 64),
    ("a[get_group_id(0) * get_local_size(0) + get_local_id(0)] = 0;", 64),
    ("a[get_num_groups(0) + get_global_size(0) + get_work_dim() + get_global_id(2)] = 0;", 70),
    # Conditions
    ("if (i < n) a[i] = 0;", 40),
    ("if (i > n) return; a[i] = 0;", 41),
    ("if (get_global_id(0) < n) a[get_global_id(0)] = 0;", 40),
    ("j = 2 * i + 1; if (i < n) a[j] = 0;", 80),
    ("if (i + 3 < n) a[i] = 0;", 37),
    ("if (i * 3 <= n) a[i] = 0;", 14),
    ("if (i * i < n) a[i * i] = 0;", 40),
    ("if (!(m < 0 || m >= n)) a[m] = 0;", 40),
    ("if ((uint)m < (uint)n) a[m] = 0;", 40),
    ("if ((m >= 0) & (m < n)) a[m] = 0;", 40),
    ("bool ok = m >= 0 && m < n; if (ok) a[m] = 0;", 40),
    ("if (inside(m, n)) a[m] = 0;", 40),
    ("if (i != 0 && i != 63) a[i - 1] = a[i + 1];", 64),
    ("if (m == 7) a[m] = 0;", 8),
    ("if (i < 9) a[0] = 0; else if (i < n) a[i - 9] = 0;", 31),
    ("j = i < n && a[i];", 40),
    ("a[i < n ? i : 0] = 0;", 40),
    ("if (i++ < n) a[i] = 0;", 41),
    ("if (i < n && (i += 100)) a[i] = 0;", 140),
    ("if (i < n) { i = get_global_id(0) + 1; a[i] = 0; }", 41),
    ("j = i; i = 0; if (i < n) a[j] = 0;", 64),
    ("if (m) j = 9; a[j] = 0;", 10),
    ("m && (j = 9); a[j] = 0;", 10),
    ("if (i > 63) a[i + m] = 0; a[1] = 0;", 2),
    # Arithmetic and conversions
    ("a[m & 15] = 0;", 16),
    ("a[(uchar)m] = 0;", 256),
    ("a[(char)m + 128] = 0;", 256),
    ("a[(uchar)(i + 200)] = 0;", 256),
    ("a[(uint)m % n] = 0;", 40),
    ("a[m % n + 39] = 0;", 79),
    ("a[(uint)m >> 28] = 0;", 16),
    ("a[i << 33] = 0;", 127),
    ("a[i / (m & 1)] = 0;", 64),
    ("a[(i | 64) ^ 1] = 0;", 128),
    ("a[~(-i - 1)] = 0;", 64),
    ("a[(bool)m + !m + (m < 0.5f)] = 0;", 4),
    ("a[clamp(m, 0, n)] = 0;", 41),
    ("a[min(max(m, 0), n)] = 0;", 41),
    ("a[abs(i - 50)] = 0;", 51),
    ("a[select(3, 8, m)] = 0;", 9),
    ("a[mad24(i, 2, 1)] = 0;", 128),
    ("a[STEPS[m] + WIDTH] = 0;", 13),
    ("if (i) a[get_global_id(0) + (m & 1) * -1] = 0;", 64),
    ("int2 v = (int2)(1, i); v.xy = v.yx * 2; a[v.x] = 0;", 127),
    ("int4 v = 1; v.hi = (int2)(i, 2); a[convert_uint4(v + 1).z] = 0;", 65),
    # Loops
    ("for (; j < n; j++) a[j] = 0;", 40),
    ("for (; j < n; j++); a[j - 1] = 0;", 40),
    ("for (; j < n; j += 16) a[j + 15] = 0;", 48),
    ("for (j = n; j >= 0; j--) a[j] = 0;", 41),
    ("for (uint u = n; u-- > 0;) a[u] = 0;", 40),
    ("for (j = i; j < 999; j += get_global_size(0)) a[j] = 0;", 999),
    ("for (j = 8; j > 0; j >>= 1) if (i < j) a[i + j] = 0;", 16),
    ("for (j = 1; j < n; j *= 2) if (j < 33) a[j] = 0;", 33),
    ("do a[j] = 0; while (++j < n);", 40),
    ("j = 50; do a[j] = 0; while (++j < n);", 51),
    ("for (;; j++) { a[j] = 0; if (j >= n) break; }", 41),
    ("for (; j < n; j++) { if (j > 9) continue; a[j] = 0; }", 10),
    ("while (m--) { a[j] = 0; if (m & 1) { j = 9; continue; } j = 1; }", 10),
    ("while (m--) { if (m & 1) { j = 9; break; } j = 1; } a[j] = 0;", 10),
    ("int x = 0, y = 0; while (m--) { a[j] = 0; j = x; x = y; y = 9; }", 10),
    ("for (int y = 0; y < 3; y++) for (int x = 0; x <= y; x++) a[y * 3 + x] = 0;", 9),
    ("for (int t = 0; t < n; t++, j += 3) a[j] = 0;", 118),
    ("for (int t = i * 64; t < i * 64 + 64; t += 16, j += 5) a[j] = 0;", 16),
    ("global int* p = a + i; for (; j < 4; j++, p += 64) *p = 0;", 256),
    ("j = 1; for (int d = 64; d > 0; d >>= 1, j *= 2) if (i < d) a[j * (2 * i + 2) - 1] = 0;", 128),
    # Switches
    ("switch (m) { case 3: case 5: a[m] = 0; }", 6),
    ("switch (m) { case 1: j = 7; case 2: a[j] = 0; break; default: j = 99; }", 8),
    ("j = 9; switch (m) { case 1: j = 1; } a[j] = 0;", 10),
    ("switch (m) { case 1: if (i) { j = 9; break; } default: j = 1; } a[j] = 0;", 10),
    ("while (m--) { a[j] = 0; switch (m) { case 1: j = 9; continue; } j = 1; }", 10),
    # Calls and pointers
    ("a[twice(twice(i))] = 0;", 253),
    ("a[capped(i)] = 0;", 10),
    ("put(a, 70); put(a, i);", 71),
    ("*after(a + i) = 0;", 65),
    ("a -= 100; a[100 + i] = 0;", 64),
    ("global int* p = a + i; if (i < n) *p = 0;", 40),
    ("(m ? a : a + 5)[1] = 0;", 7),
    ("((global uchar*)a)[i] = 0;", 16),
    ("((global int4*)a)[i].x = 0;", 256),
    ("((global Record*)a)[i].items[m & 3] = 0;", 383),
    ("vstore4((int4)0, i, a + 1);", 257),
    ("vstore3((int3)0, i, a);", 192),
    ("atomic_inc(a + i);", 64),
    ("fract(1.5f, (global float*)a + i);", 64),
    # Barriers that a whole group reaches
    ("for (; j < n; j++) { wait(); if (i < j) a[i] = 0; }", 39),
    ("if (get_group_id(0) < 2) { wait(); a[get_group_id(0)] = 0; }", 2),
    ("wait(); if (i >= n) return; a[i] = 0;", 40),
    # Barriers that only part of one reaches, after which a driver may run the others too
    ("if (i < n) { wait(); a[i] = 0; }", 64),
    ("if (i >= n) return; wait(); a[i] = 0;", 64),
    ("for (; j < 2; j++) { if (i >= n) break; wait(); a[i] = 0; }", 64),
    ("if (i >= 8) j = 9; if (j < 5) { wait(); a[j] = 0; }", 10),
    ("switch (i) { case 0: wait(); a[i] = 0; }", 64),
]

# Bodies that can leave a buffer of any size.
NEVER = [
    "a[m] = 0;",
    "a[i - 1] = 0;",
    "a[get_global_id(0) - 1] = 0;",
    "if (m < n) a[m] = 0;",
    "if (m >= 0 && m + 1 < n) a[m] = 0;",
    "if (m >= 0) a[m * 2] = 0;",
    "if ((uchar)m < 9) a[m] = 0;",
    "if (m >= 0 || m < n) a[m] = 0;",
    "if (data[1] >= 0 && data[1] < n) a[data[1]] = 0;",
    "if (!inside(m, n)) a[m] = 0;",
    "a[(char)(i + 100)] = 0;",
    "a[m % n] = 0;",
    "a[m >> 28] = 0;",
    "a[(int)abs(m) % n] = 0;",
    "a[clamp(m, 0, m)] = 0;",
    "a[(int)(i * 0.5f - 2)] = 0;",
    "a[(ulong)i << 62] = 0;",
    "a[((int2)(true)).x - 2] = 0;",
    "a[(((int2)(i) < 9).x)] = 0;",
    "a[get_global_id(m)] = 0;",
    "a[sometimes(i) - 1] = 0;",
    "grow(&j); a[j] = 0;",
    "int* p = &j; j = 1; *p = m; a[j] = 0;",
    "global int** p = &a; *p -= 1; a[0] = 0;",
    "union { int x; uint y; } u; u.x = 0; u.y = m; a[u.x] = 0;",
    "for (; j != n; j += 3) a[j] = 0;",
    "for (char c = 0; c < 200; c++) a[c] = 0;",
    "for (uint u = n; u >= 0; u--) a[u] = 0;",
    "for (; j < m; j += 2) a[j] = 0;",
    "for (int t = 0; t < n; t++) { a[j] = 0; j += t ? m : 1; }",
    "for (int t = 0; t < n; j++) { a[j] = 0; if (j < 1) t++; }",
    "for (int t = 0; t < 30; t++) a[t < 25 ? t : m] = 0;",
    "switch (m) { case 1: break; default: a[m] = 0; }",
    "switch (m) { case 0:; int x = 9; case 1: a[x - 9] = 0; }",
    "put(a, 0); put(a, m);",
    "global int* p = m ? a : 0; *p = 0;",
    "global int* p; if (m) p = a; *p = 0;",
    "*(m ? a : (global int*)data + 9) = 0;",
    "*(global int*)((global uchar*)a + i) = 0;",
    "((global Record*)a)[1].items[i - 1] = 0;",
    "global int* p = a + ((long)m << 30); *p = 0;",
]
LARGEST_BUFFER = 1 << 32


def subject(body):
    return Subject(f"{HEADER}{body}}}")


def unproved(kernel, size):
    """The unproved accesses, but for those in functions that the kernel does not call."""
    proved = kernel.prove((size, 40, 8))
    sites = (kernel.program.sites[number] for number in kernel.prover.sites - proved)
    return [site.name for site in sites if site.kind == "access" and site.name != "STEPS"]


@pytest.mark.parametrize(("body", "count"), EXACT)
def test_exact_size(body, count):
    kernel = subject(body)
    assert unproved(kernel, 4 * count) == []
    assert unproved(kernel, 4 * count - 1) != []


@pytest.mark.parametrize("body", NEVER)
def test_never_proved(body):
    assert set(unproved(subject(body), LARGEST_BUFFER)) - {"x"}


def test_offset_and_dimensions():
    kernel = Subject("kernel void k(global char* a) { a[get_global_id(1) - 5] = 0; }")
    launch = {"size": (8, 4), "group": None}
    assert kernel.unproved((4,), offset=(0, 5), **launch) == []
    assert kernel.unproved((4,), offset=(0, 4), **launch) == ["a"]
    assert kernel.unproved((4,), offset=(0, 6), **launch) == ["a"]


def test_the_driver_may_choose_any_group_size():
    kernel = Subject(
        "kernel void k(local char* l, global char* g) { g[get_group_id(0)] = l[get_local_id(0)]; }"
    )
    assert kernel.unproved((16, 4)) == []
    assert sorted(kernel.unproved((63, 63), group=None)) == ["g", "l"]
    assert kernel.unproved((64, 64), group=None) == []


def test_arrays_in_every_address_space():
    kernel = Subject("""
        constant int c[4] = {1};
        kernel void k(int n) { local int l[2][2]; int p[4]; p[n] = l[0][n] + c[n]; }""")
    assert kernel.unproved((3,)) == []
    assert sorted(kernel.unproved((4,))) == sorted(kernel.unproved((-1,))) == ["c", "l", "p"]


def test_structure_that_holds_a_pointer_keeps_its_guards():
    kernel = Subject("""
        kernel void k(int n) { struct { int v[2]; int* q; } s; int* p = s.v; p[n] = 0; }""")
    assert kernel.unproved((2,)) == ["p"]


@pytest.mark.parametrize(
    ("dividend", "divisor", "safe"),
    [("n", 1, True), ("n", 0, False), ("n", -2, True), ("a[0]", -1, False)],
)
def test_division(dividend, divisor, safe):
    kernel = Subject(f"kernel void k(global int* a, int n) {{ a[0] = {dividend} / n; }}")
    assert (kernel.unproved((4, divisor), "division") == []) == safe


def test_every_component_of_a_divisor_counts():
    kernel = Subject("kernel void k(global uint2* a, uint n) { a[0] %= (uint2)(3, n); }")
    assert [len(kernel.unproved((8, n), "division")) for n in (1, 0)] == [0, 1]


def test_overflow():
    kernel = Subject("kernel void k(global int* a, int n) { int i = get_global_id(0); a[i + n] = 0; }")
    assert [len(kernel.unproved((4, 2**31 - n), "overflow")) for n in (64, 63)] == [0, 1]


def test_pointer_offset():
    kernel = Subject("kernel void k(global int* a, long n) { a += n; *a = 0; }")
    assert [len(kernel.unproved((4, 2**32 + n), "offset")) for n in (0, 1)] == [0, 1]


@pytest.mark.parametrize(
    ("guard", "shape", "safe"),
    [
        ("1", (8, 4), True),
        ("1", (7, 4), False),
        ("1", (8, 3), False),
        ("at.x < get_image_width(image) && at.y < get_image_dim(image).y", (3, 2), True),
        ("at.x < get_image_width(image) && at.y <= get_image_height(image)", (3, 2), False),
    ],
)
def test_image_write(guard, shape, safe):
    kernel = Subject(f"""kernel void k(write_only image2d_t image) {{
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        if ({guard}) write_imagef(image, at, (float4)0); }}""")
    assert (kernel.unproved((shape,), "image", size=(8, 4), group=None) == []) == safe
