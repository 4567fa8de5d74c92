"""What every releasable object has in common."""

from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from webcl._idl.errors import WebCLException, show
from webcl._runtime import daemons, process
from webcl._runtime.devices import Device

if TYPE_CHECKING:
    from webcl._runtime.contexts import Context

Handle_co = TypeVar("Handle_co", covariant=True)
R = TypeVar("R", bound="Resource[object]")


class Resource(Generic[Handle_co]):
    """An object that holds a driver's handle until it is released or dropped.

    Releasing only drops our reference to the handle. Commands and kernels that still need it have their
    own, so the driver is never left with a stale one.
    """

    #: The IDL's name for this kind of object, and the error for one that is released or of another kind.
    interface: ClassVar[str]
    invalid: ClassVar[str]

    handle: Handle_co | None = None

    def __init__(self, context: "Context", handle: Handle_co) -> None:
        """Call this last. `releaseAll` finds the object from here on, even if an interrupt stops its making."""
        self.context = context
        self.handle = handle
        context.children.add(self)

    def use(self, call: str) -> Handle_co:
        """The handle. Raises this kind's error if the object has been released."""
        if daemons.closed:
            daemons.admit()
        handle = self.handle
        if handle is None:
            process.refuse_if_forked(call)
            raise WebCLException(self.invalid, f"{call}: this {self.interface} has been released")
        return handle

    def alive(self) -> bool:
        return self.handle is not None

    def check_context(self, call: str, context: "Context") -> None:
        if self.context is not context:
            raise WebCLException(
                "INVALID_CONTEXT", f"{call}: this {self.interface} belongs to another context"
            )

    def check_device(self, call: str, device: Device) -> None:
        """Raises if one of the context's devices cannot use this object. Most suit them all."""

    def disown(self) -> object:
        """In a forked child: makes this object unusable, and returns what must never be freed."""
        inherited = dict(vars(self))
        self.handle = None
        return inherited

    def release(self) -> None:
        """If this is interrupted it is called again, and must then do whatever is left."""
        self.handle = None

    def describe(self) -> str:
        """What sets this object apart, for its repr."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<{self.interface} {self.describe()}>" if self.alive() else f"<released {self.interface}>"


def valid(call: str, what: str, value: object, kind: type[R]) -> R:
    """`value`, if it is an unreleased `kind`. Otherwise raises that kind's error."""
    if isinstance(value, kind) and value.handle is not None:
        return value
    process.refuse_if_forked(call)
    raise WebCLException(kind.invalid, f"{call}: {what} must be a valid {kind.interface}, got {show(value)}")
