"""The built-in functions of WebCL C (OpenCL 1.1, 6.11), and the guards on those that reach memory."""

import re

from webcl._language import ctype
from webcl._language.ctype import INT, VOID, Pointer, Type
from webcl._language.reader import prints
from webcl._language.reader.libclang import Node
from webcl._language.reader.operations import Operations, buffer_name, is_packed
from webcl._language.tree import (
    OUT_POINTER,
    Address,
    Builtin,
    Cast,
    Comma,
    Constant,
    Expression,
    Index,
    Window,
    root_of,
)

_APPROXIMATE = "cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan"
_ORDINARY = """
    get_work_dim get_global_size get_global_id get_local_size get_local_id get_num_groups get_group_id
    get_global_offset barrier mem_fence read_mem_fence write_mem_fence
    acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign cos cosh cospi erfc
    erf exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod hypot ilogb ldexp lgamma log log2 log10 log1p
    logb mad maxmag minmag nan nextafter pow pown powr remainder rint rootn round rsqrt sin sinh sinpi sqrt
    tan tanh tanpi tgamma trunc
    abs abs_diff add_sat hadd rhadd clamp clz mad_hi mad_sat max min mul_hi rotate sub_sat upsample mad24
    mul24 degrees mix radians step smoothstep sign
    cross dot distance length normalize fast_distance fast_length fast_normalize
    isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isfinite isinf isnan isnormal
    isordered isunordered signbit any all bitselect select shuffle shuffle2 prefetch
    get_image_width get_image_height get_image_dim get_image_channel_data_type get_image_channel_order
"""
_PLAIN = {
    *_ORDINARY.split(),
    *(f"{how}_{name}" for how in ("half", "native") for name in _APPROXIMATE.split()),
}
_LENGTH, _ROUNDING = "(2|3|4|8|16)?", "(_rt[eznp])?"
_INTEGER, _FLOAT = f"u?(char|short|int|long){_LENGTH}", f"(half|float|double){_LENGTH}"
_CONVERSION = re.compile(f"as_({_INTEGER}|{_FLOAT})|convert_({_INTEGER}(_sat)?|{_FLOAT}){_ROUNDING}")
# The name goes on with a length or with `_half`.
_VECTOR_ACCESS = re.compile(rf"v(load|store)(?=\d|a?_half)(a?)(_half)?{_LENGTH}{_ROUNDING}")
ATOMIC = re.compile("atom(ic)?_(add|sub|xchg|inc|dec|cmpxchg|min|max|and|or|xor)")
_IMAGE_ACCESS = re.compile("(read|write)_image(f|i|ui|h)")


def is_builtin(name: str) -> bool:
    """Whether WebCL C has a built-in function of this name."""
    patterns = (_CONVERSION, _VECTOR_ACCESS, ATOMIC, _IMAGE_ACCESS)
    return name in _PLAIN or name in OUT_POINTER or any(pattern.fullmatch(name) for pattern in patterns)


def call(make: Operations, at: Node, name: str, type: Type, arguments: list[Expression]) -> Expression:
    """The node for a call whose arguments clang has already converted."""
    if name == "printf":
        return prints.call(make.scope, at, arguments)
    if not is_builtin(name):
        raise make.scope.violation(at, f"'{name}' is not a built-in function of WebCL C, which follows 1.1")
    if name == "prefetch":
        return Cast(VOID, Comma(arguments[-1].type, arguments))
    if parts := _VECTOR_ACCESS.fullmatch(name):
        return _vector_access(make, at, parts, type, arguments)
    if ATOMIC.fullmatch(name):
        return Builtin(type, name, [_window(make, at, arguments[0], write=True), *arguments[1:]])
    if name in OUT_POINTER:
        return Builtin(type, name, [*arguments[:-1], _window(make, at, arguments[-1], write=True)])
    if name.startswith("write_image"):
        site = make.scope.site(at, "image", buffer_name(arguments[0]), True, name)
        return Builtin(type, name, arguments, site)
    if name.startswith("read_image") and len(arguments) != 3:
        raise make.scope.violation(at, f"{name} needs a sampler in WebCL C")
    if make.scope.debugging and name.startswith(("barrier", "read_image")):
        return Builtin(
            type, name, arguments, make.scope.site(at, "probe", buffer_name(arguments[0]), call=name)
        )
    return _arithmetic(make, at, name, type, arguments)


def _arithmetic(make: Operations, at: Node, name: str, type: Type, arguments: list[Expression]) -> Expression:
    """Replace the functions that drivers write with operations an optimiser may assume not to overflow."""
    if name in ("mul24", "mad24"):
        product = make.binary(at, "*", type, *arguments[:2])
        return product if name == "mul24" else make.binary(at, "+", type, product, arguments[2])
    if name == "mad_hi" and ctype.lane(type) in (INT, ctype.LONG):
        return make.binary(at, "+", type, Builtin(type, "mul_hi", arguments[:2]), arguments[2])
    return Builtin(type, name, arguments)


def _vector_access(
    make: Operations, at: Node, parts: re.Match[str], type: Type, arguments: list[Expression]
) -> Expression:
    """Move the offset of `vloadN` and its kin into the pointer. The aligned forms become plain ones."""
    direction, aligned, half, length, rounding = parts.groups("")
    *stored, offset, pointer = arguments
    assert isinstance(pointer.type, Pointer)
    count, size = int(length or 1), pointer.type.target.size
    stride = size * (4 if aligned and count == 3 else count)
    window = _window(make, at, pointer, direction == "store", (offset, stride, size * count))
    return Builtin(type, f"v{direction}{half}{length}{rounding}", [*stored, Constant(offset.type, 0), window])


def _window(
    make: Operations,
    at: Node,
    pointer: Expression,
    write: bool,
    span: tuple[Expression, int, int] | None = None,
) -> Window:
    """Guard a pointer argument. `span` is an index, its stride and the width, if not just one element."""
    type = pointer.type
    assert isinstance(type, Pointer)
    index, stride, width = span or (Constant(INT, 0), type.target.size, type.target.size)
    if isinstance(pointer, Cast) and isinstance(inner := pointer.operand.type, Pointer):
        pointer = pointer.operand if inner.target == type.target else pointer
    place: Expression
    if isinstance(pointer, Address) and (
        is_packed(pointer.place) or ctype.is_sealed(root_of(pointer.place).type)
    ):
        # Only a real pointer has its alignment tested and its bounds narrowed to the member.
        place = Index(type.target, pointer, index, stride)
    else:
        place = make.element(at, pointer, index, stride)
    return Window(type, place, width, make.scope.site(at, "access", buffer_name(place), write))
