"""The differential runner, on generated kernels and on some whose verdicts are known."""

import pytest

from conformance.differential import generator
from conformance.differential.__main__ import main
from conformance.differential.comparison import Comparison, Verdict, read_source
from conformance.differential.sides import Code

# The built-in PoCL compiles some generated kernels into endless ones when they are not guarded, but none of these.
SEED = 1
PAIR = """
__attribute__((reqd_work_group_size(2, 1, 1))) kernel void k(global uint *out, global const uint *data, int n) {
    local uint cells[8];
    uint id = get_global_id(0), x = get_local_id(0), y = n, own = 4 * x, r = data[1] & 1;
    cells[own] = x;
    if (n & 1) y += swap(cells, 4 - own, x);
    meet();
    for (int i = id; i < n; i += get_global_size(0)) out[i] = first_odd(data, x) + y;
    do {
        for (int i = id; i < n; i += get_global_size(0)) out[i] += cells[own] += x ^ n;
        meet();
    } while (r--);
}"""


@pytest.fixture(scope="module")
def comparison():
    with Comparison(seconds=60) as comparison:
        yield comparison


def verdicts(comparison, source):
    return [finding.verdict for finding in comparison.of_program(Code(source, ""))]


def test_generated_kernels_agree_with_the_plain_driver(comparison):
    found = verdicts(comparison, generator.program(SEED))
    assert len(found) == 3 * generator.KERNELS_IN_A_FILE
    assert set(found[0::3] + found[1::3]) <= {Verdict.SAME, Verdict.UNOPTIMISED}
    assert set(found[2::3]) <= {Verdict.SAME, Verdict.UNOPTIMISED, Verdict.CONFINED}


def test_a_group_of_two_with_barriers_in_branches_and_loops(comparison):
    assert set(verdicts(comparison, generator.SHARED + PAIR)) <= {Verdict.SAME, Verdict.UNOPTIMISED}


def test_a_difference_and_a_stray_access_are_told_apart(comparison):
    # WebCL C is OpenCL C 1.1, and the plain side is built as 1.2.
    source = "kernel void k(global int *a, float4 v) { a[get_global_id(0)] = __OPENCL_C_VERSION__ + v.w; }"
    assert verdicts(comparison, source) == [Verdict.DIFFERENT, Verdict.DIFFERENT, Verdict.CONFINED]


def test_a_refusal_is_told_from_a_broken_file(comparison):
    assert verdicts(comparison, "kernel void k(global int *a) { goto end; end: *a = 1; }") == [
        Verdict.REFUSED
    ]
    assert verdicts(comparison, "kernel void k(") == [Verdict.NOT_OPENCL]


def test_the_command_pastes_headers_and_takes_macros(tmp_path, capsys):
    (tmp_path / "scale.h").write_text("#define SCALE (2 * HALF)")
    (tmp_path / "k.cl").write_text(
        '#include "scale.h"\nkernel void k(global float *a, local int *l) { a[0] = SCALE; }'
    )
    assert '#line 2 "k.cl"' in read_source(tmp_path / "k.cl")
    assert main([str(tmp_path), "-D", "HALF=3"]) == 0
    assert "3 same" in capsys.readouterr().out
