"""Writes assignments, `++` and `--`, as statements or as values."""

from typing import TYPE_CHECKING

from webcl._porting.translate import values
from webcl._porting.translate.code import Code, Use, infix
from webcl._porting.translate.context import Context
from webcl._porting.translate.operators import Term
from webcl._porting.translate.texts import Part
from webcl._porting.translate.tree import Node, is_boxed, variable_of
from webcl._porting.translate.values import NUMBER

if TYPE_CHECKING:
    from webcl._porting.translate.expressions import Expressions


class Assignments:
    def __init__(self, context: Context, expressions: "Expressions") -> None:
        self._context, self._types, self._expressions = context, context.types, expressions
        self._members = expressions.members

    def _changed(self, node: Node, before: Code) -> Code:
        """What a compound assignment or an update makes of its target's value."""
        value = self._types[node.kids[0]]
        if node.kind == "update":
            number = Term(self._expressions.operators.number(Term(before, value)), values.as_number(value))
            return self._expressions.operators.binary(
                node.text[0], number, Term(Code("1"), values.constant(1), 1), node
            )
        if not self._expressions.texts.is_sum(node):
            return self._expressions.operators.binary(
                node.text, Term(before, value), self._expressions.term(node.kids[1]), node
            )
        if value.only("str") or (value.only("str", "undefined") and self._types[node.kids[1]].is_text):
            added = node.kids[1]
            text = (
                self._expressions.write(added)
                if self._types[added].is_text
                else self._expressions.texts.join(self._expressions.texts.single(added))
            )
            return infix(before, "+", text)
        return self._expressions.texts.join(
            [Part(node.place.line, Term(before, value)), *self._expressions.texts.single(node.kids[1])]
        )

    def expression(self, node: Node) -> Code:
        """As an expression."""
        target, context = node.kids[0], self._context
        if target.kind == "name":
            variable = variable_of(target)
            before = Code(self._expressions.variable(variable))

            def store(value: Code) -> Code:
                if is_boxed(variable):
                    return context.helper("put", variable.python, '"value"', value)
                return Code(f"({variable.python} := {value})")

        else:
            holder, key = (
                self._expressions.write(target.kids[0], Use.OPENED),
                self._expressions.accesses.key(target),
            )
            if node.text:
                simple = [context.effects.is_pure(kid) for kid in target.kids]
                holder, again = (
                    (holder, holder) if all(simple) else self._expressions.kept(holder, target.kids[0])
                )
                key, same = (
                    (key, key)
                    if all(simple) or target.kind == "member"
                    else self._expressions.kept(key, target.kids[1])
                )
                before = self._expressions.accesses.access(target, again, Use.OPENED, same)

            def store(value: Code) -> Code:
                return context.helper("put", holder, key, value)

        if not node.text:
            return store(self._expressions.write(node.kids[1], name=target.text or "callback"))
        if node.kind == "assign" or node.value:
            return store(self._changed(node, before))
        if self._types[target].only(NUMBER - {"float", "nan"}):
            return infix(store(self._changed(node, before)), "-" if node.text == "++" else "+", Code("1"))
        old = context.fresh("old")
        number = self._expressions.operators.unary("+", Term(before, self._types[target]))
        return Code(f"({store(self._changed(node, Code(f'({old} := {number})')))}, {old})[-1]")

    def target(self, node: Node) -> str | None:
        """The left side of a Python assignment, if there is one that means the same."""
        if node.kind == "name":
            return self._expressions.variable(variable_of(node))
        holder = self._types[node.kids[0]]
        if node.kind == "member" and self._members.writes_plainly(holder, node.text):
            return f"{self._expressions.write(node.kids[0], Use.OPENED).atom}.{node.text}"
        if self._members.is_subscriptable(holder):
            return f"{self._expressions.write(node.kids[0], Use.OPENED).atom}[{self._expressions.accesses.key(node)}]"
        return None

    def statement(self, node: Node) -> str:
        """As a statement."""
        targets, value = [node.kids[0]], node.kids[-1]
        while not node.text and (value.kind, value.text) == ("assign", ""):
            targets.append(value.kids[0])
            value = value.kids[1]
        with self._context.statement() as prelude:
            lefts = [self.target(target) for target in targets]
            line = None if None in lefts else self._plain(node, targets, lefts, value)
        if line is None:
            return self.expression(node).text
        self._context.prelude += prelude
        return line

    def _plain(self, node: Node, targets: list[Node], lefts: list[str | None], value: Node) -> str | None:
        """None if it matters that Python evaluates the value before the target, and JavaScript after."""
        effects, parts = self._context.effects, [kid for target in targets for kid in target.kids]
        if node.text:
            after = self._changed(node, self._expressions.write(targets[0], Use.OPENED))
            if after.parts and after.parts[0].text == lefts[0]:
                return f"{lefts[0]} {after.parts[1]}= {after.parts[2]}"
        if all(map(effects.is_pure, parts)):
            written = effects.writes(node.kids[1]) if parts and node.kind == "assign" else set()
            if any(effects.disturbs(written, part) for part in parts):
                return None
        elif (
            node.text
            or len(targets) > 1
            or (
                value.kind != "function"
                and (not effects.is_pure(value) or effects.disturbs(effects.writes(targets[0]), value))
            )
        ):
            return None
        if node.text:
            return f"{lefts[0]} = {after}"
        # An Object forgets by itself which object a method was read from.
        holders = [self._types[target.kids[0]] if target.kids else values.ANY for target in targets]
        use = (
            Use.OPENED
            if all(not each.unknown and all(map(self._members.is_ours, each.sites)) for each in holders)
            else Use.KEPT
        )
        return (
            "".join(f"{left} = " for left in lefts)
            + self._expressions.write(value, use, targets[0].text or "callback").text
        )
