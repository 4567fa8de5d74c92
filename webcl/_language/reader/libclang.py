"""The few calls of libclang's C interface that the reader needs.

The `clang.cindex` wrappers cost several calls and objects for each fact, lack constant evaluation and
operator kinds, and let a diagnostic outlive its translation unit. So only their library is used.
"""

from __future__ import annotations

import ctypes
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import c_char_p, c_double, c_int, c_longlong, c_size_t, c_uint, c_ulong, c_void_p
from enum import IntEnum
from typing import Any

from clang.cindex import Config

from webcl._language.diagnostics import Severity


class Kind(IntEnum):
    """The values of CXCursorKind that can occur in WebCL C."""

    STRUCT = 2
    UNION = 3
    ENUM = 5
    ENUM_CONSTANT = 7
    FUNCTION = 8
    VARIABLE = 9
    PARAMETER = 10
    TYPEDEF = 20
    MEMBER_NAME = 47
    IMPLICIT = 100
    REFERENCE = 101
    MEMBER = 102
    CALL = 103
    INTEGER = 106
    FLOATING = 107
    STRING = 109
    CHARACTER = 110
    BRACKETS = 111
    UNARY = 112
    SUBSCRIPT = 113
    BINARY = 114
    COMPOUND_ASSIGNMENT = 115
    CONDITIONAL = 116
    CAST = 117
    COMPOUND_LITERAL = 118
    INITIALIZER_LIST = 119
    BOOLEAN = 130
    SIZEOF = 136
    ATTRIBUTED = 200
    BLOCK = 202
    CASE = 203
    DEFAULT = 204
    IF = 205
    SWITCH = 206
    WHILE = 207
    DO = 208
    FOR = 209
    CONTINUE = 212
    BREAK = 213
    RETURN = 214
    EMPTY = 230
    DECLARATIONS = 231
    ATTRIBUTE = 400
    STATIC_ASSERT = 602


class Cursor(ctypes.Structure):
    _fields_ = (("kind", c_int), ("x", c_int), ("decl", c_size_t), ("stmt", c_size_t), ("unit", c_size_t))


class ClangType(ctypes.Structure):
    _fields_ = (("kind", c_int), ("identity", c_size_t), ("unit", c_size_t))


class _Location(ctypes.Structure):
    _fields_ = (("manager", c_size_t), ("options", c_size_t), ("position", c_uint))


class _Range(ctypes.Structure):
    _fields_ = (("manager", c_size_t), ("options", c_size_t), ("start", c_uint), ("end", c_uint))


class _String(ctypes.Structure):
    _fields_ = (("data", c_size_t), ("flags", c_uint))


class _File(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("contents", c_char_p), ("length", c_ulong))


_Visitor = ctypes.CFUNCTYPE(c_int, Cursor, Cursor, c_void_p)
_FieldVisitor = ctypes.CFUNCTYPE(c_int, Cursor, c_void_p)
_CONTINUE, _RECURSE = 1, 2
_library = ctypes.CDLL(Config().get_filename())


def _bind(name: str, result: Any, *parameters: Any) -> Any:
    function = _library[f"clang_{name}"]
    function.restype, function.argtypes = result, parameters
    return function


_create_index = _bind("createIndex", c_void_p, c_int, c_int)
_dispose_index = _bind("disposeIndex", None, c_void_p)
_parse = _bind(
    "parseTranslationUnit", c_void_p, c_void_p, c_char_p, c_void_p, c_int, c_void_p, c_uint, c_uint
)
_dispose_unit = _bind("disposeTranslationUnit", None, c_void_p)
_unit_cursor = _bind("getTranslationUnitCursor", Cursor, c_void_p)
_file = _bind("getFile", c_void_p, c_void_p, c_char_p)
_location_at = _bind("getLocationForOffset", _Location, c_void_p, c_void_p, c_uint)
_diagnostic_count = _bind("getNumDiagnostics", c_uint, c_void_p)
_diagnostic = _bind("getDiagnostic", c_void_p, c_void_p, c_uint)
_severity = _bind("getDiagnosticSeverity", c_int, c_void_p)
_message = _bind("getDiagnosticSpelling", _String, c_void_p)
_diagnostic_location = _bind("getDiagnosticLocation", _Location, c_void_p)
_dispose_diagnostic = _bind("disposeDiagnostic", None, c_void_p)
_characters = _bind("getCString", c_char_p, _String)
_dispose_string = _bind("disposeString", None, _String)
_visit = _bind("visitChildren", c_uint, Cursor, _Visitor, c_void_p)
_visit_fields = _bind("Type_visitFields", c_uint, ClangType, _FieldVisitor, c_void_p)
_spelling = _bind("getCursorSpelling", _String, Cursor)
_type_spelling = _bind("getTypeSpelling", _String, ClangType)
_location = _bind("getCursorLocation", _Location, Cursor)
_extent = _bind("getCursorExtent", _Range, Cursor)
_evaluate = _bind("Cursor_Evaluate", c_void_p, Cursor)
_result_kind = _bind("EvalResult_getKind", c_int, c_void_p)
_result_integer = _bind("EvalResult_getAsLongLong", c_longlong, c_void_p)
_result_float = _bind("EvalResult_getAsDouble", c_double, c_void_p)
_dispose_result = _bind("EvalResult_dispose", None, c_void_p)
_policy = _bind("getCursorPrintingPolicy", c_void_p, Cursor)
_set_policy = _bind("PrintingPolicy_setProperty", None, c_void_p, c_int, c_uint)
_dispose_policy = _bind("PrintingPolicy_dispose", None, c_void_p)
_printed = _bind("getCursorPrettyPrinted", _String, Cursor, c_void_p)
_binary_operator = _bind("getCursorBinaryOperatorKind", c_int, Cursor)
_unary_operator = _bind("getCursorUnaryOperatorKind", c_int, Cursor)

referenced = _bind("getCursorReferenced", Cursor, Cursor)
definition = _bind("getCursorDefinition", Cursor, Cursor)
initializer = _bind("Cursor_getVarDeclInitializer", Cursor, Cursor)
enum_value = _bind("getEnumConstantDeclValue", c_longlong, Cursor)
enum_type = _bind("getEnumDeclIntegerType", ClangType, Cursor)
field_offset_in_bits = _bind("Cursor_getOffsetOfField", c_longlong, Cursor)
is_anonymous = _bind("Cursor_isAnonymous", c_uint, Cursor)
type_of = _bind("getCursorType", ClangType, Cursor)
result_type = _bind("getCursorResultType", ClangType, Cursor)
canonical = _bind("getCanonicalType", ClangType, ClangType)
pointee = _bind("getPointeeType", ClangType, ClangType)
element_type = _bind("getElementType", ClangType, ClangType)
array_element_type = _bind("getArrayElementType", ClangType, ClangType)
element_count = _bind("getNumElements", c_longlong, ClangType)
size_of = _bind("Type_getSizeOf", c_longlong, ClangType)
alignment_of = _bind("Type_getAlignOf", c_longlong, ClangType)
address_space = _bind("getAddressSpace", c_uint, ClangType)
is_volatile = _bind("isVolatileQualifiedType", c_uint, ClangType)
is_restrict = _bind("isRestrictQualifiedType", c_uint, ClangType)
declaration_of = _bind("getTypeDeclaration", Cursor, ClangType)

# In the order of CXBinaryOperatorKind and CXUnaryOperatorKind.
_BINARY = "? .* ->* * / % + - << >> <=> < > <= >= == != & ^ | && || = *= /= %= += -= <<= >>= &= ^= |= ,"
_UNARY = "? x++ x-- ++ -- & * + - ~ ! __real __imag __extension__ co_await"
_BINARY_OPERATORS, _UNARY_OPERATORS = _BINARY.split(), _UNARY.split()
# The reader needs nothing inside these, and libclang would visit a nested structure twice per level.
_LEAVES = frozenset({Kind.STRUCT, Kind.UNION, Kind.ENUM, Kind.TYPEDEF, Kind.SIZEOF, Kind.PARAMETER})
_REFERENCES, _STATEMENTS = 40, range(100, 300)
_FILE_NAME = b"program.cl"
_MAX_DIAGNOSTICS = 100
# Parts of clang's messages that the user never wrote.
_NOISE = re.compile(r" \(aka '[^']*ext_vector_type[^']*'\)|(?<=')__private (?![^']*\*)")


def _text(string: _String) -> str:
    characters: bytes = _characters(string) or b""
    _dispose_string(string)
    return characters.decode(errors="replace")


def type_spelling(type: ClangType) -> str:
    """A type as C writes it."""
    return _text(_type_spelling(type))


def spelling(cursor: Cursor) -> str:
    """The name of what a cursor declares or refers to, or the text of a string literal."""
    return _text(_spelling(cursor))


def heading(cursor: Cursor) -> str:
    """A function's declaration without its body, and with the arguments of attributes evaluated."""
    terse_output = 17
    policy = _policy(cursor)
    _set_policy(policy, terse_output, 1)
    printed = _text(_printed(cursor, policy))
    _dispose_policy(policy)
    return printed


def evaluate(cursor: Cursor) -> int | float | None:
    """The value of a constant scalar expression."""
    result = _evaluate(cursor)
    if not result:
        return None
    kind = _result_kind(result)
    value = _result_integer(result) if kind == 1 else _result_float(result) if kind == 2 else None
    _dispose_result(result)
    return value


def fields(record: ClangType) -> list[Cursor]:
    """The members of a structure or union."""
    found: list[Cursor] = []

    def add(cursor: Cursor, _: object) -> int:
        found.append(cursor)
        return _CONTINUE

    _visit_fields(record, _FieldVisitor(add), None)
    return found


class Node:
    """A cursor and those below it."""

    __slots__ = ("children", "cursor", "identity", "kind")

    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self.kind: int = cursor.kind
        self.identity = _identity(cursor)
        self.children: list[Node] = []

    @property
    def is_expression(self) -> bool:
        return Kind.IMPLICIT <= self.kind < Kind.ATTRIBUTED

    @property
    def operator(self) -> str:
        if self.kind == Kind.UNARY:
            return _UNARY_OPERATORS[int(_unary_operator(self.cursor))]
        return _BINARY_OPERATORS[int(_binary_operator(self.cursor))]


def _identity(cursor: Cursor) -> int:
    return int(cursor.stmt if cursor.kind in _STATEMENTS else cursor.decl)


class Parsed:
    """A translation unit. Offsets count from the end of the prelude, and are negative inside it."""

    def __init__(self, unit: int, prelude_length: int) -> None:
        self._unit = unit
        self._origin: int = _location_at(unit, _file(unit, _FILE_NAME), 0).position + prelude_length

    def diagnostics(self) -> list[tuple[Severity, str, int]]:
        """Every error and the first warnings, each with its offset."""
        found: list[tuple[Severity, str, int]] = []
        for number in range(_diagnostic_count(self._unit)):
            diagnostic = _diagnostic(self._unit, number)
            level = _severity(diagnostic)
            if level > 2 or (level == 2 and len(found) < _MAX_DIAGNOSTICS):
                offset = _diagnostic_location(diagnostic).position - self._origin
                message = _NOISE.sub("", _text(_message(diagnostic)))
                found.append(("error" if level > 2 else "warning", message, offset))
            _dispose_diagnostic(diagnostic)
        return found

    def offset(self, cursor: Cursor) -> int:
        """Where an expression starts, or where a declaration has its name."""
        return int(_location(cursor).position) - self._origin

    def end(self, cursor: Cursor) -> int:
        """The offset just after a cursor's last token."""
        return int(_extent(cursor).end) - self._origin

    def declarations(self) -> list[Node]:
        """The user's declarations at file scope, with everything below them, from a single traversal."""
        root = Node(_unit_cursor(self._unit))
        path = [root]
        failures: list[BaseException] = []

        def add(cursor: Cursor, parent: Cursor, _: object) -> int:
            # ctypes would print an exception, such as KeyboardInterrupt, and carry on with half a tree.
            try:
                identity = _identity(parent)
                while len(path) > 1 and path[-1].identity != identity:
                    path.pop()
                if len(path) == 1 and self.offset(cursor) < 0:
                    return _CONTINUE
                node = Node(cursor)
                path[-1].children.append(node)
                if node.kind in _LEAVES or not (node.kind < _REFERENCES or node.kind in _STATEMENTS):
                    return _CONTINUE
                path.append(node)
                return _RECURSE
            except BaseException as failure:
                failures.append(failure)
                return 0

        _visit(root.cursor, _Visitor(add), None)
        if failures:
            raise failures[0]
        return root.children


@contextmanager
def parse(prelude: str, text: str, flags: Sequence[str]) -> Iterator[Parsed]:
    """Parse ASCII text. No cursor or type may be used after the `with` block."""
    contents = (prelude + text).encode("ascii")
    file = _File(_FILE_NAME, contents, len(contents))
    arguments = (c_char_p * len(flags))(*(flag.encode() for flag in flags))
    index = _create_index(0, 0)
    unit = _parse(index, _FILE_NAME, arguments, len(flags), ctypes.byref(file), 1, 0)
    try:
        if not unit:
            raise CrashError
        yield Parsed(unit, len(prelude))
    finally:
        _dispose_unit(unit)
        _dispose_index(index)


class CrashError(Exception):
    """libclang gave up on a program without a diagnostic."""
