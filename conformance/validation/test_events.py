"""The rules of events and of waitForEvents."""

import time

import pytest
from PIL import Image

from conformance.rules import each_method
from conformance.things import released
from webcl import constants as cl
from webcl.strict import WebCLEvent

rule = pytest.mark.rule


def ignore(_event=None):
    """A callback."""


either_form = pytest.mark.parametrize("callback", [(), (ignore,)], ids=["blocking", "callback"])


@rule("waitForEvents.blocking-in-callback")
def test_waiting_in_a_callback(root, things, in_callback, refused):
    events = [things.event()]
    in_callback(lambda: root.waitForEvents(events, ignore))
    with refused():
        in_callback(lambda: root.waitForEvents(events))


@rule("waitForEvents.no-events")
@either_form
def test_waiting_for_nothing(callback, root, things, refused):
    root.waitForEvents([things.event()], *callback)
    with refused():
        root.waitForEvents([], *callback)


@rule("waitForEvents.mixed-contexts")
@either_form
def test_waiting_across_contexts(callback, root, things, foreign, refused):
    root.waitForEvents([foreign.event(), foreign.event()], *callback)
    with refused():
        root.waitForEvents([things.event(), things.event(), foreign.event()], *callback)


@rule("waitForEvents.invalid-wait-list")
@either_form
def test_waiting_for_what_is_no_valid_event(callback, root, things, refused):
    root.waitForEvents([things.event(), things.event()], *callback)
    for wrong in (released(things.event()), WebCLEvent(), things.buffer(), None):
        for events in ([wrong], [things.event(), wrong]):
            with refused():
                root.waitForEvents(events, *callback)


@rule("waitForEvents.blocked-on-user-event")
def test_blocking_on_a_user_event(root, things, never, refused):
    for events in (never, [things.user_event()], [things.event(), *never]):
        root.waitForEvents(events, ignore)
        with refused():
            root.waitForEvents(events)


@rule("waitForEvents.failed-event")
@either_form
def test_waiting_for_a_failed_event(callback, root, things, refused):
    root.waitForEvents([things.event()], *callback)
    with refused():
        root.waitForEvents([things.event(), things.user_event(-1)], *callback)


@each_method("unpopulated", ["WebCLEvent.getInfo", "getProfilingInfo", "setCallback"])
def test_event_without_a_command(method, profiled, refused):
    arguments = {
        "WebCLEvent.getInfo": [cl.EVENT_COMMAND_TYPE],
        "getProfilingInfo": [cl.PROFILING_COMMAND_END],
        "setCallback": [cl.COMPLETE, ignore],
    }[method]
    name = method.removeprefix("WebCLEvent.")
    getattr(profiled.event(), name)(*arguments)
    with refused() as caught:
        getattr(WebCLEvent(), name)(*arguments)
    assert "empty" in caught.value.message


@rule("getProfilingInfo.profiling-off")
def test_times_without_profiling(things, profiled, refused):
    profiled.event().getProfilingInfo(cl.PROFILING_COMMAND_END)
    with refused():
        things.event().getProfilingInfo(cl.PROFILING_COMMAND_END)


@rule("getProfilingInfo.incomplete")
@pytest.mark.parametrize("status", [cl.COMPLETE, -1], ids=["completes", "fails"])
def test_times_of_an_unfinished_command(status, profiled, refused):
    gate, event = profiled.context.createUserEvent(), WebCLEvent()
    profiled.call("enqueueCopyBuffer", eventWaitList=[gate], event=event)
    with refused():
        event.getProfilingInfo(cl.PROFILING_COMMAND_QUEUED)
    gate.setStatus(status)
    profiled.queue.finish()
    if status == cl.COMPLETE:
        event.getProfilingInfo(cl.PROFILING_COMMAND_QUEUED)
    else:
        with refused():
            event.getProfilingInfo(cl.PROFILING_COMMAND_QUEUED)


@pytest.mark.section("3.10")
def test_times_of_work_on_the_host(fresh_root, fresh_device):
    """The times of a command that ends on the host, as a read into a Pillow image does, span that work."""
    if not fresh_device.getInfo(cl.DEVICE_QUEUE_PROPERTIES) & cl.QUEUE_PROFILING_ENABLE:
        pytest.skip("the device has no profiling")
    fresh_device.enableExtension("WEBCL_html_image")
    context, canvas, event = fresh_root.createContext(fresh_device), Image.new("RGBA", (1, 1)), WebCLEvent()
    queue = context.createCommandQueue(fresh_device, cl.QUEUE_PROFILING_ENABLE)
    canvas.paste = lambda _: time.sleep(0.05)
    queue.enqueueReadBuffer(context.createBuffer(cl.MEM_READ_WRITE, 4), False, 0, 4, canvas, None, event)
    queue.finish()
    start, end = map(event.getProfilingInfo, (cl.PROFILING_COMMAND_START, cl.PROFILING_COMMAND_END))
    assert end - start > 25_000_000


@rule("getProfilingInfo.user-event")
def test_times_of_a_user_event(profiled, refused):
    profiled.event().getProfilingInfo(cl.PROFILING_COMMAND_END)
    with refused():
        profiled.user_event().getProfilingInfo(cl.PROFILING_COMMAND_END)


@rule("setCallback.bad-status")
def test_callback_before_completion(things, refused):
    things.event().setCallback(cl.COMPLETE, ignore)
    for status in (cl.RUNNING, cl.SUBMITTED, cl.QUEUED, -1):
        with refused():
            things.event().setCallback(status, ignore)


@rule("setStatus.bad-status")
def test_status_that_is_no_ending(context, refused):
    for ending in (cl.COMPLETE, -1, -(2**31)):
        event = context.createUserEvent()
        for status in (cl.RUNNING, cl.SUBMITTED, cl.QUEUED, 2**32, -(2**31) - 1):
            with refused():
                event.setStatus(status)
        event.setStatus(ending)


@rule("setStatus.already-set")
def test_status_set_twice(things, refused):
    for first in (cl.COMPLETE, -1):
        for second in (cl.COMPLETE, -1):
            event = things.user_event(first)
            with refused():
                event.setStatus(second)
            assert event.getInfo(cl.EVENT_COMMAND_EXECUTION_STATUS) == first
