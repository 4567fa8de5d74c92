"""Remembers proofs, and stretches them over the launches that are likely to follow.

A launch is a point: a tuple of numbers. When two points give the same proof, a box around both and well
beyond the newer is analysed, so a counter or a growing size costs a few analyses in all. A box is kept only
if it proves all that its points did, and it answers with their set, so stretching never adds a variant.
"""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import contains

from webcl._language.proof.intervals import Interval, hull, point
from webcl._language.proof.launch import Box

MAX_POINTS = 1024
MAX_BOXES = 16
# How far past the newest point a box first reaches, in steps of the number that moved, and the factor by
# which the reach grows after a success and shrinks after a failure.
_FIRST_REACH = 64
_REACH_FACTOR = 4
_ATTEMPTS = 4

Point = tuple[int, ...]


@dataclass(eq=False)
class _Region:
    """A box of launches for which `proved` holds."""

    box: Box
    proved: frozenset[int]
    reach: int = _FIRST_REACH
    ranges: list[range] = field(init=False)

    def __post_init__(self) -> None:
        self.ranges = [range(low, high + 1, step or 1) for low, high, step in self.box]

    def replaces(self, other: "_Region") -> bool:
        """Whether another region adds nothing to this one."""
        covered = all(hull(a, b) == a for a, b in zip(self.box, other.box, strict=True))
        return covered and self.proved >= other.proved


def _stretch(known: Interval, value: int, reach: int) -> Interval:
    """Hold `value` too, and `reach` more steps in the direction that it moved, without crossing zero."""
    low, high, step = hull(known, point(value))
    if value > known.high:
        high += reach * step
    elif value < known.low:
        low -= step * (min(reach, (value - 1) // step) if value > 0 else reach if value else 0)
    return Interval(low, high, step)


def _far_end(known: Interval, stretched: Interval, value: int) -> int:
    return stretched.high if value > known.high else stretched.low if value < known.low else value


class ProofCache:
    """Answers for points, given a function that analyses a box."""

    def __init__(self, analyse: Callable[[Box], frozenset[int]]) -> None:
        self._analyse = analyse
        self._points: OrderedDict[Point, frozenset[int]] = OrderedDict()
        self._regions: list[_Region] = []  # Newest first.
        self._best_first: list[_Region] = []

    def recall(self, launch: Point) -> frozenset[int] | None:
        """The sites that are proved for a launch, if that takes no analysis to tell."""
        proved = self._points.get(launch)
        if proved is not None:
            return proved
        for region in self._best_first:
            if all(map(contains, region.ranges, launch)):
                return region.proved
        return None

    def learn(self, launch: Point) -> frozenset[int]:
        """The sites that are proved for a launch that cannot be recalled."""
        box = [point(number) for number in launch]
        proved = self._analyse(box)
        region = _Region(box, proved)
        alike = next((other for other in self._regions if other.proved == proved), None)
        if alike:
            proved = alike.proved  # The same object, whose hash is already known.
            region = self._grow(alike, launch) or _Region(box, proved, reach=0)
        # The lists are replaced, never changed, since another thread may be reading them.
        kept = [other for other in self._regions if not region.replaces(other)]
        self._regions = [region, *kept[: MAX_BOXES - 1]]
        self._best_first = sorted(self._regions, key=lambda other: -len(other.proved))
        self._points[launch] = proved
        if len(self._points) > MAX_POINTS:
            self._points.popitem(last=False)
        return proved

    def _grow(self, region: _Region, launch: Point) -> _Region | None:
        """A region that holds an old one and a new launch, if the proof survives."""
        reach = region.reach
        for attempts_left in reversed(range(_ATTEMPTS)):
            reach = reach if attempts_left else 0
            box = [_stretch(known, value, reach) for known, value in zip(region.box, launch, strict=True)]
            # A box must not reach launches that deserve a better proof, so its far corner is tried alone.
            corner = [point(_far_end(*parts)) for parts in zip(region.box, box, launch, strict=True)]
            holds = not region.proved or self._analyse(box) >= region.proved
            if holds and (not reach or self._analyse(corner) <= region.proved):
                return _Region(box, region.proved, max(reach, 1) * _REACH_FACTOR)
            if not reach:
                break
            reach //= _REACH_FACTOR
        return None
