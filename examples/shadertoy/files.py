"""Rendering to a file, with no window."""

import itertools
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from time import monotonic

import encoding
from errors import ShadertoyError, log
from inputs import Channel, Frame
from options import Options
from shader import Shader


def render(options: Options, output: Path) -> None:
    count = options.frames or 1
    encoding.check(options.size, count, options.rate, output)
    frames = (Frame(options.time + number / options.rate, number) for number in range(count))
    pixels: Iterable[bytes]
    if options.scheduler:
        try:
            import cluster
        except ImportError as error:
            raise ShadertoyError('--scheduler needs Dask; pip install "webcl[cluster]".') from error
        pixels = cluster.render(options.scheduler, options.kernel, options.channels, options.size, frames)
    else:
        pixels = map(local_shader(options.kernel, options.channels, options.size).render, frames)
    encoding.save(progress(pixels, count), options.size, options.rate, output)
    log.info(
        "Wrote %s (%dx%d, %d %s)", output.resolve(), *options.size, count, "frames" if count > 1 else "frame"
    )


def local_shader(kernel: Path, channels: Sequence[Channel], size: tuple[int, int]) -> Shader:
    """Return one that paints through a shared texture, as the window does, if there is any OpenGL."""
    try:
        import graphics

        gfx = graphics.headless()
    except Exception as error:  # moderngl raises nothing more specific.
        log.info("No OpenGL (%s): rendering to a plain WebCL image.", error)
        shader = Shader(kernel, channels, None)
    else:
        log.info("OpenGL: %s, with no window", gfx.context.info["GL_RENDERER"])
        shader = Shader(kernel, channels, gfx)
        gfx.configure_shared_data(*size)
    shader.resize(size)
    return shader


def unused_name(stem: str, suffix: str) -> Path:
    """Return a file in the current folder that is not there yet, since the user has not asked to replace any."""
    names = (
        Path(f"{stem}-{number}{suffix}" if number > 1 else stem + suffix) for number in itertools.count(1)
    )
    return next(name for name in names if not name.exists())


def progress(frames: Iterable[bytes], total: int) -> Iterator[bytes]:
    """Pass the frames on, with a bar that a terminal sees grow and a log file sees once, at the end."""
    began = monotonic()
    for done, frame in enumerate(frames, 1):
        if sys.stderr.isatty() or done == total:
            bar = f"[{'#' * (30 * done // total):<30}] {done}/{total}  {monotonic() - began:.1f} s"
            print(bar, end="\n" if done == total else "\r", file=sys.stderr, flush=True)
        yield frame
