"""Each stated limit, from both sides, and inputs built to take unbounded time or memory."""

import pytest

from webcl._language.diagnostics import Rejected
from webcl._language.preprocessor import limits, preprocess

AT_SIZE = {
    "characters": (limits.MAX_SOURCE_CHARACTERS, lambda n: " " * n),
    "lines": (limits.MAX_LINES, lambda n: ";\r\n" * n),
    "tokens": (limits.MAX_TOKENS, lambda n: ";" * n),
    "brackets": (limits.MAX_BRACKET_NESTING, lambda n: ("([{" * n)[:n]),
    "conditionals": (limits.MAX_CONDITIONAL_NESTING, lambda n: "#if 1\n" * n + "#endif\n" * n),
    "macro calls": (limits.MAX_RECURSION, lambda n: "#define f(x) x\n" + "f(" * n + ")" * n),
    "brackets in #if": (limits.MAX_RECURSION, lambda n: f"#if {'(' * n}1{')' * n}\n#endif"),
    "operators in #if": (limits.MAX_RECURSION, lambda n: f"#if {'!' * n}1\n#endif"),
}


def doubling(first):
    return f"#define m0 {first}\n" + "".join(f"#define m{i + 1} m{i} m{i}\n" for i in range(60))


BOMBS = {
    "tokens": doubling("x") + "m60",
    "nothing": doubling("") + "m60",
    "condition": doubling("+1") + "#if m60\n#endif",
    "long names": doubling("x" * 100_000) + "m60",
    "long pragmas": doubling(f'_Pragma("{"x " * 10_000}")') + "m60",
    "arguments": "#define d(x) x x x x\n" + "d(" * 50 + "1" + ")" * 50,
    "pasting": "#define c(x) x##x\n#define d(x) c(x)\n" + "d(" * 60 + "a" + ")" * 60,
    "strings": "#define s(x) #x\n#define d(x) s(x)\n" + "d(" * 60 + "a" + ")" * 60,
    "nested calls": "#define f(x) x\n" + "f(" * 50_000 + ")" * 50_000,
}


@pytest.mark.parametrize(("limit", "make"), AT_SIZE.values(), ids=AT_SIZE)
def test_limit_is_exact(limit, make):
    preprocess(make(limit), {}, "k.cl")
    with pytest.raises(Rejected, match=f"error: .*{limit}"):
        preprocess(make(limit + 1), {}, "k.cl")


@pytest.mark.parametrize("source", BOMBS.values(), ids=BOMBS)
def test_runaway_expansion_is_refused(source):
    with pytest.raises(Rejected, match="more than"):
        preprocess(source, {}, "k.cl")


def test_a_long_chain_of_macros_needs_no_recursion():
    source = "".join(f"#define m{i} m{i + 1}\n" for i in range(5000)) + "m0"
    assert preprocess(source, {}, "k.cl").text.split() == ["m5000"]


def test_warnings_are_capped():
    assert len(preprocess("#warning w\n" * 1000, {}, "k.cl").warnings) == limits.MAX_WARNINGS
