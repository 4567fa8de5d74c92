"""Writes a function: its heading, its variables, which all start at zero, and its statements."""

from webcl._language import ctype, tree
from webcl._language.ctype import VOID, Array, Opaque, Pointer, Record, Scalar, Vector
from webcl._language.program import choice
from webcl._language.tree import Function, Initialize, Statement, Variable, walk
from webcl._language.writer.expressions import ExpressionWriter
from webcl._language.writer.frame import Frame, Setting
from webcl._language.writer.loops import counted_accesses
from webcl._language.writer.support import literal

_CONSTANT_NODES = (tree.Constant, tree.Symbol, tree.Cast, tree.Unary, tree.Binary, tree.VectorLiteral)
# Local variables are aligned to this, so that they can be zeroed in large words.
_LOCAL_WORD = 16
# An array with no more values than this is as well filled by assignments.
_FEW_PARTS = 16


def _is_table(node: Initialize, once: bool) -> bool:
    """Whether an array of constants can get its values where it is declared, at the top of its function.

    It can if it never changes, or if its initialiser runs only `once` in a call.
    """
    variable, element = node.variable, node.variable.type
    while isinstance(element, Array):
        element = element.element
    unpadded = isinstance(element, Scalar) or (isinstance(element, Vector) and element.length != 3)
    if not (isinstance(variable.type, Array) and unpadded):
        return False
    if (variable.assigned or variable.addressed) and not (once and len(node.parts) > _FEW_PARTS):
        return False
    return all(
        isinstance(part, _CONSTANT_NODES) and not (isinstance(part, tree.Binary) and part.site is not None)
        for part in walk([value for _, value in node.parts])
    )


class FunctionWriter:
    """Writes one function, or the constants at file scope."""

    def __init__(self, setting: Setting, function: Function) -> None:
        self.frame = Frame(setting, function)
        self._support = setting.support
        self._function = function
        self._expressions = ExpressionWriter(self.frame)
        self._tables: dict[Variable, Initialize] = {}
        self._lines: list[str] = []

    def write(self) -> str:
        function, frame = self._function, self.frame
        self._statements(function.body, "  ")
        if function.result != VOID:
            self._lines.append(f"  return {frame.zero(function.result)};")
        copies = [self._copy(parameter) for parameter in function.parameters if self._is_copied(parameter)]
        variables = [self._variable(variable) for variable in function.variables]
        top = [*copies, *variables, *frame.declarations, *frame.entry, *self._clear_local_memory()]
        return "\n".join([f"{self._heading()} {{", *(f"  {line}" for line in top), *self._lines, "}\n"])

    def definition(self, node: Initialize) -> str:
        """Declare a variable together with its constant value."""
        name, parts = self.frame.name(node.variable), []
        for place, value in node.parts:
            designator, text = self._expressions.place(place)[len(name) :], self._expressions.write(value)
            if not designator:
                return f"{self._declaration(node.variable)} = {text};"
            parts.append(f"{designator} = {text}")
        type = node.variable.type
        empty = "{0}" if isinstance(type, Array | Record) else self._support.zero(type)
        return f"{self._declaration(node.variable)} = {'{' + ', '.join(parts) + '}' if parts else empty};"

    def _is_copied(self, parameter: Variable) -> bool:
        """A kernel's pointer must get its bounds, and a parameter cannot be given a stricter alignment."""
        if self._function.kernel and isinstance(parameter.type, Pointer):
            return True
        return parameter.addressed and self.frame.alignment > 1

    def _heading(self) -> str:
        function = self._function
        parameters = [self._parameter(parameter) for parameter in function.parameters]
        if function.kernel:
            pointers = [parameter for parameter in function.parameters if isinstance(parameter.type, Pointer)]
            parameters += [f"ulong {self.frame.buffer_size(parameter)}" for parameter in pointers]
        report = "global uint *wcl_report"
        last = choice(None, "", "", f", {report}") if parameters else choice(None, "void", "", report)
        listed = f"({', '.join(parameters)}{last})"
        if not function.kernel:
            name = self._support.name(("function", function.name), function.name)
            return f"static inline {self._support.type(function.result)} {name}{listed}"
        size = function.required_group_size
        return f"kernel {f'__attribute__((reqd_work_group_size{size})) ' if size else ''}void {function.name}{listed}"

    def _parameter(self, parameter: Variable) -> str:
        type = parameter.type
        name = self.frame.argument(parameter) if self._is_copied(parameter) else self.frame.name(parameter)
        if not (self._function.kernel and isinstance(type, Pointer)):
            return f"{self._support.type(type)} {name}"
        if type.space == "local" and self.frame.alignment > type.target.alignment:
            # A driver aligns local memory only as far as the parameter's type asks.
            size = self.frame.alignment
            word = Vector(ctype.UCHAR, size) if size <= 16 else Vector(ctype.ULONG, size // 8)
            type = Pointer(word, "local", type.size)
        return f"{self._support.raw_pointer(type)}{'restrict ' * parameter.restrict}{name}"

    def _copy(self, parameter: Variable) -> str:
        value, type = self.frame.argument(parameter), parameter.type
        if self._function.kernel and isinstance(type, Pointer):
            size = self.frame.buffer_size(parameter)
            value = f"{self._support.pointer(type.space)}_at(({type.space} uchar *){value}, {size}, 0)"
        return f"{self._declaration(parameter)} = {value};"

    def _declaration(self, variable: Variable) -> str:
        alignment = self.frame.alignment if variable.addressed else 1
        if variable.space == "local":
            alignment = max(alignment, _LOCAL_WORD)
        aligned = f" __attribute__((aligned({alignment})))" if alignment > variable.type.alignment else ""
        space = "" if variable.space == "private" else f"{variable.space} "
        volatile = "volatile " * (variable.volatile and not ctype.is_sealed(variable.type))
        return f"{volatile}{space}{self._support.type(variable.type)} {self.frame.name(variable)}{aligned}"

    def _variable(self, variable: Variable) -> str:
        if variable in self._tables:
            return self.definition(self._tables[variable])
        declaration, type = self._declaration(variable), variable.type
        if variable.space == "local":
            return f"{declaration};"
        if not isinstance(type, Array | Record):
            return f"{declaration} = {self._support.zero(type)};"
        if variable.in_switch:
            # A label can jump past the statement that would have zeroed it.
            self.frame.entry.append(f"{self._support.clear(self.frame.name(variable), type)};")
        return f"{declaration};"

    def _clear_local_memory(self) -> list[str]:
        frame, clear = self.frame, self._support.clear_local
        lines = [
            clear(f"&{frame.name(variable)}", str(variable.type.size), _LOCAL_WORD)
            for variable in self._function.variables
            if variable.space == "local"
        ]
        for parameter in self._function.parameters if self._function.kernel else []:
            if isinstance(parameter.type, Pointer) and parameter.type.space == "local":
                alignment = max(parameter.type.target.alignment, frame.alignment)
                lines.append(clear(frame.argument(parameter), frame.buffer_size(parameter), alignment))
        return [*lines, "barrier(CLK_LOCAL_MEM_FENCE);"] if lines else []

    def _statements(self, statements: list[Statement], indent: str, switched: ctype.Type = VOID) -> None:
        add, write = self._lines.append, self._expressions.write
        for node in statements:
            match node:
                case Initialize() if _is_table(node, once=statements is self._function.body):
                    self._tables[node.variable] = node
                case tree.Expression():
                    if node.type == VOID or not isinstance(node.type, Opaque):
                        add(f"{indent}{self._expressions.effect(node)};")
                case tree.If():
                    self._if(node, indent)
                case tree.Loop():
                    self._loop(node, indent)
                case tree.Switch():
                    add(f"{indent}switch ({self._expressions.condition(node.value)}) {{")
                    self._statements(node.body, indent + "  ", node.value.type)
                    add(f"{indent}}}")
                case tree.Label():
                    assert isinstance(switched, Scalar)
                    add(
                        indent
                        + ("default:;" if node.value is None else f"case {literal(switched, node.value)}:;")
                    )
                case tree.Jump():
                    add(f"{indent}{node.keyword};")
                case tree.Return():
                    add(f"{indent}return {write(node.value)};" if node.value else f"{indent}return;")

    def _if(self, node: tree.If, indent: str) -> None:
        keyword = "if"
        for condition, body in node.branches:
            self._lines.append(f"{indent}{keyword} ({self._expressions.condition(condition)}) {{")
            self._statements(body, indent + "  ")
            keyword = "} else if"
        if node.otherwise:
            self._lines.append(f"{indent}}} else {{")
            self._statements(node.otherwise, indent + "  ")
        self._lines.append(f"{indent}}}")

    def _loop(self, node: tree.Loop, indent: str) -> None:
        condition = self._expressions.condition(node.condition) if node.condition else ""
        if node in self.frame.setting.endless:
            stay = self.frame.temporary(ctype.INT, volatile=True)
            self.frame.entry.append(f"{stay} = 1;")
            condition = f"({condition} != 0) & {stay}" if condition else stay
        step = self._expressions.effect(node.step) if node.step else ""
        counted = counted_accesses(node) if self.frame.setting.gpu else []
        tests = {access.site: self._expressions.buffer_test(access.place) for access in counted}
        tests = {site: test for site, test in tests.items() if test}
        if tests:
            self._lines.append("#if 0" + "".join(choice(site, " || 1", "", "") for site in tests))
            in_bounds = "".join(choice(site, f" & {test}") for site, test in tests.items())
            self._expressions.tested = set(tests)
            self._copy_of_loop(node, f"({condition} != 0){in_bounds}", step, indent)
            self._expressions.tested = set()
            self._lines.append("#endif")
        self._copy_of_loop(node, condition, step, indent)

    def _copy_of_loop(self, node: tree.Loop, condition: str, step: str, indent: str) -> None:
        if node.pragma:
            self._lines.append(node.pragma)
        self._lines.append(indent + (f"for (; {condition}; {step}) {{" if node.test_first else "do {"))
        self._statements(node.body, indent + "  ")
        self._lines.append(indent + ("}" if node.test_first else f"}} while ({condition});"))
