"""Cuts a program down to one kernel."""

from webcl._language.passes.nodes import changed
from webcl._language.tree import Name, Unit, functions_used_by, walk


def select_kernel(unit: Unit, kernel: str) -> Unit:
    """A unit with the kernel, and only the functions and constants that it uses."""
    functions = functions_used_by(unit, kernel)
    constants = []
    if unit.constants:
        nodes = (node for function in functions.values() for node in walk(function.body))
        named = {node.variable for node in nodes if isinstance(node, Name)}
        constants = [definition for definition in unit.constants if definition.variable in named]
    return changed(unit, functions=functions, constants=constants)
