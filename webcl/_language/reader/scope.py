"""What the reader knows at a point in the program, shared by its parts."""

from bisect import bisect_right

from webcl._language import limits
from webcl._language.ctype import Type
from webcl._language.preprocessor import Preprocessed
from webcl._language.reader import libclang
from webcl._language.reader.libclang import Node, Parsed
from webcl._language.reader.types import TypeReader, check_storable
from webcl._language.target import Target
from webcl._language.tree import Constant, Expression, Function, Site, SiteKind, Unit, Variable


class Violation(Exception):
    """A broken rule, at a line and column of the user's source."""

    def __init__(self, message: str, line: int, column: int) -> None:
        super().__init__(message)
        self.message, self.line, self.column = message, line, column


class Scope:
    """Declarations are keyed by clang's identity for them, so shadowing needs no care here."""

    def __init__(self, parsed: Parsed, text: Preprocessed, target: Target) -> None:
        self.parsed = parsed
        self.text = text
        self.debugging = target.debugging
        self.types = TypeReader(target)
        self.unit = Unit()
        self.variables: dict[int, Variable] = {}
        self.samplers: dict[int, Expression] = {}
        self.functions: dict[int, Function] = {}
        self.declared_functions: set[str] = set()
        self.known_values: dict[Variable, Constant] = {}
        # None while reading the initialiser of a variable in the constant address space.
        self.function: Function | None = None
        self.switches = 0
        self.depth = 0
        # The node being read, where a refused type is reported.
        self.current: Node | None = None

    def locate(self, node: Node) -> tuple[int, int]:
        """A node's line and column."""
        return self.text.locate(self.parsed.offset(node.cursor))

    def token_at(self, offset: int) -> int:
        """The position among the tokens of the one that holds an offset."""
        return bisect_right(self.text.offsets, offset) - 1

    def violation(self, node: Node, message: str) -> Violation:
        return Violation(message, *self.locate(node))

    def enter(self, node: Node) -> None:
        """Go one level deeper. The caller lowers `depth` again when it has read the node."""
        self.current = node
        self.depth += 1
        if self.depth > limits.MAX_READ_DEPTH:
            raise self.violation(node, "this is nested too deeply; use more variables and functions")

    def type_of(self, node: Node) -> Type:
        """The type of an expression's value."""
        return self.types.decayed(libclang.type_of(node.cursor))

    def site(
        self, node: Node, kind: SiteKind, name: str = "", write: bool = False, call: str = ""
    ) -> int | None:
        """Number a guard. A constant initialiser has none: clang has evaluated it."""
        if self.function is None:
            return None
        number = len(self.unit.sites)
        line, column = self.locate(node)
        file, line = self.text.source.presumed(line)
        self.unit.sites[number] = Site(kind, line, column, self.function.name, name, write, file, call)
        return number

    def add_variable(self, node: Node, variable: Variable) -> Variable:
        """Give the current function a private or local variable."""
        if self.function is None:
            raise self.violation(node, "this initialiser is not a constant in WebCL C")
        check_storable(variable.type)
        variable.in_switch = self.switches > 0
        self.function.variables.append(variable)
        return variable
