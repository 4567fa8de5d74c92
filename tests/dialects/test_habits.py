"""Habits of JavaScript that a literal port keeps."""

import gc
import struct

import pytest

import webcl
from webcl import ArrayBuffer, DataView, Float32Array, Int32Array, Uint8Array

TYPES = {"Int8": "b", "Uint8": "B", "Int16": "h", "Uint16": "H", "Int32": "i", "Uint32": "I"}
TYPES |= {"Float32": "f", "Float64": "d"}


def test_division_feeds_sizes(rig):
    out, data = rig.context.createBuffer(webcl.MEM_READ_WRITE, 33 / 2), Int32Array(9 / 2)
    rig.queue.enqueueNDRangeKernel(rig.kernel("place", out), None, [9 / 2], [5 / 2])
    rig.queue.enqueueReadBuffer(out, webcl.TRUE, 0 / 2, data.length * Int32Array.BYTES_PER_ELEMENT, data)
    assert list(data) == [200, 201, 202, 203]


def test_work_sizes_in_a_typed_array_may_change_between_launches(rig):
    out, size = rig.buffer([0, 0]), Int32Array(1)
    kernel = rig.kernel("place", out)
    for count, expected in [(1.5, [100, 0]), (2, [200, 201])]:
        size[0] = count
        rig.queue.enqueueNDRangeKernel(kernel, None, size, size)
        assert rig.read(out) == expected


def test_returned_lists_have_a_length(rig):
    lists = [rig.root.getPlatformIDs(), rig.platform.getDeviceIDs(), rig.program.createKernelsInProgram()]
    assert [each.length for each in lists] == [len(each) for each in lists]


def test_temporaries_outlive_non_blocking_transfers(rig):
    buffer, data, gate = rig.buffer([0, 0]), Int32Array(4), rig.context.createUserEvent()
    rig.queue.enqueueWriteBuffer(buffer, webcl.FALSE, 0, 8, Int32Array([5, 6]), [gate])
    rig.queue.enqueueReadBuffer(buffer, webcl.FALSE, 0, 8, data.subarray(1, 3))
    gc.collect()
    gate.setStatus(webcl.COMPLETE)
    rig.queue.finish()
    assert list(data) == [0, 5, 6, 0]


def test_objects_keep_new_properties(rig):
    buffer = rig.buffer([0])
    buffer.label = rig.device.label = "mine"
    assert rig.queue.getInfo(webcl.QUEUE_DEVICE).label == buffer.label


def test_an_error_joins_text(rig):
    with pytest.raises(webcl.WebCLException) as caught:
        rig.program.createKernel("none")
    assert "Failed. " + caught.value == f"Failed. INVALID_KERNEL_NAME: {caught.value.message}"


@pytest.mark.parametrize("name", TYPES)
def test_data_view_agrees_with_struct(name):
    number = 100 if name.startswith("U") else -100
    for order, flag in [(">", ())] if name.endswith("8") else [(">", ()), ("<", (True,))]:
        memory = ArrayBuffer(12)
        view = DataView(memory, 1, 10)
        getattr(view, f"set{name}")(2, number, *flag)
        assert memory.tobytes() == struct.pack(f"{order}3x{TYPES[name]}", number).ljust(12, b"\0")
        assert getattr(view, f"get{name}")(2, *flag) == number


def test_data_view_shares_wraps_and_checks(rig):
    floats = Float32Array(2)
    view = DataView(floats.buffer, 4)
    assert (view.byteOffset, view.byteLength, view.buffer is floats.buffer) == (4, 4, True)
    assert ArrayBuffer.isView(view)
    view.setUint16(0, -1.5)
    assert list(Uint8Array(floats.buffer)) == [0, 0, 0, 0, 255, 255, 0, 0]
    assert rig.read(rig.context.createBuffer(webcl.MEM_READ_ONLY, 4, view), "u1") == [255, 255, 0, 0]
    for offset in (1, -1):
        with pytest.raises(ValueError, match=str(offset)):
            view.getInt32(offset)
    with pytest.raises(TypeError, match="buffer"):
        DataView(floats)
