"""Writes expressions. Each stays one Python expression, so its parts are evaluated in the original's order."""

import builtins
from collections.abc import Callable
from enum import Enum

from webcl import js
from webcl._porting.translate import literals, values
from webcl._porting.translate.code import Code, Level, call, choice, infix, negation
from webcl._porting.translate.context import Context
from webcl._porting.translate.hosts import takes
from webcl._porting.translate.inference import literal
from webcl._porting.translate.members import Members, is_attribute
from webcl._porting.translate.operators import Operators, Term
from webcl._porting.translate.texts import Part, concatenation
from webcl._porting.translate.tree import Node, Variable, variable_of
from webcl._porting.translate.values import ABSENT, NUMBER, Value
from webcl.js import _strings, _window

#: What is done with a value: it is kept, tested for being there, looked into, or only read by WebCL.
Use = Enum("Use", "KEPT TESTED OPENED PASSED")

_CONSTANTS = {"true": "True", "false": "False", "null": "None"}
#: What a program for both hosts mentions in the branch for the other one.
_OF_OTHER_HOST = _window.PAGE | _window.NODE | {"window", "global", "module", "exports", "navigator"}
_OF_WINDOW = (
    "location",
    "navigator",
    "top",
    "parent",
    "addEventListener",
    "removeEventListener",
    "close",
    "scrollTo",
)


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


class Expressions:
    def __init__(self, context: Context, function: Callable[[Node, str], Code]) -> None:
        """`function` writes a function expression, given a name that would suit it."""
        self._context, self._types, self._function = context, context.types, function
        self.operators = Operators(context)
        self._members = Members(context)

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
                context.imports.add(f"from webcl import {node.text}")
                return Code(node.text)
            case "regex":
                return self._regex(node)
            case "name":
                return self._name(node)
            case "function":
                return self._function(node, name)
            case "concat":
                return self._concatenation(self._parts(node), template=node.text == "`")
            case "array":
                return self._array(node, use)
            case "object":
                return self._object(node, use)
            case "spread":
                return Code(f"*{self.write(kids[0]).at(Level.BIT_OR)}")
            case "member" | "index":
                return self._access(node, self.write(kids[0], Use.OPENED), use)
            case "call" | "new":
                return self._call(node)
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
                return self._assignment(node)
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
        if context.is_page and name in _OF_WINDOW:
            return Code(f"{context.builtin('window')}.{name}")
        if name in ("$", "jQuery"):
            return context.refuse(node, "jQuery")
        if _window.is_lacking(name, page=context.is_page):
            return context.refuse(node, f"`{name}`")
        if context.program.skipped:
            return context.refuse(node, f"`{name}`, which may be a library's")
        if name not in _OF_OTHER_HOST:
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

    def _listed(self, nodes: list[Node], texts: list[str], *, upright: bool = False) -> str:
        """What goes between brackets, with the comments of its items."""
        notes = [([] if _holds_function(node) else node.comments, node.trailing) for node in nodes]
        if not upright and not any(above or after for above, after in notes):
            return ", ".join(texts)
        lines = (
            line
            for text, (above, after) in zip(texts, notes, strict=True)
            for line in (*above, f"{text},  {after}")
        )
        return "\n" + "\n".join(lines) + "\n"

    def _elements(self, node: Node, use: Use = Use.KEPT) -> str:
        upright = len({kid.place.line for kid in node.kids}) == len(node.kids) > 1
        return self._listed(node.kids, [self.write(kid, use).text for kid in node.kids], upright=upright)

    def _array(self, node: Node, use: Use) -> Code:
        if use is Use.PASSED or all(map(self._context.is_plain_list, self._types[node].sites)):
            return Code(f"[{self._elements(node)}]")
        array = self._context.builtin("Array")
        return Code(f"{array}.of({self._elements(node)})" if node.kids else f"{array}()")

    def _object(self, node: Node, use: Use) -> Code:
        keys = [pair.kids[0] for pair in node.kids]
        names = [key.text if key.kind == "string" else "" for key in keys]
        plain = use is Use.PASSED and all(names) and not any(pair.text for pair in node.kids)
        by_keyword = (
            not plain
            and all(map(is_attribute, names))
            and len({(pair.text, name) for pair, name in zip(node.kids, names, strict=True)}) == len(names)
        )
        pairs, texts = [], []
        accessors: dict[str, dict[str, Code]] = {}
        for pair, key, name in zip(node.kids, keys, names, strict=True):
            start = f"{name}=" if by_keyword else f"{self.write(key)}: "
            if _holds_function(pair):
                pair.kids[1].comments[:0], pair.comments = pair.comments, []
            value = self.write(
                pair.kids[1],
                use if plain else Use.KEPT,
                f"{pair.text}_{name}".lstrip("_") if pair.text else name,
            )
            if pair.text:
                parts = accessors.setdefault(start, {})
                parts[pair.text] = value
                value = call("property", *(f"f{kind}={code}" for kind, code in parts.items()))
                if len(parts) > 1:
                    texts = [start + value.text if text.startswith(start) else text for text in texts]
                    continue
            pairs.append(pair)
            texts.append(start + value.text)
        inside = self._listed(
            pairs, texts, upright=len({pair.place.line for pair in pairs}) == len(pairs) > 1
        )
        if plain:
            return Code(f"{{{inside}}}")
        return call(self._context.builtin("Object"), inside if by_keyword else f"{{{inside}}}")

    def _parts(self, node: Node) -> list[Part]:
        if node.kind == "string":
            lines = node.text.splitlines(keepends=True) if node.text.count("\n") > 2 else [node.text]
            return [Part(node.place.line + number, line) for number, line in enumerate(lines)]
        if node.kind == "concat" and node.text == "`":
            parts, line = [], node.place.line
            for kid in node.kids:
                for content in (
                    (kid.text.splitlines(keepends=True) or [""]) if kid.kind == "string" else [self.term(kid)]
                ):
                    parts.append(Part(line, content))
                    line += isinstance(content, str) and content.endswith("\n")
            return parts
        if node.kind == "concat" or self._is_text_sum(node):
            first, *rest = node.kids
            parts = self._parts(first) if first.text != "`" else [Part(first.place.line, self.term(first))]
            return parts + [part for kid in rest for part in self._single(kid)]
        return self._single(node)

    def _single(self, node: Node) -> list[Part]:
        return self._parts(node) if node.kind == "string" else [Part(node.place.line, self.term(node))]

    def _is_text_sum(self, node: Node) -> bool:
        return (
            node.kind in ("binary", "assign")
            and node.text == "+"
            and any(_is_text(self._types[kid]) for kid in node.kids)
        )

    def _concatenation(self, parts: list[Part], *, template: bool = False) -> Code:
        return concatenation(self._context, parts, template=template)

    # Members and calls

    def _key(self, node: Node) -> Code:
        return Code(literals.write_string(node.text)) if node.kind == "member" else self.write(node.kids[1])

    def _access(self, node: Node, holder: Code, use: Use, key: Code | None = None) -> Code:
        members, value = self._members, self._types[node.kids[0]]
        unbinds = use is Use.KEPT and members.may_be_method(self._types[node])
        if node.kind == "index":
            key = key or self._key(node)
            if members.indexes_plainly(node) and not unbinds:
                return Code(f"{holder.atom}[{key}]")
            return self._context.helper("get", holder, key)
        if lacking := members.lacking(value, node.text):
            return self._context.refuse(node, lacking)
        if node.text == "length" and value.may("str", "given") and members.has_length(value):
            return call("len", holder)
        name = members.spelling(value, node.text)
        if not unbinds and members.reads_plainly(value, name, tested=use is Use.TESTED):
            return Code(f"{holder.atom}.{name}")
        if (
            not unbinds
            and value.sites
            and value.words.only(ABSENT)
            and all(map(members.is_ours, value.sites))
        ):
            return Code(f"{holder.atom}[{self._key(node)}]")
        return self._context.helper("get", holder, self._key(node))

    def _method(self, callee: Node) -> Code:
        members, value = self._members, self._types[callee.kids[0]]
        holder = self.write(callee.kids[0], Use.OPENED)
        code = self._access(callee, holder, Use.OPENED)
        binds = all(
            members.is_ours(site) or site.kind == "window" or site.escaped and site.kind == "host"
            for site in value.sites
        )
        if not code.text.startswith("js.get(") or code.text.startswith(holder.atom):
            if binds or not members.may_be_method(self._types[callee]):
                return code
        box = self._context.helper("of", holder)
        if callee.kind == "member" and is_attribute(callee.text):
            return Code(f"{box}.{callee.text}")
        return Code(f"{box}[{self._key(callee)}]")

    def _special_call(self, node: Node) -> Code | None:
        """The calls that are refused, or that Python has a plainer way to write."""
        callee, *arguments = node.kids
        context = self._context
        if callee.is_global("Function") or (callee.is_global("Object") and arguments):
            return context.refuse(node, f"`{callee.text}(...)`")
        if node.kind == "new":
            return (
                context.refuse(node, f"`new {callee.text}`")
                if callee.is_global("String", "Number", "Boolean")
                else None
            )
        if callee.is_global("Date"):
            return call(context.builtin("String"), call(context.builtin("Date")))
        if callee.kind != "member" or callee.text in context.calls.defined:
            return None
        holder = callee.kids[0]
        if callee.text == "getContext" and arguments and arguments[0].text != "2d":
            if arguments[0].kind == "string":
                return context.refuse(node, "WebGL")
            context.mark(node, "WebGL")
        if callee.text == "toFixed" and self._types[holder].only(NUMBER):
            return context.helper("toFixed", *(self.write(each) for each in (holder, *arguments[:1])))
        if (
            callee.text == "join"
            and holder.kind == "array"
            and [each.kind for each in arguments] == ["string"]
        ):
            if all(_is_text(self._types[kid]) for kid in holder.kids):
                return Code(f"{self.write(arguments[0])}.join([{self._elements(holder)}])")
        return None

    def _call(self, node: Node) -> Code:
        if special := self._special_call(node):
            return special
        context, (callee, *arguments) = self._context, node.kids
        target = self._types[callee]
        is_method = node.kind == "call" and callee.kind in ("member", "index")
        function = self._method(callee) if is_method else self.write(callee, Use.OPENED, "block")
        typed = (
            not target.unknown
            and bool(target.sites)
            and all(site.kind == "typed" for site in self._types[node].sites)
            and node.kind == "new"
        )
        ours = any(site.kind == "function" for site in target.sites)
        passed = not ours and (node in context.calls.to_webcl or typed)
        texts = [self._argument(node, each, Use.PASSED if passed else Use.KEPT) for each in arguments]
        inside = self._listed(arguments, texts)
        if node.kind == "new" and (target.unknown or ours):
            return context.helper("new", function, *[inside] * bool(inside))
        if not all(takes(site, len(arguments)) for site in target.sites) and not function.text.startswith(
            "js.of("
        ):
            return call(f"{context.helper('of', function)}.call", "None", *[inside] * bool(inside))
        return Code(f"{function.atom}({inside})")

    def _argument(self, node: Node, argument: Node, use: Use) -> str:
        callee = node.kids[0].text
        code = self.write(
            argument,
            use,
            f"on_{node.kids[1].text}"
            if callee == "addEventListener" and node.kids[1].kind == "string"
            else "callback",
        )
        value = self._types[argument]
        is_callback = any(site.kind == "function" for site in value.sites)
        if node in self._context.calls.to_webcl and (
            is_callback or (callee == "setCallback" and node.kids[2:3] == [argument])
        ):
            return self._context.helper("queued", code).text
        return code.text

    # Operators

    def _unary(self, node: Node) -> Code:
        context, operand = self._context, node.kids[0]
        match node.text:
            case "!":
                return negation(self.test(operand))
            case "typeof":
                return self._typeof(operand)
            case "void":
                absent = Code(context.builtin("undefined"))
                return (
                    absent
                    if context.effects.is_pure(operand)
                    else Code(f"({self.write(operand)}, {absent})[-1]")
                )
            case "delete" if operand.kind in ("member", "index"):
                return context.helper("delete", self.write(operand.kids[0], Use.OPENED), self._key(operand))
            case "delete":
                is_declared = operand.variable is not None and operand.variable.kind != "global"
                return Code("False") if is_declared else context.refuse(node, "`delete` of a global variable")
        return self.operators.unary(
            node.text, self.term(operand), signed=node in context.inference.heap.signed
        )

    def _typeof(self, operand: Node) -> Code:
        context, variable = self._context, operand.variable
        if self._is_undeclared(operand):
            if (
                context.program.skipped
                or _window.is_lacking(operand.text, page=context.is_page)
                or operand.text in _OF_WINDOW
                and context.is_page
            ):
                return context.helper("typeof", self._name(operand))
            return Code('"undefined"')
        if variable and variable.kind == "global" and not context.hosts.provided(variable.name):
            return context.helper(
                "typeof", f'globals().get("{variable.python}", {context.builtin("undefined")})'
            )
        return context.helper("typeof", self.write(operand, Use.TESTED))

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
        if self._is_text_sum(node):
            return self._concatenation(self._parts(node))
        is_equality = node.text in ("==", "===", "!=", "!==")
        if is_equality and literal(right) == 0 and (remainder := self._whole_remainder(left)):
            return infix(remainder, node.text[:2], Code("0"))
        use = (
            Use.TESTED
            if is_equality and (self._types[left].only(ABSENT) or self._types[right].only(ABSENT))
            else Use.OPENED
        )
        a, b = self.term(left, use), self.term(right, use)
        if is_equality and left.text == "typeof" and a.code.text == '"undefined"' and right.kind == "string":
            return Code(str((right.text == "undefined") == node.text.startswith("=")))
        if (
            is_equality
            and left.text == "typeof"
            and left.kind == "unary"
            and b.code.text == '"undefined"'
            and a.code.text.startswith("js.typeof(")
        ):
            operand = Term(
                Code(a.code.text[len("js.typeof(") : -1], Level.LAMBDA), values.ANY, literal(left.kids[0])
            )
            operand = (
                operand._replace(code=operand.code._replace(level=Level.ATOM))
                if left.kids[0].kind in ("name", "member", "index")
                else operand
            )
            return self.operators.binary(
                node.text[:2] + "=", operand, Term(Code(self._context.builtin("undefined")), values.UNDEFINED)
            )
        return self.operators.binary(node.text, a, b, node)

    def _kept(self, code: Code, node: Node) -> tuple[Code, Code]:
        """Code that evaluates a node, and code that gives the same value again."""
        if node.kind in ("name", "this", "number", "string", "constant"):
            return code, code
        name = self._context.fresh("value")
        return Code(f"({name} := {code})"), Code(name)

    def _logical(self, node: Node) -> Code:
        left = self.term(node.kids[0], Use.TESTED)
        if node.text != "??" and self.operators.is_testable(left.value):
            return infix(left.code, "and" if node.text == "&&" else "or", self.write(node.kids[1]))
        first, again = self._kept(left.code, node.kids[0])
        right = self.write(node.kids[1])
        if node.text == "??":
            return choice(right, self._context.helper("equal", first, "None"), again)
        test = call(self._context.builtin("Boolean"), first)
        return choice(again, test, right) if node.text == "||" else choice(right, test, again)

    # Assignment

    def _changed(self, node: Node, before: Code) -> Code:
        """What a compound assignment or an update makes of its target's value."""
        value = self._types[node.kids[0]]
        if node.kind == "update":
            number = Term(self.operators.number(Term(before, value)), values.as_number(value))
            return self.operators.binary(node.text[0], number, Term(Code("1"), values.constant(1), 1), node)
        if not self._is_text_sum(node):
            return self.operators.binary(node.text, Term(before, value), self.term(node.kids[1]), node)
        if value.only("str") or (value.only("str", "undefined") and _is_text(self._types[node.kids[1]])):
            added = node.kids[1]
            text = (
                self.write(added)
                if _is_text(self._types[added])
                else self._concatenation(self._single(added))
            )
            return infix(before, "+", text)
        return self._concatenation([Part(node.place.line, Term(before, value)), *self._single(node.kids[1])])

    def _assignment(self, node: Node) -> Code:
        """As an expression."""
        target, context = node.kids[0], self._context
        if target.kind == "name":
            variable = variable_of(target)
            before = Code(self.variable(variable))

            def store(value: Code) -> Code:
                if is_boxed(variable):
                    return context.helper("put", variable.python, '"value"', value)
                return Code(f"({variable.python} := {value})")

        else:
            holder, key = self.write(target.kids[0], Use.OPENED), self._key(target)
            if node.text:
                simple = [context.effects.is_pure(kid) for kid in target.kids]
                holder, again = (holder, holder) if all(simple) else self._kept(holder, target.kids[0])
                key, same = (
                    (key, key) if all(simple) or target.kind == "member" else self._kept(key, target.kids[1])
                )
                before = self._access(target, again, Use.OPENED, same)

            def store(value: Code) -> Code:
                return context.helper("put", holder, key, value)

        if not node.text:
            return store(self.write(node.kids[1], name=target.text or "callback"))
        if node.kind == "assign" or node.value:
            return store(self._changed(node, before))
        if self._types[target].only(NUMBER - {"float", "nan"}):
            return infix(store(self._changed(node, before)), "-" if node.text == "++" else "+", Code("1"))
        old = context.fresh("old")
        number = self.operators.unary("+", Term(before, self._types[target]))
        return Code(f"({store(self._changed(node, Code(f'({old} := {number})')))}, {old})[-1]")

    def target(self, node: Node) -> str | None:
        """The left side of a Python assignment, if there is one that means the same."""
        if node.kind == "name":
            return self.variable(variable_of(node))
        holder = self._types[node.kids[0]]
        if node.kind == "member" and self._members.writes_plainly(holder, node.text):
            return f"{self.write(node.kids[0], Use.OPENED).atom}.{node.text}"
        if self._members.is_subscriptable(holder):
            return f"{self.write(node.kids[0], Use.OPENED).atom}[{self._key(node)}]"
        return None

    def assignment(self, node: Node) -> str:
        """As a statement."""
        targets, value = [node.kids[0]], node.kids[-1]
        while not node.text and (value.kind, value.text) == ("assign", ""):
            targets.append(value.kids[0])
            value = value.kids[1]
        with self._context.statement() as prelude:
            lefts = [self.target(target) for target in targets]
            line = None if None in lefts else self._statement(node, targets, lefts, value)
        if line is None:
            return self._assignment(node).text
        self._context.prelude += prelude
        return line

    def _statement(self, node: Node, targets: list[Node], lefts: list[str | None], value: Node) -> str | None:
        """None if it matters that Python evaluates the value before the target, and JavaScript after."""
        effects, parts = self._context.effects, [kid for target in targets for kid in target.kids]
        if node.text:
            after = self._changed(node, self.write(targets[0], Use.OPENED))
            if after.parts and after.parts[0].text == lefts[0]:
                return f"{lefts[0]} {after.parts[1]}= {after.parts[2]}"
        if all(map(effects.is_pure, parts)):
            written = effects.writes(node.kids[1]) if parts and node.kind == "assign" else set()
            if any(effects.disturbs(written, part) for part in parts):
                return None
        elif node.text or len(targets) > 1:
            return None
        elif value.kind != "function" and (
            not effects.is_pure(value) or effects.disturbs(effects.writes(targets[0]), value)
        ):
            return None
        if node.text:
            return f"{lefts[0]} = {after}"
        # An Object forgets by itself which object a method was read from.
        holders = [self._types[target.kids[0]] if target.kids else values.ANY for target in targets]
        use = (
            Use.OPENED
            if all(not each.unknown and all(map(self._members.is_ours, each.sites)) for each in holders)
            else Use.KEPT
        )
        return (
            "".join(f"{left} = " for left in lefts)
            + self.write(value, use, targets[0].text or "callback").text
        )


def _is_text(value: Value) -> bool:
    return value.may("str") and value.only("str")


def _holds_function(node: Node) -> bool:
    return node.kind == "function" or (node.kind == "pair" and node.kids[1].kind == "function")
