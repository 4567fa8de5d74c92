"""A C99 preprocessor without #include.

WebCL's rules apply to the program as the compiler sees it, so it is preprocessed once, here, and the driver
gets only the result.
"""

from collections.abc import Mapping

from webcl._language.diagnostics import Rejected, Source
from webcl._language.preprocessor.directives import Reader
from webcl._language.preprocessor.limits import MAX_LINES, MAX_SOURCE_CHARACTERS
from webcl._language.preprocessor.macros import Macro, parse_definition
from webcl._language.preprocessor.output import Preprocessed, write
from webcl._language.preprocessor.tokens import Kind, Refusal, Token, read_lines

__all__ = ["Kind", "Preprocessed", "Token", "preprocess"]


def preprocess(source: str, macros: Mapping[str, str], name: str) -> Preprocessed:
    """Preprocess `source`, which diagnostics call `name`, or raise `Rejected`.

    `macros` maps a name, or a name with parameters such as "F(x)", to its replacement, as -D does.
    """
    defined = sum(len(head) + len(body) for head, body in macros.items())
    lines = source.count("\n") + source.count("\r") - source.count("\r\n")
    for count, limit, problem in (
        (len(source), MAX_SOURCE_CHARACTERS, "the source has {} characters and the limit is {}; split it"),
        (lines, MAX_LINES, "the source has {} lines and the limit is {}; split it"),
        (
            defined,
            MAX_SOURCE_CHARACTERS,
            "the -D and predefined macros have {} characters and the limit is {}",
        ),
    ):
        if count > limit:
            message = problem.format(count, limit)
            raise Rejected([Source("", name).diagnostic("error", message, 1, 1)])
    original = Source(source, name)
    reader = Reader(original, [_predefine(head, body) for head, body in macros.items()])
    try:
        return write(original, reader.tokens(), reader.warnings)
    except Refusal as refusal:
        raise Rejected([*reader.warnings, refusal.diagnostic(original)]) from None


def _predefine(head: str, body: str) -> Macro:
    definition = Source(f"{head} {body}", "<build options>")
    try:
        tokens = [token for line in read_lines(definition.text) for token in line]
        return parse_definition(Token(Kind.NAME, "define", 1, 1), tokens)
    except Refusal as refusal:
        raise Rejected([refusal.diagnostic(definition)]) from None
