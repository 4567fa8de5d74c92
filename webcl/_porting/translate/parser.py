"""JavaScript's text as a tree of `Node`, by way of tree-sitter."""

from collections.abc import Callable, Iterable
from functools import cache

import tree_sitter
import tree_sitter_javascript
from tree_sitter import Node as Syntax

from webcl._porting.translate import literals
from webcl._porting.translate.comments import Comments
from webcl._porting.translate.tree import Function, Node, Place, PortError

#: How deep statements and expressions may be inside each other.
MOST_DEPTH = 500

_TABLE_BYTES, _TABLE_NUMBERS = 70, 9
_COMMENTS = ("comment", "html_comment")
_FUNCTIONS = ("function_expression", "arrow_function", "generator_function")
_REFUSED = {
    "class": "a class",
    "class_declaration": "a class",
    "with_statement": "`with`",
    "object_pattern": "destructuring",
    "array_pattern": "destructuring",
    "import_statement": "`import`",
    "import": "`import`",
    "export_statement": "`export`",
}


@cache
def _grammar() -> tree_sitter.Language:
    return tree_sitter.Language(tree_sitter_javascript.language())


def parse(text: str, start: Place) -> Node:
    """The block of a script's statements. `start` is where its text begins. Raises PortError for a syntax error."""
    source = text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace")
    root = tree_sitter.Parser(_grammar()).parse(source).root_node
    return _Reader(source, start, root).script(root)


def function_of(body: Node, name: str, *parameters: str) -> Node:
    """A function expression round some statements."""
    names = body.make("block", "", *(body.make("name", each) for each in parameters))
    node = body.make("function", name, names, body.make("block", "", *body.kids))
    node.value = Function(node, strict=bool(body.value))
    return node


def _text(syntax: Syntax | None) -> str:
    return "" if syntax is None else (syntax.text or b"").decode()


def _parts(syntax: Syntax) -> list[Syntax]:
    return [child for child in syntax.named_children if child.type not in _COMMENTS]


def _field(syntax: Syntax, name: str) -> Syntax:
    child = syntax.child_by_field_name(name)
    assert child is not None, (syntax.type, name)
    return child


class _Reader:
    def __init__(self, source: bytes, start: Place, root: Syntax) -> None:
        self._source, self._start = source, start
        self._depth = 0
        found, waiting = [], [root]
        while waiting:
            syntax = waiting.pop()
            if syntax.is_missing:
                raise self._error(syntax, f"syntax error: expected {syntax.type!r}")
            if syntax.is_error and not any(child.has_error for child in syntax.children):
                raise self._error(syntax, f"syntax error at {_text(syntax).partition(chr(10))[0][:40]!r}")
            if syntax.type in _COMMENTS:
                found.append(syntax)
            waiting += reversed(syntax.children)
        if root.has_error:
            raise self._error(root, "syntax error")
        self._comments = Comments(source, found)

    def _place(self, syntax: Syntax) -> Place:
        row, column = syntax.start_point
        if (
            column < 1000
        ):  # It is in bytes. Counting the characters of a minified file's one line would take long.
            column = len(
                self._source[syntax.start_byte - column : syntax.start_byte].decode(errors="replace")
            )
        return Place(self._start.file, self._start.line + row, column + (1 if row else self._start.column))

    def _error(self, syntax: Syntax, message: str) -> PortError:
        return PortError(f"{self._place(syntax)}: {message}")

    def _node(self, syntax: Syntax, kind: str, text: str = "", *kids: Node, value: object = None) -> Node:
        return Node(kind, self._place(syntax), text, list(kids), value)

    def _refused(self, syntax: Syntax, reason: str = "") -> Node:
        return self._node(
            syntax, "untranslated", reason or _REFUSED.get(syntax.type, syntax.type.replace("_", " "))
        )

    def _descend(self, syntax: Syntax) -> None:
        self._depth += 1
        if self._depth > MOST_DEPTH:
            raise self._error(
                syntax, f"nesting is limited to {MOST_DEPTH} levels; split this with a variable or function"
            )

    # Statements

    def script(self, root: Syntax) -> Node:
        block = self._block(root, _parts(root), end=len(self._source))
        block.text = "script"
        return block

    def _block(self, syntax: Syntax, statements: Iterable[Syntax], end: int = 0) -> Node:
        """Its `value` is whether it starts with "use strict"."""
        block = self._node(syntax, "block")
        for statement in statements:
            block.kids += self._statements(statement)
        if comments := self._comments.before(end):
            block.kids.append(Node("empty", block.place, comments=comments))
        first = block.kids[0] if block.kids else block
        block.value = first.kind == "expression" and (first.kids[0].kind, first.kids[0].text) == (
            "string",
            "use strict",
        )
        return block

    def _body(self, syntax: Syntax, name: str = "body") -> Node:
        body = syntax.child_by_field_name(name)
        if body is None:
            return self._node(syntax, "empty")
        if body.type in ("else_clause", "finally_clause"):
            body = _parts(body)[0]
        if body.type == "statement_block":
            return self._block(body, _parts(body), body.end_byte)
        return self._block(body, [body])

    def _statements(self, syntax: Syntax) -> list[Node]:
        """One for each declarator, or else one in all."""
        self._descend(syntax)
        comments = self._comments.before(syntax.start_byte, spaced=True)
        if syntax.type in ("variable_declaration", "lexical_declaration"):
            keyword = syntax.children[0].type
            nodes = [
                self._commented(part, lambda part: self._declarator(part, keyword)) for part in _parts(syntax)
            ]
        else:
            nodes = [self._commented(syntax, self._statement)]
        nodes[0].comments[:0] = comments
        self._depth -= 1
        return nodes

    def _commented(self, syntax: Syntax, read: Callable[[Syntax], Node]) -> Node:
        comments = self._comments.before(syntax.start_byte)
        node = read(syntax)
        last = syntax
        while last.children:  # Without a semicolon, a comment that follows a statement counts as part of it.
            last = next(
                (child for child in reversed(last.children) if child.type not in _COMMENTS), last.children[0]
            )
        node.comments = comments + node.comments + self._comments.before(last.end_byte)
        if node.kind not in ("if", "for", "each", "block", "labeled"):
            node.trailing = self._comments.after(last.end_byte)
        return node

    def _declarator(self, syntax: Syntax, keyword: str) -> Node:
        name = _field(syntax, "name")
        if name.type not in ("identifier", "undefined"):
            return self._node(syntax, "expression", "", self._refused(name))
        return self._node(syntax, "declare", keyword, self._expression(name), self._optional(syntax, "value"))

    def _optional(self, syntax: Syntax, name: str) -> Node:
        child = syntax.child_by_field_name(name)
        if child is not None and child.type == "expression_statement":
            child = _parts(child)[0]
        absent = child is None or child.type in ("empty_statement", ";")
        return self._node(syntax, "empty") if absent or child is None else self._expression(child)

    def _statement(self, syntax: Syntax) -> Node:
        def node(kind: str, *kids: Node, text: str = "") -> Node:
            return self._node(syntax, kind, text, *kids)

        match kind := syntax.type.removesuffix("_statement"):
            case "expression":
                return node(kind, self._expression(_parts(syntax)[0]))
            case "statement_block":
                return self._block(syntax, _parts(syntax), syntax.end_byte)
            case "function_declaration" | "generator_function_declaration":
                return node("define", self._expression(_field(syntax, "name")), self._function(syntax))
            case "if":
                test = self._optional(syntax, "condition")
                return node(kind, test, self._body(syntax, "consequence"), self._body(syntax, "alternative"))
            case "for" | "while":
                start = syntax.child_by_field_name("initializer")
                first = node("block", *([] if start is None else self._initialisers(start)))
                test, update = self._optional(syntax, "condition"), self._optional(syntax, "increment")
                return node("for", first, test, update, self._body(syntax))
            case "do":
                return node(kind, self._body(syntax), self._optional(syntax, "condition"))
            case "for_in":
                loop = node(
                    "each",
                    self._optional(syntax, "left"),
                    self._optional(syntax, "right"),
                    self._body(syntax),
                )
                loop.text, loop.value = (
                    _text(_field(syntax, "operator")),
                    _text(syntax.child_by_field_name("kind")),
                )
                return node("expression", loop.kids[0]) if loop.kids[0].kind == "untranslated" else loop
            case "switch":
                value = self._optional(syntax, "value")
                return node(kind, value, *map(self._case, _parts(_field(syntax, "body"))))
            case "try":
                return node(kind, self._body(syntax), *self._handler(syntax), self._body(syntax, "finalizer"))
            case "labeled":
                inner = self._statements(_field(syntax, "body"))
                label = _text(_field(syntax, "label"))
                return node(kind, inner[0] if len(inner) == 1 else node("block", *inner), text=label)
            case "return" | "throw":
                return (
                    node(kind, *map(self._expression, _parts(syntax)))
                    if _parts(syntax)
                    else node(kind, node("empty"))
                )
            case "break" | "continue":
                return node(kind, text=_text(syntax.child_by_field_name("label")))
            case "empty" | "debugger" | "hash_bang_line":
                return node("empty")
        return node("expression", self._refused(syntax))

    def _initialisers(self, syntax: Syntax) -> list[Node]:
        if syntax.type.endswith(("_statement", "_declaration")):
            return list(filter(None, self._statements(syntax)))
        return [self._node(syntax, "expression", "", self._expression(syntax))]

    def _case(self, syntax: Syntax) -> Node:
        comments = self._comments.before(syntax.start_byte)
        test = self._optional(syntax, "value")
        statements = [each for each in syntax.children_by_field_name("body") if each.type not in _COMMENTS]
        case = self._node(syntax, "case", "", test, self._block(syntax, statements))
        case.comments = comments
        return case

    def _handler(self, syntax: Syntax) -> tuple[Node, Node]:
        clause = syntax.child_by_field_name("handler")
        if clause is None:
            return self._node(syntax, "empty"), self._node(syntax, "empty")
        name, body = self._optional(clause, "parameter"), self._body(clause)
        if name.kind == "untranslated":
            return name.make("empty"), name.make("block", "", name.make("expression", "", name))
        return name, body

    def _function(self, syntax: Syntax) -> Node:
        comments = self._comments.before(syntax.start_byte)
        single = syntax.child_by_field_name("parameter")
        names, prologue = self._parameters([single] if single else _parts(_field(syntax, "parameters")))
        inside = _field(syntax, "body")
        comments += self._comments.before(inside.start_byte)
        if any(child.type in ("async", "*") for child in syntax.children):
            body = self._node(inside, "block")
            prologue = [
                body.make("expression", "", self._refused(syntax, "an async function or a generator"))
            ]
            self._comments.before(inside.end_byte)
        elif inside.type == "statement_block":
            body = self._body(syntax)
        else:
            body = self._node(inside, "block", "", self._node(inside, "return", "", self._expression(inside)))
        body.kids[:0] = prologue
        name = "" if syntax.type == "method_definition" else _text(syntax.child_by_field_name("name"))
        node = self._node(syntax, "function", name, body.make("block", "", *names), body)
        node.value = Function(node, arrow=syntax.type == "arrow_function", strict=bool(body.value))
        node.comments = comments
        return node

    def _parameters(self, parameters: list[Syntax]) -> tuple[list[Node], list[Node]]:
        """Their names, and the statements that give them their defaults."""
        names: list[Node] = []
        prologue: list[Node] = []
        for syntax in parameters:
            inner = (
                syntax if syntax.type in ("identifier", "undefined") else next(iter(_parts(syntax)), syntax)
            )
            if syntax.type in _REFUSED or inner.type in _REFUSED:
                return names, [self._node(syntax, "expression", "", self._refused(syntax, "destructuring"))]
            name = self._expression(inner)
            names.append(name.make("spread", "", name) if syntax.type == "rest_pattern" else name)
            if syntax.type == "assignment_pattern":
                test = name.make(
                    "binary", "===", name.make("name", name.text), name.make("name", "undefined")
                )
                default = name.make(
                    "assign", "", name.make("name", name.text), self._optional(syntax, "right")
                )
                then = name.make("block", "", name.make("expression", "", default))
                prologue.append(name.make("if", "", test, then, name.make("empty")))
        return names, prologue

    # Expressions

    def _expression(self, syntax: Syntax) -> Node:
        self._descend(syntax)
        optional = any(child.type == "optional_chain" for child in syntax.children)
        node = self._refused(syntax, "`?.`") if optional else self._primary(syntax) or self._operation(syntax)
        self._depth -= 1
        return node

    def _string(self, syntax: Syntax, raw: str) -> Node:
        try:
            return self._node(syntax, "string", literals.read_string(raw))
        except (ValueError, OverflowError):
            raise self._error(syntax, "syntax error: invalid escape in a string") from None

    def _primary(self, syntax: Syntax) -> Node | None:
        match kind := syntax.type:
            case "identifier" | "undefined" | "shorthand_property_identifier":
                return self._node(syntax, "name", literals.read_string(_text(syntax)))
            case "true" | "false" | "null":
                return self._node(syntax, "constant", kind)
            case "this":
                return self._node(syntax, kind)
            case "number" if _text(syntax).endswith("n"):
                return self._refused(syntax, "a BigInt")
            case "number":
                return self._node(syntax, kind, _text(syntax), value=literals.read_number(_text(syntax)))
            case "string":
                return self._string(syntax, _text(syntax)[1:-1])
            case "template_string":
                return self._template(syntax)
            case "regex":
                flags = _text(syntax.child_by_field_name("flags"))
                return self._node(syntax, kind, _text(_field(syntax, "pattern")), value=flags)
            case "array":
                return self._table(syntax) or self._array(syntax)
            case "object":
                return self._node(
                    syntax, kind, "", *(self._commented(part, self._pair) for part in _parts(syntax))
                )
            case "parenthesized_expression":
                return self._expression(_parts(syntax)[0])
        return self._function(syntax) if kind in _FUNCTIONS else None

    def _template(self, syntax: Syntax) -> Node:
        parts, start = [], syntax.start_byte + 1
        for child in syntax.children:
            if child.type == "template_substitution":
                parts.append(self._string(syntax, self._source[start : child.start_byte].decode()))
                parts.append(self._expression(_parts(child)[0]))
                start = child.end_byte
        parts.append(self._string(syntax, self._source[start : syntax.end_byte - 1].decode()))
        return self._node(syntax, "concat", "`", *parts)

    def _table(self, syntax: Syntax) -> Node | None:
        """A long array of nothing but numbers. Its kids are the few that inference needs to see."""
        if syntax.end_byte - syntax.start_byte < _TABLE_BYTES or syntax.named_child_count < _TABLE_NUMBERS:
            return None
        rows: dict[int, list[Syntax]] = {}
        spellings: dict[Syntax, str] = {}
        extremes: dict[object, float] = {}
        for index, child in enumerate(each for each in syntax.children[1:-1] if each.type not in _COMMENTS):
            if index % 2 and child.type == ",":
                continue
            is_negative = child.type == "unary_expression" and child.children[0].type == "-"
            digits = child.children[-1] if is_negative else child
            if index % 2 or digits.type != "number" or (text := _text(digits)).endswith("n"):
                return None
            size = literals.read_number(text)
            number = (-size or -0.0) if is_negative else size
            spelt = "-" * is_negative + (
                literals.write_number(text, size) if size or not is_negative else "0.0"
            )
            rows.setdefault(child.start_point[0], []).append(child)
            spellings[child] = f"{spelt},"
            kind = (type(number), is_negative, not size)
            extremes[kind] = max(extremes.get(kind, number), number, key=abs)
        samples = (self._node(syntax, "number", value=number) for number in extremes.values())
        lines = []
        for row in rows.values():
            lines += [*self._comments.before(row[-1].start_byte), " ".join(map(spellings.__getitem__, row))]
            lines[-1] = f"{lines[-1]}  {self._comments.after(row[-1].end_byte)}".rstrip()
        return self._node(syntax, "array", "", *samples, value=lines)

    def _array(self, syntax: Syntax) -> Node:
        marks = "".join(
            "," if child.type == "," else "x"
            for child in syntax.children[1:-1]
            if child.type not in _COMMENTS
        )
        if marks.startswith(",") or ",," in marks:
            return self._refused(syntax, "an array with gaps")
        return self._node(
            syntax, "array", "", *(self._commented(part, self._expression) for part in _parts(syntax))
        )

    def _pair(self, syntax: Syntax) -> Node:
        if syntax.type == "shorthand_property_identifier":
            return self._node(
                syntax, "pair", "", self._string(syntax, _text(syntax)), self._expression(syntax)
            )
        if syntax.type not in ("pair", "method_definition"):
            return self._node(syntax, "pair", "", self._string(syntax, "..."), self._refused(syntax))
        name = _field(syntax, "key" if syntax.type == "pair" else "name")
        if name.type == "property_identifier":
            key = self._string(name, _text(name))
        else:
            key = self._expression(_parts(name)[0] if name.type == "computed_property_name" else name)
        if syntax.type == "pair":
            return self._node(syntax, "pair", "", key, self._optional(syntax, "value"))
        accessor = next((child.type for child in syntax.children if child.type in ("get", "set")), "")
        return self._node(syntax, "pair", accessor, key, self._function(syntax))

    def _operation(self, syntax: Syntax) -> Node:
        operator = _text(syntax.child_by_field_name("operator"))

        def node(kind: str, *fields: str, text: str = operator) -> Node:
            kids = [self._optional(syntax, name) for name in fields]
            if kind in ("assign", "update") and kids[0].kind not in ("name", "member", "index"):
                return (
                    kids[0]
                    if kids[0].kind == "untranslated"
                    else self._refused(syntax, "an invalid assignment")
                )
            return self._node(syntax, kind, text, *kids)

        match kind := syntax.type.removesuffix("_expression"):
            case "member":
                return node(kind, "object", text=_text(_field(syntax, "property")))
            case "subscript":
                return node("index", "object", "index")
            case "call" | "new":
                arguments = syntax.child_by_field_name("arguments")
                if arguments is not None and arguments.type != "arguments":
                    return self._refused(syntax, "a tagged template")
                call = node(kind, "function" if kind == "call" else "constructor")
                call.kids += [
                    self._commented(part, self._expression)
                    for part in (_parts(arguments) if arguments else ())
                ]
                return call
            case "unary":
                return node(kind, "argument")
            case "update":
                update = node(kind, "argument")
                update.value = syntax.children[0].type == operator
                return update
            case "binary" if operator == "+":
                return self._sum(syntax)
            case "binary":
                return node("logical" if operator in ("&&", "||", "??") else kind, "left", "right")
            case "assignment" | "augmented_assignment" if operator not in ("&&=", "||=", "??="):
                return node("assign", "left", "right", text=operator.removesuffix("="))
            case "ternary":
                return node("conditional", "condition", "consequence", "alternative")
            case "sequence" | "spread_element":
                return self._node(
                    syntax, kind.removesuffix("_element"), "", *map(self._expression, _parts(syntax))
                )
        return self._refused(syntax)

    def _sum(self, syntax: Syntax) -> Node:
        """Without recursion, since a kernel's source may be a sum of thousands of lines."""
        terms, depth = [], self._depth
        while syntax.type == "binary_expression" and _text(_field(syntax, "operator")) == "+":
            terms.append(_field(syntax, "right"))
            syntax = _field(syntax, "left")
        total = self._expression(syntax)
        for term in reversed(terms):
            right = self._expression(term)
            if (total.kind, total.text) == ("concat", "+"):
                total.kids.append(right)
            else:
                self._descend(term)
                total = total.make(
                    "concat" if "string" in (total.kind, right.kind) else "binary", "+", total, right
                )
        self._depth = depth
        return total
