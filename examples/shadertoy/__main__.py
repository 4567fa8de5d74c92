"""Run a kernel that paints a picture: live in a window, or into a file."""

import io
import logging
import sys

import files
from errors import ShadertoyError, log
from fitting import best_device
from options import Options, parse

from webcl import WebCL


def run(options: Options) -> None:
    """Open a window if one is wanted and can be had; otherwise write a file."""
    device = best_device()
    log.info("Device: %s, %s", device.getInfo(WebCL.DEVICE_VENDOR), device.getInfo(WebCL.DEVICE_NAME))
    output = options.output
    if output is None:
        try:
            from window import Window

            window = Window(options)
        except Exception as error:  # No glfw, no display or no OpenGL; moderngl raises a bare Exception.
            output = files.unused_name(options.kernel.stem, ".webp" if (options.frames or 1) > 1 else ".png")
            log.info("No window (%s): writing %s instead.", error, output)
        else:
            window.run()
            return
    files.render(options, output)


def main(command: str, words: list[str]) -> int:
    """Run the command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    options = parse(command, words)
    log.addHandler(logging.StreamHandler(sys.stdout))
    log.setLevel(logging.DEBUG if options.verbose else logging.INFO)
    try:
        run(options)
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
