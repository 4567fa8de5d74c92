"""The example's window, on an X server of its own."""

import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import ImageGrab

from tests.shadertoy.running import command, environment, kernel, pixels, run

BLUE, GREEN = (0, 0, 255), (0, 255, 0)
ENDLESS = kernel("x, x, x").replace("    write", "    float x = 0;\n    while (x < 2) x = sin(x);\n    write")


@contextmanager
def started(arguments, **options):
    with subprocess.Popen(arguments, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def display():
    pytest.importorskip("glfw")
    pytest.importorskip("moderngl")
    if not shutil.which("Xvfb") or not shutil.which("xdotool"):
        pytest.skip("needs Xvfb and xdotool")
    server = ["Xvfb", "-displayfd", "1", "-screen", "0", "400x300x24", "-nolisten", "tcp", "-noreset"]
    with started(server, stdout=subprocess.PIPE) as process:
        yield ":" + process.stdout.readline().strip()


class Desktop:
    """What a user at the screen can see and do."""

    def __init__(self, display, example, log):
        self.display, self.example, self.log = display, example, log

    def xdotool(self, *arguments):
        """Run an xdotool command on the example's window."""
        chain = ["xdotool", "search", "--name", "live.cl", *arguments]
        return subprocess.run(
            chain, env=environment(DISPLAY=self.display), capture_output=True, text=True
        ).stdout

    def escape(self):
        self.xdotool("windowfocus", "--sync")
        self.xdotool("key", "--window", "0", "Escape")

    def save_endless(self, file):
        """Save a kernel that never ends, and give it time to start once it has been built."""
        builds = self.log.read_text().count("warp size")
        file.write_text(ENDLESS)
        self.until(lambda: self.log.read_text().count("warp size") > builds)
        time.sleep(1.5)

    def shows(self, x, y, colour):
        return np.allclose(ImageGrab.grab(xdisplay=self.display).getpixel((x, y)), colour, atol=4)

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            said = self.log.read_text()
            if "No window" in said:
                pytest.skip(f"needs OpenGL 3.3 under Xvfb: {said}")
            assert time.monotonic() < deadline, said
            assert self.example.poll() is None or condition(), said
            time.sleep(0.05)


@contextmanager
def desktop_with(display, file, **variables):
    log = file.with_suffix(".log")
    options = {
        "env": environment(DISPLAY=display, **variables),
        "cwd": file.parent,
        "stderr": subprocess.STDOUT,
    }
    with (
        log.open("w") as out,
        started(command(file, "--size=256x192", "--verbose"), stdout=out, **options) as example,
    ):
        desktop = Desktop(display, example, log)
        desktop.until(lambda: "fps" in desktop.xdotool("getwindowname"))
        desktop.xdotool("windowmove", "0", "0")
        yield desktop


def test_resize_break_mend_and_close(display, tmp_path):
    file = tmp_path / "live.cl"
    file.write_text(kernel("0.0f, uv.y > 0.5f, uv.y < 0.5f"))
    with desktop_with(display, file) as desktop:
        desktop.until(lambda: desktop.shows(2, 2, GREEN) and desktop.shows(253, 98, BLUE))

        desktop.xdotool("windowsize", "384", "288")
        desktop.until(lambda: desktop.shows(381, 142, GREEN) and desktop.shows(381, 286, BLUE))
        desktop.until(lambda: re.match(r"live.cl - 384x288 - \d+\.\d fps", desktop.xdotool("getwindowname")))

        file.write_text(kernel("nonsense"))
        desktop.until(lambda: desktop.shows(2, 2, (54, 25, 7)))  # The banner, over green.
        assert desktop.shows(381, 286, BLUE)
        assert "nonsense" in desktop.log.read_text()

        file.write_text(kernel("0.0f, 0.0f, 1.0f"))
        desktop.until(lambda: desktop.shows(2, 2, BLUE))

        desktop.escape()
        assert desktop.example.wait(60) == 0


def test_a_kernel_that_starts_broken_can_be_mended(display, tmp_path):
    file = tmp_path / "live.cl"
    file.write_text(kernel("nonsense"))
    with desktop_with(display, file) as desktop:
        desktop.until(lambda: desktop.shows(2, 2, (54, 0, 7)))
        file.write_text(kernel("0.0f, 0.0f, 1.0f"))
        desktop.until(lambda: desktop.shows(2, 2, BLUE))


def test_a_frame_that_overruns_is_stopped_and_the_next_save_is_loaded(display, tmp_path):
    file = tmp_path / "live.cl"
    file.write_text(kernel("0.0f, 1.0f, 0.0f"))
    with desktop_with(display, file, WEBCL_TIMEOUT="1") as desktop:
        file.write_text(ENDLESS)
        desktop.until(lambda: desktop.shows(2, 2, (54, 25, 7)))  # The banner, over the last good kernel.
        assert re.search(r"was stopped, in the loop at line 5.*WEBCL_TIMEOUT", desktop.log.read_text())
        file.write_text(kernel("0.0f, 0.0f, 1.0f"))
        desktop.until(lambda: desktop.shows(2, 2, BLUE))


@pytest.mark.parametrize("leave", ["escape", "ctrl-c"])
def test_the_window_answers_during_an_endless_frame(display, tmp_path, leave):
    file = tmp_path / "live.cl"
    file.write_text(kernel("0.0f, 1.0f, 0.0f"))
    with desktop_with(display, file, WEBCL_TIMEOUT="0") as desktop:
        desktop.save_endless(file)
        file.write_text(kernel("0.0f, 0.0f, 1.0f"))
        desktop.until(lambda: desktop.shows(2, 2, BLUE))
        desktop.save_endless(file)
        desktop.escape() if leave == "escape" else desktop.example.send_signal(signal.SIGINT)
        assert desktop.example.wait(60) == (0 if leave == "escape" else -signal.SIGINT)


def test_the_mouse_and_the_keys(display, tmp_path):
    file = tmp_path / "live.cl"
    file.write_text(
        kernel(
            "fabs(mouse.xy) / 255.0f, (mouse.z > 0) * 0.5f + frame % 2 * 0.25f", ", float4 mouse, int frame"
        )
    )
    with desktop_with(display, file) as desktop:
        desktop.xdotool("windowfocus", "--sync")
        desktop.xdotool("mousemove", "60", "92", "mousedown", "1", "mousemove", "200", "42")
        desktop.until(lambda: desktop.shows(2, 2, (200, 150, 128)))
        desktop.xdotool("mouseup", "1", "mousemove", "9", "9")
        desktop.until(lambda: desktop.shows(2, 2, (200, 150, 0)))

        desktop.xdotool("key", "--window", "0", "space")
        desktop.until(lambda: "paused" in desktop.xdotool("getwindowname"))
        stepped = (200, 150, 64 if desktop.shows(2, 2, (200, 150, 0)) else 0)
        desktop.xdotool("key", "--window", "0", "Right")
        desktop.until(lambda: desktop.shows(2, 2, stepped))
        desktop.xdotool("key", "--window", "0", "s")
        desktop.until(lambda: "Wrote" in desktop.log.read_text())
        assert (pixels(tmp_path / "live.png") == stepped).all()

        # A click during the pause, which the second save shows to be over, still counts for the next step.
        desktop.xdotool("mousemove", "60", "92", "click", "1")
        desktop.xdotool("key", "--window", "0", "s")
        desktop.until((tmp_path / "live-2.png").exists)
        desktop.xdotool("key", "--window", "0", "Right")
        desktop.until(lambda: desktop.shows(2, 2, (60, 100, 128 if stepped[2] else 191)))


def test_frames_closes_the_window(display, tmp_path):
    result = run(tmp_path, "silk.cl", "--size=101x57", "--frames=3", DISPLAY=display)
    if "No window" in result.stdout:
        pytest.skip(f"needs OpenGL 3.3 under Xvfb: {result.stdout}")
    assert (result.returncode, "Watching" in result.stdout) == (0, True), result.stderr
    assert list(tmp_path.iterdir()) == []
