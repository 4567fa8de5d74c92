"""What the window shows: the newest kernel that works, under a banner that says what is wrong with the file."""

import functools
import os
import textwrap

import encoding
from errors import KernelError, log
from files import unused_name
from graphics import Graphics
from inputs import Frame
from options import Options
from PIL import Image, ImageDraw, ImageFont
from shader import Shader

LONGEST_FRAME = "5"  # Seconds, unless WEBCL_TIMEOUT says otherwise.


class Painter:
    """Call its methods where the GL context is current. Only `is_outdated` and `stop` are for any thread."""

    def __init__(self, options: Options, gfx: Graphics) -> None:
        self.options, self.kernel, self.gfx = options, options.kernel, gfx
        self.shader: Shader | None = None  # The newest that has not failed.
        self.running: Shader | None = None  # That of the latest frame.
        self.problem = ""  # What is wrong with the file as it was last saved.
        self.size = (0, 0)
        self.number = 0  # Of the next frame. It starts again whenever `previous` does.
        self.version = self.file_version()

    def start(self) -> None:
        """Make the WebCL context, and build the kernel."""
        os.environ.setdefault("WEBCL_TIMEOUT", LONGEST_FRAME)
        log.info("OpenGL: %s", self.gfx.context.info["GL_RENDERER"])
        try:
            self.shader = Shader(self.kernel, self.options.channels, self.gfx)
        except KernelError as error:
            self.report(error)

    def paint(self, size: tuple[int, int], frame: Frame, due: bool) -> None:
        """Fill the window's back buffer. Unless a frame is `due`, the last one serves if it can."""
        if size != self.size:
            self.size, due = size, True
            self.gfx.configure_shared_data(*size)
            if self.shader:
                self.shader.resize(size)
                self.number *= not self.shader.has_feedback
        if self.is_outdated():
            self.reload(frame)
        elif self.shader and due:
            try:
                self.execute(self.shader, frame._replace(number=self.number))
                self.number += 1
            except KernelError as error:
                self.shader = None
                self.report(error)
        self.gfx.display(banner(self.problem, size[0]) if self.problem else None)

    def reload(self, frame: Frame) -> None:
        """Try the file in a new `Shader`, so that a failure leaves the last good kernel in place."""
        self.version = self.file_version()
        try:
            candidate = Shader(self.kernel, self.options.channels, self.gfx)
            candidate.resize(self.size)
            self.execute(candidate, frame._replace(number=0))
        except KernelError as error:
            self.report(error)
            return
        if not self.is_outdated():  # Or a further save may have cut its frame short.
            self.shader, self.problem, self.number = candidate, "", 1
            log.info("Reloaded %s", self.kernel)

    def execute(self, shader: Shader, frame: Frame) -> None:
        self.running = shader
        shader.paint(frame)

    def stop(self) -> None:
        """Cut short the frame that is being painted."""
        if self.running:
            self.running.queue.abort()

    def save(self) -> None:
        """Write the picture, without any banner, to a new file."""
        file = unused_name(self.kernel.stem, ".png")
        try:
            encoding.save([self.gfx.texture.read()], self.size, self.options.rate, file)
        except OSError as error:
            log.error("Could not write %s: %s.", file.resolve(), error.strerror)
        else:
            log.info("Wrote %s", file.resolve())

    def report(self, error: KernelError) -> None:
        """Show a problem in the terminal now, and in the window until it is mended."""
        self.problem = str(error)
        log.error("%s", error)

    def is_outdated(self) -> bool:
        """Tell whether the file has been saved since it was read."""
        return self.file_version() != self.version

    def file_version(self) -> tuple[int, int] | None:
        """Return something that changes when the file is saved."""
        try:
            status = self.kernel.stat()
        except OSError:  # Some editors remove the file for a moment as they save it.
            return None
        return status.st_mtime_ns, status.st_size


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
