"""The process in which a traced program runs, or is answered. Its one argument is a `Job`, as JSON."""

import _thread
import atexit
import inspect
import json
import math
import os
import random
import runpy
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn
from urllib.parse import unquote, urlsplit

import numpy as np

import webcl
from webcl import _repeatable
from webcl._bridge import needs_browser
from webcl._porting.trace.contents import Keeper
from webcl._porting.trace.interception import intercept
from webcl._porting.trace.recorder import Host, Recorder
from webcl._porting.trace.running import Job
from webcl._runtime import process, stopping

_LIBRARY = os.path.join(os.path.dirname(webcl.__file__), "")
_STANDARD_LIBRARY = os.path.join(os.path.dirname(threading.__file__), "")
_FOLDER = Path.cwd()


@cache
def _shown(file: str) -> str:
    """A path, from the folder in which the command was given if it lies there."""
    return str(Path(file).relative_to(_FOLDER)) if Path(file).is_relative_to(_FOLDER) else file


def _start(job: Job, host: Host) -> Recorder:
    keeper = Keeper(None if job.store is None else Path(job.store))
    recorder = Recorder(open(job.output, "ab"), keeper, host, job.launches)  # noqa: SIM115
    intercept(recorder)
    atexit.register(recorder.close)  # Before the library's handler, so that it runs after the last callback.
    return recorder


def _answer_javascript(job: Job) -> int:
    from webcl._bridge import ending, node, page
    from webcl._bridge.options import Options
    from webcl._bridge.tracing import Tracing

    def place() -> str | None:
        if tracing.origin is None:
            return None
        address, line = urlsplit(tracing.origin[0]), tracing.origin[1]
        if address.scheme == "http" and job.root is not None:
            within = address.path[1:].partition("/")[2]  # The server's base comes first.
            return f"{_shown(os.path.join(job.root, unquote(within)))}:{line}"
        return f"{_shown(unquote(address.path) if address.scheme == 'file' else tracing.origin[0])}:{line}"

    def stop() -> NoReturn:
        _thread.interrupt_main(signal.SIGTERM)
        while True:
            time.sleep(0.05)

    def run() -> int:
        try:
            if needs_browser(program):
                return page.run_headless(program, Path(job.root or program.parent), options)
            return node.run(program, options)
        finally:
            recorder.close()

    tracing, program = Tracing(lambda text: recorder.write({"crash": text})), Path(job.program)
    options = Options(code=job.code, tracing=tracing, arguments=job.arguments)
    recorder = _start(job, Host(place, lambda: tracing.draws % 312, stop, shares_arrays=False))
    return ending.status_of(run)


def _is_programs(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return not file.startswith((_LIBRARY, "<frozen")) and (
        "-packages" in file or not file.startswith(_STANDARD_LIBRARY)
    )


def _python_place() -> str:
    for frame, line in traceback.walk_stack(inspect.currentframe()):
        if _is_programs(frame):
            return f"{_shown(frame.f_code.co_filename)}:{line}"
    return "?:0"


def _stop_python() -> NoReturn:
    stopping.stop_everything()
    process.exit_now(0)


def _replace_clocks() -> None:
    """Gives the program's own calls of `time` the repeatable clock. Libraries keep the real one for their waits."""

    def replace(name: str, reading: Callable[[], float]) -> None:
        real = getattr(time, name)

        def read() -> object:
            caller = sys._getframe(1)  # noqa: SLF001
            own = _is_programs(caller) and "-packages" not in caller.f_code.co_filename
            return reading() if own else real()

        setattr(time, name, read)

    def in_seconds(origin: int) -> Callable[[], float]:
        """It never gives the same twice, since Python, unlike JavaScript, cannot divide by no time."""
        latest = 1e-9

        def reading() -> float:
            nonlocal latest
            latest = math.nextafter(max(latest, (_repeatable.now() - origin) / 1000), math.inf)
            return latest

        return reading

    for name, origin in (("time", 0), ("monotonic", _repeatable.START), ("perf_counter", _repeatable.START)):
        replace(name, in_seconds(origin))
        replace(f"{name}_ns", lambda origin=origin: int(_repeatable.now() - origin) * 10**6)  # type: ignore[misc]


def _run_python(job: Job) -> int:
    def noting(report: Callable[[Any], object]) -> Callable[[Any], object]:
        """An exception in a callback, a thread or an exit handler leaves the status at 0."""

        def note_crash(crash: Any) -> object:
            if crash.exc_type is not SystemExit:
                recorder.write({"crash": traceback.format_exception_only(crash.exc_value)[0].strip()})
            return report(crash)

        return note_crash

    host = Host(_python_place, lambda: random.getstate()[1][-1] // 2 % 312, _stop_python, shares_arrays=True)
    recorder = _start(job, host)
    threading.excepthook, sys.unraisablehook = noting(threading.excepthook), noting(sys.unraisablehook)
    np.random.seed([_repeatable.SEED])  # As a list, it gives the numbers that `random` does.
    _replace_clocks()
    program = Path(job.program).resolve()
    sys.argv = [job.program, *job.arguments]
    sys.path.insert(0, str(program.parent))
    try:
        runpy.run_path(str(program), run_name="__main__")
    except Exception as error:
        sys.last_value = error  # For the library's exit handler, which then stops the kernels.
        frames = error.__traceback__
        while frames is not None and not _is_programs(frames.tb_frame):
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        return 1
    return 0


if __name__ == "__main__":
    _job = Job(*json.loads(sys.argv[1]))
    sys.exit(_run_python(_job) if _job.program.lower().endswith(".py") else _answer_javascript(_job))
