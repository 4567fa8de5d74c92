"""Writing frames as a picture, an animation or a video."""

import importlib.util
import io
import itertools
import shutil
import tempfile
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import IO, Any

from errors import ShadertoyError
from PIL import Image

MAX_PIXELS = 500_000_000  # In all frames together: Pillow holds them in memory, at 4 bytes each.
MAX_SIDE = {".webp": 16383, ".mp4": 16384}
MAX_GIF_RATE = 50  # Browsers slow down any that is quicker.
BT_709, SRGB = 1, 13  # Codes of ITU-T H.273.
ENCODERS: dict[str, dict[str, Any]] = {
    ".png": {"format": "PNG"},
    ".gif": {"format": "GIF"},
    ".webp": {"format": "WEBP", "quality": 90},
    ".mp4": {"crf": "18"},
}


def check(size: tuple[int, int], frames: int, rate: Fraction, output: Path) -> None:
    """Refuse before rendering what could not be saved after it."""
    kind, problem = output.suffix.lower(), None
    if kind not in ENCODERS:
        problem = f"the name must end in one of {', '.join(ENCODERS)}"
    elif output.is_dir():
        problem = "it is a folder"
    elif max(size) > MAX_SIDE.get(kind, max(size)):
        problem = f"its format allows {MAX_SIDE[kind]} pixels a side; use PNG"
    elif kind == ".gif" and rate > MAX_GIF_RATE:
        problem = f"a GIF plays at most {MAX_GIF_RATE} frames a second; lower --fps"
    elif kind != ".mp4":
        if (pixels := size[0] * size[1] * frames) > MAX_PIXELS:
            problem = (
                f"it would have {pixels:,} pixels, over the limit of {MAX_PIXELS:,}; lower --size or --frames"
            )
    elif size[0] % 2 or size[1] % 2:
        problem = "a video needs an even width and height; change --size"
    elif not importlib.util.find_spec("av"):
        problem = 'MP4 needs PyAV; pip install "webcl[video]"'
    if problem:
        raise ShadertoyError(f"Cannot write {output}: {problem}.")
    output.parent.mkdir(parents=True, exist_ok=True)


def save(frames: Iterable[bytes], size: tuple[int, int], rate: Fraction, output: Path) -> None:
    """Each frame is RGBA pixels, bottom row first. `output` stays as it was unless all of them come."""
    kind = output.suffix.lower()
    pictures = (Image.frombytes("RGB", size, pixels, "raw", "RGBX", 0, -1) for pixels in frames)
    with tempfile.TemporaryFile() if kind == ".mp4" else io.BytesIO() as encoded:
        if kind == ".mp4":
            write_video(pictures, size, rate, encoded)
        else:
            write_animation(pictures, rate, ENCODERS[kind], encoded)
        encoded.seek(0)
        with output.open("wb") as file:
            shutil.copyfileobj(encoded, file)


def write_animation(
    pictures: Iterable[Image.Image], rate: Fraction, options: dict[str, Any], file: IO[bytes]
) -> None:
    """Encode one picture, or several as an animation that loops."""
    is_gif = options["format"] == "GIF"
    first, *rest = map(dithered, pictures) if is_gif else pictures
    if rest:
        tick = 10 if is_gif else 1  # The milliseconds in which the format counts.
        starts = [tick * round(1000 * number / rate / tick) for number in range(len(rest) + 2)]
        durations = [end - start for start, end in itertools.pairwise(starts)]
        options = options | {"save_all": True, "append_images": rest, "duration": durations, "loop": 0}
    first.save(file, **options)


def dithered(picture: Image.Image) -> Image.Image:
    """Reduce a picture to GIF's 256 colours. Pillow's own way is many times slower, and leaves bands."""
    return picture.quantize(palette=picture.quantize(method=Image.Quantize.FASTOCTREE))


def write_video(
    pictures: Iterable[Image.Image], size: tuple[int, int], rate: Fraction, file: IO[bytes]
) -> None:
    import av

    with av.open(file, "w", format="mp4") as video:
        stream = video.add_stream("libx264", rate, ENCODERS[".mp4"])
        stream.width, stream.height, stream.pix_fmt = *size, "yuv420p"
        # Unless it is told, a player guesses how colours are coded from the size.
        codec = stream.codec_context
        codec.colorspace, codec.color_primaries, codec.color_trc = BT_709, BT_709, SRGB
        for picture in pictures:
            frame = av.VideoFrame.from_image(picture)  # type: ignore[no-untyped-call]
            video.mux(
                stream.encode(
                    frame.reformat(format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG")
                )
            )
        video.mux(stream.encode())
