"""WEBCL_DEBUG=1: tells a queue's monitor what each transfer and copy does. Without a monitor these do nothing."""

from functools import partial

from webcl._debug.contents import HostType
from webcl._debug.findings import caller
from webcl._debug.ordering import Step, Use
from webcl._language.usage import Kind
from webcl._memory.host import Array, as_array, byte_range
from webcl._memory.objects import AnyMemory, Buffer
from webcl._memory.regions import Box
from webcl._runtime.queues import Request


def note_creation(call: str, buffer: Buffer, host: object) -> None:
    if buffer.contents is not None and (array := as_array(host)) is not None:
        has_data = byte_range(array, 0, buffer.size).any()  # Zero is the same in every type.
        buffer.contents.fill(0, buffer.size, HostType.of(caller(call), array) if has_data else None)


def note_use(
    request: Request, reads: bool, memory: AnyMemory, box: Box, source: HostType | None = None
) -> Step | None:
    if request.lane.monitor is None or memory.contents is None or not box.region[0]:
        return None
    box = box.moved(memory.offset)  # A buffer and its sub-buffers have their contents in common.
    step = request.step = request.step or Step(caller(request.call))
    name = "a buffer" if isinstance(memory, Buffer) else "an image"
    step.uses.append(Use(memory.contents, box, Kind.READ if reads else Kind.WRITE, name))
    if not reads:
        step.effects.append(partial(memory.contents.fill, box.start, box.end, source))
    return step


def note_transfer(
    request: Request, reads: bool, memory: AnyMemory, box: Box, array: Array, here: Box
) -> None:
    """`here` is the box in the host's array."""
    monitor, contents = request.lane.monitor, memory.contents
    if monitor is None or contents is None or not box.region[0]:
        return
    view, host = here.view(byte_range(array, 0, array.nbytes)), HostType.of(caller(request.call), array)
    if step := note_use(request, reads, memory, box, host if not reads and view.any() else None):
        if reads:
            box = box.moved(memory.offset)
            step.effects.append(partial(contents.read, box.start, box.end, host))
        monitor.lend(step, view, reads, request.blocking)


def note_copy(request: Request, source: AnyMemory, start: Box, target: AnyMemory, end: Box) -> None:
    if request.lane.monitor is None:
        return
    note_use(request, True, source, start)
    step = note_use(request, False, target, end)
    is_span = isinstance(source, Buffer) and isinstance(target, Buffer) and end.region[1:] == (1, 1)
    if step and is_span and source.contents and target.contents:
        start, end = start.moved(source.offset), end.moved(target.offset)
        step.effects.append(partial(target.contents.copy, end.start, end.end, source.contents, start.start))
