"""Khronos WebCL for Python: WebCL 1.0, and the older forms that real programs mix into it.

`webcl.strict` takes 1.0 alone.
"""

from webcl import _pickles  # noqa: F401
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
from webcl._dialects import constants as _older_constants
from webcl._dialects.argument_types import WebCLKernelArgumentTypes
from webcl._dialects.constants import *  # noqa: F403
from webcl._dialects.context import WebCLContext
from webcl._dialects.devices import WebCLDevice, WebCLPlatform
from webcl._dialects.events import WebCLEvent, WebCLUserEvent
from webcl._dialects.kernel import WebCLKernel
from webcl._dialects.memory import WebCLBuffer, WebCLImage, WebCLMemoryObject, WebCLSampler
from webcl._dialects.program import WebCLProgram
from webcl._dialects.queue import WebCLCommandQueue
from webcl._dialects.root import WebCLRoot as _Root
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

createContextFromType = WebCL.createContextFromType
getExtension = WebCL.getExtension
getPlatformIDs = WebCL.getPlatformIDs
unloadCompiler = WebCL.unloadCompiler
WebCLTypes = WebCLKernelArgumentTypes
# These three stay out of `__all__`, so that a star import hides nothing of Python's.
size = WebCL.size
type = WebCL.type
types = WebCL.types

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
    "WebCLKernelArgumentTypes",
    "WebCLMemoryObject",
    "WebCLPlatform",
    "WebCLProgram",
    "WebCLSampler",
    "WebCLTypes",
    "WebCLUserEvent",
    "createContext",
    "createContextFromType",
    "enableExtension",
    "getExtension",
    "getPlatformIDs",
    "getPlatforms",
    "getSupportedExtensions",
    "releaseAll",
    "unloadCompiler",
    "waitForEvents",
]
__all__ += _constants.__all__
__all__ += _older_constants.__all__
