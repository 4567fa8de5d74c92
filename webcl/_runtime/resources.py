"""What every releasable object has in common."""

import weakref
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from webcl._idl.errors import WebCLException, show
from webcl._runtime import process

if TYPE_CHECKING:
    from webcl._api.context import Context
    from webcl._kernels.kernels import Kernel

Handle = TypeVar("Handle")
R = TypeVar("R", bound="Resource[Any]")


class Resource(Generic[Handle]):
    """An object that holds a driver's handle until it is released or dropped.

    Releasing only drops our reference to the handle. Commands and kernels that still need it have their
    own, so the driver is never left with a stale one.
    """

    #: The IDL's name for this kind of object, and the error for one that is released or of another kind.
    _interface: ClassVar[str]
    _invalid: ClassVar[str]

    _context: "Context"
    _handle: Handle | None = None

    def _attach(self, context: "Context", handle: Handle) -> None:
        self._context = context
        self._handle = handle
        context._children.add(self)

    def _use(self, call: str) -> Handle:
        """The handle. Raises this kind's error if the object has been released."""
        handle = self._handle
        if handle is None:
            process.refuse_if_forked(call)
            raise WebCLException(self._invalid, f"{call}: this {self._interface} has been released")
        return handle

    def _alive(self) -> bool:
        return self._handle is not None

    def _disown(self) -> object:
        inherited = dict(vars(self))
        self._handle = None
        return inherited

    def release(self) -> None:
        """Frees what this object holds, once commands that use it have ended. Doing so again does nothing."""
        self._handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()

    def __repr__(self) -> str:
        return f"<{'' if self._alive() else 'released '}{type(self).__name__}>"

    def __reduce__(self) -> str:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")


class Argument(Resource[Handle]):
    """A resource that can be a kernel's argument. Releasing it unsets it wherever it is one."""

    def __init__(self, context: "Context", handle: Handle) -> None:
        self._attach(context, handle)
        #: The kernels on which this has been set, by `id`. A dead entry lasts until its `id` is used again.
        self._kernels: dict[int, weakref.ref[Kernel]] = {}

    def release(self) -> None:
        """Frees what this object holds, once commands that use it have ended. Doing so again does nothing."""
        if self._alive():
            super().release()
            for reference in list(self._kernels.values()):
                if (kernel := reference()) is not None:
                    kernel._unset(self)


def valid(call: str, what: str, value: object, kind: type[R]) -> R:
    """`value`, if it is an unreleased `kind`. Otherwise raises that kind's error."""
    if isinstance(value, kind) and value._handle is not None:
        return value
    process.refuse_if_forked(call)
    raise WebCLException(
        kind._invalid, f"{call}: {what} must be a valid {kind._interface}, got {show(value)}"
    )
