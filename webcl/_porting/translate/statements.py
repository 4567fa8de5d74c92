"""Writes statements, as lines."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from webcl import js
from webcl._porting.translate.code import Code, Level, Use, choice, indented, infix, negation
from webcl._porting.translate.context import Context
from webcl._porting.translate.expressions import Expressions
from webcl._porting.translate.functions import Functions
from webcl._porting.translate.jumps import Jumps, leaves
from webcl._porting.translate.loops import Loops, initialisers
from webcl._porting.translate.operators import Term
from webcl._porting.translate.tree import Node, completes, is_boxed, variable_of
from webcl._porting.translate.values import NUMBER

Lines = list[str]
Labels = tuple[str, ...]


class Statements:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._jumps = Jumps(context)
        self.functions = Functions(context, self._function_body, lambda node: self._expressions.write(node))
        self._expressions: Expressions = Expressions(context, self.functions.expression)
        self._loops = Loops(context, self._expressions)

    def _function_body(self, body: Node) -> Lines:
        with self._jumps.function():
            return self.block(body)

    def block(self, node: Node) -> Lines:
        variables = self._context.function.variables
        boxes = (
            [each for each in variables if each.block is node and is_boxed(each)]
            if any(kid.kind == "declare" for kid in node.kids)
            else []
        )
        lines = [f"{each.python} = {self._context.builtin('Object')}()" for each in boxes]
        for statement in node.kids:
            for definition in self._context.flow.hoisted.get(statement, ()):
                lines += self._write(definition)
            if statement not in self._context.flow.moved:
                lines += self._write(statement)
        return lines

    def _write(self, node: Node, labels: Labels = ()) -> Lines:
        with self._context.statement() as prelude:
            lines = self._statement(node, labels)
        if (
            node.trailing
            and lines
            and node.kind not in ("define", "try", "switch", "do")
            and not lines[-1].startswith((" ", "#"))
        ):
            lines[-1] += f"  {node.trailing}"
        elif node.trailing:
            lines.append(node.trailing)
        return [*node.comments, *prelude, *lines]

    def _statement(self, node: Node, labels: Labels) -> Lines:
        context, write, kids = self._context, self._expressions.write, node.kids
        match node.kind:
            case "block":
                return self.block(node)
            case "expression":
                return self._effect(kids[0])
            case "declare":
                return self._declaration(node)
            case "define":
                return self.functions.definition(kids[1], self._expressions.variable(variable_of(kids[0])))
            case "if":
                return self._if(node)
            case "for":
                return self._for(node, labels)
            case "each":
                return self._each(node, labels)
            case "do":
                return self._do(node, labels)
            case "switch":
                return self._switch(node, labels)
            case "try":
                return self._try(node)
            case "labeled":
                return self._labeled(node, (*labels, node.text))
            case "break" | "continue":
                return self._jumps.jump(node)
            case "return" if context.function.parent is None:
                return [context.refuse(node, "`return` outside a function").text]
            case "return":
                return [
                    f"return {write(kids[0])}"
                    if kids[0] or context.calls.of(context.function).result_is_used
                    else "return"
                ]
            case "throw":
                value = context.types[kids[0]]
                is_error = (
                    bool(value.sites)
                    and not value.words.atoms
                    and all(site.what is js.Error for site in value.sites)
                )
                return [f"raise {write(kids[0]) if is_error else context.helper('thrown', write(kids[0]))}"]
        return []

    def _effect(self, node: Node) -> Lines:
        """An expression whose value is dropped."""
        kids = node.kids
        match node.kind:
            case "empty" | "string" | "number" | "library":
                return []
            case "sequence":
                return [line for kid in kids for line in self._effect(kid)]
            case "logical" if node.text != "??":
                test = self._expressions.test(kids[0])
                return [
                    f"if {test if node.text == '&&' else negation(test)}:",
                    *indented(self._effect(kids[1])),
                ]
            case "conditional":
                test = self._expressions.test(kids[0])
                return [
                    f"if {test}:",
                    *indented(self._effect(kids[1])),
                    "else:",
                    *indented(self._effect(kids[2])),
                ]
            case "unary" if node.text in ("!", "void"):
                return self._effect(kids[0])
            case "assign" if self._is_import(node):
                self._context.library(kids[1].text, kids[0].text)
                return []
            case "assign" if (
                not node.text
                and kids[0].kind == "name"
                and self.functions.can_take_name(kids[1], variable_of(kids[0]))
            ):
                return self.functions.definition(kids[1], self._expressions.variable(variable_of(kids[0])))
            case "assign" | "update":
                steps = self._later_steps(node)
                with _replaced({step: step.kids[0] for step in steps}, node):
                    return [self._expressions.assignments.statement(each) for each in (node, *steps)]
        return [self._expressions.write(node).text]

    def _is_import(self, node: Node) -> bool:
        """Whether it gives a library the global name that the port imports it by."""
        target, value = node.kids
        return (
            value.kind == "library"
            and target.variable is not None
            and target.variable.owner.parent is None
            and target.variable.python == target.text in (value.text, value.text.lower())
            and len(target.variable.writes) == 1
            and not target.variable.unset
        )

    def _later_steps(self, node: Node) -> list[Node]:
        """The `k++` and `j++` of `a[k++] = b[j++]`, which may come after it if nothing can tell the difference."""
        nodes = list(node.walk())
        steps = [each for each in nodes[1:] if each.kind == "update"]
        if not steps or any(
            each.kind in ("logical", "conditional", "assign", "function") for each in nodes[1:]
        ):
            return []
        variables = [each.variable for each in nodes]
        has_calls = any(each.kind in ("call", "new") for each in nodes)
        for step in steps:
            variable = step.kids[0].variable
            if (
                step.value
                or variable is None
                or variables.count(variable) > 1
                or (has_calls and variable.captured)
            ):
                return []
            if not self._context.types[step.kids[0]].only(NUMBER) or self._context.tries:
                return []
        return steps

    def _declaration(self, node: Node) -> Lines:
        name, value = node.kids
        variable = variable_of(name)
        if value or node.text != "var":
            return self._effect(node.make("assign", "", name, value))
        is_first = self._context.flow.first.get(variable) is node and not self.functions.is_provided(variable)
        if is_first and (
            self.functions.needs_start(variable) or node.trailing or variable.owner.parent is None
        ):
            return [f"{variable.python} = {self._context.builtin('undefined')}"]
        return []

    def _if(self, node: Node, keyword: str = "if") -> Lines:
        test, yes, no = node.kids
        lines = [f"{keyword} {self._expressions.test(test)}:", *indented(self.block(yes))]
        if [kid.kind for kid in no.kids] == ["if"]:
            return lines + [line for line in no.kids[0].comments if line] + self._if(no.kids[0], "elif")
        rest = self.block(no)
        return lines + (["else:", *indented(rest)] if any(rest) else [])

    def _for(self, node: Node, labels: Labels) -> Lines:
        _, test, update, body = node.kids
        count = self._loops.count(node)
        lines = [
            line for each in (count.others if count else initialisers(node)) for line in self._write(each)
        ]
        if count:
            head = f"for {count.counter.python} in {self._loops.numbers(node, count)}:"
            self._context.ranges.append(node)
            lines += self._jumps.loop("loop", labels, lambda: [head, *indented(self.block(body))])
            self._context.ranges.pop()
            return lines
        endless = not test or (test.kind == "number" and test.value)
        head = f"while {'True' if endless else self._expressions.test(test)}:"
        step = self._effect(update)
        if step and any(
            each.kind == "try" and each.kids[3] and any(kid.kind == "continue" for kid in each.walk())
            for each in body.walk()
        ):
            return [
                self._context.refuse(
                    node, "`continue` through `finally` in a loop that does not just count"
                ).text
            ]
        return lines + self._jumps.loop(
            "loop", labels, lambda: [head, *indented(self.block(body) + step * completes(body))], lambda: step
        )

    def _do(self, node: Node, labels: Labels) -> Lines:
        body, test = node.kids
        check = [f"if {negation(self._expressions.test(test))}:", "    break"]
        return self._jumps.loop(
            "loop", labels, lambda: ["while True:", *indented(self.block(body) + check)], lambda: check
        )

    def _each(self, node: Node, labels: Labels) -> Lines:
        target, source, body = node.kids
        values = self._expressions.write(source)
        values = self._context.helper("keys", values) if node.text == "in" else values
        left = self._expressions.assignments.target(target)
        if left is None:
            return [self._context.refuse(node, "a loop whose variable is a member").text]
        return self._jumps.loop(
            "loop", labels, lambda: [f"for {left} in {values}:", *indented(self.block(body))]
        )

    def _once(self, kind: str, labels: Labels, write: Callable[[], Lines]) -> Lines:
        """A loop of one turn, which is there to be left."""
        return self._jumps.loop(kind, labels, lambda: ["while True:", *indented([*write(), "break"])])

    def _labeled(self, node: Node, labels: Labels) -> Lines:
        inner = node.kids[0]
        if inner.kind in ("for", "each", "do", "switch", "labeled") or not leaves(inner, labels, plain=False):
            return self._write(inner, labels)
        return self._once("block", labels, lambda: self._write(inner))

    def _switch(self, node: Node, labels: Labels) -> Lines:
        subject, *cases = node.kids
        context, value = self._context, self._expressions.term(subject)
        lines = []
        dropped: dict[Node, Node] = {}
        if subject.kind != "name" or not all(context.effects.is_pure(case.kids[0]) for case in cases):
            name = context.fresh("subject")
            lines, value = [f"{name} = {value.code}"], Term(Code(name), value.value)
        tests = {
            case: self._expressions.operators.binary(
                "===", value, self._expressions.term(case.kids[0], Use.OPENED)
            )
            for case in cases
            if case.kids[0]
        }
        ends = [case for case in cases if any(case.kids[1].kids) or case is cases[-1]]
        default = next((case for case in cases if case not in tests), None)
        is_chain = not any(completes(case.kids[1]) for case in ends[:-1])
        if is_chain and (
            default is None
            or default is cases[-1]
            or (default in ends and cases[cases.index(default) - 1] in (*ends, cases[-1]))
        ):
            dropped = {last: _nothing_for(last) for case in ends if (last := _final_break(case.kids[1]))}
            body = partial(self._chain, cases, ends, tests)
        else:
            index = context.fresh("case")
            chosen = Code(str(len(cases) if default is None else cases.index(default)))
            for case in reversed(tests):
                chosen = choice(Code(str(cases.index(case))), tests[case], chosen)
            lines.append(f"{index} = {chosen}")
            body = partial(self._cascade, cases, index)
        with _replaced(dropped, node):
            is_left = any(leaves(case.kids[1], labels, plain=True) for case in cases)
            return lines + (self._once("switch", labels, body) if is_left else body())

    def _chain(self, cases: list[Node], ends: list[Node], tests: dict[Node, Code]) -> Lines:
        """Cases that do not run into each other."""
        lines: Lines = []
        otherwise: Lines = []
        group: list[Node] = []
        for case in cases:
            group.append(case)
            if case in ends:
                comments = [line for each in group for line in each.comments]
                if all(each in tests for each in group):
                    keyword = "elif" if any(line.startswith("if ") for line in lines) else "if"
                    lines += [
                        *comments,
                        f"{keyword} {_either([tests[each] for each in group])}:",
                        *indented(self.block(case.kids[1])),
                    ]
                else:
                    otherwise = comments + self.block(case.kids[1])
                group = []
        return lines + (["else:", *indented(otherwise)] if lines and any(otherwise) else otherwise)

    def _cascade(self, cases: list[Node], index: str) -> Lines:
        return [
            line
            for number, case in enumerate(cases)
            for line in (
                *case.comments,
                *(
                    [f"if {index} <= {number}:", *indented(self.block(case.kids[1]))]
                    if case.kids[1].kids
                    else []
                ),
            )
        ]

    def _try(self, node: Node) -> Lines:
        body, name, handler, finalizer = node.kids
        self._context.tries += 1
        lines = ["try:", *indented(self.block(body))]
        self._context.tries -= 1
        if handler:
            error = self._context.fresh("error")
            caught = self._context.helper("caught", error).text
            first = (
                f"{name.variable.python} = {caught}" if name.variable and name.variable.references else caught
            )
            lines += [f"except Exception as {error}:", *indented([first, *self.block(handler)])]
        return lines + (["finally:", *indented(self.block(finalizer))] if finalizer else [])


@contextmanager
def _replaced(replacements: dict[Node, Node], root: Node) -> Iterator[None]:
    """Puts other nodes in the tree while it is being written."""
    parents = {node: node.kids for node in root.walk() if any(kid in replacements for kid in node.kids)}
    for parent, kids in parents.items():
        parent.kids = [replacements.get(kid, kid) for kid in kids]
    yield
    for parent, kids in parents.items():
        parent.kids = kids


def _final_break(block: Node) -> Node | None:
    last = next(filter(None, reversed(block.kids)), None)
    if last and last.kind == "block":
        return _final_break(last)
    return last if last and (last.kind, last.text) == ("break", "") else None


def _nothing_for(statement: Node) -> Node:
    return Node("empty", statement.place, comments=statement.comments, trailing=statement.trailing)


def _either(tests: list[Code]) -> Code:
    pairs = [test.parts for test in tests if test.parts and test.parts[1] == "=="]
    if len(pairs) == len(tests) > 1 and all(
        right.level == Level.ATOM and "(" not in right.text for _, _, right in pairs
    ):
        return Code(f"{pairs[0][0].atom} in ({', '.join(right.text for _, _, right in pairs)})")
    result = tests[0]
    for test in tests[1:]:
        result = infix(result, "or", test)
    return result
