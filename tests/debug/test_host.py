"""The checks on the host: types, numbers, the order of commands, and arrays that are still in use."""

import asyncio
import inspect
import threading

import numpy as np
import pytest

import webcl
from tests.processes import output_of
from webcl import WebCLEvent
from webcl._debug.ordering import WINDOW

SOURCE = "".join(
    f"kernel void on_{type}(global {type} *a) {{ a[get_global_id(0)] += ({type})(1); }}\n"
    for type in ("float", "int", "uchar4", "long")
) + (
    """typedef struct { int a; float b; } Pair;
    kernel void on_struct(global Pair *a) { a->a++; }
    kernel void look(global int *a, global int *b) { b[get_global_id(0)] = a[get_global_id(0)]; }
    kernel void numbers(int i, uchar2 u, float f) {}"""
)


def line():
    return inspect.currentframe().f_back.f_lineno


@pytest.fixture
def program(rig):
    return rig.build(SOURCE)


def ones(dtype=np.int32):
    return np.ones(64, dtype)


@pytest.mark.parametrize(
    ("type", "dtype", "named"),
    [
        ("float", "f8", "float64"),
        ("float", "i4", "int32"),
        ("int", "i8", "int64"),
        ("int", "?", "bool"),
        ("int", ">i4", "big-endian int32"),
    ],
)
def test_an_array_of_the_wrong_type(rig, program, type, dtype, named):
    array = ones(dtype)
    buffer, created = rig.context.createBuffer(webcl.MEM_READ_WRITE, array.nbytes, array), line()
    (finding,) = rig.run(program, f"on_{type}", buffer)
    assert f"createBuffer at test_host.py:{created} filled a buffer from an array of {named}, but" in finding
    assert f"`global {type}* a`; use an array of {type}32" in finding
    assert (rig.last[0].filename, rig.last[0].lineno) == (__file__, created)
    _, read = rig.queue.enqueueReadBuffer(buffer, True, 0, array.nbytes, array), line()
    (finding,) = rig.told()
    assert f"enqueueReadBuffer at test_host.py:{read} read a buffer into an array of {named}" in finding


def test_arrays_that_suit(rig, program):
    for name, arrays in {
        "on_float": [ones(np.float32), ones(np.uint8), ones(np.complex64), ones("i4,f4")],
        "on_int": [ones(np.uint32), ones(np.int8)],
        "on_uchar4": [ones(np.uint32), ones(bool)],
        "on_long": [ones(np.uint64), webcl.Int32Array([1, 0])],
        "on_struct": [ones(np.float32), ones(np.float64)],
    }.items():
        for array in arrays:
            assert rig.run(program, name, array) == [], (name, array.dtype)
    assert rig.run(program, "on_float", rig.buffer(np.zeros(4))) == []


def test_only_the_bytes_that_a_kernel_uses_are_held_to_its_type(rig, program):
    mixed, copy = rig.buffer(ones()), rig.buffer(ones())
    rig.queue.enqueueWriteBuffer(mixed, True, 128, 128, ones(np.float32))
    rig.queue.enqueueCopyBuffer(mixed, copy, 128, 0, 4)
    assert rig.run(program, "on_int", mixed, items=32) == []
    assert rig.run(program, "on_float", mixed.createSubBuffer(webcl.MEM_READ_WRITE, 0, 4)) == []
    for buffer, items in (mixed, 33), (copy, 1):
        (finding,) = rig.run(rig.build(SOURCE), "on_int", buffer, items=items)
        assert "enqueueWriteBuffer at" in finding


@pytest.mark.parametrize(
    ("index", "value", "expected"),
    [
        (0, 2.5, "`int i`, so 2.5 became 2"),
        (0, 2**31, "2147483648 became -2147483648"),
        (0, float("nan"), "nan became 0"),
        (0, np.uint32([2**32 - 1]), "4294967295 became -1"),
        (1, [3, -1], "`uchar2 u`, so -1 became 255"),
        (2, 1e40, "1e+40 became inf"),
    ],
)
def test_a_number_that_does_not_fit(rig, program, index, value, expected):
    kernel = program.createKernel("numbers")
    for position, fitting in [
        (0, 2.0),
        (0, True),
        (0, np.uint32([7])),
        (1, [0, 255]),
        (2, 0.1),
        (2, np.float64("nan")),
    ]:
        kernel.setArg(position, fitting)
    _, called = kernel.setArg(index, value), line()
    (warning,) = rig.caught
    assert expected in str(warning.message)
    assert (warning.filename, warning.lineno) == (__file__, called)


class Two:
    """A launch on one queue, which writes the first half of a buffer, and then something on another."""

    def __init__(self, rig, program, out_of_order):
        self.rig, self.buffer, self.event = rig, rig.buffer(ones()), WebCLEvent()
        flags = webcl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE * out_of_order
        if flags & ~rig.queue.getInfo(webcl.QUEUE_DEVICE).getInfo(webcl.DEVICE_QUEUE_PROPERTIES):
            pytest.skip("needs a device with out-of-order queues")
        self.first = rig.context.createCommandQueue(None, flags)
        self.second = self.first if out_of_order else rig.queue
        self.first.enqueueNDRangeKernel(
            rig.kernel(program, "on_int", self.buffer), 1, None, [32], None, None, self.event
        )

    def read(self, start=0, wait_list=None):
        self.second.enqueueReadBuffer(self.buffer, False, start, 128, ones(), wait_list)

    def told(self):
        self.first.finish()
        return self.rig.told()


def by_wait_list(two):
    two.read(0, [two.event])


def by_marker(two):
    two.first.enqueueMarker(marker := WebCLEvent())
    two.second.enqueueWaitForEvents([marker])
    two.read()


def by_finish(two):
    two.first.finish()
    two.read()


def by_polling(two):
    while two.event.getInfo(webcl.EVENT_COMMAND_EXECUTION_STATUS) != webcl.COMPLETE:
        pass
    two.read()


def by_awaiting(two):
    async def wait():
        await two.event

    asyncio.run(wait())
    two.read()


def by_a_user_event_that_a_callback_sets(two):
    gate, called = two.rig.context.createUserEvent(), threading.Event()
    two.read(0, [gate])
    two.event.setCallback(webcl.COMPLETE, lambda _: (gate.setStatus(webcl.COMPLETE), called.set()))
    called.wait()


def not_at_all_but_elsewhere(two):
    two.read(128)


@pytest.mark.parametrize("out_of_order", [False, True])
@pytest.mark.parametrize(
    "ordered",
    [
        by_wait_list,
        by_marker,
        by_finish,
        by_polling,
        by_awaiting,
        by_a_user_event_that_a_callback_sets,
        not_at_all_but_elsewhere,
    ],
)
def test_ordered_commands(rig, program, ordered, out_of_order):
    ordered(two := Two(rig, program, out_of_order))
    assert two.told() == []


@pytest.mark.parametrize("out_of_order", [False, True])
def test_commands_that_nothing_orders(rig, program, out_of_order):
    two = Two(rig, program, out_of_order)
    two.read(124)
    (finding,) = two.told()
    assert "reads a buffer, and kernel 'on_int' (enqueueNDRangeKernel at test_host.py:" in finding
    assert "writes the same memory, with nothing to order them" in finding


def test_a_barrier_orders_an_out_of_order_queue_and_a_marker_does_not(rig, program):
    two = Two(rig, program, True)
    two.first.enqueueBarrier()
    two.read()
    assert two.told() == []
    two = Two(rig, program, True)
    two.first.enqueueMarker(WebCLEvent())
    two.read()
    assert len(two.told()) == 1


def test_two_queues_may_read_together_and_write_rectangles_side_by_side(rig, program):
    shared, queues = rig.buffer(ones()), [rig.queue, rig.context.createCommandQueue()]
    for queue in queues:
        queue.enqueueNDRangeKernel(rig.kernel(program, "look", shared, rig.buffer(ones())), 1, None, [64])
    for columns, count in ((0, 8), 0), ((0, 7), 1):
        target = rig.buffer(ones())
        for queue, x in zip(queues, columns, strict=True):
            queue.enqueueWriteBufferRect(target, False, [x, 0, 0], [0, 0, 0], [8, 4, 1], 16, 0, 0, 0, ones())
        queues[1].finish()
        assert len(rig.told()) == count


@pytest.mark.parametrize("later", [0, WINDOW + 1])
def test_an_array_that_changes_during_its_write(rig, later):
    array, buffer = ones(), rig.buffer(ones())
    _, written = rig.queue.enqueueWriteBuffer(buffer, False, 0, 128, array), line()
    array[31] = 2
    for _ in range(later):
        rig.queue.enqueueBarrier()
    (finding,) = rig.told()
    assert f"the array given to enqueueWriteBuffer at test_host.py:{written} changed" in finding


def test_a_changed_array_is_found_behind_many_other_writes(rig):
    arrays, buffer = [ones() for _ in range(WINDOW + 2)], rig.buffer(ones())
    for array in arrays:
        rig.queue.enqueueWriteBuffer(buffer, False, 0, 128, array)
        arrays[0][0] = 2
    (finding,) = rig.told()
    assert "changed before the program had waited" in finding


def test_a_finding_that_concerns_no_program_is_told_again_after_a_build(rig):
    array, buffer, counts = ones(), rig.buffer(ones()), []
    for builds in (False, False, True):
        if builds:
            rig.build("kernel void k(global int *a) { *a = 1; }")
        rig.queue.enqueueWriteBuffer(buffer, False, 0, 128, array)
        array[0] += 1
        counts.append(len(rig.told()))
    assert counts == [1, 0, 1]


def test_an_array_may_change_elsewhere_or_later_or_by_a_read(rig, program):
    array, buffer = ones(), rig.buffer(ones())
    kernel = rig.kernel(program, "on_int", buffer)
    for _ in range(3):
        rig.queue.enqueueWriteBuffer(buffer, False, 0, 128, array)
        array[32] += 1
        rig.queue.enqueueNDRangeKernel(kernel, 1, None, [32])
        rig.queue.enqueueReadBuffer(buffer, False, 0, 128, array)
    rig.queue.finish()
    rig.queue.enqueueWriteBuffer(buffer, False, 0, 128, array, None, written := WebCLEvent())
    webcl.waitForEvents([written])
    array[0] += 1
    assert (rig.told(), array[0]) == ([], 5)


def test_python_shows_the_same_finding_again_for_another_build_and_at_exit():
    printed = output_of("""import os, sys, numpy, webcl
os.environ["WEBCL_DEBUG"], sys.stderr = "1", sys.stdout
context = webcl.createContext()
for _ in range(2):
    program = context.createProgram("kernel void k(global int *a) { a[1] = 0; }")
    program.build()
    kernel = program.createKernel("k")
    kernel.setArg(0, context.createBuffer(webcl.MEM_READ_WRITE, 4))
    context.createCommandQueue().enqueueNDRangeKernel(kernel, 1, None, [1])""")
    assert printed.count("RuntimeWarning: kernel 'k', line 1: out-of-bounds write") == 2


@pytest.mark.parametrize(
    ("index", "expected"), [(-1, [0, 7]), (-2.0, [7, 0]), (np.int32(-1), [0, 7]), (None, [7, 7])]
)
def test_a_store_that_javascript_would_ignore(rig, monkeypatch, index, expected):
    array = webcl.Int32Array(2)
    array[1], array[-1:], array[np.int64(0)] = 0, 0, array[-1]
    array[index], stored = 7, line()
    (warning,) = rig.caught
    assert "a store into a typed array at index" in str(warning.message)
    assert (warning.filename, warning.lineno, array.tolist()) == (__file__, stored, expected)
    monkeypatch.delenv("WEBCL_DEBUG")
    array[index] = 8
    assert len(rig.caught) == 1
