"""WebCL C: each thing that it leaves out of OpenCL C fails to build, and what is close to it still builds."""

import numpy as np
import pytest

from webcl import constants as cl

pytestmark = pytest.mark.section("7")

BODY = "kernel void k(global int* out) {{ {} }}".format
SAMPLER = "constant sampler_t s = CLK_FILTER_NEAREST | {};".format

# Each is the last line of a program.
FORBIDDEN = {
    "goto": BODY("goto end; end: out[0] = 1;"),
    "goto-from-a-macro": BODY("JOIN(go, to) end; end: out[0] = 1;"),
    "kernel-calls-kernel": BODY("sound(out);"),
    "struct-argument": "kernel void k(global int* out, pair p) { out[0] = p.a; }",
    "long-identifier": BODY(f"int {'n' * 256} = 1;"),
    "3d-image": "kernel void k(global int* out, read_only image3d_t image) { out[0] = 1; }",
    "address-none": SAMPLER("CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE"),
    "repeat-unnormalized": SAMPLER("CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_REPEAT"),
    "async-copy": BODY("local int a[4]; async_work_group_copy(a, out, 4, 0);"),
    "async-strided-copy": BODY("local int a[4]; async_work_group_strided_copy(a, out, 4, 1, 0);"),
    "wait-group-events": BODY("wait_group_events(0, 0);"),
    "printf": BODY('printf("%d", out[0]);'),
    "newer-image-type": "kernel void k(global int* out, read_only image1d_t image) { out[0] = 1; }",
    "read-without-sampler": "float4 f(read_only image2d_t image) { return read_imagef(image, (int2)(0)); }",
    "extern": "extern constant int elsewhere;",
    "include": '#include "other.cl"',
    "recursion": "int f(int n) { return n ? f(n - 1) : 0; }",
    "mutual-recursion": "int g(int n); int f(int n) { return g(n); } int g(int n) { return f(n); }",
    "double": BODY("double d = out[0]; out[0] = d;"),
    "half": BODY("half h = out[0]; out[0] = h;"),
    "empty-kernel": "kernel void k() {}",
    "assembly": BODY('__asm__("nop");'),
    "pointer-from-a-number": BODY("*(global int*)(size_t)out[0] = 1;"),
}
PREAMBLE = """#define JOIN(a, b) a##b
typedef struct { int a, b; } pair;
kernel void sound(global int* out) { out[0] = 1; }
"""

LEGAL = f"""\ufeff// Caf\u00e9: goto, printf and #include mean nothing in a comment.
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#if 0
goto nowhere;
#endif
typedef struct {{ char tag; int values[2]; }} record;
typedef unsigned int count;
constant int table[] = {{5, 6, 7}};
int twice(int n) {{ return 2 * n; }}
kernel void legal(global int* out, global const record* records, count index) {{
    int {"n" * 255} = 3, goto_ = 4;
    out[0] = {"n" * 255} + goto_;
    out[1] = records[index].values[1];
    out[2] = twice(twice(table[index]));
    out[3] = atom_add(out + 4, 9) + (int)(1.5 * 2);
}}
""".replace("\n", "\r\n")


@pytest.mark.parametrize("name", FORBIDDEN)
def test_forbidden(name, api, context, device, monkeypatch):
    """It is a build failure, whose log gives the line and shows it."""
    monkeypatch.delenv("WEBCL_DEBUG", raising=False)  # It allows printf.
    program = context.createProgram(PREAMBLE + FORBIDDEN[name])
    with pytest.raises(api.WebCLException, match=r"^BUILD_PROGRAM_FAILURE"):
        program.build()
    assert program.getBuildInfo(device, cl.PROGRAM_BUILD_STATUS) == cl.BUILD_ERROR
    log = program.getBuildInfo(device, cl.PROGRAM_BUILD_LOG)
    assert ":4:" in log
    assert FORBIDDEN[name][:24] in log or name == "long-identifier"


def test_control(build):
    """The lines that those programs share are sound."""
    program = build(
        PREAMBLE + SAMPLER("CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT") + BODY("out[0] = 1;")
    )
    assert len(program.createKernelsInProgram()) == 2


def test_legal(bench):
    """Pointers to structures, the atomics pragmas, a name of 255 characters and a Windows editor's file all work."""
    out, records = bench.buffer(np.zeros(5, np.int32)), bench.buffer(np.int32([0, 1, 2, 0, 11, 12]))
    bench.run(LEGAL, "legal", out, records, np.uint32([1]))
    assert bench.read(out, np.int32).tolist() == [7, 12, 24, 3, 9]


@pytest.mark.section("5.2")
def test_argument_types_come_from_the_source(api, bench):
    """Typedefs are resolved, and nothing that the library adds to a kernel shows."""
    kernel = bench.kernel(LEGAL, "legal")
    assert kernel.getInfo(cl.KERNEL_NUM_ARGS) == 3
    assert (kernel.getArgInfo(2).name, kernel.getArgInfo(2).typeName) == ("index", "uint")
    assert kernel.getInfo(cl.KERNEL_PROGRAM).getInfo(cl.PROGRAM_SOURCE) == LEGAL
    for index, value, error in [(0, np.uint64([4096]), "VALUE"), (3, np.uint64([4096]), "INDEX")]:
        with pytest.raises(api.WebCLException, match=f"^INVALID_ARG_{error}"):
            kernel.setArg(index, value)


def test_kernels_with_the_longest_names_run(bench):
    """They differ only at their ends. PoCL names a file after each kernel, and aborts if it cannot."""
    names = ["k" * 254 + digit for digit in "12"]
    source = "".join(f"kernel void {name}(global int* out) {{ *out = {name[-1]}; }}" for name in names)
    out = bench.buffer(np.zeros(1, np.int32))
    for name in names:
        bench.run(source, name, out)
        assert bench.read(out, np.int32).tolist() == [int(name[-1])]
