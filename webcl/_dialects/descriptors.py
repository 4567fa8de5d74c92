"""Image descriptors with the older names for their members."""

from webcl._extensions.html.pictures import is_picture
from webcl._extensions.html.video import is_video
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, warn
from webcl._memory.formats import CHANNEL_TYPES, DEFAULTS, OLDER_MEMBERS, RENAMED, WebCLImageDescriptor


class OlderDescriptor(WebCLImageDescriptor):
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


def members(descriptor: object) -> dict[str, object]:
    """Those of a descriptor. A picture or video has none, though it may be a dataclass too."""
    return {} if is_picture(descriptor) or is_video(descriptor) else values.members(descriptor) or {}


def modernized(call: str, descriptor: object) -> dict[str, object]:
    """The members of a descriptor, with those of 1.0 in place of older ones."""
    given = members(descriptor)
    if isinstance(descriptor, WebCLImageDescriptor) and given.keys() & OLDER_MEMBERS:
        # Its defaults contradict nothing.
        given = {key: value for key, value in given.items() if key not in DEFAULTS or DEFAULTS[key] != value}
    if "channelDataType" in given and values.as_integer(given["channelDataType"]) not in CHANNEL_TYPES:
        warn(
            f"{call}: channelDataType is ignored, since {show(given.pop('channelDataType'))} is no channel type"
        )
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


def _sides(call: str, size: object) -> list[tuple[str, object]]:
    sides = values.as_list(size) or []
    if sides[2:] in ([0], [1]):
        sides.pop()
    if len(sides) not in (2, 3):
        raise WebCLException(
            "INVALID_IMAGE_SIZE", f"{call}: the descriptor's size must be [width, height], got {show(size)}"
        )
    return list(zip(("width", "height", "depth"), sides, strict=False))
