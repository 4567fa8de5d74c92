"""What programs stored with a release still opens."""

import hashlib
import pickle
from pathlib import Path

import pytest

import webcl

SOURCE = "kernel void scale(global float* a, local int* b, float c) { a[get_global_id(0)] *= c; }"
#: As commit 8615f46 wrote them. The names differ from the source's, so that only these can have supplied them.
PARAMETERS = (
    b'{"scale": [["data", "float", "global", "none"], ["room", "int", "local", "none"], '
    b'["factor", "float", "private", "none"]]}'
)


@pytest.fixture(scope="module")
def context():
    root = type(webcl.WebCL)()
    root.enableExtension("WEBCL_native")
    return root.createContext()


@pytest.fixture(scope="module")
def binary_1(context):
    """A file in the format "WebCL binary 1". The driver's part is made here, since it suits one device only."""
    program = context.createProgram(SOURCE)
    program.build()
    body = PARAMETERS + b"\n" + bytes(program.getNativeObject().binaries[0])
    return b"WebCL binary 1\n" + hashlib.sha256(body).digest() + body


def test_program_binary_1(context, binary_1):
    program = context.createProgramWithBinaries(context.getInfo(webcl.CONTEXT_DEVICES), [binary_1])
    program.build()
    kernel, data = program.createKernel("scale"), webcl.Float32Array([1, 2])
    assert kernel.getArgInfo(1) == webcl.WebCLKernelArgInfo("room", "int", "local", "none")
    queue, buffer = context.createCommandQueue(), context.createBuffer(webcl.MEM_READ_WRITE, 8, data)
    for index, value in enumerate([buffer, 4, 1.5]):
        kernel.setArg(index, value)
    queue.enqueueNDRangeKernel(kernel, 1, None, [2])
    queue.enqueueReadBuffer(buffer, True, 0, 8, data)
    assert list(data) == [1.5, 3]
    assert program.getInfo(webcl.PROGRAM_BINARIES) == [binary_1]


def test_pickled_values():
    floats, raw, view, picture, descriptor, info, error, kind, older, _, names, standard, shared = (
        pickle.loads(Path(__file__).with_name("8615f46.pickle").read_bytes())
    )
    assert (type(floats), list(floats)) == (webcl.Float32Array, [1.5, 2])
    assert (raw.byteLength, view.getUint16(0), picture.data.length) == (2, 0, 4)
    assert descriptor == webcl.WebCLImageDescriptor(width=3)
    assert info == webcl.WebCLKernelArgInfo("a", "int", "private", "none")
    assert (error.code, error.message, kind) == (webcl.INVALID_VALUE, "why", webcl.type.FLOAT)
    assert (older.order, standard.channelOrder, names.length) == (webcl.A, webcl.A, 1)
    assert shared == webcl.WebCLGLObjectInfo()
