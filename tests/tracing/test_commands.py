"""What is a difference between two programs, and what is only another way to say the same."""

import pytest

from tests.tracing.tools import PRELUDE, compared, traced, written

SETTING = """
    data = np.arange(16, dtype=np.float32)
    buffer = context.createBuffer(webcl.MEM_READ_WRITE, 64, data)
    other = context.createCommandQueue()
    event = webcl.WebCLEvent()
    def read(*waits, on=queue, blocking=True):
        on.enqueueReadBuffer(buffer, blocking, 0, 64, data, *waits)
"""


@pytest.fixture
def verdict(tmp_path):
    def of(first, second):
        programs = [
            written(tmp_path / name, PRELUDE, SETTING, text)
            for name, text in [("a.py", first), ("b.py", second)]
        ]
        return compared(*(traced(program, tmp_path) for program in programs))

    return of


def test_other_ways_to_move_the_same_bytes_and_to_wait_for_them(verdict):
    status, text = verdict(
        """
        from PIL import Image
        webcl.enableExtension("WEBCL_html_image")
        picture = Image.frombytes("RGBA", (2, 2), bytes(range(16)))
        image = context.createImage(webcl.MEM_READ_WRITE, picture)
        queue.enqueueWriteImage(image, True, [0, 0], [2, 2], picture)
        queue.enqueueCopyImageToBuffer(image, buffer, [0, 0], [2, 2], 48)
        view = queue.enqueueMapBuffer(buffer, True, webcl.MAP_WRITE, 0, 8)
        view[:] = np.float32([5, 6]).view(np.uint8)
        queue.enqueueUnmapMemObject(buffer, view)
        rows = np.float32([7, -1, 8, -1])
        queue.enqueueWriteBufferRect(buffer, True, [8, 0], [0, 0], [4, 2], 0, 0, 8, 0, rows)
        launch(buffer, None, event)
        gate = context.createUserEvent()
        read([event, gate], on=other, blocking=False)
        gate.setStatus(webcl.COMPLETE)
        other.finish()
        queue.enqueueUnmapMemObject(buffer, queue.enqueueMapBuffer(buffer, True, webcl.MAP_READ, 0, 64))
        assert data[:4].tolist() == [6, 7, 8, 9]
        """,
        """
        pixels = np.arange(16, dtype=np.uint8)
        image = context.createImage2D(webcl.MEM_READ_WRITE, {}, 2, 2, 0, pixels)
        queue.enqueueWriteImage(image, False, [0, 0, 0], [2, 2, 1], 8, 0, pixels, [])
        queue.enqueueCopyImageToBuffer(image, buffer, [0, 0, 0], [2, 2, 1], 48.5)
        queue.enqueueWriteBuffer(buffer, True, 0, 8, np.float32([5, 6, 0]))
        queue.enqueueWriteBufferRect(buffer, True, [8, 0, 0], [0, 0, 0], [4, 2, 1], 4, 8, 0, 0, np.float32([7, 8]))
        kernel.setKernelArg(1, 1, webcl.types.FLOAT)
        kernel.setKernelArg(0, buffer)
        assert queue.enqueueNDRangeKernel(kernel, 1, [], [4], [], []).status >= 0
        assert queue.getInfo(webcl.QUEUE_PROPERTIES) == 0
        read()
        read()
        """,
    )
    assert (status, text) == (0, "They agree: 14 calls (1 launch) and 240 bytes.")


def test_a_missing_wait_between_queues(verdict):
    status, text = verdict("launch(buffer); queue.finish(); read(on=other)", "launch(buffer); read(on=other)")
    assert status == 1 and "may overtake the command at" in text


def test_a_read_that_is_never_waited_for(verdict):
    start = "launch(buffer, None, event); read(blocking=False); launch(buffer); "
    status, text = verdict(start + "queue.finish()", start + "webcl.waitForEvents([event])")
    assert status == 1 and "is never waited for" in text


def test_a_call_that_failed_and_was_caught_is_shown(verdict):
    status, text = verdict(
        "launch(buffer); read()",
        """
        launch(buffer)
        data = data[:3]
        try: read()
        except webcl.WebCLException: pass
        """,
    )
    assert status == 1 and "failed with INVALID_VALUE" in text


def test_a_kernel_that_differs_from_itself_is_named(verdict):
    """Which of two kernels wins a race cannot be arranged, so here the host stands in for it, unseen."""
    racy = """
        launch(buffer)
        from webcl import _driver
        _driver.write_buffer(queue._state.handle.native, buffer._state.handle, np.float32([{}]), 4, None, True)
        read()
    """
    status, text = verdict(racy.format(1), racy.format(2))
    assert status == 2 and "kernel add differs from itself between runs" in text and "element 1 " in text


def test_the_same_bytes_read_as_other_numbers(verdict):
    status, text = verdict("launch(buffer); read()", "launch(buffer); data = data.view(np.int32); read()")
    assert status == 1 and "1.0 as float32" in text and "1065353216 as int32" in text


def test_a_user_event_that_fails_on_one_side(verdict):
    gated = "gate = context.createUserEvent(); launch(buffer, [gate]); gate.setStatus({})"
    status, text = verdict(gated.format(0), gated.format(-1))
    assert status == 1 and "setStatus" in text
