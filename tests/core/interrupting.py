"""Raises KeyboardInterrupt at each successive instruction of a kind of call, and checks the state after each.

`python -m tests.core.interrupting [KIND...]` prints how many instructions it tried for each kind. A kind is a
generator: it prepares, yields the call, and is then told whether that returned.

It tries the instructions that follow a call or begin a line, and passes over the code that only checks and computes.
With `--all` it tries every instruction, which takes some minutes.
"""

import dis
import faulthandler
import inspect
import os
import re
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from itertools import pairwise
from queue import SimpleQueue

import numpy as np

import webcl
from webcl import WebCLEvent, WebCLException
from webcl._kernels import tiers
from webcl._runtime import background

PATIENCE = 120
SOURCE = """
kernel void add(global int* a, int n) { atomic_add(&a[get_global_id(0)], n); }
kernel void endless(global volatile int* a) { while (a[1] >= 0) a[2]++; }
"""
KINDS = {}
#: The modules that change what outlives a call.
STATEFUL = re.compile(
    r"threading|webcl\._(runtime|driver|api\.(resource|events)|memory\.(objects|transfers)"
    r"|kernels\.(?!ndrange|slices|tiers|build_))"
)


def kind(function):
    KINDS[function.__name__] = function
    return function


class Rig:
    def __init__(self):
        self.context = webcl.createContext()
        self.device = self.context.getInfo(webcl.CONTEXT_DEVICES)[0]
        self.queue = self.context.createCommandQueue()
        self.program = self.context.createProgram(SOURCE)
        self.program.build()
        self.buffer = self.new_buffer()
        self.add, self.endless = self.adder(), self.program.createKernel("endless")
        self.endless.setArg(0, self.buffer)
        self.elsewhere = ThreadPoolExecutor(1)
        self.spare = {}

    def new_buffer(self, data=None):
        return self.context.createBuffer(webcl.MEM_READ_WRITE, 64, data)

    def adder(self):
        kernel = self.program.createKernel("add")
        kernel.setArg(0, self.buffer)
        kernel.setArg(1, 1)
        return kernel

    def once(self, name, make):
        if name not in self.spare:
            self.spare[name] = make()
        return self.spare[name]

    def launch(self, wait=None, event=None, *, kernel=None, queue=None, size=1):
        (queue or self.queue).enqueueNDRangeKernel(kernel or self.add, 1, None, [size], [1], wait, event)
        return event

    def read(self, buffer=None):
        result = np.zeros(16, np.int32)
        self.queue.enqueueReadBuffer(buffer or self.buffer, True, 0, 64, result)
        return result

    def count(self):
        return self.read()[0]

    def still_works(self):
        """For another thread, which a lock that was left held would stop."""
        before, gate, called = self.count(), self.context.createUserEvent(), SimpleQueue()
        self.add.setArg(1, 1)
        self.launch([gate], WebCLEvent()).setCallback(webcl.COMPLETE, called.put)
        gate.setStatus(webcl.COMPLETE)
        assert called.get().status == webcl.COMPLETE
        assert self.count() == before + 1

    def flush_callbacks(self):
        while not background.idle():
            time.sleep(0.0001)


def at_most_once(times, returned):
    assert times == 1 or (times == 0 and not returned), times


def launching(rig, call, event=None, then=lambda: None):
    before = rig.count()
    returned = yield call
    then()
    at_most_once(times := rig.count() - before, returned)
    if event is not None:
        assert event.status == webcl.COMPLETE if times else "empty" in repr(event)


@kind
def repeated_launch(rig):
    rig.launch()
    yield from launching(rig, partial(rig.launch, None, event := WebCLEvent()), event)


@kind
def launch_of_a_new_range(rig):
    rig.launch(size=2)
    yield from launching(rig, partial(rig.launch, None, event := WebCLEvent()), event)


@kind
def launch_after_another(rig):
    wait = [rig.launch(None, WebCLEvent())]
    yield from launching(rig, partial(rig.launch, wait, event := WebCLEvent()), event)


@kind
def held_launch(rig):
    gate, event, later = rig.context.createUserEvent(), WebCLEvent(), WebCLEvent()

    def then():
        rig.launch(None, later)
        assert "empty" in repr(event) or later.status == webcl.QUEUED, "it was overtaken"
        rig.add.setArg(1, -1)
        rig.launch()
        gate.setStatus(webcl.COMPLETE)

    yield from launching(rig, partial(rig.launch, [gate], event), event, then)


@kind
def launch_with_a_time_limit(rig):
    os.environ["WEBCL_TIMEOUT"] = "0.0001"
    queue = rig.once("timed", rig.context.createCommandQueue)
    del os.environ["WEBCL_TIMEOUT"]
    returned = yield partial(rig.launch, [], event := WebCLEvent(), kernel=rig.endless, queue=queue)
    with suppress(WebCLException):
        queue.finish()
    assert ("empty" in repr(event) and not returned) or event.status < 0


@kind
def launch_that_builds(rig):
    """Its variant is forgotten for each round. The driver's program is not, since a build takes too long."""
    if "builder" not in rig.spare:
        program = rig.context.createProgram(SOURCE)
        program.build()
        kernel = program.createKernel("add")
        [executable] = kernel._state.handle.values()
        executable._build = cache(executable._build)
        rig.spare["builder"] = kernel, executable._tiers["add"]
    kernel, variants = rig.spare["builder"]
    price, tiers.PRICE, variants._earned = tiers.PRICE, 0, []
    kernel._state.plan.clear()
    kernel.setArg(0, rig.buffer)
    kernel.setArg(1, 1)
    yield from launching(rig, partial(rig.launch, kernel=kernel, size=3))
    before = rig.count()
    rig.launch(kernel=kernel, size=3)
    tiers.PRICE = price
    assert rig.count() == before + 1 and variants._earned


@kind
def barrier(rig):
    properties = rig.device.getInfo(webcl.DEVICE_QUEUE_PROPERTIES) & 1
    queue = rig.once("unordered", lambda: rig.context.createCommandQueue(None, properties))
    gate, before = rig.context.createUserEvent(), rig.count()
    rig.launch([gate], queue=queue)
    returned = yield queue.enqueueBarrier
    later = rig.launch(None, WebCLEvent(), queue=queue)
    assert later.status == webcl.QUEUED or not returned
    assert queue.enqueueMarker().status == webcl.QUEUED
    gate.setStatus(webcl.COMPLETE)
    queue.finish()
    assert rig.count() == before + 2


@kind
def enqueue_wait_for_events(rig):
    gate, before = rig.context.createUserEvent(), rig.count()
    returned = yield partial(rig.queue.enqueueWaitForEvents, [gate])
    events = [rig.launch(None, WebCLEvent()) for _ in range(2)]
    gate.setStatus(-1)
    ran = rig.count() - before
    assert [event.status for event in events] == [0 if ran else -14] * 2 and ran in (0, 0 if returned else 2)


@kind
def set_number(rig):
    rig.launch()
    before = rig.count()
    returned = yield partial(rig.add.setArg, 1, 2)
    rig.launch()
    at_most_once(rig.count() - before - 1, returned)


@kind
def set_buffer(rig):
    """A kernel that had the small buffer with the size of the large one would write to the rest of the parent."""
    parent = rig.new_buffer()
    small = parent.createSubBuffer(webcl.MEM_READ_WRITE, 0, 8)
    rig.launch(size=16)
    before = rig.count()
    returned = yield partial(rig.add.setArg, 0, small)
    rig.launch(size=16)
    at_most_once(times := rig.read(parent)[0], returned)
    assert (rig.count() - before, rig.read(parent)[2:].any()) == (1 - times, False)
    rig.add.setArg(0, rig.buffer)


def ending_a_gate(rig, end, ends_with):
    gate, called, before = rig.context.createUserEvent(), [], rig.count()
    events = [rig.launch([gate], WebCLEvent()) for _ in range(2)]
    for event in (gate, *events):
        event.setCallback(webcl.COMPLETE, called.append)
    returned = yield partial(end, gate)
    if events[0].status == webcl.QUEUED and "SUBMITTED" in repr(gate):
        assert not returned
        end(gate)
    assert rig.count() - before == (2 if ends_with == webcl.COMPLETE else 0)
    rig.flush_callbacks()
    assert [event.status for event in events] == [ends_with] * 2
    assert len(called) == (2 if "released" in repr(gate) else 3)


@kind
def set_status(rig):
    yield from ending_a_gate(rig, lambda gate: gate.setStatus(webcl.COMPLETE), webcl.COMPLETE)


@kind
def release_user_event(rig):
    yield from ending_a_gate(rig, lambda gate: gate.release(), -14)


@kind
def set_status_of_a_lone_event(rig):
    gate, before = rig.context.createUserEvent(), rig.count()
    yield partial(gate.setStatus, webcl.COMPLETE)
    if gate.status > 0:
        gate.setStatus(webcl.COMPLETE)
    rig.launch([gate])
    assert rig.count() == before + 1


@kind
def drop_user_event(rig):
    gates = [rig.context.createUserEvent()]
    event = rig.launch(gates, WebCLEvent())
    yield lambda: gates.clear()
    gates.clear()
    rig.queue.finish()
    assert event.status < 0


def calling_back(rig, subscribe):
    event, called, later = rig.launch(None, WebCLEvent()), [], SimpleQueue()
    returned = yield partial(subscribe, event, lambda: called.append(1))
    event.setCallback(webcl.COMPLETE, later.put)
    later.get()
    rig.flush_callbacks()
    at_most_once(len(called), returned)


@kind
def set_callback(rig):
    yield from calling_back(rig, lambda event, job: event.setCallback(webcl.COMPLETE, job))


@kind
def finish_with_callback(rig):
    yield from calling_back(rig, lambda _, job: rig.queue.finish(job))


@kind
def wait_with_callback(rig):
    yield from calling_back(rig, lambda event, job: webcl.waitForEvents([event], job))


@kind
def finish(rig):
    """It waits for a held command first, and then for the driver."""
    gate, before = rig.context.createUserEvent(), rig.count()
    rig.launch([gate])
    rig.launch(kernel=rig.endless)
    timer = threading.Timer(0.003, lambda: (gate.setStatus(0), time.sleep(0.001), rig.queue.abort()))
    timer.start()
    yield rig.queue.finish
    timer.join()
    assert rig.count() - before in (0, 1)


@kind
def abort(rig):
    gate = rig.context.createUserEvent()
    events = [rig.launch(None, WebCLEvent(), kernel=rig.endless), rig.launch([gate], WebCLEvent())]
    returned = yield rig.queue.abort
    if events[1].status > 0:
        assert not returned and events[0].status > 0
        rig.queue.abort()
    rig.queue.finish()
    assert all(event.status < 0 for event in events)


def writing(rig, write):
    buffer, data = rig.new_buffer(), np.arange(1, 17, dtype=np.int32)
    returned = yield partial(write, buffer, data)
    assert (rig.read(buffer) == data).all() or not (returned or rig.read(buffer).any())


@kind
def blocking_write(rig):
    rig.queue.finish()
    yield from writing(rig, lambda buffer, data: rig.queue.enqueueWriteBuffer(buffer, True, 0, 64, data))


@kind
def copy_with_an_event(rig):
    source, event = rig.once("ones", lambda: rig.new_buffer(data=np.ones(16, np.int32))), WebCLEvent()
    target = rig.new_buffer()
    returned = yield partial(rig.queue.enqueueCopyBuffer, source, target, 0, 0, 64, None, event)
    at_most_once(times := rig.read(target)[0], returned)
    assert event.status == webcl.COMPLETE if times else "empty" in repr(event)


@kind
def read_with_an_event(rig):
    result, event = np.full(16, -1, np.int32), WebCLEvent()
    returned = yield partial(rig.queue.enqueueReadBuffer, rig.buffer, False, 0, 64, result, None, event)
    rig.queue.finish()
    at_most_once(times := result[-1] != -1, returned)
    assert event.status == webcl.COMPLETE if times else "empty" in repr(event)


@kind
def write_behind_an_endless_kernel(rig):
    def write(buffer, data):
        rig.queue.enqueueWriteBuffer(buffer, False, 0, 64, data)

    rig.launch(kernel=rig.endless)
    steps = writing(rig, write)
    returned = yield next(steps)
    rig.queue.abort()
    with suppress(StopIteration):
        steps.send(returned)


@kind
def create_buffer(rig):
    context = rig.once("own", webcl.createContext)
    yield partial(context.createBuffer, webcl.MEM_READ_WRITE, 1 << 19)
    context.createBuffer(webcl.MEM_READ_WRITE, 1 << 19)


@kind
def create_sub_buffer(rig):
    parent = rig.new_buffer(np.arange(16, dtype=np.int32))
    yield partial(parent.createSubBuffer, webcl.MEM_READ_WRITE, 0, 64)
    assert rig.read(parent.createSubBuffer(webcl.MEM_READ_WRITE, 0, 64))[15] == 15


@kind
def map_and_unmap(rig):
    def write(buffer, data):
        view = rig.queue.enqueueMapBuffer(buffer, True, webcl.MAP_WRITE, 0, 64)
        np.asarray(view).view(np.int32)[:] = data
        rig.queue.enqueueUnmapMemObject(buffer, view)

    yield from writing(rig, write)


@kind
def create_queue_and_release_all(rig):
    context, made = webcl.createContext(), []
    yield lambda: (made.append(context.createCommandQueue()), context.releaseAll())
    assert {"released" in repr(each) for each in (context, *made)} in ({True}, {False})
    context.releaseAll()
    assert all("released" in repr(each) for each in (context, *made))


@kind
def create_kernel(rig):
    yield partial(rig.program.createKernel, "add")
    assert rig.elsewhere.submit(rig.adder).result()


@kind
def release_an_argument(rig):
    buffer = rig.new_buffer()
    rig.add.setArg(0, buffer)
    rig.launch()
    returned = yield buffer.release
    try:
        rig.launch()
        assert not returned and rig.read(buffer)[0] == 2
    except WebCLException as error:
        assert error.name == "INVALID_KERNEL_ARGS" and "released" in repr(buffer)
    rig.add.setArg(0, rig.buffer)


@kind
def release_kernel(rig):
    kernel = rig.adder()
    yield kernel.release
    assert "released" in repr(kernel) or kernel.getInfo(webcl.KERNEL_NUM_ARGS) == 2
    rig.elsewhere.submit(kernel.release).result()


def building(rig, callback):
    program = rig.once("program", lambda: rig.context.createProgram("kernel void k(int n) {}"))
    options = f"-DUNUSED={int('UNUSED=0' in program.getBuildInfo(rig.device, webcl.PROGRAM_BUILD_OPTIONS))}"
    returned = yield partial(program.build, None, options, callback)
    if callback is not None:
        rig.flush_callbacks()
    happened = program.getBuildInfo(rig.device, webcl.PROGRAM_BUILD_OPTIONS) == options
    at_most_once(happened, returned)
    assert program.getBuildInfo(rig.device, webcl.PROGRAM_BUILD_STATUS) in (0, webcl.BUILD_NONE)
    return happened


@kind
def build(rig):
    yield from building(rig, None)


@kind
def build_with_callback(rig):
    called = []
    happened = yield from building(rig, lambda: called.append(1))
    assert len(called) == happened


@cache
def likeliest(code):
    """The offsets in `code` at which to interrupt by default."""
    after_calls = {b.offset for a, b in pairwise(dis.get_instructions(code)) if a.opname.startswith("CALL")}
    return after_calls | {offset for offset, _ in dis.findlinestarts(code)}


def interrupt_somewhere_new(call, tried, everywhere):
    """Interrupts `call` at the first instruction that is not among those `tried`. False if there was none."""

    def enter(frame, *_):
        if everywhere or STATEFUL.match(frame.f_globals.get("__name__", "")):
            frame.f_trace = step  # Python 3.13 heeds the next line only after this one.
            frame.f_trace_opcodes, frame.f_trace_lines = True, False
            return step

    def step(frame, event, _):
        if (
            event == "opcode"
            # From Python 3.12, closing a generator runs instructions of no line, at which no signal is handled.
            and (frame.f_lineno or not frame.f_code.co_flags & inspect.CO_GENERATOR)
            and (everywhere or frame.f_lasti in likeliest(frame.f_code))
            and (place := (id(frame.f_code), frame.f_lasti, frame.f_back.f_lasti)) not in tried
        ):
            tried.add(place)
            raise KeyboardInterrupt
        return step

    known = len(tried)
    sys._getframe().f_trace_opcodes = True  # Python 3.12 needs this before it traces instructions at all.
    sys.settrace(enter)
    try:
        _kept = call()  # On a GPU, dropping a buffer runs a finalizer, in which Python discards an exception.
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(None)
    assert len(tried) == known, "the interrupt was lost"
    return False


def try_every_instruction(rig, steps_of, everywhere):
    tried, interrupted = set(), None
    while interrupted is not False:
        faulthandler.dump_traceback_later(PATIENCE, exit=True)
        steps = steps_of(rig)
        call = next(steps)
        # The first round loads whatever is loaded at first use.
        if interrupted is None:
            call()
        returned = interrupted is None or not interrupt_somewhere_new(call, tried, everywhere)
        with suppress(StopIteration):
            steps.send(returned)
        rig.elsewhere.submit(rig.still_works).result()
        interrupted = interrupted is None or not returned
    return len(tried)


if __name__ == "__main__":
    shared, wanted = Rig(), "--all" in sys.argv
    for name in [each for each in sys.argv[1:] if each != "--all"] or KINDS:
        print(name, try_every_instruction(shared, KINDS[name], wanted), threading.active_count(), flush=True)
