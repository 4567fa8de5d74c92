"""WEBCL_html_video, with a frame source and with animated Pillow images."""

import threading
from queue import SimpleQueue

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from conformance.extensions.pictures import (
    HEIGHT,
    IMAGE,
    VIDEO,
    WIDTH,
    Camera,
    Scene,
    as_image_data,
    as_pillow,
    noise,
    opened,
    saved,
    unloaded,
)
from conformance.things import released
from webcl import constants as cl
from webcl.strict import WebCLEvent, WebCLException, WebCLImageDescriptor

pytestmark = pytest.mark.section(VIDEO)

CREATE, WRITE = f"{VIDEO}.createImage", f"{VIDEO}.enqueueWriteImage"
# Opaque, and of few enough colours, so that a GIF holds them exactly.
FRAMES = [noise(seed=seed) | np.uint8([0, 0, 0, 255]) for seed in range(3)]
rule = pytest.mark.rule


class Film(Camera):
    """A frame source that can be wound like a Pillow image."""

    def seek(self, index):
        self.frame = as_image_data(FRAMES[index])


def film(file_format=None):
    if file_format is None:
        return Film(as_pillow(FRAMES[0]))
    first, *rest = (as_pillow(frame).convert("RGB") for frame in FRAMES)
    return opened(saved(first, file_format, save_all=True, append_images=rest))


videos = pytest.mark.parametrize(
    "file_format", [None, "GIF", "PNG", "TIFF"], ids=lambda name: name or "source"
)


@pytest.fixture
def scene(fresh_root, fresh_device):
    return Scene(fresh_root, VIDEO, device=fresh_device)


@videos
@pytest.mark.parametrize("blocking", [True, False], ids=["blocking", "non-blocking"])
def test_frames(file_format, blocking, scene):
    """An image starts with the video's current frame, and takes another when it is told to."""
    video = film(file_format)
    image = scene.bound(video)
    assert image.getInfo() == WebCLImageDescriptor(cl.RGBA, cl.UNORM_INT8, WIDTH, HEIGHT, WIDTH * 4)
    for index in (1, 2):
        video.seek(index)
        assert_array_equal(scene.pixels_of(image), FRAMES[index - 1])
        event = WebCLEvent()
        scene.queue.enqueueWriteImage(image, blocking, video, None, event)
        assert_array_equal(scene.pixels_of(image), FRAMES[index])
        assert event.getInfo(cl.EVENT_COMMAND_TYPE) == cl.COMMAND_WRITE_IMAGE


@videos
def test_frame_is_taken_when_the_command_runs(file_format, scene):
    """A non-blocking write that has to wait gets the frame that is current when its turn comes."""
    video, gate = film(file_format), scene.context.createUserEvent()
    image = scene.bound(video)
    video.seek(1)
    scene.queue.enqueueWriteImage(image, False, video, eventWaitList=[gate])
    video.seek(2)
    gate.setStatus(cl.COMPLETE)
    assert_array_equal(scene.pixels_of(image), FRAMES[2])


def test_video_with_no_frame_yet(scene):
    """Its size is enough to make an image, which is blank."""
    assert_array_equal(scene.pixels_of(scene.bound(Camera())), np.zeros((HEIGHT, WIDTH, 4)))


def test_unbound_image(scene):
    """An image that is bound to no video takes the top left corner of any."""
    image = scene.image(WIDTH - 1, HEIGHT + 1)
    scene.queue.enqueueWriteImage(image, True, film())
    assert_array_equal(scene.pixels_of(image), np.pad(FRAMES[0][:, :-1], [(0, 1), (0, 0), (0, 0)]))


def test_animation_as_a_picture(scene):
    """With WEBCL_html_image too, a writable image can be made from an animation's current frame."""
    scene.enable(IMAGE)
    video = film("GIF")
    video.seek(1)
    assert_array_equal(scene.pixels_of(scene.context.createImage(cl.MEM_READ_WRITE, video)), FRAMES[1])


@pytest.mark.parametrize("file_format", ["GIF", "PNG", "TIFF"])
def test_still_file_as_a_picture(file_format, scene):
    """With WEBCL_html_image too, a file of one frame is a picture, to which no image is bound."""
    scene.enable(IMAGE)
    file = saved(as_pillow(FRAMES[1]).convert("RGB"), file_format)
    image = scene.context.createImage(cl.MEM_READ_ONLY, opened(file))
    assert_array_equal(scene.pixels_of(image), FRAMES[1])
    scene.queue.enqueueWriteImage(image, True, film())
    assert_array_equal(scene.pixels_of(image), FRAMES[0])
    closed = opened(file)
    closed.close()
    with pytest.raises(WebCLException, match=r"^INVALID_HOST_PTR"):
        scene.context.createImage(cl.MEM_READ_ONLY, closed)


def test_broken_frame(scene, monkeypatch):
    """A frame that is no picture fails its own command and is reported. The image keeps the frame before."""
    reports = SimpleQueue()
    monkeypatch.setattr(threading, "excepthook", reports.put)
    video, event = film(), WebCLEvent()
    image = scene.bound(video)
    video.frame = "static"
    with pytest.raises(WebCLException, match=r"^INVALID_HOST_PTR"):
        scene.queue.enqueueWriteImage(image, True, video)
    scene.queue.enqueueWriteImage(image, False, video, None, event)
    assert_array_equal(scene.pixels_of(image), FRAMES[0])
    assert event.getInfo(cl.EVENT_COMMAND_EXECUTION_STATUS) < 0
    assert "static" in reports.get(timeout=60).exc_value.message


@rule(f"{CREATE}.not-enabled", f"{WRITE}.not-enabled")
def test_not_enabled(fresh_root, fresh_device, refused):
    scene, video = Scene(fresh_root, IMAGE, device=fresh_device), film()
    with refused(f"{CREATE}.not-enabled"):
        scene.bound(video)
    with refused(f"{WRITE}.not-enabled"):
        scene.queue.enqueueWriteImage(scene.image(), True, video)
    scene.enable(VIDEO)
    scene.queue.enqueueWriteImage(scene.bound(video), True, video)


@videos
@rule(f"{CREATE}.bad-flags")
def test_flags(file_format, scene, refused):
    scene.bound(film(file_format))
    for flags in (cl.MEM_READ_WRITE, cl.MEM_WRITE_ONLY, 0):
        with refused():
            scene.context.createImage(flags, film(file_format))


@rule(f"{CREATE}.source-too-wide", f"{CREATE}.source-too-high")
def test_beyond_the_largest_image(scene, refused):
    width, height = map(scene.device.getInfo, (cl.DEVICE_IMAGE2D_MAX_WIDTH, cl.DEVICE_IMAGE2D_MAX_HEIGHT))
    scene.bound(Camera(None, width, 1))
    scene.bound(Camera(None, 1, height))
    with refused(f"{CREATE}.source-too-wide"):
        scene.bound(Camera(None, width + 1, 1))
    with refused(f"{CREATE}.source-too-high"):
        scene.bound(Camera(None, 1, height + 1))


@rule(f"{CREATE}.invalid-source")
def test_invalid_source(scene, refused):
    scene.bound(Camera(None, 1, 1))
    for video in (Camera(None, 0, 0), Camera(None, None, 1), Camera("static"), *unloaded()[1:]):
        with refused():
            scene.bound(video)
        with refused():
            scene.queue.enqueueWriteImage(scene.image(), True, video)
    with refused():
        scene.queue.enqueueWriteImage(scene.image(), True, "film.mp4")


@rule(f"{WRITE}.foreign-memory")
def test_foreign_memory(scene, refused):
    other, video = scene.elsewhere(), film()
    image = other.bound(video)
    other.queue.enqueueWriteImage(image, True, video)
    with refused():
        scene.queue.enqueueWriteImage(image, True, video)


@rule(f"{WRITE}.invalid-memory")
def test_invalid_memory(scene, refused):
    video = film()
    image = scene.bound(video)
    scene.queue.enqueueWriteImage(image, True, video)
    for wrong in (released(image), scene.buffer(), None):
        with refused():
            scene.queue.enqueueWriteImage(wrong, True, video)


@videos
@rule(f"{WRITE}.not-bound")
def test_bound_to_another_video(file_format, scene, refused):
    scene.enable(IMAGE)
    video = film(file_format)
    image = scene.bound(video)
    scene.queue.enqueueWriteImage(image, True, video)
    with refused():
        scene.queue.enqueueWriteImage(image, True, film(file_format))


@rule(f"{WRITE}.foreign-event", f"{WRITE}.invalid-wait-list")
def test_wait_list(scene, refused):
    video = film()
    image = scene.bound(video)
    for wait_list in (None, [], [scene.event()]):
        scene.queue.enqueueWriteImage(image, True, video, wait_list)
    with refused(f"{WRITE}.foreign-event"):
        scene.queue.enqueueWriteImage(image, True, video, [scene.elsewhere().event()])
    for wait_list in ([released(scene.event())], [WebCLEvent()], [None]):
        with refused(f"{WRITE}.invalid-wait-list"):
            scene.queue.enqueueWriteImage(image, True, video, wait_list)


@rule(f"{WRITE}.image-unsupported")
def test_image_beyond_the_queues_device(simulate, refused):
    scene = Scene(simulate({}, {"max_image_size": (8, 6)}), VIDEO)

    def write(*size):
        video = Camera(None, *size)
        scene.queue.enqueueWriteImage(scene.bound(video), True, video)

    write(8, 6)
    for size in ((9, 6), (8, 7)):
        with refused():
            write(*size)
