"""Spells out the operations on pointers, each of which is a structure of a base address, a size and an offset.

Arithmetic changes only the offset, so a pointer may leave its buffer and return, and its bounds follow it
through casts, calls and assignments. A kernel's argument that never changes is subscripted as the driver's own
pointer, so that with its guards left out nothing remains to slow the kernel.
"""

from webcl._language import tree
from webcl._language.ctype import INT, LONG, UCHAR, ULONG, VOID, Array, Pointer, RawPointer, Type, Vector
from webcl._language.passes import helpers
from webcl._language.passes.nodes import (
    ZERO,
    assign,
    binary,
    buffer_of,
    bytes_moved,
    cast,
    changed,
    elements_moved,
    is_zero,
    raw,
    raw_address,
    read,
    size_of,
    total,
)
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.tree import Address, Binary, Cast, Constant, Expression, Index, Name, Statement, Variable
from webcl._language.usage import object_numbers


class LowerPointers(Pass):
    def rules(self) -> dict[type, Rule]:
        return {
            Name: self._name,
            Constant: self._constant,
            Index: self._index,
            Address: self._address,
            tree.Window: self._window,
            Cast: self._cast,
            Binary: self._binary,
        }

    def rewrite_function(self) -> list[Statement]:
        function, alignment = self.function, self.unit.alignment
        self._numbers = object_numbers(function) if function.kernel else {}
        self._named: set[Variable] = set()
        self._passed = {each: self._as_passed(each) for each in function.parameters}
        body = super().rewrite_function()
        for parameter, passed in self._passed.items():
            if passed is not parameter and parameter in self._named:
                function.variables.append(parameter)
                self.entry.append(assign(parameter, self._received(parameter, passed)))
        function.parameters = list(self._passed.values())
        function.alignments = function.alignments | {
            each: max(alignment, function.alignments.get(each, 1))
            for each in function.variables
            if each.addressed
        }
        return body

    def _as_passed(self, parameter: Variable) -> Variable:
        """A kernel's pointer comes without its bounds, and a parameter cannot be given a stricter alignment."""
        type, alignment = parameter.type, self.unit.alignment
        if not (self.function.kernel and isinstance(type, Pointer)):
            return Variable(parameter.name, type) if parameter.addressed and alignment > 1 else parameter
        if type.space == "local" and alignment > type.target.alignment:
            # A driver aligns local memory only as far as the parameter's type asks.
            type = RawPointer(
                Vector(UCHAR, alignment) if alignment <= 16 else Vector(ULONG, alignment // 8), "local"
            )
        return Variable(parameter.name, raw(type), restrict=parameter.restrict)

    def _received(self, parameter: Variable, passed: Variable) -> Expression:
        type = parameter.type
        if not (isinstance(type, Pointer) and isinstance(passed.type, RawPointer)):
            return read(passed)
        base = cast(RawPointer(UCHAR, type.space), read(passed))
        return self._start_of(parameter, type, base, self.hidden("size", parameter))

    def _start_of(
        self, object: Variable | None, type: Pointer, base: Expression, size: Expression
    ) -> Expression:
        pointer = helpers.pointer_at(type, base, size)
        if not self.unit.numbers_objects or type.space == "private":
            return pointer
        kind, number = f"wcl_{type.space}", self._numbers.get(object, 0) if object else 0
        heading = f"{kind} {kind}_into({kind} p, uint object)"
        return helpers.call(type, heading, "p.object = object; return p;", pointer, Constant(INT, number))

    def _name(self, node: Name) -> Expression:
        self._named.add(node.variable)
        return node

    def _constant(self, node: Constant) -> Expression:
        return self._start_of(None, node.type, ZERO, ZERO) if type(node.type) is Pointer else node

    def _index(self, node: Index) -> Expression:
        pointer = node.base.type
        step = changed(node, index=self.rewrite(node.index))
        if isinstance(pointer, Array):
            base = self.rewrite(node.base)
        elif buffer := buffer_of(node.base, self.function):
            assert isinstance(pointer, Pointer)
            base = cast(raw(pointer), read(self._passed[buffer]))
        else:
            assert isinstance(pointer, Pointer)
            base = _resolved(raw(pointer), self.rewrite(node.base), bytes_moved(step))
            return Index(node.type, base, ZERO, node.type.size)
        return Index(node.type, base, elements_moved(step), node.type.size)

    def _window(self, node: tree.Window) -> Expression:
        assert isinstance(node.type, Pointer)
        place = self.rewrite(node.place)
        if isinstance(place, Index) and isinstance(place.base.type, RawPointer):
            # A `half` may be pointed at where it cannot be named.
            start = place.base if is_zero(place.index) else binary(place.base, "+", place.index)
            return cast(raw(node.type), start)
        return Cast(raw(node.type), Address(RawPointer(place.type, node.type.space), place))

    def _address(self, node: Address) -> Expression:
        type = node.type
        assert isinstance(type, Pointer)
        if isinstance(type, RawPointer):
            return self.descend(node)
        root, steps = tree.root_of(node.place), tree.steps_of(node.place)
        if isinstance(root, Name):
            base = raw_address(self._name(root), type.space)
            start = self._start_of(root.variable, type, base, size_of(root.type))
        else:
            start, steps = self.rewrite(root.base), [root, *steps]
        distance = total([self._distance(step) for step in steps])
        if is_zero(distance):
            return start
        kind = f"wcl_{type.space}"
        heading = f"{kind} {kind}_move({kind} p, ulong bytes)"
        return helpers.call(type, heading, "p.offset += bytes; return p;", start, distance)

    def _distance(self, step: Expression) -> Expression:
        if isinstance(step, tree.Member):
            return Constant(ULONG, step.field.offset)
        assert isinstance(step, Index)
        return bytes_moved(changed(step, index=self.rewrite(step.index)))

    def _cast(self, node: Cast) -> Expression:
        source = node.operand.type
        if type(source) is not Pointer or node.type == VOID:
            return self.descend(node)
        if not isinstance(node.type, Pointer):
            return Cast(node.type, _number(self.rewrite(node.operand)))
        if not isinstance(node.type, RawPointer):
            return self.rewrite(node.operand)
        if buffer := buffer_of(node.operand, self.function):
            return cast(node.type, read(self._passed[buffer]))
        return _resolved(node.type, self.rewrite(node.operand), ZERO)

    def _binary(self, node: Binary) -> Expression:
        pointer = node.left.type
        if type(pointer) is not Pointer:
            return self.descend(node)
        nulls = [isinstance(side, Constant) for side in (node.left, node.right)]
        if node.operator in ("==", "!=") and any(nulls):
            # Local and private memory can start at address 0, so only the size tells a null pointer.
            other = self.rewrite(node.right if nulls[0] else node.left)
            return binary(tree.Part(ULONG, other, "size"), node.operator, 0)
        left, right = _number(self.rewrite(node.left)), _number(self.rewrite(node.right))
        distance = cast(LONG, binary(left, "-", right))
        if node.operator != "-":
            return binary(distance, node.operator, 0)
        size = size_of(pointer.target) if pointer.target.size else Constant(INT, 1)
        return cast(node.type, binary(distance, "/", cast(LONG, size)))


def _resolved(type: RawPointer, pointer: Expression, distance: Expression) -> Expression:
    """The driver's own pointer to `distance` bytes on from where `pointer` points."""
    space = type.space
    heading = f"{space} uchar * wcl_{space}_address(wcl_{space} p, ulong bytes)"
    bytes: Type = RawPointer(UCHAR, space)
    return cast(type, helpers.call(bytes, heading, "return p.base + (p.offset + bytes);", pointer, distance))


def _number(pointer: Expression) -> Expression:
    assert isinstance(pointer.type, Pointer)
    kind = f"wcl_{pointer.type.space}"
    body = "return (ulong)(size_t)p.base + p.offset;"
    return helpers.call(ULONG, f"ulong {kind}_number({kind} p)", body, pointer)
