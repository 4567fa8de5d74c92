"""Describes a kernel's parameters to the host."""

from webcl._language.ctype import Array, Opaque, Pointer
from webcl._language.interface import Parameter
from webcl._language.tree import Builtin, Function, Unit, Variable, functions_used_by, walk

_GROUP_FUNCTIONS = frozenset({"get_local_id", "get_local_size", "get_group_id", "get_num_groups", "barrier"})


def parameters_of(kernel: Function) -> tuple[Parameter, ...]:
    """The parameters, with their typedefs resolved."""
    return tuple(map(_parameter, kernel.parameters))


def uses_groups(unit: Unit, kernel: Function) -> bool:
    """Whether a kernel can tell how its range is divided into work-groups."""
    spaces = [each.space for each in kernel.variables] + [each.address for each in parameters_of(kernel)]
    if kernel.required_group_size or "local" in spaces:
        return True
    nodes = (
        node for function in functions_used_by(unit, kernel.name).values() for node in walk(function.body)
    )
    return any(type(node) is Builtin and node.name in _GROUP_FUNCTIONS for node in nodes)


def _parameter(variable: Variable) -> Parameter:
    declared = variable.type
    type = declared.target if isinstance(declared, Pointer) else declared
    while isinstance(type, Array):
        type = type.element
    assert not isinstance(type, Pointer)
    address = declared.space if isinstance(declared, Pointer) else "private"
    return Parameter(variable.name, type.name, address, type.access if isinstance(type, Opaque) else "none")
