"""Sums of strings, as f-strings where Python would spell each part as JavaScript does."""

import re
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from webcl import js
from webcl._porting.translate.code import Code, Level, call
from webcl._porting.translate.context import Context
from webcl._porting.translate.literals import escaped
from webcl._porting.translate.operators import Term
from webcl._porting.translate.tree import Node
from webcl._porting.translate.values import SIGNS

if TYPE_CHECKING:
    from webcl._porting.translate.expressions import Expressions


class Part(NamedTuple):
    line: int
    #: A literal's value, or the code of anything else.
    content: str | Term


def _embedded(code: Code) -> str | None:
    """The code as it must stand between an f-string's braces, if Python 3.11 allows it there."""
    if re.search(r"[\\#\n'{}]|\bf\"", code.text):
        return None
    return code.at(Level.CONDITIONAL).replace('"', "'")


def _spelt(context: Context, term: Term, *, template: bool) -> Term:
    """The term as something that an f-string spells as JavaScript does."""
    value = term.value
    if not template and "valueOf" in context.calls.defined and (value.sites or value.unknown):
        return Term(context.helper("add", '""', term.code), value._replace(atoms=frozenset({"str"})))
    errors = [site for site in value.sites if site.what is js.Error]
    if value.without(*errors).only("str", "int", "wide", "undefined", SIGNS):
        return term
    return Term(call(context.builtin("String"), term.code), value._replace(atoms=frozenset({"str"})))


def _concatenation(context: Context, parts: list[Part], *, template: bool) -> Code:
    contents = [
        part
        if isinstance(part.content, str)
        else part._replace(content=_spelt(context, part.content, template=template))
        for part in parts
    ]
    terms = [part.content for part in contents if isinstance(part.content, Term)]
    contents = [part for part in contents if part.content != ""] or contents[:1]
    if len(terms) == len(contents) and all(term.value.only("str") for term in terms):
        return (
            Code(" + ".join(term.code.at(Level.SUM) for term in terms), Level.SUM)
            if len(terms) > 1
            else terms[0].code
        )
    summands: list[str] = []
    for inside, run in groupby(
        contents, lambda part: isinstance(part.content, str) or _embedded(part.content.code) is not None
    ):
        if inside:
            pieces = [
                _literal([part.content for part in line]) for _, line in groupby(run, lambda part: part.line)
            ]
            summands.append(pieces[0] if len(pieces) == 1 else "(\n" + "\n".join(pieces) + "\n)")
        else:
            loose = [part.content for part in run if isinstance(part.content, Term)]
            summands += [
                term.code.at(Level.SUM)
                if term.value.only("str")
                else f"{context.builtin('String')}({term.code})"
                for term in loose
            ]
    return Code(" + ".join(summands), Level.ATOM if len(summands) == 1 else Level.SUM)


def _literal(contents: list[str | Term]) -> str:
    if all(isinstance(each, str) for each in contents):
        return '"' + "".join(escaped(each) for each in contents if isinstance(each, str)) + '"'
    pieces = (
        escaped(each).replace("{", "{{").replace("}", "}}")
        if isinstance(each, str)
        else "{" + str(_embedded(each.code)) + "}"
        for each in contents
    )
    return 'f"' + "".join(pieces) + '"'


class Texts:
    def __init__(self, context: Context, expressions: "Expressions") -> None:
        self._context, self._types, self._expressions = context, context.types, expressions

    def parts(self, node: Node) -> list[Part]:
        if node.kind == "string":
            lines = node.text.splitlines(keepends=True) if node.text.count("\n") > 2 else [node.text]
            return [Part(node.place.line + number, line) for number, line in enumerate(lines)]
        if node.kind == "concat" and node.text == "`":
            parts, line = [], node.place.line
            for kid in node.kids:
                for content in (
                    (kid.text.splitlines(keepends=True) or [""])
                    if kid.kind == "string"
                    else [self._expressions.term(kid)]
                ):
                    parts.append(Part(line, content))
                    line += isinstance(content, str) and content.endswith("\n")
            return parts
        if node.kind == "concat" or self.is_sum(node):
            first, *rest = node.kids
            parts = (
                self.parts(first)
                if first.text != "`"
                else [Part(first.place.line, self._expressions.term(first))]
            )
            return parts + [part for kid in rest for part in self.single(kid)]
        return self.single(node)

    def single(self, node: Node) -> list[Part]:
        return (
            self.parts(node)
            if node.kind == "string"
            else [Part(node.place.line, self._expressions.term(node))]
        )

    def is_sum(self, node: Node) -> bool:
        return (
            node.kind in ("binary", "assign")
            and node.text == "+"
            and any(self._types[kid].is_text for kid in node.kids)
        )

    def join(self, parts: list[Part], *, template: bool = False) -> Code:
        return _concatenation(self._context, parts, template=template)
