"""A checked program as plain data: what the rewriter prints and the prover interprets.

The driver never sees the user's text, only this tree printed again, so the tree's meaning is the
program's meaning. It has no undefined behaviour:

- Every conversion is a `Cast`, and every read of a place is a `Load`.
- Operands are evaluated once, in the order of a node's fields, left to right.
- Integer arithmetic wraps, signed too. A shift uses its count modulo the width. Division and
  remainder use 1 for a divisor of 0, and for -1 when the dividend is the least value of its type.
- A float becomes an integer only through a `convert_` function, which out of range gives some one number.
- Variables live as long as their function, and are zero until assigned.
- A pointer is an object (a buffer or a whole variable) and a signed byte offset into it.

A *site* is a guard that costs time and can be left out once proved needless. Leaving out needless
guards does not change the meaning, so any set of proved sites is safe. A site that a launch never
reaches is proved. Otherwise it is proved when the following holds each time it is reached:

``access`` (`Load`, `Assign`, `Window`)
    Walk the place down to its root, a `Name` or an `Index` of a pointer. The root's byte offset in
    its object is not negative; no subscript of an array on the way is negative (it may pass the
    array's length); and the accessed bytes end inside the object. They are those of the place's
    type, of the whole vector under a `Swizzle`, or a `Window`'s width. If `Unit.alignment` is above
    1 and the root is a pointer, the root's offset is also a multiple of its type's alignment.
    Where the root's type is sealed the check always stays, and a proof is ignored.
``offset`` (`Address`)
    Every subscript in the place, read as a signed number, lies within ±2**32. Beyond that the
    offset saturates, so nothing is known of it. Nor is anything known of an address whose root has
    a sealed type: its object is narrowed to a member.
``overflow`` (`Binary`)
    The exact result of a signed `+`, `-` or `*` fits its type.
``division`` (`Binary`)
    The divisor is not 0, and the operands are not the least value and -1.
``image`` (`Builtin`)
    The coordinates, argument 1, lie inside the image, argument 0.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from webcl._language.ctype import Array, Field, Space, Type

SiteKind = Literal["access", "offset", "overflow", "division", "image"]

# Every name that the writer makes starts with this, and no kernel may.
RESERVED_PREFIX = "wcl_"


class Site(NamedTuple):
    """Where a guard stands in the user's source. `name` is the buffer or image as written there."""

    kind: SiteKind
    line: int
    column: int
    function: str
    name: str = ""
    write: bool = False


@dataclass(eq=False, repr=False)
class Variable:
    """A variable or parameter, compared by identity.

    A private variable that is not `addressed` changes only through an `Assign` or `Initialize` in its
    own function whose place has it for a root. `assigned` says that there is such an `Assign`.
    """

    name: str
    type: Type
    space: Space = "private"
    volatile: bool = False
    restrict: bool = False
    addressed: bool = False
    assigned: bool = False
    in_switch: bool = False


@dataclass(eq=False, repr=False)
class Expression:
    """Anything with a type. Nodes are compared by identity."""

    type: Type


@dataclass(eq=False, repr=False)
class Name(Expression):
    """A place: a variable."""

    variable: Variable


@dataclass(eq=False, repr=False)
class Index(Expression):
    """A place: `index * stride` bytes on from `base`, which is a place of array type or a pointer value.

    `*p` is `p[0]`. The index has any integer type; a `ulong` is read as a `long`.
    """

    base: Expression
    index: Expression
    stride: int


@dataclass(eq=False, repr=False)
class Member(Expression):
    """A place: a member of the place `base`."""

    base: Expression
    field: Field


@dataclass(eq=False, repr=False)
class Swizzle(Expression):
    """Components of a vector: a place if `base` is one, and otherwise a value."""

    base: Expression
    components: tuple[int, ...]


@dataclass(eq=False, repr=False)
class Constant(Expression):
    """A number. With a pointer type it is the null pointer."""

    value: int | float


@dataclass(eq=False, repr=False)
class Symbol(Expression):
    """A constant whose value is the driver's own, such as a fence flag or a sampler."""

    text: str


@dataclass(eq=False, repr=False)
class Load(Expression):
    """The value of a place. There is no site when the place is plainly inside a variable."""

    place: Expression
    site: int | None = None


@dataclass(eq=False, repr=False)
class Address(Expression):
    """A pointer to a place. `p + i` is `&p[i]`, and an array used as a value is `&a[0]`."""

    place: Expression
    site: int | None = None


@dataclass(eq=False, repr=False)
class Window(Expression):
    """The pointer argument of a built-in function, which reads or writes `width` bytes at `place`."""

    place: Expression
    width: int
    site: int | None = None


@dataclass(eq=False, repr=False)
class Assign(Expression):
    """Store `value` in `place`, and yield it; or, if `postfix`, yield what was there before.

    In `+=`, `++` and their kin, `compound` is set and `value` holds one `Previous`.
    """

    place: Expression
    value: Expression
    compound: bool = False
    postfix: bool = False
    site: int | None = None


@dataclass(eq=False, repr=False)
class Previous(Expression):
    """What the place of the nearest enclosing `Assign` held before its `value` was evaluated."""


@dataclass(eq=False, repr=False)
class Initialize(Expression):
    """A declaration: zero the variable, then store each value in its part, a place inside it."""

    variable: Variable
    parts: list[tuple[Expression, Expression]]


@dataclass(eq=False, repr=False)
class Cast(Expression):
    """A conversion. Between pointers it keeps the object and the offset."""

    operand: Expression


@dataclass(eq=False, repr=False)
class Unary(Expression):
    """`!`, `~`, or `-` of a float or a vector. An integer's `-x` is `0 - x`."""

    operator: str
    operand: Expression


@dataclass(eq=False, repr=False)
class Binary(Expression):
    """Arithmetic or a comparison, on operands of one type (but for a shift's count).

    Two pointers can be compared or subtracted. `&&` and `||` are here only for vectors.
    """

    operator: str
    left: Expression
    right: Expression
    site: int | None = None


@dataclass(eq=False, repr=False)
class Logical(Expression):
    """`&&` or `||` of scalars, which may skip `right`."""

    operator: str
    left: Expression
    right: Expression


@dataclass(eq=False, repr=False)
class Conditional(Expression):
    """`?:` with a scalar condition. Here as elsewhere a condition is a number, never a pointer."""

    condition: Expression
    then: Expression
    otherwise: Expression


@dataclass(eq=False, repr=False)
class Comma(Expression):
    """Evaluates each operand, and yields the last."""

    operands: list[Expression]


@dataclass(eq=False, repr=False)
class VectorLiteral(Expression):
    """Scalars and shorter vectors that together fill a vector."""

    operands: list[Expression]


@dataclass(eq=False, repr=False)
class Call(Expression):
    """A call of one of `Unit.functions`. There is no recursion."""

    name: str
    arguments: list[Expression]


@dataclass(eq=False, repr=False)
class Builtin(Expression):
    """A call of a built-in function. Scalar `mul24` and `mad24` have become plain arithmetic."""

    name: str
    arguments: list[Expression]
    site: int | None = None


@dataclass(eq=False, repr=False)
class If:
    """A whole `if`, `else if`, `else` chain."""

    branches: list[tuple[Expression, list[Statement]]]
    otherwise: list[Statement]


@dataclass(eq=False, repr=False)
class Loop:
    """`for`, `while`, or `do` if not `test_first`. What starts a `for` stands before the loop."""

    condition: Expression | None
    body: list[Statement]
    step: Expression | None = None
    test_first: bool = True
    pragma: str = ""


@dataclass(eq=False, repr=False)
class Label:
    """`case`, or `default` if the value is None. It stands directly in the body of its `Switch`."""

    value: int | None


@dataclass(eq=False, repr=False)
class Switch:
    """Runs its body from the matching `Label`."""

    value: Expression
    body: list[Statement]


@dataclass(eq=False, repr=False)
class Jump:
    """Leaves, or goes on with, the nearest loop or switch."""

    keyword: Literal["break", "continue"]


@dataclass(eq=False, repr=False)
class Return:
    """Leaves the function."""

    value: Expression | None


Statement = Expression | If | Loop | Label | Switch | Jump | Return


@dataclass(eq=False, repr=False)
class Function:
    """A function. One that runs off its end returns zero. `variables` leaves out the parameters."""

    name: str
    result: Type
    parameters: list[Variable]
    line: int
    column: int
    kernel: bool = False
    required_group_size: tuple[int, int, int] | None = None
    variables: list[Variable] = field(default_factory=list)
    body: list[Statement] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class Unit:
    """A program. `constants` defines every variable in the constant address space.

    `alignment` is 1 unless a cast or a packed member can misalign a pointer. Then it is the
    strictest alignment so asked for, and every object starts at a multiple of it.
    """

    functions: dict[str, Function] = field(default_factory=dict)
    constants: list[Initialize] = field(default_factory=list)
    sites: dict[int, Site] = field(default_factory=dict)
    alignment: int = 1


def is_place(node: Expression) -> bool:
    """Whether an expression designates memory, as opposed to being a value."""
    while isinstance(node, Swizzle):
        node = node.base
    return isinstance(node, Name | Index | Member)


def steps_of(place: Expression) -> list[Index | Member | Swizzle]:
    """The subscripts of arrays, members and swizzles that lead from a place's root to the place."""
    steps: list[Index | Member | Swizzle] = []
    while isinstance(place, Member | Swizzle) or (
        isinstance(place, Index) and isinstance(place.base.type, Array)
    ):
        steps.append(place)
        place = place.base
    return steps[::-1]


def root_of(place: Expression) -> Name | Index:
    """The variable, or the element behind a pointer, that a place is part of."""
    steps = steps_of(place)
    root = steps[0].base if steps else place
    assert isinstance(root, Name | Index)
    return root


def children(node: Statement) -> list[Statement]:
    """The nodes directly inside a node."""
    match node:
        case Load() | Address() | Window():
            return [node.place]
        case Binary() | Logical():
            return [node.left, node.right]
        case Index():
            return [node.base, node.index]
        case Member() | Swizzle():
            return [node.base]
        case Cast() | Unary():
            return [node.operand]
        case Assign():
            return [node.place, node.value]
        case Call() | Builtin():
            return [*node.arguments]
        case Comma() | VectorLiteral():
            return [*node.operands]
        case Initialize():
            return [value for _, value in node.parts]
        case Conditional():
            return [node.condition, node.then, node.otherwise]
        case If():
            return [part for test, body in node.branches for part in (test, *body)] + node.otherwise
        case Loop():
            return [part for part in (node.condition, *node.body, node.step) if part is not None]
        case Switch():
            return [node.value, *node.body]
        case Return() if node.value is not None:
            return [node.value]
    return []


def walk(statements: list[Statement]) -> Iterator[Statement]:
    """Every node in some statements, parents first, without recursion."""
    pending = statements[::-1]
    while pending:
        node = pending.pop()
        yield node
        pending += children(node)[::-1]
