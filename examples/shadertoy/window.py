"""The window: draws frame after frame, follows its own size, and reloads the kernel when it is saved."""

import copy
import functools
import textwrap
from pathlib import Path
from time import monotonic

import glfw
import moderngl
from compute import Compute, KernelError, log
from graphics import Graphics
from PIL import Image, ImageDraw, ImageFont

TITLE_PERIOD = 0.5  # Seconds over which the frame rate is averaged.
IDLE_PERIOD = 0.1  # Seconds between looks at the file while there is nothing to animate.


class Window:
    """An open window. Making one raises if there is no display, or no OpenGL 3.3 on it."""

    def __init__(self, kernel: Path, size: tuple[int, int]) -> None:
        glfw.ERROR_REPORTING = {glfw.FEATURE_UNAVAILABLE: "ignore", None: "raise"}  # type: ignore[assignment]
        glfw.init()
        glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
        glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
        glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
        glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
        self.handle = glfw.create_window(*size, kernel.name, None, None)
        glfw.make_context_current(self.handle)
        glfw.swap_interval(1)
        glfw.set_input_mode(self.handle, glfw.STICKY_KEYS, True)  # A slow frame must not lose a key press.

        self.kernel = kernel
        self.gfx = Graphics(moderngl.create_context())
        self.compute = Compute()
        self.runnable = False  # Whether `compute` holds a kernel that has drawn a frame.
        self.problem = ""  # What is wrong with the file as it was last saved.
        self.size = (0, 0)
        self.version = self.file_version()
        self.counted, self.counted_since = 0, monotonic()

    def run(self, start: float, frames: int | None) -> None:
        """Animate from the time `start` until the window is closed, or for a number of `frames`."""
        log.info("OpenGL: %s", self.gfx.context.info["GL_RENDERER"])
        try:
            self.compute.init(self.gfx, self.kernel, "compute")
            self.runnable = True
        except KernelError as error:
            self.report(error)
        log.info("Watching %s for changes. Escape closes the window.", self.kernel)

        began, drawn = monotonic(), 0
        while drawn != frames and not self.closing():
            if self.follow_size():
                self.paint(start + monotonic() - began)
                self.gfx.display(banner(self.problem, self.size[0]) if self.problem else None)
                glfw.swap_buffers(self.handle)
                self.count_frame()
                drawn += 1
            if self.runnable and not glfw.get_window_attrib(self.handle, glfw.ICONIFIED):
                glfw.poll_events()
            else:
                glfw.wait_events_timeout(IDLE_PERIOD)
        if self.problem and frames:
            raise KernelError(f"{self.kernel} did not run.")

    def closing(self) -> bool:
        """Tell whether the user has asked to leave."""
        return bool(glfw.window_should_close(self.handle) or glfw.get_key(self.handle, glfw.KEY_ESCAPE))

    def follow_size(self) -> bool:
        """Keep the texture as large as the window, and tell whether the window has any pixels."""
        size = glfw.get_framebuffer_size(self.handle)
        if all(size) and size != self.size:
            self.size = size
            self.compute.configure_shared_data(self.gfx, self.gfx.configure_shared_data(*size))
        return all(size)

    def paint(self, time: float) -> None:
        """Paint the texture with the newest kernel that works."""
        if (version := self.file_version()) != self.version:
            self.version = version
            self.reload(time)
        if self.runnable:
            try:
                self.execute(self.compute, time)
            except KernelError as error:
                self.runnable = False
                self.report(error)

    def reload(self, time: float) -> None:
        """Try the file on a copy of `compute`, so that a failure leaves the last good kernel in place."""
        candidate = copy.copy(self.compute)
        try:
            candidate.init_cl_kernels()
            self.execute(candidate, time)
        except KernelError as error:
            self.report(error)
        else:
            self.compute, self.runnable, self.problem = candidate, True, ""
            log.info("Reloaded %s", self.kernel)

    def execute(self, compute: Compute, time: float) -> None:
        """Make the two calls that paint a frame."""
        compute.resetKernelArgs(time, *self.size)
        compute.execute_kernel(self.gfx.gl())

    def report(self, error: KernelError) -> None:
        """Show a problem in the terminal now, and in the window until it is mended."""
        self.problem = str(error)
        log.error("%s", error)

    def file_version(self) -> tuple[int, int] | None:
        """Return something that changes when the file is saved."""
        try:
            status = self.kernel.stat()
        except OSError:  # Some editors remove the file for a moment as they save it.
            return None
        return status.st_mtime_ns, status.st_size

    def count_frame(self) -> None:
        """Keep the size and the frame rate in the title."""
        self.counted += 1
        if (elapsed := monotonic() - self.counted_since) >= TITLE_PERIOD:
            width, height = self.size
            title = f"{self.kernel.name} - {width}x{height} - {self.counted / elapsed:.1f} fps"
            glfw.set_window_title(self.handle, title)
            self.counted, self.counted_since = 0, monotonic()


@functools.lru_cache(maxsize=1)
def banner(text: str, width: int) -> Image.Image:
    """Draw the start of `text` on a dark red strip, in a grid so that a compiler's carets line up."""
    cell, row, margin = 8, 19, 10
    columns = max((width - 2 * margin) // cell, 10)
    lines = [piece for line in text.splitlines()[:12] for piece in textwrap.wrap(line, columns)][:12]
    strip = Image.new("RGBA", (width, len(lines) * row + 2 * margin), (60, 0, 8, 230))
    pen, font = ImageDraw.Draw(strip), ImageFont.load_default(14)
    for y, line in enumerate(lines):
        for x, character in enumerate(line):
            centre = margin + (x + 0.5) * cell, margin + (y + 0.5) * row
            pen.text(centre, character, "white", font, anchor="mm")
    return strip
