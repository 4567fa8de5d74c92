"""The tree of a JavaScript program, and its variables.

A node's `kind` says what its `text` and `kids` are. An `empty` node stands for a part that was left out.

    Expression    text          kids
    number        as written                            `value` is the number
    string        its value
    concat        "`" or "+"    the parts               a template, or a sum from its first string on
    regex         the pattern                           `value` is the flags
    constant      true, false or null
    name          the name                              `variable` is what it refers to
    this
    array                       the elements            a table of numbers has its rows as `value`
    object                      pairs
    pair          get or set    key, value
    function      its name      parameters, body        `value` is a Function
    member        the name      object
    index                       object, key
    call, new                   callee, arguments...
    spread                      array
    unary         operator      operand
    update        ++ or --      target                  `value` is whether it is a prefix
    binary        operator      left, right
    logical       operator      left, right
    assign        "" or "+"...  target, value
    conditional                 test, yes, no
    sequence                    the expressions
    path                                                `value` is a Path
    library       WebCL or clu
    untranslated  the reason

    Statement     text          kids
    block         "script"?     the statements
    expression                  the expression
    declare       var, let...   name, value
    define                      name, function
    if                          test, block, block
    for                         block of initialisers, test, update, block; also a `while`
    do                          block, test
    each          in or of      target, object, block   `value` is var, let, const or None
    switch                      value, cases...
    case                        test, block
    try                         block, name, block, block
    labeled       the label     statement
    return, throw               value
    break, continue  the label
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Place(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class PortError(Exception):
    """The program cannot be read, or is past a limit."""


@dataclass(eq=False, repr=False, slots=True)
class Node:
    kind: str
    place: Place
    text: str = ""
    kids: "list[Node]" = field(default_factory=list)
    value: Any = None
    variable: "Variable | None" = None
    #: The lines of comment above it, with "" for a blank line, and the comment after it.
    comments: list[str] = field(default_factory=list)
    trailing: str = ""

    def __bool__(self) -> bool:
        return self.kind != "empty"

    def make(self, kind: str, text: str = "", *kids: "Node", value: object = None) -> "Node":
        """Another node at this one's place."""
        return Node(kind, self.place, text, list(kids), value)

    def refuse(self, reason: str) -> None:
        self.kind, self.text, self.kids, self.variable = "untranslated", reason, [], None

    def walk(self, *, functions: bool = False) -> "Iterator[Node]":
        """This node and all below it, in order. The insides of functions are left out unless asked for."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            if functions or node.kind != "function":
                waiting += reversed(node.kids)

    def is_global(self, *names: str) -> bool:
        """Whether this is one of `names`, and means what the host has given it to mean."""
        return self.text in names and self.variable is not None and self.variable.is_hosts


@dataclass(eq=False, repr=False)
class Function:
    """A function, or the top level of the program."""

    node: Node
    arrow: bool = False
    strict: bool = False
    #: Whether this is the top level of a file that `require` loads.
    module: bool = False
    #: Whether it was made from a string, and so sees only global variables.
    is_global: bool = False
    parent: "Function | None" = None
    uses_this: bool = False
    rest: "Variable | None" = None
    arguments: "Variable | None" = None
    #: What a function expression calls itself.
    own_name: "Variable | None" = None
    variables: "list[Variable]" = field(default_factory=list)
    #: The outer variables that it or a function inside it uses, and those that it assigns itself.
    free: "dict[Variable, None]" = field(default_factory=dict)
    assigns: "dict[Variable, None]" = field(default_factory=dict)

    @property
    def parameters(self) -> "list[Variable]":
        return [variable_of(name) for name in self.node.kids[0].kids if name.kind == "name"]

    @property
    def body(self) -> Node:
        return self.node.kids[1]


@dataclass(eq=False, repr=False)
class Variable:
    name: str
    #: var, let, const, parameter, function, module, or global for one that is never declared.
    kind: str
    owner: Function
    #: The block or statement that it is confined to, if that is less than its function.
    block: Node | None = None
    python: str = ""
    references: list[tuple[Node, Function]] = field(default_factory=list)
    writes: list[Node] = field(default_factory=list)
    definitions: list[Node] = field(default_factory=list)
    #: Whether each turn of a loop makes it anew.
    in_loop: bool = False
    #: Whether it may be read before anything is assigned to it.
    unset: bool = False

    @property
    def is_hosts(self) -> bool:
        return self.kind == "global" and not self.writes

    @property
    def captured(self) -> bool:
        return any(function is not self.owner for _, function in self.references)


def variable_of(name: Node) -> Variable:
    assert name.variable is not None
    return name.variable


def completes(statement: Node) -> bool:
    """Whether control may run off the end of a statement."""
    kids = statement.kids
    match statement.kind:
        case "return" | "throw" | "break" | "continue":
            return False
        case "block":
            return all(map(completes, kids))
        case "if":
            return completes(kids[1]) or completes(kids[2])
        case "try":
            return (completes(kids[0]) or (bool(kids[2]) and completes(kids[2]))) and completes(kids[3])
        case "for" | "switch" if not any(node.kind == "break" for node in statement.walk()):
            if statement.kind == "for":
                return bool(kids[1]) and kids[1].text != "true"
            return all(case.kids[0] for case in kids[1:]) or completes(kids[-1].kids[1])
    return True


def is_boxed(variable: Variable) -> bool:
    """Whether each turn of a loop must have an object for it, because a function keeps that turn's variable."""
    if not variable.in_loop or not variable.captured or variable.kind == "function" or variable.block is None:
        return False
    if variable.block.kind != "block":
        return False
    declaration = variable.writes[0]
    inside = {id(node) for node in declaration.walk(functions=True)}
    early = any(
        id(node) in inside or node.place < declaration.place
        for node, function in variable.references
        if function is not variable.owner
    )
    return early or len(variable.writes) > 1
