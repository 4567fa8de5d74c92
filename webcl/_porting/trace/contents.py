"""What a trace keeps of the bytes that a call moves: always a digest, and the bytes themselves within limits.

A description has `bytes`, `type` (NumPy's name for an element) and `digest`. Unless the bytes are all `zero`, or an
earlier description had the same digest, it also has `start`: the first of them, or all, compressed and in base64.
If that is not all, `blocks` has a short digest of each of `BLOCKS` equal parts.
"""

import base64
import hashlib
import shutil
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from webcl._memory.host import Bytes
from webcl._porting.trace.file import Record

#: A trace has the whole of a transfer of up to so many bytes, and the start of a longer one.
WHOLE, START = 256 << 10, 1 << 10
#: Once a trace has spent this many characters on them, it has only digests.
BUDGET = 8 << 20
#: The most bytes in a store.
STORE = 2 << 30
BLOCKS = 64
#: Bytes that are looked at in one go.
PIECE = 1 << 20


def block_size(size: int) -> int:
    """A multiple of every element's size."""
    return -(-size // (BLOCKS * 8)) * 8


def _pieces(data: Bytes) -> Iterator[Bytes]:
    """The bytes of an array whose rows may lie apart, in order, with no large copy."""
    if data.flags.c_contiguous:
        flat = data.reshape(-1)
        yield from (flat[at : at + PIECE] for at in range(0, flat.size, PIECE))
    elif data[0].size >= PIECE:
        yield from (piece for part in data for piece in _pieces(part))
    else:
        step = PIECE // data[0].size
        yield from (data[at : at + step].reshape(-1).copy() for at in range(0, len(data), step))


def digests(data: Bytes) -> tuple[str, list[str]]:
    """That of the whole, and those of its blocks."""
    size = block_size(data.size) if data.size > WHOLE else WHOLE
    blocks = [hashlib.sha256() for _ in range(0, data.size, size)]
    at = 0
    for piece in _pieces(data):
        while piece.size:
            part, piece = piece[: size - at % size], piece[size - at % size :]
            blocks[at // size].update(part.data)
            at += part.size
    whole = hashlib.sha256(b"".join(block.digest() for block in blocks))
    return whole.hexdigest()[:32], [block.hexdigest()[:8] for block in blocks]


class Keeper:
    """Describes one program's transfers. Those that the trace lacks go to `store`, if there is one."""

    def __init__(self, store: Path | None) -> None:
        self._store = store
        self._budget = BUDGET
        self._room = 0 if store is None else min(STORE, shutil.disk_usage(store).free // 4)
        self._described: set[str] = set()

    def describe(self, data: Bytes, element: str) -> Record:
        digest, blocks = digests(data)
        description: Record = {"bytes": data.size, "type": element, "digest": digest}
        if not data.any():
            return description | {"zero": True}
        if digest in self._described:
            return description
        if data.size > WHOLE or self._budget <= 0:
            self._keep(data, digest)
        if self._budget > 0:
            self._described.add(digest)
            start = data.flat[: START if data.size > WHOLE else WHOLE].tobytes()
            description["start"] = base64.b64encode(zlib.compress(start, 1)).decode()
            if data.size > WHOLE:
                description["blocks"] = " ".join(blocks)
            self._budget -= len(description["start"]) + len(description.get("blocks", ""))
        return description

    def _keep(self, data: Bytes, digest: str) -> None:
        if self._store is None or (self._store / digest).exists():
            return
        if (cost := max(data.size, 4096)) <= self._room:
            self._room -= cost
            with suppress(OSError):  # A full disk only makes a difference harder to show.
                with (self._store / "part").open("wb") as stream:
                    stream.writelines(piece.data for piece in _pieces(data))
                (self._store / "part").replace(self._store / digest)


class Kept:
    """The bytes that traces and their store hold, by digest."""

    def __init__(self, store: Path | None) -> None:
        self._store = store
        self._descriptions: dict[str, Record] = {}

    def note(self, description: Record) -> None:
        if "start" in description:
            self._descriptions[description["digest"]] = description

    def blocks(self, description: Record) -> list[str]:
        text: str = self._descriptions.get(description["digest"], {}).get("blocks", "")
        return text.split()

    def read(self, description: Record, at: int) -> Bytes:
        """A piece, from byte `at`. It is short where the bytes end, or were not kept."""
        digest = description["digest"]
        if description.get("zero"):
            return np.zeros(min(PIECE, description["bytes"] - at), np.uint8)
        if self._store is not None and digest.isalnum() and (self._store / digest).exists():
            return np.fromfile(self._store / digest, np.uint8, PIECE, offset=at)
        packed = base64.b64decode(self._descriptions.get(digest, {}).get("start", ""))
        return np.frombuffer(zlib.decompressobj().decompress(packed, WHOLE), np.uint8)[at:]
