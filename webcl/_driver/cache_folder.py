"""The user's cache folder, and the files that we keep under it."""

import atexit
import hashlib
import os
import re
import shutil
import threading
from contextlib import suppress
from pathlib import Path

_DIGEST_BYTES = hashlib.sha256().digest_size


def cache_home() -> str:
    """The folder under which the drivers, and we, keep what is safe to delete."""
    return os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")


def _writable(folder: str) -> bool:
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK | os.X_OK)


def ensure_writable() -> None:
    """Where the folder is read-only, as in many containers, a temporary one stands in for this process."""
    if os.name == "posix" and not _writable(cache_home()):
        with suppress(OSError):
            os.environ["XDG_CACHE_HOME"] = temporary()


class _Temporary:
    def __init__(self, path: str) -> None:
        self._path, self._owner = path, os.getpid()

    def __del__(self) -> None:
        if os.getpid() == self._owner:  # A forked child inherits this object, but not the folder.
            remove_tree(self._path)


def temporary() -> str:
    """A new folder, which lasts until the process ends."""
    import tempfile

    path = tempfile.mkdtemp(prefix="webcl-cache-")
    # Exit drops its handlers' arguments once it has called them all, and any of them may still launch a kernel.
    atexit.register(id, _Temporary(path))
    return path


def remove_tree(path: str | Path) -> None:
    shutil.rmtree(path, ignore_errors=True)


def store(file: Path, data: bytes) -> None:
    """Writes a file whole and then renames it, with a checksum, so that a torn or damaged one is only a miss."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    partial = file.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
    try:
        partial.write_bytes(_checksum(file, data) + data)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def load(file: Path) -> bytes | None:
    """What `store` wrote, if it is still that."""
    try:
        stored = file.read_bytes()
    except OSError:
        return None
    checksum, data = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    return data if checksum == _checksum(file, data) else None


def _checksum(file: Path, data: bytes) -> bytes:
    return hashlib.sha256(file.name.encode() + data).digest()


def oldest(folder: Path, pattern: re.Pattern[str], most: int) -> list[Path]:
    """If more than `most` files have names that fit `pattern`, those to delete so that half as many are left."""
    files = [folder / name for name in os.listdir(folder) if pattern.fullmatch(name)]
    return sorted(files, key=os.path.getmtime)[: -most // 2] if len(files) > most else []
