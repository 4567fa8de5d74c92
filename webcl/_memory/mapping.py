"""Mapping memory objects, for WEBCL_native and the older dialects.

A map is a read into host memory, and an unmap a write from it. The driver's own map gives its address only
once it has the command, which may be held behind a user event, and frees it under the program's views. Ours
is memory that the view keeps alive. An object that lives in host memory is mapped at its own address, where
OpenCL defines such a read and write to bring that memory up to date.
"""

import numpy as np

from webcl import _driver as driver
from webcl import constants as cl
from webcl._arrays.typed_arrays import Uint8Array
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._memory import monitoring, regions
from webcl._memory.host import Bytes, as_array
from webcl._memory.objects import AnyMemory, Buffer, Image, Mapping
from webcl._runtime.contexts import Context
from webcl._runtime.devices import NATIVE
from webcl._runtime.queues import Request


def require_mapping(call: str, context: Context) -> None:
    if not context.relaxed.mapping:
        context.require(call, NATIVE)


def map_buffer(request: Request, buffer: Buffer, flags: object, offset: object, size: object) -> Uint8Array:
    call = request.call
    writes = _writes(call, flags)
    start, count = values.unsigned(call, "offset", offset), values.unsigned(call, "size", size)
    if not count:
        raise WebCLException("INVALID_VALUE", f"{call}: size is 0; map at least one byte")
    regions.check_span(call, "the buffer", start, count, buffer.size)
    memory = _memory_for(call, buffer, start, count)
    place = (buffer.storage(call), memory, buffer.start + start)
    monitoring.note_use(request, True, buffer, inside := regions.span(count, start))
    request.submit(request.keeping_alive(driver.read_buffer, *place))
    return _recorded(buffer, Mapping(memory, driver.write_buffer if writes else None, place, inside))


def map_image(
    request: Request, image: Image, flags: object, origin: object, region: object
) -> tuple[Uint8Array, int, int]:
    call = request.call
    writes = _writes(call, flags)
    sides = regions.read_region(call, "region", region, len(image.shape))
    corner = regions.read_image_origin(call, "origin", origin, sides, image)
    box = regions.pixel_box(
        call, image, sides, *((0, 0) if image.host_memory is None else image.host_pitches)
    )
    start = sum(a * b for a, b in zip(corner, (image.pixel_size, *box.pitches), strict=False))
    memory = _memory_for(call, image, start, box.end)
    pitches = (box.row_pitch, box.slice_pitch if len(sides) == 3 else 0)
    place = (image.use(call), corner, sides, memory, *pitches)
    monitoring.note_use(request, True, image, inside := regions.box_in(image, corner, sides))
    request.submit(request.keeping_alive(driver.read_image, *place))
    return _recorded(image, Mapping(memory, driver.write_image if writes else None, place, inside)), *pitches


def unmap(request: Request, memory: AnyMemory, view: object) -> None:
    mappings = memory.mappings
    index = find(request.call, mappings, view)
    write, place = mappings[index].write, mappings[index].place
    if write is not None:
        monitoring.note_use(request, False, memory, mappings[index].box)
    request.submit(driver.marker if write is None else request.keeping_alive(write, *place))
    del mappings[index]


def _writes(call: str, flags: object) -> bool:
    number = values.as_integer(flags)
    if number not in (cl.MAP_READ, cl.MAP_WRITE, cl.MAP_READ | cl.MAP_WRITE):
        raise WebCLException(
            "INVALID_VALUE", f"{call}: flags must be MAP_READ, MAP_WRITE or both, got {show(flags)}"
        )
    return number != cl.MAP_READ


def _memory_for(call: str, memory: AnyMemory, start: int, count: int) -> Bytes:
    with translated(call):
        return (
            np.zeros(count, np.uint8)
            if memory.host_memory is None
            else memory.host_memory[start : start + count]
        )


def _recorded(memory: AnyMemory, mapping: Mapping) -> Uint8Array:
    """Records a mapping, and returns the program's view. A store that would be lost raises instead."""
    view = mapping.view.view(Uint8Array)
    view.flags.writeable = mapping.write is not None
    memory.mappings.append(mapping._replace(view=view))
    return view


def find(call: str, mappings: list[Mapping], view: object) -> int:
    """The mapping that gave `view` or, as in C, one that starts at the same address."""
    array = as_array(view)
    address = None if array is None else array.ctypes.data
    found = [index for index, mapping in enumerate(mappings) if mapping.view is view]
    found += [index for index, mapping in enumerate(mappings) if mapping.view.ctypes.data == address]
    if not found:
        raise WebCLException(
            "INVALID_VALUE",
            f"{call}: view must come from mapping this object, and be unmapped once; got {show(view)}",
        )
    return found[0]
