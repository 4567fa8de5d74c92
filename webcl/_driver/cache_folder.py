"""The user's cache folder, without which the drivers cannot start."""

import atexit
import os


def cache_home() -> str:
    """The folder under which the drivers, and we, keep what is safe to delete."""
    return os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")


def _writable(folder: str) -> bool:
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK | os.X_OK)


def _remove(folder: str, owner: int) -> None:
    import shutil

    if os.getpid() == owner:  # A forked child inherits this exit handler, but not the folder.
        shutil.rmtree(folder, ignore_errors=True)


def ensure_writable() -> None:
    """PoCL refuses to create a context without the folder, and pyopencl opens a database there for its first kernel.

    Where it is read-only, as in many containers, a temporary one stands in for this process.
    """
    if os.name == "posix" and not _writable(cache_home()):
        import tempfile

        os.environ["XDG_CACHE_HOME"] = tempfile.mkdtemp(prefix="webcl-cache-")
        atexit.register(_remove, cache_home(), os.getpid())
