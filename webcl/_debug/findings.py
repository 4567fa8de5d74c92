"""Findings, each of which is a RuntimeWarning at the line of the call that it is about.

Most are made while the program is elsewhere, so they wait here for its next wait or callback, or else for exit.
"""

import inspect
import os
import sys
import warnings
from collections import deque
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from webcl._runtime import waiting


class Caller(NamedTuple):
    """A call, and the program's line that made it."""

    call: str
    file: str
    line: int
    module: str

    def __str__(self) -> str:
        return f"{self.call} at {os.path.basename(self.file)}:{self.line}" if self.line else self.call


def caller(call: str) -> Caller:
    """The innermost outside this package. A JavaScript program's line is not known here."""
    if waiting.event_loop.alone:
        return Caller(call, "<JavaScript>", 0, "webcl")
    frame = inspect.currentframe()
    while frame and frame.f_back and frame.f_globals.get("__name__", "").startswith("webcl."):
        frame = frame.f_back
    assert frame is not None
    return Caller(call, frame.f_code.co_filename, frame.f_lineno, frame.f_globals.get("__name__", ""))


class Findings:
    """Those of one build of a program, or those of a context that concern no program. Each is told once."""

    def __init__(self) -> None:
        self._told: dict[Hashable, object] = {}

    def add(self, key: Hashable, message: str, at: Caller) -> None:
        """Findings with equal keys are the same."""
        if self._told.setdefault(key, first := object()) is first:
            add_warning(message, at)

    def forget(self) -> None:
        self._told.clear()


_waiting: deque[Callable[[], object]] = deque()
#: Each is also given the message of every finding, for a page's console.
consoles: list[Callable[[str], object]] = []


def add_warning(message: str, at: Caller) -> None:
    _waiting.append(partial(_warn, message, at))


def _warn(message: str, at: Caller) -> None:
    """With no registry, in which Python would note the message, and not show it for another build."""
    for console in list(consoles):
        console(message)
    warnings.warn_explicit(message, RuntimeWarning, at.file, at.line, at.module)


def add_output(text: str) -> None:
    """What a kernel has printed."""
    _waiting.append(partial(_print, text))


def _print(text: str) -> None:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding), end="", flush=True)


def tell() -> None:
    """Tells what is waiting. If a warning is raised as an error, the rest wait for the next time."""
    while _waiting:
        with suppress(IndexError):
            _waiting.popleft()()
