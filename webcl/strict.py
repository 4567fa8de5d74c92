"""WebCL 1.0 and its extensions, with none of the older forms: `import webcl.strict as webcl`."""

import typing as _typing

from webcl import constants as _constants
from webcl._arrays.array_buffer import ArrayBuffer
from webcl._arrays.data_view import DataView
from webcl._arrays.typed_arrays import (
    Float32Array,
    Float64Array,
    Int8Array,
    Int16Array,
    Int32Array,
    Uint8Array,
    Uint8ClampedArray,
    Uint16Array,
    Uint32Array,
)
from webcl._dialects import hints as _hints
from webcl._dialects.strict import (
    WebCLBuffer,
    WebCLCommandQueue,
    WebCLContext,
    WebCLDevice,
    WebCLEvent,
    WebCLImage,
    WebCLKernel,
    WebCLMemoryObject,
    WebCLPlatform,
    WebCLProgram,
    WebCLSampler,
    WebCLUserEvent,
)
from webcl._dialects.strict import WebCLRoot as _Root
from webcl._extensions.gl.sharing import WebCLGLObjectInfo
from webcl._extensions.html.pictures import ImageData
from webcl._idl.errors import WebCLException
from webcl._kernels.kernels import WebCLKernelArgInfo
from webcl._memory.formats import WebCLImageDescriptor
from webcl._version import __version__ as __version__
from webcl.constants import *  # noqa: F403

WebCL = _Root()

getPlatforms = WebCL.getPlatforms
createContext = WebCL.createContext
getSupportedExtensions = WebCL.getSupportedExtensions
enableExtension = WebCL.enableExtension
waitForEvents = WebCL.waitForEvents
releaseAll = WebCL.releaseAll

if not _typing.TYPE_CHECKING:  # A type checker would take it to mean that every name exists.

    def __getattr__(name):
        raise _hints.missing("module 'webcl.strict'", name, ["WebCL"])


__all__ = [
    "ArrayBuffer",
    "DataView",
    "Float32Array",
    "Float64Array",
    "ImageData",
    "Int8Array",
    "Int16Array",
    "Int32Array",
    "Uint8Array",
    "Uint8ClampedArray",
    "Uint16Array",
    "Uint32Array",
    "WebCL",
    "WebCLBuffer",
    "WebCLCommandQueue",
    "WebCLContext",
    "WebCLDevice",
    "WebCLEvent",
    "WebCLException",
    "WebCLGLObjectInfo",
    "WebCLImage",
    "WebCLImageDescriptor",
    "WebCLKernel",
    "WebCLKernelArgInfo",
    "WebCLMemoryObject",
    "WebCLPlatform",
    "WebCLProgram",
    "WebCLSampler",
    "WebCLUserEvent",
    "createContext",
    "enableExtension",
    "getPlatforms",
    "getSupportedExtensions",
    "releaseAll",
    "waitForEvents",
]
__all__ += _constants.__all__
