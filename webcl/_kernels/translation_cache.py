"""Translated programs on disk, so that a second run neither loads libclang nor parses.

An entry is named by a hash of the front end's own code, the source, the target and the options.
"""

import hashlib
import os
import pickle
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from webcl import _language as language
from webcl._driver import cache_folder

MAX_ENTRIES = 500
_ENTRY = re.compile("[0-9a-f]{64}")


def translate(source: str, target: language.Target, options: Sequence[str]) -> language.Program:
    """`language.translate`, remembered."""
    described = {**vars(target), "extensions": sorted(target.extensions)}
    key = ascii((_front_end_version(), sys.version_info[:2], described, list(options), source))
    entry = Path(cache_folder.cache_home(), "webcl", "programs", hashlib.sha256(key.encode()).hexdigest())
    if (pickled := cache_folder.load(entry)) is not None:
        stored: language.Program = pickle.loads(pickled)
        return stored
    program = language.translate(source, target, options)
    with suppress(OSError):  # A full or read-only disk costs only time.
        cache_folder.store(entry, pickle.dumps(program, pickle.HIGHEST_PROTOCOL))
        for old in cache_folder.oldest(entry.parent, _ENTRY, MAX_ENTRIES):
            old.unlink(missing_ok=True)
    return program


@cache
def _front_end_version() -> str:
    digest = hashlib.sha256()
    for folder, _, names in sorted(os.walk(os.path.dirname(language.__file__))):
        for name in sorted(names):
            if not name.endswith(".pyc") and "__pycache__" not in folder:
                digest.update(Path(folder, name).read_bytes())
    return digest.hexdigest()
