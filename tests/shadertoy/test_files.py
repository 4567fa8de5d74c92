"""The example, writing files."""

import os
import sys

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tests.shadertoy.running import kernel, pixels, run, succeeded


def silk(width, height, time):
    """The formula of silk.cl, in double precision and with the top row first."""
    row, column = np.mgrid[height - 1 : -1 : -1, :width]
    x, y = (2 * column + 1 - width) / height, (2 * row + 1 - height) / height
    for k in (1, 2, 3):
        x = x + 0.6 / k * np.sin(1.4 * k * y + 0.3 * time + 0.9 * k)
        y = y + 0.5 / k * np.sin(1.2 * k * x - 0.2 * time + 2.3 * k)
    fold, across = np.divmod(5 * (y - 0.4 * x)[..., None], 1)
    dye = [0.52, 0.42, 0.46] + [0.48, 0.34, 0.20] * np.cos(0.36 * fold + [0, -1.5, 2.9])
    sheen = (1 - across) ** 6 * (0.2 + 0.2 * np.sin(3 * x[..., None] + fold))
    edge = np.clip(across / 0.06, 0, 1)
    light = (dye**2 * (1 - across) + sheen) * edge**2 * (3 - 2 * edge)
    return 255 * np.sqrt(light + 0.004).clip(0, 1)


def test_silk_is_its_formula_at_a_size_that_padding_would_crop(tmp_path):
    said = succeeded(run(tmp_path, "silk.cl", "--size", "101x57", "--time", 2.5, "--output", "new/silk.png"))
    assert f"Wrote {(tmp_path / 'new/silk.png').resolve()}" in said
    assert np.abs(pixels(tmp_path / "new/silk.png") - silk(101, 57, 2.5)).max() < 1.5


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux, where the GL libraries can be hidden")
@pytest.mark.parametrize("missing", ["library", "moderngl"])
def test_with_no_display_and_no_opengl_it_still_renders(tmp_path, missing):
    (tmp_path / "moderngl.py").write_text("raise ModuleNotFoundError('No module named moderngl')")
    hidden = (
        {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
        if missing == "moderngl"
        else {"GLCONTEXT_LINUX_LIBGL": "absent.so"}
    )
    said = succeeded(run(tmp_path, "silk.cl", "--size", "101x57", **hidden))
    assert "No window" in said
    assert "No OpenGL" in said
    assert np.abs(pixels(tmp_path / "silk.png") - silk(101, 57, 0)).max() < 1.5


def test_the_default_is_a_red_globe_under_a_blue_sky(tmp_path):
    succeeded(run(tmp_path, "--size", "96x54", "--output", "out.png"))
    picture = pixels(tmp_path / "out.png")
    red, green, blue = picture[25:28, 47:50].mean(axis=(0, 1))
    assert red > 2 * max(green, blue)
    assert picture[2, 93].argmax() == 2


def test_aurora_is_green_above_a_dark_shore(tmp_path):
    succeeded(run(tmp_path, "aurora.cl", "--size", "96x54", "--output", "out.png"))
    red, green, blue = pixels(tmp_path / "out.png").transpose(2, 0, 1)
    glowing = (green > 150) & (green > red + 40) & (green > blue + 20)
    assert glowing[:30].mean() > 0.05
    assert green[37:40].max() < 100


@pytest.mark.parametrize("format", ["GIF", "WEBP", "PNG"])
def test_an_animation_runs_at_25_frames_a_second(tmp_path, format):
    (tmp_path / "clock.cl").write_text(kernel("5.0f * (time - 1.0f)"))
    result = run(tmp_path, "clock.cl", "--size=8x8", "--time=1", "--frames=4", f"--output=out.{format}")
    succeeded(result)
    assert "] 4/4" in result.stderr
    with Image.open(tmp_path / f"out.{format}") as animation:
        greys = [frame.convert("L").getpixel((4, 4)) for frame in ImageSequence.Iterator(animation)]
        assert (animation.format, animation.info["duration"], animation.info["loop"]) == (format, 40, 0)
    assert greys == pytest.approx([0, 51, 102, 153], abs=3)


def test_a_gif_keeps_to_a_rate_that_is_no_whole_number_of_its_ticks(tmp_path):
    (tmp_path / "clock.cl").write_text(kernel("10.0f * time"))
    succeeded(run(tmp_path, "clock.cl", "--size=8x8", "--fps=30", "--frames=3", "--output=out.gif"))
    with Image.open(tmp_path / "out.gif") as animation:
        assert [frame.info["duration"] for frame in ImageSequence.Iterator(animation)] == [30, 40, 30]


def test_a_video(tmp_path):
    av = pytest.importorskip("av", reason="PyAV is not installed")
    (tmp_path / "clock.cl").write_text(kernel("uv.y > 0.5f ? 2.0f * time : 0.0f"))
    succeeded(run(tmp_path, "clock.cl", "--size=32x32", "--fps=10", "--frames=4", "--output=out.mp4"))
    with av.open(tmp_path / "out.mp4") as video:
        greys = [frame.to_image().convert("L").getpixel((4, 4)) for frame in video.decode(video=0)]
        assert video.streams.video[0].average_rate == 10
    assert greys == pytest.approx([0, 51, 102, 153], abs=4)


def test_a_video_says_how_its_colours_are_coded(tmp_path):
    av = pytest.importorskip("av", reason="PyAV is not installed")
    (tmp_path / "red.cl").write_text(kernel("1.0f, 0.0f, 0.0f"))
    succeeded(run(tmp_path, "red.cl", "--size=32x32", "--output=out.mp4"))
    with av.open(tmp_path / "out.mp4") as video:
        (frame,) = video.decode(video=0)
        assert video.streams.video[0].codec_context.colorspace == 1  # BT.709, in which red has this luma:
    assert frame.to_ndarray()[4, 4] == pytest.approx(16 + 219 * 0.2126, abs=2)


def test_a_kernel_as_windows_saves_it(tmp_path):
    text = "// dégradé\n" + kernel("uv, 0.0f")
    (tmp_path / "my kernel é.cl").write_text(text, encoding="utf-8-sig", newline="\r\n")
    succeeded(run(tmp_path, "my kernel é.cl", "--size=2x2", "--output=out.png"))
    assert pixels(tmp_path / "out.png").tolist() == [
        [[64, 191, 0], [191, 191, 0]],
        [[64, 64, 0], [191, 64, 0]],
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("", "is empty"),
        (kernel("nonsense"), "nonsense"),
        (kernel("0.0f").replace("compute", "paint"), "kernel void compute(write_only image2d_t"),
        (kernel("more").replace("time", "time, float more"), "kernel void compute(write_only image2d_t"),
    ],
    ids=["empty", "build error", "other name", "other parameters"],
)
def test_a_bad_kernel_is_explained_and_the_old_output_kept(tmp_path, source, expected):
    (tmp_path / "bad.cl").write_text(source)
    (tmp_path / "out.png").write_text("precious")
    result = run(tmp_path, "bad.cl", "--size=8x8", "--output=out.png")
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert expected in result.stderr
    assert (tmp_path / "out.png").read_text() == "precious"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("absent.cl", "'absent.cl' is not a file"),
        ("--size=0x4", "'0x4' is not a size"),
        ("--time=nan", "'nan' is not a time"),
        ("--frames=0", "'0' is not a number of frames"),
        ("--fps=0", "'0' is not a frame rate"),
        ("--channel=absent.png", "cannot read absent.png"),
        ("--scheduler=127.0.0.1:1", "--scheduler needs --output"),
        ("--output=out.avi", "must end in one of .png, .gif, .webp, .mp4"),
        ("--output=out.mp4 --size=9x8", "an even width and height"),
        ("--output=out.gif --fps=60", "lower --fps"),
        ("--output=out.gif --frames=100000", "lower --size or --frames"),
        ("--output=out.png --size=99999x1", "99999"),
    ],
)
def test_a_bad_argument_is_explained(tmp_path, arguments, expected):
    result = run(tmp_path, "silk.cl" if arguments.startswith("-") else "--verbose", *arguments.split())
    assert (result.returncode > 0, "Traceback" in result.stderr) == (True, False)
    assert expected in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_required_group_size_is_used_and_no_file_is_replaced_unasked(tmp_path):
    (tmp_path / "tiles.png").write_text("mine")
    (tmp_path / "tiles.cl").write_text("""
        __attribute__((reqd_work_group_size(4, 2, 1)))
        kernel void compute(write_only image2d_t picture, float time) {
            write_imagef(picture, (int2)(get_global_id(0), get_global_id(1)), (float4)(get_local_id(0) / 3.0f));
        }""")
    assert "multiple of 4x2" in run(tmp_path, "tiles.cl", "--size", "9x2").stderr
    succeeded(run(tmp_path, "tiles.cl", "--size", "8x2"))
    assert pixels(tmp_path / "tiles-2.png")[0, :, 0].tolist() == [0, 85, 170, 255] * 2
    assert (tmp_path / "tiles.png").read_text() == "mine"
