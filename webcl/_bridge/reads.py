"""Reads into JavaScript's memory. Each fills an array of ours, and the bytes that it wrote go back once it ends.

They go with the first reply after that, so no program can learn that a read has ended and not see its data.
Only those bytes go, since the program, or another read, may have changed the rest.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from webcl import constants as cl
from webcl._bridge.pictures import PIXEL, Picture
from webcl._bridge.protocol import ProtocolError
from webcl._dialects.queue_base import event_for
from webcl._extensions.html.image import _box_in
from webcl._idl import values
from webcl._idl.errors import show
from webcl._memory import regions
from webcl._memory.host import Bytes, byte_range
from webcl._memory.regions import Box
from webcl._runtime.lanes import Command

#: The position of `enqueueMapBuffer`'s wait list.
_MAP_LIST = 5


class Read(NamedTuple):
    data: Bytes
    box: Box
    #: None if the read had ended when its call returned.
    command: Command | None


class Reads:
    """The calls that need more than their arguments passed on. Each takes them both as sent and as decoded."""

    def __init__(self, event_type: type, returns_events: bool, notify: Callable[[], object]) -> None:
        self._event_type = event_type
        self._returns_events = returns_events
        self._notify = notify
        self._mapped: dict[int, Any] = {}
        self._view_numbers = itertools.count(-1, -1)  # The client's own numbers are positive.
        #: The reads whose bytes have not gone back yet, by number, oldest first.
        self.pending: dict[int, Read] = {}

    def read(self, method: Callable[..., Any], given: list[Any], arguments: list[Any]) -> Any:
        at = next((i for i in range(len(arguments)) if type(given[i]) is dict and "read" in given[i]), None)
        if at is None:
            return method(*arguments)
        number, destination = given[at]["read"], arguments[at]
        if type(number) is not int or not isinstance(destination, np.ndarray | Picture):
            raise ProtocolError(f"cannot read into {show(given[at])}")
        result, command = self._enqueue(method, arguments, at + 1)
        array = destination.pixels if isinstance(destination, Picture) else destination
        box = _written(method.__name__, arguments, destination)
        self.pending[number] = Read(byte_range(array, 0, array.nbytes), box, command)
        return result

    def write(self, method: Callable[..., Any], given: list[Any], arguments: list[Any]) -> Any:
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

    def map(self, method: Callable[..., Any], given: list[Any], arguments: list[Any]) -> Any:
        """The client makes an array for the view, which is then filled like any other."""
        view, command = self._enqueue(method, arguments, _MAP_LIST)
        number = next(self._view_numbers)
        self._mapped[number] = view
        self.pending[number] = Read(byte_range(view, 0, view.size), _span(view.size), command)
        return View(number, view.size)

    def unmap(self, method: Callable[..., Any], given: list[Any], arguments: list[Any]) -> Any:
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
        self, method: Callable[..., Any], arguments: list[Any], wait_list: int
    ) -> tuple[Any, Command | None]:
        """Makes the call with an event, which follows the wait list in every form, unless it blocks."""
        if len(arguments) < max(wait_list, 2) or values.boolean(
            method.__name__, "the blocking flag", arguments[1]
        ):
            return method(*arguments), None
        as_in_nokia = self._returns_events and len(arguments) == wait_list + 1
        returned = event_for(arguments[-1]) if as_in_nokia else None
        arguments = arguments + [None] * (wait_list + 2 - len(arguments))
        if arguments[wait_list + 1] is None:
            arguments[wait_list + 1] = returned or self._event_type()
        event, result = arguments[wait_list + 1], method(*arguments)
        command: Command = event._use(method.__name__)
        command.when_done(self._notify)
        return returned if result is None else result, command

    def collect(self, limit: int) -> tuple[list[list[int]], list[Bytes], bool]:
        """Where the bytes of the reads that have ended go, the bytes, and whether some had no room."""
        # Newest first: whatever was ahead of a read that has ended is then seen to have ended too.
        newest_first = reversed(self.pending.items())
        statuses = {
            number: read.command.status() if read.command else cl.COMPLETE for number, read in newest_first
        }
        landed, arrays = [], []
        for number, (data, box, _) in list(self.pending.items()):
            start, region, row_pitch, slice_pitch = box if statuses[number] == cl.COMPLETE else _span(0)
            if statuses[number] <= cl.COMPLETE and (limit := limit - math.prod(region)) >= 0:
                # A pitch that is never stepped by may be too large for NumPy.
                strides = (min(slice_pitch, data.size), min(row_pitch, data.size), 1)
                part: Bytes = np.ndarray(region[::-1], np.uint8, data.data, start, strides)
                arrays.append(np.ascontiguousarray(part).reshape(-1))
                landed.append([number, start, *region, row_pitch, slice_pitch])
                del self.pending[number]
        return landed, arrays, limit < 0


class View(NamedTuple):
    """A mapped range, as a result."""

    number: int
    size: int


def _span(size: int) -> Box:
    return Box(0, (size, 1, 1), size, size)


def _written(call: str, arguments: Sequence[Any], destination: Any) -> Box:
    """What a read writes, from arguments that the library has accepted. Every dialect has them in this order."""
    is_canvas = isinstance(destination, Picture)
    if call == "enqueueReadBuffer":
        return _span(int(arguments[3]))
    if call == "enqueueReadImage":
        width, rows = int(arguments[3][0]) * arguments[0]._pixel_size, int(arguments[3][1])
        pitch = destination.width * PIXEL if is_canvas else int(arguments[4] or 0) or width
        return Box(0, (width, rows, 1), pitch, pitch * rows)
    if is_canvas:
        return _box_in(call, destination, arguments[3], arguments[4])
    region = regions.read_region(call, "region", arguments[4], 3)
    pitches = (arguments[7] or 0, arguments[8] or 0)
    return regions.read_box(call, "host", arguments[3], region, pitches, destination.nbytes)
