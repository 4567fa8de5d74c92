"""The constants that named a kernel argument's type, and what each says about a parameter.

The tables collide: 8 is FLOAT in one and LONG in another. So a constant is read by its own class, and a bare
number, such as an OR leaves, by the method that was given it.
"""

from enum import IntEnum
from typing import NamedTuple

from webcl._idl.values import as_integer


class NodeTypes(IntEnum):
    """`WebCL.type`. A vector is a scalar type OR-ed with a width."""

    CHAR = 0
    UCHAR = 1
    SHORT = 2
    USHORT = 3
    INT = 4
    UINT = 5
    LONG = 6
    ULONG = 7
    FLOAT = 8
    HALF = 9
    DOUBLE = 10
    QUAD = 11
    LONG_LONG = 12
    # Programs used these two, although node-webcl never defined them. The numbers are Nokia's.
    MEM = 20
    SAMPLER = 24
    LOCAL_MEMORY_SIZE = 255
    VEC2 = 1 << 16
    VEC3 = 1 << 17
    VEC4 = 1 << 18
    VEC8 = 1 << 19
    VEC16 = 1 << 20


class WebCLKernelArgumentTypes(IntEnum):
    """The working drafts' types, as of April 2012. A vector is a scalar type OR-ed with a width."""

    CHAR = 0
    UCHAR = 1
    SHORT = 2
    USHORT = 3
    INT = 4
    UINT = 5
    LONG = 6
    ULONG = 7
    FLOAT = 8
    HALF = 9
    DOUBLE = 10
    LOCAL_MEMORY_SIZE = 255
    VEC2 = 0x100
    VEC3 = 0x200
    VEC4 = 0x400
    VEC8 = 0x800
    VEC16 = 0x1000


class NokiaTypes(IntEnum):
    """`WebCL.types`, for `setKernelArg`."""

    UNKNOWN = 0
    BYTE = 1
    CHAR = 2
    UCHAR = 3
    SHORT = 4
    USHORT = 5
    INT = 6
    UINT = 7
    LONG = 8
    ULONG = 9
    BOOL = 10
    SIZE_T = 11
    HALF = 12
    FLOAT = 13
    DOUBLE = 14
    MEMORY_OBJECT = 20
    SAMPLER = 24
    FLOAT_V = 56


class Sizes:
    """`WebCL.size`: the bytes in each scalar type."""

    CHAR = 1
    SHORT = 2
    INT = 4
    LONG = 8
    FLOAT = 4
    DOUBLE = 8
    HALF = 2


class Stated(NamedTuple):
    """A type as the caller gave it: a constant's name in lower case, and the vector's width if that was given."""

    base: str
    width: int | None = None


#: The draft of August 2013 moved VEC2 and VEC3. Its VEC3 is 0x300, and its VEC2 collides, so is not read.
_WIDTHS = {0: None, 0x300: 3} | {
    table[f"VEC{width}"].value: width
    for table in (NodeTypes, WebCLKernelArgumentTypes)
    for width in (2, 3, 4, 8, 16)
}
_SYNONYMS = {"byte": "uchar", "bool": "uchar", "size_t": "ulong", "float_v": "float", "memory_object": "mem"}


def read_type(code: object, table: type[IntEnum]) -> Stated | None:
    """What `code` says, or None if it is no type. `table` is the one for a bare number."""
    number = as_integer(code)
    if number is None or number & ~0xFF not in _WIDTHS:
        return None
    if isinstance(code, NodeTypes | WebCLKernelArgumentTypes | NokiaTypes):
        table = type(code)
    width = _WIDTHS[number & ~0xFF]
    try:
        name = (NodeTypes if width else table)(number & 0xFF).name.lower()  # Nokia had no widths.
    except ValueError:
        return None
    return Stated(_SYNONYMS.get(name, name), width)
