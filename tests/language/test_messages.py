"""Which names a kernel may have, and what a refusal says about its cause and its place."""

import numpy as np
import pytest

import webcl
from tests.language.public import build, run

# Like a built-in function; one of a later OpenCL; or a macro, type or symbol of some driver's.
FREE_NAMES = [
    "convert_colour",
    "as_bytes",
    "as_int_sat",
    "vstore",
    "vloada4",
    "popcount",
    "atomic_load",
    "DBL_MAX",
    "dev_image_t",
    "_local_id_x",
    "memset",
    "defined",
]
CAUSES = {
    "kernel void convert_int4_sat(int n) {}": "reserved for a built-in function",
    "kernel void vstorea_half2_rte(int n) {}": "reserved for a built-in function",
    "kernel void k(global long *a) { atomic_inc(a); }": "none of 64 bits",
    "kernel void k(global ulong *a) { atom_max(a, a[1]); }": "none of 64 bits",
    "kernel void k(global uint *a) { *a = max(*a, 3); }": "cast them to one type",
    "kernel void k(global float *a) { *a = DBL_EPSILON; }": 'enableExtension("KHR_fp64")',
    "kernel void k(global int *a) { *a = 1.5L; }": "the type 'long double'",
    "kernel void k(global int *a) { half h = *a; }": 'enableExtension("KHR_fp16")',
    "kernel void k(global int *a) { *a = sub_group_reduce_add(1); }": "which follows 1.1",
    "#if __has_builtin(max)\n#endif": "'__has_builtin' is not defined as a macro",
    "#define LOG(format, values...) 0": "write '...' here, and __VA_ARGS__",
    'constant char *constant greeting = "hello";': "as the array greeting[]",
    'constant char *constant words[] = {"a", "b"};': "the array words[2][N]",
}


def log_of(source):
    with pytest.raises(webcl.WebCLException) as caught:
        build(source)
    assert caught.value.name == "BUILD_PROGRAM_FAILURE"
    return caught.value.message


def test_a_name_that_clashes_with_nothing_runs():
    program = build(
        "".join(
            f"kernel void {name}(global int *a) {{ *a += get_local_id(0) + 1; }}\n" for name in FREE_NAMES
        )
    )
    count = np.zeros(1, np.int32)
    for name in FREE_NAMES:
        run(program, name, count)
    assert count[0] == len(FREE_NAMES)


@pytest.mark.parametrize("hint", ["num_simd_work_items(4)", "num_compute_units(2)", "convergent", "nothrow"])
def test_a_hint_for_another_compiler_changes_nothing(hint):
    out = np.zeros(1, np.int32)
    run(build(f"__attribute__(({hint})) kernel void k(global int *a) {{ *a = 7; }}"), "k", out)
    assert out[0] == 7


@pytest.mark.parametrize("source", CAUSES)
def test_a_refusal_names_its_cause(source):
    assert CAUSES[source] in log_of(source)


@pytest.mark.parametrize("mistake", ["goto end;", "int x = y;", "int *p = 5;", "\n#error no"])
def test_line_directives_give_errors_their_place(mistake):
    pasted = '#line 1 "first.h"\nint one(void) { return 1; }\n#line 40 "lib\\\\second.cl"\n\n#line 70\n'
    log = log_of(f"{pasted}kernel void k(int n) {{ {mistake}\n}}")
    assert f"lib\\second.cl:{70 + mistake.count(chr(10))}:" in log
    assert mistake.strip() in log


def test_an_error_before_any_line_directive_keeps_its_place():
    assert "<source>:2:" in log_of('\nint x = ;\n#line 9 "later.cl"\n')


def test_a_stray_access_is_reported_in_its_own_file(monkeypatch):
    monkeypatch.setenv("WEBCL_DEBUG", "1")
    program = build('#line 20 "edge.cl"\nkernel void k(global int *a) {\n a[5] = 1;\n}')
    with pytest.warns(RuntimeWarning, match="line 21 of 'edge.cl'"):
        run(program, "k", np.zeros(1, np.int32))


def test_the_limit_on_characters_counts_only_the_source():
    longest = "kernel void k(int n) {}".ljust(1 << 20)
    assert build(longest).createKernel("k")
    assert f"has {len(longest) + 1} characters" in log_of(longest + " ")
