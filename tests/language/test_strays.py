"""When only part of a group reaches a barrier, the rest touch no memory but their own, wherever they are resumed."""

import numpy as np
import pytest

import webcl
from tests.language import harness, public
from webcl._kernels import tiers
from webcl._language import Target, translate
from webcl._language.proof import Prover

MEET = "barrier(CLK_GLOBAL_MEM_FENCE);"
ADD = f"int j = keys[id]; out[j] += 1; {MEET} out[j] += 2;"
ADD_FUNCTION = f"void add(global int *out, global int *keys, int id) {{ {ADD} }}"
SHAPES = {
    "after_a_return": f"if (id < n) return; {ADD}",
    "in_either_arm": f"if (id < n) {{ {ADD} }} else {{ id ^= 1; {ADD} }}",
    "past_a_return": f"do {{ if (id >= n) break; return; }} while (0); {ADD}",
    "past_a_continue": f"do {{ switch (n) {{ default: if (id >= n) break; continue; }} {ADD} }} while (0);",
    "out_of_range": f"do {{ if (id < n) break; return; }} while (0); {MEET} out[id + get_local_size(0) - n] = 1;",
    "in_a_function": "if (id >= n) add(out, keys, id);",
    "through_two_calls": "if (id < n) add(out, keys, id); else add(out, keys, id ^ 1);",
    "in_different_trips": f"for (int r = 0; r < 2; r++) if (r == (id >= n)) {{ id ^= r; {ADD} }}",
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
def test_strays_stay_in_bounds(name, options, price, monkeypatch):
    if name == "in_different_trips" and harness.device_target().adds_loop_barriers:
        pytest.skip("needs a driver other than PoCL 7, which crashes on it")
    monkeypatch.setattr(tiers, "PRICE", price)
    queue, soil = public.queue(), public.build(SOIL)
    context = queue.getInfo(webcl.QUEUE_CONTEXT)
    program = context.createProgram(source(SHAPES[name]))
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
        assert not out[:MARGIN].any() and not out[-MARGIN:].any()


def test_a_group_that_might_have_split_but_does_not_is_never_parked():
    body = f"if (id >= n) return; for (int r = 0; r < keys[3]; r++) {{ add(out, keys, id); {ADD} }}"
    program, out = harness.Guarded(source(body), resumes_strays=True), np.zeros(16, np.int32)
    assert "wcl_wait" in program.program.source()
    program.run("k", out, np.arange(16, dtype=np.int32), 16, items=16, group=16)
    assert out.tolist() == [3 * 2 * 3] * 16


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
def test_a_launch_that_cannot_split_a_group_keeps_its_vectors(body):
    program = translate(source(body), Target(resumes_strays=True, scalar_attribute="singly"))
    prover, (together, apart) = Prover(program, "k"), PROOFS[body]
    for n in [*together, *apart]:
        proved = prover.prove(prover.describe((0, 0, 0), (64, 1, 1), (64, 1, 1), [256, 256, n], 1))
        assert ("singly" in program.source(proved, kernel="k")) == (n in apart), n
