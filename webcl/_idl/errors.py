"""WebCLException, its making from a driver's error, and warnings."""

import inspect
import os
import reprlib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from webcl import _driver as driver
from webcl import constants as cl

#: The specification names these two errors but gives them no number. Ours are clear of OpenCL's.
_OWN_CODES = {"WEBCL_IMPLEMENTATION_FAILURE": -10000, "WEBCL_EXTENSION_NOT_ENABLED": -10001}
_CODES = {
    name: value
    for name, value in vars(cl).items()
    if name.isupper() and value < 0 and name not in ("BUILD_NONE", "BUILD_ERROR", "BUILD_IN_PROGRESS")
} | _OWN_CODES
_NAMES = {code: name for name, code in _CODES.items()}


class WebCLException(Exception):
    """What a WebCL call raises when it breaks a rule of the specification, or the driver fails.

    `name` is the specification's, such as "INVALID_VALUE", and `code` the number that goes with it.
    `message` says what was wrong. As in JavaScript, the exception can be added to a string.
    """

    def __init__(self, name: str, message: str) -> None:
        super().__init__(name, message)
        self.name = name
        self.code: int = _CODES[name]
        self.message = message

    @property
    def description(self) -> str:
        """node-webcl's name for `message`."""
        return self.message

    def __str__(self) -> str:
        return f"{self.name}: {self.message}"

    def __add__(self, text: str) -> str:
        return str(self) + text

    def __radd__(self, text: str) -> str:
        return text + str(self)


def error_name(code: int | None) -> str:
    """The name of the error with this number."""
    return _NAMES.get(code, "WEBCL_IMPLEMENTATION_FAILURE")


def from_driver(call: str, error: driver.Error) -> WebCLException:
    """The exception to raise, chained, for a driver's error during `call`."""
    return WebCLException(error_name(driver.error_code(error)), f"{call}: the driver reports: {error}")


@contextmanager
def translated(call: str) -> Iterator[None]:
    """Raises the driver's errors as WebCLException. It costs a microsecond: hot paths use a plain `try`."""
    try:
        yield
    except driver.Error as error:
        raise from_driver(call, error) from error
    except MemoryError as error:
        detail = f": {error}" if str(error) else ""
        raise WebCLException("OUT_OF_HOST_MEMORY", f"{call}: the host is out of memory{detail}") from error


_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 70


def show(value: object) -> str:
    """A short form of a caller's value, for a message."""
    try:
        return _brief.repr(value)
    except ValueError:  # An integer of more digits than Python will print.
        return "an enormous number"


def is_debugging() -> bool:
    """Whether WEBCL_DEBUG asks for the checks that find wrong answers."""
    return os.environ.get("WEBCL_DEBUG") == "1"


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warns at the line of the innermost caller outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_back and frame.f_globals.get("__name__", "").startswith("webcl."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)
