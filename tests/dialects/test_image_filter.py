"""examples/image_filter.py, on pictures as people have them."""

import runpy
import sys

import numpy as np
import pytest
from PIL import Image

from tests.processes import ROOT, run

SCRIPT = ROOT / "examples/image_filter.py"
COLOURS = np.random.default_rng(1).integers(0, 256, (5, 7, 3), np.uint8)
ORIENTATION = 0x0112


def sharpened(pixels):
    padded = np.pad(pixels.astype(int), [(1, 1), (1, 1), (0, 0)], "edge")
    around = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
    return (5 * pixels.astype(int) - around).clip(0, 255)


@pytest.fixture
def filtered(monkeypatch, tmp_path):
    """Runs the example in this process, in a folder of its own, and returns the pixels of its result."""
    monkeypatch.chdir(tmp_path)

    def run_example(source, target="out.png", *options):
        monkeypatch.setattr(sys, "argv", [SCRIPT.name, source, target, *options])
        runpy.run_path(str(SCRIPT), run_name="__main__")
        with Image.open(target) as result:
            return np.asarray(result)

    return run_example


def test_as_a_command(tmp_path):
    source, target = tmp_path / "my phötö.png", tmp_path / "out.PNG"
    Image.fromarray(COLOURS).save(source)
    result = run([sys.executable, SCRIPT, source, target])
    assert (result.returncode, result.stdout) == (0, f"wrote {target}\n"), result.stderr
    with Image.open(target) as picture:
        assert np.array_equal(picture, sharpened(COLOURS))


@pytest.mark.parametrize(
    ("mode", "name"), [("1", "a.bmp"), ("L", "a.jpg"), ("P", "a.gif"), ("CMYK", "a.jpg"), ("LA", "a.png")]
)
def test_modes(filtered, mode, name):
    Image.fromarray(COLOURS).convert(mode).save(name)
    with Image.open(name) as saved:
        assert np.array_equal(filtered(name), sharpened(np.asarray(saved.convert("RGB"))))


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_16_bits_are_scaled(filtered, name):
    Image.fromarray(COLOURS[..., 0].astype(np.uint16) * 257).save(name)
    assert np.array_equal(filtered(name), sharpened(COLOURS[..., [0, 0, 0]]))


def test_a_photo_comes_out_upright(filtered):
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    Image.fromarray(np.rot90(COLOURS)).save("a.png", exif=exif)
    assert np.array_equal(filtered("a.png"), sharpened(COLOURS))


def test_transparency_is_kept_and_does_not_bleed(filtered):
    pixels = np.zeros((16, 32, 4), np.uint8)
    pixels[:, :16] = (200, 0, 0, 255)
    Image.fromarray(pixels).save("a.png")
    blurred = filtered("a.png", "out.png", "--filter", "blur")
    assert np.array_equal(blurred[:, :16], pixels[:, :16])
    assert not blurred[:, 16:, 3].any()
    assert filtered("a.png", "out.jpg")[8, 28].min() > 250


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("none.png", "out.png", "No such file"),
        ("text.png", "out.png", "cannot identify"),
        ("cut.png", "out.png", "truncated"),
        ("a.png", "out.txt", r"\.png or \.jpg"),
        ("a.png", "none/out.png", "No such file"),
        ("a.png", "./a.png", "picture itself"),
    ],
)
def test_bad_files_get_a_message_and_nothing_is_lost(filtered, tmp_path, source, target, message):
    Image.fromarray(COLOURS).save("a.png")
    (tmp_path / "text.png").write_text("hello")
    (tmp_path / "cut.png").write_bytes((tmp_path / "a.png").read_bytes()[:90])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(SystemExit, match=message):
        filtered(source, target)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
