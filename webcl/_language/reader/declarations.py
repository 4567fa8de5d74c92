"""Reads a whole program: the declarations at file scope, and the rules for kernels."""

import re

from webcl._language import ctype
from webcl._language.ctype import Opaque, Pointer, Record
from webcl._language.preprocessor import Preprocessed
from webcl._language.reader import libclang
from webcl._language.reader.builtins import is_builtin
from webcl._language.reader.libclang import Kind, Node, Parsed
from webcl._language.reader.scope import Scope
from webcl._language.reader.statements import StatementReader
from webcl._language.reader.types import UnsupportedType, check_storable
from webcl._language.target import Target
from webcl._language.tree import RESERVED_PREFIX, Function, Unit, Variable

_GROUP_SIZE = re.compile(r"reqd_work_group_size\((\d+), (\d+), (\d+)\)")


def read_unit(parsed: Parsed, text: Preprocessed, target: Target) -> Unit:
    """Copy a program that clang has accepted into our own tree, or raise `Violation`."""
    scope = Scope(parsed, text, target)
    try:
        _read(scope, parsed.declarations())
    except UnsupportedType as problem:
        assert scope.current is not None
        raise scope.violation(scope.current, str(problem)) from None
    return scope.unit


def _read(scope: Scope, nodes: list[Node]) -> None:
    declarations: dict[int, list[Node]] = {}
    for node in nodes:
        if node.kind == Kind.FUNCTION:
            scope.declared_functions.add(libclang.spelling(node.cursor))
            declarations.setdefault(libclang.definition(node.cursor).decl, []).append(node)
    for node in nodes:
        if node.kind == Kind.FUNCTION and node.identity in declarations:
            _declare(scope, node, declarations[node.identity])
    reader = StatementReader(scope)
    for node in nodes:
        scope.current, scope.function = node, scope.functions.get(node.identity)
        if node.kind == Kind.VARIABLE:
            reader.variable(node)
        elif scope.function is not None:
            block = next(child for child in node.children if child.kind == Kind.BLOCK)
            if scope.function.kernel and not scope.function.parameters and not block.children:
                # The specification is silent, and the Khronos conformance suite requires this.
                raise scope.violation(node, "a kernel needs a parameter or a statement")
            scope.function.body = reader.body(block)


def _declare(scope: Scope, node: Node, declarations: list[Node]) -> None:
    scope.current = node
    result = scope.types.read(libclang.result_type(node.cursor)).type
    if result != ctype.VOID:
        check_storable(result)
    name = libclang.spelling(node.cursor)
    function = Function(name, result, [], *scope.locate(node))
    for declaration in declarations:
        _read_attributes(scope, declaration, function)
    if function.kernel and (clash := _clash(scope, name)):
        raise scope.violation(node, f"the name '{name}' {clash}; rename the kernel")
    if name in scope.unit.functions:
        function.name = f"{name}.{len(scope.unit.functions)}"
    for child in node.children:
        if child.kind == Kind.PARAMETER:
            function.parameters.append(_parameter(scope, child, function.kernel))
    scope.functions[node.identity] = scope.unit.functions[function.name] = function


def _clash(scope: Scope, name: str) -> str:
    """Why a kernel cannot have a name, which unlike any other reaches the driver as it stands."""
    if name.startswith(RESERVED_PREFIX):
        return f"starts with '{RESERVED_PREFIX}', which is reserved"
    if is_builtin(name):
        return "is reserved for a built-in function"
    return "is taken by another function" if name in scope.unit.functions else ""


def _read_attributes(scope: Scope, node: Node, function: Function) -> None:
    for child in node.children:
        if child.kind == Kind.ATTRIBUTE:
            word = scope.text.tokens[scope.token_at(scope.parsed.offset(child.cursor))].text.strip("_")
            if word == "kernel":
                function.kernel = True
            elif word == "reqd_work_group_size" and (
                size := _GROUP_SIZE.search(libclang.heading(node.cursor))
            ):
                function.required_group_size = (int(size[1]), int(size[2]), int(size[3]))


def _parameter(scope: Scope, node: Node, of_kernel: bool) -> Variable:
    scope.current = node
    declared = libclang.type_of(node.cursor)
    type = scope.types.decayed(declared)
    if not isinstance(type, Opaque):
        check_storable(type)
    if of_kernel and isinstance(type, Record):
        message = "a structure cannot be a kernel's argument in WebCL; pass its members, or a pointer to it"
        raise scope.violation(node, message)
    variable = Variable(libclang.spelling(node.cursor), type)
    variable.restrict = isinstance(type, Pointer) and bool(libclang.is_restrict(libclang.canonical(declared)))
    scope.variables[node.identity] = variable
    return variable
