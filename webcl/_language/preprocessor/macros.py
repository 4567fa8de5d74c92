"""Macro definitions (C99 6.10.3)."""

from dataclasses import dataclass

from webcl._language.preprocessor.tokens import HASH, PASTE, Kind, Refusal, Token

VARIADIC = "__VA_ARGS__"
_RESERVED = frozenset({"defined", "_Pragma", "__LINE__", "__FILE__", VARIADIC})


@dataclass(frozen=True)
class Macro:
    """A definition. `parameters` maps each name to its position, and is None when there are no brackets."""

    name: str
    parameters: dict[str, int] | None
    body: list[Token]

    def same_as(self, other: "Macro") -> bool:
        """Whether defining `other` over this macro changes nothing."""
        spelling = [token.text for token in self.body]
        return self.parameters == other.parameters and spelling == [token.text for token in other.body]


def macro_name(directive: Token, operands: list[Token]) -> Token:
    """Give the name that a directive such as #ifdef is about."""
    if not operands:
        raise Refusal("macro name missing", directive)
    if operands[0].kind is not Kind.NAME:
        raise Refusal("macro name must be an identifier", operands[0])
    return operands[0]


def changeable_name(directive: Token, operands: list[Token]) -> Token:
    """Give the name that #define or #undef is about."""
    name = macro_name(directive, operands)
    if name.text in _RESERVED:
        raise Refusal(f"'{name.text}' belongs to the preprocessor; choose another macro name", name)
    return name


def parse_definition(directive: Token, operands: list[Token]) -> Macro:
    """Read what follows #define."""
    name = changeable_name(directive, operands)
    parameters, body = None, operands[1:]
    if body and body[0].text == "(" and not body[0].spaced:
        close = next((index for index, token in enumerate(body) if token.text == ")"), None)
        if close is None:
            raise Refusal("missing ')' in macro parameter list", body[0])
        parameters, body = _parse_parameters(body[1 : close + 1]), body[close + 1 :]
    for end in body[:1] + body[-1:]:
        if end.text in PASTE:
            raise Refusal("'##' cannot appear at either end of a macro's body", end)
    if parameters is not None:
        for index, token in enumerate(body, 1):
            if token.text in HASH and (index == len(body) or body[index].text not in parameters):
                raise Refusal("'#' is not followed by a macro parameter", token)
    return Macro(name.text, parameters, body)


def _parse_parameters(tokens: list[Token]) -> dict[str, int]:
    """Read a parameter list, given with its closing bracket."""
    parameters: dict[str, int] = {}
    if len(tokens) == 1:
        return parameters
    for index in range(0, len(tokens), 2):
        token = tokens[index]
        if token.text != "..." and (token.kind is not Kind.NAME or token.text == VARIADIC):
            raise Refusal("expected a parameter name in macro parameter list", token)
        if token.text in parameters:
            raise Refusal(f"duplicate macro parameter name '{token.text}'", token)
        after = tokens[index + 1]
        if after.text == "..." and token.text != "...":
            message = f"'{token.text}...' is a GNU extension; write '...' here, and {VARIADIC} in the body"
            raise Refusal(message, token)
        if after.text != ")" and (after.text != "," or token.text == "..."):
            raise Refusal("expected ')' in macro parameter list", after)
        parameters[VARIADIC if token.text == "..." else token.text] = len(parameters)
    return parameters
