"""What stands behind the modules that node-webcl's programs require: its `clUtils`, and node-image, on Pillow."""

import base64
import io
from types import SimpleNamespace

import numpy as np

from webcl import clu
from webcl._bridge.table import Table, hidden_interface
from webcl._extensions.html.pictures import pixels_of
from webcl._memory.host import Array


def decodeImage(file: Array) -> list[object] | None:
    """The width, the height, whether it has alpha, and its RGBA pixels in base64. None if it is no picture."""
    from PIL import Image

    try:
        with Image.open(io.BytesIO(file.tobytes())) as picture:
            pixels = base64.b64encode(pixels_of("Image.load", picture).data).decode()
            return [picture.width, picture.height, picture.has_transparency_data, pixels]
    except (OSError, Image.DecompressionBombError):
        return None


def encodeImage(suffix: str, pixels: Array, width: int, height: int, pitch: int, depth: int) -> str | None:
    """A file, in base64, from FreeImage's pixels: BGR or BGRA, with the bottom row first. None if it cannot be."""
    from PIL import Image

    kind, file = Image.registered_extensions().get(suffix.lower()), io.BytesIO()
    try:
        mode, order = {8: ("L", "L"), 24: ("RGB", "BGR"), 32: ("RGBA", "BGRA")}[depth]
        picture = Image.frombytes(
            mode, (width, height), np.asarray(pixels).tobytes(), "raw", order, pitch, -1
        )
        (picture.convert("RGB") if kind == "JPEG" else picture).save(file, kind)
    except (OSError, ValueError, KeyError):
        return None
    return base64.b64encode(file.getvalue()).decode()


def add_to(table: Table, *, images: bool) -> SimpleNamespace:
    """Gives `table` the helpers as an interface. A page has no use for Pillow, and so gets no way to it."""
    functions = {name: getattr(clu, name) for name in clu.__all__}
    if images:
        functions |= {"decodeImage": decodeImage, "encodeImage": encodeImage}
    table["interfaces"]["clu"] = hidden_interface({name: {"required": 0} for name in functions})
    return SimpleNamespace(**functions)
