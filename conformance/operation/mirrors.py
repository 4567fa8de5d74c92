"""Buffers and images beside NumPy arrays of what they should hold, and what a copy does to those."""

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
