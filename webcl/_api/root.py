"""The WebCL interface: the object from which all others are reached."""

import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Generic, overload

from webcl import constants as cl
from webcl._api.constant_members import Constants
from webcl._api.devices import AnyDevice, AnyPlatform, WebCLDevice, WebCLPlatform, listed_devices
from webcl._api.events import AnyEvent, listed_events
from webcl._api.resource import ContextT, PlatformT, when_finished
from webcl._extensions.gl import sharing
from webcl._extensions.gl.api import is_moderngl
from webcl._extensions.gl.backend import Backend
from webcl._idl import values
from webcl._idl.errors import WebCLException, show
from webcl._idl.functions import Callback
from webcl._idl.values import OMITTED, List, Number
from webcl._runtime import devices as known
from webcl._runtime import events, process, waiting
from webcl._runtime.contexts import Context, Relaxed
from webcl._runtime.devices import DEVICE_TYPES, NATIVE, Device
from webcl._runtime.interrupts import holding, redo_if_interrupted
from webcl._runtime.registry import Registry

if TYPE_CHECKING:
    from moderngl import Context as GLContext

_FORMS = "it takes ([deviceType]), (platform[, deviceType]), (device) or (devices)"


class WebCL(Constants, Generic[PlatformT, ContextT]):
    """The `WebCL` object. Each instance has its own platforms, devices, contexts and enabled extensions."""

    _platform_class: Callable[..., PlatformT]
    _context_class: Callable[..., ContextT]
    _relaxed = Relaxed()

    def __init__(self) -> None:
        self._platforms: list[PlatformT] | None = None
        self._discovering = threading.RLock()
        self._contexts: Registry[Context] = Registry()

    def getPlatforms(self) -> List[PlatformT]:
        """The platforms, that of the best device first. With WEBCL_DEVICE set, that device's alone."""
        process.refuse_if_forked("getPlatforms")
        return List(holding(self._discovering, self._find_platforms))

    def _find_platforms(self) -> list[PlatformT]:
        if self._platforms is None:
            self._platforms = [self._platform_class(platform) for platform in known.find_platforms()]
        return self._platforms

    def _devices(self) -> dict[Device, AnyDevice]:
        platforms = [platform for platform in self.getPlatforms() if isinstance(platform, WebCLPlatform)]
        listed = [device for platform in platforms for device in platform.getDevices()]
        return listed_devices("getPlatforms", listed) if listed else {}

    @overload
    def createContext(self, /, deviceType: Number = ..., *, gl: "GLContext" = ...) -> ContextT: ...
    @overload
    def createContext(
        self, /, platform: AnyPlatform, deviceType: Number = ..., *, gl: "GLContext" = ...
    ) -> ContextT: ...
    @overload
    def createContext(self, /, device: AnyDevice, *, gl: "GLContext" = ...) -> ContextT: ...
    @overload
    def createContext(self, /, devices: Sequence[AnyDevice], *, gl: "GLContext" = ...) -> ContextT: ...
    @overload
    def createContext(self, /, gl: "GLContext", deviceType: Number = ...) -> ContextT: ...
    @overload
    def createContext(
        self, /, gl: "GLContext", platform: AnyPlatform, deviceType: Number = ...
    ) -> ContextT: ...
    @overload
    def createContext(self, /, gl: "GLContext", device: AnyDevice) -> ContextT: ...
    @overload
    def createContext(self, /, gl: "GLContext", devices: Sequence[AnyDevice]) -> ContextT: ...
    def createContext(
        self,
        first: object = OMITTED,
        second: object = OMITTED,
        third: object = OMITTED,
        /,
        *,
        gl: object = OMITTED,
        platform: object = None,
        device: object = None,
        devices: object = None,
        deviceType: object = None,
    ) -> ContextT:
        """A context for `([deviceType])`, `(platform[, deviceType])`, `(device)` or `(devices)`.

        With no argument it is for the best device: a GPU if there is one. Under KHR_gl_sharing each form may
        start with `gl`, a moderngl context that is current on this thread.
        """
        call = "createContext"
        if waiting.in_callback() and not self._relaxed.blocking_in_callback and not self._all_native():
            waiting.refuse_in_callback(call, "create the context beforehand")
        leading = [each for each in (first, second, third) if each is not OMITTED]
        if gl is OMITTED and _starts_with_gl(leading):
            gl = leading.pop(0)
        named = {"platform": platform, "device": device, "devices": devices, "deviceType": deviceType}
        chosen = self._choose(call, _by_name(call, leading, named))
        state = Context(list(chosen), self._relaxed)
        if gl is not OMITTED:
            sharing.share_with(call, state, gl)
        self._contexts.add(state)
        return self._context_class(state, chosen)

    def _all_native(self) -> bool:
        """Where every context will be native, a callback may create one, as promise-driven programs do."""
        return self._platforms is not None and all(NATIVE in device.enabled for device in self._devices())

    def _choose(self, call: str, given: dict[str, object]) -> dict[Device, AnyDevice]:
        if "device" in given or "devices" in given:
            chosen = listed_devices(call, given.get("devices", [given.get("device")]))
            if len({device.getInfo(cl.DEVICE_PLATFORM) for device in chosen.values()}) > 1:
                raise WebCLException(
                    "INVALID_DEVICE", f"{call}: the devices must be on one platform, got {list(chosen)}"
                )
            return chosen
        device_type = given.get("deviceType", cl.DEVICE_TYPE_DEFAULT)
        if "platform" not in given:
            everything = self._devices()
            best = known.of_type(call, list(everything), device_type, DEVICE_TYPES)[0]
            return {best: everything[best]}
        if not isinstance(platform := given["platform"], WebCLPlatform):
            raise WebCLException(
                "INVALID_PLATFORM", f"{call}: platform must be a WebCLPlatform, got {show(platform)}"
            )
        everything = listed_devices(call, platform.getDevices())
        found = known.of_type(call, list(everything), device_type, (*DEVICE_TYPES, "DEVICE_TYPE_ALL"))
        return {device: everything[device] for device in found}

    def getSupportedExtensions(self) -> List[str]:
        """The extensions that every device supports."""
        return known.supported_by_all(list(self._devices()))

    def enableExtension(self, extensionName: str) -> bool:
        """Enables an extension on every device. Returns False if any of them lacks it."""
        return known.enable_on_all(list(self._devices()), extensionName)

    def waitForEvents(self, eventWaitList: Sequence[AnyEvent], whenFinished: Callback | None = None) -> None:
        """Blocks until the events have completed or, given `whenFinished`, calls that once they have ended.

        The blocking form does not take user events. Releasing one of the events cancels the callback.
        """
        call = "waitForEvents"
        if (then := when_finished(call, whenFinished)) is None:
            waiting.refuse_in_callback(call, "pass whenFinished")
        events.wait_for_all(call, listed_events(call, eventWaitList), then)

    def releaseAll(self) -> None:
        """Releases every context, and everything that was made from them."""
        redo_if_interrupted(self._release_all)

    def _release_all(self) -> None:
        for context in self._contexts.members():
            context.release_all()

    def __repr__(self) -> str:
        return "<WebCL>"


def _starts_with_gl(leading: list[object]) -> bool:
    """Whether the first argument of `createContext` is a GL context, or stands where only one can."""
    says_where = [isinstance(each, WebCLPlatform | WebCLDevice | list | tuple) for each in leading[:2]]
    return says_where == [False, True] or (
        bool(leading) and (is_moderngl(leading[0], "Context") or isinstance(leading[0], Backend))
    )


def _by_name(call: str, leading: list[object], keywords: dict[str, object]) -> dict[str, object]:
    """The arguments of `createContext`, of which the first one's type selects the overload."""
    named = {name: value for name, value in keywords.items() if value is not None}
    first = leading[0] if leading else None
    if isinstance(first, WebCLDevice):
        names = ["device"]
    elif values.as_list(first) is not None:
        names = ["devices"]
    elif isinstance(first, WebCLPlatform) or len(leading) > 1 or "deviceType" in named:
        names = ["platform", "deviceType"]
    else:
        names = ["deviceType"]
    given = dict(zip(names, leading, strict=False))
    if len(given) < len(leading) or given.keys() & named.keys():
        raise TypeError(f"{call}: too many arguments; {_FORMS}")
    given |= named
    if len(given) > 1 and given.keys() != {"platform", "deviceType"}:
        raise TypeError(f"{call}: {' and '.join(given)} do not go together; {_FORMS}")
    return given
