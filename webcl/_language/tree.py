"""A checked program as plain data: what the passes rewrite and the prover interprets.

The driver never sees the user's text. The passes spell out in plain C what this tree means, so the
tree's meaning is the program's meaning. As the reader makes it, it has no undefined behaviour:

- Every conversion is a `Cast`, and every read of a place is a `Load`.
- Operands are evaluated once, in the order of a node's fields, left to right.
- Integer arithmetic wraps, signed too. A shift uses its count modulo the width. Division and
  remainder use 1 for a divisor of 0, and for -1 when the dividend is the least value of its type.
- A float becomes an integer only through a `convert_` function, which out of range gives some one number.
- Variables live as long as their function, and are zero until assigned.
- A pointer is an object (a buffer or a whole variable) and a signed byte offset into it.

The classes here and in `ctype` are not dataclasses, whose making would add 12 ms to every start.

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
``extent`` (`Unit.extents`)
    This one guards nothing: it spares zeroing the rest of a large private variable. Every access that has a
    site, and may be to that variable, ends within so many bytes of its start.

Two more kinds of site read the flag by which the host stops a launch, and `proof.Prover` says when they are proved:

``loop`` (`Loop`)
    Once the flag is raised, the loop may end just before it would evaluate its condition.
``entry`` (`Function`, a kernel on a GPU)
    The kernel starts by reading the flag past any cache.

The last kind stands for the masks that a CPU needs if only part of a group can reach a barrier:

``split`` (`Function.split_site`)
    At each of the kernel's `proof.divergence.untrusted_conditions`, all who come there together go the same way.

A program that is read for debugging is never proved. It has an ``access`` site even where a local variable is
plainly in bounds, and a ``probe`` site, which only says where it is, at each barrier, image read and `printf`.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from webcl._language.ctype import Array, Field, Record, Space, Type

if TYPE_CHECKING:
    from webcl._language.printf import Format

SiteKind = Literal[
    "access", "offset", "overflow", "division", "image", "extent", "loop", "entry", "split", "probe"
]

# Every name that the writer makes starts with this, and no kernel may.
RESERVED_PREFIX = "wcl_"
_MAX_NAME = 128
# The built-in functions that give a second result through their last argument.
OUT_POINTER = frozenset({"fract", "modf", "sincos", "frexp", "remquo", "lgamma_r"})


class Site(NamedTuple):
    """Where a guard stands in the user's source. `name` is the buffer or image as written there.

    `line` follows any #line directive, and `file` is empty unless one has named it.
    """

    kind: SiteKind
    line: int
    column: int
    function: str
    name: str = ""
    write: bool = False
    file: str = ""
    #: The built-in function that is called there, if it is an image's.
    call: str = ""


class Variable:
    """A variable or parameter, compared by identity.

    A private variable that is not `addressed` changes only through an `Assign` or `Initialize` in its
    own function whose place has it for a root. `assigned` says that there is such an `Assign`.
    """

    def __init__(
        self,
        name: str,
        type: Type,
        space: Space = "private",
        volatile: bool = False,
        restrict: bool = False,
        addressed: bool = False,
        assigned: bool = False,
        in_switch: bool = False,
    ) -> None:
        self.name = name
        self.type = type
        self.space = space
        self.volatile = volatile
        self.restrict = restrict
        self.addressed = addressed
        self.assigned = assigned
        self.in_switch = in_switch


class Temporary(Variable):
    """A variable that a pass made. It is assigned before it is read."""


class Holder(Variable):
    """A structure that a pass has put round a variable. Its members are a `gap` and the `value`."""

    def __init__(self, held: Variable, type: Record) -> None:
        super().__init__(held.name, type)
        self.held = held
        self.gap, self.value = type.fields


class Expression:
    """Anything with a type. Nodes are compared by identity."""

    def __init__(self, type: Type) -> None:
        self.type = type


class Name(Expression):
    """A place: a variable."""

    def __init__(self, type: Type, variable: Variable) -> None:
        self.type = type
        self.variable = variable


class Index(Expression):
    """A place: `index * stride` bytes on from `base`, which is a place of array type or a pointer value.

    `*p` is `p[0]`. The index has any integer type; a `ulong` is read as a `long`.
    """

    def __init__(self, type: Type, base: Expression, index: Expression, stride: int) -> None:
        self.type = type
        self.base = base
        self.index = index
        self.stride = stride


class Member(Expression):
    """A place: a member of the place `base`."""

    def __init__(self, type: Type, base: Expression, field: Field) -> None:
        self.type = type
        self.base = base
        self.field = field


class Swizzle(Expression):
    """Components of a vector: a place if `base` is one, and otherwise a value."""

    def __init__(self, type: Type, base: Expression, components: tuple[int, ...]) -> None:
        self.type = type
        self.base = base
        self.components = components


class Constant(Expression):
    """A number. With a pointer type it is the null pointer."""

    def __init__(self, type: Type, value: int | float) -> None:
        self.type = type
        self.value = value


class Symbol(Expression):
    """A constant whose value is the driver's own, such as a fence flag or a sampler."""

    def __init__(self, type: Type, text: str) -> None:
        self.type = type
        self.text = text


class Load(Expression):
    """The value of a place. There is no site when the place is plainly inside a variable."""

    def __init__(self, type: Type, place: Expression, site: int | None = None) -> None:
        self.type = type
        self.place = place
        self.site = site


class Address(Expression):
    """A pointer to a place. `p + i` is `&p[i]`, and an array used as a value is `&a[0]`."""

    def __init__(self, type: Type, place: Expression, site: int | None = None) -> None:
        self.type = type
        self.place = place
        self.site = site


class Window(Expression):
    """The pointer argument of a built-in function, which reads or writes `width` bytes at `place`."""

    def __init__(self, type: Type, place: Expression, width: int, site: int | None = None) -> None:
        self.type = type
        self.place = place
        self.width = width
        self.site = site


class Assign(Expression):
    """Store `value` in `place`, and yield it; or, if `postfix`, yield what was there before.

    In `+=`, `++` and their kin, `compound` is set and `value` holds one `Previous`.
    """

    def __init__(
        self,
        type: Type,
        place: Expression,
        value: Expression,
        compound: bool = False,
        postfix: bool = False,
        site: int | None = None,
    ) -> None:
        self.type = type
        self.place = place
        self.value = value
        self.compound = compound
        self.postfix = postfix
        self.site = site


class Previous(Expression):
    """What the place of the nearest enclosing `Assign` held before its `value` was evaluated."""


class Initialize(Expression):
    """A declaration: zero the variable, then store each value in its part, a place inside it."""

    def __init__(self, type: Type, variable: Variable, parts: list[tuple[Expression, Expression]]) -> None:
        self.type = type
        self.variable = variable
        self.parts = parts


class Cast(Expression):
    """A conversion. Between pointers it keeps the object and the offset."""

    def __init__(self, type: Type, operand: Expression) -> None:
        self.type = type
        self.operand = operand


class Unary(Expression):
    """`!`, `~`, or `-` of a float or a vector. An integer's `-x` is `0 - x`."""

    def __init__(self, type: Type, operator: str, operand: Expression) -> None:
        self.type = type
        self.operator = operator
        self.operand = operand


class Binary(Expression):
    """Arithmetic or a comparison, on operands of one type (but for a shift's count).

    Two pointers can be compared or subtracted. `&&` and `||` are here only for vectors.
    """

    def __init__(
        self, type: Type, operator: str, left: Expression, right: Expression, site: int | None = None
    ) -> None:
        self.type = type
        self.operator = operator
        self.left = left
        self.right = right
        self.site = site


class Logical(Expression):
    """`&&` or `||` of scalars, which may skip `right`."""

    def __init__(self, type: Type, operator: str, left: Expression, right: Expression) -> None:
        self.type = type
        self.operator = operator
        self.left = left
        self.right = right


class Conditional(Expression):
    """`?:` with a scalar condition. Here as elsewhere a condition is a number, never a pointer."""

    def __init__(self, type: Type, condition: Expression, then: Expression, otherwise: Expression) -> None:
        self.type = type
        self.condition = condition
        self.then = then
        self.otherwise = otherwise


class Comma(Expression):
    """Evaluates each operand, and yields the last."""

    def __init__(self, type: Type, operands: list[Expression]) -> None:
        self.type = type
        self.operands = operands


class VectorLiteral(Expression):
    """Scalars and shorter vectors that together fill a vector."""

    def __init__(self, type: Type, operands: list[Expression]) -> None:
        self.type = type
        self.operands = operands


class Call(Expression):
    """A call of one of `Unit.functions`. There is no recursion."""

    def __init__(self, type: Type, name: str, arguments: list[Expression]) -> None:
        self.type = type
        self.name = name
        self.arguments = arguments


class Builtin(Expression):
    """A call of a built-in function. `mul24` and `mad24` have become plain arithmetic."""

    def __init__(self, type: Type, name: str, arguments: list[Expression], site: int | None = None) -> None:
        self.type = type
        self.name = name
        self.arguments = arguments
        self.site = site


class Helper(Builtin):
    """Made by a pass: a call of a function or macro of ours, whose `definition` is in OpenCL C."""

    def __init__(self, type: Type, name: str, arguments: list[Expression], definition: str) -> None:
        super().__init__(type, name, arguments)
        self.definition = definition


class Probe(Builtin):
    """Made by a pass: a call of a function in `passes/probes.cl`, without the two arguments that all those take."""


class Misalignment(NamedTuple):
    """A guard that fails `in_bounds` has found an access that starts at a `byte` which lacks the `alignment`."""

    in_bounds: Expression
    byte: Expression
    alignment: int


class Guard(Expression):
    """Made by a pass: the test at a site. `index` names the element, for a pass that reports a failure."""

    def __init__(
        self,
        type: Type,
        condition: Expression,
        site: int,
        index: Expression,
        misalignment: Misalignment | None,
    ) -> None:
        self.misalignment = misalignment
        self.type = type
        self.condition = condition
        self.site = site
        self.index = index


class Part(Expression):
    """Made by a pass: the start, size or number of a pointer's object, or the pointer's offset in it."""

    def __init__(
        self, type: Type, operand: Expression, name: Literal["base", "size", "offset", "object"]
    ) -> None:
        self.type = type
        self.operand = operand
        self.name = name


class SizeOf(Expression):
    """Made by a pass: the size of a sealed type as it is written, which is more than the user sees."""

    def __init__(self, type: Type, measured: Type) -> None:
        self.type = type
        self.measured = measured


class Clear(Expression):
    """Made by a pass: zeroes every byte of a private variable, in one assignment."""

    def __init__(self, type: Type, variable: Variable) -> None:
        self.type = type
        self.variable = variable


class If:
    """A whole `if`, `else if`, `else` chain."""

    def __init__(
        self, branches: list[tuple[Expression, list[Statement]]], otherwise: list[Statement]
    ) -> None:
        self.branches = branches
        self.otherwise = otherwise


class Loop:
    """`for`, `while`, or `do` if not `test_first`. What starts a `for` stands before the loop.

    One that is short in every launch has no `site`, and knows its `most_trips`.
    """

    def __init__(
        self,
        condition: Expression | None,
        body: list[Statement],
        step: Expression | None = None,
        test_first: bool = True,
        pragma: str = "",
        site: int | None = None,
    ) -> None:
        self.condition = condition
        self.body = body
        self.step = step
        self.test_first = test_first
        self.pragma = pragma
        self.site = site
        self.most_trips = 1


class Label:
    """`case`, or `default` if the value is None. It stands directly in the body of its `Switch`."""

    def __init__(self, value: int | None) -> None:
        self.value = value


class Switch:
    """Runs its body from the matching `Label`."""

    def __init__(self, value: Expression, body: list[Statement]) -> None:
        self.value = value
        self.body = body


class Jump:
    """Leaves, or goes on with, the nearest loop or switch."""

    def __init__(self, keyword: Literal["break", "continue"]) -> None:
        self.keyword = keyword


class Return:
    """Leaves the function."""

    def __init__(self, value: Expression | None) -> None:
        self.value = value


class Landing:
    """Made by a pass: where a `Goto` goes."""


class Goto:
    """Made by a pass: jumps forward."""

    def __init__(self, landing: Landing) -> None:
        self.landing = landing


Statement = Expression | If | Loop | Label | Switch | Jump | Return | Landing | Goto


class Function:
    """A function. One that runs off its end returns zero. `variables` leaves out the parameters.

    The passes fill in `hidden`, the parameters that follow the user's; `tables`, the variables that get
    their values where they are declared; and `alignments`, for those that need more than their type's.
    """

    def __init__(
        self,
        name: str,
        result: Type,
        parameters: list[Variable],
        line: int,
        column: int,
        kernel: bool = False,
        required_group_size: tuple[int, int, int] | None = None,
    ) -> None:
        self.name = name
        self.result = result
        self.parameters = parameters
        self.line = line
        self.column = column
        self.kernel = kernel
        self.required_group_size = required_group_size
        self.always_inline = False
        self.site: int | None = None
        self.split_site: int | None = None
        self.variables: list[Variable] = []
        self.body: list[Statement] = []
        self.hidden: dict[tuple[str, Variable | None], Variable] = {}
        self.tables: dict[Variable, Initialize] = {}
        self.alignments: dict[Variable, int] = {}


class Unit:
    """A program. `constants` defines every variable in the constant address space.

    `alignment` is 1 unless a cast or a packed member can misalign a pointer. Then it is the
    strictest alignment so asked for, and every object starts at a multiple of it.
    `preamble` is the text that comes first, and each function comes after those that it calls.
    `extents` has, for each large private variable, the number of bytes that each of its sites stands for.

    For debugging, `formats` has that of each `printf` and `marks` a short number for each shared access, both by
    site. If `numbers_objects`, a pointer carries the number of its object.
    """

    def __init__(self, alignment: int = 1) -> None:
        self.functions: dict[str, Function] = {}
        self.constants: list[Initialize] = []
        self.sites: dict[int, Site] = {}
        self.alignment = alignment
        self.preamble: list[str] = []
        self.extents: dict[Variable, dict[int, int]] = {}
        self.formats: dict[int, Format] = {}
        self.marks: dict[int, int] = {}
        self.numbers_objects = False


def is_place(node: Expression) -> bool:
    """Whether an expression designates memory, as opposed to being a value."""
    while isinstance(node, Swizzle):
        node = node.base
    return isinstance(node, Name | Index | Member)


def name_in_driver(kernel: str) -> str:
    """A kernel's own name, unless a driver may have a type or symbol called that, or call it to copy memory."""
    if len(kernel) > _MAX_NAME:  # A driver may name a file after it.
        return f"{RESERVED_PREFIX}{kernel[:_MAX_NAME]}_{hashlib.sha256(kernel.encode()).hexdigest()[:16]}"
    taken = (
        kernel.startswith("_")
        or kernel.endswith("_t")
        or kernel in ("memset", "memcpy", "memmove", "defined")
    )
    return f"{RESERVED_PREFIX}{kernel}_kernel" if taken else kernel


def is_barrier(node: Statement) -> bool:
    """Whether a node is a call of `barrier`."""
    return type(node) is Builtin and node.name == "barrier"


def window_of(node: Builtin) -> Window | None:
    """The pointer argument of a built-in function, if it has one."""
    return next((argument for argument in node.arguments if isinstance(argument, Window)), None)


def variable_read_by(node: Expression) -> Variable | None:
    """The variable whose whole value an expression is, if any."""
    return node.place.variable if isinstance(node, Load) and isinstance(node.place, Name) else None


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
        case Cast() | Unary() | Part():
            return [node.operand]
        case Guard():
            return [node.condition]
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


def nodes_holding(statements: list[Statement], test: Callable[[Statement], bool]) -> set[Statement]:
    """Such nodes in some statements, and those around them."""
    found: set[Statement] = set()
    for node in reversed([*walk(statements)]):
        if test(node) or not found.isdisjoint(children(node)):
            found.add(node)
    return found


def functions_holding(unit: Unit, test: Callable[[Statement], bool]) -> set[str]:
    """The functions that hold such a node, or call one that does."""
    found: set[str] = set()
    for name, function in unit.functions.items():
        if any(test(node) or (type(node) is Call and node.name in found) for node in walk(function.body)):
            found.add(name)
    return found


def functions_used_by(unit: Unit, name: str) -> dict[str, Function]:
    """A function and all that it calls, directly or not, in the unit's order."""
    used = {name}
    for function in reversed(unit.functions.values()):
        if function.name in used:
            used.update(node.name for node in walk(function.body) if isinstance(node, Call))
    return {name: function for name, function in unit.functions.items() if name in used}
