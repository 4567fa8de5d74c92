"""A Python expression as text, which knows how tightly it binds."""

from enum import Enum, IntEnum
from typing import NamedTuple

Level = IntEnum(
    "Level", "LAMBDA CONDITIONAL OR AND NOT COMPARISON BIT_OR XOR BIT_AND SHIFT SUM PRODUCT UNARY ATOM"
)

#: What is done with a value: it is kept, tested for being there, looked into, or only read by WebCL.
Use = Enum("Use", "KEPT TESTED OPENED PASSED")

LEVELS = {
    "or": Level.OR,
    "and": Level.AND,
    "|": Level.BIT_OR,
    "^": Level.XOR,
    "&": Level.BIT_AND,
    **dict.fromkeys(("<<", ">>"), Level.SHIFT),
    **dict.fromkeys(("+", "-"), Level.SUM),
    **dict.fromkeys(("*", "/", "%"), Level.PRODUCT),
}


class Code(NamedTuple):
    text: str
    level: Level = Level.ATOM
    #: The left side, operator and right side, if it is a binary operation.
    parts: "tuple[Code, str, Code] | None" = None

    def __str__(self) -> str:
        return self.text

    def at(self, level: int) -> str:
        """The text, for a place that needs at least `level`."""
        return self.text if self.level >= level else f"({self.text})"

    @property
    def atom(self) -> str:
        return self.at(Level.ATOM)


def infix(left: Code, operator: str, right: Code) -> Code:
    level = LEVELS.get(operator, Level.COMPARISON)
    least = level + (level == Level.COMPARISON)
    if Level.BIT_OR <= level <= Level.SHIFT:  # Few readers know the order of these, so it is spelt out.
        same = left.level == level != Level.SHIFT
        return Code(
            f"{left.at(level if same else Level.UNARY)} {operator} {right.at(Level.UNARY)}",
            level,
            (left, operator, right),
        )
    return Code(
        f"{left.at(least)} {operator} {right.at(level + (level > Level.AND))}", level, (left, operator, right)
    )


def negation(code: Code) -> Code:
    opposites = {"==": "!=", "!=": "==", "is": "is not", "is not": "is"}
    if code.parts and code.parts[1] in opposites:
        return infix(code.parts[0], opposites[code.parts[1]], code.parts[2])
    return Code(f"not {code.at(Level.NOT)}", Level.NOT)


def choice(yes: Code, test: Code, no: Code) -> Code:
    return Code(
        f"{yes.at(Level.OR)} if {test.at(Level.OR)} else {no.at(Level.CONDITIONAL)}", Level.CONDITIONAL
    )


def call(function: str, *arguments: Code | str) -> Code:
    return Code(f"{function}({', '.join(map(str, arguments))})")


def indented(lines: list[str]) -> list[str]:
    """The lines as the body of a statement."""
    while lines and not lines[0]:
        lines = lines[1:]
    idle = ["pass"] * all(not line or line.startswith("#") for line in lines)
    return [f"    {line}" if line else "" for line in lines + idle]
