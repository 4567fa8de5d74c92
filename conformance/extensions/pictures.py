"""Pictures and videos for the tests of the two HTML extensions, and a valid call of each of their overloads."""

import io

import numpy as np
from PIL import Image

from conformance.devices import devices_of
from conformance.things import Things
from webcl.constants import MEM_READ_ONLY, MEM_SIZE
from webcl.strict import ImageData

IMAGE, VIDEO = "WEBCL_html_image", "WEBCL_html_video"
WIDTH, HEIGHT = 5, 3
BYTES = WIDTH * HEIGHT * 4

# Each overload's arguments between the blocking flag and the picture.
RECT = {"bufferOrigin": [2, 1, 0], "origin": [4, 1, 0], "region": [8, 2, 1], "rowPitch": 12, "slicePitch": 0}
NUMBERS = {
    "enqueueWriteBuffer": {"offset": 3},
    "enqueueReadBuffer": {"offset": 3, "numBytes": 24},
    "enqueueWriteBufferRect": RECT,
    "enqueueReadBufferRect": RECT,
    "enqueueWriteImage": {"origin": [1, 2], "region": [4, 2]},
    "enqueueReadImage": {"origin": [1, 2], "region": [4, 2]},
}


def noise(width=WIDTH, height=HEIGHT, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)


def as_pillow(pixels):
    return Image.fromarray(pixels.copy())


def as_image_data(pixels):
    return ImageData(pixels.copy(), pixels.shape[1])


def shown(picture):
    """Return the pixels of an RGBA Pillow image, or of ImageData."""
    flat = picture.data if isinstance(picture, ImageData) else picture
    return np.array(flat).reshape(picture.height, picture.width, 4)


def saved(image, file_format, **options):
    """Return the bytes of a file."""
    file = io.BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


def unloaded():
    """Return pictures whose pixels cannot be had: one with no size yet, one cut short, and one closed."""
    file = saved(as_pillow(noise()), "PNG")
    closed = opened(file)
    closed.close()
    return [Image.new("RGBA", (0, 0)), opened(file[:60]), closed]


class Camera:
    """A frame source."""

    def __init__(self, frame=None, width=WIDTH, height=HEIGHT):
        self.frame, self.width, self.height = frame, width, height

    def currentFrame(self):
        return self.frame


class Scene(Things):
    """Things in a context of all the devices of `root`, or of `device`."""

    def __init__(self, root, *extensions, device=None):
        devices = [device] if device else devices_of(root)
        context = root.createContext(devices)
        super().__init__(context, context.createCommandQueue(devices[-1]))
        self.root, self.device = root, devices[-1]
        for name in extensions:
            self.enable(name)

    def enable(self, name):
        assert self.device.enableExtension(name)

    def elsewhere(self):
        """Return the same in another context."""
        return Scene(self.root, device=self.device)

    def memory_for(self, method):
        return self.image() if method.endswith("Image") else self.buffer(100)

    def transfer(self, method, picture=None, memory=None, blocking=True, tail=(), **changes):
        """Make the valid call of a picture overload, except for `changes`."""
        numbers = (NUMBERS[method] | changes).values()
        picture = as_pillow(noise()) if picture is None else picture
        memory = self.memory_for(method) if memory is None else memory
        getattr(self.queue, method)(memory, blocking, *numbers, picture, *tail)

    def bound(self, video):
        return self.context.createImage(MEM_READ_ONLY, video)

    def bytes_of(self, buffer):
        data = np.empty(buffer.getInfo(MEM_SIZE), np.uint8)
        self.queue.enqueueReadBuffer(buffer, True, 0, data.size, data)
        return data

    def pixels_of(self, image):
        shape = image.getInfo()
        data = np.empty((shape.height, shape.width, 4), np.uint8)
        self.queue.enqueueReadImage(image, True, [0, 0], [shape.width, shape.height], 0, data)
        return data
