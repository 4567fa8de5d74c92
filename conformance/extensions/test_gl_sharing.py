"""KHR_gl_sharing, on a real OpenGL context with no window."""

import ctypes
import queue as mailboxes
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from webcl.strict import WebCLEvent, WebCLException

from conformance.devices import devices_of
from webcl import constants as cl

pytestmark = pytest.mark.section("KHR_gl_sharing")

NAME = "KHR_gl_sharing"
TEXTURE_2D, TEXTURE_CUBE_MAP, POSITIVE_X = 0x0DE1, 0x8513, 0x8515
RW = cl.MEM_READ_WRITE
CREATORS = ["createFromGLBuffer", "createFromGLRenderbuffer", "createFromGLTexture"]
TRANSFERS = ["enqueueAcquireGLObjects", "enqueueReleaseGLObjects"]
OLD, NEW = bytes(range(60)), bytes(range(100, 160))  # 5 x 3 pixels


def rule(*keys):
    return pytest.mark.rule(*(f"{NAME}.{key}" for key in keys))


def each(key, methods):
    return pytest.mark.parametrize("method", [pytest.param(m, marks=rule(f"{m}.{key}")) for m in methods])


def new_gl():
    moderngl = pytest.importorskip("moderngl")
    for settings in ({"backend": "egl"}, {}):
        try:
            return moderngl.create_context(standalone=True, **settings)
        except Exception as error:  # moderngl raises nothing more specific.
            reason = error
    pytest.skip(f"needs OpenGL 3.3 with no window, such as Mesa's EGL: {reason}")


@pytest.fixture
def gl():
    context = new_gl()
    yield context
    context.release()


@pytest.fixture
def sharing(fresh_root, fresh_device, gl):
    """A context that shares with `gl`."""
    assert fresh_root.enableExtension(NAME)
    return fresh_root.createContext(gl, fresh_device)


@pytest.fixture
def lane(sharing):
    return sharing.createCommandQueue()


def raw(gl, name, *arguments):
    """Call OpenGL directly, as a program that also uses PyOpenGL would."""
    address = gl.mglo._context.load_opengl_function(name)
    return getattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE)(None)(address)(*arguments)


def state(gl, name):
    answer = ctypes.c_int()
    raw(gl, "glGetIntegerv", name, ctypes.byref(answer))
    return answer.value


def source_for(gl, method):
    """Return a GL object that holds OLD, and a function that reads it without the library's help."""
    if method == "createFromGLBuffer":
        buffer = gl.buffer(OLD)
        return buffer, buffer.read
    texture = gl.texture((5, 3), 4, OLD)
    if method == "createFromGLTexture":
        return texture, texture.read
    renderbuffer = gl.renderbuffer((5, 3))
    frame = gl.framebuffer(renderbuffer)
    gl.copy_framebuffer(frame, gl.framebuffer(texture))
    return renderbuffer, lambda: frame.read(components=4)


def share(context, method, source, flags=RW):
    middle = (TEXTURE_2D, 0) if method == "createFromGLTexture" else ()
    return getattr(context, method)(flags, *middle, source)


def transfer(lane, direction, memory, array, blocking=True):
    if memory.getInfo(cl.MEM_TYPE) == cl.MEM_OBJECT_BUFFER:
        getattr(lane, f"enqueue{direction}Buffer")(memory, blocking, 0, array.nbytes, array)
    else:
        size = [memory.getInfo().width, memory.getInfo().height]
        getattr(lane, f"enqueue{direction}Image")(memory, blocking, [0, 0], size, 0, array)


def exchange(lane, memory, new):
    """Acquire `memory`, put `new` in it and release it. Return what it held."""
    old = np.zeros(len(new), np.uint8)
    lane.enqueueAcquireGLObjects([memory])
    transfer(lane, "Read", memory, old)
    transfer(lane, "Write", memory, np.frombuffer(new, np.uint8), blocking=False)
    lane.enqueueReleaseGLObjects([memory])
    return old.tobytes()


def error_of(function, *arguments):
    with pytest.raises(WebCLException) as caught:
        function(*arguments)
    return str(caught.value)


def test_each_form_of_create_context(fresh_root, fresh_device, gl):
    fresh_root.enableExtension(NAME)
    platform, kind = fresh_device.getInfo(cl.DEVICE_PLATFORM), fresh_device.getInfo(cl.DEVICE_TYPE)
    for arguments in [(), (kind,), (platform,), (platform, kind), (fresh_device,), ([fresh_device],)]:
        assert fresh_root.createContext(gl, *arguments).getGLContext() is gl
    assert fresh_root.createContext(gl=gl, device=fresh_device).getInfo(cl.CONTEXT_DEVICES) == [fresh_device]
    assert fresh_root.createContext(fresh_device).getGLContext() is None


@rule("createContext.not-enabled")
def test_create_context_needs_the_extension(fresh_root, fresh_device, gl, refused):
    with refused():
        fresh_root.createContext(gl, fresh_device)
    assert fresh_device.enableExtension(NAME)
    assert fresh_root.createContext(gl, fresh_device).getGLContext() is gl


@rule("getGLContext.not-enabled", "getGLObjectInfo.not-enabled")
def test_queries_need_the_extension(context, refused):
    with refused(f"{NAME}.getGLContext.not-enabled"):
        context.getGLContext()
    with refused(f"{NAME}.getGLObjectInfo.not-enabled"):
        context.createBuffer(RW, 4).getGLObjectInfo()


@each("not-enabled", CREATORS)
def test_creating_needs_the_extension(context, gl, method, refused):
    with refused():
        share(context, method, source_for(gl, method)[0])


@each("not-enabled", TRANSFERS)
def test_transfers_need_the_extension(queue, method, refused):
    with refused():
        getattr(queue, method)([])


@rule("createContext.invalid-gl")
def test_gl_must_be_a_live_context(fresh_root, fresh_device, sharing, gl, refused):
    for wrong in (None, "gl", gl.buffer(OLD)):
        with refused():
            fresh_root.createContext(gl=wrong, device=fresh_device)
    gl.release()
    with refused():
        fresh_root.createContext(gl, fresh_device)


@rule("createContext.in-callback")
def test_no_context_from_a_callback(fresh_root, fresh_device, lane, gl, refused):
    outcome = mailboxes.SimpleQueue()

    def attempt():
        try:
            outcome.put(fresh_root.createContext(gl, fresh_device))
        except WebCLException as error:
            outcome.put(error)

    lane.finish(attempt)
    with refused():
        raise outcome.get(timeout=30)


@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param(given, marks=rule(f"createContext.{key}"), id=key)
        for key, given in {
            "bad-type": {"deviceType": 1 << 20},
            "invalid-platform": {"platform": "first"},
            "invalid-device": {"device": "first"},
            "no-devices": {"devices": []},
            "invalid-device-in-list": {"devices": ["first"]},
        }.items()
    ],
)
def test_devices_must_be_valid(fresh_root, sharing, gl, arguments, refused):
    with refused():
        fresh_root.createContext(gl, **arguments)


@rule("createContext.type-not-found", "createContext.type-not-on-platform")
def test_the_device_type_must_be_present(fresh_root, sharing, gl, refused):
    if any(d.getInfo(cl.DEVICE_TYPE) & cl.DEVICE_TYPE_ACCELERATOR for d in devices_of(fresh_root)):
        pytest.skip("needs a machine with no accelerator")
    with refused(f"{NAME}.createContext.type-not-found"):
        fresh_root.createContext(gl, cl.DEVICE_TYPE_ACCELERATOR)
    with refused(f"{NAME}.createContext.type-not-on-platform"):
        fresh_root.createContext(gl, fresh_root.getPlatforms()[0], cl.DEVICE_TYPE_ACCELERATOR)


@rule("createContext.mixed-platforms")
def test_devices_must_share_a_platform(fresh_root, sharing, gl, refused):
    devices = [platform.getDevices()[0] for platform in fresh_root.getPlatforms()]
    if len(devices) < 2:
        pytest.skip("needs two OpenCL platforms")
    with refused():
        fresh_root.createContext(gl, devices)


@each("no-gl-context", CREATORS)
def test_creating_needs_a_sharing_context(fresh_root, fresh_device, sharing, gl, method, refused):
    source, _ = source_for(gl, method)
    share(sharing, method, source)
    with refused():
        share(fresh_root.createContext(fresh_device), method, source)


@each("bad-flags", CREATORS)
def test_flags_must_be_one_access_mode(sharing, gl, method, refused):
    source, _ = source_for(gl, method)
    for flags in (RW, cl.MEM_READ_ONLY, cl.MEM_WRITE_ONLY):
        assert share(sharing, method, source, flags).getInfo(cl.MEM_FLAGS) == flags
    for flags in (0, cl.MEM_READ_ONLY | cl.MEM_WRITE_ONLY, None):
        with refused():
            share(sharing, method, source, flags)


@each("invalid-object", CREATORS)
def test_the_object_must_be_live_and_of_the_right_kind(sharing, gl, method, refused):
    released, _ = source_for(gl, method)
    share(sharing, method, released)
    released.release()
    others = [source_for(gl, other)[0] for other in CREATORS if other != method]
    for wrong in (released, None, 1, *others):
        with refused():
            share(sharing, method, wrong)


@rule("createFromGLTexture.invalid-object")
def test_the_texture_must_match_the_target(sharing, gl, refused):
    flat, cube = gl.texture((4, 4), 4), gl.texture_cube((4, 4), 4)
    for target, texture in [
        (POSITIVE_X, flat),
        (TEXTURE_2D, cube),
        (TEXTURE_2D, gl.texture((4, 4), 4, samples=4)),
    ]:
        with refused():
            sharing.createFromGLTexture(RW, target, 0, texture)


@rule("createFromGLTexture.bad-target")
@pytest.mark.parametrize("target", [TEXTURE_CUBE_MAP, POSITIVE_X - 1, POSITIVE_X + 6, None])
def test_the_target_must_be_flat_or_a_face(sharing, gl, target, refused):
    with refused():
        sharing.createFromGLTexture(RW, target, 0, gl.texture_cube((4, 4), 4))


@rule("createFromGLTexture.bad-level", "createFromGLTexture.undefined-level")
def test_the_level_must_exist(sharing, gl, refused):
    texture = gl.texture((9, 2), 4)
    with refused(f"{NAME}.createFromGLTexture.undefined-level"):
        sharing.createFromGLTexture(RW, TEXTURE_2D, 3, texture)
    texture.build_mipmaps()
    sharing.createFromGLTexture(RW, TEXTURE_2D, 3, texture)
    for level in (-1, 4, 2**40, None):
        with refused(f"{NAME}.createFromGLTexture.bad-level"):
            sharing.createFromGLTexture(RW, TEXTURE_2D, level, texture)


@each("unmapped-format", CREATORS[1:])
def test_the_format_must_have_a_counterpart(sharing, gl, method, refused):
    if method == "createFromGLTexture":
        sources = [
            gl.texture((4, 4), 3),
            gl.depth_texture((4, 4)),
            gl.texture((4, 4), 4, internal_format=0x8C43),
        ]
    else:
        sources = [gl.renderbuffer((4, 4), 3), gl.depth_renderbuffer((4, 4))]
    for source in sources:
        with refused():
            share(sharing, method, source)


@rule("createFromGLRenderbuffer.multisampled")
def test_a_renderbuffer_must_have_one_sample(sharing, gl, refused):
    with refused():
        sharing.createFromGLRenderbuffer(RW, gl.renderbuffer((4, 4), samples=4))


@each("no-gl-context", TRANSFERS)
def test_transfers_need_a_sharing_context(fresh_root, fresh_device, lane, method, refused):
    getattr(lane, method)([])
    with refused():
        getattr(fresh_root.createContext(fresh_device).createCommandQueue(), method)([])


@each("not-from-gl", TRANSFERS)
def test_transfers_take_only_shared_objects(sharing, lane, gl, method, refused):
    shared = sharing.createFromGLBuffer(RW, gl.buffer(OLD))
    getattr(lane, method)([shared])
    for wrong in (sharing.createBuffer(RW, 4), None):
        with refused():
            getattr(lane, method)([shared, wrong])


@each("invalid-wait-list", TRANSFERS)
def test_transfers_check_their_wait_list(lane, method, refused):
    for wrong in (WebCLEvent(), None):
        with refused():
            getattr(lane, method)([], [wrong])


@pytest.mark.parametrize("flags", [RW, cl.MEM_WRITE_ONLY, cl.MEM_READ_ONLY])
@pytest.mark.parametrize("method", CREATORS)
def test_contents_travel_both_ways_with_no_finish(sharing, lane, gl, method, flags):
    source, read = source_for(gl, method)
    assert exchange(lane, share(sharing, method, source, flags), NEW) == OLD
    assert read() == NEW
    assert gl.error == "GL_NO_ERROR"


@pytest.mark.parametrize("components", [1, 2, 4])
@pytest.mark.parametrize(
    ("dtype", "channel"),
    {
        "f1": cl.UNORM_INT8,
        "nu2": cl.UNORM_INT16,
        "f2": cl.HALF_FLOAT,
        "f4": cl.FLOAT,
        "u1": cl.UNSIGNED_INT8,
        "u2": cl.UNSIGNED_INT16,
        "u4": cl.UNSIGNED_INT32,
        "i1": cl.SIGNED_INT8,
        "i2": cl.SIGNED_INT16,
        "i4": cl.SIGNED_INT32,
    }.items(),
)
def test_a_format_is_copied_exactly_or_refused(sharing, lane, gl, components, dtype, channel):
    order = {1: cl.R, 2: cl.RG, 4: cl.RGBA}[components]
    numbers = np.arange(-7, 15 * components - 7) * 37
    old = numbers.astype({"f1": "u1", "nu2": "u2"}.get(dtype, dtype))
    new = old[::-1].tobytes()
    texture, renderbuffer = (
        gl.texture((5, 3), components, old, dtype=dtype),
        gl.renderbuffer((5, 3), components, dtype=dtype),
    )
    if (order, channel) not in {
        (f.channelOrder, f.channelType) for f in sharing.getSupportedImageFormats(RW)
    }:
        assert "INVALID_IMAGE_FORMAT_DESCRIPTOR" in error_of(share, sharing, "createFromGLTexture", texture)
        return
    image = share(sharing, "createFromGLTexture", texture)
    assert (image.getInfo().channelOrder, image.getInfo().channelType) == (order, channel)
    assert (exchange(lane, image, new), texture.read()) == (old.tobytes(), new)
    exchange(lane, share(sharing, "createFromGLRenderbuffer", renderbuffer), new)
    assert exchange(lane, share(sharing, "createFromGLRenderbuffer", renderbuffer), old.tobytes()) == new


def test_one_mip_level_is_shared(sharing, lane, gl):
    texture = gl.texture((10, 6), 4, bytes([7]) * 240)
    texture.build_mipmaps()
    assert exchange(lane, sharing.createFromGLTexture(RW, TEXTURE_2D, 1, texture), NEW) == bytes([7]) * 60
    assert (texture.read(level=0), texture.read(level=1)) == (bytes([7]) * 240, NEW)


@pytest.mark.parametrize("face", range(6))
def test_one_face_is_shared_at_any_level(sharing, lane, gl, face):
    faces = [bytes([number]) * 16 for number in range(6)]
    cube = gl.texture_cube((2, 2), 4, b"".join(faces))
    cube.build_mipmaps()
    assert (
        exchange(lane, sharing.createFromGLTexture(RW, POSITIVE_X + face, 0, cube), NEW[:16]) == faces[face]
    )
    assert (
        exchange(lane, sharing.createFromGLTexture(RW, POSITIVE_X + face, 1, cube), NEW[:4])
        == faces[face][:4]
    )
    assert [cube.read(number) for number in range(6)] == [*faces[:face], NEW[:16], *faces[face + 1 :]]


def test_a_kernel_paints_row_0_at_the_bottom_and_skipped_pixels_stay(sharing, lane, gl):
    program = sharing.createProgram(
        "kernel void mark(write_only image2d_t image) { write_imagef(image, (int2)(0, 0), (float4)(1.0f)); }"
    )
    program.build()
    kernel = program.createKernel("mark")
    texture = gl.texture((5, 3), 4)
    image = sharing.createFromGLTexture(cl.MEM_WRITE_ONLY, TEXTURE_2D, 0, texture)
    texture.write(OLD)
    kernel.setArg(0, image)
    lane.enqueueAcquireGLObjects([image])
    lane.enqueueNDRangeKernel(kernel, 1, None, [1])
    lane.enqueueReleaseGLObjects([image])
    assert gl.framebuffer(texture).read(components=4) == b"\xff" * 4 + OLD[4:]


def test_object_info(sharing, gl):
    buffer, renderbuffer, cube = gl.buffer(OLD), gl.renderbuffer((2, 2)), gl.texture_cube((2, 2), 4)
    cube.build_mipmaps()
    for memory, expected in [
        (sharing.createFromGLBuffer(RW, buffer), (buffer, cl.GL_OBJECT_BUFFER, None, None)),
        (
            sharing.createFromGLRenderbuffer(RW, renderbuffer),
            (renderbuffer, cl.GL_OBJECT_RENDERBUFFER, None, None),
        ),
        (sharing.createFromGLTexture(RW, POSITIVE_X, 1, cube), (cube, cl.GL_OBJECT_TEXTURE2D, POSITIVE_X, 1)),
        (sharing.createBuffer(RW, 4), (None, None, None, None)),
    ]:
        info = memory.getGLObjectInfo()
        assert (info.glObject, info.type, info.textureTarget, info.mipmapLevel) == expected


@pytest.mark.parametrize("count", [0, 1, 3])
def test_events_stand_for_the_whole_command(sharing, gl, count):
    lane = sharing.createCommandQueue(None, cl.QUEUE_PROFILING_ENABLE)
    buffers = [sharing.createFromGLBuffer(RW, gl.buffer(OLD)) for _ in range(count)]
    acquired, released = WebCLEvent(), WebCLEvent()
    lane.enqueueAcquireGLObjects(buffers, None, acquired)
    lane.enqueueReleaseGLObjects(buffers, [acquired], released)
    lane.finish()
    for event, kind in [(acquired, cl.COMMAND_ACQUIRE_GL_OBJECTS), (released, cl.COMMAND_RELEASE_GL_OBJECTS)]:
        assert event.getInfo(cl.EVENT_COMMAND_TYPE) == kind
        assert event.getInfo(cl.EVENT_COMMAND_QUEUE) is lane
        assert event.getInfo(cl.EVENT_COMMAND_EXECUTION_STATUS) == cl.COMPLETE
        assert event.getProfilingInfo(cl.PROFILING_COMMAND_END) >= event.getProfilingInfo(
            cl.PROFILING_COMMAND_START
        )


@pytest.mark.parametrize("wait", ["finish", "waitForEvents"])
@pytest.mark.parametrize("gated", TRANSFERS)
def test_a_release_behind_a_user_event_arrives_at_the_next_wait(fresh_root, sharing, lane, gl, gated, wait):
    buffer, gate, released = gl.buffer(OLD), sharing.createUserEvent(), WebCLEvent()
    shared = sharing.createFromGLBuffer(RW, buffer)
    waits = {gated: [gate]}
    lane.enqueueAcquireGLObjects([shared], waits.get("enqueueAcquireGLObjects"))
    transfer(lane, "Write", shared, np.frombuffer(NEW, np.uint8), blocking=False)
    lane.enqueueReleaseGLObjects([shared], waits.get("enqueueReleaseGLObjects"), released)
    assert released.getInfo(cl.EVENT_COMMAND_EXECUTION_STATUS) > cl.COMPLETE
    assert buffer.read() == OLD
    gate.setStatus(cl.COMPLETE)
    lane.finish() if wait == "finish" else fresh_root.waitForEvents([released])
    assert buffer.read() == NEW


def test_acquiring_again_keeps_what_a_waiting_release_has_yet_to_deliver(sharing, lane, gl):
    buffer, gate, seen = gl.buffer(OLD), sharing.createUserEvent(), np.zeros(60, np.uint8)
    shared = sharing.createFromGLBuffer(RW, buffer)
    lane.enqueueAcquireGLObjects([shared])
    transfer(lane, "Write", shared, np.frombuffer(NEW, np.uint8))
    lane.enqueueReleaseGLObjects([shared], [gate])
    lane.enqueueAcquireGLObjects([shared])
    gate.setStatus(cl.COMPLETE)
    transfer(lane, "Read", shared, seen)
    assert seen.tobytes() == NEW


@pytest.mark.parametrize("fails_first", [True, False])
def test_a_failed_release_leaves_gl_as_it_was(sharing, lane, gl, fails_first):
    buffer, gate, released = gl.buffer(OLD), sharing.createUserEvent(), WebCLEvent()
    shared = sharing.createFromGLBuffer(RW, buffer)
    if fails_first:
        gate.setStatus(-1)
    lane.enqueueReleaseGLObjects([shared], [gate], released)
    gate.release()
    lane.finish()
    assert released.getInfo(cl.EVENT_COMMAND_EXECUTION_STATUS) < 0
    assert exchange(lane, shared, NEW) == OLD


@pytest.mark.parametrize("method", CREATORS)
def test_gl_state_neither_disturbs_a_copy_nor_is_disturbed(sharing, lane, gl, method):
    source, _ = source_for(gl, method)
    frame, pixels = gl.simple_framebuffer((2, 2)), gl.buffer(reserve=4)
    frame.use()
    frame.scissor = 0, 0, 1, 1
    gl.texture((1, 1), 4).use(3)
    for target in (0x88EB, 0x88EC, 0x8F36):  # PIXEL_PACK_BUFFER, PIXEL_UNPACK_BUFFER, COPY_READ_BUFFER
        raw(gl, "glBindBuffer", target, pixels.glo)
    stores = [0x0CF2, 0x0CF3, 0x0CF4, 0x0CF5, 0x0D02, 0x0D03, 0x0D04, 0x0D05]  # Row length, skips, alignment
    for name in stores:
        raw(gl, "glPixelStorei", name, 8)
    # The scissor test, the active texture unit, and the bindings of textures, buffers and framebuffers.
    watched = [
        *stores,
        0x0C11,
        0x84E0,
        0x8069,
        0x8514,
        0x8894,
        0x88ED,
        0x88EF,
        0x8F36,
        0x8CA6,
        0x8CA7,
        0x8CAA,
    ]
    before = [state(gl, name) for name in watched]
    assert exchange(lane, share(sharing, method, source), NEW) == OLD
    assert exchange(lane, share(sharing, method, source), OLD) == NEW
    assert [state(gl, name) for name in watched] == before
    assert gl.error == "GL_NO_ERROR"


def test_another_thread_is_an_error(fresh_root, fresh_device, sharing, lane, gl):
    buffer = gl.buffer(OLD)
    shared = sharing.createFromGLBuffer(RW, buffer)
    with ThreadPoolExecutor(1) as thread:
        for name, *call in [
            ("INVALID_GL_SHAREGROUP_REFERENCE_KHR", fresh_root.createContext, gl, fresh_device),
            ("INVALID_OPERATION", sharing.createFromGLBuffer, RW, buffer),
            ("INVALID_OPERATION", lane.enqueueAcquireGLObjects, [shared]),
            ("INVALID_OPERATION", lane.enqueueReleaseGLObjects, [shared]),
        ]:
            message = thread.submit(error_of, *call).result()
            assert message.startswith(name)
            assert "no OpenGL context is current on this thread" in message
    assert exchange(lane, shared, NEW) == OLD


def test_another_current_context_is_an_error(fresh_root, fresh_device, sharing, lane, gl):
    buffer = gl.buffer(OLD)
    shared = sharing.createFromGLBuffer(RW, buffer)
    other = new_gl()
    namesake = other.buffer(bytes(60))
    assert namesake.glo == buffer.glo
    assert "another OpenGL context is current" in error_of(fresh_root.createContext, gl, fresh_device)
    for method in TRANSFERS:
        assert "another OpenGL context is current" in error_of(getattr(lane, method), [shared])
    with gl:
        assert "belongs to another moderngl context" in error_of(sharing.createFromGLBuffer, RW, namesake)
        assert exchange(lane, shared, NEW) == OLD
    with other:
        assert namesake.read() == bytes(60)
    other.release()


@pytest.mark.parametrize("method", TRANSFERS)
def test_what_changed_after_sharing_is_an_error(sharing, lane, gl, method):
    buffer = gl.buffer(OLD)
    shared = sharing.createFromGLBuffer(RW, buffer)
    buffer.orphan(600)
    assert error_of(getattr(lane, method), [shared]).startswith("INVALID_GL_OBJECT")
    buffer.release()
    assert error_of(getattr(lane, method), [shared]).startswith("INVALID_GL_OBJECT")
    gl.release()
    assert error_of(getattr(lane, method), [shared]).startswith("INVALID_CONTEXT")
