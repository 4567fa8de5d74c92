"""The integer expressions of #if (C99 6.10.1), in which every value has 64 bits."""

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from webcl._language.preprocessor.limits import MAX_RECURSION
from webcl._language.preprocessor.tokens import Kind, Refusal, Token

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS, 1) for symbol in symbols.split()}
_TESTS: dict[str, Callable[[int, int], bool]] = {
    "||": lambda a, b: bool(a or b),
    "&&": lambda a, b: bool(a and b),
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}


def _quotient(a: int, b: int) -> int:
    """Divide toward zero. Division by zero gets here only in an operand that is not evaluated."""
    return 0 if b == 0 else abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "%": lambda a, b: a - b * _quotient(a, b),
}
_INTEGER = re.compile(
    r"(?:0x0*(?P<hex>[0-9a-f]{1,16})|0+(?P<octal>[0-7]{0,22})|(?P<decimal>[1-9][0-9]{0,19}))"
    r"(?P<suffix>u?l{0,2}|l{1,2}u)"
)
_CHARACTER = re.compile(
    r"L?'(?:\\x(?P<hex>[0-9a-fA-F]{1,2})|\\(?P<octal>[0-7]{1,3})|\\(?P<escape>.)|([ -~]))'"
)
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


class _Number(NamedTuple):
    value: int
    unsigned: bool = False


def _wrap(value: int, unsigned: bool) -> _Number:
    low = 0 if unsigned else -(1 << 63)
    return _Number((value - low) % (1 << 64) + low, unsigned)


def _integer(token: Token) -> _Number:
    if match := _INTEGER.fullmatch(token.text.lower()):
        value = int(match["hex"], 16) if match["hex"] else int(match["decimal"] or 0)
        value = int(match["octal"], 8) if match["octal"] else value
        if value < 1 << 64:
            return _Number(value, "u" in match["suffix"] or value >= 1 << 63)
    raise Refusal(f"'{token.text[:80]}' is not an integer of at most 64 bits, as #if requires", token)


def _character(token: Token) -> _Number:
    match = _CHARACTER.fullmatch(token.text)
    if match is None:
        raise Refusal("a character constant in #if must be one ASCII character", token)
    if match["hex"] or match["octal"]:
        code = int(match["hex"], 16) if match["hex"] else int(match["octal"], 8)
    else:
        code = ord(match[4] or _ESCAPES.get(match["escape"], match["escape"]))
    return _Number((code + 128) % 256 - 128)  # OpenCL's char is signed.


def _apply(symbol: str, left: _Number, right: _Number) -> _Number:
    if symbol in ("<<", ">>"):
        count = min(abs(right.value), 64)
        leftward = (symbol == "<<") == (right.value >= 0)
        return _wrap(left.value << count if leftward else left.value >> count, left.unsigned)
    unsigned = left.unsigned or right.unsigned
    a, b = _wrap(left.value, unsigned).value, _wrap(right.value, unsigned).value
    if symbol in _TESTS:
        return _Number(int(_TESTS[symbol](a, b)))
    return _wrap(_ARITHMETIC[symbol](a, b), unsigned)


class _Parser:
    """Precedence climbing. `live` is false in an operand that &&, || or ?: leaves unevaluated."""

    def __init__(self, directive: Token, tokens: list[Token]) -> None:
        self._ahead = [(tokens or [directive])[-1].respelled(Kind.MARKER, ""), *reversed(tokens)]

    def expect(self, text: str, description: str) -> None:
        token = self._ahead.pop()
        if token.text != text:
            raise Refusal(f"expected {description} in preprocessor expression", token)

    def conditional(self, live: bool, depth: int) -> _Number:
        test = self._binary(1, live, depth)
        if self._ahead[-1].text != "?":
            return test
        self._ahead.pop()
        yes = self.conditional(live and test.value != 0, depth + 1)
        self.expect(":", "':'")
        no = self.conditional(live and test.value == 0, depth + 1)
        return _wrap((yes if test.value else no).value, yes.unsigned or no.unsigned)

    def _binary(self, lowest: int, live: bool, depth: int) -> _Number:
        left = self._operand(live, depth)
        while (level := _PRECEDENCE.get(self._ahead[-1].text, 0)) >= lowest:
            token = self._ahead.pop()
            decided = token.text == ("||" if left.value else "&&")
            right = self._binary(level + 1, live and not decided, depth + 1)
            if live and token.text in ("/", "%") and right.value == 0:
                raise Refusal("division by zero in preprocessor expression", token)
            left = _apply(token.text, left, right)
        return left

    def _operand(self, live: bool, depth: int) -> _Number:
        token = self._ahead.pop()
        if depth > MAX_RECURSION:
            raise Refusal(f"the expression is nested more than {MAX_RECURSION} deep; simplify it", token)
        if token.kind is Kind.NUMBER:
            return _integer(token)
        if token.kind is Kind.CHARACTER:
            return _character(token)
        if token.kind is Kind.NAME:
            if self._ahead[-1].text == "(":
                raise Refusal(f"'{token.text}' is not defined as a macro; test it with #ifdef first", token)
            return _Number(0)
        if token.text == "(":
            inner = self.conditional(live, depth + 1)
            self.expect(")", "')'")
            return inner
        if token.text not in ("+", "-", "~", "!"):
            raise Refusal("expected a value in preprocessor expression", token)
        value, unsigned = self._operand(live, depth + 1)
        if token.text == "!":
            return _Number(int(not value))
        return _wrap({"+": value, "-": -value, "~": ~value}[token.text], unsigned)


def evaluate(directive: Token, tokens: list[Token]) -> int:
    """Give the value of an expression whose macros have been replaced."""
    parser = _Parser(directive, tokens)
    result = parser.conditional(live=True, depth=0)
    parser.expect("", "an operator")
    return result.value
