"""What inference knows of a value, and what the operators do to that.

A value is a set of atoms. Each object's atom is the place that made it, a `Site`. The others are words:

    undefined null bool str     as they say
    int float                   the Python type of a number
    nan                         a float that may be NaN or infinite
    neg zero pos                a number's sign; -0 has the first two
    wide                        a number that may not fit in 32 signed bits
    any                         anything at all
    given                       whatever a Python caller will pass to a function that the program never calls

All of that is sure. The sizes are estimates, which decide only where whole numbers are made floats so that they round
beyond 2**53 as JavaScript's do. They count a length or a counter as a few bits, and whatever feeds on itself as
endless.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

from webcl._porting.translate.tree import Function, Node

ENDLESS = 2000
#: The bits that a length, a counter or an unknown number is taken to have.
FEW = 8
_DOUBLE, _LARGE, _SUMMANDS = 53, 27, 16

NUMBER = frozenset({"int", "float", "nan", "neg", "zero", "pos", "wide"})
SIGNS = frozenset({"neg", "zero", "pos"})
ABSENT = frozenset({"undefined", "null"})
#: What Python's arithmetic takes as JavaScript's does.
ARITHMETIC = NUMBER | {"bool", "undefined"}
_WORDS = ARITHMETIC | {"null", "str", "any", "given"}


@dataclass(eq=False, repr=False)
class Site:
    #: object, array, function, typed, host, builtin, webcl, list (one that WebCL returned) or window.
    kind: str
    #: The Function, or the object or class of the runtime, that it stands for.
    what: Any = None
    name: str = ""
    fields: "dict[str, Cell]" = field(default_factory=dict)
    #: The properties that it has from the start.
    certain: frozenset[str] = frozenset()
    escaped: bool = False
    number: int = field(default_factory=itertools.count().__next__)


Atom: TypeAlias = str | Site


class Value(NamedTuple):
    atoms: frozenset[Atom] = frozenset()
    #: The size of a number, and of one that is an int.
    bits: int = 0
    whole: int = 0
    #: The operations that it may come from which give the int 0 where JavaScript has -0.
    zeros: frozenset[Node] = frozenset()

    def __or__(self, other: "Value") -> "Value":
        if self is NOTHING:
            return other
        if other is NOTHING or (
            other.atoms <= self.atoms
            and other.bits <= self.bits
            and other.whole <= self.whole
            and other.zeros <= self.zeros
        ):
            return self
        return Value(
            self.atoms | other.atoms,
            max(self.bits, other.bits),
            max(self.whole, other.whole),
            self.zeros | other.zeros,
        )

    def may(self, *atoms: Atom) -> bool:
        return not self.atoms.isdisjoint(atoms)

    def only(self, *allowed: frozenset[str] | str) -> bool:
        rest = set(self.atoms)
        for each in allowed:
            rest -= {each} if isinstance(each, str) else each
        return not rest

    def without(self, *atoms: Atom) -> "Value":
        return Value(self.atoms.difference(atoms), *self[1:])

    @property
    def sites(self) -> list[Site]:
        # In a fixed order, so that a program always has the same port.
        return sorted(self.atoms - _WORDS, key=attrgetter("number"))  # type: ignore[arg-type]

    @property
    def words(self) -> "Value":
        return Value(self.atoms & _WORDS, *self[1:])

    @property
    def is_text(self) -> bool:
        return self.atoms == {"str"}

    @property
    def unknown(self) -> bool:
        return self.may("any", "given")


@dataclass(eq=False, repr=False)
class Cell:
    """A variable or property: all the values that are ever put in it, and the functions that depend on them."""

    value: Value = field(default_factory=lambda: NOTHING)
    readers: "dict[Function | Lookup, None]" = field(default_factory=dict)
    escapes: bool = False
    crowded: bool = False
    growths: int = 0


class Lookup(NamedTuple):
    """A cell that follows from others. It is worked out again when they change, and not each time that it is read."""

    cell: Cell
    find: Callable[[], Value]


def of(*atoms: Atom, bits: int = 0) -> Value:
    return Value(frozenset(atoms), bits, min(bits, _DOUBLE) if "int" in atoms else 0)


NOTHING: Value = Value()
UNDEFINED, NULL, BOOL, STR, ANY, GIVEN = map(of, ("undefined", "null", "bool", "str", "any", "given"))
COUNT = of("int", "zero", "pos", bits=FEW)
INT32 = of("int", *SIGNS, bits=31)
UINT32 = of("int", "zero", "pos", "wide", bits=32)
FLOAT = of("float", "nan", "wide", *SIGNS, bits=FEW)
SOME_NUMBER = of(*NUMBER, bits=FEW)


def constant(number: float) -> Value:
    if not math.isfinite(number):
        return FLOAT
    sign = "neg" if number < 0 else "pos" if number else "zero"
    wide = [] if -(2**31) <= number < 2**31 else ["wide"]
    wide += ["neg"] * (math.copysign(1, number) < 0)
    return of("int" if isinstance(number, int) else "float", sign, *wide, bits=int(abs(number)).bit_length())


def as_number(value: Value) -> Value:
    number = value._replace(atoms=value.atoms & NUMBER)
    if value.may("bool", "null"):
        number |= of("int", "zero", "pos")
    if value.may("undefined"):
        number |= of("float", "nan")
    if value.may("str", "any"):
        number |= of(*NUMBER, bits=2 * FEW)
    return number | SOME_NUMBER if value.sites or value.may("given") else number


def _signs(operator: str, a: Value, b: Value) -> set[str]:
    samples = {"neg": (-1, -2), "zero": (0,), "pos": (1, 2)}
    xs, ys = ([n for sign in SIGNS if side.may(sign) for n in samples[sign]] for side in (a, b))
    results = {x + y if operator == "+" else x - y if operator == "-" else x * y for x in xs for y in ys}
    signs = {"neg" if result < 0 else "pos" if result else "zero" for result in results}
    return signs | ({"neg"} if operator == "*" and (a | b).may("neg") and "zero" in signs else set())


class Operand(NamedTuple):
    value: Value
    #: Its value, if it is a literal.
    literal: float | None = None


def _size(operator: str, a: int, b: int, literal: bool, accumulates: bool) -> int:
    if operator == "*":
        return a + b if literal or max(a, b) < _LARGE or min(a, b) < FEW else max(a, _LARGE) + max(b, _LARGE)
    if max(a, b) >= _DOUBLE:
        return max(a, b) + 1
    if literal:
        return max(a, b, FEW)
    return max(a, b + _SUMMANDS) if accumulates else max(a, b) + (abs(a - b) < 4)


def _whole(operator: str, left: Operand, right: Operand, accumulates: bool) -> int:
    a, b = as_number(left.value), as_number(right.value)
    if not (a.may("int") and b.may("int")):
        return 0
    literal = (
        right.literal is not None
        if accumulates or operator != "*"
        else (left, right)[a.whole > b.whole].literal is not None
    )
    return _size(
        operator,
        a.whole,
        b.whole,
        literal or (operator != "*" and not accumulates and left.literal is not None),
        accumulates,
    )


def may_round(operator: str, left: Operand, right: Operand, *, accumulates: bool = False) -> bool:
    """Whether `+`, `-` or `*` may give a whole number that a double cannot hold."""
    return _whole(operator, left, right, accumulates) > _DOUBLE


def _arithmetic(operator: str, left: Operand, right: Operand, accumulates: bool) -> Value:
    a, b = as_number(left.value), as_number(right.value)
    literal = right.literal is not None or (left.literal is not None and not accumulates)
    bits = min(_size(operator, a.bits, b.bits, literal, accumulates), ENDLESS)
    whole = _whole(operator, left, right, accumulates)
    atoms = {"wide", *_signs(operator, a, b)}
    if left.literal is not None and right.literal is not None:
        x, y = left.literal, right.literal
        exact = x + y if operator == "+" else x - y if operator == "-" else x * y
        if whole <= _DOUBLE and exact:
            return constant(exact)
    if (
        a.may("int")
        and b.may("int")
        and (whole <= _DOUBLE or left.value.may("any") or right.value.may("any"))
    ):
        atoms.add("int")
    if a.may("float") or b.may("float") or whole > _DOUBLE:
        atoms.add("float")
    if a.may("nan") or b.may("nan") or bits > 1000:
        atoms |= {"nan", "float"}
    if accumulates and right.literal == 1 and not a.may("wide") and a.bits < 31:
        atoms.discard("wide")
    return Value(frozenset(atoms), bits, min(whole, _DOUBLE) if "int" in atoms else 0)


def is_plain_remainder(a: Value, b: Value) -> bool:
    return (a | b).only(ARITHMETIC) and not a.may("neg") and not as_number(b).may("neg", "zero")


def is_small(value: Value) -> bool:
    """Whether this is sure to be an int from 0 to 2**31 - 1."""
    return value.only("int", "zero", "pos")


def _bitwise(operator: str, left: Operand, right: Operand) -> Value:
    a, b = left.value.without("undefined"), right.value.without("undefined")
    count = int(right.literal) & 31 if right.literal is not None and math.isfinite(right.literal) else None
    if operator == "&" and (is_small(a) or is_small(b)):
        return of("int", "zero", "pos", bits=min(side.bits for side in (a, b) if is_small(side)))
    if operator in ("|", "^") and is_small(a | b):
        return of("int", "zero", "pos", bits=min(max(a.bits, b.bits), 31))
    if (
        operator == "<<"
        and count is not None
        and isinstance(left.literal, int)
        and 0 <= left.literal << count < 2**31
    ):
        return constant(left.literal << count)
    if operator == ">>>" and not count and not is_small(a):
        return UINT32
    bits = 31 if operator != ">>>" else 32
    if operator in (">>", ">>>") and (is_small(a) or operator == ">>>"):
        return of(
            "int", "zero", "pos", bits=max((min(a.bits, bits) if is_small(a) else bits) - (count or 0), 0)
        )
    if operator == ">>" or (operator == "|" and right.literal == 0):
        return of("int", *SIGNS, bits=max(min(as_number(a).bits, bits) - (count or 0), 0))
    return INT32


def operate(operator: str, left: Operand, right: Operand, *, accumulates: bool = False) -> Value:
    """The result of a binary operator. `accumulates` says that it goes back into the left operand."""
    if not left.value.atoms or not right.value.atoms:
        return NOTHING
    a, b = as_number(left.value), as_number(right.value)
    match operator:
        case "+":
            both = left.value | right.value
            text = STR if both.sites or both.may("str", "any") else NOTHING
            if any(side.value.only("str") for side in (left, right)):
                return STR
            if both.may("given") and both.only(ARITHMETIC, "given"):
                return GIVEN
            return text | _arithmetic(operator, left, right, accumulates) | (FLOAT if text.atoms else NOTHING)
        case "-" | "*":
            return _arithmetic(operator, left, right, accumulates)
        case "/":
            odd = ["nan", *SIGNS] if a.may("nan") or b.may("nan", "zero") else []
            bits = max(a.bits - b.bits + 1, 0) if right.literal and abs(right.literal) >= 1 else a.bits
            return of("float", "wide", *_signs("*", a, b), *odd, bits=bits)
        case "%":
            odd = ["nan", "float"] if a.may("nan") or b.may("nan", "zero") else []
            kinds = ["float"] * ((a | b).may("float") or a.may("neg")) + ["wide"] * (
                a.may("wide") and b.may("wide")
            )
            kinds += ["int"] * (
                not is_plain_remainder(left.value, right.value) or (a.may("int") and b.may("int"))
            )
            return of(*kinds, *odd, "zero", *(a.atoms & SIGNS), bits=min(a.bits, b.bits))
        case "**":
            return of(*NUMBER, bits=_DOUBLE)
        case "&" | "|" | "^" | "<<" | ">>" | ">>>":
            return _bitwise(operator, left, right)
    return BOOL


def negated(value: Value) -> Value:
    number = as_number(value)
    flipped = {{"neg": "pos", "pos": "neg"}.get(atom, atom) for atom in number.atoms if isinstance(atom, str)}
    flipped |= {"neg"} if number.may("zero") else set()
    return number._replace(atoms=frozenset(flipped | ({"wide"} if number.may("neg") else set())))


def mathematics(name: str, arguments: list[Operand]) -> Value | None:
    """The result of a function of `Math`, where more is known of it than that it is a number."""
    numbers = [as_number(each.value) for each in arguments] or [as_number(UNDEFINED)]
    x = numbers[0]
    odd = ["nan", "float"] if any(each.may("nan") for each in numbers) else []
    match name:
        case "floor" | "ceil" | "round" | "trunc":
            odd += ["float"] * (x.bits > _DOUBLE or (x.may("neg") and x.may("float")))
            zero = ["zero"] * (name != "ceil" or not x.only(NUMBER - {"neg", "zero"}))
            return of("int", "wide", *zero, *odd, *(x.atoms & SIGNS), bits=x.bits)._replace(
                whole=min(x.bits, _DOUBLE) if x.bits < 1000 else max(x.whole, 32)
            )
        case "abs":
            return x.without("neg") | of("pos", "wide")
        case "min" | "max" if arguments:
            atoms = frozenset(atom for each in numbers for atom in each.atoms)
            joined = Value(atoms, max(each.bits for each in numbers), max(each.whole for each in numbers))
            if name == "max" and any(not each.may("neg") for each in numbers):
                return joined.without("neg", *["zero"] * any(not each.may("neg", "zero") for each in numbers))
            return joined
        case "random":
            return of("float", "zero", "pos")
        case "sin" | "cos":
            return of("float", *SIGNS, *odd, bits=1)
        case "sqrt":
            return of(
                "float",
                "wide",
                "pos",
                *(x.atoms & {"zero"}),
                *odd,
                *["nan"] * x.may("neg"),
                bits=(x.bits + 1) // 2,
            )
        case "pow" if len(arguments) == 2:
            base, exponent = (each.literal for each in arguments)
            if (
                isinstance(base, int)
                and isinstance(exponent, int)
                and 0 <= exponent < 53
                and abs(base**exponent) < 2**53
            ):
                return constant(base**exponent)
            bits = min(x.bits * math.ceil(exponent), ENDLESS) if exponent and 0 < exponent < 99 else 31
            return of(*NUMBER, bits=bits).without(*["neg"] * (not x.may("neg")))
        case "exp":
            return FLOAT.without("neg")._replace(bits=31)
        case "imul":
            return INT32
    return None
