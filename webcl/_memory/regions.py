"""The extents of transfers and copies. We compute every one: drivers check too little."""

from typing import NamedTuple

import numpy as np

from webcl._idl import values
from webcl._idl.errors import WebCLException
from webcl._memory.host import Bytes
from webcl._memory.objects import Image


class Layout(NamedTuple):
    """One side of a rectangle call, as the caller gave it."""

    origin: object
    row_pitch: object
    slice_pitch: object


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
    def padded_end(self) -> int:
        return self.start + self.region[2] * self.slice_pitch

    @property
    def origin(self) -> tuple[int, int, int]:
        z, rest = divmod(self.start, self.slice_pitch)
        y, x = divmod(rest, self.row_pitch)
        return x, y, z

    @property
    def pitches(self) -> tuple[int, int]:
        return self.row_pitch, self.slice_pitch

    def part(self, z: int, slices: int, y: int, rows: int) -> "Box":
        """Some rows of some slices. A pitch that it never steps by is made the packed one."""
        width = self.region[0]
        row_pitch = self.row_pitch if rows > 1 or slices > 1 else width
        slice_pitch = self.slice_pitch if slices > 1 else rows * row_pitch
        start = self.start + z * self.slice_pitch + y * self.row_pitch
        return Box(start, (width, rows, slices), row_pitch, slice_pitch)

    def moved(self, distance: int) -> "Box":
        return self._replace(start=self.start + distance)

    def view(self, memory: Bytes) -> Bytes:
        """The bytes of `memory` that lie in this box, by slice and row."""
        # A pitch that is never stepped by may be too large for NumPy.
        strides = [min(pitch, memory.size) for pitch in (self.slice_pitch, self.row_pitch, 1)]
        return np.ndarray(self.region[::-1], np.uint8, memory.data, self.start, strides)


def span(count: int, start: int = 0) -> Box:
    """Adjacent bytes."""
    return Box(start, (count, 1, 1), count, count)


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


def read_box(call: str, side: str, layout: Layout, region: tuple[int, ...], size: int) -> Box:
    """One side of a rectangle call, such as "src" or "host", which must lie within `size` bytes."""
    x, y, z = values.unsigneds(call, f"{side}Origin", layout.origin, 3)
    row_pitch = read_pitch(call, f"{side}RowPitch", layout.row_pitch, region[0])
    slice_pitch = read_pitch(call, f"{side}SlicePitch", layout.slice_pitch, region[1] * row_pitch)
    box = Box(z * slice_pitch + y * row_pitch + x, region, row_pitch, slice_pitch)
    check_span(call, f"the {side} memory", box.start, box.end - box.start, size)
    return box


def for_driver(first: Box, second: Box, sizes: tuple[int | None, int | None]) -> list[tuple[Box, Box]]:
    """The two sides of a rectangle call, as one or more pairs that every driver takes.

    `sizes` has the size of each side that is a buffer. A driver may want room in it for the padding after
    the last row and slice, so near its end those go on their own. OpenCL also wants a slice pitch that is a
    multiple of the row pitch, which WebCL does not; other ones go slice by slice.
    """
    _, height, depth = first.region

    def part(z: int, slices: int, y: int, rows: int) -> tuple[Box, Box]:
        return first.part(z, slices, y, rows), second.part(z, slices, y, rows)

    def fits(pair: tuple[Box, Box]) -> bool:
        return all(size is None or box.padded_end <= size for box, size in zip(pair, sizes, strict=True))

    if any(box.slice_pitch % box.row_pitch for box in (first, second)):
        pairs = [part(z, 1, 0, height) for z in range(depth - 1)]
    elif fits(whole := part(0, depth, 0, height)):
        return [whole]
    else:
        pairs = [part(0, depth - 1, 0, height)] if depth > 1 else []
    if fits(last_slice := part(depth - 1, 1, 0, height)):
        return [*pairs, last_slice]
    return [*pairs, part(depth - 1, 1, 0, height - 1), part(depth - 1, 1, height - 1, 1)]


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
    origin = values.unsigneds(call, what, value, len(image.shape))
    if len(region) != len(origin) or any(
        a + n > size for a, n, size in zip(origin, region, image.shape, strict=True)
    ):
        raise WebCLException(
            "INVALID_VALUE",
            f"{call}: a region of {region} at {what} {origin} is outside an image of {image.shape}",
        )
    return origin


def pixel_box(
    call: str, image: Image, sides: tuple[int, ...], row_pitch: object, slice_pitch: object = 0
) -> Box:
    """Where a region of pixels lies in host memory with these pitches, of which 0 means packed."""
    width, height, depth = (*sides, 1)[:3]
    rows = read_pitch(call, "hostRowPitch", row_pitch, width * image.pixel_size)
    slices = read_pitch(call, "the slice pitch", slice_pitch, height * rows)
    return Box(0, (width * image.pixel_size, height, depth), rows, slices)


def box_in(image: Image, corner: tuple[int, ...], sides: tuple[int, ...]) -> Box:
    """Where a region of pixels would lie if the image were packed."""
    width, height, depth = (*sides, 1)[:3]
    rows = image.shape[0] * image.pixel_size
    pitches = rows, rows * image.shape[1]
    start = sum(a * b for a, b in zip(corner, (image.pixel_size, *pitches), strict=False))
    return Box(start, (width * image.pixel_size, height, depth), *pitches)
