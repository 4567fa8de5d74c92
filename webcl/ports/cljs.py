"""CL.js, Nokia's convenience layer over WebCL: `import webcl.ports.cljs as CL`.

Options come as a dict or as keywords. Each object has the WebCL one as `peer`. Kernels are checked WebCL C.
"""

import functools
import itertools
import sys
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, ParamSpec, Protocol, Self, TypeAlias, TypeVar
from urllib.parse import unquote, urlsplit

import webcl
from webcl import constants as _constants
from webcl.constants import *  # noqa: F403
from webcl.ports._shared import Array, HostMemory, as_bytes, byte_length

__all__ = [
    "createContext",
    "devices",
    "enumToString",
    "getContext",
    "loadSource",
    "platforms",
    "releaseAll",
    "setup",
]
__all__ += _constants.__all__


class _Releasable(Protocol):
    def release(self) -> None: ...


_P = ParamSpec("_P")
_R = TypeVar("_R")
_Peer = TypeVar("_Peer", bound=_Releasable, covariant=True)
_Named = TypeVar("_Named", bound="_Member[_Releasable]")
_Options: TypeAlias = Mapping[str, object] | None

#: Filled by `setup`, the best device first.
platforms: "Array[Platform]" = Array()
devices: "Array[Device]" = Array()

_DEFAULTS = {"debug": False, "cleanup": False, "profile": True}
_settings = dict(_DEFAULTS)
_contexts: "Array[Context]" = Array()
_root = type(webcl.WebCL)()


def _watched(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Does what `setup` asked for when `function` raises, once however deep the calls are nested."""

    @functools.wraps(function)
    def watched(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        try:
            return function(*args, **kwargs)
        except Exception as error:
            if not vars(error).get("cljs_seen"):
                vars(error)["cljs_seen"] = True
                if _settings["debug"]:
                    print(
                        f"CL.js: {function.__qualname__}{(*args, *kwargs.items())}: {error}", file=sys.stderr
                    )
                if _settings["cleanup"]:
                    releaseAll()
            raise

    return watched


def _read(
    call: str, options: _Options, named: dict[str, object], defaults: Mapping[str, object]
) -> dict[str, Any]:
    """The options of a call, with None meaning left out. An unknown one is an error, so that none is ignored."""
    given = {key: value for key, value in {**(options or {}), **named}.items() if value is not None}
    if unknown := given.keys() - defaults.keys():
        raise TypeError(f"{call}: the options are {', '.join(defaults)}; got {', '.join(map(repr, unknown))}")
    return {**defaults, **given}


def _find(members: Iterable[_Named], name: object) -> _Named | None:
    """The newest of `members` with that name, or None."""
    return next((member for member in reversed(list(members)) if member.name == name), None)


def _define(name: str, value: object) -> str:
    """The build option for a macro. Quotes keep it in one piece, so it can hold none of its own."""
    definition = f"{name}={int(value) if isinstance(value, bool) else value}"
    if '"' in definition:
        raise webcl.WebCLException(
            "INVALID_BUILD_OPTIONS", f"defines cannot hold a double quote, got {definition!r}; use #define"
        )
    return f'-D "{definition}"'


def setup(options: _Options = None, **named: object) -> None:
    """Fills `platforms` and `devices`.

    When a call raises, `debug` prints it with its arguments and `cleanup` releases everything. `profile`, which
    is on by default, has queues record times.
    """
    _settings.update(_read("setup", options, named, _DEFAULTS))
    if not platforms:
        for peer in _root.getPlatforms():
            platforms.append(Platform(peer))


@_watched
def createContext(options: _Options = None, **named: object) -> "Context":
    """A context called `name` for `for` or `device`: one device or a list, by default the best."""
    given = _read("createContext", options, named, dict.fromkeys(("for", "device", "name")))
    chosen = given["for"] or given["device"] or devices[:1]
    listed = list(chosen) if isinstance(chosen, list | tuple) else [chosen]
    if not listed or not all(isinstance(device, Device) for device in listed):
        raise webcl.WebCLException(
            "INVALID_DEVICE", f"createContext: call CL.setup(), and pass some of CL.devices; got {chosen!r}"
        )
    return Context(listed, given["name"])


def getContext(name: str) -> "Context | None":
    return _find(_contexts, name)


@_watched
def loadSource(uri: str | Path, callback: Callable[[str], object] | None = None) -> str:
    """The text of a file, given by path or `file:` URL. `callback`, if any, gets it too, on a thread of its own."""
    path = unquote(urlsplit(uri).path) if isinstance(uri, str) and uri.startswith("file:") else uri
    text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
    if callback is not None:
        threading.Thread(target=callback, args=(text,)).start()
    return text


def enumToString(value: int) -> str | None:
    """The first constant that has this value."""
    return next((name for name, each in vars(_constants).items() if name.isupper() and each == value), None)


def releaseAll() -> None:
    """Releases every context, and all that was made from them."""
    for context in list(_contexts):
        context.releaseAll()


class Platform:
    def __init__(self, peer: webcl.WebCLPlatform) -> None:
        self.peer = peer
        self.vendor = peer.getInfo(webcl.PLATFORM_VENDOR)
        self.devices: Array[Device] = Array()
        for each in peer.getDevices():
            if each.getInfo(webcl.DEVICE_AVAILABLE) and each.getInfo(webcl.DEVICE_COMPILER_AVAILABLE):
                self.devices.append(Device(each, self))
                devices.append(self.devices[-1])


class Device:
    """`type` is "CPU" or else "GPU", and `id` is that with a number from 1."""

    def __init__(self, peer: webcl.WebCLDevice, platform: Platform) -> None:
        self.peer, self.platform = peer, platform
        self.name = peer.getInfo(webcl.DEVICE_NAME)
        self.vendor = peer.getInfo(webcl.DEVICE_VENDOR)
        self.version = peer.getInfo(webcl.DEVICE_VERSION)
        self.isAvailable = True
        self.type: str = "CPU" if peer.getInfo(webcl.DEVICE_TYPE) & webcl.DEVICE_TYPE_CPU else "GPU"
        self.id = f"{self.type}{1 + sum(other.type == self.type for other in devices)}"

    @property
    def contexts(self) -> "Array[Context]":
        return Array(context for context in _contexts if self in context.devices)

    def getContext(self, name: str) -> "Context | None":
        return _find(self.contexts, name)

    def releaseAll(self) -> None:
        for context in self.contexts:
            context.releaseAll()


class _Member(Generic[_Peer]):
    """An object that its owner lists, under a name that is by default a number, until it is released."""

    def __init__(self, peer: _Peer, name: str | None, siblings: list[Self]) -> None:
        numbers = map(str, itertools.count(len(siblings)))
        self.name = next(each for each in numbers if not _find(siblings, each)) if name is None else name
        self.peer, self._siblings = peer, siblings
        siblings.append(self)

    def releaseAll(self) -> None:
        self.peer.release()
        if self in self._siblings:
            self._siblings.remove(self)

    def __repr__(self) -> str:
        return f"<CL.{type(self).__name__} {self.name!r}>"


class Buffer(_Member[webcl.WebCLBuffer]):
    """From `Context.createBuffer`."""


class Image(_Member[webcl.WebCLImage]):
    """From `Context.createImage`."""


class Context(_Member[webcl.WebCLContext]):
    """From `createContext`. The `get` methods give None for a name that it does not have."""

    def __init__(self, chosen: list[Device], name: str | None) -> None:
        super().__init__(_root.createContext([device.peer for device in chosen]), name, _contexts)
        self.devices, self.device, self.platform = Array(chosen), chosen[0], chosen[0].platform
        self.queues: Array[CommandQueue] = Array()
        self.buffers: Array[Buffer] = Array()
        self.images: Array[Image] = Array()
        self.programs: Array[Program] = Array()
        self.createBuffer(size=32, name="spare")

    @_watched
    def createCommandQueue(self, options: _Options = None, **named: object) -> "CommandQueue":
        """A queue called `name`, for the first device."""
        name = _read("createCommandQueue", options, named, {"name": None})["name"]
        properties = webcl.QUEUE_PROFILING_ENABLE if _settings["profile"] else 0
        return CommandQueue(self, self.peer.createCommandQueue(self.device.peer, properties), name)

    @_watched
    def createBuffer(self, options: _Options = None, **named: object) -> Buffer:
        """A buffer of `size` bytes with `flags`. An older one with the same `name` is released."""
        given = _read(
            "createBuffer", options, named, {"size": 1024, "flags": webcl.MEM_READ_WRITE, "name": None}
        )
        peer = self.peer.createBuffer(given["flags"], given["size"])
        if older := self.getBuffer(given["name"]):
            older.releaseAll()
        return Buffer(peer, given["name"], self.buffers)

    @_watched
    def createImage(self, options: _Options = None, **named: object) -> Image:
        """The same for an image of `width` and `height`. `format` has `channelOrder` and `channelDataType`."""
        defaults = {"width": 256, "height": 256, "flags": webcl.MEM_READ_WRITE, "format": None, "name": None}
        given = _read("createImage", options, named, defaults)
        kinds = {"channelOrder": webcl.RGBA, "channelDataType": webcl.UNSIGNED_INT8}
        order, kind = _read("createImage", given["format"], {}, kinds).values()
        descriptor = webcl.WebCLImageDescriptor(order, kind, given["width"], given["height"])
        peer = self.peer.createImage(given["flags"], descriptor)
        if older := self.getImage(given["name"]):
            older.releaseAll()
        return Image(peer, given["name"], self.images)

    @_watched
    def buildProgram(self, options: _Options = None, **named: object) -> "Program":
        """Builds `source`, or the file at `uri`, with the options in `opts` and the macros in the dict `defines`."""
        defaults: dict[str, object] = {"source": None, "uri": None, "opts": "", "defines": {}, "name": None}
        given = _read("buildProgram", options, named, defaults)
        source = given["source"] if given["uri"] is None else loadSource(given["uri"])
        defines = [_define(*each) for each in dict(given["defines"]).items()]
        peer = self.peer.createProgram(source)
        peer.build(None, " ".join([given["opts"], *defines]))
        return Program(self, peer, given["name"])

    def buildKernels(self, options: _Options = None, **named: object) -> "Array[Kernel]":
        """The kernels of `buildProgram`."""
        return self.buildProgram(options, **named).kernels

    def buildKernel(self, options: _Options = None, **named: object) -> "Kernel | None":
        """The first kernel of `buildProgram`."""
        return self.buildProgram(options, **named).kernel

    def getQueue(self, name: str) -> "CommandQueue | None":
        return _find(self.queues, name)

    def getBuffer(self, name: str) -> Buffer | None:
        return _find(self.buffers, name)

    def getImage(self, name: str) -> Image | None:
        return _find(self.images, name)

    def getKernel(self, name: str) -> "Kernel | None":
        return _find((kernel for program in self.programs for kernel in program.kernels), name)

    def releaseAll(self) -> None:
        for member in (*self.queues, *self.programs, *self.buffers, *self.images):
            member.releaseAll()
        super().releaseAll()

    def _peer_of(
        self, value: object, error: str, *lookups: Callable[[str], _Member[_Releasable] | None]
    ) -> Any:
        """The WebCL object for a member or its name. Anything else is left for WebCL to take or refuse."""
        if isinstance(value, str):
            found = next(filter(None, (lookup(value) for lookup in lookups)), None)
            if found is None:
                raise webcl.WebCLException(error, f"{self} has no such object called {value!r}")
            return found.peer
        return value.peer if isinstance(value, _Member) else value


class Program(_Member[webcl.WebCLProgram]):
    """From `Context.buildProgram`. `kernel` is the first of `kernels`."""

    built = True

    def __init__(self, context: Context, peer: webcl.WebCLProgram, name: str | None) -> None:
        super().__init__(peer, name, context.programs)
        self.context, self.source = context, peer.getInfo(webcl.PROGRAM_SOURCE)
        self.kernels: Array[Kernel] = Array()
        for each in peer.createKernelsInProgram():
            Kernel(self, each)
        self.kernel = self.kernels[0] if self.kernels else None

    def getKernel(self, name: str) -> "Kernel | None":
        return _find(self.kernels, name)

    def getBuildStatus(self) -> int:
        return self.peer.getBuildInfo(self.context.device.peer, webcl.PROGRAM_BUILD_STATUS)

    def getBuildLog(self) -> str:
        return self.peer.getBuildInfo(self.context.device.peer, webcl.PROGRAM_BUILD_LOG)

    def releaseAll(self) -> None:
        for kernel in list(self.kernels):
            kernel.releaseAll()
        super().releaseAll()


class Kernel(_Member[webcl.WebCLKernel]):
    """A kernel function, under its own name."""

    def __init__(self, program: Program, peer: webcl.WebCLKernel) -> None:
        super().__init__(peer, peer.getInfo(webcl.KERNEL_FUNCTION_NAME), program.kernels)
        self.program, self.context = program, program.context
        self.numArgs = peer.getInfo(webcl.KERNEL_NUM_ARGS)
        device = self.context.device
        self.maxWorkGroupSize = self.getWorkGroupInfo(device, webcl.KERNEL_WORK_GROUP_SIZE)
        self.localMemSize = self.getWorkGroupInfo(device, webcl.KERNEL_LOCAL_MEM_SIZE)
        self.privateMemSize = self.getWorkGroupInfo(device, webcl.KERNEL_PRIVATE_MEM_SIZE)

    @_watched
    def getInfo(self, name: int) -> Any:
        return self.peer.getInfo(name)

    @_watched
    def getWorkGroupInfo(self, device: Device | None, name: int) -> Any:
        return self.peer.getWorkGroupInfo(device.peer if isinstance(device, Device) else device, name)

    @_watched
    def setArg(self, index: int, value: object) -> None:
        """Takes a buffer or image or its name, a typed array, or a number, which gets the parameter's own type."""
        context = self.context
        self.peer.setArg(
            index, context._peer_of(value, "INVALID_MEM_OBJECT", context.getBuffer, context.getImage)
        )

    def setArgs(self, *values: object) -> None:
        for index, value in enumerate(values):
            self.setArg(index, value)


class CommandQueue(_Member[webcl.WebCLCommandQueue]):
    """From `Context.createCommandQueue`. The `enqueue` methods do not block, and return a WebCLEvent."""

    def __init__(self, context: Context, peer: webcl.WebCLCommandQueue, name: str | None) -> None:
        super().__init__(peer, name, context.queues)
        self.context, self.device = context, context.device

    @_watched
    def enqueueKernel(
        self, kernel: Kernel | str, globalWorkSize: Sequence[int], localWorkSize: Sequence[int] | None = None
    ) -> webcl.WebCLEvent:
        peer = self.context._peer_of(kernel, "INVALID_KERNEL", self.context.getKernel)
        event = webcl.WebCLEvent()
        self.peer.enqueueNDRangeKernel(
            peer, len(globalWorkSize), None, globalWorkSize, localWorkSize, None, event
        )
        return event

    @_watched
    def enqueueWriteBuffer(self, buffer: Buffer | str, array: HostMemory) -> webcl.WebCLEvent:
        """Moves as many bytes as the smaller of the two has."""
        return self._transfer(self.peer.enqueueWriteBuffer, buffer, array)

    @_watched
    def enqueueReadBuffer(self, buffer: Buffer | str, array: HostMemory) -> webcl.WebCLEvent:
        """Moves as many bytes as the smaller of the two has."""
        return self._transfer(self.peer.enqueueReadBuffer, buffer, array)

    def _transfer(
        self, method: Callable[..., object], buffer: Buffer | str, array: HostMemory
    ) -> webcl.WebCLEvent:
        peer = self.context._peer_of(buffer, "INVALID_MEM_OBJECT", self.context.getBuffer)
        event = webcl.WebCLEvent()
        size = peer.getInfo(webcl.MEM_SIZE) if isinstance(peer, webcl.WebCLBuffer) else 0
        method(peer, False, 0, min(size, byte_length(array)), as_bytes(array), None, event)
        return event

    @_watched
    def enqueueBarrier(self, events: Sequence[webcl.WebCLEvent] | None = None) -> webcl.WebCLEvent:
        """Makes later commands wait for `events`, or for all earlier commands."""
        if events:
            self.peer.enqueueWaitForEvents(events)
        else:
            self.peer.enqueueBarrier()
        self.peer.enqueueMarker(event := webcl.WebCLEvent())
        return event

    @_watched
    def finish(self) -> None:
        self.peer.finish()
