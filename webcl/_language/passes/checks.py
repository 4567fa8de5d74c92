"""The test that a place lies inside its object. The place's operands must be settled, as it repeats them."""

from typing import NamedTuple

from webcl._language import ctype
from webcl._language.ctype import INT, LONG, UINT, ULONG, Array, Pointer, RawPointer
from webcl._language.passes import helpers
from webcl._language.passes.nodes import (
    ZERO,
    all_of,
    binary,
    buffer_of,
    bytes_moved,
    cast,
    elements_moved,
    size_of,
    total,
)
from webcl._language.passes.rewriting import Pass
from webcl._language.tree import (
    Conditional,
    Constant,
    Expression,
    Index,
    Member,
    Misalignment,
    Name,
    Part,
    Swizzle,
    Variable,
    root_of,
    steps_of,
)

# No object is this large, and the offsets of a place's steps can add up to it without wrapping.
_BEYOND = 1 << 48
# A subscript that would move a pointer further than this could wrap into bounds.
FAR = 1 << 60


class Check(NamedTuple):
    """The test, and the number of the element that it is about."""

    condition: Expression
    element: Expression
    misalignment: Misalignment | None = None


class Span(NamedTuple):
    """What a place covers within its root: up to the byte `end`, once moved by the varying `subscripts`."""

    subscripts: list[Index]
    end: int


def span_of(place: Expression, width: int = 0) -> Span:
    """`width` overrides the size of the place's type."""
    subscripts, offset = [], 0
    for step in steps_of(place):
        if isinstance(step, Member):
            offset += step.field.offset
        elif isinstance(step, Index):
            assert isinstance(step.base.type, Array)
            if isinstance(step.index, Constant) and 0 <= step.index.value < step.base.type.length:
                offset += int(step.index.value) * step.stride
            else:
                subscripts.append(step)
    return Span(subscripts, offset + (width or _whole(place).type.size))


def check(within: Pass, place: Expression, width: int = 0) -> Check:
    """The check of a place in the function that a pass is rewriting."""
    root, span = root_of(place), span_of(place, width)
    if isinstance(root, Name):
        return _in_variable(root, place, span)
    if buffer := buffer_of(root.base, within.function):
        return Check(_in_buffer(within, buffer, root, span), elements_moved(root))
    return _behind_pointer(root, span, within.unit.alignment)


def _whole(place: Expression) -> Expression:
    return place.base if isinstance(place, Swizzle) else place


def _in_variable(root: Name, place: Expression, span: Span) -> Check:
    subscripts, room = span.subscripts, root.type.size - span.end
    moved = total([bytes_moved(step) for step in subscripts])
    if ctype.is_sealed(root.type):
        tests = _within_lengths(subscripts)
    elif room < 0:
        tests = [ZERO]
    else:
        tests = [_below(step, room // step.stride + 1) for step in subscripts]
        tests += [binary(moved, "<=", room)] * (len(subscripts) > 1)
    if len(subscripts) == 1 == sum(isinstance(step, Index) for step in steps_of(place)):
        return Check(all_of(tests), elements_moved(subscripts[0]))
    size = _whole(place).type.size
    seen = total([binary(cast(ULONG, step.index), "*", step.stride) for step in subscripts])
    return Check(all_of(tests), binary(cast(LONG, binary(seen, "+", span.end - size)), "/", size))


def _in_buffer(within: Pass, buffer: Variable, root: Index, span: Span) -> Expression:
    size, stride, end = within.hidden("size", buffer), root.stride, span.end
    if span.subscripts:
        steps = [root, *span.subscripts]
        fits = _fits(total([bytes_moved(step) for step in steps]), Constant(ULONG, end), size)
        return all_of([*(_below(step, _BEYOND // step.stride) for step in steps), fits])
    if end > stride:
        further = binary(binary(binary(size, "-", end), "/", stride), "+", 1)
        count: Expression = Conditional(ULONG, binary(size, ">=", end), further, Constant(ULONG, 0))
    else:
        count = binary(total([size, Constant(ULONG, stride - end)]), "/", stride)
    count = within.once((buffer, stride, end), f"{buffer.name}_count", count)
    if root.index.type.size == 8 or root.index.type == UINT:
        return binary(cast(ULONG, root.index), "<", count)
    narrow = Conditional(UINT, binary(count, "<", 1 << 31), cast(UINT, count), Constant(UINT, 1 << 31))
    count = within.once((buffer, stride, end, UINT), f"{buffer.name}_count", narrow)
    return binary(cast(UINT, root.index), "<", count)


def _behind_pointer(root: Index, span: Span, alignment: int) -> Check:
    pointer, stride = root.base, size_of(root.type)
    assert isinstance(pointer.type, Pointer)
    offset, size = total([Part(ULONG, pointer, "offset"), bytes_moved(root)]), Part(ULONG, pointer, "size")
    tests, misalignment = [], None
    if root.index.type.size == 8:
        reach = FAR // root.stride
        tests.append(binary(binary(cast(ULONG, root.index), "+", reach), "<=", 2 * reach))
    if ctype.is_sealed(root.type):
        tests += _within_lengths(span.subscripts)
        tests += [binary(binary(offset, "%", stride), "==", 0), _fits(offset, stride, size)]
    else:
        tests += [_below(step, _BEYOND // step.stride) for step in span.subscripts]
        width = total([*map(bytes_moved, span.subscripts), Constant(ULONG, span.end)])
        tests.append(_fits(offset, width, size))
        if alignment > 1 and root.type.alignment > 1:
            aligned = _is_aligned(pointer, pointer.type, offset, root.type.alignment)
            misalignment = Misalignment(all_of(tests), offset, root.type.alignment)
            tests.append(aligned)
    return Check(all_of(tests), binary(cast(LONG, offset), "/", cast(LONG, stride)), misalignment)


def _is_aligned(pointer: Expression, type: Pointer, offset: Expression, alignment: int) -> Expression:
    if type.space == "private":
        # Every object is aligned, but for a private member that a pointer was narrowed to.
        base = Part(RawPointer(ctype.UCHAR, "private"), pointer, "base")
        offset = binary(cast(UINT if type.size == 4 else ULONG, base), "+", offset)
    return binary(binary(offset, "&", alignment - 1), "==", 0)


def _below(step: Index, count: int) -> Expression:
    """Test that a subscript is not negative and is less than a constant."""
    narrow = step.index.type.size < 8 and count <= 1 << 31
    return binary(cast(UINT if narrow else ULONG, step.index), "<", count)


def _within_lengths(subscripts: list[Index]) -> list[Expression]:
    return [_below(step, step.base.type.size // step.stride) for step in subscripts]


def _fits(offset: Expression, width: Expression, size: Expression) -> Expression:
    heading = "int wcl_fits(ulong offset, ulong width, ulong size)"
    body = "return offset < (size >= width ? size - width + 1 : 0);"
    return helpers.call(INT, heading, body, offset, width, size)
