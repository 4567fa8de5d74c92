"""WEBCL_native: plain OpenCL in the contexts made after it, with the host's calls still checked."""

import gc
import threading
import weakref

import numpy as np
import pyopencl
import pytest

import webcl.strict as cl
from webcl import _driver as driver
from webcl._api.devices import device_state

pytestmark = pytest.mark.section("WEBCL_native")

# A struct by value, a 3D image and `goto` are all beyond WebCL C.
SOURCE = """
typedef struct { int a; float b; } Pair;
typedef float real;
kernel void twice(global int* a) { goto go; go: a[get_global_id(0)] *= FACTOR; }
kernel void values(global float* out, global int* maybe, Pair p, real r, uint n, local int* room) {
    room[0] = n; out[0] = maybe ? 1 : -1; out[1] = p.a + p.b; out[2] = r; out[3] = room[0];
}
typedef image2d_t Picture;
kernel void width(Picture image, global int* out) { out[0] = get_image_width(image); }
typedef sampler_t Filter;
kernel void pixel(image2d_t image, Filter filter, global uint4* out) {
    out[0] = read_imageui(image, filter, (int2)(1, 0));
}
kernel void wide(global float16* a) { a[0] += 1; }
kernel void voxel(read_only image3d_t image, global uint4* out) {
    const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    out[0] = read_imageui(image, nearest, (int4)(3, 1, 2, 0));
}
"""
OPTIONS = "-D FACTOR=2 -I . -cl-std=CL1.2"
BYTES = {"channelType": cl.UNSIGNED_INT8, "width": 4, "height": 2}
BOTH = cl.MAP_READ | cl.MAP_WRITE


@pytest.fixture(scope="module")
def native(device_index):
    root = type(cl.WebCL)()
    device = [device for platform in root.getPlatforms() for device in platform.getDevices()][device_index]
    assert device.enableExtension("WEBCL_native")
    yield root.createContext(device)
    root.releaseAll()


@pytest.fixture(scope="module")
def program(native):
    program = native.createProgram(SOURCE)
    program.build(None, OPTIONS)
    return program


@pytest.fixture
def lane(native):
    with native.createCommandQueue() as queue:
        yield queue


def launch(queue, program, name, size, *arguments):
    kernel = program.createKernel(name)
    for index, argument in enumerate(arguments):
        kernel.setArg(index, argument)
    queue.enqueueNDRangeKernel(kernel, 1, None, [size])


def read(queue, buffer, dtype=np.int32):
    data = np.zeros(buffer.getInfo(cl.MEM_SIZE), np.uint8)
    queue.enqueueReadBuffer(buffer, True, 0, data.nbytes, data)
    return data.view(dtype).tolist()


def aligned(size, shift=0):
    room = np.zeros(size + 8192, np.uint8)
    return room[-room.ctypes.data % 4096 + shift :][:size]


CALLS = {
    "getNativeObject": lambda c, q, b, i: c.getNativeObject(),
    "setDestructorCallback": lambda c, q, b, i: b.setDestructorCallback(print),
    "createImage3D": lambda c, q, b, i: c.createImage3D(cl.MEM_READ_ONLY, BYTES, 2),
    "getSupportedImage3DFormats": lambda c, q, b, i: c.getSupportedImage3DFormats(),
    "createProgramWithBinaries": lambda c, q, b, i: c.createProgramWithBinaries([], []),
    "enqueueMapBuffer": lambda c, q, b, i: q.enqueueMapBuffer(b, True, BOTH, 0, 4),
    "enqueueMapImage": lambda c, q, b, i: q.enqueueMapImage(i, True, BOTH, [0, 0], [1, 1]),
    "enqueueUnmapMemObject": lambda c, q, b, i: q.enqueueUnmapMemObject(b, bytearray(4)),
}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.rule(f"WEBCL_native.{name}.not-enabled")) for name in CALLS]
)
def test_an_earlier_context_never_gets_it(name, fresh_device, fresh_context, refused):
    """The methods are refused in a context that was made before the extension was enabled."""
    fresh_device.enableExtension("WEBCL_native")
    buffer = fresh_context.createBuffer(cl.MEM_READ_WRITE, 4)
    image = fresh_context.createImage(cl.MEM_READ_WRITE, BYTES)
    with refused():
        CALLS[name](fresh_context, fresh_context.createCommandQueue(), buffer, image)


def test_other_contexts_stay_webcl(native, context, fresh_device, fresh_context):
    """Neither an earlier context nor another WebCL object's takes OpenCL's options or flags."""
    fresh_device.enableExtension("WEBCL_native")
    for other in (context, fresh_context):
        with pytest.raises(cl.WebCLException, match="INVALID_BUILD_OPTIONS"):
            other.createProgram(SOURCE).build(None, OPTIONS)
        with pytest.raises(cl.WebCLException, match="INVALID_VALUE"):
            other.createBuffer(cl.MEM_ALLOC_HOST_PTR, 4)


@pytest.mark.rule("WEBCL_native.getNativeInfo.not-enabled", "WEBCL_native.getNativeInfo.unknown-query")
def test_raw_queries(fresh_device, refused):
    """Platforms and devices give the driver's own answers."""
    platform = fresh_device.getInfo(cl.DEVICE_PLATFORM)
    for holder, name in ((fresh_device, cl.DEVICE_VERSION), (platform, cl.PLATFORM_VERSION)):
        with refused("WEBCL_native.getNativeInfo.not-enabled"):
            holder.getNativeInfo(name)
    fresh_device.enableExtension("WEBCL_native")
    for holder, name in ((fresh_device, cl.DEVICE_VERSION), (platform, cl.PLATFORM_VERSION)):
        assert holder.getNativeInfo(name) == holder.getNativeObject().version.strip()
        for unknown in (1, -1, 2**40, "name", cl.DEVICE_PLATFORM):
            with refused("WEBCL_native.getNativeInfo.unknown-query"):
                holder.getNativeInfo(unknown)


def test_pyopencl_objects(native, lane, program):
    """pyopencl can work on a native context's objects."""
    buffer = native.createBuffer(cl.MEM_READ_WRITE, 8, np.int32([1, 2]))
    program.createKernel("twice").getNativeObject()(
        lane.getNativeObject(), (2,), None, buffer.getNativeObject()
    )
    assert read(lane, buffer) == [2, 4]
    assert program.getNativeObject().context == native.getNativeObject()
    assert isinstance(
        native.createSampler(0, cl.ADDRESS_CLAMP, cl.FILTER_NEAREST).getNativeObject(), pyopencl.Sampler
    )
    lane.enqueueMarker(event := cl.WebCLEvent())
    assert isinstance(event.getNativeObject(), pyopencl.Event)
    assert native.createUserEvent().getNativeObject() is None


PAIR = np.array([(3, 0.5)], "i4, f4")


def test_arguments(native, lane, program):
    """A kernel takes a null pointer, a struct, a typedef'd value, and a scalar as bytes."""
    out = native.createBuffer(cl.MEM_READ_WRITE, 16)
    rest = (PAIR[0], np.float32(1.5), np.uint32(7).tobytes(), np.uint32([4]))
    for pointer, sign in ((None, -1), (out, 1)):
        launch(lane, program, "values", 1, out, pointer, *rest)
        assert read(lane, out, np.float32) == [sign, 3.5, 1.5, 7]


@pytest.mark.parametrize("name", ["width", "pixel"], ids=["image", "sampler"])
def test_a_type_behind_a_typedef(native, lane, program, name):
    """An image or sampler type may have another name, except where the driver would then misread the value."""
    arguments = [native.createImage(cl.MEM_READ_ONLY, BYTES, np.arange(32, dtype=np.uint8))]
    if name == "pixel":
        arguments.append(native.createSampler(False, cl.ADDRESS_CLAMP, cl.FILTER_NEAREST))
    out = native.createBuffer(0, 16)
    if device_state(native.getInfo(cl.CONTEXT_DEVICES)[0]).facts.misreads_typedefs:
        with pytest.raises(cl.WebCLException, match="this driver misreads a typedef"):
            launch(lane, program, name, 1, *arguments, out)
    else:
        launch(lane, program, name, 1, *arguments, out)
        assert read(lane, out)[0] == 4


def test_wrong_arguments_are_still_refused(native, program):
    """Arguments on which drivers crash are refused."""
    kernel = program.createKernel("values")
    for index, value in ((0, bytes(range(8))), (2, b""), (2, None), (4, b"\0"), (4, None), (5, None)):
        with pytest.raises(cl.WebCLException, match="INVALID_ARG"):
            kernel.setArg(index, value)
    with pytest.raises(cl.WebCLException, match="INVALID_ARG_VALUE"):
        program.createKernel("voxel").setArg(0, native.createImage(cl.MEM_READ_ONLY, BYTES))


@pytest.mark.parametrize("options", ["-D", "-D\0X", '-I "open', "-D\ud800"])
def test_unusable_options(native, options):
    """Options that no driver could read are refused."""
    with pytest.raises(cl.WebCLException, match="INVALID_BUILD_OPTIONS"):
        native.createProgram(SOURCE).build(None, options)


def test_a_struct_is_not_set_from_python_objects(program):
    """The array is as long as the struct, but holds an address."""
    with pytest.raises(cl.WebCLException, match="INVALID_ARG_VALUE"):
        program.createKernel("values").setArg(2, np.ones(1, object))


def test_source_with_a_null_character(native):
    """A driver would build the text before it, and say nothing of the rest."""
    with pytest.raises(cl.WebCLException, match=r"(?s)BUILD_PROGRAM_FAILURE.*null character"):
        native.createProgram(f"{SOURCE}\0 more").build(None, OPTIONS)


def test_source_whose_parameters_the_driver_withholds(native, inject):
    """Only a binary may do without them."""
    with (
        inject("kernel_parameters", cl.OUT_OF_RESOURCES),
        pytest.raises(cl.WebCLException, match="OUT_OF_RESOURCES"),
    ):
        native.createProgram(SOURCE).build(None, OPTIONS)


@pytest.mark.parametrize("flags", [0, cl.MEM_USE_HOST_PTR, cl.MEM_ALLOC_HOST_PTR | cl.MEM_COPY_HOST_PTR])
@pytest.mark.parametrize("discrete", [False, True])
def test_mapping(native, lane, program, flags, discrete, monkeypatch):
    """A mapped range shows what kernels wrote, and kernels see what was stored in it."""
    [device] = native.getInfo(cl.CONTEXT_DEVICES)
    state = device_state(device)
    monkeypatch.setattr(state, "facts", state.facts._replace(discrete=discrete))
    host = np.int32([1, 2, 3, 4])
    buffer = native.createBuffer(flags, 16, host)
    assert buffer.getInfo(cl.MEM_FLAGS) == flags | cl.MEM_READ_WRITE
    launch(lane, program, "twice", 4, buffer)
    view = lane.enqueueMapBuffer(buffer, True, BOTH, 4, 8, None, event := cl.WebCLEvent())
    numbers = np.frombuffer(view, np.int32)
    assert numbers.tolist() == [4, 6]
    assert (view.ctypes.data == host.ctypes.data + 4) == (flags == cl.MEM_USE_HOST_PTR)
    assert (buffer.getInfo(cl.MEM_MAP_COUNT), event.getInfo(cl.EVENT_COMMAND_TYPE)) == (
        1,
        cl.COMMAND_MAP_BUFFER,
    )
    numbers[0] = 50
    lane.enqueueUnmapMemObject(buffer, numbers)
    launch(lane, program, "twice", 4, buffer)
    assert (read(lane, buffer), buffer.getInfo(cl.MEM_MAP_COUNT)) == ([4, 100, 12, 16], 0)


@pytest.mark.parametrize("flags", [cl.MEM_READ_WRITE, cl.MEM_ALLOC_HOST_PTR])
def test_a_view_outlives_its_buffer(native, flags):
    """A view is good memory after its unmapping, and after its buffer and queue have gone."""
    with native.createCommandQueue() as queue, native.createBuffer(flags, 8 << 20) as buffer:
        view = queue.enqueueMapBuffer(buffer, True, BOTH, 0, 8 << 20)
        queue.enqueueUnmapMemObject(buffer, view)
        buffer.setDestructorCallback((gone := threading.Event()).set)
    assert gone.wait(30)
    gc.collect()
    assert view.fill(1).sum() == 8 << 20


def test_mapping_behind_a_user_event(native, lane):
    """A map that waits for a user event gives its view at once, and fills it in its turn."""
    buffer, gate = native.createBuffer(cl.MEM_READ_WRITE, 4), native.createUserEvent()
    lane.enqueueWriteBuffer(buffer, False, 0, 4, b"abcd", [gate])
    view = lane.enqueueMapBuffer(buffer, False, cl.MAP_READ, 0, 4)
    assert (bytes(view), view.flags.writeable) == (bytes(4), False)
    gate.setStatus(cl.COMPLETE)
    lane.finish()
    assert bytes(view) == b"abcd"


def test_sub_buffer_of_host_memory(native, lane, program):
    """A sub-buffer is mapped at its place in its parent's host memory."""
    host = aligned(8192).view(np.int32)
    host[:] = np.arange(2048)
    part = native.createBuffer(cl.MEM_USE_HOST_PTR, 8192, host).createSubBuffer(cl.MEM_READ_WRITE, 4096, 8)
    launch(lane, program, "twice", 2, part)
    view = lane.enqueueMapBuffer(part, True, cl.MAP_READ, 0, 8)
    assert view.ctypes.data == part.getInfo(cl.MEM_HOST_PTR).ctypes.data == host[1024:].ctypes.data
    assert host[1023:1027].tolist() == [1023, 2048, 2050, 1026]


def test_misaligned_host_memory(native, lane, program):
    """Host memory that is misaligned for a kernel's vectors works or is refused, and never crashes."""
    good = native.createBuffer(cl.MEM_USE_HOST_PTR, 64, aligned(64))
    launch(lane, program, "wide", 1, good)
    assert read(lane, good, np.float32) == [1] * 16
    shifted = native.createBuffer(cl.MEM_USE_HOST_PTR, 64, aligned(64, 4))
    try:
        launch(lane, program, "wide", 1, shifted)
    except cl.WebCLException as error:
        assert "aligned to 64 bytes" in error.message
    else:
        assert read(lane, shifted, np.float32) == [1] * 16


def test_host_memory_outlives_its_commands(native, lane, program):
    """Wrapped memory is kept, and destructor callbacks wait, until the last command on it has ended."""
    host, gate, calls, done = np.zeros(1 << 20, np.int32), native.createUserEvent(), [], threading.Event()
    buffer, watched = native.createBuffer(cl.MEM_USE_HOST_PTR, host.nbytes, host), weakref.ref(host)
    for callback in (done.set, lambda: calls.append("first"), lambda: calls.append("last")):
        buffer.setDestructorCallback(callback)
    lane.enqueueWaitForEvents([gate])
    launch(lane, program, "twice", 1024, buffer.createSubBuffer(cl.MEM_READ_WRITE, 0, 4096))
    buffer.release()
    del host
    assert not done.wait(0.1)
    assert watched() is not None
    gate.setStatus(cl.COMPLETE)
    assert done.wait(60)
    assert calls == ["last", "first"]


@pytest.mark.rule("WEBCL_native.memFlags.conflict", "WEBCL_native.memFlags.bad-host")
def test_bad_flags(native, refused):
    """Flags must agree with each other and with hostPtr."""
    use = cl.MEM_USE_HOST_PTR
    assert native.createBuffer(cl.MEM_READ_ONLY | use, 4, b"abcd").getInfo(cl.MEM_HOST_PTR) is None
    for flags in (
        use | cl.MEM_COPY_HOST_PTR,
        use | cl.MEM_ALLOC_HOST_PTR,
        cl.MEM_READ_ONLY | cl.MEM_WRITE_ONLY,
    ):
        with refused("WEBCL_native.memFlags.conflict"):
            native.createBuffer(flags, 4, bytearray(4))
    for flags, host in ((use, None), (cl.MEM_COPY_HOST_PTR, None), (use, bytearray(3)), (use, b"abcd")):
        with refused("WEBCL_native.memFlags.bad-host"):
            native.createBuffer(flags, 4, host)


@pytest.mark.rule(
    "WEBCL_native.enqueueMapBuffer.bad-request",
    "WEBCL_native.enqueueMapImage.bad-request",
    "WEBCL_native.enqueueUnmapMemObject.not-mapped",
)
def test_bad_mappings(native, lane, refused):
    """A mapping lies inside its object, and is ended once."""
    buffer, image = native.createBuffer(0, 8), native.createImage(0, BYTES)
    for flags, offset, size in ((0, 0, 8), (8, 0, 8), (BOTH, 0, 0), (BOTH, 1, 8)):
        with refused("WEBCL_native.enqueueMapBuffer.bad-request"):
            lane.enqueueMapBuffer(buffer, True, flags, offset, size)
    for flags, region in ((0, [4, 2]), (BOTH, [0, 2]), (BOTH, [4, 3])):
        with refused("WEBCL_native.enqueueMapImage.bad-request"):
            lane.enqueueMapImage(image, True, flags, [0, 0], region)
    view = lane.enqueueMapBuffer(buffer, True, BOTH, 0, 8)
    lane.enqueueUnmapMemObject(buffer, view)
    for wrong in (view, bytearray(8), None):
        with refused("WEBCL_native.enqueueUnmapMemObject.not-mapped"):
            lane.enqueueUnmapMemObject(buffer, wrong)


@pytest.mark.parametrize("flags", [cl.MEM_COPY_HOST_PTR, cl.MEM_USE_HOST_PTR])
def test_mapping_an_image(native, lane, flags):
    """An image with padded rows is mapped, changed and read back."""
    host = aligned(64).reshape(2, 8, 4)
    host.flat = range(64)
    expected = host[:, :4].copy()
    image = native.createImage(flags, BYTES | {"rowPitch": 32}, host)
    view, row_pitch, slice_pitch = lane.enqueueMapImage(image, True, BOTH, [1, 0], [2, 2])
    assert (view[0], view[row_pitch], slice_pitch) == (4, 36, 0)
    view[row_pitch + 4] = expected[1, 2, 0] = 200
    lane.enqueueUnmapMemObject(image, view)
    lane.enqueueReadImage(image, True, [0, 0], [4, 2], 0, pixels := np.zeros_like(expected))
    assert pixels.tolist() == expected.tolist()


@pytest.mark.parametrize("flags", [cl.MEM_COPY_HOST_PTR, cl.MEM_USE_HOST_PTR])
def test_3d_image(native, lane, program, flags):
    """A 3D image with padded rows and slices is sampled, copied, written, mapped and read."""
    assert cl.WebCLImageDescriptor(cl.RGBA, cl.UNSIGNED_INT8) in native.getSupportedImage3DFormats()
    host = aligned(3 * 3 * 32).reshape(3, 3, 8, 4)
    host.flat = np.arange(host.size) % 251
    expected = host[:, :2, :4].copy()
    image = native.createImage3D(flags, BYTES | {"rowPitch": 32}, 3, host, 96)
    names = (cl.MEM_TYPE, cl.IMAGE_DEPTH, cl.IMAGE_SLICE_PITCH, cl.IMAGE_ELEMENT_SIZE)
    assert [image.getInfo(name) for name in names] == [cl.MEM_OBJECT_IMAGE3D, 3, 96, 4]
    launch(lane, program, "voxel", 1, image, out := native.createBuffer(0, 16))
    assert read(lane, out) == expected[2, 1, 3].tolist()
    view, row_pitch, slice_pitch = lane.enqueueMapImage(image, True, cl.MAP_READ, [1, 0, 1], [2, 2, 2])
    assert view[slice_pitch + row_pitch + 4] == expected[2, 1, 2, 0]
    lane.enqueueUnmapMemObject(image, view)
    copy = native.createImage3D(0, BYTES, 3)
    lane.enqueueCopyImage(image, copy, [0, 0, 1], [0, 0, 1], [4, 2, 2])
    lane.enqueueWriteImage(copy, False, [0, 0, 0], [1, 1, 1], 0, b"abcd")
    expected[0], expected[0, 0, 0] = 0, list(b"abcd")
    lane.enqueueReadImage(copy, True, [0, 0, 0], [4, 2, 3], (32, 96), padded := np.zeros_like(host))
    assert padded[:, :2, :4].tolist() == expected.tolist()
    with pytest.raises(cl.WebCLException, match="INVALID_VALUE"):
        lane.enqueueReadImage(copy, True, [0, 0, 0], [4, 2, 3], 0, bytearray(95))


@pytest.mark.parametrize(("rows", "columns", "shift"), [(2, 4, 0), (2, 4, 1), (3, 4, 0), (2, 8, 0)])
def test_host_memory_of_an_image_in_any_layout(native, lane, program, rows, columns, shift):
    """An image lives in host memory that is packed, misaligned, or padded between its slices or rows."""
    host = aligned(3 * rows * columns * 4, shift).reshape(3, rows, columns, 4)
    host.flat = range(host.size)
    descriptor = BYTES | {"rowPitch": host.strides[1]}
    image = native.createImage3D(cl.MEM_USE_HOST_PTR, descriptor, 3, host, host.strides[0])
    launch(lane, program, "voxel", 1, image, out := native.createBuffer(0, 16))
    assert read(lane, out) == host[2, 1, 3].tolist()
    expected = host.copy()
    expected[2, 1, 3] = list(b"abcd")
    lane.enqueueWriteImage(image, True, [3, 1, 2], [1, 1, 1], 0, b"abcd")
    lane.enqueueMapImage(image, True, cl.MAP_READ, [0, 0, 0], [4, 2, 3])
    assert host.tolist() == expected.tolist()


@pytest.mark.rule("WEBCL_native.createImage3D.bad-size")
def test_bad_3d_image(native, refused):
    """The depth is from 2 to the device's limit, and a slice pitch covers whole rows."""
    native.createImage3D(0, BYTES, 2, bytes(96), 48)
    for depth, host, pitch in (
        (1, None, 0),
        (2**20, None, 0),
        (2, None, 32),
        (2, bytes(96), 16),
        (2, bytes(96), 40),
    ):
        with refused():
            native.createImage3D(0, BYTES, depth, host, pitch)


def test_a_3d_image_has_limits_of_its_own(simulate):
    root = simulate({"max_image_size": (2, 2)})
    root.enableExtension("WEBCL_native")
    assert root.createContext().createImage3D(0, BYTES, 2).getInfo().width == 4


def test_no_copy_between_two_and_three_dimensions(native, lane):
    flat, solid = native.createImage(0, BYTES), native.createImage3D(0, BYTES, 2)
    for arguments in [(flat, solid, [0, 0], [0, 0, 0], [1, 1]), (solid, flat, [0, 0, 0], [0, 0], [1, 1, 1])]:
        with pytest.raises(cl.WebCLException, match="INVALID_VALUE"):
            lane.enqueueCopyImage(*arguments)


@pytest.mark.rule(
    "WEBCL_native.createProgramWithBinaries.unpaired", "WEBCL_native.createProgramWithBinaries.damaged"
)
def test_binaries(native, lane, program, refused):
    """A binary gives the same kernels, with their argument info. A damaged one is refused."""
    devices, [binary] = program.getInfo(cl.PROGRAM_DEVICES), program.getInfo(cl.PROGRAM_BINARIES)
    loaded = native.createProgramWithBinaries(devices, [binary])
    loaded.build()
    launch(lane, loaded, "twice", 1, buffer := native.createBuffer(0, 4, np.int32([21])))
    assert read(lane, buffer) == [42]
    assert loaded.createKernel("values").getArgInfo(4) == program.createKernel("values").getArgInfo(4)
    for damaged in (binary[:-1], binary[:5], binary[:-1] + bytes([binary[-1] ^ 1])):
        with refused("WEBCL_native.createProgramWithBinaries.damaged"):
            native.createProgramWithBinaries(devices, [damaged])
    for binaries in ([], [b""], [binary, binary], ["text"], binary):
        with refused("WEBCL_native.createProgramWithBinaries.unpaired"):
            native.createProgramWithBinaries(devices, binaries)
    with pytest.raises(cl.WebCLException, match=r"INVALID_BINARY|BUILD_PROGRAM_FAILURE"):
        native.createProgramWithBinaries(devices, [b"no program at all" * 10]).build()


def test_a_drivers_binary_without_argument_info(native, lane, program, monkeypatch):
    """A binary from elsewhere runs even if the driver will not describe its parameters."""
    monkeypatch.setattr(driver, "kernel_parameters", lambda kernel: kernel.get_arg_info(99, 0x119A))
    loaded = native.createProgramWithBinaries(
        program.getInfo(cl.PROGRAM_DEVICES), program.getNativeObject().binaries
    )
    loaded.build()
    assert {loaded.createKernel("values").getArgInfo(index).typeName for index in range(6)} == {"?"}
    for each in (loaded, program):
        out = native.createBuffer(0, 16)
        launch(lane, each, "values", 1, out, None, PAIR, np.float32([1.5]), np.uint32([7]), {"local": 4})
        assert read(lane, out, np.float32) == [-1, 3.5, 1.5, 7]
        for size in (0, -4, "4", None):
            with pytest.raises(cl.WebCLException, match="INVALID_ARG_SIZE"):
                each.createKernel("values").setArg(5, {"local": size})
