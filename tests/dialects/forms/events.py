"""Events and callbacks."""

from concurrent.futures import Future

import pytest

from tests.dialects.forms import form
from tests.dialects.rig import Calls
from tests.processes import TIMEOUT
from webcl import Int32Array, WebCLException
from webcl import constants as cl


@form("returned-event")
def returned_event(rig):
    out, data, other = rig.buffer([0, 0, 0]), Int32Array(3), rig.context.createCommandQueue()
    gate = rig.context.createUserEvent()
    written = rig.queue.enqueueWriteBuffer(out, False, 0, 12, Int32Array([5, 6, 7]), [])
    launched = other.enqueueNDRangeKernel(rig.kernel("place", out), 1, None, [2], [2], [written, gate])
    read = rig.queue.enqueueReadBuffer(out, False, 0, 12, data, [launched])
    assert read.getInfo(cl.EVENT_COMMAND_EXECUTION_STATUS) == cl.QUEUED
    gate.setStatus(cl.COMPLETE)
    rig.root.waitForEvents([read])
    assert list(data) == [200, 201, 7]


@form("returned-event")
def returned_event_of_each_command(rig):
    a, b, first, second, data = (
        rig.buffer([0] * 6),
        rig.buffer([0] * 6),
        rig.image(),
        rig.image(),
        bytearray(24),
    )
    box, corner, sides = ([0, 0, 0], [0, 0, 0], [4, 1, 1], 0, 0, 0, 0), [0, 0], [3, 2]
    for method, arguments, command in [
        ("CopyBuffer", (a, b, 0, 0, 4), cl.COMMAND_COPY_BUFFER),
        ("CopyBufferRect", (a, b, *box), cl.COMMAND_COPY_BUFFER_RECT),
        ("ReadBufferRect", (a, False, *box, data), cl.COMMAND_READ_BUFFER_RECT),
        ("WriteBufferRect", (a, False, *box, data), cl.COMMAND_WRITE_BUFFER_RECT),
        ("ReadImage", (first, False, corner, sides, 0, data), cl.COMMAND_READ_IMAGE),
        ("WriteImage", (first, False, corner, sides, 0, 0, data), cl.COMMAND_WRITE_IMAGE),
        ("CopyImage", (first, second, corner, corner, sides), cl.COMMAND_COPY_IMAGE),
        ("CopyImageToBuffer", (first, a, corner, sides, 0), cl.COMMAND_COPY_IMAGE_TO_BUFFER),
        ("CopyBufferToImage", (a, first, 0, corner, sides), cl.COMMAND_COPY_BUFFER_TO_IMAGE),
        ("Task", (rig.kernel("place", a),), cl.COMMAND_TASK),
    ]:
        event = getattr(rig.queue, f"enqueue{method}")(*arguments, [])
        rig.root.waitForEvents([event])
        assert event.getInfo(cl.EVENT_COMMAND_TYPE) == command


@form("returned-marker")
def returned_marker(rig):
    assert rig.queue.enqueueMarker().getInfo(cl.EVENT_COMMAND_TYPE) == cl.COMMAND_MARKER


@form("root-event")
def root_event(rig):
    assert type(rig.root.WebCLEvent()) is rig.api.WebCLEvent


@form("callback-user-data")
def callback_user_data(rig):
    event, both, fewer = rig.context.createUserEvent(), Calls(), Calls()
    event.setCallback(cl.COMPLETE, both, None)
    event.setCallback(cl.COMPLETE, lambda event: fewer(event), "data")
    event.setStatus(cl.COMPLETE)
    assert (both.wait(), fewer.wait()) == ((event, None), (event,))


def in_a_callback(rig, work):
    """What `work` returns or raises when it runs inside a callback."""
    outcome = Future()

    def callback():
        try:
            outcome.set_result(work())
        except WebCLException as error:
            outcome.set_exception(error)

    queue = rig.context.createCommandQueue()
    queue.finish(callback)
    return outcome.result(TIMEOUT)


@form("blocking-in-callback")
def creating_in_a_callback(rig):
    queue = in_a_callback(rig, lambda: rig.root.createContext(rig.device).createCommandQueue())
    assert queue.getInfo(cl.QUEUE_DEVICE) is rig.device


@form("blocking-in-callback")
def blocking_in_a_callback(rig):
    buffer, data, gate = rig.buffer([4, 5]), Int32Array(2), rig.context.createUserEvent()
    rig.queue.enqueueReadBuffer(buffer, False, 0, 8, data)
    in_a_callback(rig, rig.queue.finish)
    assert list(data) == in_a_callback(rig, lambda: rig.read(buffer)) == [4, 5]
    rig.queue.enqueueWaitForEvents([gate])
    for work in (rig.queue.finish, lambda: rig.read(buffer)):
        with pytest.raises(WebCLException, match="INVALID_OPERATION"):
            in_a_callback(rig, work)
    gate.setStatus(cl.COMPLETE)


@form("event-status")
def event_status(rig):
    event = rig.context.createUserEvent()
    assert event.status == cl.SUBMITTED
    event.setStatus(-5)
    assert event.status == -5


@form("set-user-event-status")
def set_user_event_status(rig):
    event = rig.context.createUserEvent()
    event.setUserEventStatus(cl.SUCCESS)
    assert event.getInfo(cl.EVENT_COMMAND_EXECUTION_STATUS) == cl.COMPLETE


@form("get-event-profiling-info")
def get_event_profiling_info(rig):
    queue, event = rig.context.createCommandQueue(None, cl.QUEUE_PROFILING_ENABLE), rig.api.WebCLEvent()
    queue.enqueueReadBuffer(rig.buffer([1]), True, 0, 4, Int32Array(1), None, event)
    name = cl.PROFILING_COMMAND_END
    assert event.getEventProfilingInfo(name) == event.getProfilingInfo(name)
