"""The state of a WebCLContext."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple, TypeVar, cast

from webcl import _driver as driver
from webcl._idl.errors import WebCLException, translated
from webcl._runtime import background, daemons, idle, process
from webcl._runtime.devices import NATIVE, Device, require_enabled
from webcl._runtime.events import UserEvent
from webcl._runtime.registry import Registry
from webcl._runtime.resources import Resource

T = TypeVar("T")


class Relaxed(NamedTuple):
    """The rules of 1.0 that a context does without. They are the older forms that no rewriting of a call can give."""

    #: A callback may create contexts and queues, and block on a queue.
    blocking_in_callback: bool = False
    #: Memory can be mapped without WEBCL_native.
    mapping: bool = False
    #: A kernel's pragma stands for `enableExtension`.
    pragma_alone: bool = False


class Context(Resource[driver.Context]):
    interface = "WebCLContext"
    invalid = "INVALID_CONTEXT"

    def __init__(self, devices: list[Device], relaxed: Relaxed) -> None:
        call = "createContext"
        for device in devices:
            if not device.facts.available:
                raise WebCLException(
                    "DEVICE_NOT_AVAILABLE", f"{call}: the driver says {device} is not available"
                )
            if device.facts.lacks:
                raise WebCLException(
                    "DEVICE_NOT_AVAILABLE",
                    f"{call}: {device} lacks {device.facts.lacks}; update its driver, or use another device",
                )
        process.refuse_if_forked(call)
        daemons.admit()
        if any(device.facts.discrete for device in devices):
            idle.begin()
        self.devices = devices
        self.relaxed = relaxed
        #: Fixed for life, so that enabling the extension never takes the checks from an existing context.
        self.native = all(NATIVE in device.enabled for device in devices)
        self.max_allocation = min(device.facts.max_allocation for device in devices)
        self.children: Registry[Resource[object]] = Registry()
        self._cache: dict[Hashable, object] = {}
        with translated(call):
            background.start()
            handles = [device.facts.handle for device in devices]
            self.handle = background.run_to_the_end(partial(driver.create_context, handles))
        process.contexts.add(self)

    def has(self, extension: str) -> bool:
        """Whether an extension is enabled on one of this context's devices."""
        return any(extension in device.enabled for device in self.devices)

    def require(self, call: str, extension: str) -> None:
        if extension != NATIVE:
            require_enabled(call, self.devices, extension)
        elif not self.native:
            raise WebCLException(
                "WEBCL_EXTENSION_NOT_ENABLED",
                f'{call}: call enableExtension("{NATIVE}") before createContext',
            )

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gave when `key` was first asked for. Releasing the context forgets it."""
        if (found := self._cache.get(key)) is None:
            found = self._cache[key] = make()
        return cast(T, found)

    def spare_queue(self, call: str) -> driver.Queue:
        """A queue of our own, for zeroing new memory whatever the program's queues are waiting for."""
        return self.cached(
            "queue", lambda: driver.create_queue(self.use(call), self.devices[0].facts.handle, 0)
        )

    def release(self) -> None:
        super().release()
        self._cache = {}

    def release_all(self) -> None:
        # User events go last: releasing one fails its commands, whose callbacks must be cancelled by then.
        for child in sorted(self.children.members(), key=lambda child: isinstance(child, UserEvent)):
            child.release()
        self.release()

    def holdings(self) -> object:
        return self, self.children.members()

    def disown(self) -> object:
        return super().disown(), [child.disown() for child in self.children.members()]

    def describe(self) -> str:
        return "on " + ", ".join(device.facts.name for device in self.devices)
