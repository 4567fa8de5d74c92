"""What a translated program says about itself, and its variants."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tests.language.harness import Guarded, build, ints
from webcl._language import Target, translate

COPY = """int get(global int *from, int i) {
  return from[i];
}
kernel void copy(global int *out, global int *in, int shift) {
  int i = get_global_id(0), t[2];
  out[i] = get(in, i + shift);
  if (i == 2) t[shift] = 1;
}"""


def test_parameters_have_their_typedefs_resolved():
    program = translate(
        """typedef float real; typedef uint4 Quad; typedef global real *Reals; typedef struct { int a; } Pair;
        struct Tagged { int a; }; enum Mode { ONE };
        kernel void second(int n) {}
        kernel void first(const real r, Quad q, Reals p, unsigned u, __local signed char l[], constant Pair *c,
            global struct Tagged *restrict t, enum Mode m, image2d_t i, __write_only image2d_t o, sampler_t s) {}""",
        Target(),
    )
    assert list(program.kernels) == ["second", "first"]
    assert list(program.kernels["first"].parameters) == [
        ("r", "float", "private", "none"),
        ("q", "uint4", "private", "none"),
        ("p", "float", "global", "none"),
        ("u", "uint", "private", "none"),
        ("l", "char", "local", "none"),
        ("c", "Pair", "constant", "none"),
        ("t", "Tagged", "global", "none"),
        ("m", "uint", "private", "none"),
        ("i", "image2d_t", "private", "read_only"),
        ("o", "image2d_t", "private", "write_only"),
        ("s", "sampler_t", "private", "none"),
    ]
    assert len(build(program.source()).all_kernels()) == 2


def test_required_group_size():
    kernels = translate(
        """#define SIZE 4
        kernel __attribute__((reqd_work_group_size(SIZE * 2, SIZE, 1))) void fixed(int n);
        kernel void fixed(int n) {}
        kernel __attribute__((work_group_size_hint(2, 2, 2))) void free(int n) {}""",
        Target(),
    ).kernels
    assert (kernels["fixed"].required_group_size, kernels["free"].required_group_size) == ((8, 4, 1), None)


def test_memory_estimates():
    kernels = translate(
        """int deep(int n) { int t[1000]; return t[n]; }
        int middle(int n) { return deep(n) + deep(n + 1); }
        kernel void large(global int *a) { char t[500]; local float4 l[10]; local int x; *a = middle(t[*a]); }
        kernel void small(global int *a) { *a = 1; }""",
        Target(),
    ).kernels
    assert 8500 <= kernels["large"].private_bytes < 8700
    assert kernels["small"].private_bytes < 100
    assert (kernels["large"].local_bytes, kernels["small"].local_bytes) == (164, 0)


def test_sites_name_the_users_text():
    sites = translate(COPY, Target()).sites.values()
    assert {(site.line, site.column, site.name, site.write) for site in sites if site.kind == "access"} == {
        (2, 10, "from", False),
        (6, 3, "out", True),
        (7, 15, "t", True),
    }


def test_report_has_the_first_fault_of_each_site():
    program = Guarded(COPY, report=True)
    out = np.zeros(3, np.int32)
    assert program.run("copy", out, ints(1, 2, 3), 0, items=3) == []
    faults = program.run("copy", out, ints(1, 2, 3, 4, 5), 2, items=4)
    assert [
        (fault.at.line, fault.at.name, fault.index, fault.work_item, fault.at.write) for fault in faults
    ] == [
        (2, "from", 5, (3, 0, 0), False),
        (6, "out", 3, (3, 0, 0), True),
        (7, "t", 2, (2, 0, 0), True),
    ]
    assert out.tolist() == [3, 4, 5]
    assert program.run("copy", out, ints(1), -7)[0].index == -7


def test_a_stored_program_needs_no_front_end():
    program = translate(COPY, Target())
    script = """import pickle, sys
from webcl._language.proof import Prover
program = pickle.load(sys.stdin.buffer)
prover = Prover(program, "copy")
proved = prover.prove(prover.describe((0, 0, 0), (2, 1, 1), None, [8, 8, 0], 1))
assert proved and program.source(proved) != program.source()
heavy = ("clang", "webcl._language.reader", "webcl._language.preprocessor")
assert not [name for name in sys.modules if name.startswith(heavy)]
print(program.source(), end="")"""
    result = subprocess.run([sys.executable, "-c", script], input=pickle.dumps(program), capture_output=True)
    assert result.stdout.decode().splitlines() == program.source().splitlines(), result.stderr.decode()


def test_threads_translate_at_once():
    sources = [COPY.replace("t[2]", f"t[{length}]") for length in range(1, 17)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda source: translate(source, Target()).source(), sources))
    assert together == [translate(source, Target()).source() for source in sources]
