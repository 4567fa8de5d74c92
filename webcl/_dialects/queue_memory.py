# mypy: disable-error-code="override"
"""The commands of WebCLCommandQueue that move data. They override methods that return nothing."""

from typing import Any

from webcl import _driver as driver
from webcl._arrays.typed_arrays import Uint8Array
from webcl._dialects import shapes
from webcl._dialects.queue_base import OlderQueue, Returned, event_for
from webcl._dialects.signatures import parameters_of
from webcl._extensions.html.overloads import OMITTED
from webcl._extensions.html.pictures import Picture
from webcl._extensions.interfaces import WebCLCommandQueue as Standard
from webcl._idl import values
from webcl._idl.values import Number
from webcl._memory.host import HostMemory
from webcl._memory.objects import Buffer, MemoryObject
from webcl._runtime.events import Event, WaitList

# Looked up once, since `super()` would cost these two as much again as the rest of their adapters.
_read_buffer = Standard.enqueueReadBuffer
_write_buffer = Standard.enqueueWriteBuffer


class MemoryCommands(OlderQueue):
    def enqueueReadBuffer(
        self,
        buffer: Buffer,
        blockingRead: bool | int,
        bufferOffset: Number,
        numBytes: Number,
        hostPtr: HostMemory,
        eventWaitList: WaitList = None,
        event: Event | None = None,
    ) -> Returned:
        """Reads `numBytes`, a whole number of `hostPtr`'s elements, from a byte offset into its start."""
        plain = blockingRead is True and eventWaitList is None and event is None
        if plain and self._move_at_once(driver.read_buffer, buffer, bufferOffset, numBytes, hostPtr):
            return None
        returned = None if eventWaitList is None or event is not None else event_for(eventWaitList)
        _read_buffer(
            self, buffer, blockingRead, bufferOffset, numBytes, hostPtr, eventWaitList, returned or event
        )
        return returned

    def enqueueWriteBuffer(
        self,
        buffer: Buffer,
        blockingWrite: bool | int,
        bufferOffset: Number,
        numBytes: Number | Picture,
        hostPtr: HostMemory = OMITTED,
        eventWaitList: Any = None,
        event: Event | None = None,
    ) -> Returned:
        """Writes the first `numBytes` of `hostPtr`, or with WEBCL_html_image a picture, to a byte offset."""
        plain = blockingWrite is True and eventWaitList is None and event is None
        if plain and self._move_at_once(driver.write_buffer, buffer, bufferOffset, numBytes, hostPtr):
            return None
        returned = None if eventWaitList is None or event is not None else event_for(eventWaitList)
        _write_buffer(
            self, buffer, blockingWrite, bufferOffset, numBytes, hostPtr, eventWaitList, returned or event
        )
        return returned

    @parameters_of(Standard.enqueueReadBufferRect)
    def enqueueReadBufferRect(self, *args: Any, **named: Any) -> Returned:
        return self._enqueue(super().enqueueReadBufferRect, 10, args, named)

    @parameters_of(Standard.enqueueWriteBufferRect)
    def enqueueWriteBufferRect(self, *args: Any, **named: Any) -> Returned:
        return self._enqueue(super().enqueueWriteBufferRect, 10, args, named)

    @parameters_of(Standard.enqueueCopyBuffer)
    def enqueueCopyBuffer(self, *args: Any, **named: Any) -> Returned:
        return self._enqueue(super().enqueueCopyBuffer, 5, args, named)

    @parameters_of(Standard.enqueueCopyBufferRect)
    def enqueueCopyBufferRect(self, *args: Any, **named: Any) -> Returned:
        return self._enqueue(super().enqueueCopyBufferRect, 9, args, named)

    def enqueueReadImage(self, *args: Any, **named: Any) -> Returned:
        """`(image, blockingRead, origin, region, hostRowPitch, hostPtr, eventWaitList, event)`.

        Reads a rectangle of pixels. As in OpenCL, a slice pitch may follow the row pitch.
        """
        return self._enqueue(super().enqueueReadImage, 6, _transfer(args), named)

    def enqueueWriteImage(self, *args: Any, **named: Any) -> Returned:
        """`(image, blockingWrite, origin, region, hostRowPitch, hostPtr, eventWaitList, event)`.

        Writes a rectangle of pixels. As in OpenCL, a slice pitch may follow the row pitch.
        """
        return self._enqueue(super().enqueueWriteImage, 6, _transfer(args), named)

    @parameters_of(Standard.enqueueCopyImage)
    def enqueueCopyImage(self, *args: Any, **named: Any) -> Returned:
        return self._enqueue(super().enqueueCopyImage, 5, _flat(args, {2: 0, 3: 0, 4: 1}), named)

    @parameters_of(Standard.enqueueCopyImageToBuffer)
    def enqueueCopyImageToBuffer(self, *args: Any, **named: Any) -> Returned:
        return self._enqueue(super().enqueueCopyImageToBuffer, 5, _flat(args, {2: 0, 3: 1}), named)

    @parameters_of(Standard.enqueueCopyBufferToImage)
    def enqueueCopyBufferToImage(self, *args: Any, **named: Any) -> Returned:
        return self._enqueue(super().enqueueCopyBufferToImage, 5, _flat(args, {3: 0, 4: 1}), named)

    def enqueueAcquireGLObjects(self, memObjects: Any, *args: Any, **named: Any) -> Returned:
        """Gives a memory object, or a list of them, the contents that their GL objects have now."""
        return self._enqueue(super().enqueueAcquireGLObjects, 1, (_listed(memObjects), *args), named)

    def enqueueReleaseGLObjects(self, memObjects: Any, *args: Any, **named: Any) -> Returned:
        """Writes the contents of a memory object, or a list of them, to their GL objects."""
        return self._enqueue(super().enqueueReleaseGLObjects, 1, (_listed(memObjects), *args), named)

    @parameters_of(Standard.enqueueUnmapMemObject)
    def enqueueUnmapMemObject(self, *args: Any, **named: Any) -> Returned:
        return self._enqueue(super().enqueueUnmapMemObject, 2, args, named)

    def enqueueMapImage(self, *args: Any, **named: Any) -> tuple[Uint8Array, int, int]:
        """`(image, blocking, flags, origin, region, eventWaitList, event)`. Returns a view and its two pitches."""
        return super().enqueueMapImage(*_flat(args, {3: 0, 4: 1}), **named)

    def _allow_mapping(self, call: str) -> None:
        """Any context may map, since a view is a copy in memory of our own."""


def _listed(objects: object) -> object:
    return [objects] if isinstance(objects, MemoryObject) else objects


def _flat(args: tuple[Any, ...], thirds: dict[int, int]) -> tuple[Any, ...]:
    """`args` without the third element of origins and regions. `thirds` is what that must be, by position."""
    if shapes.has_depth(args):
        return args
    lists = {position: values.as_list(args[position]) or [] for position in thirds if position < len(args)}
    shorter = {position: each[:2] for position, each in lists.items() if each[2:] == [thirds[position]]}
    return tuple(shorter.get(position, each) for position, each in enumerate(args))


def _transfer(args: tuple[Any, ...]) -> tuple[Any, ...]:
    """The arguments of an image's read or write, as 1.0 has them. WEBCL_native takes two pitches as a pair."""
    if shapes.has_listed_pitch(args):
        args = (*args[:4], next(iter(args[4]), 0), *args[5:])
    if shapes.has_slice_pitch(args):
        args = (*args[:4], args[4:6] if shapes.has_depth(args) else args[4], *args[6:])
    return _flat(args, {2: 0, 3: 1})
