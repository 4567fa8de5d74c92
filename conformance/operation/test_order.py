"""The order of commands: in a queue, out of order, across queues, and behind user events."""

import threading
import time

import numpy as np
import pytest

from conformance.operation.steps import PATIENCE, status
from conformance.things import NUMBERS
from webcl import constants as cl

pytestmark = pytest.mark.section("3.10")
user_events = pytest.mark.section("3.10.1")

TYPES = {
    "enqueueCopyBuffer": cl.COMMAND_COPY_BUFFER,
    "enqueueCopyBufferRect": cl.COMMAND_COPY_BUFFER_RECT,
    "enqueueCopyImage": cl.COMMAND_COPY_IMAGE,
    "enqueueCopyImageToBuffer": cl.COMMAND_COPY_IMAGE_TO_BUFFER,
    "enqueueCopyBufferToImage": cl.COMMAND_COPY_BUFFER_TO_IMAGE,
    "enqueueReadBuffer": cl.COMMAND_READ_BUFFER,
    "enqueueWriteBuffer": cl.COMMAND_WRITE_BUFFER,
    "enqueueReadBufferRect": cl.COMMAND_READ_BUFFER_RECT,
    "enqueueWriteBufferRect": cl.COMMAND_WRITE_BUFFER_RECT,
    "enqueueReadImage": cl.COMMAND_READ_IMAGE,
    "enqueueWriteImage": cl.COMMAND_WRITE_IMAGE,
    "enqueueNDRangeKernel": cl.COMMAND_NDRANGE_KERNEL,
}
STAGES = [getattr(cl, f"PROFILING_COMMAND_{stage}") for stage in ("QUEUED", "SUBMIT", "START", "END")]

# Each ordering test runs with its first command free to start, and again held until all are enqueued.
held_or_not = pytest.mark.parametrize("held", [False, True], ids=["free", "held"])


@held_or_not
def test_in_order(held, steps, queue, gate):
    """An in-order queue runs its commands as they were enqueued."""
    steps.append(queue, 1, *[gate] * held)
    for digit in range(2, 6):
        steps.append(queue, digit)
    gate.setStatus(cl.COMPLETE)
    assert steps.number() == 12345


@held_or_not
def test_wait_lists_out_of_order(held, steps, unordered, gate):
    """In an out-of-order queue, wait lists order the commands."""
    event = steps.append(unordered, 1, *[gate] * held)
    for digit in range(2, 6):
        event = steps.append(unordered, digit, event)
    gate.setStatus(cl.COMPLETE)
    assert steps.number(unordered) == 12345


@held_or_not
def test_barrier_marker_and_wait(held, api, steps, unordered, gate):
    """So do enqueueBarrier, a marker's event and enqueueWaitForEvents."""
    steps.append(unordered, 1, *[gate] * held)
    unordered.enqueueBarrier()
    steps.append(unordered, 2)
    marker = api.WebCLEvent()
    unordered.enqueueMarker(marker)
    unordered.enqueueWaitForEvents([steps.append(unordered, 3, marker)])
    steps.append(unordered, 4)
    gate.setStatus(cl.COMPLETE)
    assert steps.number(unordered) == 1234


def test_overtaking(root, steps, unordered, gate):
    """In an out-of-order queue, a command that waits does not hold up one that does not."""
    late = steps.append(unordered, 1, gate)
    root.waitForEvents([steps.append(unordered, 2)])
    assert status(late) > cl.COMPLETE
    gate.setStatus(cl.COMPLETE)
    assert steps.number(unordered) == 21


@held_or_not
def test_across_queues(held, context, steps, queue, gate):
    """Events order the commands of several queues, none of which has to be flushed."""
    queues = [context.createCommandQueue() for _ in range(3)]
    event = steps.append(queues[0], 1, *[gate] * held)
    for digit in range(2, 7):
        event = steps.append(queues[digit % 3], digit, event)
    queue.enqueueWaitForEvents([event])
    gate.setStatus(cl.COMPLETE)
    assert steps.number() == 123456


def test_blocking_read_waits_for_its_list(context, steps, queue):
    """It returns what another queue's command wrote."""
    other, result = context.createCommandQueue(), np.zeros(1, np.uint32)
    queue.enqueueReadBuffer(steps.buffer, True, 0, 4, result, [steps.append(other, 1)])
    assert result[0] == 1


def test_polling(steps, queue):
    """A status only falls, and reaches COMPLETE with no flush."""
    event, deadline = steps.append(queue, 1), time.monotonic() + PATIENCE
    seen = [cl.QUEUED]
    while seen[-1] > cl.COMPLETE and time.monotonic() < deadline:
        seen.append(status(event))
        time.sleep(0.001)
    assert seen == sorted(seen, reverse=True)
    assert seen[-1] == cl.COMPLETE


@user_events
@pytest.mark.parametrize("method", NUMBERS)
@pytest.mark.parametrize("outcome", [cl.COMPLETE, -7])
def test_each_command_waits(method, outcome, api, things, gate):
    """Every command fills its event, waits for a user event, and then completes or fails with it."""
    event = api.WebCLEvent()
    things.call(method, blocking=False, eventWaitList=[gate], event=event)
    things.queue.flush()
    assert status(event) in (cl.QUEUED, cl.SUBMITTED)
    assert event.getInfo(cl.EVENT_COMMAND_TYPE) == TYPES[method]
    assert event.getInfo(cl.EVENT_COMMAND_QUEUE) is things.queue
    gate.setStatus(outcome)
    things.queue.finish()
    assert status(gate) == outcome
    assert np.sign(status(event)) == np.sign(outcome)


@user_events
def test_several_user_events(context, root, steps, queue):
    """A command waits for all that are in its list, in whatever order they are set."""
    gates = [context.createUserEvent() for _ in range(3)]
    other = context.createCommandQueue()
    event = steps.append(other, 1, *gates, gates[0])
    for index in (2, 0, 1):
        assert status(gates[index]) == cl.SUBMITTED
        assert (status(event) > cl.COMPLETE, steps.number()) == (True, 0)
        gates[index].setStatus(cl.COMPLETE)
    root.waitForEvents([event])
    assert steps.number() == 1


@user_events
def test_failure_spreads_by_wait_lists(context, steps, queue, gate):
    """Commands that wait for a failure do not run, in any queue. Those that merely follow it do."""
    other = context.createCommandQueue()
    first = steps.append(queue, 1, gate)
    second = steps.append(other, 2, first)
    follower = steps.append(queue, 3)
    gate.setStatus(-1)
    late = steps.append(queue, 4, second)
    assert steps.number(other) == 3
    assert max(map(status, (first, second, late))) < 0
    assert status(follower) == cl.COMPLETE


@user_events
def test_held_write_reads_its_array_late(bench, gate):
    """Host memory is used in place, when the command runs."""
    host, buffer = np.int32([1]), bench.buffer(np.int32([0]))
    bench.queue.enqueueWriteBuffer(buffer, False, 0, 4, host, [gate])
    host[0] = 2
    gate.setStatus(cl.COMPLETE)
    assert bench.read(buffer, np.int32)[0] == 2


@user_events
def test_set_by_another_thread(steps, queue, gate):
    """A blocking call behind a user event returns once another thread has set it."""
    steps.append(queue, 1, gate)
    timer = threading.Timer(0.1, gate.setStatus, [cl.COMPLETE])
    timer.start()
    assert steps.number() == 1
    timer.join()


@pytest.mark.parametrize("method", NUMBERS)
def test_profiling(method, api, profiled):
    """Every command records its four times, in order."""
    event = api.WebCLEvent()
    profiled.call(method, event=event)
    profiled.queue.finish()
    times = [event.getProfilingInfo(stage) for stage in STAGES]
    assert times[0] > 0
    assert times == sorted(times)


@held_or_not
def test_profiling_measures_the_work(held, steps, profiled, gate):
    """The times are nanoseconds, and those of an in-order queue's commands do not overlap."""
    began = time.perf_counter_ns()
    events = [steps.append(profiled.queue, digit, *[gate] * held) for digit in (1, 2)]
    gate.setStatus(cl.COMPLETE)
    profiled.queue.finish()
    elapsed = time.perf_counter_ns() - began
    times = [event.getProfilingInfo(stage) for event in events for stage in STAGES[2:]]
    assert times == sorted(times)
    # A million multiplications, each of which needs the one before, take any processor 100 microseconds.
    assert 100_000 < times[1] - times[0] < elapsed
