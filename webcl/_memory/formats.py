"""Image formats, and WebCLImageDescriptor."""

import dataclasses
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from webcl import constants as cl
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, warn

#: The members that the older dialects had, each with the one in 1.0. `size` held the width and the height.
RENAMED = {"order": "channelOrder", "data_type": "channelType", "channelDataType": "channelType"}
OLDER_MEMBERS = (*RENAMED, "size")
_MEMBERS_FOR_3D = ("depth", "slicePitch")

#: The number of channels that each channel order stores.
_CHANNELS = {
    **dict.fromkeys(("R", "A", "INTENSITY", "LUMINANCE"), 1),
    **dict.fromkeys(("RG", "RA", "Rx"), 2),
    **dict.fromkeys(("RGB", "RGx"), 3),
    **dict.fromkeys(("RGBA", "BGRA", "ARGB", "RGBx"), 4),
}
#: Bytes per channel, and for the packed types per pixel.
_CHANNEL_BYTES = {
    **dict.fromkeys(("SNORM_INT8", "UNORM_INT8", "SIGNED_INT8", "UNSIGNED_INT8"), 1),
    **dict.fromkeys(("SNORM_INT16", "UNORM_INT16", "SIGNED_INT16", "UNSIGNED_INT16", "HALF_FLOAT"), 2),
    **dict.fromkeys(("SIGNED_INT32", "UNSIGNED_INT32", "FLOAT"), 4),
}
_PACKED_BYTES = {"UNORM_SHORT_565": 2, "UNORM_SHORT_555": 2, "UNORM_INT_101010": 4}

CHANNEL_TYPES = frozenset(getattr(cl, name) for name in (*_CHANNEL_BYTES, *_PACKED_BYTES))
_NAMES = {getattr(cl, name): name for name in (*_CHANNELS, *_CHANNEL_BYTES, *_PACKED_BYTES)}


def name_of(constant: int) -> str:
    """That of a channel order or type."""
    return _NAMES.get(constant, str(constant))


class Format(NamedTuple):
    order: int
    type: int

    @property
    def is_known(self) -> bool:
        """Whether WebCL has names for it. Later versions of OpenCL add formats, such as sRGB."""
        return self.order in _NAMES and self.type in _NAMES

    @property
    def pixel_size(self) -> int:
        kind = _NAMES[self.type]
        return _PACKED_BYTES.get(kind) or _CHANNELS[_NAMES[self.order]] * _CHANNEL_BYTES[kind]

    def __str__(self) -> str:
        return f"{_NAMES[self.order]} {_NAMES[self.type]}"


@dataclasses.dataclass(eq=False, repr=False)
class WebCLImageDescriptor:
    """The format of an image, its size in pixels, and the bytes from one row of its host data to the next."""

    channelOrder: int = cl.RGBA
    channelType: int = cl.UNORM_INT8
    width: int = 0
    height: int = 0
    rowPitch: int = 0

    def __eq__(self, other: object) -> bool:
        """Each entry point returns a subclass, which a dataclass's own comparison would tell from this."""
        if not isinstance(other, WebCLImageDescriptor):
            return NotImplemented
        return dataclasses.astuple(self) == dataclasses.astuple(other)

    def __repr__(self) -> str:
        order, kind = (
            values.name_of(each, _NAMES.values()) for each in (self.channelOrder, self.channelType)
        )
        sizes = f"width={self.width!r}, height={self.height!r}, rowPitch={self.rowPitch!r}"
        return f"WebCLImageDescriptor(channelOrder={order}, channelType={kind}, {sizes})"


Descriptor: TypeAlias = WebCLImageDescriptor | Mapping[str, object]
DEFAULTS = vars(WebCLImageDescriptor())


def format_of(descriptor: WebCLImageDescriptor) -> Format:
    return Format(descriptor.channelOrder, descriptor.channelType)


def read_descriptor(call: str, descriptor: object) -> WebCLImageDescriptor:
    """A dict or dataclass as a descriptor of integers."""
    error, given = "INVALID_IMAGE_FORMAT_DESCRIPTOR", values.members(descriptor)
    if given is None:
        raise WebCLException(
            error, f"{call}: descriptor must be a dict or WebCLImageDescriptor, got {show(descriptor)}"
        )
    check_members(call, given)
    given = DEFAULTS | given
    return WebCLImageDescriptor(
        values.enum(call, "channelOrder", given["channelOrder"], _CHANNELS, error),
        values.enum(call, "channelType", given["channelType"], _CHANNEL_BYTES | _PACKED_BYTES, error),
        *(
            values.unsigned(call, key, given[key], "INVALID_IMAGE_SIZE")
            for key in ("width", "height", "rowPitch")
        ),
    )


def check_members(call: str, given: Mapping[str, object]) -> None:
    """Web IDL ignores a member that it does not know, which here would make another image than was meant."""
    if older := [key for key in given if key in OLDER_MEMBERS]:
        raise WebCLException(
            "INVALID_IMAGE_SIZE" if "size" in older else "INVALID_IMAGE_FORMAT_DESCRIPTOR",
            f"{call}: a WebCLImageDescriptor has no {' or '.join(older)}",
        )
    for key in given:
        if key not in DEFAULTS and key not in _MEMBERS_FOR_3D:
            warn(
                f"{call}: the descriptor's {show(key)} is ignored; the nearest member is {_nearest(str(key))!r}"
            )


def _nearest(key: str) -> str:
    import difflib

    known = {name.lower(): RENAMED.get(name, name) for name in (*DEFAULTS, *RENAMED)}
    return known[difflib.get_close_matches(key[:100].lower(), known, 1, 0)[0]]
