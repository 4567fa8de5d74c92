"""Comparing the text of two programs, and their options, without layout and comments."""

import re
from functools import lru_cache
from itertools import zip_longest

from webcl._idl.errors import WebCLException
from webcl._kernels.build_options import split_options
from webcl._language.preprocessor.tokens import HASH, Refusal, read_lines
from webcl._porting.compare.data import Mismatch

_TESTS_PRECISION = re.compile(r"(?:def|defined)\W+cl_khr_(fp\d+)")
_WARNINGS = ("-w", "-Werror")


def _tokens(source: str) -> list[tuple[str, int]]:
    """Each with its line. The end of a directive matters, and so does a space after the name of a macro."""
    found = []
    try:
        for line in read_lines(source):
            found += [(token.text, token.line) for token in line]
            if line[0].text in HASH:
                is_function = len(line) > 3 and line[3].text == "(" and not line[3].spaced
                found.append((f"\n{is_function and line[1].text == 'define'}", line[-1].line))
    except Refusal:  # Only a native program, which we do not read, can have built.
        return [(text, number) for number, text in enumerate(source.splitlines(), 1)]
    return found


@lru_cache(maxsize=64)
def source_mismatch(first: str, second: str) -> Mismatch | None:
    for a, b in zip_longest(_tokens(first), _tokens(second), fillvalue=("", 0)):
        if a[0] != b[0]:
            return Mismatch("the source", (_line(first, a[1]), _line(second, b[1])))
    return None


def _line(source: str, number: int) -> str:
    if not number:
        return "has ended"
    text = re.split(r"\r\n?|\n", source)[number - 1]
    return f"line {number}: {text.strip()[:200]}"


def meaning_of(options: str) -> object:
    """The same for options that differ only in order and spacing, or in what they say about warnings."""
    try:
        words = split_options("compare", options)
    except WebCLException:
        return options.split()
    definitions = [word.partition("=") for word in words if word.startswith("-D")]
    flags = {word for word in words if not word.startswith("-D") and word not in _WARNINGS}
    return {name: text if equals else "1" for name, equals, text in definitions}, flags


@lru_cache(maxsize=64)
def tested_extensions(source: str) -> frozenset[str]:
    """Those that change the meaning of a source by being enabled. Without any other, it would not build."""
    return frozenset(f"KHR_{name}" for name in _TESTS_PRECISION.findall(source))
