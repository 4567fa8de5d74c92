"""KHR_gl_sharing: its exception rules."""

import queue as mailboxes

import pytest

from conformance.devices import devices_of
from conformance.extensions import opengl
from conformance.extensions.opengl import (
    CREATORS,
    NAME,
    OLD,
    POSITIVE_X,
    RW,
    TEXTURE_2D,
    TEXTURE_CUBE_MAP,
    TRANSFERS,
    share,
    source_for,
)
from webcl import constants as cl
from webcl.strict import WebCLEvent, WebCLException

pytestmark = pytest.mark.section(NAME)
gl, sharing, lane = opengl.gl, opengl.sharing, opengl.lane


def rule(*keys):
    return pytest.mark.rule(*(f"{NAME}.{key}" for key in keys))


def each(key, methods):
    return pytest.mark.parametrize("method", [pytest.param(m, marks=rule(f"{m}.{key}")) for m in methods])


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
def test_queries_need_the_extension(fresh_device, fresh_context, refused):
    buffer = fresh_context.createBuffer(RW, 4)
    with refused(f"{NAME}.getGLContext.not-enabled"):
        fresh_context.getGLContext()
    with refused(f"{NAME}.getGLObjectInfo.not-enabled"):
        buffer.getGLObjectInfo()
    assert fresh_device.enableExtension(NAME)
    assert fresh_context.getGLContext() is None
    assert buffer.getGLObjectInfo().glObject is None


@each("not-enabled", CREATORS)
def test_creating_needs_the_extension(context, sharing, gl, method, refused):
    source, _ = source_for(gl, method)
    share(sharing, method, source)
    with refused():
        share(context, method, source)


@each("not-enabled", TRANSFERS)
def test_transfers_need_the_extension(queue, lane, method, refused):
    getattr(lane, method)([])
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

    attempt()
    assert outcome.get().getGLContext() is gl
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
def test_the_device_type_must_be_present(simulate, gl, refused):
    root = simulate({"type": cl.DEVICE_TYPE_CPU})
    root.enableExtension(NAME)
    root.createContext(gl, cl.DEVICE_TYPE_CPU)
    with refused(f"{NAME}.createContext.type-not-found"):
        root.createContext(gl, cl.DEVICE_TYPE_ACCELERATOR)
    with refused(f"{NAME}.createContext.type-not-on-platform"):
        root.createContext(gl, root.getPlatforms()[0], cl.DEVICE_TYPE_ACCELERATOR)


@rule("createContext.type-unavailable", "createContext.device-unavailable")
def test_the_device_must_be_available(simulate, gl, refused):
    root = simulate({"type": cl.DEVICE_TYPE_GPU}, {"type": cl.DEVICE_TYPE_ACCELERATOR, "available": False})
    root.enableExtension(NAME)
    ready, busy = devices_of(root)
    for wanted in (cl.DEVICE_TYPE_GPU, ready):
        root.createContext(gl, wanted)
    with refused(f"{NAME}.createContext.type-unavailable"):
        root.createContext(gl, cl.DEVICE_TYPE_ACCELERATOR)
    with refused(f"{NAME}.createContext.device-unavailable"):
        root.createContext(gl, busy)


@rule("createContext.mixed-platforms")
def test_devices_must_share_a_platform(simulate, gl, refused):
    root = simulate({}, {}, simulate.elsewhere())
    root.enableExtension(NAME)
    root.createContext(gl, devices_of(root)[:2])
    with refused():
        root.createContext(gl, devices_of(root))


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
    sharing.createFromGLTexture(RW, TEXTURE_2D, 0, flat)
    sharing.createFromGLTexture(RW, POSITIVE_X, 0, cube)
    for target, texture in [
        (POSITIVE_X, flat),
        (TEXTURE_2D, cube),
        (TEXTURE_2D, gl.texture((4, 4), 4, samples=4)),
    ]:
        with refused():
            sharing.createFromGLTexture(RW, target, 0, texture)


@rule("createFromGLTexture.bad-target")
def test_the_target_must_be_flat_or_a_face(sharing, gl, refused):
    cube = gl.texture_cube((4, 4), 4)
    for target in (POSITIVE_X, POSITIVE_X + 5):
        sharing.createFromGLTexture(RW, target, 0, cube)
    for target in (TEXTURE_CUBE_MAP, POSITIVE_X - 1, POSITIVE_X + 6, None):
        with refused():
            sharing.createFromGLTexture(RW, target, 0, cube)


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
    share(sharing, method, source_for(gl, method)[0])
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
    sharing.createFromGLRenderbuffer(RW, gl.renderbuffer((4, 4)))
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
    event = WebCLEvent()
    lane.enqueueMarker(event)
    getattr(lane, method)([], [event])
    for wrong in (WebCLEvent(), None):
        with refused():
            getattr(lane, method)([], [wrong])


@pytest.mark.parametrize("method", TRANSFERS)
def test_transfers_take_a_sequence(lane, method):
    with pytest.raises(TypeError, match="memObjects must be a sequence"):
        getattr(lane, method)(None)
