"""The rules that all commands have in common: whose objects they take, and what they may wait for."""

import pytest

from conformance.rules import each_method, methods_with
from conformance.things import parameters, released
from webcl.constants import COMPLETE, EVENT_COMMAND_EXECUTION_STATUS, EVENT_COMMAND_QUEUE
from webcl.strict import WebCLEvent, WebCLException


def commands_with(key):
    return each_method(key, [method for method in methods_with(key) if method.startswith("enqueue")])


def memory_parameters(method, things):
    """Yield each buffer or image parameter with its kind's maker, and the other kind's."""
    for name in parameters(method, "WebCLBuffer"):
        yield name, things.buffer, things.image
    for name in parameters(method, "WebCLImage"):
        yield name, things.image, things.buffer


@commands_with("foreign-memory")
def test_memory_of_another_context(method, things, foreign, refused):
    things.call(method)
    for name, make, _ in memory_parameters(method, foreign):
        with refused():
            things.call(method, **{name: make()})


@commands_with("invalid-memory")
def test_memory_that_is_not_valid(method, things, refused):
    things.call(method)
    for name, make, make_other_kind in memory_parameters(method, things):
        for wrong in (released(make()), make_other_kind(), things.sampler(), None, 1):
            with refused():
                things.call(method, **{name: wrong})


@commands_with("foreign-event")
def test_waiting_for_another_context(method, things, foreign, refused):
    things.call(method, eventWaitList=[things.event(), things.event()])
    for events in ([foreign.event()], [things.event(), foreign.event()]):
        with refused():
            things.call(method, eventWaitList=events)


@commands_with("invalid-wait-list")
def test_waiting_for_what_is_no_valid_event(method, things, refused):
    things.call(method, blocking=False, eventWaitList=[things.event(), things.user_event()])
    for wrong in (released(things.event()), WebCLEvent(), things.buffer(), None):
        for events in ([wrong], [things.event(), wrong]):
            with refused():
                things.call(method, blocking=False, eventWaitList=events)


@commands_with("used-event")
def test_event_that_is_not_new(method, things, refused):
    event = WebCLEvent()
    things.call(method, event=event)
    for wrong in (event, released(WebCLEvent()), things.user_event(), things.buffer(), 1):
        with refused():
            things.call(method, event=wrong)


@pytest.mark.rule("enqueueMarker.used-event")
def test_marker_without_an_event(queue, refused):
    queue.enqueueMarker(WebCLEvent())
    with refused(unless="returned-marker"):
        queue.enqueueMarker(None)


@commands_with("blocked-on-user-event")
def test_blocking_on_a_user_event(method, things, never, refused):
    things.call(method, eventWaitList=[things.event()])
    for events in (never, [things.user_event()], [things.event(), *never], [WebCLEvent()]):
        with refused():
            things.call(method, eventWaitList=events)
    things.call(method, blocking=False, eventWaitList=never)


@commands_with("failed-event")
def test_blocking_on_a_failed_event(method, things, refused):
    for events in ([things.user_event(-1)], [things.event(), things.user_event(-5)]):
        with refused():
            things.call(method, eventWaitList=events)
    things.call(method, blocking=False, eventWaitList=[things.user_event(-1)])


@commands_with("failed-event")
def test_blocking_on_a_command_that_failed(method, things, refused):
    event = WebCLEvent()
    things.call(method, blocking=False, eventWaitList=[things.user_event(-1)], event=event)
    with refused():
        things.call(method, eventWaitList=[event])
    things.call(method)


@commands_with("blocking-in-callback")
def test_blocking_in_a_callback(method, things, in_callback, refused):
    in_callback(lambda: things.call(method, blocking=False))
    with refused(unless="blocking-in-callback"):
        in_callback(lambda: things.call(method, blocking=True))


@pytest.mark.rule("enqueueWaitForEvents.no-events")
def test_waiting_for_nothing(things, refused):
    things.queue.enqueueWaitForEvents([things.event()])
    with refused():
        things.queue.enqueueWaitForEvents([])


@pytest.mark.rule("finish.blocking-in-callback")
def test_finish_in_a_callback(queue, in_callback, refused):
    in_callback(lambda: queue.finish(lambda *_: None))
    with refused(unless="blocking-in-callback"):
        in_callback(queue.finish)


@pytest.mark.section("3.5")
@pytest.mark.parametrize("method", methods_with("invalid-memory"))
def test_wait_list_may_be_empty(method, things):
    """A command with an empty wait list is carried out."""
    event = WebCLEvent()
    things.call(method, eventWaitList=[], event=event)
    things.queue.finish()
    assert event.getInfo(EVENT_COMMAND_EXECUTION_STATUS) == COMPLETE


@pytest.mark.section("3.5")
@pytest.mark.parametrize("method", methods_with("invalid-memory"))
def test_refused_command_leaves_its_event_empty(method, things):
    """The event of a refused command can be used for another."""
    event = WebCLEvent()
    with pytest.raises(WebCLException):
        things.call(method, eventWaitList=[None], event=event)
    things.call(method, event=event)
    assert event.getInfo(EVENT_COMMAND_QUEUE) is things.queue
