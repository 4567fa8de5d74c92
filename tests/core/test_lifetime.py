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
