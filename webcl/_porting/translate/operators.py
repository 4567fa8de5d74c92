"""Operators: Python's where the operands' values show that it means the same, and otherwise those of `webcl.js`."""

import re
from typing import NamedTuple

from webcl._porting.translate import values
from webcl._porting.translate.code import Code, Level, call, infix, negation
from webcl._porting.translate.context import Context
from webcl._porting.translate.inference import accumulates
from webcl._porting.translate.tree import Node
from webcl._porting.translate.values import ABSENT, ARITHMETIC, NUMBER, SIGNS, Operand, Value

_INT = frozenset({"int", "wide"}) | SIGNS
_INT32 = _INT - {"wide"}


class Term(NamedTuple):
    code: Code
    value: Value
    literal: float | None = None

    @property
    def operand(self) -> Operand:
        return Operand(self.value, self.literal)


class Operators:
    def __init__(self, context: Context) -> None:
        self._context = context

    def number(self, term: Term) -> Code:
        if term.value.only(ARITHMETIC, "given"):
            return term.code
        return call(self._context.builtin("Number"), term.code)

    def is_testable(self, value: Value) -> bool:
        """Whether Python's `if` takes it as JavaScript's does."""
        return not value.may("nan", "any") and not any(map(self._context.is_plain_list, value.sites))

    def truth(self, term: Term) -> Code:
        return (
            term.code if self.is_testable(term.value) else call(self._context.builtin("Boolean"), term.code)
        )

    def binary(self, operator: str, left: Term, right: Term, node: Node | None = None) -> Code:
        """`node` is the operation, if it is one of arithmetic."""
        helper = self._context.helper
        match operator:
            case "+" | "-" | "*":
                return self._arithmetic(operator, left, right, node)
            case "/" if values.as_number(right.value).may("zero"):
                return helper("div", left.code, right.code)
            case "/":
                return infix(self.number(left), "/", self.number(right))
            case "%" if values.is_plain_remainder(left.value, right.value):
                return infix(left.code, "%", right.code)
            case "%":
                return helper("rem", left.code, right.code)
            case "**":
                return call(self._context.builtin("Math") + ".pow", left.code, right.code)
            case "&" | "|" | "^":
                return self._logic(operator, left, right)
            case "<<" | ">>" | ">>>":
                return self._shift(operator, left, right)
            case "<" | "<=" | ">" | ">=":
                return self._order(operator, left, right)
            case "==" | "===":
                return self._equality(left, right, strict=operator == "===")
            case "!=" | "!==":
                return negation(self._equality(left, right, strict=operator == "!=="))
            case "in":
                return helper("has", right.code, left.code)
        return helper("instanceof", left.code, right.code)

    def _arithmetic(self, operator: str, left: Term, right: Term, node: Node | None) -> Code:
        both = left.value | right.value
        if operator == "+" and not both.only(ARITHMETIC, "null", "given"):
            return self._context.helper("add", left.code, right.code)
        if (
            operator == "*"
            and both.may("any")
            and left.value.may("int", "any")
            and right.value.may("int", "any")
        ):
            return self._context.helper("mul", left.code, right.code)
        a, b = self.number(left), self.number(right)
        rounds = values.may_round(
            operator, left.operand, right.operand, accumulates=node is not None and accumulates(node)
        )
        if (rounds or node in self._context.inference.heap.signed) and not (_is_float(a) or _is_float(b)):
            if left.literal is not None and right.literal is None:
                a = _as_float(a)
            else:
                b = _as_float(b)
        return infix(a, operator, b)

    def _bits(self, term: Term, allowed: frozenset[str]) -> Code:
        """An operand as an int. `undefined` serves as 0 by itself."""
        return (
            term.code if term.value.only(allowed, "undefined") else self._context.helper("int32", term.code)
        )

    def _logic(self, operator: str, left: Term, right: Term) -> Code:
        if (operator, right.literal) in (("|", 0), ("&", 0xFFFFFFFF)):
            return left.code if left.value.only(_INT32) else self._context.helper("int32", left.code)
        if operator == "&" and any(
            values.is_small(side.value.without("undefined")) for side in (left, right)
        ):
            return infix(self._bits(left, _INT), "&", self._bits(right, _INT))
        if (left.value | right.value).only(_INT, "undefined") and (left.value | right.value).may("wide"):
            return self._context.helper("int32", infix(left.code, operator, right.code))
        return infix(self._bits(left, _INT32), operator, self._bits(right, _INT32))

    def _shift(self, operator: str, left: Term, right: Term) -> Code:
        if isinstance(right.literal, int):
            count = Code(str(right.literal & 31))
        else:
            count = infix(self._bits(right, _INT), "&", Code("31"))
        if operator == "<<":
            shifted = infix(self._bits(left, _INT), "<<", count)
            fits = values.is_small(values.operate(operator, left.operand, right.operand))
            return shifted if fits else self._context.helper("int32", shifted)
        if operator == ">>":
            start = (
                left.code
                if left.value.only(_INT32, "undefined")
                else self._context.helper("int32", left.code)
            )
        else:
            start = left.code if values.is_small(left.value) else self._context.helper("uint32", left.code)
        return start if count.text == "0" and not left.value.may("undefined") else infix(start, ">>", count)

    def _order(self, operator: str, left: Term, right: Term) -> Code:
        if (left.value | right.value).only("str", "undefined"):
            return infix(left.code, operator, right.code)
        if any(side.value.only(ARITHMETIC, "null", "given") for side in (left, right)):
            return infix(self.number(left), operator, self.number(right))
        return infix(self._context.helper("compare", left.code, right.code), operator, Code("0"))

    def _equality(self, left: Term, right: Term, *, strict: bool) -> Code:
        a, b = left.value, right.value
        for term, other in ((left, right), (right, left)):
            if other.code.text in ("None", "undefined") and term.value.atoms:
                absent = ABSENT if term.value.unknown else term.value.atoms & ABSENT
                if strict or not absent:
                    return self._is(term, other.code)
                if len(absent) == 1:
                    return self._is(
                        term,
                        Code("None" if "null" in absent else self._context.builtin("undefined")),
                    )
                return self._context.helper("equal", term.code, other.code)
        kinds = [_kinds(a), _kinds(b)]
        pairs = {frozenset((x, y)) for x in kinds[0] for y in kinds[1]}
        if not strict and any(
            len(pair) == 2 and (pair == ABSENT or not pair & ABSENT) and pair != {"bool", "number"}
            for pair in pairs
        ):
            return self._context.helper("equal", left.code, right.code)
        if strict and right.code.text in ("True", "False"):
            return self._is(left, right.code)
        sites = a.sites + b.sites
        if all(each <= {"object", *ABSENT} for each in kinds) and all(
            site.kind not in ("function", "builtin") for site in sites
        ):
            return infix(left.code, "is", right.code)
        mixed = strict and frozenset({"bool", "number"}) in pairs
        arrays = (
            any(site.kind in ("array", "list", "elements") for site in sites)
            and frozenset({"object"}) in pairs
        )
        if (
            mixed
            or arrays
            or (a.unknown and b.unknown)
            or any(site.kind in ("typed", "host") for site in sites)
        ):
            return self._context.helper("identical" if strict else "equal", left.code, right.code)
        return infix(left.code, "==", right.code)

    def _is(self, term: Term, other: Code) -> Code:
        """Python warns of `is` with a constant."""
        words = set(re.findall(r"\b[A-Za-z_]\w*", re.sub(r'(?<!f)"(\\.|[^"])*"', "", term.code.text)))
        if words <= {"True", "False", "not"}:
            return self._context.helper("identical", term.code, other)
        return infix(term.code, "is", other)

    def unary(self, operator: str, term: Term, *, signed: bool = False) -> Code:
        if operator == "~":
            operand = term.code if term.value.only(_INT32) else self._context.helper("int32", term.code)
            return Code(f"~{operand.at(Level.UNARY)}", Level.UNARY)
        if operator == "+":
            return term.code if term.value.only(NUMBER) else call(self._context.builtin("Number"), term.code)
        number = _as_float(self.number(term)) if signed or term.literal == 0 else self.number(term)
        return Code(f"-{number.at(Level.UNARY)}", Level.UNARY)


def _is_float(code: Code) -> bool:
    """Whether it has been made one already."""
    if code.parts and code.parts[1] in ("+", "-", "*"):
        return _is_float(code.parts[0]) or _is_float(code.parts[2])
    return bool(re.fullmatch(r"-?(float\([^()]*\)|\d+\.0)", code.text))


def _as_float(code: Code) -> Code:
    if _is_float(code):
        return code
    return Code(f"{code}.0", code.level) if code.text.lstrip("-").isdigit() else call("float", code)


def _kinds(value: Value) -> set[str]:
    if value.may("any"):
        return {"number", "str", "bool", "object", *ABSENT}
    kinds = {str(atom) for atom in value.atoms & {"str", "bool", *ABSENT}}
    return (
        kinds
        | ({"number"} if value.may("int", "float", "given") else set())
        | ({"object"} if value.sites else set())
    )
