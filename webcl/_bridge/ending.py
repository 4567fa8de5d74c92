"""The end of a process that has answered a script or a page."""

import signal
import sys
import threading
import warnings
from collections.abc import Callable

from webcl._bridge import HostError
from webcl._runtime import process, stopping

#: Seconds that exit waits for kernels whose program has gone. One of them may never end.
_GRACE = 2.0


def status_of(run: Callable[[], int]) -> int:
    """The exit status for `run`, however it ends. The process then has moments left."""
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # So that children are ended.
    warnings.showwarning = _show_warning
    try:
        status = run()
    except HostError as error:
        print(f"webcl: {error}", file=sys.stderr)
        status = 1
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except SystemExit as request:
        status = int(request.code or 0)
    stopping.stop_everything()
    timer = threading.Timer(_GRACE, process.exit_now, [status])
    timer.daemon = True
    timer.start()
    return status


def _show_warning(message: Warning | str, *place: object, **named: object) -> None:
    """Leaves out the place, which would be a line of the bridge and not of the program."""
    print(f"webcl: warning: {message}", file=sys.stderr)
