"""Translated programs on disk, so that a second run neither loads libclang nor parses.

An entry is named by a hash of the front end's own code, the source, the target and the options. It is
written whole and then renamed, and carries a checksum, so a torn or damaged one is only a miss.
"""

import hashlib
import os
import pickle
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from webcl import _language as language
from webcl._driver import cache_home

MAX_ENTRIES = 500
_DIGEST_BYTES = hashlib.sha256().digest_size


def translate(source: str, target: language.Target, options: Sequence[str]) -> language.Program:
    """`language.translate`, remembered."""
    described = {**vars(target), "extensions": sorted(target.extensions)}
    key = ascii((_front_end_version(), sys.version_info[:2], described, list(options), source))
    entry = Path(cache_home(), "webcl", "programs", hashlib.sha256(key.encode()).hexdigest())
    program = _load(entry)
    if program is None:
        program = language.translate(source, target, options)
        with suppress(OSError):  # A full or read-only disk costs only time.
            _store(entry, program)
    return program


@cache
def _front_end_version() -> str:
    digest = hashlib.sha256()
    for folder, _, names in sorted(os.walk(os.path.dirname(language.__file__))):
        for name in sorted(names):
            if not name.endswith(".pyc") and "__pycache__" not in folder:
                digest.update(Path(folder, name).read_bytes())
    return digest.hexdigest()


def _load(entry: Path) -> language.Program | None:
    try:
        stored = entry.read_bytes()
    except OSError:
        return None
    checksum, pickled = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    if checksum != _checksum(entry, pickled):
        return None
    program: language.Program = pickle.loads(pickled)
    return program


def _checksum(entry: Path, pickled: bytes) -> bytes:
    return hashlib.sha256(entry.name.encode() + pickled).digest()


def _store(entry: Path, program: language.Program) -> None:
    pickled = pickle.dumps(program, pickle.HIGHEST_PROTOCOL)
    entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    partial = entry.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
    partial.write_bytes(_checksum(entry, pickled) + pickled)
    partial.replace(entry)
    entries = list(entry.parent.iterdir())
    if len(entries) > MAX_ENTRIES:
        for old in sorted(entries, key=os.path.getmtime)[: -MAX_ENTRIES // 2]:
            old.unlink(missing_ok=True)
