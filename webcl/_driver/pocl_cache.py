"""Keeping PoCL from damaged entries of its cache, and keeping the entries that we cause within a bound.

PoCL trusts whatever it finds there, and does not tell which entry a program has. So each program is built with a
random tag among its options, which gives it a new entry, and a record beside the cache notes the tag, the entries
that appeared meanwhile, and their files' checksums. A later build uses the tag again only if those are intact.

A damaged entry is left until its record is the oldest, since deleting one under another process could abort that.
"""

import atexit
import hashlib
import os
import re
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from webcl._driver import cache_folder, pocl_folder

MAX_PROGRAMS = 1000
_ENTRY = re.compile("[A-P]{2}/[A-P]{37,38}")
#: The key of the program, or zeros once the record is out of use, and the tag.
_RECORD = re.compile("[0-9a-f]{32}-[0-9a-f]{16}")
_RETIRED = "0" * 32
#: PoCL leaves an empty file of such a name behind at each build.
_LEFTOVER = re.compile(r"tempfile[_-][\w-]{6,14}")
_MINUTE = 60

#: By its path in the cache: the checksum of a file, or "entry".
Contents = dict[str, str]

_used: set[Path] = set()


@contextmanager
def intact_entry(code: str | bytes, settings: object) -> Iterator[list[str]]:
    """Build `code` within this, with the options that it gives. `settings` is all else that decides the result."""
    if not pocl_folder.keeps_kernels():
        yield []
    elif isinstance(code, bytes):
        _check_unpacked(code)
        yield []
    else:
        key = hashlib.sha256(ascii((code, settings)).encode()).hexdigest()[:32]
        known = next((each for each in _records(key) if _is_intact(each)), None)
        record = known or _records_folder() / f"{key}-{os.urandom(8).hex()}"
        # A header may have changed, and the entry with it.
        before = _entries() if known is None or "include" in code else None
        try:
            yield [f"-DWEBCL_CACHE_TAG={_tag(record)}"]
        finally:
            with suppress(OSError):
                _note_use(record, set() if before is None else _entries() - before)


def _records_folder() -> Path:
    return Path(pocl_folder.path, "webcl-1")


def _records(key: str) -> list[Path]:
    try:
        return [_records_folder() / name for name in os.listdir(_records_folder()) if name[:-17] == key]
    except OSError:
        return []


def _tag(record: Path) -> str:
    return record.name[-16:]


def _entries() -> set[str]:
    found: set[str] = set()
    with suppress(OSError):
        for shelf in filter(pocl_folder.SHELF.fullmatch, os.listdir(pocl_folder.path)):
            with suppress(OSError):
                found.update(f"{shelf}/{name}" for name in os.listdir(f"{pocl_folder.path}/{shelf}"))
    return found


def _read(record: Path) -> Contents:
    """Nothing if it is missing or damaged."""
    lines = (cache_folder.load(record) or b"").decode().splitlines()
    return {name: checksum for checksum, _, name in (line.partition(" ") for line in lines)}


def _write(record: Path, contents: Contents) -> None:
    cache_folder.store(
        record, "\n".join(f"{checksum} {name}" for name, checksum in contents.items()).encode()
    )


def _note_use(record: Path, new_entries: set[str]) -> None:
    if not _used:
        atexit.register(_note_kernels)
        _sweep_leftovers()
    _used.add(record)
    if not new_entries:
        os.utime(record)
        return
    _write(record, _read(record) | dict.fromkeys(filter(_ENTRY.fullmatch, new_entries), "entry"))
    _is_intact(record)
    if excess := cache_folder.oldest(record.parent, _RECORD, MAX_PROGRAMS):
        _evict(excess)


def _note_kernels() -> None:
    """Takes the checksums of the kernels that have been linked since their programs were built."""
    for record in list(_used):
        _is_intact(record)


def _is_intact(record: Path) -> bool:
    """Adds the checksums of new files to the record or, if anything is wrong, retires it."""
    recorded = _read(record)
    with suppress(OSError):
        if recorded and (found := _inspect(recorded)) is not None:
            if found != recorded:
                _write(record, found)
            return True
    with suppress(OSError):
        retired = record.with_name(f"{_RETIRED}-{_tag(record)}")
        record.rename(retired)
        _write(retired, recorded)
    return False


def _inspect(recorded: Contents) -> Contents | None:
    """What the entries hold now, unless that is damaged. Raises OSError if it cannot be read."""
    found = {name: kind for name, kind in recorded.items() if kind == "entry"}
    for entry in list(found):
        for name in _code_files(entry):
            data = Path(pocl_folder.path, name).read_bytes()
            found[name] = hashlib.sha256(data).hexdigest()
            if found[name] != recorded[name] if name in recorded else not _looks_whole(name, data):
                return None
    return found


def _code_files(folder: str) -> Iterator[str]:
    """An entry has a folder for each kernel, and in that one for each size of group, with a library."""
    if not os.access(f"{pocl_folder.path}/{folder}", os.W_OK | os.X_OK):
        raise PermissionError(folder)
    depth = folder.count("/") - 1
    for name in os.listdir(f"{pocl_folder.path}/{folder}"):
        if name.endswith((".bc", ".so")):
            yield f"{folder}/{name}"
        elif depth == 1 or (depth == 0 and name.partition(".")[0] == name and name != "last_accessed"):
            yield from _code_files(f"{folder}/{name}")


def _looks_whole(name: str, data: bytes) -> bool:
    """For a file that has no checksum yet. A library ends with its table of sections."""
    if name.endswith(".bc") or sys.platform != "linux" or sys.maxsize < 2**32:
        return any(data[:4])
    if len(data) < 64 or not data.startswith(b"\x7fELF"):
        return False
    table, size, count = struct.unpack_from("=Q10xHH", data, 40)
    return bool(table + size * count <= len(data) and any(data[-size:]))


def _check_unpacked(binary: bytes) -> None:
    """A binary names its entry, and is unpacked over what is there already. Only deleting that mends it."""
    if (match := _ENTRY.search(binary[:128].decode("latin-1"))) is None:
        return
    record = _records_folder() / f"{hashlib.sha256(binary).hexdigest()[:32]}-{'0' * 16}"
    entry = Path(pocl_folder.path, match[0])
    with suppress(OSError):
        if entry.exists():
            _write(record, _read(record) | {match[0]: "entry"})
            if not _is_intact(record):
                cache_folder.remove_tree(entry)
        entry.mkdir(parents=True, exist_ok=True)
        _note_use(record, {match[0]})


def _evict(records: list[Path]) -> None:
    for record in records:
        with suppress(OSError):
            last_use = record.stat().st_mtime
            for name in filter(_ENTRY.fullmatch, _read(record)):
                entry = Path(pocl_folder.path, name)
                stamp = entry / "last_accessed"
                # One that was used later is another program's, which was built at the same moment.
                if not stamp.exists() or stamp.stat().st_mtime <= last_use:
                    cache_folder.remove_tree(entry)
            record.unlink()
    _sweep_leftovers()


def _sweep_leftovers() -> None:
    with suppress(OSError):
        for file in cache_folder.oldest(Path(pocl_folder.path), _LEFTOVER, MAX_PROGRAMS):
            if not (facts := file.stat()).st_size and facts.st_mtime < time.time() - _MINUTE:
                file.unlink()
