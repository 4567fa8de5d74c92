"""Keeps clang from following a long chain of `const` variables, each computed from the last.

Generated kernels have such chains. clang tries to evaluate them by recursion, which takes cubic time and
then overflows its stack. So every so often it is shown a link without the `const`, where it stops.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from webcl._language.preprocessor import Kind, Preprocessed, Token

# In tokens of all the declarations along a chain.
_LONGEST_CHAIN = 1500
_KEYWORD = "const"


def cut(text: Preprocessed) -> Preprocessed:
    """The same program, at the same offsets, with spaces for each `const` that makes a chain too long."""
    lengths: dict[str, int] = {}
    pieces, copied = [], 0
    for keyword, statement in _constant_declarations(text.tokens):
        declared = {name.text for name, following in pairwise(statement) if following.text == "="}
        before = max(
            (lengths.get(token.text, 0) for token in statement if token.text not in declared), default=0
        )
        length = before + len(statement)
        if before and length > _LONGEST_CHAIN:
            pieces += [text.text[copied : text.offsets[keyword]], " " * len(_KEYWORD)]
            copied, length = text.offsets[keyword] + len(_KEYWORD), 0
        lengths |= dict.fromkeys(declared, length)
    return replace(text, text="".join(pieces) + text.text[copied:]) if pieces else text


def _constant_declarations(tokens: list[Token]) -> Iterator[tuple[int, list[Token]]]:
    """Each statement that starts like `const int x =`, with the position of its `const`."""
    start, keyword, in_heading, initialised = 0, None, True, False
    for position, token in enumerate(tokens):
        if token.text in (";", "{", "}"):
            if keyword is not None and initialised:
                yield keyword, tokens[start:position]
            start, keyword, in_heading, initialised = position + 1, None, True, False
        elif in_heading and token.text == _KEYWORD:
            keyword = position
        elif in_heading and token.kind is not Kind.NAME:
            in_heading, initialised = False, token.text == "="
