"""Comparing numbers, and the bytes that two calls have moved."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from webcl._porting.trace.contents import PIECE, Kept, block_size
from webcl._porting.trace.file import Record

#: The relative error that is allowed, by the size of a float: a few of its last bits.
TOLERANCES = {2: 0.0, 4: 1e-6, 8: 1e-12}
#: Below this, two whole numbers are counts or indices, and not the same number rounded differently.
_WHOLE = {2: 2**11, 4: 2**22, 8: 2**50}


class Mismatch(NamedTuple):
    what: str
    values: tuple[str, str]
    note: str = ""


def beyond(
    first: NDArray[Any], second: NDArray[Any], tolerance: float | None, scale: float = 0
) -> NDArray[Any]:
    """Which elements differ. An error is relative to the larger of the two, or to `scale` if that is larger."""
    unequal: NDArray[Any] = first != second
    if first.dtype.kind != "f":
        return unequal
    with np.errstate(all="ignore"):
        a, b = first.astype(np.float64), second.astype(np.float64)
        larger = np.maximum(abs(a), abs(b))
        allowed = (TOLERANCES[first.itemsize] if tolerance is None else tolerance) * np.maximum(larger, scale)
        close = (abs(a - b) <= allowed) & np.isfinite(larger)
        if tolerance is None:
            close &= ~((a == a.round()) & (b == b.round()) & (larger < _WHOLE[first.itemsize]))
        far: NDArray[Any] = unequal & ~close & ~(np.isnan(a) & np.isnan(b))
    return far


class Side(NamedTuple):
    description: Record
    kept: Kept

    def elements(self, at: int, count: int, kind: np.dtype[Any]) -> NDArray[Any]:
        data = self.kept.read(self.description, at)[:count]
        return data[: data.size - data.size % kind.itemsize].view(kind)


def zeros(size: int) -> Record:
    return {"bytes": size, "type": "uint8", "digest": "", "zero": True}


def identical(first: Record, second: Record) -> bool:
    both_zero = first.get("zero") and second.get("zero")
    return bool(first["bytes"] == second["bytes"] and (both_zero or first["digest"] == second["digest"]))


def first_mismatch(first: Side, second: Side, tolerance: float | None, scaled: bool) -> Mismatch | None:
    """For bytes that are not identical. If `scaled`, errors are relative to the largest element."""
    size = first.description["bytes"]
    if size != second.description["bytes"]:
        return Mismatch("the number of bytes", (f"{size:,}", f"{second.description['bytes']:,}"))
    types = [side.description["type"] for side in (first, second)]
    typed = {name for name in types if name != "uint8"}
    kind = np.dtype(min(typed) if len(typed) == 1 else "uint8")
    kind = kind if size % kind.itemsize == 0 else np.dtype("uint8")
    scale = _largest(first, kind) if scaled and kind.kind == "f" else 0
    found, count = None, 0
    for at in range(0, size, PIECE):
        a, b = (side.elements(at, PIECE, kind) for side in (first, second))
        known = min(a.size, b.size)
        places = np.flatnonzero(beyond(a[:known], b[:known], tolerance, scale))
        count += places.size
        if found is None and places.size:
            found = at + int(places[0]) * kind.itemsize
        if known * kind.itemsize < min(PIECE, size - at):
            return _in_blocks(first, second, kind) if found is None else _at(first, second, found, kind, "")
    if found is None:
        return None
    note = f"{count:,} of {size // kind.itemsize:,} {'bytes' if kind.itemsize == 1 else 'elements'} differ."
    return _at(first, second, found, kind, note)


def misreading(first: Side, second: Side) -> Mismatch | None:
    """Where the same bytes are other numbers, in arrays of different types. An array of bytes may hold anything."""
    kinds = [np.dtype(side.description["type"]) for side in (first, second)]
    if kinds[0] == kinds[1] or np.uint8 in kinds:
        return None
    for at in range(0, first.description["bytes"], PIECE):
        a, b = (side.elements(at, PIECE, kind) for side, kind in zip((first, second), kinds, strict=True))
        known = min(a.size, b.size)
        if (places := np.flatnonzero(a[:known] != b[:known])).size:
            values = [f"{each[places[0]]!s} as {each.dtype.name}" for each in (a, b)]
            what = f"element {at // a.itemsize + places[0]} of the data"
            return Mismatch(
                what, (values[0], values[1]), "The same bytes are read into arrays of different types."
            )
    return None


def _largest(side: Side, kind: np.dtype[Any]) -> float:
    pieces = (side.elements(at, PIECE, kind) for at in range(0, side.description["bytes"], PIECE))
    return max(float(abs(piece[np.isfinite(piece)]).max(initial=0)) for piece in pieces)


def _at(first: Side, second: Side, byte: int, common: np.dtype[Any], note: str) -> Mismatch:
    """Arrays of different types are each shown in their own."""
    kinds = [np.dtype(side.description["type"]) for side in (first, second)]
    if kinds[0] == kinds[1] or common.itemsize > 1:
        kinds = [common, common]
    texts = []
    for side, kind in zip((first, second), kinds, strict=True):
        value = side.elements(byte - byte % kind.itemsize, kind.itemsize, kind)
        shown = str(value[0]) if value.size else "part of an element"
        texts.append(shown if kinds[0] == kinds[1] else f"{shown} as {kind.name}")
    what = f"element {byte // kinds[0].itemsize} of the data ({kinds[0].name})"
    return Mismatch(what, (texts[0], texts[1]), note)


def _in_blocks(first: Side, second: Side, kind: np.dtype[Any]) -> Mismatch:
    """All that can be said from digests."""
    size = first.description["bytes"]
    pairs = zip(first.kept.blocks(first.description), second.kept.blocks(second.description), strict=False)
    block = next((index for index, (a, b) in enumerate(pairs) if a != b), None)
    start, length = (0, size) if block is None else (block * block_size(size), block_size(size))
    span = f"{start // kind.itemsize} to {min(size, start + length) // kind.itemsize - 1}"
    return Mismatch(
        f"the data ({kind.name}), first among elements {span}",
        (
            f"digest {first.description['digest'] or 'of zeros'}",
            f"digest {second.description['digest'] or 'of zeros'}",
        ),
        "Only a digest was kept of these bytes, so no value can be shown and no tolerance applies. Comparing programs "
        "keeps more than a stored trace does.",
    )
