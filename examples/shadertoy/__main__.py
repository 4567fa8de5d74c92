"""Run a kernel that paints a picture: live in a window, or into a PNG, GIF or WebP file."""

import argparse
import itertools
import logging
import math
import re
import sys
from pathlib import Path

import files
from errors import SIGNATURE, ShadertoyError, log
from fitting import best_device

from webcl import WebCL

KERNELS = Path(__file__).resolve().parent / "kernels"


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


def parse_arguments(command: str, words: list[str]) -> argparse.Namespace:
    """Read the command line, or exit with what is wrong with it."""
    parser = argparse.ArgumentParser(prog=command, description=__doc__)
    add = parser.add_argument
    add(
        "kernel",
        nargs="?",
        type=kernel_file,
        default=KERNELS / "orrery.cl",
        metavar="KERNEL.cl",
        help=f"a file that defines `{SIGNATURE}`, or one of orrery.cl (the default), aurora.cl and silk.cl",
    )
    add("--size", type=picture_size, default=(960, 540), metavar="WxH", help="in pixels (default: 960x540)")
    add("--time", type=seconds, default=0.0, metavar="T", help="of the first frame, in seconds (default: 0)")
    add(
        "--frames",
        type=frame_count,
        metavar="N",
        help=f"write an animation at {files.FRAME_RATE} frames a second, or close the window after N frames",
    )
    add("--output", type=Path, metavar="FILE", help="write this .png, .gif or .webp file, with no window")
    add("--verbose", action="store_true", help="print the limits of the device and the kernel")
    return parser.parse_args(words)


def unused_name(stem: str, suffix: str) -> Path:
    """A file in the current folder that is not there yet, since the user has not asked to replace any."""
    names = (
        Path(f"{stem}-{number}{suffix}" if number > 1 else stem + suffix) for number in itertools.count(1)
    )
    return next(name for name in names if not name.exists())


def run(arguments: argparse.Namespace) -> None:
    """Open a window if one is wanted and can be had; otherwise write a file."""
    device = best_device()
    log.info("Device: %s, %s", device.getInfo(WebCL.DEVICE_VENDOR), device.getInfo(WebCL.DEVICE_NAME))
    output, frames = arguments.output, arguments.frames or 1
    if output is None:
        try:
            from window import Window

            window = Window(arguments.kernel, arguments.size)
        except Exception as error:  # No glfw, no display or no OpenGL; moderngl raises a bare Exception.
            output = unused_name(arguments.kernel.stem, ".webp" if frames > 1 else ".png")
            log.info("No window (%s): writing %s instead.", error, output)
        else:
            window.run(arguments.time, arguments.frames)
            return
    files.render(arguments.kernel, arguments.size, arguments.time, frames, output)


def main(command: str, words: list[str]) -> int:
    """Run the command, and return its exit status."""
    arguments = parse_arguments(command, words)
    log.addHandler(logging.StreamHandler(sys.stdout))
    log.setLevel(logging.DEBUG if arguments.verbose else logging.INFO)
    try:
        run(arguments)
    except (ShadertoyError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        # Ending by the interrupt stops any kernel that is running. Only its traceback is left out.
        sys.excepthook = lambda *_: None
        raise
    return 0


if __name__ == "__main__":
    sys.exit(main("python examples/shadertoy", sys.argv[1:]))
