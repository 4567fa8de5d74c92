"""Describes a kernel's parameters to the host."""

from webcl._language.ctype import Array, Opaque, Pointer
from webcl._language.interface import Parameter
from webcl._language.tree import Function, Variable


def parameters_of(kernel: Function) -> tuple[Parameter, ...]:
    """The parameters, with their typedefs resolved."""
    return tuple(map(_parameter, kernel.parameters))


def _parameter(variable: Variable) -> Parameter:
    declared = variable.type
    type = declared.target if isinstance(declared, Pointer) else declared
    while isinstance(type, Array):
        type = type.element
    assert not isinstance(type, Pointer)
    address = declared.space if isinstance(declared, Pointer) else "private"
    return Parameter(variable.name, type.name, address, type.access if isinstance(type, Opaque) else "none")
