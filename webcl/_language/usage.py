"""How each kernel may use the memory that its work-items share. It decides how much shadow a launch needs.

The analysis follows pointers through variables and calls without regard to order, so it errs towards more uses.
"""

from collections.abc import Hashable, Iterator
from enum import IntFlag
from functools import reduce
from math import gcd
from operator import or_
from typing import NamedTuple

from webcl._language import tree
from webcl._language.ctype import Array, Pointer, Space, Type, Vector
from webcl._language.limits import MAX_ALIGNMENT
from webcl._language.proof.divergence import untrusted_conditions
from webcl._language.proof.outline import Graph, Outline
from webcl._language.tree import Expression, Function, Index, Member, Name, Statement, Unit, Variable


class Kind(IntFlag):
    READ = 1
    WRITE = 2
    ATOMIC = 4


class Piece(NamedTuple):
    """Adjacent bytes of an access: where they start in its place, or in the vector of a swizzle, and in its value."""

    offset: int
    width: int
    in_value: int = 0


class Access(NamedTuple):
    """One to memory that is not private. `place` is never a swizzle."""

    site: int
    kind: Kind
    space: Space
    place: Expression
    pieces: list[Piece]


class Shared(NamedTuple):
    """A kernel's pointer parameter or local variable."""

    name: str
    space: Space
    #: Of a variable. A launch gives that of a parameter.
    size: int
    #: The declared type of its elements, and then any others that it is accessed as.
    types: tuple[Type, ...]
    kinds: Kind
    #: The most bytes, a power of two, that no access divides.
    grain: int


class Usage(NamedTuple):
    #: By number. A parameter's is its position plus one, and the local variables follow.
    objects: dict[int, Shared]
    #: The sites of its accesses, by their marks.
    sites: dict[int, int]
    has_barriers: bool
    #: Whether its work-items could disagree about reaching one.
    may_diverge: bool
    prints: bool


def object_numbers(kernel: Function) -> dict[Variable, int]:
    """The numbers by which the host and the kernel's pointers know its objects."""
    variables = [*kernel.parameters, *(each for each in kernel.variables if each.space == "local")]
    numbered = enumerate(variables, 1)
    return {each: n for n, each in numbered if each.space == "local" or isinstance(each.type, Pointer)}


def access_of(node: Statement) -> Access | None:
    """What a load, a store or a call of a built-in function does to shared memory, if anything."""
    if isinstance(node, tree.Load | tree.Assign):
        site, place = node.site, node.place
        kind, pieces = Kind.READ if isinstance(node, tree.Load) else Kind.WRITE, _pieces(place)
    elif type(node) is tree.Builtin and (window := tree.window_of(node)):
        site, place, pieces = window.site, window.place, [Piece(0, window.width)]
        kind = {"atom": Kind.ATOMIC, "vloa": Kind.READ}.get(node.name[:4], Kind.WRITE)
    else:
        return None
    if site is None or (space := _space_of(place)) == "private":
        return None
    return Access(site, kind, space, place.base if isinstance(place, tree.Swizzle) else place, pieces)


def _space_of(place: Expression) -> Space:
    root = tree.root_of(place)
    if isinstance(root, Name):
        return root.variable.space
    assert isinstance(root.base.type, Pointer)
    return root.base.type.space


def _pieces(place: Expression) -> list[Piece]:
    if not isinstance(place, tree.Swizzle):
        if isinstance(place.type, Vector):  # The fourth component of three has no value to compare.
            return [Piece(0, place.type.element.size * place.type.length)]
        return [Piece(0, place.type.size)]
    assert isinstance(place.base.type, Vector)
    size, pieces = place.base.type.element.size, list[Piece]()
    for position, component in enumerate(place.components):
        if position and component == place.components[position - 1] + 1:
            pieces[-1] = pieces[-1]._replace(width=pieces[-1].width + size)
        else:
            pieces.append(Piece(component * size, size, position * size))
    return pieces


def marks_of(unit: Unit) -> dict[int, int]:
    """A small number, from 1, for the site of each access. No two that one kernel can reach have the same."""
    marks: dict[int, int] = {}
    in_helpers = 0
    for function in unit.functions.values():
        accesses = filter(None, map(access_of, tree.walk(function.body)))
        sites = dict.fromkeys(each.site for each in accesses)
        marks.update((site, mark) for mark, site in enumerate(sites, in_helpers + 1))
        in_helpers += 0 if function.kernel else len(sites)
    return marks


def usage_of(unit: Unit, kernel: Function) -> Usage:
    outline = Outline(unit, kernel)
    flow, accesses = Graph(), []
    for node, function in outline.nodes:
        for source, user in _flows(unit, node, function):
            flow.link(source, user)
        if access := access_of(node):
            reads_too = isinstance(node, tree.Assign) and node.compound
            accesses.append(access._replace(kind=access.kind | Kind.READ) if reads_too else access)
    objects = {
        number: _shared(variable, flow.reach([variable]), accesses)
        for variable, number in object_numbers(kernel).items()
    }
    return Usage(
        objects,
        {unit.marks[each.site]: each.site for each in accesses},
        has_barriers=bool(outline.barriers()),
        may_diverge=bool(untrusted_conditions(outline)),
        prints=any(type(node) is tree.Builtin and node.name == "printf" for node, _ in outline.nodes),
    )


#: Stands for every pointer that is kept in an array or a structure, or in a variable whose address is taken.
_STORED = "stored"


def _holder(place: Expression) -> Hashable:
    return place.variable if isinstance(place, Name) else _STORED


def _flows(unit: Unit, node: Statement, function: Function) -> Iterator[tuple[Hashable, Hashable]]:
    """Gives (source, user) for each pointer that a node passes on."""
    if isinstance(node, tree.Call):
        callee = unit.functions[node.name]
        yield from ((a, b) for a, b in zip(node.arguments, callee.parameters, strict=True) if _points(a))
        yield callee, node
    elif isinstance(node, tree.Return) and node.value and _points(node.value):
        yield node.value, function
    elif isinstance(node, tree.Initialize):
        yield from ((value, _holder(place)) for place, value in node.parts if _points(value))
    elif not isinstance(node, Expression) or not _points(node):
        return
    elif isinstance(node, Name):
        if node.variable.addressed:
            yield from ((node.variable, _STORED), (_STORED, node.variable))
    elif isinstance(node, tree.Address):
        yield _origin(node.place), node
    elif isinstance(node, tree.Load):
        yield _holder(node.place), node
    elif isinstance(node, tree.Assign):
        yield from ((node.value, _holder(node.place)), (_holder(node.place), node))
    else:
        yield from ((child, node) for child in tree.children(node))


def _points(value: Expression) -> bool:
    return isinstance(value.type, Pointer) and value.type.space != "private"


def _origin(place: Expression) -> Hashable:
    root = tree.root_of(place)
    return root.variable if isinstance(root, Name) else root.base


def _shared(variable: Variable, reached: set[Hashable], accesses: list[Access]) -> Shared:
    declared, space, size = variable.type, variable.space, variable.type.size
    if isinstance(pointer := declared, Pointer):
        declared, space, size = pointer.target, pointer.space, 0
    own = [each for each in accesses if each.space == space and _origin(each.place) in reached]
    types = dict.fromkeys(map(_element, [declared, *(tree.root_of(each.place).type for each in own)]))
    kinds = reduce(or_, (each.kind for each in own), Kind(0))
    return Shared(variable.name, space, size, tuple(types), kinds, gcd(MAX_ALIGNMENT, *map(_grain, own)))


def _element(type: Type) -> Type:
    while isinstance(type, Array):
        type = type.element
    return type


def _grain(access: Access) -> int:
    root, steps = tree.root_of(access.place), tree.steps_of(access.place)
    return gcd(
        root.type.alignment,
        *(step.field.offset for step in steps if isinstance(step, Member)),
        *(step.stride for step in steps if isinstance(step, Index)),
        *(number for piece in access.pieces for number in (piece.offset, piece.width)),
    )
