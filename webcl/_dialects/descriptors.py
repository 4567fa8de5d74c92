"""Image descriptors with the older names for their members."""

import dataclasses
from typing import Any

from webcl._dialects import shapes
from webcl._idl import values
from webcl._idl.errors import WebCLException, show
from webcl._memory import formats as image_formats

#: Each older member, with the one that 1.0 has. `size` held the width and the height.
RENAMED = {"order": "channelOrder", "data_type": "channelType", "channelDataType": "channelType"}


class AnyDescriptor(image_formats.WebCLImageDescriptor):
    """A subclass that stays equal to a plain descriptor with the same members, as a dataclass would not."""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, image_formats.WebCLImageDescriptor):
            return NotImplemented
        return dataclasses.astuple(self) == dataclasses.astuple(other)

    def __repr__(self) -> str:
        return repr(image_formats.WebCLImageDescriptor(*dataclasses.astuple(self)))


class OlderDescriptor(AnyDescriptor):
    """A WebCLImageDescriptor whose format can also be read under the older names."""

    @property
    def order(self) -> int:
        return self.channelOrder

    @property
    def data_type(self) -> int:
        return self.channelType

    @property
    def channelDataType(self) -> int:
        return self.channelType


def modernized(call: str, descriptor: Any) -> Any:
    """`descriptor` with 1.0's members in place of older ones, which 1.0 would ignore."""
    given = shapes.members(descriptor)
    if given is None or not given.keys() & {*RENAMED, "size"}:
        return descriptor
    if isinstance(descriptor, image_formats.WebCLImageDescriptor):  # Its defaults contradict nothing.
        defaults = vars(image_formats.WebCLImageDescriptor())
        given = {key: value for key, value in given.items() if key not in defaults or defaults[key] != value}
    older = [(key, proper, given.pop(key)) for key, proper in RENAMED.items() if key in given]
    if "size" in given:
        older += [("size", *side) for side in _sides(call, given.pop("size"))]
    for key, proper, value in older:
        if given.setdefault(proper, value) != value:
            raise WebCLException(
                "INVALID_IMAGE_FORMAT_DESCRIPTOR",
                f"{call}: the descriptor's {key} says {show(value)}, but its {proper} says {show(given[proper])}; "
                "give one of them",
            )
    return given


def _sides(call: str, size: object) -> list[tuple[str, Any]]:
    sides = values.as_list(size) or []
    if sides[2:] in ([0], [1]):
        sides.pop()
    if len(sides) not in (2, 3):
        raise WebCLException(
            "INVALID_IMAGE_SIZE", f"{call}: the descriptor's size must be [width, height], got {show(size)}"
        )
    return list(zip(("width", "height", "depth"), sides, strict=False))
