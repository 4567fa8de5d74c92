"""Prints a tree that has been through the passes as OpenCL C. It adds nothing, and knows no target."""

from webcl._language.tree import Function, Unit
from webcl._language.writer.functions import FunctionWriter
from webcl._language.writer.names import Names


def write(unit: Unit) -> str:
    """The text of a whole program."""
    names = Names(unit.numbers_objects)
    writer = FunctionWriter(names)
    constants = [writer.declaration(each.variable, start=each) for each in unit.constants]
    functions = [f"\n{writer.function(function)}" for function in unit.functions.values()]
    return "\n".join([*unit.preamble, *names.declarations.values(), *constants, *functions, ""])


def write_function(function: Function) -> str:
    """The text of one function, without the declarations that it needs."""
    return FunctionWriter(Names()).function(function)
