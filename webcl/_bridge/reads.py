"""Reads into JavaScript's memory. Each fills an array of ours, and the bytes that it wrote go back once it ends.

They go with the first reply after that, so no program can learn that a read has ended and not see its data.
Only those bytes go, since the program, or another read, may have changed the rest.
"""

import itertools
import math
from collections.abc import Callable
from types import MethodType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from webcl import constants as cl
from webcl._api.queue import WebCLCommandQueue
from webcl._api.resource import valid
from webcl._bridge.pictures import PIXEL, Picture
from webcl._bridge.protocol import ProtocolError
from webcl._dialects.forms import Call, Forms
from webcl._extensions.html.image import layout_in
from webcl._idl import values
from webcl._idl.errors import show
from webcl._memory import regions
from webcl._memory.host import Bytes, byte_range
from webcl._memory.objects import Buffer, Image
from webcl._memory.regions import Box, Layout
from webcl._runtime.events import Event
from webcl._runtime.lanes import Command

#: The arguments of a call as they were sent, and as they were decoded.
Sent: TypeAlias = list[Any]
Decoded: TypeAlias = list[Any]


class Read(NamedTuple):
    data: Bytes
    box: Box
    #: None if the read had ended when its call returned.
    command: Command | None


class Reads:
    """The calls that need more than their arguments passed on. Each takes them both as sent and as decoded."""

    def __init__(self, event_type: type, forms: Forms, notify: Callable[[], object]) -> None:
        self._event_type = event_type
        self._forms = forms
        self._notify = notify
        self._mapped: dict[int, Bytes] = {}
        self._view_numbers = itertools.count(-1, -1)  # The client's own numbers are positive.
        #: The reads whose bytes have not gone back yet, by number, oldest first.
        self.pending: dict[int, Read] = {}

    def read(self, method: MethodType, given: Sent, arguments: Decoded) -> object:
        at = next((i for i in range(len(arguments)) if type(given[i]) is dict and "read" in given[i]), None)
        if at is None:
            return method(*arguments)
        number, destination = given[at]["read"], arguments[at]
        if type(number) is not int or not isinstance(destination, np.ndarray | Picture):
            raise ProtocolError(f"cannot read into {show(given[at])}")
        result, call, command = self._enqueue(method, arguments, "blockingRead")
        array = destination.pixels if isinstance(destination, Picture) else destination
        self.pending[number] = Read(byte_range(array, 0, array.nbytes), _written(call, destination), command)
        return result

    def write(self, method: MethodType, given: Sent, arguments: Decoded) -> object:
        """A write from bytes that an earlier read has yet to fill takes them from that read's own array."""
        for at, value in enumerate(given[: len(arguments)]):
            match value:
                case {"within": [int(number), int(start)], "array": _} if number in self.pending:
                    data, box, _ = self.pending[number]
                    whole = box.end - box.start == math.prod(box.region)
                    end = start + arguments[at].nbytes
                    needed = start + value["sent"] if "sent" in value else end
                    if whole and box.start <= start and needed <= box.end and end <= data.size:
                        arguments[at] = data[start:end].view(arguments[at].dtype)
        return method(*arguments)

    def map(self, method: MethodType, given: Sent, arguments: Decoded) -> object:
        """The client makes an array for the view, which is then filled like any other."""
        view, call, command = self._enqueue(method, arguments, "blocking")
        assert isinstance(view, np.ndarray)
        number = next(self._view_numbers)
        self._mapped[number] = view
        self.pending[number] = Read(byte_range(view, 0, view.size), regions.span(view.size), command)
        buffer = valid(call.name, "buffer", arguments[0], Buffer)
        uses_array = buffer.host_flags & cl.MEM_USE_HOST_PTR and buffer.parent_handle is None
        return View(number, view.size, int(arguments[3]) if uses_array else None)

    def unmap(self, method: MethodType, given: Sent, arguments: Decoded) -> object:
        match given:
            case [_, {"view": int(number)}, *_] if number in self._mapped:
                view = self._mapped[number]
                if view.flags.writeable and number not in self.pending and view.size == arguments[1].size:
                    view[:] = arguments[1]
                arguments[1] = view
                result = method(*arguments)
                del self._mapped[number]
                return result
        return method(*arguments)

    def _enqueue(
        self, method: MethodType, arguments: Decoded, flag: str
    ) -> tuple[object, Call, Command | None]:
        """Makes a call in its 1.0 form, and with an event unless it blocks."""
        call = self._forms.bind(getattr(WebCLCommandQueue, method.__name__), method.__self__, arguments, {})
        if call is None:
            raise TypeError(f"{method.__name__}: too many arguments")
        self._forms.rewrite(call)
        call.redirect(method.__func__)
        if values.boolean(call.name, "the blocking flag", call[flag]):
            return call.run(), call, None
        if call["event"] is None:
            call["event"] = self._event_type()
        result = call.run()
        command = valid(call.name, "event", call["event"], Event).use(call.name)
        command.when_done(self._notify)
        return result, call, command

    def collect(self, limit: int) -> tuple[list[list[int]], list[Bytes], bool]:
        """Where the bytes of the reads that have ended go, the bytes, and whether some had no room."""
        # Newest first: whatever was ahead of a read that has ended is then seen to have ended too.
        newest_first = reversed(self.pending.items())
        statuses = {
            number: read.command.status() if read.command else cl.COMPLETE for number, read in newest_first
        }
        landed, arrays = [], []
        for number, (data, box, _) in list(self.pending.items()):
            box = box if statuses[number] == cl.COMPLETE else regions.span(0)
            if statuses[number] <= cl.COMPLETE and (limit := limit - math.prod(box.region)) >= 0:
                arrays.append(np.ascontiguousarray(box.view(data)).reshape(-1))
                landed.append([number, box.start, *box.region, *box.pitches])
                del self.pending[number]
        return landed, arrays, limit < 0


class View(NamedTuple):
    """A mapped range, as a result."""

    number: int
    size: int
    #: Where it starts in the array that the buffer was made from, if it is to be a part of that.
    start: int | None


def _written(call: Call, destination: Picture | Bytes) -> Box:
    """What a read writes, from arguments that the library has accepted."""
    if "numBytes" in call:
        return regions.span(int(call["numBytes"]))
    if "image" in call:
        pitch = destination.width * PIXEL if isinstance(destination, Picture) else call["hostRowPitch"]
        image = valid(call.name, "image", call["image"], Image)
        return regions.pixel_box(
            call.name, image, regions.read_region(call.name, "region", call["region"], 2), pitch
        )
    if isinstance(destination, Picture):
        layout, size = (
            layout_in(call.name, destination, call["hostOrigin"], call["region"]),
            destination.pixels.size,
        )
    else:
        layout, size = (
            Layout(call["hostOrigin"], call["hostRowPitch"], call["hostSlicePitch"]),
            destination.nbytes,
        )
    return regions.read_box(
        call.name, "host", layout, regions.read_region(call.name, "region", call["region"], 3), size
    )
