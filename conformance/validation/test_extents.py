"""The rules on where a transfer or copy may reach. Sizes are worked out by hand from `things.NUMBERS`."""

import numpy as np
import pytest

from conformance.rules import each_method, methods_with
from conformance.things import NUMBERS, host, parameters
from webcl.constants import (
    BGRA,
    DEVICE_MEM_BASE_ADDR_ALIGN,
    FLOAT,
    MEM_READ_WRITE,
    UNORM_INT8,
    UNSIGNED_INT8,
)

BUFFERS = ["enqueueReadBuffer", "enqueueWriteBuffer"]
RECTS = ["enqueueReadBufferRect", "enqueueWriteBufferRect"]
IMAGES = ["enqueueReadImage", "enqueueWriteImage"]

# A rectangle ends at x + y * row pitch + z * slice pitch of its far corner. A pixel has 4 bytes.
BYTES_NEEDED = {
    "enqueueCopyBuffer": {"srcBuffer": 3 + 16, "dstBuffer": 5 + 16},
    "enqueueCopyBufferRect": {"srcBuffer": 5 + 4 * 8 + 2 * 48, "dstBuffer": 12 + 3 * 12 + 3 * 60},
    "enqueueCopyImageToBuffer": {"dstBuffer": 8 + 4 * 3 * 4},
    "enqueueCopyBufferToImage": {"srcBuffer": 8 + 4 * 3 * 4},
    **{method: {"buffer": 3 + 16} for method in BUFFERS},
    **{method: {"buffer": 5 + 4 * 8 + 2 * 48} for method in RECTS},
}
HOST_BYTES_NEEDED = {
    **dict.fromkeys(BUFFERS, 16),
    **dict.fromkeys(RECTS, 12 + 3 * 12 + 3 * 60),
    **dict.fromkeys(IMAGES, 4 * 4 + 2 * 24),
}
PIXELS_NEEDED = {
    "enqueueCopyImage": {"srcImage": (1 + 4, 2 + 3), "dstImage": (5 + 4, 6 + 3)},
    "enqueueCopyImageToBuffer": {"srcImage": (1 + 4, 2 + 3)},
    "enqueueCopyBufferToImage": {"dstImage": (1 + 4, 2 + 3)},
    **{method: {"image": (1 + 4, 2 + 3)} for method in IMAGES},
}


def coordinates(method):
    """Return the origins and the region of a method's valid call."""
    return {name: NUMBERS[method][name] for name in parameters(method, "sequence<CLuint>")}


def replaced(numbers, axis, value):
    return [*numbers[:axis], value, *numbers[axis + 1 :]]


@each_method("outside-buffer", BYTES_NEEDED)
def test_buffer_one_byte_short(method, things, refused):
    for name, size in BYTES_NEEDED[method].items():
        things.call(method, **{name: things.buffer(size)})
        with refused():
            things.call(method, **{name: things.buffer(size - 1)})


@each_method("outside-buffer", BYTES_NEEDED)
def test_sub_buffer_one_byte_short(method, things, device, refused):
    origin = device.getInfo(DEVICE_MEM_BASE_ADDR_ALIGN) // 8
    parent = things.buffer(origin + 512)
    for name, size in BYTES_NEEDED[method].items():
        things.call(method, **{name: parent.createSubBuffer(MEM_READ_WRITE, origin, size)})
        with refused():
            things.call(method, **{name: parent.createSubBuffer(MEM_READ_WRITE, origin, size - 1)})


@each_method("outside-buffer", [method for method in BYTES_NEEDED if "Rect" not in method])
def test_offset_out_of_range(method, things, refused):
    for name in (name for name in NUMBERS[method] if name.endswith("Offset")):
        things.call(method, **{name: 0})
        for offset in (-1, 2**32 - 1, 2**32, 2**64):
            with refused():
                things.call(method, **{name: offset})


@each_method("outside-buffer", ["enqueueCopyImageToBuffer", "enqueueCopyBufferToImage"])
def test_buffer_too_short_for_wide_pixels(method, things, refused):
    [buffer], [image] = parameters(method, "WebCLBuffer"), parameters(method, "WebCLImage")
    size, floats = 16 + 4 * 3 * 16, {image: things.image(channelType=FLOAT), f"{buffer[:3]}Offset": 16}
    things.call(method, **floats, **{buffer: things.buffer(size)})
    with refused():
        things.call(method, **floats, **{buffer: things.buffer(size - 1)})


@each_method("outside-buffer", RECTS)
def test_packed_rectangle_one_byte_short(method, things, refused):
    packed, size = {"bufferOrigin": [0, 0, 1], "bufferRowPitch": 0, "bufferSlicePitch": 0}, 4 * 3 * 3
    things.call(method, **packed, buffer=things.buffer(size))
    with refused():
        things.call(method, **packed, buffer=things.buffer(size - 1))


@each_method("host-too-small", HOST_BYTES_NEEDED)
def test_host_one_element_short(method, things, refused):
    size = HOST_BYTES_NEEDED[method]
    for dtype in (np.uint8, np.float32):
        things.call(method, hostPtr=host(size, dtype))
        with refused():
            things.call(method, hostPtr=host(size, dtype)[:-1])


@each_method("host-too-small", IMAGES)
def test_packed_host_one_byte_short(method, things, refused):
    packed, size = {"image": things.image(channelType=FLOAT), "hostRowPitch": 0}, 4 * 3 * 16
    things.call(method, **packed, hostPtr=host(size))
    with refused():
        things.call(method, **packed, hostPtr=host(size - 1))


@each_method("outside-image", PIXELS_NEEDED)
def test_image_one_pixel_short(method, things, refused):
    for name, (width, height) in PIXELS_NEEDED[method].items():
        things.call(method, **{name: things.image(width, height)})
        for short in (things.image(width - 1, height), things.image(width, height - 1)):
            with refused():
                things.call(method, **{name: short})


@each_method("outside-image", PIXELS_NEEDED)
def test_origin_before_the_image(method, things, refused):
    for name in (name for name in coordinates(method) if name.lower().endswith("origin")):
        things.call(method, **{name: [0, 0]})
        for origin in ([-1, 0], [0, -1]):
            with refused():
                things.call(method, **{name: origin})


def check_lengths(method, things, refused):
    things.call(method)
    for name, numbers in coordinates(method).items():
        neutral = int("region" in name.lower())
        shorter, longer = (None, "image-three-elements") if len(numbers) == 2 else ("rect-two-elements", None)
        for wrong, form in [
            (numbers[:-1], shorter),
            ([*numbers, neutral], longer),
            ([*numbers, neutral + 1], None),
            ([], None),
        ]:
            with refused(unless=form):
                things.call(method, **{name: wrong})


@each_method("not-three-numbers", methods_with("not-three-numbers"))
def test_rectangles_have_three_axes(method, things, refused):
    check_lengths(method, things, refused)


@each_method("not-two-numbers", methods_with("not-two-numbers"))
def test_images_have_two_axes(method, things, refused):
    check_lengths(method, things, refused)


@each_method("empty-region", methods_with("empty-region"))
def test_region_with_a_side_of_zero(method, things, refused):
    [(name, region)] = [entry for entry in coordinates(method).items() if entry[0].lower().endswith("region")]
    for axis in range(len(region)):
        things.call(method, **{name: replaced(region, axis, 1)})
        with refused():
            things.call(method, **{name: replaced(region, axis, 0)})


@each_method("pitch-too-small", [*RECTS, "enqueueCopyBufferRect"])
def test_rectangle_pitches(method, things, refused):
    for side in ("src", "dst") if "Copy" in method else ("buffer", "host"):
        row, slice_ = f"{side}RowPitch", f"{side}SlicePitch"
        things.call(method, **{row: 4, slice_: 4 * 3})
        things.call(method, **{row: 5, slice_: 5 * 3 + 1})
        for wrong in ({row: 3, slice_: 0}, {row: 5, slice_: 5 * 3 - 1}, {row: 0, slice_: 4 * 3 - 1}):
            with refused():
                things.call(method, **wrong)


@each_method("pitch-too-small", IMAGES)
def test_image_pitch(method, things, refused):
    things.call(method, hostRowPitch=4 * 4)
    with refused():
        things.call(method, hostRowPitch=4 * 4 - 1)


@each_method("partial-element", BUFFERS)
def test_count_that_splits_an_element(method, things, refused):
    things.call(method, numBytes=6, hostPtr=host(dtype=np.uint16))
    things.call(method, numBytes=8, hostPtr=host(dtype=np.float32))
    with refused():
        things.call(method, numBytes=6, hostPtr=host(dtype=np.float32))


@each_method("partial-element-pitch", RECTS)
def test_rectangle_pitch_that_splits_an_element(method, things, refused):
    for pitches in ({"hostRowPitch": 6, "hostSlicePitch": 24}, {"hostRowPitch": 6, "hostSlicePitch": 18}):
        things.call(method, **pitches, hostPtr=host(dtype=np.uint16))
        with refused():
            things.call(method, **pitches, hostPtr=host(dtype=np.float32))
    things.call(method, hostRowPitch=0, hostSlicePitch=12, region=[2, 3, 2], hostPtr=host(dtype=np.float32))
    with refused():
        things.call(
            method, hostRowPitch=0, hostSlicePitch=6, region=[2, 3, 2], hostPtr=host(dtype=np.float32)
        )


@each_method("partial-element-pitch", IMAGES)
def test_image_pitch_that_splits_an_element(method, things, refused):
    things.call(method, hostRowPitch=20, hostPtr=host(dtype=np.float32))
    with refused():
        things.call(method, hostRowPitch=20, hostPtr=host(dtype=np.float64))


@pytest.mark.rule("enqueueCopyBuffer.overlap")
def test_copy_within_a_buffer(things, refused):
    same = dict.fromkeys(["srcBuffer", "dstBuffer"], things.buffer()) | {"srcOffset": 32, "numBytes": 16}
    for apart in (16, 48):
        things.call("enqueueCopyBuffer", **same, dstOffset=apart)
    for touching in (17, 32, 47):
        with refused():
            things.call("enqueueCopyBuffer", **same, dstOffset=touching)


@pytest.mark.rule("enqueueCopyBuffer.overlap")
def test_copy_between_a_buffer_and_its_part(things, device, refused):
    origin = device.getInfo(DEVICE_MEM_BASE_ADDR_ALIGN) // 8
    parent = things.buffer(2 * origin)
    part = parent.createSubBuffer(MEM_READ_WRITE, origin, origin)
    things.queue.enqueueCopyBuffer(parent, part, 0, 0, origin)
    with refused():
        things.queue.enqueueCopyBuffer(parent, part, 1, 0, origin)
    with refused():
        things.queue.enqueueCopyBuffer(part, parent, 0, 1, origin)


@pytest.mark.rule("enqueueCopyBufferRect.overlap")
def test_rectangle_copy_within_a_buffer(things, refused):
    buffer = things.buffer(16 * 9 * 6)

    def copy_to(origin):
        things.queue.enqueueCopyBufferRect(buffer, buffer, [4, 3, 2], origin, [4, 3, 2], 16, 144, 16, 144)

    for axis, side in enumerate([4, 3, 2]):
        for direction in (-1, 1):
            copy_to(replaced([4, 3, 2], axis, side + direction * side))
            with refused():
                copy_to(replaced([4, 3, 2], axis, side + direction * (side - 1)))


@pytest.mark.rule("enqueueCopyImage.overlap")
def test_copy_within_an_image(things, refused):
    image = things.image()
    for apart in ([0, 3], [8, 3], [4, 0], [4, 6]):
        things.queue.enqueueCopyImage(image, image, [4, 3], apart, [4, 3])
    for touching in ([1, 3], [7, 3], [4, 1], [4, 5], [7, 5]):
        with refused():
            things.queue.enqueueCopyImage(image, image, [4, 3], touching, [4, 3])


@pytest.mark.rule("enqueueCopyImage.format-mismatch")
@pytest.mark.parametrize(
    "other", [{"channelType": UNSIGNED_INT8}, {"channelOrder": BGRA}], ids=["type", "order"]
)
def test_copy_between_formats(other, things, refused):
    offered = {(found.channelOrder, found.channelType) for found in things.context.getSupportedImageFormats()}
    if "channelOrder" in other and (BGRA, UNORM_INT8) not in offered:
        pytest.skip("the device has no BGRA images")
    things.call("enqueueCopyImage", srcImage=things.image(**other), dstImage=things.image(**other))
    with refused():
        things.call("enqueueCopyImage", dstImage=things.image(**other))
