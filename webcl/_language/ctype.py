"""The types of WebCL C, with typedefs and enumerations resolved and sizes as clang lays them out."""

from __future__ import annotations

from typing import Literal

Space = Literal["private", "global", "local", "constant"]


class _ByValue:
    """Equality by attributes, which never change."""

    def __eq__(self, other: object) -> bool:
        return self is other or (type(self) is type(other) and vars(self) == vars(other))

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))


class Scalar(_ByValue):
    """An integer, `bool` or floating-point type. Plain `char` is signed."""

    def __init__(self, name: str, size: int, kind: Literal["signed", "unsigned", "bool", "float"]) -> None:
        self.name = name
        self.size = size
        self.kind = kind

    @property
    def alignment(self) -> int:
        return self.size

    @property
    def dtype(self) -> str:
        """NumPy's code for this type, such as "i4"."""
        return f"{self.kind[0].replace('s', 'i')}{self.size}"

    @property
    def limits(self) -> tuple[int, int]:
        """The least and greatest value of an integer type."""
        if self.kind == "bool":
            return 0, 1
        span = 1 << 8 * self.size
        return (-span // 2, span // 2 - 1) if self.kind == "signed" else (0, span - 1)

    def wrap(self, value: int) -> int:
        """Convert a whole number to this integer type."""
        if self.kind == "bool":
            return int(value != 0)
        low, high = self.limits
        return (value - low) % (high - low + 1) + low


class Vector(_ByValue):
    """Such as `float4`. One of three components has the size of four."""

    def __init__(self, element: Scalar, length: int) -> None:
        self.element = element
        self.length = length

    @property
    def name(self) -> str:
        return f"{self.element.name}{self.length}"

    @property
    def size(self) -> int:
        return self.element.size * (4 if self.length == 3 else self.length)

    @property
    def alignment(self) -> int:
        return self.size


class Pointer(_ByValue):
    """A pointer. `space` and `volatile` describe what it points at."""

    def __init__(self, target: Type, space: Space, size: int, volatile: bool = False) -> None:
        self.target = target
        self.space = space
        self.size = size
        self.volatile = volatile

    @property
    def alignment(self) -> int:
        return self.size


class RawPointer(Pointer):
    """The driver's own kind of pointer, which has no bounds. Only the passes make one."""

    def __init__(self, target: Type, space: Space, volatile: bool = False) -> None:
        super().__init__(target, space, 8, volatile)


class Array(_ByValue):
    """An array. Its length is 0 if it was never given."""

    def __init__(self, element: Type, length: int) -> None:
        self.element = element
        self.length = length

    @property
    def size(self) -> int:
        return self.element.size * self.length

    @property
    def alignment(self) -> int:
        return self.element.alignment


class Field(_ByValue):
    """A member of a record. An anonymous structure or union has an empty name."""

    def __init__(self, name: str, type: Type, offset: int, number: int, volatile: bool = False) -> None:
        self.name = name
        self.type = type
        self.offset = offset
        self.number = number
        self.volatile = volatile


class Record:
    """A structure or union. It is compared by identity, since it can point at itself."""

    def __init__(
        self,
        name: str,
        union: bool,
        size: int,
        alignment: int,
        fields: tuple[Field, ...] = (),
        sealed: bool = False,
    ) -> None:
        self.name = name
        self.union = union
        self.size = size
        self.alignment = alignment
        self.fields = fields
        self.sealed = sealed


class Opaque(_ByValue):
    """`void`, an image or a sampler. The size is 1 so that `void *` steps by bytes."""

    def __init__(
        self,
        name: str,
        access: Literal["read_only", "write_only", "none"] = "none",
        size: int = 1,
        alignment: int = 1,
    ) -> None:
        self.name = name
        self.access = access
        self.size = size
        self.alignment = alignment


Type = Scalar | Vector | Pointer | Array | Record | Opaque

VOID = Opaque("void")
SAMPLER = Opaque("sampler_t")
BOOL = Scalar("bool", 1, "bool")
CHAR = Scalar("char", 1, "signed")
UCHAR = Scalar("uchar", 1, "unsigned")
SHORT = Scalar("short", 2, "signed")
USHORT = Scalar("ushort", 2, "unsigned")
INT = Scalar("int", 4, "signed")
UINT = Scalar("uint", 4, "unsigned")
LONG = Scalar("long", 8, "signed")
ULONG = Scalar("ulong", 8, "unsigned")
HALF = Scalar("half", 2, "float")
FLOAT = Scalar("float", 4, "float")
DOUBLE = Scalar("double", 8, "float")
NUMBERS = (CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG, HALF, FLOAT, DOUBLE)
VECTOR_LENGTHS = (2, 3, 4, 8, 16)
#: Each type that a kernel can take by value, by its name.
NUMERIC_TYPES: dict[str, Scalar | Vector] = {
    **{scalar.name: scalar for scalar in NUMBERS},
    **{f"{scalar.name}{length}": Vector(scalar, length) for scalar in NUMBERS for length in VECTOR_LENGTHS},
}


def is_integer(type: Type) -> bool:
    """Whether this is a scalar integer type or `bool`."""
    return isinstance(type, Scalar) and type.kind != "float"


def lane(type: Type) -> Scalar | None:
    """A scalar type itself, or the component type of a vector."""
    if isinstance(type, Vector):
        return type.element
    return type if isinstance(type, Scalar) else None


def is_sealed(type: Type) -> bool:
    """Whether a value holds a pointer, so that its bytes must never be reached as another type."""
    while isinstance(type, Array):
        type = type.element
    return isinstance(type, Pointer) or (isinstance(type, Record) and type.sealed)
