"""Every combination of coordinates, addressing and filter, against OpenCL's formulas in NumPy."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from webcl import constants as cl

pytestmark = pytest.mark.section("3.7")

MODES = [
    (normalized, addressing, filtering)
    for normalized in (False, True)
    for addressing in ("CLAMP", "CLAMP_TO_EDGE", "REPEAT", "MIRRORED_REPEAT")
    for filtering in ("NEAREST", "LINEAR")
    if normalized or "REPEAT" not in addressing
]
each_mode = pytest.mark.parametrize("mode", MODES, ids=lambda mode: "-".join(map(str, mode)))

SOURCE = """
typedef image2d_t Picture;
typedef sampler_t Filter;
kernel void given(Picture image, global const float2* at, global float4* out, Filter sampler) {
    out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)]);
}
"""
SOURCE += "".join(
    f"constant sampler_t mode{i} = CLK_NORMALIZED_COORDS_{str(n).upper()} | CLK_ADDRESS_{a} | CLK_FILTER_{f};\n"
    for i, (n, a, f) in enumerate(MODES)
)
SOURCE += f"""
kernel void declared(read_only image2d_t image, global const float2* at, global float4* out, int mode) {{
    size_t i = get_global_id(0);
    {" ".join(f"if (mode == {i}) out[i] = read_imagef(image, mode{i}, at[i]);" for i in range(len(MODES)))}
}}
"""

PIXELS = np.random.default_rng(0).random((4, 8, 4), np.float32)
SIDES = np.array([8, 4])
# In pixels, well beyond each edge. None is on a boundary, and quarters are exact in a GPU's 8-bit weights.
POINTS = np.array(list(itertools.product(np.arange(-17.25, 18, 1.5), np.arange(-8.75, 9, 0.5))))


def texels(indices, addressing):
    """Return the pixels at whole coordinates, which may be outside the image."""
    if addressing == "REPEAT":
        indices = indices % SIDES
    elif addressing == "MIRRORED_REPEAT":
        indices = np.minimum(indices % (2 * SIDES), (-1 - indices) % (2 * SIDES))
    inside = indices.clip(0, SIDES - 1)
    found = PIXELS[inside[:, 1], inside[:, 0]]
    return found * (inside == indices).all(axis=1, keepdims=True) if addressing == "CLAMP" else found


def expected(addressing, filtering):
    if filtering == "NEAREST":
        return texels(np.floor(POINTS).astype(int), addressing)
    corner, fraction = np.divmod(POINTS - 0.5, 1)
    return sum(
        np.where(step, fraction, 1 - fraction).prod(axis=1, keepdims=True)
        * texels(corner.astype(int) + step, addressing)
        for step in itertools.product((0, 1), repeat=2)
    )


def check(bench, kernel, mode, last_argument, source=SOURCE):
    normalized, addressing, filtering = mode
    at = bench.buffer((POINTS / SIDES if normalized else POINTS).astype(np.float32))
    out = bench.buffer(np.full((len(POINTS), 4), -1, np.float32))
    bench.run(source, kernel, bench.image(PIXELS, cl.FLOAT), at, out, last_argument, size=[len(POINTS)])
    assert_allclose(bench.read(out, np.float32).reshape(-1, 4), expected(addressing, filtering), atol=1e-3)


@each_mode
def test_sampler_object(mode, bench):
    """A WebCLSampler reads as its three settings say."""
    settings = mode[0], getattr(cl, f"ADDRESS_{mode[1]}"), getattr(cl, f"FILTER_{mode[2]}")
    check(bench, "given", mode, bench.context.createSampler(*settings))


@each_mode
def test_sampler_in_the_source(mode, bench):
    """So does a sampler that the program declares."""
    check(bench, "declared", mode, np.int32([MODES.index(mode)]))


def test_declared_samplers_passed_to_functions(bench):
    """A branch can choose which one a function gets."""
    source = """
    constant sampler_t sharp = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    constant sampler_t soft = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
    float4 get(read_only image2d_t image, sampler_t sampler, float2 at) { return read_imagef(image, sampler, at); }
    void add(read_only image2d_t image, sampler_t sampler, float2 at, float4* sum) { *sum += get(image, sampler, at); }
    kernel void choose(read_only image2d_t image, global const float2* at, global float4* out, int linear) {
        size_t i = get_global_id(0);
        float4 sum = linear ? get(image, soft, at[i]) : get(image, sharp, at[i]);
        if (linear) add(image, soft, at[i], &sum); else add(image, sharp, at[i], &sum);
        out[i] = sum / 2;
    }"""
    for linear, filtering in enumerate(["NEAREST", "LINEAR"]):
        check(bench, "choose", (False, "CLAMP", filtering), np.int32([linear]), source)
