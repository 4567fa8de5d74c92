"""Running `webcl run`, and finding what it has left behind."""

import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests import processes
from webcl._bridge import HostError
from webcl._bridge.chromium import find_chromium
from webcl._bridge.node import find_node

COMMAND = [sys.executable, "-m", "webcl", "run"]


def _needs(find):
    try:
        find()
        missing = ""
    except HostError as error:
        missing = str(error)
    return pytest.mark.skipif(bool(missing), reason=missing)


needs_node = _needs(find_node)
needs_chromium = _needs(find_chromium)
needs_proc = pytest.mark.skipif(not Path("/proc/self/cmdline").exists(), reason="there is no /proc")


def webcl_run(*arguments, **variables):
    return processes.run([*COMMAND, *map(str, arguments)], **variables)


def eventually(question):
    deadline = time.monotonic() + processes.TIMEOUT
    while not (answer := question()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return answer


def mentioning(text):
    """The command lines of the processes that hold `text`."""
    lines = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            lines.append(path.read_text(errors="replace"))
    return [line for line in lines if str(text) in line]


def left_behind(text):
    """Those that are still there after they have had time to end."""
    deadline = time.monotonic() + 30
    while mentioning(text) and time.monotonic() < deadline:
        time.sleep(0.05)
    return mentioning(text)
