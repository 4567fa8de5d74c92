"""Image formats, and WebCLImageDescriptor."""

import dataclasses
from collections.abc import Mapping
from typing import Any, TypeAlias

from webcl import constants as cl
from webcl._idl import values
from webcl._idl.errors import WebCLException, show

Format: TypeAlias = tuple[int, int]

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

_NAMES = {getattr(cl, name): name for name in (*_CHANNELS, *_CHANNEL_BYTES, *_PACKED_BYTES)}


@dataclasses.dataclass
class WebCLImageDescriptor:
    """The format of an image, its size in pixels, and the bytes from one row of its host data to the next."""

    channelOrder: int = cl.RGBA
    channelType: int = cl.UNORM_INT8
    width: int = 0
    height: int = 0
    rowPitch: int = 0


Descriptor: TypeAlias = WebCLImageDescriptor | Mapping[str, Any]


def read_descriptor(call: str, descriptor: object) -> WebCLImageDescriptor:
    """A dict or dataclass as a descriptor of integers. As in Web IDL, other members are ignored."""
    if dataclasses.is_dataclass(descriptor):
        descriptor = {field.name: getattr(descriptor, field.name) for field in dataclasses.fields(descriptor)}
    if not isinstance(descriptor, Mapping):
        raise WebCLException(
            "INVALID_IMAGE_FORMAT_DESCRIPTOR",
            f"{call}: descriptor must be a dict or WebCLImageDescriptor, got {show(descriptor)}",
        )
    given = {**vars(WebCLImageDescriptor()), **descriptor}
    error = "INVALID_IMAGE_FORMAT_DESCRIPTOR"
    return WebCLImageDescriptor(
        values.enum(call, "channelOrder", given["channelOrder"], _CHANNELS, error),
        values.enum(call, "channelType", given["channelType"], _CHANNEL_BYTES | _PACKED_BYTES, error),
        *(
            values.unsigned(call, key, given[key], "INVALID_IMAGE_SIZE")
            for key in ("width", "height", "rowPitch")
        ),
    )


def is_known(image_format: Format) -> bool:
    """Whether WebCL has names for it. Later versions of OpenCL add formats, such as sRGB."""
    return all(part in _NAMES for part in image_format)


def pixel_size(image_format: Format) -> int:
    order, kind = (_NAMES[part] for part in image_format)
    return _PACKED_BYTES.get(kind) or _CHANNELS[order] * _CHANNEL_BYTES[kind]


def format_name(image_format: Format) -> str:
    return " ".join(_NAMES[part] for part in image_format)
