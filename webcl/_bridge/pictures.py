"""ImageData, canvases, image elements and videos, in the forms that the HTML extensions take."""

from webcl._idl.errors import WebCLException
from webcl._memory.host import Bytes

PIXEL = 4


class Picture:
    """`pixels` is empty if the element has not loaded, or is too large to send. The library looks at the size first."""

    def __init__(self, name: str, size: tuple[int, int], loaded: bool, pixels: Bytes) -> None:
        self._name = name
        self.width, self.height = size
        self.loaded = loaded
        self.pixels = pixels

    @property
    def data(self) -> Bytes:
        if not self.loaded:
            raise ValueError("wait for its load event")
        if self.pixels.size < self.width * self.height * PIXEL:
            raise WebCLException(
                "OUT_OF_HOST_MEMORY", f"{self.width} x {self.height} pixels are more than one call may carry"
            )
        return self.pixels

    def __repr__(self) -> str:
        return f"[object {self._name}]"


class Video:
    """One for each video element, since an image is bound to its video. It has the frame of the latest call."""

    width = height = 0
    _frame: Picture | None = None

    def show(self, frame: Picture) -> None:
        self._frame = frame
        self.width, self.height = (frame.width, frame.height) if frame.loaded else (0, 0)

    def currentFrame(self) -> Picture | None:
        return self._frame

    def __repr__(self) -> str:
        return "[object HTMLVideoElement]"
