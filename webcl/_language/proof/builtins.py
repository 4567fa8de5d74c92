"""The built-in functions whose results are followed. Any other can give anything."""

from collections.abc import Callable

from webcl._language.ctype import NUMBERS, Scalar
from webcl._language.proof.intervals import between, hull
from webcl._language.proof.state import State
from webcl._language.proof.terms import Term, Value

_Model = Callable[[State, Scalar, Value], Term]


def _clamp(state: State, type: Scalar, operands: Value) -> Term:
    value, low, high = operands
    if state.range(low).high <= state.range(high).low:
        return state.apply("min", type, state.apply("max", type, value, low), high)
    return state.terms.leaf(between(*type.limits))  # OpenCL leaves crossed limits undefined.


def _abs(state: State, type: Scalar, operands: Value) -> Term:
    low, high, _ = state.range(operands[0])
    if low <= -(1 << 8 * type.size - 1):  # Drivers may negate in the signed type, which would overflow.
        return state.terms.leaf(between(*type.limits))
    return state.terms.leaf(between(max(low, -high, 0), max(-low, high)))


_LANE_MODELS: dict[str, _Model] = {
    "min": lambda state, type, operands: state.apply("min", type, *operands),
    "max": lambda state, type, operands: state.apply("max", type, *operands),
    "clamp": _clamp,
    "abs": _abs,
    "select": lambda state, _, operands: state.terms.leaf(hull(*map(state.range, operands[:2]))),
    **{
        f"convert_{number.name}{length}": lambda state, type, operands: state.convert(operands[0], type)
        for number in NUMBERS
        for length in ("", 2, 3, 4, 8, 16)
    },
}
_IMAGE_QUERIES = {"get_image_width": slice(1), "get_image_height": slice(1, 2), "get_image_dim": slice(2)}

MODELLED = frozenset({*_LANE_MODELS, *_IMAGE_QUERIES})


def by_lane(count: int, values: list[Value]) -> list[Value]:
    """The operands of each of `count` components, with a scalar standing for all of them."""
    return list(zip(*(value * count if len(value) == 1 else value for value in values), strict=True))


def result_of(name: str, types: tuple[Scalar, ...], arguments: list[Value], state: State) -> Value | None:
    """The result of a call, whose components have `types`, or None if nothing is known of it."""
    if name not in MODELLED or not types or not all(arguments):
        return None
    if name in _IMAGE_QUERIES:
        return arguments[0][_IMAGE_QUERIES[name]]
    return tuple(_LANE_MODELS[name](state, types[0], lane) for lane in by_lane(len(types), arguments))
