"""Calls that crash or hang an interpreter when they go straight to a driver."""

import os

import pytest

from tests.core.programs import SETUP
from tests.processes import output_of


def test_events_of_gated_transfers_may_be_dropped():
    printed = output_of(
        SETUP,
        """
        image = context.createImage(webcl.MEM_READ_WRITE, {"width": 2, "height": 2})
        gate, result, pixels = context.createUserEvent(), Int32Array(16), Int32Array(4)
        queue.enqueueWriteBuffer(buffer, False, 0, 64, Int32Array(range(16)), [gate], WebCLEvent())
        queue.enqueueWriteImage(image, False, [0, 0], [2, 2], 0, Int32Array([5, 6, 7, 8]), [gate])
        queue.enqueueReadBuffer(buffer, False, 0, 32, result.subarray(8), [gate], WebCLEvent())
        queue.enqueueReadImage(image, False, [0, 0], [2, 2], 0, pixels, [gate])
        gc.collect()
        gate.setStatus(webcl.COMPLETE)
        queue.finish()
        print(result[15], list(pixels))
        """,
    )
    assert printed == "7 [5, 6, 7, 8]"


def test_a_blocking_image_read_lets_another_thread_open_its_gate():
    printed = output_of(
        SETUP,
        """
        image = context.createImage(webcl.MEM_READ_WRITE, {"width": 1, "height": 1})
        gate, pixel = context.createUserEvent(), Int32Array(1)
        queue.enqueueWriteImage(image, False, [0, 0], [1, 1], 0, Int32Array([9]), [gate])
        threading.Timer(0.3, gate.setStatus, [webcl.COMPLETE]).start()
        queue.enqueueReadImage(image, True, [0, 0], [1, 1], 0, pixel)
        print(pixel[0])
        """,
    )
    assert printed == "9"


def test_failed_user_events_fail_their_commands_and_nothing_else():
    printed = output_of(
        SETUP,
        """
        statuses = set()
        for _ in range(300):
            gate, dependent, late = context.createUserEvent(), WebCLEvent(), WebCLEvent()
            launch()
            launch(wait=[gate], event=dependent)
            launch(wait=[dependent])
            launch()
            gate.setStatus(-5)
            launch(wait=[gate], event=late)
            statuses |= {status(dependent), status(late)}
        print(statuses, first(), error_of(queue.enqueueReadBuffer, buffer, True, 0, 4, Int32Array(1), [gate]))
        """,
    )
    assert printed == "{-14} 600 EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST"


def test_a_wait_that_nothing_can_end_is_an_error_and_loses_nothing():
    printed = output_of(
        SETUP,
        """
        gate, untouched = context.createUserEvent(), Int32Array([-1])
        launch(wait=[gate])
        print(error_of(queue.finish), error_of(queue.enqueueReadBuffer, buffer, True, 0, 4, untouched))
        gate.setStatus(webcl.COMPLETE)
        print(first(), untouched[0])
        """,
    )
    assert printed.split() == ["INVALID_OPERATION", "INVALID_OPERATION", "1", "-1"]


def test_a_wait_goes_on_while_a_callback_may_still_end_it():
    printed = output_of(
        SETUP,
        """
        gate, slow = context.createUserEvent(), WebCLEvent()
        launch(event=slow)
        slow.setCallback(webcl.COMPLETE, lambda: (time.sleep(0.4), gate.setStatus(webcl.COMPLETE)))
        launch(wait=[gate])
        print(first())
        """,
    )
    assert printed == "2"


@pytest.mark.parametrize("ending", ["gate.release()", "del gate"])
def test_an_abandoned_user_event_does_not_block_its_queue(ending):
    gated = (
        "gate, event = context.createUserEvent(), WebCLEvent(); launch(wait=[gate], event=event); launch()"
    )
    assert output_of(SETUP, gated, ending, "print(first(), status(event))") == "1 -14"


def test_a_released_buffer_that_is_still_an_argument_is_refused():
    printed = output_of(
        SETUP,
        """
        doomed = context.createBuffer(webcl.MEM_READ_WRITE, 1 << 20)
        gate = context.createUserEvent()
        add.setArg(0, doomed)
        launch()
        launch(wait=[gate])
        doomed.release()
        gate.setStatus(webcl.COMPLETE)
        print(error_of(launch))
        add.setArg(0, buffer)
        launch()
        print(first())
        """,
    )
    assert printed.split() == ["INVALID_KERNEL_ARGS", "1"]


def test_a_rectangle_larger_than_the_host_array_touches_nothing():
    printed = output_of(
        SETUP,
        """
        image = context.createImage(webcl.MEM_READ_WRITE, {"width": 4, "height": 4})
        memory = np.full(64, 7, np.uint8)
        zero = [0, 0, 0]
        print(error_of(queue.enqueueReadBufferRect, buffer, True, zero, zero, [16, 4, 1], 0, 0, 0, 0, memory[:63]))
        print(error_of(queue.enqueueReadImage, image, True, [0, 0], [4, 4], 0, memory[:63]))
        print(memory.min())
        """,
    )
    assert printed.split() == ["INVALID_VALUE", "INVALID_VALUE", "7"]


def test_sub_buffers_in_copies():
    printed = output_of(
        SETUP,
        """
        origin = device.getInfo(webcl.DEVICE_MEM_BASE_ADDR_ALIGN) // 8
        parent = context.createBuffer(webcl.MEM_READ_WRITE, 3 * origin)
        one, two = (parent.createSubBuffer(webcl.MEM_READ_WRITE, n * origin, 16) for n in (1, 2))
        image = context.createImage(webcl.MEM_READ_WRITE, {"width": 2, "height": 2})
        zero = [0, 0, 0]
        queue.enqueueWriteBuffer(one, True, 0, 16, Int32Array([1, 2, 3, 4]))
        queue.enqueueCopyBufferToImage(one, image, 0, [0, 0], [2, 2])
        queue.enqueueCopyImageToBuffer(image, two, [0, 0], [2, 2], 0)
        queue.enqueueCopyBufferRect(two, buffer, [4, 1, 0], zero, [4, 1, 1], 8, 0, 0, 0)
        print(first(), error_of(queue.enqueueCopyBuffer, parent, one, origin + 4, 0, 8))
        """,
    )
    assert printed == "4 MEM_COPY_OVERLAP"


def test_too_much_local_memory_is_refused_before_the_launch():
    printed = output_of(
        SETUP,
        """
        scratch = program.createKernel("scratch")
        scratch.setArg(0, buffer)
        for size in (64 * device.getInfo(webcl.DEVICE_LOCAL_MEM_SIZE), 1024):
            scratch.setArg(1, Uint32Array([size]))
            scratch.setArg(2, Uint32Array([size // 4]))
            print(error_of(launch, scratch))
        print(first())
        """,
    )
    assert printed.split() == ["OUT_OF_RESOURCES", "None", "255"]


def test_everything_may_be_released_or_dropped_with_work_in_flight():
    printed = output_of(
        SETUP,
        """
        result = Int32Array([0])
        launch(spin)
        queue.enqueueWriteBuffer(buffer, False, 0, 4, Int32Array([42]))
        queue.enqueueReadBuffer(buffer, False, 0, 4, result)
        webcl.releaseAll()
        del context, queue, buffer, program, add, spin, kernel
        gc.collect()
        while not result[0]:
            time.sleep(0.01)
        print(result[0])
        """,
    )
    assert printed == "42"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_a_forked_child_gets_errors_and_the_parent_carries_on():
    printed = output_of(
        SETUP,
        """
        launch()
        launch(spin)
        queue.enqueueWriteBuffer(buffer, False, 0, 4, Int32Array([42]))
        if (child := os.fork()) == 0:
            calls = (launch, first, queue.finish, webcl.createContext, program.build, context.createUserEvent)
            print({error_of(call) for call in calls}, error_of(add.setArg, 1, Int32Array([1])))
            webcl.releaseAll()
            sys.exit(3)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), first())
        """,
    )
    assert printed.splitlines() == ["{'INVALID_OPERATION'} INVALID_OPERATION", "3 42"]


def test_threads_may_share_a_queue_and_a_kernel():
    printed = output_of(
        SETUP,
        """
        sys.setswitchinterval(1e-5)
        totals = []

        def work():
            own, kernel = context.createBuffer(webcl.MEM_READ_WRITE, 4), program.createKernel("add")
            kernel.setArg(0, own)
            total = Int32Array(1)
            for n in range(200):
                gate = context.createUserEvent()
                kernel.setArg(1, Int32Array([n]))
                launch(kernel, [gate] if n % 3 else None)
                gate.setStatus(webcl.COMPLETE)
                add.setArg(1, Int32Array([1]))
                launch(add)
                queue.enqueueReadBuffer(own, True, 0, 4, total)
            totals.append(total[0])

        threads = [threading.Thread(target=work) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        print(totals, first())
        """,
    )
    assert printed == "[19900, 19900, 19900, 19900] 800"


def test_a_barrier_holds_behind_a_wait_in_an_out_of_order_queue():
    printed = output_of(
        SETUP,
        """
        queue = context.createCommandQueue(None, webcl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        gate, result = context.createUserEvent(), Int32Array(1)
        queue.enqueueWaitForEvents([gate])
        launch(spin)
        queue.enqueueBarrier()
        queue.enqueueReadBuffer(buffer, False, 0, 4, result)
        gate.setStatus(webcl.COMPLETE)
        queue.finish()
        print(result[0] == first() != 0)
        """,
    )
    assert printed == "True"


def test_an_array_made_read_only_fails_only_its_own_held_read():
    printed = output_of(
        SETUP,
        """
        gate, event, result = context.createUserEvent(), WebCLEvent(), np.zeros(4, np.uint8)
        queue.enqueueReadBuffer(buffer, False, 0, 4, result, [gate], event)
        launch()
        result.flags.writeable = False
        gate.setStatus(webcl.COMPLETE)
        print(first(), status(event))
        """,
    )
    assert printed == "1 -30"


def test_an_interrupted_set_status_still_starts_every_command():
    printed = output_of(
        SETUP,
        """
        gate = context.createUserEvent()
        for _ in range(5000):
            launch(wait=[gate])
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.02)
            gate.setStatus(webcl.COMPLETE)
            time.sleep(60)
        except KeyboardInterrupt:
            print(first())
        """,
    )
    assert printed == "5000"


def test_a_thread_that_outlives_the_main_one_does_not_wait_for_ever():
    gated = "launch(wait=[gate := context.createUserEvent()])"
    waiter = "threading.Thread(target=lambda: print(error_of(queue.finish))).start()"
    assert output_of(SETUP, gated, waiter) == "INVALID_OPERATION"


def test_objects_outlive_their_released_context():
    printed = output_of(
        SETUP,
        """
        queue = context.createCommandQueue(None, webcl.QUEUE_PROFILING_ENABLE)
        context.release()
        program.release()
        add.release()
        spin.release()
        queue.enqueueWriteBuffer(buffer, False, 8, 4, Int32Array([5]))
        queue.enqueueCopyBufferRect(buffer, buffer, [8, 0, 0], [0, 0, 0], [4, 1, 1], 0, 0, 0, 0)
        queue.enqueueMarker(WebCLEvent())
        print(first())
        """,
    )
    assert printed == "5"


def test_sub_buffers_may_be_released_in_any_order():
    printed = output_of(
        SETUP,
        """
        import random
        from webcl._api.devices import device_state
        state = device_state(device)  # Other devices can take NVIDIA's way.
        state.facts = state.facts._replace(frees_sub_buffers_newest_first=True)
        random.seed(0)
        step, launches, total = device.getInfo(webcl.DEVICE_MEM_BASE_ADDR_ALIGN) // 8, 0, 0
        for _ in range(300):
            parent, gate = context.createBuffer(webcl.MEM_READ_WRITE, 4 * step), context.createUserEvent()
            regions = [(random.randrange(3) * step, 4 * random.randint(1, step // 2)) for _ in range(6)]
            parts = [parent.createSubBuffer(webcl.MEM_READ_WRITE, *region) for region in regions]
            for part in random.sample(parts, 4):
                add.setArg(0, part)
                launch(wait=[gate] if random.random() < 0.2 else None)
                launches += 1
            queue.enqueueReadBuffer(parent, False, 0, 4 * step, result := np.zeros(step, np.int32))
            for each in random.sample([parent, *parts], 7):
                each.release()
            gate.setStatus(webcl.COMPLETE)
            queue.finish()
            total += result.sum()
        left_at_exit = [buffer.createSubBuffer(webcl.MEM_READ_WRITE, 0, size) for size in (64, 4, 32, 8)]
        for part in left_at_exit:
            add.setArg(0, part)
            launch()
        print(launches, total)
        """,
    )
    assert printed == "1200 1200"
