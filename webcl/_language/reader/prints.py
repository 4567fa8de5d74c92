"""Reads a call of `printf`. Its format is checked against its arguments, and its strings never reach the driver."""

from itertools import takewhile

from webcl._language import ctype, printf
from webcl._language.ctype import FLOAT, INT, ULONG, Pointer, Vector
from webcl._language.reader.libclang import Node
from webcl._language.reader.scope import Scope
from webcl._language.tree import Address, Builtin, Cast, Conditional, Constant, Expression, Index, Name

_STRING_RULE = "a string in quotes, or a constant array of char"


def call(scope: Scope, at: Node, arguments: list[Expression]) -> Expression:
    """Each argument that is left is a number or a vector. Those that the format has no use for come last."""
    text = _string(scope, arguments[0])
    try:
        if text is None:
            raise ValueError(f"the format of printf must be {_STRING_RULE}")
        format = printf.Format(printf.parse(text), [], [])
        conversions = [part for part in format.parts if isinstance(part, printf.Conversion)]
        values = arguments[1:]
        if len(values) < len(conversions):
            raise ValueError(f"printf has no argument for {conversions[len(values)].written!r}")
        for position, conversion in enumerate(conversions):
            values[position] = value = _argument(scope, conversion, values[position], format.strings)
            format.sizes.append((ctype.lane(value.type) or FLOAT).size)
    except ValueError as error:
        raise scope.violation(at, str(error)) from None
    site = scope.site(at, "probe")
    if site is None:
        raise scope.violation(at, "this is not a constant in WebCL C")
    scope.unit.formats[site] = format
    return Builtin(INT, "printf", values, site)


def _argument(
    scope: Scope, conversion: printf.Conversion, value: Expression, strings: list[str]
) -> Expression:
    letter, type, lane = conversion.letter, value.type, ctype.lane(value.type)
    if letter == "s":
        return _string_number(scope, value, strings)
    if letter == "p" and isinstance(type, Pointer):
        return Cast(ULONG, value)
    lanes = type.length if isinstance(type, Vector) else 1
    if lane is not None and lanes == conversion.lanes and (lane.kind == "float") == (letter in printf.FLOATS):
        return value
    if lane is None:
        remedy = "%p" if isinstance(type, Pointer) else "a conversion for each member"
        raise ValueError(f"{conversion.written!r} in printf is not given a number; pass one, or use {remedy}")
    right = f"%{f'v{lanes}' * (lanes > 1)}{'f' if lane.kind == 'float' else 'l' * (lane.size == 8) + 'd'}"
    name = f"{lane.name}{lanes if lanes > 1 else ''}"
    raise ValueError(f"{conversion.written!r} in printf is given a value of type {name}; use {right}")


def _string_number(scope: Scope, value: Expression, strings: list[str]) -> Expression:
    if isinstance(value, Conditional):
        arms = [_string_number(scope, arm, strings) for arm in (value.then, value.otherwise)]
        return Conditional(INT, value.condition, *arms)
    if (text := _string(scope, value)) is None:
        raise ValueError(f"the argument for '%s' in printf must be {_STRING_RULE}")
    strings.append(text)
    return Constant(INT, len(strings) - 1)


def _string(scope: Scope, value: Expression) -> str | None:
    """What a pointer to the start of a constant array of characters points at, with a character for each byte."""
    while isinstance(value, Cast):
        value = value.operand
    match value:
        case Address(place=Index(base=Name(variable=variable), index=Constant(value=0), stride=1)):
            parts = next((each.parts for each in scope.unit.constants[::-1] if each.variable is variable), [])
            codes = [int(part.value) & 255 for _, part in parts if isinstance(part, Constant)]
            return "".join(map(chr, takewhile(bool, codes))) if codes else None
    return None
