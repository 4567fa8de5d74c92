"""Source text to lines of tokens: translation phases 1 to 3 of C99 (5.1.1.2)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from webcl._language.diagnostics import Diagnostic, Source
from webcl._language.preprocessor.limits import MAX_TOKENS


class Kind(Enum):
    """What a token is. A stray one is refused, and a marker is one that the user never wrote."""

    NAME = "name"
    NUMBER = "number"
    CHARACTER = "character"
    STRING = "string"
    PUNCTUATOR = "punctuator"
    PRAGMA = "pragma"
    STRAY = "stray"
    MARKER = "marker"


@dataclass(slots=True)
class Token:
    """A token and its place in the user's source; one from a macro's body stands where the macro was used.

    `spaced` says that white space came before it. `frozen` marks a macro's name met within that macro's own
    expansion, which is never replaced afterwards (C99 6.10.3.4).
    """

    kind: Kind
    text: str
    line: int
    column: int
    spaced: bool = False
    frozen: bool = False

    def respelled(self, kind: Kind, text: str) -> "Token":
        """Make another token for the same place."""
        return Token(kind, text, self.line, self.column, self.spaced)


class Refusal(Exception):
    """An error at a token, which `preprocess` turns into a diagnostic."""

    def __init__(self, message: str, token: Token) -> None:
        super().__init__(message)
        self.message = message
        self.token = token

    def diagnostic(self, source: Source) -> Diagnostic:
        """Give the error with the line of `source` that it is about."""
        return source.diagnostic("error", self.message, self.token.line, self.token.column)


DIGRAPHS = {"<:": "[", ":>": "]", "<%": "{", "%>": "}", "%:": "#", "%:%:": "##"}
HASH = ("#", "%:")
PASTE = ("##", "%:%:")

_TRIGRAPHS = dict(zip("=(/)'<!>-", "#[\\]^{|}~", strict=True))
_PHYSICAL = re.compile(r"(?P<splice>(?:\\|\?\?/)[ \t]*(?:\r\n?|\n))|(?P<newline>\r\n?|\n)|\?\?[=(/)'<!>-]")

# NUL, no-break spaces and byte order marks count as white space: editors and web pages leave them behind.
# An unclosed quote takes the rest of its line, so that no text is scanned twice.
_TOKEN = re.compile(
    r"""
    (?P<space>(?:[ \t\f\v\0\xa0\ufeff]+|//[^\n]*|/\*[\s\S]*?\*/)+)?
    (?: (?P<newline>\n|\Z)
      | (?P<name>(?!L["'])[A-Za-z_][A-Za-z0-9_]*)
      | (?P<number>\.?[0-9](?:[eEpP][+-]|[A-Za-z0-9_.])*)
      | (?P<unclosed>/\*)
      | (?P<punctuator>[][(){},;?~]|%:%:|\.\.\.|<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||\#\#|<:|:>|<%|%>|%:
                      |[-+*/%&|^<>=!]=?|[.:\#])
      | (?P<string>L?"(?:[^"\\\n]|\\.)*")
      | (?P<character>L?'(?:[^'\\\n]|\\.)*')
      | (?P<stray>L?["'][^\n]*|.)
    )""",
    re.VERBOSE,
)
_KINDS: dict[str | None, Kind] = {kind.value: kind for kind in Kind}


def kind_of(text: str) -> Kind | None:
    """Give the kind of the one valid token that `text` spells, or None."""
    match = _TOKEN.match(text)
    if match is None or match["space"] or match.end() != len(text) or match.lastgroup == "stray":
        return None
    return _KINDS.get(match.lastgroup)


def _join_lines(text: str) -> tuple[str, list[tuple[int, int, int]]]:
    """Replace trigraphs, splice continued lines and make every line end a newline.

    Also gives (offset, line, column) for each place in the result from which columns run on evenly.
    """
    pieces: list[str] = []
    anchors = [(0, 1, 1)]
    read = written = line_start = 0
    line = 1
    for match in _PHYSICAL.finditer(text):
        start, end = match.span()
        if match.lastgroup is None:
            replacement = _TRIGRAPHS[text[end - 1]]
        else:
            replacement = "\n" if match.lastgroup == "newline" else ""
            line, line_start = line + 1, end
        pieces.append(text[read:start] + replacement)
        written += start - read + len(replacement)
        anchors.append((written, line, end - line_start + 1))
        read = end
    anchors.append((len(text) + 1, line, 1))
    return "".join(pieces) + text[read:], anchors


def read_lines(source: str) -> Iterator[list[Token]]:
    """Yield the tokens of each logical line that has any."""
    text, anchors = _join_lines(source)
    tokens: list[Token] = []
    count = upcoming = 0
    origin = line = column = 0
    for match in _TOKEN.finditer(text):
        group = match.lastgroup
        if group is None or group == "newline":
            if tokens:
                yield tokens
                tokens = []
            continue
        start = match.start(group)
        while anchors[upcoming][0] <= start:
            origin, line, column = anchors[upcoming]
            upcoming += 1
        spaced = start != match.start() or not tokens
        token = Token(_KINDS.get(group) or Kind.STRAY, match[group], line, column + start - origin, spaced)
        if group == "unclosed":
            raise Refusal("unterminated /* comment", token)
        count += 1
        if count > MAX_TOKENS:
            raise Refusal(f"the source has more than {MAX_TOKENS} tokens; split the program", token)
        tokens.append(token)
