"""Turns clang's types into ours, and refuses those that WebCL C cannot keep safe."""

from typing import NamedTuple

from webcl._language import ctype, limits
from webcl._language.ctype import (
    VECTOR_LENGTHS,
    Array,
    Field,
    Opaque,
    Pointer,
    Record,
    Scalar,
    Space,
    Type,
    Vector,
)
from webcl._language.reader import libclang
from webcl._language.reader.environment import FP16
from webcl._language.reader.libclang import ClangType, Cursor, Kind
from webcl._language.target import Target

# By CXTypeKind. OpenCL reserves `long long`, and programs that write it mean `long`.
_SIMPLE: dict[int, Type] = {
    2: ctype.VOID,
    3: ctype.BOOL,
    5: ctype.UCHAR,
    8: ctype.USHORT,
    9: ctype.UINT,
    10: ctype.ULONG,
    11: ctype.ULONG,
    13: ctype.CHAR,
    14: ctype.CHAR,
    16: ctype.SHORT,
    17: ctype.INT,
    18: ctype.LONG,
    19: ctype.LONG,
    21: ctype.FLOAT,
    22: ctype.DOUBLE,
    31: ctype.HALF,
    124: Opaque("image2d_t", "read_only"),
    136: Opaque("image2d_t", "write_only"),
    157: ctype.SAMPLER,
}
_POINTER, _RECORD, _ENUM, _ARRAY, _OPEN_ARRAY, _VECTOR = 101, 105, 106, 112, 114, 176
_SPACES: dict[int, Space] = {1: "global", 2: "local", 3: "constant"}


class UnsupportedType(Exception):
    """A type outside WebCL C. The caller knows where it stands."""


class Qualified(NamedTuple):
    type: Type
    space: Space
    volatile: bool


class TypeReader:
    """Converts each type once, since most nodes repeat a few."""

    def __init__(self, target: Target) -> None:
        self.pointer_size = target.address_bits // 8
        self.has_half = FP16 in target.extensions
        self._known: dict[int, Qualified] = {}
        self._records: dict[int, Record] = {}
        self._sealed: dict[int, bool] = {}
        self._heights: dict[Type, int] = {}
        self._depth = 0

    def read(self, type: ClangType) -> Qualified:
        """A type with its qualifiers. An array of unknown length has the length 0."""
        known = self._known.get(type.identity)
        if known is None:
            self._depth += 1
            _check_depth(self._depth)
            plain = libclang.canonical(type)
            converted = self._convert(plain)
            if isinstance(converted, Pointer):
                _check_target(libclang.pointee(type), converted.target)
            space = _SPACES.get(libclang.address_space(plain), "private")
            known = self._known[type.identity] = Qualified(
                converted, space, bool(libclang.is_volatile(plain))
            )
            self._depth -= 1
            self._measure(converted)
        return known

    def _measure(self, type: Type) -> None:
        """Limit nesting that was built up a level at a time, and so never made `read` recurse far."""
        if isinstance(type, Record):
            parts = [field.type for field in type.fields]
        elif isinstance(type, Array | Pointer):
            parts = [type.element if isinstance(type, Array) else type.target]
        else:
            return
        height = 1 + max((self._heights.get(part, 0) for part in parts), default=0)
        _check_depth(self._heights.setdefault(type, height))

    def decayed(self, type: ClangType) -> Type:
        """The type of a value. libclang reports a parameter written `int a[6]`, and its uses, as arrays."""
        found, space, volatile = self.read(type)
        return self._pointer(found.element, space, volatile) if isinstance(found, Array) else found

    def _pointer(self, target: Type, space: Space, volatile: bool) -> Pointer:
        if space != "private" and ctype.is_sealed(target):
            raise UnsupportedType(f"{space} memory cannot hold pointers in WebCL C; store an index instead")
        return Pointer(target, space, self.pointer_size, volatile)

    def _convert(self, type: ClangType) -> Type:
        kind = type.kind
        if kind in _SIMPLE:
            return _SIMPLE[kind]
        if kind == _POINTER:
            return self._pointer(*self.read(libclang.pointee(type)))
        if kind == _ENUM:
            return self.read(libclang.enum_type(libclang.declaration_of(type))).type
        if kind == _RECORD:
            return self._record(type)
        if kind in (_ARRAY, _OPEN_ARRAY):
            element = self.read(libclang.array_element_type(type)).type
            array = Array(element, max(libclang.element_count(type), 0))
            _check_layout(array)
            return array
        if kind == _VECTOR:
            element, length = self.read(libclang.element_type(type)).type, libclang.element_count(type)
            if isinstance(element, Scalar) and element.kind != "bool" and length in VECTOR_LENGTHS:
                return Vector(element, length)
        raise UnsupportedType(f"the type '{libclang.type_spelling(type)}' is not part of WebCL C")

    def _record(self, type: ClangType) -> Record:
        declaration = libclang.declaration_of(type)
        if declaration.decl in self._records:
            return self._records[declaration.decl]
        keyword = "union" if declaration.kind == Kind.UNION else "struct"
        name = keyword if libclang.is_anonymous(declaration) else libclang.spelling(declaration)
        size, alignment = max(libclang.size_of(type), 0), max(libclang.alignment_of(type), 1)
        record = self._records[declaration.decl] = Record(name, keyword == "union", size, alignment)
        _check_layout(record)
        # Settled before the members are read, since they may point back at this record.
        record.sealed = self._holds_pointer(type)
        members = libclang.fields(type)
        if len(members) > limits.MAX_MEMBERS:
            raise UnsupportedType(f"this {keyword} has more than {limits.MAX_MEMBERS} members; use arrays")
        record.fields = tuple(self._field(member, number) for number, member in enumerate(members))
        if record.sealed and record.union:
            raise UnsupportedType("a union cannot hold a pointer in WebCL C; use a struct")
        return record

    def _holds_pointer(self, type: ClangType, depth: int = 0) -> bool:
        _check_depth(depth)
        type = libclang.canonical(type)
        while type.kind in (_ARRAY, _OPEN_ARRAY):
            type = libclang.array_element_type(type)
        if type.kind != _RECORD:
            return bool(type.kind == _POINTER)
        key = libclang.declaration_of(type).decl
        if key not in self._sealed:
            members = map(libclang.type_of, libclang.fields(type))
            self._sealed[key] = any(self._holds_pointer(member, depth + 1) for member in members)
        return self._sealed[key]

    def _field(self, member: Cursor, number: int) -> Field:
        type, _, volatile = self.read(libclang.type_of(member))
        check_storable(type)
        if type == ctype.HALF and not self.has_half:
            raise UnsupportedType(f"a member of type half needs the extension {FP16}")
        name = libclang.spelling(member)
        offset = libclang.field_offset_in_bits(member) // 8
        return Field(name if name.isidentifier() else "", type, offset, number, volatile)


def check_storable(type: Type) -> None:
    """Refuse a type that no variable, member or element can have."""
    if type.size == 0:
        raise UnsupportedType("an empty or incomplete type cannot be stored; give it a size")
    if isinstance(type, Opaque):
        raise UnsupportedType(f"a value of type {type.name} cannot be stored or chosen; name it directly")


def _check_target(written: ClangType, target: Type) -> None:
    """Refuse a pointer whose typedef lowers an alignment: its accesses would be dropped as misaligned."""
    if 0 < libclang.alignment_of(written) < target.alignment:
        raise UnsupportedType("a pointer cannot have less than its type's alignment in WebCL C; use vloadN")


def _check_depth(depth: int) -> None:
    if depth > limits.MAX_TYPE_DEPTH:
        raise UnsupportedType(f"this type is nested more than {limits.MAX_TYPE_DEPTH} deep")


def _check_layout(type: Array | Record) -> None:
    if isinstance(type, Array):
        check_storable(type.element)
    if type.size > limits.MAX_TYPE_BYTES:
        raise UnsupportedType(f"this type takes {type.size} bytes; the limit is {limits.MAX_TYPE_BYTES}")
    if type.alignment > limits.MAX_ALIGNMENT:
        raise UnsupportedType(f"the alignment {type.alignment} is above the limit, {limits.MAX_ALIGNMENT}")
