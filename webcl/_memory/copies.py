"""The commands that copy within the device."""

import math
from functools import partial
from typing import NoReturn

from webcl import _driver as driver
from webcl._idl import values
from webcl._idl.errors import WebCLException, translated
from webcl._memory import regions
from webcl._memory.monitoring import note_copy
from webcl._memory.objects import Buffer, Image
from webcl._memory.regions import Box, Layout, box_in, span
from webcl._runtime import idle
from webcl._runtime.lanes import Action, in_sequence, with_arguments
from webcl._runtime.queues import Request


def copy_span(
    request: Request, src: Buffer, dst: Buffer, src_offset: object, dst_offset: object, length: object
) -> None:
    call = request.call
    count = values.unsigned(call, "numBytes", length)
    start, end = _span(call, "src", src, src_offset, count), _span(call, "dst", dst, dst_offset, count)
    note_copy(request, src, start, dst, end)
    source, start, target, end = _in_storage(call, src, start, dst, end)
    if source is target and abs(start.start - end.start) < count:
        _refuse_overlap(call)
    copy = with_arguments(driver.copy_buffer, source, target, count, start.start, end.start)
    request.submit(copy if count else driver.marker)


def copy_box(
    request: Request, src: Buffer, dst: Buffer, src_at: Layout, dst_at: Layout, region: object
) -> None:
    call = request.call
    sides = regions.read_region(call, "region", region, 3)
    start = regions.read_box(call, "src", src_at, sides, src.size)
    end = regions.read_box(call, "dst", dst_at, sides, dst.size)
    note_copy(request, src, start, dst, end)
    source, start, target, end = _in_storage(call, src, start, dst, end)
    if source is not target:
        request.submit(in_sequence(_box_copies(source, start, target, end)))
    elif regions.boxes_overlap(start, end):
        _refuse_overlap(call)
    else:
        request.submit(partial(_copy_within, source, start, end))


def copy_pixels(
    request: Request, src: Image, dst: Image, src_origin: object, dst_origin: object, region: object
) -> None:
    call = request.call
    if src.format != dst.format:
        raise WebCLException(
            "IMAGE_FORMAT_MISMATCH", f"{call}: srcImage is {src.format}, but dstImage is {dst.format}"
        )
    sides = regions.read_region(call, "region", region, len(src.shape))
    start = regions.read_image_origin(call, "srcOrigin", src_origin, sides, src)
    end = regions.read_image_origin(call, "dstOrigin", dst_origin, sides, dst)
    if src is dst and all(abs(a - b) < side for a, b, side in zip(start, end, sides, strict=True)):
        _refuse_overlap(call)
    note_copy(request, src, box_in(src, start, sides), dst, box_in(dst, end, sides))
    request.submit(with_arguments(driver.copy_image, src.use(call), dst.use(call), start, end, sides))


def image_to_buffer(
    request: Request, src: Image, dst: Buffer, origin: object, region: object, offset: object
) -> None:
    call = request.call
    sides = regions.read_region(call, "srcRegion", region, len(src.shape))
    corner = regions.read_image_origin(call, "srcOrigin", origin, sides, src)
    place = _span(call, "dst", dst, offset, math.prod(sides) * src.pixel_size)
    note_copy(request, src, box_in(src, corner, sides), dst, place)
    image, target, start = src.use(call), dst.storage(call), dst.start + place.start
    if request.queue.device.facts.misplaces_pixels_in_buffers:
        spare = _spare(request.lane.native, count := place.region[0])
        steps = [
            with_arguments(driver.copy_image_to_buffer, image, spare, corner, sides, 0),
            with_arguments(driver.copy_buffer, spare, target, count, 0, start),
        ]
        request.submit(in_sequence(steps))
    else:
        request.submit(with_arguments(driver.copy_image_to_buffer, image, target, corner, sides, start))


def buffer_to_image(
    request: Request, src: Buffer, dst: Image, offset: object, origin: object, region: object
) -> None:
    call = request.call
    sides = regions.read_region(call, "dstRegion", region, len(dst.shape))
    corner = regions.read_image_origin(call, "dstOrigin", origin, sides, dst)
    place = _span(call, "src", src, offset, math.prod(sides) * dst.pixel_size)
    note_copy(request, src, place, dst, box_in(dst, corner, sides))
    source, start, image = src.storage(call), src.start + place.start, dst.use(call)
    if request.queue.device.facts.misplaces_pixels_in_buffers:
        spare = _spare(request.lane.native, count := place.region[0])
        steps = [
            with_arguments(driver.copy_buffer, source, spare, count, start, 0),
            with_arguments(driver.copy_buffer_to_image, spare, image, 0, corner, sides),
        ]
        request.submit(in_sequence(steps))
    else:
        request.submit(with_arguments(driver.copy_buffer_to_image, source, image, start, corner, sides))


def _span(call: str, side: str, buffer: Buffer, offset: object, count: int) -> Box:
    start = values.unsigned(call, f"{side}Offset", offset)
    regions.check_span(call, f"{side}Buffer", start, count, buffer.size)
    return span(count, start)


def _in_storage(
    call: str, src: Buffer, start: Box, dst: Buffer, end: Box
) -> tuple[driver.Buffer, Box, driver.Buffer, Box]:
    """Each side's handle, and its box there. Two parts of one buffer get the same handle, so an overlap shows."""
    if (whole := src.whole(call)) is dst.whole(call):
        return whole, start.moved(src.offset), whole, end.moved(dst.offset)
    return src.storage(call), start.moved(src.start), dst.storage(call), end.moved(dst.start)


def _box_copies(source: driver.Buffer, start: Box, target: driver.Buffer, end: Box) -> list[Action]:
    return [
        with_arguments(
            driver.copy_buffer_rect, source, target, a.origin, b.origin, a.region, a.pitches, b.pitches
        )
        for a, b in regions.for_driver(start, end, (driver.size_of(source), driver.size_of(target)))
    ]


def _copy_within(
    buffer: driver.Buffer, start: Box, end: Box, queue: driver.Queue, wait_for: list[driver.Event] | None
) -> driver.Event:
    """Goes by way of a second buffer: drivers refuse unequal pitches, and see overlaps that are not there."""
    width, height, depth = start.region
    packed = Box(0, start.region, width, width * height)
    spare = _spare(queue, width * height * depth)
    steps = _box_copies(buffer, start, spare, packed) + _box_copies(spare, packed, buffer, end)
    return in_sequence(steps)(queue, wait_for)


def _spare(queue: driver.Queue, size: int) -> driver.Buffer:
    with translated("a copy by way of a second buffer"):
        spare = driver.scratch_buffer(queue, size)
    idle.keep_until_idle(spare, size)
    return spare


def _refuse_overlap(call: str) -> NoReturn:
    raise WebCLException(
        "MEM_COPY_OVERLAP", f"{call}: source and destination overlap; copy by way of another object"
    )
