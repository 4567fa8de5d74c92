"""The preprocessor gives the tokens that `gcc -E` gives, and refuses what it refuses."""

import random
import shutil
import subprocess

import pytest

from webcl._language.diagnostics import Rejected
from webcl._language.preprocessor import preprocess
from webcl._language.preprocessor.tokens import DIGRAPHS, read_lines

pytestmark = pytest.mark.skipif(shutil.which("gcc") is None, reason="gcc is not installed")

STRINGS = "#define S(x) #x\n#define X(x) S(x)\n"
ACCEPTED = {
    "negative value": "#define N -1\n-N - -N",
    "suffix is no name": "#define f 3\n#define e 4\n1.0f 1e+e 0x1p-f f.f",
    "self reference": "#define a a b\n#define b a b\na b",
    "name without call": "#define f(x) [x]\nf + f\n(1) f",
    "call made by rescanning": "#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)",
    "frozen stays frozen": "#define id(x) x\n#define a id(a\na) id(id)(1)",
    "bracket from a macro": "#define L (\n#define f(x) <x>\n#define id(x) x\nf L 1) id(f L 2))",
    "empty arguments": "#define t(x,y,z) x ## y ## z\nt(1,2,3) t(,4,5) t(6,,7) t(8,9,) t(,,) t(,1,)",
    "paste before expansion": "#define A 1\n#define AB 2\n#define c(x,y) x##y x y\nc(A,B) c(<,<=) c(a b,c d)",
    "paste in plain macro": "#define hh # ## #\n" + STRINGS + "X(a hh b)",
    "stringify": STRINGS + '#define N 4\nS( a  +\n"b\\n" \'"\' ) X(N N) S() X(-N) S(a/**/b)',
    "optional comma": "#define N 2\n#define v(a, ...) f(a, ## __VA_ARGS__)\nv(1) v(1, N) v(1, 2, 3)",
    "variadic": "#define v(a, ...) a(__VA_ARGS__) #__VA_ARGS__\nv(f, 1, (2, 3)) v(g,) v(h)",
    "comments": "a/* x\n y */b // c \\\n d\n/*/ */ '//' \"/*\" e\n/**/ # /**/ define Z/**/(1)\nZ",
    "splices": "#def\\\nine LO\\\nNG 1 + \\\r\n 2\nLONG +\\\n+ x",
    "trigraphs": "??=define A(x) x??(0??) ??/\n ??! 1\nA(b) ??< ??> ??- ??'",
    "digraphs": "%:define C(a,b) a %:%: b %:a\nC(x,y) <: :> <% %>",
    "conditionals": "#if 0\n#if 1/0\n#else\na\n#endif\n#x it's\n#elif 1\nb\n#elif 1/0\nc\n#else\nd\n#endif",
    "defined": "#define A\n#define D defined(A)\n#if defined A && !defined(B) && D\nyes\n#endif",
    "characters": "#if 'a' == 97 && '\\n' == 10 && '\\x41' == '\\101' && '\\377' < 0\nyes\n#endif",
    "directive in a call": "#define f(x) [x]\nf(1\n#ifdef f\n+ 2\n#else\n+ 3\n#endif\n)",
    "undef": "#define A 1\nA\n#undef A\nA\n#\n#ifndef A\nno\n#endif",
    "line": '#define L __LINE__\nL\n\nL\n#line 40 "k.cl"\nL __FILE__',
}
REFUSED = [
    "#if\n#endif",
    "#if 1 +\n#endif",
    "#if (1\n#endif",
    "#if 1 2\n#endif",
    "#if 1.5\n#endif",
    "#if 09\n#endif",
    "#if 1 % 0\n#endif",
    "#if defined(\n#endif",
    "#if 1",
    "#endif",
    "#if 1\n#else\n#else\n#endif",
    "#ifdef 3\n#endif",
    "#define",
    "#define defined",
    "#define f(a,a)",
    "#define f(a,)",
    "#define f(a b)",
    "#define f(...,a)",
    "#define f(a",
    "#define f(a) #b",
    "#define f ## a",
    "#define f(a) a\nf(1,2)",
    "#define f() a\nf(1)",
    "#define f(a) a\nf(1",
    "#define f(a,b) a##b\nf(/,/)",
    "#line x",
    "#error stop",
    "#nonsense",
    "/* open",
    "_Pragma(1)",
]


def theirs(source):
    command = ["gcc", "-E", "-P", "-std=c99", "-fsigned-char", "-undef", "-nostdinc", "-x", "c", "-"]
    done = subprocess.run(command, input=source + "\n", capture_output=True, text=True, timeout=30)
    if done.returncode:
        return None
    return [DIGRAPHS.get(token.text, token.text) for line in read_lines(done.stdout) for token in line]


def ours(source):
    try:
        return [token.text for token in preprocess(source, {}, "test.cl").tokens]
    except Rejected:
        return None


@pytest.mark.parametrize("source", ACCEPTED.values(), ids=ACCEPTED)
def test_accepted(source):
    expected = theirs(source)
    assert expected
    assert ours(source) == expected


@pytest.mark.parametrize("source", REFUSED)
def test_refused(source):
    assert (ours(source), theirs(source)) == (None, None)


def random_words(rng, atoms, depth=2):
    words = []
    for _ in range(rng.randrange(4)):
        if depth and rng.random() < 0.4:
            name, count = rng.choice([("f", 1), ("g", 2), ("h", rng.randint(1, 3)), ("", 1)])
            words.append(f"{name}({','.join(random_words(rng, atoms, depth - 1) for _ in range(count))})")
        else:
            words.append(rng.choice(atoms))
    return " ".join(words)


def random_macros(rng):
    atoms = ["A", "B", "AB", "f", "h", "1", "+", "z"]
    with_x = [*atoms, "x", "x", "#x", "A ## x", "x ## B"]
    bodies = {
        "A": atoms,
        "B": atoms,
        "AB": [*atoms, "A ## B", "f ("],
        "f(x)": with_x,
        "g(x,y)": [*with_x, "y", "x ## y"],
        "h(x,...)": [*with_x, "__VA_ARGS__"],
    }
    lines = [f"#define {head} {random_words(rng, words)}" for head, words in bodies.items()]
    return "\n".join(lines + [random_words(rng, atoms, 3) + " ;" for _ in range(3)])


def test_generated_macros():
    def without_spaces(tokens):
        """C leaves open whether an empty replacement keeps its white space within a string."""
        return tokens and [token.replace(" ", "") for token in tokens]

    accepted = 0
    for seed in range(300):
        source = random_macros(random.Random(seed))
        expected = theirs(source)
        assert without_spaces(ours(source)) == without_spaces(expected), source
        accepted += expected is not None
    assert accepted > 150


def random_condition(rng, depth):
    if depth == 0:
        return rng.choice(
            ["0", "1", "2", "7", "3u", "010", "0xffffffffffffffff", "9223372036854775807L", "x"]
        )
    a, b, c = (random_condition(rng, rng.randrange(depth)) for _ in range(3))
    symbol = rng.choice(["||", "&&", "|", "^", "&", "==", "!=", "<", ">", "<=", ">=", "+", "-", "*"])
    return rng.choice(
        [
            f"{a} {symbol} {b}",
            f"({a} {symbol} {b})",
            f"({a} {rng.choice('/%')} (({b}) | 1))",
            f"(({a}) {rng.choice(['<<', '>>'])} (({b}) & 63))",
            f"{rng.choice('+-~!')} {a}",
            f"{a} ? {b} : {c}",
        ]
    )


def test_generated_conditions():
    rng = random.Random(0)
    conditions = [random_condition(rng, 4) for _ in range(300)]
    tests = [f"({c}) {probe}" for c in conditions for probe in ("", "< 0", "& 1", "> 5")]
    source = "".join(f"#if {test}\nyes{index}\n#endif\n" for index, test in enumerate(tests))
    expected = theirs(source)
    assert expected
    assert ours(source) == expected
