"""What only a native program may ask: the driver's own answers, and the objects behind ours."""

from typing import TypeVar

from webcl import _driver as driver
from webcl import constants as cl
from webcl._arrays.typed_arrays import Uint8Array
from webcl._idl import values
from webcl._idl.errors import WebCLException, show
from webcl._idl.values import List
from webcl._memory.objects import AnyMemory, Image
from webcl._runtime.devices import NATIVE, Device, ask, require_enabled
from webcl._runtime.resources import Resource

Handle = TypeVar("Handle")


def raw_answer(
    call: str, devices: list[Device], handle: driver.Platform | driver.Device, name: object
) -> str | int | List[int]:
    require_enabled(call, devices, NATIVE)
    number = values.as_integer(name)
    try:
        answer = ask(handle, number) if number is not None and 0 <= number <= values.UINT_MAX else None
    except WebCLException as error:
        if error.name != "INVALID_VALUE":
            raise
        answer = None
    if not isinstance(answer, str | int | list):
        raise WebCLException(
            "INVALID_VALUE", f"{call}: the driver has no text or number for name {show(name)}"
        )
    return List(answer) if isinstance(answer, list) else answer


def handle_of(call: str, resource: Resource[Handle]) -> Handle:
    resource.context.require(call, NATIVE)
    return resource.use(call)


def about_memory(memory: AnyMemory) -> dict[str, object]:
    """The queries that the extension adds to a memory object's."""
    if not memory.context.native:
        return {}
    used = memory.host_memory if memory.host_flags & cl.MEM_USE_HOST_PTR else None
    answers: dict[str, object] = {
        "MEM_MAP_COUNT": len(memory.mappings),
        "MEM_HOST_PTR": None if used is None else Uint8Array(used.data),
    }
    if isinstance(memory, Image):
        depth, slice_pitch = (memory.shape[2], memory.host_pitches[1]) if len(memory.shape) == 3 else (0, 0)
        answers |= {
            "IMAGE_DEPTH": depth,
            "IMAGE_SLICE_PITCH": slice_pitch,
            "IMAGE_ELEMENT_SIZE": memory.pixel_size,
        }
    return answers
