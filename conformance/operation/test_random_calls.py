"""A state machine that mixes valid and invalid calls across the whole API.

Commands on buffers and images are mirrored in NumPy, which also says which of them have to be refused.
Between them come wild calls, from which only WebCLException or TypeError may come out.
Raise EXAMPLES for a longer search.
"""

import reprlib

import numpy as np
import pytest
from hypothesis import Phase, note
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test
from numpy.testing import assert_array_equal

from conformance.operation.mirrors import Mirrored, Part, copying
from conformance.operation.model import boxes, noise, regions, seeded
from conformance.operation.steps import status
from conformance.operation.wild import Wild
from webcl import constants as cl

pytestmark = pytest.mark.section("2.2")

EXAMPLES, STEPS = 15, 60
SOURCE = """kernel void add_to(global uchar* data, int shift, uchar value) {
    data[(int)get_global_id(0) + shift] += value;
}"""

picks = st.integers(0, 50)
places = st.integers(-1, 150)
pairs = st.tuples(st.integers(0, 4), st.integers(0, 4))
randoms = st.randoms(use_true_random=True)


class RandomCalls(RuleBasedStateMachine):
    """The model lags behind: whether a command runs is known only when its user events have been set."""

    def __init__(self, api, bench, device_index, alignment):
        super().__init__()
        self.api, self.bench, self.context, self.alignment = api, bench, bench.context, alignment
        self.queue, self.in_order = self.context.createCommandQueue(), True
        self.kernel = bench.kernel(SOURCE, "add_to")
        self.buffers, self.images, self.gates, self.pending, self.hosts = [], [], [], [], []
        for blank in (False, True):
            self.create_buffer(200, blank)
            self.create_image((6, 5), blank)
        self.wild = Wild(api, device_index, lambda: [each.thing for each in self.buffers + self.images])

    def teardown(self):
        try:
            self.settle(None)
        finally:
            self.wild.root.releaseAll()

    def buffer(self, pick):
        return self.buffers[pick % len(self.buffers)]

    def image(self, pick):
        return self.images[pick % len(self.images)]

    @rule(size=st.integers(1, 300), blank=st.booleans())
    def create_buffer(self, size, blank):
        size += self.alignment
        store = np.zeros(size, np.uint8) if blank else noise(size, size)
        buffer = self.context.createBuffer(cl.MEM_READ_WRITE, size, None if blank else store)
        self.buffers.append(Mirrored(buffer, store, np.arange(size)))

    @rule(shape=st.tuples(st.integers(1, 8), st.integers(1, 8)), blank=st.booleans())
    def create_image(self, shape, blank):
        indices = np.arange(shape[0] * shape[1] * 4).reshape(*shape, 4)
        store = np.zeros(indices.size, np.uint8) if blank else noise(indices.size)
        descriptor = {"width": shape[1], "height": shape[0]}
        image = self.context.createImage(cl.MEM_READ_WRITE, descriptor, None if blank else store)
        self.images.append(Mirrored(image, store, indices))

    @rule(pick=picks, steps=st.integers(0, 1), size=st.integers(0, 200))
    def create_sub_buffer(self, pick, steps, size):
        parent, start = self.buffer(pick), steps * self.alignment
        part = parent.span(start, size)
        if part and size and parent.thing.getInfo(cl.MEM_ASSOCIATED_MEMOBJECT) is None:
            self.buffers.append(Mirrored(parent.thing.createSubBuffer(cl.MEM_READ_WRITE, start, size), *part))
        else:
            with pytest.raises(self.api.WebCLException):
                parent.thing.createSubBuffer(cl.MEM_READ_WRITE, start, size)

    @rule(pick=picks)
    def release(self, pick):
        spare = self.buffers[2:] + self.images[2:]
        if spare:
            spare[pick % len(spare)].thing.release()
            spare[pick % len(spare)].alive = False

    @rule()
    def create_user_event(self):
        self.gates.append(self.context.createUserEvent())

    @rule(properties=st.integers(0, 3))
    def change_queue(self, properties):
        self.settle(None)
        properties &= self.queue.getInfo(cl.QUEUE_DEVICE).getInfo(cl.DEVICE_QUEUE_PROPERTIES)
        self.queue = self.context.createCommandQueue(None, properties)
        self.in_order = not properties & cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE

    def enqueue(self, data, effect, method, *arguments):
        """Enqueue a command behind some events. If it has no `effect`, it has to be refused."""
        events = self.gates + [event for event, _, _ in self.pending[-2:]]
        wait_list = [events[pick % len(events)] for pick in data.draw(st.lists(picks, max_size=2)) if events]
        event = self.api.WebCLEvent()
        if effect is None:
            with pytest.raises(self.api.WebCLException):
                getattr(self.queue, method)(*arguments, wait_list, event)
            return
        getattr(self.queue, method)(*arguments, wait_list, event)
        self.pending.append((event, wait_list, effect))
        if not self.in_order:
            self.queue.enqueueBarrier()

    def transfer(self, data, kind, memory, part, places, *numbers):
        """Read or write `part` of `memory`, which goes with `places` in a new host array."""
        host = noise(int(places.max(initial=0)) + 1, len(self.hosts))
        self.hosts.append((host, host.copy()))
        outside, reads = Part(self.hosts[-1][1], places), data.draw(st.booleans())
        effect = copying(part, outside) if reads else copying(outside, part)
        self.enqueue(
            data, effect, f"enqueue{'Read' if reads else 'Write'}{kind}", memory.thing, False, *numbers, host
        )

    @rule(data=st.data(), pick=picks, start=places, count=st.integers(0, 100))
    def transfer_span(self, data, pick, start, count):
        buffer = self.buffer(pick)
        self.transfer(data, "Buffer", buffer, buffer.span(start, count), np.arange(count), start, count)

    @rule(data=st.data(), pick=picks, region=regions)
    def transfer_box(self, data, pick, region):
        buffer, inside, outside = self.buffer(pick), data.draw(boxes(region)), data.draw(boxes(region))
        numbers = (inside.origin, outside.origin, region, *inside.pitches, *outside.pitches)
        self.transfer(data, "BufferRect", buffer, buffer.at(inside.indices()), outside.indices(), *numbers)

    @rule(data=st.data(), pick=picks, origin=pairs, region=pairs)
    def transfer_pixels(self, data, pick, origin, region):
        image, packed = self.image(pick), np.arange(region[0] * region[1] * 4)
        self.transfer(data, "Image", image, image.rectangle(origin, region), packed, origin, region, 0)

    @rule(data=st.data(), first=picks, second=picks, start=places, end=places, count=st.integers(0, 60))
    def copy_span(self, data, first, second, start, end, count):
        source, target = self.buffer(first), self.buffer(second)
        effect = copying(source.span(start, count), target.span(end, count))
        self.enqueue(data, effect, "enqueueCopyBuffer", source.thing, target.thing, start, end, count)

    @rule(data=st.data(), first=picks, second=picks, region=regions)
    def copy_box(self, data, first, second, region):
        source, target = self.buffer(first), self.buffer(second)
        start, end = data.draw(boxes(region)), data.draw(boxes(region))
        effect = copying(source.at(start.indices()), target.at(end.indices()))
        numbers = (start.origin, end.origin, region, *start.pitches, *end.pitches)
        self.enqueue(data, effect, "enqueueCopyBufferRect", source.thing, target.thing, *numbers)

    @rule(data=st.data(), first=picks, second=picks, start=pairs, end=pairs, region=pairs)
    def copy_pixels(self, data, first, second, start, end, region):
        source, target = self.image(first), self.image(second)
        effect = copying(source.rectangle(start, region), target.rectangle(end, region))
        self.enqueue(data, effect, "enqueueCopyImage", source.thing, target.thing, start, end, region)

    @rule(data=st.data(), first=picks, second=picks, origin=pairs, region=pairs, start=places)
    def copy_between_kinds(self, data, first, second, origin, region, start):
        image, buffer = self.image(first), self.buffer(second)
        pixels, span = image.rectangle(origin, region), buffer.span(start, region[0] * region[1] * 4)
        if data.draw(st.booleans()):
            arguments = (image.thing, buffer.thing, origin, region, start)
            self.enqueue(data, copying(pixels, span), "enqueueCopyImageToBuffer", *arguments)
        else:
            arguments = (buffer.thing, image.thing, start, origin, region)
            self.enqueue(data, copying(span, pixels), "enqueueCopyBufferToImage", *arguments)

    @rule(
        data=st.data(),
        pick=picks,
        shift=st.integers(-50, 300),
        count=st.integers(0, 99),
        value=st.integers(1, 255),
    )
    def launch(self, data, pick, shift, count, value):
        """The range may well leave the buffer."""
        buffer = self.buffer(pick)
        if not buffer.alive:
            with pytest.raises(self.api.WebCLException):
                self.kernel.setArg(0, buffer.thing)
            return
        for index, argument in enumerate([buffer.thing, np.int32([shift]), np.uint8([value])]):
            self.kernel.setArg(index, argument)

        def effect():
            buffer.store[buffer.indices[max(shift, 0) : max(shift + count, 0)]] += np.uint8(value)

        self.enqueue(
            data, effect if count else None, "enqueueNDRangeKernel", self.kernel, 1, None, [count], [1]
        )

    @rule(random=randoms)
    def settle(self, random):
        """End the user events in any order, a few in failure, and compare everything with the model."""
        while self.gates:
            gate = self.gates.pop(random.randrange(len(self.gates)) if random else 0)
            gate.setStatus(-1 if random and random.random() < 0.3 else cl.COMPLETE)
        self.queue.finish()
        for event, wait_list, effect in self.pending:
            runs = all(status(other) == cl.COMPLETE for other in wait_list)
            assert status(event) == cl.COMPLETE if runs else status(event) < 0
            if runs:
                effect()
        for host, model in self.hosts:
            assert_array_equal(host, model)
        for read, memories in ((self.bench.read, self.buffers), (self.bench.pixels, self.images)):
            for memory in memories:
                if memory.alive:
                    assert_array_equal(read(memory.thing), memory.store[memory.indices])
        self.pending, self.hosts = [], []

    @rule(random=randoms)
    def wild_calls(self, random):
        for _ in range(60):
            target, name, arguments = self.wild.choose(random)
            note(f"{target}.{name}{describe(arguments)}")
            self.wild.call(random, target, name, arguments)


def describe(arguments):
    try:
        return f"({', '.join(map(reprlib.repr, arguments))})"
    except ValueError:
        return "(with an enormous number)"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_random_calls(api, bench, device_index, alignment):
    """Only WebCLException or TypeError comes out, nothing crashes or hangs, and memory matches NumPy."""
    # No shrinking: each attempt builds a program, so it takes minutes.
    settings = seeded(
        EXAMPLES, stateful_step_count=STEPS, phases=[Phase.generate], report_multiple_bugs=False
    )
    run_state_machine_as_test(lambda: RandomCalls(api, bench, device_index, alignment), settings=settings)
