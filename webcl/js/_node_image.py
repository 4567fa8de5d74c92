"""node-image, on Pillow. As in FreeImage, pixels are BGR or BGRA, and rows are padded to 4 bytes and run upwards."""

import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from webcl._extensions.html.pictures import pixels_of
from webcl._idl.coercion import Undefined, to_integer, undefined
from webcl.js._buffer import Buffer
from webcl.js._errors import Error
from webcl.js._objects import Host

if TYPE_CHECKING:
    from PIL.Image import Image as PillowImage

#: For each number of bits in a pixel, Pillow's mode and the order of the channels.
_LAYOUTS = {8: ("L", "L"), 24: ("RGB", "BGR"), 32: ("RGBA", "BGRA")}
_SUFFIXES = {0: ".bmp", 2: ".jpg", 13: ".png", 18: ".tif"}


def _picture(pixels: Any, width: int, height: int, pitch: int, depth: int) -> "PillowImage":
    from PIL import Image

    mode, order = _LAYOUTS[depth]
    return Image.frombytes(mode, (width, height), np.asarray(pixels).tobytes(), "raw", order, pitch, -1)


def decoded(file: str | io.BytesIO) -> "tuple[PillowImage, bool] | None":
    """A file's picture in RGBA, and whether it has alpha of its own. None if it is no picture."""
    from PIL import Image

    try:
        with Image.open(file) as picture:
            pixels = pixels_of("Image.load", picture).tobytes()
            return Image.frombytes("RGBA", picture.size, pixels), picture.has_transparency_data
    except (OSError, Image.DecompressionBombError):
        return None


def encoded(suffix: str, pixels: Any, width: int, height: int, pitch: int, depth: int) -> bytes | None:
    """The file that has this suffix and these pixels, or None if there can be none."""
    from PIL import Image

    kind, file = Image.registered_extensions().get(suffix.lower()), io.BytesIO()
    try:
        picture = _picture(pixels, width, height, pitch, depth)
        (picture.convert("RGB") if kind == "JPEG" else picture).save(file, kind)
    except (OSError, ValueError, KeyError):
        return None
    return file.getvalue()


def _written(file: str, contents: bytes | None) -> bool:
    try:
        return contents is not None and Path(file).write_bytes(contents) > 0
    except OSError:
        return False


class Bitmap(Host):
    width: int
    height: int
    bpp: int
    pitch: int
    buffer: Buffer
    type: int = 1
    redMask: int = 0xFF0000
    greenMask: int = 0xFF00
    blueMask: int = 0xFF

    def __init__(self, picture: "PillowImage", bpp: int) -> None:
        mode, order = _LAYOUTS[bpp]
        self.width, self.height = picture.size
        self.bpp, self.pitch = bpp, (self.width * bpp // 8 + 3) & ~3
        self.buffer = Buffer(bytearray(picture.convert(mode).tobytes("raw", order, self.pitch, -1)))

    def _contents(self) -> tuple[Buffer, int, int, int, int]:
        return self.buffer, self.width, self.height, self.pitch, self.bpp

    def convertTo24Bits(self) -> "Bitmap":
        return Bitmap(_picture(*self._contents()), 24)

    def convertTo32Bits(self) -> "Bitmap":
        return Bitmap(_picture(*self._contents()), 32)

    def unload(self) -> None:
        """Does nothing."""

    def save(self, format: int, file: str) -> None:
        if not _written(file, encoded(_SUFFIXES.get(format, Path(file).suffix), *self._contents())):
            raise Error(f"node-image: cannot save {file}")


class _Image(Host):
    FIF_BMP, FIF_JPEG, FIF_PNG, FIF_TIFF = _SUFFIXES

    def load(self, file: str) -> "Bitmap | Undefined":
        if (found := decoded(file)) is None:
            print(f"webcl: node-image: {file} is missing, or is no picture", file=sys.stderr)
            return undefined  # type: ignore[no-any-return]
        picture, has_alpha = found
        return Bitmap(picture, 32 if has_alpha else 24)

    def save(
        self,
        file: str,
        pixels: Any,
        width: Any,
        height: Any,
        pitch: Any = undefined,
        bpp: Any = 32,
        *_: object,
    ) -> bool:
        sizes = to_integer(width), to_integer(height), to_integer(pitch, to_integer(width) * 4)
        return _written(file, encoded(Path(file).suffix, pixels, *sizes, to_integer(bpp)))


class NodeImage(Host):
    Image = _Image()
