"""WEBCL_html_video: images that take the current frame of a video.

A video is a Pillow image of several frames, whose current one `seek` chooses, or a frame source: any object
with `width`, `height` and a `currentFrame()` that returns a picture, or None while there is none.
"""

from functools import partial
from typing import Any, TypeAlias

import numpy as np

from webcl import _driver as driver
from webcl import constants as cl
from webcl._extensions.html import image as html_image
from webcl._extensions.html import pictures
from webcl._extensions.html.overloads import OMITTED, list_and_event
from webcl._extensions.html.pictures import PIXEL
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._idl.values import Number
from webcl._memory.formats import WebCLImageDescriptor
from webcl._memory.host import Bytes, HostMemory
from webcl._memory.objects import Image
from webcl._runtime.events import Event
from webcl._runtime.resources import valid

NAME = "WEBCL_html_video"

Video: TypeAlias = Any


class VideoImage(Image):
    #: The video that this image was made from.
    _video: Video = None

    def release(self) -> None:
        """Frees this image, once commands that use it have ended. Doing so again does nothing."""
        super().release()
        self._video = None


class VideoContext(html_image.PictureContext):
    def createImage(self, memFlags: Number, descriptor: Any, hostPtr: HostMemory = None) -> Image:
        """An image that starts as a copy of `hostPtr`, whose rows are `descriptor.rowPitch` apart, or as zeros.

        With WEBCL_html_image or WEBCL_html_video, a picture or a video may stand for `descriptor, hostPtr`.
        The image is then RGBA UNORM_INT8. That of a video is bound to it, and must be MEM_READ_ONLY.
        """
        if not self._takes_as_video(memFlags, descriptor):
            return super().createImage(memFlags, descriptor, hostPtr)
        call = "createImage"
        width, height = self._measure(call, NAME, memFlags, descriptor, hostPtr)
        values.enum(call, "a video's memFlags", memFlags, ["MEM_READ_ONLY"])
        self._check_image_size(call, (width, height), width * height * PIXEL)
        rows = np.zeros((height, width * PIXEL), np.uint8)
        _take_frame(call, descriptor, rows)
        image = super().createImage(memFlags, WebCLImageDescriptor(width=width, height=height), rows)
        assert isinstance(image, VideoImage)
        image._video = descriptor
        return image

    def _takes_as_video(self, flags: object, source: object) -> bool:
        """A file of a kind that has frames is both picture and video, so what is enabled and asked for decides.

        With both extensions, a file of one frame is a picture: its image must not keep it, or be bound to it.
        """
        if not pictures.is_pillow(source):
            return _is_frame_source(source)
        if not hasattr(type(source), "is_animated") and "is_animated" not in vars(source):
            return False
        if not self._has(html_image.NAME):
            return self._has(NAME)
        wanted = self._has(NAME) and values.as_integer(flags) == cl.MEM_READ_ONLY
        return wanted and pictures.is_animated("createImage", source)


class VideoCommandQueue(html_image.PictureCommandQueue):
    def enqueueWriteImage(
        self,
        image: Image,
        blockingWrite: bool | int,
        origin: Any,
        region: Any = OMITTED,
        hostRowPitch: Any = OMITTED,
        hostPtr: HostMemory = OMITTED,
        eventWaitList: Any = None,
        event: Event | None = None,
    ) -> None:
        """Writes a rectangle of pixels from rows that are `hostRowPitch` bytes apart, or packed if that is 0.

        With WEBCL_html_image, a picture may stand for `hostRowPitch, hostPtr`. Its top left corner is taken.
        With WEBCL_html_video, a video may stand for `origin, region, hostRowPitch, hostPtr`.
        """
        alone = region is OMITTED and values.as_list(origin) is None
        if alone or _is_video(origin):
            tail = list_and_event("enqueueWriteImage", (region, hostRowPitch, hostPtr), eventWaitList, event)
            self._write_frame(image, blockingWrite, origin, *tail)
        else:
            super().enqueueWriteImage(
                image, blockingWrite, origin, region, hostRowPitch, hostPtr, eventWaitList, event
            )

    def _write_frame(
        self, image: Image, blocks: object, video: Video, wait_list: Any, event: Event | None
    ) -> None:
        call = "enqueueWriteImage"
        lane = self._use(call)
        self._context._require(call, NAME)
        blocking = values.boolean(call, "the blocking flag", blocks)
        target = valid(call, "image", image, VideoImage)
        needs = self._begin(call, (target,), wait_list, event, blocking)
        _check_video(call, video, target)
        with translated(call):
            rows = np.zeros((target._shape[1], target._shape[0] * target._pixel_size), np.uint8)
            # A Pillow image does not play by itself, and the caller's next `seek` must not race with a worker.
            held = lane.fence is not None or any(need.held for need in needs)
            if blocking or (pictures.is_pillow(video) and not held):
                _take_frame(call, video, rows)
            else:
                needs = [lane.enqueue_on_host(partial(_take_frame, call, video, rows), needs)]
        write = self._kept(call, driver.write_image, target._use(call), (0, 0), target._shape, rows, 0, 0)
        self._submit(call, cl.COMMAND_WRITE_IMAGE, write, needs, event, blocking=blocking)


def _is_frame_source(value: object) -> bool:
    return all(hasattr(value, member) for member in ("currentFrame", "width", "height"))


def _is_video(value: object) -> bool:
    return pictures.is_pillow(value) or _is_frame_source(value)


def _check_video(call: str, video: object, image: VideoImage) -> None:
    if not _is_video(video):
        raise WebCLException(
            "INVALID_HOST_PTR",
            f"{call}: a video is a Pillow image, or has width, height and currentFrame(); got {show(video)}",
        )
    pictures.size_of(call, video)
    if image._video is not None and image._video is not video:
        raise WebCLException(
            "INVALID_MEM_OBJECT", f"{call}: this image is bound to another video; make one with createImage"
        )


def _take_frame(call: str, video: Video, rows: Bytes) -> None:
    """Copies as much of the current frame as fits into the top left corner of `rows`."""
    frame = video if pictures.is_pillow(video) else video.currentFrame()
    if frame is None:
        return
    if not pictures.is_picture(frame):
        raise WebCLException(
            "INVALID_HOST_PTR", f"{call}: currentFrame() must give a picture or None, got {show(frame)}"
        )
    pixels = pictures.pixels_of(call, frame).reshape(pictures.size_of(call, frame)[1], -1)
    height, width = map(min, rows.shape, pixels.shape)
    rows[:height, :width] = pixels[:height, :width]
