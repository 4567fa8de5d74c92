"""Canvases and images, on Pillow.

Pixels are moved exactly. Paths, text and scaling are each browser's own, so they are not drawn, and a canvas that has
been asked for them refuses to give its pixels back.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from webcl._extensions.html import pictures
from webcl._idl.coercion import to_integer, to_number, to_text, undefined
from webcl.js._arrays import Uint8ClampedArray
from webcl.js._document import document
from webcl.js._elements import KINDS, Element
from webcl.js._events import fire
from webcl.js._loop import loop
from webcl.js._objects import Host, Untranslated

if TYPE_CHECKING:
    from PIL.Image import Image as PillowImage

NOT_DRAWN = frozenset(
    "arc arcTo beginPath bezierCurveTo clip closePath ellipse fill fillText lineTo moveTo quadraticCurveTo rect "
    "restore rotate save scale setLineDash setTransform stroke strokeRect strokeText transform translate".split()
)


class ImageData(pictures.ImageData):
    """`webcl.ImageData`, whose `data` is indexed as in JavaScript."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._data = self._data.view(Uint8ClampedArray)


def _blank(width: int, height: int, colour: Any = 0) -> "PillowImage":
    from PIL import Image

    return Image.new("RGBA", (width, height), colour)


def _pillow(picture: Any) -> "PillowImage":
    from PIL import Image

    return Image.frombytes("RGBA", (picture.width, picture.height), picture.data.tobytes())


def _side(name: str, axis: int) -> Any:
    def read(picture: "_Picture") -> int:
        given = picture.getAttribute(name)
        return picture._natural_size()[axis] if given is None else to_integer(given.removesuffix("px"))

    return property(read, lambda picture, value: picture.setAttribute(name, to_integer(value)))


class _Picture(Element):
    width, height = _side("width", 0), _side("height", 1)

    def _natural_size(self) -> tuple[int, int]:
        return 300, 150

    def toPillow(self) -> "PillowImage":
        """The picture, to save or show."""
        raise NotImplementedError

    @property
    def data(self) -> Any:  # type: ignore[override]
        """The pixels, by which WebCL takes this for a picture. Nothing can be read into them."""
        return np.frombuffer(self.toPillow().tobytes(), np.uint8)


class HTMLImageElement(_Picture):
    _loaded: "tuple[str, PillowImage | None]" = ("", None)

    def _picture(self) -> "PillowImage | None":
        from PIL import Image, ImageOps

        if self._loaded[0] != self.src:
            try:
                with Image.open(document._file(self.src)) as file:
                    upright = ImageOps.exif_transpose(file)
                    self._loaded = (
                        self.src,
                        Image.frombytes("RGBA", upright.size, pictures.pixels_of("src", upright).tobytes()),
                    )
            except OSError:
                self._loaded = (self.src, None)
        return self._loaded[1]

    def _natural_size(self) -> tuple[int, int]:
        return picture.size if (picture := self._picture()) else (0, 0)

    def toPillow(self) -> "PillowImage":
        return self._picture() or _blank(0, 0)

    def setAttribute(self, name: str, value: object) -> None:
        super().setAttribute(name, value)
        if name == "src":
            loop.add(lambda: fire(self, "load" if self._picture() else "error"), 1, ())

    complete: bool = True

    @property
    def naturalWidth(self) -> int:
        return self._natural_size()[0]

    @property
    def naturalHeight(self) -> int:
        return self._natural_size()[1]


def Image(width: object = undefined, height: object = undefined) -> HTMLImageElement:
    """An image element. Setting its `src` loads one of the page's files."""
    image = HTMLImageElement("img")
    for name, value in (("width", width), ("height", height)):
        if value is not undefined:
            setattr(image, name, value)
    return image


class HTMLCanvasElement(_Picture):
    _pixels: "PillowImage | None" = None
    _context: "CanvasRenderingContext2D | None" = None
    #: What was asked for and not drawn.
    _missing = ""

    def setAttribute(self, name: str, value: object) -> None:
        super().setAttribute(name, value)
        if name in ("width", "height"):
            self._pixels, self._missing = None, ""

    def _surface(self) -> "PillowImage":
        self._pixels = self._pixels or _blank(self.width, self.height)
        return self._pixels

    def toPillow(self) -> "PillowImage":
        if self._missing:
            raise Untranslated(f"the canvas's pixels depend on {self._missing}, which webcl.js does not draw")
        return self._surface()

    def getContext(self, kind: str, *_: object) -> "CanvasRenderingContext2D":
        if kind != "2d":
            raise Untranslated(f"a canvas has only the 2d context, got {kind!r}")
        self._context = self._context or CanvasRenderingContext2D(self)
        return self._context


class CanvasRenderingContext2D(Host):
    fillStyle: Any = "#000000"
    globalAlpha: float = 1
    globalCompositeOperation: str = "source-over"
    canvas: HTMLCanvasElement

    def __init__(self, canvas: HTMLCanvasElement) -> None:
        self.canvas = canvas

    def __getattr__(self, name: str) -> Any:
        return (lambda *_: self._omit(name)) if name in NOT_DRAWN else super().__getattr__(name)

    def _omit(self, what: str) -> None:
        self.canvas._missing = self.canvas._missing or what

    def _whole(self, what: str, *values: object) -> list[int]:
        plain = self.globalAlpha == 1 and self.globalCompositeOperation == "source-over"
        if not plain or any(to_number(value) != to_integer(value) for value in values):
            self._omit(f"{what} with blending or between pixels")
        return list(map(to_integer, values))

    def createImageData(self, width: Any, height: object = undefined) -> ImageData:
        return (
            ImageData(width.width, width.height)
            if height is undefined
            else ImageData(to_integer(width), to_integer(height))
        )

    def getImageData(self, x: object, y: object, width: object, height: object) -> ImageData:
        left, top, columns, rows = map(to_integer, (x, y, width, height))
        part = self.canvas.toPillow().crop((left, top, left + columns, top + rows))
        return ImageData(Uint8ClampedArray(bytearray(part.tobytes())), columns, rows)

    def putImageData(self, image: ImageData, x: object, y: object) -> None:
        # A canvas keeps its colours multiplied by alpha, which loses those of clear pixels.
        stored = _pillow(image).convert("RGBa").convert("RGBA")
        self.canvas._surface().paste(stored, (to_integer(x), to_integer(y)))

    def drawImage(self, source: _Picture, *place: object) -> None:
        if isinstance(source, HTMLCanvasElement) and source._missing:
            return self._omit(source._missing)
        picture, numbers = source.toPillow(), self._whole("drawImage", *place)
        if len(numbers) == 8:
            left, top, width, height, *numbers = numbers
            picture = picture.crop((left, top, left + width, top + height))
        if tuple(numbers[2:]) not in ((), picture.size):
            return self._omit("a scaled image")
        return self.canvas._surface().alpha_composite(picture, (numbers[0], numbers[1]))

    def clearRect(self, x: object, y: object, width: object, height: object) -> None:
        self._paint(self._whole("clearRect", x, y, width, height), 0)

    def fillRect(self, x: object, y: object, width: object, height: object) -> None:
        from PIL import ImageColor

        try:
            colour = ImageColor.getrgb(to_text(self.fillStyle))
        except ValueError:
            colour = (0, 0, 0, 0)
        if len(colour) == 3:
            self._paint(self._whole("fillRect", x, y, width, height), colour)
        else:
            self._omit(f"the fill {to_text(self.fillStyle)}")

    def _paint(self, box: list[int], colour: Any) -> None:
        x, y, width, height = box
        (left, right), (top, bottom) = sorted((x, x + width)), sorted((y, y + height))
        self.canvas._surface().paste(colour, (left, top, right, bottom))


KINDS.update(img=HTMLImageElement, canvas=HTMLCanvasElement)
