"""WEBCL_native's programs and kernels: OpenCL C as the driver takes it, and the arguments that it allows."""

import struct
from typing import Any, cast

import numpy as np

from webcl import _driver as driver
from webcl import constants as cl
from webcl._api.sampler import Sampler
from webcl._driver import native as native_driver
from webcl._extensions.native.binaries import UNKNOWN, Binary, BinaryExecutable, binary_of
from webcl._extensions.native.queries import is_native, require_native
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._idl.values import List, Number
from webcl._kernels.arguments import LocalSlot, ObjectSlot, Packed, Slot, ValueSlot, slot_for
from webcl._kernels.executable import Executable, Parameter, PlainExecutable
from webcl._kernels.kernels import Kernel, require_link_tools
from webcl._kernels.programs import Build, Program
from webcl._memory.objects import Buffer, Image
from webcl._runtime.devices import Device
from webcl._runtime.resources import Argument

_NULL = struct.pack("P", 0)


class NativeProgram(Program):
    _binaries: dict[Device, Binary] | None = None

    def _load(self, binaries: dict[Device, Binary]) -> None:
        self._binaries = binaries
        self._builds = dict.fromkeys(binaries, Build())

    def _split_options(self, call: str, options: str) -> list[str]:
        if not is_native(self._context):
            return super()._split_options(call, options)
        line = " ".join(options.splitlines()).replace("\t", " ").strip()
        if not line.isprintable() or line.split()[-1:] in (["-D"], ["-I"]) or line.count('"') % 2:
            raise WebCLException(
                "INVALID_BUILD_OPTIONS",
                f"{call}: options must be complete and printable, got {show(options)}",
            )
        return [line] if line else []

    def _compile(self, handle: driver.Context, device: Device, options: list[str]) -> Executable:
        if not is_native(self._context):
            return super()._compile(handle, device, options)
        if self._binaries is not None:
            return BinaryExecutable(handle, device, self._binaries[device], options)
        if "\0" in self._source:  # The driver would stop reading there.
            raise driver.BuildFailure("error: the source contains a null character; is it UTF-16?")
        source = self._source.removeprefix("\ufeff").encode(errors="replace").decode()
        standard = [] if any("-cl-std=" in option for option in options) else ["-cl-std=CL1.2"]
        return PlainExecutable(handle, device, source, [*standard, *options])

    def getInfo(self, name: Number) -> Any:
        """The PROGRAM_* property `name`. With WEBCL_native, PROGRAM_BINARIES has one for each of PROGRAM_DEVICES."""
        if values.as_integer(name) != cl.PROGRAM_BINARIES or not is_native(self._context):
            return super().getInfo(name)
        self._use("getInfo")
        return List(_binary(device, build.executable) for device, build in self._builds.items())

    def getNativeObject(self) -> Any:
        """WEBCL_native: the `pyopencl.Program` for the first device that this program is built for."""
        require_native("getNativeObject", self._context)
        self._use("getNativeObject")
        executable = next(iter(self._executables("getNativeObject").values()))
        return native_driver.public_program(executable.any_variant().program)


def _binary(device: Device, executable: Executable | None) -> bytes:
    if executable is None:
        return b""
    require_link_tools("getInfo", device)
    with translated("getInfo"):
        return binary_of(cast(PlainExecutable, executable)).packed()


class NativeKernel(Kernel):
    def __init__(self, program: Program, executables: dict[Device, Executable], name: str) -> None:
        super().__init__(program, executables, name)
        if is_native(self._context):
            self._slots = {index: _widened(slot) for index, slot in self._slots.items()}

    def getNativeObject(self) -> driver.Kernel:
        """WEBCL_native: a new `pyopencl.Kernel` for this function, with no argument set."""
        require_native("getNativeObject", self._context)
        executable = next(iter(self._use("getNativeObject").values()))
        with translated("getNativeObject"):
            return driver.create_kernel(executable.any_variant().program, self._name)


class _PointerSlot(ObjectSlot):
    """A buffer, or None for a null pointer."""

    def __init__(self, kernel_name: str, index: int, parameter: Parameter) -> None:
        super().__init__(kernel_name, index, parameter, Buffer)
        element = slot_for(kernel_name, index, parameter._replace(address="private"), False)
        self._alignment = element.size if isinstance(element, ValueSlot) else 1

    def pack(self, value: Any) -> Packed:
        if value is None:
            return _NULL, 0, None
        packed = super().pack(value)
        misaligned = value._home is not None and value._home.ctypes.data % self._alignment
        # PoCL runs kernels on the host's memory as it lies, with instructions that fault if it is misaligned.
        if misaligned and any(device._facts.is_pocl_cpu for device in value._context._devices):
            self.refuse(
                value, f"a buffer over memory aligned to {self._alignment} bytes, or use MEM_ALLOC_HOST_PTR"
            )
        return packed


def _refuse_typedef_on_pocl(slot: Slot, value: Argument[Any], type_name: str) -> None:
    """PoCL would take this image or sampler for a buffer, and may crash."""
    if any(driver.misreads_typedefs(device._facts.handle) for device in value._context._devices):
        slot.refuse(value, f"it to a parameter declared as {type_name}, since this PoCL misreads a typedef")


class _ImageSlot(ObjectSlot):
    """An image with the parameter's number of dimensions, unless a typedef hides that."""

    def pack(self, value: Any) -> Packed:
        packed = super().pack(value)
        if self.parameter.type_name not in ("image", f"image{len(value._shape)}d_t"):
            self.refuse(value, f"an image of that kind, not one of size {value._shape}")
        if self.parameter.type_name == "image":
            _refuse_typedef_on_pocl(self, value, f"image{len(value._shape)}d_t")
        return packed


class _BytesSlot(ValueSlot):
    """A scalar or vector, which may also be given as `bytes` of its size."""

    def pack(self, value: Any) -> Packed:
        return self.pack_bytes(value, value) if isinstance(value, bytes) else super().pack(value)


class _LocalSlot(LocalSlot):
    """A `local` pointer, whose size may also be given as `{"local": bytes}`."""

    def pack(self, value: Any) -> Packed:
        if not _names_local(value):
            return super().pack(value)
        return self.pack_size(values.as_integer(value["local"]) or 0)


def _names_local(value: object) -> bool:
    return isinstance(value, dict) and value.keys() == {"local"}


class _OpenSlot(Slot):
    """A struct, a typedef, or a parameter that a binary says nothing of. Only the driver can check its size."""

    bind = staticmethod(driver.set_object)

    def pack(self, value: Any) -> Packed:
        unknown = self.parameter.type_name == UNKNOWN
        if isinstance(value, Argument if unknown else Sampler):
            if not unknown:
                _refuse_typedef_on_pocl(self, value, "sampler_t")
            return value._use("setArg"), None, value
        if value is None and unknown:
            return _NULL, None, None
        if _names_local(value) and unknown:
            return _LocalSlot(self.kernel_name, self.index, self.parameter).pack(value)
        data = super().pack(np.asarray(value) if isinstance(value, np.generic) else value)[0]
        if not data:
            self.refuse(value, "the bytes of its value", "INVALID_ARG_SIZE")
        return data, None, None


def _widened(slot: Slot) -> Slot:
    place = (slot.kernel_name, slot.index, slot.parameter)
    if isinstance(slot, ValueSlot):
        return _BytesSlot(*place, slot.base, slot.width, False)
    if isinstance(slot, LocalSlot):
        return _LocalSlot(*place)
    if isinstance(slot, ObjectSlot) and slot.kind is Buffer:
        return _PointerSlot(*place)
    if isinstance(slot, ObjectSlot) and slot.kind is Image:
        return _ImageSlot(*place, Image)
    return _OpenSlot(*place) if type(slot) is Slot else slot
