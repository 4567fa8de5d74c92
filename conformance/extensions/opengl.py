"""A real OpenGL context with no window, and objects to share, for the tests of KHR_gl_sharing."""

import pytest

from webcl import constants as cl

NAME = "KHR_gl_sharing"
TEXTURE_2D, TEXTURE_CUBE_MAP, POSITIVE_X = 0x0DE1, 0x8513, 0x8515
RW = cl.MEM_READ_WRITE
CREATORS = ["createFromGLBuffer", "createFromGLRenderbuffer", "createFromGLTexture"]
TRANSFERS = ["enqueueAcquireGLObjects", "enqueueReleaseGLObjects"]
OLD, NEW = bytes(range(60)), bytes(range(100, 160))  # 5 x 3 pixels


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
