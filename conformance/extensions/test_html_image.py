"""What WEBCL_html_image does: pictures of every kind go in as 8-bit RGBA, and canvases come out."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from conformance.extensions.pictures import (
    BYTES,
    HEIGHT,
    IMAGE,
    NUMBERS,
    WIDTH,
    Scene,
    as_image_data,
    as_pillow,
    noise,
    opened,
    saved,
    shown,
)
from webcl import constants as cl
from webcl.strict import ImageData, Uint8ClampedArray, WebCLEvent, WebCLImageDescriptor

pytestmark = pytest.mark.section(IMAGE)

kinds = pytest.mark.parametrize("kind", [as_pillow, as_image_data], ids=["Pillow", "ImageData"])
modes = pytest.mark.parametrize("blocking", [True, False], ids=["blocking", "non-blocking"])
PIXELS, OTHERS = noise(seed=1), noise(seed=2)


@pytest.fixture
def scene(fresh_root, fresh_device):
    return Scene(fresh_root, IMAGE, device=fresh_device)


def seen(scene, picture):
    """Return the pixels that the device gets from a picture, as a list of [r, g, b, a]."""
    return scene.bytes_of(scene.context.createBuffer(cl.MEM_READ_ONLY, picture)).reshape(-1, 4).tolist()


def greys(*levels):
    return [[level, level, level, 255] for level in levels]


@kinds
def test_creation(kind, scene):
    """A buffer or image starts as a copy of the picture, with alpha not multiplied in."""
    picture = kind(PIXELS)
    buffer = scene.context.createBuffer(cl.MEM_READ_WRITE, picture)
    image = scene.context.createImage(cl.MEM_READ_WRITE, picture)
    scene.transfer("enqueueReadBuffer", picture)
    assert_array_equal(scene.bytes_of(buffer), PIXELS.ravel())
    assert_array_equal(scene.pixels_of(image), PIXELS)
    assert image.getInfo() == WebCLImageDescriptor(cl.RGBA, cl.UNORM_INT8, WIDTH, HEIGHT, WIDTH * 4)


@kinds
@modes
def test_writes(kind, blocking, scene):
    """The three writes take the whole picture, a rectangle of it, or its top left corner."""
    span, box, image = scene.buffer(BYTES + 5), scene.buffer(48), scene.image(6, 5)
    scene.transfer("enqueueWriteBuffer", kind(PIXELS), span, blocking)
    scene.transfer("enqueueWriteBufferRect", kind(PIXELS), box, blocking)
    scene.transfer("enqueueWriteImage", kind(PIXELS), image, blocking)
    assert_array_equal(scene.bytes_of(span), np.pad(PIXELS.ravel(), (3, 2)))
    assert_array_equal(
        scene.bytes_of(box).reshape(4, 12), np.pad(PIXELS[1:, 1:3].reshape(2, 8), [(1, 1), (2, 2)])
    )
    assert_array_equal(scene.pixels_of(image), np.pad(PIXELS[:2, :4], [(2, 1), (1, 1), (0, 0)]))


@kinds
@modes
@pytest.mark.parametrize("method", ["enqueueReadBuffer", "enqueueReadBufferRect", "enqueueReadImage"])
def test_reads(method, kind, blocking, scene):
    """The three reads change just the bytes that they name, by the time their event completes."""
    source, expected = noise(6, 5, seed=3), PIXELS.copy()
    if method == "enqueueReadBuffer":
        expected.reshape(-1)[:24] = source.ravel()[3:27]
    elif method == "enqueueReadBufferRect":
        expected[1:, 1:3] = source.reshape(-1, 12)[1:3, 2:10].reshape(2, 2, 4)
    else:
        expected[:2, :4] = source[2:4, 1:5]
    create = scene.context.createImage if method.endswith("Image") else scene.context.createBuffer
    canvas, event = kind(PIXELS), WebCLEvent()
    scene.transfer(method, canvas, create(cl.MEM_READ_WRITE, kind(source)), blocking, [None, event])
    if not blocking:
        scene.root.waitForEvents([event])
    assert_array_equal(shown(canvas), expected)


@kinds
def test_box_that_is_no_rectangle(kind, scene):
    """Such a box takes the picture's bytes as packed rows."""
    box = {"bufferOrigin": [0, 0, 0], "origin": [1, 0, 0], "region": [9, 3, 2], "rowPitch": 0}
    buffer, canvas = scene.buffer(54), kind(OTHERS)
    scene.transfer("enqueueWriteBufferRect", kind(PIXELS), buffer, **box)
    assert_array_equal(scene.bytes_of(buffer), PIXELS.ravel()[1:55])
    scene.transfer("enqueueReadBufferRect", canvas, buffer, **box)
    assert_array_equal(shown(canvas).ravel(), [OTHERS.flat[0], *PIXELS.flat[1:55], *OTHERS.flat[55:]])


@kinds
@pytest.mark.parametrize("status", [cl.COMPLETE, -1])
def test_held_read(kind, status, scene):
    """A canvas is untouched while its read waits, and stays so if what it waits for fails."""
    gate, canvas = scene.context.createUserEvent(), kind(OTHERS)
    buffer = scene.context.createBuffer(cl.MEM_READ_WRITE, kind(PIXELS))
    scene.queue.enqueueReadBuffer(buffer, False, 0, BYTES, canvas, [gate])
    scene.queue.enqueueWriteBuffer(buffer, False, 0, ImageData(WIDTH, HEIGHT))
    scene.queue.flush()
    assert_array_equal(shown(canvas), OTHERS)
    gate.setStatus(status)
    scene.queue.finish()
    assert_array_equal(shown(canvas), OTHERS if status else PIXELS)


def test_reads_from_several_queues_into_one_canvas(scene):
    """Reads of different rows do not undo each other."""
    pixels = noise(64, 16)
    buffer, canvas = (
        scene.context.createBuffer(cl.MEM_READ_ONLY, as_pillow(pixels)),
        Image.new("RGBA", (64, 16)),
    )
    gate = scene.context.createUserEvent()
    queues = [scene.context.createCommandQueue() for _ in pixels]
    for y, queue in enumerate(queues):
        queue.enqueueReadBufferRect(buffer, False, [0, y, 0], [0, y, 0], [256, 1, 1], 0, 0, canvas, [gate])
    gate.setStatus(cl.COMPLETE)
    for queue in queues:
        queue.finish()
    assert_array_equal(shown(canvas), pixels)


@pytest.mark.parametrize("mode", ["RGB", "LA", "L"])
def test_canvas_of_fewer_channels(mode, scene):
    """It keeps its mode, and the pixels that are not read."""
    canvas = as_pillow(OTHERS).convert(mode)
    expected = canvas.copy()
    expected.paste(as_pillow(PIXELS[:2, :4]).convert(mode))
    image = scene.context.createImage(cl.MEM_READ_ONLY, as_pillow(PIXELS))
    scene.queue.enqueueReadImage(image, True, [0, 0], [4, 2], canvas)
    assert (canvas.mode, canvas.tobytes()) == (mode, expected.tobytes())


@pytest.mark.parametrize("method", NUMBERS)
def test_wait_list_and_event(method, scene):
    """Both may be given by position or by name, and the event has the core's command type."""
    command = method.removeprefix("enqueue").replace("Rect", "_Rect").replace("Buffer", "_Buffer")
    gate, events = scene.context.createUserEvent(), [WebCLEvent() for _ in range(3)]
    for event, positional, named in [
        (events[0], [[gate], events[0]], {}),
        (events[1], [[gate]], {"event": events[1]}),
        (events[2], [], {"eventWaitList": [gate], "event": events[2]}),
    ]:
        enqueue = getattr(scene.context.createCommandQueue(), method)
        enqueue(
            scene.memory_for(method),
            False,
            *NUMBERS[method].values(),
            as_pillow(PIXELS),
            *positional,
            **named,
        )
        assert event.getInfo(cl.EVENT_COMMAND_EXECUTION_STATUS) == cl.QUEUED
        expected = getattr(cl, f"COMMAND_{command.replace('Image', '_Image').upper()}")
        assert event.getInfo(cl.EVENT_COMMAND_TYPE) == expected
    gate.setStatus(cl.COMPLETE)
    scene.root.waitForEvents(events)


@pytest.mark.parametrize("method", NUMBERS)
def test_core_form_still_needs_its_host_memory(method, scene):
    """The shorter overloads do not make the core's parameters optional."""
    arguments = scene.arguments(method)
    del arguments["hostPtr"]
    with pytest.raises(TypeError, match="hostPtr"):
        getattr(scene.queue, method)(**arguments)


@pytest.mark.parametrize("mode", Image.MODES)
def test_every_mode(mode, scene):
    """A Pillow image of any mode can be a source, and its one odd pixel arrives in its place."""
    picture = Image.new(mode, (WIDTH, HEIGHT))
    if mode.startswith("P"):
        picture.putpalette(range(256))
    odd = Image.frombytes(mode, (1, 1), b"\xff" if mode == "1" else b"\x40" * 4)
    picture.paste(odd, (3, 1))
    pixels = seen(scene, picture)
    assert len(pixels) == WIDTH * HEIGHT
    assert [index for index, pixel in enumerate(pixels) if pixel != pixels[0]] == [WIDTH + 3]


@pytest.mark.parametrize(
    ("mode", "colour", "expected"),
    [
        ("1", 1, [255, 255, 255, 255]),
        ("L", 90, [90, 90, 90, 255]),
        ("LA", (90, 7), [90, 90, 90, 7]),
        ("La", (20, 51), [100, 100, 100, 51]),
        ("RGB", (1, 2, 3), [1, 2, 3, 255]),
        ("RGBX", (1, 2, 3, 4), [1, 2, 3, 255]),
        ("RGBa", (10, 20, 30, 51), [50, 100, 150, 51]),
        ("CMYK", (255, 0, 55, 0), [0, 255, 200, 255]),
        ("HSV", (0, 255, 255), [255, 0, 0, 255]),
        ("YCbCr", (90, 128, 128), [90, 90, 90, 255]),
    ],
)
def test_colours(mode, colour, expected, scene):
    """Each mode's colours become the RGBA that they stand for."""
    assert seen(scene, Image.new(mode, (1, 1), colour)) == [expected]


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        (np.array([0, 257, 32896, 65535], "<u2"), greys(0, 1, 128, 255)),
        (np.array([0, 257, 32896, 65535], ">u2"), greys(0, 1, 128, 255)),
        (np.array([0, 100, 257], "<u2"), greys(0, 0, 1)),
        (np.int32([-4, 128, 255]), greys(0, 128, 255)),
        (np.int32([257, 32896, 65535]), greys(1, 128, 255)),
        (np.float32([-1, 0.2, 1, 1.1, np.nan, np.inf]), greys(0, 51, 255, 255, 0, 255)),
        (np.float32([1, 128, 255]), greys(1, 128, 255)),
    ],
    ids=lambda value: getattr(value, "dtype", np.dtype(bool)).str,
)
def test_deep_grey(levels, expected, scene):
    """16-bit, 32-bit and floating-point pictures are scaled to 8 bits, not clipped."""
    assert seen(scene, Image.fromarray(levels[None])) == expected


@pytest.mark.parametrize("file_format", ["PPM", "PNG", "TIFF"])
@pytest.mark.parametrize(("brightest", "level"), [(300, 1), (1028, 4), (65535, 255)])
def test_white_comes_from_the_file(file_format, brightest, level, scene):
    """A dark 16-bit file stays dark, whatever its brightest pixel is."""
    levels = np.uint16([[0, 257, brightest]])
    image = Image.fromarray(levels.astype(np.int32) if file_format == "PPM" else levels)
    assert seen(scene, opened(saved(image, file_format))) == greys(0, 1, level)


def test_white_of_a_file_with_fewer_bits(scene):
    file = b"P5 3 1 1023\n" + np.array([0, 4, 1023], ">u2").tobytes()
    assert seen(scene, opened(file)) == greys(0, 1, 255)


def test_transparency_in_files(scene):
    """A palette's alpha, and a file's transparent colour, become alpha."""
    palette = Image.frombytes("P", (2, 1), b"\0\1")
    palette.putpalette([1, 2, 3, 4, 5, 6])
    colour = Image.frombytes("RGB", (2, 1), bytes([1, 2, 3, 4, 5, 6]))
    deep = Image.fromarray(np.uint16([[257, 65535]]))
    for picture, file_format, transparency, expected in [
        (palette, "PNG", b"\x80\xff", [[1, 2, 3, 128], [4, 5, 6, 255]]),
        (palette, "GIF", 1, [[1, 2, 3, 255], [4, 5, 6, 0]]),
        (colour, "PNG", (1, 2, 3), [[1, 2, 3, 0], [4, 5, 6, 255]]),
        (deep, "PNG", 257, [[1, 1, 1, 0], [255, 255, 255, 255]]),
    ]:
        assert seen(scene, opened(saved(picture, file_format, transparency=transparency))) == expected


def test_cmyk_jpeg(scene):
    """The inverted CMYK that print software saves has its true colours."""
    picture = opened(saved(Image.new("CMYK", (8, 8), (255, 0, 55, 0)), "JPEG", quality=100))
    assert np.abs(np.subtract(seen(scene, picture), [0, 255, 200, 255])).max() <= 2


def test_image_data():
    """ImageData has JavaScript's constructors, and shares the array it is given."""
    blank = ImageData(3.9, 2)
    assert (blank.width, blank.height, type(blank.data)) == (3, 2, Uint8ClampedArray)
    assert blank.data.tolist() == [0] * 24
    for sides in ([2], [2, 3]):
        again = ImageData(blank.data, *sides)
        assert again.data is blank.data
        assert (again.width, again.height) == (2, 3)
    array = np.zeros((2, 3, 4), np.uint8)
    ImageData(array, 3).data[5] = 300
    assert array[0, 1, 1] == 255


@pytest.mark.parametrize(
    ("error", "arguments"),
    [
        (ValueError, (0, 1)),
        (ValueError, (1, 0)),
        (ValueError, (-1, 1)),
        (ValueError, (bytearray(0), 1)),
        (ValueError, (bytearray(6), 1)),
        (ValueError, (bytearray(12), 2)),
        (ValueError, (bytearray(8), 0)),
        (ValueError, (bytearray(16), 2, 3)),
        (TypeError, (np.zeros(4), 1)),
        (TypeError, ("2", 1)),
        (TypeError, (1, 1, 1)),
    ],
)
def test_image_data_refuses(error, arguments):
    """Its sides have to fit its data."""
    with pytest.raises(error):
        ImageData(*arguments)


def test_pillow_is_not_imported():
    """Neither importing the library nor using ImageData costs the import of Pillow."""
    script = f"""if True:
        import sys, webcl
        webcl.enableExtension("{IMAGE}")
        context, data = webcl.createContext(), webcl.ImageData(2, 2)
        buffer = context.createBuffer(webcl.MEM_READ_WRITE, data)
        context.createCommandQueue().enqueueReadBuffer(buffer, True, 0, 16, data)
        sys.exit("PIL" in sys.modules)
    """
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 0
