"""Reads clang's expressions. Any kind of node that is not listed here is refused."""

from collections.abc import Callable

from webcl._language import ctype
from webcl._language.ctype import INT, SAMPLER, Pointer, Record, Scalar, Type, Vector
from webcl._language.reader import builtins, libclang
from webcl._language.reader.initializers import InitializerReader
from webcl._language.reader.libclang import Kind, Node
from webcl._language.reader.operations import Operations, member_path, promoted, whole_number
from webcl._language.reader.samplers import read_sampler
from webcl._language.reader.scope import Scope, Violation
from webcl._language.reader.types import check_storable
from webcl._language.tree import (
    Builtin,
    Call,
    Comma,
    Conditional,
    Constant,
    Expression,
    Index,
    Load,
    Logical,
    Member,
    Name,
    Previous,
    Swizzle,
    Symbol,
    Unary,
    Variable,
    VectorLiteral,
)

# A chain such as a + b + c + ... is cut after this many operators, which keeps the tree shallow.
_CHAIN = 16


def _components(selector: str, length: int) -> tuple[int, ...]:
    lanes = range(4 if length == 3 else length)
    middle = len(lanes) // 2
    halves = {"lo": lanes[:middle], "hi": lanes[middle:], "even": lanes[::2], "odd": lanes[1::2]}
    if selector in halves:
        return tuple(halves[selector])
    if selector[0] in "sS":
        return tuple(int(digit, 16) for digit in selector[1:])
    return tuple("xyzwrgba".index(letter) % 4 for letter in selector)


class ExpressionReader:
    """`read` gives a place where C has an lvalue, and `value` always gives a value."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.make = Operations(scope)
        self._readers: dict[int, Callable[[Node], Expression]] = {
            Kind.IMPLICIT: self._implicit,
            Kind.REFERENCE: self._reference,
            Kind.MEMBER: self._member,
            Kind.CALL: self._call,
            Kind.INTEGER: self._constant,
            Kind.FLOATING: self._constant,
            Kind.CHARACTER: self._constant,
            Kind.BOOLEAN: self._constant,
            Kind.SIZEOF: self._constant,
            Kind.STRING: self._string,
            Kind.UNARY: self._unary,
            Kind.SUBSCRIPT: self._subscript,
            Kind.BINARY: self._binary,
            Kind.COMPOUND_ASSIGNMENT: self._compound_assignment,
            Kind.CONDITIONAL: self._conditional,
            Kind.CAST: self._cast,
            Kind.COMPOUND_LITERAL: self._compound_literal,
            Kind.INITIALIZER_LIST: self._vector_literal,
        }

    def read(self, node: Node) -> Expression:
        node = self._unbracketed(node)
        self.scope.enter(node)
        if self.scope.function is None and isinstance(self.scope.type_of(node), Scalar):
            result = self._constant(node)
        elif node.kind in self._readers:
            result = self._readers[node.kind](node)
        else:
            raise self._foreign(node)
        self.scope.depth -= 1
        return result

    def value(self, node: Node) -> Expression:
        return self.make.value(node, self.read(node))

    def condition(self, node: Node) -> Expression:
        return self.make.truth(self.value(node))

    def _unbracketed(self, node: Node) -> Node:
        while node.kind == Kind.BRACKETS:
            node = node.children[0]
        return node

    def _foreign(self, node: Node) -> Violation:
        return self.scope.violation(node, "this kind of expression is not part of WebCL C")

    def _constant(self, node: Node) -> Expression:
        type, value = self.scope.type_of(node), libclang.evaluate(node.cursor)
        if value is None or not isinstance(type, Scalar):
            raise self.scope.violation(node, "this is not a constant in WebCL C")
        return Constant(type, value if type.kind == "float" else type.wrap(int(value)))

    def _string(self, node: Node) -> Expression:
        type = self.scope.types.read(libclang.type_of(node.cursor)).type
        variable = Variable("string", type, "constant")
        self.scope.unit.constants.append(InitializerReader(self, variable).read(node))
        return Name(type, variable)

    def _reference(self, node: Node) -> Expression:
        declaration = libclang.referenced(node.cursor)
        if variable := self.scope.variables.get(declaration.decl):
            return Name(variable.type, variable)
        if sampler := self.scope.samplers.get(declaration.decl):
            return sampler
        type = self.scope.type_of(node)
        if self.scope.parsed.offset(declaration) < 0:
            return Symbol(type, libclang.spelling(declaration))
        if declaration.kind == Kind.ENUM_CONSTANT and isinstance(type, Scalar):
            return Constant(type, type.wrap(libclang.enum_value(declaration)))
        raise self._foreign(node)

    def _implicit(self, node: Node) -> Expression:
        """An implicit conversion or a swizzle, which libclang tells apart only by where they end."""
        if len(node.children) != 1 or not node.children[0].is_expression:
            raise self._foreign(node)
        child, type = node.children[0], self.scope.type_of(node)
        if type == SAMPLER and self.scope.type_of(child) != SAMPLER:
            return read_sampler(self.scope, child)
        operand = self.read(child)
        vector = operand.type.target if isinstance(operand.type, Pointer) else operand.type
        parsed = self.scope.parsed
        if isinstance(vector, Vector) and (end := parsed.end(node.cursor)) != parsed.end(child.cursor):
            if isinstance(operand.type, Pointer):
                operand = self.make.element(node, self.make.value(child, operand))
            selector = self.scope.text.tokens[self.scope.token_at(end - 1)].text
            return _swizzle(type, operand, _components(selector, vector.length))
        return self.make.convert(node, self.make.value(child, operand), type)

    def _cast(self, node: Node) -> Expression:
        child, type = node.children[-1], self.scope.type_of(node)
        if type == SAMPLER and self.scope.type_of(child) != SAMPLER:
            return read_sampler(self.scope, child)
        operand = self.value(child)
        if isinstance(type, Vector) and self._is_cast_of_bool(child):
            # OpenCL 1.1, 6.2.2: true becomes a vector with all bits set.
            negated = self.make.convert(node, operand, INT)
            operand = self.make.binary(node, "-", INT, Constant(INT, 0), negated)
        self.make.note_cast(operand)
        return self.make.convert(node, operand, type)

    def _is_cast_of_bool(self, node: Node) -> bool:
        """Whether this is the `b` of `(int4)b`. In `(int4)(b)`, a vector literal, true stays 1."""
        if self.scope.text.tokens[self.scope.token_at(self.scope.parsed.offset(node.cursor)) - 1].text == "(":
            return False
        while node.kind == Kind.IMPLICIT and len(node.children) == 1:
            node = node.children[0]
        return self.scope.type_of(node) == ctype.BOOL

    def _member(self, node: Node) -> Expression:
        base = self.read(node.children[0])
        if isinstance(base.type, Record):
            place = self.make.materialise(node, base)
        else:
            place = self.make.element(node, self.make.value(node, base))
        assert isinstance(place.type, Record)
        path = member_path(place.type, libclang.spelling(node.cursor))
        if not path:
            raise self._foreign(node)
        for field in path:
            place = Member(field.type, place, field)
        return place

    def _subscript(self, node: Node) -> Expression:
        base, index = self.read(node.children[0]), self.value(node.children[1])
        if isinstance(base.type, Vector):
            return self._component(node, base, base.type, index)
        base = self.make.value(node, base)
        return self.make.subscript(
            node, *((index, base) if isinstance(index.type, Pointer) else (base, index))
        )

    def _component(self, node: Node, base: Expression, type: Vector, index: Expression) -> Expression:
        """`v[i]`, which OpenCL lacks and every driver accepts."""
        position = whole_number(index)
        if position is not None and 0 <= position < type.length:
            return _swizzle(type.element, base, (position,))
        whole = self.make.address(node, self.make.materialise(node, base))
        assert isinstance(whole.type, Pointer)
        lanes = self.make.pointer_to(type.element, whole.type.space, whole.type.volatile)
        return self.make.element(node, self.make.convert(node, whole, lanes), index)

    def _unary(self, node: Node) -> Expression:
        symbol, child = node.operator, node.children[0]
        if symbol == "&":
            place = self.read(child)
            if not isinstance(place, Name | Member | Index):
                raise self.scope.violation(node, "the address of this cannot be taken; copy it to a variable")
            return self.make.address(node, place)
        if symbol.endswith(("++", "--")):
            return self._increment(node, symbol, self.read(child))
        operand = self.value(child)
        if symbol == "*":
            return self.make.element(node, operand)
        if symbol == "+":
            return operand
        if symbol not in ("-", "~", "!"):
            raise self._foreign(node)
        type = self.scope.type_of(node)
        if symbol == "-" and ctype.is_integer(type):
            return self.make.binary(node, "-", type, Constant(type, 0), operand)
        if symbol == "~" and (number := whole_number(operand)) is not None and isinstance(type, Scalar):
            return Constant(type, type.wrap(~number))
        return Unary(type, symbol, self.make.truth(operand))

    def _increment(self, node: Node, symbol: str, place: Expression) -> Expression:
        type = INT if isinstance(place.type, Pointer) else promoted(place.type)
        one = self.make.convert(node, Constant(INT, 1), type)
        return self._update(node, symbol[-1], place, one, postfix=symbol[0] == "x")

    def _compound_assignment(self, node: Node) -> Expression:
        place = self.read(node.children[0])
        return self._update(node, node.operator[:-1], place, self.value(node.children[1]), postfix=False)

    def _update(
        self, node: Node, symbol: str, place: Expression, right: Expression, postfix: bool
    ) -> Expression:
        shift = symbol in ("<<", ">>")
        keeps_type = shift or isinstance(place.type, Pointer | Vector)
        type = promoted(place.type if keeps_type else right.type)
        if not shift and not isinstance(type, Pointer):
            right = self.make.convert(node, right, type)
        left = self.make.convert(node, Previous(place.type), type)
        update = self.make.assign(node, place, self.make.binary(node, symbol, type, left, right))
        update.compound, update.postfix = True, postfix
        return update

    def _binary(self, node: Node) -> Expression:
        """Read a whole left-leaning chain with a loop, since generated kernels have very long ones."""
        chain = [(node, node.operator)]
        if chain[0][1] == "=":
            return self.make.assign(node, self.read(node.children[0]), self.value(node.children[1]))
        while (first := self._unbracketed(chain[-1][0].children[0])).kind == Kind.BINARY:
            if (symbol := first.operator) == "=":
                break
            chain.append((first, symbol))
        earlier: list[Expression] = []
        result = self.value(first)
        for count, (link, symbol) in enumerate(reversed(chain), 1):
            if symbol == ",":
                earlier.append(result)
                result = self.value(link.children[1])
                continue
            if count % _CHAIN == 0 and self.scope.function and not isinstance(result, Constant):
                partial = Name(result.type, self.scope.add_variable(link, Variable("partial", result.type)))
                earlier.append(self.make.assign(link, partial, result))
                result = Load(result.type, partial)
            result = self._link(link, symbol, result, self.value(link.children[1]))
        return Comma(result.type, [*earlier, result]) if earlier else result

    def _link(self, node: Node, symbol: str, left: Expression, right: Expression) -> Expression:
        type = self.scope.type_of(node)
        if symbol in ("&&", "||") and not isinstance(type, Vector):
            return Logical(type, symbol, self.make.truth(left), self.make.truth(right))
        return self.make.binary(node, symbol, type, left, right)

    def _conditional(self, node: Node) -> Expression:
        condition, type = self.condition(node.children[0]), self.scope.type_of(node)
        then = self.make.convert(node, self.value(node.children[1]), type)
        otherwise = self.make.convert(node, self.value(node.children[2]), type)
        if isinstance(condition.type, Vector):
            if self.scope.function is None:
                raise self.scope.violation(node, "this is not a constant in WebCL C")
            mask = Name(condition.type, self.scope.add_variable(node, Variable("mask", condition.type)))
            chosen = Builtin(type, "select", [otherwise, then, Load(mask.type, mask)])
            return Comma(type, [self.make.assign(node, mask, condition), chosen])
        if type != ctype.VOID:
            check_storable(type)
        return Conditional(type, condition, then, otherwise)

    def _compound_literal(self, node: Node) -> Expression:
        type = self.scope.types.read(libclang.type_of(node.cursor)).type
        if isinstance(type, Vector):
            return self.value(node.children[-1])
        variable = self.scope.add_variable(node, Variable("literal", type))
        return self.make.after(node, InitializerReader(self, variable).read(node.children[-1]))

    def _vector_literal(self, node: Node) -> Expression:
        type = self.scope.type_of(node)
        if not isinstance(type, Vector):
            raise self._foreign(node)
        operands: list[Expression] = []
        for child in node.children:
            operand = self.value(child)
            wanted = Vector(type.element, operand.type.length) if isinstance(operand.type, Vector) else None
            operands.append(self.make.convert(child, operand, wanted or type.element))
        given = sum(operand.type.length if isinstance(operand.type, Vector) else 1 for operand in operands)
        return VectorLiteral(type, operands + [Constant(type.element, 0)] * (type.length - given))

    def _call(self, node: Node) -> Expression:
        callee = node.children[0]
        while callee.kind != Kind.REFERENCE and len(callee.children) == 1:
            callee = callee.children[0]
        if callee.kind != Kind.REFERENCE:
            raise self._foreign(node)
        arguments = []
        for child in node.children[1:]:
            arguments.append(self.value(child))
        function = self.scope.functions.get(libclang.definition(callee.cursor).decl)
        if function is None:
            name = libclang.spelling(callee.cursor)
            if name in self.scope.declared_functions:
                raise self.scope.violation(node, f"'{name}' is declared but never defined; give it a body")
            return builtins.call(self.make, node, name, self.scope.type_of(node), arguments)
        if function.kernel:
            message = f"the kernel '{function.name}' cannot be called in WebCL C"
            raise self.scope.violation(node, f"{message}; move its body to an ordinary function")
        pairs = zip(arguments, function.parameters, strict=True)
        converted = [self.make.convert(node, argument, parameter.type) for argument, parameter in pairs]
        return Call(function.result, function.name, converted)


def _swizzle(type: Type, base: Expression, components: tuple[int, ...]) -> Swizzle:
    """Select components; a swizzle of a swizzle becomes one."""
    if isinstance(base, Swizzle):
        known = base.components + base.components[-1:]
        return Swizzle(type, base.base, tuple(known[component] for component in components))
    return Swizzle(type, base, components)
