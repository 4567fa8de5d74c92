"""Callbacks and memory, in large numbers."""

import sys

import pytest

from tests.core.programs import SETUP
from tests.processes import output_of


def test_ten_thousand_callbacks_fire_once_each_with_no_flush_and_no_references():
    printed = output_of(
        SETUP,
        """
        calls, threads, last = [], set(), threading.Event()

        def note(n):
            calls.append(n)
            threads.add(threading.get_ident())
            if len(calls) == 10000:
                last.set()

        for n in range(10000):
            launch(event=(event := WebCLEvent()))
            event.setCallback(webcl.COMPLETE, lambda _, n=n: note(n))
        del event
        gc.collect()
        last.wait()
        time.sleep(0.1)
        print(calls == list(range(10000)), len(threads), threading.get_ident() in threads, threading.active_count() < 6)
        """,
    )
    assert printed == "True 1 False True"


def test_a_callback_that_raises_is_reported_and_the_next_still_runs():
    printed = output_of(
        SETUP,
        """
        threading.excepthook = lambda failure: print(failure.exc_type.__name__)
        queue.finish(lambda: 1 / 0)
        queue.finish(lambda: print("next"))
        """,
    )
    assert printed.split() == ["ZeroDivisionError", "next"]


@pytest.mark.skipif(sys.platform != "linux", reason="reading the resident size needs Linux's /proc")
def test_a_hundred_thousand_cycles_leave_memory_flat():
    printed = output_of(
        SETUP,
        """
        def resident():
            with open("/proc/self/statm") as statm:
                return int(statm.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")

        def cycles(count):
            for n in range(count):
                add.setArg(0, context.createBuffer(webcl.MEM_READ_WRITE, 4096))
                launch(event=WebCLEvent())
                if n % 100 == 0:
                    kernel, other = program.createKernel("add"), context.createCommandQueue()
                    kernel.setArg(0, buffer)
                    kernel.setArg(1, Int32Array([1]))
                    other.enqueueNDRangeKernel(kernel, 1, None, [1])
                    other.enqueueReadBuffer(buffer, False, 0, 64, Int32Array(16))
                    queue.finish()

        gc.disable()
        cycles(10000)
        before = resident()
        cycles(100000)
        print(resident() - before)
        """,
    )
    assert int(printed) < 4 << 20  # Less than 42 bytes a cycle.


def test_every_kind_of_object_is_freed_when_dropped():
    printed = output_of(
        SETUP,
        """
        import weakref
        gc.disable()
        launch()
        launch(event=(event := WebCLEvent()))
        objects = [
            context, queue, buffer, program, add, event, context.createUserEvent(),
            buffer.createSubBuffer(webcl.MEM_READ_ONLY, 0, 4),
            context.createImage(webcl.MEM_READ_ONLY, {"width": 1, "height": 1}),
            context.createSampler(False, webcl.ADDRESS_CLAMP, webcl.FILTER_NEAREST),
        ]
        references = [weakref.ref(each) for each in objects]
        del objects, context, queue, buffer, program, add, spin, kernel, event, launch
        print([reference() for reference in references if reference()])
        """,
    )
    assert printed == "[]"


def test_a_dropped_user_event_with_a_callback_is_collected():
    printed = output_of(
        SETUP,
        """
        gate, event = context.createUserEvent(), WebCLEvent()
        launch(wait=[gate], event=event)
        gate.setCallback(webcl.COMPLETE, print)
        webcl.waitForEvents([gate, event], print)
        del gate
        gc.collect()
        print(first(), status(event))
        """,
    )
    assert printed == "0 -14"


def test_a_callback_does_not_wait_for_a_later_commands():
    printed = output_of(
        SETUP,
        """
        launch(spin, event=(early := WebCLEvent()))
        spin.setArg(1, Uint32Array([500]))
        launch(spin, event=(late := WebCLEvent()))
        late.setCallback(webcl.COMPLETE, lambda: print("late"))
        time.sleep(0.01)
        early.setCallback(webcl.COMPLETE, lambda: print("early"))
        """,
    )
    assert printed.split() == ["early", "late"]


def test_a_finished_transfer_lets_go_of_its_host_memory():
    grow = (
        "host = bytearray(4); queue.enqueueReadBuffer(buffer, False, 0, 4, host, None, event := WebCLEvent())"
    )
    assert output_of(SETUP, grow, "queue.finish(); host.extend(b'x'); print(len(host))") == "5"


def test_finalizers_may_run_while_a_worker_starts():
    printed = output_of(
        SETUP,
        """
        from webcl._runtime import background

        gc.disable()
        gate = context.createUserEvent()
        gate.cycle = gate
        del gate
        bootstrap = threading.Thread._bootstrap_inner
        threading.Thread._bootstrap_inner = lambda thread: (gc.collect(), bootstrap(thread))
        background.run_to_the_end(lambda: print("ran"))
        """,
    )
    assert printed == "ran"
