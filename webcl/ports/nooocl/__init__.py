"""NOOOCL, Node's object-oriented OpenCL wrapper: everything but its raw C calls.

Its contexts have WEBCL_native, so kernels are plain, unchecked OpenCL C. Nothing blocks: results come through
promises. `Buffer` and `ref` stand in for the parts of Node that its programs use for host memory.
"""

from webcl.ports.nooocl import ref
from webcl.ports.nooocl._base import CLError
from webcl.ports.nooocl._context import CLContext
from webcl.ports.nooocl._devices import CLDevice, CLHost, CLPlatform
from webcl.ports.nooocl._events import CLUserEvent
from webcl.ports.nooocl._memory import CLBuffer, CLImage2D, CLImage3D, CLSampler
from webcl.ports.nooocl._programs import CLKernel, CLProgram
from webcl.ports.nooocl._promise import Promise
from webcl.ports.nooocl._queue import CLCommandQueue, NDRange
from webcl.ports.nooocl._scope import scope
from webcl.ports.nooocl.ref import Buffer

__all__ = [
    "Buffer",
    "CLBuffer",
    "CLCommandQueue",
    "CLContext",
    "CLDevice",
    "CLError",
    "CLHost",
    "CLImage2D",
    "CLImage3D",
    "CLKernel",
    "CLPlatform",
    "CLProgram",
    "CLSampler",
    "CLUserEvent",
    "NDRange",
    "Promise",
    "ref",
    "scope",
]
