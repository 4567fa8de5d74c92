"""The command line."""

import argparse
import math
import re
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from errors import SIGNATURE
from inputs import CHANNELS, Channel

KERNELS = Path(__file__).resolve().parent / "kernels"
USUAL_RATE = Fraction(25)  # GIF counts in hundredths of a second, so it keeps to this one exactly.


class Options(NamedTuple):
    kernel: Path
    size: tuple[int, int]
    time: float
    frames: int | None
    fps: Fraction | None
    channels: list[Channel]
    output: Path | None
    scheduler: str | None
    verbose: bool

    @property
    def rate(self) -> Fraction:
        """The frames a second of a file, and of stepping."""
        return self.fps or USUAL_RATE


def kernel_file(text: str) -> Path:
    """Read KERNEL.cl: a path, or else the name of one of the example's own kernels."""
    own = {path.name: path for path in sorted(KERNELS.glob("*.cl"))}
    if Path(text).is_file():
        return Path(text)
    if text in own:
        return own[text]
    raise argparse.ArgumentTypeError(f"{text!r} is not a file; give a path, or one of {', '.join(own)}")


def picture_size(text: str) -> tuple[int, int]:
    """Read --size."""
    match = re.fullmatch(r"([1-9]\d{0,4})[xX]([1-9]\d{0,4})", text)
    if not match:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a size; give two numbers from 1 to 99999, as 640x360"
        )
    return int(match[1]), int(match[2])


def seconds(text: str) -> float:
    """Read --time."""
    if not math.isfinite(value := float(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a time; give a number of seconds, as 2.5")
    return value


def frame_count(text: str) -> int:
    """Read --frames."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of frames; give a whole number from 1 up")
    return int(text)


def frame_rate(text: str) -> Fraction:
    """Read --fps."""
    if not re.fullmatch(r"\d*\.?\d+", text) or not 0.1 <= float(text) <= 1000:
        raise argparse.ArgumentTypeError(f"{text!r} is not a frame rate; give a number from 0.1 to 1000")
    return Fraction(text).limit_denominator(1001)


def channel(text: str) -> Channel:
    """Read --channel."""
    try:
        return Channel(text, Path(text).read_bytes())
    except OSError as error:
        raise argparse.ArgumentTypeError(f"cannot read {text}: {error.strerror}") from error


def parse(command: str, words: list[str]) -> Options:
    """Read the command line, or exit with what is wrong with it."""
    parser = argparse.ArgumentParser(
        prog=command, description="Run a kernel that paints a picture: live in a window, or into a file."
    )
    add = parser.add_argument
    add(
        "kernel",
        nargs="?",
        type=kernel_file,
        default=KERNELS / "orrery.cl",
        metavar="KERNEL.cl",
        help=f"a file that defines `{SIGNATURE}`, or one of orrery.cl (the default), aurora.cl, silk.cl and ink.cl",
    )
    add("--size", type=picture_size, default=(960, 540), metavar="WxH", help="in pixels (default: 960x540)")
    add("--time", type=seconds, default=0.0, metavar="T", help="of the first frame, in seconds (default: 0)")
    add(
        "--frames",
        type=frame_count,
        metavar="N",
        help="write an animation, or close the window after N frames",
    )
    add(
        "--fps",
        type=frame_rate,
        help=f"frames a second: a file's (default: {USUAL_RATE}), or a window's most",
    )
    add(
        "--channel",
        dest="channels",
        action="append",
        type=channel,
        default=[],
        metavar="FILE",
        help="a picture for the parameter channel0; repeat it for channel1 to channel3",
    )
    add(
        "--output",
        type=Path,
        metavar="FILE",
        help="write this .png, .gif, .webp or .mp4 file, with no window",
    )
    add("--scheduler", metavar="ADDRESS", help="render the frames of --output on this Dask cluster")
    add("--verbose", action="store_true", help="print the limits of the device and the kernel")
    options = Options(**vars(parser.parse_args(words)))
    if len(options.channels) > len(CHANNELS):
        parser.error(f"--channel can be given at most {len(CHANNELS)} times")
    if options.scheduler and not options.output:
        parser.error("--scheduler needs --output")
    return options
