"""WEBCL_html_video: images that take the current frame of a video.

A video is a Pillow image of several frames, whose current one `seek` chooses, or a frame source: any object
with `width`, `height` and a `currentFrame()` that returns a picture, or None while there is none.
"""

from functools import partial
from typing import TypeGuard

import numpy as np

from webcl import constants as cl
from webcl._extensions.html import image as html_image
from webcl._extensions.html import pictures
from webcl._extensions.html.pictures import PIXEL, Picture
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._memory import creation, transfers
from webcl._memory.formats import WebCLImageDescriptor
from webcl._memory.host import Bytes
from webcl._memory.objects import Image
from webcl._runtime.contexts import Context
from webcl._runtime.queues import Request

NAME = "WEBCL_html_video"


def is_video(value: object) -> TypeGuard[Picture]:
    return pictures.is_pillow(value) or (
        callable(getattr(value, "currentFrame", None))
        and hasattr(value, "width")
        and hasattr(value, "height")
    )


def is_meant_as_video(source: object, context: Context, flags: object) -> TypeGuard[Picture]:
    """A file of a kind that has frames is both picture and video, so what is enabled and asked for decides.

    With both extensions, a file of one frame is a picture: its image must not keep it, or be bound to it.
    """
    if not pictures.is_pillow(source):
        return is_video(source)
    if not hasattr(type(source), "is_animated") and "is_animated" not in vars(source):
        return False
    if not context.has(html_image.NAME):
        return context.has(NAME)
    wanted = context.has(NAME) and values.as_integer(flags) == cl.MEM_READ_ONLY
    return wanted and pictures.is_animated("createImage", source)


def create_image(call: str, context: Context, flags: object, video: Picture, host: object) -> Image:
    width, height = html_image.measure(call, context, NAME, flags, video, host)
    values.enum(call, "a video's memFlags", flags, ["MEM_READ_ONLY"])
    creation.check_image_size(call, context, (width, height), PIXEL)
    rows = np.zeros((height, width * PIXEL), np.uint8)
    _take_frame(call, video, rows)
    image = creation.create_image(
        call, context, flags, WebCLImageDescriptor(width=width, height=height), rows
    )
    image.video = video
    return image


def write_frame(request: Request, image: Image, source: object) -> None:
    call, lane = request.call, request.lane
    video = _checked(call, source, image)
    with translated(call):
        rows = np.zeros((image.shape[1], image.shape[0] * image.pixel_size), np.uint8)
        # A Pillow image does not play by itself, and the caller's next `seek` must not race with a worker.
        held = lane.fence is not None or any(need.held for need in request.needs)
        if request.blocking or (pictures.is_pillow(video) and not held):
            _take_frame(call, video, rows)
        else:
            request.needs = [lane.enqueue_on_host(partial(_take_frame, call, video, rows), request.needs)]
    request.submit(transfers.whole(request, False, image, rows))


def _checked(call: str, video: object, image: Image) -> Picture:
    if not is_video(video):
        raise WebCLException(
            "INVALID_HOST_PTR",
            f"{call}: a video is a Pillow image, or has width, height and currentFrame(); got {show(video)}",
        )
    pictures.size_of(call, video)
    if image.video is not None and image.video is not video:
        raise WebCLException(
            "INVALID_MEM_OBJECT", f"{call}: this image is bound to another video; make one with createImage"
        )
    return video


def _take_frame(call: str, video: Picture, rows: Bytes) -> None:
    """Copies as much of the current frame as fits into the top left corner of `rows`."""
    frame = video if pictures.is_pillow(video) else video.currentFrame()  # type: ignore[attr-defined]
    if frame is None:
        return
    if not pictures.is_picture(frame):
        raise WebCLException(
            "INVALID_HOST_PTR", f"{call}: currentFrame() must give a picture or None, got {show(frame)}"
        )
    pixels = pictures.pixels_of(call, frame).reshape(pictures.size_of(call, frame)[1], -1)
    height, width = map(min, rows.shape, pixels.shape)
    rows[:height, :width] = pixels[:height, :width]
