"""Kernel arguments: what each kind of parameter accepts, and how that is handed to the driver.

A kernel gets one slot per parameter when it is created, so `setArg` decides nothing that it could know before.
"""

import re
from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

from webcl import _driver as driver
from webcl._api.sampler import Sampler
from webcl._idl.errors import WebCLException, show
from webcl._kernels.executable import Fact, Parameter
from webcl._memory.host import as_array
from webcl._memory.objects import Buffer, Image
from webcl._runtime.resources import Argument, valid

#: An argument: what the driver is given, the fact about it, and the WebCL object behind it, if any.
Packed: TypeAlias = tuple[Any, Fact, Argument[Any] | None]

#: For each scalar type: its NumPy type, and the typed array that WebCL 1.0 sets it from.
SCALARS: dict[str, tuple[np.dtype[Any], str]] = {
    "char": (np.dtype(np.int8), "Int8Array"),
    "uchar": (np.dtype(np.uint8), "Uint8Array"),
    "short": (np.dtype(np.int16), "Int16Array"),
    "ushort": (np.dtype(np.uint16), "Uint16Array"),
    "int": (np.dtype(np.int32), "Int32Array"),
    "uint": (np.dtype(np.uint32), "Uint32Array"),
    "long": (np.dtype(np.int64), "Int32Array"),
    "ulong": (np.dtype(np.uint64), "Uint32Array"),
    "half": (np.dtype(np.float16), "Uint16Array"),
    "float": (np.dtype(np.float32), "Float32Array"),
    "double": (np.dtype(np.float64), "Float64Array"),
}

#: JavaScript had no arrays of these types. It used pairs of 32-bit halves, low first, and a half's bits.
_STAND_INS: dict[str, np.dtype[Any]] = {
    "long": np.dtype(np.int32),
    "ulong": np.dtype(np.uint32),
    "half": np.dtype(np.uint16),
}

_NUMERIC_TYPE = re.compile(rf"({'|'.join(SCALARS)})(2|3|4|8|16)?")


class Slot:
    """One parameter of a kernel."""

    #: Sets the argument on a driver's kernel.
    bind: Callable[[driver.Kernel, int, Any], None] = staticmethod(driver.set_bytes)

    def __init__(self, kernel_name: str, index: int, parameter: Parameter) -> None:
        self.index = index
        self.parameter = parameter
        self.kernel_name = kernel_name

    def pack(self, value: Any) -> Packed:
        """Checks a WebCL 1.0 argument. This base takes any bytes, for a type that only the driver knows."""
        return self.array(value, "a typed array of its bytes").tobytes(), None, None

    def array(self, value: object, remedy: str) -> NDArray[Any]:
        # NumPy's scalars are buffers too, but they are numbers to the caller, and 1.0 takes no numbers.
        array = None if isinstance(value, np.generic) else as_array(value)
        if array is None or array.dtype.hasobject:
            self.refuse(value, remedy)
        return array

    def refuse(self, value: object, remedy: str, error: str = "INVALID_ARG_VALUE") -> NoReturn:
        for kind in (Buffer, Image, Sampler):
            if isinstance(value, kind):
                valid("setArg", "value", value, kind)  # A released object is that first of all.
        name, type_name, address, _ = self.parameter
        declared = f"{type_name} {name}" if address == "private" else f"{address} {type_name}* {name}"
        raise WebCLException(
            error,
            f"setArg: argument {self.index} of {self.kernel_name!r} is `{declared}`, got {show(value)}; pass {remedy}",
        )


class ObjectSlot(Slot):
    """A buffer, image or sampler."""

    bind = staticmethod(driver.set_object)

    def __init__(self, kernel_name: str, index: int, parameter: Parameter, kind: type[Argument[Any]]) -> None:
        super().__init__(kernel_name, index, parameter)
        self.kind = kind

    def pack(self, value: Any) -> Packed:
        if not isinstance(value, self.kind):
            self.refuse(value, f"a {self.kind._interface}")
        fact = (
            value._size if isinstance(value, Buffer) else value._shape if isinstance(value, Image) else None
        )
        return value._use("setArg"), fact, value


class LocalSlot(Slot):
    """A `local` pointer, whose argument is the number of bytes to give each work-group."""

    bind = staticmethod(driver.set_object)

    def pack(self, value: Any) -> Packed:
        remedy = "its size as Uint32Array([bytes])"
        array = self.array(value, remedy)
        if array.dtype != np.uint32 or array.size > 1:
            self.refuse(value, remedy)
        return self.pack_size(array.item() if array.size else 0)

    def pack_size(self, size: int) -> Packed:
        if not 0 < size < 2**32:
            self.refuse(size, "a size of at least one byte, as Uint32Array([bytes])", "INVALID_ARG_SIZE")
        return driver.LocalMemory(size), size, None


class ValueSlot(Slot):
    """A scalar or vector."""

    def __init__(
        self, kernel_name: str, index: int, parameter: Parameter, base: str, width: int, steers: bool
    ):
        super().__init__(kernel_name, index, parameter)
        self.base = base
        self.width = width
        self.dtype = SCALARS[base][0]
        #: Whether launches need this integer's value as a fact.
        self.steers = steers and width == 1
        #: A 3-vector takes the room of a 4-vector, and may be given as one.
        self.size = self.dtype.itemsize * (4 if width == 3 else width)
        self._dtypes = (self.dtype, _STAND_INS.get(base, self.dtype))
        self._sizes = (self.size, self.dtype.itemsize * width)

    def pack(self, value: Any) -> Packed:
        array = value if isinstance(value, np.ndarray) else self.array(value, self._remedy())
        if array.dtype not in self._dtypes:
            self.refuse(value, self._remedy())
        data = array.tobytes()
        return (
            (data, None, None) if len(data) == self.size and not self.steers else self.pack_bytes(data, value)
        )

    def pack_bytes(self, data: bytes, value: object) -> Packed:
        """The elements in `data`, which came from `value`, as the argument."""
        if len(data) != self.size:
            if len(data) not in self._sizes:
                self.refuse(value, self._remedy(), "INVALID_ARG_SIZE")
            data = data.ljust(self.size, b"\0")
        return data, np.frombuffer(data, self.dtype).item() if self.steers else None, None

    def _remedy(self) -> str:
        count = self.width * self.dtype.itemsize // self._dtypes[1].itemsize
        return (
            f"{SCALARS[self.base][1]}([value])"
            if count == 1
            else f"a {SCALARS[self.base][1]} of length {count}"
        )


def slot_for(kernel_name: str, index: int, parameter: Parameter, steers: bool) -> Slot:
    if parameter.address == "local":
        return LocalSlot(kernel_name, index, parameter)
    if parameter.is_pointer:
        return ObjectSlot(kernel_name, index, parameter, Buffer)
    if parameter.type_name.startswith("image"):
        return ObjectSlot(kernel_name, index, parameter, Image)
    if parameter.type_name == "sampler_t":
        return ObjectSlot(kernel_name, index, parameter, Sampler)
    if numeric := _NUMERIC_TYPE.fullmatch(parameter.type_name):
        return ValueSlot(kernel_name, index, parameter, numeric[1], int(numeric[2] or 1), steers)
    return Slot(kernel_name, index, parameter)
