"""Recognises the `for` loops that only count, and writes what they count over."""

from typing import NamedTuple

from webcl._porting.translate.code import Code, Level, call, infix
from webcl._porting.translate.context import Context
from webcl._porting.translate.effects import Location
from webcl._porting.translate.expressions import Expressions
from webcl._porting.translate.flow import counter_of
from webcl._porting.translate.inference import literal
from webcl._porting.translate.tree import Node, Variable
from webcl._porting.translate.values import NUMBER, SIGNS

_INT = SIGNS | {"int", "wide"}


class Count(NamedTuple):
    counter: Variable
    start: Node
    step: Node | None
    sign: int
    #: The initialisers other than the counter's.
    others: list[Node]


def _initial(statement: Node, counter: Variable) -> Node | None:
    node = statement.kids[0] if statement.kind == "expression" else statement
    sets = node.kind == "declare" or (node.kind, node.text) == ("assign", "")
    return node.kids[1] if sets and node.kids[0].variable is counter and node.kids[1] else None


def initialisers(loop: Node) -> list[Node]:
    """As statements that each set one thing."""
    statements = loop.kids[0].kids
    if [each.kids[0].kind for each in statements] == ["sequence"]:
        return [each.make("expression", "", each) for each in statements[0].kids[0].kids]
    return statements


class Loops:
    def __init__(self, context: Context, expressions: Expressions) -> None:
        self._context, self._expressions = context, expressions
        self._private: dict[Variable, bool] = {}
        nodes = context.program.top.node.walk(functions=True)
        self._by_counter: dict[Variable | None, list[Node]] = {}
        for node in nodes:
            if node.kind == "for":
                self._by_counter.setdefault(counter_of(node), []).append(node)

    def count(self, loop: Node) -> Count | None:
        _, test, update, body = loop.kids
        context, counter, effects = self._context, counter_of(loop), self._context.effects
        if (
            counter is None
            or update.kind not in ("update", "assign")
            or update.kids[0].variable is not counter
        ):
            return None
        sign = {"++": 1, "+": 1, "--": -1, "-": -1}.get(update.text)
        step = update.kids[1] if update.kind == "assign" else None
        if sign is None or test.text not in (("<", "<=") if sign > 0 else (">", ">=")):
            return None
        if step and not context.types[step].only("int", "wide", "pos"):
            return None
        statements = initialisers(loop)
        found = [
            (index, start) for index, each in enumerate(statements) if (start := _initial(each, counter))
        ]
        if len(found) != 1 or loop in context.flow.counter_is_read or not self._is_private(counter):
            return None
        index, start = found[0]
        later = statements[index + 1 :]
        if later and (
            literal(start) is None
            or any(
                _mentions(each, counter) or not all(effects.is_pure(kid) for kid in _values(each))
                for each in later
            )
        ):
            return None
        written = effects.writes(body) | {counter}
        limits = [test.kids[1], *filter(None, [step])]
        if counter in effects.writes(body) or not all(
            effects.is_pure(each) and not self._varies(loop, written, each) for each in limits
        ):
            return None
        if not context.types[start].only(NUMBER, "given") or not context.types[test.kids[1]].only(
            NUMBER, "undefined", "null", "given", "any", "str"
        ):
            return None
        return Count(counter, start, step, sign, statements[:index] + later)

    def _varies(self, loop: Node, written: set[Location], bound: Node) -> bool:
        effects = self._context.effects
        if not effects.disturbs(written, bound):
            return False
        # In `for (i = 0; i < a.length; i++)`, a store at `a[i]` leaves the length as it is.
        array = bound.kids[0].variable if (bound.kind, bound.text) == ("member", "length") else None
        if array is None or loop.kids[1].text != "<":
            return True
        stores = {
            node
            for node in loop.kids[3].walk()
            if node.kind in ("assign", "update")
            and node.kids[0].kind == "index"
            and [kid.variable for kid in node.kids[0].kids] == [array, counter_of(loop)]
        }
        return effects.disturbs(effects.writes(loop.kids[3], ignored=stores), bound)

    def _is_private(self, counter: Variable) -> bool:
        """Whether no other function can see what a loop leaves in its counter."""
        if not counter.captured or counter.block is not None:
            return True
        if counter not in self._private:
            loops = [
                each
                for each in self._by_counter[counter]
                if any(_initial(first, counter) for first in initialisers(each))
            ]
            inside = {node for loop in loops for node in loop.walk()}
            declared = {node.kids[0] for node in counter.owner.body.walk() if node.kind == "declare"}
            self._private[counter] = (
                all(node in inside or node in declared for node, _ in counter.references)
                and not any(
                    counter in self._context.flow.exposed[function]
                    for function in self._context.scopes.functions
                )
                and not any(counter in self._context.effects.writes(loop.kids[3]) for loop in loops)
            )
        return self._private[counter]

    def numbers(self, loop: Node, count: Count) -> Code:
        test, write = loop.kids[1], self._expressions.write
        start, stop = self._expressions.term(count.start), self._expressions.term(test.kids[1])
        step = write(count.step) if count.step else Code("1")
        step = step if count.sign > 0 else Code(f"-{step.at(Level.UNARY)}")
        steps = [step] * (step.text != "1")
        inclusive = test.text.endswith("=")
        end = stop.code
        if (
            stop.value.only(_INT, "undefined")
            and not inclusive
            and count.sign > 0
            and not start.value.may("neg")
        ):
            end = infix(end, "or", Code("0")) if stop.value.may("undefined") else end
        elif not stop.value.only(_INT):
            end = Code("")
        if not end.text or not start.value.only(_INT):
            return self._context.helper(
                "span", start.code, stop.code, *steps, *["inclusive=True"] * inclusive
            )
        if inclusive:
            if stop.literal is not None and stop.code.text.lstrip("-").isdigit():
                end = Code(str(int(stop.literal) + count.sign))
            elif end.parts and end.parts[1] == ("-" if count.sign > 0 else "+") and end.parts[2].text == "1":
                end = end.parts[0]
            else:
                end = infix(end, "+" if count.sign > 0 else "-", Code("1"))
        return call("range", *[start.code] * bool(start.literal != 0 or steps), end, *steps)


def _mentions(node: Node, variable: Variable) -> bool:
    return any(each.variable is variable for each in node.walk(functions=True))


def _values(statement: Node) -> list[Node]:
    node = statement.kids[0] if statement.kind == "expression" else statement
    return node.kids[1:] if node.kind in ("declare", "assign") else [node]
