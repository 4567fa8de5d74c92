"""Foreseeing what would make a compiler or a linker abort the process, while an error can still be raised."""

import mmap
import os
import signal
import sys

from webcl._driver import pocl_folder

#: The address space that loading a compiler, or one run of it, may need. LLVM aborts if it is refused any.
_TO_COMPILE = 192 << 20
#: The same for a kernel's first launch, by which time the compiler has been loaded.
_TO_LINK = 32 << 20
#: The files and pipes that a compiler has open at once.
_DESCRIPTORS = 16


def require_headroom(size: int = _TO_COMPILE) -> None:
    """Raises MemoryError if `ulimit -v` or `ulimit -d` leaves a compiler too little."""
    if sys.platform != "win32":
        try:
            mmap.mmap(-1, size, mmap.MAP_PRIVATE).close()
        except OSError as error:
            raise MemoryError(
                f"compiling needs {size >> 20} MiB to spare; release some buffers, or raise `ulimit -v`"
            ) from error


def obstacle_to_compiling() -> str | None:
    """For a driver that `links_kernels`: what keeps it from building a program now, with the remedy."""
    opened: list[int] = []
    try:
        opened.extend(map(os.open, [os.devnull] * _DESCRIPTORS, [os.O_RDONLY] * _DESCRIPTORS))
    except OSError as error:
        return f"the driver's compiler cannot open its files ({error.strerror}); close some, or raise `ulimit -n`"
    finally:
        list(map(os.close, opened))
    return pocl_folder.problem()


def obstacle_to_linking() -> str | None:
    """As `obstacle_to_compiling`, for a kernel's first launch with a size of group. It may raise MemoryError."""
    require_headroom(_TO_LINK)
    if sys.platform != "win32" and signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:
        return (
            "the driver has to wait for the system's linker, which it cannot while SIGCHLD is ignored; call "
            "signal.signal(signal.SIGCHLD, signal.SIG_DFL)"
        )
    return obstacle_to_compiling()
