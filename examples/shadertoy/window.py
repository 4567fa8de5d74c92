"""The window: draws frame after frame, and follows its own size.

Frames are painted on a second thread, which has the GL context. So however long one takes, this thread
answers the desktop, and stops the frame if the user saves the kernel or leaves.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import monotonic

import glfw
import moderngl
from errors import KernelError, log
from graphics import Graphics
from painter import Painter

TITLE_PERIOD = 0.5  # Seconds over which the frame rate is averaged.
IDLE_PERIOD = 0.1  # Seconds between looks at the file while no frame comes.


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
        self.painter = Painter(kernel, Graphics(moderngl.create_context()))
        self.counted, self.counted_since = 0, monotonic()

    def run(self, start: float, frames: int | None) -> None:
        """Animate from the time `start` until the window is closed, or for a number of `frames`."""
        self.painter.start()
        log.info("Watching %s for changes. Escape closes the window.", self.kernel)
        glfw.make_context_current(None)  # type: ignore[arg-type]
        with ThreadPoolExecutor(1, initializer=glfw.make_context_current, initargs=(self.handle,)) as thread:
            began, drawn = monotonic(), 0
            while drawn != frames and not self.closing():
                if all(size := glfw.get_framebuffer_size(self.handle)):
                    self.draw_on(thread, size, start + monotonic() - began)
                    self.count_frame()
                    drawn += 1
                if self.painter.compute and not glfw.get_window_attrib(self.handle, glfw.ICONIFIED):
                    glfw.poll_events()
                else:
                    glfw.wait_events_timeout(IDLE_PERIOD)
        if self.painter.problem and frames:
            raise KernelError(f"{self.kernel} did not run.")

    def draw_on(self, thread: ThreadPoolExecutor, size: tuple[int, int], time: float) -> None:
        """Have `thread` draw a frame, and take the window's events until it has."""
        frame = thread.submit(self.draw, size, time)
        frame.add_done_callback(lambda _: glfw.post_empty_event())
        try:
            while not frame.done():
                glfw.wait_events_timeout(IDLE_PERIOD)
                if self.closing() or self.painter.is_outdated():
                    self.painter.stop()
        finally:
            while not frame.done():  # After Ctrl-C.
                self.painter.stop()
                glfw.wait_events_timeout(IDLE_PERIOD)
        frame.result()

    def draw(self, size: tuple[int, int], time: float) -> None:
        """Paint a frame and show it, unless a save may have cut it short."""
        self.painter.paint(size, time)
        if not self.painter.is_outdated():
            glfw.swap_buffers(self.handle)

    def closing(self) -> bool:
        """Tell whether the user has asked to leave."""
        if glfw.get_key(self.handle, glfw.KEY_ESCAPE):
            glfw.set_window_should_close(self.handle, True)
        return bool(glfw.window_should_close(self.handle))

    def count_frame(self) -> None:
        """Keep the size and the frame rate in the title."""
        self.counted += 1
        if (elapsed := monotonic() - self.counted_since) >= TITLE_PERIOD:
            width, height = self.painter.size
            title = f"{self.kernel.name} - {width}x{height} - {self.counted / elapsed:.1f} fps"
            glfw.set_window_title(self.handle, title)
            self.counted, self.counted_since = 0, monotonic()
