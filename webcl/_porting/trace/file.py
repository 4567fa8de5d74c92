"""A trace on disk: JSON Lines, which docs/comparing.md describes.

The first line states the format. The last is added once the program's process has gone: it says how that ended, and
has a checksum of all the others. So a trace that was cut short or changed is never taken for a shorter program.
"""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

FORMAT = "webcl-trace"
VERSION = 1
#: Bytes in a line. The longest hold a program's source.
_LONGEST = 128 << 20

Record: TypeAlias = dict[str, Any]


class TraceError(Exception):
    """A trace cannot be made or read. The message is for the user."""


class Trace(NamedTuple):
    """A whole and undamaged trace."""

    path: Path
    header: Record
    ending: Record
    #: The folder that holds its larger transfers, each under its digest, if they were kept.
    store: Path | None = None
    #: The last that the program printed, if that was kept from the user.
    output: str = ""

    def records(self) -> Iterator[Record]:
        return (json.loads(line) for line in _lines(self.path))


def line_of(record: Record) -> bytes:
    return json.dumps(record, separators=(",", ":"), allow_nan=False).encode() + b"\n"


def _lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        while line := stream.readline(_LONGEST):
            if text := line.strip():
                yield text


def _checksum(path: Path, ending: Record, count: int) -> str:
    digest = hashlib.sha256(json.dumps(ending, sort_keys=True).encode())
    for _, line in zip(range(count), _lines(path), strict=False):
        digest.update(line.encode())
    return digest.hexdigest()[:32]


def begin(path: Path, program: str) -> None:
    path.write_bytes(line_of({"format": FORMAT, "version": VERSION, "program": program}))


def end(path: Path, ending: Record) -> None:
    """Adds the last line, in place of any that a dying process left half written. It repeats a `cut` or `crash`."""
    count = size = 0
    with path.open("r+b") as stream:
        for line in stream:
            if line.endswith(b"\n"):
                count, size = count + 1, size + len(line)
                if line.startswith((b'{"cut"', b'{"crash"')):
                    ending = json.loads(line) | ending
        stream.truncate(size)
        stream.seek(size)
        stream.write(line_of(ending | {"checksum": _checksum(path, ending, count)}))


def _ends(path: Path) -> tuple[Record, Record, int]:
    """The first and last records, each empty if it is none, and the number of lines."""
    first = last = ""
    count = 0
    for count, last in enumerate(_lines(path), 1):
        if count == 1:
            first = last
    return _parsed(first), _parsed(last), count


def _parsed(line: str) -> Record:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def load(path: Path, store: Path | None = None) -> Trace:
    header, ending, count = _ends(path)
    if header.get("format") != FORMAT:
        raise TraceError(
            f"{path} is not named as a program is (.js, .html, .py), and is no trace, whose first line has {FORMAT}"
        )
    if header.get("version") != VERSION:
        raise TraceError(
            f"{path} is in version {header.get('version')!r} of the format, and this webcl reads version "
            f"{VERSION}; trace the program again"
        )
    if "checksum" not in ending:
        raise TraceError(f"{path} is damaged: its last line is missing; trace the program again")
    if ending.pop("checksum") != _checksum(path, ending, count - 1):
        raise TraceError(f"{path} is damaged: it does not match its checksum; trace the program again")
    return Trace(path, header, ending, store)
