"""`console` and the dialogs."""

import sys
from typing import Any, TextIO

from webcl import _repeatable
from webcl._idl.coercion import to_text, truthy, undefined
from webcl.js._inspect import formatted, inspected
from webcl.js._objects import Host
from webcl.js._strings import whole_characters


def write(stream: TextIO, text: str) -> Any:
    encoding = stream.encoding or "utf-8"  # It may lack a character, for which JavaScript would never throw.
    stream.write(whole_characters(text).encode(encoding, "backslashreplace").decode(encoding))
    return undefined


class _Console(Host):
    def __init__(self) -> None:
        self._started: dict[str, float] = {}
        self._indent = ""

    def _line(self, *values: object) -> str:
        return self._indent + formatted(*values).replace("\n", "\n" + self._indent) + "\n"

    def log(self, *values: object) -> None:
        return write(sys.stdout, self._line(*values))  # type: ignore[no-any-return]

    def error(self, *values: object) -> None:
        return write(sys.stderr, self._line(*values))  # type: ignore[no-any-return]

    def group(self, *values: object) -> None:
        if values:
            self.log(*values)
        self._indent += "  "

    def groupEnd(self) -> None:
        self._indent = self._indent[2:]

    def profile(self, *_: object) -> None:
        """Does nothing, as when no debugger is open."""

    profileEnd = clear = profile
    groupCollapsed = group
    info = debug = log
    warn = trace = error

    def dir(self, value: object, *_: object) -> None:
        self.log(inspected(value))

    def assert_(self, condition: object = False, *values: object) -> None:
        """JavaScript's `assert`."""
        if not truthy(condition):
            self.error("Assertion failed" + (f": {formatted(*values)}" if values else ""))

    def time(self, label: object = "default") -> None:
        self._started[to_text(label)] = _repeatable.now()

    def timeEnd(self, label: object = "default") -> None:
        if (start := self._started.pop(to_text(label), None)) is not None:
            self.log(f"{to_text(label)}: {_repeatable.now() - start:.3f}ms")


console = _Console()


def alert(message: object = "") -> None:
    """Prints the message."""
    console.log(to_text(message))
