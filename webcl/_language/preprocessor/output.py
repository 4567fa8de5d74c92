"""Writes tokens as text that any C preprocessor reads back as the same tokens.

The checks run on this text and the driver preprocesses it again, so the two must not be able to disagree.
Hence it is printable ASCII, white space separates all tokens, `#` starts only the pragmas made here, and
a backslash stands only within a literal.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from webcl._language.diagnostics import Diagnostic, Source
from webcl._language.preprocessor.limits import MAX_BRACKET_NESTING, MAX_OUTPUT_CHARACTERS, MAX_TOKENS
from webcl._language.preprocessor.tokens import DIGRAPHS, HASH, PASTE, Kind, Refusal, Token

_NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
# Names that would make the driver's preprocessor open a file, obey a pragma or give a value of its own.
_OPERATORS = ("__pragma", "__has_include", "__has_include_next", "__has_embed", "__COUNTER__")
_SUSPECT = frozenset({*HASH, *PASTE, *DIGRAPHS, *_OPERATORS})
_PLAIN_KINDS = (Kind.PUNCTUATOR, Kind.NAME, Kind.NUMBER, Kind.PRAGMA)
# An escape is matched whole, so that its second character is not taken for the start of another.
_LITERAL_PART = re.compile(r"\\[ -~]|\\?([^ -~]+)|(?<=\?)(\?)")


@dataclass(frozen=True)
class Preprocessed:
    """A program after preprocessing. `tokens[i]` starts at `text[offsets[i]]`."""

    source: Source
    text: str
    tokens: list[Token]
    offsets: list[int]
    warnings: list[Diagnostic]

    def token_at(self, offset: int) -> Token:
        """The token at or before an offset in `text`."""
        if not self.tokens:
            return Token(Kind.PUNCTUATOR, ";", 1, 1)
        return self.tokens[max(bisect_right(self.offsets, offset) - 1, 0)]

    def locate(self, offset: int) -> tuple[int, int]:
        """Give the line and column, in the user's source, of the token at or before an offset in `text`."""
        token = self.token_at(offset)
        return token.line, token.column


def _escape_part(match: re.Match[str]) -> str:
    if match[1]:
        return "".join(f"\\{byte:03o}" for byte in match[1].encode(errors="replace"))
    return "\\?" if match[2] else match[0]


def _inert(token: Token) -> Token:
    """Respell a token that a second preprocessing could misread, or refuse it."""
    if token.kind in (Kind.STRING, Kind.CHARACTER):
        return token.respelled(token.kind, _LITERAL_PART.sub(_escape_part, token.text))
    if token.kind is Kind.NAME:
        raise Refusal(f"'{token.text}' is not part of WebCL C", token)
    if token.kind is Kind.PUNCTUATOR and token.text not in HASH + PASTE:
        return token.respelled(token.kind, DIGRAPHS[token.text])
    if token.text[0] in "L'\"":
        raise Refusal("missing terminating quote", token)
    raise Refusal(f"stray {token.text!a} in program", token)


def write(source: Source, stream: Iterable[Token], warnings: list[Diagnostic]) -> Preprocessed:
    """Lay out the tokens, each on its line of the source where possible."""
    pieces: list[str] = []
    tokens: list[Token] = []
    offsets: list[int] = []
    length = depth = 0
    line, after_pragma = 1, False
    for token in stream:
        if token.text in _SUSPECT or token.kind not in _PLAIN_KINDS:
            token = _inert(token)
        text = token.text
        is_pragma = text[0] == "#"
        breaks = token.line - line
        if breaks <= 0:
            breaks = 1 if after_pragma or (is_pragma and tokens) else 0
        pieces.append(("\n" * breaks or " ") + text)
        length += len(pieces[-1])
        line, after_pragma = line + breaks, is_pragma
        offsets.append(length - len(text))
        tokens.append(token)
        if text in _NESTING:
            depth = max(depth + _NESTING[text], 0)
            if depth > MAX_BRACKET_NESTING:
                message = f"brackets are nested more than {MAX_BRACKET_NESTING} deep; use variables"
                raise Refusal(message, token)
        if len(tokens) > MAX_TOKENS or length > MAX_OUTPUT_CHARACTERS:
            limit = f"{MAX_TOKENS} tokens or {MAX_OUTPUT_CHARACTERS} characters"
            raise Refusal(f"with macros expanded the program has more than {limit}; split it", token)
    return Preprocessed(source, "".join(pieces) + "\n", tokens, offsets, warnings)
