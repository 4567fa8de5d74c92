"""When only part of a group reaches a barrier, each work-item on a CPU still takes its own way."""

import numpy as np
import pytest

import webcl
from tests.language import public, splitting
from webcl._kernels import tiers
from webcl._language import Target, translate
from webcl._language.proof import Prover

MEET = "barrier(CLK_GLOBAL_MEM_FENCE);"
ADD = f"int j = keys[id]; out[j] += 1; {MEET} out[j] += 2;"
ADD_FUNCTION = f"void add(global int *out, global int *keys, int id) {{ {ADD} }}"
# Each shape, and what it leaves in the first `n` elements and in the others.
SHAPES = {
    "after_a_return": (f"if (id < n) return; {ADD}", 0, 3),
    "in_either_arm": (f"if (id < n) {{ {ADD} }} else {{ id ^= 1; {ADD} }}", 3, 3),
    "past_a_return": (f"do {{ if (id >= n) break; return; }} while (0); {ADD}", 0, 3),
    "past_a_continue": (
        f"do {{ switch (n) {{ default: if (id >= n) break; continue; }} {ADD} }} while (0);",
        0,
        3,
    ),
    "out_of_range": (f"if (id >= n) return; {MEET} out[id + get_local_size(0)] = 1; out[id] = 2;", 2, 0),
    "in_a_function": ("if (id >= n) add(out, keys, id);", 0, 3),
    "through_two_calls": ("if (id < n) add(out, keys, id); else add(out, keys, id ^ 1);", 3, 3),
    "in_different_trips": (f"for (int r = 0; r < 2; r++) if (r == (id >= n)) {{ id ^= r; {ADD} }}", 3, 3),
}
# It leaves wild values where a driver saves work-items at a barrier.
SOIL = f"""kernel void soil(global long *out) {{
    volatile long wild[200];
    for (int i = 0; i < 200; i++) wild[i] = 0x0101010101010101L * (i + 1);
    {MEET}
    out[get_global_id(0)] = wild[out[0] & 15];
}}"""
MARGIN = 1024


def source(body):
    heading = "kernel void k(global int *out, global int *keys, int n)"
    return f"{ADD_FUNCTION} {heading} {{ int id = get_local_id(0); {body} }}"


@pytest.mark.parametrize(("options", "price"), [("", tiers.PRICE), ("", 0), ("-cl-opt-disable", tiers.PRICE)])
@pytest.mark.parametrize("name", SHAPES)
def test_each_work_item_takes_its_own_way(name, options, price, monkeypatch):
    monkeypatch.setattr(tiers, "PRICE", price)
    queue, soil, (body, first, others) = public.queue(), public.build(SOIL), SHAPES[name]
    context = queue.getInfo(webcl.QUEUE_CONTEXT)
    program = context.createProgram(source(body))
    program.build(None, options)
    for group, n in [(8, 2), (256, 200)]:
        out = np.zeros(MARGIN + group + MARGIN, np.int32)
        whole, kernel = context.createBuffer(webcl.MEM_READ_WRITE, out.nbytes), program.createKernel("k")
        kernel.setArg(0, whole.createSubBuffer(webcl.MEM_READ_WRITE, 4 * MARGIN, 4 * group))
        kernel.setArg(
            1, context.createBuffer(webcl.MEM_READ_WRITE, 4 * group, np.arange(group, dtype=np.int32))
        )
        kernel.setArg(2, n)
        public.run(soil, "soil", np.zeros(1024, np.int64), items=1024, group=256)
        queue.enqueueNDRangeKernel(kernel, 1, None, [group], [group])
        queue.enqueueReadBuffer(whole, True, 0, out.nbytes, out)
        assert out.tolist() == [0] * MARGIN + [first] * n + [others] * (group - n) + [0] * MARGIN


def test_a_reduction_whose_last_group_is_short():
    program = public.build("""kernel void k(global int *a, global int *sums, int n) {
        local int cells[64];
        int id = get_global_id(0), me = get_local_id(0);
        if (id >= n) return;
        cells[me] = a[id];
        for (int step = 32; step; step /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (me < step) cells[me] += cells[me + step];
        }
        if (!me) sums[get_group_id(0)] = cells[0];
    }""")
    sums = np.zeros(3, np.int32)
    public.run(program, "k", np.arange(192, dtype=np.int32), sums, 100, items=192, group=64)
    assert sums.tolist() == [sum(range(64)), sum(range(64, 100)), 0]


@pytest.mark.parametrize("seed", range(6))
def test_generated_kernels_give_what_they_give_with_no_barriers(seed):
    text, data = splitting.Generator(seed).program(), np.random.default_rng(seed).integers(1 << 30, size=256)
    programs = public.build(text), public.build(splitting.ALONE + text)
    for n in 2, 7, 30:
        together, alone = np.ones((2, 40), np.uint32)
        for program, out in zip(programs, (together, alone), strict=True):
            public.run(program, "k", out, data.astype(np.uint32), n, items=40, group=20)
        assert together.tolist() == alone.tolist()


def test_a_function_is_shared_with_a_kernel_that_cannot_split_and_one_that_nothing_calls():
    others = """void unused(global int *out) { add(out, out, 0); }
        kernel void whole(global int *out, global int *keys) { add(out, keys, get_local_id(0)); }"""
    program = public.build(source("if (id < n) add(out, keys, id);") + others)
    out, keys = np.zeros(4, np.int32), np.arange(4, dtype=np.int32)
    public.run(program, "whole", out, keys, items=4, group=4)
    public.run(program, "k", out, keys, 1, items=4, group=4)
    assert out.tolist() == [6, 3, 3, 3]


def test_images_and_samplers_are_passed_under_a_mask():
    text = f"""float4 fetch(image2d_t image, sampler_t how, int x) {{ {MEET} return read_imagef(image, how, (int2)x); }}
    kernel void k(global float4 *out, read_only image2d_t image, int n) {{
        const sampler_t near = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        int id = get_local_id(0);
        if (id < n) out[id] = fetch(image, near, id);
    }}"""
    context = public.queue().getInfo(webcl.QUEUE_CONTEXT)
    pixels, out = np.arange(4, dtype=np.float32), np.zeros((2, 4), np.float32)
    descriptor = {"width": 1, "height": 1, "channelType": webcl.FLOAT}
    image = context.createImage(webcl.MEM_READ_ONLY, descriptor, pixels)
    public.run(public.build(text), "k", out, image, 1, items=2, group=2)
    assert out.tolist() == [[0, 1, 2, 3], [0, 0, 0, 0]]


# With 64 work-items: the values of `n` that keep a group together, and some that may not.
PROOFS = {
    f"if (id >= n) return; {MEET}": ([0, 64, 99], [1, 63]),
    f"if (id < n && n > 8) {MEET}": ([0, 64], [9, 63]),
    "int x = id < n && (add(out, keys, id), 1); *out = x;": ([0, 64], [1, 63]),
    "*out = id < n ? (add(out, keys, id), 1) : 2;": ([0, 64], [1, 63]),
    f"switch (id / n) {{ case 0: {MEET} }}": ([64], [63]),
    f"for (int r = 0; r < 3; r++) {{ {MEET} if (id + r >= n) break; }}": ([66], [64, 65]),
    f"for (int r = 0; r < 4; r++) {{ if (id >= n) continue; if (r == 2) return; }} {MEET}": ([0], [1, 63]),
    f"if (n && keys[id]) {MEET}": ([0], [1]),
    f"if (id * 0.5f < n) {MEET}": ([], [5]),
}


@pytest.mark.parametrize("body", PROOFS)
def test_a_launch_that_cannot_split_a_group_has_no_masks(body):
    program = translate(source(body), Target())
    prover, (together, apart) = Prover(program, "k"), PROOFS[body]
    for n in [*together, *apart]:
        proved = prover.prove(prover.describe((0, 0, 0), (64, 1, 1), (64, 1, 1), [256, 256, n], 1))
        assert ("wcl_bound" in program.source(proved, kernel="k")) == (n in apart), n
