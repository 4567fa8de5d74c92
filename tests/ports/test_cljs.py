"""CL.js."""

import queue as queues

import pytest

import webcl.ports.cljs as CL
from webcl import Float32Array, Uint8Array, WebCLException

SOURCE = """
kernel void scale(global float* data, float factor, int shift, local float* room) {
    room[0] = factor;
    data[get_global_id(0) + shift] *= room[0] * TIMES;
}
"""
BUILD = {"source": SOURCE, "defines": {"TIMES": "(2 + 3)"}, "opts": "-cl-mad-enable"}


@pytest.fixture
def ctx(index):
    CL.setup()
    yield CL.createContext({"for": CL.devices[index], "name": "main"})
    CL.releaseAll()


def test_setup(ctx, index):
    CL.setup(profile=True)
    assert CL.devices == [device for platform in CL.platforms for device in platform.devices]
    assert len({device.id for device in CL.devices}) == CL.devices.length
    assert CL.devices[0].id in ("CPU1", "GPU1")
    assert CL.getContext("main") is ctx.device.getContext("main") is ctx
    assert CL.createContext(device=CL.devices[index]).devices == ctx.devices == [CL.devices[index]]
    assert (CL.enumToString(CL.INVALID_KERNEL), CL.enumToString(123456)) == ("INVALID_KERNEL", None)


def test_named_resources(ctx):
    old, new = ctx.createBuffer(name="data"), ctx.createBuffer({"name": "data", "size": 8})
    assert [buffer.name for buffer in ctx.buffers] == ["spare", "data"]
    assert (ctx.getBuffer("data"), ctx.getBuffer("other"), ctx.getKernel("scale")) == (new, None, None)
    with pytest.raises(WebCLException, match="released"):
        old.peer.getInfo(CL.MEM_SIZE)
    first, second = ctx.createCommandQueue(), ctx.createCommandQueue()
    first.releaseAll()
    assert (first.name, ctx.getQueue("0"), ctx.getQueue("1")) == ("0", None, second)
    assert ctx.createCommandQueue().name != second.name
    assert ctx.createImage().peer.getInfo().channelType == CL.UNSIGNED_INT8
    ctx.createImage(name="picture", width=3, format={"channelDataType": CL.FLOAT})
    described = ctx.getImage("picture").peer.getInfo()
    assert (described.channelType, described.width, described.height) == (CL.FLOAT, 3, 256)


@pytest.mark.parametrize(
    ("shift", "expected"), [(1, [1, 20, 3]), (10**8, [1, 2, 3])], ids=["inside", "outside"]
)
def test_a_checked_kernel_with_names_and_whole_numbers(ctx, shift, expected):
    kernel, queue, result = ctx.buildKernel(BUILD), ctx.createCommandQueue(), Float32Array(5)
    ctx.createBuffer(name="data", size=12)
    queue.enqueueWriteBuffer("data", Float32Array([1, 2, 3, 4]))
    kernel.setArgs("data", 2, shift, 4)
    event = queue.enqueueKernel("scale", [1], [1])
    queue.enqueueBarrier([event])
    queue.enqueueReadBuffer("data", result)
    queue.finish()
    assert list(result) == [*expected, 0, 0]
    assert event.getProfilingInfo(CL.PROFILING_COMMAND_END) >= event.getProfilingInfo(
        CL.PROFILING_COMMAND_START
    )
    program = kernel.program
    assert (kernel.numArgs, program.getKernel("scale"), program.getBuildStatus()) == (
        4,
        kernel,
        CL.BUILD_SUCCESS,
    )


def test_sources_as_people_save_them(ctx, tmp_path):
    path = tmp_path / "my kernel.cl"
    path.write_bytes(b"\xef\xbb\xbf// caf\xe9\r\n" + SOURCE.encode())
    loaded = queues.SimpleQueue()
    CL.loadSource(path.as_uri(), loaded.put)
    assert loaded.get(timeout=30) == CL.loadSource(str(path)) == "// caf\ufffd\n" + SOURCE
    assert [kernel.name for kernel in ctx.buildKernels(BUILD, source=None, uri=path)] == ["scale"]


def test_a_mistake_is_explained_and_loses_nothing(ctx, capsys):
    CL.setup(debug=True)
    with pytest.raises(WebCLException, match="TIMES"):
        ctx.buildKernel(source=SOURCE)
    assert capsys.readouterr().err.count("CL.js: Context.buildProgram(") == 1
    with pytest.raises(WebCLException, match="called 'missing'"):
        ctx.createCommandQueue().enqueueReadBuffer("missing", Uint8Array(1))
    with pytest.raises(TypeError, match="got 'ptx'"):
        ctx.buildProgram(ptx="text")
    assert ctx.getBuffer("spare").peer.getInfo(CL.MEM_SIZE) == 32


def test_cleanup_on_request(ctx):
    CL.setup(cleanup=True)
    with pytest.raises(WebCLException, match="INVALID_BUFFER_SIZE"):
        ctx.createBuffer(size=0)
    assert (CL.getContext("main"), ctx.buffers) == (None, [])


def test_a_macro_cannot_become_other_options(ctx):
    with pytest.raises(WebCLException, match=r"INVALID_BUILD_OPTIONS.*double quote"):
        ctx.buildProgram(source=SOURCE, defines={"TIMES": '1" -D "OTHER=2'})
    assert ctx.programs == []
