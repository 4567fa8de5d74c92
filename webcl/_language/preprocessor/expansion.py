"""Macro replacement (C99 6.10.3).

Tokens still to be read wait on a stack. A macro's replacement is pushed above a marker, and the macro stays
disabled until that marker is popped. So rescanning needs no recursion, and each token costs the same however
deep it lies; only the expansion of arguments recurses.
"""

from collections.abc import Iterable, Iterator

from webcl._language.preprocessor.limits import MAX_EXPANSION, MAX_RECURSION
from webcl._language.preprocessor.macros import VARIADIC, Macro
from webcl._language.preprocessor.tokens import HASH, PASTE, Kind, Refusal, Token, kind_of

# What an empty argument leaves for ## to paste with.
_PLACEHOLDER = Token(Kind.MARKER, "", 0, 0)
# Setting up a call takes about as long as copying this many tokens.
_CALL_COST = 4
_NAME, _MARKER = Kind.NAME, Kind.MARKER


def _escape(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"')


class _Input:
    """The tokens ahead: first what macros pushed, then further lines."""

    def __init__(self, lines: Iterable[list[Token]], disabled: set[str]) -> None:
        self.stack: list[Token] = []
        self._lines = iter(lines)
        self._disabled = disabled

    def take(self) -> Token | None:
        """Give the next token, or None at the end."""
        stack = self.stack
        while True:
            if not stack:
                line = next(self._lines, None)
                if line is None:
                    return None
                stack.extend(reversed(line))
                continue
            token = stack.pop()
            if token.kind is _MARKER:
                self._disabled.discard(token.text)
            elif token.text in self._disabled:
                return Token(_NAME, token.text, token.line, token.column, token.spaced, frozen=True)
            else:
                return token

    def take_if(self, text: str) -> bool:
        """Consume the next token if it is `text`."""
        token = self.take()
        if token is not None and token.text != text:
            self.stack.append(token)
        return token is not None and token.text == text


class Expander:
    """The macros in force, and the budget that all their expansions share."""

    def __init__(self, file_name: str) -> None:
        self.macros: dict[str, Macro] = {}
        self.file_literal = f'"{_escape(" ".join(file_name.splitlines()))}"'
        self.line_shift = 0
        self._disabled: set[str] = set()
        self._budget = MAX_EXPANSION
        self._depth = 0

    def is_defined(self, name: str) -> bool:
        """Answer #ifdef."""
        return name in self.macros or name in ("__LINE__", "__FILE__")

    def expand(self, lines: Iterable[list[Token]], *, condition: bool = False) -> Iterator[Token]:
        """Yield the tokens of `lines` with macros replaced, and `defined` too within a `condition`."""
        ahead = _Input(lines, self._disabled)
        while (token := ahead.take()) is not None:
            if token.kind is not _NAME or token.frozen:
                yield token
            elif (macro := self.macros.get(token.text)) is not None:
                if macro.parameters is None or ahead.take_if("("):
                    self._push_replacement(macro, token, ahead)
                else:
                    yield token
            elif token.text == "__LINE__":
                yield token.respelled(Kind.NUMBER, str(token.line + self.line_shift))
            elif token.text == "__FILE__":
                yield token.respelled(Kind.STRING, self.file_literal)
            elif condition and token.text == "defined":
                yield self._defined(token, ahead)
            else:
                yield token

    def _defined(self, operator: Token, ahead: _Input) -> Token:
        bracketed = ahead.take_if("(")
        name = ahead.take()
        if name is None or name.kind is not _NAME or (bracketed and not ahead.take_if(")")):
            raise Refusal("'defined' takes one macro name, as in defined(NAME)", operator)
        return operator.respelled(Kind.NUMBER, str(int(self.is_defined(name.text))))

    def spend(self, cost: int, use: Token) -> None:
        """Charge work to the budget."""
        self._budget -= cost
        if self._budget < 0:
            message = f"macro expansion handles more than {MAX_EXPANSION} tokens; use functions or loops"
            raise Refusal(message, use)

    def _push_replacement(self, macro: Macro, use: Token, ahead: _Input) -> None:
        self.spend(_CALL_COST + len(macro.body), use)
        arguments = [] if macro.parameters is None else self._read_arguments(macro.parameters, use, ahead)
        tokens = self._substitute(macro, use, arguments)
        if tokens:
            _set_spacing(tokens, 0, use.spaced)
            self._disabled.add(macro.name)
            ahead.stack.append(Token(_MARKER, macro.name, 0, 0))
            ahead.stack.extend(reversed(tokens))

    def _read_arguments(self, parameters: dict[str, int], use: Token, ahead: _Input) -> list[list[Token]]:
        """Read up to the closing bracket of a call."""
        arguments: list[list[Token]] = [[]]
        variadic, depth = VARIADIC in parameters, 0
        while (token := ahead.take()) is not None and (depth or token.text != ")"):
            if token.text == "," and not depth and not (variadic and len(arguments) == len(parameters)):
                arguments.append([])
            else:
                depth += (token.text == "(") - (token.text == ")")
                arguments[-1].append(token)
        if token is None:
            raise Refusal(f"unterminated call of macro '{use.text}': ')' is missing", use)
        self.spend(len(arguments) + sum(map(len, arguments)), use)
        if not parameters and arguments == [[]]:
            return []
        if variadic and len(arguments) == len(parameters) - 1:
            arguments.append([])
        if len(arguments) != len(parameters):
            message = f"macro '{use.text}' takes {len(parameters)} argument(s), but is given {len(arguments)}"
            raise Refusal(message, use)
        return arguments

    def _substitute(self, macro: Macro, use: Token, arguments: list[list[Token]]) -> list[Token]:
        """Give the macro's body with its parameters replaced and # and ## carried out."""
        parameters, body = macro.parameters or {}, macro.body
        expanded: dict[int, list[Token]] = {}
        result: list[Token] = []
        pasting = False
        items = enumerate(body, 1)
        for following, token in items:
            text, start = token.text, len(result)
            if text in PASTE:
                pasting = True
                continue
            if pasting and text == VARIADIC and text in parameters and body[following - 3].text == ",":
                # As in GNU C, this pastes nothing, and drops the comma if there are no further arguments.
                pasting = False
                if not arguments[-1]:
                    result[-1] = _PLACEHOLDER
                    continue
            if text in parameters:
                position = parameters[text]
                if pasting or (following < len(body) and body[following].text in PASTE):
                    result += arguments[position] or [_PLACEHOLDER]
                else:
                    if position not in expanded:
                        expanded[position] = self._expand_argument(arguments[position], use)
                    result += expanded[position]
                self.spend(len(result) - start, use)
                _set_spacing(result, start, token.spaced)
            elif text in HASH and macro.parameters is not None:
                literal = self._stringify(arguments[parameters[next(items)[1].text]], use)
                result.append(Token(Kind.STRING, literal, use.line, use.column, token.spaced))
            else:
                result.append(Token(token.kind, text, use.line, use.column, token.spaced))
            if pasting:
                result[start - 1 : start + 1] = [self._paste(result[start - 1], result[start], use)]
                pasting = False
        return [token for token in result if token.kind is not _MARKER]

    def _expand_argument(self, argument: list[Token], use: Token) -> list[Token]:
        if self._depth == MAX_RECURSION:
            raise Refusal(f"macro calls are nested more than {MAX_RECURSION} deep; use variables", use)
        self._depth += 1
        tokens = list(self.expand([argument]))
        self._depth -= 1
        return tokens

    def _stringify(self, argument: list[Token], use: Token) -> str:
        self.spend(sum(len(token.text) for token in argument), use)
        quoted = (Kind.STRING, Kind.CHARACTER)
        words = (" " * t.spaced + (_escape(t.text) if t.kind in quoted else t.text) for t in argument)
        literal = f'"{"".join(words).strip(" ")}"'
        if kind_of(literal) is not Kind.STRING:
            raise Refusal(f"'#' in macro '{use.text}' does not give a valid string", use)
        return literal

    def _paste(self, left: Token, right: Token, use: Token) -> Token:
        if left.kind is _MARKER or right.kind is _MARKER:
            return right if left.kind is _MARKER else left
        text = left.text + right.text
        self.spend(_CALL_COST + len(text) // 4, use)
        kind = kind_of(text)
        if kind is None:
            raise Refusal(f"pasting forms '{text[:80]}', which is not a valid token", use)
        return left.respelled(kind, text)


def _set_spacing(tokens: list[Token], index: int, spaced: bool) -> None:
    """Make the first token of a replacement follow white space as the name it replaces did."""
    if index < len(tokens) and (old := tokens[index]).spaced != spaced:
        tokens[index] = Token(old.kind, old.text, old.line, old.column, spaced, old.frozen)
