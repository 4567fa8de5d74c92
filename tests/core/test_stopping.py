"""`queue.abort()` and WEBCL_TIMEOUT, on kernels that would run for years."""

import asyncio
import gc
import re
import sys
import threading
import time

import numpy as np
import pytest

import webcl
from tests.processes import ROOT, command_for, output_of, run
from webcl._kernels import slices, tiers
from webcl._runtime import idle

LONG = (ROOT / "benchmarks" / "long.cl").read_text(encoding="utf-8")
SOURCE = (
    LONG
    + """
kernel void mark(global uint* out, ulong value) { out[3] = value; }
kernel void endless(volatile global uint* out, ulong unused) { while (1) { AT_LAST(out[2]) break; } out[1] = 1; }
uint below(uint x, uint n) { volatile uint trips = 0; while (x >= n) { AT_LAST(trips) x = 0; } return x; }
kernel void reduced(global uint* out, ulong n) { out[below(20, n)] = 1; }
kernel void reduced_together(global uint* out, ulong n) {
    volatile uint trips = 0;
    uint x = 20;
    while (x >= n) { AT_LAST(trips) x = 0; }
    out[x] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
}
"""
)
LOOPING = [name for name in re.findall(r"kernel void (\w+)", LONG) if name != "wide"]
# A GPU may be shared, and a failing test must not hold it. There the kernels end by themselves within seconds.
ON_GPU = bool(
    webcl.createContext().getInfo(webcl.CONTEXT_DEVICES)[0].getInfo(webcl.DEVICE_TYPE) & webcl.DEVICE_TYPE_GPU
)
YEARS = 2**25 if ON_GPU else 2**62
AT_LAST = f"#define AT_LAST(count) if ({f'count++ > {YEARS}' if ON_GPU else 0})"


def line_of(text):
    return SOURCE[: SOURCE.index(text)].count("\n") + 1


class Bench:
    def __init__(self, properties=0, source=SOURCE):
        self.context = webcl.createContext()
        self.queue = self.context.createCommandQueue(None, properties)
        self.program = self.context.createProgram(f"{AT_LAST}\n#line 1\n{source}")
        self.program.build()
        self.whole = self.context.createBuffer(webcl.MEM_READ_WRITE, 128)
        self.out = self.whole.createSubBuffer(webcl.MEM_READ_WRITE, 0, 16)
        self.kernels = {}

    def launch(self, name, limit=YEARS, size=(256,), local=(64,), wait=None, queue=None):
        kernel = self.kernels.get(name) or self.kernels.setdefault(name, self.program.createKernel(name))
        kernel.setArg(0, self.out)
        kernel.setArg(1, limit)
        event, queue = webcl.WebCLEvent(), queue or self.queue
        queue.enqueueNDRangeKernel(kernel, len(size), None, size, local, wait, event)
        return event

    def start(self, *args, **named):
        """Launches a kernel, and waits until it is running."""
        event = self.launch(*args, **named)
        self.queue.flush()
        while not ON_GPU and status(event) > webcl.RUNNING and not self.queue._state.handle.held:
            time.sleep(0.001)
        time.sleep(0.03)
        return event

    def words(self):
        words = np.zeros(32, np.uint32)
        self.queue.enqueueReadBuffer(self.whole, True, 0, words.nbytes, words)
        return words


def status(event):
    return event.getInfo(webcl.EVENT_COMMAND_EXECUTION_STATUS)


@pytest.fixture
def make():
    made = []
    yield lambda *args, **named: made.append(Bench(*args, **named)) or made[-1]
    for bench in made:
        bench.queue.abort()


@pytest.fixture(params=["guarded", "proved"])
def tier(request, monkeypatch):
    monkeypatch.setattr(tiers, "PRICE", 0 if request.param == "proved" else 1e30)


@pytest.mark.parametrize("name", LOOPING)
def test_abort_stops_a_loop_and_the_next_launch_is_right(make, tier, name):
    bench = make()
    before, running = bench.launch("mark", 7), bench.start(name)
    waiting = bench.launch("mark", 8)
    bench.queue.abort()
    assert (status(before), status(running) < 0, status(waiting) < 0) == (webcl.COMPLETE, True, True)
    words = bench.words()
    assert (words[1], words[4:].any()) == (0, False)
    assert name == "contending" or words[3] == 7
    bench.queue.enqueueWriteBuffer(bench.out, True, 0, 16, np.zeros(4, np.uint32))
    again = bench.launch(name, 5)
    assert (bench.words()[1] != 0, status(again)) == (True, webcl.COMPLETE)


@pytest.mark.parametrize("name", ["reduced", "reduced_together"])
def test_a_loop_that_is_cut_short_leaves_no_access_unguarded(make, tier, name):
    bench = make()
    bench.start(name, 4)
    bench.queue.abort()
    assert not bench.words()[4:].any()


@pytest.mark.parametrize(("size", "local"), [((1 << 20, 1 << 16), (64, 1)), ((2**31 - 1, 1), None)])
def test_abort_stops_a_huge_range(make, size, local):
    bench = make()
    running = bench.start("wide", size=size, local=local)
    bench.queue.abort()
    assert (status(running) < 0, bench.words()[1]) == (True, 0)


@pytest.mark.parametrize("local", [None, (2, 3, 1)])
def test_slices_see_the_whole_range(make, tier, monkeypatch, local):
    monkeypatch.setattr(slices, "_limits", lambda device: (2, 12))
    functions = [
        "global_id",
        "global_size",
        "global_offset",
        "group_id",
        "num_groups",
        "local_id",
        "local_size",
    ]
    bench = make(
        source=f"""
        void note(global uint* row, uint axis) {{ {"".join(f"*row++ += get_{each}(axis);" for each in functions)} }}
        kernel void k(global uint* out) {{
            uint item = ((get_global_id(2) - 3) * 9 + get_global_id(1) - 2) * 10 + get_global_id(0) - 1;
            for (uint axis = 0; axis < 3; axis++) note(out + (item * 3 + axis) * 7, axis);
        }}"""
    )
    seen, kernel = np.zeros((4, 9, 10, 3, 7), np.uint32), bench.program.createKernel("k")
    kernel.setArg(0, buffer := bench.context.createBuffer(webcl.MEM_READ_WRITE, seen.nbytes))
    bench.queue.enqueueNDRangeKernel(kernel, 3, (1, 2, 3), (10, 9, 4), local)
    bench.queue.enqueueReadBuffer(buffer, True, 0, seen.nbytes, seen)
    size, offset, group = np.array([10, 9, 4]), np.array([1, 2, 3]), np.array(local or seen[0, 0, 0, :, 6])
    place = np.stack(np.indices((4, 9, 10))[::-1], axis=-1)
    expected = [place + offset, size, offset, place // group, size // group, place % group, group]
    assert (seen == np.stack(np.broadcast_arrays(*expected), axis=-1)).all()


@pytest.mark.parametrize("properties", [0, webcl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE])
def test_abort_fails_what_waits_for_a_user_event_and_runs_other_transfers(make, properties):
    bench = make(properties)
    gate, written = bench.context.createUserEvent(), webcl.WebCLEvent()
    held = [bench.launch("mark", 1, wait=[gate]) for _ in range(3)]
    bench.queue.enqueueWriteBuffer(bench.whole, False, 64, 4, np.uint32([9]), None, written)
    bench.queue.abort()
    gate.setStatus(webcl.COMPLETE)
    assert [status(each) < 0 for each in (*held, written)] == [True, True, True, False]
    assert bench.words()[[3, 16]].tolist() == [0, 9]


def test_what_needed_a_stopped_kernel_fails_and_other_queues_go_on(make):
    bench = make()
    other, read = bench.context.createCommandQueue(), webcl.WebCLEvent()
    running = bench.start("endless", size=(1,), local=None)
    other.enqueueReadBuffer(bench.whole, False, 0, 4, np.zeros(1, np.uint32), [running], read)
    independent = bench.launch("mark", 5, queue=other)
    bench.queue.abort()
    other.finish()
    assert (status(read), status(independent)) == (webcl.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, 0)
    with pytest.raises(webcl.WebCLException, match=r"abort\(\)"):
        webcl.waitForEvents([running])


def test_abort_from_another_thread_ends_a_wait_and_calls_back(make):
    bench, called = make(), threading.Event()
    bench.start("endless").setCallback(webcl.COMPLETE, lambda *_: called.set())
    threading.Timer(0.05, bench.queue.abort).start()
    bench.queue.finish()
    assert called.wait(60)


def test_a_repeated_launch_runs_after_an_abort(make):
    bench = make()
    for value in range(1, 200):
        event = bench.launch("mark", value)
        assert (bench.words()[3], status(event)) == (value, webcl.COMPLETE)
        bench.queue.abort()
        assert status(event) == webcl.COMPLETE
    assert len(bench.queue._state.handle.other_flags) <= 2  # An abort raises two.


def use_a_new_buffer(bench, spare):
    bench.out = bench.context.createBuffer(webcl.MEM_READ_WRITE, 16, np.zeros(4, np.uint32))
    bench.launch("mark", 1)


def use_a_new_image(bench, spare):
    image = bench.context.createImage(webcl.MEM_READ_WRITE, {"width": 2, "height": 2}, np.zeros(16, np.uint8))
    bench.queue.enqueueCopyImageToBuffer(image, bench.whole, [0, 0], [2, 2], 0)


MEANWHILE = {
    "a_new_kernel": lambda bench, spare: bench.launch("counted", 1),
    "a_new_buffer": use_a_new_buffer,
    "a_new_image": use_a_new_image,
    "a_release": lambda bench, spare: spare.pop().context.releaseAll(),
    "a_drop": lambda bench, spare: (spare.clear(), gc.collect()),
}


@pytest.mark.parametrize("name", MEANWHILE)
def test_making_and_freeing_objects_does_not_wait_for_an_endless_kernel(make, name):
    bench, spare = make(), [Bench()]
    for each in (bench, spare[0]):
        each.launch("mark", 1)
        each.words()
    del each
    running = bench.start("endless", size=(1,), local=None)
    MEANWHILE[name](bench, spare)
    time.sleep(0.03)  # Some freeing is done in the background.
    bench.queue.abort()
    assert status(running) < 0


@pytest.mark.parametrize(
    "then",
    [
        lambda bench: bench.context.createProgram("kernel void other(global int* a) { *a = 1; }").build(),
        lambda bench: [bench.launch("mark", 1) for _ in range(500)],
    ],
    ids=["a build", "many launches"],
)
def test_a_timeout_ends_a_kernel_that_other_calls_have_to_wait_for(make, monkeypatch, then):
    monkeypatch.setenv("WEBCL_TIMEOUT", "0.05")
    bench = make()
    bench.launch("endless", size=(1,), local=None)
    then(bench)
    with pytest.raises(webcl.WebCLException, match="'endless' was stopped, in the loop"):
        bench.queue.finish()


def test_what_was_released_during_a_kernel_is_freed_after_it(make, monkeypatch):
    monkeypatch.setattr(idle, "_wanted", True)
    bench = make()
    buffer = bench.context.createBuffer(webcl.MEM_READ_WRITE, 16)
    handle = buffer._state.handle
    bench.start("endless")
    buffer.release()
    before = sys.getrefcount(handle)
    bench.queue.abort()
    bench.context.createBuffer(webcl.MEM_READ_WRITE, 16)
    assert (before, sys.getrefcount(handle)) == (3, 2)


def test_a_callback_frees_what_it_releases(make, monkeypatch):
    monkeypatch.setattr(idle, "_wanted", True)
    bench, called = make(), threading.Event()
    buffer = bench.context.createBuffer(webcl.MEM_READ_WRITE, 16)
    handle = buffer._state.handle
    bench.queue.finish(lambda: (buffer.release(), called.set()))
    assert (called.wait(60), sys.getrefcount(handle)) == (True, 2)


def test_a_kernel_that_fills_local_memory_still_runs(make):
    most = webcl.createContext().getInfo(webcl.CONTEXT_DEVICES)[0].getInfo(webcl.DEVICE_LOCAL_MEM_SIZE) - 16
    bench = make(
        source=f"""{SOURCE} kernel void full(global uint* out, ulong n) {{
            local uchar room[{most}];
            room[n] = 5; barrier(CLK_LOCAL_MEM_FENCE); out[3] = room[{most - 1}];
        }}"""
    )
    bench.launch("full", most - 1)
    assert bench.words()[3] == 5
    bench.start("endless")
    bench.queue.abort()


def test_a_native_kernel_cannot_be_stopped():
    native = type(webcl.WebCL)()
    native.enableExtension("WEBCL_native")
    with pytest.raises(webcl.WebCLException, match=r"INVALID_OPERATION.*cannot be stopped"):
        native.createContext().createCommandQueue().abort()


async def awaited(event):
    await event


WAITS = {
    "finish": lambda bench, event: bench.queue.finish(),
    "read": lambda bench, event: bench.words(),
    "events": lambda bench, event: webcl.waitForEvents([event]),
    "await": lambda bench, event: asyncio.run(awaited(event)),
}


@pytest.mark.parametrize(
    ("wait", "name", "loop"),
    [
        ("finish", "endless", "while (1) {"),
        ("read", "nested", "for (ulong i = 0; i < limit; i++)\n        for (uint j"),
        ("events", "calling", "while (limit--) x = next"),
        ("await", "counted", "for (ulong i = 0; i < limit; i++) x = mixed"),
    ],
)
def test_the_wait_that_meets_a_timeout_names_the_loop(make, monkeypatch, wait, name, loop):
    monkeypatch.setenv("WEBCL_TIMEOUT", "0.05")
    bench = make()
    event, later = bench.launch(name, size=(1,), local=None), bench.launch("mark", 3)
    with pytest.raises(webcl.WebCLException) as caught:
        WAITS[wait](bench, event)
    assert caught.value.name == "OUT_OF_RESOURCES"
    assert f"{name!r} was stopped" in caught.value.message and "WEBCL_TIMEOUT" in caught.value.message
    blamed = int(re.search(r"line (\d+)", caught.value.message)[1])
    assert blamed == line_of(loop) or (name == "nested" and blamed == line_of(loop) + 1)
    assert (bench.words()[3], status(event) < 0, status(later)) == (3, True, webcl.COMPLETE)


def test_a_timeout_names_the_loop_of_a_kernel_that_has_run_on_a_queue_with_none(make, monkeypatch):
    monkeypatch.setattr(tiers, "PRICE", 0)
    bench = make()
    bench.start("endless", size=(1,), local=None)
    bench.queue.abort()
    monkeypatch.setenv("WEBCL_TIMEOUT", "0.05")
    timed = bench.context.createCommandQueue()
    timed.enqueueNDRangeKernel(bench.kernels["endless"], 1, None, (1,), None)
    with pytest.raises(webcl.WebCLException, match=f"line {line_of('kernel void endless')},"):
        timed.finish()


def test_a_wait_on_another_queue_meets_a_timeout_only_if_it_follows_the_launch(make, monkeypatch):
    monkeypatch.setenv("WEBCL_TIMEOUT", "0.05")
    bench, marks = make(), [webcl.WebCLEvent(), webcl.WebCLEvent()]
    middle, last, apart = (bench.context.createCommandQueue() for _ in range(3))
    launch = bench.launch("endless", size=(1,), local=None)
    bench.queue.enqueueMarker(marks[0])
    middle.enqueueWaitForEvents(marks[:1])
    middle.enqueueMarker(marks[1])
    while status(launch) >= 0:
        time.sleep(0.01)
    apart.finish()
    with pytest.raises(webcl.WebCLException, match="'endless' was stopped"):
        last.enqueueReadBuffer(bench.out, True, 0, 4, np.zeros(1, np.uint32), marks[1:])


def test_a_callback_is_warned_of_a_timeout(make, monkeypatch):
    monkeypatch.setenv("WEBCL_TIMEOUT", "0.05")
    bench, called = make(), threading.Event()
    with pytest.warns(RuntimeWarning, match="'endless' was stopped"):
        bench.launch("endless", size=(1,), local=None)
        bench.queue.finish(called.set)
        assert called.wait(60)


def test_time_spent_waiting_is_not_a_timeout(make, monkeypatch):
    monkeypatch.setenv("WEBCL_TIMEOUT", "1")
    bench = make()
    gate = bench.context.createUserEvent()
    event = bench.launch("mark", 3, wait=[gate])
    time.sleep(1.2)
    gate.setStatus(webcl.COMPLETE)
    assert (bench.words()[3], status(event)) == (3, webcl.COMPLETE)


def test_a_huge_range_times_out(make, monkeypatch):
    monkeypatch.setenv("WEBCL_TIMEOUT", "0.05")
    bench = make()
    bench.launch("wide", size=(1 << 20, 1 << 17), local=(64, 1))
    with pytest.raises(webcl.WebCLException, match="'wide' was stopped, after"):
        bench.queue.finish()


@pytest.mark.parametrize("text", ["soon", "-1", "nan", "2s"])
def test_a_bad_timeout_is_refused(monkeypatch, text):
    monkeypatch.setenv("WEBCL_TIMEOUT", text)
    with pytest.raises(webcl.WebCLException, match="WEBCL_TIMEOUT must be a number of seconds"):
        webcl.createContext().createCommandQueue()


ENDLESS = """
import os, signal, threading, webcl
from tests.core.test_stopping import Bench, status
signal.signal(signal.SIGINT, signal.default_int_handler)
bench = Bench()
event = bench.start("endless")
"""
INTERRUPT = "threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()"


def test_a_caught_ctrl_c_leaves_the_kernel_running_and_says_how_to_stop_it():
    catching = """
        try:
            bench.queue.finish()
        except KeyboardInterrupt as interrupt:
            print(status(event) > 0, *interrupt.__notes__)
        bench.queue.abort()
    """
    assert output_of(ENDLESS, INTERRUPT, catching).startswith(
        "True The kernel 'endless' is still running. queue.abort()"
    )


@pytest.mark.parametrize("ending", [f"{INTERRUPT}; bench.queue.finish()", "1 / 0"])
def test_a_program_that_dies_stops_its_kernel(ending):
    last = "import atexit; atexit.register(lambda: print(event._state.handle.status() < 0))"
    assert run(command_for(last, ENDLESS, ending)).stdout.strip() == "True"


@pytest.mark.parametrize("ending", ["", "bench.queue.release(); threading.Event().wait(1)"])
def test_a_timeout_that_no_wait_met_is_told_at_exit(ending):
    result = run(command_for(ENDLESS, ending), WEBCL_TIMEOUT="0.2")
    assert (result.returncode, "'endless' was stopped" in result.stderr) == (0, True)
