"""Keeps clang from crashing on `(float4)(pointer)`, the slip of one who meant `vload4`.

clang converts the lone operand of a vector literal without looking at its type. So it is shown
`(float4)(+(operand))`, which means the same for any number or vector and is an ordinary error otherwise.
"""

import re
from dataclasses import dataclass, replace

from webcl._language.ctype import NUMBERS, VECTOR_LENGTHS
from webcl._language.preprocessor import Kind, Preprocessed, Token

_VECTORS = frozenset(f"{number.name}{length}" for number in NUMBERS for length in VECTOR_LENGTHS)
_FLOAT_VECTORS = frozenset(name for name in _VECTORS if name.startswith(("half", "float", "double")))
_QUALIFIERS = frozenset({"const", "volatile", "private", "__private"})
_TYPE_WORDS = """void bool signed unsigned size_t ptrdiff_t intptr_t uintptr_t cl_mem_fence_flags
    struct union enum global local constant __global __local __constant __attribute__"""
_STARTS_TYPE = _VECTORS | _QUALIFIERS | {number.name for number in NUMBERS} | set(_TYPE_WORDS.split())
_COMPLAINT = re.compile("invalid argument type ('.*') to unary expression")


@dataclass
class _Bracket:
    position: int
    has_comma: bool = False


def shield(text: Preprocessed) -> Preprocessed:
    """The same program with a `+` on the lone operand of each floating-point vector literal."""
    additions = _additions(text.tokens)
    if not additions:
        return text
    pieces, tokens, offsets = [], [], []
    copied = shift = 0
    for position, (token, offset) in enumerate(zip(text.tokens, text.offsets, strict=True)):
        for symbol in additions.get(position, ""):
            pieces += [text.text[copied:offset], f"{symbol} "]
            tokens.append(token.respelled(Kind.MARKER if symbol == "+" else Kind.PUNCTUATOR, symbol))
            offsets.append(offset + shift)
            copied, shift = offset, shift + 2
        tokens.append(token)
        offsets.append(offset + shift)
    return replace(text, text="".join(pieces) + text.text[copied:], tokens=tokens, offsets=offsets)


def reworded(message: str, at: Token) -> str:
    """One of clang's messages, without mention of a `+` that the user never wrote."""
    if at.kind is Kind.MARKER and (complaint := _COMPLAINT.fullmatch(message)):
        return f"a value of type {complaint[1]} cannot fill a vector; use vloadN to read one from memory"
    return message


def _additions(tokens: list[Token]) -> dict[int, str]:
    """The symbols to put in front of tokens, by position."""
    vectors, types = _type_names(tokens)
    additions: dict[int, str] = {}
    opened: list[_Bracket] = []
    for position, token in enumerate(tokens):
        if token.text in ("(", "[", "{"):
            opened.append(_Bracket(position))
        elif token.text == "," and opened:
            opened[-1].has_comma = True
        elif token.text in (")", "]", "}") and opened:
            bracket = opened.pop()
            start, first = bracket.position, tokens[bracket.position + 1]
            trivial = position - start <= 2 and first.kind is not Kind.NAME and first.kind is not Kind.STRING
            lone = token.text == ")" and not (bracket.has_comma or trivial or first.text in types)
            if lone and _follows_cast(tokens, start, vectors):
                additions[start + 1], additions[position] = "+(", ")"
    return additions


def _follows_cast(tokens: list[Token], position: int, vectors: set[str]) -> bool:
    before = [token.text for token in tokens[max(position - 5, 0) : position]]
    before = [word for word in before if word not in _QUALIFIERS]
    return before[-3:-2] == ["("] and before[-2] in vectors and before[-1] == ")"


def _type_names(tokens: list[Token]) -> tuple[set[str], set[str]]:
    """The names of floating-point vector types, and the words that may start the name of any type."""
    vectors, types = set(_FLOAT_VECTORS), set(_STARTS_TYPE)
    # For each open brace, the words so far of the typedef that is being read there.
    typedefs: list[list[str] | None] = [None]
    for token in tokens:
        words = typedefs[-1]
        if token.text == "{":
            typedefs.append(None)
        elif token.text == "}" and len(typedefs) > 1:
            typedefs.pop()
        elif token.text == "typedef":
            typedefs[-1] = []
        elif words is not None and token.text == ";":
            types.update(words)
            vectors.update(words[1:] if words and words[0] in vectors else [])
            typedefs[-1] = None
        elif words is not None and token.kind is Kind.NAME and token.text not in _QUALIFIERS:
            words.append(token.text)
    return vectors, types
