"""WebCL 1.0 and its extensions, with none of the older forms: `import webcl.strict as webcl`."""

from webcl import constants as _constants
from webcl._core.array_buffer import ArrayBuffer
from webcl._core.errors import WebCLException
from webcl._core.image_formats import WebCLImageDescriptor
from webcl._core.kernel import WebCLKernelArgInfo
from webcl._core.typed_arrays import (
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
from webcl._extensions.html_pictures import ImageData
from webcl._extensions.interfaces import (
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
from webcl._extensions.interfaces import WebCLRoot as _Root
from webcl.constants import *  # noqa: F403

WebCL = _Root()

getPlatforms = WebCL.getPlatforms
createContext = WebCL.createContext
getSupportedExtensions = WebCL.getSupportedExtensions
enableExtension = WebCL.enableExtension
waitForEvents = WebCL.waitForEvents
releaseAll = WebCL.releaseAll

__all__ = [
    "ArrayBuffer",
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
