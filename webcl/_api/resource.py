"""What the releasable interfaces have in common, and how an object leads to its state."""

from typing import Self, TypeVar

from webcl._idl import functions
from webcl._runtime import background, resources
from webcl._runtime.interrupts import redo_if_interrupted

# Each interface is generic in the classes that it returns, which are those of one entry point.
PlatformT = TypeVar("PlatformT", covariant=True)
DeviceT = TypeVar("DeviceT", covariant=True)
ContextT = TypeVar("ContextT", covariant=True)
QueueT = TypeVar("QueueT", covariant=True)
BufferT = TypeVar("BufferT", covariant=True)
ImageT = TypeVar("ImageT", covariant=True)
SamplerT = TypeVar("SamplerT", covariant=True)
ProgramT = TypeVar("ProgramT", covariant=True)
KernelT = TypeVar("KernelT", covariant=True)
UserEventT = TypeVar("UserEventT", covariant=True)
DescriptorT = TypeVar("DescriptorT", covariant=True)

R = TypeVar("R", bound=resources.Resource[object])


class Resource:
    _state: resources.Resource[object]

    def release(self) -> None:
        """Frees what this object holds, and cancels its callbacks. Doing so again does nothing.

        Commands already enqueued still run, and objects that were made from this one keep working.
        """
        redo_if_interrupted(self._state.release)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()

    def __repr__(self) -> str:
        return repr(self._state)

    def __reduce__(self) -> str:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")


def unwrap(value: object) -> object:
    """The state of a releasable object. Anything else stays as it is, for a check to refuse."""
    return value._state if isinstance(value, Resource) else value  # noqa: SLF001


def valid(call: str, what: str, value: object, kind: type[R]) -> R:
    """The state of `value`, if that is an unreleased `kind`. Otherwise raises that kind's error."""
    return resources.valid(call, what, unwrap(value), kind)


def when_finished(call: str, callback: object) -> background.Job | None:
    """The optional `whenFinished` of a call, as a job."""
    return (
        None
        if callback is None
        else functions.fitted(functions.require_callback(call, "whenFinished", callback))
    )
