"""One thread of the soak: batches of random commands on memory of its own, compared with the suite's model.

Whether a command has run is told by its event. A stopped kernel leaves bytes UNKNOWN. An interrupt ends the batch,
and the interrupted command must then have had all of its effect if its event is filled, and otherwise none.
"""

import time
from collections import Counter
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, NamedTuple

import numpy as np

import webcl
from conformance.operation.mirrors import Box, Mirrored, Part, copying, noise
from conformance.soak.calls import Interrupted
from webcl import WebCLEvent, WebCLException

SOURCE = """
kernel void add_to(global uchar* data, int shift, uchar value) { data[(int)get_global_id(0) + shift] += value; }
kernel void count(global int* total) { atomic_inc(total); }
kernel void spin(global volatile int* zero, ulong rounds) { while (!*zero && rounds--); }
"""
UNKNOWN = -1
SIZE, SIDE = 512, 6
RW = webcl.MEM_READ_WRITE


class Shared:
    """What all the threads use at once."""

    def __init__(self):
        self.context = webcl.createContext()
        self.device = self.context.getInfo(webcl.CONTEXT_DEVICES)[0]
        self.program = self.context.createProgram(SOURCE)
        self.program.build()
        self.queue, self.total = self.context.createCommandQueue(), self.context.createBuffer(RW, 4)
        self.count, self.spin = self.program.createKernel("count"), self.program.createKernel("spin")
        self.count.setArg(0, self.total)
        self.spin.setArg(0, self.context.createBuffer(RW, 4))
        # Some tens of seconds, so that the device is free again even if an abort fails.
        self.spin.setArg(
            1, 1 << (36 if self.device.getInfo(webcl.DEVICE_TYPE) & webcl.DEVICE_TYPE_CPU else 27)
        )
        self.actors = []

    def counted(self):
        result = np.zeros(1, np.int32)
        self.queue.enqueueReadBuffer(self.total, True, 0, 4, result)
        return int(result[0])


class Pending(NamedTuple):
    event: Any
    wait_list: list
    effect: Any
    target: Part


class Actor:
    def __init__(self, shared, call):
        self.shared, self.context, self.call, self.random = shared, shared.context, call, call.random
        #: The aborts of this actor's queue that have begun, and those that have returned.
        self.aborts_begun, self.aborts_ended = [], []
        self.queue = None
        self.change_queue()
        self.kernel = shared.program.createKernel("add_to")
        self.buffers, self.images = (
            [self.new_buffer() for _ in range(3)],
            [self.new_image() for _ in range(2)],
        )
        self.called, self.callbacks = SimpleQueue(), Counter()

    def new_buffer(self):
        data = noise(SIZE, self.random.randrange(1000))
        buffer = self.call.insist(self.context.createBuffer, RW, SIZE, data)
        return Mirrored(buffer, data.astype(np.int16), np.arange(SIZE))

    def new_image(self):
        image = self.call.insist(self.context.createImage, RW, {"width": SIDE, "height": SIDE})
        indices = np.arange(SIDE * SIDE * 4).reshape(SIDE, SIDE, 4)
        return Mirrored(image, np.zeros(indices.size, np.int16), indices)

    def change_queue(self):
        properties = self.random.randrange(4) & self.shared.device.getInfo(webcl.DEVICE_QUEUE_PROPERTIES)
        self.in_order = not properties & webcl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
        self.queue = self.call.insist(self.context.createCommandQueue, None, properties)

    def batch(self):
        self.gates, self.pending, self.hosts = [], [], []
        aborts = len(self.aborts_ended)
        steps = self.random.choices(list(STEPS), list(STEPS.values()), k=self.random.randrange(1, 60))
        with suppress(Interrupted):
            for step in steps:
                step(self)
        self.end_gates()
        if self.random.random() < 0.03:
            self.stop_a_long_kernel()
        self.call.insist(self.queue.finish)
        self.apply_effects(aborted=len(self.aborts_begun) > aborts)
        self.compare()
        self.check_callbacks()
        self.renew()

    def stop_a_long_kernel(self):
        event = WebCLEvent()
        with suppress(Interrupted):
            self.call(self.queue.enqueueNDRangeKernel, self.shared.spin, 1, None, [1], [1], None, event)
        began = time.monotonic()
        self.abort(self)
        assert "empty" in repr(event) or event.status < 0, event
        assert time.monotonic() - began < 10, "the kernel was not stopped"

    def abort(self, victim):
        victim.aborts_begun.append(None)
        self.call.insist(victim.queue.abort)
        victim.aborts_ended.append(None)
        self.call.counts["aborts"] += 1

    def enqueue(self, effect, target, method, *arguments):
        """Enqueues a command behind some events. If it has no `effect`, it has to be refused."""
        events = self.gates + [each.event for each in self.pending[-2:]]
        wait_list = self.random.sample(events, min(len(events), self.random.choice((0, 0, 1, 2))))
        pending = Pending(WebCLEvent(), wait_list, effect, target)
        try:
            self.call(method, *arguments, wait_list, pending.event)
        except WebCLException:
            if effect is not None:
                raise
            self.call.counts["refusals"] += 1
            return
        except Interrupted:
            if "empty" not in repr(pending.event):
                self.pending.append(pending)
            raise
        assert effect is not None, f"{method.__name__}{arguments} was not refused"
        self.pending.append(pending)
        if not self.in_order:
            self.call.insist(self.queue.enqueueBarrier)

    def transfer(self, kind, memory, part, places, *numbers):
        host = noise(int(places.max(initial=0)) + 1, len(self.hosts))
        self.hosts.append((host, host.astype(np.int16)))
        outside, reads = Part(self.hosts[-1][1], places), self.random.random() < 0.5
        source, target = (part, outside) if reads else (outside, part)
        method = getattr(self.queue, f"enqueue{'Read' if reads else 'Write'}{kind}")
        self.enqueue(copying(source, target), target, method, memory.thing, False, *numbers, host)

    def span(self):
        return self.random.randrange(-5, SIZE), self.random.randrange(1, 60)

    def rectangle(self):
        return [tuple(self.random.randrange(least, 5) for _ in "xy") for least in (0, 1)]

    def transfer_span(self):
        buffer, (start, count) = self.random.choice(self.buffers), self.span()
        self.transfer("Buffer", buffer, buffer.span(start, count), np.arange(count), start, count)

    def transfer_box(self):
        pick, buffer = self.random.randrange, self.random.choice(self.buffers)
        region = (pick(1, 9), pick(1, 4), pick(1, 3))
        rows = [region[0] + pick(4) for _ in range(2)]
        inside, outside = (
            Box((pick(9), pick(3), pick(2)), region, row, row * region[1] + pick(3)) for row in rows
        )
        numbers = (inside.origin, outside.origin, region, *inside.pitches, *outside.pitches)
        self.transfer("BufferRect", buffer, buffer.at(inside.indices()), outside.indices(), *numbers)

    def transfer_pixels(self):
        image, (origin, region) = self.random.choice(self.images), self.rectangle()
        packed = np.arange(region[0] * region[1] * 4)
        self.transfer("Image", image, image.rectangle(origin, region), packed, origin, region, 0)

    def copy_span(self):
        (source, target), (start, count) = self.random.choices(self.buffers, k=2), self.span()
        part = target.span(end := self.span()[0], count)
        effect = copying(source.span(start, count), part)
        self.enqueue(
            effect, part, self.queue.enqueueCopyBuffer, source.thing, target.thing, start, end, count
        )

    def launch(self):
        """The range may well leave the buffer."""
        buffer, (shift, count), value = (
            self.random.choice(self.buffers),
            self.span(),
            self.random.randrange(256),
        )
        for index, argument in enumerate([buffer.thing, shift, value]):
            self.call.insist(self.kernel.setArg, index, argument)
        part = Part(buffer.store, buffer.indices[max(shift, 0) : max(shift + count, 0)])

        def effect():
            before = part.store[part.indices]
            part.store[part.indices] = np.where(before == UNKNOWN, UNKNOWN, (before + value) % 256)

        for _ in range(self.random.choice((1, 1, 4))):
            self.enqueue(effect, part, self.queue.enqueueNDRangeKernel, self.kernel, 1, None, [count], [1])

    def launch_on_shared_queue(self):
        self.call.counts["shared launches begun"] += 1
        self.call(self.shared.queue.enqueueNDRangeKernel, self.shared.count, 1, None, [1], [1])
        self.call.counts["shared launches returned"] += 1

    def create_gate(self):
        self.gates.append(self.call(self.context.createUserEvent))

    def set_callback(self):
        if self.pending:
            event, token = self.random.choice(self.pending).event, object()
            self.callbacks[token] = 0
            self.call(event.setCallback, webcl.COMPLETE, partial(self.called_back, token))
            self.callbacks[token] = 1

    def called_back(self, token, event):
        self.called.put((token, event.status))

    def abort_any_queue(self):
        self.abort(self.random.choice(self.shared.actors))

    def end_gates(self):
        self.random.shuffle(self.gates)
        self.ends = {}
        for gate in self.gates:
            self.ends[gate] = self.random.choice((0, 0, 0, 0, -1, webcl.INVALID_EVENT))
            if self.ends[gate] == webcl.INVALID_EVENT:
                self.call.insist(gate.release)
                self.call.counts["releases"] += 1
            while self.ends[gate] != webcl.INVALID_EVENT and gate.status > 0:
                with suppress(Interrupted):
                    self.call(gate.setStatus, self.ends[gate])

    def apply_effects(self, aborted):
        for event, wait_list, effect, target in self.pending:
            status = self.ends[event] = event.status
            runs = not any(self.ends[other] for other in wait_list)
            assert status < 0 if not runs else status == 0 or (aborted and status < 0), (
                status,
                runs,
                aborted,
            )
            if status == webcl.COMPLETE:
                effect()
            elif aborted:
                target.store[target.indices] = UNKNOWN

    def compare(self):
        pairs = [*self.hosts, *((self.contents(each), each.store) for each in self.buffers + self.images)]
        assert _agree(pairs), "memory differs from the model"
        self.call.counts["comparisons"] += len(pairs)
        for actual, model in pairs:
            model[:] = actual

    def contents(self, memory):
        data = np.empty(memory.store.size, np.uint8)
        if memory in self.buffers:
            self.call.insist(self.queue.enqueueReadBuffer, memory.thing, True, 0, SIZE, data)
        else:
            self.call.insist(self.queue.enqueueReadImage, memory.thing, True, [0, 0], [SIDE, SIDE], 0, data)
        return data

    def check_callbacks(self):
        """Each that was set comes once, after its command. One whose setting was interrupted may come later."""
        while any(self.callbacks.values()) or not self.called.empty():
            token, status = self.called.get()
            assert token in self.callbacks and status <= webcl.COMPLETE
            del self.callbacks[token]
            self.call.counts["callbacks"] += 1

    def renew(self):
        """Releases or drops an object that has just been in use, and makes another."""
        choice, old = self.random.randrange(30), None
        if choice < 3:
            old, self.buffers[choice] = self.buffers[choice].thing, self.new_buffer()
        elif choice == 3:
            old, self.images[0] = self.images[0].thing, self.new_image()
        elif choice == 4:
            old, self.kernel = self.kernel, self.call.insist(self.shared.program.createKernel, "add_to")
        elif choice == 5:
            self.change_queue()
        elif choice == 6 and self.random.random() < 0.05:
            old = self.call.insist(self.context.createProgram, SOURCE)
            self.call.insist(old.build)
            self.kernel = self.call.insist(old.createKernel, "add_to")
            self.call.counts["builds"] += 1
        if old is not None:
            self.call.insist(old.release)
            self.call.counts["releases"] += 1


def _agree(pairs):
    return all(((model == actual) | (model == UNKNOWN)).all() for actual, model in pairs)


#: Each kind of step, with how often it is taken.
STEPS = {
    Actor.launch: 30,
    Actor.transfer_span: 15,
    Actor.transfer_box: 5,
    Actor.transfer_pixels: 8,
    Actor.copy_span: 12,
    Actor.launch_on_shared_queue: 15,
    Actor.create_gate: 4,
    Actor.set_callback: 8,
    Actor.abort_any_queue: 0.2,
}
