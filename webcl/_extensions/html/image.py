"""WEBCL_html_image: pictures in place of host memory. See `pictures` for what a picture is.

Each function gets at the picture's bytes and hands them to the core's own, which checks the rest.
"""

import copy
from collections.abc import Callable
from functools import partial

from webcl._extensions.html import pictures
from webcl._extensions.html.pictures import PIXEL, Picture
from webcl._idl import values
from webcl._idl.errors import WebCLException, translated
from webcl._idl.values import OMITTED
from webcl._memory import creation, regions, transfers
from webcl._memory.formats import WebCLImageDescriptor
from webcl._memory.host import Bytes
from webcl._memory.objects import Buffer, Image, access_flag
from webcl._memory.regions import Box, Layout
from webcl._runtime.contexts import Context
from webcl._runtime.queues import Request

NAME = "WEBCL_html_image"


def measure(
    call: str, context: Context, extension: str, flags: object, source: Picture, host: object
) -> tuple[int, int]:
    """The first checks of making something from a picture or video. Returns its size."""
    context.use(call)
    context.require(call, extension)
    if host is not None:
        raise TypeError(f"{call}: hostPtr cannot be given beside a picture or video")
    access_flag(call, flags)
    return pictures.size_of(call, source)


def create_buffer(call: str, context: Context, flags: object, picture: Picture, host: object) -> Buffer:
    width, height = measure(call, context, NAME, flags, picture, host)
    if width * height * PIXEL > context.max_allocation:
        raise WebCLException(
            "INVALID_IMAGE_SIZE",
            f"{call}: {width} x {height} pixels take more than DEVICE_MAX_MEM_ALLOC_SIZE "
            f"({context.max_allocation} bytes)",
        )
    pixels = pictures.pixels_of(call, picture)
    return creation.create_buffer(call, context, flags, pixels.size, pixels)


def create_image(call: str, context: Context, flags: object, picture: Picture, host: object) -> Image:
    width, height = measure(call, context, NAME, flags, picture, host)
    creation.check_image_size(call, context, (width, height), PIXEL)
    descriptor = WebCLImageDescriptor(width=width, height=height)
    return creation.create_image(call, context, flags, descriptor, pictures.pixels_of(call, picture))


def move_span(
    request: Request, reads: bool, buffer: Buffer, offset: object, length: object, picture: Picture
) -> None:
    """`length` is OMITTED for the whole picture."""

    def move(step: Request, pixels: Bytes) -> Box:
        return transfers.move_span(
            step, reads, buffer, offset, pixels.size if length is OMITTED else length, pixels
        )

    _move(request, reads, picture, move)


def move_box(
    request: Request,
    reads: bool,
    buffer: Buffer,
    inside: Layout,
    origin: object,
    region: object,
    picture: Picture,
) -> None:
    def move(step: Request, pixels: Bytes) -> Box:
        outside = layout_in(step.call, picture, origin, region)
        return transfers.move_box(step, reads, buffer, inside, outside, region, pixels)

    _move(request, reads, picture, move)


def layout_in(call: str, picture: Picture, origin: object, region: object) -> Layout:
    """That of a rectangle of a picture. The Khronos suite also asks for boxes that are none, as packed bytes."""
    width, height = pictures.size_of(call, picture)
    x, y, z = values.unsigneds(call, "hostOrigin", origin, 3)
    sides = regions.read_region(call, "region", region, 3)
    is_rectangle = x + sides[0] <= width * PIXEL and y + sides[1] <= height and z + sides[2] == 1
    return Layout(origin, width * PIXEL if is_rectangle else 0, 0)


def move_pixels(
    request: Request, reads: bool, image: Image, origin: object, region: object, picture: Picture
) -> None:
    def move(step: Request, pixels: Bytes) -> Box:
        width, height = pictures.size_of(step.call, picture)
        columns, rows = regions.read_region(step.call, "region", region, 2)
        if columns * image.pixel_size > width * PIXEL or rows > height:
            raise WebCLException(
                "INVALID_VALUE",
                f"{step.call}: a region of {columns} x {rows} pixels of {image.pixel_size} bytes does not fit "
                f"a picture of {width} x {height} pixels of {PIXEL}",
            )
        return transfers.move_pixels(step, reads, image, origin, region, width * PIXEL, pixels)

    _move(request, reads, picture, move)


def _move(request: Request, reads: bool, picture: Picture, move: Callable[[Request, Bytes], Box]) -> None:
    """What all six transfers share. A Pillow image lends no memory, so it is painted after the read."""
    call = request.call
    with translated(call):
        pixels = pictures.read_target(call, picture) if reads else pictures.pixels_of(call, picture)
        if not reads or not pictures.is_pillow(picture):
            move(request, pixels)
        elif request.blocking:
            pictures.paint(picture, pixels, move(request, pixels))
        else:
            read = copy.copy(request)
            read.event = None
            paint = partial(pictures.paint, picture, pixels, move(read, pixels))
            request.needs = [read.command]
            request.submit_on_host(paint)
