"""Makes up launches for a kernel that we know only by its parameters."""

import re
from typing import NamedTuple

import numpy as np

IMAGE_SIDE = 64
LOCAL_BYTES = 4096
_CONSTANT_BYTES = 4096
# For one, two and three dimensions. A range has two such groups along each.
_GROUPS = [(64,), (16, 16), (4, 4, 4)]
_ELEMENTS = "char uchar short ushort int uint long ulong half float double"
_DTYPES = dict(zip(_ELEMENTS.split(), "bBhHiIqQefd", strict=True))


class Signature(NamedTuple):
    """A kernel, with the `getArgInfo` of each parameter as (type, address space).

    An image's type is followed by that of its channels, as in "image2d_t uint".
    """

    name: str
    parameters: list[tuple[str, str]]
    group: tuple[int, ...]


class Scenario(NamedTuple):
    """Each integer argument is `count`, or else the range's width, and each integer in a buffer is below it."""

    name: str
    count: int | None
    buffer_bytes: int


SCENARIOS = [
    Scenario("as many elements as work-items", None, 1 << 18),
    Scenario("fewer elements than work-items", 5, 1 << 18),
    Scenario("buffers that are too small", 5, 128),
]


class Argument(NamedTuple):
    """`kind` is "value", "buffer", "local", "image" or "sampler"."""

    kind: str
    data: np.ndarray | None = None


class Launch(NamedTuple):
    kernel: str
    size: tuple[int, ...]
    group: tuple[int, ...]
    arguments: list[Argument]


def text_of(source: str, kernel: str) -> str:
    """The text from a kernel's name to the next kernel."""
    found = re.search(rf"\b{kernel}\s*\(.*?(?=\b(?:__)?kernel\s+void|\Z)", source, re.DOTALL)
    return found[0] if found else source


def channel_type(text: str, image: str) -> str:
    """What a kernel's text takes an image to hold. Any other type would give undefined results."""
    found = re.search(rf"_image(u?)i\s*\(\s*{image}\b", text)
    return f"{found[1]}int" if found else "float"


def group_for(text: str, required: tuple[int, ...]) -> tuple[int, ...]:
    """A group with as many dimensions as a kernel's text asks about, of the size that it requires, if any."""
    axes = re.findall(r"get_(?:global|local|group)_id\s*\(\s*([012])\s*\)", text)
    group = _GROUPS[int(max(axes, default="0"))]
    if not any(required):
        return group
    return required if max(required[len(group) :], default=1) > 1 else required[: len(group)]


def make_launch(signature: Signature, scenario: Scenario) -> Launch:
    """The same launch each time it is asked for."""
    size = tuple(2 * side for side in signature.group)
    count, numbers = scenario.count or size[0], np.random.default_rng(0)
    arguments = [
        _argument(type_name, address, count, scenario.buffer_bytes, numbers)
        for type_name, address in signature.parameters
    ]
    return Launch(signature.name, size, signature.group, arguments)


def _argument(type_name: str, address: str, count: int, size: int, numbers: np.random.Generator) -> Argument:
    if address == "local":
        return Argument("local")
    if type_name == "sampler_t":
        return Argument("sampler")
    if type_name.startswith("image2d_t"):
        dtype = np.dtype(_DTYPES[type_name.split()[1]])
        pixels = numbers.random((IMAGE_SIDE, IMAGE_SIDE, 4)) * (1 if dtype.kind == "f" else 256)
        return Argument("image", pixels.astype(dtype))
    # A structure is filled with small integers, which are harmless whatever its members take them for.
    element = type_name.rstrip("0123456789")
    dtype = np.dtype(_DTYPES.get(element, "i"))
    if address == "private":
        value = 0.75 if dtype.kind == "f" else min(count, np.iinfo(dtype).max)
        lanes = int(type_name.removeprefix(element) or 1)
        return Argument("value", np.full(4 if lanes == 3 else lanes, value, dtype))
    length = min(size, _CONSTANT_BYTES if address == "constant" else size) // dtype.itemsize
    data = numbers.random(length) if dtype.kind == "f" else numbers.integers(0, count, length)
    return Argument("buffer", data.astype(dtype))
