"""The kernel arguments that OpenCL allows and WebCL does not: null pointers, structs, raw bytes and 3D images."""

import struct

import numpy as np

from webcl import _driver as driver
from webcl._idl import values
from webcl._kernels.arguments import LocalSlot, ObjectSlot, Slot, ValueSlot, numeric_type, size_of
from webcl._kernels.plain_executable import UNKNOWN
from webcl._memory.objects import Bindable, Buffer, Image, Sampler

_NULL = struct.pack("P", 0)


def set_argument(slot: Slot, value: object) -> None:
    """`slot.set`, for a kernel of a native context."""
    if isinstance(slot, ValueSlot) and isinstance(value, bytes):
        slot.set_bytes(value, value)
    elif isinstance(value, dict) and value.keys() == {"local"} and _may_be_local(slot):
        size = slot.checked_local_size(values.as_integer(value["local"]) or 0)
        slot.store(driver.local_memory(size), size)
    elif isinstance(slot, ObjectSlot):
        _set_object(slot, value)
    elif isinstance(slot, ValueSlot | LocalSlot):
        slot.set(value)
    else:
        _set_opaque(slot, value)


def _may_be_local(slot: Slot) -> bool:
    return isinstance(slot, LocalSlot) or slot.parameter.type_name == UNKNOWN


def _set_object(slot: ObjectSlot, value: object) -> None:
    if slot.kind is Buffer and value is None:
        slot.store(_NULL, 0)
        return
    if slot.kind is Buffer and isinstance(value, Buffer):
        _check_alignment(slot, value)
    elif slot.kind is Image and isinstance(value, Image):
        proper = f"image{len(value.shape)}d_t"
        if slot.parameter.type_name == "image":  # A typedef hides the number of dimensions.
            _check_typedef(slot, value, proper)
        elif slot.parameter.type_name != proper:
            slot.refuse(value, f"an image of that kind, not one of size {value.shape}")
    slot.set(value)


def _check_alignment(slot: Slot, buffer: Buffer) -> None:
    if buffer.host_memory is None or (element := numeric_type(slot.parameter.type_name)) is None:
        return
    alignment = size_of(*element)
    misaligned = buffer.host_memory.ctypes.data % alignment
    if misaligned and any(device.facts.needs_aligned_host_memory for device in buffer.context.devices):
        slot.refuse(buffer, f"a buffer over memory aligned to {alignment} bytes, or use MEM_ALLOC_HOST_PTR")


def _check_typedef(slot: Slot, value: Bindable[object], type_name: str) -> None:
    if any(device.facts.misreads_typedefs for device in value.context.devices):
        slot.refuse(value, f"it to a parameter declared as {type_name}, since this driver misreads a typedef")


def _set_opaque(slot: Slot, value: object) -> None:
    """A struct, a typedef, or a parameter that a binary says nothing of. Only the driver can check its size."""
    unknown = slot.parameter.type_name == UNKNOWN
    if isinstance(value, Bindable) and (unknown or isinstance(value, Sampler)):
        if not unknown:
            _check_typedef(slot, value, "sampler_t")
        slot.store_object(value)
    elif value is None and unknown:
        slot.store(_NULL)
    else:
        array = slot.array(
            np.asarray(value) if isinstance(value, np.generic) else value, "a typed array of its bytes"
        )
        if not array.nbytes:
            slot.refuse(value, "the bytes of its value", "INVALID_ARG_SIZE")
        slot.set(array)
