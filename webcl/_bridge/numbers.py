"""Web IDL's conversions to a number, on which old programs rely: null, "4" and [4] all stood for one.

What JavaScript would turn into NaN, and Web IDL then into 0, is left as it is for the library to refuse.
"""

import re
from collections.abc import Sequence

from webcl._bridge.reads import Decoded

#: The parameters that take a number in every form of their methods.
_NUMBERS = re.compile(
    r"(buffer|src|dst)(Offset|RowPitch|SlicePitch)|numBytes|sizeInBytes|memFlags|offset|size"
)
#: Those that take a list of them in some form. A string is a number there, and nothing else is.
_LISTS = re.compile(r"workDim|(global|local)Work\w+|\w*[oO]rigin|\w*[rR]egion|value")
_DECIMAL = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*", re.ASCII | re.IGNORECASE)

#: For each position that is converted, whether it takes a single number.
Positions = dict[int, bool]


def positions(parameters: Sequence[str]) -> Positions:
    return {
        at: bool(single)
        for at, name in enumerate(parameters)
        if (single := _NUMBERS.fullmatch(name)) or _LISTS.fullmatch(name)
    }


def convert(arguments: Decoded, where: Positions) -> None:
    for at, single in where.items():
        if at < len(arguments) and type(value := arguments[at]) in (str, list, type(None)):
            arguments[at] = _number(value) if single else _from_text(value)


def _number(value: object) -> object:
    if isinstance(value, list) and len(value) < 2:
        value = value[0] if value else None
    return 0 if value is None or (isinstance(value, str) and not value.strip()) else _from_text(value)


def _from_text(value: object) -> object:
    if isinstance(value, list):
        return [_from_text(each) for each in value]
    return float(value) if isinstance(value, str) and _DECIMAL.fullmatch(value) else value
