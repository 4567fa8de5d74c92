"""The window: draws frame after frame, and follows its own size.

Frames are painted on a second thread, which has the GL context. So however long one takes, this thread
answers the desktop, and stops the frame if the user saves the kernel or leaves.
"""

from concurrent.futures import ThreadPoolExecutor
from time import monotonic

import glfw
import moderngl
from controls import KEYS, Controls
from errors import KernelError, log
from fitting import advice_for_speed
from graphics import Graphics
from inputs import Frame
from options import Options
from painter import Painter

TITLE_PERIOD = 0.5  # Seconds over which the frame rate is averaged.
IDLE_PERIOD = 0.1  # Seconds between looks at the file while no frame comes.
SLOW_RATE = 15  # Frames a second.


class Window:
    """An open window. Making one raises if there is no display, or no OpenGL 3.3 on it."""

    def __init__(self, options: Options) -> None:
        glfw.ERROR_REPORTING = {glfw.FEATURE_UNAVAILABLE: "ignore", None: "raise"}  # type: ignore[assignment]
        glfw.init()
        glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
        glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
        glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
        glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
        self.handle = glfw.create_window(*options.size, options.kernel.name, None, None)
        glfw.make_context_current(self.handle)
        glfw.swap_interval(1)

        self.options, self.kernel = options, options.kernel
        self.controls = Controls(self.handle, options.time, float(1 / options.rate))
        self.painter = Painter(options, Graphics(moderngl.create_context()))
        self.counted, self.counted_since = 0, monotonic()
        self.advice = advice_for_speed()

    def run(self) -> None:
        """Animate until the window is closed, or for the number of frames that was asked for."""
        self.painter.start()
        log.info("Watching %s for changes. %s", self.kernel, KEYS)
        glfw.make_context_current(None)  # type: ignore[arg-type]
        with ThreadPoolExecutor(1, initializer=glfw.make_context_current, initargs=(self.handle,)) as thread:
            drawn = 0
            while drawn != self.options.frames and not glfw.window_should_close(self.handle):
                began = monotonic()
                if all(size := glfw.get_framebuffer_size(self.handle)):
                    due = self.controls.tick()
                    self.draw_on(thread, size, Frame(self.controls.time, 0, self.controls.mouse(due)), due)
                    self.count_frame(due, monotonic() - began)
                    drawn += due
                self.rest(began)
        if self.painter.problem and self.options.frames:
            raise KernelError(f"{self.kernel} did not run.")

    def draw_on(self, thread: ThreadPoolExecutor, size: tuple[int, int], frame: Frame, due: bool) -> None:
        """Have `thread` draw a frame, and take the window's events until it has."""
        saving, self.controls.wants_saving = self.controls.wants_saving, False
        drawing = thread.submit(self.draw, size, frame, due, saving)
        drawing.add_done_callback(lambda _: glfw.post_empty_event())
        try:
            while not drawing.done():
                glfw.wait_events_timeout(IDLE_PERIOD)
                if glfw.window_should_close(self.handle) or self.painter.is_outdated():
                    self.painter.stop()
        finally:
            while not drawing.done():  # After Ctrl-C.
                self.painter.stop()
                glfw.wait_events_timeout(IDLE_PERIOD)
        drawing.result()

    def draw(self, size: tuple[int, int], frame: Frame, due: bool, saving: bool) -> None:
        """Paint a frame and show it, unless a save may have cut it short."""
        self.painter.paint(size, frame, due)
        if not self.painter.is_outdated():
            glfw.swap_buffers(self.handle)
        if saving:
            self.painter.save()

    def rest(self, began: float) -> None:
        """Take the window's events, until the next frame is wanted."""
        moving = self.painter.shader and not (self.controls.paused and not self.controls.steps)
        period = float(1 / self.options.fps) if self.options.fps else 0.0
        if not moving or glfw.get_window_attrib(self.handle, glfw.ICONIFIED):
            period = IDLE_PERIOD
        glfw.poll_events()
        while (left := began + period - monotonic()) > 0 and not glfw.window_should_close(self.handle):
            glfw.wait_events_timeout(left)

    def count_frame(self, painted: bool, seconds: float) -> None:
        """Keep the size and the frame rate in the title."""
        self.counted += painted
        if (elapsed := monotonic() - self.counted_since) >= TITLE_PERIOD:
            width, height = self.painter.size
            state = "paused" if self.controls.paused else f"{self.counted / elapsed:.1f} fps"
            glfw.set_window_title(self.handle, f"{self.kernel.name} - {width}x{height} - {state}")
            self.counted, self.counted_since = 0, monotonic()
            if self.advice and self.painter.number > 3 and seconds > 1 / SLOW_RATE:
                log.info("%s", self.advice)
                self.advice = None
