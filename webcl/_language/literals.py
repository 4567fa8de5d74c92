"""Numbers as OpenCL C spells them."""

import math

from webcl._language import ctype
from webcl._language.ctype import Scalar


def literal(type: Scalar, value: int | float) -> str:
    """A constant of exactly this type."""
    if type.kind == "float":
        if math.isfinite(value):
            text = repr(float(value)) + ("" if type == ctype.DOUBLE else "f")
            if type != ctype.HALF:
                return f"({text})" if text[0] == "-" else text
        else:
            # A driver's NAN and INFINITY may not be constant expressions.
            text = f"({0.0 if math.isnan(value) else math.copysign(1, value)}f / 0.0f)"
        return f"({type.name}){text}"
    if type.size < 4:
        return f"({'uchar' if type == ctype.BOOL else type.name}){value}"
    suffix = ("u" if type.kind == "unsigned" else "") + ("l" if type.size == 8 else "")
    if value >= 0:
        return f"{value}{suffix}"
    return f"({value + 1}{suffix} - 1)" if value == type.limits[0] else f"({value}{suffix})"
