"""Ordinary kernels on which some driver's compiler aborts, or fails, unless it is steered."""

import numpy as np
import pyopencl as cl
import pytest

from tests.language import harness, public
from webcl._language import translate

# What each function gives the last of 8 items in groups of 4: in dimension 0, and in any other.
WORK_ITEM_FUNCTIONS = {
    "get_global_id": (7, 0),
    "get_local_id": (3, 0),
    "get_group_id": (1, 0),
    "get_global_offset": (0, 0),
    "get_global_size": (8, 1),
    "get_local_size": (4, 1),
    "get_num_groups": (2, 1),
}
DIMENSIONS = {
    "variable": "seen = F(d);",
    "counter": "for (uint i = 0; i <= d; i++) seen = F(i);",
    "choice": "seen = d == 0 ? F(0) : d == 1 ? F(1) : d == 2 ? F(2) : F(3);",
    "cases": """switch (d) {
        case 0: seen = F(0); break; case 1: seen = F(1); break; case 2: seen = F(2); break; default: seen = F(3);
    }""",
}

# A barrier can come from the kernel, from a function, or from the zeroing of local memory.
BARRIERS = {
    "none": "",
    "own": "barrier(CLK_GLOBAL_MEM_FENCE);",
    "called": "meet();",
    "zeroing": "local int shared[4]; seen += shared[route];",
    "branch": "if (route != 1) meet();",
}
LOOP_IN_A_BRANCH = """
void meet(void) { barrier(CLK_GLOBAL_MEM_FENCE); }
kernel void k(global int* out, global int* data, int route, int i) {
    int seen = 0, own[4];
    BARRIER
    if (route == 0) seen += data[i];
    if (route == 1) seen -= data[i + 1];
    if (route == 2) { for (int n = 0; n < 4; n++) own[n] = data[n]; seen += own[i]; }
    if (route == 3) for (int n = 0; n < i; n++) seen += data[n];
    out[get_global_id(0)] = seen + get_global_id(0);
}"""


@pytest.mark.parametrize("form", DIMENSIONS)
def test_a_dimension_chosen_at_run_time(form):
    steps = (
        f"{DIMENSIONS[form].replace('F', name)} out[get_global_id(0) * 7 + {place}] = seen;"
        for place, name in enumerate(WORK_ITEM_FUNCTIONS)
    )
    program = harness.Guarded(f"kernel void k(global int* out, int d) {{ int seen; {' '.join(steps)} }}")
    # Past the third dimension only our own answer is tested: PoCL 3 gives a size of 0 there.
    for dimension in range(4 if harness.device_target().faults.needs_constant_dimensions else 3):
        out = np.full((8, 7), -1, np.int32)
        program.run("k", out, dimension, items=8, group=4)
        assert out[-1].tolist() == [values[dimension > 0] for values in WORK_ITEM_FUNCTIONS.values()]


@pytest.mark.parametrize("barrier", BARRIERS)
def test_a_loop_in_a_branch(barrier):
    program = harness.Guarded(LOOP_IN_A_BRANCH.replace("BARRIER", BARRIERS[barrier]))
    for route, seen in enumerate([30, -40, 30, 30]):
        out = np.zeros(8, np.int32)
        program.run("k", out, np.int32([10, 20, 30, 40]), route, 2, items=8, group=4)
        assert out.tolist() == list(range(seen, seen + 8))


def test_reports_from_a_loop_that_only_the_first_work_item_runs():
    source = """kernel void k(global float *a, global float *sum, int count, int stride) {
        int id = get_global_id(0);
        if (id == 0) {
            float squares = 0;
            for (int i = 0; i < count; i++) squares += a[i * stride] * a[i * stride];
            *sum = sqrt(squares);
        }
    }"""
    length = np.zeros(1, np.float32)
    faults = harness.Guarded(source, report=True).run("k", np.float32([3, 0, 4]), length, 3, 2, items=8)
    assert length[0] == 5
    assert [(fault.index, fault.work_item) for fault in faults] == [(4, (0, 0, 0))] * 2


def test_a_3_vector_from_a_large_function_that_is_called_in_several_places():
    stirring = "x = sin(x) * cos(x * 1.1f) + exp(-x * x);" * 40
    source = f"""float3 shade(float x) {{ {stirring} return (float3)(1, 2, 3) + x * 0x1p-60f; }}
    kernel void k(global float4 *out) {{
        int id = get_global_id(0);
        out[id] = (float4)(shade(id) + shade(id + 1) + shade(id + 2), 0);
    }}"""
    out = np.zeros((64, 4), np.float32)
    public.run(public.build(source), "k", out, items=64, group=32)
    assert (out == [3, 6, 9, 0]).all()


@pytest.mark.parametrize("narrowed", [False, True])
def test_ids_that_the_driver_sign_extends(narrowed):
    """A macro gives any device that fault, at an id which a small range can reach."""
    fault = "#define get_global_id(d) ((long)(int)(get_global_id(d) + 0x80000000u))\n"
    source = "kernel void k(global ulong* out) { *out = get_global_id(0); }"
    faults = harness.device_target().faults._replace(
        sign_extends_ids=narrowed, needs_constant_dimensions=False
    )
    program = translate(source, harness.device_target(faults=faults))
    out = harness.Fenced(np.zeros(1, np.uint64))
    kernel = cl.Kernel(harness.build(fault + program.source()), "k")
    kernel(harness.queue(), [1], None, out.buffer, np.uint64(8))
    out.read_back()
    assert out.array[0] == (2**31 if narrowed else 2**64 - 2**31)
