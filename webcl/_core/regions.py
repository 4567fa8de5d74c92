"""The extents of transfers and copies. We compute every one: drivers check too little, and pyopencl nothing."""

from typing import NamedTuple

import numpy as np

from webcl._core import values
from webcl._core.errors import WebCLException
from webcl._core.memory import Image


class Box(NamedTuple):
    """Rows of bytes in linear memory: `region` is bytes per row, rows per slice, and slices."""

    start: int
    region: tuple[int, ...]
    row_pitch: int
    slice_pitch: int

    @property
    def end(self) -> int:
        width, height, depth = self.region
        return self.start + (depth - 1) * self.slice_pitch + (height - 1) * self.row_pitch + width

    @property
    def origin(self) -> tuple[int, int, int]:
        z, rest = divmod(self.start, self.slice_pitch)
        y, x = divmod(rest, self.row_pitch)
        return x, y, z

    @property
    def pitches(self) -> tuple[int, int]:
        return self.row_pitch, self.slice_pitch

    def moved(self, distance: int) -> "Box":
        return self._replace(start=self.start + distance)


def check_span(call: str, what: str, start: int, count: int, size: int) -> None:
    if start + count > size:
        raise WebCLException(
            "INVALID_VALUE",
            f"{call}: bytes {start} to {start + count} are needed of {what}, which has only {size}",
        )


def check_whole_elements(call: str, what: str, count: int, element_size: int) -> None:
    if count % element_size:
        raise WebCLException(
            "INVALID_VALUE",
            f"{call}: {what} must be a multiple of hostPtr's {element_size}-byte elements, got {count}",
        )


def read_region(call: str, what: str, value: object, length: int) -> tuple[int, ...]:
    region = values.unsigneds(call, what, value, length)
    if 0 in region:
        raise WebCLException("INVALID_VALUE", f"{call}: no side of {what} may be 0, got {region}")
    return region


def read_pitch(call: str, what: str, value: object, packed: int) -> int:
    """A pitch in bytes, where 0 stands for the `packed` one."""
    pitch = values.unsigned(call, what, value)
    if 0 < pitch < packed:
        raise WebCLException(
            "INVALID_VALUE", f"{call}: {what} must be 0 or at least {packed} bytes, got {pitch}"
        )
    return pitch or packed


def read_box(
    call: str, side: str, origin: object, region: tuple[int, ...], pitches: tuple[object, object], size: int
) -> Box:
    """One side of a rectangle call, such as "src" or "host", which must lie within `size` bytes."""
    x, y, z = values.unsigneds(call, f"{side}Origin", origin, 3)
    row_pitch = read_pitch(call, f"{side}RowPitch", pitches[0], region[0])
    slice_pitch = read_pitch(call, f"{side}SlicePitch", pitches[1], region[1] * row_pitch)
    box = Box(z * slice_pitch + y * row_pitch + x, region, row_pitch, slice_pitch)
    check_span(call, f"the {side} memory", box.start, box.end - box.start, size)
    return box


def for_driver(first: Box, second: Box) -> list[tuple[Box, Box]]:
    """The two sides of a rectangle call, as one or more pairs that every driver takes.

    WebCL allows any slice pitch, and OpenCL only a multiple of the row pitch. Other ones go slice by slice.
    """
    width, height, depth = first.region
    if depth > 1 and not any(box.slice_pitch % box.row_pitch for box in (first, second)):
        return [(first, second)]

    def one_slice(box: Box, z: int) -> Box:
        row_pitch = box.row_pitch if height > 1 else width
        return Box(box.start + z * box.slice_pitch, (width, height, 1), row_pitch, row_pitch * height)

    return [(one_slice(first, z), one_slice(second, z)) for z in range(depth)]


def boxes_overlap(first: Box, second: Box) -> bool:
    """Whether two boxes of one region share a byte. Their rows may interleave without doing so."""
    if first.end <= second.start or second.end <= first.start:
        return False
    width, height, depth = first.region
    # A pitch that is never stepped by may be too large for 64-bit arithmetic.
    limit = max(first.end, second.end)
    first_rows, first_slices, rows, slices = (
        min(pitch, limit) for pitch in (*first.pitches, *second.pitches)
    )
    for chunk in range(0, height * depth, 1 << 20):
        z, y = np.divmod(np.arange(chunk, min(chunk + (1 << 20), height * depth)), height)
        # For each row of `first`: its last byte, and the last row of `second` that starts no later.
        last = first.start - second.start + z * first_slices + y * first_rows + width - 1
        nearest = np.clip(last // slices, 0, depth - 1) * slices
        nearest += np.clip((last - nearest) // rows, 0, height - 1) * rows
        if np.any((last >= 0) & (last - nearest < 2 * width - 1)):
            return True
    return False


def read_image_origin(
    call: str, what: str, value: object, region: tuple[int, ...], image: Image
) -> tuple[int, ...]:
    """The origin of a `region` that must lie within `image`."""
    origin = values.unsigneds(call, what, value, len(image._shape))
    if len(region) != len(origin) or any(
        a + n > size for a, n, size in zip(origin, region, image._shape, strict=True)
    ):
        raise WebCLException(
            "INVALID_VALUE",
            f"{call}: a region of {region} at {what} {origin} is outside an image of {image._shape}",
        )
    return origin
