"""What stands behind the modules that node-webcl's programs require: its `clUtils`, and node-image, on Pillow."""

import base64
import io
from types import SimpleNamespace

from webcl import clu
from webcl._bridge.table import Table, hidden_interface
from webcl._memory.host import Array


def decodeImage(file: Array) -> list[object] | None:
    """The width, the height, whether it has alpha, and its RGBA pixels in base64. None if it is no picture."""
    from webcl.js._node_image import decoded

    if (found := decoded(io.BytesIO(file.tobytes()))) is None:
        return None
    picture, has_alpha = found
    return [picture.width, picture.height, has_alpha, base64.b64encode(picture.tobytes()).decode()]


def encodeImage(suffix: str, pixels: Array, width: int, height: int, pitch: int, depth: int) -> str | None:
    """A file, in base64, from FreeImage's pixels: BGR or BGRA, with the bottom row first. None if it cannot be."""
    from webcl.js._node_image import encoded

    file = encoded(suffix, pixels, width, height, pitch, depth)
    return None if file is None else base64.b64encode(file).decode()


def add_to(table: Table, *, images: bool) -> SimpleNamespace:
    """Gives `table` the helpers as an interface. A page has no use for Pillow, and so gets no way to it."""
    functions = {name: getattr(clu, name) for name in clu.__all__}
    if images:
        functions |= {"decodeImage": decodeImage, "encodeImage": encodeImage}
    table["interfaces"]["clu"] = hidden_interface({name: {"required": 0} for name in functions})
    return SimpleNamespace(**functions)
