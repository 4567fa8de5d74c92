"""Makes the tree's nodes for C's operations, folding constants and numbering the guards."""

from webcl._language import ctype
from webcl._language.ctype import INT, LONG, VOID, Array, Field, Pointer, Record, Scalar, Space, Type, Vector
from webcl._language.folding import fold
from webcl._language.reader.libclang import Node
from webcl._language.reader.scope import Scope
from webcl._language.reader.types import check_storable
from webcl._language.tree import (
    Address,
    Assign,
    Binary,
    Builtin,
    Call,
    Cast,
    Comma,
    Constant,
    Expression,
    Index,
    Initialize,
    Load,
    Member,
    Name,
    Swizzle,
    Variable,
    is_place,
    root_of,
    steps_of,
)

ZERO = Constant(INT, 0)


def whole_number(node: Expression) -> int | None:
    """The value of an integer constant."""
    return int(node.value) if isinstance(node, Constant) and ctype.is_integer(node.type) else None


def promoted(type: Type) -> Type:
    """The type in which C computes with a value of this type."""
    return INT if ctype.is_integer(type) and type.size < INT.size else type


def is_packed(place: Expression) -> bool:
    """Whether a place may lie at less than its type's alignment."""
    return any(
        step.field.offset % step.type.alignment or step.base.type.alignment < step.type.alignment
        for step in steps_of(place)
        if isinstance(step, Member)
    )


def member_path(record: Record, name: str) -> list[Field]:
    """The members that lead to `name`, through any anonymous structures and unions."""
    for field in record.fields:
        if field.name == name:
            return [field]
        if not field.name and isinstance(field.type, Record) and (inner := member_path(field.type, name)):
            return [field, *inner]
    return []


def buffer_name(node: Expression) -> str:
    """What the user calls the memory behind a place or pointer."""
    while True:
        match node:
            case Name():
                return node.variable.name
            case Member() if isinstance(node.type, Pointer):
                return node.field.name
            case Index() | Member() | Swizzle():
                node = node.base
            case Load() | Address() | Assign():
                node = node.place
            case Cast():
                node = node.operand
            case Comma():
                node = node.operands[-1]
            case Call():
                return f"{node.name}()"
            case _:
                return "a pointer"


def _is_static(place: Expression) -> bool:
    """Whether a place is inside a variable whatever happens at run time."""
    for step in steps_of(place):
        if isinstance(step, Index) and isinstance(step.base.type, Array):
            position = whole_number(step.index)
            if position is None or not 0 <= position < step.base.type.length:
                return False
    return isinstance(root_of(place), Name)


def _shortened(place: Index) -> Expression:
    """`(&x)[0]` as `x`, and `(&a[0])[i]` as `a[i]`."""
    if isinstance(place.base, Address):
        start = place.base.place
        if whole_number(place.index) == 0:
            return start
        if isinstance(start, Index) and whole_number(start.index) == 0:
            return Index(place.type, start.base, place.index, place.stride)
    return place


def _may_step_back(place: Expression) -> bool:
    """Whether a place may have a negative subscript, which puts it out of bounds, and yet lie in its object.

    A pointer to the same bytes is in bounds.
    """
    steps = steps_of(place)
    indices = [whole_number(step.index) for step in steps if isinstance(step, Index)]
    is_whole_array = len(steps) == 1 and isinstance(root_of(place), Name)
    return not is_whole_array and any(index is None or index < 0 for index in indices)


def _strays(place: Swizzle) -> bool:
    """Whether components reach the fourth of three, other than as the whole `hi` or `odd` of a 3-vector."""
    assert isinstance(place.base.type, Vector)
    hidden = max(place.components) >= place.base.type.length and place.components not in ((2, 3), (1, 3))
    return hidden or len(set(place.components)) < len(place.components)


class Operations:
    """Each method takes the clang node to blame, for a site or an error."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        # The pointers that are just an array, used as a value.
        self._arrays: set[Expression] = set()

    def value(self, at: Node, node: Expression) -> Expression:
        """Read a place, or let an array decay. A value stays as it is."""
        if not is_place(node):
            return node
        if isinstance(node.type, Array):
            pointer = self.address(at, Index(node.type.element, node, ZERO, node.type.element.size))
            self._arrays.add(pointer)
            return pointer
        if isinstance(node, Name) and not self._is_watched(node):
            return self.scope.known_values.get(node.variable) or Load(node.type, node)
        check_storable(node.type)
        return Load(node.type, node, self._access(at, node, write=False))

    def assign(self, at: Node, place: Expression, value: Expression) -> Assign:
        if not is_place(place):
            raise self.scope.violation(at, "this cannot be assigned to; use a variable")
        if isinstance(place, Swizzle) and _strays(place):
            raise self.scope.violation(at, "a vector of 3 has no fourth component to assign; use x, y and z")
        check_storable(place.type)
        stored = self.convert(at, value, place.type)
        return Assign(place.type, place, stored, site=self._access(at, place, write=True))

    def _access(self, at: Node, place: Expression, write: bool) -> int | None:
        if _is_static(place) and not self._is_watched(place):
            return None
        return self.scope.site(at, "access", buffer_name(place), write)

    def _is_watched(self, place: Expression) -> bool:
        """Whether a place that needs no guard needs a site all the same, since it may be in a race."""
        root = root_of(place)
        return self.scope.debugging and isinstance(root, Name) and root.variable.space == "local"

    def address(self, at: Node, place: Expression) -> Expression:
        root, steps = root_of(place), steps_of(place)
        owner = root.variable if isinstance(root, Name) else root.base.type
        if not isinstance(owner, Variable | Pointer) or isinstance(place, Swizzle):
            raise self.scope.violation(at, "the address of a vector's component cannot be taken")
        if isinstance(root, Name):
            check_storable(root.type)
        volatile = owner.volatile or any(isinstance(step, Member) and step.field.volatile for step in steps)
        wide = any(
            isinstance(step, Index) and step.index.type.size == 8 and not isinstance(step.index, Constant)
            for step in (root, *steps)
        )
        site = self.scope.site(at, "offset", buffer_name(place)) if wide else None
        return Address(self.pointer_to(place.type, owner.space, volatile), place, site)

    def pointer_to(self, target: Type, space: Space, volatile: bool = False) -> Pointer:
        return Pointer(target, space, self.scope.types.pointer_size, volatile)

    def note_cast(self, operand: Expression) -> None:
        """An array that the user casts is a pointer like any other, even if the cast changes nothing."""
        self._arrays.discard(operand)

    def subscript(self, at: Node, pointer: Expression, index: Expression) -> Expression:
        """The place `pointer[index]` as the user wrote it, where `pointer` may be an array."""
        if pointer in self._arrays:
            return _shortened(self._indexed(at, pointer, index))
        return self.element(at, pointer, index)

    def element(self, at: Node, pointer: Expression, index: Expression = ZERO, stride: int = 0) -> Expression:
        """The place `pointer[index]`. Where that changes no bounds, no pointer is made at all."""
        place = self._indexed(at, pointer, index, stride)
        short = _shortened(place)
        return place if _may_step_back(short) and not is_packed(short) else short

    def _indexed(self, at: Node, pointer: Expression, index: Expression, stride: int = 0) -> Index:
        if not isinstance(pointer.type, Pointer) or not pointer.type.target.size:
            raise self.scope.violation(at, "this does not point at a complete type")
        if (position := whole_number(index)) is not None and index.type.size == 8:
            index = Constant(LONG, LONG.wrap(position))
        return Index(pointer.type.target, pointer, index, stride or pointer.type.target.size)

    def advance(self, at: Node, symbol: str, pointer: Expression, count: Expression) -> Expression:
        """`pointer + count` or `pointer - count`."""
        if symbol == "-":
            wide = self.convert(at, count, LONG)
            count = self.binary(at, "-", LONG, Constant(LONG, 0), wide)
        return self.address(at, _shortened(self._indexed(at, pointer, count)))

    def materialise(self, at: Node, node: Expression) -> Expression:
        """A place that holds a value, for reaching into a structure or vector that is in no variable."""
        if is_place(node):
            return node
        variable = self.scope.add_variable(at, Variable("temporary", node.type))
        return self.after(at, Initialize(VOID, variable, [(Name(node.type, variable), node)]))

    def after(self, at: Node, start: Initialize) -> Expression:
        """The place of a variable, reached only once it has been initialised."""
        pointer = self.address(at, Name(start.variable.type, start.variable))
        return self.element(at, Comma(pointer.type, [start, pointer]))

    def truth(self, node: Expression) -> Expression:
        """A condition as a number."""
        return Binary(INT, "!=", node, Constant(node.type, 0)) if isinstance(node.type, Pointer) else node

    def convert(self, at: Node, node: Expression, type: Type) -> Expression:
        if node.type == type:
            return node
        if type == VOID:
            return Cast(VOID, node)
        if isinstance(type, Pointer):
            return self._to_pointer(at, node, type)
        if type == ctype.BOOL:
            node = self.truth(node)
        if isinstance(type, Vector) and isinstance(node.type, Scalar):
            return Cast(type, self.convert(at, node, type.element))
        if not isinstance(type, Scalar) or not isinstance(node.type, Scalar | Pointer):
            raise self.scope.violation(at, "this conversion is not part of WebCL C; use convert_ or as_")
        if ctype.is_integer(type) and (number := whole_number(node)) is not None:
            return Constant(type, type.wrap(number))
        if (
            type.kind in ("signed", "unsigned")
            and isinstance(node.type, Scalar)
            and node.type.kind == "float"
        ):
            # As a function, whose result the writer keeps defined when the value is out of range.
            wide = promoted(type)
            assert isinstance(wide, Scalar)
            return self.convert(at, Builtin(wide, f"convert_{wide.name}", [node]), type)
        return Cast(type, node)

    def _to_pointer(self, at: Node, node: Expression, type: Pointer) -> Expression:
        source = node.type
        if isinstance(node, Constant) and node.value == 0:
            return Constant(type, 0)
        if not isinstance(source, Pointer):
            raise self.scope.violation(at, "a number cannot become a pointer in WebCL C; index a buffer")
        if source.space != type.space:
            raise self.scope.violation(at, f"a {source.space} pointer cannot become a {type.space} one")
        if source.target != type.target and (ctype.is_sealed(source.target) or ctype.is_sealed(type.target)):
            message = "memory that holds a pointer cannot be seen as another type in WebCL C"
            raise self.scope.violation(at, f"{message}; remove the cast")
        return Cast(type, node)

    def binary(self, at: Node, symbol: str, type: Type, left: Expression, right: Expression) -> Expression:
        """Arithmetic or a comparison, on operands that clang has already converted."""
        if isinstance(left.type, Pointer) or isinstance(right.type, Pointer):
            return self._with_pointer(at, symbol, type, left, right)
        first, second = whole_number(left), whole_number(right)
        is_reported = self.scope.debugging and symbol in ("/", "%") and second == 0
        if first is not None and second is not None and isinstance(type, Scalar) and not is_reported:
            return Constant(type, type.wrap(fold(symbol, first, second, 8 * type.size)))
        site, lane = None, ctype.lane(type)
        if symbol in ("/", "%") and lane and lane.kind != "float":
            divisor = whole_number(right.operand) if isinstance(right, Cast) and lane != type else second
            if divisor in (None, 0, -1):
                site = self.scope.site(at, "division")
        elif symbol in ("+", "-", "*") and type in (INT, LONG):
            site = self.scope.site(at, "overflow")
        elif symbol in ("<<", ">>") and isinstance(right.type, Vector) and isinstance(right, Cast):
            right = right.operand
        return Binary(type, symbol, left, right, site)

    def _with_pointer(
        self, at: Node, symbol: str, type: Type, left: Expression, right: Expression
    ) -> Expression:
        if isinstance(left.type, Pointer) and isinstance(right.type, Pointer):
            return Binary(type, symbol, left, right)
        pointer, number = (left, right) if isinstance(left.type, Pointer) else (right, left)
        if symbol in ("+", "-"):
            return self.advance(at, symbol, pointer, number)
        return Binary(
            type, symbol, self.convert(at, left, pointer.type), self.convert(at, right, pointer.type)
        )
