"""The `WebCL` object, and the older ways to create a context."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from webcl import constants as cl
from webcl._api import root as api
from webcl._api.devices import AnyDevice, AnyPlatform
from webcl._dialects import devices as older_devices
from webcl._dialects import events
from webcl._dialects.argument_types import NodeTypes, NokiaTypes, Sizes
from webcl._dialects.constant_members import OlderConstants
from webcl._dialects.context import WebCLContext
from webcl._dialects.devices import WebCLPlatform, proper_case
from webcl._dialects.forms import Call, Form, Forms
from webcl._extensions.gl import sharing
from webcl._extensions.gl.api import newest_context
from webcl._idl import values
from webcl._idl.errors import WebCLException, show
from webcl._idl.functions import Callback
from webcl._idl.values import OMITTED, Number
from webcl._runtime.contexts import Relaxed

if TYPE_CHECKING:
    from moderngl import Context as GLContext

Properties: TypeAlias = Mapping[str, object]
_Root: TypeAlias = api.WebCL[WebCLPlatform, WebCLContext]
_GL_KEYS = ("shareGroup", "sharedContext")


def _shared_gl(properties: object) -> object:
    given = values.members(properties) or {}
    return next((given[key] for key in _GL_KEYS if given.get(key)), None)


def _take_gl(call: Call) -> None:
    call["gl"] = _shared_gl(call["first"])
    call.owner.enableExtension(sharing.NAME)


def _take_properties(call: Call) -> None:
    if call["second"] is not None or call["third"] is not None:
        raise TypeError(
            f"createContext: only userData and a callback may follow a dict, got {show(call['second'])}"
        )
    _choose(call, values.members(call["first"]) or {})


def _choose(call: Call, properties: Properties) -> None:
    """Gives the call the 1.0 arguments. Programs that give `devices` and `deviceType` go on to use the former."""
    platform, devices, kind = (properties.get(key) for key in ("platform", "devices", "deviceType"))
    kind = cl.DEVICE_TYPE_DEFAULT if kind is None else kind
    if platform is None and values.as_integer(kind) == cl.DEVICE_TYPE_ALL:
        platforms = call.owner.getPlatforms()  # 1.0 takes this type only with one of them.
        platform, kind = (platforms[0], kind) if platforms else (None, cl.DEVICE_TYPE_DEFAULT)
    if devices is not None:
        _set_leading(call, [devices] if values.as_list(devices) is None else devices)
    else:
        _set_leading(call, *([kind] if platform is None else [platform, kind]))


def _set_leading(call: Call, *leading: object) -> None:
    for name in ("second", "third"):
        call.pop(name, None)
    call.update(zip(("first", "second"), leading, strict=False))


def _lacks_platform(call: Call) -> bool:
    """Whether the one argument is None, or the type that 1.0 takes only with a platform."""
    if call["second"] is not None or any(
        call[name] is not None for name in ("gl", "platform", "device", "devices")
    ):
        return False
    if "first" in call and call["deviceType"] is not None:
        return False
    kind = call.get("first", call["deviceType"])
    return ("first" in call and kind is None) or values.as_integer(kind) == cl.DEVICE_TYPE_ALL


def _is_property_list(call: Call) -> bool:
    """Whether the arguments are Nokia's: a list of names and values, then the devices."""
    properties = values.as_list(call["first"])
    if properties is None or values.as_list(call["second"]) is None or "third" in call:
        return False
    return not properties or values.is_number(properties[0])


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


def _drop_callback(call: Call) -> None:
    del call["second"], call["third"]


_CREATE = ("createContext",)

FORMS = Forms(
    Form("capital-root", "DNK", "WebCL.getPlatforms()", "webcl.getPlatforms()", "accepted"),
    Form("prefixed-constants", "K", "WebCL.CL_MEM_READ_ONLY", "webcl.MEM_READ_ONLY", "AttributeError",
         "Every constant has this second name."),
    Form("get-platform-ids", "K", "WebCL.getPlatformIDs()", "webcl.getPlatforms()", "AttributeError",
         names=("WebCL.getPlatformIDs",)),
    Form("type-sizes", "N", "WebCL.size.FLOAT", "Float32Array.BYTES_PER_ELEMENT", "AttributeError",
         names=("WebCL.size",)),
    Form("unload-compiler", "K", "WebCL.unloadCompiler()", "program.release()", "AttributeError",
         "It was a hint, and does nothing.", names=("WebCL.unloadCompiler",)),
    Form("error-description", "N", "error.description", "error.message", "accepted"),
    Form("get-extension", "D", 'getExtension("KHR_GL_SHARING").createContext({...})',
         'enableExtension("KHR_gl_sharing"); createContext(gl, ...)', "AttributeError",
         "Shares with the newest moderngl context. Without one, `getExtension` gives None.",
         names=("WebCL.getExtension",)),
    Form("context-callback", "N", "createContext(device, userData, fn)", "createContext(device)", "TypeError",
         "`fn` is never called: errors are exceptions.",
         methods=_CREATE, recognise=lambda call: callable(call["third"]), rewrite=_drop_callback),
    Form("context-any-type", "DN", "createContext(DEVICE_TYPE_ALL), createContext(None)",
         "createContext(platform, DEVICE_TYPE_ALL), createContext()", "INVALID_DEVICE_TYPE",
         methods=_CREATE, recognise=_lacks_platform,
         rewrite=lambda call: _choose(call, {"deviceType": call.get("first", call.pop("deviceType", None))})),
    Form("context-share-group", "DN", 'createContext({"shareGroup": gl})',
         'enableExtension("KHR_gl_sharing"); createContext(gl, ...)', "INVALID_DEVICE_TYPE",
         "Also spelt `sharedContext`.",
         methods=_CREATE, recognise=lambda call: _shared_gl(call["first"]), rewrite=_take_gl),
    Form("context-properties", "DN", 'createContext({"platform": p, "devices": d, "deviceType": t})',
         "createContext(devices) or createContext(platform, deviceType)", "INVALID_DEVICE_TYPE",
         "Each key is optional, `devices` wins and may be one device, and other keys are ignored.",
         methods=_CREATE, recognise=lambda call: values.members(call["first"]) is not None, rewrite=_take_properties),
    Form("context-property-list", "K", "createContext([CL_CONTEXT_PLATFORM, p], devices)", "createContext(devices)",
         "TypeError",
         methods=_CREATE, recognise=_is_property_list,
         rewrite=lambda call: _choose(call, {"platform": _platform_in(call["first"]), "devices": call["second"]})),
    Form("context-from-type", "K", "createContextFromType([CL_CONTEXT_PLATFORM, p], type)",
         "createContext(platform, deviceType)", "AttributeError", names=("WebCL.createContextFromType",)),
    Form("root-event", "N", "WebCL.WebCLEvent()", "WebCLEvent()", "AttributeError", names=("WebCL.WebCLEvent",)),
)  # fmt: skip


class WebCLRoot(_Root, OlderConstants):
    """The class of the `WebCL` object."""

    _platform_class = WebCLPlatform
    _context_class = WebCLContext
    _relaxed = Relaxed(blocking_in_callback=True, mapping=True, pragma_alone=True)

    def createContext(
        self,
        first: "Number | AnyPlatform | AnyDevice | Sequence[object] | Properties | GLContext | None" = OMITTED,
        second: object = OMITTED,
        third: Number | AnyDevice | Sequence[AnyDevice] | Callback | None = OMITTED,
        /,
        *,
        gl: "GLContext" = OMITTED,
        platform: AnyPlatform | None = None,
        device: AnyDevice | None = None,
        devices: Sequence[AnyDevice] | None = None,
        deviceType: Number | None = None,
    ) -> WebCLContext:
        """A context for `([deviceType])`, `(platform[, deviceType])`, `(device)` or `(devices)`.

        With no argument it is for the best device: a GPU if there is one. Under KHR_gl_sharing each form may
        start with `gl`. The drafts' form is one dict with any of `platform`, `devices`, `deviceType` and
        `shareGroup`, and Nokia's is `([CONTEXT_PLATFORM, platform], devices)`.
        """
        named = {
            "gl": gl,
            "platform": platform,
            "device": device,
            "devices": devices,
            "deviceType": deviceType,
        }
        return FORMS.call(_Root.createContext, self, first, second, third, **named)

    def createContextFromType(self, properties: Sequence[object] | None, deviceType: Number) -> WebCLContext:
        """Nokia's `createContext`, where `properties` is `[CONTEXT_PLATFORM, platform]`."""
        return self.createContext({"platform": _platform_in(properties), "deviceType": deviceType})

    def getExtension(self, extensionName: str) -> "Extension | None":
        """Enables an extension and returns an object for it, or returns None if it cannot be had.

        The drafts' KHR_gl_sharing found the GL context by itself. Here that is the newest one of moderngl.
        """
        shares = proper_case(extensionName, [sharing.NAME]) is not None
        gl = newest_context() if shares else None
        if (shares and gl is None) or not self.enableExtension(extensionName):
            return None
        return Extension(self, gl)

    def unloadCompiler(self) -> None:
        """Does nothing. In OpenCL it is a hint."""

    enableExtension = older_devices.FORMS.taken_by(_Root.enableExtension)
    getPlatformIDs = _Root.getPlatforms
    WebCLEvent = events.WebCLEvent
    size = Sizes
    types = NokiaTypes
    type = NodeTypes  # Last, since it hides the built-in from the rest of this class.


class Extension:
    """What `getExtension` returns."""

    def __init__(self, root: WebCLRoot, gl: object) -> None:
        self._root = root
        self._gl = gl

    def createContext(self, properties: Properties | None = None) -> WebCLContext:
        """A context that has this extension, from the drafts' dict of properties."""
        given = {} if properties is None else values.members(properties)
        if given is None:
            raise TypeError(f"createContext: properties must be a dict, got {show(properties)}")
        return self._root.createContext({**given, "shareGroup": _shared_gl(given) or self._gl})
