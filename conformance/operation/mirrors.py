"""Buffers and images beside arrays of what they should hold, and what a copy does to those, in NumPy alone."""

from typing import Any, NamedTuple

import numpy as np


class Mirrored:
    """A buffer or image. Its bytes are those at `indices` of `store`, which it may share with sub-buffers."""

    def __init__(self, thing, store, indices):
        self.thing, self.store, self.indices = thing, store, indices
        self.alive = True

    def span(self, start, count):
        return self.at(np.arange(start, start + count)) if 0 <= start <= self.indices.size - count else None

    def at(self, places):
        """Return some of the bytes, or None if a call that names them must be refused."""
        inside = self.alive and (places < self.indices.size).all()
        return Part(self.store, self.indices.ravel()[places]) if inside else None

    def rectangle(self, origin, region):
        found = self.indices[origin[1] :, origin[0] :][: region[1], : region[0]]
        inside = self.alive and found.size and found.shape[:2] == region[::-1]
        return Part(self.store, found.ravel()) if inside else None


def noise(size, seed=0):
    """Return bytes among which a misplaced one shows."""
    return np.random.default_rng(seed).integers(1, 256, size, np.uint8)


class Box(NamedTuple):
    """One side of a rectangle call, as the caller gives it."""

    origin: tuple
    region: tuple
    row_pitch: int
    slice_pitch: int

    @property
    def pitches(self):
        return self.row_pitch, self.slice_pitch

    def indices(self):
        """Return the place of each byte."""
        row = self.row_pitch or self.region[0]
        steps = (self.slice_pitch or row * self.region[1], row, 1)
        places = np.indices(self.region[::-1]).reshape(3, -1).T + self.origin[::-1]
        return places @ steps

    @property
    def end(self):
        return int(self.indices().max()) + 1


class Part(NamedTuple):
    store: Any
    indices: Any


def copying(source, target):
    """Return what a copy does to the model, or None if it must be refused."""
    if source is None or target is None:
        return None
    if source.store is target.store and np.intersect1d(source.indices, target.indices).size:
        return None
    return lambda: np.put(target.store, target.indices, source.store[source.indices])
