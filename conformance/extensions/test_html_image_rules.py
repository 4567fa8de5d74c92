"""The exception rules of WEBCL_html_image."""

from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import spec
from conformance.extensions.pictures import BYTES, HEIGHT, IMAGE, WIDTH, Scene, as_pillow, noise, unloaded
from conformance.things import released
from webcl import constants as cl
from webcl.strict import ImageData, WebCLEvent, WebCLException

pytestmark = pytest.mark.section(IMAGE)


def each(key):
    """Parametrize `method` with the extension's methods that have this rule."""
    ids = [name for name in spec.rules() if name.startswith(f"{IMAGE}.") and name.endswith(f".{key}")]
    cases = [pytest.param(name.split(".")[1], marks=pytest.mark.rule(name)) for name in ids]
    return pytest.mark.parametrize("method", cases)


@pytest.fixture
def scene(fresh_root, fresh_device):
    return Scene(fresh_root, IMAGE, device=fresh_device)


def call(scene, method, picture):
    if method.startswith("create"):
        getattr(scene.context, method)(cl.MEM_READ_WRITE, picture)
    else:
        scene.transfer(method, picture)


@each("not-enabled")
def test_not_enabled(method, fresh_root, fresh_device, refused):
    scene = Scene(fresh_root, "WEBCL_html_video", device=fresh_device)
    pictures = [as_pillow(noise()), ImageData(WIDTH, HEIGHT)]
    for picture in pictures:
        with refused():
            call(scene, method, picture)
    scene.enable(IMAGE)
    for picture in pictures:
        call(scene, method, picture)


@each("bad-flags")
def test_flags(method, scene, refused):
    create = getattr(scene.context, method)
    for flags in (cl.MEM_READ_WRITE, cl.MEM_READ_ONLY, cl.MEM_WRITE_ONLY):
        assert create(flags, ImageData(1, 1)).getInfo(cl.MEM_FLAGS) == flags
    for flags in (0, cl.MEM_READ_ONLY | cl.MEM_WRITE_ONLY, None):
        with refused():
            create(flags, ImageData(1, 1))


@each("invalid-source")
def test_invalid_source(method, scene, refused):
    valid = {"width": 2, "height": 3, "data": bytes(24)}
    call(scene, method, SimpleNamespace(**valid))
    for change in (
        {"data": bytes(23)},
        {"data": bytes(25)},
        {"data": None},
        {"data": np.zeros(24, np.float32)},
        {"width": None},
        {"height": -3},
    ):
        with refused():
            call(scene, method, SimpleNamespace(**valid | change))


@each("not-loaded")
def test_not_loaded(method, scene, refused):
    call(scene, method, as_pillow(noise()))
    for picture in unloaded():
        with refused():
            call(scene, method, picture)


@pytest.mark.parametrize("method", ["enqueueReadBuffer", "enqueueReadBufferRect", "enqueueReadImage"])
def test_unusable_canvas(method, scene):
    """A canvas has to be loaded, writable, and of a mode that can show what is read."""
    read_only = SimpleNamespace(width=WIDTH, height=HEIGHT, data=bytes(BYTES))
    for canvas in (*unloaded(), Image.new("P", (WIDTH, HEIGHT)), read_only):
        with pytest.raises(WebCLException, match=r"^INVALID_HOST_PTR"):
            scene.transfer(method, canvas)


@pytest.mark.parametrize("method", ["createBuffer", "createImage"])
def test_one_side_of_zero(method, scene):
    """A picture with a width but no height, or the reverse, has a wrong size."""
    for size in ((0, 1), (1, 0)):
        with pytest.raises(WebCLException, match=r"^INVALID_IMAGE_SIZE"):
            call(scene, method, Image.new("RGBA", size))


@each("source-too-large")
def test_too_large(method, simulate, refused):
    scene = Scene(simulate({"max_allocation": BYTES}), IMAGE)
    call(scene, method, ImageData(WIDTH, HEIGHT))
    for picture in (ImageData(WIDTH * HEIGHT + 1, 1), SimpleNamespace(width=2**40, height=2**40, data=None)):
        with refused():
            call(scene, method, picture)


@pytest.mark.rule(f"{IMAGE}.createImage.source-too-wide", f"{IMAGE}.createImage.source-too-high")
def test_beyond_the_largest_image(scene, refused):
    width, height = map(scene.device.getInfo, (cl.DEVICE_IMAGE2D_MAX_WIDTH, cl.DEVICE_IMAGE2D_MAX_HEIGHT))
    for rule, size, step in (("wide", (width, 1), (1, 0)), ("high", (1, height), (0, 1))):
        call(scene, "createImage", ImageData(*size))
        with refused(f"{IMAGE}.createImage.source-too-{rule}"):
            call(scene, "createImage", ImageData(*np.add(size, step)))


@each("foreign-memory")
def test_foreign_memory(method, scene, refused):
    other = scene.elsewhere()
    memory = other.memory_for(method)
    other.transfer(method, memory=memory)
    with refused():
        scene.transfer(method, memory=memory)


@each("invalid-memory")
def test_invalid_memory(method, scene, refused):
    memory = scene.memory_for(method)
    scene.transfer(method, memory=memory)
    for wrong in (released(memory), scene.buffer() if method.endswith("Image") else scene.image(), "memory"):
        with refused():
            scene.transfer(method, memory=wrong)


@each("foreign-event")
def test_foreign_event(method, scene, refused):
    scene.transfer(method, tail=[[scene.event()]])
    with refused():
        scene.transfer(method, tail=[[scene.elsewhere().event()]])


@each("invalid-wait-list")
def test_invalid_wait_list(method, scene, refused):
    for wait_list in (None, [], [scene.event()]):
        scene.transfer(method, tail=[wait_list])
    for wait_list in ([released(scene.event())], [WebCLEvent()], [None], 7):
        with refused():
            scene.transfer(method, tail=[wait_list])


@each("failed-event")
def test_failed_event(method, scene, refused):
    failed, event = scene.user_event(-1), WebCLEvent()
    with refused():
        scene.transfer(method, tail=[[failed]])
    scene.transfer(method, blocking=False, tail=[[failed], event])
    scene.queue.finish()
    assert event.getInfo(cl.EVENT_COMMAND_EXECUTION_STATUS) < 0


@each("outside-buffer")
def test_outside_buffer(method, scene, refused):
    needed = {"enqueueWriteBuffer": 3 + BYTES, "enqueueReadBuffer": 3 + 24}.get(method, 2 + 2 * 12 + 8)
    scene.transfer(method, memory=scene.buffer(needed))
    with refused():
        scene.transfer(method, memory=scene.buffer(needed - 1))


@each("outside-picture")
def test_outside_picture(method, scene, refused):
    if method == "enqueueReadBuffer":
        fits, beyond = {"numBytes": BYTES}, [{"numBytes": BYTES + 1}]
    elif method.endswith("Image"):
        fits = {"region": [WIDTH, HEIGHT]}
        beyond = [{"region": [WIDTH + 1, 1]}, {"region": [1, HEIGHT + 1]}]
    else:
        fits = {"origin": [0, 0, 0], "region": [WIDTH * 4, HEIGHT, 1], "rowPitch": 0}
        beyond = [fits | {"origin": origin} for origin in ([1, 0, 0], [0, 1, 0], [0, 0, 1])]
    scene.transfer(method, **fits)
    for changes in beyond:
        with refused():
            scene.transfer(method, **changes)


@each("not-three-numbers")
def test_not_three_numbers(method, scene, refused):
    for name in ("bufferOrigin", "origin", "region"):
        scene.transfer(method, **{name: [1] * 3})
        for length in (2, 4):
            with refused():
                scene.transfer(method, **{name: [1] * length})


@each("not-two-numbers")
def test_not_two_numbers(method, scene, refused):
    for name in ("origin", "region"):
        scene.transfer(method, **{name: [1] * 2})
        for length in (1, 3):
            with refused():
                scene.transfer(method, **{name: [1] * length})


@each("outside-image")
def test_outside_image(method, scene, refused):
    scene.transfer(method, memory=scene.image(5, 4))
    for size in ((4, 4), (5, 3)):
        with refused():
            scene.transfer(method, memory=scene.image(*size))


@each("image-unsupported")
def test_image_beyond_the_queues_device(method, simulate, refused):
    scene = Scene(simulate({}, {"max_image_size": (8, 6)}), IMAGE)
    scene.transfer(method, memory=scene.image(8, 6))
    for size in ((9, 6), (8, 7)):
        with refused():
            scene.transfer(method, memory=scene.image(*size))


@each("invalid-wait-list")
def test_used_event(method, scene, refused):
    """As in the core, a bad wait list is reported before a used event, and a refusal leaves the event empty."""
    used, empty = scene.event(), WebCLEvent()
    with refused():
        scene.transfer(method, tail=[[None], used])
    with pytest.raises(WebCLException, match=r"^INVALID_EVENT:"):
        scene.transfer(method, blocking=False, tail=[None, used])
    with refused():
        scene.transfer(method, tail=[[None], empty])
    scene.transfer(method, tail=[None, empty])
