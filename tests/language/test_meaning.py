"""A program that stays in bounds means the same after translation, with its guards and without."""

import numpy as np
import pytest

from tests.language.harness import Guarded, build, launch, queue

SHARED = """
typedef struct { int a; short b[3]; struct { char x, y; }; } Nested;
typedef struct __attribute__((packed)) { char c; int i; short s; } Packed;
typedef struct { char c; int i __attribute__((aligned(16))); } Spaced;
typedef struct Later Later;
struct Later { int n; };
enum Colour { RED, GREEN = 5, BLUE };
constant int grid[2][3] = {1, 2, 3, {4, 5}};
constant float4 weights[] = {(float4)(1.0f / 4, 2, -3, M_PI_F), (float4)(7)};
constant Nested nested = {.b = {[1] = 4}, 8, 9};
constant char word[] = "a\\tb\\377";
constant int COUNT = 2 * 3;
int sum(const int list[], int n);
int sum(const int list[], int n) { int s = 0; while (n--) s += *list++; return s; }
int corner(int m[2][2]) { return m[1][1]; }
static inline Nested bump(Nested n) { n.b[1]++; return n; }
int *larger(int *x, int *y) { return *x > *y ? x : y; }
int __attribute__((overloadable)) kind(int x) { return 1; }
int __attribute__((overloadable)) kind(float x) { return 2; }
void nothing(void) { return; }
"""
# Bodies of a kernel with a = {-3, -2, ..., 12} and n = 3, in which OUT appends to the result.
CASES = {
    "arithmetic": """OUT(n * 7 / 2 % 5 - -n); OUT(-7 / 2); OUT(-7 % 2); OUT(~n ^ 5 | 2 & n); OUT(1u << 31 >> n);
        OUT(-n >> 1); OUT(n << 33); OUT(1 << 33); OUT(-1 < 1u); OUT(!n + !!n); OUT(INT_MIN / 2); OUT('a');
        OUT(LONG_MIN >> 62); OUT((uchar)300); OUT(mul24(n, -4)); OUT(mad_hi(n << 28, 64, 1)); OUT(+n);""",
    "small_types": """char c = 126; c += n; OUT(c); uchar u = 0; u--; OUT(u); short s = -5; s >>= 1; OUT(s);
        s *= 1.5f; OUT(s); bool b = 0.5f; OUT(b); b += 2; OUT(b); b--; OUT(b); uchar t[2] = {1, 200};
        OUT(clz(t[n - 3])); OUT(abs(c)); OUT(add_sat(t[n - 2], t[n - 2])); ushort w = 7; w /= -n; OUT(w);""",
    "floats": """float x = n; x /= 4; x++; OUT(x * 100); OUT(as_int(-0.0f)); OUT(as_int(FLT_MIN));
        OUT(as_int(FLT_MAX)); OUT(as_int(FLT_EPSILON)); OUT(as_int(0.1f)); OUT(isinf(-INFINITY)); OUT(isnan(NAN));
        OUT(convert_int_rtp(x)); OUT(FLT_DIG + FLT_MIN_10_EXP + FLT_MAX_10_EXP + FLT_MIN_EXP); OUT(x && n);
        OUT(as_int(M_2_SQRTPI_F)); OUT((uchar)(x * 99));""",
    "vectors": """int4 v = (int4)(n, (int2)(4, 5), 6); v.xz = v.wy; v.hi.x += 2; v *= 2; v <<= 1; v++; OUT4(v);
        OUT4(v.wzyx > 20); OUT4(v > 20 ? v : -v); OUT4(!v || v.xxyy); OUT4((int4)((bool)n));
        OUT4((int4)((n, 7)));
        OUT4((int4)(a[n + 1])); OUT4(v / (int4)(n) % 3); OUT((int4)(7).y); int16 w = (int16)(v, v, -v, v);
        OUT4(w.sAb3f); OUT4(w.odd.lo); int3 t = (int3)(1, 2, 3); t.hi = (int2)(8, 9); OUT(t.z + t.even.y);
        int4 braces = {1, 2, n, 4}; OUT4(braces); int4 *p = &v; p->y = 3; OUT(p->y + (*p).z + v[2]);
        OUT4(convert_int4(as_uchar4(n * 1000))); OUT(vec_step(int3)); OUT4(shuffle(v, (uint4)(3, 1, 0, 2)));""",
    "splats": """typedef float real; typedef float4 vec; bool b = n; float4 v = (vec)(n) + (float4)(b);
        v += (float4)(real)n + (vec)(float)(n) + (float4)(vec)(1, 2, 3, 4) + (float4)(n ? a[1] : 0) + (vec)(v);
        OUT4(convert_int4(v + (float4)((float2)(-n).x) + (float4)((n, 2)) + (float4)(n++))); OUT(n);""",
    "distances": """int4 v = (int4)(-n, n, 0, INT_MAX); OUT4(as_int4(abs(v))); OUT4(as_int4(abs_diff(v, v.yxyz)));
        OUT(abs(a[0])); OUT(abs_diff((long)n, 10L)); OUT(abs(v.xyz).x); OUT4(mad24(v.xyzx, v.yyyy, v.xxxx));
        OUT4(mad_hi(v, v, v.yyyy));""",
    "initialisers": """int m[2][2] = {1, 2, 3, n}; OUT(corner(m)); int d[6] = {[3] = n, 4, [0] = 1}; OUT(sum(d, 6));
        Nested x = {1, 2, 3, 4, 5, 6}, y = {.y = 7, .b[1] = 2, 3}, both[2] = {x, 9}; OUT(x.y); OUT(y.y + y.b[2]);
        OUT(both[0].x + both[1].a); char s[8] = "hi"; OUT(s[1] + s[n]); int one = {n}; OUT(one);
        const float fixed[3] = {1, -2.5f, 3}; OUT(fixed[n - 2] * 2); OUT(((Later){n}).n);
        int4 splats[3] = {0, n}, braced[1] = {{1, 2, 3, 4}}; OUT4(splats[0] + splats[1] + splats[2] + braced[0]);
        union { int i; float f; } u = {.f = 1.0f}; OUT(u.i);""",
    "constants": """constant int inner[2] = {5, 6}; OUT(inner[n - 2]); OUT(grid[1][n - 2] + grid[1][2]);
        OUT4(as_int4(weights[n - 3])); OUT(weights[1].z); OUT(nested.b[1] + nested.y); OUT(word[1] + word[n]);
        OUT(sizeof word); OUT(COUNT); enum Colour c = BLUE; OUT(c + GREEN);""",
    "layout": """OUT(sizeof(Packed)); OUT(sizeof(Spaced)); OUT(sizeof a); OUT(sizeof(n++)); OUT(n);
        OUT(((global Packed *)a)[1].i); OUT(((global Spaced *)a)[1].i); OUT(((global Nested *)a)[1].b[2]);
        struct { char c; global int *p; } holder; OUT(sizeof holder);""",
    "pointers": """global int *p = a + 8, *end = &a[16]; OUT(p[-n]); OUT(n[p]); OUT(end - p); OUT(p < end);
        OUT(*--end); OUT(*(2 + p)); OUT(p == &a[8]); OUT(p && n); OUT((size_t)(p + 1) - (size_t)p);
        int x = 1, y = 2; *larger(&x, &y) = 9; OUT(y); int m[2][2] = {{1, 2}, {3, 4}}, (*row)[2] = m;
        row++; OUT((*row)[1]); OUT(**m); global void *any = p; OUT(*(global int *)any); p -= 2u; OUT(*p);
        volatile global int *watched = a; OUT(watched[n]); prefetch(a, 4);""",
    "control": """for (int i = 0; ; i++) { if (i == 1) continue; if (i > n) break; OUT(i); }
        int j = 0; for (; j < 2;) j++; for (;; j++) if (j > 4) break; for (j++;;) break; OUT(j);
        do OUT(j--); while (j > 4);
        #pragma unroll 2
        for (int i = -1; i < 5; i++) switch (i) { case -1: OUT(1); case 0: { OUT(2); break; } default: OUT(3);
            { case 3: case 4: OUT(4); } }
        if (n == 1) OUT(1); else if (n == 2) OUT(2); else if (n == 3) { if (n) ; else OUT(0); OUT(3); } else OUT(4);
        { int n = 9; OUT(n); } n ? nothing() : nothing(); (void)n; OUT((j = 2, j + n));""",
    "calls": "Nested x = {1, {2, 3, 4}}; OUT(bump(bump(x)).b[1] + x.b[1]); OUT(kind(1) + 10 * kind(1.0f));",
    "long_chains": f"""OUT({" + ".join(f"a[{i % 16}] * {i}" for i in range(300))});
        OUT({" && ".join(["n++"] * 40)} && 0 && n++); OUT(n); OUT(({", ".join(["n--"] * 40)}));""",
}
SOURCE = (
    "#define OUT(x) (*o++ = (x))\n#define OUT4(x) (vstore4((x), 0, o), o += 4)\n"
    + SHARED
    + "".join(
        f"kernel void {name}(global int *o, global int *a, int n) {{\n{body}\n}}\n"
        for name, body in CASES.items()
    )
)


@pytest.fixture(scope="module")
def programs():
    return build(SOURCE), Guarded(SOURCE), Guarded(SOURCE, unguarded=True)


@pytest.mark.parametrize("name", CASES)
def test_same_as_the_original(programs, name):
    original, *translations = programs
    expected, a = np.full(96, 99, np.int32), np.arange(-3, 13, dtype=np.int32)
    launch(original, name, [expected, a, 3], sizes=False)
    assert expected[0] != 99
    for translation in translations:
        found = np.full(96, 99, np.int32)
        translation.run(name, found, a, 3)
        assert found.tolist() == expected.tolist()


def test_true_cast_to_a_vector_has_every_bit_set():
    found = np.zeros(4, np.int32)
    Guarded("kernel void k(global int4 *o, int n) { bool b = n; *o = (int4)b; }").run("k", found, 3)
    assert found.tolist() == [-1] * 4


def test_the_least_integer_has_a_negative_abs_as_an_int():
    source = """kernel void k(global int *o, global int *x) {
        local int t[4];
        int i = (int)abs(x[0]) % 3;
        t[i] = 9;
        o[0] = t[i]; o[1] = (int)abs(x[0]) < 0;
        o[2] = (int)abs_diff(x[0], 0) < 0; o[3] = (long)abs((long)x[0] << 32) < 0;
    }"""
    found = np.full(4, 99, np.int32)
    Guarded(source).run("k", found, np.array([-(2**31)], np.int32))
    assert found.tolist() == [0, 1, 1, 1]


def test_a_table_can_hold_values_that_are_not_finite():
    source = """constant float t[] = {NAN, INFINITY, -INFINITY};
    kernel void k(global float *o) { o[get_global_id(0)] = t[get_global_id(0)]; }"""
    found = np.zeros(3, np.float32)
    Guarded(source).run("k", found, items=3)
    np.testing.assert_array_equal(found, [np.nan, np.inf, -np.inf])


def test_a_long_initialiser_does_not_overflow_the_drivers_stack():
    if queue().device.max_constant_buffer_size < 4 * 30_000:
        pytest.skip("the device lacks the constant memory for so long an initialiser")
    numbers = ", ".join(str(i % 1001) for i in range(30_000))
    # The last function is only compiled: its array is filled by an assignment for each value.
    source = f"""int take(int *p, int i) {{ return p[i]++; }}
    kernel void k(global int *o) {{ int t[] = {{{numbers}}}; o[0] = take(t, o[0]); o[1] = take(t, o[1]); }}
    int unused(int n) {{ int t[] = {{n, {numbers}}}; return t[n]; }}"""
    found = np.array([29_999, 29_999], np.int32)
    Guarded(source).run("k", found)
    assert found.tolist() == [29_999 % 1001, 29_999 % 1001 + 1]


def test_an_array_declared_in_a_loop_is_filled_each_time():
    source = f"""kernel void k(global int *o) {{
        for (int i = 0; i < 2; i++) {{ int t[] = {{{", ".join(map(str, range(300)))}}}; o[i] = t[o[i]]++; }}
    }}"""
    found = np.array([299, 299], np.int32)
    Guarded(source).run("k", found)
    assert found.tolist() == [299, 299]
