"""What barriers add to a work-item's private memory, and how much of a large variable is zeroed."""

import re
import subprocess
import sys

import numpy as np
import pytest

from tests.language import harness
from tests.language.proof.launches import Subject
from webcl._language import Target, translate

STEP = "s = s * 0.5f + a[(me + i) & 1023]; barrier(CLK_GLOBAL_MEM_FENCE);"
HELPERS = f"""
float16 double_step(global float16 *a, float16 s, int me, int i) {{ {STEP} i++; {STEP} return s; }}
float16 steps(global float16 *a, float16 s, int me, int count) {{
    _Pragma("unroll") for (int i = 0; i < count; i++) {{ {STEP} }}
    return s;
}}
void square(float16 *s) {{ *s *= *s; barrier(CLK_GLOBAL_MEM_FENCE); }}
float16 product(float16 a, float16 b) {{ barrier(CLK_GLOBAL_MEM_FENCE); return a * b; }}"""
# Each has 48 vectors that outlive a barrier, once its calls are inlined and its loops unrolled.
MANY_BARRIERS = {
    "written out": f"int i = 0; {(STEP + 'i++;') * 48}",
    "called": "".join(f"s = double_step(a, s, me, {2 * i});" for i in range(24)),
    "unrolled": f'_Pragma("unroll") for (int i = 96; i > 0; i -= 2) {{ {STEP} }}',
    "unrolled in part": f'_Pragma("unroll 48") for (int i = 0; i < n; i++) {{ {STEP} }}',
    "unrolled once inlined": "const int count = 6; s = steps(a, s, me, 8 * count);",
    "of a variable": "s = a[me];" + "s *= s; barrier(CLK_GLOBAL_MEM_FENCE);" * 48,
    "through a pointer": "s = a[me];" + "square(&s);" * 48,
    "of arguments": f"s = a[me]; s = {'product(s + 1, ' * 48}s{')' * 48};",
    "hoisted, after the zeroing": "local int l[1]; float16 t = a[me]; for (int i = *l; i < n; i++) {"
    + "".join(f"s = s * s + t / {divisor};" for divisor in range(3, 51))
    + "}",
}
# An optimiser could unroll each of these.
ROLLED = {
    "unknown count": f'_Pragma("unroll") for (int i = 0; i < n; i++) {{ {STEP} }}',
    "too many passes": f'_Pragma("unroll") for (int i = 0; i < 5000; i++) {{ {STEP} }}',
    "not asked for": f"for (int i = 0; i < 48; i++) {{ {STEP} }}",
    "with a break": f'_Pragma("unroll") for (int i = 0;; i++) {{ if (i == 48) break; {STEP} }}',
    "tested last": f'int i = 0; _Pragma("unroll") do {{ {STEP} }} while (++i < 48);',
    "over a pointer": f'int i = 0; _Pragma("unroll") for (global float16 *p = a; p < a + 48; p++, i++) {{ {STEP} }}',
}

# The group may split here, and a second copy of any condition would bring another large array.
MASKED = {"calls in conditions": "for (; ring(a); n++);"}
CALLED_UNDER_MASKS = """
int core(global float16 *a) { int v[1000]; v[(int)a->x] = a->y; barrier(CLK_GLOBAL_MEM_FENCE); return v[(int)a->z]; }
int shell(global float16 *a) { while (core(a)); return a->x; }
int ring(global float16 *a) { while (shell(a)); return a->x; }"""


def with_barriers(body):
    start = "int me = get_global_id(0); float16 s = 0;"
    return f"{HELPERS}{CALLED_UNDER_MASKS}\nkernel void k(global float16 *a, int n) {{ {start} {body} a[me] = s; }}"


def private_bytes(body, **target):
    return translate(with_barriers(body), Target(**target)).kernels["k"].private_bytes


@pytest.mark.parametrize("form", MANY_BARRIERS)
def test_each_barrier_counts_on_a_cpu_alone(form):
    assert 48 * 64 <= private_bytes(MANY_BARRIERS[form]) <= 48 * 64 * 4
    assert private_bytes(MANY_BARRIERS[form], gpu=True) < 512


@pytest.mark.parametrize("form", ROLLED)
def test_a_loop_that_counts_once_is_kept_from_being_unrolled(form):
    program = translate(with_barriers(ROLLED[form]), Target())
    assert program.kernels["k"].private_bytes < 512
    assert re.findall("#pragma .*unroll", program.source(kernel="k")) == ["#pragma nounroll"]


def test_under_masks_each_loop_round_a_barrier_counts_its_variables_again():
    """PoCL 3 takes about 7,700 bytes for the masked one, and 1,185 for the other."""
    loops = "".join(f"for (int r{depth} = 0; r{depth} < n; r{depth}++)" for depth in range(4))
    steps = "".join(
        f"{{ float16 t = a[me + {i}] * s; barrier(CLK_GLOBAL_MEM_FENCE); a[me] = t; }}" for i in range(12)
    )
    whole, masked = (
        private_bytes(f"{start} {loops} {{ {steps} }}") for start in ("", "if (me >= n) return;")
    )
    assert whole < 4096 and 7773 <= masked <= 2 * 7773


def test_what_the_masks_add_to_each_call_is_counted():
    """PoCL 3 takes 4,964 bytes."""
    source = f"""global int *pass(global int *p) {{ barrier(CLK_LOCAL_MEM_FENCE); return p; }}
    kernel void k(global int *a) {{
        global int *p = a + get_local_id(0);
        for (int i = 0; i < *a; i++) {{ {"p = pass(p);" * 40} }}
        *p = 1;
    }}"""
    assert 4964 <= translate(source, Target()).kernels["k"].private_bytes <= 3 * 4964


def test_a_short_reduction_may_still_be_unrolled():
    body = (
        "for (int i = 128; i; i /= 2) { if (me < i) a[me].x += a[me + i].x; barrier(CLK_GLOBAL_MEM_FENCE); }"
    )
    assert "unroll" not in translate(with_barriers(body), Target()).source(kernel="k")


@pytest.mark.parametrize("form", ["unrolled once inlined", "through a pointer", "with a break", *MASKED])
def test_the_chosen_group_and_the_advised_one_fit_on_the_stack(form):
    script = """import sys, numpy as np, webcl
from tests.language.public import build, run
program = build(sys.argv[1])
advised = program.createKernel("k").getWorkGroupInfo(None, webcl.KERNEL_WORK_GROUP_SIZE)
for items, group in (16384, None), (advised, advised):
    run(program, "k", np.zeros((16384, 16), np.float32), 0, items=items, group=group)"""
    body = (MANY_BARRIERS | ROLLED | MASKED)[form]
    result = subprocess.run(
        [sys.executable, "-c", script, with_barriers(body)], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr


# Each round reads some of a large array before anything is written to it, and then soils all that it may read.
READS = {
    "subscript": "for (int i = 0; i < n; i++) { seen |= big[i]; big[i] = -1; }",
    "pointer": "seen |= swap(big + 1, n - 1);",
    "wider type": "for (int i = 0; i < n / 4; i++) { seen |= vload4(i, big).w; vstore4((int4)-1, i, big); }",
    "and a constant": "seen |= big[n - 1] | big[900]; big[n - 1] = big[900] = -1;",
}
LARGE = """
int swap(int *p, int n) {{ int seen = 0; for (int i = 0; i < n; i++) {{ seen |= p[i]; p[i] = -1; }} return seen; }}
kernel void k(global int *out, int n) {{
    int seen = 0;
    for (int round = 0; round < out[1]; round++) {{ int big[1024]; {} }}
    *out = seen;
}}"""


def zeroed_bytes(subject, proved):
    (extents,) = subject.program.unit.extents.values()
    return min((size for site, size in extents.items() if site in proved), default=4096)


@pytest.mark.parametrize("form", READS)
def test_a_large_array_is_zeroed_as_far_as_a_launch_reaches(form):
    subject = Subject(LARGE.format(READS[form]))
    reached = [zeroed_bytes(subject, subject.prove([8, n])) for n in (16, 20, 256, 260)]
    assert reached == [64, 256, 1024, 4096]
    out = np.int32([5, 3])
    built = harness.build(subject.program.source(subject.prove([8, 64])))
    harness.launch(built, "k", [out, 64])
    assert out[0] == 0


def test_a_subscript_from_memory_has_the_whole_array_zeroed():
    subject = Subject(LARGE.format("seen |= swap(big, out[0]);"))
    assert zeroed_bytes(subject, subject.prove([8, 1])) == 4096


# Each reaches as far as `n`, which comes from memory, says. `TAKE` reads an element and then soils it.
FROM_MEMORY = {
    "rising": "for (int i = 0; i < n; i++) TAKE(big[i]);",
    "inclusive": "for (int i = -n / 2; i <= n / 2; i++) TAKE(big[i + n]);",
    "falling": "for (int i = 0; i < n; i++) TAKE(big[n - i]);",
    "strided": "for (uint i = 1; i < n; i++) TAKE(big[3 * i + 2]);",
    "from outside": "for (int i = 0; i < n; i++) TAKE(big[2 * i - 9]);",
    "wrapping": "int m = n; for (int i = INT_MAX - 1; i <= INT_MAX; i++) "
    "{ TAKE(big[i - INT_MAX + 1]); if (!m--) break; }",
    "growing bound": "int m = 1; for (int i = 0; i < m; i++) { int k = i; TAKE(big[k]); m += m < n; }",
    "rows": "for (int r = 0; r < n / 8; r++) for (int c = 0; c < n % 9; c++) TAKE(rows[r][c]);",
    "stack": "int top = 0; while (top < n) { top++; TAKE(big[top]); }",
    "one element": "TAKE(big[n]); TAKE(big[900]);",
}
LAZY = """#define TAKE(place) (seen |= place, place = -1)
kernel void k{}(global int *out) {{
    int seen = 0, n = out[2];
    for (int round = 0; round < out[1]; round++) {{ int big[1024], rows[64][16]; {} }}
    *out = seen;
}}
"""


@pytest.fixture(scope="module")
def lazy():
    return harness.Guarded("".join(LAZY.format(*each) for each in enumerate(FROM_MEMORY.values())))


@pytest.mark.parametrize("form", FROM_MEMORY)
def test_a_large_array_is_zeroed_as_it_comes_into_use(lazy, form):
    name = f"k{list(FROM_MEMORY).index(form)}"
    assert "wcl_clear_past" in lazy.program.source(kernel=name)
    for count in (0, 5, 31, 32, 33, 130, 255, 257, 500, 1023, 1030):
        out = np.int32([5, 3, count])
        lazy.run(name, out)
        assert out[0] == 0, count
