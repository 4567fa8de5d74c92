"""KHR_gl_sharing: what acquire and release move, when, and from where they may be called."""

import ctypes
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from conformance.extensions import opengl
from conformance.extensions.opengl import (
    CREATORS,
    NAME,
    NEW,
    OLD,
    POSITIVE_X,
    RW,
    TEXTURE_2D,
    TRANSFERS,
    new_gl,
    share,
    source_for,
)
from webcl import constants as cl
from webcl.strict import WebCLEvent, WebCLException

pytestmark = pytest.mark.section(NAME)
gl, sharing, lane = opengl.gl, opengl.sharing, opengl.lane


def raw(gl, name, *arguments):
    """Call OpenGL directly, as a program that also uses PyOpenGL would."""
    address = gl.mglo._context.load_opengl_function(name)
    return getattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE)(None)(address)(*arguments)


def state(gl, name):
    answer = ctypes.c_int()
    raw(gl, "glGetIntegerv", name, ctypes.byref(answer))
    return answer.value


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


def test_objects_made_outside_moderngl_can_be_wrapped(sharing, lane, gl):
    buffer, texture = gl.buffer(OLD), gl.texture((5, 3), 4, OLD)
    wrapped = gl.external_buffer(buffer.glo, 1), gl.external_texture(texture.glo, (1, 1), 1, 0, "f1")
    for method, source in zip(CREATORS[::2], wrapped, strict=True):  # OpenGL's sizes count, not these.
        assert exchange(lane, share(sharing, method, source), NEW) == OLD
    assert (buffer.read(), texture.read()) == (NEW, NEW)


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
