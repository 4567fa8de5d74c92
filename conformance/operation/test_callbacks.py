"""Callbacks, and awaiting events."""

import asyncio
import threading
from queue import SimpleQueue

import numpy as np
import pytest

from conformance.operation.steps import PATIENCE, status
from webcl import constants as cl

pytestmark = pytest.mark.section("2.5")


class Calls(SimpleQueue):
    """What callbacks have reported."""

    def __init__(self, context):
        self.context = context

    def report(self, value):
        return lambda: self.put(value)

    def next(self):
        return self.get(timeout=PATIENCE)

    def so_far(self):
        """Return the reports of every callback that is due by now. Callbacks run in turn."""
        event = self.context.createUserEvent()
        event.setCallback(cl.COMPLETE, self.report(self))
        event.setStatus(cl.COMPLETE)
        return list(iter(self.next, self))


@pytest.fixture
def calls(context):
    return Calls(context)


@pytest.mark.parametrize("outcome", [cl.COMPLETE, -3])
def test_event_callback(outcome, steps, queue, gate, calls):
    """It is called once, with its event, when the command has completed or failed."""
    event = steps.append(queue, 1, gate)
    event.setCallback(cl.COMPLETE, lambda event: calls.put((event, np.sign(status(event)))))
    assert calls.so_far() == []
    gate.setStatus(outcome)
    assert calls.next() == (event, np.sign(outcome))
    assert calls.so_far() == []


def test_never_inline(things, calls):
    """Even for an event that has ended, every kind of callback comes on one thread, which is not the caller's."""

    def report():
        calls.put(threading.get_ident())

    things.event().setCallback(cl.COMPLETE, report)
    things.user_event().setCallback(cl.COMPLETE, report)
    things.queue.finish(report)
    things.context.createProgram("kernel void k(global int* out) { out[0] = 1; }").build(None, None, report)
    [thread] = {calls.next() for _ in range(4)}
    assert thread != threading.get_ident()


def test_in_turn(steps, queue, gate, calls):
    """The callbacks of an in-order queue come in the order of its commands, and several may share an event."""
    for digit in range(1, 5):
        event = steps.append(queue, digit, gate)
        event.setCallback(cl.COMPLETE, calls.report(digit))
        event.setCallback(cl.COMPLETE, calls.report(-digit))
    queue.finish(calls.report(0))
    gate.setStatus(cl.COMPLETE)
    assert [calls.next() for _ in range(9)] == [1, -1, 2, -2, 3, -3, 4, -4, 0]


def test_finish(steps, queue, gate, calls):
    """With a callback, finish returns at once, and calls it when the results are on the host."""
    result = np.zeros(1, np.uint32)
    steps.append(queue, 1, gate)
    queue.enqueueReadBuffer(steps.buffer, False, 0, 4, result)
    queue.finish(lambda: calls.put(result[0]))
    assert calls.so_far() == []
    gate.setStatus(cl.COMPLETE)
    assert calls.next() == 1


def test_wait_for_events(root, steps, queue, gate, calls):
    """With a callback, waitForEvents takes user events too, and calls it once when all have ended."""
    event = steps.append(queue, 1)
    root.waitForEvents([event, gate, event], calls.report("ended"))
    queue.finish()
    assert calls.so_far() == []
    gate.setStatus(cl.COMPLETE)
    assert calls.next() == "ended"
    assert calls.so_far() == []


@pytest.mark.parametrize(("value", "outcome"), [("2", cl.BUILD_SUCCESS), ("unknown", cl.BUILD_ERROR)])
def test_build(value, outcome, context, device, calls):
    """With a callback, build does not raise a failure, and calls it when the status is final."""
    program = context.createProgram(f"kernel void k(global int* out) {{ out[0] = {value}; }}")
    program.build(None, None, lambda: calls.put(program.getBuildInfo(device, cl.PROGRAM_BUILD_STATUS)))
    assert calls.next() == outcome


def test_chain(steps, queue, calls):
    """A callback can enqueue more work, with a callback of its own."""

    def step(digit):
        if digit > 5:
            calls.put("ended")
        else:
            steps.append(queue, digit).setCallback(cl.COMPLETE, lambda: step(digit + 1))

    step(1)
    assert calls.next() == "ended"
    assert steps.number() == 12345


def test_callback_sets_a_user_event(context, steps, queue, gate):
    """A blocking call returns when a callback lets its queue go on."""
    steps.append(queue, 2, gate)
    other = context.createCommandQueue()
    steps.append(other, 1).setCallback(cl.COMPLETE, lambda: gate.setStatus(cl.COMPLETE))
    assert steps.number() == 12


def test_exception_in_a_callback(things, calls, monkeypatch):
    """It goes to threading.excepthook, and later callbacks still come."""
    monkeypatch.setattr(threading, "excepthook", lambda failure: calls.put(failure.exc_type))
    things.user_event().setCallback(cl.COMPLETE, lambda: 1 / 0)
    assert calls.so_far() == [ZeroDivisionError]


@pytest.mark.section("2.3")
def test_release_cancels(root, context, steps, gate, calls):
    """Releasing an event or a queue cancels its callbacks, but not its commands."""
    queue = context.createCommandQueue()
    event = steps.append(queue, 1, gate)
    event.setCallback(cl.COMPLETE, calls.report("event"))
    root.waitForEvents([event], calls.report("wait"))
    queue.finish(calls.report("queue"))
    steps.append(queue, 2).setCallback(cl.COMPLETE, calls.report("kept"))
    event.release()
    queue.release()
    gate.setStatus(cl.COMPLETE)
    assert calls.next() == "kept"
    assert (calls.so_far(), steps.number()) == ([], 12)


@pytest.mark.section("2.3")
def test_dropping_does_not_cancel(context, steps, gate, calls):
    """A callback comes although the program has kept no reference to its event or queue."""
    steps.append(context.createCommandQueue(), 1, gate).setCallback(cl.COMPLETE, calls.report("event"))
    gate.setStatus(cl.COMPLETE)
    assert calls.next() == "event"


@pytest.mark.section("2.4")
def test_await(steps, queue, gate):
    """Awaiting an event gives it back once it has completed, and lets other tasks run meanwhile."""

    async def open_the_gate():
        await asyncio.sleep(0.01)
        gate.setStatus(cl.COMPLETE)

    async def main():
        event = steps.append(queue, 1, gate)
        awaited, _ = await asyncio.gather(event, open_the_gate())
        assert (awaited, status(event)) == (event, cl.COMPLETE)
        assert await event is event

    asyncio.run(asyncio.wait_for(main(), PATIENCE))


@pytest.mark.section("2.4")
def test_await_failure_and_timeout(api, steps, queue, gate):
    """A wait can be given up, which leaves the command alone. Awaiting a failure raises."""

    async def main():
        event = steps.append(queue, 1, gate)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(event, 0.01)
        assert status(event) > cl.COMPLETE
        gate.setStatus(-1)
        with pytest.raises(api.WebCLException, match=r"^EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST"):
            await event

    asyncio.run(asyncio.wait_for(main(), PATIENCE))
