"""Prints functions: their headings, their variables and their statements."""

from webcl._language import ctype, tree
from webcl._language.ctype import VOID, Array, RawPointer, Record, Scalar, Type
from webcl._language.literals import literal
from webcl._language.tree import Function, Initialize, Name, Statement, Variable
from webcl._language.writer.expressions import ExpressionWriter
from webcl._language.writer.names import Names


class FunctionWriter:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._expressions = ExpressionWriter(names)
        self._write = self._expressions.write
        self._lines: list[str] = []

    def function(self, function: Function) -> str:
        self._lines = [f"{self._heading(function)} {{"]
        for each in function.variables:
            declaration = self.declaration(each, function.alignments.get(each, 1), function.tables.get(each))
            self._lines.append(f"  {declaration}")
        self._statements(function.body, "  ")
        return "\n".join([*self._lines, "}"])

    def declaration(self, variable: Variable, alignment: int = 1, start: Initialize | None = None) -> str:
        """Declare a variable, with the constant value of `start` if there is one."""
        aligned = f" __attribute__((aligned({alignment})))" if alignment > variable.type.alignment else ""
        space = "" if variable.space == "private" else f"{variable.space} "
        volatile = "volatile " * (variable.volatile and not ctype.is_sealed(variable.type))
        value = f" = {self._initializer(start)}" if start else ""
        return f"{volatile}{space}{self._typed(variable)}{aligned}{value};"

    def _typed(self, variable: Variable) -> str:
        restrict = " restrict" * (variable.restrict and isinstance(variable.type, RawPointer))
        return f"{self._names.type(variable.type)}{restrict} {self._names.variable(variable)}"

    def _initializer(self, node: Initialize) -> str:
        type = node.variable.type
        if not node.parts:
            return "{0}" if isinstance(type, Array | Record) else self._write(tree.Constant(type, 0))
        if isinstance(node.parts[0][0], Name):
            return self._write(node.parts[0][1])
        parts = (f"{self._expressions.path(place)} = {self._write(value)}" for place, value in node.parts)
        return f"{{{', '.join(parts)}}}"

    def _heading(self, function: Function) -> str:
        listed = ", ".join(map(self._typed, [*function.parameters, *function.hidden.values()])) or "void"
        if not function.kernel:
            result, name = self._names.type(function.result), self._names.function(function.name)
            always = "__attribute__((always_inline)) " * function.always_inline
            return f"static inline {always}{result} {name}({listed})"
        size = function.required_group_size
        attribute = f"__attribute__((reqd_work_group_size{size})) " if size else ""
        # Drivers rename some functions of later OpenCL versions with macros, which would rename the kernel too.
        name = tree.name_in_driver(function.name)
        return f"#undef {name}\nkernel {attribute}void {name}({listed})"

    def _statements(self, statements: list[Statement], indent: str, switched: Type = VOID) -> None:
        add = self._lines.append
        for node in statements:
            match node:
                case tree.Expression():
                    add(f"{indent}{self._write(node)};")
                case tree.If():
                    self._if(node, indent)
                case tree.Loop():
                    self._loop(node, indent)
                case tree.Switch():
                    add(f"{indent}switch ({self._write(node.value)}) {{")
                    self._statements(node.body, indent + "  ", node.value.type)
                    add(f"{indent}}}")
                case tree.Label():
                    assert isinstance(switched, Scalar)
                    label = "default" if node.value is None else f"case {literal(switched, node.value)}"
                    add(f"{indent}{label}:;")
                case tree.Jump():
                    add(f"{indent}{node.keyword};")
                case tree.Goto():
                    add(f"{indent}goto {self._names.label(node.landing)};")
                case tree.Landing():
                    add(f"{indent}{self._names.label(node)}:;")
                case tree.Return():
                    add(f"{indent}return {self._write(node.value)};" if node.value else f"{indent}return;")

    def _if(self, node: tree.If, indent: str) -> None:
        keyword = "if"
        for condition, body in node.branches:
            self._lines.append(f"{indent}{keyword} ({self._write(condition)}) {{")
            self._statements(body, indent + "  ")
            keyword = "} else if"
        if node.otherwise:
            self._lines.append(f"{indent}}} else {{")
            self._statements(node.otherwise, indent + "  ")
        self._lines.append(f"{indent}}}")

    def _loop(self, node: tree.Loop, indent: str) -> None:
        condition, step = (self._write(part) if part else "" for part in (node.condition, node.step))
        if node.pragma:
            self._lines.append(node.pragma)
        self._lines.append(indent + (f"for (; {condition}; {step}) {{" if node.test_first else "do {"))
        self._statements(node.body, indent + "  ")
        self._lines.append(indent + ("}" if node.test_first else f"}} while ({condition});"))
