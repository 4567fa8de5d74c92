"""Programs that would crash libclang, Python or a driver are refused, and large honest ones are not."""

import pickle

import pytest

from tests.language.harness import build
from webcl._language import Features, Rejected, Target, translate


def kernel(body):
    return f"kernel void k(global int *a, int n) {{ {body} }}"


def chain(first, link, count):
    return first + "".join(link.format(this=number, last=number - 1) for number in range(1, count + 1))


# Each shape makes a program of any size. Then come a size that must work and one that must be refused.
SHAPES = {
    "sum": (lambda n: kernel(f"*a = n{' + n' * n};"), 1000, 20_000),
    "comma": (lambda n: kernel(f"n++{', n++' * n};"), 1000, 20_000),
    "negation": (lambda n: kernel(f"*a = {'- ' * n}n;"), 60, 20_000),
    "casts": (lambda n: kernel(f"*a = {'(int)(uint)' * n}n;"), 50, 5000),
    "sizeof": (lambda n: kernel(f"*a = {'sizeof ' * n}n;"), 100, 20_000),
    "assignments": (lambda n: kernel(f"{'n = ' * n}1;"), 100, 20_000),
    "conditionals": (lambda n: kernel(f"*a = {'n ? 1 : ' * n}0;"), 100, 10_000),
    "subscripts": (lambda n: kernel(f"*a = {'a[' * n}n{']' * n};"), 50, 200),
    "swizzles": (lambda n: kernel(f"int2 v; v = v{'.yx' * n};"), 100, 20_000),
    "ifs": (lambda n: kernel(f"{'if (n) ' * n};"), 100, 10_000),
    "loops": (lambda n: kernel(f"{'for (;n;) ' * n}n--;"), 30, 10_000),
    "else-ifs": (lambda n: kernel(f"{'if (n) {n++;} else ' * n};"), 400, 5000),
    "else-ifs round do": (lambda n: kernel(f"{'if (n) do n++; while (0); else ' * n};"), 400, 9000),
    "labels": (lambda n: kernel(chain("switch (n) {", "case {this}:", n) + ";}"), 1000, 20_000),
    "stars": (lambda n: kernel(f"int {'*' * n}p;"), 20, 20_000),
    "dimensions": (lambda n: kernel(f"int t{'[1]' * n};"), 20, 10_000),
    "typedefs": (
        lambda n: chain("typedef int T0;", "typedef T{last} T{this};", n) + kernel(f"T{n} x;"),
        1000,
        10_000,
    ),
    "nested structures": (
        lambda n: (
            chain("struct S0 {int x;};", "struct S{this} {{struct S{last} x;}};", n)
            + kernel(f"struct S{n} x;")
        ),
        20,
        2000,
    ),
    "doubling structures": (
        lambda n: (
            chain("struct S0 {int x;};", "struct S{this} {{struct S{last} x, y;}};", n)
            + kernel(f"struct S{n} x;")
        ),
        10,
        40,
    ),
    "const variables": (
        lambda n: kernel(
            chain("const int c0 = n;", "const int c{this} = c{last};", n) + f"if (c{n}) *a = 1;"
        ),
        4000,
        100_000,
    ),
    "constants": (
        lambda n: chain("constant int c0 = 1;", "constant int c{this} = c{last} ^ c{last};", n),
        1000,
        100_000,
    ),
    "calls": (lambda n: chain("void f0(void) {}", "void f{this}(void) {{ f{last}(); }}", n), 60, 1000),
    "doubling calls": (
        lambda n: chain("void f0(void) {}", "void f{this}(void) {{ f{last}(); f{last}(); }}", n),
        8,
        40,
    ),
    "designator": (lambda n: f"constant char t[] = {{[{n}] = 1}};", 1000, 200_000_000),
    "members": (lambda n: chain("struct S {", "int m{this};", n) + "};" + kernel("struct S s;"), 1000, 2000),
    "string": (lambda n: f'constant char text[] = "{"x" * n}";', 5000, 500_000),
    "array": (lambda n: kernel(f"int t[{n}];"), 1000, 1 << 40),
}


@pytest.mark.parametrize("name", SHAPES)
def test_well_above_real_kernels(name):
    make, size, _ = SHAPES[name]
    program = pickle.loads(pickle.dumps(translate(make(size), Target())))
    assert len(build(program.source(features=Features(report=True))).all_kernels()) == len(program.kernels)


@pytest.mark.parametrize("name", SHAPES)
def test_past_the_limit(name):
    make, _, size = SHAPES[name]
    with pytest.raises(Rejected, match=r"limit|more than|too "):
        translate(make(size), Target())


@pytest.mark.parametrize("name", ["negation", "casts", "sizeof", "conditionals", "ifs", "else-ifs", "stars"])
def test_no_size_between_crashes(name):
    """The deepest input that gets as far as libclang is the one that could end the process."""
    make, accepted, refused = SHAPES[name]
    while refused - accepted > 1:
        middle = min((accepted + refused) // 2, 2 * accepted)
        try:
            translate(make(middle), Target())
            accepted = middle
        except Rejected as rejection:
            accepted, refused = (accepted, middle) if "split it" in rejection.log else (middle, refused)
    assert 200 < refused < 600


def test_large_table():
    source = f"constant int table[] = {{{', '.join(str(-number) for number in range(10_000))}}};"
    assert "[9999] = (-9999)" in translate(source, Target()).source()
