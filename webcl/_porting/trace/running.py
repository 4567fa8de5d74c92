"""Tracing a program from outside, so that its trace says how it ended, however that was."""

import json
import math
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

import webcl
from webcl._bridge import PAGE_SUFFIXES
from webcl._porting.trace import file
from webcl._porting.trace.file import Record, Trace, TraceError

SUFFIXES = (".js", ".cjs", ".mjs", *PAGE_SUFFIXES, ".py")
#: Seconds after which the user is told how to cut a program short.
_PATIENCE = 30
#: Seconds that a program has to stop when it is told to.
_GRACE = 5

# Not `-m`, which would let a file in the current folder, such as a port named random.py, hide a module.
_START = "import sys, runpy; sys.path.append({!r}); runpy.run_module({!r}, run_name='__main__')".format(
    str(Path(webcl.__file__).parent.parent), f"{__package__}.child"
)


class Job(NamedTuple):
    program: str
    output: str
    arguments: Sequence[str] = ()
    #: JavaScript to evaluate once the program has loaded.
    code: str | None = None
    #: The folder to serve to a page.
    root: str | None = None
    #: How many launches the program may make.
    launches: int | None = None
    #: A folder for the bytes that the trace has no room for.
    store: str | None = None


def trace(job: Job, seconds: float | None = None, log: IO[bytes] | None = None) -> Trace:
    """Runs a program, for `seconds` at most. Given a `log`, it prints there and has no input."""
    path = Path(job.output)
    try:
        file.begin(path, job.program)
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, json.dumps(job)],
            stdin=log and subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        ending = _follow(process, job, seconds)
        file.end(path, {"end": process.returncode, **ending})
    except OSError as error:
        raise TraceError(f"cannot write {path}: {error.strerror}") from error
    return file.load(path, None if job.store is None else Path(job.store))


def _follow(process: "subprocess.Popen[bytes]", job: Job, seconds: float | None) -> Record:
    """Waits for the process, which has gone when this returns. Says why it was stopped, if it was."""
    started, hinted = time.monotonic(), job.launches is not None
    try:
        while (elapsed := time.monotonic() - started) < (seconds or math.inf):
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
                return {}
            if elapsed > _PATIENCE and not hinted:
                hinted = True
                print(
                    f"webcl: {job.program} still runs; if it never ends, pass --launches N", file=sys.stderr
                )
        return {"cut": "seconds"}
    except KeyboardInterrupt:
        return {"cut": "interrupt"}
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE)
        process.kill()
        process.wait()


def failure(trace: Trace) -> str | None:
    """What kept the program from reaching its end, or the launch at which it was to be cut."""
    cut, status = trace.ending.get("cut"), trace.ending["end"]
    if "crash" in trace.ending:
        return f"failed: {trace.ending['crash']}"
    if cut is not None:
        return {
            "launches": None,
            "seconds": "was stopped by --seconds; to compare the start of a program, pass --launches N",
            "calls": "was stopped for making more calls than a trace holds; pass --launches N",
        }.get(cut, "was interrupted")
    if status:
        return f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"
    return None
