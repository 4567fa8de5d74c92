"""WEBCL_native's commands: mapping, and transfers of 3D images.

A map is a read into host memory, and an unmap a write from it. The driver's own map gives its address only
once it has the command, which may be held behind a user event, and frees it under the program's views. Ours
is memory that the view keeps alive. An object that lives in host memory is mapped at its own address, where
OpenCL defines such a read and write to bring that memory up to date.
"""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from webcl import _driver as driver
from webcl import constants as cl
from webcl._api.queue import CommandQueue
from webcl._arrays.typed_arrays import Uint8Array
from webcl._extensions.native.objects import Mapping, NativeMemoryObject
from webcl._extensions.native.queries import require_native
from webcl._idl import values
from webcl._idl.errors import WebCLException, show, translated
from webcl._idl.values import Number, Numbers
from webcl._memory import regions
from webcl._memory.host import Bytes, HostMemory, as_array, host_array
from webcl._memory.objects import Buffer, Image, MemoryObject
from webcl._memory.transfers import Transfer
from webcl._runtime.events import Event, WaitList
from webcl._runtime.resources import valid


class NativeCommandQueue(CommandQueue):
    def getNativeObject(self) -> driver.Queue:
        """WEBCL_native: the `pyopencl.CommandQueue`. It has yet to get the commands that wait for a user event."""
        require_native("getNativeObject", self._context)
        lane = self._use("getNativeObject")
        lane.busy = True
        return lane.native

    def _allow_mapping(self, call: str) -> None:
        require_native(call, self._context)

    def enqueueMapBuffer(
        self,
        buffer: Buffer,
        blocking: bool | int,
        flags: Number,
        offset: Number,
        size: Number,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> Uint8Array:
        """A view that holds `size` bytes of `buffer` once the command has ended.

        With MAP_WRITE in `flags`, what is stored in it reaches the buffer through `enqueueUnmapMemObject`.
        """
        call = "enqueueMapBuffer"
        self._allow_mapping(call)
        blocks = values.boolean(call, "blocking", blocking)
        needs = self._begin(call, (valid(call, "buffer", buffer, Buffer),), eventWaitList, event, blocks)
        writes = _writes(call, flags)
        start, count = values.unsigned(call, "offset", offset), values.unsigned(call, "size", size)
        if not count:
            raise WebCLException("INVALID_VALUE", f"{call}: size is 0; map at least one byte")
        regions.check_span(call, "the buffer", start, count, buffer._size)
        memory = _memory_for(call, buffer, start, count)
        place = (buffer._storage(call), memory, buffer._offset + start)
        read = self._kept(call, driver.read_buffer, *place)
        self._submit(call, cl.COMMAND_MAP_BUFFER, read, needs, event, blocking=blocks)
        return _mapped(buffer, Mapping(memory, (driver.write_buffer, *place) if writes else None))

    def enqueueMapImage(
        self,
        image: Image,
        blocking: bool | int,
        flags: Number,
        origin: Numbers,
        region: Numbers,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> tuple[Uint8Array, int, int]:
        """As `enqueueMapBuffer`. Returns the view, its row pitch, and its slice pitch, which is 0 in two dimensions."""
        call = "enqueueMapImage"
        self._allow_mapping(call)
        blocks = values.boolean(call, "blocking", blocking)
        needs = self._begin(call, (valid(call, "image", image, Image),), eventWaitList, event, blocks)
        writes = _writes(call, flags)
        sides = regions.read_region(call, "region", region, len(image._shape))
        corner = regions.read_image_origin(call, "origin", origin, sides, image)
        native = cast(NativeMemoryObject[Any], image)
        box = _pixel_box(call, image, sides, (0, 0) if native._home is None else native._home_pitches)
        start = sum(a * b for a, b in zip(corner, (image._pixel_size, *box.pitches), strict=False))
        memory = _memory_for(call, image, start, box.end)
        pitches = (box.row_pitch, box.slice_pitch if len(sides) == 3 else 0)
        place = (image._use(call), corner, sides, memory, *pitches)
        read = self._kept(call, driver.read_image, *place)
        self._submit(call, cl.COMMAND_MAP_IMAGE, read, needs, event, blocking=blocks)
        return _mapped(image, Mapping(memory, (driver.write_image, *place) if writes else None)), *pitches

    def enqueueUnmapMemObject(
        self,
        memObject: MemoryObject[Any],
        view: HostMemory,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> None:
        """Ends a mapping. `view` stays valid memory, but no longer stands for the object."""
        call = "enqueueUnmapMemObject"
        self._allow_mapping(call)
        needs = self._begin(call, (valid(call, "memObject", memObject, MemoryObject),), eventWaitList, event)
        mappings = cast(NativeMemoryObject[Any], memObject)._mappings
        index = _find(call, mappings, view)
        write_back = mappings[index].write_back
        action = driver.marker if write_back is None else self._kept(call, *write_back)
        self._submit(call, cl.COMMAND_UNMAP_MEM_OBJECT, action, needs, event)
        del mappings[index]

    def _move_pixels(
        self,
        transfer: Transfer,
        image: Image,
        blocks: object,
        origin: object,
        region: object,
        row_pitch: object,
        host: object,
        wait_list: WaitList,
        event: Event | None,
    ) -> None:
        """For a 3D image, `hostRowPitch` may be a pair of the row pitch and the slice pitch."""
        if not isinstance(image, Image) or len(image._shape) == 2:
            super()._move_pixels(transfer, image, blocks, origin, region, row_pitch, host, wait_list, event)
            return
        call, _, reads = transfer
        blocking = values.boolean(call, "the blocking flag", blocks)
        needs = self._begin(call, (valid(call, "image", image, Image),), wait_list, event, blocking)
        sides = regions.read_region(call, "region", region, 3)
        corner = regions.read_image_origin(call, "origin", origin, sides, image)
        pair = (row_pitch, 0) if values.as_list(row_pitch) is None else row_pitch
        box = _pixel_box(call, image, sides, values.unsigneds(call, "hostRowPitch", pair, 2))
        array = host_array(call, host, writing=reads)
        regions.check_span(call, "hostPtr", 0, box.end, array.nbytes)
        move = driver.read_image if reads else driver.write_image
        action = self._kept(call, move, image._use(call), corner, sides, array, *box.pitches)
        self._transfer(transfer, action, needs, event, blocking)


def _writes(call: str, flags: object) -> bool:
    number = values.as_integer(flags)
    if number not in (cl.MAP_READ, cl.MAP_WRITE, cl.MAP_READ | cl.MAP_WRITE):
        raise WebCLException(
            "INVALID_VALUE", f"{call}: flags must be MAP_READ, MAP_WRITE or both, got {show(flags)}"
        )
    return number != cl.MAP_READ


def _pixel_box(call: str, image: Image, sides: tuple[int, ...], pitches: Sequence[int]) -> regions.Box:
    """Where a region of pixels lies in host memory with these pitches, of which 0 means packed."""
    width, height, depth = (*sides, 1)[:3]
    row_pitch = regions.read_pitch(call, "the row pitch", pitches[0], width * image._pixel_size)
    slice_pitch = regions.read_pitch(call, "the slice pitch", pitches[1], height * row_pitch)
    return regions.Box(0, (width * image._pixel_size, height, depth), row_pitch, slice_pitch)


def _memory_for(call: str, memory: MemoryObject[Any], start: int, count: int) -> Bytes:
    home = cast(NativeMemoryObject[Any], memory)._home
    with translated(call):
        return np.zeros(count, np.uint8) if home is None else home[start : start + count]


def _mapped(memory: MemoryObject[Any], mapping: Mapping) -> Uint8Array:
    """Records a mapping, and returns the program's view. A store that would be lost raises instead."""
    view = mapping.view.view(Uint8Array)
    view.flags.writeable = mapping.write_back is not None
    cast(NativeMemoryObject[Any], memory)._mappings.append(mapping._replace(view=view))
    return view


def _find(call: str, mappings: list[Mapping], view: object) -> int:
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
