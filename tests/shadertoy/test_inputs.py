"""The parameters that a kernel may declare after its first two."""

import numpy as np
import pytest
from PIL import Image

from tests.shadertoy.running import kernel, pixels, run, succeeded

NEAREST = "CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST"


def test_previous_is_the_last_frame_in_floats(tmp_path):
    # Red passes 1 and comes back, and green grows by less than a byte can hold.
    last = f"read_imagef(previous, {NEAREST}, pixel)"
    colour = f"{last}.x + (frame < 3 ? 1.0f : -0.5f), {last}.y + 0.001f, frame * uv.y / 10"
    (tmp_path / "k.cl").write_text(kernel(colour, ", read_only image2d_t previous, int frame"))
    succeeded(run(tmp_path, "k.cl", "--size=1x2", "--frames=8", "--output=out.png"))
    with Image.open(tmp_path / "out.png") as animation:
        animation.seek(animation.n_frames - 1)
        assert np.abs(np.asarray(animation.convert("RGB"))[:, 0] - [[128, 2, 134], [128, 2, 45]]).max() <= 1


@pytest.mark.parametrize("mode", ["RGB", "P", "I;16"])
def test_channels_are_in_the_order_given_and_upright(tmp_path, mode):
    greys = np.uint8([[0, 51], [102, 255]])
    picture = (
        Image.fromarray(greys.astype(np.uint16) * 257)
        if mode == "I;16"
        else Image.fromarray(greys).convert(mode)
    )
    picture.save(tmp_path / "first.png")
    Image.new("RGB", (2, 2), (0, 77, 0)).save(tmp_path / "second.png")
    colour = f"read_imagef(channel0, {NEAREST}, pixel).x, read_imagef(channel1, {NEAREST}, pixel).y, mouse.x"
    more = ", read_only image2d_t channel1, float4 mouse, image2d_t channel0"
    (tmp_path / "k.cl").write_text(kernel(colour, more))
    succeeded(
        run(tmp_path, "k.cl", "--size=2x2", "--channel=first.png", "--channel=second.png", "--output=out.png")
    )
    assert (pixels(tmp_path / "out.png") == np.dstack(np.broadcast_arrays(greys, 77, 0))).all()


@pytest.mark.parametrize(
    ("more", "words", "expected"),
    [
        (", float2 mouse", [], "'mouse', as it is declared"),
        (", global int* frame", [], "'frame', as it is declared"),
        (
            ", image2d_t channel1",
            ["--channel=k.cl"],
            "takes channel1, so it needs 2 of --channel FILE, and has 1",
        ),
        (", image2d_t channel0", ["--channel=k.cl"], "k.cl is not a picture"),
    ],
)
def test_what_cannot_be_given_is_explained(tmp_path, more, words, expected):
    (tmp_path / "k.cl").write_text(kernel("0.0f", more))
    result = run(tmp_path, "k.cl", "--size=2x2", "--output=out.png", *words)
    assert (result.returncode, "Traceback" in result.stderr, expected in result.stderr) == (1, False, True)


def test_ink_spreads_in_pale_water(tmp_path):
    succeeded(run(tmp_path, "ink.cl", "--size=48x28", "--frames=30", "--output=out.png"))
    with Image.open(tmp_path / "out.png") as animation:
        inked = []
        for number in 0, animation.n_frames - 1:
            animation.seek(number)
            inked.append((np.asarray(animation.convert("RGB")).min(axis=2) < 200).mean())
    assert 2 * inked[0] < inked[1] < 0.5
