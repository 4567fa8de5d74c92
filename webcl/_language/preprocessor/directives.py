"""Carries out directives (C99 6.10), leaving a stream of ordinary tokens and the pragmas that are kept."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from webcl._language.diagnostics import Diagnostic, Source
from webcl._language.preprocessor.conditions import evaluate
from webcl._language.preprocessor.expansion import Expander
from webcl._language.preprocessor.limits import MAX_CONDITIONAL_NESTING, MAX_WARNINGS
from webcl._language.preprocessor.macros import Macro, changeable_name, macro_name, parse_definition
from webcl._language.preprocessor.tokens import HASH, Kind, Refusal, Token, read_lines

_OPENCL_PRAGMA = re.compile(
    r"OPENCL (?:EXTENSION (?:all|cl_\w+) : (?:enable|disable)|FP_CONTRACT (?:ON|OFF|DEFAULT))", re.ASCII
)
# A larger count is only a way to keep the driver's compiler busy, and a hint can be dropped.
_MAX_UNROLL = 1024


@dataclass
class _Conditional:
    """An open #if. It is `settled` once no later branch can be taken."""

    opening: Token
    active: bool
    settled: bool
    seen_else: bool = False


def _spelling(tokens: list[Token]) -> str:
    return "".join(" " * token.spaced + token.text for token in tokens).strip()


def _contents(string: Token) -> str:
    return re.sub(r'\\(["\\])', r"\1", string.text.removeprefix("L")[1:-1])


class Reader:
    """One pass over one source."""

    def __init__(self, source: Source, macros: list[Macro]) -> None:
        self.warnings: list[Diagnostic] = []
        self._source = source
        self._expander = Expander(source.name)
        self._expander.macros.update((macro.name, macro) for macro in macros)
        self._open: list[_Conditional] = []

    def tokens(self) -> Iterator[Token]:
        """Yield the program's tokens with every macro and _Pragma replaced."""
        stream = self._expander.expand(self._text_lines())
        for token in stream:
            if token.text == "_Pragma":
                yield from self._pragma_operator(token, stream)
            else:
                yield token

    def _text_lines(self) -> Iterator[list[Token]]:
        for line in read_lines(self._source.text):
            active = not self._open or self._open[-1].active
            if line[0].text not in HASH:
                if active:
                    yield line
            elif len(line) > 1:
                directive, operands = line[1], line[2:]
                if directive.text in ("if", "ifdef", "ifndef"):
                    self._open_conditional(directive, operands, active)
                elif directive.text in ("elif", "else", "endif"):
                    self._continue_conditional(directive, operands)
                elif active and directive.text == "pragma":
                    yield self._pragma(line[0], operands)
                elif active:
                    self._carry_out(directive, operands)
        if self._open:
            raise Refusal("unterminated conditional directive: #endif is missing", self._open[-1].opening)

    def _warn(self, message: str, token: Token) -> None:
        if len(self.warnings) < MAX_WARNINGS:
            self.warnings.append(self._source.diagnostic("warning", message, token.line, token.column))

    def _holds(self, directive: Token, operands: list[Token]) -> bool:
        if directive.text in ("if", "elif"):
            return evaluate(directive, list(self._expander.expand([operands], condition=True))) != 0
        return self._expander.is_defined(macro_name(directive, operands).text) == (directive.text == "ifdef")

    def _open_conditional(self, directive: Token, operands: list[Token], active: bool) -> None:
        if len(self._open) == MAX_CONDITIONAL_NESTING:
            message = f"conditionals are nested more than {MAX_CONDITIONAL_NESTING} deep; use #elif or &&"
            raise Refusal(message, directive)
        taken = active and self._holds(directive, operands)
        self._open.append(_Conditional(directive, active=taken, settled=taken or not active))

    def _continue_conditional(self, directive: Token, operands: list[Token]) -> None:
        if not self._open:
            raise Refusal(f"#{directive.text} without #if", directive)
        current = self._open[-1]
        if directive.text == "endif":
            self._open.pop()
            return
        if current.seen_else:
            raise Refusal(f"#{directive.text} after #else", directive)
        current.seen_else = directive.text == "else"
        current.active = not current.settled and (current.seen_else or self._holds(directive, operands))
        current.settled |= current.active

    def _carry_out(self, directive: Token, operands: list[Token]) -> None:
        macros = self._expander.macros
        match directive.text:
            case "define":
                macro = parse_definition(directive, operands)
                if not macros.get(macro.name, macro).same_as(macro):
                    self._warn(f"'{macro.name}' macro redefined", operands[0])
                macros[macro.name] = macro
            case "undef":
                macros.pop(changeable_name(directive, operands).text, None)
            case "include" | "include_next" | "import" | "embed":
                message = f"#{directive.text} is not allowed in WebCL; put the file's text in the source"
                raise Refusal(message, directive)
            case "error":
                raise Refusal(f"#error {_spelling(operands)}", directive)
            case "warning":
                self._warn(f"#warning {_spelling(operands)}", directive)
            case "line":
                self._renumber(directive, list(self._expander.expand([operands])))
            case _ if directive.kind is Kind.NUMBER:  # What another preprocessor leaves in its output.
                self._renumber(directive, [directive, *operands])
            case _:
                raise Refusal(f"invalid preprocessing directive #{directive.text[:80]}", directive)

    def _renumber(self, directive: Token, operands: list[Token]) -> None:
        """Set __LINE__ and __FILE__, and with them the place that diagnostics give."""
        if not operands or not re.fullmatch(r"[0-9]{1,10}", operands[0].text):
            raise Refusal("#line needs a line number", directive)
        number, file = int(operands[0].text), None
        self._expander.line_shift = number - directive.line - 1
        if len(operands) > 1 and operands[1].kind is Kind.STRING:
            self._expander.file_literal, file = operands[1].text, _contents(operands[1])
        self._source.renumber(directive.line + 1, number, file)

    def _pragma_operator(self, operator: Token, stream: Iterator[Token]) -> list[Token]:
        opening, literal, closing = (next(stream, operator) for _ in range(3))
        if (opening.text, literal.kind, closing.text) != ("(", Kind.STRING, ")"):
            raise Refusal("_Pragma takes one string in brackets", operator)
        text = _contents(literal)
        self._expander.spend(2 * len(text), operator)
        try:
            words = [operator.respelled(word.kind, word.text) for line in read_lines(text) for word in line]
        except Refusal as refusal:
            raise Refusal(refusal.message, operator) from None
        return self._pragma(operator, words)

    def _pragma(self, place: Token, words: list[Token]) -> list[Token]:
        """Give the pragma in a form made here from checked parts, or nothing when it is dropped."""
        text = " ".join(word.text for word in words)
        if words and words[0].text == "unroll" and len(words) > 1:
            count = self._unroll_count(place, words[1:])
            kept = 1 <= count <= _MAX_UNROLL
            return [place.respelled(Kind.PRAGMA, f"#pragma unroll {count}")] if kept else []
        if text == "unroll" or _OPENCL_PRAGMA.fullmatch(text):
            return [place.respelled(Kind.PRAGMA, f"#pragma {text}")]
        if text.startswith("OPENCL "):
            self._warn("this OPENCL pragma is not understood, and is ignored", place)
        return []

    def _unroll_count(self, place: Token, words: list[Token]) -> int:
        """Give the count, or 0 when only the compiler could work it out."""
        tokens = list(self._expander.expand([words]))
        if all(token.kind is not Kind.NAME for token in tokens):
            with suppress(Refusal):
                return evaluate(place, tokens)
        return 0
