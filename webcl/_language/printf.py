"""The formats of `printf` (OpenCL 1.2, 6.12.13). A kernel only records its arguments, and the host formats them."""

import math
import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

#: A record is the site plus one and three global ids, and then two words, low first, for each value.
HEADING_WORDS = 4

_CONVERSION = re.compile(r"%([-+ #0]*)(\d*)(?:\.(\d*))?(?:v(\d+))?(hh|hl|h|ll|l|z)?(.?)", re.DOTALL)
_INTEGER_BYTES = {"hh": 1, "h": 2, "hl": 4, "": 4, "l": 8, "ll": 8, "z": 8}
_WIDEST = 4096
INTEGERS, FLOATS = frozenset("diouxXc"), frozenset("aAeEfFgG")


class Conversion(NamedTuple):
    written: str
    flags: str
    width: int
    precision: int | None
    #: The length of a vector, or 1.
    lanes: int
    length: str
    letter: str


class Format(NamedTuple):
    """The format of one call. For a `%s` a kernel records a position in `strings`. A character stands for a byte."""

    parts: list[str | Conversion]
    #: The bytes of each conversion's argument, or of one component.
    sizes: list[int]
    strings: list[str]

    @property
    def values(self) -> int:
        return sum(part.lanes for part in self.parts if isinstance(part, Conversion))


def parse(text: str) -> list[str | Conversion]:
    """Raises ValueError for a conversion that OpenCL does not have."""
    parts: list[str | Conversion] = []
    end = 0
    for found in _CONVERSION.finditer(text):
        parts += [text[end : found.start()], "%" if found[0] == "%%" else _conversion(found)]
        end = found.end()
    return [*parts, text[end:]]


def _conversion(found: re.Match[str]) -> Conversion:
    flags, width, precision, lanes, length, letter = found.groups()
    if letter not in {*INTEGERS, *FLOATS, "s", "p"}:
        raise ValueError(f"{found[0]!r} is not a conversion of printf; use %d, %u, %x, %f, %g, %s or %v4f")
    if lanes is not None and (lanes not in ("2", "3", "4", "8", "16") or letter in "csp"):
        raise ValueError(f"{found[0]!r} is not a vector's conversion; use one such as %v4f or %v2d")
    if max(float(width or 0), float(precision or 0)) > _WIDEST:
        raise ValueError(f"printf takes a width and a precision of up to {_WIDEST}")
    digits = None if precision is None else int(precision or 0)
    return Conversion(found[0], flags, int(width or 0), digits, int(lanes or 1), length or "", letter)


def render(words: Sequence[int], formats: Mapping[int, Format]) -> str:
    """The text of some records, in the order of the work-items and then of each one's calls."""
    calls, at = [], 0
    while at < len(words) and words[at]:
        tag, x, y, z = words[at : at + HEADING_WORDS]
        format, first = formats[tag - 1], at + HEADING_WORDS
        at = first + 2 * format.values
        values = (words[each] | words[each + 1] << 32 for each in range(first, at, 2))
        calls.append(((z, y, x), "".join(_texts(format, values))))
    calls.sort(key=lambda call: call[0])
    return "".join(text for _, text in calls).encode("latin-1").decode(errors="replace")


def _texts(format: Format, values: Iterator[int]) -> Iterator[str]:
    sizes = iter(format.sizes)
    for part in format.parts:
        if isinstance(part, str):
            yield part
        else:
            size = next(sizes)
            yield ",".join(_text(part, next(values), size, format.strings) for _ in range(part.lanes))


def _text(conversion: Conversion, bits: int, size: int, strings: list[str]) -> str:
    letter = conversion.letter
    if letter in FLOATS:
        (number,) = struct.unpack_from("<d" if size == 8 else "<f", bits.to_bytes(8, "little"))
        return _float(conversion, number)
    if letter in "csp":
        text = chr(bits & 255) if letter == "c" else hex(bits) if letter == "p" else strings[bits]
        return _padded(conversion, "", text[: conversion.precision] if letter == "s" else text, zeros=False)
    # A vector's components are not promoted, so without a length they keep their own.
    size = size if conversion.lanes > 1 and not conversion.length else _INTEGER_BYTES[conversion.length]
    return _integer(
        conversion, int.from_bytes(bits.to_bytes(8, "little")[:size], "little", signed=letter in "di")
    )


def _integer(conversion: Conversion, number: int) -> str:
    letter, precision = conversion.letter, conversion.precision
    digits = format(abs(number), letter if letter in "oxX" else "d") if number or precision != 0 else ""
    digits, prefix = digits.zfill(precision or 0), _sign(conversion, number < 0) if letter in "di" else ""
    if "#" in conversion.flags and letter == "o" and not digits.startswith("0"):
        digits = f"0{digits}"
    elif "#" in conversion.flags and letter in "xX" and number:
        prefix = f"0{letter}"
    return _padded(conversion, prefix, digits, zeros=precision is None)


def _float(conversion: Conversion, number: float) -> str:
    letter, precision, alternate = conversion.letter, conversion.precision, "#" * ("#" in conversion.flags)
    prefix = _sign(conversion, math.copysign(1, number) < 0)
    if not math.isfinite(number):
        digits = str(abs(number))
    elif letter in "aA":
        prefix, digits = f"{prefix}0x", _hexadecimal(abs(number), precision, bool(alternate))
    else:
        digits = format(abs(number), f"{alternate}.{6 if precision is None else precision}{letter}")
    text = _padded(conversion, prefix, digits, zeros=math.isfinite(number))
    return text.upper() if letter.isupper() else text


def _hexadecimal(number: float, precision: int | None, point: bool) -> str:
    mantissa, exponent = number.hex()[2:].split("p")
    whole, fraction = mantissa.split(".")
    if precision is None:
        fraction = fraction.rstrip("0")
    else:
        rounded = round(Fraction(int(whole + fraction, 16) * 16**precision, 16 ** len(fraction)))
        digits = format(rounded, f"0{precision + 1}x")
        whole, fraction = digits[0], digits[1:]
    return f"{whole}{'.' * (point or bool(fraction))}{fraction}p{exponent}"


def _sign(conversion: Conversion, negative: bool) -> str:
    return "-" if negative else "+" if "+" in conversion.flags else " " * (" " in conversion.flags)


def _padded(conversion: Conversion, prefix: str, digits: str, zeros: bool) -> str:
    if "-" in conversion.flags:
        return (prefix + digits).ljust(conversion.width)
    if zeros and "0" in conversion.flags:
        return prefix + digits.rjust(conversion.width - len(prefix), "0")
    return (prefix + digits).rjust(conversion.width)
