"""The OpenGL entry points that sharing needs, and the guard that makes calling them safe.

OpenGL sends a call to whichever context is current on the calling thread. With none, the call does
nothing; with another, it reaches that context's object of the same number. Neither is reported, so every
use of `GL` starts with `check()`, which turns both into errors. We never make a context current ourselves:
moderngl cannot put the previous one back under EGL, and under GLX an attempt can end the process.

The calls go through ctypes because moderngl's own copies leave bindings and pixel alignment changed,
cannot reach a renderbuffer or a cube map's mip levels, and trust sizes and formats that may be out of date.
"""

import ctypes
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from ctypes import POINTER, c_int, c_int64, c_ssize_t, c_ubyte, c_uint, c_void_p
from typing import TYPE_CHECKING, Any

from webcl._idl.errors import WebCLException, show

if TYPE_CHECKING:
    import moderngl

if sys.platform == "win32":
    _FUNCTION, _LIBRARY, _IF_LOADED = ctypes.WINFUNCTYPE, ctypes.WinDLL, 0
    _WINDOW_SYSTEMS = {"opengl32.dll": "wglGetCurrentContext"}
else:
    _FUNCTION, _LIBRARY, _IF_LOADED = ctypes.CFUNCTYPE, ctypes.CDLL, os.RTLD_NOLOAD
    _WINDOW_SYSTEMS = {
        "libEGL.so.1": "eglGetCurrentContext",
        "libGL.so.1": "glXGetCurrentContext",
        "/System/Library/Frameworks/OpenGL.framework/OpenGL": "CGLGetCurrentContext",
    }


def is_moderngl(value: object, class_name: str) -> bool:
    """Tell whether `value` is of this moderngl class, without importing moderngl."""
    module = sys.modules.get("moderngl")
    return module is not None and isinstance(value, getattr(module, class_name))


def is_released(value: Any) -> bool:
    """Tell whether `release()` was called on a moderngl object."""
    return type(value.mglo).__name__ == "InvalidObject"


class GL:
    """OpenGL as seen through one moderngl context, which must be current when this is made."""

    def __init__(self, context: Any) -> None:
        if not is_moderngl(context, "Context") or is_released(context):
            raise WebCLException(
                "INVALID_GL_SHAREGROUP_REFERENCE_KHR",
                f"gl must be a moderngl.Context that has not been released, got {show(context)}",
            )
        backend = context.mglo._context  # noqa: SLF001 (moderngl has no public way to it)
        self.context: moderngl.Context = context
        self._current, self._handle = _identify(backend)

        def load(name: str, *parameters: type, result: type | None = None) -> Callable[..., Any]:
            return _FUNCTION(result, *parameters)(backend.load_opengl_function(f"gl{name}"))

        names = (c_int, POINTER(c_uint))
        self.GetIntegerv = load("GetIntegerv", c_uint, POINTER(c_int))
        self.IsEnabled = load("IsEnabled", c_uint, result=c_ubyte)
        self.Enable = load("Enable", c_uint)
        self.Disable = load("Disable", c_uint)
        self.PixelStorei = load("PixelStorei", c_uint, c_int)
        self.IsBuffer = load("IsBuffer", c_uint, result=c_ubyte)
        self.BindBuffer = load("BindBuffer", c_uint, c_uint)
        self.GetBufferParameteriv = load("GetBufferParameteriv", c_uint, c_uint, POINTER(c_int))
        self.GetBufferParameteri64v = load("GetBufferParameteri64v", c_uint, c_uint, POINTER(ctypes.c_int64))
        self.GetBufferSubData = load("GetBufferSubData", c_uint, c_ssize_t, c_ssize_t, c_void_p)
        self.BufferSubData = load("BufferSubData", c_uint, c_ssize_t, c_ssize_t, c_void_p)
        self.IsTexture = load("IsTexture", c_uint, result=c_ubyte)
        self.GenTextures = load("GenTextures", *names)
        self.DeleteTextures = load("DeleteTextures", *names)
        self.BindTexture = load("BindTexture", c_uint, c_uint)
        self.GetTexLevelParameteriv = load("GetTexLevelParameteriv", c_uint, c_int, c_uint, POINTER(c_int))
        self.GetTexImage = load("GetTexImage", c_uint, c_int, c_uint, c_uint, c_void_p)
        self.TexImage2D = load("TexImage2D", c_uint, *[c_int] * 5, c_uint, c_uint, c_void_p)
        self.TexSubImage2D = load("TexSubImage2D", c_uint, *[c_int] * 5, c_uint, c_uint, c_void_p)
        self.IsRenderbuffer = load("IsRenderbuffer", c_uint, result=c_ubyte)
        self.BindRenderbuffer = load("BindRenderbuffer", c_uint, c_uint)
        self.GetRenderbufferParameteriv = load("GetRenderbufferParameteriv", c_uint, c_uint, POINTER(c_int))
        self.GenFramebuffers = load("GenFramebuffers", *names)
        self.DeleteFramebuffers = load("DeleteFramebuffers", *names)
        self.BindFramebuffer = load("BindFramebuffer", c_uint, c_uint)
        self.FramebufferRenderbuffer = load("FramebufferRenderbuffer", *[c_uint] * 4)
        self.FramebufferTexture2D = load("FramebufferTexture2D", *[c_uint] * 4, c_int)
        self.BlitFramebuffer = load("BlitFramebuffer", *[c_int] * 8, c_uint, c_uint)

    def is_current(self) -> bool:
        """Tell whether a call made on this thread would reach our context."""
        return not is_released(self.context) and self._current() == self._handle

    def check(self) -> None:
        """Raise unless a call made on this thread would reach our context."""
        if is_released(self.context):
            raise WebCLException(
                "INVALID_CONTEXT",
                "the moderngl context that this WebCLContext shares with has been released; "
                "create a new WebCLContext from a live one",
            )
        if not self.is_current():
            raise WebCLException("INVALID_OPERATION", _not_current(self._current() is not None))

    def integer(self, name: int) -> int:
        """Return one integer of the context's state."""
        return query(self.GetIntegerv, name)

    @contextmanager
    def bound(self, bind: Callable[[int, int], None], point: tuple[int, int], name: int) -> Iterator[None]:
        """Bind an object for a while. `point` is a target and the query for what is bound to it."""
        target, binding = point
        previous = self.integer(binding)
        bind(target, name)
        try:
            yield
        finally:
            bind(target, previous)

    @contextmanager
    def disabled(self, *capabilities: int) -> Iterator[None]:
        """Switch capabilities off for a while."""
        with ExitStack() as undo:
            for capability in filter(self.IsEnabled, capabilities):
                self.Disable(capability)
                undo.callback(self.Enable, capability)
            yield


def query(
    function: Callable[..., None], *arguments: int, result: type[c_int | c_uint | c_int64] = c_int
) -> int:
    """Call a function that answers through its last parameter."""
    answer = result()
    function(*arguments, answer)
    return int(answer.value)


@contextmanager
def scratch(generate: Callable[..., None], delete: Callable[..., None]) -> Iterator[int]:
    """Give the name of a new GL object, and delete it afterwards."""
    name = query(generate, 1, result=c_uint)
    try:
        yield name
    finally:
        delete(1, c_uint(name))


def _identify(backend: object) -> tuple[Callable[[], int | None], int]:
    """Find the window system's "which context is current?" function, and its answer for `backend`."""
    other_is_current = False
    for library, function in _WINDOW_SYSTEMS.items():
        try:
            current = _FUNCTION(c_void_p)((function, _LIBRARY(library, _IF_LOADED)))
        except OSError:
            continue
        if handle := current():
            if _may_own(backend, handle):
                return current, handle
            other_is_current = True
    raise WebCLException("INVALID_GL_SHAREGROUP_REFERENCE_KHR", _not_current(other_is_current))


def _may_own(backend: object, handle: int) -> bool:
    """Tell whether `handle` can be the native context behind a moderngl backend.

    A backend from glcontext keeps its handle in a C field that it does not expose, so we look for the value
    among its fields. (Except under EGL, those also hold the context that its last `with` block displaced.)
    Any other backend is a bare function loader, which stands for whichever context is current.
    """
    if type(backend).__name__ != "GLContext":
        return True
    fields = c_void_p * (type(backend).__basicsize__ // ctypes.sizeof(c_void_p))
    return handle in list(fields.from_address(id(backend)))


def _not_current(other_is_current: bool) -> str:
    found = "another OpenGL context is" if other_is_current else "no OpenGL context is"
    return (
        f"{found} current on this thread, and sharing needs its own to be; "
        "make this call on the thread that uses gl, inside `with gl:` if the program has several contexts"
    )


def newest_context() -> object:
    """`moderngl.get_context` would try to adopt a context where there is none, so this reads what it reads."""
    store = getattr(sys.modules.get("moderngl"), "_store", None)
    gl = getattr(store, "default_context", None)
    return None if gl is None or is_released(gl) else gl
