"""pyopencl's object types, under the names that the rest of the library uses."""

from collections.abc import Callable
from typing import Any, TypeAlias

import pyopencl
from pyopencl import _cl

#: pyopencl's extension module. Its stubs omit some private entry points and type every enum as its own
#: class, where we hold the specification's plain integers.
raw: Any = _cl

Platform: TypeAlias = _cl.Platform
Device: TypeAlias = _cl.Device
Context: TypeAlias = _cl.Context
Queue: TypeAlias = _cl.CommandQueue
Buffer: TypeAlias = _cl.Buffer
Image: TypeAlias = _cl.Image
Sampler: TypeAlias = _cl.Sampler
Program: TypeAlias = _cl._Program
#: What pyopencl's users hold, made from a `Program`.
PublicProgram: TypeAlias = pyopencl.Program
Kernel: TypeAlias = _cl.Kernel
Event: TypeAlias = _cl.Event
Error: TypeAlias = _cl.Error

#: An argument that gives a `local` pointer so many bytes.
local_memory: Callable[[int], object] = raw.LocalMemory
set_object: Callable[[Kernel, int, object], None] = raw.Kernel.set_arg
#: `set_arg` finds out that it was given a scalar by throwing C++ exceptions, at 70 times the cost of this.
set_bytes: Callable[[Kernel, int, object], None] = raw.Kernel._set_arg_buf


def error_code(error: Error) -> int | None:
    """The OpenCL status behind `error`, or None if pyopencl raised it with a bare message."""
    code = getattr(error, "code", None)
    return code if isinstance(code, int) else None
