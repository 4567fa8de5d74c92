"""Image formats, and Hypothesis strategies for the places where a transfer's bytes lie."""

from typing import NamedTuple

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from conformance.operation.mirrors import Box, noise
from webcl import constants as cl

#: The formats that every device has, all RGBA, with the type of one channel.
FORMATS = {
    "UNORM_INT8": np.uint8,
    "UNORM_INT16": np.uint16,
    "SIGNED_INT8": np.int8,
    "SIGNED_INT16": np.int16,
    "SIGNED_INT32": np.int32,
    "UNSIGNED_INT8": np.uint8,
    "UNSIGNED_INT16": np.uint16,
    "UNSIGNED_INT32": np.uint32,
    "HALF_FLOAT": np.float16,
    "FLOAT": np.float32,
}


def seeded(examples, **more):
    """Return settings that try the same examples on every run, however slow the device is."""
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        **more,
    )


def pixel_size(format_name):
    return 4 * np.dtype(FORMATS[format_name]).itemsize


def descriptor(format_name, width, height, **more):
    return {"channelType": getattr(cl, format_name), "width": width, "height": height, **more}


regions = st.tuples(st.integers(1, 9), st.integers(1, 4), st.integers(1, 3))


@st.composite
def boxes(draw, region, unit=1):
    """Draw a box whose pitches are 0, or multiples of `unit` that leave any gap."""

    def pitch(least):
        return draw(st.just(0) | st.integers(0, 9).map(lambda gap: (-(-least // unit) + gap) * unit))

    row = pitch(region[0])
    whole_rows = st.integers(0, 2).map(lambda gap: (row or region[0] * unit) * (region[1] + gap))
    slices = draw(whole_rows) if draw(st.booleans()) else pitch((row or region[0]) * region[1])
    return Box(draw(st.tuples(st.integers(0, 12), st.integers(0, 3), st.integers(0, 2))), region, row, slices)


class Rectangle(NamedTuple):
    """Pixels of an image."""

    origin: tuple
    region: tuple

    @property
    def place(self):
        """Return the index of these pixels in an array of rows."""
        (x, y), (width, height) = self
        return np.s_[y : y + height, x : x + width]


@st.composite
def rectangles(draw, width, height, region=None):
    """Draw a rectangle within an image, of a given size or of any."""
    region = region or (draw(st.integers(1, width)), draw(st.integers(1, height)))
    return Rectangle(
        (draw(st.integers(0, width - region[0])), draw(st.integers(0, height - region[1]))), region
    )


class Memory:
    """A buffer, perhaps a sub-buffer, beside a NumPy array of what it and its parent should hold."""

    def __init__(self, bench, size, start=None, seed=0):
        self.bench = bench
        self.whole = noise(size if start is None else start + size + 7, seed)
        self.buffer = self.parent = bench.buffer(self.whole)
        self.model = self.whole[start or 0 :][:size]
        if start is not None:
            self.buffer = self.parent.createSubBuffer(cl.MEM_READ_WRITE, start, size)

    def check(self):
        np.testing.assert_array_equal(self.bench.read(self.parent), self.whole)
        np.testing.assert_array_equal(self.bench.read(self.buffer), self.model)


def memories(bench, alignment, least, seed=0):
    """Return a strategy for a `Memory` of `least` bytes or a few more."""
    starts = st.sampled_from([None, 0, alignment, 3 * alignment])
    return st.builds(Memory, st.just(bench), st.integers(max(least, 1), least + 3), starts, st.just(seed))
