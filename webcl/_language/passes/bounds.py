"""Puts each access that is not proved behind a guard: a read outside its object gives zero, and a write is dropped.

A guard never moves a statement or a barrier. Operands go into temporaries, and the test follows in the same
expression, so side effects happen once and `&&`, `||` and `?:` still skip what they skipped. The access keeps
the form it was given, so members and swizzles are stored through as the user wrote.
"""

from typing import TypeVar

from webcl._language import ctype, tree
from webcl._language.ctype import INT, LONG, VOID, Pointer, RawPointer, Record
from webcl._language.passes import helpers
from webcl._language.passes.checks import FAR, Check, check, span_of
from webcl._language.passes.nodes import (
    ZERO,
    binary,
    buffer_of,
    cast,
    changed,
    operands,
    raw_address,
    sequence,
    size_of,
    with_operands,
)
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.tree import (
    Address,
    Assign,
    Builtin,
    Conditional,
    Constant,
    Expression,
    Index,
    Load,
    Member,
    Window,
    root_of,
    steps_of,
)

_Node = TypeVar("_Node", bound=Expression)

# Without the hint, a CPU's compiler lays a loop out as if its guards failed half the time.
_LIKELY = """#ifdef __clang__
#define wcl_likely(condition) __builtin_expect(condition, 1)
#else
#define wcl_likely(condition) (condition)
#endif"""

# A buffer is never empty and starts at a multiple of this many bytes, so its page holds that many.
_ALWAYS_READABLE = 128


class GuardAccesses(Pass):
    def rules(self) -> dict[type, Rule]:
        return {Load: self._load, Assign: self._assign, Builtin: self._builtin, Address: self._address}

    def _is_proved(self, node: Load | Assign | Window | Address) -> bool:
        return node.site in self.variant.proved and not ctype.is_sealed(root_of(node.place).type)

    def _pinned(self, node: _Node, steps: list[Expression]) -> _Node:
        result = with_operands(node, [self.pin(operand, steps) for operand in operands(node)])
        assert isinstance(result, type(node))
        return result

    def _guard(self, site: int, test: Check) -> Expression:
        condition = test.condition
        if not self.variant.target.gpu:
            condition = tree.Helper(INT, "wcl_likely", [condition], _LIKELY)
        return tree.Guard(INT, condition, site, test.element, test.misalignment)

    def _load(self, node: Load) -> Expression:
        node = self.descend(node)
        if (site := node.site) is None or self._is_proved(node):
            return node
        steps: list[Expression] = []
        node = self._pinned(node, steps)
        test = check(self, node.place)
        value: Expression = node
        target = self.variant.target
        if target.gpu and not target.debugging and self._can_read_first(node.place):
            # A branch would stop a GPU from starting several loads at once, so always load something.
            pointer, index, *rest = operands(node)
            harmless = Conditional(index.type, test.condition, index, Constant(index.type, 0))
            value = self.pin(with_operands(node, [pointer, harmless, *rest]), steps)
        return sequence(steps, Conditional(node.type, self._guard(site, test), value, self.zero(node.type)))

    def _can_read_first(self, place: Expression) -> bool:
        """Whether the same place in the first element of its buffer can be read, however small that is."""
        root, span = root_of(place), span_of(place)
        buffer = buffer_of(root.base, self.function) if isinstance(root, Index) else None
        if buffer is None or span.subscripts or isinstance(place.type, Record):
            return False
        assert isinstance(buffer.type, Pointer)
        return buffer.type.space == "global" and not buffer.type.volatile and span.end <= _ALWAYS_READABLE

    def _assign(self, node: Assign) -> Expression:
        node = self.descend(node)
        if (site := node.site) is None or self._is_proved(node):
            return node
        steps: list[Expression] = []
        node = self._pinned(node, steps)
        return sequence([*steps, _only_if(self._guard(site, check(self, node.place)), node)], node.value)

    def _builtin(self, node: Builtin) -> Expression:
        node = self.descend(node)
        steps: list[Expression] = []
        if node.site is not None and node.site not in self.variant.proved and not tree.is_barrier(node):
            call = self._pinned(node, steps)
            guard = self._guard(node.site, _inside_image(*call.arguments[:2]))
            return sequence([*steps, _only_if(guard, call)], Constant(VOID, 0))
        window = tree.window_of(node)
        if window is None or window.site is None or self._is_proved(window):
            return node
        return sequence(steps, self._through_window(self._pinned(node, steps), window.site))

    def _through_window(self, node: Builtin, site: int) -> Expression:
        """Call a function that takes a pointer only if all that it would touch is in bounds."""
        window = tree.window_of(node)
        assert window is not None
        otherwise = self.zero(node.type)
        if node.name in tree.OUT_POINTER:
            # The result does not depend on the pointer, so it stays right.
            spare = self.temporary(window.place.type, "spare")
            address = Address(RawPointer(spare.type, "private"), tree.Name(spare.type, spare))
            otherwise = changed(node, arguments=[*node.arguments[:-1], address])
        guard = self._guard(site, check(self, window.place, window.width))
        return Conditional(node.type, guard, node, otherwise)

    def _address(self, node: Address) -> Expression:
        node = self.descend(node)
        if isinstance(node.type, RawPointer) or self._is_proved(node):
            return node
        steps: list[Expression] = []
        if any(map(_is_sealed_member, steps_of(node.place))):
            node = self._pinned(node, steps)
        return sequence(steps, changed(node, place=self._confined(node.place)))

    def _confined(self, place: Expression) -> Expression:
        """The place as a pointer to it sees it: with subscripts that cannot wrap, in an object with no pointer."""
        if isinstance(place, Member):
            return (
                self._narrowed(place)
                if _is_sealed_member(place)
                else changed(place, base=self._confined(place.base))
            )
        if not isinstance(place, Index):
            return place
        base = place.base if isinstance(place.base.type, Pointer) else self._confined(place.base)
        return changed(place, base=base, index=_saturated(place))

    def _narrowed(self, member: Member) -> Expression:
        """A member as an object of its own, lest a pointer to it reach a pointer beside it."""
        type = Pointer(member.type, "private", self.variant.target.address_bits // 8)
        start = helpers.pointer_at(type, raw_address(member, "private"), size_of(member.type))
        pointer = Conditional(type, check(self, member).condition, start, Constant(type, 0))
        return Index(member.type, pointer, ZERO, member.type.size)


def _only_if(guard: Expression, action: Expression) -> Expression:
    return tree.Logical(INT, "&&", guard, sequence([action], ZERO))


def _is_sealed_member(step: Expression) -> bool:
    return isinstance(step, Member) and ctype.is_sealed(step.base.type)


def _saturated(step: Index) -> Expression:
    limit = FAR // step.stride
    if step.index.type.size < 8 or (isinstance(step.index, Constant) and abs(step.index.value) <= limit):
        return step.index
    heading = "long wcl_near(long index, long limit)"
    body = "return index > limit ? limit : index < -limit ? -limit : index;"
    return helpers.call(LONG, heading, body, step.index, Constant(LONG, limit))


def _inside_image(image: Expression, at: Expression) -> Check:
    width, height = (Builtin(INT, f"get_image_{side}", [image]) for side in ("width", "height"))
    heading = "int wcl_inside(int2 at, int width, int height)"
    body = "return ((uint)at.x < (uint)width) & ((uint)at.y < (uint)height);"
    x, y = (tree.Swizzle(INT, at, (axis,)) for axis in range(2))
    pixel = binary(binary(cast(LONG, y), "*", width), "+", x)
    return Check(helpers.call(INT, heading, body, at, width, height), pixel)
