"""Finding the bytes that a call has moved, from arguments that the library has accepted.

Only the bytes that it took count: not the rest of the array, and not the gaps between rows. A picture stands for
several arguments, which are filled in here, so that it and an array of its pixels make the same call.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from webcl import _driver as driver
from webcl import constants as cl
from webcl._api.resource import unwrap, valid
from webcl._dialects.forms import Call
from webcl._extensions.html import pictures
from webcl._extensions.html.image import layout_in
from webcl._idl import values
from webcl._idl.errors import WebCLException
from webcl._memory import mapping, regions, transfers
from webcl._memory.host import Bytes, byte_range, host_array
from webcl._memory.objects import Buffer, Image, Memory
from webcl._memory.regions import Box, Layout
from webcl._runtime.lanes import Command, Order
from webcl._runtime.queues import Queue, Request


class Moved(NamedTuple):
    #: Gives the bytes, in rows that may lie apart.
    take: Callable[[], Bytes]
    element: str = "uint8"
    #: What has to end before they are there, if that is not the call's own command.
    after: Command | None = None


def moved_by(call: Call, result: object) -> Moved | None:
    name = call.name
    if name == "createBuffer":
        return _of_new_buffer(call, valid(name, "the result", result, Buffer))
    if name in ("createImage", "createImage3D"):
        return _of_new_image(call, valid(name, "the result", result, Image))
    if name in ("enqueueAcquireGLObjects", "enqueueReleaseGLObjects"):
        return _read_back(call, values.as_list(call["memObjects"]) or [])
    if name == "enqueueWriteImage" and call["region"] is None:  # A video, whose frame is taken later.
        call["video"] = call.pop("origin")
        return _read_back(call, [call["image"]])
    if name.startswith(("enqueueRead", "enqueueWrite")):
        return _of_transfer(call)
    if name.startswith("enqueueMap") and (values.as_integer(call["flags"]) or 0) & cl.MAP_READ:
        view = result[0] if isinstance(result, tuple) else result
        return _in(view, None)
    return None


def unmapped_by(call: Call) -> tuple[int, Moved | None]:
    """Which of its object's mappings an unmapping is about to end, and what it will write."""
    memory = unwrap(call["memObject"])
    with suppress(WebCLException):  # The call will say so.
        if isinstance(memory, Memory):
            index = mapping.find(call.name, memory.mappings, call["view"])
            found = memory.mappings[index]
            return index, None if found.write is None else _in(found.view, None)
    return 0, None


def _in(host: object, box: Box | None) -> Moved:
    def take() -> Bytes:
        array = pictures.pixels_of("trace", host) if pictures.is_picture(host) else _array(host)
        whole = byte_range(array, 0, array.nbytes)
        return whole if box is None else box.view(whole) if box.region[0] else whole[:0]

    return Moved(take, _element(host))


def _array(host: object) -> np.ndarray:
    return host_array("trace", host, writing=False)


def _element(host: object) -> str:
    kind = np.dtype(np.uint8) if host is None or pictures.is_picture(host) else _array(host).dtype
    return kind.name if kind.kind in "iuf" and kind.isnative and kind.itemsize <= 8 else "uint8"


def _of_new_buffer(call: Call, buffer: Buffer) -> Moved | None:
    if pictures.is_picture(call["sizeInBytes"]):
        call.update(hostPtr=call["sizeInBytes"], sizeInBytes=buffer.size)
    return None if call["hostPtr"] is None else _in(call["hostPtr"], regions.span(buffer.size))


def _of_new_image(call: Call, image: Image) -> Moved | None:
    """The pixels are asked of the device, which has them packed, whatever they came from."""
    element, source = _element(call["hostPtr"]), call["descriptor"]
    if values.members(source) is None or pictures.is_picture(source):
        call["hostPtr"] = source
    call["descriptor"] = image.descriptor

    def take() -> Bytes:
        data, corner = np.empty(image.size, np.uint8), (0,) * len(image.shape)
        queue = image.context.spare_queue(call.name)
        driver.read_image(queue, image.use(call.name), corner, image.shape, data, 0, 0, None, True)
        return data

    return None if call["hostPtr"] is None else Moved(take, element)


def _read_back(call: Call, objects: Sequence[object]) -> Moved:
    """For a command whose bytes never pass through the program: what the objects hold once it has ended."""
    states = [state for state in map(unwrap, objects) if isinstance(state, Buffer | Image)]
    data = np.zeros(sum(state.size for state in states), np.uint8)
    request = Request(
        call.name, cl.COMMAND_READ_BUFFER, valid(call.name, "queue", call.owner, Queue), (), False
    )
    request.submit(driver.marker, Order.MARKER)
    for state, part in zip(states, np.split(data, np.cumsum([each.size for each in states])), strict=False):
        request.needs = [request.command]
        request.submit(transfers.whole(request, True, state, part))
    return Moved(lambda: data, after=request.command)


def _of_transfer(call: Call) -> Moved:
    name = call.name
    if pictures.is_picture(picture := call["numBytes"]):
        call.update(hostPtr=picture, numBytes=picture.width * picture.height * pictures.PIXEL)
    elif pictures.is_picture(picture := call["hostRowPitch"]):
        call.update(hostPtr=picture, hostRowPitch=picture.width * pictures.PIXEL)
        if name.endswith("Rect"):
            layout = layout_in(name, picture, call["hostOrigin"], call["region"])
            call.update(hostRowPitch=layout.row_pitch, hostSlicePitch=layout.slice_pitch)
    if name.endswith("Buffer"):
        box = regions.span(values.unsigned(name, "numBytes", call["numBytes"]))
    elif name.endswith("Rect"):
        layout = Layout(call["hostOrigin"], call["hostRowPitch"], call["hostSlicePitch"])
        box = regions.read_box(
            name, "host", layout, regions.read_region(name, "region", call["region"], 3), 2**63
        )
    else:
        image = valid(name, "image", call["image"], Image)
        sides = regions.read_region(name, "region", call["region"], len(image.shape))
        box = regions.pixel_box(
            name, image, sides, *(values.as_list(call["hostRowPitch"]) or [call["hostRowPitch"]])
        )
        if box.row_pitch == box.region[0] and len(sides) == 2:
            call["hostRowPitch"] = 0
    return _in(call["hostPtr"], box)
