"""Rules that concern a whole function or the whole program, and the facts found along the way."""

from graphlib import CycleError, TopologicalSorter
from itertools import count

from webcl._language import ctype, limits
from webcl._language.ctype import Array, Pointer, Record, Type
from webcl._language.reader.operations import is_packed
from webcl._language.reader.scope import Violation
from webcl._language.tree import (
    Address,
    Assign,
    Binary,
    Builtin,
    Call,
    Cast,
    Comma,
    Expression,
    Function,
    Index,
    Load,
    Loop,
    Name,
    Site,
    Statement,
    Unit,
    Window,
    children,
    root_of,
)

# Zeroing a private variable of this size can take longer than the rest of a short kernel.
_LARGE_BYTES = 1024


def check(unit: Unit) -> None:
    """Raise `Violation`, or complete `unit`: its alignment, its variables' flags and its live sites."""
    calls: dict[str, list[str]] = {}
    sizes: dict[str, int] = {}
    live: set[int | None] = set()
    bodies = {name: _flatten(function) for name, function in unit.functions.items()}
    for name, nodes in bodies.items():
        calls[name], sizes[name] = [node.name for node in nodes if isinstance(node, Call)], len(nodes)
        for node in nodes:
            if isinstance(node, Load | Address | Window | Assign | Binary | Builtin | Loop):
                live.add(node.site)
            _note(unit, node)
    unit.sites = {number: site for number, site in unit.sites.items() if number in live}
    _add_extents(unit)
    _check_calls(unit, calls, sizes)
    storing: set[str] = set()
    outlets: set[str] = set()
    for name, function in unit.functions.items():
        if storing.intersection(calls[name]) or any(map(_stores_private_pointer, bodies[name])):
            storing.add(name)
        if _private_pointers(function.result) or (name in storing and _is_lent_room(function)):
            outlets.add(name)
            _check_escapes(function, bodies[name], outlets)


def _at(function: Function, message: str) -> Violation:
    return Violation(message, function.line, function.column)


def _flatten(function: Function) -> list[Statement]:
    nodes: list[Statement] = []
    level = function.body
    for _ in range(limits.MAX_DEPTH):
        nodes += level
        level = [child for node in level for child in children(node)]
        if not level:
            return nodes
    message = f"'{function.name}' nests statements and operations more than {limits.MAX_DEPTH} deep"
    raise _at(function, f"{message}; use more variables and functions")


def _note(unit: Unit, node: Statement) -> None:
    if isinstance(node, Assign):
        if isinstance(root := root_of(node.place), Name):
            root.variable.assigned = True
    elif isinstance(node, Address | Window):
        if isinstance(root := root_of(node.place), Name):
            root.variable.addressed = True
        if is_packed(node.place):
            unit.alignment = max(unit.alignment, node.place.type.alignment)
    elif isinstance(node, Cast) and isinstance(node.type, Pointer):
        assert isinstance(node.operand.type, Pointer)
        wanted = node.type.target.alignment
        if wanted > node.operand.type.target.alignment:
            unit.alignment = max(unit.alignment, wanted)


def _add_extents(unit: Unit) -> None:
    """Give each large private variable sites for its first 64 bytes, its first 256, and so on up to a quarter."""
    numbers = count(max(unit.sites, default=-1) + 1)
    for function in unit.functions.values():
        for variable in function.variables:
            size = variable.type.size
            if variable.space == "private" and size >= _LARGE_BYTES and not ctype.is_sealed(variable.type):
                extents = {next(numbers): 1 << bits for bits in range(6, size.bit_length() - 2, 2)}
                site = Site("extent", function.line, function.column, function.name, variable.name)
                unit.extents[variable] = extents
                unit.sites.update(dict.fromkeys(extents, site))


def _check_calls(unit: Unit, calls: dict[str, list[str]], sizes: dict[str, int]) -> None:
    """Refuse recursion and runaway inlining, and put each function after those that it calls."""
    try:
        order = list(TopologicalSorter(calls).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        message = f"recursion is not allowed ({' calls '.join(cycle)}); use a loop"
        raise _at(unit.functions[cycle[0]], message) from None
    depths: dict[str, int] = {}
    for name in order:
        sizes[name] += sum(sizes[callee] for callee in calls[name])
        depths[name] = 1 + max((depths[callee] for callee in calls[name]), default=0)
        if sizes[name] > limits.MAX_INLINED_NODES:
            message = f"with its calls inlined '{name}' has more than {limits.MAX_INLINED_NODES} operations"
            raise _at(unit.functions[name], f"{message}; use loops")
        if depths[name] > limits.MAX_CALL_DEPTH:
            raise _at(
                unit.functions[name], f"calls from '{name}' nest more than {limits.MAX_CALL_DEPTH} deep"
            )
    helpers = {name: unit.functions[name] for name in order if not unit.functions[name].kernel}
    unit.functions = helpers | {
        name: function for name, function in unit.functions.items() if function.kernel
    }


def _private_pointers(type: Type) -> list[Pointer]:
    """The pointers to private memory that a value holds."""
    found: list[Pointer] = []
    pending, seen = [type], set()
    while pending:
        type = pending.pop()
        if isinstance(type, Pointer) and type.space == "private":
            found.append(type)
        elif isinstance(type, Array):
            pending.append(type.element)
        elif isinstance(type, Record) and type.sealed and type not in seen:
            seen.add(type)
            pending += [field.type for field in type.fields]
    return found


def _stores_private_pointer(node: Statement) -> bool:
    """Whether a private pointer is written through another pointer, and so perhaps to a caller's variable."""
    if not isinstance(node, Assign) or isinstance(root_of(node.place), Name):
        return False
    return bool(_private_pointers(node.type))


def _is_lent_room(function: Function) -> bool:
    """Whether a function's parameters lead to memory in which a private pointer can be kept."""
    return any(
        ctype.is_sealed(pointer.target) and _private_pointers(pointer.target)
        for parameter in function.parameters
        for pointer in _private_pointers(parameter.type)
    )


def _check_escapes(function: Function, nodes: list[Statement], outlets: set[str]) -> None:
    """Refuse a function whose own variables could be reached after it has returned.

    It is one of `outlets`, which can hand their callers a private pointer, as a result or through a parameter.
    So it may use its variables' addresses only on the spot, or lend them to a function that is not one.
    """
    harmless: set[Expression] = set()
    for node in nodes:
        if isinstance(node, Call) and node.name not in outlets:
            harmless.update(node.arguments)
        elif isinstance(node, Load | Assign | Window) or (isinstance(node, Address) and node in harmless):
            root = root_of(node.place)
            if isinstance(root, Index):
                harmless.add(root.base)
        elif isinstance(node, Cast) and node in harmless:
            harmless.add(node.operand)
        elif isinstance(node, Comma) and node in harmless:
            harmless.add(node.operands[-1])
        elif isinstance(node, Address):
            root = root_of(node.place)
            if isinstance(root, Name) and root.variable.space == "private":
                message = f"a pointer to '{root.variable.name}' could outlive the call of '{function.name}'"
                raise _at(function, f"{message}; declare the variable in the caller")
