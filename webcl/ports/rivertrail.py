"""The runtime under River Trail, Intel's ParallelArray compiler, on any platform. Start with `DPOInterface()`.

Kernels are checked WebCL C. Each takes a hidden first argument, a `global int*` through which it reports a
failure: `run` returns the number stored there.
"""

import itertools
import numbers
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from webcl import strict as webcl
from webcl.ports._shared import aligned_bytes

if TYPE_CHECKING:
    from PIL.Image import Image as PillowImage

__all__ = ["DPOError", "DPOInterface"]

_Numbers: TypeAlias = NDArray[np.number]

_RESULTS = {
    "NS_ERROR_ABORT": 0x80004004,
    "NS_ERROR_ILLEGAL_VALUE": 0x80070057,
    "NS_ERROR_INVALID_ARG": 0x80070057,
    "NS_ERROR_NOT_AVAILABLE": 0x80040111,
}


class DPOError(Exception):
    """A failed call. `name` and `result` are XPCOM's name and number for it, and `message` says what was wrong."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(name, message)
        self.name, self.result, self.message = name, _RESULTS[name], message

    def __str__(self) -> str:
        return f"{self.name}: {self.message}"


@contextmanager
def _failing_as(name: str) -> Iterator[None]:
    try:
        yield
    except webcl.WebCLException as error:
        raise DPOError(name, str(error)) from error


def _require(holds: object, message: str, name: str = "NS_ERROR_INVALID_ARG") -> None:
    if not holds:
        raise DPOError(name, message)


def _whole(what: str, value: float, limit: int = 2**64) -> int:
    fits = isinstance(value, numbers.Real) and value < limit and not value < 0
    _require(fits, f"{what} must be a number from 0 to below {limit}, got {value!r}")
    return int(value)


def _array(what: str, value: _Numbers) -> _Numbers:
    fits = isinstance(value, np.ndarray) and value.dtype.kind in "iuf" and value.flags.c_contiguous
    _require(fits, f"{what} must be a typed array or a contiguous NumPy array of numbers, got {value!r:.70}")
    return value


class DPOInterface:
    """The entry point."""

    version = 2

    def __init__(self) -> None:
        self._root = root = type(webcl.WebCL)()
        with _failing_as("NS_ERROR_NOT_AVAILABLE"):
            root.enableExtension("WEBCL_system_info")
            self._platforms = root.getPlatforms()
        self.numberOfPlatforms = len(self._platforms)

    def getPlatform(self, index: int = 0) -> "DPOPlatform":
        """A platform by index. The first has the best device."""
        _require(self._platforms, "there is no OpenCL platform; run `webcl info`", "NS_ERROR_NOT_AVAILABLE")
        return DPOPlatform(
            self._root.createContext, self._platforms[_whole("index", index, self.numberOfPlatforms)]
        )


class DPOPlatform:
    """From `getPlatform`. In `deviceNames`, each name is followed by `#`."""

    def __init__(
        self, create: Callable[[webcl.WebCLDevice], webcl.WebCLContext], platform: webcl.WebCLPlatform
    ) -> None:
        self._create_context = create
        self._devices = platform.getDevices()
        self.name = platform.getInfo(webcl.UNMASKED_PLATFORM_NAME)
        self.vendor = platform.getInfo(webcl.UNMASKED_PLATFORM_VENDOR)
        self.version = platform.getInfo(webcl.UNMASKED_PLATFORM_VERSION)
        self.profile = platform.getInfo(webcl.UNMASKED_PLATFORM_PROFILE)
        self.extensions = platform.getInfo(webcl.UNMASKED_PLATFORM_EXTENSIONS)
        self.numberOfDevices = len(self._devices)
        self.deviceNames = "".join(f"{device.getInfo(webcl.DEVICE_NAME)}#" for device in self._devices)

    def createContext(self, target: int = 0) -> "DPOContext":
        """A context for a device by index. The first is the best."""
        with _failing_as("NS_ERROR_NOT_AVAILABLE"):
            return DPOContext(
                self._create_context, self._devices[_whole("target", target, self.numberOfDevices)]
            )


class DPOContext:
    """From `createContext`: a device, its queue, and the failure code that its kernels share."""

    def __init__(
        self, create: Callable[[webcl.WebCLDevice], webcl.WebCLContext], device: webcl.WebCLDevice
    ) -> None:
        device.enableExtension("KHR_fp64")
        self._device = device
        self._context = create(device)
        self._queue = self._context.createCommandQueue(device, webcl.QUEUE_PROFILING_ENABLE)
        self._failure = self._context.createBuffer(webcl.MEM_READ_WRITE, 4)
        self._times: tuple[int, int] | None = None
        self.extensions = device.getInfo(webcl.UNMASKED_DEVICE_EXTENSIONS)
        #: In bytes.
        self.alignmentSize: int = max(1, device.getInfo(webcl.DEVICE_MEM_BASE_ADDR_ALIGN) // 8)
        #: Of the latest `compileKernel`, whether or not it worked.
        self.buildLog = ""

    def compileKernel(self, source: str, kernelName: str, options: str | None = None) -> "DPOKernel":
        with _failing_as("NS_ERROR_ILLEGAL_VALUE"):
            program = self._context.createProgram(source)
        with program, _failing_as("NS_ERROR_NOT_AVAILABLE"):
            try:
                program.build(None, options)
            finally:
                self.buildLog = program.getBuildInfo(self._device, webcl.PROGRAM_BUILD_LOG)
            return DPOKernel(self, program.createKernel(kernelName))

    def mapData(self, source: _Numbers) -> "DPOData":
        """Input for kernels, which see the array as it is when they run. A read-only array is sent only once."""
        return DPOData(self, _array("source", source), source.size, mapped=True)

    def cloneData(self, source: _Numbers) -> "DPOData":
        """Input for kernels, from a copy of the array as it is now."""
        snapshot = _array("source", source).copy()
        snapshot.flags.writeable = False
        return self.mapData(snapshot)

    def canBeMapped(self, source: object) -> bool:
        """Whether a plain list can stand in for a typed array, which it never can."""
        return False

    def allocateData(self, templ: _Numbers, length: int | None = 0) -> "DPOData":
        """Zeroed output, of the kind of the array `templ`, and by default of its length in elements."""
        return DPOData(
            self, _array("templ", templ), _whole("length", length or 0) or templ.size, mapped=False
        )

    def allocateData2(self, templ: "DPOData", length: int | None = 0) -> "DPOData":
        """The same, with other data as the template."""
        _require(isinstance(templ, DPOData), f"templ must be a DPOData, got {templ!r:.70}")
        return DPOData(self, templ._template, _whole("length", length or 0) or templ._length, mapped=False)

    def getAlignmentOffset(self, source: _Numbers) -> int:
        """The bytes from the start of an array or ArrayBuffer to the next aligned address: 1 to `alignmentSize`."""
        return int(self.alignmentSize - _array("source", source).ctypes.data % self.alignmentSize)

    def writeToContext2D(self, ctx: "PillowImage", source: _Numbers, width: int, height: int) -> None:
        """Clamps `width * height * 4` numbers to RGBA bytes, and draws them at the top left of a Pillow image."""
        from PIL import Image

        size = (_whole("width", width), _whole("height", height))
        _require(isinstance(ctx, Image.Image), f"ctx must be a Pillow image, got {ctx!r:.70}")
        _require(
            _array("source", source).size == size[0] * size[1] * 4,
            f"source must have 4 numbers for each of {size}",
        )
        ctx.paste(Image.frombytes("RGBA", size, webcl.Uint8ClampedArray(source).tobytes()))

    def _time(self, index: int) -> int:
        if self._times is None:
            raise DPOError("NS_ERROR_NOT_AVAILABLE", "there are no times before a kernel has run")
        return self._times[index]

    @property
    def lastExecutionTime(self) -> int:
        """The nanoseconds that the latest kernel ran for, by the device's clock."""
        return self._time(0)

    @property
    def lastRoundTripTime(self) -> int:
        """The nanoseconds from enqueueing the latest kernel to having its failure code, by the host's clock."""
        return self._time(1)


class DPOData:
    """An array on the device. From `mapData` or `allocateData`."""

    def __init__(self, context: DPOContext, array: _Numbers, length: int, *, mapped: bool) -> None:
        self._context, self._length, self._mapped = context, length, mapped
        self._template = array.reshape(-1)[:0].copy()
        self._bytes = length * array.itemsize
        self._value = array if mapped else None
        self._stale = not mapped
        flags = webcl.MEM_READ_ONLY if mapped else webcl.MEM_READ_WRITE
        fixed = array if mapped and length and not array.flags.writeable else None
        with _failing_as("NS_ERROR_NOT_AVAILABLE"):
            self._buffer = context._context.createBuffer(flags, self._bytes or 1, fixed)

    def _before_run(self) -> None:
        """A checked context cannot alias host memory, so a mapped array that may have changed is sent again."""
        self._stale = not self._mapped
        if self._mapped and self._value is not None and self._value.flags.writeable:
            self._context._queue.enqueueWriteBuffer(self._buffer, True, 0, self._bytes, self._value)

    def getValue(self) -> _Numbers:
        """The array: a mapped one's source, or else an aligned one. It is always the same, brought up to date."""
        if self._value is None:
            memory = aligned_bytes(self._bytes, self._context.alignmentSize)
            self._value = np.frombuffer(memory, self._template.dtype).view(type(self._template))
        if self._stale:
            with _failing_as("NS_ERROR_NOT_AVAILABLE"):
                self._context._queue.enqueueReadBuffer(self._buffer, True, 0, self._bytes, self._value)
            self._stale = False
        return self._value

    def writeTo(self, dest: webcl.Uint8ClampedArray) -> None:
        """Clamps the values into a Uint8ClampedArray of the same length."""
        fits = isinstance(dest, webcl.Uint8ClampedArray) and dest.length == self._length
        _require(fits, f"dest must be a Uint8ClampedArray of length {self._length}, got {dest!r:.70}")
        dest.set(self.getValue().reshape(-1))


class DPOKernel:
    """From `compileKernel`. Arguments are numbered, and counted, without the hidden one."""

    def __init__(self, context: DPOContext, kernel: webcl.WebCLKernel) -> None:
        self._context, self._kernel = context, kernel
        self._data: dict[int, DPOData] = {}
        self.numberOfArgs: int = kernel.getInfo(webcl.KERNEL_NUM_ARGS) - 1
        hidden = kernel.getArgInfo(0) if self.numberOfArgs >= 0 else None
        _require(
            hidden and hidden.addressQualifier == "global" and hidden.typeName in ("int", "uint"),
            "a kernel's first parameter must be the failure code, a `global int*`",
            "NS_ERROR_NOT_AVAILABLE",
        )
        kernel.setArg(0, context._failure)

    def setArgument(self, number: int, argument: DPOData) -> None:
        index = _whole("number", number, self.numberOfArgs) + 1
        _require(isinstance(argument, DPOData), f"argument must be a DPOData, got {argument!r:.70}")
        with _failing_as("NS_ERROR_INVALID_ARG"):
            self._kernel.setArg(index, argument._buffer)
        self._data[index] = argument

    def setScalarArgument(self, number: int, argument: float, isInteger: bool, highPrecision: bool) -> None:
        """Sets an int if `isInteger`, else a double if `highPrecision`, else a float."""
        index = _whole("number", number, self.numberOfArgs) + 1
        flags = (isInteger, highPrecision)
        _require(
            all(isinstance(flag, bool | np.bool_) for flag in flags),
            f"the flags must be booleans, got {flags}",
        )
        _require(isinstance(argument, numbers.Real), f"argument must be a number, got {argument!r:.70}")
        kind: type[webcl.Float64Array | webcl.Float32Array | webcl.Uint32Array | webcl.Int32Array]
        kind = webcl.Float64Array if highPrecision else webcl.Float32Array
        if isInteger:
            parameter = self._kernel.getArgInfo(index)
            unsigned = (parameter.typeName, parameter.addressQualifier) == ("uint", "private")
            kind = webcl.Uint32Array if unsigned else webcl.Int32Array
        with _failing_as("NS_ERROR_NOT_AVAILABLE"):
            self._kernel.setArg(index, kind([argument]))

    def run(self, rank: int, shape: Sequence[int], tile: Sequence[int] | None = None) -> int:
        """Runs over `rank` dimensions of `shape`, waits, and returns the failure code, which is 0 for none.

        `tile` is ignored, as in the original.
        """
        context, queue = self._context, self._context._queue
        code, event = webcl.Uint32Array(1), webcl.WebCLEvent()
        sizes = list(itertools.islice(shape, _whole("rank", rank, 2**32)))
        with _failing_as("NS_ERROR_ABORT"):
            for data in set(self._data.values()):
                data._before_run()
            queue.enqueueWriteBuffer(context._failure, False, 0, 4, bytes(4))
            started = time.perf_counter_ns()
            queue.enqueueNDRangeKernel(self._kernel, rank, None, sizes, None, None, event)
            queue.enqueueReadBuffer(context._failure, True, 0, 4, code)
            round_trip = time.perf_counter_ns() - started
            start, end = map(
                event.getProfilingInfo, (webcl.PROFILING_COMMAND_START, webcl.PROFILING_COMMAND_END)
            )
        context._times = (end - start, round_trip)
        return int(code[0])
