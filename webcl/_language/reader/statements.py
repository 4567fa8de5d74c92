"""Reads statements and variables. Blocks dissolve, since every variable lives as long as its function."""

from webcl._language import ctype
from webcl._language.ctype import SAMPLER, VOID, Scalar
from webcl._language.reader import libclang
from webcl._language.reader.expressions import ExpressionReader
from webcl._language.reader.initializers import InitializerReader
from webcl._language.reader.libclang import Kind, Node
from webcl._language.reader.scope import Scope
from webcl._language.reader.types import check_storable
from webcl._language.tree import Constant, If, Jump, Label, Loop, Return, Statement, Switch, Variable


class StatementReader:
    """Each method appends what it reads to a list of statements."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._expressions = ExpressionReader(scope)

    def body(self, node: Node, labelled: bool = False) -> list[Statement]:
        """The statements of a block, which may hold labels if it is the body of a switch."""
        statements: list[Statement] = []
        self._scope.enter(node)
        pending = [node]
        while pending:
            node = pending.pop()
            if node.kind in (Kind.BLOCK, Kind.DECLARATIONS, Kind.ATTRIBUTED):
                pending += reversed(node.children)
            elif node.kind in (Kind.CASE, Kind.DEFAULT):
                statements.append(self._label(node, labelled))
                pending.append(node.children[-1])
            else:
                statements += self._statement(node)
        self._scope.depth -= 1
        return statements

    def _label(self, node: Node, allowed: bool) -> Label:
        if not allowed:
            raise self._scope.violation(node, "a label cannot stand inside a loop or an 'if' in WebCL C")
        value = libclang.evaluate(node.children[0].cursor) if node.kind == Kind.CASE else None
        return Label(None if value is None else int(value))

    def _statement(self, node: Node) -> list[Statement]:
        self._scope.current = node
        if node.is_expression:
            return [self._expressions.value(node)]
        match node.kind:
            case Kind.VARIABLE:
                return self.variable(node)
            case Kind.IF:
                return [self._if(node)]
            case Kind.FOR:
                return self._for(node)
            case Kind.WHILE | Kind.DO:
                test, body = node.children if node.kind == Kind.WHILE else node.children[::-1]
                statements = self.body(body) if node.kind == Kind.DO else None
                loop = Loop(self._expressions.condition(test), [], None, node.kind == Kind.WHILE)
                loop.body = self.body(body) if statements is None else statements
                loop.pragma, loop.site = self._pragma(node), self._scope.site(node, "loop")
                return [loop]
            case Kind.SWITCH:
                return [self._switch(node)]
            case Kind.BREAK | Kind.CONTINUE:
                return [Jump("break" if node.kind == Kind.BREAK else "continue")]
            case Kind.RETURN:
                return self._return(node)
            case Kind.FUNCTION:
                self._scope.declared_functions.add(libclang.spelling(node.cursor))
                return []
            case Kind.EMPTY | Kind.TYPEDEF | Kind.STRUCT | Kind.UNION | Kind.ENUM | Kind.STATIC_ASSERT:
                return []
        raise self._scope.violation(node, "this kind of statement is not part of WebCL C")

    def _if(self, node: Node) -> If:
        chain = If([], [])
        while node.kind == Kind.IF:
            test, then, *rest = node.children
            chain.branches.append((self._expressions.condition(test), self.body(then)))
            if not rest:
                return chain
            node = rest[0]
        chain.otherwise = self.body(node)
        return chain

    def _for(self, node: Node) -> list[Statement]:
        start, test, step = self._clauses(node)
        before = self.body(start) if start else []
        condition = self._expressions.condition(test) if test else None
        advance = self._expressions.value(step) if step else None
        body = self.body(node.children[-1])
        return [
            *before,
            Loop(condition, body, advance, True, self._pragma(node), self._scope.site(node, "loop")),
        ]

    def _clauses(self, node: Node) -> list[Node | None]:
        """The three clauses of a `for`. libclang leaves out the empty ones without saying which."""
        present = node.children[:-1]
        if len(present) == 3:
            return [*present]
        tokens, clause, depth = self._scope.text.tokens, 0, 0
        filled = [False] * 3
        for position in range(self._scope.token_at(self._scope.parsed.offset(node.cursor)) + 2, len(tokens)):
            text = tokens[position].text
            depth += (text in ("(", "{")) - (text in (")", "}"))
            if depth < 0:
                break
            if text == ";" and depth == 0:
                clause += 1
            else:
                filled[clause] = True
        return [present.pop(0) if has_text and present else None for has_text in filled]

    def _pragma(self, loop: Node) -> str:
        position = self._scope.token_at(self._scope.parsed.offset(loop.cursor))
        before = self._scope.text.tokens[position - 1].text
        return before if before.startswith("#pragma unroll") else ""

    def _switch(self, node: Node) -> Switch:
        value = self._expressions.value(node.children[0])
        self._scope.switches += 1
        body = self.body(node.children[1], labelled=True)
        self._scope.switches -= 1
        assert isinstance(value.type, Scalar)
        for label in body:
            if isinstance(label, Label) and label.value is not None:
                label.value = value.type.wrap(label.value)
        return Switch(value, body)

    def _return(self, node: Node) -> list[Statement]:
        assert self._scope.function is not None
        if not node.children:
            return [Return(None)]
        value, result = self._expressions.value(node.children[0]), self._scope.function.result
        if result == VOID:
            return [value, Return(None)]
        return [Return(self._expressions.make.convert(node, value, result))]

    def variable(self, node: Node) -> list[Statement]:
        """Declare a variable in a function or at file scope."""
        scope = self._scope
        type, space, volatile = scope.types.read(libclang.type_of(node.cursor))
        start = libclang.initializer(node.cursor).stmt
        source = next(
            (child for child in node.children if child.is_expression and child.identity == start), None
        )
        if type == SAMPLER:
            if source is None:
                raise scope.violation(node, "a sampler must be initialised where it is declared")
            scope.samplers[node.identity] = self._expressions.value(source)
            return []
        variable = Variable(libclang.spelling(node.cursor), type, space, volatile)
        if space != "private" and ctype.is_sealed(type):
            message = f"{space} memory cannot hold pointers in WebCL C; {_instead_of_pointers(variable)}"
            raise scope.violation(node, message)
        scope.variables[node.identity] = variable
        if space == "constant":
            self._constant(variable, source)
            return []
        scope.add_variable(node, variable)
        return [InitializerReader(self._expressions, variable).read(source)] if space == "private" else []

    def _constant(self, variable: Variable, source: Node | None) -> None:
        scope = self._scope
        check_storable(variable.type)
        function, scope.function = scope.function, None
        definition = InitializerReader(self._expressions, variable).read(source)
        scope.function = function
        scope.unit.constants.append(definition)
        if isinstance(variable.type, Scalar):
            for _, value in definition.parts:
                if isinstance(value, Constant):
                    scope.known_values[variable] = value


def _instead_of_pointers(variable: Variable) -> str:
    type = variable.type
    if variable.space == "constant" and isinstance(type, ctype.Pointer):
        return f"declare the data itself, as the array {variable.name}[]"
    if (
        variable.space == "constant"
        and isinstance(type, ctype.Array)
        and isinstance(type.element, ctype.Pointer)
    ):
        return f"declare the data itself, as the rows of the array {variable.name}[{type.length}][N]"
    return "store an index"
