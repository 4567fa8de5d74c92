"""Rendering to a picture or an animation on disk."""

import io
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from time import monotonic
from typing import Any

from compute import Compute
from errors import ShadertoyError, log
from nogl import PlainImage
from PIL import Image

FRAME_RATE = 25  # GIF counts in hundredths of a second, so it could not keep to 30.
MAX_PIXELS = 500_000_000  # In all frames together: Pillow holds them in memory, at 4 bytes each.
MAX_WEBP_SIDE = 16383
ENCODERS: dict[str, dict[str, Any]] = {
    ".png": {"format": "PNG"},
    ".gif": {"format": "GIF"},
    ".webp": {"format": "WEBP", "quality": 90},
}

Painter = Callable[[float], bytes]  # From a time to RGBA pixels, with the bottom row first.


def render(kernel: Path, size: tuple[int, int], start: float, frames: int, output: Path) -> None:
    """Write `frames` frames to `output`, which stays as it was unless all of them are rendered."""
    check(size, frames, output)
    paint = painter(kernel, size)
    pictures = []
    for frame in progress(frames):
        pixels = paint(start + frame / FRAME_RATE)
        pictures.append(Image.frombytes("RGB", size, pixels, "raw", "RGBX", 0, -1))
    save(pictures, output)
    log.info("Wrote %s (%dx%d, %d %s)", output.resolve(), *size, frames, "frames" if frames > 1 else "frame")


def check(size: tuple[int, int], frames: int, output: Path) -> None:
    """Refuse before rendering what could not be saved after it."""
    if output.suffix.lower() not in ENCODERS:
        raise ShadertoyError(f"Cannot write {output}: the name must end in one of {', '.join(ENCODERS)}.")
    if output.is_dir():
        raise ShadertoyError(f"Cannot write {output}: it is a folder.")
    if output.suffix.lower() == ".webp" and max(size) > MAX_WEBP_SIDE:
        raise ShadertoyError(f"Cannot write {output}: WebP allows {MAX_WEBP_SIDE} pixels a side; use PNG.")
    if (pixels := size[0] * size[1] * frames) > MAX_PIXELS:
        raise ShadertoyError(
            f"That makes {pixels:,} pixels, and the limit is {MAX_PIXELS:,}; lower --size or --frames."
        )
    output.parent.mkdir(parents=True, exist_ok=True)


def painter(kernel: Path, size: tuple[int, int]) -> Painter:
    """Paint through a shared texture, as the window does, if there is any OpenGL."""
    try:
        import graphics

        gfx = graphics.headless()
    except Exception as error:  # moderngl raises nothing more specific.
        log.info("No OpenGL (%s): rendering to a plain WebCL image.", error)
        return PlainImage(kernel, size).paint

    log.info("OpenGL: %s, with no window", gfx.context.info["GL_RENDERER"])
    compute = Compute()
    compute.init(gfx, kernel, "compute")
    texture = gfx.configure_shared_data(*size)
    compute.configure_shared_data(gfx, texture)

    def paint(time: float) -> bytes:
        compute.resetKernelArgs(time, *size)
        compute.execute_kernel(gfx.gl())
        return texture.read()

    return paint


def save(pictures: list[Image.Image], output: Path) -> None:
    """Encode one picture, or several as an animation that loops."""
    options = ENCODERS[output.suffix.lower()]
    if options["format"] == "GIF":
        pictures = [dithered(picture) for picture in pictures]
    first, *rest = pictures
    if rest:
        options = options | {
            "save_all": True,
            "append_images": rest,
            "duration": 1000 // FRAME_RATE,
            "loop": 0,
        }
    encoded = io.BytesIO()
    first.save(encoded, **options)
    output.write_bytes(encoded.getvalue())


def dithered(picture: Image.Image) -> Image.Image:
    """Reduce a picture to GIF's 256 colours. Pillow's own way is many times slower, and leaves bands."""
    return picture.quantize(palette=picture.quantize(method=Image.Quantize.FASTOCTREE))


def progress(total: int) -> Iterator[int]:
    """Count up to `total`, with a bar that a terminal sees grow and a log file sees once, at the end."""
    began = monotonic()

    def bar(done: int) -> str:
        return f"[{'#' * (30 * done // total):<30}] {done}/{total}  {monotonic() - began:.1f} s"

    for done in range(total):
        if sys.stderr.isatty():
            print(bar(done), end="\r", file=sys.stderr, flush=True)
        yield done
    print(bar(total), file=sys.stderr)
