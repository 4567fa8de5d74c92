"""Images of the ten required formats: their transfers and copies, and their pixels in kernels."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from conformance.operation.model import (
    FORMATS,
    Box,
    descriptor,
    memories,
    noise,
    pixel_size,
    rectangles,
    seeded,
)
from webcl import constants as cl

pytestmark = pytest.mark.section("3.5")

each_format = pytest.mark.parametrize("name", FORMATS)
WIDTH, HEIGHT = 7, 5

PIXELS = """
#define BOTH_WAYS(SUFFIX, TYPE)                                                                             \\
    kernel void load_##SUFFIX(read_only image2d_t image, global TYPE* out) {                                \\
        const sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;       \\
        int2 at = (int2)(get_global_id(0), get_global_id(1));                                               \\
        out[at.y * get_image_width(image) + at.x] = read_image##SUFFIX(image, exact, at);                   \\
    }                                                                                                       \\
    kernel void store_##SUFFIX(write_only image2d_t image, global const TYPE* in) {                         \\
        int2 at = (int2)(get_global_id(0), get_global_id(1));                                               \\
        write_image##SUFFIX(image, at, in[at.y * get_image_dim(image).x + at.x]);                           \\
    }
BOTH_WAYS(f, float4)
BOTH_WAYS(i, int4)
BOTH_WAYS(ui, uint4)
"""


def filled(bench, name, width=WIDTH, height=HEIGHT, seed=0):
    """Return an image and its bytes, by row and pixel."""
    model = noise((height, width, pixel_size(name)), seed)
    return bench.image(model, getattr(cl, name)), model


@pytest.mark.section("3.4")
@pytest.mark.parametrize("flags", ["MEM_READ_WRITE", "MEM_READ_ONLY", "MEM_WRITE_ONLY"])
def test_required_formats(flags, context):
    """The ten formats are listed for each kind of access."""
    listed = {(f.channelOrder, f.channelType) for f in context.getSupportedImageFormats(getattr(cl, flags))}
    assert {(cl.RGBA, getattr(cl, name)) for name in FORMATS} <= listed


@pytest.mark.section("3.4")
def test_every_listed_format(bench):
    """Whatever other format a device lists starts as zeros, and keeps what is written."""
    for listed in bench.context.getSupportedImageFormats():
        listed.width, listed.height = 3, 2
        image = bench.context.createImage(cl.MEM_READ_WRITE, listed)
        blank = bench.pixels(image)
        assert not blank.any(), listed
        data = noise(blank.shape) % 64  # No NaN, and no bit that a packed format leaves unused.
        bench.queue.enqueueWriteImage(image, True, [0, 0], [3, 2], 0, data)
        assert_array_equal(bench.pixels(image), data, str(listed))


@pytest.mark.section("3.4")
@each_format
@pytest.mark.parametrize("gap", [0, 3])
def test_creation(name, gap, bench):
    """An image starts as a copy of its host data, without the gaps that `rowPitch` leaves."""
    rows = noise((HEIGHT, WIDTH + gap, pixel_size(name)))
    shape = descriptor(name, WIDTH, HEIGHT, rowPitch=rows[0].nbytes if gap else 0)
    image, expected = bench.context.createImage(cl.MEM_READ_ONLY, shape, rows), rows[:, :WIDTH].copy()
    rows[:] = 0
    assert_array_equal(bench.pixels(image), expected)


@each_format
@seeded(12)
@given(rectangles(WIDTH, HEIGHT), st.none() | st.integers(0, 9), st.booleans())
def test_write_and_read(name, bench, rectangle, gap, blocking):
    """A transfer moves exactly its rectangle, to or from host rows of any pitch."""
    image, model = filled(bench, name)
    row = model[rectangle.place][0].nbytes
    rows = Box((0, 0, 0), (row, rectangle.region[1], 1), 0 if gap is None else row + gap, 0)
    host = noise(rows.end, seed=1)
    expected, written = host.copy(), host.copy()
    expected[rows.indices()] = model[rectangle.place].ravel()
    bench.queue.enqueueReadImage(image, blocking, *rectangle, rows.row_pitch, host)
    bench.queue.enqueueWriteImage(image, blocking, *rectangle, rows.row_pitch, written)
    model[rectangle.place].flat = written[rows.indices()]
    assert_array_equal(bench.pixels(image), model)
    assert_array_equal(host, expected)


@each_format
@seeded(10)
@given(rectangles(WIDTH, HEIGHT), st.data())
def test_copy(name, bench, start, data):
    """A copy between images of different sizes moves exactly its rectangle."""
    end = data.draw(rectangles(WIDTH + 2, HEIGHT + 1, start.region))
    (source, original), (target, model) = (
        filled(bench, name),
        filled(bench, name, WIDTH + 2, HEIGHT + 1, seed=1),
    )
    bench.queue.enqueueCopyImage(source, target, start.origin, end.origin, start.region)
    model[end.place] = original[start.place]
    assert_array_equal(bench.pixels(target), model)
    assert_array_equal(bench.pixels(source), original)


@seeded(80)
@given(st.tuples(st.integers(1, 4), st.integers(1, 3)), st.data())
def test_copy_within(api, bench, region, data):
    """Within one image, a copy is refused exactly if the rectangles share a pixel."""
    start, end = (data.draw(rectangles(WIDTH, HEIGHT, region)) for _ in range(2))
    image, model = filled(bench, "UNORM_INT8")
    numbers = np.arange(WIDTH * HEIGHT).reshape(HEIGHT, WIDTH)
    if np.intersect1d(numbers[start.place], numbers[end.place]).size:
        with pytest.raises(api.WebCLException, match=r"^MEM_COPY_OVERLAP"):
            bench.queue.enqueueCopyImage(image, image, start.origin, end.origin, region)
    else:
        bench.queue.enqueueCopyImage(image, image, start.origin, end.origin, region)
        model[end.place] = model[start.place]
    assert_array_equal(bench.pixels(image), model)


@each_format
@seeded(12)
@given(rectangles(WIDTH, HEIGHT), st.integers(0, 40), st.data())
def test_copy_to_and_from_buffers(name, bench, alignment, rectangle, offset, data):
    """A rectangle is packed tightly at any byte offset of a buffer or sub-buffer."""
    image, model = filled(bench, name)
    span = slice(offset, offset + model[rectangle.place].size)
    target, source = (data.draw(memories(bench, alignment, span.stop, seed)) for seed in (1, 2))
    bench.queue.enqueueCopyImageToBuffer(image, target.buffer, *rectangle, offset)
    bench.queue.enqueueCopyBufferToImage(source.buffer, image, offset, *rectangle)
    target.model[span] = model[rectangle.place].ravel()
    model[rectangle.place].flat = source.model[span]
    target.check()
    source.check()
    assert_array_equal(bench.pixels(image), model)


def channels(name):
    """Return pixels that span a format's range, the suffix of its image functions, and what those see."""
    dtype, generator = np.dtype(FORMATS[name]), np.random.default_rng(0)
    if dtype.kind == "f":
        stored = generator.uniform(-900, 900, (HEIGHT, WIDTH, 4)).astype(dtype)
        return stored, "f", stored.astype(np.float32)
    limits = np.iinfo(dtype)
    stored = generator.integers(limits.min, limits.max, (HEIGHT, WIDTH, 4), dtype, endpoint=True)
    stored[0, 0] = limits.min, limits.max, 0, 1
    if name.startswith("UNORM"):
        return stored, "f", (stored / limits.max).astype(np.float32)
    return (stored, "i", stored.astype(np.int32)) if limits.min else (stored, "ui", stored.astype(np.uint32))


@pytest.mark.section("3.6.2")
@each_format
def test_read_in_a_kernel(name, bench):
    """A kernel reads each channel as the number that it stands for."""
    stored, suffix, expected = channels(name)
    image, out = (
        bench.image(stored, getattr(cl, name), cl.MEM_READ_ONLY),
        bench.buffer(np.zeros_like(expected)),
    )
    bench.run(PIXELS, f"load_{suffix}", image, out, size=[WIDTH, HEIGHT])
    assert_allclose(bench.read(out, expected.dtype), expected.ravel(), rtol=3e-7 if "UNORM" in name else 0)


@pytest.mark.section("3.6.2")
@each_format
def test_written_in_a_kernel(name, bench):
    """What a kernel writes is stored in the image's format."""
    expected, suffix, numbers = channels(name)
    image = bench.context.createImage(cl.MEM_WRITE_ONLY, descriptor(name, WIDTH, HEIGHT))
    bench.run(PIXELS, f"store_{suffix}", image, bench.buffer(numbers), size=[WIDTH, HEIGHT])
    assert_array_equal(bench.pixels(image, expected.dtype), expected)
