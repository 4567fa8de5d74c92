"""All the OpenGL of the example: the texture that the kernel paints, and drawing it in a window."""

from typing import Protocol, cast

import moderngl
from errors import ShadertoyError
from PIL import Image

# One triangle that covers the viewport.
VERTEX_SHADER = """#version 330 core
out vec2 position;
void main() {
    position = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
    gl_Position = vec4(position * 2.0 - 1.0, 0.0, 1.0);
}
"""
FRAGMENT_SHADER = """#version 330 core
uniform sampler2D picture;
in vec2 position;
out vec4 colour;
void main() { colour = texture(picture, position); }
"""


class WebGL(Protocol):
    """A moderngl context, with the two members of WebGL's that a port of `compute.js` uses."""

    TEXTURE_2D: int

    def flush(self) -> None: ...


class Graphics:
    """Owns the shared texture. The method names are those of the original's `graphics.js`."""

    def __init__(self, context: moderngl.Context) -> None:
        # moderngl has neither name. Its contexts take new attributes, as WebGL's do.
        vars(context).update(TEXTURE_2D=0x0DE1, flush=context.finish)
        context.gc_mode = "auto"
        self.context = context
        program = context.program(vertex_shader=VERTEX_SHADER, fragment_shader=FRAGMENT_SHADER)
        self.triangle = context.vertex_array(program, [])

    def gl(self) -> WebGL:
        """Return the context to share with."""
        return cast(WebGL, self.context)

    def configure_shared_data(self, width: int, height: int) -> moderngl.Texture:
        """Make a black texture of this size, in place of the last one."""
        limit = self.context.info["GL_MAX_TEXTURE_SIZE"]
        if max(width, height) > limit:
            raise ShadertoyError(f"{width}x{height} is too large: OpenGL here allows {limit} pixels a side.")
        self.texture = self.context.texture((width, height), 4, bytes(4 * width * height))
        self.texture.filter = moderngl.NEAREST, moderngl.NEAREST
        return self.texture

    def display(self, banner: Image.Image | None) -> None:
        """Fill the window with the texture, and lay an RGBA `banner` over its top edge."""
        self.context.disable(moderngl.BLEND)
        self.draw(self.texture, 0)
        if banner:
            self.context.enable(moderngl.BLEND)
            pixels = banner.transpose(Image.Transpose.FLIP_TOP_BOTTOM).tobytes()
            self.draw(self.context.texture(banner.size, 4, pixels), self.texture.height - banner.height)

    def draw(self, texture: moderngl.Texture, bottom: int) -> None:
        """Draw a texture pixel for pixel, `bottom` rows up from the foot of the window."""
        self.context.viewport = 0, bottom, texture.width, texture.height
        texture.use()
        self.triangle.render(vertices=3)


def headless() -> Graphics:
    """Return graphics that need no window, or raise what moderngl raises, which is a bare `Exception`."""
    try:
        return Graphics(moderngl.create_context(standalone=True, backend="egl"))  # type: ignore[arg-type]
    except Exception:  # macOS and Windows have no EGL.
        return Graphics(moderngl.create_context(standalone=True))
