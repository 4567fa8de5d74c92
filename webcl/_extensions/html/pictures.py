"""What stands for a browser's pictures: Pillow images, and `ImageData` or anything with its three members.

WebCL sees each as rows of 8-bit RGBA whose alpha is not premultiplied. Pillow is imported only by a caller
who has one of its images, so until then nothing can be one.
"""

import inspect
import io
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol, TypeGuard

import numpy as np

from webcl._arrays.array_buffer import to_count
from webcl._arrays.typed_arrays import Uint8ClampedArray
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._idl.values import Number
from webcl._memory.host import Bytes, HostMemory, as_array, byte_range, host_array
from webcl._memory.regions import Box
from webcl._runtime.interrupts import holding

if TYPE_CHECKING:
    from PIL.Image import Image as PillowImage


class Picture(Protocol):
    """A Pillow image, or an object that also has `data`. A video has these two members as well."""

    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...


PIXEL = 4

_CANVAS_MODES = ("RGBA", "RGB", "LA", "L")
#: Pillow clips these modes at 255. They are scaled instead: by the file's white, or else by the least of these
#: whites that holds the data.
_WHITES = {
    **dict.fromkeys(("I;16", "I;16L", "I;16B", "I;16N"), (65535,)),
    "I": (255, 65535, 2**31 - 1),
    "F": (1, 255, 65535),
}
_BITS_PER_SAMPLE, _SAMPLE_FORMAT = 258, 339  # TIFF's tags
_ABSENT = object()

#: Two reads may end at once, and each rewrites the whole of its canvas.
_painting = threading.RLock()


class ImageData:
    """Rows of RGBA bytes: `ImageData(width, height)`, all zero, or `ImageData(data, width, height=None)`.

    `data` is shared, not copied. Raises ValueError for a side of 0, or for data that the sides do not fit.
    """

    def __init__(self, data: HostMemory | Number, width: Number, height: Number | None = None) -> None:
        array = (
            None if not getattr(data, "ndim", 0) and values.as_integer(data) is not None else _bytes_of(data)
        )
        if array is None and height is not None:
            raise TypeError(
                f"ImageData takes (width, height) or (data, width, height), got {show(data)} first"
            )
        if array is None:
            columns, rows = to_count("width", data), to_count("height", width)
            array = np.zeros(columns * rows * PIXEL, np.uint8)
        else:
            columns = to_count("width", width)
            rows = array.size // (PIXEL * max(columns, 1)) if height is None else to_count("height", height)
        if not array.size or array.size != columns * rows * PIXEL:
            raise ValueError(
                f"ImageData needs 4 bytes for each of at least one pixel, got {array.size} for {columns} x {rows}"
            )
        self._data = (
            data if isinstance(data, Uint8ClampedArray) and data.ndim == 1 else array.view(Uint8ClampedArray)
        )
        self._width, self._height = columns, rows

    @property
    def data(self) -> Uint8ClampedArray:
        return self._data

    @property
    def width(self) -> int:
        return self._width

    @property
    def height(self) -> int:
        return self._height

    def __repr__(self) -> str:
        return f"ImageData({self._width}, {self._height})"

    def _repr_png_(self) -> bytes:
        """Has a notebook show the picture."""
        from PIL import Image

        file = io.BytesIO()
        Image.frombytes("RGBA", (self._width, self._height), self._data.tobytes()).save(file, "PNG")
        return file.getvalue()


def _bytes_of(data: object) -> Bytes:
    array = as_array(data)
    if array is None or array.dtype != np.uint8 or not array.flags.c_contiguous:
        raise TypeError(f"data must be a Uint8ClampedArray or other contiguous bytes, got {show(data)}")
    return byte_range(array, 0, array.size)


def is_pillow(value: object) -> "TypeGuard[PillowImage]":
    pillow = sys.modules.get("PIL.Image")
    return pillow is not None and isinstance(value, getattr(pillow, "Image", ()))


def is_picture(value: object) -> TypeGuard[Picture]:
    """Leaves `data` unread: it may be made on demand, for a size that is about to be refused."""
    if not hasattr(value, "width") or not hasattr(value, "height"):
        return False
    return is_pillow(value) or inspect.getattr_static(value, "data", _ABSENT) is not _ABSENT


def size_of(call: str, source: Picture) -> tuple[int, int]:
    """The width and height of a picture or video. Like a browser's, one that has not loaded is 0 x 0."""
    width = values.unsigned(call, "the source's width", source.width, "INVALID_HOST_PTR")
    height = values.unsigned(call, "the source's height", source.height, "INVALID_HOST_PTR")
    if not width and not height:
        raise WebCLException("INVALID_HOST_PTR", f"{call}: {show(source)} is 0 x 0; wait until it has loaded")
    if not width or not height:
        raise WebCLException("INVALID_IMAGE_SIZE", f"{call}: no side may be 0, got {width} x {height}")
    return width, height


def pixels_of(call: str, picture: Picture) -> Bytes:
    """The picture's RGBA bytes, in one dimension: those of `data` in place, or a copy of a Pillow image's."""
    width, height = size_of(call, picture)
    with _loading(call, picture):
        pixels = _decoded(picture) if is_pillow(picture) else _bytes_of(picture.data)  # type: ignore[attr-defined]
    if pixels.size != width * height * PIXEL:
        raise WebCLException(
            "INVALID_HOST_PTR",
            f"{call}: {width} x {height} pixels take {width * height * PIXEL} bytes, but data has {pixels.size}",
        )
    return pixels


def is_animated(call: str, image: "PillowImage") -> bool:
    """Whether a Pillow image's file has a second frame, which Pillow may have to read it to find out."""
    with _loading(call, image):
        return bool(getattr(image, "is_animated", False))


@contextmanager
def _loading(call: str, picture: Picture) -> Iterator[None]:
    """Pillow reads a file on first use, and has several errors for one that is broken or closed."""
    try:
        with translated(call):
            yield
    except (OSError, EOFError, SyntaxError, TypeError, ValueError) as error:
        raise WebCLException(
            "INVALID_HOST_PTR", f"{call}: {show(picture)} cannot be loaded: {error}"
        ) from error


def _decoded(image: "PillowImage") -> Bytes:
    if image.mode in _WHITES:
        return _from_deep_grey(image)
    if image.mode == "La":  # The one mode that Pillow has no direct way from.
        image = image.convert("LA")
    return np.frombuffer((image if image.mode == "RGBA" else image.convert("RGBA")).tobytes(), np.uint8)


def _from_deep_grey(image: "PillowImage") -> Bytes:
    image.load()
    levels = np.asarray(image).reshape(-1)
    brightest = levels.max(initial=0, where=np.isfinite(levels))
    whites = _whites(image)
    # Resampling overshoots a little, which must not darken the whole picture.
    white = next((white for white in whites if brightest < 2 * white), whites[-1])
    pixels = np.full((levels.size, PIXEL), 255, np.uint8)
    pixels[:, :3] = np.rint(np.nan_to_num(levels.astype(float).clip(0, white)) * (255 / white))[:, None]
    if "transparency" in image.info:
        pixels[levels == image.info["transparency"], 3] = 0
    return pixels.reshape(-1)


def _whites(image: "PillowImage") -> tuple[int, ...]:
    """Pillow widens these files' samples to 16 or 32 bits, but the file says how many of them it uses."""
    if image.mode == "I" and image.format in ("PNG", "PPM"):
        return (65535,)
    tags = getattr(image, "tag_v2", {})
    bits, signed = tags.get(_BITS_PER_SAMPLE, (32,))[0], tags.get(_SAMPLE_FORMAT) == (2,)
    return (2 ** (bits - signed) - 1,) if bits <= 16 and image.mode != "F" else _WHITES[image.mode]


def read_target(call: str, canvas: Picture) -> Bytes:
    """Memory for the device to read into: `data` itself, or for a Pillow image an array to `paint` from."""
    if not is_pillow(canvas):
        pixels = pixels_of(call, canvas)
        host_array(call, pixels, writing=True, error="INVALID_HOST_PTR")
        return pixels
    width, height = size_of(call, canvas)
    if canvas.mode not in _CANVAS_MODES:
        raise WebCLException(
            "INVALID_HOST_PTR",
            f"{call}: a canvas's mode must be one of {', '.join(_CANVAS_MODES)}, got {canvas.mode}; "
            'read into canvas.convert("RGBA")',
        )
    with _loading(call, canvas):
        canvas.load()
        return np.empty(width * height * PIXEL, np.uint8)


def paint(canvas: "PillowImage", target: Bytes, box: Box) -> None:
    """Puts the bytes of `target` that lie in `box` on a Pillow image, and leaves its others as they are."""
    holding(_painting, _paint, canvas, target, box)


def _paint(canvas: "PillowImage", target: Bytes, box: Box) -> None:
    from PIL import Image

    pixels = target
    if box.view(target).size < target.size:
        pixels = _decoded(canvas).copy()
        box.view(pixels)[...] = box.view(target)
    canvas.paste(Image.frombuffer("RGBA", canvas.size, pixels, "raw", "RGBA", 0, 1).convert(canvas.mode))
