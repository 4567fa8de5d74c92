"""The `WebCL` object."""

import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, cast

from webcl import constants as cl
from webcl._api.context import Context
from webcl._api.devices import Platform
from webcl._dialects import events, shapes
from webcl._dialects.argument_types import NodeTypes, NokiaTypes, Sizes
from webcl._dialects.constant_members import OlderConstants
from webcl._dialects.context import WebCLContext
from webcl._dialects.devices import WebCLPlatform
from webcl._extensions import interfaces as standard
from webcl._extensions.gl import sharing as gl_sharing
from webcl._extensions.gl.api import is_released
from webcl._idl import values
from webcl._idl.errors import WebCLException, show
from webcl._idl.values import List, Number


class WebCLRoot(standard.WebCLRoot, OlderConstants):
    """The class of the `WebCL` object."""

    _platform_type: ClassVar[type[Platform]] = WebCLPlatform
    _context_type: ClassVar[type[Context]] = WebCLContext

    if TYPE_CHECKING:

        def getPlatforms(self) -> List[WebCLPlatform]: ...

    def _check_caller(self, call: str) -> None:
        """A callback may create a context, as in node-webcl."""

    def createContext(self, *args: Any, **named: Any) -> WebCLContext:
        """A context for `([deviceType])`, `(platform[, deviceType])`, `(device)` or `(devices)`.

        With no argument it is for the best device: a GPU if there is one. Under KHR_gl_sharing each form may
        start with `gl`. The drafts' form is one dict with any of `platform`, `devices`, `deviceType` and
        `shareGroup`, and Nokia's is `([CONTEXT_PLATFORM, platform], devices)`.
        """
        if shapes.has_error_callback(args):
            args = args[:1]
        if args and (properties := shapes.members(args[0])) is not None:
            if any(extra is not None for extra in args[1:]):
                raise TypeError(
                    f"createContext: only userData and a callback may follow a dict, got {show(args[1:])}"
                )
            args = self._from_properties(properties)
        elif shapes.is_property_list(args):
            args = self._from_properties({"platform": _platform_in(args[0]), "devices": args[1]})
        elif not named and shapes.lacks_platform(args):
            args = self._from_properties({"deviceType": args[0]})
        return cast(WebCLContext, super().createContext(*args, **named))

    def _from_properties(self, properties: Mapping[str, Any]) -> tuple[Any, ...]:
        """The 1.0 arguments. Programs that give `devices` and `deviceType` go on to use the former."""
        platform, devices, kind = (properties.get(key) for key in ("platform", "devices", "deviceType"))
        kind = cl.DEVICE_TYPE_DEFAULT if kind is None else kind
        if platform is None and kind == cl.DEVICE_TYPE_ALL:  # 1.0 takes this type only with a platform.
            platform, kind = next(
                ((each, kind) for each in self.getPlatforms()), (None, cl.DEVICE_TYPE_DEFAULT)
            )
        args: tuple[Any, ...] = (kind,) if platform is None else (platform, kind)
        if devices is not None:
            args = ([devices] if values.as_list(devices) is None else devices,)
        if (gl := shapes.shared_gl(properties)) is None:
            return args
        self.enableExtension(gl_sharing.NAME)
        return (gl, *args)

    def createContextFromType(self, properties: Sequence[Any] | None, deviceType: Number) -> WebCLContext:
        """Nokia's `createContext`, where `properties` is `[CONTEXT_PLATFORM, platform]`."""
        return self.createContext({"platform": _platform_in(properties), "deviceType": deviceType})

    def enableExtension(self, extensionName: str) -> bool:
        """Enables an extension, named in any case, on every device. Returns False if any of them lacks it."""
        return super().enableExtension(shapes.proper_case(extensionName, self.getSupportedExtensions()))

    def getExtension(self, extensionName: str) -> "Extension | None":
        """Enables an extension and returns an object for it, or returns None if it cannot be had.

        The drafts' KHR_gl_sharing found the GL context by itself. Here that is the newest one of moderngl.
        """
        if not isinstance(extensionName, str):
            return None
        shares = shapes.proper_case(extensionName, [gl_sharing.NAME]) == gl_sharing.NAME
        gl = _newest_gl() if shares else None
        if (shares and gl is None) or not self.enableExtension(extensionName):
            return None
        return Extension(self, gl)

    def getPlatformIDs(self) -> List[WebCLPlatform]:
        """Nokia's name for `getPlatforms`."""
        return self.getPlatforms()

    def unloadCompiler(self) -> None:
        """Does nothing. In OpenCL it is a hint."""

    WebCLEvent = events.WebCLEvent
    size = Sizes
    types = NokiaTypes
    type = NodeTypes  # Last, since it hides the built-in from the rest of this class.


class Extension:
    """What `getExtension` returns."""

    def __init__(self, root: WebCLRoot, gl: object) -> None:
        self._root = root
        self._gl = gl

    def createContext(self, properties: Mapping[str, Any] | None = None) -> WebCLContext:
        """A context that has this extension, from the drafts' dict of properties."""
        given = {} if properties is None else shapes.members(properties)
        if given is None:
            raise TypeError(f"createContext: properties must be a dict, got {show(properties)}")
        return self._root.createContext({**given, "shareGroup": shapes.shared_gl(given) or self._gl})


def _newest_gl() -> object:
    """`moderngl.get_context` would try to adopt a context where there is none, so this reads what it reads."""
    store = getattr(sys.modules.get("moderngl"), "_store", None)
    gl = getattr(store, "default_context", None)
    return None if gl is None or is_released(gl) else gl


def _platform_in(properties: object) -> object:
    """The platform in an OpenCL property list, which may be empty and may end with 0."""
    listed = [] if properties is None else values.as_list(properties)
    if listed in ([], [0]):
        return None
    if listed is None or len(listed) < 2 or listed[0] != cl.CONTEXT_PLATFORM or listed[2:] not in ([], [0]):
        raise WebCLException(
            "INVALID_PROPERTY",
            f"createContext: properties must be [CONTEXT_PLATFORM, platform], got {show(properties)}",
        )
    return listed[1]
