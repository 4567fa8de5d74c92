"""What the preprocessor hands on: inert text, true positions and clear messages."""

import random
import re

import pytest

from webcl._language.diagnostics import Rejected
from webcl._language.preprocessor import preprocess


def words(source, **macros):
    return [token.text for token in preprocess(source, macros, "k.cl").tokens]


def log(source, **macros):
    with pytest.raises(Rejected) as caught:
        preprocess(source, macros, "k.cl")
    return caught.value.log


@pytest.mark.parametrize(
    "directive", ["#include", "%:include", "??=include", "# /**/ inc\\\nlude", "#import"]
)
def test_include_is_refused_however_spelled(directive):
    assert "is not allowed in WebCL" in log(f'{directive} "other.cl"')
    assert words(f'#if 0\n{directive} "other.cl"\n#endif\nx') == ["x"]


@pytest.mark.parametrize(
    "source",
    [
        "#define H #\nH define a b",
        "#define E\nE # define a b",
        "#define C(a,b) a##b\nC(%,:) define a b",
        "a \\ b",
        "#define C(a,b) a##b\nC(/,*) a",
        "#define S(a) #a\nS(\\)",
        "#define C(a,b) a##b\nC(__has_,include)(<a>)",
        "caf\xe9",
        "'a",
        "_Pragma",
        '_Pragma("/*")',
    ],
)
def test_text_that_a_second_pass_could_misread_is_refused(source):
    assert "error" in log(source)


def test_tokens_do_not_join():
    assert preprocess("#define I(x) x\nI(/)I(*)I(-)I(-)I(?)?I(/)", {}, "k.cl").text == "\n/ * - - ? ? /\n"


def test_literals_become_plain_ascii_with_the_same_value():
    assert words('"?\\\n?/n" "\xe9\0001" "\\\\\xe9"') == [r'"?\?/n"', r'"\303\251\0001"', r'"\\\303\251"']


@pytest.mark.parametrize(
    ("pragma", "kept"),
    [
        ("OPENCL EXTENSION cl_khr_fp64:enable", "OPENCL EXTENSION cl_khr_fp64 : enable"),
        ("OPENCL  FP_CONTRACT OFF", "OPENCL FP_CONTRACT OFF"),
        ("unroll", "unroll"),
        ("unroll (N * 2)", "unroll 8"),
        ("unroll count", None),
        ("unroll 100000", None),
        ("OPENCL EXTENSION cl_khr_fp64 : enable extra", None),
        ("clang diagnostic pop", None),
        ("pack(1)", None),
        ("", None),
    ],
)
@pytest.mark.parametrize("form", ["a\n#pragma {}\nb", 'a _Pragma("{}") b'])
def test_only_listed_pragmas_are_kept(form, pragma, kept):
    text = preprocess(form.format(pragma), {"N": "4", "cl_khr_fp64": "1"}, "k.cl").text
    assert re.findall(r"^#pragma (.*)$", text, re.MULTILINE) == ([kept] if kept else [])
    assert re.sub("#.*", "", text).split() == ["a", "b"]


def test_files_as_editors_save_them():
    clean = "#define A 1 \\\n + 2\nint a = A; // cafe\nint b;\n"
    saved = "\ufeff" + clean.replace("\n", "\r\n").replace("cafe", "caf\xe9 \u2028 x") + "\0"
    assert preprocess(saved, {}, "k.cl").tokens == preprocess(clean, {}, "k.cl").tokens


def test_positions_are_the_users():
    result = preprocess(
        "#define F(x) body + x\n/* a\n b */ one \\\n  two ??( three\n F(\n  four)", {}, "k.cl"
    )
    places = {
        word: result.locate(result.text.index(word)) for word in ("one", "two", "three", "body", "four")
    }
    assert places == {"one": (3, 7), "two": (4, 3), "three": (4, 11), "body": (5, 2), "four": (6, 3)}
    assert preprocess("", {}, "k.cl").locate(0) == (1, 1)


def test_log_shows_the_line_and_a_caret():
    assert log("#warning old\n\tint a @ b;") == (
        "k.cl:1:2: warning: #warning old\n#warning old\n ^\n"
        "k.cl:2:8: error: stray '@' in program\n\tint a @ b;\n\t      ^\n"
    )


def test_log_of_a_huge_line_is_short_and_has_no_control_characters():
    _, line, caret = log("a " * 5000 + "\x1b" + " b" * 5000).splitlines()
    assert len(line) <= 200
    assert line[caret.index("^")] == "?"


def test_only_a_different_redefinition_warns():
    result = preprocess("#define A 1\n#define A  1\n#define A 2\nA", {}, "k.cl")
    assert [(warning.line, warning.message) for warning in result.warnings] == [(3, "'A' macro redefined")]


def test_predefined_macros_stay_macros():
    assert words("F(N)", **{"N": "-1", "F(x)": "-x"}) == ["-", "-", "1"]
    assert "stray '#'" in log("N", N="1\n#define M")
    assert log("", N="/*").startswith("<build options>:1:3: error: unterminated")


FRAGMENTS = [
    *"#\\\n\r\0\"'?/*%:<>(),. \xe9\ud800=L1",
    *["\n", " ", "??/", "??=", "%:", "##", "a", "F", "F(", ")", "G(", "_Pragma(", '"unroll"', '"??"', "..."],
    *[
        "\n#define a ",
        "\n#define F(a) ",
        "\n#if ",
        "\n#else\n",
        "\n#endif\n",
        "\n#pragma unroll ",
        "\n#line ",
    ],
]


def test_any_input_is_refused_or_gives_text_that_reads_back_the_same():
    rng = random.Random(0)
    accepted = 0
    for _ in range(10_000):
        source = "#define G(a) #a\n" + "".join(rng.choices(FRAGMENTS, k=rng.randint(1, 10)))
        try:
            first = preprocess(source, {}, "k.cl")
        except Rejected as rejected:
            assert re.search(r"k\.cl:\d+:\d+: error: ", rejected.log)
            continue
        accepted += 1
        assert re.fullmatch(r"[ -~\n]*", first.text), source
        assert "??" not in first.text, source
        assert words(first.text) == [token.text for token in first.tokens], source
        assert all(map(first.text.startswith, words(first.text), first.offsets)), source
    assert accepted > 1000
