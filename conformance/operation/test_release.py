"""Releasing an object ends the program's use of it, and harms nothing that depends on it."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from conformance.operation.model import noise
from conformance.operation.steps import SOURCE, status
from conformance.things import NUMBERS, Things
from webcl import constants as cl

pytestmark = pytest.mark.section("2.3")


@pytest.mark.parametrize("method", NUMBERS)
def test_objects_of_a_waiting_command(method, api, things, gate):
    """A command runs although its buffers, images and kernel were released while it waited."""
    given, event = things.arguments(method), api.WebCLEvent()
    objects = {name: value for name, value in given.items() if hasattr(value, "release") and name != "event"}
    things.call(method, blocking=False, eventWaitList=[gate], event=event, **objects)
    for value in objects.values():
        value.release()
    gate.setStatus(cl.COMPLETE)
    things.queue.finish()
    assert status(event) == cl.COMPLETE


@pytest.mark.parametrize("how", ["released", "dropped"])
def test_data_passes_through(how, api, bench, gate):
    """It gets through a host array, a buffer and a queue that are all gone before the commands run."""
    data, result = noise(1 << 16), np.zeros(1 << 16, np.uint8)
    queue, buffer, event = bench.context.createCommandQueue(), bench.buffer(result), api.WebCLEvent()
    queue.enqueueWriteBuffer(buffer, False, 0, data.size, data.copy(), [gate])
    queue.enqueueReadBuffer(buffer, False, 0, data.size, result, None, event)
    if how == "released":
        queue.release()
        buffer.release()
    del queue, buffer
    gate.setStatus(cl.COMPLETE)
    bench.queue.enqueueWaitForEvents([event])
    bench.queue.finish()
    assert_array_equal(result, data)


def test_sub_buffer_outlives_its_parent(bench, alignment):
    """It keeps its bytes."""
    data = noise(2 * alignment)
    with bench.buffer(data) as parent:
        part = parent.createSubBuffer(cl.MEM_READ_WRITE, alignment, alignment)
    bench.buffer(np.zeros_like(data))
    assert_array_equal(bench.read(part), data[alignment:])


def test_objects_outlive_their_context_and_program(fresh_context):
    """A queue, a buffer and a kernel keep working."""
    things, result = Things(fresh_context, fresh_context.createCommandQueue()), np.zeros(2, np.uint32)
    with fresh_context, fresh_context.createProgram(SOURCE) as program:
        program.build()
        kernel, buffer = program.createKernel("append"), things.buffer(8)
    for index, value in enumerate([buffer, np.uint32([7]), np.uint32([0])]):
        kernel.setArg(index, value)
    things.queue.enqueueNDRangeKernel(kernel, 1, None, [1])
    things.queue.enqueueReadBuffer(buffer, True, 0, 8, result)
    assert result[0] == 7


def test_kernel_keeps_a_dropped_argument(bench):
    """A buffer that the program has let go of, without releasing it, stays the kernel's argument."""
    source = "kernel void copy(global int* to, global int* from) { *to = *from; }"
    out = bench.buffer(np.int32([0]))
    kernel = bench.kernel(source, "copy", out, bench.buffer(np.int32([42])))
    bench.buffer(np.int32([-1]))
    bench.queue.enqueueNDRangeKernel(kernel, 1, None, [1])
    assert bench.read(out, np.int32)[0] == 42


@pytest.mark.parametrize("how", ["released", "dropped"])
def test_unset_user_event(how, context, steps, queue):
    """When nothing can set it any more, its commands fail and the queue goes on."""
    gate = context.createUserEvent()
    event = steps.append(queue, 1, gate)
    steps.append(queue, 2)
    if how == "released":
        gate.release()
    else:
        del gate
    assert steps.number() == 2
    assert status(event) < 0


@pytest.mark.parametrize("owner", ["context", "root"])
def test_release_all(owner, api, fresh_root, fresh_device, fresh_context):
    """It releases what was made from its owner and nothing else, and does not wait for a blocked queue."""
    things = Things(fresh_context, fresh_context.createCommandQueue())
    made = [
        fresh_context,
        things.queue,
        things.sub_buffer(),
        things.image(),
        things.sampler(),
        things.event(),
    ]
    made += [fresh_context.createProgram(SOURCE), fresh_context.createUserEvent()]
    things.call("enqueueCopyBuffer", eventWaitList=made[-1:])
    other = fresh_root.createContext(fresh_device)
    (fresh_context if owner == "context" else fresh_root).releaseAll()
    for thing in made + [other] * (owner == "root"):
        with pytest.raises(api.WebCLException, match="has been released"):
            thing.getInfo(0)
        thing.release()
    if owner == "context":
        assert other.getInfo(cl.CONTEXT_DEVICES) == [fresh_device]
