"""Which values each expression of a program may have.

Each variable and property has one cell for the whole program, whatever the order of statements. A function is looked
at once it may be called, and again whenever a cell that it has read gets another value.
"""

from collections import defaultdict

from webcl import clu, js
from webcl._porting.translate import values
from webcl._porting.translate.calls import Calls
from webcl._porting.translate.heap import COMPUTED, ITEMS, PARENT, Heap
from webcl._porting.translate.hosts import Hosts
from webcl._porting.translate.scopes import Scopes
from webcl._porting.translate.tree import Function, Node, completes, variable_of
from webcl._porting.translate.values import ANY, BOOL, GIVEN, NOTHING, STR, UNDEFINED, Cell, Operand, Value
from webcl.js._arrays import METHODS
from webcl.js._elements import Element
from webcl.js._window import MEMBERS


def literal(node: Node) -> float | None:
    if node.kind == "unary" and node.text == "-" and node.kids[0].kind == "number":
        return -node.kids[0].value or -0.0
    return node.value if node.kind == "number" else None


def accumulates(assignment: Node) -> bool:
    return assignment.kind != "binary" and assignment.text in ("+", "-", "++", "--")


def borrowed(call: Node) -> str:
    """The name in `Array.prototype.name.call(array, ...)` or `[].name.call(array, ...)`, or "" for any other call."""
    path, node = [], call.kids[0]
    while node.kind == "member":
        path.append(node.text)
        node = node.kids[0]
    is_of_arrays = (node.is_global("Array") and path[2:] == ["prototype"]) or (
        node.kind == "array" and not node.kids and len(path) == 2
    )
    fits = is_of_arrays and call.kind == "call" and call.kids[1:] and path[0] == "call"
    return path[1] if fits and not any(kid.kind == "spread" for kid in call.kids) else ""


def has_own(arrays: Value, name: str, count: int) -> bool:
    """Whether their own method of this name does what `Array.prototype`'s would, with `count` arguments."""
    same = name in ("forEach", "every", "some", "reduce", "join", "indexOf", "fill") or (
        name == "sort" and count
    )
    kinds = ("array", "typed") if same else ("array",)
    return (
        name in METHODS
        and arrays.words.only("undefined", "null")
        and all(site.kind in kinds for site in arrays.sites)
    )


class Inference:
    def __init__(self, scopes: Scopes, *, page: bool, identifiers: set[str], complete: bool) -> None:
        """`identifiers` are those of the page's elements, and `complete` says that no script was left out."""
        self.hosts = Hosts(page=page)
        self.heap = Heap(scopes, self.hosts, lambda site: self.calls.release(site))
        self.calls = Calls(self.heap, self.hosts, scopes)
        self.types: dict[Node, Value] = defaultdict(Value)
        self._thrown = Cell(self.hosts.error)
        self._page, self._complete = page, complete
        for name in identifiers & scopes.globals.keys():
            if scopes.globals[name].kind == "global" and not self.hosts.provided(name):
                self.heap.write(self.heap.variable(scopes.globals[name]), self.hosts.instance(Element))
        self.calls.reach(scopes.top)
        self._settle()
        entries = _unmentioned(scopes)
        for function in sorted(scopes.functions, key=lambda each: each not in entries):
            self._seed(function)

    def _settle(self) -> None:
        while self.heap.waiting:
            function = next(iter(self.heap.waiting))
            del self.heap.waiting[function]
            if not isinstance(function, Function):
                self.heap.refresh(function)
                continue
            self.heap.current = self.heap.reader = function
            self._run(function.body)
            if completes(function.body):
                self.heap.write(self.calls.of(function).result, UNDEFINED)

    def _seed(self, function: Function) -> None:
        """Has a function that nothing calls be called from Python."""
        if function.parent and not self.calls.of(function).reached:
            self._seed(function.parent)
            if not self.calls.of(function).reached:
                self.calls.enter(function, GIVEN, [GIVEN] * len(function.parameters))
                self._settle()

    def operand(self, node: Node) -> Operand:
        return Operand(self.types[node], literal(node))

    # Statements

    def _run(self, node: Node) -> None:
        kids, heap = node.kids, self.heap
        match node.kind:
            case "expression":
                self._discard(kids[0])
            case "declare":
                if kids[1] or node.text != "var":
                    self._assign(kids[0], self._value(kids[1]))
            case "define":
                self._assign(kids[0], self._value(kids[1]))
            case "return":
                heap.write(self.calls.of(heap.current).result, self._value(kids[0]))
            case "throw":
                heap.write(self._thrown, self._value(kids[0]))
            case "each":
                source = self._value(kids[1])
                heap.handled.update(source.sites)
                self._assign(kids[0], STR if node.text == "in" else heap.index(source, values.COUNT))
                self._run(kids[2])
            case "for":
                self._run(kids[0])
                self._value(kids[1])
                self._run(kids[3])
                self._discard(kids[2])
                self._bound_counter(kids[1])
            case "try":
                if kids[1]:
                    heap.write(heap.variable(variable_of(kids[1])), heap.read(self._thrown))
                for block in (kids[0], *kids[2:]):
                    self._run(block)
            case "block" | "if" | "do" | "switch" | "case" | "labeled":
                for kid in kids:
                    self._run(kid)
            case "break" | "continue":
                pass
            case _:
                self._value(node)

    def _bound_counter(self, test: Node) -> None:
        """A counter gets as large as its bound."""
        if test.kind == "binary" and test.text in ("<", "<=") and test.kids[0].kind == "name":
            cell, bits = self.heap.variable(variable_of(test.kids[0])), min(self.types[test.kids[1]].bits, 24)
            if cell.value.may("int") and any(
                write.kind == "update" for write in variable_of(test.kids[0]).writes
            ):
                self.heap.write(cell, Value(frozenset(), bits, bits))

    def _discard(self, node: Node) -> None:
        if node.kind == "call":
            self.calls.discarded.add(node)
        elif node.kind in ("conditional", "logical", "sequence"):
            self.calls.discarded.update(node.kids[node.kind != "sequence" :])
        self._value(node)

    # Expressions

    def _value(self, node: Node) -> Value:
        value = self.types[node] = self.heap.join(self.types[node], self._evaluate(node))
        return value

    def _operate(self, node: Node) -> Value:
        operator, (left, right) = node.text, node.kids
        if operator not in ("===", "!==", "in", "instanceof"):
            self.calls.convert(self.types[left] | self.types[right], left)
        elif operator in ("in", "instanceof"):
            self.heap.handled.update((self.types[left] | self.types[right]).sites)
        result = values.operate(
            operator, self.operand(left), self.operand(right), accumulates=accumulates(node)
        )
        a, b = self.types[left], self.types[right]
        if operator in ("/", "**"):
            self.heap.observe(b if operator == "/" else a)
        if operator in ("*", "/", "%") or (operator in ("+", "-") and not (literal(left) or literal(right))):
            result = result._replace(zeros=a.zeros | b.zeros)
        x, y = values.as_number(a), values.as_number(b)
        if (
            operator == "*"
            and x.may("int")
            and y.may("int")
            and any(p.may("zero") and q.may("neg") for p, q in ((x, y), (y, x)))
        ):
            return self._signed(node, result)
        return result

    def _signed(self, node: Node, result: Value) -> Value:
        """An int has no -0, so the operation is done in floats if that could be seen."""
        self.heap.zeros[node] = self.heap.current
        return result | (values.of("float") if node in self.heap.signed else Value(zeros=frozenset({node})))

    def _evaluate(self, node: Node) -> Value:
        kids, heap = node.kids, self.heap
        match node.kind:
            case "empty":
                return UNDEFINED
            case "number":
                return values.constant(node.value)
            case "string" | "path":
                return STR
            case "constant":
                return values.NULL if node.text == "null" else BOOL
            case "regex":
                return self.hosts.instance(js.RegExp)
            case "library":
                return values.of(self.hosts.root) if node.text == "WebCL" else self.hosts.reflect(clu, "clu")
            case "name":
                if self._page and node.is_global(*MEMBERS):
                    return self.hosts.member(self.hosts.window, node.text) or values.of(self.hosts.window)
                value = heap.global_value(variable_of(node))
                return value if self._complete or variable_of(node).kind != "global" or value.atoms else GIVEN
            case "this":
                return heap.read(self.calls.of(node.value).this)
            case "function":
                value = values.of(self.calls.of(node.value).site)
                if node.value.own_name:
                    heap.write(heap.variable(node.value.own_name), value)
                return value
            case "array":
                site = self.calls.site(node, "array")
                for kid in kids:
                    heap.write(heap.field(site, ITEMS), self._value(kid))
                return values.of(site)
            case "object":
                return self._object(node)
            case "spread":
                return heap.index(self._value(kids[0]), values.COUNT)
            case "member":
                holder = self._value(kids[0])
                self.calls.constructs(holder if node.text == "prototype" else NOTHING)
                return heap.member(holder, node.text)
            case "index":
                return heap.index(self._value(kids[0]), self._key(kids[1]))
            case "call" | "new":
                return self._call(node)
            case "unary":
                return self._unary(node)
            case "assign" | "update":
                return self._assignment(node)
            case "untranslated":
                return GIVEN
        found = [self._value(kid) for kid in kids]
        match node.kind:
            case "binary":
                return self._operate(node)
            case "concat":
                for kid, value in zip(kids, found, strict=True):
                    self.calls.convert(value, kid)
                return STR
            case "logical":
                kept = found[0].without(*(values.ABSENT if node.text != "&&" else found[0].sites))
                return (kept.without("zero") if node.text == "||" else kept) | found[1]
            case "conditional":
                return found[1] | found[2]
        return found[-1]

    def _key(self, node: Node) -> Value:
        self.calls.convert(key := self._value(node), node)
        return key

    def _object(self, node: Node) -> Value:
        made = values.of(site := self.calls.site(node, "object"))
        site.certain = (
            frozenset(pair.kids[0].text for pair in node.kids if pair.kids[0].kind == "string")
            - self.calls.deleted
        )
        self.heap.write(self.heap.field(site, PARENT), UNDEFINED)
        for pair in node.kids:
            key, value = pair.kids
            self._key(key)
            self.heap.store(made, key.text if key.kind == "string" else COMPUTED, self._value(value))
            if pair.text:
                self.heap.store(made, COMPUTED, ANY)
                self.heap.escape(made)
        return made

    def _unary(self, node: Node) -> Value:
        operand = self._value(node.kids[0])
        if node.text in ("-", "+", "~"):
            self.calls.convert(operand, node)
        if node.text == "delete" and node.kids[0].kind == "index":
            self._assign(node.kids[0], UNDEFINED)
        if (number := literal(node)) is not None:
            return values.constant(number)
        results = {
            "-": values.negated(operand),
            "+": values.as_number(operand),
            "~": values.INT32,
            "typeof": STR,
            "void": UNDEFINED,
        }
        if node.text == "-" and results["-"].may("int") and results["-"].may("zero"):
            return self._signed(node, results["-"])
        return results.get(node.text, BOOL)

    def _assignment(self, node: Node) -> Value:
        target = node.kids[0]
        if node.kind == "update":
            before = values.as_number(self._value(target))
            self.calls.convert(self.types[target], node)
            after = values.operate(
                node.text[0], Operand(before), Operand(values.constant(1), 1), accumulates=True
            )
            self._assign(target, after)
            return after if node.value else before | after
        value = self._value(node.kids[1])
        if node.text:
            self._value(target)
            value = self._operate(node)
        self._assign(target, value)
        return value

    def _assign(self, target: Node, value: Value) -> None:
        if target.kind == "name":
            self.heap.write(self.heap.variable(variable_of(target)), value)
            if target.text.startswith("on") and variable_of(target).kind == "global":
                self.calls.call_later(value, [ANY])
            return
        holder = self._value(target.kids[0])
        if target.kind == "member":
            if target.text.startswith("on") and any(site.kind in ("host", "window") for site in holder.sites):
                self.calls.call_later(value, [ANY])
                if target.text not in self.calls.read:  # Only the host will call it.
                    holder = holder.without(*(site for site in holder.sites if site.kind == "host"))
            self.heap.store(holder, target.text, value)
        else:
            by_number = self._key(target.kids[1]).only(values.NUMBER, "undefined", "given")
            self.heap.store(holder, ITEMS if by_number else COMPUTED, value)
        self.calls.constructs(holder)

    def _call(self, node: Node) -> Value:
        callee, *arguments = node.kids
        if name := borrowed(node):
            array, *rest = (Operand(self._value(argument)) for argument in arguments)
            if has_own(array.value, name, len(rest)):
                return self.calls.method(node, array.value, name, rest)
        is_method = node.kind == "call" and callee.kind in ("member", "index")
        receiver = self._value(callee.kids[0]) if is_method else UNDEFINED
        if not is_method or callee.kind == "index":
            self._value(callee)
        for argument in arguments:
            self._value(argument)
        operands = list(map(self.operand, arguments))
        if any(argument.kind == "spread" for argument in arguments):
            self.calls.spread.add(node)
        if is_method and callee.kind == "member":
            self.types[callee] |= self.calls.methods(receiver, callee.text)
            return self.calls.method(node, receiver, callee.text, operands)
        return self.calls.call(node, self.types[callee], receiver, operands)


def _unmentioned(scopes: Scopes) -> set[Function]:
    return {
        definition.kids[1].value
        for variable in scopes.top.variables
        for definition in variable.definitions
        if len(variable.references) == 1
    }
