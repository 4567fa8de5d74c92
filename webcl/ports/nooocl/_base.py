"""What all of NOOOCL's classes share: `cl`, errors, info properties and release."""

import dataclasses
import numbers
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from types import SimpleNamespace
from typing import Any, Generic, NoReturn, Protocol, TypeAlias, TypeVar

from webcl import constants
from webcl import strict as webcl
from webcl.ports._shared import Array

#: The values that NOOOCL's methods take or give, and for which WebCL has no constant.
_OPENCL_ONLY = {
    "ADDRESS_NONE": 0x1130,
    "DEVICE_DOUBLE_FP_CONFIG": 0x1032,
    "DEVICE_MIN_DATA_TYPE_ALIGN_SIZE": 0x101A,
    "DEVICE_TYPE_CUSTOM": 1 << 4,
    "EXEC_NATIVE_KERNEL": 1 << 1,
    "FP_CORRECTLY_ROUNDED_DIVIDE_SQRT": 1 << 7,
    "GL_CONTEXT_KHR": 0x2008,
    "MAP_WRITE_INVALIDATE_REGION": 1 << 2,
    "MEM_HOST_NO_ACCESS": 1 << 9,
    "MEM_HOST_READ_ONLY": 1 << 8,
    "MEM_HOST_WRITE_ONLY": 1 << 7,
}
_VALUES = {name: getattr(constants, name) for name in constants.__all__} | _OPENCL_ONLY

defs = SimpleNamespace(**{f"CL_{name}": value for name, value in _VALUES.items()})


class Releasable(Protocol):
    def release(self) -> None: ...


Handle = TypeVar("Handle", covariant=True)
Held = TypeVar("Held", bound=Releasable, covariant=True)
#: The objects that a `scope` is to release.
Members: TypeAlias = list["Wrapper[object]"]

#: Those of the innermost one.
scoped: "ContextVar[Members | None]" = ContextVar("scoped", default=None)


@cache
def root() -> Any:
    """This library's own `WebCL` object, so that WEBCL_native reaches no other context of the program."""
    own = type(webcl.WebCL)()
    own.enableExtension("WEBCL_native")
    return own


class CLError(Exception):
    """An OpenCL error. `code` is its number."""

    name = "CLError"

    def __init__(self, code: int, message: str | None = None) -> None:
        super().__init__(code, message)
        names = (f"CL_{name}" for name, value in vars(constants).items() if name.isupper() and value == code)
        self.code = code
        self.message = f"{next(names, 'error')} ({code})" + (f": {message}" if message else "")

    def __str__(self) -> str:
        return self.message


@contextmanager
def translated() -> Iterator[None]:
    """Raises WebCL's exceptions as CLError. It also serves as a decorator."""
    try:
        yield
    except webcl.WebCLException as error:
        raise CLError(error.code, error.message) from error


@dataclasses.dataclass(init=False)
class ImageFormat:
    """Made from a dict, or from keywords."""

    imageChannelOrder: int
    imageChannelDataType: int

    def __init__(self, members: Mapping[str, int] | None = None, **named: int) -> None:
        given = {**(members or {}), **named}
        self.imageChannelOrder = given.get("imageChannelOrder", 0)
        self.imageChannelDataType = given.get("imageChannelDataType", 0)


def format_of(descriptor: webcl.WebCLImageDescriptor) -> ImageFormat:
    return ImageFormat(imageChannelOrder=descriptor.channelOrder, imageChannelDataType=descriptor.channelType)


@dataclasses.dataclass(frozen=True)
class Library:
    """The `cl` member of every object."""

    version: float
    defs = defs
    types = SimpleNamespace(ImageFormat=ImageFormat)

    @property
    def imports(self) -> NoReturn:
        raise AttributeError("raw C calls are not ported; call the method, or use `handle`, the WebCL object")


class Wrapper(Generic[Handle]):
    """An object whose `handle` is the WebCL one."""

    def __init__(self, cl: Library, handle: Handle) -> None:
        self.cl = cl
        self.version = cl.version
        self.handle = handle

    def release(self) -> None:
        """Platforms and devices have nothing to free."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Wrapper) and self.handle is other.handle

    def __hash__(self) -> int:
        return id(self.handle)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.handle}>"


class Resource(Wrapper[Held]):
    """An object that `release`, the end of its `scope` or the garbage collector frees."""

    def __init__(self, cl: Library, handle: Held) -> None:
        super().__init__(cl, handle)
        if (members := scoped.get()) is not None:
            members.append(self)

    def release(self) -> None:
        """Frees this object once its commands have ended. Doing so again does nothing."""
        self.handle.release()


def handle_of(value: object) -> Any:
    """The WebCL object for a NOOOCL one. Anything else is left as it is, for WebCL to take or refuse."""
    return value.handle if isinstance(value, Wrapper) else value


def handles_of(values: object) -> list[Any]:
    """The same for one object or a list of them, as a list."""
    return [handle_of(value) for value in (values if isinstance(values, list | tuple) else [values])]


def bits_of(flags: object) -> int:
    """A mask of CL_* flags, where None is no flag."""
    if flags is not None and not isinstance(flags, numbers.Integral):
        raise CLError(constants.INVALID_VALUE, f"flags must be CL_* constants joined with |, got {flags!r}")
    return int(flags or 0)


def library_of(value: object, kind: type[Wrapper[object]], code: int) -> Library:
    if not isinstance(value, kind):
        raise CLError(code, f"expected a {kind.__name__}, got {value!r}")
    return value.cl


class Info:
    """A read-only property that asks a method of the owner's handle for the query `name`."""

    def __init__(self, name: int, method: str = "getInfo") -> None:
        self._name, self._method = name, method

    def __get__(self, owner: Wrapper[object] | None, kind: object = None) -> Any:
        if owner is None:
            return self
        with translated():
            answer = getattr(owner.handle, self._method)(self._name)
        return Array(answer) if isinstance(answer, list) else answer

    def __set__(self, owner: Wrapper[object], value: object) -> NoReturn:
        raise AttributeError(f"this property of a {type(owner).__name__} is read-only")
