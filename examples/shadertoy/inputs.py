"""The parameters that a kernel may declare after `picture` and `time`, by name and in any order."""

import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from errors import MUST_DEFINE, KernelError, ShadertoyError, log
from PIL import Image, ImageOps, UnidentifiedImageError

from webcl import WebCL, WebCLCommandQueue, WebCLException, WebCLImage, WebCLKernel

CHANNELS = [f"channel{number}" for number in range(4)]
DECLARATIONS = {
    "mouse": "float4",
    "frame": "int",
    **dict.fromkeys(["previous", *CHANNELS], "read_only image2d_t"),
}


class Frame(NamedTuple):
    """What changes from one frame to the next."""

    time: float
    number: int
    mouse: tuple[float, float, float, float] = (0, 0, 0, 0)


class Channel(NamedTuple):
    """A picture's file."""

    name: str
    content: bytes


class Inputs:
    """Sets a kernel's channels once, and its other parameters for each frame."""

    def __init__(self, kernel: WebCLKernel, queue: WebCLCommandQueue, channels: Sequence[Channel]) -> None:
        self.kernel = kernel
        self.positions = dict(declared(kernel, at) for at in range(2, kernel.getInfo(WebCL.KERNEL_NUM_ARGS)))
        for number, name in enumerate(CHANNELS):
            if name in self.positions:
                if number >= len(channels):
                    raise KernelError(
                        f"The kernel takes {name}, so it needs {number + 1} of --channel FILE, and has {len(channels)}."
                    )
                kernel.setArg(self.positions[name], upload(queue, channels[number]))
            elif number < len(channels):
                log.info("%s is not used, since the kernel takes no %s.", channels[number].name, name)

    def set(self, frame: Frame, previous: WebCLImage | None = None) -> None:
        for name, value in ("mouse", frame.mouse), ("frame", frame.number), ("previous", previous):
            if name in self.positions and value is not None:
                self.kernel.setArg(self.positions[name], value)


def declared(kernel: WebCLKernel, position: int) -> tuple[str, int]:
    """Return a parameter's name and position, if it is one of ours."""
    info = kernel.getArgInfo(position)
    written = f"{info.accessQualifier} {info.typeName}".removeprefix("none ")
    if DECLARATIONS.get(info.name) != written or (
        info.accessQualifier == "none" and info.addressQualifier != "private"
    ):
        choices = "".join(f"\n    {kind} {name}" for name, kind in DECLARATIONS.items())
        raise KernelError(
            f"There is no value for the parameter {info.name!r}, as it is declared.{MUST_DEFINE}\n"
            f"and after those two it may take any of{choices}"
        )
    return info.name, position


def upload(queue: WebCLCommandQueue, channel: Channel) -> WebCLImage:
    """Return a picture as an image whose first row is at the bottom, like the frame's."""
    context = queue.getInfo(WebCL.QUEUE_CONTEXT)
    queue.getInfo(WebCL.QUEUE_DEVICE).enableExtension("WEBCL_html_image")
    try:
        picture = Image.open(io.BytesIO(channel.content))
        ImageOps.exif_transpose(picture, in_place=True)
        image = context.createImage(WebCL.MEM_READ_ONLY, picture)
    except UnidentifiedImageError as error:
        raise ShadertoyError(f"{channel.name} is not a picture; give a PNG, a JPEG or the like.") from error
    except (OSError, ValueError, Image.DecompressionBombError, WebCLException) as error:
        raise ShadertoyError(f"{channel.name} is not a picture that can be used: {error}") from error
    pixels = np.empty((picture.height, picture.width, 4), np.uint8)
    queue.enqueueReadImage(image, True, [0, 0], picture.size, 0, pixels)
    queue.enqueueWriteImage(image, True, [0, 0], picture.size, 0, pixels[::-1].copy())
    return image
