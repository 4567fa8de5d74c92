"""What WebCL C refuses, and where the log says the fault is. A `§` marks that place in each source."""

import pytest

from webcl._language import Rejected, Target, translate

FP64 = Target(extensions=frozenset({"cl_khr_fp64"}))
FP16 = Target(extensions=frozenset({"cl_khr_fp16"}))


def in_kernel(body, before=""):
    return f"{before}\nkernel void k(global int *a, int n, image2d_t picture) {{\n\t{body}\n}}\n"


REFUSED = {
    "goto": (in_kernel("§goto end; end:;"), "goto"),
    "goto from a macro": (in_kernel("§LEAVE end; end:;", "#define LEAVE go ## to"), "goto"),
    "label": (in_kernel("§end:;"), "statement"),
    "printf": (in_kernel('§printf("x");'), "printf"),
    "extern": ("§extern constant int x;", "extern"),
    "assembly": (in_kernel('§__asm__("nop");'), "__asm__"),
    "compiler built-in": (in_kernel("§__builtin_unreachable();"), "__builtin_unreachable"),
    "asynchronous copy": (in_kernel("local int t[1]; §async_work_group_copy(t, a, 1, 0);"), "async"),
    "3D image": ("kernel void k(§image3d_t i) {}", "image3d_t"),
    "function of OpenCL 1.2": (in_kernel("*a = §popcount(n);"), "popcount"),
    "long name": (in_kernel(f"int §{'v' * 256};"), "256 characters"),
    "double": (in_kernel("§double x;"), "KHR_fp64"),
    "double despite the pragma": (
        in_kernel("§double2 x;", "#pragma OPENCL EXTENSION cl_khr_fp64 : enable"),
        "fp64",
    ),
    "half": (in_kernel("half §x;", "#pragma OPENCL EXTENSION cl_khr_fp16 : enable"), "half"),
    "half vector": (in_kernel("§half4 x;"), "KHR_fp16"),
    "structure argument": ("typedef struct { int a; } S;\nkernel void k(S §s) {}", "structure"),
    "kernel calls kernel": (
        in_kernel("§other(a);", "kernel void other(global int *a) {}"),
        "cannot be called",
    ),
    "empty kernel": ("kernel void §k() {}", "needs a parameter or a statement"),
    "reserved kernel name": ("kernel void §wcl_fits(int n) {}", "reserved"),
    "recursion": ("int §f(int n) { return f(n); }", "f calls f"),
    "mutual recursion": (
        "int g(int);\nint §f(int n) { return g(n); }\nint g(int n) { return f(n); }",
        "recursion",
    ),
    "undefined function": (in_kernel("§f(a);", "void f(global int *);"), "never defined"),
    "redeclared built-in": (in_kernel("float sin(global int *); §sin(a);"), "never defined"),
    "undeclared name": (in_kernel("*a = §missing;"), "undeclared"),
    "constant index": (in_kernel("int t[4]; §t[2 + 2] = 1;"), "past the end"),
    "negative constant index": (in_kernel("int t[4]; *a = §t[-1];"), "before the beginning"),
    "no addressing": ("const sampler_t s = §CLK_ADDRESS_NONE;", "CLK_ADDRESS_NONE"),
    "addressing left out": ("const sampler_t s = §CLK_FILTER_NEAREST;", "CLK_ADDRESS_"),
    "repeat of pixels": ("const sampler_t s = §CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;", "NORMALIZED"),
    "sampler by number": (in_kernel("read_imagef(picture, §0x10, (int2)(0));"), "sampler"),
    "sampler with no value": (in_kernel("sampler_t §s;"), "sampler"),
    "read with no sampler": (in_kernel("§read_imagef(picture, (int2)(0));"), "needs a sampler"),
    "number to pointer": (in_kernel("a = §(global int *)(size_t)n;"), "cannot become a pointer"),
    "pointer in a union": (in_kernel("union { int *p; long n; } §u;"), "union"),
    "bytes of a pointer": (in_kernel("long *p = §(long *)&a;"), "holds a pointer"),
    "bytes as a pointer": (in_kernel("long t[3]; int **p = §(int **)t;"), "holds a pointer"),
    "pointer through void": (in_kernel("void *p = §&a;"), "holds a pointer"),
    "pointer behind a cycle of structures": (
        in_kernel(
            "struct A x; struct C y; char *p = §(char *)&y;",
            "struct B { struct C *c; }; struct A { struct B b; }; struct C { struct A a; };",
        ),
        "holds a pointer",
    ),
    "pointer in global memory": (
        "typedef struct { global int *p; } S;\nvoid f(global S *§s) {}",
        "cannot hold",
    ),
    "pointer in local memory": (in_kernel("global int *local §p;"), "cannot hold pointers"),
    "pointer in constant memory": ("constant int x = 1;\nconstant int *constant §p = &x;", "cannot hold"),
    "returned address": ("int *§f(void) { int x; int *p = &x; return p; }", "'x' could outlive"),
    "stored address": ("void §f(int **out, int x) { *out = &x; }", "'x' could outlive"),
    "address through a callee": (
        "int *same(int *p) { return p; }\nint *§f(void) { int t[2]; return same(t + 1); }",
        "'t' could outlive",
    ),
    "address stored by a callee": (
        "void keep(int **out, int *p) { *out = p; }\nvoid §f(int **out) { int x; keep(out, &x); }",
        "'x' could outlive",
    ),
    "address stored in a structure": (
        "typedef struct { int *p; } S;\nvoid §f(S *out) { int x; S s = {&x}; *out = s; }",
        "'x' could outlive",
    ),
    "pointer as a vector": (in_kernel("float2 v = (float2)(§a);"), "cannot fill a vector"),
    "pointer as a vector with another name": (
        in_kernel("*a = (const vec)(§n ? a : a + 1).x;", "typedef float4 real4; typedef real4 vec;"),
        "cannot fill a vector",
    ),
    "array as a vector": (in_kernel("float t[4]; (float4)((float4)(§(t)));"), "cannot fill"),
    "fourth of three components": (in_kernel("int3 v = 0; §v.hi.y = 1000; a[v.y] = 1;"), "fourth"),
    "fourth of three chosen components": (in_kernel("int4 v; §v.xyz.hi = 1;"), "fourth"),
    "pointer with a lowered alignment": (
        in_kernel("*a = (*§(global loose *)(a + 1)).x;", "typedef int4 __attribute__((aligned(4))) loose;"),
        "alignment",
    ),
    "statement expression": (in_kernel("*a = §({ 1; });"), "expression"),
    "label inside a loop": (in_kernel("switch (n) { while (n) { §case 1: n--; } }"), "label"),
    "attribute": (in_kernel("int x __attribute__((§cleanup(f)));"), "cleanup"),
    "empty array": (in_kernel("int §t[0];"), "empty"),
    "after continued lines": (in_kernel("int x = 1 + \\\n  2; /* é\r\n */ §goto end;"), "goto"),
}
ACCEPTED = {
    "name of 255 characters": in_kernel(f"int {'v' * 255};"),
    "banned words in comments and dead branches": in_kernel("// goto\n#if 0\nprintf();\n#endif"),
    "pointer to a structure": "typedef struct { int a; } S;\nkernel void k(global S *s) { s->a = 1; }",
    "core atomics": in_kernel(
        "atom_inc(a);", "#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable"
    ),
    "literals with no suffix": in_kernel("*a = sin(0.5 * M_PI * n) + (1ULL << n);"),
    "sampler": in_kernel("const sampler_t s = CLK_ADDRESS_CLAMP; *a = read_imagei(picture, s, (int2)(0)).x;"),
    "address that is only lent": "void g(int *p) {}\nint *f(int *p) { int t[2]; g(t + 1); t[*p] = 1; return p; }",
    "address beside a pointer that is only read": (
        "typedef struct { uint *seed; } R;\nvoid g(R *r, int *out) { *out = ++*r->seed; }\n"
        "int f(R *r) { int x, *p = &x; g(r, p); return x; }"
    ),
    "400 branches": in_kernel("else ".join(f"if (n == {i}) a[{i}] = -n * 2;" for i in range(400))),
    "one const name in many blocks": in_kernel("{ const int N = 2, M = N; int t[M]; t[n] = *a; }" * 400),
    "long enumeration": f"enum E {{ {', '.join(f'E{i} = {i}' for i in range(2000))} }};",
    "function named like a built-in": in_kernel("*a = step(n);", "int step(int n) { return n + 1; }"),
    "the writer's own names": in_kernel("int wcl_t_1 = n, wcl_report = 2; a[wcl_t_1] = wcl_report;"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name):
    marked, words = REFUSED[name]
    before = marked[: marked.index("§")].split("\n")
    line, column = len(before), len(before[-1]) + 1
    source = marked.replace("§", "")
    with pytest.raises(Rejected) as caught:
        translate(source, Target(), ["-w"], "k.cl")
    heading, shown, caret = caught.value.log.splitlines()[:3]
    assert heading.startswith(f"k.cl:{line}:{column}: error: ")
    assert words in heading
    assert shown in source.splitlines()[line - 1]
    assert caret.endswith("^")


@pytest.mark.parametrize("name", ACCEPTED)
def test_accepted(name):
    assert translate(ACCEPTED[name], Target(), ["-Werror"]).warnings == ""


def test_a_crash_in_clang_is_a_refusal():
    # A variable that hides a type's name gets its cast to a vector past the shield.
    with pytest.raises(Rejected, match="clang failed"):
        translate(in_kernel("global int *T = a; float2 v = (float2)(T);", "typedef int T;"), Target())
    assert translate(in_kernel("*a = 1;"), Target()).kernels


def test_extensions_admit_their_types():
    doubles = "#ifdef cl_khr_fp64\nkernel void k(global double2 *a) { *a = sqrt(*a) * DBL_MAX; }\n#endif"
    assert translate(doubles, FP64).kernels["k"].parameters[0].type_name == "double2"
    assert translate(doubles, Target()).kernels == {}
    halves = (
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global half4 *a) { *a *= HALF_MIN; }"
    )
    assert translate(halves, FP16).kernels["k"].parameters[0].type_name == "half4"


@pytest.mark.parametrize("source", [in_kernel("n == 1;"), "\n\n#warning careful"])
def test_warnings_follow_the_options(source):
    assert translate(source, Target()).warnings.startswith("<source>:3:")
    assert translate(source, Target(), ["-w"]).warnings == ""
    with pytest.raises(Rejected, match=r"<source>:3:\d+: error"):
        translate(source, Target(), ["-Werror"])


def test_options_and_the_target_define_macros():
    source = (
        "#if ON && N == 3 && __FAST_RELAXED_MATH__ && !__ENDIAN_LITTLE__\nkernel void k(int n) {}\n#endif"
    )
    options = ["-DON", "-DN=1+2", "-cl-fast-relaxed-math"]
    assert list(translate(source, Target(little_endian=False), options).kernels) == ["k"]
    assert list(translate(source, Target(), options).kernels) == []


@pytest.mark.parametrize("bits", [32, 64])
def test_address_bits(bits):
    source = "kernel void k(int n) { local char t[sizeof(size_t) + sizeof(int *)]; }"
    assert translate(source, Target(address_bits=bits)).kernels["k"].local_bytes == bits // 4
