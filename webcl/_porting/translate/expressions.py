"""Writes expressions. Each stays one Python expression, so its parts are evaluated in the original's order."""

import builtins
from collections.abc import Callable

from webcl import js
from webcl._porting.translate import literals, values
from webcl._porting.translate.accesses import Accesses
from webcl._porting.translate.assignments import Assignments
from webcl._porting.translate.code import Code, Level, Use, call, choice, infix, negation
from webcl._porting.translate.containers import Containers
from webcl._porting.translate.context import Context
from webcl._porting.translate.inference import literal
from webcl._porting.translate.members import Members
from webcl._porting.translate.operators import Operators, Term
from webcl._porting.translate.texts import Texts
from webcl._porting.translate.tree import Node, Variable, is_boxed, variable_of
from webcl._porting.translate.values import ABSENT, NUMBER
from webcl.js import _strings, _window

_CONSTANTS = {"true": "True", "false": "False", "null": "None"}
#: What a program for both hosts mentions in the branch for the other one.
_OF_OTHER_HOST = _window.PAGE | _window.NODE | {"window", "global", "module", "exports", "navigator"}


class Expressions:
    def __init__(self, context: Context, function: Callable[[Node, str], Code]) -> None:
        """`function` writes a function expression, given a name that would suit it."""
        self._context, self._types, self._function = context, context.types, function
        self.operators = Operators(context)
        nodes = context.program.top.node.walk(functions=True)
        #: The names that the program knows may be missing.
        self._probed = {node.kids[0].text for node in nodes if (node.kind, node.text) == ("unary", "typeof")}
        self.members = Members(context)
        self.containers = Containers(context, self)
        self.texts = Texts(context, self)
        self.accesses = Accesses(context, self)
        self.assignments = Assignments(context, self)

    def term(self, node: Node, use: Use = Use.KEPT) -> Term:
        return Term(self.write(node, use), self._types[node], literal(node))

    def test(self, node: Node) -> Code:
        """Code that is true or false as the node is, whatever its value."""
        if node.kind == "logical" and node.text != "??":
            return infix(
                self.test(node.kids[0]), "and" if node.text == "&&" else "or", self.test(node.kids[1])
            )
        if (node.kind, node.text) == ("unary", "!"):
            return negation(self.test(node.kids[0]))
        return self._whole_remainder(node) or self.operators.truth(self.term(node, Use.TESTED))

    def write(self, node: Node, use: Use = Use.KEPT, name: str = "callback") -> Code:
        context, kids = self._context, node.kids
        match node.kind:
            case "empty":
                return Code(context.builtin("undefined"))
            case "number":
                return Code(literals.write_number(node.text, node.value))
            case "string":
                return Code(literals.write_string(node.text))
            case "constant":
                return Code(_CONSTANTS[node.text])
            case "this":
                return Code("this")
            case "path":
                return call("str", context.path(node.value))
            case "library":
                return Code(context.library(node.text))
            case "regex":
                return self._regex(node)
            case "name":
                return self._name(node)
            case "function":
                return self._function(node, name)
            case "concat":
                return self.texts.join(self.texts.parts(node), template=node.text == "`")
            case "array":
                return self.containers.array(node, use)
            case "object":
                return self.containers.object(node, use)
            case "spread":
                return Code(f"*{self.write(kids[0]).at(Level.BIT_OR)}")
            case "member" | "index":
                return self.accesses.access(node, self.write(kids[0], Use.OPENED), use)
            case "call" | "new":
                return self.accesses.call(node, name)
            case "unary":
                return self._unary(node)
            case "binary":
                return self._binary(node)
            case "logical":
                return self._logical(node)
            case "conditional":
                test = self.test(kids[0])
                return choice(self.write(kids[1]), test, self.write(kids[2]))
            case "sequence":
                return Code(f"({', '.join(self.write(kid).text for kid in kids)})[-1]")
            case "assign" | "update":
                return self.assignments.expression(node)
        return context.refuse(node, node.text)

    # Names and literals

    def variable(self, variable: Variable) -> str:
        context = self._context
        if context.scopes.globals.get(variable.name) is variable and context.hosts.provided(variable.name):
            context.globals.add(variable.name)
        return f"{variable.python}.value" if is_boxed(variable) else variable.python

    def _is_undeclared(self, node: Node) -> bool:
        variable = node.variable
        return (
            variable is not None
            and variable.is_hosts
            and not self._context.inference.heap.global_value(variable).atoms
        )

    def _name(self, node: Node) -> Code:
        context, name = self._context, node.text
        if not self._is_undeclared(node):
            return Code(self.variable(variable_of(node)))
        if context.is_page and name in _window.MEMBERS:
            return Code(f"{context.builtin('window')}.{name}")
        if name in ("$", "jQuery"):
            return context.refuse(node, "jQuery")
        if _window.is_lacking(name, page=context.is_page):
            return context.refuse(node, f"`{name}`")
        if context.program.skipped:
            return context.refuse(node, f"`{name}`, which may be a library's")
        if name not in _OF_OTHER_HOST and name not in self._probed:
            context.mark(node, f"`{name}`, which the original does not define either")
        python = variable_of(node).python
        return Code(context.fresh(f"{python}_") if hasattr(builtins, python) else python)

    def _regex(self, node: Node) -> Code:
        try:
            _strings.compiled(node.text, node.value)
        except js.Untranslated:
            return self._context.refuse(node, "a regular expression that Python lacks")
        flags = [literals.write_string(node.value)] if node.value else []
        return call(self._context.builtin("RegExp"), literals.write_pattern(node.text), *flags)

    # Operators

    def _unary(self, node: Node) -> Code:
        context, operand = self._context, node.kids[0]
        match node.text:
            case "!":
                return negation(self.test(operand))
            case "typeof" if operand.is_global("WebCL"):
                return Code('"function"')
            case "typeof":
                probe = self._probe(operand)
                return context.helper("typeof", probe) if probe else Code('"undefined"')
            case "void":
                absent = Code(context.builtin("undefined"))
                return (
                    absent
                    if context.effects.is_pure(operand)
                    else Code(f"({self.write(operand)}, {absent})[-1]")
                )
            case "delete" if operand.kind in ("member", "index"):
                return context.helper(
                    "delete", self.write(operand.kids[0], Use.OPENED), self.accesses.key(operand)
                )
            case "delete":
                is_declared = operand.variable is not None and operand.variable.kind != "global"
                return Code("False") if is_declared else context.refuse(node, "`delete` of a global variable")
        return self.operators.unary(
            node.text, self.term(operand), signed=node in context.inference.heap.signed
        )

    def _probe(self, operand: Node) -> Code | None:
        """What `typeof` looks at, without the error for a name that is missing. None if it is sure to be missing."""
        context, variable = self._context, operand.variable
        if self._is_undeclared(operand):
            is_unknown = context.program.skipped or _window.is_lacking(operand.text, page=context.is_page)
            return (
                self._name(operand)
                if is_unknown or (context.is_page and operand.text in _window.MEMBERS)
                else None
            )
        if variable and variable.kind == "global" and not context.hosts.provided(variable.name):
            return Code(f'globals().get("{variable.python}", {context.builtin("undefined")})')
        return self.write(operand, Use.TESTED)

    def _whole_remainder(self, node: Node) -> Code | None:
        """Python's `%`, for a test of whether it is 0, which the sign makes no difference to."""
        if (node.kind, node.text) != ("binary", "%"):
            return None
        a, b = (self._types[kid] for kid in node.kids)
        if not (a | b).only(NUMBER - {"nan"}) or b.may("zero"):
            return None
        return infix(self.write(node.kids[0]), "%", self.write(node.kids[1]))

    def _binary(self, node: Node) -> Code:
        left, right = node.kids
        if self.texts.is_sum(node):
            return self.texts.join(self.texts.parts(node))
        if node.text == "in" and not self._context.effects.is_pure(right):  # The helper takes the key last.
            first, again = self.kept(self.write(left), node)
            return Code(f"({first}, {self._context.helper('has', self.write(right), again)})[-1]")
        is_equality = node.text in ("==", "===", "!=", "!==")
        if is_equality and literal(right) == 0 and (remainder := self._whole_remainder(left)):
            return infix(remainder, node.text[:2], Code("0"))
        if is_equality and (left.kind, left.text, right.kind, right.text) == (
            "unary",
            "typeof",
            "string",
            "undefined",
        ):
            if (probe := self._probe(left.kids[0])) is None:
                return Code(str(node.text.startswith("=")))
            absent = Term(Code(self._context.builtin("undefined")), values.UNDEFINED)
            return self.operators.binary(node.text[:2] + "=", Term(probe, values.ANY), absent)
        use = (
            Use.TESTED
            if is_equality and (self._types[left].only(ABSENT) or self._types[right].only(ABSENT))
            else Use.OPENED
        )
        return self.operators.binary(node.text, self.term(left, use), self.term(right, use), node)

    def kept(self, code: Code, node: Node) -> tuple[Code, Code]:
        """Code that evaluates a node, and code that gives the same value again."""
        if node.kind in ("name", "this", "number", "string", "constant"):
            return code, code
        name = self._context.fresh("value")
        return Code(f"({name} := {code})"), Code(name)

    def _logical(self, node: Node) -> Code:
        left = self.term(node.kids[0], Use.TESTED)
        if node.text != "??" and self.operators.is_testable(left.value):
            return infix(left.code, "and" if node.text == "&&" else "or", self.write(node.kids[1]))
        first, again = self.kept(left.code, node.kids[0])
        right = self.write(node.kids[1])
        if node.text == "??":
            return choice(right, self._context.helper("equal", first, "None"), again)
        test = call(self._context.builtin("Boolean"), first)
        return choice(again, test, right) if node.text == "||" else choice(right, test, again)
