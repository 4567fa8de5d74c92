"""Kernel arguments: what each kind of parameter accepts, and how that is handed to the driver.

A kernel gets one slot per parameter when it is created, so `setArg` decides nothing that it could know before.
"""

import re
import struct
import weakref
from typing import NamedTuple, NoReturn

import numpy as np

from webcl import _driver as driver
from webcl._debug.findings import Findings
from webcl._idl.errors import WebCLException, show, translated
from webcl._kernels.executable import Fact
from webcl._kernels.plan import Plan
from webcl._language import Parameter
from webcl._memory.host import Array, as_array
from webcl._memory.objects import Bindable, Buffer, Holder, Image, Sampler
from webcl._runtime.contexts import Context
from webcl._runtime.interrupts import holding, is_held
from webcl._runtime.resources import valid

#: The most bytes that a pointer, a size, an image or a sampler takes as an argument.
HANDLE = 8


class Scalar(NamedTuple):
    dtype: np.dtype[np.generic]
    #: The element of the typed array that WebCL 1.0 sets it from. JavaScript had no arrays of 64-bit integers or
    #: of halves, and used pairs of 32-bit halves, low first, and a half's bits.
    element: np.dtype[np.generic]

    @property
    def is_integer(self) -> bool:
        return self.dtype.kind in "iu"


SCALARS = {
    name: Scalar(np.dtype(codes[0]), np.dtype(codes[-1]))
    for name, codes in {
        "char": "b",
        "uchar": "B",
        "short": "h",
        "ushort": "H",
        "int": "i",
        "uint": "I",
        "long": "qi",
        "ulong": "QI",
        "half": "eH",
        "float": "f",
        "double": "d",
    }.items()
}
_NUMERIC_TYPE = re.compile(rf"({'|'.join(SCALARS)})(2|3|4|8|16)?")


class Place(NamedTuple):
    """Which parameter of which kernel object a slot is."""

    context: Context
    plan: Plan
    kernel_name: str
    position: int
    parameter: Parameter


class Slot:
    """One parameter of a kernel, with its argument. This base is for a type that only the driver knows."""

    #: Those of its program, under WEBCL_DEBUG.
    findings: Findings | None = None

    def __init__(self, place: Place) -> None:
        self.context, self.plan, self.kernel_name, self.index, self.parameter = place
        #: Sets the argument on a driver's kernel.
        self.bind = driver.set_object
        #: What the driver is given, or None while the argument is not set.
        self.payload: object = None
        self.fact: Fact = None
        #: The buffer, image or sampler behind the payload.
        self.owner: Bindable[object] | None = None
        self._reference: weakref.ref[Holder] = weakref.ref(self)

    def set(self, value: object) -> None:
        """Checks a WebCL 1.0 argument, and stores it."""
        self.store(self.array(value, "a typed array of its bytes").tobytes())

    def store(self, payload: object, fact: Fact = None, owner: Bindable[object] | None = None) -> None:
        """Takes an argument that has been checked. The plan survives it, if the fact is what it was."""
        plan = self.plan
        try:
            plan.lock.acquire()  # `with` costs a tenth of the call more.
            choice = plan.choice if fact == self.fact else None
            plan.choice = None
            self.payload, self.fact, self.owner = payload, fact, owner
            if choice is not None and plan.kernel is not None:
                self.bind(plan.kernel, self.index, payload)
            plan.choice = choice
            plan.lock.release()
        except BaseException:
            if is_held(plan.lock):  # It may have been stopped with a new buffer and the old one's size.
                plan.choice, self.payload, self.fact, self.owner = None, payload, fact, owner
                plan.lock.release()
            with translated("setArg"):
                raise

    def store_object(self, value: Bindable[object], fact: Fact = None) -> None:
        handle = value.use("setArg")
        value.check_context("setArg", self.context)
        value.holders[id(self)] = self._reference
        self.store(handle, fact, value)

    def forget(self, released: Bindable[object]) -> None:
        """Unsets the argument, if this is its owner."""
        holding(self.plan.lock, self._forget, released)

    def _forget(self, released: Bindable[object]) -> None:
        if self.owner is released:
            self.plan.clear()
            self.payload = self.fact = self.owner = None

    def array(self, value: object, remedy: str) -> Array:
        # NumPy's scalars are buffers too, but they are numbers to the caller, and 1.0 takes no numbers.
        array = None if isinstance(value, np.generic) else as_array(value)
        if array is None or array.dtype.hasobject:
            self.refuse(value, remedy)
        return array

    def checked_local_size(self, size: int) -> int:
        if not 0 < size < 2**32:
            self.refuse(size, "a size of at least one byte, as Uint32Array([bytes])", "INVALID_ARG_SIZE")
        return size

    def refuse(self, value: object, remedy: str, error: str = "INVALID_ARG_VALUE") -> NoReturn:
        if isinstance(value, Bindable):
            valid("setArg", "value", value, type(value))  # A released object is that first of all.
        raise WebCLException(
            error,
            f"setArg: argument {self.index} of {self.kernel_name!r} is `{declaration(self.parameter)}`, "
            f"got {show(value)}; pass {remedy}",
        )


class ObjectSlot(Slot):
    """A buffer, image or sampler."""

    def __init__(self, place: Place, kind: type[Buffer | Image | Sampler]) -> None:
        super().__init__(place)
        self.kind = kind

    def set(self, value: object) -> None:
        if not isinstance(value, self.kind):
            self.refuse(value, f"a {self.kind.interface}")
        self.store_object(
            value,
            value.size if isinstance(value, Buffer) else value.shape if isinstance(value, Image) else None,
        )


class LocalSlot(Slot):
    """A `local` pointer, whose argument is the number of bytes to give each work-group."""

    def set(self, value: object) -> None:
        remedy = "its size as Uint32Array([bytes])"
        array = self.array(value, remedy)
        if array.dtype != np.uint32 or array.size > 1:
            self.refuse(value, remedy)
        size = self.checked_local_size(array.item() if array.size else 0)
        self.store(driver.local_memory(size), size)


class ValueSlot(Slot):
    """A scalar or vector."""

    def __init__(self, place: Place, base: str, width: int, steers: bool) -> None:
        super().__init__(place)
        self.bind = driver.set_bytes
        self.base = base
        self.width = width
        self.dtype = SCALARS[base].dtype
        #: Whether launches need this integer's value as a fact.
        self.steers = steers and width == 1
        self.size = size_of(base, width)
        #: The bytes of a Python number that fits the type. It raises for one that would need a cast.
        self.pack_number = struct.Struct(self.dtype.char).pack
        self._dtypes = tuple(SCALARS[base])

    def set(self, value: object) -> None:
        array = value if isinstance(value, np.ndarray) else self.array(value, self._remedy())
        if array.dtype not in self._dtypes:
            self.refuse(value, self._remedy())
        data = array.tobytes()
        if len(data) == self.size and not self.steers:
            self.store(data)
        else:
            self.set_bytes(data, value)

    def set_bytes(self, data: bytes, value: object) -> None:
        """Stores the elements in `data`, which came from `value`. A 3-vector may come with a fourth."""
        if len(data) not in (self.size, self.dtype.itemsize * self.width):
            self.refuse(value, self._remedy(), "INVALID_ARG_SIZE")
        self.store(
            data.ljust(self.size, b"\0"), np.frombuffer(data, self.dtype).item() if self.steers else None
        )

    def _remedy(self) -> str:
        element = SCALARS[self.base].element
        name, count = (
            f"{element.name.capitalize()}Array",
            self.width * self.dtype.itemsize // element.itemsize,
        )
        return f"{name}([value])" if count == 1 else f"a {name} of length {count}"


def size_of(base: str, width: int) -> int:
    """The bytes of a scalar or vector. A 3-vector takes the room of a 4-vector."""
    return SCALARS[base].dtype.itemsize * (4 if width == 3 else width)


def bytes_of(parameter: Parameter) -> int:
    """The room that it takes among a kernel's arguments."""
    numeric = None if parameter.is_pointer else numeric_type(parameter.type_name)
    return HANDLE if numeric is None else size_of(*numeric)


def numeric_type(type_name: str) -> tuple[str, int] | None:
    """The scalar type and width of a name such as "float4"."""
    found = _NUMERIC_TYPE.fullmatch(type_name)
    return (found[1], int(found[2] or 1)) if found else None


def declaration(parameter: Parameter) -> str:
    """A parameter as OpenCL C writes it."""
    if parameter.is_pointer:
        return f"{parameter.address} {parameter.type_name}* {parameter.name}"
    access = f"{parameter.access} " if parameter.type_name.startswith("image") else ""
    return f"{access}{parameter.type_name} {parameter.name}"


def slot_for(place: Place, steers: bool) -> Slot:
    parameter = place.parameter
    if parameter.address == "local":
        return LocalSlot(place)
    if parameter.is_pointer:
        return ObjectSlot(place, Buffer)
    if parameter.type_name.startswith("image"):
        return ObjectSlot(place, Image)
    if parameter.type_name == "sampler_t":
        return ObjectSlot(place, Sampler)
    if numeric := numeric_type(parameter.type_name):
        return ValueSlot(place, *numeric, steers)
    return Slot(place)
