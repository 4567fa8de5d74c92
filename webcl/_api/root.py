"""The WebCL interface: the object from which all others are reached."""

import itertools
import os
import threading
from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

from webcl import _driver as driver
from webcl import constants as cl
from webcl._api.constant_members import Constants
from webcl._api.context import Context
from webcl._api.devices import DEVICE_TYPES, Platform, devices_of_type
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._idl.values import List, Number
from webcl._runtime import callbacks, process, waiting
from webcl._runtime import events as event
from webcl._runtime.devices import Device, enable_on_all, listed_devices, supported_by_all
from webcl._runtime.lanes import Command, Listener
from webcl._runtime.registry import Registry


class Root(Constants):
    """The `WebCL` object. Each instance has its own platforms, devices, contexts and enabled extensions."""

    _platform_type: ClassVar[type[Platform]] = Platform
    _context_type: ClassVar[type[Context]] = Context

    def __init__(self) -> None:
        self._platforms: list[Platform] | None = None
        self._discovering = threading.Lock()
        self._contexts: Registry[Context] = Registry()

    def getPlatforms(self) -> List[Any]:
        """The platforms, that of the best device first. With WEBCL_DEVICE set, that device's alone."""
        process.refuse_if_forked("getPlatforms")
        with self._discovering:
            if self._platforms is None:
                by_platform = itertools.groupby(_shown_devices(), key=lambda facts: facts.platform)
                self._platforms = [self._platform_type(handle, devices) for handle, devices in by_platform]
        return List(self._platforms)

    def _devices(self) -> list[Device]:
        return [device for platform in self.getPlatforms() for device in platform._devices]

    def createContext(
        self,
        *args: Any,
        deviceType: Number | None = None,
        platform: Platform | None = None,
        device: Device | None = None,
        devices: Sequence[Device] | None = None,
    ) -> Context:
        """A context for `([deviceType])`, `(platform[, deviceType])`, `(device)` or `(devices)`.

        With no argument it is for the best device: a GPU if there is one.
        """
        call = "createContext"
        self._check_caller(call)
        named = {"platform": platform, "device": device, "devices": devices, "deviceType": deviceType}
        chosen = self._choose_devices(call, args, {k: v for k, v in named.items() if v is not None})
        if any(other._platform is not chosen[0]._platform for other in chosen):
            raise WebCLException(
                "INVALID_DEVICE", f"{call}: the devices must be on one platform, got {chosen}"
            )
        for candidate in chosen:
            if not candidate._facts.available:
                raise WebCLException(
                    "DEVICE_NOT_AVAILABLE", f"{call}: the driver says {candidate} is not available"
                )
        process.refuse_if_forked(call)
        context = self._context_type(chosen)
        self._contexts.add(context)
        return context

    def _check_caller(self, call: str) -> None:
        waiting.refuse_in_callback(call, "create the context beforehand")

    def _choose_devices(self, call: str, args: tuple[Any, ...], named: dict[str, Any]) -> list[Device]:
        given = dict(zip(_overload(args, named), args, strict=False))
        if len(given) < len(args) or given.keys() & named.keys():
            raise TypeError(f"{call}: too many arguments; {_FORMS}")
        given |= named
        if len(given) > 1 and given.keys() != {"platform", "deviceType"}:
            raise TypeError(f"{call}: {' and '.join(given)} do not go together; {_FORMS}")
        if "device" in given or "devices" in given:
            return listed_devices(call, given.get("devices", [given.get("device")]))
        device_type = given.get("deviceType", cl.DEVICE_TYPE_DEFAULT)
        if "platform" in given:
            if not isinstance(given["platform"], Platform):
                raise WebCLException(
                    "INVALID_PLATFORM",
                    f"{call}: platform must be a WebCLPlatform, got {show(given['platform'])}",
                )
            return given["platform"]._select(call, device_type)
        kind = values.enum(call, "deviceType", device_type, DEVICE_TYPES, "INVALID_DEVICE_TYPE")
        return devices_of_type(call, self._devices(), kind)[:1]

    def getSupportedExtensions(self) -> List[str]:
        """The extensions that every device supports."""
        return supported_by_all(self._devices())

    def enableExtension(self, extensionName: str) -> bool:
        """Enables an extension on every device. Returns False if any of them lacks it."""
        return enable_on_all(self._devices(), extensionName)

    def waitForEvents(
        self, eventWaitList: Sequence[event.Event], whenFinished: callbacks.Callback | None = None
    ) -> None:
        """Blocks until the events have completed or, given `whenFinished`, calls that once they have ended.

        The blocking form does not take user events. Releasing one of the events cancels the callback.
        """
        call = "waitForEvents"
        if whenFinished is None:
            waiting.refuse_in_callback(call, "pass whenFinished")
        else:
            callbacks.require_callable(call, "whenFinished", whenFinished)
        events = event.listed_events(call, eventWaitList)
        if not events:
            raise WebCLException("INVALID_VALUE", f"{call}: eventWaitList is empty; list at least one event")
        commands = event.commands_of(call, events, events[0]._context)
        event.refuse_failed(call, commands)
        if whenFinished is not None:
            _call_after(commands, events, whenFinished)
            return
        event.refuse_user_events(call, commands)
        with translated(call):
            for command in commands:
                waiting.wait(call, command)
        event.refuse_failed(call, commands)

    def releaseAll(self) -> None:
        """Releases every context, and everything that was made from them."""
        for context in self._contexts.members():
            context.releaseAll()

    def __repr__(self) -> str:
        return "<WebCL>"


_FORMS = "it takes ([deviceType]), (platform[, deviceType]), (device) or (devices)"


def _overload(args: tuple[Any, ...], named: dict[str, Any]) -> tuple[str, ...]:
    """The names of the positional parameters of `createContext`, as the first argument's type selects them."""
    first = args[0] if args else None
    if isinstance(first, Device):
        return ("device",)
    if values.as_list(first) is not None:
        return ("devices",)
    if isinstance(first, Platform) or len(args) > 1 or "deviceType" in named:
        return ("platform", "deviceType")
    return ("deviceType",)


def _shown_devices() -> list[driver.DeviceFacts]:
    """Every device, or the one that WEBCL_DEVICE picks by its index or by part of its name."""
    process.watch()
    with translated("getPlatforms"):
        devices = driver.discover()
        labels = [f"{facts.name} ({driver.query(facts.platform, cl.PLATFORM_NAME)})" for facts in devices]
    wanted = os.environ.get("WEBCL_DEVICE", "").strip()
    if not wanted or not devices:
        return devices
    matches = [facts for facts in devices if wanted == str(facts.number)]
    if not wanted.isdecimal() or len(wanted) > 2:  # "4090" is part of a name, but "1" never is.
        matches += [
            facts for facts, label in zip(devices, labels, strict=True) if wanted.lower() in label.lower()
        ]
    if not matches:
        choices = "; ".join(f"{index}: {label}" for index, label in enumerate(labels))
        raise WebCLException(
            "DEVICE_NOT_FOUND",
            f"WEBCL_DEVICE is {show(wanted)}, which is no index or part of a name in: {choices}",
        )
    return matches[:1]


def _call_after(commands: list[Command], events: list[event.Event], callback: callbacks.Callback) -> None:
    notify = callbacks.notifier(callbacks.fitted(callback), lambda: all(each._alive() for each in events))
    pairs = list(zip(events, commands, strict=True))
    # User events first: a command's listeners are kept for it, and must not keep an unset user event alive.
    of_commands = partial(_when_all_done, [pair for pair in pairs if pair[1].lane is not None], notify)
    _when_all_done([pair for pair in pairs if pair[1].lane is None], of_commands)


def _when_all_done(pairs: list[tuple[event.Event, Command]], listener: Listener) -> None:
    ended, total = itertools.count(), len(pairs)

    def count() -> None:
        if next(ended) == total:
            listener()

    for each, command in pairs:
        each._when_done(command, count)
    count()
