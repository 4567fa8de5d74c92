"""Estimates from above how much private memory a work-item needs."""

from dataclasses import dataclass

from webcl._language import ctype
from webcl._language.ctype import Array, Record, Type
from webcl._language.tree import Call, Function, Holder, Temporary, Unit, Variable, walk

# A written pointer takes 24 bytes, where the user's took as few as 4.
_POINTER_BYTES = 24
_POINTER_GROWTH = 6


@dataclass
class _Footprint:
    """Private bytes of a function with its callees.

    What has an address may get space of its own at each place where a call is inlined. Other variables
    are values, of which only those of one chain of calls are alive at a time.
    """

    memory: int
    values: int


def stored_size(type: Type) -> int:
    """At least as many bytes as a variable of this type takes in the written program."""
    if isinstance(type, ctype.Pointer):
        return _POINTER_BYTES
    return type.size * (_POINTER_GROWTH if ctype.is_sealed(type) else 1)


def variable_bytes(unit: Unit, lowered: Unit) -> dict[str, int]:
    """For each function, the room for its variables and its callees'. `lowered` is `unit` with every guard."""
    known: dict[str, _Footprint] = {}
    for name, function in unit.functions.items():
        known[name] = _footprint(function, unit.alignment, known)
        known[name].memory += sum(map(_added_bytes, lowered.functions[name].variables))
    return {name: footprint.memory + footprint.values for name, footprint in known.items()}


def _added_bytes(variable: Variable) -> int:
    """What the passes have added to the user's own variables."""
    if isinstance(variable, Holder):
        return variable.type.size - variable.held.type.size + _added_bytes(variable.held)
    return stored_size(variable.type) if isinstance(variable, Temporary) and lies_in_memory(variable) else 0


def lies_in_memory(made: Temporary) -> bool:
    return made.volatile or isinstance(made.type, Record)


def _footprint(function: Function, alignment: int, known: dict[str, _Footprint]) -> _Footprint:
    callees = [known[node.name] for node in walk(function.body) if isinstance(node, Call)]
    total = _Footprint(
        sum(callee.memory for callee in callees), max((callee.values for callee in callees), default=0)
    )
    if isinstance(function.result, Record):
        total.memory += stored_size(function.result)
    for variable in (*function.parameters, *function.variables):
        if variable.space != "private":
            continue
        if variable.addressed or isinstance(variable.type, Array | Record):
            total.memory += stored_size(variable.type) + max(alignment, variable.type.alignment) - 1
        else:
            total.values += stored_size(variable.type)
    return total
